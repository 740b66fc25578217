"""A model's likelihood, score and information, summed over blocks of rows.

statsmodels holds the whole matrix and overflows in the tails, so this checks its fit and carries on from it.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import sparse

from glmconsult.arrays import Bools, Floats, Ints, totals_by
from glmconsult.design.blocks import Block, Blocks
from glmconsult.design.rows import Rows
from glmconsult.models.model import Model
from glmconsult.models.pdfs.base import Curvature, Terms


class Sums(NamedTuple):
    value: float
    score: Floats
    information: Floats

    def plus(self, other: "Sums") -> "Sums":
        return Sums(self.value + other.value, self.score + other.score, self.information + other.information)


@dataclass(frozen=True)
class Search:
    free: Bools
    bounds: tuple[Floats, Floats]
    unit: Floats | float  # a sizeable change of each parameter
    cautious: Bools  # parameters far from quadratic, which take short steps
    tolerance: float  # on twice the gain that the next step promises
    level: float  # the same, for calling the likelihood flat
    most_steps: int | None = None
    slack: float = 0  # how far an approximate value may fall on a last, short step
    exact: bool = False  # one step reaches the peak
    is_rough: bool = False  # the information only approximates the curvature
    probe: Callable[[Floats], tuple[Floats, Floats]] | None = None  # the value and score, where far cheaper
    glides: int = 0  # how many of those are spent between passes for the information
    farthest: float = np.inf  # a long search is given up once a parameter is this large
    fixing: Floats | None = None  # a combination of the parameters that must stay as it starts


class Likelihood:
    refits = True  # cheaply enough to test a term by fitting without it

    def __init__(self, model: Model, rows: Rows | None = None) -> None:
        self.model, self.pdf = model, model.pdf
        self.rows = model.rows if rows is None else rows
        self.blocks = self._blocks(self.rows)

    @cached_property
    def merged(self) -> Blocks:
        """Fewer rows with the same sums."""
        return self.blocks if self.rows.merged is self.rows else self._blocks(self.rows.merged)

    def _blocks(self, rows: Rows) -> Blocks:
        return Blocks(self.model.coding, rows, 4 * (self.pdf.equations + self.pdf.thresholds))

    def eta(self, block: Block, params: Floats) -> Floats:
        coefficients = self.model.split(params)[0]
        linear = block.linear(coefficients.reshape(-1, coefficients.shape[-1]))
        return self.pdf.with_offset(linear.reshape(*coefficients.shape[:-1], -1), block.rows)

    def terms(self, block: Block, params: Floats) -> Terms:
        return self.pdf.terms(block.rows, self.eta(block, params), self.model.split(params)[1])

    def sums(self, params: Floats, expected: bool = False) -> Sums:
        return Sums(*self.merged.total(lambda block: self.block_sums(block, params, expected)))

    def block_sums(self, block: Block, params: Floats, expected: bool) -> Sums:
        terms, weight = self.terms(block, params), block.rows.weight
        return Sums(
            float((weight * terms.log_likelihood).sum()),
            self.vector(block, terms.scores, weight),
            self.information(block, terms, expected),
        )

    def slopes(self, params: Floats) -> tuple[Floats, Floats]:
        """The value and the score alone, for one vector of parameters or a stack of them."""

        def work(block: Block) -> tuple[Floats, Floats]:
            terms, weight = self.terms(block, params), block.rows.weight
            return (terms.log_likelihood * weight).sum(axis=-1), self.vector(block, terms.scores, weight)

        depth = 4 * self.pdf.equations * params.size // self.model.size
        blocks = self.merged if params.ndim == 1 else Blocks(self.model.coding, self.rows.merged, depth)
        value, score = blocks.total(work)
        return value, score

    def _place(self, coordinate: int) -> slice:
        """The parameters behind a linear predictor or a shape parameter."""
        if (beyond := coordinate - self.pdf.equations) < 0:
            return self.model.equation_slices[coordinate]
        return slice(self.model.coefficient_count + beyond, self.model.coefficient_count + beyond + 1)

    def vector(self, block: Block, scores: Sequence[Floats] | Floats, weight: Floats) -> Floats:
        """The chain rule from each row's derivatives to the parameters'."""
        total = np.zeros((*scores[0].shape[:-1], self.model.size))
        linear = np.asarray(scores[: self.pdf.equations]) * weight
        sums = block.sums(linear.reshape(-1, len(block.rows)).T).T.reshape(*linear.shape[:-1], -1)
        total[..., : self.model.coefficient_count] = np.moveaxis(sums, 0, -2).reshape(*total.shape[:-1], -1)
        for a, score in enumerate(scores[self.pdf.equations :], self.model.coefficient_count):
            total[..., a] = (score * weight).sum(-1)
        return total

    def matrix(self, block: Block, curvature: Curvature, weight: Floats) -> Floats:
        total = np.zeros((self.model.size, self.model.size))
        for (a, b), by_row in curvature.items():
            weighted = by_row * weight
            if b < self.pdf.equations:
                part = block.gram(weighted)
            else:
                part = (
                    block.sums(weighted)[:, None] if a < self.pdf.equations else np.array([[weighted.sum()]])
                )
            total[self._place(a), self._place(b)] = part
            total[self._place(b), self._place(a)] = part.T
        return total

    def information(self, block: Block, terms: Terms, expected: bool) -> Floats:
        curvature, shared, count = terms.curvature(expected), terms.shared, self.model.coefficient_count
        if shared is None:
            return self.matrix(block, curvature, block.rows.weight)
        # Rows with the same predictors add the same. Near a separation, most would add only rounding.
        keys = block.fingerprints() + 1j * shared[0]  # groups can give them other shares
        _, first, alike = np.unique(keys, return_index=True, return_inverse=True)
        weight = totals_by(alike, block.rows.weight * (np.abs(terms.scores).max(axis=0) > 1e-15), len(first))
        if 0 < np.count_nonzero(weight) < 0.8 * len(block.rows):
            live = first[weight > 0]
            block = Block(block.coding, replace(block.rows[live], weight=weight[weight > 0]))
            curvature, shared = {pair: each[live] for pair, each in curvature.items()}, shared[:, live]
        total = self.matrix(block, curvature, block.rows.weight)
        # The margin outweighs what rounding can leave of the difference when a share nears 1.
        total[np.diag_indices(count)] *= 1 + 1e-14
        total[:count, :count] -= block.stacked_gram(shared * np.sqrt(block.rows.weight))
        return total

    def by_unit(self, block: Block, scores: Sequence[Floats] | Floats, units: Ints) -> Floats:
        """Each unit's score, from its rows' (..., rows), as (..., units, parameters). Units count from 0."""
        length, count = len(units), int(units.max()) + 1
        layers = scores[0].size // length
        targets = (units[:, None] + count * np.arange(layers)).ravel()
        total = np.zeros((layers * count, self.model.size))
        for a, score in enumerate(scores):
            weighted = (score * block.rows.weight).reshape(layers, length).T.ravel()
            if a < self.pdf.equations:
                members = sparse.csr_array((weighted, targets, layers * np.arange(length + 1)))
                total[:, self._place(a)] = block.sums(members).T
            else:
                total[:, self._place(a)] = np.bincount(targets, weighted)[:, None]
        return total.reshape(*scores[0].shape[:-1], count, -1)

    def by_group(self, block: Block, scores: Sequence[Floats] | Floats) -> Floats:
        return self.by_unit(block, scores, block.rows.group - block.rows.group[0])

    def unit_scores(self, block: Block, params: Floats, units: Ints) -> Floats:
        return self.by_unit(block, self.terms(block, params).scores, units)

    def search(self, free: Bools) -> Search:
        model, count = self.model, len(self.rows)
        return Search(
            free=free,
            bounds=model.bounds,
            unit=model.over_parameters(np.full(model.coding.width, self.pdf.unit), 1.0),
            cautious=np.arange(model.size) >= model.coefficient_count + self.pdf.thresholds,
            # The last step is always taken, so with many rows it can start further out.
            tolerance=float(np.clip(1e-16 * count**2, 1e-11, 1e-2)),
            level=max(1e-9, 1e-12 * count),
            exact=self.pdf.is_quadratic and not free[model.coefficient_count :].any(),
            probe=self.slopes if self.pdf.equations > 2 else None,
        )
