"""Predictions from a fitted model: for new rows, for the fitted rows, or for a what-if."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np
import pandas as pd

from glmconsult.analysis import computing, sample_for, table_of
from glmconsult.arrays import Floats
from glmconsult.checks.judge import OF_VARIANCE, judged
from glmconsult.data.table import Table
from glmconsult.design.rows import Rows
from glmconsult.errors import DataError, UsageError
from glmconsult.interpret.new_rows import beyond_the_data, new_rows, values_of
from glmconsult.interpret.quantities import finite, numbers_of
from glmconsult.interpret.reader import Reader
from glmconsult.interpret.row_predictions import prediction_interval, row_means
from glmconsult.interpret.words import sentence
from glmconsult.models.model import model_of
from glmconsult.numerals import counted, distinct, exact, interval, listed
from glmconsult.report import Scenario, WhatIf
from glmconsult.spec import Scale, Spec

MAX_SCENARIOS = 1000


@dataclass(frozen=True)
class Predictions:
    """Columns to append, one value for each row of the table; NaN or "" where there is none."""

    columns: dict[str, np.ndarray]
    notes: Sequence[str]


class _Predictor:
    def __init__(self, table: Table, spec: Spec) -> None:
        self.fit, checks = judged(model_of(sample_for(table, spec)))
        self.reader, self.model = Reader(self.fit), self.fit.model
        self.notes = [check.repair for check in checks if check.repair]
        self.notes += [check.finding for check in checks if check.status == "warning"]
        self.misfit = next((c.name for c in checks if c.name in OF_VARIANCE and c.status != "ok"), None)

    def ranges(self, rows: Rows, means: Floats) -> Floats | None:
        """Prediction intervals, where the pdf gives them and the data do not contradict it."""
        if self.model.cell.scale not in (Scale.METRIC, Scale.COUNT):
            return None
        if self.misfit:
            self.notes.append(
                f"There is no prediction interval: with {self.misfit}, this pdf's would be wrong."
            )
            return None
        return prediction_interval(self.fit, rows, means)

    def by_category(self, means: Floats) -> dict[str, np.ndarray]:
        labels = self.model.pdf.categories
        columns: dict[str, np.ndarray] = {}
        for label, ends in zip(labels, means.swapaxes(0, 1), strict=True):
            columns |= {
                f"probability[{label}]{end}": each
                for end, each in zip(("", "_low", "_high"), ends, strict=False)
            }
        likeliest = np.array(labels, object)[means[0].argmax(axis=0)]
        return columns | {"most_likely": np.where(np.isnan(means[0, 0]), "", likeliest)}

    def on(self, new: Table) -> tuple[Rows, dict[str, np.ndarray]]:
        spec, found = self.model.spec, new_rows(self.model, new)
        rows, means = found.rows, row_means(self.fit, found.rows)
        if self.model.pdf.categories:
            columns = self.by_category(means)
        else:
            columns = dict(zip(("predicted", "predicted_low", "predicted_high"), means[:, 0], strict=True))
            what = (
                f"the mean of {self.reader.words.y}"
                if spec.exposure and found.has_size
                else self.reader.words.mean()
            )
            self.notes.append(f"The prediction is {what}{', in a typical group' * bool(spec.group)}.")
        if found.has_size and (ranges := self.ranges(rows, means)) is not None:
            columns |= {"prediction_low": ranges[0], "prediction_high": ranges[1]}
        flags = np.full(len(rows), "", object)
        for name, outside in beyond_the_data(self.model, rows).items():
            flags[outside] = np.where(flags[outside] == "", name, flags[outside] + f", {name}")
            self.notes.append(
                f"{name} is outside the fitted range in {counted(outside.sum(), 'row')}: an extrapolation."
            )
        return rows, columns | {"extrapolated": flags}

    def residuals(self) -> tuple[Rows, dict[str, np.ndarray]]:
        model, rows, eta = self.model, self.model.rows, self.fit.eta(self.model.rows)
        means = model.mean(eta, self.fit.shape)
        observed = model.sample.outcome.values
        if model.pdf.categories:
            self.notes.append("The residual is 1 minus the probability of the category that occurred.")
            return rows, self.by_category(means[None]) | {
                "residual": 1 - means[observed.astype(int), np.arange(len(rows))]
            }
        distribution = model.pdf.distribution(rows, eta, self.fit.shape)
        observed = rows.y if model.pdf.is_discrete else observed
        fitted = means[0] * rows.trials
        pearson = (rows.y - model.pdf.mean(eta, self.fit.shape)[0] * rows.trials) / distribution.std()
        return rows, {"fitted": fitted, "residual": observed - fitted, "pearson_residual": pearson}


def predict_rows(
    data: Table | pd.DataFrame, spec: Spec, new: Table | pd.DataFrame | None = None
) -> Predictions:
    """For the rows of `new`; without it, fitted values and residuals for the rows of `data`."""
    with computing():
        table = table_of(data)
        predictor, target = _Predictor(table, spec), table if new is None else table_of(new)
        rows, found = predictor.residuals() if new is None else predictor.on(target)
    columns = {}
    for name, values in found.items():
        while name in target.names:
            name += "_new"
        columns[name] = np.full(target.row_count, "" if values.dtype == object else np.nan, values.dtype)
        columns[name][rows.position] = values
    if blank := target.row_count - len(rows):
        cause = "not in the fit" if new is None else "missing a value"
        predictor.notes.append(f"{counted(blank, 'row')} {cause} {'is' if blank == 1 else 'are'} left blank.")
    return Predictions(columns, predictor.notes)


def what_if(data: Table | pd.DataFrame, spec: Spec, at: Mapping[str, Sequence[str]]) -> WhatIf:
    """The average prediction at each combination of these values, with other predictors as observed."""
    with computing():
        table = table_of(data)
        predictor = _Predictor(table, spec)
        model, reader = predictor.model, predictor.reader
        asked = {table.find(name): list(map(str, values)) for name, values in at.items()}
        values = {name: _given_values(predictor, name, texts) for name, texts in asked.items()}
        if np.prod([len(each) for each in values.values()], dtype=float) > MAX_SCENARIOS:
            raise UsageError(
                f"--at makes more than {MAX_SCENARIOS:,} combinations.", "Put them in a file for --on."
            )
        settings = [dict(zip(values, chosen, strict=True)) for chosen in product(*values.values())]
        means = reader.averages.at(settings).mean
        found = [
            list(_scenarios(predictor, setting, reader.means(means[i]))) for i, setting in enumerate(settings)
        ]
    for name in dict.fromkeys(name for setting in settings for name in reader.moves.outside(setting)):
        low, high = map(exact, model.coding.metrics[name].range)
        predictor.notes.append(
            f"{name} runs from {low} to {high} in the data; beyond that is an extrapolation."
        )
    return WhatIf(
        predictions=[scenario for scenarios in found for scenario in scenarios],
        meanings=[_meaning(reader, *pair) for pair in zip(settings, found, strict=True)],
        notes=[
            *dict.fromkeys(predictor.notes),
            f"Brackets hold {reader.words.confidence} {reader.words.interval} intervals.",
        ],
    )


def _given_values(predictor: _Predictor, name: str, texts: list[str]) -> list[float]:
    coding = predictor.model.coding
    if name not in coding.variables:
        raise UsageError(
            f"--at names {name!r}, which is not a predictor.",
            f"It can set {listed(coding.variables) or 'nothing here'}. --on takes rows with their own "
            "trials or exposure.",
        )
    try:
        values = values_of(predictor.model, table_of(pd.DataFrame({name: texts})), name)
    except DataError:
        values = np.array([np.nan])
    if np.isnan(values).any():
        factor = coding.factors.get(name)
        hint = (
            f"The model knows {listed(map(repr, factor.labels), 12)}."
            if factor
            else "Give a number that the model can take."
        )
        raise UsageError(f"--at cannot set {name!r} to {listed(map(repr, texts))}.", hint)
    return values.astype(int if name in coding.factors else float).tolist()


def _scenarios(predictor: _Predictor, setting: Mapping[str, float], means: Sequence) -> Iterator[Scenario]:
    model, ranges = predictor.model, None
    if not predictor.reader.has_others(*setting) and not (model.spec.trials or model.spec.exposure):
        row = model.rows[:1].setting(setting)
        ranges = predictor.ranges(row, row_means(predictor.fit, row))
    low, high = (None, None) if ranges is None else map(finite, ranges[:, 0])
    factors = model.coding.factors
    at = {
        name: factors[name].labels[int(value)] if name in factors else exact(value)
        for name, value in setting.items()
    }
    for category, mean in zip(predictor.reader.words.categories, means, strict=True):
        yield Scenario(**numbers_of(mean), at=at, outcome=category, prediction_low=low, prediction_high=high)


def _meaning(reader: Reader, setting: Mapping[str, float], found: Sequence[Scenario]) -> str:
    first, words = found[0], reader.words
    scope = [f"with {reader.moves.flagged(setting)}"]
    scope += ["in a typical group"] * bool(reader.model.spec.group)
    scope += ["averaged over the other predictors as observed"] * reader.has_others(*setting)
    if first.estimate is None:
        return sentence(f"{scope[0]}, the data give no prediction")
    if len(found) > 1:
        shares = listed((f"{each.outcome} {interval(each)}" for each in found), len(found))
        return sentence(", ".join([*scope, f"the probabilities of {words.y} are {shares}"]))
    text = sentence(", ".join([*scope, f"{words.mean()} is {interval(first)}"]))
    if first.prediction_low is None or first.prediction_high is None:
        return text
    ends = [first.prediction_low, first.prediction_high]
    low, high = map(exact, ends) if reader.model.pdf.is_discrete else distinct(ends)
    return (
        f"{text} About {words.confidence} of such "
        f"rows{' from new groups' * bool(reader.model.spec.group)} "
        f"should fall between {low} and {high}."
    )
