"""The design matrix, a block of rows at a time. Every pass over the rows goes through `Blocks`."""

from collections.abc import Callable, Iterator
from functools import cached_property, reduce
from itertools import pairwise
from typing import Any, TypeVar

import numpy as np
from scipy import sparse

from glmconsult.arrays import Floats
from glmconsult.design.coding import Coding
from glmconsult.design.rows import Rows
from glmconsult.threads import in_parallel

Result = TypeVar("Result")
BLOCK_CELLS = 500_000
KEPT_CELLS = 4_000_000  # a matrix up to this size is built once


class DenseBlock:
    def __init__(self, coding: Coding, rows: Rows, cut: slice = slice(None)) -> None:
        self.coding, self.rows, self.cut = coding, rows[cut], cut

    @cached_property
    def matrix(self) -> Any:
        length = len(self.rows)
        # Each term writes its "no column" rows to the slot before its own, so later terms go first.
        columns = np.zeros((self.coding.width, length))
        each_row = np.arange(length)
        for own, place, value in reversed(list(self.coding.entries(self.rows))):
            if place is None:
                columns[own.start] = value
            else:
                columns.reshape(-1)[(place + own.start) * length + each_row] = value
                columns[own.start - 1] = 0
        return columns.T

    def linear(self, coefficients: Floats) -> Floats:
        return np.ascontiguousarray((self.matrix @ coefficients.T).T)

    def sums(self, weights: Floats) -> Floats:
        return self.matrix.T @ weights

    def gram(self, weights: Floats) -> Floats:
        if weights.min() < 0:
            return (self.matrix.T * weights) @ self.matrix
        # A matrix times its own transpose takes half the work.
        rooted = self.matrix.T * np.sqrt(weights)
        return rooted @ rooted.T

    def stacked_gram(self, scales: Floats) -> Floats:
        """Of copies of the matrix side by side, each with its rows scaled by one row of `scales`."""
        stacked = (scales[:, None] * self.matrix.T).reshape(-1, len(self.rows))
        return stacked @ stacked.T

    def quadratic(self, inner: Floats) -> Floats:
        """x'·inner·x for each row x."""
        return np.einsum("ij,ij->j", inner @ self.matrix.T, self.matrix.T)


class SparseBlock(DenseBlock):
    """For factors of many levels, whose columns are nearly all zero."""

    @cached_property
    def _entries(self) -> tuple[np.ndarray, Floats]:
        shape = (len(self.rows), self.coding.entries_a_row)
        columns, values = np.empty(shape, np.int32), np.empty(shape)
        for entry, (own, place, value) in enumerate(self.coding.entries(self.rows)):
            columns[:, entry] = own.start if place is None else own.start + np.maximum(place, 0)
            values[:, entry] = value if place is None else value * (place >= 0)
        return columns, values

    def _weighted(self, weights: Floats | None) -> Any:
        columns, values = self._entries
        starts = np.arange(0, values.size + 1, values.shape[1], dtype=np.int32)
        data = values if weights is None else values * weights[:, None]
        return sparse.csr_array((data.ravel(), columns.ravel(), starts), (len(values), self.coding.width))

    @cached_property
    def matrix(self) -> Any:
        return self._weighted(None)

    def gram(self, weights: Floats) -> Floats:
        return (self.matrix.T.tocsr() @ self._weighted(weights)).toarray()

    def stacked_gram(self, scales: Floats) -> Floats:
        stacked = sparse.hstack([self._weighted(each) for each in scales], format="csr")
        return (stacked.T.tocsr() @ stacked).toarray()

    def quadratic(self, inner: Floats) -> Floats:
        columns, values = self._entries
        total = np.zeros(len(values))
        for column, value in zip(columns.T, values.T, strict=True):
            total += value * np.einsum("ij,ij->i", inner[column[:, None], columns], values)
        return total


Block = DenseBlock


def _is_sparse(coding: Coding, rows: Rows) -> bool:
    return coding.width > 16 * coding.entries_a_row and len(rows) * coding.width > 200_000


def block_of(coding: Coding, rows: Rows) -> Block:
    return (SparseBlock if _is_sparse(coding, rows) else DenseBlock)(coding, rows)


class Blocks:
    def __init__(
        self, coding: Coding, rows: Rows, depth: int | None = None, whole_groups: bool = False
    ) -> None:
        """`depth` is how many numbers the work holds for each row; by default, a row of the matrix."""
        self.coding, self.rows = coding, rows
        is_sparse = _is_sparse(coding, rows)
        self._kind = SparseBlock if is_sparse else DenseBlock
        depth = depth or coding.width
        # A block should fit the cache, yet be long enough to repay the square matrix that it returns.
        shortest = (
            100_000 * coding.width // max(depth, coding.width)
            if is_sparse
            else min(4096, KEPT_CELLS // depth)
        )
        starts = np.arange(0, len(rows), int(np.clip(BLOCK_CELLS // depth, max(shortest, 64), 131_072)))
        if whole_groups:
            firsts = rows.group_starts()
            starts = np.unique(firsts[np.searchsorted(firsts, starts, side="right") - 1])
        self._cuts = [slice(start, stop) for start, stop in pairwise([*starts, len(rows)])]
        cells = len(rows) * (coding.entries_a_row if is_sparse else coding.width)
        self._kept = [self._kind(coding, rows, cut) for cut in self._cuts] if cells <= KEPT_CELLS else None

    def each(self, work: Callable[[Block], Result]) -> Iterator[Result]:
        def run(number: int) -> Result:
            with np.errstate(all="ignore"):
                if self._kept:
                    return work(self._kept[number])
                return work(self._kind(self.coding, self.rows, self._cuts[number]))

        return in_parallel(run, range(len(self._cuts)))

    def total(self, work: Callable[[Block], tuple[Any, ...]]) -> tuple[Any, ...]:
        return reduce(lambda a, b: tuple(x + y for x, y in zip(a, b, strict=True)), self.each(work))

    def joined(self, work: Callable[[Block], np.ndarray]) -> np.ndarray:
        return np.concatenate(list(self.each(work)), axis=-1)

    def gram(self) -> Floats:
        return self.total(lambda block: (block.gram(block.rows.weight),))[0]
