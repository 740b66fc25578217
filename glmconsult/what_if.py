"""The prediction at values that the user names, averaged over the predictors that are left unnamed."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product

import numpy as np
import pandas as pd

from glmconsult.analysis import computing, table_of
from glmconsult.arrays import Floats
from glmconsult.command import level_list
from glmconsult.data.expressions.computed import expression_of
from glmconsult.data.expressions.tree import columns_in
from glmconsult.data.table import Table
from glmconsult.design.rows import Rows
from glmconsult.errors import DataError, UsageError
from glmconsult.estimands.averages import Setting
from glmconsult.estimands.new_rows import as_fitted, group_codes, values_of, with_group_means
from glmconsult.estimands.results import predictors_of
from glmconsult.estimands.row_predictions import row_means
from glmconsult.inference.uncertain import finite, numbers_of
from glmconsult.models.group_means import added_means
from glmconsult.models.grouping import NEW
from glmconsult.models.model import Model
from glmconsult.narrate.grammar import sentence
from glmconsult.narrate.labels import groups_of
from glmconsult.narrate.wording import Wording
from glmconsult.numerals import distinct, exact, interval, joined, listed, when
from glmconsult.predict import Predictor
from glmconsult.report import Estimate, Scenario, WhatIf
from glmconsult.spec import Spec, as_texts

MAX_SCENARIOS = 1000


@dataclass(frozen=True)
class Case:
    """One combination of the values asked for."""

    setting: Setting
    exposure: float  # 0 stands for none given, which leaves a rate
    groups: Mapping[str, int]  # for each group term that was named
    others: Mapping[str, str]  # what was named besides predictors and the exposure, as typed


def what_if(data: Table | pd.DataFrame, spec: Spec, at: Mapping[str, object]) -> WhatIf:
    """For each combination of the values in `at`, which may name the exposure and the groups too."""
    given = {name: as_texts(values) for name, values in at.items()}
    if math.prod(map(len, given.values())) > MAX_SCENARIOS:
        raise UsageError(
            f"--at makes more than {MAX_SCENARIOS:,} combinations.", "Put them in a file for --on."
        )
    with computing():
        predictor = Predictor(table_of(data), spec)
        words, table = predictor.words, predictor.model.sample.table
        cases = _cases(predictor.model, {table.find(name): texts for name, texts in given.items()})
        found = _scenarios(predictor, cases)
        meanings = [_meaning(words, case, scenarios) for case, scenarios in zip(cases, found, strict=True)]
    notes = list(dict.fromkeys(predictor.notes))
    for name in dict.fromkeys(name for case in cases for name in words.results.steps.outside(case.setting)):
        low, high = (words.shown(name, end) for end in words.coding.metrics[name].range)
        notes.append(f"{name} runs from {low} to {high} in the data; beyond that is an extrapolation.")
    return WhatIf(
        predictions=[each for scenarios in found for each in scenarios],
        meanings=meanings,
        notes=[*notes, f"Brackets hold {words.interval_name}s."],
    )


def _sources(table: Table, name: str) -> list[str]:
    """A column, and those that it is computed from."""
    parts = columns_in(expression) if (expression := expression_of(table, name)) else ()
    return [name, *(each for part in parts for each in _sources(table, part))]


def _cases(model: Model, at: Mapping[str, Sequence[str]]) -> list[Case]:
    exposure, fitted = model.spec.exposure, model.sample.table
    units = (name for part in model.grouping.units for name in part.term.columns)
    own = [*predictors_of(model), *filter(None, [exposure]), *units]
    # The exposure changes fastest.
    names = sorted(at, key=lambda name: name == exposure)
    grid = pd.DataFrame(list(product(*(at[name] for name in names))), columns=names, dtype=str)
    if not names:
        return [Case({}, 0, {}, {})]
    table = as_fitted(model, table_of(grid))
    reached = [name for name in dict.fromkeys([*names, *own]) if name in own and name in table.names]
    for name in names:
        if not any(name in _sources(fitted, each) for each in reached):
            raise UsageError(
                f"--at cannot set {name!r}.",
                f"In this model it can set {listed(dict.fromkeys(own)) or 'nothing'}.",
            )
    for name in (name for name in own if name not in reached):
        # Made of predictors alone, it cannot stay as observed while one of them changes.
        parts = _sources(fitted, name)[1:]
        if set(parts) & set(names) and all(part in own or expression_of(fitted, part) for part in parts):
            unnamed = dict.fromkeys(part for part in parts if part in own and part not in reached)
            raise UsageError(f"{name!r} changes with what --at sets.", f"Add --at for {listed(unnamed)}.")
    settable = (*model.coding.variables, exposure)
    values = {name: _values(model, table, name, at) for name in reached if name in settable}
    exposures = values.pop(exposure or "", [0.0] * len(grid))
    groups = {
        part.name: codes
        for part in model.grouping.parts
        if (codes := group_codes(model, table, part)) is not None
    }
    return [
        Case(
            {name: each[row] for name, each in values.items()},
            exposures[row],
            {name: int(codes[row]) for name, codes in groups.items()},
            {name: grid[name][row] for name in names if name not in (*values, exposure)},
        )
        for row in range(len(grid))
    ]


def _values(model: Model, table: Table, name: str, at: Mapping[str, Sequence[str]]) -> list[float]:
    factor = model.coding.factors.get(name)
    try:
        if name in model.coding.variables:
            values = values_of(model, table, name)[0]
        else:
            values = table.column(name).numbers().values
            values = np.where(values > 0, values, np.nan)
    except DataError:
        values = np.array([np.nan])
    if np.isnan(values).any():
        is_date = model.sample.table.column(name).kind == "dates"
        allowed = "a date such as 2024-01-31" if is_date else "a number that the model can take"
        if factor:
            allowed = (
                f"any of {level_list(factor.labels[:12])}{when(factor.labels[12:], ',…')}, quoted as in CSV"
            )
        typed = listed(map(repr, at.get(name, ()))) or "what those values give"
        raise UsageError(f"--at cannot set {name!r} to {typed}.", f"Give {allowed}.")
    return values.astype(int if factor else float).tolist()


def _rows(model: Model, cases: Sequence[Case]) -> Rows:
    """For cases that name every predictor."""
    rows = replace(
        model.rows[np.zeros(len(cases), int)],
        offset=np.log([case.exposure or 1 for case in cases]),
        groups={name: np.array([case.groups.get(name, NEW) for case in cases]) for name in model.rows.groups},
    )
    values = {name: np.array([case.setting[name] for case in cases]) for name in cases[0].setting}
    return with_group_means(model, rows.setting(values))


def _scenarios(predictor: Predictor, cases: Sequence[Case]) -> list[list[Scenario]]:
    model, words, first = predictor.model, predictor.words, cases[0]
    has_size = not (model.spec.trials or (model.spec.exposure and not first.exposure))
    # Two parts do not grow in step with the exposure, and a known group has a doubt of its own.
    needs_rows = first.groups or (first.exposure and model.pdf.equations > 1)
    unnamed = [name for name in predictors_of(model) if name not in first.setting]
    if needs_rows and unnamed:
        subject = "one group" if first.groups else "a given exposure"
        raise UsageError(
            f"A prediction for {subject} needs a value for every predictor.",
            f"Add --at for {listed(unnamed)}.",
        )
    rows = None if unnamed or (added_means(model) and not needs_rows) else _rows(model, cases)
    own = row_means(predictor.inference, rows) if rows else np.empty(0)
    ranges = predictor.ranges(rows, own) if rows and has_size else None
    means = _of_rows(words, own) if needs_rows else _averaged(words, cases)
    found = []
    for place, (case, estimates) in enumerate(zip(cases, means, strict=True)):
        at = {**case.others, **{name: words.cell(name, x) for name, x in case.setting.items()}}
        at |= {model.spec.exposure or "": exact(case.exposure)} if case.exposure else {}
        scenarios = [
            Scenario(**numbers_of(estimate), at=at, outcome=output.outcome, part=output.part)
            for output, estimate in zip(model.outputs, estimates, strict=True)
        ]
        if ranges is not None:
            low, high = map(finite, ranges[:, place])
            scenarios[predictor.main] = replace(
                scenarios[predictor.main], prediction_low=low, prediction_high=high
            )
        found.append(scenarios)
    return found


def _averaged(words: Wording, cases: Sequence[Case]) -> list[Sequence[Estimate]]:
    means = words.results.averages.at([case.setting for case in cases]).mean
    return [
        words.results.means(means[place : place + 1] * (case.exposure or 1))[0]
        for place, case in enumerate(cases)
    ]


def _of_rows(words: Wording, means: Floats) -> list[Sequence[Estimate]]:
    def estimate(output: int, ends: Floats) -> Estimate:
        value, low, high = map(finite, ends)
        return Estimate(estimate=value, low=low, high=high, form=words.results.mean_form(output))

    return [[estimate(*each) for each in enumerate(row)] for row in means.T]


def _meaning(words: Wording, case: Case, found: Sequence[Scenario]) -> str:
    model, main = words.model, found[words.results.main]
    named = [f"{words.name(name)} = {text}" for name, text in case.others.items()]
    named += filter(None, [words.setting(case.setting, flagged=True)])
    scope = [when(named, f"with {listed(named)}")]
    scope += [when(case.exposure, f"over {words.spec.exposure} = {exact(case.exposure)}")]
    if main.estimate is None:
        return sentence(*scope, "the data give no prediction")
    unseen = [part.name for part in model.grouping.units if case.groups.get(part.name, NEW) == NEW]
    scope += [f"a {name} that is new" for name in unseen if name in case.groups]
    groups = when(unseen, f"all {listed(groups_of(words.name(name)) for name in unseen)}")
    others = when(words.results.has_others(*case.setting), "the other predictors as observed")
    scope += [when(groups or others, f"averaged over {joined(groups, others, by=' and ')}")]
    if model.pdf.categories:
        return sentence(*scope, words.probabilities(found, len(found)))
    overall_first = sorted(enumerate(found), key=lambda each: bool(each[1].part))
    said = (f"{words.mean(k, as_total=bool(case.exposure))} is {interval(each)}" for k, each in overall_first)
    text = sentence(*scope, "; ".join(said))
    if main.prediction_low is None or main.prediction_high is None:
        return text
    ends = [main.prediction_low, main.prediction_high]
    low, high = map(exact, ends) if model.pdf.is_discrete else distinct(ends)
    rows = f"such rows{when(unseen, ' from new groups')}"
    return f"{text} About {words.confidence} of {rows} should fall between {low} and {high}."
