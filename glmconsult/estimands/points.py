"""What a prediction is averaged over: the rows themselves, or a few points that stand for them."""

from collections.abc import Callable, Sequence
from functools import cache, cached_property, reduce
from typing import NamedTuple

import numpy as np

from glmconsult.arrays import Floats, Ints, totals_by
from glmconsult.design.blocks import Block
from glmconsult.design.rows import Rows
from glmconsult.design.terms import Term
from glmconsult.fitting.fit import Fit
from glmconsult.models.links import IDENTITY

# Rows with nearly the same linear predictor are joined. The error is about 1e-6.
BIN_WIDTH, HALF_BINS = 0.005, 10_000


class Points(NamedTuple):
    rows: Rows  # or one, whose change stands for that of every bin
    rest: Floats  # the linear predictor without the terms that change
    size: Floats
    sums: Callable[[Floats], Floats]  # of the columns behind `rest`: (k, points) to (k, width)


class Population:
    """The rows of a fit, as points at which some `terms` can be changed."""

    def __init__(self, fit: Fit, rows: Rows) -> None:
        self.model, self.coding, self.rows = fit.model, fit.model.coding, rows
        self.coefficients = fit.model.split(fit.params)[0]

    @cached_property
    def eta(self) -> Floats:
        """Of every row as it is, per unit of exposure and for a typical group."""
        return self.coding.predicted(self.rows, self.coefficients)

    def own(self, rows: Rows, terms: Sequence[Term]) -> Floats:
        return self.coding.linear(rows, self.coefficients, terms)

    def of_block(self, block: Block, eta: Floats, terms: Sequence[Term]) -> Points:
        rows, kept = block.rows, ~self.coding.columns_of(terms)
        return Points(
            rows, eta - self.own(rows, terms), rows.size, lambda pulls: block.sums(pulls.T).T * kept
        )

    @cached_property
    def _column_means(self) -> Floats:
        rows = self.rows
        totals = rows.in_pieces(lambda cut: self.coding.column_sums(rows[cut], np.array(rows[cut].size)))
        return reduce(np.add, totals) / rows.size.sum()

    def as_one(self, terms: Sequence[Term]) -> Points:
        """Exact under the identity link, and where no other term is left."""
        means = self._column_means * ~self.coding.columns_of(terms)
        rest, size = self.coefficients @ means[:, None], self.rows.size.sum(keepdims=True)
        return Points(self.rows[:1], rest, size, lambda pulls: pulls * means)

    def in_bins(self, terms: Sequence[Term]) -> Points | None:
        """For a model of one equation. None where the rows lie too far apart."""
        if self.model.response_link is IDENTITY:
            return self.as_one(terms)
        rows, eta, count = self.rows, self.eta[0], 2 * HALF_BINS + 1
        others, kept = (
            [term for term in self.coding.terms if term not in terms],
            ~self.coding.columns_of(terms),
        )
        first = HALF_BINS - np.rint((eta[0] - self.own(rows[:1], terms)[0, 0]) / BIN_WIDTH)

        def binned(cut: slice) -> tuple[Rows, Ints, Floats]:
            rest = eta[cut] - self.own(some := rows[cut], terms)[0]
            return some, (rest * (1 / BIN_WIDTH) + first).clip(0, count - 1).astype(np.intp), rest

        def tally(cut: slice) -> np.ndarray:
            some, bins, rest = binned(cut)
            return np.array([totals_by(bins, each, count) for each in (some.size, some.size * rest)])

        totals, centres = reduce(np.add, rows.in_pieces(tally))
        if totals[0] or totals[-1]:
            return None
        filled = totals > 0
        places = filled.cumsum() - 1

        def column_totals(cut: slice) -> Floats:
            some, bins, _ = binned(cut)
            return self.coding.sums_by(some, np.array(some.size), places[bins], places[-1] + 1, others)

        means = cache(lambda: reduce(np.add, rows.in_pieces(column_totals))[:, kept] / totals[filled, None])

        def sums(pulls: Floats) -> Floats:
            found = np.zeros((len(pulls), self.coding.width))
            found[:, kept] = pulls @ means()
            return found

        return Points(rows[:1], centres[None, filled] / totals[filled], totals[filled], sums)
