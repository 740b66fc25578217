"""Places worth knowing on the fitted surface: where it passes a threshold, turns, or a slope changes sign."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from glmconsult.design.coding import MatrixColumn
from glmconsult.design.terms import Atom, Term
from glmconsult.estimands.reader import Reader
from glmconsult.inference.uncertain import mapped, numbers_of
from glmconsult.models.links import LINKS, WITHIN_ONE
from glmconsult.narrate.words import sentence
from glmconsult.numerals import interval
from glmconsult.report import Estimate, Landmark

BASES = {"log": np.e, "log2": 2.0, "log10": 10.0}


def landmarks(reader: Reader) -> list[Landmark]:
    if reader.model.pdf.equations > 1:
        return []
    return [*_threshold_form(reader), *_sign_changes(reader)]


def _root(
    reader: Reader, atom: Atom, places: tuple[int, int], equation: int = 0, target: float = 0
) -> Estimate:
    """The value of the atom's column at which one coefficient, plus another times the atom, is `target`."""
    origin, both = reader.coding.origin(atom), reader.raw[list(places), equation]
    root = reader.inference.through(lambda pair: origin + (target - pair[0]) / (atom.power * pair[1]), both)
    found = reader.inference.estimates(root, "number")[0]
    return mapped(found, partial(np.power, BASES[atom.transform]), "number") if atom.transform else found


def _place(reader: Reader, name: str, found: Estimate) -> str:
    ends = (found.estimate, found.low, found.high)
    if reader.coding.metrics[name].numbers.unit and _is_inside(reader, name, found) and None not in ends:
        return "{} = {} [{}, {}]".format(
            reader.words.name(name), *(reader.words.shown(name, round(x or 0, 0)) for x in ends)
        )
    return f"{reader.words.name(name)} = {interval(found)}"


def _is_inside(reader: Reader, name: str, place: Estimate) -> bool:
    return place.estimate is not None and reader.coding.metrics[name].covers(place.estimate)


def turning_point(reader: Reader, column: MatrixColumn, equation: int) -> str:
    """What the square of a parabola says about its shape; nothing for any other term."""
    atom, *others = column.term.atoms
    if (
        others
        or atom.power != 2
        or atom.transform == "sqrt"
        or reader.moves.atoms[atom.column] != [atom.base, atom]
    ):
        return ""
    if (line := reader.coding.slices.get(Term((atom.base,)))) is None:
        return ""
    place = reader.coding.slices[column.term].start
    if not (bend := reader.link_estimates[place][equation].direction):
        return "Whether the curve bends up or down is unclear."
    turn = _root(reader, atom, (line.start, place), equation)
    shape = f"The curve bends {'up' if bend > 0 else 'down'}"
    if not _is_inside(reader, atom.column, turn):
        return f"{shape}, but its turning point lies outside the data."
    return (
        f"{shape}, with its turning point (the {'low' if bend > 0 else 'peak'}) at "
        f"{_place(reader, atom.column, turn)}."
    )


def _threshold_form(reader: Reader) -> Iterator[Landmark]:
    coding, words, terms = reader.coding, reader.words, reader.coding.terms[1:]
    is_plane = terms and not coding.factors and all(len(term.atoms) == 1 for term in terms)
    is_event = reader.vocabulary.is_event
    if not is_plane or any(map(reader.moves.is_curved, coding.metrics)) or not (is_event or reader.is_linear):
        return
    target = float(reader.model.response_link.apply(0.5)) if is_event else 0.0
    passes = f"{words.mean()} passes {'50%' if is_event else 'zero'}"
    if len(terms) > 1:
        yield from _cliff(reader, passes, target)
    elif reader.link_estimates[1][0].direction:
        # With a slope that could be zero, the crossing could be anywhere.
        (atom,) = terms[0].atoms
        place = _root(reader, atom, (0, 1), target=target)
        inside = _is_inside(reader, atom.column, place)
        where = f"at {_place(reader, atom.column, place)}"
        yield Landmark(
            **numbers_of(place),
            kind="threshold",
            predictor=atom.column,
            inside_data=inside,
            headline=inside or is_event,
            meaning=sentence(f"{passes} {where}" + ("" if inside else ", which is outside the data")),
        )
        gain = reader.link_estimates[1][0]
        meaning = (
            f"The gain, or steepness there on the link scale, is {interval(gain)} per unit of {atom.name}."
        )
        yield Landmark(
            **numbers_of(gain), kind="gain", predictor=atom.column, headline=False, meaning=meaning
        )


def _cliff(reader: Reader, passes: str, target: float) -> Iterator[Landmark]:
    if not any(found[0].direction for found in reader.link_estimates[1:]):
        return

    def form(coefficients: np.ndarray) -> np.ndarray:
        gain = np.sqrt((coefficients[1:] ** 2).sum(axis=0))
        return np.array([gain, (target - coefficients[0]) / gain, *(coefficients[1:] / gain)])

    found = reader.inference.through(form, reader.raw[:, 0])
    (gain,) = reader.inference.estimates(found[0], "number", LINKS["log"])
    (threshold,) = reader.inference.estimates(found[1], "number")
    weights = reader.inference.estimates(found[2:], "number", WITHIN_ONE)
    inside = bool(reader.averages.eta.min() <= target <= reader.averages.eta.max())
    if reader.is_linear and not inside:
        return
    meaning = (
        f"The gain, or steepest slope on the link scale, is {interval(gain)}; it depends on the columns' "
        "units."
    )
    yield Landmark(**numbers_of(gain), kind="gain", predictor=None, headline=False, meaning=meaning)
    meaning = f"{passes} where the weighted sum of the predictors is {interval(threshold)}"
    meaning = sentence(meaning + ("" if inside else ", which is outside the data"))
    yield Landmark(
        **numbers_of(threshold),
        kind="threshold",
        predictor=None,
        inside_data=inside,
        headline=False,
        meaning=meaning,
    )
    for term, weight in zip(reader.coding.terms[1:], weights, strict=True):
        meaning = f"The weight of {term.name} in that sum is {interval(weight)}."
        yield Landmark(
            **numbers_of(weight), kind="weight", predictor=term.columns[0], headline=False, meaning=meaning
        )


def _sign_changes(reader: Reader) -> Iterator[Landmark]:
    coding, moves = reader.coding, reader.moves
    for place, column in enumerate(coding.columns):
        clear = reader.link_estimates[place][0].direction
        if len(column.term.atoms) != 2 or not clear or any(map(moves.is_curved, column.term.columns)):
            continue
        for atom in coding.metric_atoms(column.term):
            focal = column.term.lowered(atom)
            if focal not in coding.slices:
                continue
            own = coding.slices[focal].start + place - coding.slices[column.term].start
            root = _root(reader, atom, (own, place))
            if not _is_inside(reader, atom.column, root):
                continue
            given = {name: value for name, value in moves.condition(focal).items() if name != atom.column}
            (move,) = moves.of(coding.columns[own])
            subject = (
                f"difference for {move.subject}"
                if column.levels
                else f"slope of {reader.words.name(move.column)}"
            )
            turn = "negative to positive" if clear > 0 else "positive to negative"
            text = f"the estimated {subject} changes from {turn} at {_place(reader, atom.column, root)}"
            meaning = sentence(f"where {moves.described(given)}, {text}" if given else text)
            yield Landmark(
                **numbers_of(root),
                kind="sign change",
                predictor=move.column,
                inside_data=True,
                meaning=meaning,
            )
