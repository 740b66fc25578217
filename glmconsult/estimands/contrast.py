"""What one coefficient compares: which values, in which rows, and how large the comparison is."""

import math
from collections.abc import Iterable, Sequence
from functools import cached_property

import numpy as np

from glmconsult.design.terms import Atom, Term
from glmconsult.estimands.averages import Setting
from glmconsult.estimands.results import Results
from glmconsult.estimands.steps import Step
from glmconsult.inference.uncertain import mapped
from glmconsult.models.group_means import GroupMean
from glmconsult.report import Estimate


class Contrast:
    def __init__(self, results: Results, place: int, equation: int) -> None:
        self.results, self.place, self.equation = results, place, equation
        self.column, self.output = results.coding.columns[place], results.output_of(equation)
        self.link = results.inference.coefficients[place][equation]
        self.steps = results.steps.of(self.column)
        self.given = results.steps.condition(self.column.term) if place else {}
        self.units = math.prod(step.size for step in self.steps)  # of the coefficient, in `size`
        self.is_curved = any(step.kind == "values" for step in self.steps)
        self.is_trend = results.steps.is_trend(self.column.term)
        self.on_trend = results.steps.on_trend(self.column.term)
        self.has_others = results.has_others(*self.column.term.columns, *self.given)

    @cached_property
    def size(self) -> Estimate:
        """On the response scale. The terms of a curve move together, so there it is more than this one's."""
        if self.is_curved:
            return self.size_of(self.steps, self.given)
        return self.results.as_compared(self.link, self.units)

    def size_of(self, steps: Sequence[Step], given: Setting) -> Estimate:
        linear = self.results.inference.of_columns(self.results.steps.contrast(steps, given))
        return self.results.compared(linear[self.equation])[0]

    def by_moderator(self, name: str, values: Iterable[float]) -> tuple[dict[float, Estimate], Setting]:
        """The size at each value of one moderator, and where any others stand."""
        also = self.results.steps.typical(each for each in self.given if each != name)
        return {x: self.size_of(self.steps, also | {name: x}) for x in values}, also

    @cached_property
    def sides(self) -> tuple[Step, Setting, list[Estimate]]:
        """A product's last predictor at two values, any others that must be fixed, and the size at each."""
        steps, (*focal, last) = self.results.steps, self.steps
        ends = last if last.kind == "levels" else steps.across(last.column)
        # Those sizes may depend on predictors that the gap between them does not.
        wider = steps.condition(Term(tuple(Atom(step.column) for step in focal)))
        also = steps.typical(name for name in wider if name not in (last.column, *self.given))
        settings = (self.given | also | {last.column: end} for end in (ends.before, ends.after))
        return ends, also, [self.size_of(focal, setting) for setting in settings]

    @property
    def group_mean(self) -> GroupMean | None:
        """Where the column is a predictor's mean in each group, which a repair added."""
        found = self.results.coding.metrics.get(self.steps[0].column) if self.steps else None
        return found if isinstance(found, GroupMean) else None

    @property
    def closes_a_curve(self) -> bool:
        """Whether this is the last of a polynomial's terms."""
        (atom, *others), steps = self.column.term.atoms, self.results.steps
        is_polynomial = steps.can_turn(atom.column) and not steps.has_bends(atom.column)
        return is_polynomial and not others and atom == steps.atoms[atom.column][-1]

    def baseline_mean(self) -> Estimate | None:
        """An intercept on the response scale. Without its bends, a curve gives a category no probability."""
        results = self.results
        outcome, part, _ = results.equations[self.equation]
        if outcome is None:
            link = results.outputs[self.output].link if part else results.model.response_link
            return mapped(self.link, link.inverse, results.mean_form(self.output))
        return None if self.on_trend else results.baseline_means[self.output]

    def two_means(self, output: int) -> list[float]:
        """The average predictions before and after a single step, where they help and the data give both."""
        results, (step,) = self.results, self.steps
        settings = [self.given | {step.column: end} for end in (step.before, step.after)]
        if not results.has_means or self.is_trend or self.on_trend or self.group_mean:
            return []
        is_telling = results.is_linear or results.mean_form(output) == "share"
        if step.kind == "levels" and not self.given:
            means = results.level_values(step.column)[[int(step.before), int(step.after)], output]
        elif (is_telling or step.kind in ("levels", "values")) and not results.steps.outside(settings[1]):
            means = results.averages.values(settings)[:, output]
        else:
            return []
        return means.tolist() if np.isfinite(means).all() else []


def contrasts(results: Results, term: Term, equations: int | None = None) -> list[Contrast]:
    """Each of a term's coefficients, in every equation or in the first few."""
    places = range(results.coding.width)[results.coding.slices[term]]
    return [
        Contrast(results, place, k) for k in range(len(results.equations))[:equations] for place in places
    ]
