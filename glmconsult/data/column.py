"""One column, which can be read as numbers or as levels."""

import shlex
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from glmconsult.arrays import Floats
from glmconsult.data.cleaning.missing import missing_note, sentinel_note
from glmconsult.data.values import dates
from glmconsult.data.values.amounts import amount, form_of
from glmconsult.data.values.categories import read_levels
from glmconsult.data.values.kinds import Parsed
from glmconsult.data.values.levels import Levels, recoded
from glmconsult.errors import DataError
from glmconsult.numerals import counted, listed

GLANCE = 10_000


@dataclass(frozen=True)
class Numbers:
    values: Floats  # NaN for missing
    unit: str | None = None  # of dates, which are time elapsed since the origin
    origin: str | None = None
    notes: Sequence[str] = ()


@dataclass(frozen=True)
class Column(Parsed):
    place: Callable[[int], str]
    _levels: dict[frozenset[str], Levels] = field(default_factory=dict)

    def levels(self, named: Sequence[str] = ()) -> Levels:
        """The column as categories. `named` are labels that are real though they look like missing marks."""
        key = frozenset(label for label in named if label in self.counts)
        if key not in self._levels:
            self._levels[key] = read_levels(self, sorted(key))
        return self._levels[key]

    def numbers(self, like: Numbers | None = None) -> Numbers:
        """The column as numbers. With `like`, dates are counted in its unit and from its origin."""
        if self.strays:
            raise self._stray_error()
        if not self.is_typed and self.read.ambiguous:
            raise self._ambiguity_error(self.read.ambiguous)
        if like and self.kind != "empty" and bool(like.origin) != (self.kind == "dates"):
            wanted = "dates, such as 2024-01-31" if like.origin else "numbers"
            raise DataError(f"The new values of {self.name!r} are of another kind.", f"Give {wanted}.")
        values = self.values
        if self.kind != "dates":
            return Numbers(values, notes=self._number_notes)
        unit = (like and like.unit) or dates.unit_for(values)
        origin = (like and like.origin) or dates.date_text(np.floor(np.nanmin(values)))
        notes = (*self._number_notes, f"{self.name!r} holds dates, which were read as {unit} since {origin}.")
        return Numbers((values - dates.seconds_of(origin)) / dates.SECONDS[unit], unit, origin, notes)

    @cached_property
    def _number_notes(self) -> tuple[str, ...]:
        style = [] if self.is_typed else self.read.style
        # The table's own note covers decimal commas that the whole file uses.
        style = [phrase for phrase in style if phrase != "decimal commas" or self.decimal != ","]
        written = [f"{self.name!r} was read with {listed(style)}."] if style else []
        missing = [*missing_note(self.name, self.marks), *sentinel_note(self.name, self.values)]
        return (*self.cells.notes, *written, *missing)

    def _first_of(self, texts: Sequence[str]) -> tuple[str, str]:
        """The place and the text of the first cell that is one of these."""
        row = int(np.argmax(recoded(self.written.codes, self.texts, texts) >= 0))
        return self.place(row), self.texts[self.written.codes[row]][:60]

    def _stray_error(self) -> DataError:
        place, text = self._first_of(self.strays)
        what = "dates" if self.kind == "dates" else "numbers"
        problem = f"{self.name!r} is read as {what}, but {place} holds {text!r}"
        if self.kind == "words":
            hint = "If the column holds categories, give it the scale nominal or ordinal with --scale."
        elif dates.is_date(text) if self.kind == "dates" else form_of(text):
            problem += ", which is written in another way than the rest"
            option = "--date-order" if what == "dates" else "--decimal"
            hint = f"Write all the {what} alike, and check any {option}."
        else:
            hint = (
                f"Correct it, or add --missing={shlex.quote(text)} if it stands for a missing value. "
                f"If the column holds labels, add --scale {shlex.quote(self.name + '=nominal')}."
            )
        others = sum(self.counts[stray] for stray in self.strays) - 1
        more = f" {counted(others, 'more cell')} cannot be read either." if others else ""
        return DataError(f"{problem}.{more}", hint)

    def _ambiguity_error(self, text: str) -> DataError:
        cell = f"In {self.name!r}, {self._first_of([text])[0]} holds {text!r}"
        if self.kind == "dates":
            return DataError(
                f"{cell}, and no date in the column settles the order of day, month and year.",
                "Add --date-order dmy for day first, mdy for month first or ymd for year first.",
            )
        point, comma = amount(text, "."), amount(text, ",")
        return DataError(
            f"{cell}, which is {point:g} with a decimal point and {comma:g} with a decimal comma.",
            "Say which the file uses, with --decimal '.' or --decimal ','.",
        )

    @property
    def missing_count(self) -> int:
        if self.is_typed:
            return int(np.isnan(self.values).sum())
        return len(self.written.codes) - sum(self.counts[text] for text in self._present)

    @property
    def _present(self) -> set[str]:
        return self.words() if self.kind == "words" else set(self.filled)

    def examples(self, n: int) -> list[str]:
        """The first few distinct values."""
        if self.is_typed and not self.cells.order:
            start = dict.fromkeys(self.values[~np.isnan(self.values)][:GLANCE].tolist())
            return [dates.date_text(x) if self.kind == "dates" else f"{x:.10g}" for x in list(start)[:n]]
        present = self._present
        texts = (self.texts[code] for code in dict.fromkeys(self.written.codes[:GLANCE].tolist()))
        return [text for text in dict.fromkeys(texts) if text in present][:n]
