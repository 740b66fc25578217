"""Text fitted to a terminal. Rich's tables would cut numbers, and take a second for a thousand rows."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import zip_longest
from typing import NamedTuple

from rich.cells import cell_len, chop_cells

from glmconsult.render.safe import printable, to_ascii
from glmconsult.shells import command_lines

GAP = "  "
WIDEST_PROSE = 100
STYLES = {"title": "1;4", "strong": "1", "quiet": "2", "accent": "36"}
STYLES |= {"ok": "32", "repaired": "1;36", "warning": "1;33", "advice": "1"}  # of a notice
STYLE_CODE = re.compile("\x1b\\[[0-9;]*m")
NUMBER = r"[-+<>]?(?:[0-9][0-9.,]*(?:e[-+][0-9]+)?|∞|inf)%?"
INTERVAL = rf"(?:{NUMBER} (?:points )?)?\[{NUMBER}, {NUMBER}\]"
# A number with its interval, a test, a p value, an option or "name = value" moves to the next line whole.
PHRASE = re.compile(
    rf"\(?(?:p [<>] {NUMBER}|F\({NUMBER} {NUMBER}\) = |(?:[^ ]+ = )?{INTERVAL})[^ ]*"
    r"|--[a-z-]+ [^ ]+=[^ ]+|[^ ]+(?: = [^ ]+)?"
)
LONE_NUMBER = re.compile(rf"[\[(]?{NUMBER}[\]).,;:]*")


def width_of(text: str) -> int:
    text = STYLE_CODE.sub("", text) if "\x1b" in text else text
    return len(text) if text.isascii() else cell_len(text)


def pad(text: str, width: int, right: bool = False) -> str:
    space = " " * (width - width_of(text))
    return space + text if right else text + space


def _pieces(text: str, width: int, hang: int) -> Iterator[str]:
    room = width
    for phrase in PHRASE.findall(text):
        for word in [phrase] if width_of(phrase) <= room else phrase.split(" "):
            whole = width_of(word) <= room or LONE_NUMBER.fullmatch(word)
            room = max(width - hang, 2)
            yield from [word] if whole else chop_cells(word, room)


@lru_cache(4096)  # the translation table tries many widths
def _filled(text: str, width: int, hang: str) -> list[str]:
    lines: list[str] = []
    room = -1
    for piece in _pieces(text, width, len(hang)):
        if width_of(piece) < room:
            lines[-1] += f" {piece}"
            room -= width_of(piece) + 1
        else:
            lines.append(hang * bool(lines) + piece)
            room = width - width_of(lines[-1])
    return lines


def side_by_side(columns: Sequence[Sequence[str]], widths: Sequence[int]) -> list[str]:
    return [GAP.join(map(pad, cells, widths)).rstrip() for cells in zip_longest(*columns, fillvalue="")]


class Screen(NamedTuple):
    width: int
    color: bool
    ascii_only: bool

    def clean(self, text: str) -> str:
        return to_ascii(printable(text)) if self.ascii_only else printable(text)

    def paint(self, text: str, style: str | None) -> str:
        return f"\x1b[{STYLES[style]}m{text}\x1b[0m" if self.color and style and text else text

    def wrap(self, text: str, width: int, style: str | None = None, hang: str = "") -> list[str]:
        """`hang` indents the lines after the first."""
        text = self.clean(text)
        lines = [text] if 0 < width_of(text) <= width else _filled(text, width, hang)
        return [self.paint(line, style) for line in lines]

    @property
    def prose(self) -> int:
        return min(self.width, WIDEST_PROSE)

    def hanging(self, first: str, text: str) -> list[str]:
        """Prose that starts after `first`, with its later lines indented as far."""
        first = self.clean(first)
        lines = self.wrap(text, self.prose - len(first))
        return [(" " * len(first) if place else first) + line for place, line in enumerate(lines)]

    def rule(self, width: int) -> str:
        return self.paint(self.clean("─") * width, "quiet")

    def command(self, command: str, width: int) -> list[str]:
        lines = command_lines(command, width, self.ascii_only, width_of)
        return [self.paint(printable(line), "accent") for line in lines]
