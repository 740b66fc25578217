"""Tables for a terminal. When one is too wide its layout changes; its numbers stay whole."""

import math
from collections.abc import Callable, Iterator, Sequence

from glmconsult.render.blocks import Entry, Grid, Side, Translation
from glmconsult.render.screen import GAP, Screen, pad, side_by_side, width_of
from glmconsult.report import Estimate

NARROWEST_LABEL = 16
NARROWEST_SIDE = 32
WIDEST_PLOT = 45
CLEARANCE = 2


def _aligned(cells: Sequence[str]) -> list[str]:
    """Estimates end in one place, and their intervals start in the next."""
    split = [cell.partition(" [") for cell in cells]
    widest = max(width_of(value) for value, _, _ in split)
    to_the_right = all(not value[:1].isalpha() for value, _, _ in split)
    return [pad(value, widest, to_the_right) + bracket + rest for value, bracket, rest in split]


def _runs(widths: Sequence[int], room: int) -> Iterator[range]:
    """Runs of neighbouring columns that fit the room, each with at least one column."""
    start = 0
    for end in range(1, len(widths) + 1):
        if end == len(widths) or sum(widths[start : end + 1]) + len(GAP) * (end + 1 - start) > room:
            yield range(start, end)
            start = end


def grid_lines(grid: Grid, screen: Screen, width: int) -> Iterator[str]:
    """Columns that do not fit go on in a second table, under the same row names."""
    labels = [row[0] for row in grid.rows]
    columns = [_aligned([screen.clean(row[i]) for row in grid.rows]) for i in range(1, len(grid.headings))]
    widths = []
    for heading, column in zip(grid.headings[1:], columns, strict=True):
        widths.append(max(min(width_of(screen.clean(heading)), width // 3), *map(width_of, column)))
    longest = max(width_of(screen.clean(label)) for label in (grid.headings[0], *labels))
    for run in _runs(widths, width - min(longest, max(NARROWEST_LABEL, width // 3))):
        taken = sum(widths[i] + len(GAP) for i in run)
        shown = [min(longest, max(width - taken, NARROWEST_LABEL // 2)), *(widths[i] for i in run)]
        headings = [grid.headings[0], *(grid.headings[i + 1] for i in run)]
        if run.start:
            yield ""
        yield from side_by_side(list(map(screen.wrap, headings, shown, ["quiet"] * len(shown))), shown)
        for place, label in enumerate(labels):
            yield from side_by_side(
                [screen.wrap(label, shown[0]), *([columns[i][place]] for i in run)], shown
            )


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


def _side_lines(side: Side, screen: Screen, width: int) -> list[str]:
    numbers = " ".join(filter(None, (side.before, side.number))) + (
        f"{GAP}{side.after}" if side.after else ""
    )
    return [*screen.wrap(numbers, width, "accent"), *screen.wrap(side.meaning, width)]


def _stacked(table: Translation, screen: Screen, width: int) -> Iterator[str]:
    for place, entry in enumerate(table.entries):
        if place:
            yield ""
        yield from screen.wrap(entry.name, width, "strong")
        for heading, side in zip(table.headings, (entry.link, entry.response), strict=True):
            yield from (GAP + line for line in screen.wrap(heading, width - 2, "quiet"))
            yield from (GAP * 2 + line for line in _side_lines(side, screen, width - 4))


def translation_lines(table: Translation, screen: Screen, width: int) -> Iterator[str]:
    room = width - 2 * len(GAP)
    if room < 2 * NARROWEST_SIDE:
        yield from _stacked(table, screen, width)
        return
    # Each scale gets room in proportion to what it has to say, so that neither leaves a long blank.
    link = sum(len(entry.link.meaning) for entry in table.entries)
    response = sum(len(entry.response.meaning) for entry in table.entries)
    left = min(max(room * link // (link + response or 1), NARROWEST_SIDE), room // 2)
    widths = [left, room - left]
    plot = _plotter(table.entries, min(widths[1], WIDEST_PLOT) - 2 * CLEARANCE)
    headings = [screen.wrap(text, size, "strong") for text, size in zip(table.headings, widths, strict=True)]
    yield from (GAP + line for line in side_by_side(headings, widths))
    yield screen.rule(width)
    for place, entry in enumerate(table.entries):
        if place:
            yield ""
        name = screen.wrap(entry.name, left + len(GAP), "strong")
        yield from side_by_side([name, [screen.clean(plot(entry.comparison))]], [left + len(GAP), 0])
        sides = [_side_lines(entry.link, screen, left), _side_lines(entry.response, screen, widths[1])]
        yield from (GAP + line for line in side_by_side(sides, widths))
    yield screen.rule(width)
    if any(entry.comparison for entry in table.entries):
        yield from screen.wrap("─●─ is a response-scale interval, and │ marks no difference.", width, "quiet")
