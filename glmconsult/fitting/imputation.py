"""Missing predictors drawn by chained equations. statsmodels' MICE takes only numbers, and no groups."""

from collections.abc import Iterator
from itertools import product

import numpy as np
from scipy import linalg
from scipy.special import softmax

from glmconsult.arrays import Bools, Floats, Ints
from glmconsult.design.blocks import matrix_of
from glmconsult.design.coding import Coding
from glmconsult.design.sample import Sample
from glmconsult.design.terms import Atom, Term
from glmconsult.design.variables import Factor, Metric
from glmconsult.errors import DataError
from glmconsult.models.model import Model
from glmconsult.spec import Scale

SWEEPS, DONORS, MOST_WEIGHTS, MOST_CELLS = 5, 5, 400, 100_000_000


def imputations(model: Model) -> Iterator[Sample]:
    """One chain, from which every fifth sweep is kept. A lone incomplete column needs no more than one."""
    sample, random = model.sample, np.random.default_rng(model.spec.seed)
    equations = [Equation(model, name) for name in sample.gaps if name in model.coding.variables]
    values = dict(sample.rows.columns)
    for _ in range(model.spec.impute or 0):
        for _, equation in product(range(SWEEPS if equations[1:] else 1), equations):
            values[equation.name] = equation.drawn(values, random)
        yield sample.with_values({name: values[name] for name in sample.gaps})


class Equation:
    """One predictor from the outcome, the model's other terms, and their means within groups."""

    def __init__(self, model: Model, name: str) -> None:
        sample, coding, rows = model.sample, model.coding, model.rows
        self.name, self.rows, self.variable, self.gaps = name, rows, coding.variables[name], sample.gaps[name]
        self.others = coding.without(*coding.terms_with(name))
        # Where the model lets this predictor's slope vary, the outcome's bearing on it varies too.
        products = (term for term in coding.terms_with(name) if len(term.columns) > 1)
        partners = dict.fromkeys(Term(tuple(a for a in term.atoms if a.column != name)) for term in products)
        self.partners = Coding(list(partners), coding.variables, coding.zeros)
        self.outcome = _outcome_columns(model)
        self.design = [each for each in (rows.offset, np.log(rows.weight)) if np.ptp(each)]
        self.units = [*rows.groups.values(), *([] if rows.cluster is None else [rows.cluster])]
        self.owner = next(filter(self._is_constant_within, self.units), None)
        self.coefficients: Floats | None = None
        if len(rows) * (coding.width + len(self.outcome) * self.partners.width) > MOST_CELLS:
            raise DataError("The table is too large to impute for this model.", "Use fewer rows or levels.")

    def _is_constant_within(self, unit: Ints) -> bool:
        seen = ~self.gaps
        pairs = np.unique([unit[seen], self.variable.values[seen]], axis=1)
        return len(np.unique(pairs[0])) == pairs.shape[1] < 0.75 * seen.sum()

    def _predictors(self, values: dict[str, np.ndarray]) -> Floats:
        rows = self.rows.setting(values)
        others, partners = (matrix_of(each, rows).T for each in (self.others, self.partners))
        columns = [*others, *(self.outcome[:, None] * partners).reshape(-1, len(rows)), *self.design]
        means = []
        for unit in self.units:
            sizes = np.maximum(np.bincount(unit), 1)
            means += [(np.bincount(unit, column) / sizes)[unit] for column in columns[1:]]
            if unit is not self.owner:
                means += [_of_the_others(unit, self.gaps, column) for column in self._own_columns()]
        return np.array([*columns, *means]).T

    def _own_columns(self) -> Floats:
        coding = Coding([Term((Atom(self.name),))], {self.name: self.variable}, {})
        return matrix_of(coding, self.rows).T[1:]

    def drawn(self, values: dict[str, np.ndarray], random: np.random.Generator) -> np.ndarray:
        predictors, own, gaps = self._predictors(values), self.variable.values.copy(), self.gaps
        if self.owner is None:
            own[gaps] = self._draws(predictors[~gaps], own[~gaps], predictors[gaps], random)
            return own
        # A trait of a whole group is copied from its other rows, or else drawn once for the group.
        _, unit = np.unique(self.owner, return_inverse=True)
        sizes, is_known = np.bincount(unit), np.bincount(unit, ~gaps) > 0
        means, traits = (
            np.array([np.bincount(unit, column) / sizes for column in predictors.T]).T,
            own[: len(sizes)].copy(),
        )
        traits[unit[~gaps]] = own[~gaps]
        traits[~is_known] = self._draws(means[is_known], traits[is_known], means[~is_known], random)
        return traits[unit]

    def _draws(
        self, known: Floats, seen: np.ndarray, wanted: Floats, random: np.random.Generator
    ) -> np.ndarray:
        variable = self.variable
        if isinstance(variable, Metric) or variable.scale is Scale.ORDINAL:
            return _by_residuals(known, seen, wanted, random)
        if (len(variable.labels) - 1) * known.shape[1] > MOST_WEIGHTS:
            raise DataError(
                f"{self.name!r} has too many levels to impute for this model.", "Join some with --merge."
            )
        return self._by_softmax(variable, known, seen, wanted, random)

    def _by_softmax(
        self, factor: Factor, known: Floats, seen: Ints, wanted: Floats, random: np.random.Generator
    ) -> Ints:
        """A weak normal prior keeps it finite. Each sweep starts from the last, so a few steps are enough."""
        count, width = len(factor.labels) - 1, known.shape[1]
        weights = np.zeros((count, width)) if self.coefficients is None else self.coefficients
        chosen, ridge = seen == np.arange(1, count + 1)[:, None], 1 / 2.5**2
        for _ in range(50):
            shares = _shares(weights, known)[1:]
            stacked = (shares[:, None] * known.T).reshape(-1, len(known))
            own = linalg.block_diag(*(part @ known for part in np.split(stacked, count)))
            upper = linalg.cholesky(own - stacked @ stacked.T + ridge * np.eye(weights.size))
            score = ((chosen - shares) @ known - ridge * weights).ravel()
            step = linalg.cho_solve((upper, False), score)
            weights = weights + step.reshape(weights.shape) / max(1, np.abs(step).max() / 2)
            if step @ score < 1:
                break
        self.coefficients = weights
        weights = weights + linalg.solve_triangular(upper, random.normal(size=weights.size)).reshape(
            weights.shape
        )
        return (_shares(weights, wanted).cumsum(axis=0)[:-1] < random.uniform(size=len(wanted))).sum(axis=0)


