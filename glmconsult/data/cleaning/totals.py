"""Rows that sum up other rows. "Total" and "Average" can also be real levels, so the numbers are checked."""

import re
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from itertools import islice, takewhile

import numpy as np

from glmconsult.arrays import Bools, Floats
from glmconsult.data.values.cells import Coded

SUMS = (
    "grand total|sub-?total|totals?|totale|totaal|totalt|sum|summe|somme|suma|soma|gesamt|insgesamt|"
    "合計|合计|итого"
)
# The kinds of label, in the order in which they are judged.
KINDS = {
    "total": SUMS,
    "total of": rf"(?:{SUMS})\b.{{1,30}}|.{{1,40}} (?:sub)?total",
    "all": r"(?:all|overall|combined)(?: \w+)?",
    "mean": "(?:overall |grand )?(?:mean|average|avg|median)|mittelwert|moyenne|media|promedio|gemiddelde",
    "other": r"min(?:imum)?|max(?:imum)?|s\.?d|sem?|st(?:d|andard)?[. ]*(?:dev|err)\w*|std|variance|count|n|"
    r"range|iqr|mode|cv|skew(?:ness)?|kurtosis|(?:\d\d% )?ci",
}
LABEL = re.compile("|".join(rf"({words})(?: ?\(.*\))?" for words in KINDS.values()), re.IGNORECASE)
LABELLED = rf"^[ \t*:.]*(?:{LABEL.pattern})[ \t*:.]*$"
ENDING = 50  # the rows that the last one is compared with
Label = tuple[str, int]  # its kind, and the position of its column
Test = Callable[[float, Floats], bool]  # whether a value sums up some others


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
    middles = (float(middle(part)) for middle in (np.mean, np.median))
    return spread > 0 and any(_is_rounded(value, middle, loose=spread > 4) for middle in middles)


def _known(values: Floats) -> Floats:
    return values[~np.isnan(values)]


def may_end_with_summary(numbers: Sequence[Floats], words: Mapping[int, Coded]) -> bool:
    """Totals need no label, but then they leave a cell empty that the others fill, or hold a huge number."""
    ends = [np.abs(values[-ENDING:]) for values in numbers]
    blanks = [[not each.texts[code].strip() for code in each.codes[-ENDING:]] for each in words.values()]
    blanks += [np.isnan(end).tolist() for end in ends]
    return any(blank[-1] and not any(blank[:-1]) for blank in blanks) or any(
        end[-1] > 0 and not np.any(2 * end[:-1] > end[-1]) for end in ends
    )


