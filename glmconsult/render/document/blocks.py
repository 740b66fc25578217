"""The pieces that a report is made of, whatever its format. Their text is not yet escaped.

They are tuples, which every run defines several times faster than dataclasses.
"""

import re
from collections.abc import Sequence
from itertools import chain, cycle, pairwise
from typing import TYPE_CHECKING, Literal, NamedTuple

from glmconsult.numerals import joined
from glmconsult.report import Estimate, Form

if TYPE_CHECKING:
    from glmconsult.figure import Panel

# A statistic's letter, as in "F(2, 54) = 4.11, p = .022", which journals set in italics, and its subscript.
SYMBOL = re.compile(
    r"(?<![^ (])(SD|SE|[FMNVbdnprtz]|R(?=²))(?:_(z))?(?=(?:²|\([0-9., ]+\))? [=<>] [-−]?[0-9.])"
)


class Paragraph(NamedTuple):
    text: str
    quiet: bool = False

    @property
    def spans(self) -> list[tuple[str, str]]:
        """The text in pieces, each after its manner: "plain", "symbol" or "subscript"."""
        pieces = zip(cycle(("plain", "symbol", "subscript")), SYMBOL.split(self.text))
        return [(manner, piece) for manner, piece in pieces if piece]


class Bullets(NamedTuple):
    items: Sequence[str]


class Equation(NamedTuple):
    lines: Sequence[str]


class Command(NamedTuple):
    text: str


class Notice(NamedTuple):
    """A check, a repair or advice, with the command that acts on it."""

    status: Literal["ok", "repaired", "warning", "advice"]
    text: str
    command: str | None = None
    anchor: str | None = None  # in a page, its own name
    details: str | None = None  # in a page, the anchor of the notice that says more

    @property
    def label(self) -> str:
        return {"ok": "Passed", "repaired": "Repaired", "warning": "Warning", "advice": "Advice"}[self.status]


class Numeral(NamedTuple):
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


class Row(NamedTuple):
    """Without cells, it heads the indented rows below it."""

    label: str
    cells: Sequence[Cell] = ()
    indented: bool = False
    is_major: bool = False  # a heading of other headings


class Grid(NamedTuple):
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

    def only(self, run: slice) -> "Grid":
        """With just these columns beside the labels."""
        return self._replace(
            headings=self.headings[run], rows=[r._replace(cells=r.cells[run]) for r in self.rows]
        )

    def intervals_apart(self, heading: str) -> "Grid":
        """With one quantity a cell: intervals move to columns of their own, which get this heading."""
        split = [any(isinstance(cell, Numeral) and cell.ends for cell in cells) for cells in self.columns]

        def two(cell: Cell) -> tuple[Cell, Cell]:
            if isinstance(cell, Numeral) and cell.ends:
                return Numeral(cell.value.removeprefix("+")), Numeral(" to ".join(cell.ends))
            return cell, ""

        def widened(row: Row) -> Row:
            cells = (two(cell)[: 1 + is_split] for cell, is_split in zip(row.cells, split, strict=False))
            return row._replace(cells=list(chain(*cells)))

        headings = (
            (own, heading)[: 1 + is_split] for own, is_split in zip(self.headings, split, strict=True)
        )
        return self._replace(headings=list(chain(*headings)), rows=list(map(widened, self.rows)))


def runs(widths: Sequence[float], room: float) -> list[slice]:
    """Neighbouring columns, as many at a time as fit the room."""
    starts = [0]
    for end in range(1, len(widths)):
        if sum(widths[starts[-1] : end + 1]) > room:
            # A narrow last column, such as p, takes along the one that it belongs to.
            is_orphan = end == len(widths) - 1 and 2 * widths[end] < widths[end - 1] <= room - widths[end]
            starts.append(end - (is_orphan and end - 1 > starts[-1]))
    return [slice(*ends) for ends in pairwise([*starts, len(widths)])]


class Side(NamedTuple):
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


class Entry(NamedTuple):
    """A row of the translation table. With neither side, it heads those below it."""

    label: str
    link: Side | None = None
    response: Side = Side()
    evidence: str = ""
    indented: bool = False
    comparison: Estimate | None = None  # what an interval plot draws


class Translation(NamedTuple):
    headings: tuple[str, str, str]  # of the link scale, the response scale and the evidence
    entries: Sequence[Entry]
    in_words: bool  # with each coefficient's sentences

    @property
    def sentences(self) -> Bullets:
        said = (joined(f"{e.label}:", e.link.meaning, e.response.meaning) for e in self.entries if e.link)
        return Bullets(list(said))


class Forest(NamedTuple):
    """Comparisons that can share an axis. A row without an estimate heads those below it."""

    form: Form
    x_label: str
    rows: Sequence[tuple[str, Estimate | None]]


class Picture(NamedTuple):
    name: str  # what --figure calls it
    title: str
    caption: str
    plots: "Sequence[Panel | Forest]"


Block = Paragraph | Bullets | Equation | Command | Notice | Grid | Translation | Picture


class Section(NamedTuple):
    title: str  # "" for one that only stands apart from the last
    blocks: Sequence[Block]
    aside: str = ""  # beside the title
