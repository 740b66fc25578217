"""A second linear predictor for the zeros, around the pdf of the amounts.

statsmodels' hurdle has no logit for its zeros, and its zero-inflated Hessian omits the cross terms.
"""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations_with_replacement
from typing import Any

import numpy as np

from glmconsult.arrays import Floats
from glmconsult.design.rows import Rows, constant
from glmconsult.design.sample import Sample
from glmconsult.errors import DataError, UsageError
from glmconsult.models.links import LOG, LOGIT
from glmconsult.models.pdfs.base import Curvature, Dispersed, LinearPredictor, Output, Pdf, Terms


class TwoPart(Pdf):
    """The coordinates of its derivatives are the amounts' predictor, the zeros', and then the shape."""

    has_leverage = False
    zero_part: str

    def __init__(self, base: Pdf) -> None:
        super().__init__(base.link, base.sample)
        self.base, self.shapes = base, base.shapes
        self.is_discrete, self.takes_exposure = base.is_discrete, base.takes_exposure
        self.checks = ("overdispersion", "few events") if base.is_discrete else ("few events",)
        self.linear_predictors = [
            LinearPredictor(part="amount"),
            LinearPredictor(None, self.zero_part, False),
        ]

    @property
    def outputs(self) -> Sequence[Output]:
        return [Output(LOG), Output(LOGIT, part="any"), Output(LOG, part="amount")]

    def checked(self) -> Sample:
        sample, y, name = self.sample, self.sample.rows.y, self.sample.outcome.name
        sample.forbid(y < 0, f"--zeros needs {name!r} from zero up", "Fix that row, or leave --zeros out.")
        if y.all():
            raise DataError(f"{name!r} is never zero, so there are no zeros to model.", "Leave --zeros out.")
        if np.ptp(y[y > 0]) == 0:
            raise DataError(
                f"{name!r} has just one value above zero, so there are no amounts to model.",
                f"Leave --zeros out, and declare --scale {name}=dichotomous.",
            )
        return self.base.checked() if self.is_discrete else sample

    @abstractmethod
    def _kept(self, eta: Floats, above_zero: Floats) -> Floats:
        """How much of the base pdf's chance of each value above zero is kept."""

    def _above_zero(self, eta: Floats, shape: Floats) -> Floats:
        return -np.expm1(self.base.log_chance_of_zero(eta[0], shape))

    def mean(self, eta: Floats, shape: Floats) -> Floats:
        amount, above = np.exp(eta[0]), self._above_zero(eta, shape)
        kept = self._kept(eta, above)
        return np.array([kept * amount, kept * above, amount / above])

    def distribution(self, rows: Rows, eta: Floats, shape: Floats) -> Any:
        return WithZeros(
            self.base.distribution(rows, eta, shape), self._kept(eta, self._above_zero(eta, shape))
        )

    def start(self, rows: Rows) -> tuple[Floats, Floats]:
        amount, shape = self.base.start(rows[rows.y > 0])
        log_odds = LOGIT.apply(np.clip(np.average(rows.y > 0, weights=rows.weight), 1e-3, 1 - 1e-3))
        return np.append(amount, log_odds if self.zero_part == "any" else -log_odds - 0.5), shape


def _place(coordinate: int) -> int:
    return coordinate + (coordinate > 0)


class Hurdle(TwoPart):
    zero_part = "any"

    def _kept(self, eta: Floats, above_zero: Floats) -> Floats:
        return LOGIT.inverse(eta[1]) / above_zero

    def _amounts(self, rows: Rows, eta: Floats, shape: Floats) -> Terms:
        """The base pdf, given that a count is not zero."""
        own, zero = (
            self.base.terms(each, eta, shape) for each in (rows, replace(rows, y=constant(0, len(rows))))
        )
        log_zero = self.base.log_chance_of_zero(eta[0], shape)
        odds = 1 / np.expm1(-log_zero)

        def curvature(expected: bool) -> Curvature:
            of_own, of_zero = own.curvature(False), zero.curvature(False)
            return {
                (a, b): of_own[a, b] + odds * (of_zero[a, b] - (1 + odds) * zero.scores[a] * zero.scores[b])
                for a, b in of_own
            }

        scores = [score + odds * at_zero for score, at_zero in zip(own.scores, zero.scores, strict=True)]
        return Terms(own.log_likelihood - np.log(-np.expm1(log_zero)), scores, curvature)

    def terms(self, rows: Rows, eta: Floats, shape: Floats) -> Terms:
        has_any, tails = rows.y > 0, LOGIT.tails(eta[1])
        amounts = self._amounts(replace(rows, y=np.where(has_any, rows.y, 1)), eta, shape)
        first, *rest = (has_any * score for score in amounts.scores)

        def curvature(expected: bool) -> Curvature:
            own = {
                (_place(a), _place(b)): has_any * each for (a, b), each in amounts.curvature(expected).items()
            }
            return own | {(1, 1): tails.pull_yes * tails.pull_no}

        value = np.where(has_any, tails.log_yes + amounts.log_likelihood, tails.log_no)
        return Terms(value, [first, has_any - tails.pull_no, *rest], curvature)


