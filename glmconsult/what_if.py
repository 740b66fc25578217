"""The prediction at values that the user names, averaged over the predictors that are left unnamed."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd

from glmconsult.analysis import computing, table_of
from glmconsult.command import level_list
from glmconsult.data.table import Table
from glmconsult.errors import DataError, UsageError
from glmconsult.estimands.averages import Setting
from glmconsult.estimands.new_rows import values_of
from glmconsult.estimands.row_predictions import row_means
from glmconsult.inference.uncertain import Uncertain, finite, numbers_of
from glmconsult.narrate.grammar import sentence
from glmconsult.narrate.wording import Wording
from glmconsult.numerals import distinct, exact, interval, listed, when
from glmconsult.predict import Predictor
from glmconsult.report import Scenario, WhatIf
from glmconsult.spec import Spec

MAX_SCENARIOS = 1000


def what_if(data: Table | pd.DataFrame, spec: Spec, at: Mapping[str, Sequence[str]]) -> WhatIf:
    """For each combination of the values in `at`, which may name the exposure too."""
    with computing():
        table = table_of(data)
        predictor = Predictor(table, spec)
        words, names = predictor.words, map(table.find, at)
        values = {name: _values(words, name, texts) for name, texts in zip(names, at.values(), strict=True)}
        if math.prod(map(len, values.values())) > MAX_SCENARIOS:
            raise UsageError(
                f"--at makes more than {MAX_SCENARIOS:,} combinations.", "Put them in a file for --on."
            )
        exposures = values.pop(words.spec.exposure or "", [0.0])
        settings = [dict(zip(values, chosen, strict=True)) for chosen in product(*values.values())]
        means, predictions, meanings = words.results.averages.at(settings).mean, [], []
        for (place, setting), exposure in product(enumerate(settings), exposures):
            found = list(_scenarios(predictor, setting, exposure, means[place]))
            predictions += found
            meanings.append(_meaning(words, setting, exposure, found))
    notes = list(dict.fromkeys(predictor.notes))
    for name in dict.fromkeys(name for setting in settings for name in words.results.steps.outside(setting)):
        low, high = (words.shown(name, end) for end in words.coding.metrics[name].range)
        notes.append(f"{name} runs from {low} to {high} in the data; beyond that is an extrapolation.")
    return WhatIf(
        predictions=predictions,
        meanings=meanings,
        notes=[*notes, f"Brackets hold {words.interval_name}s."],
    )


def _values(words: Wording, name: str, texts: Sequence[str]) -> list[float]:
    settable = [*words.coding.variables, *filter(None, [words.spec.exposure])]
    if name not in settable:
        raise UsageError(
            f"--at cannot set {name!r}.", f"In this model it can set {listed(settable) or 'nothing'}."
        )
    table, factor = table_of(pd.DataFrame({name: list(map(str, texts))})), words.coding.factors.get(name)
    try:
        if name in words.coding.variables:
            values = values_of(words.model, table, name)
        else:
            values = table.column(name).numbers().values
            values = np.where(values > 0, values, np.nan)
    except DataError:
        values = np.array([np.nan])
    if np.isnan(values).any():
        allowed = "a number that the model can take"
        if factor:
            allowed = (
                f"any of {level_list(factor.labels[:12])}{when(factor.labels[12:], ',…')}, quoted as in CSV"
            )
        raise UsageError(f"--at cannot set {name!r} to {listed(map(repr, texts))}.", f"Give {allowed}.")
    return values.astype(int if factor else float).tolist()


def _scenarios(
    predictor: Predictor, setting: Setting, exposure: float, mean: Uncertain
) -> Iterator[Scenario]:
    """An exposure of 0 stands for none given, which leaves a rate."""
    words, spec, ranges = predictor.words, predictor.model.spec, None
    if not (words.results.has_others(*setting) or spec.trials or (spec.exposure and not exposure)):
        row = replace(predictor.model.rows[:1].setting(setting), offset=np.log([exposure or 1]))
        ranges = predictor.ranges(row, row_means(predictor.inference, row))
    low, high = (None, None) if ranges is None else map(finite, ranges[:, 0])
    factors = words.coding.factors
    at = {n: factors[n].labels[int(x)] if n in factors else words.shown(n, x) for n, x in setting.items()}
    at |= {spec.exposure: exact(exposure)} if spec.exposure and exposure else {}
    (means,) = words.results.means(mean[None] * (exposure or 1))
    for (_, category, _), found in zip(words.results.outputs, means, strict=True):
        yield Scenario(**numbers_of(found), at=at, outcome=category, prediction_low=low, prediction_high=high)


def _meaning(words: Wording, setting: Setting, exposure: float, found: Sequence[Scenario]) -> str:
    first, spec = found[0], words.spec
    scope = [f"with {words.setting(setting, flagged=True)}"] * bool(setting)
    scope += [f"over {spec.exposure} = {exact(exposure)}"] * bool(exposure)
    if first.estimate is None:
        return sentence(", ".join([*scope, "the data give no prediction"]))
    scope += ["in a typical group"] * bool(spec.group)
    scope += ["averaged over the other predictors as observed"] * words.results.has_others(*setting)
    if len(found) > 1:
        shares = listed((f"{each.outcome} {interval(each)}" for each in found), len(found))
        return sentence(", ".join([*scope, f"the probabilities of {words.y} are {shares}"]))
    subject = f"the mean of {words.y}" if exposure else words.mean()
    text = sentence(", ".join([*scope, f"{subject} is {interval(first)}"]))
    if first.prediction_low is None or first.prediction_high is None:
        return text
    ends = [first.prediction_low, first.prediction_high]
    low, high = map(exact, ends) if words.model.pdf.is_discrete else distinct(ends)
    rows = "such rows from new groups" if spec.group else "such rows"
    return f"{text} About {words.confidence} of {rows} should fall between {low} and {high}."
