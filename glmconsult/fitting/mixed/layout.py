"""Where each group's effects stand in one vector, and the sparse matrix Z that carries them to the rows.

One group term leads. Its effects, with those of the terms nested in it, fill a small block for each of its
groups, and no row touches two blocks. The other terms make up the rest, which is solved as one dense system.
"""

from collections.abc import Sequence
from functools import cached_property, reduce
from itertools import combinations_with_replacement
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from glmconsult.arrays import Floats, Ints, one_of_each, varies_within
from glmconsult.design.rows import Rows
from glmconsult.errors import DataError
from glmconsult.models.grouping import NEW, Varying
from glmconsult.models.model import Model

MAX_CELLS = 8000**2  # of the blocks and the dense rest together


class Plan(NamedTuple):
    blocks: int
    depth: int  # the effects in a block
    rest: int
    homes: dict[str, Ints]  # for each term in the blocks, the block of each of its groups

    @property
    def work(self) -> float:
        """About the multiplications in one elimination. Small blocks run far below a large matrix's speed."""
        return 30.0 * self.blocks * self.depth**2 * (self.depth + self.rest / 30) + float(self.rest) ** 3


def plan_of(model: Model) -> Plan:
    """The cheapest choice of the leading term."""
    parts, groups, plans = model.grouping.parts, model.rows.groups, []
    for lead in parts:
        nested = (part for part in parts if not varies_within(groups[lead.name], groups[part.name]))
        found = ((part, one_of_each(groups[lead.name], groups[part.name])) for part in nested)
        depths = [(int(np.bincount(home).max()), part, home) for part, home in found]
        homes, depth, rest = {}, 0, sum(part.count for part in model.grouping.owners)
        for most, part, home in sorted(depths, key=lambda each: each[0]):
            homes[part.name] = home
            depth, rest = depth + most * part.coding.width, rest - part.count * part.coding.width
            plans.append(Plan(lead.count, depth, rest, dict(homes)))
    return min(plans, key=lambda plan: plan.work)


class Layout:
    def __init__(self, model: Model) -> None:
        self.model, self.grouping, plan = model, model.grouping, plan_of(model)
        self.blocks, self.depth, self.rest = plan[:3]
        if self.blocks * self.depth**2 + self.rest**2 > max(MAX_CELLS, 50 * len(model.rows)):
            raise DataError(
                f"Besides the largest, the group terms have {max(self.rest, self.depth):,} effects that "
                f"must be solved together, past the limit of {MAX_CELLS**0.5:,.0f}.",
                "Leave out a slope or a group term, or keep fewer groups with --where.",
            )
        self.split = self.blocks * self.depth  # where the rest begins
        self.size = self.split + self.rest
        self.leading = [part for part in self.grouping.parts if part.name in plan.homes]
        self.others = [part for part in self.grouping.parts if part.name not in plan.homes]
        self.places = self._places(plan)
        self.values = self.grouping.values(model.rows)
        self.columns = [
            own[codes] for own, codes in zip(self.places, self.grouping.codes(model.rows), strict=True)
        ]
        self.matrix = self.matrix_of(self.values, self.columns)
        self.in_blocks = [a for a, part in enumerate(self.grouping.owners) if part.name in plan.homes]
        self.in_rest = [a for a in range(self.grouping.width) if a not in self.in_blocks]

    def _places(self, plan: Plan) -> list[Ints]:
        """For each strand, where its groups' effects stand. A group's effects are neighbours."""
        places, slot, end = list[Ints](), 0, self.split
        for part in self.grouping.parts:
            width = part.coding.width
            if (home := plan.homes.get(part.name)) is None:
                first, end = end + width * np.arange(part.count), end + width * part.count
            else:
                order, rank = np.argsort(home, kind="stable"), np.empty(part.count, np.intp)
                rank[order] = np.arange(part.count) - np.searchsorted(home[order], home[order])
                first, slot = home * self.depth + slot + width * rank, slot + width * (rank.max() + 1)
            places += [first + strand for strand in range(width)]
        return places

    def matrix_of(self, values: Floats, columns: Sequence[Ints]) -> Any:
        starts = np.arange(0, values.size + 1, len(values))
        entries = (values.T.ravel(), np.transpose(columns).ravel(), starts)
        return sparse.csr_array(entries, (values.shape[1], self.size))

    def matrix_for(self, rows: Rows) -> Any:
        """Z for other rows, in which a new group has no effect."""
        codes = self.grouping.codes(rows)
        columns = [own[each] for own, each in zip(self.places, codes, strict=True)]
        return self.matrix_of(self.grouping.values(rows) * np.not_equal(codes, NEW), columns)

    def at_rows(self, which: slice | Ints, effects: Floats) -> Floats:
        """Some rows of Z times a matrix."""
        strands = zip(self.values, self.columns, strict=True)
        return reduce(np.add, (values[which, None] * effects[columns[which]] for values, columns in strands))

    def places_of(self, part: Varying) -> Ints:
        """As (groups, strands)."""
        return np.transpose(self.places[part.strands])

    @cached_property
    def _sorted_rows(self) -> tuple[Ints, Ints]:
        block = self.columns[self.in_blocks[0]] // self.depth
        order = np.argsort(block, kind="stable")
        return order, block[order]

    def rows_in(self, blocks: slice) -> Ints:
        order, block = self._sorted_rows
        return order[slice(*np.searchsorted(block, [blocks.start, blocks.stop]))]

    def mixed(self, matrix: Floats, effects: Floats) -> Floats:
        """Each group's effects times a matrix over the strands: (size, ...) to the same."""
        found = np.zeros_like(effects)
        for a, b in zip(*np.nonzero(matrix), strict=True):
            found[self.places[a]] += matrix[a, b] * effects[self.places[b]]
        return found

    def paired(self, left: Floats, right: Floats) -> Floats:
        """The groups' outer products of their effects, summed and made symmetric: (strands, strands)."""
        found = np.zeros((self.grouping.width,) * 2)
        for part in self.grouping.parts:
            first, second = (
                each[self.places_of(part).T].reshape(part.coding.width, -1) for each in (left, right)
            )
            found[part.strands, part.strands] = first @ second.T
        return (found + found.T) / 2

    def coefficient_sums(self, weights: Floats) -> Floats:
        """Z′WX, as (size, columns), with no matrix X."""
        coding, rows = self.model.coding, self.model.rows
        found = np.zeros((self.size, coding.width))
        for own, codes, value in zip(self.places, self.grouping.codes(rows), self.values, strict=True):
            found[own] = coding.sums_by(rows, weights * value, codes, len(own))
        return found


