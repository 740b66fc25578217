"""What a column's cells are: numbers, dates or words, missing marks, and strays that fit nowhere."""

import math
import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import compress, filterfalse
from typing import Literal

import numpy as np

from glmconsult.arrays import Bools, Floats, looked_up, tallied
from glmconsult.data.cleaning.missing import is_mark, is_non_answer, marks_among_words, with_count
from glmconsult.data.cleaning.spelling import INVISIBLE
from glmconsult.data.guessing.order import real_order
from glmconsult.data.values import dates
from glmconsult.data.values.amounts import (
    TIME,
    Amounts,
    amount,
    carried,
    carried_value,
    form_of,
    read_amounts,
    read_times,
)
from glmconsult.data.values.cells import Cells, Coded
from glmconsult.data.values.levels import recoded
from glmconsult.numerals import listed
from glmconsult.spec import Reading

FEW = 12
GRADE = re.compile(r"\d[-+]?")
BAND_OR_OPTION = re.compile(r"\d+-|\(\d\d?\)")
Kind = Literal["numbers", "dates", "words", "empty"]


@dataclass(frozen=True)
class Parsed:
    """Work is done once for each distinct text, and not at all where the source already holds numbers."""

    name: str
    cells: Cells
    reading: Reading
    decimal: str | None  # the mark that the rest of the file uses, if that is known
    recodes: Mapping[str, str] = field(default_factory=dict)  # the new number for each old value

    @cached_property
    def written(self) -> Coded:
        return self.cells.text()

    @cached_property
    def texts(self) -> list[str]:
        """The written texts without the spaces around them."""
        return [text.strip(INVISIBLE) for text in self.written.texts]

    @cached_property
    def counts(self) -> dict[str, int]:
        """How many rows hold each text."""
        counts: dict[str, int] = {}
        rows = tallied(self.written.codes, len(self.texts)).tolist()
        for text, count in compress(zip(self.texts, rows, strict=True), rows):
            counts[text] = counts.get(text, 0) + count
        return counts

    def holding(self, texts: Sequence[str]) -> Bools:
        return recoded(self.written.codes, self.texts, texts) >= 0

    def blank(self, rows: int | None = None) -> Bools:
        """Which of the first rows hold nothing, not even a missing mark."""
        if self.cells.values is not None and not any(self.cells.marks):
            return np.isnan(self.cells.values[:rows])
        if self.cells.values is not None and rows:  # a glance is not worth reading the text again
            return np.zeros(len(self.cells.values[:rows]), bool)
        return np.array([not text for text in self.texts])[self.written.codes[:rows]]

    def number_of(self, text: str) -> float:
        """The value of a number, of a date, or of the code behind one of the column's labels."""
        text = self.cells.codes.get(text, text)
        if form_of(text):
            return amount(text, self.decimal)
        return (
            float(text)
            if text in ("inf", "-inf")
            else dates.seconds_of(text, self.reading.date_order or "dmy", self.reading.first_year)
        )

    def _equal_to(self, marks: Collection[str]) -> dict[str, str]:
        """The texts that these stand for: -99 also covers -99.0, and a code its label."""
        given = {mark.strip(): mark for mark in marks}
        by_value = {
            value: mark for text, mark in given.items() if not math.isnan(value := self.number_of(text))
        }
        found = {
            text: by_value[value]
            for text in self.counts
            if by_value and (value := self.number_of(text)) in by_value
        }
        found |= {label: given[code] for label, code in self.cells.codes.items() if code in given}
        return {text: mark for text, mark in (found | given).items() if text in self.counts}

    @cached_property
    def new_texts(self) -> dict[str, str]:
        """What each recoded text becomes."""
        return {text: self.recodes[old] for text, old in self._equal_to(self.recodes).items()}

    def rows_written(self, old: str) -> int:
        if self.cells.values is not None:
            return int(np.sum(self.cells.values == self.number_of(old)))
        return sum(self.counts[text] for text in self._equal_to([old]))

    @cached_property
    def declared_missing(self) -> set[str]:
        """The blank, and the texts that --missing names."""
        return {"", *self._equal_to(self.reading.missing)}

    @property
    def is_typed(self) -> bool:
        return self.cells.values is not None

    @cached_property
    def notes(self) -> list[str]:
        rows = {old: self.rows_written(old) for old, new in self.recodes.items() if old != new}
        changes = [f"{with_count(old, count)} as {self.recodes[old]}" for old, count in rows.items() if count]
        notes = [f"In {self.name!r}, --merge read {listed(changes)}."] if changes else []
        if self._has_serials:
            notes.append(
                f"The numbers in {self.name!r} were read as spreadsheet dates (45292 is 2024-01-01)."
            )
        elif self._may_have_serials:
            first, last = map(dates.date_text, dates.from_serial(self.ends))
            notes.append(
                f"{self.name!r} was read as plain numbers. "
                f"As spreadsheet dates they would run from {first} to {last}."
            )
        return [*self.cells.notes, *notes]

    @cached_property
    def _missing_numbers(self) -> dict[str, float]:
        """In a source that holds numbers: those that --missing names, and the codes of non-answers."""
        labels = () if self.reading.literal else filter(is_non_answer, self.cells.codes)
        return {mark: self.number_of(mark) for mark in (*labels, *self.reading.missing)}

    @cached_property
    def _missing(self) -> set[str]:
        """The texts that are missing, if the column holds numbers or dates."""
        levels = (label for label in self.cells.order if self.is_typed or not is_non_answer(label))
        missing = set(filter(is_mark, self.counts)).difference(levels)
        # Among whole numbers with no 0, "None" may mean just that, and so is not taken for missing.
        if "None" in self.counts and any(re.fullmatch(r"0|-?\d*[.,]\d+", text) for text in self.counts):
            missing.add("None")
        return missing - self.new_texts.keys() | self.declared_missing

    @cached_property
    def filled(self) -> list[str]:
        """The other distinct texts, which ought to be numbers or dates."""
        return list(filterfalse(self._missing.__contains__, self.counts))

    def words(self, named: Collection[str] = ()) -> set[str]:
        """The distinct texts that are levels, if the column holds words."""
        marks = set() if self.reading.literal else marks_among_words(self.counts)
        marks = marks.difference(named, self.cells.order)
        return self.counts.keys() - marks - self.declared_missing

    @cached_property
    def _rows(self) -> np.ndarray:
        return np.fromiter(map(self.counts.__getitem__, self.filled), np.int64)

    @property
    def _spread(self) -> list[str]:
        """An even spread shows what most of the texts are, and saves parsing a million names."""
        return self.filled[:: len(self.filled) // 1000 + 1]

    @cached_property
    def _amounts(self) -> Amounts:
        times = sum(bool(TIME.fullmatch(text)) for text in self._spread)
        if times > 0.85 * len(self._spread) or (times and carried(self.filled)):
            read = read_times(self.filled)
        else:
            read = read_amounts(self.filled, self._rows, self.reading.decimal, self.decimal)
        if not self.new_texts:
            return read
        new = np.array([float(self.new_texts.get(text, "nan")) for text in self.filled])
        kept = np.isnan(new)
        return replace(read, values=np.where(kept, read.values, new), like_numbers=read.like_numbers | ~kept)

    def time_of(self, text: str) -> float:
        """A time such as 1:30:00 in this column's unit."""
        return carried_value(text, None if self.is_typed else carried(self.filled))

    @cached_property
    def _dates(self) -> dates.Dates:
        return dates.read_dates(self.filled, self.reading.date_order, self.reading.first_year)

    @property
    def read(self) -> Amounts | dates.Dates:
        """The value of each filled text."""
        return self._dates if self._written_kind == "dates" else self._amounts

    def _mostly(self, readable: Bools) -> bool:
        """Whether the cells that cannot be read are slips, and not categories among numbered ones."""
        share = self._rows[readable].sum() / self._rows.sum()
        varied = readable.sum() >= max(4, 2 * (~readable).sum())
        one_offs = np.all(self._rows[~readable] == 1)
        return bool(share >= (0.5 if varied else 0.7 if one_offs else 0.85))

    def _holds_dates(self) -> bool:
        return self._mostly(~np.isnan(self._dates.values))

    def _holds_numbers(self) -> bool:
        readable = ~np.isnan(self._amounts.values)
        if all(map(GRADE.fullmatch, self.filled)) and any(text[-1] == "-" for text in self.filled):
            return False
        if readable.all():
            # Ages from 20-, 30- and 40-, or answers (1) and (2), are not debts.
            return len(readable) > FEW or not all(map(BAND_OR_OPTION.fullmatch, self.filled))
        if len(readable) > FEW:
            return self._mostly(self._amounts.like_numbers)
        # 0, 1, 2 and 3+ are levels, but "<0.1" among measurements is a stray.
        numbers = np.unique(self._amounts.values[readable])
        has_named_ends = (
            np.sum(self._rows[~readable] > 1) == np.sum(~readable) == 2 and 0 < numbers[:1].sum() < 3
        )
        steps = np.all(numbers[1:] == numbers[:-1] + 1) and (has_named_ends or real_order(self.filled))
        return self._mostly(readable) and not steps

    @cached_property
    def _has_serials(self) -> bool:
        is_plain = not (self.reading.literal or self.cells.order) and dates.names_a_date(self.name)
        return is_plain and self._written_kind == "numbers" and dates.are_serials(self._written_values)

    @property
    def _may_have_serials(self) -> bool:
        """Whole days from 2000 to 2029, which are not rounded as prices or salaries would be."""
        if self.kind != "numbers" or self.reading.literal or not dates.are_serials(self.ends, 36_526, 47_484):
            return False
        return not np.any(self.values % 1 > 0) and bool(np.mean(self.values % 5 > 0) > 0.5)

    @cached_property
    def kind(self) -> Kind:
        return "dates" if self._has_serials else self._written_kind

    @cached_property
    def _written_kind(self) -> Kind:
        if self.cells.values is not None:
            if all(np.isnan(part).all() for part in (self._written_values[:100], self._written_values)):
                return "empty"
            return "dates" if self.cells.are_dates else "numbers"
        if not self.filled:
            return "words" if self.words() else "empty"
        if self.cells.order and not all(map(form_of, self.filled)):
            return "words"
        spread = self._spread
        # Dates go first where some of them look like numbers.
        has_dates = any(dates.is_date(text) for text in spread if not form_of(text))
        mixed = dates.are_compact_dates(self.name, spread) or (
            has_dates and any(map(dates.SERIAL.fullmatch, spread))
        )
        if mixed and self._holds_dates():
            return "dates"
        # A few times are as likely sessions, or ratios such as 1:20.
        times = len(spread) > FEW and any(map(TIME.fullmatch, spread))
        if (times or any(map(form_of, spread))) and self._holds_numbers():
            return "numbers"
        return "dates" if has_dates and self._holds_dates() else "words"

    @cached_property
    def values(self) -> Floats:
        """Each row's number (for a date, seconds since 1970), with NaN for missing and stray cells alike."""
        return dates.from_serial(self._written_values) if self._has_serials else self._written_values

    @cached_property
    def ends(self) -> Floats:
        """The lowest and the highest of `values`. Where the source holds text, the distinct ones will do."""
        values = self.values if self.is_typed or self._has_serials else self.read.values
        return np.array([end.reduce(values, initial=np.nan) for end in (np.fmin, np.fmax)])

    @cached_property
    def _written_values(self) -> Floats:
        if (written := self.cells.values) is None:
            return looked_up(
                np.append(self.read.values, np.nan), recoded(self.written.codes, self.texts, self.filled)
            )
        changes = {old: float(new) for old, new in self.recodes.items()}
        changes |= {mark: np.nan for mark in self._missing_numbers if mark not in changes}
        values = written.copy() if changes else written
        for old, new in changes.items():
            values[written == self.number_of(old)] = new
        return values

    @cached_property
    def marks(self) -> Counter[str]:
        """How many cells each missing mark accounts for, in a column of numbers or dates."""
        if (values := self.cells.values) is None:
            return Counter({text: self.counts[text] for text in self._missing if text in self.counts})
        marks = {value: mark for mark, value in self._missing_numbers.items() if mark not in self.recodes}
        declared = {mark: int(np.sum(values == value)) for value, mark in marks.items()}
        return Counter(self.cells.marks) + Counter(declared)

    @cached_property
    def strays(self) -> list[str]:
        """The texts that keep this column from being read as numbers."""
        if self.is_typed:
            return [str(value) for value in np.unique(self.values[np.isinf(self.values)])]
        return [self.filled[index] for index in np.flatnonzero(np.isnan(self.read.values))]

    @cached_property
    def has_leading_zeros(self) -> bool:
        return not self.is_typed and any(text[0] == "0" and text[1:].isdigit() for text in self.filled)
