from dataclasses import dataclass
from typing import Any

import numpy as np

from glmconsult.arrays import Floats
from glmconsult.design.rows import Rows
from glmconsult.design.sample import Sample
from glmconsult.models.links import Link
from glmconsult.models.pdfs.base import Categorical, Curvature, Terms
from glmconsult.models.stock import Layout, Stock

FAR = 1e8  # stands in for the infinite outer thresholds, where infinity times zero would give NaN


@dataclass
class LogGaps(Layout):
    """OrderedModel holds its first threshold, and then the log of each gap to the next."""

    first: int

    def to_theirs(self, ours: Floats) -> Floats:
        return np.append(ours[: self.first + 1], np.log(np.diff(ours[self.first :])))

    def to_ours(self, theirs: Floats) -> tuple[Floats, Floats]:
        slopes, gaps = np.eye(len(theirs)), np.exp(theirs[self.first + 1 :])
        slopes[self.first :, self.first :] = np.tri(len(gaps) + 1) * np.append(1, gaps)
        return np.append(theirs[: self.first], theirs[self.first] + np.append(0, gaps.cumsum())), slopes


class Ordinal(Categorical):
    """The link must be symmetric."""

    checks = ("few events", "common slope")
    has_intercept = False  # the thresholds take its place

    def __init__(self, link: Link, sample: Sample) -> None:
        super().__init__(link, sample)
        self.thresholds = len(self.categories) - 1

    def start(self, rows: Rows) -> tuple[Floats, Floats]:
        return np.zeros(1), self.link.apply(self.shares(rows).cumsum()[:-1])

    def stock(self, rows: Rows, exog: Any) -> Stock:
        from statsmodels.miscmodels.ordinal_model import OrderedModel

        model = OrderedModel(rows.y, exog, distr=type(self.link).__name__.lower())
        return Stock(model, layout=LogGaps(exog.shape[1]), lacks_derivatives=True)

    def mean(self, eta: Floats, shape: Floats) -> Floats:
        below = [self.link.inverse(threshold - eta[0]) for threshold in shape]
        return np.diff(below, axis=0, prepend=0, append=1)

    def terms(self, rows: Rows, eta: Floats, shape: Floats) -> Terms:
        # Thresholds go to the last axis, so that each row picks its own two.
        inner = shape if shape.ndim == 1 else shape[..., 0].T
        edge = np.full((*inner.shape[:-1], 1), FAR)
        edges = np.concatenate([-edge, inner, edge], axis=-1)
        lower, upper = edges.take(rows.y, -1) - eta[0], edges.take(rows.y + 1, -1) - eta[0]
        # Far to the right, the difference of two numbers near 1 would lose its digits.
        side = np.where(lower + upper > 0, -1.0, 1.0)
        share = side * (self.link.inverse(side * upper) - self.link.inverse(side * lower))
        up, down = self.link.slope(upper) / share, self.link.slope(lower) / share
        is_in = [rows.y == code for code in range(self.thresholds + 1)]
        cuts = range(1, self.thresholds + 1)

        def curvature(expected: bool) -> Curvature:
            top, bottom = up * (up - self.link.bend(upper)), down * (down + self.link.bend(lower))
            both = -up * down
            with_top, with_bottom = -(top + both), -(bottom + both)
            return {
                (0, 0): -(with_top + with_bottom),
                **{(0, k): is_in[k - 1] * with_top + is_in[k] * with_bottom for k in cuts},
                **{(k, k): is_in[k - 1] * top + is_in[k] * bottom for k in cuts},
                **{(k, k + 1): is_in[k] * both for k in cuts[:-1]},
            }

        return Terms(
            np.log(share), [down - up, *(is_in[k - 1] * up - is_in[k] * down for k in cuts)], curvature
        )
