import math
from typing import Any

import numpy as np
from scipy.special import betaln, digamma, polygamma

from glmconsult.arrays import Floats
from glmconsult.design.rows import Rows
from glmconsult.design.sample import Sample
from glmconsult.models.links import Link
from glmconsult.models.pdfs.base import Curvature, Pdf, Shape, Terms, by_count, require_counts
from glmconsult.models.stock import Layout, Stock, from_its_own_start


class Alpha(Layout):
    """statsmodels holds 1/θ where we hold log θ."""

    def to_theirs(self, ours: Floats) -> Floats:
        return np.append(ours[:-1], np.exp(-ours[-1]))

    def to_ours(self, theirs: Floats) -> tuple[Floats, Floats]:
        return np.append(theirs[:-1], -np.log(theirs[-1])), np.diag(
            [*np.ones(len(theirs) - 1), -1 / theirs[-1]]
        )


class NegativeBinomial(Pdf):
    checks = ("overdispersion", "excess zeros", "few events")
    is_discrete = reports_expected = takes_exposure = True

    def __init__(self, link: Link, sample: Sample) -> None:
        super().__init__(link, sample)
        # From here up, the variance is the Poisson's as nearly as rounding can show.
        mean = max(sample.rows.y.mean(), 1)
        poisson = math.log(min(1e5 * mean, 1e6 * mean**0.5))
        at_bounds = (
            "",
            "No finite estimate: the counts vary no more than Poisson ones, so this is that fit.",
        )
        meaning = "A count's variance is μ + μ²/θ, so a small θ means widely scattered counts."
        self.shapes = [Shape("theta", meaning, (1.0, 2.0), (-math.inf, poisson), at_bounds)]

    def checked(self) -> Sample:
        require_counts(self.sample)
        return self.sample

    def stock(self, rows: Rows, exog: Any) -> Stock:
        from statsmodels.discrete import discrete_model

        model = discrete_model.NegativeBinomial(rows.y, exog, offset=rows.offset)
        return Stock(model, from_its_own_start, Alpha(), lacks_derivatives=self.needs_our_derivatives(exog))

    def terms(self, rows: Rows, eta: Floats, shape: Floats) -> Terms:
        y, theta, mean = rows.y, np.exp(shape[0]), np.exp(eta[0])
        log_ratio, share = np.log1p(mean / theta), theta / (theta + mean)
        by_eta = share * (y - mean)
        by_theta = theta * (by_count(lambda k: digamma(k + theta) - digamma(theta), y) - log_ratio) - by_eta
        orders = by_count(lambda k: -betaln(theta, k + 1) - np.log(theta + k) - k * shape[0], y)

        def curvature(expected: bool) -> Curvature:
            trigammas = by_count(lambda k: polygamma(1, k + theta) - polygamma(1, theta), y)
            own = -(theta**2) * trigammas - share * (mean + by_eta) - by_theta
            if expected:
                # As in R's glm.nb: θ is independent of the coefficients, and keeps its observed information.
                return {(0, 0): share * mean, (1, 1): own}
            cross = (share - 1) * by_eta
            return {(0, 0): share * mean - cross, (0, 1): cross, (1, 1): own}

        return Terms(orders + y * eta[0] - (theta + y) * log_ratio, [by_eta, by_theta], curvature)

    def log_chance_of_zero(self, eta: Floats, shape: Floats) -> Floats:
        return -np.exp(shape[0]) * np.log1p(np.exp(eta - shape[0]))

    def distribution(self, rows: Rows, eta: Floats, shape: Floats) -> Any:
        from scipy.stats import nbinom

        return nbinom(np.exp(shape[0]), 1 / (1 + np.exp(eta[0] - shape[0])))
