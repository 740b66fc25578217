"""One panel of a figure, laid out as marks."""

import math
from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate, chain, groupby

from glmconsult.figure import Panel, Series
from glmconsult.render.plots.axis import Axis, bottom_axis
from glmconsult.render.plots.marks import (
    BOLD_ROOM,
    COLORS,
    GREY,
    LEADING,
    PALE,
    SILVER,
    Area,
    Dots,
    Drawing,
    Line,
    Mark,
    Point,
    Text,
    around,
    lettered,
    text_width,
    wrapped,
)

DASHES = ((), (5, 2.5), (1.2, 2), (6, 2, 1.2, 2), (9, 3))
SHAPES = (  # after the circle: a square, a triangle, a diamond and a triangle on its tip
    ((-2.4, -2.4), (2.4, -2.4), (2.4, 2.4), (-2.4, 2.4)),
    ((0, -3.4), (3.2, 2.4), (-3.2, 2.4)),
    ((0, -3.4), (3.4, 0), (0, 3.4), (-3.4, 0)),
    ((0, 3.4), (3.2, -2.4), (-3.2, -2.4)),
)
BAND_OPACITY = 0.16
KEY_WIDTH = 16
Placing = Callable[[float, float], Point]


def _names(panel: Panel) -> list[str]:
    return list(dict.fromkeys(series.label for series in panel.series if series.label is not None))


def _point(at: Point, style: int) -> Mark:
    if not style:
        return Dots([at], COLORS[style], 2.7)
    return Area([(at[0] + x, at[1] + y) for x, y in SHAPES[style - 1]], COLORS[style])


def _unbroken(xs: Sequence[float], *ys: Sequence[float]) -> Iterator[list[tuple[float, ...]]]:
    runs = groupby(zip(xs, *ys, strict=True), lambda values: not any(map(math.isnan, values)))
    return (list(run) for is_known, run in runs if is_known)


def _series(series: Series, style: int, place: Placing) -> Iterator[tuple[int, Mark]]:
    """Each mark after its layer: bands lie under the data, and the data under the fit."""
    color = COLORS[style]
    runs = [[place(x, y) for x, y in run] for run in _unbroken(series.x, series.y)]
    bounds = list(_unbroken(series.x, series.low, series.high)) if series.low and series.high else []
    if series.kind == "data":
        radius, opacity = (2.2, 0.55) if len(series.x) < 40 else (1.5, 0.35)
        yield 1, Dots(list(chain(*runs)), color if series.label else GREY, radius, opacity)
    elif series.kind == "faint":
        yield from ((1, Line(run, SILVER)) for run in runs)
    elif series.kind == "line":
        for run in bounds:
            edge = [*(place(x, low) for x, low, _ in run), *(place(x, high) for x, _, high in run[::-1])]
            yield 0, Area(edge, color, BAND_OPACITY)
        yield from ((2, Line(run, color, 1.5, DASHES[style])) for run in runs)
    else:
        yield from ((2, Line([place(x, lo), place(x, hi)], color, 1.3)) for x, lo, hi in chain(*bounds))
        yield from ((3, _point(at, style)) for at in chain(*runs))


def _plotted(panel: Panel, styles: dict[str, int], place: Placing) -> list[Mark]:
    names = _names(panel)
    layered: list[tuple[int, Mark]] = []
    for series in panel.series:
        # Series at one level stand side by side.
        shift = 0.6 * ((names.index(series.label) + 0.5) / len(names) - 0.5) if series.label else 0.0

        def shifted(x: float, y: float, shift: float = shift * bool(panel.x_levels)) -> Point:
            return place(x + shift, y)

        layered += _series(series, styles.get(series.label or "", 0), shifted)
    return [mark for _, mark in sorted(layered, key=lambda pair: pair[0])]


def _legend(panel: Panel, styles: dict[str, int], width: float, top: float) -> tuple[list[Mark], float]:
    """The keys in rows, and the depth that they end at."""
    kinds = {series.label: series.kind for series in panel.series if series.kind != "data"}
    if not (names := _names(panel)):
        return [], top
    title = wrapped(f"{panel.legend}:", width, 1)[0] if panel.legend else ""
    x, y = text_width(title) + 6, top + LEADING
    marks: list[Mark] = [Text((0, y), title, color=GREY)] if title else []
    for name in names:
        (text,), style = wrapped(name, width - KEY_WIDTH - 10, 1), styles[name]
        if x + KEY_WIDTH + 4 + text_width(text) > width:
            x, y = 6, y + LEADING
        key = Line([(x, y - 3), (x + KEY_WIDTH, y - 3)], COLORS[style], 1.5, DASHES[style])
        marks.append(key if kinds.get(name) == "line" else _point((x + KEY_WIDTH - 4, y - 3), style))
        marks.append(Text((x + KEY_WIDTH + 4, y), text))
        x += KEY_WIDTH + text_width(text) + 12
    return marks, y + 4


