from itertools import combinations_with_replacement

import numpy as np

from glmconsult.arrays import Floats
from glmconsult.design.rows import Rows
from glmconsult.design.sample import Sample
from glmconsult.models.links import Link
from glmconsult.models.pdfs.base import Categorical, Curvature, Terms


class Softmax(Categorical):
    checks = ("few events",)

    def __init__(self, link: Link, sample: Sample) -> None:
        super().__init__(link, sample)
        self.equations = len(self.categories) - 1

    def start(self, rows: Rows) -> tuple[Floats, Floats]:
        shares = self.shares(rows)
        return np.log(shares[1:] / shares[0]), np.empty(0)

    def mean(self, eta: Floats, shape: Floats) -> Floats:
        return _probabilities(eta)[0][self.codes]

    def terms(self, rows: Rows, eta: Floats, shape: Floats) -> Terms:
        everything, log_total = _probabilities(eta)
        shares, chosen = everything[1:], [rows.y == code + 1 for code in range(self.equations)]

        def curvature(expected: bool) -> Curvature:
            pairs = combinations_with_replacement(range(self.equations), 2)
            return {(a, b): shares[a] * ((a == b) - shares[b]) for a, b in pairs}

        own = sum(hit * linear for hit, linear in zip(chosen, eta, strict=True))
        return Terms(
            own - log_total, [hit - share for hit, share in zip(chosen, shares, strict=True)], curvature
        )


def _probabilities(eta: Floats) -> tuple[Floats, Floats]:
    """With the reference first, and the log of their normaliser. Taking out the largest avoids overflow."""
    top = np.maximum(eta.max(axis=0), 0)
    odds = np.exp(np.concatenate([-top[None], eta - top]))
    total = odds.sum(axis=0)
    return odds / total, top + np.log(total)