class Gram:
    """Z′WZ: within each block, between the blocks and the rest, and within the rest."""

    def __init__(self, layout: Layout, weights: Floats) -> None:
        self.layout, self.weights = layout, weights
        depth, split, columns = layout.depth, layout.split, layout.columns
        half = np.zeros(split * depth)
        for a, b in combinations_with_replacement(layout.in_blocks, 2):
            products = weights * layout.values[a] * layout.values[b] * (0.5 if a == b else 1)
            half += np.bincount(
                columns[a] * depth + columns[b] % depth if depth > 1 else columns[a], products, len(half)
            )
        self.blocks = half.reshape(-1, depth, depth) + half.reshape(-1, depth, depth).swapaxes(1, 2)
        self.between: Any = np.zeros((split, 0))
        self.rest: Any = np.zeros((0, 0))
        if layout.rest:
            weighted = layout.matrix_of(
                layout.values[layout.in_rest] * weights, [columns[a] for a in layout.in_rest]
            )
            both = (layout.matrix.T @ weighted).tocsr()[:, split:]
            is_full = split * layout.rest < 10 * both.nnz + 20_000
            self.between, self.rest = both[:split].toarray() if is_full else both[:split], both[split:]

    def times(self, effects: Floats) -> Floats:
        first, second = np.split(effects, [self.layout.split])
        upper = by_blocks(self.blocks, first) + self.between @ second
        return np.concatenate([upper, self.between.T @ first + self.rest @ second])


def by_blocks(blocks: Floats, right: Any) -> Any:
    """A block-diagonal matrix times a vector, a matrix or a sparse matrix."""
    count, depth, _ = blocks.shape
    if sparse.issparse(right):
        return sparse.bsr_array((blocks, np.arange(count), np.arange(count + 1))).tocsr() @ right
    stacked = right.reshape(count, depth, right.size // len(right))
    return (blocks * stacked if depth == 1 else blocks @ stacked).reshape(right.shape)


def dense(matrix: Any) -> Floats:
    return matrix.toarray() if sparse.issparse(matrix) else matrix
