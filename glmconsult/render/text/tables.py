"""Tables for a terminal. When one is too wide its layout changes; its numbers stay whole."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from glmconsult.render.document.blocks import Cell, Grid, Numeral, runs
from glmconsult.render.text.screen import GAP, Screen, pad, side_by_side, width_of

NARROWEST_LABEL = 14


class _Strip(NamedTuple):
    """One column of a table, with the lines of each cell."""

    heading: Sequence[str]
    cells: Sequence[Sequence[str]]
    width: int


def _strip(heading: str, cells: Sequence[Cell], screen: Screen, two_lines: bool) -> _Strip:
    """Estimates end in one place and intervals start in the next, or else stand under their estimates."""
    split = [(cell.value, cell.bracket) if isinstance(cell, Numeral) else (cell, "") for cell in cells]
    split = [(screen.clean(value), screen.clean(bracket)) for value, bracket in split]
    has_numbers, has_ends = any(isinstance(cell, Numeral) for cell in cells), any(end for _, end in split)
    if two_lines and has_ends:
        lines = [[value, bracket] if bracket else [value] for value, bracket in split]
    elif has_numbers:
        widest = max(width_of(value) for value, _ in split)
        lines = [[f"{pad(value, widest, right=True)} {bracket}".rstrip()] for value, bracket in split]
    else:
        lines = [screen.wrap(value, screen.width // 3) or [""] for value, _ in split]
    heading = screen.clean(heading)
    words = max(map(width_of, heading.split(" "))) if two_lines else width_of(heading)
    width = max(min(words, screen.width // 3), *(width_of(line) for cell in lines for line in cell))
    is_flush_right = has_numbers and not has_ends

    def placed(cell: Sequence[str]) -> list[str]:
        return [pad(line, width, is_flush_right) for line in cell]

    return _Strip(placed(screen.wrap(heading, width, "strong")), list(map(placed, lines)), width)


def holds(text: str, width: int, screen: Screen) -> bool:
    """Whether it can be set in this width without breaking a word."""
    first, *later = map(width_of, screen.clean(text).split() or [""])
    return first <= width and all(word + len(GAP) <= width for word in later)


def label_lines(
    label: str, indented: bool, width: int, screen: Screen, style: str | None = None
) -> list[str]:
    """Its later lines hang, so that they do not look like rows."""
    indent = GAP * indented
    return [indent + line for line in screen.wrap(label, width - len(indent), style, hang=GAP)]


def labelled(
    label: str,
    indented: bool,
    cells: Sequence[Sequence[str]],
    widths: Sequence[int],
    screen: Screen,
    style: str | None = None,
) -> list[str]:
    """The label beside its cells, or above them where it would be broken up or make the row taller."""
    if cells and holds(label, widths[0] - len(GAP) * indented, screen):
        beside = label_lines(label, indented, widths[0], screen, style)
        if len(beside) <= max(2, *map(len, cells)):
            return side_by_side([beside, *cells], widths)
    return [*label_lines(label, indented, screen.width, screen, style), *side_by_side([[], *cells], widths)]


def grid_lines(grid: Grid, screen: Screen) -> Iterator[str]:
    """A table too wide takes two lines a row. Columns that still do not fit go on in a second table."""
    width, labels = screen.width, (GAP * row.indented + row.label for row in grid.rows if row.cells)
    longest = max(width_of(screen.clean(label)) for label in (grid.corner, *labels))
    for two_lines, label_room in ((False, width // 3), (True, max(width // 5, NARROWEST_LABEL))):
        strips = [_strip(*each, screen, two_lines) for each in zip(grid.headings, grid.columns, strict=True)]
        parts = runs([strip.width + len(GAP) for strip in strips], width - min(longest, label_room))
        if len(parts) == 1:
            break
    for run in parts:
        shown = strips[run]
        left = width - sum(strip.width + len(GAP) for strip in shown)
        widths = [min(longest, max(left, 0)), *(strip.width for strip in shown)]
        headings = (strip.heading for strip in shown)
        corner = grid.corner if holds(grid.corner, widths[0], screen) else ""
        if run.start:
            yield ""
        yield from side_by_side([screen.wrap(corner, widths[0], "strong"), *headings], widths)
        cells = zip(*(strip.cells for strip in shown), strict=True)
        for row in grid.rows:
            own, style = next(cells) if row.cells else (), "strong" if row.is_major else None
            yield from labelled(row.label, row.indented, own, widths, screen, style)
