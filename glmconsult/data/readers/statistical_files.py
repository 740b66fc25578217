"""SPSS, Stata and SAS files, whose columns carry labels, measures, formats and missing codes."""

import codecs
import re
import struct
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from glmconsult.arrays import Floats
from glmconsult.data.cleaning.missing import is_mark
from glmconsult.data.readers.file_bytes import Content, opened, unknown_encoding
from glmconsult.data.stops import stop
from glmconsult.data.table import Table
from glmconsult.data.values.amounts import amount, form_of
from glmconsult.data.values.cells import Cells, Coded, cell_text
from glmconsult.data.values.dates import SECONDS, seconds_of
from glmconsult.errors import WayOut
from glmconsult.numerals import counted
from glmconsult.spec import Reading, Scale

MEASURES = {"nominal": Scale.NOMINAL, "ordinal": Scale.ORDINAL, "scale": Scale.METRIC}
DAY = SECONDS["days"]
# The formats that make a number a date: the day that they count from, and the seconds in one step.
SAS_DATES = [
    (
        r"DATETIME|DATEAMPM|MDYAMPM|NLDATM|[BE]8601D[TXZ]|IS8601D[TZ]|DT(DATE|MONYY|WKDATX|YEAR)",
        "1960-01-01",
        1,
    ),
    (
        r"DATE|DDMMYY|MMDDYY|YYMM|MMYY|MONYY|YYMON|YYQ|WEEKDAT|WORDDAT|NLDATE|JULIAN|(B|E|IS)8601DA",
        "1960-01-01",
        DAY,
    ),
]
DATES: dict[str, Sequence[tuple[str, str, float]]] = {
    "SPSS": [(r"[AEJS]?DATE|YMDHMS|QYR|MOYR|WKYR", "1582-10-14", 1)],
    "Stata": [(r"%-?t[cC]", "1960-01-01", 0.001), (r"%-?t?d", "1960-01-01", DAY)],
    "SAS": SAS_DATES,
    "SAS transport": SAS_DATES,
}
STATA_PERIODS = {"m": 1, "q": 3, "h": 6}  # in months
DURATION = re.compile(r"(?P<minutes>MTIME|MMSS)|D?TIME|HHMM|HOUR|TOD|[BE]8601TM|IS8601TM")


