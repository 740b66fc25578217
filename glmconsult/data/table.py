"""A table whose columns are read when they are asked for."""

import hashlib
import re
import threading
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from copy import copy
from dataclasses import replace
from typing import Self, TypeVar

import numpy as np

from glmconsult.arrays import Bools
from glmconsult.data.cleaning.doubts import Doubt
from glmconsult.data.cleaning.spelling import INVISIBLE
from glmconsult.data.column import Column
from glmconsult.data.guessing.order import words_of
from glmconsult.data.limits import check_width
from glmconsult.data.readers.file_bytes import Content, opened
from glmconsult.data.stops import stop
from glmconsult.data.values.cells import Cells, Coded
from glmconsult.data.values.merge import recoded_column
from glmconsult.errors import DataError, UsageError, WayOut, suggest
from glmconsult.names import column_named, matching
from glmconsult.numerals import listed
from glmconsult.spec import Reading, Spec

SMALL_BYTES = 2_000_000
NAME_AND_TEXT = re.compile(r"([^\W\d][^=<>]*)=")  # but "9=Refused" and "<=5" are whole texts
Option = TypeVar("Option")


def _distinct_names(header: Sequence[str]) -> tuple[str, ...]:
    """A column with no name, or with another's, is called by its position."""
    uses = Counter(header)
    names = []
    for number, name in enumerate(header, 1):
        if not name or uses[name] > 1:
            name = f"{name} (column {number})" if name else f"column {number}"
            while name in uses:
                name += "_"
        names.append(name)
    return tuple(names)


