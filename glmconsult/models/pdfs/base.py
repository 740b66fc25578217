"""What a pdf supplies.

Every method broadcasts. `eta` is (equations, ..., rows) and includes any offset; `shape` holds the pdf's
other parameters along its first axis. So one formula serves a fit, quadrature nodes and posterior draws.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from glmconsult.arrays import Floats
from glmconsult.design.rows import Rows
from glmconsult.design.sample import Sample
from glmconsult.design.variables import Factor, mean_and_sd
from glmconsult.errors import DataError
from glmconsult.models.links import Link
from glmconsult.models.stock import Stock, stock_glm

MAX_CATEGORIES = 200
SLOW_CELLS = 200_000
Curvature = Mapping[tuple[int, int], Any]


class Terms(NamedTuple):
    """Each row's share. Derivatives are by each linear predictor, then by each shape parameter."""

    log_likelihood: Floats
    scores: Sequence[Floats] | Floats
    # Minus the second derivatives, for pairs (a, b) with a <= b; their expectations when given True.
    curvature: Callable[[bool], Curvature]
    # With many equations, the pairs are too many to list. Its outer product comes off the curvature.
    shared: Floats | None = None

    def pulls(self, direction: Floats) -> list[Floats]:
        """Each row's expected curvature, times a vector."""
        pulls = [np.zeros_like(self.log_likelihood) for _ in self.scores]
        for (a, b), curvature in self.curvature(True).items():
            pulls[a] += direction[b] * curvature
            pulls[b] += (a != b) * direction[a] * curvature
        return pulls if self.shared is None else list(pulls - self.shared * (direction @ self.shared))


class Shape(NamedTuple):
    """A positive parameter, fitted as its logarithm."""

    name: str
    meaning: str
    prior: tuple[float, float]  # the mean and SD of a normal prior on the logarithm
    bounds: tuple[float, float] = (-math.inf, math.inf)
    at_bounds: tuple[str, str] = ("", "")  # what it means when the estimate runs into each of them


class LinearPredictor(NamedTuple):
    outcome: str | None = None  # the category that it sets against the reference
    part: str | None = None  # of a two-part pdf: "amount", and "any" or "never"
    has_offset: bool = True


class Output(NamedTuple):
    """One of the means that a pdf predicts."""

    link: Link  # keeps its interval in range
    outcome: str | None = None  # the category whose probability it is
    part: str | None = None  # of a two-part pdf: "any" (a probability) or "amount"; None is the overall mean


class Pdf(ABC):
    checks: tuple[str, ...] = ()  # keys of the tables in checks/judge.py
    linear_predictors: Sequence[LinearPredictor] = (LinearPredictor(),)
    family = ""  # of statsmodels' GLM
    thresholds = 0  # they are shape parameters, and take the intercept's place
    categories: Sequence[str] = ()  # when the mean is a probability for each of them
    is_discrete = False
    is_quadratic = False  # in the coefficients: one Newton step is exact
    reports_expected = False  # errors come from the expected information, and it is not the observed
    has_leverage = True
    estimates_scale = False  # so intervals use t
    has_intercept = True  # as a coefficient that the rows can tell
    takes_exposure = False
    takes_firth = False  # it has `weight_slope`
    is_poisson = False  # its variance is its mean, and its counts may be the cells of a table
    unit = 1.0  # a sizeable change of the linear predictor

    def __init__(self, link: Link, sample: Sample) -> None:
        self.link, self.sample = link, sample
        self.shapes: Sequence[Shape] = ()

    @property
    def equations(self) -> int:
        return len(self.linear_predictors)

    @property
    def outputs(self) -> Sequence[Output]:
        return [Output(self.link, label) for label in self.categories] or [Output(self.link)]

    def with_offset(self, linear: Floats, rows: Rows) -> Floats:
        if all(each.has_offset for each in self.linear_predictors):
            return linear + rows.offset
        return np.array(
            [
                eta + rows.offset * each.has_offset
                for eta, each in zip(linear, self.linear_predictors, strict=True)
            ]
        )

    def checked(self) -> Sample:
        """The sample, once its outcome is known to lie in this pdf's support."""
        return self.sample

    @abstractmethod
    def terms(self, rows: Rows, eta: Floats, shape: Floats) -> Terms: ...

    @abstractmethod
    def distribution(self, rows: Rows, eta: Floats, shape: Floats) -> Any:
        """Each row's distribution, with the methods of a frozen scipy.stats one, which is slow to import."""

    def moments(self, rows: Rows, eta: Floats, shape: Floats) -> tuple[Any, ...]:
        """Each row's mean, variance, skewness and excess kurtosis."""
        return tuple(self.distribution(rows, eta, shape).stats("mvsk"))

    def stock(self, rows: Rows, exog: Any) -> Stock | None:
        """The statsmodels model of these rows, if it has one."""
        return stock_glm(rows, exog, self.family, self.link, self.sample) if self.family else None

    def mean(self, eta: Floats, shape: Floats) -> Floats:
        """Per trial or unit of exposure; one for each output along the first axis."""
        return self.link.inverse(eta)

    def start(self, rows: Rows) -> tuple[Floats, Floats]:
        """Intercepts and shape parameters that suit the rows when there are no predictors."""
        low, high = self.link.limits
        mean = np.clip(rows.weight @ rows.y / rows.size.sum(), low + 1e-300, high - 1e-12)
        return np.array([self.link.apply(mean)]), np.array([shape.prior[0] for shape in self.shapes])

    def log_chance_of_zero(self, eta: Floats, shape: Floats) -> Floats:
        return np.full_like(eta, -np.inf)

    @property
    def idle_rows(self) -> float:
        """Those that say nothing about the spread."""
        return 0

    def weight_slope(self, eta: Floats) -> Any:
        """The derivative of the log of a row's information, which Firth's penalty needs."""
        raise NotImplementedError

    @property
    def is_weighted(self) -> bool:
        return bool(self.sample.spec.frequency or self.sample.spec.weights)

    def needs_our_derivatives(self, exog: Any) -> bool:
        """statsmodels' own ignore weights, and build a large model's Hessian an entry at a time."""
        return self.is_weighted or exog.size * self.equations**2 > SLOW_CELLS

    @property
    def outcome_moments(self) -> tuple[float, float]:
        return mean_and_sd(self.sample.rows.y, self.sample.outcome.weight)


