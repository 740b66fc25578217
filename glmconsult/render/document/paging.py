"""Tables and pictures fitted to a printed page. Lengths are in points."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from glmconsult.render.document.blocks import Cell, Grid, Numeral, Picture, printed, runs
from glmconsult.render.plots.files import natural_width, whole
from glmconsult.render.plots.marks import FONT_SIZE, Drawing, text_width

PAGE_WIDTH = 470  # between the margins of A4 or of Letter
TALLEST_PICTURE = 600
FONT_SIZES = (9, 8, 7)
PADDING, INDENT = 4, 8
NARROWEST_LABEL, WIDEST_TEXT = 85, 110


class Fitted(NamedTuple):
    grid: Grid
    font_size: int
    widths: Sequence[float]  # of the labels and then of each column, without the padding


def drawn(picture: Picture) -> tuple[Drawing, float]:
    """The picture, and the width at which it fits on a page."""
    drawing = whole(picture, natural_width(picture, PAGE_WIDTH))
    return drawing, drawing.width * min(TALLEST_PICTURE / drawing.height, 1)


def type_width(text: str, font_size: int) -> float:
    """In Computer Modern, which is wider than Times, and whose small sizes are wide for their height."""
    return text_width(text) * (font_size / 2 + 3) / FONT_SIZE


def _column_width(heading: str, cells: Sequence[Cell], font_size: int) -> float:
    """Numbers stay whole. A heading wraps, and is given room for about three lines."""
    numbers = (type_width(printed(cell), font_size) for cell in cells if isinstance(cell, Numeral))
    words = (type_width(word, font_size) for word in heading.split())
    texts = (type_width(cell, font_size) for cell in cells if isinstance(cell, str))
    wrapping = min(max([type_width(heading, font_size) / 2.5, *texts]), WIDEST_TEXT)
    return min(max(wrapping, *words, *numbers, 0) + 2, PAGE_WIDTH / 2)


def fitted(grid: Grid) -> Iterator[Fitted]:
    """In the largest type that holds it. Columns that the smallest cannot hold go on in a second table."""
    room = PAGE_WIDTH - 2 * PADDING
    for size in FONT_SIZES:
        labels = max(type_width(row.label, size) + INDENT * row.indented for row in grid.rows if row.cells)
        labels = max(labels, type_width(grid.corner, size)) + 2
        widths = [_column_width(*column, size) for column in zip(grid.headings, grid.columns, strict=True)]
        padded = [width + 2 * PADDING for width in widths]
        if len(parts := runs(padded, room - min(labels, NARROWEST_LABEL))) == 1:
            break
    else:
        # Parts of about one width leave no column alone in the last.
        even = runs(padded, min(sum(padded) / len(parts) + max(padded), room - NARROWEST_LABEL))
        parts = even if len(even) == len(parts) else parts
    for run in parts:
        own = widths[run]
        title = grid.title and grid.title + " (continued)" * bool(run.start)
        part = grid.only(run)._replace(title=title, note=grid.note if run.stop == len(widths) else "")
        # Spare room is shared out, so that the tables of a document have one width.
        left = room - sum(own) - 2 * PADDING * len(own)
        spare = max(left - labels, 0) / (len(own) + 1)
        first = max(min(labels, left), NARROWEST_LABEL / 2)
        yield Fitted(part, size, [width + spare for width in (first, *own)])
