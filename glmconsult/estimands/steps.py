"""Which values of the predictors a coefficient compares, and where the others must stand for that to hold."""

import math
from collections.abc import Iterable, Mapping, Sequence
from functools import cache, lru_cache
from itertools import product
from typing import Literal, NamedTuple

import numpy as np

from glmconsult.arrays import Floats
from glmconsult.design.coding import MatrixColumn
from glmconsult.design.rows import Rows
from glmconsult.design.terms import Atom, Term
from glmconsult.design.variables import mean_and_sd
from glmconsult.models.model import Model

TYPICAL_ROWS = 20_000
FAR_BEYOND, STRAYS = 0.5, 0.05  # of a level's own range, and of its rows at each end
NEARBY = 1 / 8  # of the data's width

Ranges = Mapping[str, tuple[float, float]]


def rounded(value: float, step: float) -> float:
    return float(f"{round(value / step) * step:.12g}")


class Step(NamedTuple):
    """Two values of one predictor. An "amount" or a "ratio" compares the same way from any start."""

    column: str
    before: float
    after: float
    kind: Literal["levels", "values", "amount", "ratio"]
    size: float = 1  # in the coefficient's own column, so log 2 for a doubling


class Steps:
    def __init__(self, model: Model, rows: Rows) -> None:
        """Typical values are taken from `rows`."""
        self.model, self.coding, self.rows = model, model.coding, rows.thinned(TYPICAL_ROWS)
        self.quantiles, self.bulk = cache(self._quantiles), cache(self._bulk)
        self.natural = cache(self._natural)
        self._in_order = lru_cache(8)(self._sorted)  # np.quantile would sort again at every call
        self.atoms: dict[str, list[Atom]] = {name: [] for name in self.coding.metrics}
        for atom in dict.fromkeys(a for term in self.coding.terms for a in self.coding.metric_atoms(term)):
            self.atoms[atom.column].append(atom)

    def among(self, given: Mapping[str, float]) -> "Steps":
        """For the rows at the levels that are given, whose values may not reach as far as the others'."""
        rows = self.rows
        for name in given.keys() & self.coding.factors.keys():
            rows = rows[rows.columns[name] == given[name]]
        return Steps(self.model, rows) if 1 < len(rows) < len(self.rows) else self

    def span(self, name: str) -> tuple[float, float]:
        low, high = (float(end(self.rows.columns[name])) for end in (np.min, np.max))
        return (low, high) if low < high else self.coding.metrics[name].range

    def _sorted(self, name: str) -> tuple[Floats, Floats]:
        """The values in order, and the share of the rows up to each."""
        order = np.argsort(values := self.rows.columns[name])
        totals = self.rows.weight[order].cumsum()
        return values[order], totals / totals[-1]

    def _at_shares(self, name: str, *shares: float) -> list[float]:
        values, reached = self._in_order(name)
        return values[reached.searchsorted(shares)].tolist()

    def _quantiles(self, name: str, *shares: float) -> list[float]:
        """Round values near those quantiles, inside the data."""
        (first, last), found = self.span(name), self._at_shares(name, *shares)
        if len(set(found)) < len(found):
            found = [first, *found[1:-1], last]
        grain = 10.0 ** math.floor(math.log10((found[-1] - found[0]) / 5 or self.natural(name)))
        return [near if first <= (near := rounded(value, grain)) <= last else value for value in found]

    def _bulk(self, name: str) -> tuple[float, float]:
        """The range without its outer twentieths, nor the outermost value, unless that would leave none."""
        share = min(max(0.05, 1.5 / self.rows.weight.sum()), 0.25)
        low, high = self._at_shares(name, share, 1 - share)
        return (low, high) if low < high else self.span(name)

    def _natural(self, name: str) -> float:
        """The largest power of ten within two SDs. Far values swell the SD, so the bulk's width caps it."""
        metric, (low, high) = self.coding.metrics[name], self.bulk(name)
        sd = mean_and_sd(self.rows.columns[name], self.rows.weight)[1] or metric.moments[1]
        step = 10.0 ** math.floor(math.log10(2 * min(sd, high - low)))
        return 1.0 if step < 1 and metric.is_whole else step

    def near(self, name: str, value: float) -> float:
        """A round value for a place that was estimated."""
        metric, grain = self.coding.metrics[name], self.natural(name) / 10
        near = rounded(value, max(grain, 1) if metric.is_whole else grain)
        return near if metric.covers(near) else value

    def has_bends(self, name: str) -> bool:
        return any(atom.knots for atom in self.atoms.get(name, ()))

    def can_turn(self, name: str) -> bool:
        atoms = self.atoms.get(name, ())
        return len(atoms) > 1 or any(atom.power > 1 or atom.knots for atom in atoms)

    def is_logged(self, name: str) -> bool:
        return name in self.atoms and not self.can_turn(name) and self.atoms[name][0].is_logarithm

    def is_curved(self, name: str) -> bool:
        return self.can_turn(name) or any(atom.transform == "sqrt" for atom in self.atoms.get(name, ()))

    def to_level(self, name: str, level: int) -> Step:
        return Step(name, self.coding.factors[name].reference, level, "levels")

    def between(self, name: str, low: float, high: float) -> Step:
        return Step(name, low, high, "values", high - low)

    def across(self, name: str) -> Step:
        """From the reference to the first other level, or from a low value to a high one."""
        if factor := self.coding.factors.get(name):
            return self.to_level(name, factor.others[0])
        return self.between(name, *self.levels_or_ends(name))

    def by_amount(self, name: str) -> Step:
        metric = self.coding.metrics[name]
        step = self.model.spec.steps.get(name) or self.natural(name)
        middle = self.quantiles(name, 0.5)[0]
        # The roundest start that keeps the step inside the data and near its middle.
        grains = [grain for grain in (step, step / 2, step / 10) if grain % 1 == 0 or not metric.is_whole]
        starts = [rounded(middle - step * back, grain) for back in (0.5, 0, 1) for grain in grains]
        inside = [x for x in starts if metric.covers(x) and metric.covers(x + step)]
        near = [x for x in inside if abs(x + step / 2 - middle) <= 0.3 * step]
        start = [*near, *inside, metric.range[0]][0]
        return Step(name, start, start + step, "amount", step)

    def by_ratio(self, atom: Atom) -> Step:
        """A doubling, or 10% where the data do not span one."""
        name, (low, high) = atom.column, self.coding.metrics[atom.column].range
        ratio = 2 if high >= 2 * low else 1.1
        start = float(f"{self.quantiles(name, 0.5)[0] / math.sqrt(ratio):.2g}")
        start = max(min(start, high / ratio), low)
        return Step(name, start, ratio * start, "ratio", float(atom.transformed(np.array(ratio))))

    def along_curve(self, atom: Atom) -> Step:
        """The first of a curve's terms tells of its lower half, and the others of its upper half."""
        name = atom.column
        low, middle, high = self.quantiles(name, 0.1, 0.5, 0.9)
        if len(self.atoms[name]) > 1 and not self.has_bends(name) and low < middle < high:
            low, high = (low, middle) if atom == self.atoms[name][0] else (middle, high)
        return self.between(name, low, high)

    def is_trend(self, term: Term) -> bool:
        """Whether a term is the straight line to which a spline adds its bends."""
        if len(term.atoms) != 1 or not self.has_bends(name := term.columns[0]):
            return False
        lines = tuple(atom for atom in self.atoms[name] if not atom.knots)
        return lines == term.atoms and (lines[0].is_plain or lines[0].is_logarithm)

    def of(self, column: MatrixColumn) -> list[Step]:
        """One for each predictor in the column's term, with a slope before the levels that it differs by."""
        steps: dict[str, Step] = {}
        for atom in self.coding.metric_atoms(column.term):
            if self.is_curved(atom.column) and not self.is_trend(column.term):
                steps[atom.column] = self.along_curve(atom)
            else:
                steps[atom.column] = self.by_ratio(atom) if atom.transform else self.by_amount(atom.column)
        return [*steps.values(), *(self.to_level(*pair) for pair in column.levels.items())]

    def zero(self, name: str) -> float:
        """Where a predictor's columns are zero."""
        if name in self.coding.factors:
            return self.coding.factors[name].reference
        is_logged = any(atom.is_logarithm and not atom.knots for atom in self.atoms[name])
        return self.coding.zeros.get(name, float(is_logged))

    def condition(self, term: Term) -> dict[str, float]:
        """The predictors whose values change what this term's predictors go with."""
        names = (name for other in self._wider(term) for name in other.columns)
        return {name: self.zero(name) for name in names if name not in term.columns}

    def _wider(self, term: Term) -> list[Term]:
        """The terms that hold all this one's predictors, and more."""
        related = self.coding.terms_with(term.columns[0]) if term.columns else self.coding.terms
        return [other for other in related if set(term.columns) < set(other.columns)]

    def moderators(self, name: str) -> list[str]:
        return list(self.condition(Term((Atom(name),))))

    def overreaches(self, name: str, over: str) -> bool:
        """Whether an average would carry the bends of a factor's levels far beyond their own rows."""
        atoms = (atom for term in self.coding.terms_with(over) for atom in term.atoms if atom.column == name)
        if over not in self.coding.factors or not any(atom.knots or atom.power > 1 for atom in atoms):
            return False
        (low, high), values, codes = self.bulk(name), self.rows.columns[name], self.rows.columns[over]
        ends = values <= low + NEARBY * (high - low), values >= high - NEARBY * (high - low)
        return any(len(np.unique(codes[end])) < len(self.coding.factors[over].labels) for end in ends)

    def shared_ranges(self, name: str, levels: Iterable[int]) -> Ranges:
        """The range of a moderator that all levels cover, where the rows lie far beyond some level's own."""
        members = [own for level in levels if (own := self.rows.columns[name] == level).any()]
        found = {}
        for other in filter(self.atoms.__contains__, self.moderators(name)):
            values, scale = self.rows.columns[other], self.atoms[other][0].transformed
            # A few stray rows can stretch a level's range over all the others.
            for tails in ([0, 1], [STRAYS, 1 - STRAYS]):
                ends = np.array([np.quantile(values[own], tails, method="nearest") for own in members])
                x = scale(values.clip(*np.quantile(values, tails)))
                beyond = ((np.mean((x - x.clip(*own)) ** 2) ** 0.5, np.ptp(own)) for own in scale(ends))
                if any(distance > FAR_BEYOND * width for distance, width in beyond):
                    found[other] = float(ends[:, 0].max()), float(ends[:, 1].min())
        return found

    def on_trend(self, term: Term) -> list[str]:
        """The predictors whose bends this term leaves out: it holds for their straight trends."""
        bent = (atom.column for other in self._wider(term) for atom in other.atoms if atom.knots)
        return [name for name in dict.fromkeys(bent) if name not in term.columns]

    def outside(self, setting: Mapping[str, float]) -> list[str]:
        metrics = self.coding.metrics
        return [name for name, x in setting.items() if name in metrics and not metrics[name].covers(x)]

    def typical(self, names: Iterable[str]) -> dict[str, float]:
        """Each one's reference, or its median."""
        factors = self.coding.factors
        return {name: self.zero(name) if name in factors else self.quantiles(name, 0.5)[0] for name in names}

    def levels_or_ends(self, name: str) -> Sequence[float]:
        """Every level, or a low and a high value."""
        factor = self.coding.factors.get(name)
        return range(len(factor.labels)) if factor else self.quantiles(name, 0.1, 0.9)

    def contrast(self, steps: Sequence[Step], given: Mapping[str, float]) -> Floats:
        """The weights of the fitted columns in a difference (of differences) of the linear predictor."""
        corners = np.array(list(product(*((step.before, step.after) for step in steps))))
        signs = np.prod(list(product((-1.0, 1.0), repeat=len(steps))), axis=1)
        setting: dict[str, float | np.ndarray] = dict(given)
        for step, values in zip(steps, corners.T, strict=True):
            setting[step.column] = values.astype(int) if step.column in self.coding.factors else values
        rows = self.model.rows[np.zeros(len(signs), int)].setting(setting)
        moved = {step.column for step in steps}
        terms = [term for term in self.coding.terms_with(steps[0].column) if moved.issubset(term.columns)]
        return self.coding.column_sums(rows, signs, terms)
