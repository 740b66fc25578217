"""The table of cells, drawn for a terminal."""

import textwrap
from collections.abc import Iterator
from itertools import groupby

from glmconsult.models.cells import STRUCTURES, look_up
from glmconsult.render.text.screen import GAP, Screen, side_by_side
from glmconsult.spec import Scale

LABEL = max(map(len, Scale))
HEADINGS = [name.replace("-", " ") for name in STRUCTURES]
LEAST_WIDTHS = (6, 6, 6, 8, 7, 7, 7)  # the longest word in each column
LEAST_WIDTH = LABEL + sum(width + len(GAP) for width in LEAST_WIDTHS)


def _name_lines(name: str, width: int) -> list[str]:
    if width < len("multifactor"):
        name = name.removesuffix(" regression").replace("multifactor", "multi-factor")
    return textwrap.wrap(name, width)


def named_table(screen: Screen) -> Iterator[str]:
    """Every cell's classical name. Neighbours that share one are joined. It needs LEAST_WIDTH."""
    spare = (min(screen.width, 140) - LEAST_WIDTH) // len(HEADINGS)
    widths = [width + spare for width in LEAST_WIDTHS]
    headings = [screen.wrap(text, width, "strong") for text, width in zip(HEADINGS, widths, strict=True)]
    yield from side_by_side([[], *headings], [LABEL, *widths])
    yield screen.rule(LEAST_WIDTH + spare * len(HEADINGS))
    for scale in Scale:
        cells, spans = [[screen.paint(scale, "strong")]], [LABEL]
        names = zip(map(look_up(scale).classical_name, STRUCTURES), widths, strict=True)
        for name, run in groupby(names, key=lambda named: named[0]):
            joined = [width for _, width in run]
            spans.append(sum(joined) + len(GAP) * (len(joined) - 1))
            if len(joined) > 1:
                cells.append([f"{name} {screen.rule(spans[-1] - len(name) - 1)}"])
            else:
                cells.append(_name_lines(name, spans[-1]))
        yield from side_by_side(cells, spans)
    yield screen.rule(LEAST_WIDTH + spare * len(HEADINGS))


def marked_table(screen: Screen, scale: Scale, structure: str) -> Iterator[str]:
    """The table with one cell picked out. A narrow screen numbers the columns."""
    chosen = list(STRUCTURES).index(structure)
    narrow = screen.width < LEAST_WIDTH
    headings = [f" {number + 1}" for number in range(len(HEADINGS))] if narrow else HEADINGS
    widths = [LABEL, *([3] * len(headings) if narrow else LEAST_WIDTHS)]
    styles = ["strong" if place == chosen else "quiet" for place in range(len(headings))]
    yield from side_by_side([[], *map(screen.wrap, headings, widths[1:], styles)], widths)
    for row in Scale:
        marks = [[screen.paint(" .", "quiet")] for _ in headings]
        if row is scale:
            marks[chosen] = [screen.paint(screen.clean("[●]"), "repaired")]
        yield from side_by_side([[screen.paint(row, "strong" if row is scale else "quiet")], *marks], widths)
    if narrow:
        yield screen.paint(f"Column {chosen + 1}: {STRUCTURES[structure][0]}", "quiet")
