"""How terms become columns. The fit sees centred and scaled columns; `to_raw` undoes that."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from copy import copy
from dataclasses import dataclass
from functools import cache, cached_property, reduce
from itertools import product
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from glmconsult.arrays import Bools, Floats, Ints, totals_by
from glmconsult.design.bases import Basis, Bends, Power
from glmconsult.design.rows import Rows
from glmconsult.design.terms import INTERCEPT, Atom, Term
from glmconsult.design.variables import Factor, Metric, Variable, mean_and_sd


@dataclass(frozen=True)
class MatrixColumn:
    """One column of the matrix: a term, at one level of each of its factors."""

    term: Term
    levels: Mapping[str, int]
    name: str


class Entry(NamedTuple):
    """A stretch of columns, of which each row fills at most one."""

    columns: slice
    place: Any  # which one (−1 for none); None where there is just one
    value: Floats | float


def _once(values: np.ndarray) -> np.ndarray:
    """A predictor that is set to one value in every row is coded just once."""
    return values if values.strides[0] else values[:1]


class Coding:
    def __init__(self, terms: Sequence[Term], variables: Mapping[str, Variable], zeros: Mapping[str, float]):
        """`zeros` holds the value from which a centred predictor is measured."""
        self.terms = (INTERCEPT, *terms)
        self.variables = {name: variables[name] for term in terms for name in term.columns}
        self.zeros = zeros
        self._places: dict[str, list[int]] = {}  # of the terms that hold each column
        for place, term in enumerate(self.terms):
            for name in term.columns:
                self._places.setdefault(name, []).append(place)
        self.factors = {name: each for name, each in self.variables.items() if isinstance(each, Factor)}
        self.metrics = {name: each for name, each in self.variables.items() if isinstance(each, Metric)}
        atoms = list(dict.fromkeys(atom for term in terms for atom in self.metric_atoms(term)))
        self._standards = {atom.base: self._standard(atom.base) for atom in atoms if not atom.knots}
        self.bases = {atom: self._basis(atom, atoms) for atom in atoms}
        self.slices: dict[Term, slice] = {}
        self.entry_counts: dict[Term, int] = {}
        self.width = 0
        for term in self.terms:
            self.entry_counts[term] = math.prod(self.bases[atom].width for atom in self.metric_atoms(term))
            width = self.entry_counts[term] * math.prod(len(each.others) for each in self.factors_of(term))
            self.slices[term] = slice(self.width, self.width + width)
            self.width += width

    def _basis(self, atom: Atom, atoms: Sequence[Atom]) -> Basis:
        if not atom.knots:
            return Power(atom, *self._standards[atom.base])
        lines = [each for each in atoms if each.column == atom.column and not each.knots]
        return Bends(atom, self.metrics[atom.column], [self._basis(each, atoms) for each in lines])

    def in_raw_units(self) -> "Coding":
        raw = copy(self)
        raw.bases = {a: b if a.knots else Power(a, self.origin(a), 1.0) for a, b in self.bases.items()}
        return raw

    def without(self, *terms: Term) -> "Coding":
        return Coding([term for term in self.terms[1:] if term not in terms], self.variables, self.zeros)

    def factors_of(self, term: Term) -> list[Factor]:
        return [self.factors[name] for name in term.columns if name in self.factors]

    def metric_atoms(self, term: Term) -> list[Atom]:
        return [atom for atom in term.atoms if atom.column in self.metrics]

    def terms_with(self, *names: str) -> list[Term]:
        return [
            self.terms[place] for place in sorted({p for name in names for p in self._places.get(name, ())})
        ]

    def columns_of(self, terms: Iterable[Term]) -> Bools:
        chosen = np.zeros(self.width, bool)
        for term in terms:
            chosen[self.slices[term]] = True
        return chosen

    def origin(self, atom: Atom) -> float:
        """The transformed value at which a raw column is zero."""
        return (
            float(atom.transformed(np.array(self.zeros[atom.column]))) if atom.column in self.zeros else 0.0
        )

    def _standard(self, base: Atom) -> tuple[float, float]:
        metric = self.metrics[base.column]
        mean, sd = (
            mean_and_sd(base.transformed(metric.values), metric.weight)
            if base.transform
            else metric.usual_moments
        )
        # Centring leaves the model as it was only when every lower power is there to absorb it.
        if all(
            term.lowered(base) in self.terms for term in self.terms_with(base.column) if term.power_of(base)
        ):
            return mean, sd or 1.0
        return self.origin(base), math.hypot(sd, mean - self.origin(base)) or 1.0

    @cached_property
    def columns(self) -> list[MatrixColumn]:
        found = []
        for term in self.terms:
            factors = self.factors_of(term)
            shapes = product(*(range(self.bases[atom].width) for atom in self.metric_atoms(term)))
            for shape, chosen in product(shapes, product(*(factor.others for factor in factors))):
                levels = {factor.name: level for factor, level in zip(factors, chosen, strict=True)}
                labels = {Atom(name): self.factors[name].labels[level] for name, level in levels.items()}
                labels |= {
                    a: str(n + 1) for a, n in zip(self.metric_atoms(term), shape, strict=True) if a.knots
                }
                parts = [
                    f"{atom.name}[{labels[atom]}]" if atom in labels else atom.name for atom in term.atoms
                ]
                found.append(MatrixColumn(term, levels, ":".join(parts) or term.name))
        return found

    @cached_property
    def to_raw(self) -> Floats:
        """The matrix that takes fitted coefficients to those of the user's units, by the binomial theorem."""
        matrix = np.zeros((self.width, self.width))
        for term, fitted in self.slices.items():
            powers = [atom for atom in term.atoms if atom.base in self._standards]
            for lower in term.divisors():
                if lower not in self.slices or not set(term.atoms) - set(powers) <= set(lower.atoms):
                    continue
                share = 1.0
                for atom in powers:
                    (center, spread), kept = self._standards[atom.base], lower.power_of(atom.base)
                    shift = (self.origin(atom) - center) / spread
                    share *= math.comb(atom.power, kept) * shift ** (atom.power - kept) / spread**kept
                np.fill_diagonal(matrix[self.slices[lower], fitted], share)
        return matrix

    @cached_property
    def _slots(self) -> dict[str, Ints]:
        """Each level's place among its factor's coefficients; −1 for the reference."""
        slots = {}
        for name, factor in self.factors.items():
            slots[name] = np.full(len(factor.labels), -1)
            slots[name][factor.others] = range(len(factor.others))
        return slots

    def entries(self, rows: Rows, terms: Iterable[Term] | None = None) -> Iterator[Entry]:
        for term in self.terms if terms is None else terms:
            place: Ints | None = None
            for factor in self.factors_of(term):
                slot = self._slots[factor.name].take(_once(rows.columns[factor.name]))
                if place is not None:
                    slot = np.where((place < 0) | (slot < 0), -1, place * len(factor.others) + slot)
                place = slot
            bases = (
                self.bases[atom].at(_once(rows.columns[atom.column])) for atom in self.metric_atoms(term)
            )
            values = [reduce(np.multiply, parts) if parts else 1.0 for parts in product(*bases)]
            own = self.slices[term]
            width = (own.stop - own.start) // len(values)
            for start, value in zip(range(own.start, own.stop, width), values, strict=True):
                yield Entry(slice(start, start + width), place, value)

    def linear(self, rows: Rows, coefficients: Floats, terms: Sequence[Term] | None = None) -> Floats:
        """What `terms` add to the linear predictor, with no matrix: (..., width) to (..., rows)."""
        total = np.zeros((*coefficients.shape[:-1], len(rows)))
        alike = np.zeros((*coefficients.shape[:-1], 1))  # what is the same in every row
        for columns, place, value in self.entries(rows, terms):
            own = coefficients[..., columns]
            if place is not None:
                own = np.concatenate([own, np.zeros_like(own[..., :1])], axis=-1).take(place, axis=-1)
            part = own if isinstance(value, float) else own * value
            np.add(into := alike if part.shape[-1] == 1 else total, part, out=into)
        return np.add(total, alike, out=total)

    def predicted(self, rows: Rows, coefficients: Floats) -> Floats:
        """`linear`, on all the cores."""
        total = np.empty((*coefficients.shape[:-1], len(rows)))
        list(rows.in_pieces(lambda cut: np.copyto(total[..., cut], self.linear(rows[cut], coefficients))))
        return total

    def column_sums(self, rows: Rows, weights: Floats, terms: Sequence[Term] | None = None) -> Floats:
        """The transpose of `linear`: (..., rows) to (..., width)."""
        flat = weights.reshape(-1, len(rows))
        sums, totals = np.zeros((len(flat), self.width)), cache(lambda: flat.sum(axis=1))
        for columns, place, value in self.entries(rows, terms):
            own = sums[:, columns]
            if place is None or len(place) == 1:
                total = flat @ value if np.size(value) > 1 else totals() * value
                own[:] = np.outer(total, 1 if place is None else place == np.arange(own.shape[1]))
            else:
                entries = value * np.ones(len(rows)), place + 1, np.arange(len(rows) + 1)
                own[:] = (sparse.csc_array(entries, (own.shape[1] + 1, len(rows))) @ flat.T)[1:].T
        return sums.reshape(*weights.shape[:-1], self.width)

    def sums_by(
        self, rows: Rows, weights: Floats, bins: Ints, count: int, terms: Sequence[Term] | None = None
    ) -> Floats:
        """`column_sums` within each of `count` bins of rows, as (bins, width)."""
        sums = np.zeros((count, self.width))
        for columns, place, value in self.entries(rows, terms):
            slots = 1 if place is None else columns.stop - columns.start + 1
            cells = totals_by(
                bins if place is None else bins * slots + (place + 1), weights * value, count * slots
            )
            sums[:, columns] = cells.reshape(count, slots)[:, place is not None :]
        return sums
