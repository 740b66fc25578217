"""One column, which can be read as numbers or as levels."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from glmconsult.arrays import Bools, Floats
from glmconsult.data import dates
from glmconsult.data.amounts import Amounts, amount, form_of, read_amounts
from glmconsult.data.cells import Cells, Coded
from glmconsult.data.levels import Levels, recoded
from glmconsult.data.marks import is_mark, marks_among_words, missing_note, sentinel_note
from glmconsult.data.order import natural_order, real_order
from glmconsult.data.spelling import slips
from glmconsult.errors import DataError
from glmconsult.numerals import counted, listed
from glmconsult.spec import Reading

INVISIBLE = "".join(filter(str.isspace, map(chr, range(0x3001)))) + "\ufeff\u200b"
Kind = Literal["numbers", "dates", "words", "empty"]


@dataclass(frozen=True)
class Numbers:
    values: Floats  # NaN for missing
    unit: str | None = None  # of dates, which are time elapsed since the origin
    origin: str | None = None
    notes: Sequence[str] = ()


@dataclass(frozen=True)
class Column:
    name: str
    cells: Cells
    reading: Reading
    decimal: str | None  # the mark that the rest of the file uses, if that is known
    place: Callable[[int], str]

    @cached_property
    def written(self) -> Coded:
        return self.cells.text()

    @cached_property
    def counts(self) -> Counter[str]:
        """How many rows hold each text, once the spaces around it are gone."""
        counts: Counter[str] = Counter()
        for text, count in zip(self._texts, self.written.counts().tolist(), strict=True):
            if count:
                counts[text] += count
        return counts

    @cached_property
    def _texts(self) -> list[str]:
        return [text.strip(INVISIBLE) for text in self.written.texts]

    def _declared_missing(self, text: str) -> bool:
        missing = self.reading.missing
        return bool(missing) and (text in missing or amount(text, self.decimal) in self._missing_numbers)

    @cached_property
    def _missing_numbers(self) -> list[float]:
        return [value for mark in self.reading.missing if np.isfinite(value := amount(mark, self.decimal))]

    @cached_property
    def _filled(self) -> list[str]:
        """The distinct texts that ought to be numbers, if this is a column of numbers."""
        filled = [text for text in self.counts if not is_mark(text) and not self._declared_missing(text)]
        # Where no row says 0, "None" may mean that, and so is not taken for missing.
        if "None" in self.counts and any(text == "0" or "." in text for text in filled):
            return [text for text in filled if text != "None"]
        return filled

    @cached_property
    def _amounts(self) -> Amounts:
        counts = np.array([self.counts[text] for text in self._filled])
        return read_amounts(self._filled, counts, self.reading.decimal, self.decimal)

    @cached_property
    def _dates(self) -> dates.Dates:
        return dates.read_dates(self._filled, self.reading.date_order)

    def _mostly(self, readable: Bools) -> bool:
        """Whether the cells that cannot be read are slips, and not categories among numbered ones."""
        rows = np.array([self.counts[text] for text in self._filled])
        share = rows[readable].sum() / rows.sum()
        return bool(share >= 0.85 or (share >= 0.5 and readable.sum() >= max(6, 2 * (~readable).sum())))

    @cached_property
    def kind(self) -> Kind:
        for kind, values in (("numbers", self.cells.values), ("dates", self.cells.seconds)):
            if values is not None:
                return "empty" if np.isnan(np.fmax.reduce(values, initial=np.nan)) else kind  # type: ignore[return-value]
        if not self._filled:
            return "words" if self._words(()) else "empty"
        if self.cells.order and not all(map(form_of, self._filled)):
            return "words"
        read = ~np.isnan(self._amounts.values)
        if read.all() or (self._mostly(read) and not (len(read) <= 12 and real_order(self._filled))):
            return "numbers"
        if self._mostly(np.array([form_of(text) is not None for text in self._filled])) and len(read) > 12:
            return "numbers"  # in two styles or two units
        if any(map(dates.is_date, sorted(self._filled)[:: len(read) // 20 + 1])):
            return "dates" if self._mostly(~np.isnan(self._dates.seconds)) else "words"
        return "words"

    @cached_property
    def _by_text(self) -> Floats:
        return self._dates.seconds if self.kind == "dates" else self._amounts.values

    @cached_property
    def values(self) -> Floats:
        """Each row's number (for a date, seconds since 1970), with NaN for missing and stray cells alike."""
        if self.cells.seconds is not None:
            return self.cells.seconds
        if (values := self.cells.values) is not None:
            declared = self._missing_numbers
            return np.where(np.isin(values, declared), np.nan, values) if declared else values
        value_of = dict(zip(self._filled, self._by_text.tolist(), strict=True))
        return np.array([value_of.get(text, np.nan) for text in self._texts])[self.written.codes]

    @property
    def _typed(self) -> bool:
        return self.cells.values is not None or self.cells.seconds is not None

    @cached_property
    def strays(self) -> list[str]:
        """The texts that keep this column from being read as numbers."""
        if self._typed:
            return [text for text in ("inf", "-inf") if np.any(self.values == float(text))]
        return [self._filled[index] for index in np.flatnonzero(np.isnan(self._by_text))]

    @cached_property
    def has_leading_zeros(self) -> bool:
        return not self._typed and any(re.fullmatch(r"0\d+", text) for text in self._filled)

    def _first_row(self, texts: Sequence[str]) -> int:
        return int(np.argmax(recoded(self.written.codes, self._texts, texts) >= 0))

    def _refuse_strays(self) -> None:
        row = self._first_row(self.strays)
        text, others = (
            self._texts[self.written.codes[row]],
            sum(self.counts[each] for each in self.strays) - 1,
        )
        what = "dates" if self.kind == "dates" else "numbers"
        problem = f"{self.name!r} is read as {what}, but {self.place(row)} holds {text[:60]!r}"
        if self.kind == "words":
            hint = "If the column holds categories, give it the scale nominal or ordinal with --scale."
        elif form_of(text) or (self.kind == "dates" and dates.is_date(text)):
            problem += ", which is written in another way than the rest"
            hint = f"Write all the {what} alike."
        else:
            hint = f"Correct it, or add --missing {text[:60]!r} if it stands for a missing value."
        more = f" {counted(others, 'more cell')} cannot be read either." if others else ""
        raise DataError(f"{problem}.{more}", hint)

    def _refuse_ambiguity(self, text: str) -> None:
        cell = f"In {self.name!r}, {self.place(self._first_row([text]))} holds {text!r}"
        if self.kind == "dates":
            raise DataError(
                f"{cell}, and no date in the column shows whether the day or the month comes first.",
                "Add --date-order dmy for day first, or --date-order mdy for month first.",
            )
        raise DataError(
            f"{cell}, which is {amount(text, '.'):g} with a decimal point and {amount(text, ','):g} "
            "with a decimal comma.",
            "Say which the file uses: --decimal . or --decimal ,",
        )

    def _number_notes(self) -> list[str]:
        if self._typed:
            marks, style = Counter(self.cells.marks), []
            for value in self._missing_numbers if self.cells.values is not None else ():
                marks += {f"{value:g}": int(np.sum(self.cells.values == value))}  # type: ignore[arg-type]
        else:
            parsed = self._dates if self.kind == "dates" else self._amounts
            if parsed.ambiguous:
                self._refuse_ambiguity(parsed.ambiguous)
            marks = Counter({text: self.counts[text] for text in self.counts.keys() - self._filled})
            # The table's own note covers decimal commas that the whole file uses.
            style = [each for each in parsed.style if each != "decimal commas" or self.decimal != ","]
        written = [f"{self.name!r} was read with {listed(style)}."] if style else []
        return [*self.cells.notes, *written, *missing_note(self.name, marks)]

    def numbers(self, like: Numbers | None = None) -> Numbers:
        """The column as numbers. With `like`, dates are counted in its unit and from its origin."""
        if self.strays:
            self._refuse_strays()
        notes, values = self._number_notes(), self.values
        if like and self.kind != "empty" and bool(like.origin) != (self.kind == "dates"):
            wanted = "dates, such as 2024-01-31" if like.origin else "numbers"
            raise DataError(f"The new values of {self.name!r} are of another kind.", f"Give {wanted}.")
        if self.kind != "dates":
            return Numbers(values, notes=(*notes, *sentinel_note(self.name, values)))
        unit = (like and like.unit) or dates.unit_for(np.nanmax(values) - np.nanmin(values))
        origin = (like and like.origin) or dates.date_text(np.floor(np.nanmin(values)))
        notes.append(f"{self.name!r} holds dates, which were read as {unit} since {origin}.")
        return Numbers((values - dates.seconds_of(origin)) / dates.SECONDS[unit], unit, origin, tuple(notes))

    def _words(self, named: Sequence[str]) -> set[str]:
        marks = marks_among_words(self.counts).difference(named, self.cells.order)
        return {text for text in self.counts.keys() - marks if text and not self._declared_missing(text)}

    def _labelled(self, named: Sequence[str]) -> tuple[dict[str, str], list[str]]:
        """The level of each text that is not missing, and notes on the choices made."""
        if self.kind in ("numbers", "dates"):
            kept = {*self._filled, *(text for text in named if text and text in self.counts)}
            label = {text: re.sub(r"(?<=\d)[.,]0{1,2}$|(?<=\d)\.0{4,}$", "", text) for text in kept}
            notes = []
        else:
            label = {text: text for text in self._words(named)}
            merged = {} if self.cells.order else dict(slips({t: self.counts[t] for t in label}, named))
            label |= merged
            changes = [
                f"{old!r} ({counted(self.counts[old], 'cell')}) as {merged[old]!r}" for old in sorted(merged)
            ]
            notes = (
                [f"In {self.name!r}, spellings were merged by reading {listed(changes)}."] if merged else []
            )
            if "NA" in label and "NA" not in named:
                notes.append(
                    f"In {self.name!r}, 'NA' is a level. If it stands for missing, add --missing NA."
                )
        marks = {text: self.counts[text] for text in self.counts.keys() - label.keys()}
        undeclared = self.kind == "words" and any(text and not self._declared_missing(text) for text in marks)
        way_out = " To keep such a value as a level, name it in --levels or --reference." * undeclared
        return label, [*notes, *(note + way_out for note in missing_note(self.name, marks))]

    def _in_order(self, labels: Sequence[str]) -> tuple[list[str], bool]:
        """The labels in their real order and True, or else in a natural order and False."""
        declared = self.cells.declared == "ordinal"
        listing = [label for label in dict.fromkeys(self.cells.order) if label in set(labels)]
        if len(listing) == len(labels) and (declared or self.cells.values is not None):
            return listing, True
        if self.kind in ("numbers", "dates"):
            by_text = dict(zip(self._filled, self._by_text.tolist(), strict=True))
            value = {label: by_text.get(label, amount(label, self.decimal)) for label in labels}
            known = not np.isnan(list(value.values())).any()
            return sorted(labels, key=lambda label: (np.nan_to_num(value[label], nan=np.inf), label)), known
        if real := real_order(labels):
            return real, True
        return (listing if len(listing) == len(labels) else natural_order(labels)), False

    def levels(self, named: Sequence[str] = ()) -> Levels:
        """The column as categories. `named` are labels that are real though they look like missing marks."""
        label, notes = self._labelled(named)
        labels, ordered = self._in_order(sorted(set(label.values())))
        codes = recoded(self.written.codes, [label.get(text) for text in self._texts], labels)
        return Levels(codes, tuple(labels), ordered, (*self.cells.notes, *notes), self.name)

    @cached_property
    def missing_count(self) -> int:
        if self._typed:
            return int(np.isnan(self.values).sum())
        present = self._words(()) if self.kind == "words" else self._filled
        return len(self.written.codes) - sum(self.counts[text] for text in present)

    def examples(self, n: int) -> list[str]:
        """The first few distinct values."""
        if self.kind == "numbers" and self._typed and not self.cells.order:
            head = self.values[~np.isnan(self.values)][:10_000]
            return list(dict.fromkeys(f"{value:.10g}" for value in head.tolist()))[:n]
        present = self._words(()) if self.kind == "words" else set(self._filled)
        texts = (self._texts[code] for code in dict.fromkeys(self.written.codes[:10_000].tolist()))
        return [text for text in dict.fromkeys(texts) if text in present][:n]
