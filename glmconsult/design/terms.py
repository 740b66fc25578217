"""The terms of a linear predictor: products of columns, each perhaps transformed or raised to a power."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations, product

import numpy as np

from glmconsult.arrays import Floats

TRANSFORMS = {"log": np.log, "log2": np.log2, "log10": np.log10, "sqrt": np.sqrt}
KNOTS = 4


@dataclass(frozen=True)
class Atom:
    column: str
    transform: str | None = None
    power: int = 1
    knots: int = 0  # of a natural spline, whose bends this atom stands for; its straight line is another

    @property
    def base(self) -> "Atom":
        return replace(self, power=1)

    @property
    def is_plain(self) -> bool:
        return self.transform is None and self.power == 1 and not self.knots

    @property
    def is_logarithm(self) -> bool:
        return self.transform is not None and self.transform.startswith("log")

    @property
    def name(self) -> str:
        return self.written(self.column)

    def written(self, column: str) -> str:
        inner = f"{self.transform}({column})" if self.transform else column
        if self.knots:
            return f"curve({inner})" if self.knots == KNOTS else f"curve({inner}, {self.knots})"
        return inner if self.power == 1 else f"{inner}^{self.power}"

    def transformed(self, values: Floats) -> Floats:
        return TRANSFORMS[self.transform](values) if self.transform else values


@dataclass(frozen=True)
class Term:
    """With no atoms, the intercept. The order of the atoms shows in the name only."""

    atoms: tuple[Atom, ...] = ()

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Term) and self._atoms == other._atoms

    def __hash__(self) -> int:
        return hash(self._atoms)

    @cached_property
    def _atoms(self) -> frozenset[Atom]:
        return frozenset(self.atoms)

    @cached_property
    def _powers(self) -> dict[Atom, int]:
        return {atom.base: atom.power for atom in self.atoms}

    @classmethod
    def product(cls, atoms: Iterable[Atom]) -> "Term":
        powers: dict[Atom, int] = {}
        for atom in atoms:
            powers[atom.base] = powers.get(atom.base, 0) + atom.power
        return cls(tuple(replace(base, power=power) for base, power in powers.items() if power))

    @property
    def name(self) -> str:
        return ":".join(atom.name for atom in self.atoms) or "Intercept"

    @cached_property
    def columns(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(atom.column for atom in self.atoms))

    @cached_property
    def has_bends(self) -> bool:
        return any(atom.knots for atom in self.atoms)

    def power_of(self, base: Atom) -> int:
        return self._powers.get(base, 0)

    def lowered(self, atom: Atom) -> "Term":
        return Term.product([*self.atoms, replace(atom, power=-1)])

    def bent(self, bends: Atom) -> "Term":
        """With those bends in place of their column's line."""
        return Term(tuple(bends if atom.column == bends.column else atom for atom in self.atoms))

    def divisors(self) -> Iterator["Term"]:
        for powers in product(*(range(atom.power + 1) for atom in self.atoms)):
            yield Term.product(replace(atom, power=p) for atom, p in zip(self.atoms, powers, strict=True))

    def contains(self, other: "Term") -> bool:
        """Whether `other` is one of this term's margins, as a is of a:b and x is of x^2."""
        powers, others = self._powers, other._powers
        return (
            others.keys() <= powers.keys()
            and powers != others
            and all(powers[a] >= others[a] for a in others)
        )


INTERCEPT = Term()


def with_margins(atoms: Iterable[Atom]) -> list[Term]:
    term = Term.product(atoms)
    parts = (part for size in range(len(term.atoms)) for part in combinations(term.atoms, size + 1))
    return [*(Term((atom.base,)) for atom in term.atoms), *map(Term, parts)]


@dataclass(frozen=True)
class GroupTerm:
    """An intercept, and a slope for each of some terms, for every combination of the columns' values."""

    columns: tuple[str, ...]
    slopes: tuple[Term, ...] = ()

    @property
    def name(self) -> str:
        return ":".join(self.columns)


@dataclass(frozen=True)
class Formula:
    predicted: Atom
    terms: tuple[Term, ...]  # without the intercept
    groups: tuple[GroupTerm, ...] = ()

    @classmethod
    def of(cls, predicted: Atom, terms: Iterable[Term], groups: Iterable[GroupTerm] = ()) -> "Formula":
        """Single columns first, and the parts of each product in the predictors' order."""
        unique = sorted(dict.fromkeys(terms), key=lambda term: len(term.atoms))
        order = list(dict.fromkeys(column for term in unique for column in term.columns))
        ordered = (sorted(term.atoms, key=lambda atom: order.index(atom.column)) for term in unique)
        return cls(predicted, tuple(Term(tuple(atoms)) for atoms in ordered), tuple(groups))

    @cached_property
    def predictors(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(column for term in self.terms for column in term.columns))

    @cached_property
    def atoms(self) -> tuple[Atom, ...]:
        return tuple(dict.fromkeys(atom for term in self.terms for atom in term.atoms))
