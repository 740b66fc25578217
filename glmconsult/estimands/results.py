"""One fit, ready to be read on the response scale. Every estimand starts from here."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache, cached_property, partial

import numpy as np

from glmconsult.arrays import Floats, varies_within
from glmconsult.checks.judge import Judgement
from glmconsult.design.rows import Rows
from glmconsult.design.terms import Term
from glmconsult.errors import ConsultError
from glmconsult.estimands.averages import Averages, Setting
from glmconsult.estimands.observed import observed
from glmconsult.estimands.steps import Ranges, Steps
from glmconsult.inference.base import Inference
from glmconsult.inference.uncertain import Uncertain, mapped
from glmconsult.models.group_means import added_means
from glmconsult.models.links import IDENTITY, LINKS, Link
from glmconsult.models.model import Model
from glmconsult.report import Estimate, Form

ByOutput = Sequence[Estimate]


def predictors_of(model: Model) -> list[str]:
    """Without the variables that a repair added, such as a predictor's mean in each group."""
    asked = set(model.sample.formula.predictors)
    return [name for name in model.coding.variables if name in asked]


def rows_within(rows: Rows, ranges: Ranges) -> Rows:
    for name, (low, high) in ranges.items():
        rows = rows[(low <= rows.columns[name]) & (rows.columns[name] <= high)]
    return rows


