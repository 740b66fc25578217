"""How terms become columns. The fit sees centred and scaled columns; `to_raw` undoes that."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product

import numpy as np

from glmconsult.arrays import Floats, Ints
from glmconsult.design.rows import Rows
from glmconsult.design.terms import INTERCEPT, Atom, Term
from glmconsult.design.variables import Factor, Metric, Variable, mean_and_sd


@dataclass(frozen=True)
class Column:
    """One column of the matrix: a term, at one level of each of its factors."""

    term: Term
    levels: Mapping[str, int]
    name: str


class Coding:
    def __init__(self, terms: Sequence[Term], variables: Mapping[str, Variable], zeros: Mapping[str, float]):
        """`zeros` holds the value from which a centred predictor is measured."""
        self.terms = (INTERCEPT, *terms)
        self.variables = {name: variables[name] for term in terms for name in term.columns}
        self.zeros = zeros
        self.factors = {name: each for name, each in self.variables.items() if isinstance(each, Factor)}
        self.metrics = {name: each for name, each in self.variables.items() if isinstance(each, Metric)}
        self.slices: dict[Term, slice] = {}
        self.width = 0
        for term in self.terms:
            width = math.prod(len(factor.others) for factor in self.factors_of(term))
            self.slices[term] = slice(self.width, self.width + width)
            self.width += width
        bases = dict.fromkeys(atom.base for term in terms for atom in self.metric_atoms(term))
        self._standards = {base: self._standard(base) for base in bases}

    def without(self, *terms: Term) -> "Coding":
        return Coding([term for term in self.terms[1:] if term not in terms], self.variables, self.zeros)

    def factors_of(self, term: Term) -> list[Factor]:
        return [self.factors[name] for name in term.columns if name in self.factors]

    def metric_atoms(self, term: Term) -> list[Atom]:
        return [atom for atom in term.atoms if atom.column in self.metrics]

    def terms_with(self, *names: str) -> list[Term]:
        return [term for term in self.terms if not set(names).isdisjoint(term.columns)]

    def origin(self, atom: Atom) -> float:
        """The transformed value at which a raw column is zero."""
        return (
            float(atom.transformed(np.array(self.zeros[atom.column]))) if atom.column in self.zeros else 0.0
        )

    def _standard(self, base: Atom) -> tuple[float, float]:
        metric = self.metrics[base.column]
        mean, sd = (
            mean_and_sd(base.transformed(metric.values), metric.weight) if base.transform else metric.moments
        )
        # Centring leaves the model as it was only when every lower power is there to absorb it.
        if all(
            term.lowered(base) in self.slices for term in self.terms_with(base.column) if term.power_of(base)
        ):
            return mean, sd or 1.0
        return self.origin(base), math.hypot(sd, mean - self.origin(base)) or 1.0

    @cached_property
    def columns(self) -> list[Column]:
        found = []
        for term in self.terms:
            factors = self.factors_of(term)
            for chosen in product(*(factor.others for factor in factors)):
                levels = {factor.name: level for factor, level in zip(factors, chosen, strict=True)}
                labels = {name: f"[{self.factors[name].labels[level]}]" for name, level in levels.items()}
                parts = [atom.name + labels.get(atom.column, "") for atom in term.atoms]
                found.append(Column(term, levels, ":".join(parts) or term.name))
        return found

    @cached_property
    def to_raw(self) -> Floats:
        """The matrix that takes fitted coefficients to those of the user's units, by the binomial theorem."""
        matrix = np.zeros((self.width, self.width))
        for term, fitted in self.slices.items():
            for lower in term.divisors():
                if lower not in self.slices or self.factors_of(lower) != self.factors_of(term):
                    continue
                share = 1.0
                for atom in self.metric_atoms(term):
                    (center, spread), kept = self._standards[atom.base], lower.power_of(atom.base)
                    shift = (self.origin(atom) - center) / spread
                    share *= math.comb(atom.power, kept) * shift ** (atom.power - kept) / spread**kept
                np.fill_diagonal(matrix[self.slices[lower], fitted], share)
        return matrix

    @cached_property
    def _slots(self) -> dict[str, Ints]:
        """Each level's place among its factor's coefficients; far below zero for the reference."""
        slots = {}
        for name, factor in self.factors.items():
            slots[name] = np.full(len(factor.labels), -self.width - 1)
            slots[name][factor.others] = range(len(factor.others))
        return slots

    def encode(self, term: Term, rows: Rows) -> tuple[Ints | None, Floats | float]:
        """A term fills at most one of its columns in a row: which one (−1 for none), and with what."""
        index: Ints | None = None
        for factor in self.factors_of(term):
            slot = self._slots[factor.name].take(rows.columns[factor.name])
            index = np.maximum(slot if index is None else index * len(factor.others) + slot, -1)
        value: Floats | None = None
        for atom in self.metric_atoms(term):
            center, spread = self._standards[atom.base]
            standard = (atom.transformed(rows.columns[atom.column]) - center) * (1 / spread)
            standard = standard if atom.power == 1 else standard**atom.power
            value = standard if value is None else value * standard
        return index, 1.0 if value is None else value

    def linear(self, rows: Rows, coefficients: Floats, terms: Sequence[Term] | None = None) -> Floats:
        """What `terms` add to the linear predictor, with no matrix: (..., width) to (..., rows)."""
        total = np.zeros((*coefficients.shape[:-1], len(rows)))
        for term in self.terms if terms is None else terms:
            index, value = self.encode(term, rows)
            own = coefficients[..., self.slices[term]]
            if index is not None:
                own = np.concatenate([own, np.zeros_like(own[..., :1])], axis=-1).take(index, axis=-1)
            total += own if isinstance(value, float) else own * value
        return total

    def column_sums(self, rows: Rows, weights: Floats, terms: Sequence[Term] | None = None) -> Floats:
        """The transpose of `linear`: (..., rows) to (..., width)."""
        flat = weights.reshape(-1, len(rows))
        sums = np.zeros((len(flat), self.width))
        for term in self.terms if terms is None else terms:
            index, value = self.encode(term, rows)
            own = sums[:, self.slices[term]]
            if index is None:
                own[:, 0] = flat.sum(axis=1) if isinstance(value, float) else flat @ value
            else:
                own[:] = [np.bincount(index + 1, each * value, own.shape[1] + 1)[1:] for each in flat]
        return sums.reshape(*weights.shape[:-1], self.width)
