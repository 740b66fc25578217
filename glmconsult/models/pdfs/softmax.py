from typing import Any

import numpy as np

from glmconsult.arrays import Floats
from glmconsult.design.rows import Rows
from glmconsult.design.sample import Sample
from glmconsult.models.links import Link
from glmconsult.models.pdfs.base import Categorical, LinearPredictor, Terms
from glmconsult.models.stock import Stock


class Softmax(Categorical):
    checks = ("few events",)

    def __init__(self, link: Link, sample: Sample) -> None:
        super().__init__(link, sample)
        self.linear_predictors = [LinearPredictor(self.categories[code]) for code in self.outcome.others]

    def start(self, rows: Rows) -> tuple[Floats, Floats]:
        shares = self.shares(rows)
        return np.log(shares[1:] / shares[0]), np.empty(0)

    def stock(self, rows: Rows, exog: Any) -> Stock:
        from statsmodels.discrete.discrete_model import MNLogit

        is_lent = self.needs_our_derivatives(exog)
        return Stock(MNLogit(rows.y, exog), lacks_derivatives=is_lent, has_covariance=not is_lent)

    def mean(self, eta: Floats, shape: Floats) -> Floats:
        return _probabilities(eta)[0][self.codes]

    def share_gradients(self, shares: Floats, matrix: Floats, weight: Floats) -> Floats:
        """Of each category's weighted total, as (categories, equations, columns). By rows it costs more."""
        weighted, others = shares * weight, self.outcome.others
        found = -weighted @ (shares[others, None] * matrix.T).reshape(-1, len(weight)).T
        found = found.reshape(len(shares), self.equations, -1)
        found[others, range(self.equations)] += weighted[others] @ matrix
        return found

    def terms(self, rows: Rows, eta: Floats, shape: Floats) -> Terms:
        everything, log_total = _probabilities(eta)
        shares, chosen = everything[1:], rows.y == np.arange(1, self.equations + 1)[:, None]
        chosen = chosen if eta.ndim == 2 else chosen[:, None]
        diagonal = {(a, a): share for a, share in enumerate(shares)}
        return Terms((chosen * eta).sum(axis=0) - log_total, chosen - shares, lambda _: diagonal, shares)


def _probabilities(eta: Floats) -> tuple[Floats, Floats]:
    """With the reference first, and the log of their normaliser. Taking out the largest avoids overflow."""
    odds = np.empty((len(eta) + 1, *eta.shape[1:]))
    top = np.maximum(eta.max(axis=0), 0) if eta.max() > 700 else 0.0
    odds[0] = np.exp(-top)
    np.exp(eta - top, out=odds[1:])
    total = odds.sum(axis=0)
    odds *= 1 / total
    return odds, top + np.log(total)
