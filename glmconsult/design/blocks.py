"""The design matrix, a block of rows at a time. Every pass over the rows goes through `Blocks`."""

from collections.abc import Callable, Iterator, Sequence
from copy import copy
from functools import cache, partial, reduce
from itertools import combinations_with_replacement, pairwise
from typing import Any, NamedTuple, TypeVar

import numpy as np
from scipy import sparse

from glmconsult.arrays import Floats, Ints, totals_by
from glmconsult.design.coding import Coding, Entry
from glmconsult.design.rows import Rows
from glmconsult.design.terms import Term
from glmconsult.threads import in_parallel, libraries

Result = TypeVar("Result")
BLOCK_CELLS = 1_500_000
KEPT_CELLS = 4_000_000  # a matrix up to this size is built once
SMALL_CELLS = 200_000  # and one up to this size in full


class Parts(NamedTuple):
    """A matrix as the columns that are held in full, and those that are nearly all zero."""

    places: Ints | slice  # of the full ones
    full: Floats  # (columns, rows)
    entries: list[Entry]  # the others
    sparse: Any = None  # the same, at their places among all the columns


def _sparse_terms(coding: Coding, rows: Rows, copies: int = 1) -> list[Term]:
    """Each pair of them costs a pass over the rows, so the more there are, the wider each must be."""
    if len(rows) * coding.width * copies <= SMALL_CELLS:
        return []
    least = max(4, sum(count for term, count in coding.entry_counts.items() if coding.factors_of(term)) / 2)
    return [t for t, own in coding.slices.items() if own.stop - own.start >= least * coding.entry_counts[t]]


def matrix_of(coding: Coding, rows: Rows, without: Sequence[Term] = ()) -> Floats:
    full, start = np.empty((np.count_nonzero(~coding.columns_of(without)), len(rows))), 0
    for columns, place, value in coding.entries(rows, [t for t in coding.terms if t not in without]):
        own = full[start : (start := start + columns.stop - columns.start)]
        own[:] = value if place is None else (place == np.arange(len(own))[:, None]) * value
    return full.T


def _parts(coding: Coding, rows: Rows, sparse_terms: list[Term]) -> Parts:
    full, length = matrix_of(coding, rows, sparse_terms).T, len(rows)
    if not (entries := list(coding.entries(rows, sparse_terms))):
        return Parts(slice(None), full, entries)
    at, values = np.empty((length, len(entries)), np.int32), np.empty((length, len(entries)))
    for number, (columns, place, value) in enumerate(entries):
        # A row at a reference level has no column, and puts a zero in the one before.
        at[:, number], values[:, number] = place + columns.start, value * (place >= 0)
    starts = np.arange(0, values.size + 1, len(entries), dtype=np.int32)
    matrix = sparse.csr_array((values.ravel(), at.ravel(), starts), (length, coding.width))
    return Parts(np.flatnonzero(~coding.columns_of(sparse_terms)), full, entries, matrix)


