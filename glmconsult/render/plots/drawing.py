"""One plot on one pair of matplotlib axes."""

import math
import textwrap
from collections.abc import Sequence
from functools import partial
from itertools import chain

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.ticker import LogLocator, MaxNLocator, NullLocator

from glmconsult.arrays import Floats
from glmconsult.figure import Panel, Series
from glmconsult.numerals import exact
from glmconsult.render.document.tables import numeral
from glmconsult.render.plots.forest import Forest
from glmconsult.render.safe import printable

# Okabe and Ito's palette for colour-blind readers, without its yellow. Shapes and dashes repeat the colours.
COLORS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")
MARKERS = "os^Dv"
DASHES = ("-", "--", "-.", ":")
GREY, PALE = "#6b7280", "#e5e7eb"
PANEL_SIZE = (4.2, 3.1)  # inches
LINE_HEIGHT = 0.19
LINE_CHARACTERS = 44
FOREST_ROW = 2.1  # lines
Plot = Panel | Forest


def label(text: str, width: int = 46, lines: int = 2) -> str:
    """A long text loses its middle, since names that are alike tend to differ at the end."""
    text = printable(text)
    kept = width * lines // 2
    pieces = textwrap.wrap(text, width)
    while len(pieces) > lines:
        kept -= 1
        pieces = textwrap.wrap(f"{text[:kept]}…{text[len(text) - kept :]}", width)
    return "\n".join(pieces)


def _tick(value: float) -> str:
    return exact(value + 0.0) if abs(value) < 1e15 else f"{value:.10g}"


def _forest_texts(forest: Forest) -> list[tuple[str, str]]:
    """Each row's name, on as many lines as it needs beside the numbers, and those numbers."""
    numbers = [str(numeral(row, with_unit=False)) for _, row in forest.rows]
    named = zip(forest.rows, numbers, strict=True)
    return [(label(name, max(52 - len(text), 16), 4), text) for (name, _), text in named]


def _forest_places(forest: Forest) -> Floats:
    """How many lines down each interval is drawn."""
    return np.cumsum([name.count("\n") + FOREST_ROW for name, _ in _forest_texts(forest)])


def _series_names(panel: Panel) -> list[str]:
    return list(dict.fromkeys(series.label for series in panel.series if series.label is not None))


def _legend_columns(names: Sequence[str]) -> int:
    return min(max(LINE_CHARACTERS // (max(map(len, names)) + 6), 1), len(names))


def size_of(plot: Plot) -> tuple[float, float]:
    width, height = PANEL_SIZE
    if isinstance(plot, Forest):
        return width, 0.75 + LINE_HEIGHT * _forest_places(plot)[-1]
    if names := _series_names(plot):
        height += LINE_HEIGHT * (math.ceil(len(names) / _legend_columns(names)) + 1)
    return width, height


def _draw_series(axes: Axes, series: Series, place: int, color: str, shift: float) -> Artist:
    x, y = np.asarray(series.x, float) + shift, np.asarray(series.y, float)
    marker = MARKERS[place % len(MARKERS)]
    if series.kind == "data":
        alpha, size = (0.6, 5) if len(x) < 40 else (0.35, 3.5)
        return axes.plot(
            x, y, marker, color=color, alpha=alpha, markersize=size, markeredgewidth=0, zorder=1.5
        )[0]
    if series.kind == "line":
        if series.low is not None and series.high is not None:
            axes.fill_between(x, series.low, series.high, color=color, alpha=0.16, linewidth=0)
        return axes.plot(x, y, color=color, linestyle=DASHES[place % len(DASHES)])[0]
    if series.low is not None and series.high is not None:
        axes.vlines(x, series.low, series.high, color=color)
    return axes.plot(x, y, marker, color=color, markersize=6, zorder=3)[0]


def _name_the_levels(axes: Axes, levels: Sequence[str]) -> None:
    room = LINE_CHARACTERS // len(levels) - 3
    upright = all(len(word) <= room for level in levels for word in level.split())
    every = math.ceil(len(levels) / 20)
    names = [label(level, room, 3) if upright else label(level, 16, 1) for level in levels[::every]]
    slant, anchor = (0, "center") if upright else (45, "right")
    axes.set_xticks(range(0, len(levels), every), names, rotation=slant, ha=anchor, rotation_mode="anchor")
    axes.set_xlim(-0.6, len(levels) - 0.4)


def _draw_panel(axes: Axes, panel: Panel, neighbours: Sequence[Panel]) -> None:
    names = _series_names(panel)
    # A category keeps its colour from panel to panel, though one of them lacks the reference.
    colored = list(dict.fromkeys(chain(*sorted(map(_series_names, neighbours), key=len, reverse=True))))
    handles: dict[str | None, Artist] = {}
    # The legend shows the fit's mark rather than the data's, so the fit is drawn last.
    for series in sorted(panel.series, key=lambda series: series.kind != "data"):
        place, shift = 0, 0.0
        if series.label is not None:
            place = colored.index(series.label)
            shift = 0.6 * ((names.index(series.label) + 0.5) / len(names) - 0.5) if panel.x_levels else 0
        color = GREY if series.label is None and series.kind == "data" else COLORS[place % len(COLORS)]
        handles[series.label] = _draw_series(axes, series, place, color, shift)
    if panel.zero_line:
        axes.axhline(0, color=GREY, linewidth=0.8, zorder=1)
    axes.set(xlabel=label(panel.x_label), ylabel=label(panel.y_label, 32))
    axes.set_title(label(panel.title, 42), y=1)
    axes.yaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 2.5, 5, 10]))
    axes.yaxis.set_major_formatter(lambda y, _: f"{_tick(100 * y)}%" if panel.shares else _tick(y))
    axes.grid(axis="y")
    if panel.x_levels:
        _name_the_levels(axes, panel.x_levels)
    else:
        _number_the_x_axis(axes)
    if names:
        legend = axes.figure.legend(
            [handles[name] for name in names],
            ["-"] * len(names),
            title=panel.legend and label(panel.legend, lines=1),
            loc="outside lower center",
            ncols=_legend_columns(names),
        )
        # Named afterwards, since a label that starts with an underscore would be left out.
        for text, name in zip(legend.get_texts(), names, strict=True):
            text.set_text(label(name, LINE_CHARACTERS - 6, 1))


