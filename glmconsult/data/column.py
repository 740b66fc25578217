"""One column, which can be read as numbers or as levels."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import permutations
from typing import TYPE_CHECKING

import numpy as np

from glmconsult.arrays import Floats
from glmconsult.data.cleaning import doubts
from glmconsult.data.cleaning.doubts import Doubt
from glmconsult.data.cleaning.missing import missing_note
from glmconsult.data.values import dates
from glmconsult.data.values.categories import doubtful_spellings, read_levels
from glmconsult.data.values.kinds import Parsed
from glmconsult.data.values.levels import Levels
from glmconsult.errors import DataError
from glmconsult.names import loosely
from glmconsult.numerals import counted, listed

if TYPE_CHECKING:
    from glmconsult.data.table import Table

GLANCE = 10_000
UNTICKED = "(blank)"


@dataclass(frozen=True)
class Numbers:
    values: Floats  # NaN for missing
    unit: str | None = None  # of dates, which are time elapsed since the origin
    origin: str | None = None
    notes: Sequence[str] = ()
    written_unit: str = ""  # as in 12 kg

    def admit(self, unit: str, subject: str) -> None:
        """Refuses values in another unit. Beside shares, which are at most 1, a percentage is in another."""
        if unit and self.written_unit not in ("", unit):
            own = f"in {self.written_unit!r}"
        elif unit == "%" and not self.written_unit and not np.any(np.abs(self.values) > 1):
            own = "shares, such as 0.25"
        else:
            return
        raise DataError(f"{subject} in {unit!r}, but its own values are {own}.", "Convert one to the other.")


@dataclass(frozen=True, kw_only=True)
class Column(Parsed):
    table: "Table"
    merges: Mapping[str, Sequence[str]] = field(default_factory=dict)  # those that are not among its recodes
    listed: Sequence[str] = ()  # the order that --levels gives
    _levels: dict[Hashable, Levels] = field(default_factory=dict, init=False)
    _doubts: dict[Hashable, list[Doubt]] = field(default_factory=dict, init=False)

    def filled_down(self) -> "Column":
        blank = self.blank()
        cells = self.cells.take(np.maximum.accumulate(np.where(blank, 0, np.arange(len(blank)))))
        note = (
            f"In {self.name!r}, {counted(blank.sum() - blank.argmin(), 'blank cell')} took the value above."
        )
        return replace(self, cells=replace(cells, notes=[*cells.notes, note]))

    def levels(self, named: Sequence[str] = (), nominal: bool = False) -> Levels:
        """The column as categories. `named` are labels that are real though they look like marks or slips.

        If the user calls it `nominal`, a non-answer such as "Don't know" is one more category.
        """
        key = frozenset(label for label in named if label in self.counts), nominal
        if key not in self._levels:
            self._levels[key] = read_levels(self, sorted(key[0]), nominal)
        return self._levels[key]

    @cached_property
    def ticks(self) -> Levels | None:
        """One label or a 1, and blanks, as a box to tick gives. To drop the blanks would leave a constant."""
        if self.reading.literal or "" in self.reading.missing:
            return None
        may_be = len(self.counts) < 9 if self.kind == "words" else np.all(self.ends == 1)
        if not may_be or not self.blank().any() or len(set(map(loosely, self.levels().labels))) != 1:
            return None
        tick = max(self.levels().labels, key=lambda label: self.counts.get(label, 0))
        note = f"{self.name!r} holds only {tick!r} and blanks, which were read as the level {UNTICKED}."
        return self.ticked_like(Levels(np.empty(0, int), (UNTICKED, tick), False, [note], self.name))

    def ticked_like(self, box: Levels) -> Levels:
        """A mark such as NA stays missing, and so does any other label of a new row."""
        levels = self.levels()
        own = [code for code, label in enumerate(levels.labels) if loosely(label) == loosely(box.labels[1])]
        is_tick = np.isin(levels.codes, own)
        return replace(box, codes=np.select([self.blank(), is_tick], [0, 1], -1))

    @property
    def categories(self) -> Levels:
        """As a model takes them."""
        return self.ticks or self.levels()

    def doubts(self, named: Sequence[str], as_numbers: bool, as_levels: bool) -> list[Doubt]:
        key = frozenset(named), as_numbers, as_levels
        if key not in self._doubts and not self.reading.literal:
            self._doubts[key] = found = list(doubts.about_blanks(self))
            if as_numbers and self.kind in ("numbers", "dates"):
                found += doubts.about_codes(self, [*named, *self.recodes.values()])
            if as_levels and self.kind == "words":
                found += doubts.about_spellings(self, doubtful_spellings(self, named))
        return self._doubts.get(key, [])

    def numbers(self, like: Numbers | None = None) -> Numbers:
        """The column as numbers. With `like`, they are new values, and dates are counted as those are."""
        if self.strays:
            raise doubts.stray_error(self)
        if not self.is_typed and self.read.ambiguous:
            raise doubts.ambiguity_error(self, self.read.ambiguous)
        if like is None:
            self.table.settle(self.name, (), as_numbers=True, as_levels=False)
        elif self.kind != "empty" and bool(like.origin) != (self.kind == "dates"):
            wanted = "dates, such as 2024-01-31" if like.origin else "numbers"
            raise DataError(f"The new values of {self.name!r} are of another kind.", f"Give {wanted}.")
        values = self.values
        if self.kind != "dates":
            written = "" if self.is_typed else self._amounts.unit
            if like:
                like.admit(written, f"{self.name!r} is given new values")
            return Numbers(values, notes=self.number_notes, written_unit=written)
        unit = (like and like.unit) or dates.unit_for(values)
        origin = (like and like.origin) or dates.date_text(np.floor(np.nanmin(values)))
        notes = (*self.number_notes, f"{self.name!r} holds dates, which were read as {unit} since {origin}.")
        return Numbers((values - dates.seconds_of(origin)) / dates.SECONDS[unit], unit, origin, notes)

    @cached_property
    def number_notes(self) -> tuple[str, ...]:
        style = [] if self.is_typed else self.read.style
        # The table's own note covers decimal commas that the whole file uses.
        style = [phrase for phrase in style if phrase != "decimal commas" or self.decimal != ","]
        written = [f"{self.name!r} was read with {listed(style)}."] if style else []
        return (*self.notes, *written, *missing_note(self.name, self.marks))

    @property
    def missing_count(self) -> int:
        if self.ticks or self.kind == "words":
            return int(np.sum(self.categories.codes < 0))
        return int(np.isnan(self.values).sum()) if self.is_typed else self.marks.total()

    def examples(self, n: int) -> list[str]:
        """The first few distinct values."""
        if self.is_typed and not self.cells.order:
            start = dict.fromkeys(self.values[~np.isnan(self.values)][:GLANCE].tolist())
            return [dates.date_text(x) if self.kind == "dates" else f"{x:.10g}" for x in list(start)[:n]]
        present = self.words() if self.kind == "words" else set(self.filled)
        texts = (self.texts[code] for code in dict.fromkeys(self.written.codes[:GLANCE].tolist()))
        return [text for text in dict.fromkeys(texts) if text in present][:n]


def check_units(columns: Sequence[Column]) -> None:
    """Of columns that are added up or stacked."""
    by_unit = {column.numbers().written_unit: column for column in columns}
    for own, other in permutations(by_unit.values(), 2):
        own.numbers().admit(
            other.numbers().written_unit, f"{own.name!r} is joined with {other.name!r}, which is"
        )
