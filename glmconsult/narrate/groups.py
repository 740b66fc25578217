"""The groups' spread, in words."""

import re
from collections.abc import Iterator
from itertools import combinations
from typing import NamedTuple

from glmconsult.estimands.groups import (
    group_correlation,
    group_estimates,
    group_sd,
    spread_of_means,
    variance_share,
)
from glmconsult.inference.uncertain import numbers_of
from glmconsult.models.grouping import Varying
from glmconsult.narrate.labels import groups_of
from glmconsult.narrate.wording import Wording
from glmconsult.numerals import distinct, listed, number, when
from glmconsult.report import GroupEffect, Groups, Parameter

NO_FAILURE = "That is a result, not a failure."
BY_CHANCE = "estimated at 0, as by chance alone"
NOUNS = """subject participant patient student pupil respondent worker customer user animal bird plant tree
    school site clinic hospital centre center ward household litter block plot farm village firm store team
    item word rater plate sample"""
PLURALS = {
    **{noun: f"{noun}s" for noun in NOUNS.split()},
    **dict.fromkeys(["person", "ppt", "individual"], "people"),
    **{"child": "children", "class": "classes", "batch": "batches", "family": "families"},
}


class Told(NamedTuple):
    gloss: str  # for the screen's table
    sentence: str


def those(words: Wording, part: Varying) -> str:
    """What a term's groups are called: "people", or else "groups of ID"."""
    columns = part.term.columns
    if len(columns) > 1:
        return f"combinations of {listed(map(words.name, columns))}"
    return PLURALS.get(re.sub(r"[ _.]?id$", "", part.name.lower()), groups_of(words.name(part.name)))


def effect_name(part: Varying, column: int) -> str:
    own = part.coding.columns[column]
    return f"{'difference for' if own.levels else 'slope of'} {own.name}" if column else "intercept"


def _on_the_link_scale(words: Wording) -> str:
    return when(not words.results.is_linear, " on the link scale")


def _intercepts(words: Wording, part: Varying, sd: float) -> Told:
    results, output = words.results, words.results.output_of(0)
    everyone = f"the {part.count:,} {those(words, part)}"
    if not sd:
        said = f"The variance between {everyone} is estimated at 0: they differ no more than chance would"
        return Told(BY_CHANCE, f"{said} make them. {NO_FAILURE}")
    if len(part.term.columns) > 1 and not part.term.slopes:
        said = f"Two in three of {everyone} lie within {number(sd)} of what the rest of the model gives them"
        return Told(f"2 in 3 lie within ±{number(sd)}", f"{said}{_on_the_link_scale(words)}.")
    low, typical, high = distinct(spread_of_means(results, part), results.mean_form(output))
    return Told(
        f"2 in 3 {'average' if part.term.slopes else 'lie from'} {low} to {high}",
        f"For two in three of {everyone}, {words.mean(output)} lies between {low} and {high}; "
        f"for a typical one it is {typical}.",
    )


def _slopes(words: Wording, part: Varying, column: int, sd: float) -> Told:
    own, effect, coding = part.coding.columns[column], effect_name(part, column), words.coding
    if not sd:
        said = f"The {those(words, part)} differ no more in the {effect} than chance would make them."
        return Told(BY_CHANCE, f"{said} {NO_FAILURE}")
    places = [place for place, fixed in enumerate(coding.columns) if fixed.name == own.name]
    is_alone = len(words.results.equations) == 1 and not any(term.contains(own.term) for term in coding.terms)
    center = words.results.inference.coefficients[places[0]][0].estimate if places and is_alone else None
    if center is None:
        gloss, reach = f"2 in 3 lie within ±{number(sd)}", f"within {number(sd)} of the typical one"
    else:
        low, high = distinct([center - sd, center + sd])
        gloss, reach = f"2 in 3 lie from {low} to {high}", f"between {low} and {high}"
    return Told(
        gloss, f"Two in three {those(words, part)} have a {effect} {reach}{_on_the_link_scale(words)}."
    )