class Block:
    def __init__(self, coding: Coding, rows: Rows, cut: slice = slice(None)) -> None:
        self.coding, self.rows, self.cut = coding, rows[cut], cut
        # Before Python 3.12, a cached_property would let only one thread at a time build its matrix.
        self._parts = cache(partial(_parts, coding, self.rows, _sparse_terms(coding, rows)))

    def holding(self, matrix: Floats) -> "Block":
        """The same rows with other values in the columns."""
        block = copy(self)
        block._parts = cache(partial(Parts, slice(None), matrix.T, []))
        return block

    def linear(self, coefficients: Floats) -> Floats:
        """(k, width) to (k, rows)."""
        places, full, entries, matrix = self._parts()
        total = coefficients[:, places] @ full
        if entries:
            total += (matrix @ coefficients.T).T
        return total

    def fingerprints(self) -> Floats:
        """A number for each row, which only rows with the same values share."""
        return self.linear(np.random.default_rng(0).random((1, self.coding.width)))[0]

    def sums(self, weights: Any) -> Floats:
        """(rows, ...) to (width, ...). The weights may be sparse."""
        places, full, entries, matrix = self._parts()
        # Where its result is small, `@` keeps the other threads waiting, and `dot` does not.
        of_full = full @ weights if sparse.issparse(weights) else np.dot(full, weights)
        if not entries:
            return of_full
        total = (weights.T @ matrix).toarray().T if sparse.issparse(weights) else matrix.T @ weights
        total[places] = of_full
        return total

    def gram(self, weights: Floats) -> Floats:
        places, full, entries, _ = self._parts()
        if not entries and weights.min() >= 0:
            # A matrix times its own transpose takes half the work.
            rooted = full * np.sqrt(weights)
            return np.dot(rooted, rooted.T)
        total = np.zeros((self.coding.width,) * 2)
        total[:, places] = across = self.sums(np.multiply(full.T, weights[:, None], order="C"))
        total[places] = across.T
        for (a, at_a, of_a), (b, at_b, of_b) in combinations_with_replacement(entries, 2):
            at_a = np.broadcast_to(at_a, len(weights))
            slots, both = (a.stop - a.start + 1, b.stop - b.start + 1), _times(weights, of_a * of_b)
            if a == b:
                # An indicator's square is its product with the intercept.
                squares = across[a, 0] if both is weights else totals_by(at_a + 1, both, slots[0])[1:]
                np.fill_diagonal(total[a, a], squares)
            else:
                cells = totals_by(at_a * slots[1] + (at_b + (slots[1] + 1)), both, slots[0] * slots[1])
                total[a, b] = cells.reshape(slots)[1:, 1:]
                total[b, a] = total[a, b].T
        return total

    def stacked_gram(self, scales: Floats) -> Floats:
        """Of copies of the matrix side by side, each with its rows scaled by one row of `scales`."""
        count, width, coding, rows = len(scales), self.coding.width, self.coding, self.rows
        parts = self._parts()
        # A matrix that is small enough to hold in full may not be so in all its copies.
        if not parts.entries and (wide := _sparse_terms(coding, rows, count)):
            parts = _parts(coding, rows, wide)
        places, full, entries, matrix = parts
        if not entries:
            return _stacked_gram(scales, full)
        at, values = (each.reshape(len(rows), -1) for each in (matrix.indices, matrix.data))
        keys = at @ np.random.default_rng(0).random(len(entries))
        _, firsts, cells = np.unique(keys, return_index=True, return_inverse=True)
        total, held = np.zeros((count * width,) * 2), np.vstack([full, values.T])
        # One product for each pair of copies or for each cell of the factors, whichever are fewer.
        if len(firsts) > count**2 / 4:
            for a, b in combinations_with_replacement(range(count), 2):
                parted = total.reshape(count, width, count, width)
                parted[a, :, b] = parted[b, :, a] = self.gram(scales[a] * scales[b])
            return total
        for cell, pattern in enumerate(at[firsts]):
            used = held[:, own := np.flatnonzero(cells == cell)].any(axis=1)
            columns = (width * np.arange(count)[:, None] + np.r_[places, pattern][used]).ravel()
            total[np.ix_(columns, columns)] += _stacked_gram(scales[:, own], held[np.ix_(used, own)])
        return total

    def quadratic(self, inner: Floats) -> Floats:
        """x'·inner·x for each row x."""
        places, full, entries, matrix = self._parts()
        total = np.einsum("ij,ij->j", inner[places][:, places] @ full, full)
        if entries:
            total += np.einsum("ij,ji->i", matrix @ (inner[:, places] + inner[places].T), full)
            at, values = (each.reshape(len(total), -1) for each in (matrix.indices, matrix.data))
            for column, value in zip(at.T, values.T, strict=True):
                total += value * np.einsum("ij,ij->i", inner[column[:, None], at], values)
        return total


def _stacked_gram(scales: Floats, columns: Floats) -> Floats:
    stacked = (scales[:, None] * columns).reshape(-1, columns.shape[1])
    return stacked @ stacked.T


def _times(weights: Floats, value: Floats | float) -> Floats:
    return weights if isinstance(value, float) else weights * value


class Blocks:
    def __init__(self, coding: Coding, rows: Rows, depth: int = 0, whole_groups: bool = False) -> None:
        """`depth` is how many numbers the work holds for each row, besides the matrix."""
        self.coding, self.rows = coding, rows
        unfilled = (coding.slices[term] for term in _sparse_terms(coding, rows))
        held = coding.width - sum(own.stop - own.start - 2 for own in unfilled)
        # A block should fit the cache, yet be long enough to repay the square matrix that it returns.
        shortest = min(max(4096, coding.width**2 // 20), KEPT_CELLS // (held + depth))
        starts = np.arange(0, len(rows), int(np.clip(BLOCK_CELLS // (held + depth), max(shortest, 64), None)))
        if whole_groups:
            firsts = rows.group_starts()
            starts = np.unique(firsts[np.searchsorted(firsts, starts, side="right") - 1])
        self._cuts = [slice(start, stop) for start, stop in pairwise([*starts, len(rows)])]
        is_kept = len(rows) * held <= KEPT_CELLS
        self._kept = [Block(coding, rows, cut) for cut in self._cuts] if is_kept else None

    def each(self, work: Callable[[Block], Result]) -> Iterator[Result]:
        def run(number: int) -> Result:
            block = self._kept[number] if self._kept else Block(self.coding, self.rows, self._cuts[number])
            with np.errstate(all="ignore"):
                return work(block)

        # Beside several blocks at once, any threads of BLAS would only wait for each other.
        with libraries().limit(limits=1 if self._cuts[1:] else None):
            yield from in_parallel(run, range(len(self._cuts)))

    def total(self, work: Callable[[Block], tuple[Any, ...]]) -> tuple[Any, ...]:
        return reduce(lambda a, b: tuple(x + y for x, y in zip(a, b, strict=True)), self.each(work))

    def joined(self, work: Callable[[Block], np.ndarray]) -> np.ndarray:
        return np.concatenate(list(self.each(work)), axis=-1)

    def gram(self) -> Floats:
        return self.total(lambda block: (block.gram(block.rows.weight),))[0]
