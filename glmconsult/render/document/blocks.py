"""The pieces that a report is made of, whatever its format. Their text is not yet escaped."""

from collections.abc import Sequence
from dataclasses import dataclass

from glmconsult.report import Estimate, Status


@dataclass(frozen=True)
class Paragraph:
    text: str
    quiet: bool = False


@dataclass(frozen=True)
class Bullets:
    items: Sequence[str]


@dataclass(frozen=True)
class Equation:
    lines: Sequence[str]


@dataclass(frozen=True)
class Command:
    text: str


@dataclass(frozen=True)
class Notice:
    """A check or a repair, with the command that acts on it."""

    status: Status
    text: str
    command: str | None = None

    @property
    def label(self) -> str:
        return {"ok": "Passed", "repaired": "Repaired", "warning": "Warning"}[self.status]


@dataclass(frozen=True)
class Numeral:
    """A rounded number, which is never cut or wrapped, and the interval that follows it."""

    value: str
    bracket: str = ""

    def __str__(self) -> str:
        return f"{self.value} {self.bracket}".rstrip()


Cell = str | Numeral


@dataclass(frozen=True)
class Grid:
    """A table whose first column names the row."""

    headings: Sequence[str]
    rows: Sequence[Sequence[Cell]]

    @property
    def is_wide(self) -> bool:
        """Whether its numbers would not fit across a phone."""
        return any(len("  ".join(map(str, row[1:]))) > 26 for row in self.rows)


@dataclass(frozen=True)
class Side:
    """A coefficient on one scale: "odds ratio", "2.25 [0.635, 7.97]", "per 10", and the sentence."""

    before: str
    number: str
    after: str
    meaning: str


@dataclass(frozen=True)
class Entry:
    name: str
    link: Side
    response: Side
    comparison: Estimate | None  # what an interval plot draws


@dataclass(frozen=True)
class Translation:
    headings: tuple[str, str]
    entries: Sequence[Entry]


Block = Paragraph | Bullets | Equation | Command | Notice | Grid | Translation


@dataclass(frozen=True)
class Section:
    title: str
    blocks: Sequence[Block]
