"""What a model's group terms add to it: their parameters, and each group's own effects.

Every column of every group term, an intercept or a slope, is a strand, with one effect for each group. A
group's effects are `root` times standard normals. The root is lower triangular, with a block for each term,
and its entries are the model's spreads. They may have either sign, so a variance of zero or a correlation of
±1 is an ordinary point and not an edge.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import linalg

from glmconsult.arrays import Floats, Ints
from glmconsult.design.blocks import matrix_of
from glmconsult.design.coding import Coding
from glmconsult.design.design import Design
from glmconsult.design.rows import Rows
from glmconsult.design.terms import GroupTerm

NEW = -1  # the code of a group that the fit has not seen


@dataclass(frozen=True, eq=False)
class Varying:
    """A group term, with its columns centred and scaled like those of the coefficients."""

    term: GroupTerm
    coding: Coding
    labels: Sequence[str]
    strands: slice

    @property
    def name(self) -> str:
        return self.term.name

    @property
    def count(self) -> int:
        return len(self.labels)


class Grouping:
    def __init__(self, design: Design) -> None:
        self.terms, sample = design.groups, design.sample
        self.parts: list[Varying] = []
        self.owners: list[Varying] = []  # of each strand
        for term in self.terms:
            coding, first = Coding(term.slopes, sample.predictors, design.coding.zeros), len(self.owners)
            part = Varying(term, coding, sample.group_labels[term.name], slice(first, first + coding.width))
            self.parts.append(part)
            self.owners += [part] * coding.width
        # All but the cells that a repair adds for a factor that differs by group.
        asked = {term.name for term in sample.formula.groups}
        self.units = [
            p for p in self.parts if p.name in asked or sample.predictors.keys().isdisjoint(p.term.columns)
        ]
        self.width, self.has_slopes = len(self.owners), len(self.owners) > len(self.parts)
        # The row and column in the root of each spread.
        self.entries = [
            (a, b) for a, part in enumerate(self.owners) for b in range(part.strands.start, a + 1)
        ]
        self.size = len(self.entries)

    @cached_property
    def axes(self) -> Floats:
        """The root of each spread alone, as (size, strands, strands)."""
        axes = np.zeros((self.size, self.width, self.width))
        axes[(range(self.size), *np.transpose(self.entries))] = 1
        return axes

    @cached_property
    def to_raw(self) -> Floats:
        """Takes a group's effects to the user's units."""
        return linalg.block_diag(*(part.coding.to_raw for part in self.parts))

    def root(self, spreads: Floats) -> Floats:
        return np.tensordot(spreads, self.axes, 1)

    def spreads(self, matrix: Floats) -> Floats:
        """The entries that a root has."""
        return np.tensordot(self.axes, matrix, 2)

    def lifted(self, spreads: Floats, least: float) -> Floats:
        """As the start of a search, which would never leave a zero on the root's diagonal."""
        is_low = (self.spreads(np.eye(self.width)) == 1) & (np.abs(spreads) < least)
        return np.where(is_low, least, spreads)

    def values(self, rows: Rows) -> Floats:
        """What multiplies each strand's effect, as (strands, rows)."""
        return np.vstack([matrix_of(part.coding, rows).T for part in self.parts])

    def codes(self, rows: Rows) -> list[Ints]:
        """Each row's group, for each strand."""
        return [rows.groups[part.name] for part in self.owners]

    def variance(self, rows: Rows, spreads: Floats) -> Floats:
        """Of a new group's linear predictor at each row: (..., size) to (..., rows), or (..., 1) if alike."""
        if not self.has_slopes:
            return np.square(spreads).sum(axis=-1, keepdims=True)
        return np.square(self.root(spreads).swapaxes(-1, -2) @ self.values(rows)).sum(axis=-2)

    def unseen_variance(self, rows: Rows, spreads: Floats) -> Floats:
        """The same from those of a row's groups alone that are `NEW`, always as (..., rows)."""
        values = self.values(rows) * np.equal(self.codes(rows), NEW)
        return np.square(self.root(spreads).swapaxes(-1, -2) @ values).sum(axis=-2)

    def new_effects(self, spreads: Floats, equations: int, random: np.random.Generator) -> list[Floats]:
        """Drawn afresh for as many groups as the fit has."""
        root = self.root(spreads)
        standard = (
            (part.strands, random.normal(size=(part.coding.width, equations, part.count)))
            for part in self.parts
        )
        return [strand for own, each in standard for strand in np.tensordot(root[own, own], each, 1)]

    def shift(self, rows: Rows, effects: Sequence[Floats]) -> Floats:
        """What the rows' groups add to the linear predictor: each strand's (..., groups) to (..., rows)."""
        strands = zip(effects, self.codes(rows), self.values(rows), strict=True)
        return np.sum([own[..., codes] * (value * (codes != NEW)) for own, codes, value in strands], axis=0)


@dataclass(frozen=True, eq=False, kw_only=True)
class GroupEffects:
    """Each group's distance from the typical one."""

    grouping: Grouping
    modes: Sequence[Floats]  # for each strand, as (equations, groups)
    covariances: Sequence[Floats]  # for each term, as (equations, groups, strands, strands)
    doubt: Callable[[Rows], Floats]  # the variance of `shift` in the first equation, for rows of the fit
    draws: Sequence[Floats] = ()  # of a posterior: for each strand, as (equations, draws, groups)

    def shift(self, rows: Rows) -> Floats:
        return self.grouping.shift(rows, self.modes)
