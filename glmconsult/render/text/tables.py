"""Tables for a terminal. When one is too wide its layout changes; its numbers stay whole."""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from glmconsult.render.document.blocks import Cell, Entry, Grid, Numeral, Side, Translation
from glmconsult.render.text.screen import GAP, Screen, pad, side_by_side, width_of
from glmconsult.report import Estimate

NARROWEST_LABEL = 14
NARROWEST_SIDE = 32
WIDEST_PLOT = 45
CLEARANCE = 2


class _Strip(NamedTuple):
    """One column of a table, with the lines of each cell."""

    heading: str
    cells: Sequence[Sequence[str]]
    width: int


def _strip(heading: str, cells: Sequence[Cell], screen: Screen, two_lines: bool, room: int) -> _Strip:
    """Estimates end in one place and intervals start in the next, or else stand under their estimates."""
    split = [(cell.value, cell.bracket) if isinstance(cell, Numeral) else (cell, "") for cell in cells]
    split = [(screen.clean(value), screen.clean(bracket)) for value, bracket in split]
    if two_lines and any(bracket for _, bracket in split):
        lines = [[value, bracket] if bracket else [value] for value, bracket in split]
    else:
        widest = max(width_of(value) for value, _ in split)
        numeric = any(isinstance(cell, Numeral) for cell in cells)
        lines = [[f"{pad(value, widest, numeric)} {bracket}".rstrip()] for value, bracket in split]
    words = max(map(width_of, heading.split(" "))) if two_lines else width_of(heading)
    return _Strip(heading, lines, max(min(words, room // 3), *(width_of(x) for cell in lines for x in cell)))


def _runs(widths: Sequence[int], room: int) -> Iterator[range]:
    """Runs of neighbouring columns that fit the room, each with at least one column."""
    start = 0
    for end in range(1, len(widths) + 1):
        if end == len(widths) or sum(widths[start : end + 1]) + len(GAP) * (end + 1 - start) > room:
            yield range(start, end)
            start = end


def grid_lines(grid: Grid, screen: Screen, width: int) -> Iterator[str]:
    """A table too wide takes two lines a row. Columns that still do not fit go on in a second table."""
    corner, *titles = map(screen.clean, grid.headings)
    names, *others = zip(*grid.rows, strict=True)
    labels = [screen.clean(str(name)) for name in names]
    longest = max(map(width_of, (corner, *labels)))
    for two_lines, label_room in ((False, width // 2), (True, max(width // 5, NARROWEST_LABEL))):
        columns = [_strip(*each, screen, two_lines, width) for each in zip(titles, others, strict=True)]
        runs = list(_runs([column.width for column in columns], width - min(longest, label_room)))
        if len(runs) == 1:
            break
    for run in runs:
        shown = [columns[i] for i in run]
        left = width - sum(column.width + len(GAP) for column in shown)
        widths = [min(longest, max(left, NARROWEST_LABEL // 2)), *(column.width for column in shown)]
        headings = zip([corner, *(column.heading for column in shown)], widths, strict=True)
        if run.start:
            yield ""
        yield from side_by_side([screen.wrap(text, size, "quiet") for text, size in headings], widths)
        for label, *cells in zip(labels, *(column.cells for column in shown), strict=True):
            yield from side_by_side([screen.wrap(label, widths[0]), *cells], widths)


def _positions(estimate: Estimate) -> list[float]:
    """The low end, the estimate and the high end, with "no difference" at 0. An open end is infinite."""
    ends = (estimate.low, estimate.estimate, estimate.high)
    values = [estimate.estimate or 0 if value is None else value for value in ends]
    if estimate.form == "ratio":
        return [math.log(value) if value > 0 else -math.inf for value in values]
    return values


def _plotter(entries: Sequence[Entry], width: int) -> Callable[[Estimate | None], str]:
    """Draws intervals on one axis, for the first form of comparison. Others would not share its units."""
    comparisons = [entry.comparison for entry in entries if entry.comparison]
    drawn = [estimate for estimate in comparisons if estimate.form == comparisons[0].form]
    finite = [0, *(x for estimate in drawn for x in _positions(estimate) if math.isfinite(x))]
    start, span = min(finite), max(finite) - min(finite) or 1

    def column(x: float) -> int:
        return round(min(max((x - start) / span, 0), 1) * (width - 1))

    def plot(estimate: Estimate | None) -> str:
        if estimate is None or estimate.form != drawn[0].form:
            return ""
        # A clear interval never touches the null's mark, however close it comes.
        null, side = column(0) + CLEARANCE, estimate.direction
        ends = (column(x) + CLEARANCE for x in _positions(estimate))
        low, middle, high = (null + side * max(abs(x - null), CLEARANCE) if side else x for x in ends)
        marks = ["─" if low <= x <= high else " " for x in range(width + 2 * CLEARANCE)]
        marks[null] = "│" if side else "┼"
        marks[middle] = "●"
        return "".join(marks).rstrip()

    return plot


def _numbers(side: Side) -> str:
    return f"{side.before} {side.number}{GAP}{side.after}".strip()


def _side_lines(side: Side, screen: Screen, width: int) -> list[str]:
    return [*screen.wrap(_numbers(side), width, "accent"), *screen.wrap(side.meaning, width)]


def _stacked(table: Translation, screen: Screen, width: int) -> Iterator[str]:
    for place, entry in enumerate(table.entries):
        if place:
            yield ""
        yield from screen.wrap(entry.name, width, "strong")
        for heading, side in zip(table.headings, (entry.link, entry.response), strict=True):
            yield from (GAP + line for line in screen.wrap(heading, width - 2, "quiet"))
            yield from (GAP * 2 + line for line in _side_lines(side, screen, width - 4))


def _height(table: Translation, left: int, right: int) -> float:
    """Roughly how many lines the table takes with columns of these widths."""

    def lines(side: Side, width: int) -> float:
        return math.ceil(len(_numbers(side)) / width) + len(side.meaning) / width

    return sum(max(lines(entry.link, left), lines(entry.response, right)) for entry in table.entries[:50])


def translation_lines(table: Translation, screen: Screen, width: int) -> Iterator[str]:
    room = width - 2 * len(GAP)
    if room < 2 * NARROWEST_SIDE:
        yield from _stacked(table, screen, width)
        return
    left = min(range(NARROWEST_SIDE, room // 2 + 1, 2), key=lambda left: _height(table, left, room - left))
    widths = [left, room - left]
    plot = _plotter(table.entries, min(widths[1], WIDEST_PLOT) - 2 * CLEARANCE)
    headings = [screen.wrap(text, size, "strong") for text, size in zip(table.headings, widths, strict=True)]
    yield from (GAP + line for line in side_by_side(headings, widths))
    for place, entry in enumerate(table.entries):
        yield "" if place else screen.rule(width)
        *name, last = screen.wrap(entry.name, width, "strong")
        bar = screen.clean(plot(entry.comparison))
        if bar and width_of(last) > left + 1:
            name, last = [*name, last], ""
        yield from (*name, (pad(last, left + 2 * len(GAP)) + bar).rstrip())
        sides = [_side_lines(entry.link, screen, left), _side_lines(entry.response, screen, widths[1])]
        yield from (GAP + line for line in side_by_side(sides, widths))
    if any(entry.comparison for entry in table.entries):
        yield screen.rule(width)
        yield from screen.wrap("─●─ is a response-scale interval, and │ marks no difference.", width, "quiet")
