"""The groups' effects eliminated from a weighted least-squares problem, block by block.

With Ψ = root·root′ for each group, the rows have the covariance V = W⁻¹ + ZΨZ′, and the effects given the
rows have T = (Z′WZ + Ψ⁻¹)⁻¹. Neither is ever formed, so memory follows the rows.
"""

from collections.abc import Iterator
from functools import cached_property
from itertools import product
from typing import Any

import numpy as np
from scipy import linalg, sparse

from glmconsult.algebra import inverse_from
from glmconsult.arrays import Floats
from glmconsult.fitting.mixed.layout import Gram, by_blocks, dense
from glmconsult.models.grouping import GroupEffects

CHUNK_CELLS = 250_000
LEAST_SPREAD = 1e-6  # in SDs of a row; too small to show, yet it lets the root be inverted


class Elimination:
    def __init__(self, gram: Gram, root: Floats) -> None:
        """Raises LinAlgError where negative weights outweigh the groups' own spread."""
        self.gram, self.layout, layout = gram, gram.layout, gram.layout
        least = LEAST_SPREAD / np.sqrt(np.abs(gram.weights).mean())
        self.root = root + np.diag(least * (np.abs(np.diag(root)) < least / 2))
        block_root = self._spread_out(layout.in_blocks, layout.depth)
        lower = np.linalg.cholesky(block_root.T @ gram.blocks @ block_root + np.eye(layout.depth))
        pivots = np.diagonal(lower, 0, 1, 2)
        half = (1 / lower if layout.depth == 1 else np.linalg.inv(lower)) @ block_root.T
        self._of_blocks = half.swapaxes(1, 2) @ half  # T within the blocks, were the rest known
        self._carried = by_blocks(self._of_blocks, gram.between)
        self.log_determinant = 2 * float(np.log(pivots).sum())  # of V·W
        if layout.rest:
            self._rest_root = sparse.csr_array(self._spread_out(layout.in_rest, layout.rest))
            self._rooted = self._rest_root.T @ dense(gram.rest - gram.between.T @ self._carried)
            system = self._rest_root.T @ self._rooted.T
            system[np.diag_indices(layout.rest)] += 1
            self._factor = linalg.cholesky(system.T, lower=True, overwrite_a=True, check_finite=False)
            self.log_determinant += 2 * float(np.log(np.diag(self._factor)).sum())

    def _spread_out(self, strands: list[int], size: int) -> Floats:
        """The root of one block, or of the rest."""
        found, layout = np.zeros((size, size)), self.layout
        for a, b in layout.grouping.entries:
            if a in strands:
                at = [layout.places[each] for each in (a, b)]
                found[
                    tuple(each % size if each[0] < layout.split else each - layout.split for each in at)
                ] = self.root[a, b]
        return found

    def _left_for_rest(self, right: Any) -> Floats:
        split = self.layout.split
        return dense(self._rest_root.T @ (right[split:] - self._carried.T @ right[:split]))

    def solve(self, right: Floats) -> Floats:
        """T times a vector or a matrix."""
        first = by_blocks(self._of_blocks, right[: self.layout.split])
        if not self.layout.rest:
            return first
        second = self._rest_root @ linalg.cho_solve(
            (self._factor, True), self._left_for_rest(right), check_finite=False
        )
        return np.concatenate([first - self._carried @ second, second])

    def sandwich(self, columns: Any) -> Floats:
        """N′TN for a sparse N of a few hundred columns."""
        first = columns[: self.layout.split]
        found = dense(first.T @ by_blocks(self._of_blocks, first))
        if self.layout.rest:
            half = linalg.solve_triangular(
                self._factor, self._left_for_rest(columns), lower=True, check_finite=False
            )
            found += half.T @ half
        return found

    def doubts_at(self, matrix: Any) -> Floats:
        """As `doubts`, for the Z of other rows."""
        split, length = self.layout.split, CHUNK_CELLS // max(self.layout.rest, 1)
        first = matrix[:, :split]
        found = (by_blocks(self._of_blocks, first.T.tocsr()).T * first).sum(axis=1)
        for start in range(0, len(found) * bool(self.layout.rest), length):
            own = slice(start, start + length)
            left = matrix[own, split:] - first[own] @ self._carried
            found[own] += (dense(left) * (left @ self._of_rest)).sum(axis=1)
        return found

    @cached_property
    def _inverse(self) -> Floats:
        """Of the dense system."""
        return inverse_from(self._factor)

    @cached_property
    def _of_rest(self) -> Floats:
        """T within the rest."""
        return self._rest_root @ (self._rest_root @ self._inverse).T if self.layout.rest else np.zeros((0, 0))

    def _chunks(self) -> Iterator[tuple[slice, Floats, Floats]]:
        """Some blocks at a time: their part of Z′WZ with the rest, and that times the rest's T."""
        depth, rest = self.layout.depth, self.layout.rest
        length = max(CHUNK_CELLS // (depth * rest), 1)
        for start in range(0, self.layout.blocks, length):
            between = self.gram.between[start * depth : (start + length) * depth]
            both = (dense(each).reshape(-1, depth, rest) for each in (between, between @ self._of_rest))
            yield slice(start, start + length), next(both), next(both)

    @cached_property
    def _through_rest(self) -> tuple[Floats, Floats]:
        """What the rest explains of each block's gram; and for each row, the covariance of its two parts."""
        layout, split = self.layout, self.layout.split
        explained, shared = np.zeros_like(self.gram.blocks), np.zeros(layout.values.shape[1])
        if not layout.rest:
            return explained, shared
        for own, between, solved in self._chunks():
            explained[own] = solved @ between.swapaxes(1, 2)
            rows = layout.rows_in(own)
            for a, b in product(layout.in_blocks, layout.in_rest):
                block, slot = np.divmod(layout.columns[a][rows], layout.depth)
                pairs = (
                    self._of_blocks[block, slot]
                    * solved[block - own.start, :, layout.columns[b][rows] - split]
                )
                shared[rows] -= layout.values[a, rows] * layout.values[b, rows] * pairs.sum(axis=1)
        return explained, shared

    @cached_property
    def _within_blocks(self) -> Floats:
        return self._of_blocks + self._of_blocks @ self._through_rest[0] @ self._of_blocks

    def _entries(self, of_blocks: Floats, left: np.ndarray, right: np.ndarray) -> Floats:
        """At places that lie both in one block, or both in the rest."""
        depth, split = self.layout.depth, self.layout.split
        if left.flat[0] < split:
            return of_blocks.reshape(-1, depth)[left, right % depth if depth > 1 else 0]
        return self._of_rest[left - split, right - split]

    @cached_property
    def firmness(self) -> Floats:
        """The derivative of the log determinant by Ψ, which is each group's Z′V⁻¹Z, summed."""
        layout, blocks = self.layout, self.gram.blocks
        kept = np.eye(layout.depth) - blocks @ self._of_blocks
        of_blocks = kept @ (blocks - self._through_rest[0] @ kept.swapaxes(1, 2))
        found = np.zeros_like(self.root)
        for part in layout.leading:
            places = layout.places_of(part)
            found[part.strands, part.strands] = self._entries(
                of_blocks, places[:, :, None], places[:, None]
            ).sum(0)
        for part in layout.others:
            places, own = layout.places_of(part) - layout.split, (part.strands, part.strands)
            rows, shape = slice(places[0, 0], places[-1, -1] + 1), (*places.shape, -1)
            # The root's transpose times the sum is at hand, where the sum itself would take another product.
            rooted = np.einsum(
                "gak,gbk->ab", self._inverse[rows].reshape(shape), self._rooted.T[rows].reshape(shape)
            )
            found[own] = linalg.solve_triangular(self.root[own].T, rooted, check_finite=False)
        return (found + found.T) / 2

    @cached_property
    def doubts(self) -> Floats:
        """The diagonal of ZTZ′: the variance of what its groups add to each row."""
        layout, found = self.layout, 2 * self._through_rest[1]
        for strands in (layout.in_blocks, layout.in_rest):
            for a, b in product(strands, repeat=2):
                if a <= b:
                    covariance = self._entries(self._within_blocks, layout.columns[a], layout.columns[b])
                    found += covariance * layout.values[a] * layout.values[b] * (1 + (a < b))
        return found

    def group_effects(self, effects: Floats, dispersion: float = 1) -> GroupEffects:
        layout, position = self.layout, self.layout.model.rows.position
        by_position = np.zeros(position.max() + 1)
        by_position[position] = dispersion * self.doubts
        places = map(layout.places_of, layout.grouping.parts)
        return GroupEffects(
            grouping=layout.grouping,
            modes=[effects[own][None] for own in layout.places],
            covariances=[
                dispersion * self._entries(self._within_blocks, own[:, :, None], own[:, None])[None]
                for own in places
            ],
            doubt=lambda rows: by_position[rows.position],
        )

    def through_rows(self, sums: Floats) -> Floats:
        """From Z′Wx to Z′V⁻¹x."""
        return sums - self.gram.times(self.solve(sums))

    def moves(self, pulls: Floats) -> Floats:
        """The change of Ψ with each spread, times `pulls`, as (size, spreads)."""
        changes = self.layout.grouping.axes @ self.root.T
        return np.transpose([self.layout.mixed(change + change.T, pulls) for change in changes])

    def steering(self, moves: Floats, by_variance: Floats) -> Floats:
        """Near the information about the spreads, and never negative: Gilmour's average information.

        At a variance of zero that vanishes, and the likelihood's slope `by_variance` gives the curvature.
        """
        axes, (sizes, directions) = self.layout.grouping.axes, np.linalg.eigh(by_variance)
        downhill = directions * np.maximum(-sizes, 0) @ directions.T
        bend = 2 * np.einsum("iab,ac,jcb->ij", axes, downhill, axes)
        return moves.T @ self.through_rows(self.gram.times(moves)) / 2 + bend
