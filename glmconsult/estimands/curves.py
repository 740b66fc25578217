"""The shape of a curved relation, read from the fitted curve as a whole: its stretches and its turns."""

from itertools import pairwise
from typing import Literal, NamedTuple

import numpy as np

from glmconsult.arrays import Floats
from glmconsult.estimands.averages import Setting
from glmconsult.estimands.results import Results
from glmconsult.inference.uncertain import mapped
from glmconsult.models.links import IDENTITY, LOG
from glmconsult.report import Estimate

GRID, SHARPENINGS, EDGE = 81, 3, 0.02


class Turn(NamedTuple):
    place: Estimate
    kind: Literal["peak", "low"]


class Shape(NamedTuple):
    """Turns part the data's range into stretches, each clearly rising (1), falling (−1) or neither (0)."""

    column: str
    given: Setting
    turns: list[Turn]
    stretches: list[int]

    @property
    def clear_turns(self) -> list[Turn]:
        sides = pairwise(self.stretches)
        return [turn for turn, (before, after) in zip(self.turns, sides, strict=True) if before and after]


class _Curve:
    """One equation's linear predictor along one predictor."""

    def __init__(self, results: Results, name: str, equation: int, given: Setting) -> None:
        self.results, self.name, self.equation, self.given = results, name, equation, given
        self.coefficients = results.model.split(results.fit.params)[0][equation]
        # A curve in log x is smooth in log x, and its turns lie above zero.
        is_logged = any(atom.is_logarithm for atom in results.steps.atoms[name])
        self.axis = LOG if is_logged else IDENTITY

    def columns(self, places: Floats) -> Floats:
        """The fitted columns at each place on the axis, as (places, width)."""
        coding, rows = self.results.coding, self.results.model.rows[np.zeros(len(places), int)]
        rows = rows.setting({**self.given, self.name: self.axis.inverse(places)})
        return coding.column_sums(rows, np.eye(len(places)), coding.terms_with(self.name))

    def turn(self, low: float, high: float, is_peak: bool) -> tuple[float, Turn]:
        nudge = (high - low) / 100
        for _ in range(SHARPENINGS):
            places = np.linspace(low, high, GRID)
            best = int(np.argmax(self.columns(places) @ self.coefficients * (1 if is_peak else -1)))
            low, high = places[max(best - 1, 0)], places[min(best + 1, GRID - 1)]
        place, inference = (low + high) / 2, self.results.inference
        before, at, after = self.columns(place + nudge * np.array([-1, 0, 1]))
        slope_and_bend = inference.of_columns(np.array([(after - before) / 2, after - 2 * at + before]))
        # One Newton step towards a slope of zero carries the coefficients' uncertainty to the place.
        root = inference.through(lambda f: place - nudge * f[0] / f[1], slope_and_bend[:, self.equation])
        (found,) = inference.estimates(root, "number")
        return place, Turn(mapped(found, self.axis.inverse, "number"), "peak" if is_peak else "low")


def shape(results: Results, name: str, equation: int = 0, given: Setting | None = None) -> Shape:
    """Predictors that it interacts with stand at a typical value, unless `given`."""
    given = {**results.steps.typical(results.steps.moderators(name)), **(given or {})}
    curve, steps = _Curve(results, name, equation, given), results.steps.among(given)
    low, high = curve.axis.apply(np.array(steps.bulk(name)))
    # A spline is straight beyond its outer knots, where a few rows would only blur the ends.
    first, last = (low, high) if steps.has_bends(name) else curve.axis.apply(np.array(steps.span(name)))
    # Each of the two grids would miss turns where the data are skewed or have far values.
    places = np.unique([np.linspace(low, high, GRID), np.linspace(first, last, GRID)])
    places = places[np.diff(places, prepend=-np.inf) > 1e-6 * (high - low)]
    rises = np.diff(curve.columns(places) @ curve.coefficients) > 0
    found = [curve.turn(places[i], places[i + 2], bool(rises[i])) for i in np.flatnonzero(np.diff(rises))]
    # A turn at the very edge of the data leaves no stretch to tell of.
    edge = EDGE * (high - low)
    found = [
        (x, turn) for x, turn in found if turn.place.estimate is not None and first + edge < x < last - edge
    ]
    while True:
        ends = np.array([first, *(place for place, _ in found), last])
        changes = results.inference.of_columns(np.diff(curve.columns(ends), axis=0))[:, equation]
        stretches = [each.direction for each in results.inference.estimates(changes, "difference")]
        if not (wiggles := [k for k in range(1, len(found)) if not stretches[k]]):
            break
        # An unclear stretch between two turns is a wiggle, which the stretches around it take in.
        least = min(wiggles, key=lambda k: abs(changes.value[k]))
        del found[least - 1 : least + 1]
    return Shape(name, given, [turn for _, turn in found], stretches)


def course(results: Results, found: Shape, output: int) -> dict[float, float]:
    """Average predictions at a low value, at each clear turn or else the middle, and at a high value."""
    if not results.has_means:
        return {}
    name, steps = found.column, results.steps.among(found.given)
    low, middle, high = steps.quantiles(name, 0.05, 0.5, 0.95)
    turns = [steps.near(name, turn.place.estimate or 0) for turn in found.clear_turns]
    first, last = steps.span(name)
    if turns:
        low, high = low if low < turns[0] else first, high if high > turns[-1] else last
    places = sorted({low, *(turns or [middle]), high})
    means = results.averages.values([{**found.given, name: place} for place in places])[:, output]
    return dict(zip(places, means.tolist(), strict=True)) if np.isfinite(means).all() else {}
