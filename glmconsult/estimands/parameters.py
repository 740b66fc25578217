"""What the model estimates besides coefficients: thresholds, the pdf's shape, and the groups."""

import math
from collections.abc import Iterator
from itertools import pairwise

import numpy as np
from scipy import stats

from glmconsult.estimands.reader import Reader
from glmconsult.inference.uncertain import numbers_of
from glmconsult.models.links import LINKS, Sigmoid
from glmconsult.numerals import counted, distinct, number
from glmconsult.report import Estimate, GroupEstimate, Groups, Parameter


def thresholds(reader: Reader) -> Iterator[Parameter]:
    model, labels = reader.model, reader.model.pdf.categories
    for place, (below, above) in enumerate(
        pairwise(labels) if model.pdf.thresholds else (), model.coefficient_count
    ):
        (cut,) = reader.inference.estimates(reader.inference.parameter(place) - reader.raw[0], "number")
        meaning = f"Where {below} gives way to {above} on the latent scale."
        if cut.estimate is None:
            meaning = "The data give this cut point no finite, unique estimate."
        yield Parameter(**numbers_of(cut), name=f"{below}|{above}", meaning=meaning)


def parameters(reader: Reader) -> Iterator[Parameter]:
    model, fit, inference = reader.model, reader.fit, reader.inference
    for place, shape in enumerate(model.pdf.shapes, model.coefficient_count):
        (found,) = inference.estimates(
            inference.through(np.exp, reader.inference.parameter(place)), "number", LINKS["log"]
        )
        meaning = shape.meaning
        if fit.params[place] >= shape.bounds[1]:
            found, meaning = Estimate(), shape.at_bounds[1]
        elif fit.params[place] <= shape.bounds[0]:
            meaning = shape.at_bounds[0]
        elif model.sample.formula.predicted.transform and place == model.coefficient_count:
            meaning += " It is on the log scale."
        yield Parameter(**numbers_of(found), name=shape.name, meaning=meaning)
    if model.spec.group:
        (sd,) = inference.estimates(reader.inference.parameter(model.size - 1), "number", LINKS["log"])
        # Near zero, an interval built on the log of the SD runs off to no purpose.
        if not reader.is_bayesian and not (sd.se and sd.estimate and sd.estimate > sd.se):
            sd = Estimate(estimate=sd.estimate, se=sd.se if sd.estimate else None)
        meaning = "The SD of the groups' intercepts, on the link scale."
        yield Parameter(**numbers_of(sd), name=f"sd({model.spec.group})", meaning=meaning)


def groups(reader: Reader) -> Groups | None:
    fit, model = reader.fit, reader.model
    if fit.groups is None or not model.spec.group:
        return None
    labels, sd, share = (
        model.sample.group_labels[model.spec.group],
        float(fit.params[-1]),
        _variance_share(reader),
    )
    reach = stats.norm.ppf((1 + model.spec.confidence) / 2)
    rows = np.add.reduceat(model.rows.weight, model.rows.group_starts()).tolist()
    found = [
        GroupEstimate(
            estimate=mode,
            se=se or None,
            low=mode - reach * se if se else None,
            high=mode + reach * se if se else None,
            form="difference",
            name=label,
            outcome=outcome,
            rows=count,
        )
        for outcome, modes, ses in zip(reader.words.equations, fit.groups.modes, fit.groups.sds, strict=True)
        for label, count, mode, se in zip(labels, rows, modes.tolist(), ses.tolist(), strict=True)
    ]
    name = reader.words.name(model.spec.group)
    if sd:
        said = [
            f"The {counted(len(labels), 'group')} of {name} have an SD of {number(sd)} on the link scale."
        ]
        said.append(_spread_of_means(reader, sd))
        if share is not None:
            scale = "" if model.pdf.is_quadratic else " on the latent scale"
            said.append(
                f"The groups hold {number(share, 'share')} of the variance that the predictors leave{scale}."
            )
    else:
        said = [
            f"The variance between the {counted(len(labels), 'group')} of {name} is estimated at 0: they "
            "differ no more than chance would make them. That is a result, not a failure."
        ]
    said.append(
        "Coefficients compare rows within a group, or else similar groups. Response-scale numbers are for a "
        "typical group, not averaged over groups."
    )
    return Groups(column=model.spec.group, variance_share=share, meaning=" ".join(said), estimates=found)


def _variance_share(reader: Reader) -> float | None:
    pdf, between = reader.model.pdf, float(reader.fit.params[-1]) ** 2
    if pdf.is_quadratic:
        return between / (between + math.exp(2 * reader.fit.shape[0]))
    if isinstance(pdf.link, Sigmoid) and pdf.is_discrete and pdf.equations == 1:
        return between / (between + pdf.link.latent_variance)
    return None


def _spread_of_means(reader: Reader, sd: float) -> str:
    averages, category, size = reader.averages, reader.words.focus(), reader.model.rows.size
    shifts = sd * np.eye(reader.model.pdf.equations)[0, :, None]
    means = [
        np.average(reader.model.mean(averages.eta + side * shifts, reader.fit.shape)[category], weights=size)
        for side in (-1, 0, 1)
    ]
    low, typical, high = distinct(means, reader.words.mean_form)
    return (
        f"Averaged over the rows, {reader.words.mean(category)} is {typical} in a typical group, {low} in "
        f"one an SD below it and {high} in one an SD above."
    )
