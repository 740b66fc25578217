from typing import Any

import numpy as np
from scipy.special import gammaln

from glmconsult.arrays import Floats
from glmconsult.design.rows import Rows
from glmconsult.design.sample import Sample
from glmconsult.models.pdfs.base import Pdf, Terms, by_count, require_counts


class Poisson(Pdf):
    family = "Poisson"
    checks = ("overdispersion", "excess zeros", "few events")
    is_discrete = takes_exposure = takes_firth = is_poisson = True

    def checked(self) -> Sample:
        require_counts(self.sample)
        return self.sample

    def terms(self, rows: Rows, eta: Floats, shape: Floats) -> Terms:
        mean, log_factorial = np.exp(eta[0]), by_count(lambda y: gammaln(y + 1), rows.y)
        return Terms(rows.y * eta[0] - mean - log_factorial, [rows.y - mean], lambda _: {(0, 0): mean})

    def distribution(self, rows: Rows, eta: Floats, shape: Floats) -> Any:
        from scipy.stats import poisson

        return poisson(np.exp(eta[0]))

    def moments(self, rows: Rows, eta: Floats, shape: Floats) -> tuple[Any, ...]:
        return *np.exp([eta[0], eta[0]]), np.exp(-eta[0] / 2), np.exp(-eta[0])

    def log_chance_of_zero(self, eta: Floats, shape: Floats) -> Floats:
        return -np.exp(eta)

    def weight_slope(self, eta: Floats) -> float:
        return 1.0
