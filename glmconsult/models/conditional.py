"""The likelihood of which rows of each matched set are its cases, given how many it has."""

from functools import cached_property, reduce

import numpy as np

from glmconsult.arrays import Floats
from glmconsult.design.blocks import BLOCK_CELLS, matrix_of
from glmconsult.models.likelihood import Likelihood, Sums
from glmconsult.models.model import Model


class Conditional(Likelihood):
    @cached_property
    def _sets(self) -> list[tuple[Floats, int]]:
        """Sets of one size and number of cases, as (members, sets, columns) with the cases first."""
        rows, width = self.rows, self.model.coding.width
        assert rows.cluster is not None
        order = np.lexsort([-rows.y, rows.cluster])
        matrix, sizes = matrix_of(self.model.coding, rows[order]), np.bincount(rows.cluster)
        starts, cases, found = sizes.cumsum() - sizes, np.bincount(rows.cluster, rows.y).astype(int), []
        for size, count in np.unique([sizes, cases], axis=1).T.tolist():
            firsts = starts[(sizes == size) & (cases == count)]
            for some in np.array_split(
                firsts, min(len(firsts), 1 + len(firsts) * count * width**2 // BLOCK_CELLS)
            ):
                members = matrix[some + np.arange(size)[:, None]]
                found.append((members - members.mean(axis=0), count))
        return found

    def sums(self, params: Floats, expected: bool = False) -> Sums:
        return reduce(Sums.plus, (_of_sets(*each, params) for each in self._sets))


def _of_sets(members: Floats, cases: int, params: Floats) -> Sums:
    """One member at a time, for each number of cases so far: the log of the total odds of all the ways to
    choose them, and the mean and covariance of their summed columns."""
    _, sets, width = members.shape
    total = np.full((cases + 1, sets), -np.inf)
    total[0], mean = 0, np.zeros((cases + 1, sets, width))
    covariance = np.zeros((cases + 1, sets, width, width))
    for seen, columns in enumerate(members, 1):
        # Only the numbers from which all the cases can still be reached are needed.
        low, high = max(1, cases - len(members) + seen), min(seen, cases)
        own, fewer = slice(low, high + 1), slice(low - 1, high)
        chosen = total[fewer] + columns @ params
        total[own] = np.logaddexp(total[own], chosen)
        share, gap = np.exp(chosen - total[own])[..., None], mean[fewer] + columns - mean[own]
        mixed = (share * (1 - share) * gap)[..., None] * gap[..., None, :]
        covariance[own] += share[..., None] * (covariance[fewer] - covariance[own]) + mixed
        mean[own] += share * gap
    observed = members[:cases].sum(axis=(0, 1))
    return Sums(
        float(observed @ params - total[-1].sum()),
        observed - mean[-1].sum(axis=0),
        covariance[-1].sum(axis=0),
    )


def likelihood_of(model: Model) -> Likelihood:
    return Conditional(model) if model.spec.matched else Likelihood(model)
