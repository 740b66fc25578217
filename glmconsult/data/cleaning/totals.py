"""Rows that sum up other rows. "Total" and "Average" can also be real levels, so only arithmetic counts."""

import re
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from itertools import groupby, takewhile

import numpy as np

from glmconsult.arrays import Bools, Floats
from glmconsult.data.values.cells import Coded

SUMS = (
    "grand total|sub-?total|totals?|totale|totaal|totalt|sum|summe|somme|suma|soma|gesamt|insgesamt|"
    "合計|合计|итого"
)
MEANS = "mean|average|avg|median|mittelwert|moyenne|promedio|gemiddelde"
# The kinds of label, in the order in which they are judged.
KINDS = {
    "total": SUMS,
    "total of": rf"(?:{SUMS})\b.{{1,30}}|.{{1,40}} (?:sub)?total",
    "all": r"(?:all|overall|combined)(?: \w+)?",
    "mean": f"(?:overall |grand )?(?:{MEANS})|media",
    "mean of": rf"(?:{MEANS})\b.{{1,30}}|.{{1,40}} (?:{MEANS})",
    "other": r"min(?:imum)?|max(?:imum)?|s\.?d|sem?|st(?:d|andard)?[. ]*(?:dev|err)\w*|std|variance|count|n|"
    r"range|iqr|mode|cv|skew(?:ness)?|kurtosis|(?:\d\d% )?ci",
}
LABEL = re.compile("|".join(rf"({words})(?: ?\(.*\))?" for words in KINDS.values()), re.IGNORECASE)
LABELLED = rf"^[ \t*:.]*(?:{LABEL.pattern})[ \t*:.]*$"
ENDING = 50  # the rows that the last one is compared with
CHECKED = 20  # of the rows that share a label
Label = tuple[str, int]  # its kind, and the position of its column
Evidence = Callable[[float, Floats], bool]  # whether a value sums up some others


@lru_cache(maxsize=1 << 12)
def kind_of(cell: str) -> str | None:
    found = LABEL.fullmatch(cell.strip(" \t*:."))
    return list(KINDS)[(found.lastindex or 1) - 1] if found else None


def _is_rounded(value: float, exact: float, loose: bool = False) -> bool:
    """Small whole numbers are near anything, so they must be exact unless `loose`."""
    decimals = len(f"{value:.12g}".partition(".")[2])
    slack = 0.51 * 10.0**-decimals if decimals or loose or abs(value) > 50 else 0
    return bool(abs(value - exact) <= slack + 1e-9 * abs(exact))


def _is_sum(value: float, part: Floats) -> bool:
    return int(np.count_nonzero(part)) > 1 and _is_rounded(value, part.sum())


def _is_middle(value: float, part: Floats) -> bool:
    spread = float(np.ptp(part)) if len(part) > 2 else 0
    return spread > 0 and any(_is_rounded(value, float(at(part)), spread > 4) for at in (np.mean, np.median))


def _known(values: Floats) -> Floats:
    return values[~np.isnan(values)]


