"""Which values of the predictors a coefficient compares, and where the others must stand for that to hold."""

import math
from collections.abc import Mapping, Sequence
from functools import cache
from itertools import product

import numpy as np

from glmconsult.arrays import Floats
from glmconsult.design.coding import MatrixColumn
from glmconsult.design.terms import Atom, Term
from glmconsult.narrate.words import Move, Words
from glmconsult.numerals import exact, listed

TYPICAL_ROWS = 20_000


def rounded(value: float, step: float) -> float:
    return float(f"{round(value / step) * step:.12g}")


class Moves:
    def __init__(self, words: Words) -> None:
        self.words, self.model, self.coding = words, words.model, words.model.coding
        self._typical_rows = self.model.rows.thinned(TYPICAL_ROWS)
        self.quantiles = cache(self._quantiles)
        self.atoms = {
            name: list(
                dict.fromkeys(a for t in self.coding.terms_with(name) for a in t.atoms if a.column == name)
            )
            for name in self.coding.metrics
        }

    def _quantiles(self, name: str, *shares: float) -> list[float]:
        """Round values near those quantiles, inside the data."""
        metric, rows = self.coding.metrics[name], self._typical_rows
        found = np.quantile(rows.columns[name], shares, weights=rows.weight, method="inverted_cdf").tolist()
        if len(set(found)) < len(found):
            found = [metric.range[0], *found[1:-1], metric.range[1]]
        grain = 10.0 ** math.floor(math.log10((found[-1] - found[0]) / 5 or metric.natural_step))
        return [near if metric.covers(near := rounded(value, grain)) else value for value in found]

    def is_curved(self, name: str) -> bool:
        atoms = self.atoms.get(name, ())
        return len(atoms) > 1 or any(atom.power > 1 or atom.transform == "sqrt" for atom in atoms)

    def step(self, name: str) -> float:
        return self.model.spec.steps.get(name) or self.coding.metrics[name].natural_step

    def between_levels(self, name: str, level: int, base: int | None = None) -> Move:
        base = self.coding.factors[name].reference if base is None else base
        after, before = self.words.value(name, level), self.words.label(name, base)
        return Move(
            name,
            base,
            level,
            f"for {after} \0 for {self.words.level(name, base)}",
            f"{after} against {before}",
        )

    def by_step(self, name: str) -> Move:
        metric, step = self.coding.metrics[name], self.step(name)
        unit = metric.numbers.unit or "units"
        amount = unit.removesuffix("s") if step == 1 else f"{exact(step)} {unit}"
        middle = self.quantiles(name, 0.5)[0]
        # The roundest start that keeps the step inside the data and near its middle.
        grains = [grain for grain in (step, step / 2, step / 10) if grain % 1 == 0 or not metric.is_whole]
        starts = [rounded(middle - step * back, grain) for back in (0.5, 0, 1) for grain in grains]
        inside = [x for x in starts if metric.covers(x) and metric.covers(x + step)]
        near = [x for x in inside if abs(x + step / 2 - middle) <= 0.3 * step]
        start = [*near, *inside, metric.range[0]][0]
        each = f"each extra {amount} of {self.words.name(name)}"
        per = f"per {amount if metric.numbers.unit or step == 1 else exact(step)}"
        return Move(name, start, start + step, f"for {each}", each, per, step)

    def by_ratio(self, atom: Atom) -> Move:
        """A doubling, or 10% where the data do not span one."""
        name, (low, high) = atom.column, self.coding.metrics[atom.column].range
        ratio, amount = (2, "doubling of") if high >= 2 * low else (1.1, "10% more")
        start = float(f"{self.quantiles(name, 0.5)[0] / math.sqrt(ratio):.2g}")
        start = max(min(start, high / ratio), low)
        each = f"each {amount} {self.words.name(name)}"
        step = float(atom.transformed(np.array(ratio)))
        return Move(
            name, start, ratio * start, f"for {each}", each, f"per {amount.removesuffix(' of')}", step
        )

    def along_curve(self, atom: Atom) -> Move:
        """The first of a curve's terms tells of its lower half, and the others of its upper half."""
        name = atom.column
        low, middle, high = self.quantiles(name, 0.1, 0.5, 0.9)
        if len(self.atoms[name]) > 1 and low < middle < high:
            low, high = (low, middle) if atom == self.atoms[name][0] else (middle, high)
        return self.between_values(name, low, high)

    def between_values(self, name: str, low: float, high: float) -> Move:
        after, before = self.words.value(name, high), self.words.shown(name, low)
        per = f"from {before} to {self.words.shown(name, high)}"
        return Move(
            name, low, high, f"at {after} \0 at {before}", f"{after} against {before}", per, high - low
        )

    def of(self, column: MatrixColumn) -> list[Move]:
        """One for each predictor in the column's term, with a slope before the levels that it differs by."""
        moves: dict[str, Move] = {}
        for atom in self.coding.metric_atoms(column.term):
            if self.is_curved(atom.column):
                moves[atom.column] = self.along_curve(atom)
            else:
                moves[atom.column] = self.by_ratio(atom) if atom.transform else self.by_step(atom.column)
        return [*moves.values(), *(self.between_levels(*pair) for pair in column.levels.items())]

    def zero(self, name: str) -> float:
        """Where a predictor's columns are zero."""
        if name in self.coding.factors:
            return self.coding.factors[name].reference
        return self.coding.zeros.get(name, float(any(atom.is_logarithm for atom in self.atoms[name])))

    def condition(self, term: Term) -> dict[str, float]:
        """The predictors whose values change what this term's predictors go with."""
        own = set(term.columns)
        wider = (other.columns for other in self.coding.terms if own < set(other.columns))
        return {name: self.zero(name) for names in wider for name in names if name not in own}

    def outside(self, setting: Mapping[str, float]) -> list[str]:
        metrics = self.coding.metrics
        return [
            name for name, value in setting.items() if name in metrics and not metrics[name].covers(value)
        ]

    def described(self, setting: Mapping[str, float]) -> str:
        return listed((self.words.value(*pair) for pair in setting.items()), limit=6)

    def flagged(self, setting: Mapping[str, float]) -> str:
        """Like `described`, with a mark on each value that the data do not reach."""
        marks = dict.fromkeys(self.outside(setting), " (outside the data)")
        return listed(
            (self.words.value(name, value) + marks.get(name, "") for name, value in setting.items()), 6
        )

    def typical(self, name: str) -> float:
        return self.zero(name) if name in self.coding.factors else self.quantiles(name, 0.5)[0]

    def contrast(self, moves: Sequence[Move], given: Mapping[str, float]) -> Floats:
        """The weights of the fitted columns in a difference (of differences) of the linear predictor."""
        corners = np.array(list(product(*((move.before, move.after) for move in moves))))
        signs = np.prod(list(product((-1.0, 1.0), repeat=len(moves))), axis=1)
        setting: dict[str, float | np.ndarray] = dict(given)
        for move, values in zip(moves, corners.T, strict=True):
            setting[move.column] = values.astype(int) if move.column in self.coding.factors else values
        rows = self.model.rows[np.zeros(len(signs), int)].setting(setting)
        terms = [term for term in self.coding.terms if all(move.column in term.columns for move in moves)]
        return self.coding.column_sums(rows, signs, terms)
