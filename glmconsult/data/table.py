"""A table whose columns are read when they are asked for."""

import hashlib
import threading
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterable, Sequence

from glmconsult.data.cleaning.spelling import INVISIBLE
from glmconsult.data.column import Column
from glmconsult.data.guessing.order import words_of
from glmconsult.data.limits import check_width
from glmconsult.data.readers.file_bytes import Content, opened
from glmconsult.data.values.cells import Cells, Coded
from glmconsult.errors import DataError, UsageError, suggest
from glmconsult.names import matching
from glmconsult.numerals import listed
from glmconsult.spec import Reading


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
        self._lock = threading.RLock()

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
        raise UsageError(f"There is no column {name!r} in {self.title}.", f"{hint}{self._header_hint(name)}")

    def _header_hint(self, name: str) -> str:
        return ""

    def load(self, names: Iterable[str]) -> None:
        """Reads these columns in one pass."""
        with self._lock:
            wanted = [name for name in dict.fromkeys(map(self.find, names)) if name not in self._columns]
            if not wanted:
                return
            read = self._read([self._positions[name] for name in wanted])
            if not self.row_count:
                raise DataError(f"{self.title} has column names but no rows of data.", "Check the file.")
            for name, cells in zip(wanted, read, strict=True):
                self._columns[name] = Column(name, cells, self.reading, self.usual_decimal, self.place)

    def column(self, name: str) -> Column:
        self.load([name])
        return self._columns[self.find(name)]

    def _written(self) -> list[Coded]:
        self.load(self.names)
        return [self._columns[name].written for name in self.names]

    def as_written(self) -> dict[str, list[str]]:
        """Every column as the text that came, by its name in `names`. `header` has the names as written."""
        with self._lock:
            return {name: text.spelt_out() for name, text in zip(self.names, self._written(), strict=True)}
