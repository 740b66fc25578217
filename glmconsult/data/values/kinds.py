"""What a column's cells are: numbers, dates or words, missing marks, and strays that fit nowhere."""

import re
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from itertools import compress, filterfalse
from typing import Literal

import numpy as np

from glmconsult.arrays import Bools, Floats
from glmconsult.data.cleaning.missing import is_mark, marks_among_words
from glmconsult.data.cleaning.spelling import INVISIBLE
from glmconsult.data.guessing.order import real_order
from glmconsult.data.values.amounts import TIME, Amounts, amount, form_of, read_amounts, read_times
from glmconsult.data.values.cells import Cells, Coded
from glmconsult.data.values.dates import Dates, are_compact_dates, is_date, read_dates
from glmconsult.data.values.levels import recoded
from glmconsult.spec import Reading

FEW = 12
BAND_OR_OPTION = re.compile(r"\d\d?-|\(\d\d?\)")
Kind = Literal["numbers", "dates", "words", "empty"]


@dataclass(frozen=True)
class Parsed:
    """Work is done once for each distinct text, and not at all where the source already holds numbers."""

    name: str
    cells: Cells
    reading: Reading
    decimal: str | None  # the mark that the rest of the file uses, if that is known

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
        rows = self.written.counts().tolist()
        for text, count in compress(zip(self.texts, rows, strict=True), rows):
            counts[text] = counts.get(text, 0) + count
        return counts

    @cached_property
    def _missing_numbers(self) -> list[float]:
        return [value for mark in self.reading.missing if np.isfinite(value := amount(mark, self.decimal))]

    @cached_property
    def declared_missing(self) -> set[str]:
        """The blank, and the texts that --missing names. Its -99 also covers -99.0."""
        numbers = self._missing_numbers
        equal = [text for text in self.counts if amount(text, self.decimal) in numbers] if numbers else []
        return {"", *(mark.strip() for mark in self.reading.missing), *equal}

    @cached_property
    def _missing(self) -> set[str]:
        """The texts that are missing, if the column holds numbers or dates."""
        missing = set(filter(is_mark, self.counts)).difference(self.cells.order) | self.declared_missing
        # Among whole numbers with no 0, "None" may mean just that, and so is not taken for missing.
        if "None" in self.counts and any(re.fullmatch(r"0|-?\d*[.,]\d+", text) for text in self.counts):
            missing.add("None")
        return missing

    @cached_property
    def filled(self) -> list[str]:
        """The other distinct texts, which ought to be numbers or dates."""
        return list(filterfalse(self._missing.__contains__, self.counts))

    def words(self, named: Collection[str] = ()) -> set[str]:
        """The distinct texts that are levels, if the column holds words."""
        marks = marks_among_words(self.counts).difference(named, self.cells.order)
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
        if sum(bool(TIME.fullmatch(text)) for text in self._spread) > 0.85 * len(self._spread):
            return read_times(self.filled)
        return read_amounts(self.filled, self._rows, self.reading.decimal, self.decimal)

    @cached_property
    def _dates(self) -> Dates:
        return read_dates(self.filled, self.reading.date_order)

    @property
    def read(self) -> Amounts | Dates:
        """The value of each filled text."""
        return self._dates if self.kind == "dates" else self._amounts

    @property
    def is_typed(self) -> bool:
        return self.cells.values is not None

    def _mostly(self, readable: Bools) -> bool:
        """Whether the cells that cannot be read are slips, and not categories among numbered ones."""
        share = self._rows[readable].sum() / self._rows.sum()
        varied = readable.sum() >= max(4, 2 * (~readable).sum())
        one_offs = np.all(self._rows[~readable] == 1)
        return bool(share >= (0.5 if varied else 0.7 if one_offs else 0.85))

    def _holds_numbers(self) -> bool:
        readable = ~np.isnan(self._amounts.values)
        if readable.all():
            # Ages from 20-, 30- and 40-, or answers (1) and (2), are not debts.
            return len(readable) > FEW or not all(map(BAND_OR_OPTION.fullmatch, self.filled))
        if len(readable) > FEW:
            return self._mostly(self._amounts.like_numbers)
        # 0, 1, 2 and 3+ are levels, but "<0.1" among measurements is a stray.
        numbers = np.unique(self._amounts.values[readable])
        steps = np.all(numbers[1:] == numbers[:-1] + 1) and real_order(self.filled)
        return self._mostly(readable) and not steps

    @cached_property
    def kind(self) -> Kind:
        if self.cells.values is not None:
            if np.isnan(np.fmax.reduce(self.values, initial=np.nan)):
                return "empty"
            return "dates" if self.cells.are_dates else "numbers"
        if not self.filled:
            return "words" if self.words() else "empty"
        if self.cells.order and not all(map(form_of, self.filled)):
            return "words"
        spread = self._spread
        if are_compact_dates(self.name, spread) and self._mostly(~np.isnan(self._dates.values)):
            return "dates"
        # A few times are as likely sessions, or ratios such as 1:20.
        times = len(spread) > FEW and any(map(TIME.fullmatch, spread))
        if (times or any(map(form_of, spread))) and self._holds_numbers():
            return "numbers"
        if any(map(is_date, spread)) and self._mostly(~np.isnan(self._dates.values)):
            return "dates"
        return "words"

    @cached_property
    def values(self) -> Floats:
        """Each row's number (for a date, seconds since 1970), with NaN for missing and stray cells alike."""
        if (values := self.cells.values) is not None:
            declared = self._missing_numbers + [
                float(mark) for mark in ("inf", "-inf") if mark in self.reading.missing
            ]
            return np.where(np.isin(values, declared), np.nan, values) if declared else values
        return np.append(self.read.values, np.nan)[recoded(self.written.codes, self.texts, self.filled)]

    @cached_property
    def marks(self) -> Counter[str]:
        """How many cells each missing mark accounts for, in a column of numbers or dates."""
        if (values := self.cells.values) is None:
            return Counter({text: self.counts[text] for text in self._missing if text in self.counts})
        declared = {f"{value:.15g}": int(np.sum(values == value)) for value in self._missing_numbers}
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
