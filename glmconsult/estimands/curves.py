"""The shape of a curved relation, read from the fitted curve as a whole: its stretches and its turns."""

from abc import ABC, abstractmethod
from functools import cached_property
from itertools import pairwise
from typing import Literal, NamedTuple

import numpy as np

from glmconsult.arrays import Floats
from glmconsult.estimands.averages import Setting
from glmconsult.estimands.gaps import FEW_LEVELS, telling_output
from glmconsult.estimands.results import Results
from glmconsult.estimands.steps import NEARBY
from glmconsult.inference.base import Inference
from glmconsult.inference.uncertain import Uncertain, mapped
from glmconsult.models.links import IDENTITY, LOG
from glmconsult.report import Estimate

GRID, SHARPENINGS, EDGE = 81, 3, 0.02
NEGLIGIBLE, SLIGHT = 1e-3, 0.1  # of a curve's height


class Turn(NamedTuple):
    kind: Literal["peak", "low"]
    about: float
    place: Estimate | None  # only where the stretches on both sides are clear


class Shape(NamedTuple):
    """Turns part the data's range into stretches, each clearly rising (1), falling (−1) or neither (0)."""

    column: str
    given: Setting
    equation: int | None  # None where the output itself has this shape
    output: int
    turns: list[Turn]
    stretches: list[int]

    @property
    def clear_turns(self) -> list[tuple[Literal["peak", "low"], Estimate]]:
        return [(turn.kind, turn.place) for turn in self.turns if turn.place]


class _Curve(ABC):
    """Several quantities along one predictor. Places are on its axis."""

    def __init__(self, results: Results, inference: Inference, name: str, given: Setting) -> None:
        self.results, self.inference, self.name, self.given = results, inference, name, given
        steps = results.steps.among(given)
        # A curve in log x is smooth in log x, and its turns lie above zero.
        self.axis = LOG if any(atom.is_logarithm for atom in steps.atoms[name]) else IDENTITY
        bulk, span = self.axis.apply(np.array([steps.bulk(name), steps.span(name)]))
        # A spline is straight beyond its outer knots, where a few rows would only blur the ends.
        self.ends, self.width = bulk if steps.has_bends(name) else span, np.ptp(bulk)
        # Each of the two grids would miss turns where the data are skewed or have far values.
        places = np.unique([np.linspace(low, high, GRID) for low, high in (bulk, self.ends)])
        self.grid = places[np.diff(places, prepend=-np.inf) > 1e-6 * self.width]
        # A spline through each of a few values turns between them as its basis has it, not as the data do.
        knots = max(atom.knots for atom in steps.atoms[name])
        self.joins_dots = knots > 0 and knots >= len(np.unique(steps.rows.columns[name]))

    @abstractmethod
    def at(self, places: Floats) -> Uncertain:
        """As (places, quantities)."""

    @abstractmethod
    def roughly(self, places: Floats) -> Floats:
        """What rises and falls with those, cheaply enough to search for turns."""

    @cached_property
    def heights(self) -> Floats:
        return self.roughly(self.grid)

    def _directions(self, heights: Uncertain) -> list[int]:
        return [each.direction for each in self.inference.estimates(heights[1:] - heights[:-1], "difference")]

    def floor(self, k: int) -> float:
        """Below it, nothing that the curve does is worth telling."""
        return -np.inf

    def _sharpened(self, k: int, low: float, high: float, is_peak: bool) -> float:
        for _ in range(SHARPENINGS):
            places = np.linspace(low, high, GRID)
            best = int(np.argmax(self.roughly(places)[:, k] * (1 if is_peak else -1)))
            low, high = places[max(best - 1, 0)], places[min(best + 1, GRID - 1)]
        return (low + high) / 2

    def _estimated(self, k: int, place: float) -> Estimate | None:
        """One Newton step towards a slope of zero carries the coefficients' uncertainty to the place."""
        nudge = self.width / 4000
        around = self.at(place + nudge * np.array([-1, 0, 1]))[:, k]
        slopes = around[1:] - around[:-1]
        root = self.inference.through(lambda f: place - nudge * (f[1] + f[0]) / 2 / (f[1] - f[0]), slopes)
        (found,) = self.inference.estimates(root, "number")
        # Where the curve is nearly flat, that step can land anywhere.
        is_near = found.estimate is not None and abs(found.estimate - place) < NEARBY * self.width
        return mapped(found, self.axis.inverse, "number") if is_near else None

    def turns_and_stretches(self, k: int) -> tuple[list[Turn], list[int]]:
        moves, (first, last) = np.diff(np.maximum(self.heights[:, k], self.floor(k))), self.ends
        # Where a probability has reached its limit, rounding must not pass for a turn.
        moving = np.flatnonzero(np.abs(moves) > 1e-12 * np.abs(moves).max())
        found = [
            (self._sharpened(k, self.grid[i], self.grid[j + 1], moves[i] > 0), moves[i] > 0)
            for i, j in pairwise(moving)
            if moves[i] * moves[j] < 0
        ]
        # A turn at the very edge of the data leaves no stretch to tell of.
        found = [each for each in found if first + EDGE * self.width < each[0] < last - EDGE * self.width]
        while True:
            heights = self.at(np.array([first, *(place for place, _ in found), last]))[:, k]
            stretches = self._directions(heights)
            if not (wiggles := [i for i in range(1, len(found)) if not stretches[i]]):
                break
            # An unclear stretch between two turns is a wiggle, which the stretches around it take in.
            least = min(wiggles, key=lambda i: abs(heights.value[i + 1] - heights.value[i]))
            del found[least - 1 : least + 1]
        turns = []
        for i, (x, is_peak) in enumerate(found):
            is_clear = stretches[i] and stretches[i + 1] and heights.value[i + 1] > self.floor(k)
            place = self._estimated(k, x) if is_clear and not self.joins_dots else None
            about = (place.estimate if place else None) or float(self.axis.inverse(x))
            turns.append(Turn("peak" if is_peak else "low", about, place))
        return turns, stretches


