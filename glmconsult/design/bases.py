"""The columns that a metric predictor gives a term. Each basis stores what it learnt from the fitted rows."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from glmconsult.arrays import Floats
from glmconsult.design.terms import Atom
from glmconsult.design.variables import Metric, quantiles
from glmconsult.errors import DataError


@dataclass(frozen=True)
class Power:
    atom: Atom
    center: float
    spread: float
    width = 1

    def at(self, values: Floats) -> Sequence[Floats]:
        standard = (self.atom.transformed(values) - self.center) * (1 / self.spread)
        return [standard if self.atom.power == 1 else standard**self.atom.power]


class Bends:
    """What a natural cubic spline adds to the predictor's `lines`. Orthogonal to them, it has no trend."""

    def __init__(self, atom: Atom, metric: Metric, lines: Sequence["Basis"]) -> None:
        self.atom, self._lines, self.knots = atom, lines, _knots(atom, metric)
        self._has_line = any(line.atom == replace(atom, knots=0) for line in lines)
        columns = self._columns(metric.values)
        weight = 1 / len(metric.values) if metric.weight is None else metric.weight / metric.weight.sum()
        try:
            self._mixing = np.linalg.inv(np.linalg.cholesky(columns * weight @ columns.T))[1 + len(lines) :]
        except np.linalg.LinAlgError:
            raise _too_few_values(atom) from None
        self.width = len(self._mixing)

    def _columns(self, values: Floats) -> Floats:
        first, reach = self.knots[0], self.knots[-1] - self.knots[0]
        x, knots = (self.atom.transformed(values) - first) / reach, (self.knots - first) / reach
        beyond = np.maximum(x - knots[:, None], 0)
        cubes = beyond * beyond * beyond
        ramps = (cubes[:-1] - cubes[-1]) / (1 - knots[:-1, None])
        lines = [column for line in self._lines for column in line.at(values)]
        return np.array([np.ones(len(x)), *lines, *[x] * (not self._has_line), *(ramps[:-1] - ramps[-1])])

    def at(self, values: Floats) -> Sequence[Floats]:
        return list(self._mixing @ self._columns(values))


Basis = Power | Bends


def _knots(atom: Atom, metric: Metric) -> Floats:
    """Where ties would make knots meet, they are spread over the distinct values instead."""
    shares = np.linspace(0.05, 0.95, atom.knots) if atom.knots > 3 else np.array([0.1, 0.5, 0.9])
    values = atom.transformed(metric.values)
    knots = quantiles(values, metric.weight, shares)
    if np.diff(knots).min() > 1e-3 * np.ptp(knots):
        return knots
    if len(distinct := np.unique(values)) < 3:
        raise _too_few_values(atom)
    return distinct if len(distinct) <= atom.knots else np.quantile(distinct, shares)


def _too_few_values(atom: Atom) -> DataError:
    return DataError(
        f"{atom.column!r} has too few distinct values for {atom.name}.",
        f"Use it as a line, or give each value its own mean with --scale {atom.column}=nominal.",
    )
