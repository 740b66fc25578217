"""Rows that sum up other rows. "Total" and "Average" can also be real levels, so the numbers are checked."""

import re
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from functools import lru_cache

import numpy as np

from glmconsult.arrays import Bools, Floats
from glmconsult.data.amounts import amount
from glmconsult.data.cells import Coded

SUMS = "grand total|sub-?total|totals?|totale|totaal|sum|summe|suma|gesamt|insgesamt|合計|合计|итого"
# The kinds of label, in the order in which they are judged.
KINDS = {
    "total": rf"(?:{SUMS}) ?(?::|\(.*\))?",
    "total of": rf"(?:{SUMS})\b.{{1,30}}|.{{1,40}} (?:sub)?total",
    "all": "(?:all|overall):?",
    "mean": "(?:mean|average|avg):?",
    "other": "(?:median|min|minimum|max|maximum|sd|stdev|std dev|count|n):?",
}
LABEL = re.compile("|".join(f"({pattern})" for pattern in KINDS.values()), re.IGNORECASE)
Label = tuple[str, int]  # its kind, and the position of its column


@lru_cache(maxsize=1 << 12)
def _kind(cell: str) -> str | None:
    found = LABEL.fullmatch(cell.strip())
    return list(KINDS)[(found.lastindex or 1) - 1] if found else None


def label_of(cells: Sequence[str], positions: Sequence[int]) -> Label | None:
    for position in positions:
        if kind := _kind(cells[position]):
            return kind, position
    return None


def _is_rounded(value: float, exact: float) -> bool:
    decimals = len(f"{value:.12g}".partition(".")[2])
    slack = 0.51 * 10.0**-decimals if decimals or abs(value) > 50 else 0
    return bool(abs(value - exact) <= slack + 1e-9 * abs(exact))


class _Search:
    def __init__(self, columns: Sequence[Coded], numeric: Collection[int], decimal: str | None) -> None:
        self.columns, self.numeric = columns, numeric
        self.count = len(columns[0].codes)
        self.totals: list[int] = []
        self.numbers = [
            np.array([amount(text.strip(), decimal) for text in column.texts])[column.codes]
            for position, column in enumerate(columns)
            if position in numeric
        ]

    def data_without(self, rows: Sequence[int]) -> Bools:
        is_data = np.ones(self.count, bool)
        is_data[[*rows, *self.totals]] = False
        return is_data

    def has_gap(self, row: int, is_data: Bools) -> bool:
        """Whether a row leaves a cell empty that every row of data fills."""
        codes = (column.codes for column in self.columns if not column.texts[column.codes[row]].strip())
        return any(not np.any(each[is_data] == each[row]) for each in codes)

    def _parts(self, row: int, position: int, is_data: Bools) -> list[Bools | slice]:
        """What a row might sum: everything, the run above or below it, or the rows with its other labels."""
        breaks = np.flatnonzero(~is_data)
        start, stop = breaks[breaks < row].max(initial=-1) + 1, breaks[breaks > row].min(initial=self.count)
        alike = is_data.copy()
        for at, column in enumerate(self.columns):
            if at != position and at not in self.numeric:
                alike &= column.codes == column.codes[row]
        return [is_data, slice(start, row), slice(row + 1, stop), alike]

    def agreeing(self, rows: Sequence[int], label: Label, is_data: Bools) -> int:
        """In how many columns these rows hold the sums, or the means, of others."""

        def summarises(value: float, part: Floats) -> bool:
            part = part[~np.isnan(part)]
            if label[0] == "mean":
                return len(part) > 2 and bool(np.ptp(part)) and _is_rounded(value, part.mean())
            return int(np.count_nonzero(part)) > 1 and _is_rounded(value, part.sum())

        hits = np.zeros(len(self.numbers))
        for row in rows[:20]:
            parts = self._parts(row, label[1], is_data)
            hits += [any(summarises(values[row], values[part]) for part in parts) for values in self.numbers]
        return int(np.sum(hits > 0.6 * len(rows[:20])))

    def are_summaries(self, rows: list[int], label: Label, foot: int) -> bool:
        """`foot` is the first of the labelled rows that end the table."""
        kind, position = label
        at_foot = rows[0] >= foot
        is_data = self.data_without([*rows, *range(foot if at_foot else self.count, self.count)])
        if at_foot and (position in self.numeric or any(row >= foot for row in self.totals)):
            return True
        if kind == "total" and (at_foot or rows == [0]) and position == 0:
            return True
        if kind in ("total", "total of"):
            gaps = at_foot and all(self.has_gap(row, is_data) for row in rows[:20])
            return gaps or self.agreeing(rows, label, is_data) > 0
        likely = kind == "all" or (kind == "mean" and at_foot)
        return likely and 2 * self.agreeing(rows, label, is_data) > len(self.numbers)

    def ends_with_bare_sums(self) -> bool:
        last = self.count - 1
        is_data = self.data_without([last])
        filled = [values for values in self.numbers if not np.isnan(values[last])]
        sums = (
            np.count_nonzero(x[is_data]) > 2 and _is_rounded(x[last], np.nansum(x[is_data])) for x in filled
        )
        return bool(filled) and self.has_gap(last, is_data) and all(sums)


@np.errstate(over="ignore", invalid="ignore")
def find_totals(
    columns: Sequence[Coded], labels: Mapping[int, Label], numeric: Collection[int], decimal: str | None
) -> list[int]:
    """Which rows are summaries: of those that have `labels`, and the last, which may have none."""
    search = _Search(columns, numeric, decimal)
    groups: dict[Label, list[int]] = defaultdict(list)
    for row, label in labels.items():
        groups[label].append(row)
    foot = search.count
    while foot - 1 in labels:
        foot -= 1
    for label in sorted(groups, key=lambda label: (list(KINDS).index(label[0]), label[1])):
        if search.are_summaries(groups[label], label, foot):
            search.totals += groups[label]
    if foot == search.count and search.ends_with_bare_sums():
        search.totals.append(foot - 1)
    return sorted(search.totals)