class _Search:
    def __init__(self, numbers: Sequence[Floats], words: Mapping[int, Coded], count: int) -> None:
        self.numbers, self.count, self.columns = numbers, count, words
        self.words = {at: column.codes for at, column in words.items()}
        self.totals: list[int] = []

    def data_without(self, rows: Sequence[int]) -> Bools:
        is_data = np.ones(self.count, bool)
        is_data[[*rows, *self.totals]] = False
        return is_data

    def has_gap(self, row: int, is_data: Bools) -> bool:
        """Whether a row leaves a cell empty that every row of data fills."""
        blanks = [
            each.codes == each.codes[row]
            for each in self.columns.values()
            if not each.texts[each.codes[row]].strip()
        ]
        blanks += [np.isnan(values) for values in self.numbers if np.isnan(values[row])]
        return any(not np.any(blank & is_data) for blank in blanks)

    def _parts(self, row: int, position: int, is_data: Bools) -> list[Bools | slice]:
        """What a row might sum: everything, the run above or below it, or the rows with its other labels."""
        breaks = np.flatnonzero(~is_data)
        start, stop = breaks[breaks < row].max(initial=-1) + 1, breaks[breaks > row].min(initial=self.count)
        alike = is_data.copy()
        for at, codes in self.words.items():
            if at != position:
                alike &= codes == codes[row]
        return [is_data, slice(start, row), slice(row + 1, stop), alike]

    def agreeing(self, rows: Sequence[int], position: int, is_data: Bools, test: Test) -> int:
        """In how many columns these rows hold the sums, or the means, of others."""
        hits = np.zeros(len(self.numbers))
        for row in rows[:20]:
            parts = self._parts(row, position, is_data)
            hits += [
                any(test(values[row], _known(values[part])) for part in parts) for values in self.numbers
            ]
        return int(np.sum(hits > 0.6 * len(rows[:20])))

    def _mostly_agree(self, rows: Sequence[int], position: int, is_data: Bools, test: Test) -> bool:
        telling = [x for x in self.numbers if not np.isnan(x[rows[0]]) and len(np.unique(x[is_data])) > 1]
        return 2 * self.agreeing(rows, position, is_data, test) > len(telling)

    def _are_margins(self, rows: list[int], is_data: Bools) -> bool:
        """Whether these rows, such as a total for each year, together add up to all the data."""
        pairs = ((_known(values[rows]), _known(values[is_data])) for values in self.numbers)
        return is_data.sum() >= 2 * len(rows) and any(
            _is_sum(own.sum(), data) and own.max(initial=0) > data.max() for own, data in pairs
        )

    def _is_summary_table(self, rows: list[int], position: int, is_data: Bools) -> bool:
        """Whether each row is one group of several, so that a total may hold rates and not sums."""
        if position not in self.words or len(np.unique(self.words[position][is_data])) < 3:
            return False
        crossed = (codes for at, codes in self.words.items() if at != position)
        shared = all(np.isin(codes[rows], codes[is_data]).all() for codes in crossed)
        return shared and self._are_told_apart(slice(None))

    def _are_told_apart(self, rows: list[int] | slice) -> bool:
        """Whether no two of these rows have the same words."""
        keys = np.column_stack([codes[rows] for codes in self.words.values()])
        return len(np.unique(keys, axis=0)) == len(keys)

    def _stands_out(self, row: int, position: int, is_data: Bools) -> bool:
        """Whether a row holds a number beyond its column's range, or a word that its column never does."""
        words = (codes for at, codes in self.words.items() if at != position)
        return any(
            values[row] > np.nanmax(values[is_data], initial=-np.inf) for values in self.numbers
        ) or any(
            codes[row] not in codes[is_data] and len(np.unique(codes[is_data])) < is_data.sum()
            for codes in words
        )

    def _are_totals(self, rows: list[int], label: Label, is_data: Bools, at_foot: bool) -> bool:
        kind, position = label
        if at_foot and all(self.has_gap(row, is_data) for row in rows[:20]):
            return True
        if self.agreeing(rows, position, is_data, _is_sum) or self._are_margins(rows, is_data):
            return True
        if kind != "total" or not (at_foot or rows == [0]):
            return False
        # In a long table, a level that occurs once is very seldom first or last by chance.
        alone = len(rows) == 1 and (
            self.count > 20
            or self._stands_out(rows[0], position, is_data)
            or self._mostly_agree(rows, position, is_data, _is_middle)
        )
        return alone or self._is_summary_table(rows, position, is_data)

    def are_summaries(self, rows: list[int], label: Label, foot: Mapping[int, Label]) -> bool:
        """`foot` holds the labelled rows that end the table."""
        kind, position = label
        at_foot = rows[0] in foot
        if at_foot and (
            position not in self.words or any(row in foot and row < rows[0] for row in self.totals)
        ):
            return True
        if kind in ("total", "total of"):
            below = range(rows[0] if at_foot else self.count, self.count)
            return self._are_totals(rows, label, self.data_without([*rows, *below]), at_foot)
        # N, Mean and SD, once each, need no checking. Levels would repeat.
        codes = self.words.get(position, np.arange(self.count))
        statistics = {
            row: each
            for row, (each, at) in islice(foot.items(), 20)
            if each in ("mean", "other") and at == position and np.count_nonzero(codes == codes[row]) == 1
        }
        if rows[0] in statistics and 1 < len(statistics) < self.count and "mean" in statistics.values():
            return True
        test = _is_sum if kind == "all" else _is_middle if kind == "mean" and at_foot else None
        if test is None or (kind == "mean" and not self._are_told_apart(rows)):
            return False
        return self._mostly_agree(rows, position, self.data_without(rows), test)

    def ends_with_bare_summary(self) -> bool:
        """Whether the last row, with no label, holds the sum or the mean of each column that it fills."""
        last = self.count - 1
        is_data = self.data_without([last])
        filled = [(x[last], _known(x[is_data])) for x in self.numbers if not np.isnan(x[last])]
        sums = [_is_rounded(value, data.sum()) for value, data in filled]
        telling = sum(int(np.count_nonzero(data)) > 2 and _is_sum(value, data) for value, data in filled)
        if not self.has_gap(last, is_data):
            return all(sums) and telling > 1 and any(abs(x) > abs(data).max(initial=0) for x, data in filled)
        means = [len(data) > 2 and _is_rounded(value, data.mean()) for value, data in filled]
        return all(np.logical_or(sums, means)) and (telling > 0 or sum(means) > 1)


@np.errstate(over="ignore", invalid="ignore")
def find_totals(
    numbers: Sequence[Floats], words: Mapping[int, Coded], labels: Mapping[int, Label], count: int
) -> list[int]:
    """Which rows are summaries: of those that have `labels`, and the last, which may have none."""
    search = _Search(numbers, words, count)
    groups: dict[Label, list[int]] = defaultdict(list)
    foot = {row: labels[row] for row in takewhile(labels.__contains__, reversed(range(search.count)))}
    ending = set(islice(foot, 20))
    for row, label in sorted(labels.items()):
        if label[0] != "other" or row in ending:
            groups[label].append(row)
    for label in sorted(groups, key=lambda label: (list(KINDS).index(label[0]), label[1])):
        # SD above a total may be South Dakota, and SD below it is not.
        for rows in [[row] for row in groups[label]] if label[0] == "other" else [groups[label]]:
            if search.are_summaries(rows, label, foot):
                search.totals += rows
    if not foot and search.ends_with_bare_summary():
        search.totals.append(search.count - 1)
    return sorted(search.totals)