class AmountHurdle(Hurdle, Dispersed):
    """Positive amounts are never zero, so the two parts are two GLMs."""

    reports_expected = True
    base: Dispersed

    def _amounts(self, rows: Rows, eta: Floats, shape: Floats) -> Terms:
        return self.base.terms(rows, eta, shape)

    @property
    def idle_rows(self) -> float:
        rows = self.sample.rows
        return float((rows.y == 0) @ rows.weight if self.sample.spec.frequency else (rows.y == 0).sum())

    def dispersion(self, rows: Rows, eta: Floats, residual_df: float) -> tuple[Floats, float, float]:
        has_any, tails = rows.y > 0, LOGIT.tails(eta[1])
        shape, dispersion, value = self.base.dispersion(rows[has_any], eta[:, has_any], residual_df)
        return shape, dispersion, value + float(np.where(has_any, tails.log_yes, tails.log_no) @ rows.weight)

    def dispersion_of(self, shape: Floats) -> float:
        return self.base.dispersion_of(shape)


class Inflated(TwoPart):
    zero_part = "never"

    def _kept(self, eta: Floats, above_zero: Floats) -> Floats:
        return LOGIT.inverse(-eta[1])

    def terms(self, rows: Rows, eta: Floats, shape: Floats) -> Terms:
        own, tails = self.base.terms(rows, eta, shape), LOGIT.tails(eta[1])
        counted = tails.log_no + own.log_likelihood
        value = np.where(rows.y > 0, counted, np.logaddexp(tails.log_yes, counted))
        could = np.exp(counted - value)  # the chance that this row is no sure zero
        doubt, (first, *rest) = could * (1 - could), (could * score for score in own.scores)

        def curvature(expected: bool) -> Curvature:
            of_own, found = own.curvature(False), {(1, 1): tails.pull_yes * tails.pull_no - doubt}
            for a, b in combinations_with_replacement(range(len(own.scores)), 2):
                found[_place(a), _place(b)] = could * of_own[a, b] - doubt * own.scores[a] * own.scores[b]
                found[min(_place(a), 1), max(_place(a), 1)] = doubt * own.scores[a]
            return found

        return Terms(value, [first, 1 - could - tails.pull_no, *rest], curvature)


class WithZeros:
    """Its chances above zero are `kept` times those of another distribution, and the rest lies at zero."""

    def __init__(self, base: Any, kept: Floats) -> None:
        self.base, self.kept = base, kept

    def cdf(self, y: Any) -> Floats:
        return np.where(np.less(y, 0), 0, 1 - self.kept * self.base.sf(y))

    def ppf(self, share: Any) -> Floats:
        return np.where(share > self.cdf(0), self.base.isf(np.minimum((1 - share) / self.kept, 1)), 0)

    def support(self) -> tuple[float, float]:
        return 0, np.inf

    def stats(self, _: str) -> tuple[Floats, Floats, Floats, Floats]:
        mean, variance, skewness, kurtosis = self.base.stats("mvsk")
        own, third, fourth = self.kept * mean, skewness * variance**1.5, (kurtosis + 3) * variance**2
        gap, zero = mean - own, 1 - self.kept
        second = self.kept * (variance + gap**2) + zero * own**2
        fourth = self.kept * (fourth + 4 * gap * third + 6 * gap**2 * variance + gap**4) + zero * own**4
        third = self.kept * (third + 3 * gap * variance + gap**3) - zero * own**3
        return own, second, third / second**1.5, fourth / second**2 - 3

    def std(self) -> Floats:
        return np.sqrt(self.stats("mvsk")[1])


def with_zeros(base: Pdf, kind: str) -> Pdf:
    if base.takes_exposure:
        return Hurdle(base) if kind == "hurdle" else Inflated(base)
    if base.family == "Gamma" and kind == "hurdle":
        return AmountHurdle(base)
    raise UsageError(
        f"--zeros {kind} does not suit this model of {base.sample.outcome.name!r}.",
        "Both kinds take counts. For amounts from zero up, give --zeros hurdle with no --pdf or --link.",
    )
