"""The likelihood of which rows of each matched set are its cases, given how many it has."""

from functools import cached_property, reduce

import numpy as np

from glmconsult.arrays import Floats
from glmconsult.design.blocks import matrix_of
from glmconsult.models.likelihood import Likelihood, Sums
from glmconsult.models.model import Model
from glmconsult.threads import in_parallel

PART_CELLS = 1_000_000


class Conditional(Likelihood):
    @cached_property
    def _sets(self) -> list[tuple[Floats, int]]:
        """Sets of one size and number of cases, as (members, sets, columns) with the cases first."""
        rows = self.rows
        assert rows.cluster is not None
        order = np.lexsort([-rows.y, rows.cluster])
        matrix, sizes = matrix_of(self.model.coding, rows[order]), np.bincount(rows.cluster)
        starts, cases, found = sizes.cumsum() - sizes, np.bincount(rows.cluster, rows.y).astype(int), []
        for size, count in np.unique([sizes, cases], axis=1).T.tolist():
            firsts = starts[(sizes == size) & (cases == count)]
            parts = 1 + len(firsts) * size * min(count, size - count) * matrix.shape[1] // PART_CELLS
            for some in np.array_split(firsts, min(len(firsts), parts)):
                members = matrix[some + np.arange(size)[:, None]]
                members -= members.mean(axis=0)
                # Choosing the controls is the same choice, and may be the shorter one.
                found.append((members, count) if 2 * count <= size else (-members[::-1], size - count))
        return found

    def sums(self, params: Floats, expected: bool = False) -> Sums:
        return reduce(Sums.plus, in_parallel(lambda each: _of_sets(*each, params), self._sets))


def _of_sets(members: Floats, cases: int, params: Floats) -> Sums:
    """Members are taken one at a time, and for each number of cases so far, all the ways to choose them.

    Going forward gives their total odds and their mean summed columns. Going back gives each step's chance.
    """
    size, sets, width = members.shape
    total, eta = np.full((cases + 1, sets), -np.inf), members @ params
    total[0], mean, steps = 0, np.zeros((cases + 1, sets, width)), []
    for seen, columns in enumerate(members, 1):
        # Only the numbers from which all the cases can still be reached are needed.
        low, high = max(1, cases - size + seen), min(seen, cases)
        own, fewer = slice(low, high + 1), slice(low - 1, high)
        chosen = total[fewer] + eta[seen - 1]
        total[own] = np.logaddexp(total[own], chosen)
        share, gap = np.exp(chosen - total[own]), mean[fewer] + columns - mean[own]
        mean[own] += share[..., None] * gap
        steps.append((own, fewer, share, gap))
    chance, information = np.zeros_like(total), np.zeros((width, width))
    chance[-1] = 1
    for own, fewer, share, gap in reversed(steps):
        taken = chance[own] * share
        # By the law of total variance, each choice adds the variance between its two branches.
        apart = (gap * np.sqrt(taken * (1 - share))[..., None]).reshape(-1, width)
        information += apart.T @ apart
        chance[own] -= taken
        chance[fewer] += taken
    observed = members[:cases].sum(axis=(0, 1))
    return Sums(float(observed @ params - total[-1].sum()), observed - mean[-1].sum(axis=0), information)


def likelihood_of(model: Model) -> Likelihood:
    return Conditional(model) if model.spec.matched else Likelihood(model)