def _levels_fit_across(levels: Sequence[str], width: float) -> bool:
    room = width / len(levels) - 4
    words = (word for level in levels for word in level.split())
    return all(text_width(word) <= room for word in words) and max(map(text_width, levels)) <= 2 * room


def _levels_down(panel: Panel, y: Axis, width: float, top: float) -> tuple[list[Mark], Placing, float]:
    """A row for each level, where their names would not fit side by side."""
    labels = [wrapped(level, 0.42 * width) for level in panel.x_levels or ()]
    least = max(7 * len(_names(panel)) + 5, 90 / len(labels))
    heights = [max(LEADING * len(lines) + 2, least) for lines in labels]
    left, right = max(map(text_width, chain(*labels))) + 6, width - 8
    marks: list[Mark] = [Text((0, top + 7), wrapped(panel.x_label, width, 1)[0], color=GREY)]
    *tops, bottom = accumulate(heights, initial=top + LEADING)

    def place(level: float, value: float) -> Point:
        row = min(max(round(level), 0), len(labels) - 1)
        return left + (right - left) * y.share(value), tops[row] + heights[row] * (level - row + 0.5)

    for level, lines in enumerate(labels):
        middle = place(level, 0)[1]
        marks.append(Line([(left, middle), (right, middle)], PALE))
        marks += around(Text((left - 5, middle), "", "end"), lines)
    axis, depth = bottom_axis(y, panel.y_label, left, right, bottom, width)
    return [*marks, *axis], place, depth


def _upright(panel: Panel, y: Axis, width: float, top: float) -> tuple[list[Mark], Placing, float]:
    height = min(max(0.56 * width, 85), 165)
    bottom, ticks = top + height, y.ticks(height, across=False)
    y_label = wrapped(panel.y_label, height + 6, 3)
    left = LEADING * len(y_label) + max((text_width(label) for _, label in ticks), default=0) + 8
    right, levels = width - 8, panel.x_levels
    x = Axis(-0.5, len(levels) - 0.5) if levels else Axis.around(chain(*(each.x for each in panel.series)))

    def place(across: float, up: float) -> Point:
        return left + (right - left) * x.share(across), bottom - height * y.share(up)

    marks: list[Mark] = [*lettered(Text((8, top + height / 2), "", "middle", upwards=True), y_label)]
    for up, label in ticks:
        marks.append(Line([(left, bottom - up), (right, bottom - up)], PALE))
        marks.append(Text((left - 4, bottom - up + 3), label, "end", GREY))
    axis, depth = bottom_axis(x, panel.x_label, left, right, bottom, width, levels)
    return [*marks, *axis], place, depth


def _guides(panel: Panel, y: Axis, place: Placing) -> Iterator[Mark]:
    xs = [x for series in panel.series for x in series.x]
    if panel.zero_line == "y" or panel.is_ratio:
        yield Line([place(min(xs) - 0.5, panel.is_ratio), place(max(xs) + 0.5, panel.is_ratio)], GREY)
    elif panel.zero_line == "x" and min(xs) < 0 < max(xs):
        yield Line([place(0, y.low), place(0, y.high)], GREY)
    for turn in panel.turns:
        foot, top = place(turn.x, y.low), place(turn.x, turn.y)
        yield Line([foot, top], COLORS[1], 0.8, (2, 2))
        yield Line([(place(end, turn.y)[0], top[1]) for end in (turn.low, turn.high)], COLORS[1], 1.3)
        yield Dots([top], COLORS[1], 2.7)


def drawn_panel(panel: Panel, neighbours: Sequence[Panel], width: float) -> Drawing:
    # A category keeps its colour from panel to panel, though one of them lacks the reference.
    named = dict.fromkeys(chain(*sorted(map(_names, [panel, *neighbours]), key=len, reverse=True)))
    styles = {name: place % len(COLORS) for place, name in enumerate(named)}
    values = [part for each in panel.series for part in (each.y, each.low, each.high) if part]
    y = Axis.around(
        chain(*values, panel.y_covers, [0.0] * bool(panel.zero_line)), panel.is_ratio, panel.shares
    )
    title = wrapped(panel.title, BOLD_ROOM * width) if panel.title else []
    is_crowded = panel.x_levels and not _levels_fit_across(panel.x_levels, width - 50)
    framed = _levels_down if is_crowded else _upright
    frame, place, depth = framed(panel, y, width, LEADING * len(title) + 6)
    legend, depth = _legend(panel, styles, width, depth)
    heading = lettered(Text((0, 9), "", bold=True), title)
    marks = [*heading, *frame, *_plotted(panel, styles, place), *_guides(panel, y, place), *legend]
    return Drawing(width, depth, marks, panel.description)
