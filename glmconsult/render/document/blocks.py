"""The pieces that a report is made of, whatever its format. Their text is not yet escaped."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain, cycle
from typing import Literal

from glmconsult.figure import Panel
from glmconsult.report import Estimate, Form

# A statistic's letter, as in "F(2, 54) = 4.11, p = .022", which journals set in italics, and its subscript.
SYMBOL = re.compile(
    r"(?<![^ (])(SD|SE|[FMNVbdnprtz]|R(?=²))(?:_(z))?(?=(?:²|\([0-9., ]+\))? [=<>] [-−]?[0-9.])"
)


@dataclass(frozen=True)
class Paragraph:
    text: str
    quiet: bool = False

    @property
    def spans(self) -> list[tuple[str, str]]:
        """The text in pieces, each after its manner: "plain", "symbol" or "subscript"."""
        pieces = zip(cycle(("plain", "symbol", "subscript")), SYMBOL.split(self.text))
        return [(manner, piece) for manner, piece in pieces if piece]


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
    """A check, a repair or advice, with the command that acts on it."""

    status: Literal["ok", "repaired", "warning", "advice"]
    text: str
    command: str | None = None
    anchor: str | None = None  # in a page, its own name
    details: str | None = None  # in a page, the anchor of the notice that says more

    @property
    def label(self) -> str:
        return {"ok": "Passed", "repaired": "Repaired", "warning": "Warning", "advice": "Advice"}[self.status]


@dataclass(frozen=True)
class Numeral:
    """A rounded number, which is never cut or wrapped, with the ends of any interval."""

    value: str
    ends: tuple[str, str] | None = None
    in_journal: str = ""  # where a journal writes it otherwise: a p of .028

    @property
    def bracket(self) -> str:
        return "[{}, {}]".format(*self.ends) if self.ends else ""

    def __str__(self) -> str:
        return f"{self.value} {self.bracket}".rstrip()


Cell = str | Numeral


def printed(cell: Cell) -> str:
    """In print a number has a true minus sign, while a label keeps its hyphens."""
    return (cell.in_journal or str(cell)).replace("-", "−") if isinstance(cell, Numeral) else cell


@dataclass(frozen=True)
class Row:
    """Without cells, it heads the indented rows below it."""

    label: str
    cells: Sequence[Cell] = ()
    indented: bool = False
    is_major: bool = False  # a heading of other headings


@dataclass(frozen=True)
class Grid:
    corner: str  # heads the labels
    headings: Sequence[str]
    rows: Sequence[Row]
    title: str = ""
    note: str = ""

    @property
    def columns(self) -> list[list[Cell]]:
        return [[row.cells[i] for row in self.rows if row.cells] for i in range(len(self.headings))]

    @property
    def numeric(self) -> list[bool]:
        return [any(isinstance(cell, Numeral) for cell in cells) for cells in self.columns]

    def parts(self, widths: Sequence[float], room: float) -> list[tuple[slice, "Grid"]]:
        """Tables of as many neighbouring columns as fit the room, each with the labels."""
        runs, start = [], 0
        for end in range(1, len(widths) + 1):
            if end == len(widths) or sum(widths[start : end + 1]) > room:
                runs.append(slice(start, end))
                start = end
        return [
            (
                run,
                replace(
                    self,
                    headings=self.headings[run],
                    rows=[replace(r, cells=r.cells[run]) for r in self.rows],
                ),
            )
            for run in runs
        ]

    def intervals_apart(self, heading: str) -> "Grid":
        """With one quantity a cell: intervals move to columns of their own, which get this heading."""
        split = [any(isinstance(cell, Numeral) and cell.ends for cell in cells) for cells in self.columns]

        def two(cell: Cell) -> tuple[Cell, Cell]:
            if isinstance(cell, Numeral) and cell.ends:
                return Numeral(cell.value.removeprefix("+")), Numeral(" to ".join(cell.ends))
            return cell, ""

        def widened(row: Row) -> Row:
            cells = (two(cell)[: 1 + is_split] for cell, is_split in zip(row.cells, split, strict=False))
            return replace(row, cells=list(chain(*cells)))

        headings = (
            (own, heading)[: 1 + is_split] for own, is_split in zip(self.headings, split, strict=True)
        )
        return replace(self, headings=list(chain(*headings)), rows=list(map(widened, self.rows)))


@dataclass(frozen=True, kw_only=True)
class Side:
    """A coefficient on one scale: briefly, as "odds ×" and a gloss, and at length, as "odds ratio"."""

    number: Numeral | None = None
    noun: str = ""
    gloss: str = ""
    kind: str = ""
    per: str = ""
    meaning: str = ""

    @property
    def figures(self) -> str:
        return str(self.number or "")


@dataclass(frozen=True)
class Entry:
    """A row of the translation table. With neither side, it heads those below it."""

    label: str
    link: Side | None = None
    response: Side = Side()
    evidence: str = ""
    indented: bool = False
    comparison: Estimate | None = None  # what an interval plot draws


@dataclass(frozen=True)
class Translation:
    headings: tuple[str, str, str]  # of the link scale, the response scale and the evidence
    entries: Sequence[Entry]
    in_words: bool  # with each coefficient's sentences

    @property
    def sentences(self) -> Bullets:
        said = (each for entry in self.entries if entry.link for each in [(entry, entry.link)])
        return Bullets(
            [f"{entry.label}: {link.meaning} {entry.response.meaning}".strip() for entry, link in said]
        )


@dataclass(frozen=True)
class Forest:
    """Comparisons that can share an axis. A row without an estimate heads those below it."""

    form: Form
    x_label: str
    rows: Sequence[tuple[str, Estimate | None]]


@dataclass(frozen=True)
class Picture:
    name: str  # what --figure calls it
    title: str
    caption: str
    plots: Sequence[Panel | Forest]


Block = Paragraph | Bullets | Equation | Command | Notice | Grid | Translation | Picture


@dataclass(frozen=True)
class Section:
    title: str  # "" for one that only stands apart from the last
    blocks: Sequence[Block]
    aside: str = ""  # beside the title
