"""Predictions from a fitted model: for new rows, or for the fitted rows with their residuals."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from glmconsult.analysis import computing, sample_for, table_of
from glmconsult.arrays import Bools, Floats
from glmconsult.checks.judge import OF_VARIANCE, judgement
from glmconsult.data.table import Table
from glmconsult.design.request import resolved
from glmconsult.design.rows import Rows
from glmconsult.errors import UsageError
from glmconsult.estimands.new_rows import NewRows, beyond_the_data, new_rows
from glmconsult.estimands.results import Results
from glmconsult.estimands.row_predictions import prediction_interval, row_means
from glmconsult.models.model import model_of
from glmconsult.narrate.wording import Wording
from glmconsult.numerals import counted, listed, when
from glmconsult.spec import Scale, Spec

MISFITS = {*OF_VARIANCE, "underdispersion", "heavy tails or skew", "impossible means"}
PART_COLUMNS = {"any": "probability_any", "amount": "amount_if_any"}
NOT_ESTIMABLE = "the fitted rows have no such combination"
Columns = dict[str, np.ndarray]


@dataclass(frozen=True)
class Predictions:
    """Columns to append, one value for each row of the table; NaN or "" where there is none."""

    columns: Columns
    notes: Sequence[str]
    table: Table  # the one given; or for the fitted rows of a stacked file, the long one


class Predictor:
    def __init__(self, table: Table, spec: Spec) -> None:
        sample = sample_for(resolved(table, spec))
        if sample.spec.case_control:
            hint = "`glmconsult fit` gives the odds ratios, which do hold."
            if not (spec.case_control or spec.matched):
                hint += " If the rows were not sampled by their outcome, add --as-asked."
            raise UsageError(
                "Cases and controls give no predictions: the sampling sets every probability.", hint
            )
        found = judgement(model_of(sample))
        self.inference, checks = found.probabilities or found.inference, found.checks
        self.words = Wording(Results(self.inference))
        self.fit, self.model, self.main = self.inference.fit, self.inference.model, self.words.results.main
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
        return prediction_interval(self.inference, rows, means, self.main)

    def named(self, means: Floats, overall: str) -> Columns:
        """`means` holds the estimates, and perhaps their two ends, as (1 or 3, outputs, rows)."""
        columns: Columns = {}
        for (_, category, part), ends in zip(self.model.outputs, means.swapaxes(0, 1), strict=True):
            name = PART_COLUMNS[part] if part else overall if category is None else f"probability[{category}]"
            columns |= {name + end: each for end, each in zip(("", "_low", "_high"), ends, strict=False)}
        if labels := self.model.pdf.categories:
            likeliest = np.array(labels, object)[means[0].argmax(axis=0)]
            columns["most_likely"] = np.where(np.isnan(means[0, 0]), "", likeliest)
        return columns

    def on(self, new: NewRows) -> Columns:
        rows, means = new.rows, row_means(self.inference, new.rows)
        columns = self.named(means, "predicted")
        if not self.model.pdf.categories:
            is_total = bool(self.model.spec.exposure and new.has_size)
            self.notes.append(f"The prediction is {self.words.mean(as_total=is_total)}.")
        if new.has_size and (ranges := self.ranges(rows, means)) is not None:
            columns |= {"prediction_low": ranges[0], "prediction_high": ranges[1]}
        beyond = beyond_the_data(self.model, rows)
        for name, outside in beyond.items():
            self.notes.append(
                f"{name} is outside the fitted range in {counted(outside.sum(), 'row')}: an extrapolation."
            )
        columns["extrapolated"] = _flags(beyond, len(rows))
        return columns | self._about_groups(new)

    def _about_groups(self, new: NewRows) -> Columns:
        # The cells that a repair adds for a factor are new whenever their group is.
        names = [part.name for part in self.model.grouping.units]
        given = {name: new.new_groups[name] for name in names if name in new.new_groups}
        if absent := [name for name in names if name not in given]:
            self.notes.append(
                f"The rows do not name their {listed(absent)}, so predictions are averaged over those groups."
            )
        if known := [name for name, is_new in given.items() if not is_new.all()]:
            self.notes.append(f"A {listed(known, last='or')} that was in the fit gets its own estimate.")
        for name, is_new in given.items():
            if is_new.any():
                self.notes.append(
                    f"{name} is new in {counted(is_new.sum(), 'row')}; those are averaged over groups."
                )
        return {"new_group": _flags(given, len(new.rows))} if given else {}

    def residuals(self) -> Columns:
        model, rows, eta = self.model, self.model.rows, self.fit.eta(self.model.rows)
        means, observed = model.mean(eta, self.fit.shape), model.sample.outcome.values
        if model.pdf.categories:
            self.notes.append("The residual is 1 minus the probability of the category that occurred.")
            chances = means[observed.astype(int), np.arange(len(rows))]
            return self.named(means[None], "fitted") | {"residual": 1 - chances}
        columns = self.named(means[None] * rows.trials, "fitted")
        expected = model.pdf.mean(eta, self.fit.shape)[self.main] * rows.trials
        sd = model.pdf.distribution(rows, eta, self.fit.shape).std()
        residual = (rows.y if model.pdf.is_discrete else observed) - columns["fitted"]
        return columns | {"residual": residual, "pearson_residual": (rows.y - expected) / sd}


def _flags(marked: Mapping[str, Bools], length: int) -> np.ndarray:
    """For each row, the names that mark it."""
    flags = np.full(length, "", object)
    for name, rows in marked.items():
        flags[rows] = np.where(flags[rows] == "", name, flags[rows] + f", {name}")
    return flags


def _spread_out(found: Columns, rows: Rows, length: int) -> Columns:
    columns = {}
    for name, values in found.items():
        columns[name] = np.full(length, "" if values.dtype == object else np.nan, values.dtype)
        columns[name][rows.position] = values
    return columns


def _left_blank(count: int, cause: str) -> str:
    return f"{counted(count, 'row')} {'is' if count == 1 else 'are'} left blank: {cause}."


def predict_rows(
    data: Table | pd.DataFrame, spec: Spec, new: Table | pd.DataFrame | None = None
) -> Predictions:
    """For the rows of `new`; without it, fitted values and residuals for the rows of `data`."""
    with computing():
        target = table_of(data)
        predictor = Predictor(target, spec)
        if new is None:
            target, rows = predictor.model.sample.table if spec.stack else target, predictor.model.rows
            found = _spread_out(predictor.residuals(), rows, target.row_count)
            if gaps := list(predictor.model.sample.gaps.values()):
                # Imputed values are drawn with the outcome in view, so their residuals would flatter the fit.
                imputed = rows.position[np.any(gaps, axis=0)]
                for values in found.values():
                    values[imputed] = "" if values.dtype == object else np.nan
                predictor.notes.append(_left_blank(len(imputed), "a predictor was imputed"))
            if blank := target.row_count - len(rows):
                predictor.notes.append(_left_blank(blank, "not in the fit"))
        else:
            target = table_of(new, target.reading)
            given = new_rows(predictor.model, target)
            found = _spread_out(predictor.on(given), given.rows, target.row_count)
            reasons = np.where(
                (given.reasons == "") & np.isnan(next(iter(found.values()))), NOT_ESTIMABLE, given.reasons
            )
            if blank := int(np.count_nonzero(reasons != "")):
                found["reason"], causes = reasons, dict.fromkeys(reasons[reasons != ""])
                predictor.notes.append(
                    _left_blank(blank, "; ".join(list(causes)[:3]) + when(len(causes) > 3, "; and more"))
                )
    columns = {}
    for name, values in found.items():
        while name in target.names:
            name += "_new"
        columns[name] = values
    return Predictions(columns, predictor.notes, target)
