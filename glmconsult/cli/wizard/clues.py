"""What a table's contents say about the study behind it."""

from collections.abc import Collection, Iterable, Sequence
from functools import cache

import numpy as np

from glmconsult.arrays import Floats, Ints
from glmconsult.cli.commands.columns import kind_of
from glmconsult.cli.wizard.patterns import BASELINE, ITEM, first_called, is_called
from glmconsult.cli.wizard.question import Choice, short_names
from glmconsult.data.guessing.names import Hint, hint_in
from glmconsult.data.guessing.overview import overview
from glmconsult.data.guessing.siblings import siblings_of
from glmconsult.data.limits import MAX_LEVELS
from glmconsult.data.table import Table
from glmconsult.errors import DataError
from glmconsult.names import unused
from glmconsult.numerals import counted, when
from glmconsult.spec import Scale

MOST_FACTOR_LEVELS = MOST_VISITS = 12
GLANCE = 20_000  # rows


def _basis(matrix: Floats) -> Floats:
    vectors, sizes, _ = np.linalg.svd(matrix, full_matrices=False)
    return vectors[:, sizes > 1e-6]


class Clues:
    def __init__(self, table: Table) -> None:
        self.table, self.rows = table, table.row_count
        self.columns = {column.name: column for column in overview(table)}
        self.short = short_names(table.names)
        self.occasion = unused("occasion", self.columns)  # the column that stacking adds
        self.codes = cache(self._codes)

    def choices(self, names: Iterable[str]) -> list[Choice]:
        return [
            Choice(each.name, self.short[each.name], f"{kind_of(each):<12} {', '.join(each.examples)}")
            for each in map(self.columns.__getitem__, names)
        ]

    def is_numeric(self, name: str) -> bool:
        return self.table.column(name).kind == "numbers"

    def is_whole(self, name: str) -> bool:
        return not (self.values(name) % 1 > 0).any()

    def is_ordered(self, name: str) -> bool:
        """A computed column holds numbers, and a stacked one keeps the order of its columns."""
        return name not in self.columns or self.table.column(name).levels().ordered

    def values(self, name: str) -> Floats:
        return self.table.column(name).values

    def _codes(self, name: str) -> Ints:
        """Each row's place among the column's values, from low to high; -1 for none."""
        column = self.table.column(name)
        if column.kind == "words" or column.strays:
            return column.levels().codes.astype(np.int64)
        return np.where(np.isnan(column.values), -1, np.unique(column.values, return_inverse=True)[1])

    def _known(self, *names: str) -> list[Ints]:
        known = np.all([self.codes(name) >= 0 for name in names], axis=0)
        return [self.codes(name)[known] for name in names]

    def describes_rows(self, name: str) -> bool:
        """As against naming them, stamping them with a time, or saying nothing."""
        column = self.columns[name]
        is_label = column.identifier or (hint_in(name)[0] is Hint.IDENTIFIER and column.distinct > 2)
        is_vast = column.scale is Scale.NOMINAL and column.distinct > MOST_FACTOR_LEVELS
        return column.distinct > 1 and not (is_label or is_vast or self.table.column(name).kind == "dates")

    def check_usable(self, *names: str) -> None:
        for column in (self.columns[name] for name in names if name):
            if column.distinct < 2:
                held = "only one value" if column.distinct else "no values"
                raise DataError(f"{column.name!r} has {held}.", "Choose another column.")
            names_rows = column.identifier or column.distinct > MAX_LEVELS
            if names_rows and self.table.column(column.name).kind == "words":
                different = counted(column.distinct, "different value")
                problem = f"{column.name!r} has {different}, so it names rows and does not describe them."
                raise DataError(problem, "Leave it out.")

    def determines(self, name: str, other: str) -> bool:
        """Whether rows alike in the first column are always alike in the other."""
        ours, theirs = self._known(name, other)
        seen = np.zeros(ours.max(initial=0) + 1, np.int64)
        seen[ours] = theirs
        return bool(np.array_equal(seen[ours], theirs))

    def is_a_copy(self, name: str, other: str) -> bool:
        """Whether one is the other recoded, cut into bands, or transformed."""
        coarse, fine = sorted((name, other), key=lambda each: self.columns[each].distinct)
        if not self.determines(fine, coarse):
            return False
        if self.columns[fine].distinct <= self.rows / 3:
            return True
        bands, values = self._known(coarse, fine)
        steps = np.diff(bands[np.argsort(values)])
        if self.columns[coarse].distinct <= MOST_FACTOR_LEVELS:
            return int(np.count_nonzero(steps)) < self.columns[coarse].distinct
        return bool(np.all(steps >= 0) or np.all(steps <= 0))

    def _cell_sizes(self, name: str, other: str) -> Ints:
        """Empty unless both have few values."""
        if max(self.columns[each].distinct for each in (name, other)) > MOST_FACTOR_LEVELS:
            return np.zeros((0, 0), int)
        ours, theirs = (np.unique(codes, return_inverse=True)[1] for codes in self._known(name, other))
        sizes = np.zeros((ours.max(initial=0) + 1, theirs.max(initial=0) + 1), int)
        np.add.at(sizes, (ours, theirs), 1)
        return sizes

    def are_crossed(self, name: str, other: str) -> bool:
        """Whether their combinations have rows as evenly as only a plan gives, but for a lost row or two."""
        sizes = self._cell_sizes(name, other)
        if min(sizes.shape) < 2 or not sizes.all():
            return False
        in_proportion = np.array_equal(np.outer(sizes.sum(1), sizes.sum(0)), sizes * sizes.sum())
        has_equal_arms = not np.ptp(sizes.sum(0)) or not np.ptp(sizes.sum(1))
        return (in_proportion and has_equal_arms) or bool(np.ptp(sizes) <= min(2, sizes.max() / 4))

    def has_equal_groups(self, name: str) -> bool:
        sizes = np.bincount(*self._known(name))
        return 2 < len(sizes) <= MOST_FACTOR_LEVELS and not np.ptp(sizes)

    def counts_rows_in(self, name: str, sets: str) -> bool:
        """Whether it numbers the rows of each set afresh, so that high numbers are ever rarer."""
        if name == sets or not self.is_numeric(name):
            return False
        numbers, members = self._known(name, sets)
        sizes = np.bincount(numbers)
        is_once_a_set = len(np.unique(members * len(sizes) + numbers)) >= 0.95 * len(numbers)
        return (
            is_once_a_set and bool(np.ptp(sizes)) and np.corrcoef(sizes, np.arange(len(sizes)))[0, 1] < -0.7
        )

    def once_a_set(self, outcome: str, sets: str) -> list[int]:
        """The codes of a two-valued outcome that nearly every set holds exactly once."""
        values, members = self._known(outcome, sets)
        sizes = np.bincount(members)
        if len(sizes) < 8 or np.mean(sizes > 1) < 0.8:
            return []
        return [code for code in (0, 1) if np.mean(np.bincount(members, values == code) == 1) >= 0.9]

    def scales_with(self, count: str, size: str) -> bool:
        """Whether Poisson counts in proportion to `size` fit better than counts of one mean."""
        known = (self.values(size) > 0) & ~np.isnan(self.values(count))
        y, t = self.values(count)[known], self.values(size)[known]
        return bool(known.any()) and float(y @ np.log(t / t.mean())) > 0

    def holds_the_rate(self, count: str, size: str) -> bool:
        """Whether another column is the one divided by the other, in any unit and but for rounding."""
        known = (self.values(count) > 0) & (self.values(size) > 0)
        rate = self.values(count)[known] / self.values(size)[known]
        others = (self.values(name)[known] for name in self.others((count, size)) if self.is_numeric(name))
        return len(rate) > 2 and any(
            np.abs(other / other.sum() - rate / rate.sum()).sum() < 0.01
            for other in others
            if other.sum() > 0
        )

    def is_set_by(self, name: str, arms: str) -> bool:
        """Whether some arm has just one of its values, in far too many rows for chance."""
        if not self.columns[arms].scale.has_levels or self.columns[arms].distinct > MOST_FACTOR_LEVELS:
            return False
        values, members = self._known(name, arms)
        held = (values[members == arm] for arm in np.unique(members))
        return any(not np.ptp(own) and np.mean(values == own[0]) ** (len(own) - 1) < 1e-6 for own in held)

    def _centred(self, *names: str) -> list[Floats]:
        """Each column as its ranks, or as an indicator for each level, on a spread of the complete rows."""
        matrices = []
        for name, codes in zip(names, self._known(*names), strict=True):
            codes = codes[:: len(codes) // GLANCE + 1, None]
            column = self.columns[name]
            is_factor = column.scale is Scale.NOMINAL and column.distinct <= MOST_FACTOR_LEVELS
            matrix = codes == np.unique(codes) if is_factor else codes
            matrices.append(matrix - matrix.sum(axis=0) / max(len(matrix), 1))
        return matrices

    def go_together(self, name: str, other: str) -> bool:
        """Whether they are related beyond chance, by Pillai's trace at about the 2% level."""
        ours, theirs = map(_basis, self._centred(name, other))
        df = ours.shape[1] * theirs.shape[1]
        return bool(len(ours) * np.sum((ours.T @ theirs) ** 2) > df + 3 * np.sqrt(2 * df))

    def share_left(self, outcome: str, focus: str, held: str) -> float:
        """How much of the outcome's relation with the focus is left when a column is held equal."""
        y, x, z = self._centred(outcome, focus, held)
        x = _basis(x)
        alone, adjusted = x.T @ y, np.linalg.lstsq(np.hstack([x, _basis(z)]), y, rcond=None)[0][: x.shape[1]]
        return float(np.sum(alone * adjusted) / (np.sum(alone**2) or 1))

    def against_the_rest(self, items: Sequence[str]) -> tuple[str, ...]:
        """The items that run against most of the others, by the signs of their first principal component."""
        correlations = np.nan_to_num(np.atleast_2d(np.corrcoef(self._known(*items))))
        loadings = np.linalg.eigh(correlations)[1][:, -1]
        signs = np.sign(loadings) * (np.sign(np.sign(loadings).sum()) or np.sign(loadings[0]))
        is_clear = np.abs(loadings) > 0.5 / np.sqrt(len(items))
        return tuple(name for name, against in zip(items, (signs < 0) & is_clear, strict=True) if against)

    def measured_alike(self, name: str) -> list[str]:
        """The column and its siblings that hold the same kind of values, in the order of the table."""

        def kind(each: str) -> object:
            is_binary = self.columns[each].distinct == 2
            return self.describes_rows(each) and (self.table.column(each).kind, is_binary)

        own = kind(name)
        siblings = {name, *siblings_of(name, self.table.names)}
        return [each for each in self.columns if each in siblings and kind(each) == own]

    def baseline_of(self, name: str) -> str:
        """The first of the visits that this column is one of. The items of a questionnaire have none."""
        if not 2 <= len(visits := self.measured_alike(name)) <= MOST_VISITS:
            return ""
        are_items = self.columns[name].scale.has_levels or "[" in name or is_called(name, ITEM)
        return first_called(visits, rf"{BASELINE}|pre\w*") or when(not are_items, visits[0])

    def others(self, used: Collection[str]) -> list[str]:
        return [name for name in self.columns if name not in used]
