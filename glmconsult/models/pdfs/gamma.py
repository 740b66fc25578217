import math
from typing import Any

import numpy as np
from scipy.special import digamma, gammaln, polygamma

from glmconsult.arrays import Floats
from glmconsult.design.rows import Rows
from glmconsult.design.sample import Sample
from glmconsult.models.links import Link
from glmconsult.models.pdfs.base import Curvature, Dispersed, Shape, Terms


class Gamma(Dispersed):
    family = "Gamma"
    checks = ("unequal spread",)
    reports_expected = True

    def __init__(self, link: Link, sample: Sample) -> None:
        super().__init__(link, sample)
        self.shapes = [Shape("shape", "A row's SD is its mean divided by the root of this.", (1.0, 2.5))]

    def checked(self) -> Sample:
        self.sample.forbid(
            self.sample.rows.y <= 0,
            f"A gamma pdf needs {self.sample.formula.predicted.name!r} above zero",
            "--zeros hurdle gives the zeros a part of their own. --pdf normal --link log takes any value.",
        )
        return self.sample

    def terms(self, rows: Rows, eta: Floats, shape: Floats) -> Terms:
        k, log_y = np.exp(shape[0]), np.log(rows.y)
        ratio = np.exp(log_y - eta[0])
        core = shape[0] + log_y - eta[0] - ratio
        by_eta, by_shape = k * (ratio - 1), k * (core + 1 - digamma(k))

        def curvature(expected: bool) -> Curvature:
            own = k**2 * polygamma(1, k) - k
            if expected:
                return {(0, 0): k, (1, 1): own}
            return {(0, 0): k * ratio, (0, 1): -by_eta, (1, 1): own - by_shape}

        return Terms(k * core - log_y - gammaln(k), [by_eta, by_shape], curvature)

    def distribution(self, rows: Rows, eta: Floats, shape: Floats) -> Any:
        from scipy.stats import gamma

        return gamma(np.exp(shape[0]), scale=np.exp(eta[0] - shape[0]))

    def dispersion(self, rows: Rows, eta: Floats, residual_df: float) -> tuple[Floats, float, float]:
        ratio = rows.y * np.exp(-eta[0])
        pearson = rows.weight @ (ratio - 1) ** 2 / residual_df
        # R's likelihood takes its dispersion from the deviance.
        mean_deviance = 2 * np.average(ratio - 1 - np.log(ratio), weights=rows.weight)
        at_deviance = self.terms(rows, eta, -np.log([mean_deviance]))
        return -np.log([pearson]), pearson, float(rows.weight @ at_deviance.log_likelihood)

    def dispersion_of(self, shape: Floats) -> float:
        return math.exp(-shape[0])