def _number_the_x_axis(axes: Axes) -> None:
    ticks = MaxNLocator(6, steps=[1, 2, 5, 10])
    longest = max(len(_tick(x)) for x in ticks.tick_values(*axes.get_xlim()))
    ticks.set_params(nbins=min(max(LINE_CHARACTERS // (longest + 2), 2), 6))
    axes.xaxis.set_major_locator(ticks)
    axes.xaxis.set_major_formatter(lambda x, _: _tick(x))


def _draw_forest(axes: Axes, forest: Forest) -> None:
    ratios = forest.form == "ratio"
    null, places = 1 if ratios else 0, _forest_places(forest)
    values = np.array([(row.low, row.estimate, row.high) for _, row in forest.rows], float)
    if forest.form == "points":
        values *= 100
    drawable = np.isfinite(values) & ((values > 1e-100) & (values < 1e100) if ratios else True)
    axes.set_xscale("log" if ratios else "linear")
    axes.update_datalim([(x, 0) for x in (null, *values[drawable])])
    axes.autoscale_view()
    left, right = axes.get_xlim()
    axes.set(xlim=(left, right), ylim=(places[-1] + 0.7, 0.5), yticks=[], xlabel=label(forest.x_label))
    axes.spines["left"].set_visible(False)
    low, middle, high = values.clip(left, right).T
    axes.hlines(places[:-1] + 0.6, left, right, color=PALE, linewidth=0.6, zorder=0)
    axes.axvline(null, color=GREY, linewidth=0.8, zorder=1)
    axes.hlines(places, low, high, color=COLORS[0])
    axes.plot(middle, places, "o", color=COLORS[0], markersize=5)
    # Names stand above their intervals, where a long one takes no width from the axis.
    backing = {"facecolor": "white", "linewidth": 0, "pad": 0.5}
    write = partial(axes.text, transform=axes.get_yaxis_transform(), bbox=backing)
    for place, (name, numbers) in zip(places, _forest_texts(forest), strict=True):
        write(0, place - 0.5, name)
        write(1, place - 0.5, numbers, color=GREY, horizontalalignment="right")
    _number_the_x_axis(axes)
    if ratios and right / left > 5:
        axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5) if right / left < 400 else (1,), numticks=6))
    axes.xaxis.set_minor_locator(NullLocator())


def draw(axes: Axes, plot: Plot, neighbours: Sequence[Plot]) -> None:
    if isinstance(plot, Forest):
        _draw_forest(axes, plot)
    else:
        _draw_panel(axes, plot, [each for each in neighbours if isinstance(each, Panel)])