class Rows:
    """A table's columns of numbers, and its other columns by their position."""

    def __init__(self, numbers: Sequence[Floats], words: Mapping[int, Coded], count: int) -> None:
        self.numbers, self.words, self.count = numbers, words, count
        self.blanks = [
            np.array([not text.strip() for text in each.texts])[each.codes] for each in words.values()
        ]
        self.blanks += map(np.isnan, numbers)

    def _has_gap(self, row: int, data: Bools | slice) -> bool:
        """Whether a row leaves a cell empty that every row of the data fills."""
        return any(blank[row] and not blank[data].any() for blank in self.blanks)

    def stands_out(self, row: int, data: Bools | slice) -> bool:
        huge = (abs(x[row]) > 2 * np.abs(_known(x[data])).max(initial=0) for x in self.numbers)
        return self._has_gap(row, data) or any(huge)

    def _parts(self, row: int, position: int, data: Bools) -> list[Bools | slice]:
        """What a row might sum: everything, the run above or below it, or the rows with its other labels."""
        breaks = np.flatnonzero(~data)
        start, stop = breaks[breaks < row].max(initial=-1) + 1, breaks[breaks > row].min(initial=self.count)
        alike = [each.codes == each.codes[row] for at, each in self.words.items() if at != position]
        return [data, slice(start, row), slice(row + 1, stop), np.logical_and.reduce([data, *alike])]

    def _agreeing(self, rows: Sequence[int], position: int, data: Bools, test: Evidence) -> int:
        """In how many columns these rows hold the sums, or the means, of others."""
        hits = np.zeros(len(self.numbers))
        for row in rows[:CHECKED]:
            parts = self._parts(row, position, data)
            hits += [any(test(x[row], _known(x[part])) for part in parts) for x in self.numbers]
        return int(np.sum(hits > 0.6 * len(rows[:CHECKED])))

    def _are_summaries(self, rows: Sequence[int], label: Label, data: Bools, at_foot: bool) -> bool:
        kind, position = label
        is_mean = kind.startswith("mean")
        sums = 0 if is_mean else self._agreeing(rows, position, data, _is_sum)
        if sums and kind != "all":
            return True  # its other columns may hold rates
        if len(rows) > 1 and kind == "total" and data.sum() >= 2 * len(rows):
            # A total for each year, say, which together add up to all the data.
            pairs = ((_known(x[rows]), _known(x[data])) for x in self.numbers)
            return any(_is_sum(own.sum(), rest) and own.max(initial=0) > rest.max() for own, rest in pairs)
        # A mean for each group says which group; rows that are all alike in their words are a level.
        wordings = {tuple(each.codes[row] for each in self.words.values()) for row in rows}
        are_told_apart = len(wordings) == len(rows)
        means = self._agreeing(rows, position, data, _is_middle) if at_foot and are_told_apart else 0
        varied = sum(not np.isnan(x[rows[0]]) and len(np.unique(x[data])) > 1 for x in self.numbers)
        return 2 * (sums + means) > varied and (is_mean or sums > 0 or means > 1)

    def _ends_with_bare_summary(self) -> bool:
        """Whether the last row, with no label, holds the sum or the mean of each column that it fills."""
        filled = [(x[-1], _known(x[:-1])) for x in self.numbers if not np.isnan(x[-1])]
        sums = [_is_rounded(value, data.sum()) for value, data in filled]
        telling = sum(int(np.count_nonzero(data)) > 2 and _is_sum(value, data) for value, data in filled)
        if not self._has_gap(-1, slice(-1)):
            return all(sums) and telling > 1 and any(abs(x) > abs(data).max(initial=0) for x, data in filled)
        means = [len(data) > 2 and _is_rounded(value, data.mean()) for value, data in filled]
        return all(np.logical_or(sums, means)) and (telling > 0 or sum(means) > 1)

    def _sharing(self, row: int, position: int, rows: Bools | slice = slice(None)) -> int:
        """How many of these rows have this row's label. A label among numbers is no level."""
        column = self.words.get(position)
        return int(np.sum(column.codes[rows] == column.codes[row])) if column else 0

    def _is_mean_of(self, row: int, block: slice) -> bool:
        parts = [(x[row], _known(x[block])) for x in self.numbers if not np.isnan(x[row])]
        varied = [(value, part) for value, part in parts if len(np.unique(part)) > 1]
        hits = sum(_is_middle(value, part) or _is_rounded(value, part.mean()) for value, part in varied)
        return 2 * hits > len(varied)

    def _below_blocks(self, labels: Mapping[int, Label]) -> list[int]:
        """The statistics below each of several blocks of rows, if every mean among them is its block's."""
        runs = groupby(enumerate(sorted(labels)), lambda each: each[1] - each[0])
        start, proved = 0, list[list[int]]()
        for run in ([row for _, row in each] for _, each in runs):
            if means := [row for row in run if labels[row][0].startswith("mean")]:
                if not self._is_mean_of(means[0], slice(start, run[0])):
                    return []
                # A label that occurs once, such as Max, may be the name in the next block's first row.
                proved.append([row for row in run if row in means or self._sharing(row, labels[row][1]) != 1])
                start = proved[-1][-1] + 1
        return [row for run in proved for row in run] if len(proved) > 1 else []

    @np.errstate(over="ignore", invalid="ignore")
    def summaries(self, labels: Mapping[int, Label]) -> tuple[list[int], list[int]]:
        """The rows that are proved to sum up others, and those that only look as if they did."""
        data = np.ones(self.count, bool)
        data[self._below_blocks(labels)] = False
        # The foot is the run of last rows whose labels, such as N, Mean and SD, no row above them has.
        labelled = takewhile(labels.__contains__, range(self.count - 1, 0, -1)[:CHECKED])
        ending = list(labelled)[::-1]
        foot = [row for row in ending if not self._sharing(row, labels[row][1], slice(ending[0]))]
        groups: dict[Label, list[int]] = defaultdict(list)
        for row, label in sorted(labels.items(), key=lambda each: (list(KINDS).index(each[1][0]), each[0])):
            if data[row] and label[0] != "other" and (not label[0].startswith("mean") or row in foot):
                groups[label].append(row)
        for label, rows in groups.items():
            # The rows that a summary covers may end at it, or at any statistic above it.
            starts = [row for row in foot[::-1] if row <= rows[0]] if rows[0] in foot else []
            for start in starts or [ending[-1] + 1 if ending else self.count]:
                rest = data & (np.arange(self.count) < start)
                rest[rows] = False
                if self._are_summaries(rows, label, rest, bool(starts)):
                    data[[*rows, *(row for row in foot if row >= start)]] = False
                    break
        data[-1] &= bool(ending) or not self._ends_with_bare_summary()
        proved = np.flatnonzero(~data).tolist()
        data[foot] = False
        return proved, [
            row
            for (kind, position), rows in groups.items()
            for row in rows[:CHECKED]
            if kind in ("total", "mean") and row not in proved and self._is_suspect(row, position, data, foot)
        ]

    def _is_suspect(self, row: int, position: int, data: Bools, foot: Sequence[int]) -> bool:
        data = data & (np.arange(self.count) != row)
        if position not in self.words:
            return True
        if self._sharing(row, position, data) or data.sum() < 2:
            return False
        # Where each row has a name of its own, Total at either end is no such name.
        at_end = row == 0 or row in foot
        are_names = at_end and len(np.unique(self.words[position].codes[data])) == data.sum() > 2
        among_statistics = row in foot and len({self.words[position].codes[each] for each in foot}) > 1
        others = (each for at, each in self.words.items() if at != position)
        counts_words = any(
            each.texts[each.codes[row]].isdigit() and each.codes[row] not in each.codes[data]
            for each in others
        )
        return are_names or counts_words or among_statistics or self.stands_out(row, data)