def _shares(weights: Floats, predictors: Floats) -> Floats:
    return softmax(np.vstack([np.zeros(len(predictors)), weights @ predictors.T]), axis=0)


def _by_residuals(known: Floats, seen: np.ndarray, wanted: Floats, random: np.random.Generator) -> np.ndarray:
    """A drawn prediction plus the residual of a row predicted alike, moved to the nearest observed value.

    Taking that row's value itself, as mean matching does, falls short where the gaps lie beyond the donors.
    """
    sizes, axes = np.linalg.eigh(known.T @ known)
    root = (axes / np.sqrt(np.abs(sizes)))[:, sizes > 1e-9 * sizes[-1]]
    weights = root @ (root.T @ (seen @ known))
    fitted, df = known @ weights, max(len(seen) - root.shape[1], 1)
    residuals = (seen - fitted) * np.sqrt(len(seen) / df)
    scale = np.sqrt(df / random.chisquare(df))
    predicted = wanted @ (weights + residuals.std() * scale * root @ random.normal(size=root.shape[1]))
    # Rows that are predicted alike take turns as donors.
    order = np.argsort(fitted + random.normal(size=len(seen)) * 0.02 * fitted.std())
    reach = max(DONORS, round(len(seen) ** 0.5))
    nearest = np.clip(np.searchsorted(np.sort(fitted), predicted), reach, max(len(seen) - reach, reach))
    donors = order[(nearest + random.integers(-reach, reach, len(wanted))) % len(seen)]
    values = np.unique(seen)
    return values[np.searchsorted((values[1:] + values[:-1]) / 2, predicted + scale * residuals[donors])]


def _of_the_others(unit: Ints, gaps: Bools, values: Floats) -> Floats:
    """For each row, how far the other observed rows of its unit lie from the overall mean, shrunk to it."""
    apart = np.where(gaps, 0, values - values[~gaps].mean())
    return (np.bincount(unit, apart)[unit] - apart) / (np.bincount(unit, ~gaps)[unit] - ~gaps + 1)


def _outcome_columns(model: Model) -> Floats:
    rows, y = model.rows, model.rows.y / model.rows.trials
    if model.pdf.categories:
        return (y == np.arange(1, len(model.pdf.categories))[:, None]).astype(float)
    columns = [y, *[y == 0] * bool(model.spec.zeros)]
    if model.pdf.link.limits == (0, np.inf) and y.min() >= 0:
        columns.append(np.log(y + y[y > 0].min() / 2) - rows.offset)
    return np.array([(each - each.mean()) / (each.std() or 1) for each in columns])
