"""What a picture is made of. Lengths are in points, from the top left corner."""

import textwrap
import unicodedata
from collections.abc import Sequence
from typing import Literal, NamedTuple

from glmconsult.render.safe import printable

INK, GREY, SILVER, PALE = "#1f2937", "#59616e", "#aab1bb", "#e2e5ea"
# Okabe and Ito's palette for colour-blind readers. Shapes and dashes repeat the colours.
COLORS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00")
FONT_SIZE, LEADING = 8.5, 11.0
BOLD_ROOM = 0.88  # bold text is wider, so it is wrapped to this share of its room
GUTTER = 10.0
Point = tuple[float, float]


class Line(NamedTuple):
    points: Sequence[Point]
    color: str
    width: float = 0.6
    dashes: Sequence[float] = ()


class Area(NamedTuple):
    points: Sequence[Point]
    color: str
    opacity: float = 1


class Dots(NamedTuple):
    points: Sequence[Point]
    color: str
    radius: float
    opacity: float = 1


class Text(NamedTuple):
    """One line, anchored on its baseline."""

    at: Point
    text: str
    anchor: Literal["start", "middle", "end"] = "start"
    color: str = INK
    bold: bool = False
    upwards: bool = False


Mark = Line | Area | Dots | Text


class Drawing(NamedTuple):
    width: float
    height: float
    marks: Sequence[Mark]
    description: str = ""  # the text alternative


def _ems(character: str) -> float:
    if character in " .,:;'|!()[]-ijlftrI":
        return 0.37
    if character in "mwMW%@…+=<>×" or unicodedata.east_asian_width(character) in "WF":
        return 1
    return 0.72 if character.isupper() else 0.63


def text_width(text: str) -> float:
    """About that of DejaVu Sans, the widest of the fonts that paint it."""
    return FONT_SIZE * sum(map(_ems, text))


def wrapped(text: str, width: float, most: int = 2) -> list[str]:
    """A text that is too long loses its middle, since names that are alike tend to differ at the end."""
    text = printable(text)
    if text_width(text) <= width:
        return [text]
    room = max(int(len(text) * width / text_width(text)), 4)
    lines, kept = textwrap.wrap(text, room), room * most // 2
    # Lines of about one length leave no word alone on the last.
    even = textwrap.wrap(text, max(len(text) // max(len(lines), 1) + 3, *map(len, text.split()), 1))
    if len(even) == len(lines) <= most and max(map(len, even), default=0) <= room:
        return even
    while len(lines) > most:
        kept -= 1
        lines = textwrap.wrap(f"{text[:kept]}…{text[len(text) - kept :]}", room)
    return lines


def lettered(first: Text, lines: Sequence[str]) -> list[Text]:
    """The lines in the place and manner of `first`, each below the last."""
    (x, y), across, down = first.at, LEADING * first.upwards, LEADING * (not first.upwards)
    return [first._replace(at=(x + i * across, y + i * down), text=line) for i, line in enumerate(lines)]


def around(first: Text, lines: Sequence[str]) -> list[Text]:
    """Lines whose middle is at the height of `first`."""
    x, y = first.at
    return lettered(first._replace(at=(x, y + 3 - LEADING * (len(lines) - 1) / 2)), lines)


def _moved(mark: Mark, right: float, down: float) -> Mark:
    if isinstance(mark, Text):
        return mark._replace(at=(mark.at[0] + right, mark.at[1] + down))
    return mark._replace(points=[(x + right, y + down) for x, y in mark.points])


def arranged(drawings: Sequence[Drawing], width: float, margin: float = 0) -> Drawing:
    """One drawing of several, set in rows like words, inside a margin."""
    marks: list[Mark] = []
    x = top = bottom = 0.0
    for drawing in drawings:
        if x and x + drawing.width > width + 0.01:
            x, top = 0, bottom + GUTTER
        marks += (_moved(mark, x + margin, top + margin) for mark in drawing.marks)
        x, bottom = x + drawing.width + GUTTER, max(bottom, top + drawing.height)
    description = " ".join(drawing.description for drawing in drawings).strip()
    return Drawing(width + 2 * margin, bottom + 2 * margin, marks, description)
