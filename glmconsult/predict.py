"""Predictions from a fitted model: for new rows, or for the fitted rows with their residuals."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from glmconsult.analysis import computing, sample_for, table_of
from glmconsult.arrays import Floats
from glmconsult.checks.judge import OF_VARIANCE, judged
from glmconsult.data.table import Table
from glmconsult.design.request import resolved
from glmconsult.design.rows import Rows
from glmconsult.estimands.new_rows import beyond_the_data, new_rows
from glmconsult.estimands.results import Results
from glmconsult.estimands.row_predictions import prediction_interval, row_means
from glmconsult.models.model import model_of
from glmconsult.narrate.wording import Wording
from glmconsult.numerals import counted, when
from glmconsult.spec import Scale, Spec

MISFITS = {*OF_VARIANCE, "underdispersion", "heavy tails or skew", "impossible means"}


@dataclass(frozen=True)
class Predictions:
    """Columns to append, one value for each row of the table; NaN or "" where there is none."""

    columns: dict[str, np.ndarray]
    notes: Sequence[str]


class Predictor:
    def __init__(self, table: Table, spec: Spec) -> None:
        self.inference, checks = judged(model_of(sample_for(resolved(table, spec))))
        self.words = Wording(Results(self.inference))
        self.fit, self.model = self.inference.fit, self.inference.model
        self.notes = [check.repair for check in checks if check.repair]
        self.notes += [check.finding for check in checks if check.status == "warning"]
        self.misfit = next((c.name for c in checks if c.name in MISFITS and c.status != "ok"), None)

    def ranges(self, rows: Rows, means: Floats) -> Floats | None:
        """Prediction intervals, where the pdf gives them and the data do not contradict it."""
        if self.model.cell.scale not in (Scale.METRIC, Scale.COUNT):
            return None
        if self.misfit:
            self.notes.append(
                f"There is no prediction interval: with {self.misfit}, this pdf's would be wrong."
            )
            return None
        return prediction_interval(self.inference, rows, means)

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
        rows, means = found.rows, row_means(self.inference, found.rows)
        if self.model.pdf.categories:
            columns = self.by_category(means)
        else:
            columns = dict(zip(("predicted", "predicted_low", "predicted_high"), means[:, 0], strict=True))
            what = f"the mean of {self.words.y}" if spec.exposure and found.has_size else self.words.mean()
            self.notes.append(f"The prediction is {what}{when(spec.group, ', in a typical group')}.")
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
        predictor, target = Predictor(table, spec), table if new is None else table_of(new)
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
