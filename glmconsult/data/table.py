"""A table whose columns are read when they are asked for."""

import hashlib
import re
import threading
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from copy import copy
from dataclasses import replace
from typing import Self

import pyarrow as pa

from glmconsult.data.cleaning.doubts import Doubt
from glmconsult.data.cleaning.spelling import INVISIBLE
from glmconsult.data.column import Column
from glmconsult.data.guessing.order import words_of
from glmconsult.data.limits import check_width
from glmconsult.data.readers.file_bytes import Content, opened
from glmconsult.data.stops import stop
from glmconsult.data.values.cells import Cells
from glmconsult.errors import DataError, UsageError, WayOut, suggest
from glmconsult.names import column_named, matching, unused
from glmconsult.numerals import listed
from glmconsult.spec import Reading

SMALL_BYTES = 2_000_000


def _distinct_names(header: Sequence[str]) -> tuple[str, ...]:
    """A column with no name, or with another's, is called by its position."""
    uses = Counter(header)
    return tuple(
        name
        if name and uses[name] == 1
        else unused(f"{name} (column {number})" if name else f"column {number}", uses)
        for number, name in enumerate(header, 1)
    )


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

    @property
    def row_doubts(self) -> Sequence[Doubt]:
        """About rows that may be no cases."""
        return ()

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

    def by_column(self, texts: Iterable[str]) -> Iterator[tuple[str | None, str]]:
        """Each COL=TEXT as its two parts, and any other with None. A name may hold "=" itself."""
        for text in texts:
            cuts = [(text[: sign.start()], text[sign.end() :]) for sign in re.finditer("=", text)]
            found = ((name, rest) for head, rest in cuts if (name := column_named(head, self.names)))
            yield next(found, (None, text))

    def read_again(self, reading: Reading) -> Self:
        """With other --missing, --fill-down or --literal options. The cells already read are shared."""
        table = copy(self)
        table.reading, table._columns, table._original = reading, {}, self.original
        return table

    def _column(self, name: str, cells: Cells) -> Column:
        missing = tuple(text for at, text in self.by_column(self.reading.missing) if at in (None, name))
        column = Column(name, cells, replace(self.reading, missing=missing), self.usual_decimal, table=self)
        fills_down = any(column_named(each, self.names) == name for each in self.reading.fill_down)
        return column.filled_down() if fills_down else column

    def as_requested(self, column: Column) -> Column:
        """With what a request's --merge and --levels say of it."""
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
            self._columns.update({name: self._column(name, self._cells[name]) for name in wanted})

    def settle(self, name: str, named: Sequence[str], as_numbers: bool, as_levels: bool) -> None:
        """Stops if a column could be read in two ways."""
        for doubt in self.column(name).doubts(named, as_numbers, as_levels):
            raise doubt.error

    def column(self, name: str) -> Column:
        self.load([name])
        return self._columns[self.find(name)]

    def _written(self) -> list[pa.Array]:
        self.load(self.names)
        return [self._cells[name].text().as_arrow() for name in self.names]

    def as_written(self) -> pa.Table:
        """Every column as the text that came, by its name in `names`. `header` has the names as written."""
        with self._lock:
            return pa.table(self._written(), self.names)