class _Linear(_Curve):
    """Each equation's linear predictor."""

    def _columns(self, places: Floats) -> Floats:
        coding, rows = self.results.coding, self.results.model.rows[np.zeros(len(places), int)]
        rows = rows.setting({**self.given, self.name: self.axis.inverse(places)})
        return coding.column_sums(rows, np.eye(len(places)), coding.terms_with(self.name))

    def at(self, places: Floats) -> Uncertain:
        return self.inference.of_columns(self._columns(places))

    def roughly(self, places: Floats) -> Floats:
        return self._columns(places) @ self.results.typical.population.coefficients.T


class _Averaged(_Curve):
    """Each output's average prediction."""

    def _settings(self, places: Floats) -> list[Setting]:
        return [{**self.given, self.name: x} for x in self.axis.inverse(places).tolist()]

    def at(self, places: Floats) -> Uncertain:
        return self.results.averages.at(self._settings(places)).mean

    def _directions(self, heights: Uncertain) -> list[int]:
        # The error of a large mean can hide its fall to nearly nothing, and so can that of a tiny one's log.
        logs = heights if self.results.is_linear else self.inference.logarithm(heights)
        return [a or b for a, b in zip(super()._directions(logs), super()._directions(heights), strict=True)]

    def floor(self, k: int) -> float:
        return NEGLIGIBLE * self.heights[:, k].max() if self.results.mean_form(k) == "share" else -np.inf

    def roughly(self, places: Floats) -> Floats:
        return self.results.averages.roughly(self._settings(places))


def shape(results: Results, name: str, equation: int, given: Setting) -> Shape:
    """Of a linear predictor. What the curve interacts with stands at a typical value, unless `given`."""
    given = {**results.steps.typical(results.steps.moderators(name)), **given}
    found = _Linear(results, results.inference, name, given).turns_and_stretches(equation)
    is_of_means = results.moves_one_way and results.has_means
    return Shape(name, given, None if is_of_means else equation, results.output_of(equation), *found)


def _settings(results: Results, name: str, by: str | None) -> list[Setting]:
    """At each value of `by`, or else of a factor that cannot be averaged over: the largest levels of many."""
    steps, factors = results.steps, results.coding.factors
    averaged = [each for each in factors if results.has_means and not steps.overreaches(name, each)]
    held = steps.typical(each for each in steps.moderators(name) if each not in averaged)
    if not (by := by or next((each for each in held if each in factors), None)):
        return [held]
    values = steps.levels_or_ends(by)
    if len(values) > FEW_LEVELS:
        values = sorted(np.argsort(-factors[by].counts, kind="stable")[:FEW_LEVELS].tolist())
    return [{by: x} | {each: held[each] for each in held if each != by} for x in values]


def average_shapes(
    results: Results, name: str, by: str | None = None, output: int | None = None
) -> list[Shape]:
    """Of the average predictions. Unless an output is named, of the one that rises and falls the most."""
    settings = _settings(results, name, by)
    if results.moves_one_way and len(settings[0]) == len(results.steps.moderators(name)):
        # The predictions then rise and fall with the linear predictor, whose intervals are the better ones.
        return [shape(results, name, 0, each) for each in settings]
    curves = [_Averaged(results, results.averages.inference, name, each) for each in settings]
    if output is None:
        spans = np.abs(np.vstack([np.diff(each.heights, axis=0) for each in curves])).sum(axis=0)
        output = results.main if results.moves_one_way else telling_output(results, spans)
    return [Shape(name, each.given, None, output, *each.turns_and_stretches(output)) for each in curves]


def are_alike(one: Results, other: Results, name: str) -> bool:
    """Whether two fits give a curve the same stretches, and nearly the same course through most rows."""
    ours, theirs = ([(s.output, s.stretches) for s in average_shapes(each, name)] for each in (one, other))
    places = [{name: x} for x in np.linspace(*one.steps.bulk(name), 9).tolist()]
    before, after = (each.averages.values(places) for each in (one, other))
    return ours == theirs and bool((np.abs(before - after) < SLIGHT * np.ptp(after, axis=0)).all())


def course(results: Results, found: Shape) -> dict[float, float]:
    """Average predictions at a low value, at the turns if one is clear or else the middle, and a high one."""
    if not results.has_means:
        return {}
    name, steps = found.column, results.steps.among(found.given)
    (first, last), shares = steps.span(name), (0.05, 0.5, 0.95)
    own, common = steps.quantiles(name, *shares), results.steps.quantiles(name, *shares)
    # Levels are easier to compare at the same values, where their own data allow.
    low, middle, high = (
        shared if first <= shared <= last and abs(shared - x) <= NEARBY * (own[-1] - own[0]) else x
        for x, shared in zip(own, common, strict=True)
    )
    is_turning = found.clear_turns or found.turns[1:]  # the stretch between two turns is always clear
    turns = [steps.near(name, turn.about) for turn in found.turns] if is_turning else []
    if turns:
        low, high = low if low < turns[0] else first, high if high > turns[-1] else last
    places = sorted({low, *(turns or [middle]), high})
    means = results.averages.values([{**found.given, name: place} for place in places])[:, found.output]
    return dict(zip(places, means.tolist(), strict=True)) if np.isfinite(means).all() else {}
