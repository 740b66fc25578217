"""The one statsmodels model behind every cell: likelihood, score and Hessian summed over blocks of rows."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from scipy import sparse
from statsmodels.base.model import LikelihoodModel

from glmconsult.arrays import Bools, Floats
from glmconsult.design.blocks import Block, Blocks
from glmconsult.design.rows import Rows
from glmconsult.fitting.newton import Peak, Search, Sums, climb
from glmconsult.models.model import Model
from glmconsult.models.pdfs.base import Curvature, Terms


class Likelihood(LikelihoodModel):
    def __init__(self, model: Model, rows: Rows | None = None) -> None:
        # The rows stay with us: statsmodels would copy them and spend seconds on a rank check.
        super().__init__(np.zeros(1))
        self.model, self.pdf = model, model.pdf
        self.rows = model.rows if rows is None else rows
        self.blocks = self._blocks()

    def _blocks(self) -> Blocks:
        return Blocks(
            self.model.coding, self.rows, depth=max(self.model.coefficient_count, 8) + 4 * self.pdf.thresholds
        )

    def loglike(self, params: Floats) -> float:
        return self.sums(params).value

    def score(self, params: Floats) -> Floats:
        return self.sums(params).score

    def hessian(self, params: Floats) -> Floats:
        return -self.sums(params).information

    def eta(self, block: Block, params: Floats) -> Floats:
        coefficients = self.model.split(params)[0]
        linear = block.linear(coefficients.reshape(-1, coefficients.shape[-1]))
        return linear.reshape(*coefficients.shape[:-1], -1) + block.rows.offset

    def terms(self, block: Block, params: Floats) -> Terms:
        return self.pdf.terms(block.rows, self.eta(block, params), self.model.split(params)[1])

    def sums(self, params: Floats, expected: bool = False) -> Sums:
        return Sums(*self.blocks.total(lambda block: self.block_sums(block, params, expected)))

    def block_sums(self, block: Block, params: Floats, expected: bool) -> Sums:
        terms, weight = self.terms(block, params), block.rows.weight
        return Sums(
            float((weight * terms.log_likelihood).sum()),
            self.vector(block, terms.scores, weight),
            self.information(block, terms, expected),
        )

    def slopes(self, params: Floats, blocks: Blocks | None = None) -> tuple[Floats, Floats]:
        """The value and the score alone, for one vector of parameters or a stack of them."""

        def work(block: Block) -> tuple[Floats, Floats]:
            terms, weight = self.terms(block, params), block.rows.weight
            return (terms.log_likelihood * weight).sum(axis=-1), self.vector(block, terms.scores, weight)

        value, score = (blocks or self.blocks).total(work)
        return value, score

    def _place(self, coordinate: int) -> slice:
        """The parameters behind a linear predictor or a shape parameter."""
        width, beyond = self.model.coding.width, coordinate - self.pdf.equations
        if beyond < 0:
            return slice(coordinate * width, (coordinate + 1) * width)
        return slice(self.model.coefficient_count + beyond, self.model.coefficient_count + beyond + 1)

    def vector(self, block: Block, scores: Sequence[Floats], weight: Floats) -> Floats:
        """The chain rule from each row's derivatives to the parameters'."""
        total = np.zeros((*scores[0].shape[:-1], self.model.size))
        for a, score in enumerate(scores):
            weighted = score * weight
            is_linear = a < self.pdf.equations
            total[..., self._place(a)] = (
                block.sums(weighted.T).T if is_linear else weighted.sum(-1)[..., None]
            )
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
        total = self.matrix(block, terms.curvature(expected), block.rows.weight)
        count = self.model.coefficient_count
        if terms.shared is not None:
            total[:count, :count] -= block.stacked_gram(terms.shared * np.sqrt(block.rows.weight))
        return total

    def by_group(self, block: Block, scores: Sequence[Floats]) -> Floats:
        """Each group's score, from its rows' (..., rows), as (..., groups, parameters)."""
        rows, starts = block.rows, block.rows.group_starts()
        layers = scores[0].size // len(rows)
        ends = np.append((starts + len(rows) * np.arange(layers)[:, None]).ravel(), scores[0].size)
        total = np.zeros((layers * len(starts), self.model.size))
        for a, score in enumerate(scores):
            weighted = (score * rows.weight).ravel()
            if a < self.pdf.equations:
                summing = sparse.csr_array((weighted, np.tile(np.arange(len(rows)), layers), ends))
                part = summing @ block.matrix
                total[:, self._place(a)] = part.toarray() if sparse.issparse(part) else part
            else:
                total[:, self._place(a)] = np.add.reduceat(weighted, ends[:-1])[:, None]
        return total.reshape(*scores[0].shape[:-1], len(starts), -1)

    def group_scores(self, block: Block, params: Floats) -> Floats:
        return self.by_group(block, self.terms(block, params).scores)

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
        )

    def maximise(self, start: Floats, free: Bools, **changes: Any) -> Peak:
        def damped_newton(*_: Any, **__: Any) -> tuple[Floats, dict[str, Any]]:
            peak = climb(self.sums, start, replace(self.search(free), **changes))
            return peak.params, {"converged": peak.converged, "peak": peak}

        results = self.fit(
            start,
            method="damped",
            extra_fit_funcs={"damped": damped_newton},
            skip_hessian=True,
            warn_convergence=False,
            disp=False,
        )
        return results.mle_retvals["peak"]
