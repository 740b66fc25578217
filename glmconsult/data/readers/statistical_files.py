"""SPSS and Stata files, whose columns carry value labels, measures and missing codes."""

import io
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import date
from typing import Any

import numpy as np

from glmconsult.arrays import Floats
from glmconsult.data.readers.file_bytes import Content
from glmconsult.data.table import Table
from glmconsult.data.values.cells import Cells, Coded, cell_text
from glmconsult.data.values.dates import seconds_of
from glmconsult.errors import DataError
from glmconsult.numerals import counted
from glmconsult.spec import Reading, Scale

MEASURES = {"nominal": Scale.NOMINAL, "ordinal": Scale.ORDINAL, "scale": Scale.METRIC}


def _labelled(values: Floats, labels: Mapping[Any, str]) -> tuple[Coded, list[str]]:
    """Each code as its label, and the labels in the order of their codes."""
    codes = Coded.of_numbers(values)
    by_code = {cell_text(code): label.strip() for code, label in labels.items()}
    uses = Counter(by_code.get(code, code) for code in codes.texts)
    texts = []
    for code in codes.texts:
        label = by_code.get(code) or code
        texts.append(f"{label} ({code})" if uses[label] > 1 and label != code else label)
    return Coded(codes.codes, texts), list(filter(None, texts))


class LabelledTable(Table):
    def __init__(
        self, source: str, stored: Content, content: Content, reading: Reading, program: str
    ) -> None:
        self.source, self.reading, self._content, self._program = source, reading, content, program
        _, self._meta = self._open(metadataonly=True)
        self._count: int | None = None
        super().__init__(source, self._meta.column_names, reading, stored)

    def _open(self, **options: Any) -> tuple[dict[str, Any], Any]:
        import pyreadstat

        read: Any = pyreadstat.read_sav if self._program == "SPSS" else pyreadstat.read_dta
        try:
            file = io.BytesIO(self._content[:])
            return read(
                file, output_format="dict", user_missing=True, encoding=self.reading.encoding, **options
            )
        except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, UnicodeError, OverflowError) as error:
            raise DataError(
                f"{self.source} cannot be read as a file from {self._program} ({error}).",
                "Save it again. If its text is in an old encoding, name it, such as --encoding cp1252.",
            ) from None

    def _read(self, positions: Sequence[int]) -> list[Cells]:
        names = [self._meta.column_names[position] for position in positions]
        columns, _ = self._open(usecols=names)
        self._count = len(columns[names[0]])
        return [self._cells(name, list(columns[name])) for name in names]

    def _cells(self, name: str, cells: list[Any]) -> Cells:
        labels = self._meta.variable_value_labels.get(name, {})
        is_text = self._meta.readstat_variable_types[name] == "string"
        ranges = self._meta.missing_ranges.get(name, [])

        def is_missing(cell: Any) -> bool:
            if isinstance(cell, str) != is_text:
                return True  # Stata's .a to .z
            if cell in labels and not {labels[cell], cell_text(cell)}.isdisjoint(self.reading.missing):
                return True
            return any(type(cell) is type(each["lo"]) and each["lo"] <= cell <= each["hi"] for each in ranges)

        missing = {
            cell: count for cell, count in Counter(cells).items() if cell is not None and is_missing(cell)
        }
        cells = [None if cell in missing else cell for cell in cells]
        marks = [
            f"{labels.get(cell, cell_text(cell))!r} ({counted(count, 'cell')})"
            for cell, count in sorted(missing.items())
        ]
        notes = [f"In {name!r}, these codes were read as missing: {', '.join(marks)}."] if marks else []
        declared = MEASURES.get(self._meta.variable_measure.get(name))
        kinds = set(map(type, cells)) - {type(None)}
        if any(issubclass(kind, date) for kind in kinds):
            return Cells.of_dates(np.array([seconds_of(cell_text(cell)) for cell in cells]))
        if not kinds <= {int, float}:
            coded = Coded.of(cell_text(labels.get(cell, cell)) for cell in cells)
            order = [labels[code] for code in sorted(labels)]
            return replace(
                Cells.of_text(coded), order=order, declared=declared if labels else None, notes=notes
            )
        values = np.array(cells, float)
        if not labels.keys() & set(cells):
            return replace(Cells.of_numbers(values, notes), declared=declared)
        coded, order = _labelled(values, labels)
        return Cells(text=lambda: coded, values=values, order=order, declared=declared, notes=notes)

    @property
    def row_count(self) -> int:
        if self._count is None:
            self.load(self.names[:1])
        return self._count or 0
