import math
from typing import Any

import numpy as np
from scipy.special import betaln, digamma, ndtri, polygamma

from glmconsult.arrays import Floats
from glmconsult.design.rows import Rows
from glmconsult.design.sample import Sample
from glmconsult.models.links import Link
from glmconsult.models.pdfs.base import Curvature, Pdf, Shape, Terms


class StudentT(Pdf):
    """statsmodels' TLinearModel prints while it fits, and stops short in silence, so our Newton fits this."""

    checks = ("unequal spread", "many zeros")
    estimates_scale = True
    has_leverage = False

    def __init__(self, link: Link, sample: Sample) -> None:
        super().__init__(link, sample)
        y = sample.rows.thinned(100_000).y
        self._median = float(np.median(y))
        # The SD is what outliers inflate, so it only stands in when half of the rows are tied.
        self.unit = float(np.median(np.abs(y - self._median)) / ndtri(0.75)) or self.outcome_moments[1]
        log_unit = math.log(self.unit)
        self.shapes = [
            Shape(
                "sigma",
                "The spread of the bulk of the rows around their typical value.",
                (log_unit, 2.0),
                (log_unit - 14, math.inf),
            ),
            Shape(
                "nu",
                "Below about 5 the tails are heavy; above 30 they are close to normal.",
                (2.3, 1.0),
                (0.0, math.log(1000)),
                (
                    "Held at its lower limit: the tails are very heavy.",
                    "The tails are no heavier than normal.",
                ),
            ),
        ]

    def start(self, rows: Rows) -> tuple[Floats, Floats]:
        return np.array([self._median]), np.array([shape.prior[0] for shape in self.shapes])

    def terms(self, rows: Rows, eta: Floats, shape: Floats) -> Terms:
        sigma, nu = np.exp(shape)
        residual = (rows.y - eta[0]) / sigma
        square = residual**2
        total, log_ratio = nu + square, np.log1p(square / nu)
        weight = (nu + 1) / total
        by_nu = (nu * (digamma((nu + 1) / 2) - digamma(nu / 2) - log_ratio) - 1 + weight * square) / 2

        def curvature(expected: bool) -> Curvature:
            damped, slope = weight / total, residual / sigma
            spare = nu * (1 - square) / total**2
            trigammas = nu**2 * (polygamma(1, (nu + 1) / 2) - polygamma(1, nu / 2)) / 4
            second = trigammas + 0.5 + square * (nu - 1 - nu * weight) / (2 * total)
            return {
                (0, 0): damped * (nu - square) / sigma**2,
                (0, 1): 2 * nu * damped * slope,
                (0, 2): spare * slope,
                (1, 1): 2 * nu * damped * square,
                (1, 2): spare * square,
                (2, 2): -by_nu - second,
            }

        constant = -betaln(0.5, nu / 2) - shape[1] / 2 - shape[0]
        scores = [weight * residual / sigma, weight * square - 1, by_nu]
        return Terms(constant - (nu + 1) / 2 * log_ratio, scores, curvature)

    def distribution(self, rows: Rows, eta: Floats, shape: Floats) -> Any:
        from scipy.stats import t

        return t(np.exp(shape[1]), eta[0], np.exp(shape[0]))