def _at_origin(words: Wording, part: Varying) -> str:
    """Where an intercept lies, which matters once the slopes differ."""
    coding = part.coding
    origin: dict[str, float] = {name: factor.reference for name, factor in coding.factors.items()}
    origin |= {atom.column: coding.zeros.get(atom.column, float(atom.is_logarithm)) for atom in coding.bases}
    return when(origin, f" at {words.setting(origin)}")


def _sd(words: Wording, part: Varying, column: int) -> tuple[Parameter, str]:
    found, own = group_sd(words.results, part.strands.start + column), part.coding.columns[column].name
    sd, group = found.estimate or 0, words.label(part.name)
    told = _slopes(words, part, column, sd) if column else _intercepts(words, part, sd)
    effect = effect_name(part, column) + when(not column, _at_origin(words, part))
    parameter = Parameter(
        **numbers_of(found),
        name=f"sd({own}|{part.name})" if column else f"sd({part.name})",
        label=f"SD of {own} by {group}" if column else f"SD of {group}{_at_origin(words, part)}",
        gloss=told.gloss,
        meaning=f"The SD of the {effect} between the {those(words, part)}{_on_the_link_scale(words)}.",
    )
    return parameter, told.sentence


def _correlation(words: Wording, part: Varying, one: int, other: int) -> tuple[Parameter, str]:
    found = group_correlation(words.results, part.strands.start + one, part.strands.start + other)
    names, value = [part.coding.columns[column].name for column in (one, other)], found.estimate
    first, second = effect_name(part, one) + when(not one, _at_origin(words, part)), effect_name(part, other)
    side = "higher" if (value or 0) > 0 else "lower"
    if value is None:
        told = Told("none beside an SD of 0", "")
    elif abs(value) == 1:
        told = Told(
            "one spread accounts for both",
            f"The correlation of the {first} and the {second} is estimated at {value:+.0f}: the data show "
            f"one way, and not two, in which the {those(words, part)} differ. {NO_FAILURE}",
        )
    elif (found.low or 0) * (found.high or 0) > 0:
        told = Told(
            f"higher goes with {side}", f"Those with a higher {first} tend to have a {side} {second}."
        )
    else:
        told = Told("the direction is unclear", "")
    parameter = Parameter(
        **numbers_of(found),
        name=f"cor({','.join(names)}|{part.name})",
        label=f"Correlation, {' with '.join(names)}",
        gloss=told.gloss,
        meaning=f"How the {first} goes with the {second} over the {those(words, part)}.",
    )
    return parameter, told.sentence


def _spreads(words: Wording) -> Iterator[tuple[Parameter, str]]:
    for part in words.model.grouping.parts:
        columns = range(part.coding.width)
        yield from (_sd(words, part, column) for column in columns)
        yield from (_correlation(words, part, *pair) for pair in combinations(columns, 2))


def group_parameters(words: Wording) -> Iterator[Parameter]:
    return (parameter for parameter, _ in _spreads(words))


def groups(words: Wording) -> Groups | None:
    results, parts = words.results, words.model.grouping.parts
    if not parts:
        return None
    said = [sentence for _, sentence in _spreads(words) if sentence]
    if share := variance_share(results):
        scale = when(not words.model.pdf.is_quadratic, " on the latent scale")
        said.append(
            f"The groups hold {number(share, 'share')} of the variance that the predictors leave{scale}."
        )
    if not results.is_linear:
        said.append("Coefficients hold for a given group. Levels and effects are averaged over all groups.")
    first, *others = (
        GroupEffect(column=part.name, coefficient=own.name, estimates=group_estimates(results, part, column))
        for part in parts
        for column, own in enumerate(part.coding.columns)
    )
    return Groups(
        column=first.column,
        variance_share=share,
        meaning=" ".join(said),
        estimates=first.estimates,
        others=others,
    )
