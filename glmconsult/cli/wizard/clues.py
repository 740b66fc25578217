"""What a table's contents say about the study behind it."""

from collections.abc import Collection, Iterable, Sequence
from functools import cache
from itertools import compress

import numpy as np

from glmconsult.arrays import Floats, Ints, cross_table, varies_within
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

    def parts(self, name: str) -> list[str]:
        """The columns behind a name: two for `diet:rat`, and none for a computed one."""
        parts = [name] if name in self.columns else name.split(":")
        return parts if self.columns.keys() >= set(parts) else []

    def _codes(self, name: str) -> Ints:
        """Each row's place among the column's values, from low to high; -1 for none."""
        if name not in self.columns:
            outer, inner = map(self.codes, self.parts(name))
            return np.unique(outer * (self.rows + 1) + inner, return_inverse=True)[1]
        column = self.table.column(name)
        if column.ticks or column.kind == "words" or column.strays:
            return column.categories.codes.astype(np.int64)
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
        return not varies_within(*self._known(other, name))

    def is_a_copy(self, name: str, other: str) -> bool:
        """Whether one is the other recoded, cut into bands, or transformed."""
        coarse, fine = sorted((name, other), key=lambda each: self.columns[each].distinct)
        if not self.determines(fine, coarse):
            return False
        # An age that is repeated at each visit fixes every other trait of its subject, and copies none.
        most = self.rows if self.columns[fine].scale.has_levels else MOST_FACTOR_LEVELS
        if self.columns[fine].distinct <= min(most, self.rows / 3):
            return True
        bands, values = self._known(coarse, fine)
        steps = np.diff(bands[np.argsort(values)])
        if self.columns[coarse].distinct <= MOST_FACTOR_LEVELS:
            return int(np.count_nonzero(steps)) < self.columns[coarse].distinct
        return bool(np.all(steps >= 0) or np.all(steps <= 0))

    def _cell_sizes(self, name: str, other: str) -> Ints:
        """Empty unless the rows could fill them."""
        if (self.codes(name).max() + 1) * (self.codes(other).max() + 1) > self.rows + 2:
            return np.zeros((0, 0), int)
        ours, theirs = (np.unique(codes, return_inverse=True)[1] for codes in self._known(name, other))
        return cross_table(ours, theirs, 1)

    def are_crossed(self, name: str, other: str) -> bool:
        """Whether their combinations have rows as evenly as only a plan gives, but for a lost row or two."""
        sizes = self._cell_sizes(name, other)
        if min(sizes.shape) < 2 or not sizes.all():
            return False
        in_proportion = np.array_equal(np.outer(sizes.sum(1), sizes.sum(0)), sizes * sizes.sum())
        has_equal_arms = not np.ptp(sizes.sum(0)) or not np.ptp(sizes.sum(1))
        return (in_proportion and has_equal_arms) or bool(np.ptp(sizes) <= min(2, sizes.max() / 4))

    def has_equal_groups(self, name: str, fewest: int = 3) -> bool:
        sizes = np.bincount(*self._known(name))
        return fewest <= len(sizes) <= MOST_FACTOR_LEVELS and int(np.ptp(sizes)) <= (len(sizes) == 2)

    def starts_again(self, name: str, outer: str) -> bool:
        """Whether the rows go arm by arm, each from the first label, and no trait goes with a label."""
        labels, arms = self._known(name, outer)
        cuts = np.flatnonzero(np.diff(arms)) + 1
        if not 1 < len(cuts) + 1 == self.columns[outer].distinct <= self.rows / 3:
            return False
        if any(turn.max() >= len(np.unique(turn)) for turn in np.split(labels, cuts)):
            return False
        return not any(self.determines(name, n) for n in self.others([name]) if self.describes_rows(n))

    def are_strangers(self, name: str, outer: str, measure: str) -> bool:
        """Whether rows of one label in different arms are alike by less than a standard error."""
        labels, arms, values = self._known(name, outer, measure)
        sizes = cross_table(labels, arms, 1)
        sums = cross_table(labels, arms, values - np.bincount(arms, values)[arms] / sizes.sum(0)[arms])
        squares = (means := sums / sizes.clip(1)) ** 2
        products = np.sum(means.sum(1) ** 2 - squares.sum(1))
        return bool(products < np.sqrt(2 * np.sum(squares.sum(1) ** 2 - (squares**2).sum(1))))

    def doubles(self, name: str) -> bool:
        """Whether a few positive settings rise by ratios and not by steps, as a series of doses does."""
        settings = np.unique(self.values(name)[self.values(name) > 0])
        if not 3 <= len(settings) <= MOST_FACTOR_LEVELS or settings[-1] < 8 * settings[0]:
            return False
        steps, ratios = np.diff(settings), np.diff(np.log(settings))
        return bool(ratios.std() / ratios.mean() < 0.75 * steps.std() / steps.mean())

    def is_like_weights(self, name: str) -> bool:
        """No body's weight averages 1, or has so long a tail, or is shared by many rows to many digits."""
        values = self.values(name)[self.values(name) > 0]
        if len(values) < 200 or np.mean(values.round(1) != values) < 0.5:
            return False
        usual = 10 * values.min() if self.columns[name].distinct < self.rows / 5 else 50 * np.median(values)
        return bool(values.max() > usual or abs(values.mean() - 1) < 0.01)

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
            sizes = np.bincount(codes[:, 0])
            matrix = codes == np.unique(codes) if is_factor else (np.cumsum(sizes) - sizes / 2)[codes]
            matrices.append(matrix - matrix.sum(axis=0) / max(len(matrix), 1))
        return matrices

    def go_together(self, name: str, other: str) -> bool:
        """Whether they are related beyond chance, by Pillai's trace at about the 2% level."""
        ours, theirs = map(_basis, self._centred(name, other))
        df = ours.shape[1] * theirs.shape[1]
        return bool(len(ours) * np.sum((ours.T @ theirs) ** 2) > df + 3 * np.sqrt(2 * df))

    def overlap(self, name: str, other: str) -> float:
        """The share of variance in common, of the most that the other column's ties allow."""
        ours, theirs = map(_basis, self._centred(name, other))
        sizes = np.bincount(*self._known(other))
        most = (1 - np.sum((sizes / sizes.sum()) ** 3)) * max(theirs.shape[1], 1)
        return float(np.sum((ours.T @ theirs) ** 2) / most)

    def parts_of(self, total: str, names: Iterable[str]) -> set[str]:
        """Those that give it but for rounding, as the items of a sum, an average or a product do."""
        found: set[str] = set()
        others = [name for name in names if name != total and self.is_numeric(name)]
        raw = {name: self.values(name)[:GLANCE] for name in (total, *others)}
        logs = {n: np.log(np.where(v > 0, v, np.nan)) for n, v in raw.items() if np.mean(v > 0) > 0.8}
        for columns in (each for each in (raw, logs) if total in each and len(each) > 1):
            rows = np.column_stack([*columns.values()])
            if len(rows := rows[np.isfinite(rows).all(axis=1)]) >= len(columns) + 8:
                y, x = np.split(rows - rows.mean(axis=0), [1], axis=1)
                shares = x * np.linalg.lstsq(x, y[:, 0], rcond=None)[0]
                if np.std(y[:, 0] - shares.sum(axis=1)) < 0.01 * y.std():
                    found.update(compress([*columns][1:], shares.std(axis=0) > 0.02 * y.std()))
        return found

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
        # Two amounts alone that span much the same range are a pair, whatever their names.
        if len(pair := list(filter(self.describes_rows, self.columns))) == 2 and all(
            map(self.is_numeric, pair)
        ):
            lows, highs = np.nanquantile([*map(self.values, pair)], [0.05, 0.95], axis=1)
            siblings.update(pair if highs.min() - lows.max() > (highs.max() - lows.min()) / 2 else ())
        return [each for each in self.columns if each in siblings and kind(each) == own]

    def baseline_of(self, name: str) -> str:
        """The first of the visits that this column is one of. The items of a questionnaire have none."""
        if not 2 <= len(visits := self.measured_alike(name)) <= MOST_VISITS:
            return ""
        are_items = self.columns[name].scale.has_levels or "[" in name or is_called(name, ITEM)
        named = first_called(visits, rf"{BASELINE}|pre\w*")
        return named or when(not are_items and not first_called(self.columns, "base|baseline"), visits[0])

    def others(self, used: Collection[str]) -> list[str]:
        return [name for name in self.columns if name not in used]