class Table(ABC):
    """Each kind of source supplies `_read`; everything else is the same for all."""

    row_word = "row"
    delimiter = ","
    decimal = "."
    usual_decimal: str | None = "."  # the mark that the file's numbers show, if they show one
    stored_weight: str | None = None  # the column that the file is saved as weighted by
    labels: Mapping[str, str] = {}  # what the file says of each column

    def __init__(
        self, source: str, header: Iterable[str], reading: Reading, stored: Content | None = None
    ) -> None:
        self._stored = stored
        self.source = source
        self.reading = reading
        self.header = [" ".join(name.split()) if "\n" in name else name.strip(INVISIBLE) for name in header]
        check_width(len(self.header), source)
        self.names = _distinct_names(self.header)
        self._positions = {name: position for position, name in enumerate(self.names)}
        self._columns: dict[str, Column] = {}
        self._cells: dict[str, Cells] = {}
        self._lock = threading.RLock()
        self._original: Table | None = None
        self._spec: Spec | None = None  # the request that it is read for
        self._keeps: Callable[[Table], Bools] | None = None
        self._holds_new_rows = False
        self._asks = not reading.literal

    @abstractmethod
    def _read(self, positions: Sequence[int]) -> list[Cells]: ...

    @property
    @abstractmethod
    def row_count(self) -> int: ...

    @property
    def notes(self) -> Sequence[str]:
        return ()

    @property
    def title(self) -> str:
        return "standard input" if self.source == "-" else self.source

    @property
    def original(self) -> "Table":
        """The table as it was read, before any request changed it."""
        return self._original or self

    @property
    def is_small(self) -> bool:
        """Whether reading every column costs little."""
        return len(self._stored or b"") < SMALL_BYTES

    @property
    def has_extra_rows(self) -> bool:
        """Whether any below the names were left out."""
        return False

    def label(self, name: str) -> str | None:
        return self.labels.get(self.find(name))

    def sha256(self) -> str | None:
        """Of the file as it is stored. Hashing releases the interpreter, so it can run on a thread."""
        if self._stored is None:
            return None
        with opened(self._stored) as file:
            return hashlib.file_digest(file, "sha256").hexdigest()

    def line(self, row: int) -> int:
        return row + 1

    def place(self, row: int) -> str:
        return f"{self.row_word} {self.line(row)}"

    def find(self, name: str) -> str:
        """The column with this name; failing that, the one that differs only in case or spacing."""
        if name in self._positions:
            return name
        places = matching(name, [*self.names, *self.header])
        found = list(dict.fromkeys(self.names[place % len(self.names)] for place in places))
        if len(found) == 1:
            return found[0]
        if found:
            raise UsageError(
                f"{len(found)} columns are called {name!r}.",
                f"Say which: {listed(map(repr, found), last='or')}.",
            )
        hint = suggest(name, self.names)
        if len(self.names) == 1 and words_of(name) in words_of(self.names[0]):
            hint = f"The only column is {self.names[0][:80]!r}. If that is several, give --delimiter."
        problem, ways = f"There is no column {name!r} in {self.title}.", self._ways_to_find(name)
        raise UsageError(problem, f"{hint} {stop(problem, ways).hint}".strip(), ways)

    def _ways_to_find(self, name: str) -> list[WayOut]:
        return []

    def _missing_by_column(self, texts: Iterable[str]) -> Iterator[tuple[str | None, str]]:
        """Each --missing as its column, or None for all, and its text. A name may hold "=" itself."""
        for text in texts:
            cuts = (
                (column_named(text[: at.start()], self.names), text[at.end() :])
                for at in re.finditer("=", text)
            )
            yield next((cut for cut in cuts if cut[0]), (None, text))

    def _with(self, reading: Reading) -> Self:
        """A copy that shares the cells already read, and makes its own columns of them."""
        table = copy(self)
        table.reading, table._columns, table._original = reading, {}, self.original
        return table

    def _under(self, spec: Spec) -> Self:
        old = self.reading
        missing = tuple(dict.fromkeys((*old.missing, *spec.missing)))
        fill_down = tuple(dict.fromkeys((*old.fill_down, *spec.fill_down)))
        table = self._with(
            replace(old, missing=missing, fill_down=fill_down, literal=old.literal or spec.literal)
        )
        table._spec, table._asks = spec, not table.reading.literal
        return table

    def read_as(self, spec: Spec, keeps: Callable[["Table"], Bools] | None = None) -> "Table":
        """The table under a request's --missing, --fill-down, --literal and numeric --merge.

        `keeps` finds the rows that the request uses, so that a doubt about any other is no reason to stop.
        """
        unmatched = (text for column, text in self._missing_by_column(spec.missing) if not column)
        for name in (*spec.fill_down, *(found[1] for found in map(NAME_AND_TEXT.match, unmatched) if found)):
            self.find(name)
        table = self._under(spec)
        table._keeps = keeps if spec.where else None
        return table

    def read_alike(self, spec: Spec) -> "Table":
        """New rows read as a request's own were, though they may lack some of its columns and values."""
        table = self._under(spec)
        table._holds_new_rows, table._asks = True, False
        return table

    def _column(self, name: str, cells: Cells) -> Column:
        def own(options: Mapping[str, Option]) -> Option | None:
            return next(
                (value for typed, value in options.items() if column_named(typed, self.names) == name), None
            )

        merges = self._spec and own(self._spec.merges)
        if (
            self._original
            and self._original.reading == self.reading
            and self._asks
            and not (merges or self._keeps)
        ):
            return self._original.column(name)  # which may be parsed already
        missing = tuple(
            text for at, text in self._missing_by_column(self.reading.missing) if at in (None, name)
        )
        column = Column(name, cells, replace(self.reading, missing=missing), self.usual_decimal, table=self)
        if own(dict.fromkeys(self.reading.fill_down, True)):
            column = column.filled_down()
        if self._spec and merges:
            column = recoded_column(column, merges, own(self._spec.scales), strict=not self._holds_new_rows)
        return column

    def load(self, names: Iterable[str]) -> None:
        """Reads these columns in one pass."""
        with self._lock:
            wanted = [name for name in dict.fromkeys(map(self.find, names)) if name not in self._columns]
            if unread := [name for name in wanted if name not in self._cells]:
                read = self._read([self._positions[name] for name in unread])
                if not self.row_count:
                    raise DataError(f"{self.title} has column names but no rows of data.", "Check the file.")
                self._cells.update(zip(unread, read, strict=True))
            if wanted and self._spec and self._asks:
                self._stop_at(self._row_doubts())
            self._columns.update({name: self._column(name, self._cells[name]) for name in wanted})

    def _row_doubts(self) -> list[Doubt]:
        return []

    def _kept(self) -> Bools:
        unquestioned = self._with(self.reading)
        unquestioned._asks = False
        return self._keeps(unquestioned) if self._keeps else np.ones(self.row_count, bool)

    def _stop_at(self, doubts: Iterable[Doubt]) -> None:
        for doubt in doubts:
            if self._kept()[doubt.rows].any():
                raise doubt.error

    def settle(self, name: str, named: Sequence[str], as_numbers: bool, as_levels: bool) -> None:
        """Stops if a column could be read in two ways."""
        if self._asks:
            self._stop_at(self.column(name).doubts(named, as_numbers, as_levels))

    def column(self, name: str) -> Column:
        self.load([name])
        return self._columns[self.find(name)]

    def _written(self) -> list[Coded]:
        self.load(self.names)
        return [self._cells[name].text() for name in self.names]

    def as_written(self) -> dict[str, list[str]]:
        """Every column as the text that came, by its name in `names`. `header` has the names as written."""
        with self._lock:
            return {name: text.spelt_out() for name, text in zip(self.names, self._written(), strict=True)}