def _seconds(values: Floats, form: str, program: str) -> Floats | None:
    """Seconds since 1970, if the format shows the numbers as dates."""
    for pattern, origin, step in DATES[program]:
        if re.match(pattern, form):
            return values * step + seconds_of(origin)
    if not (period := re.match(r"%-?t([wmqh])", form)):
        return None
    steps = np.nan_to_num(values).astype(int)
    months, days = (
        (steps // 52 * 12, steps % 52 * 7) if period[1] == "w" else (steps * STATA_PERIODS[period[1]], 0)
    )
    starts = (np.datetime64("1960-01") + months).astype("datetime64[s]").astype(float)
    return np.where(np.isnan(values), np.nan, starts + days * DAY)


def _labelled(values: Floats, labels: Mapping[str, str]) -> Cells:
    """Each code as its label, with the labels in the order of their codes."""
    coded = Coded.of_numbers(values)
    uses = Counter(labels.get(code, code) for code in coded.texts)
    codes = {
        f"{label} ({code})" if uses[label] > 1 and label != code else label: code
        for code in coded.texts
        if (label := labels.get(code))
    }
    by_code = {code: label for label, code in codes.items()}
    texts = [by_code.get(code, code) for code in coded.texts]
    words = {label: code for label, code in codes.items() if not form_of(label)}
    cells = replace(Cells.of_text(Coded(coded.codes, texts)), codes=words)
    if all(amount(label) == float(code) for label, code in codes.items() if label not in words):
        return replace(cells, values=values, order=list(filter(None, texts)), codes=codes)
    # Where 1 stands for "10 mg", the label is the value, and the code must never be taken for it.
    return cells if all(map(is_mark, words)) else replace(cells, order=list(filter(None, texts)))


def _spss_weight(content: Content) -> int | None:
    """Which of the numeric variables the file is weighted by. pyreadstat does not pass this on."""
    with opened(content) as file:
        header = file.read(176)
        whole = "<i" if header[64] else ">i"
        numeric = 0
        # The header counts records: one for a number, and one for every 8 bytes of a text.
        for _ in range(weight := struct.unpack_from(whole, header, 76)[0]):
            _, width, has_label, missing_codes = struct.unpack_from(f"{whole}3i", file.read(32))
            label = struct.unpack(whole, file.read(4))[0] if has_label else 0
            file.seek(-(-label // 4) * 4 + 8 * abs(missing_codes), 1)
            numeric += width == 0
    return numeric - 1 if weight > 0 else None


class StatisticalTable(Table):
    def __init__(
        self, source: str, stored: Content, content: Content, reading: Reading, program: str
    ) -> None:
        self.source, self.reading, self._content, self._program = source, reading, content, program
        _, self._meta = self._open(metadataonly=True)
        names = self._meta.column_names
        super().__init__(source, names, reading, stored)
        labels = zip(self.names, self._meta.column_labels, strict=True)
        self.labels = {name: " ".join(label.split()) for name, label in labels if label and label != name}
        if program == "SPSS" and (weight := _spss_weight(content)) is not None:
            self.stored_weight = [name for name in names if not self._is_text(name)][weight]

    def _is_text(self, name: str) -> bool:
        return bool(self._meta.readstat_variable_types[name] == "string")

    def _open(self, **options: Any) -> tuple[dict[str, Any], Any]:
        import pyreadstat

        readers: dict[str, Any] = {
            "SPSS": pyreadstat.read_sav,
            "Stata": pyreadstat.read_dta,
            "SAS": pyreadstat.read_sas7bdat,
            "SAS transport": pyreadstat.read_xport,
        }
        encoding = self.reading.encoding
        try:
            # The library knows latin-1 only by its standard name.
            options["encoding"] = encoding and codecs.lookup(encoding).name
        except LookupError:
            raise unknown_encoding(encoding) from None
        options |= {"user_missing": True} if self._program in ("SPSS", "Stata") else {}
        try:
            with opened(self._content) as file:
                return readers[self._program](
                    file, output_format="dict", disable_datetime_conversion=True, **options
                )
        except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, UnicodeError) as error:
            is_old = (isinstance(error, UnicodeError) or "encoding" in str(error)) and not encoding
            ways = [WayOut("its text is Western European", ["--encoding", "latin-1"])] * is_old
            problem = f"{self.source} cannot be read as a {self._program} file ({error})."
            raise stop(
                problem, ways, "Otherwise name its encoding." if is_old else "Save it again."
            ) from None

    def _read(self, positions: Sequence[int]) -> list[Cells]:
        names = [self._meta.column_names[position] for position in positions]
        columns, _ = self._open(usecols=names)
        self._meta.number_rows = len(columns[names[0]])
        return [self._without_missing_codes(name, list(columns[name])) for name in names]

    def _without_missing_codes(self, name: str, cells: list[Any]) -> Cells:
        labels = {
            cell_text(code): label.strip()
            for code, label in self._meta.variable_value_labels.get(name, {}).items()
        }
        is_text, ranges = self._is_text(name), self._meta.missing_ranges.get(name, [])

        def is_missing(cell: Any) -> bool:
            in_range = (
                type(cell) is type(each["lo"]) and each["lo"] <= cell <= each["hi"] for each in ranges
            )
            return isinstance(cell, str) != is_text or any(in_range)  # Stata's .a to .z come as letters

        missing = {
            cell: count for cell, count in Counter(cells).items() if cell is not None and is_missing(cell)
        }
        cells = [None if cell in missing else cell for cell in cells]
        if is_text:
            coded = Coded.of(labels.get(text := cell_text(cell), text) for cell in cells)
            codes = {labels[code]: code for code in sorted(labels)}
            read = replace(Cells.of_text(coded), order=list(codes), codes=codes)
        else:
            read = self._numbers(name, np.array(cells, float), labels)
        marks = sorted(
            f"{labels.get(text := cell_text(cell), text)!r} ({counted(count, 'cell')})"
            for cell, count in missing.items()
        )
        notes = [f"In {name!r}, these codes were read as missing: {', '.join(marks)}."] if marks else []
        has_measure = read.order or (read.values is not None and not read.are_dates and not read.notes)
        declared = MEASURES.get(self._meta.variable_measure.get(name)) if has_measure else None
        return replace(read, declared=declared, notes=[*read.notes, *notes])

    def _numbers(self, name: str, values: Floats, labels: Mapping[str, str]) -> Cells:
        if self._meta.readstat_variable_types[name] == "float":
            # By way of text, so that a single-precision 0.3 is not 0.30000001.
            values = values.astype(np.float32).astype(str).astype(float)
        form = self._meta.original_variable_types.get(name) or ""
        seconds = _seconds(values, form, self._program)
        if seconds is not None and not np.any(
            (seconds < seconds_of("0001-01-01")) | (seconds > seconds_of("9999-12-31"))
        ):
            return Cells.of_dates(seconds)
        if duration := DURATION.match(form):
            return Cells.of_durations(values, name, "minutes" if duration["minutes"] else "hours")
        is_labelled = labels and not labels.keys().isdisjoint(map(cell_text, np.unique(values).tolist()))
        return _labelled(values, labels) if is_labelled else Cells.of_numbers(values)

    @property
    def row_count(self) -> int:
        if not self._cells and not self._meta.number_rows:  # some files do not state it
            self._read([0])
        return int(self._meta.number_rows)
