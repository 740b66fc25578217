import math
from typing import Any

import numpy as np

from glmconsult.arrays import Floats
from glmconsult.design.rows import Rows
from glmconsult.design.sample import Sample
from glmconsult.errors import DataError
from glmconsult.models.links import Identity, Link
from glmconsult.models.pdfs.base import Curvature, Dispersed, Shape, Terms
from glmconsult.models.stock import Stock


class Normal(Dispersed):
    family = "Gaussian"
    checks = ("unequal spread", "many zeros", "heavy tails or skew", "impossible means")
    exact_f = True

    def __init__(self, link: Link, sample: Sample) -> None:
        super().__init__(link, sample)
        self.is_quadratic = isinstance(link, Identity)
        self.reports_expected = not self.is_quadratic
        self._mean, sd = self.outcome_moments
        self.unit = sd if self.is_quadratic else 1.0
        self.shapes = [Shape("sigma", "The SD of rows around their fitted mean.", (math.log(sd), 2.0))]

    def checked(self) -> Sample:
        if self._mean <= self.link.limits[0]:
            name = self.sample.outcome.name
            raise DataError(f"A log link needs a positive mean, which {name!r} lacks.", "Leave --link out.")
        return self.sample

    def stock(self, rows: Rows, exog: Any) -> Stock | None:
        from statsmodels.regression.linear_model import OLS, WLS

        if not self.is_quadratic or self.sample.spec.frequency:
            return super().stock(rows, exog)
        model = WLS(rows.y, exog, rows.weight) if self.is_weighted else OLS(rows.y, exog)
        return Stock(model, lambda _: {}, has_covariance=True)

    def terms(self, rows: Rows, eta: Floats, shape: Floats) -> Terms:
        precision = np.exp(-shape[0])
        residual = (rows.y - self.link.inverse(eta[0])) * precision
        slope, square = self.link.slope(eta[0]) * precision, residual**2
        score = residual * slope

        def curvature(expected: bool) -> Curvature:
            if expected:
                return {(0, 0): slope**2, (1, 1): 2.0}
            return {(0, 0): slope**2 - score * self.link.bend(eta[0]), (0, 1): 2 * score, (1, 1): 2 * square}

        return Terms(-0.5 * square - (shape[0] + 0.5 * math.log(2 * math.pi)), [score, square - 1], curvature)

    def distribution(self, rows: Rows, eta: Floats, shape: Floats) -> Any:
        from scipy.stats import norm

        return norm(self.link.inverse(eta[0]), np.exp(shape[0]))

    def moments(self, rows: Rows, eta: Floats, shape: Floats) -> tuple[Any, ...]:
        return self.link.inverse(eta[0]), np.exp(2 * shape[0]), 0, 0

    def dispersion(self, rows: Rows, eta: Floats, residual_df: float) -> tuple[Floats, float, float]:
        squares, count = rows.weight @ (rows.y - self.link.inverse(eta[0])) ** 2, rows.weight.sum()
        variance = squares / residual_df
        return np.log([variance]) / 2, variance, -count / 2 * (np.log(2 * math.pi * squares / count) + 1)

    def dispersion_of(self, shape: Floats) -> float:
        return math.exp(2 * shape[0])
