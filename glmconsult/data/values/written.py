"""A column's distinct texts, and which of them an option such as --missing names."""

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import compress

import numpy as np

from glmconsult.arrays import Bools
from glmconsult.data.cleaning.spelling import INVISIBLE
from glmconsult.data.values.amounts import amount, form_of
from glmconsult.data.values.cells import Cells, Coded
from glmconsult.data.values.dates import seconds_of
from glmconsult.data.values.levels import recoded
from glmconsult.spec import Reading


@dataclass(frozen=True)
class Written:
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
        rows = self.written.counts().tolist()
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
        return float(text) if text in ("inf", "-inf") else seconds_of(text, self.reading.date_order or "dmy")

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
