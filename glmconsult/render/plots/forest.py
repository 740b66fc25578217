"""A forest plot, laid out as marks: names on the left, numbers on the right, and intervals between."""

from collections.abc import Iterator

from glmconsult.render.document.blocks import Forest, printed
from glmconsult.render.document.cells import numeral
from glmconsult.render.plots.axis import Axis, bottom_axis
from glmconsult.render.plots.marks import (
    BOLD_ROOM,
    COLORS,
    GREY,
    LEADING,
    Dots,
    Drawing,
    Line,
    Mark,
    Text,
    around,
    text_width,
    wrapped,
)
from glmconsult.report import Estimate

NARROWEST_AXIS = 0.36  # of the width
SPACING = 5


def drawn_forest(forest: Forest, width: float) -> Drawing:
    is_ratio, unit = forest.form == "ratio", 100 if forest.form == "points" else 1
    rows = [(name, row, numeral(row)) for name, row in forest.rows if row]
    known = [unit * x for _, row, _ in rows for x in (row.low, row.estimate, row.high) if x is not None]
    axis = Axis.around([float(is_ratio), *known], is_log=is_ratio)
    indent = 6 * any(row is None for _, row in forest.rows)
    names_room = min(max(text_width(name) for name, _, _ in rows), 0.36 * width)
    widest = max(text_width(line) for name, _, _ in rows for line in wrapped(name, names_room, 4))
    left = indent + widest + SPACING
    # Where the axis would be squeezed, each interval's numbers go under the estimate.
    right = width - max(text_width(printed(numbers)) for _, _, numbers in rows) - SPACING
    if is_stacked := right - left < NARROWEST_AXIS * width:
        right = width - max(text_width(numbers.bracket or numbers.value) for _, _, numbers in rows) - SPACING

    def x(value: float) -> float:
        return left + (right - left) * axis.share(unit * value)

    def interval(row: Estimate, middle: float) -> Iterator[Mark]:
        if row.low is not None and row.high is not None:
            yield Line([(x(row.low), middle), (x(row.high), middle)], COLORS[0], 1.3)
        if row.estimate is not None:
            yield Dots([(x(row.estimate), middle)], COLORS[0], 2.7)

    marks: list[Mark] = []
    top, null = 2.0, x(is_ratio)
    for name, row in forest.rows:
        lines = wrapped(name, names_room, 4) if row else wrapped(name, BOLD_ROOM * width, 3)
        figures = printed(numeral(row)).split(" ", is_stacked) if row else []
        height = LEADING * max(len(lines), len(figures)) + SPACING
        middle = top + height / 2
        # The line of no difference breaks where it would cross a heading.
        if row or max(map(text_width, lines)) < BOLD_ROOM * (null - SPACING):
            marks.append(Line([(null, top), (null, top + height)], GREY))
        marks += around(Text((indent if row else 0, middle), "", bold=not row), lines)
        marks += around(Text((width, middle), "", "end", GREY), figures)
        marks += interval(row, middle) if row else ()
        top += height
    below, depth = bottom_axis(axis, forest.x_label, left, right, top, width)
    said = "; ".join(f"{name} {numeral(row)}" if row else name for name, row in forest.rows)
    return Drawing(width, depth, [*marks, *below], f"{forest.x_label}: {said}.")
