"""Places worth knowing on the fitted surface: where it passes a threshold, or a slope changes sign."""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from glmconsult.design.terms import Atom
from glmconsult.estimands.averages import Setting
from glmconsult.estimands.results import Results
from glmconsult.estimands.steps import Step
from glmconsult.inference.uncertain import mapped
from glmconsult.models.links import LOG, WITHIN_ONE
from glmconsult.report import Estimate

BASES = {"log": np.e, "log2": 2.0, "log10": 10.0}


class Cliff(NamedTuple):
    """A plane in several predictors, as a steepness, a threshold and a direction."""

    gain: Estimate
    threshold: Estimate
    weights: list[Estimate]
    is_inside: bool


class SignChange(NamedTuple):
    step: Step  # whose difference changes sign
    moderator: str
    place: Estimate
    given: Setting
    rises: bool


def _root(results: Results, atom: Atom, places: tuple[int, int], target: float = 0) -> Estimate:
    """The value of the atom's column at which one coefficient, plus another times the atom, is `target`."""
    inference, origin = results.inference, results.coding.origin(atom)
    both = inference.raw[list(places), 0]
    root = inference.through(lambda pair: origin + (target - pair[0]) / pair[1], both)
    found = inference.estimates(root, "number")[0]
    return mapped(found, partial(np.power, BASES[atom.transform]), "number") if atom.transform else found


def is_inside(results: Results, name: str, place: Estimate) -> bool:
    return place.estimate is not None and results.coding.metrics[name].covers(place.estimate)


def _target(results: Results) -> float | None:
    """For a plane in metric predictors, the linear predictor of a mean of zero or a probability of a half."""
    coding, slopes = results.coding, results.inference.coefficients[1:]
    is_plane = not coding.factors and all(len(term.atoms) == 1 for term in coding.terms[1:])
    is_plane &= results.predictors == list(coding.variables)
    # With slopes that could all be zero, the crossing could be anywhere.
    if not (is_plane and results.has_means and any(each[0].direction for each in slopes)):
        return None
    if any(map(results.steps.is_curved, coding.metrics)) or not (results.is_event or results.is_linear):
        return None
    return float(results.model.response_link.apply(0.5 if results.is_event else 0))


def crossing(results: Results) -> Estimate | None:
    if results.coding.width != 2 or (target := _target(results)) is None:
        return None
    return _root(results, results.coding.terms[1].atoms[0], (0, 1), target=target)


def cliff(results: Results) -> Cliff | None:
    if results.coding.width < 3 or (target := _target(results)) is None:
        return None
    inference, eta = results.inference, results.typical.population.eta
    inside = eta.min() <= target <= eta.max()
    if results.is_linear and not inside:
        return None

    def form(coefficients: np.ndarray) -> np.ndarray:
        gain = np.sqrt((coefficients[1:] ** 2).sum(axis=0))
        return np.array([gain, (target - coefficients[0]) / gain, *(coefficients[1:] / gain)])

    found = inference.through(form, inference.raw[:, 0])
    (gain,) = inference.estimates(found[0], "number", LOG)
    (threshold,) = inference.estimates(found[1], "number")
    return Cliff(gain, threshold, inference.estimates(found[2:], "number", WITHIN_ONE), bool(inside))


def sign_changes(results: Results) -> Iterator[SignChange]:
    coding, steps = results.coding, results.steps
    for place, column in enumerate(coding.columns if len(results.equations) == 1 else ()):
        clear = results.inference.coefficients[place][0].direction
        if len(column.term.atoms) != 2 or not clear or any(map(steps.is_curved, column.term.columns)):
            continue
        for atom in coding.metric_atoms(column.term):
            if (focal := column.term.lowered(atom)) not in coding.slices:
                continue
            own = coding.slices[focal].start + place - coding.slices[column.term].start
            if is_inside(results, atom.column, root := _root(results, atom, (own, place))):
                given = {name: value for name, value in steps.condition(focal).items() if name != atom.column}
                yield SignChange(steps.of(coding.columns[own])[0], atom.column, root, given, clear > 0)
