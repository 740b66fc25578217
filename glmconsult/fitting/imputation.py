"""Missing predictors drawn by chained equations. statsmodels' MICE takes only numbers, and no groups."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from scipy import linalg
from scipy.special import softmax

from glmconsult.arrays import Bools, Floats, Ints, varies_within
from glmconsult.design.blocks import matrix_of
from glmconsult.design.coding import Coding
from glmconsult.design.rows import Rows
from glmconsult.design.sample import Sample
from glmconsult.design.terms import Atom, Term
from glmconsult.design.variables import Factor, Metric
from glmconsult.errors import DataError
from glmconsult.fitting.estimate import estimate
from glmconsult.fitting.fit import Fit
from glmconsult.models.model import Model
from glmconsult.spec import Scale

SWEEPS, DONORS, CANDIDATES, MOST_WEIGHTS, MOST_CELLS = 5, 5, 20, 400, 100_000_000


def imputations(model: Model) -> Iterator[Sample]:
    """One chain, from which every fifth sweep is kept. One column of unrelated rows needs only one."""
    sample, random = model.sample, np.random.default_rng(model.spec.seed)
    equations = [Equation(model, name) for name in sample.gaps if name in model.coding.variables]
    values = dict(sample.rows.columns)
    is_tangled = any(equation.is_tangled for equation in equations)
    is_chained = equations[1:] or is_tangled or any(equation.units for equation in equations)

    def completed() -> Sample:
        return sample.with_values({name: values[name] for name in sample.gaps})

    for table in range(model.spec.impute or 0):
        for sweep in range(SWEEPS if is_chained else 1):
            # The first sweep has only arbitrary values to fit the model to.
            fit = _drawn_fit(model.on(completed()), random) if is_tangled and (table or sweep) else None
            for equation in equations:
                values[equation.name] = equation.drawn(values, fit, random)
        yield completed()


def _drawn_fit(model: Model, random: np.random.Generator) -> Fit | None:
    """With coefficients drawn around their estimates, if those are finite."""
    try:
        fit, count = estimate(model), model.coefficient_count
    except DataError:
        return None
    if fit.is_separated:
        return None
    scatter = _scatter(fit, np.ones((len(model.rows), 1)))[0]
    params, covariance = fit.params.copy(), fit.covariance[:count, :count] * scatter
    params[:count] = random.multivariate_normal(params[:count], covariance, check_valid="ignore")
    return replace(fit, params=params)


def _scatter(fit: Fit, columns: Floats) -> Floats:
    """Each row's variance over the pdf's. What the pdf does not expect must not be put down to the gaps."""
    pdf, rows = fit.model.pdf, fit.model.rows
    if "overdispersion" not in pdf.checks and (pdf.is_discrete or not pdf.has_leverage):
        return np.ones(len(rows))
    mean, variance, *_ = pdf.moments(rows, fit.eta(rows), fit.shape)
    sizes = np.nan_to_num(np.abs(rows.y - mean) / np.sqrt(variance))
    expected = np.maximum(columns @ np.linalg.lstsq(columns, sizes)[0], sizes.mean() / 4)
    return np.maximum(expected**2 * np.mean((sizes / expected) ** 2), pdf.is_discrete)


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
        # No regression on the outcome suits a product, a curve or rows of unequal size. A likelihood does.
        stands_alone = not (rows.groups or model.spec.matched) and self.owner is None
        is_uneven = bool(np.ptp(rows.offset) or np.ptp(rows.trials))
        self.is_tangled = stands_alone and (len(coding.terms_with(name)) > 1 or is_uneven)
        self.atom = Atom(name, next((atom.transform for atom in coding.bases if atom.column == name), None))
        self.own = Coding([Term((self.atom,))], {name: self.variable}, {})
        # Rows of one unit are drawn from each other, which keeps them alike only if they take turns.
        self.turns = _in_two_turns(self.gaps, max(self.units, key=np.max)) if self.units else [self.gaps]
        self.coefficients: dict[int, Floats] = {}
        if len(rows) * (coding.width + len(self.outcome) * self.partners.width) > MOST_CELLS:
            raise DataError("The table is too large to impute for this model.", "Use fewer rows or levels.")

    def _is_constant_within(self, unit: Ints) -> bool:
        values, unit = self.variable.values[~self.gaps], unit[~self.gaps]
        return not varies_within(values, unit) and len(np.unique(unit)) < 0.75 * len(unit)

    def _predictors(self, rows: Rows, outcome: Floats) -> Floats:
        others, partners = (matrix_of(each, rows).T for each in (self.others, self.partners))
        columns = [*others, *(outcome[:, None] * partners).reshape(-1, len(rows)), *self.design]
        means = []
        for unit in self.units:
            sizes = np.maximum(np.bincount(unit), 1)
            means += [(np.bincount(unit, column) / sizes)[unit] for column in columns[1:]]
            if unit is not self.owner:
                # With their predictors too, so that it is their residuals that count.
                known = (*matrix_of(self.own, rows).T[1:], *columns[1:])
                means += [_of_the_others(unit, column) for column in known]
        return np.array([*columns, *means]).T

    def drawn(
        self, values: dict[str, np.ndarray], fit: Fit | None, random: np.random.Generator
    ) -> np.ndarray:
        rows, own, gaps = self.rows.setting(values), values[self.name].copy(), self.gaps
        if fit and self.is_tangled:
            # Candidates know nothing of the outcome. They and the present value compete by its likelihood.
            predictors, lacking = self._predictors(rows, self.outcome[:0]), rows[gaps]
            drawn = self._draws(predictors, own, predictors[gaps], random, CANDIDATES)
            candidates = np.array([own[gaps], *drawn])
            tried = (lacking.setting({self.name: each}) for each in candidates)
            scores = np.array([fit.model.pdf.terms(r, fit.eta(r), fit.shape).log_likelihood for r in tried])
            scores /= _scatter(fit, predictors[:, : self.others.width])[gaps]
            chosen = (np.nan_to_num(scores, nan=-np.inf) + random.gumbel(size=scores.shape)).argmax(axis=0)
            own[gaps] = candidates[chosen, np.arange(len(lacking))]
            return own
        if self.owner is None:
            for turn in self.turns:
                predictors = self._predictors(rows.setting({self.name: own}), self.outcome)
                own[turn] = self._draws(predictors[~gaps], own[~gaps], predictors[turn], random)[0]
            return own
        predictors = self._predictors(rows, self.outcome)
        # A trait of a whole group is copied from its other rows, or else drawn once for the group.
        _, unit = np.unique(self.owner, return_inverse=True)
        sizes, is_known = np.bincount(unit), np.bincount(unit, ~gaps) > 0
        means, traits = (
            np.array([np.bincount(unit, column) / sizes for column in predictors.T]).T,
            own[: len(sizes)].copy(),
        )
        traits[unit[~gaps]] = own[~gaps]
        traits[~is_known] = self._draws(means[is_known], traits[is_known], means[~is_known], random)[0]
        return traits[unit]

    def _draws(
        self, known: Floats, seen: np.ndarray, wanted: Floats, random: np.random.Generator, count: int = 1
    ) -> np.ndarray:
        """`count` values for each wanted row, all under one draw of the coefficients."""
        variable = self.variable
        if isinstance(variable, Metric) or variable.scale is Scale.ORDINAL:
            values: np.ndarray = np.unique(variable.values[~self.gaps])
            steps, scaled = self.atom.transformed(values), self.atom.transformed(seen)
            drawn = _by_residuals(known, scaled, wanted, random, count)
            return values[np.searchsorted((steps[1:] + steps[:-1]) / 2, drawn)]
        if (len(variable.labels) - 1) * known.shape[1] > MOST_WEIGHTS:
            raise DataError(
                f"{self.name!r} has too many levels to impute for this model.", "Join some with --merge."
            )
        bounds = _shares(self._softmax(variable, known, seen, random), wanted).cumsum(axis=0)[:-1]
        return (bounds < random.uniform(size=(count, 1, len(wanted)))).sum(axis=1)

    def _softmax(self, factor: Factor, known: Floats, seen: Ints, random: np.random.Generator) -> Floats:
        """A weak normal prior keeps it finite. Each sweep starts from the last, so a few steps are enough."""
        count, width = len(factor.labels) - 1, known.shape[1]
        weights = self.coefficients.get(width, np.zeros((count, width)))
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
        self.coefficients[width] = weights
        noise = linalg.solve_triangular(upper, random.normal(size=weights.size))
        return weights + noise.reshape(weights.shape)


def _shares(weights: Floats, predictors: Floats) -> Floats:
    return softmax(np.vstack([np.zeros(len(predictors)), weights @ predictors.T]), axis=0)


def _by_residuals(
    known: Floats, seen: np.ndarray, wanted: Floats, random: np.random.Generator, count: int
) -> Floats:
    """A drawn prediction plus the residual of a row predicted alike.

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
    donors = order[(nearest + random.integers(-reach, reach, (count, len(wanted)))) % len(seen)]
    return predicted + scale * residuals[donors]


def _in_two_turns(gaps: Bools, unit: Ints) -> list[Ints]:
    order = np.flatnonzero(gaps)[np.argsort(unit[gaps], kind="stable")]
    return [order[::2], order[1::2]]


def _of_the_others(unit: Ints, values: Floats) -> Floats:
    """For each row, how far the other rows of its unit lie from the overall mean, shrunk to it."""
    apart = values - values.mean()
    return (np.bincount(unit, apart)[unit] - apart) / np.bincount(unit)[unit]


def _outcome_columns(model: Model) -> Floats:
    rows, y = model.rows, model.rows.y / model.rows.trials
    if model.pdf.categories:
        return (y == np.arange(1, len(model.pdf.categories))[:, None]).astype(float)
    columns = [y, *[y == 0] * bool(model.spec.zeros)]
    if model.pdf.link.limits == (0, np.inf) and y.min() >= 0:
        columns.append(np.log(y + y[y > 0].min() / 2) - rows.offset)
    return np.array([(each - each.mean()) / (each.std() or 1) for each in columns])