class Dispersed(Pdf):
    """A pdf whose spread drops out of the coefficients' equations, and is estimated after them as in R."""

    estimates_scale = True
    exact_f = False

    @abstractmethod
    def dispersion(self, rows: Rows, eta: Floats, residual_df: float) -> tuple[Floats, float, float]:
        """The shape from Pearson's statistic, that dispersion, and the log-likelihood to report."""

    @abstractmethod
    def dispersion_of(self, shape: Floats) -> float: ...


class Categorical(Pdf):
    is_discrete = True
    has_leverage = False

    def __init__(self, link: Link, sample: Sample) -> None:
        super().__init__(link, sample)
        assert isinstance(sample.outcome, Factor)
        self.outcome = sample.outcome
        self.categories = self.outcome.labels
        # Where each category stands among the codes of `rows.y`, in which the reference is 0.
        self.codes = np.argsort([self.outcome.reference, *self.outcome.others])

    def checked(self) -> Sample:
        name, count = self.outcome.name, len(self.categories)
        if count > MAX_CATEGORIES or count > max(0.8 * self.sample.observations, 4):
            limit = (
                f"past the limit of {MAX_CATEGORIES}" if count > MAX_CATEGORIES else "nearly one for each row"
            )
            raise DataError(
                f"{name!r} has {count:,} categories, {limit}.",
                f"Predict another column, join categories with --merge, or declare --scale {name}=metric.",
            )
        return self.sample

    def shares(self, rows: Rows) -> Floats:
        counts = np.maximum(np.bincount(rows.y, rows.weight, len(self.categories)), 1e-3)
        return counts / counts.sum()

    def distribution(self, rows: Rows, eta: Floats, shape: Floats) -> "Codes":
        return Codes(self.mean(eta, shape)[np.argsort(self.codes)])


class Codes:
    """The distribution of a category's code."""

    def __init__(self, probabilities: Floats) -> None:
        self._below = np.concatenate([np.zeros_like(probabilities[:1]), probabilities.cumsum(axis=0)])

    def cdf(self, code: np.ndarray) -> Floats:
        return np.take_along_axis(self._below, code[None] + 1, axis=0)[0]

    def ppf(self, share: Floats) -> Floats:
        return (self._below[1:-1] < share).sum(axis=0)


def require_counts(sample: Sample) -> None:
    y, name = sample.rows.y, sample.outcome.name
    sample.forbid(
        (y < 0) | (y != np.rint(y)),
        f"{name!r} is taken as a count, a whole number from 0 up",
        f"Fix that row, or declare --scale {name}=metric.",
    )


def by_count(function: Callable[[Floats], Floats], counts: Floats) -> Floats:
    """A slow special function, computed once for each count instead of once for each row."""
    top = int(counts.max()) + 1
    return (
        function(np.arange(float(top))).take(counts.astype(int), -1)
        if top < len(counts)
        else function(counts)
    )