class Results:
    def __init__(
        self, inference: Inference, predicting: Inference | None = None, ranges: Ranges | None = None
    ) -> None:
        """Predictions come from `predicting`, where a freer fit gives better ones than the reported one.

        They are averaged over the rows within any `ranges`.
        """
        self.inference, self.fit, self.model = inference, inference.fit, inference.model
        self.coding, self.spec = self.model.coding, self.model.spec
        self.predictors = predictors_of(self.model)
        # What the sets were matched on can moderate another predictor, but has no relation of its own.
        sets, columns = self.model.rows.cluster if self.spec.matched else None, self.model.rows.columns
        self.varying = [
            name for name in self.predictors if sets is None or varies_within(columns[name], sets)
        ]
        self.equations, self.outputs = self.model.pdf.linear_predictors, self.model.outputs
        self.ranges = ranges or {}
        rows = rows_within(self.model.rows, self.ranges)
        self.steps = Steps(self.model, rows)
        self.averages = Averages(predicting or inference, True, rows if ranges else None)
        # The reported fit's own predictions, in a typical group.
        self.typical = Averages(inference) if predicting or self.averages.means.over_groups else self.averages
        # Rows that were sampled by their outcome give no probability.
        self.has_means = not self.spec.case_control
        self.is_linear = self.model.response_link is IDENTITY
        self.is_ratio = not self.is_linear and self.model.response_link is not LINKS["probit"]
        # The groups, or else what the errors are clustered by.
        self.units = self.model.rows.groups or inference.units
        self.is_event = self.model.cell.is_event
        # The output that speaks for the model: its overall mean, or its last category.
        self.main = max(k for k, output in enumerate(self.outputs) if output.part is None)
        self.level_means = cache(lambda name: self.means(self.averages.levels(name).mean))
        self.level_values = cache(self._level_values)
        self.observed = cache(partial(observed, self.model))
        self.within = cache(lambda *ranges: Results(inference, predicting, dict(ranges)))

    def _level_values(self, name: str) -> Floats:
        """`level_means` without intervals, as (levels, outputs)."""
        return self.averages.values([{name: code} for code in range(len(self.coding.factors[name].labels))])

    def beside(self, other: Inference) -> "Results":
        """Another fit of these data, to be read over the same steps."""
        results = Results(other, ranges=self.ranges)
        results.steps = Steps(other.model, self.steps.rows)
        return results

    @property
    def asked(self) -> list[str]:
        """The focus, or else a predictor that stands alone."""
        focus = [name for name in self.spec.focus if name in self.varying]
        return focus or ([] if self.predictors[1:] else self.varying)

    @property
    def moves_one_way(self) -> bool:
        """Whether a coefficient's sign is that of the change in the main output."""
        return len(self.equations) == 1 and self.averages.inference is self.inference

    def output_of(self, equation: int) -> int:
        """The prediction that stands beside an equation's coefficients."""
        outcome, part, _ = self.equations[equation]
        own = (outcome, "any" if part == "never" else part)
        return next((k for k, each in enumerate(self.outputs) if (each.outcome, each.part) == own), self.main)

    def mean_form(self, output: int) -> Form:
        return "share" if self.outputs[output].link.limits == (0, 1) else "number"

    def is_counted(self, output: int) -> bool:
        """Whether an output is the probability of something that a row or a trial does or does not show."""
        is_of_events = self.model.pdf.is_discrete or self.outputs[output].part
        return self.mean_form(output) == "share" and bool(is_of_events)

    def has_sd(self, output: int) -> bool:
        """Whether the outcome's observed SD goes with an output."""
        return not (self.is_counted(output) or self.outputs[output].part or self.spec.exposure)

    def difference_form(self, output: int) -> Form:
        return "points" if self.mean_form(output) == "share" else "difference"

    def _by_output(
        self, inference: Inference, quantity: Uncertain, manner: Callable[[int], tuple[Form, Link]]
    ) -> list[ByOutput]:
        """For each setting of an average that is (settings, outputs). Categories share one pass."""
        count = len(self.outputs)
        if self.spec.zeros:
            found = (inference.estimates(quantity[:, k], *manner(k)) for k in range(count))
            return list(zip(*found, strict=True))
        flat = inference.estimates(quantity, *manner(0))
        return [flat[start : start + count] for start in range(0, len(flat), count)]

    def means(self, quantity: Uncertain, source: Averages | None = None) -> list[ByOutput]:
        inference = (source or self.averages).inference
        return self._by_output(inference, quantity, lambda k: (self.mean_form(k), self.outputs[k].link))

    def differences(self, quantity: Uncertain) -> list[ByOutput]:
        return self._by_output(
            self.averages.inference, quantity, lambda k: (self.difference_form(k), IDENTITY)
        )

    def overall(self) -> ByOutput:
        """The means over all the rows as they are."""
        return self.means(self.averages.at([{}]).mean)[0]

    @cached_property
    def baseline(self) -> Setting:
        """The rows that an intercept describes."""
        return {name: self.steps.zero(name) for name in self.coding.variables}

    @cached_property
    def baseline_means(self) -> ByOutput:
        return self.means(self.typical.at([self.baseline]).mean, self.typical)[0]

    def as_compared(self, linear: Estimate, step: float = 1) -> Estimate:
        """A difference of linear predictors, as this cell compares on the response scale."""
        if self.is_ratio:
            return mapped(linear, lambda value: np.exp(step * value), "ratio")
        return mapped(linear, lambda value: step * value, "difference")

    def compared(self, linear: Uncertain) -> list[Estimate]:
        """With intervals. A multiple of one coefficient keeps that one's, which may come from a profile."""
        found = [self.as_compared(each) for each in self.inference.estimates(linear, "difference")]
        for i, spread in enumerate(linear.spread.reshape(len(found), -1) if self.fit.is_penalised else ()):
            axes = self.inference.raw.spread
            multiples = axes @ spread / np.square(axes).sum(axis=-1)
            is_along = multiples * (axes @ spread) > (1 - 1e-12) * (spread @ spread)
            for place, equation in np.argwhere(is_along & (multiples > 0)):
                own = self.inference.coefficients[place][equation]
                found[i] = self.as_compared(own, multiples[place, equation])
        return found

    def has_others(self, *names: str) -> bool:
        return any(name not in names for name in self.predictors)


def unadjusted(judgement: Judgement, name: str) -> Results | None:
    """A predictor fitted alone, on the same rows, with the same groups and the same kind of errors.

    None where there is nothing to adjust for, or it cannot be fitted alone.
    """
    model = judgement.inference.model
    # Its own group means stay, so that both fits compare within groups.
    own = {name, *(each.name for each in added_means(model) if each.source.term.columns == (name,))}

    def is_own(term: Term) -> bool:
        return own.issuperset(term.columns)

    terms = list(filter(is_own, model.coding.terms[1:]))
    if not terms or own.issuperset(model.coding.variables):
        return None
    groups = [replace(each, slopes=tuple(filter(is_own, each.slopes))) for each in model.design.groups]
    try:
        return Results(judgement.refitted(terms, groups))
    except ConsultError:
        return None
