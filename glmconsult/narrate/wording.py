"""What one model's sentences call its columns, levels, steps and means."""

import math
import re
import textwrap
from collections import Counter

from glmconsult.data.values.dates import SECONDS, date_text, seconds_of
from glmconsult.design.variables import Factor
from glmconsult.estimands.averages import Setting
from glmconsult.estimands.landmarks import is_inside
from glmconsult.estimands.results import Results
from glmconsult.estimands.steps import Step
from glmconsult.narrate.grammar import Versus
from glmconsult.narrate.vocabulary import VOCABULARIES
from glmconsult.numerals import exact, interval, listed
from glmconsult.report import Estimate

BARE_CODE = re.compile(r"[-+]?[\d.,]+|true|false", re.IGNORECASE)
LONGEST_NAME = 36


def _quoted(text: str) -> str:
    """Quotes show where a phrase ends when it could run into the sentence around it."""
    runs_on = len(text.split()) > 3 or any(mark in text for mark in "?:;=…") or ", " in text
    return f"“{text}”" if runs_on else text


def _shortened(name: str) -> str:
    start = textwrap.shorten(name, LONGEST_NAME, placeholder="…")
    return start if len(name) > LONGEST_NAME + 6 and len(start) > 12 else name


class Wording:
    def __init__(self, results: Results) -> None:
        self.results, self.model, self.coding, self.spec = (
            results,
            results.model,
            results.coding,
            results.spec,
        )
        sample, spec = self.model.sample, self.spec
        variant = ", logged" if sample.formula.predicted.transform else ", exposure" if spec.exposure else ""
        self.vocabulary = VOCABULARIES[self.model.cell.vocabulary + variant]
        self._uses = Counter(map(_shortened, [sample.outcome.name, *sample.predictors]))
        self.y = self.name(sample.outcome.name)
        self.predicted = sample.formula.predicted.written(self.y)  # with any transform
        self.confidence = results.inference.confidence
        self.interval_name = f"{self.confidence} {results.inference.interval} interval"

    def name(self, column: str) -> str:
        short = _shortened(column)
        return _quoted(short if self._uses[short] == 1 else column)

    def shown(self, column: str, value: float) -> str:
        """A level's label, or a value with enough digits to place it within the column's spread."""
        if factor := self.coding.factors.get(column):
            return _quoted(factor.labels[int(value)])
        metric = self.coding.metrics[column]
        if metric.numbers.unit and metric.numbers.origin:
            return date_text(round(seconds_of(metric.numbers.origin) + value * SECONDS[metric.numbers.unit]))
        return exact(round(value, 2 - math.floor(math.log10(metric.natural_step))) or value)

    def value(self, column: str, value: float) -> str:
        """Such as "smoker = yes" or "age = 40"."""
        return f"{self.name(column)} = {self.shown(column, value)}"

    def level(self, column: str, code: float) -> str:
        """A label alone where it is a word; "1" or "TRUE" needs its column's name."""
        label = self.shown(column, code)
        return self.value(column, code) if BARE_CODE.fullmatch(label) else label

    def place(self, column: str, found: Estimate) -> str:
        """An estimated value of a predictor, with its interval."""
        ends = (found.estimate, found.low, found.high)
        if (
            self.coding.metrics[column].numbers.unit
            and is_inside(self.results, column, found)
            and None not in ends
        ):
            return "{} = {} [{}, {}]".format(
                self.name(column), *(self.shown(column, round(x or 0, 0)) for x in ends)
            )
        return f"{self.name(column)} = {interval(found)}"

    def setting(self, values: Setting, flagged: bool = False) -> str:
        """When `flagged`, with a mark on each value that the data do not reach."""
        marks = dict.fromkeys(self.results.steps.outside(values) if flagged else (), " (outside the data)")
        return listed((self.value(name, value) + marks.get(name, "") for name, value in values.items()), 6)

    def _amount(self, step: Step) -> str:
        unit = self.coding.metrics[step.column].numbers.unit or "units"
        return unit.removesuffix("s") if step.size == 1 else f"{exact(step.size)} {unit}"

    def subject(self, step: Step) -> str:
        """Such as "g = B against A" or "each extra 10 units of x"."""
        name = step.column
        if step.kind == "amount":
            return f"each extra {self._amount(step)} of {self.name(name)}"
        if step.kind == "ratio":
            return f"each {'doubling of' if step.after == 2 * step.before else '10% more'} {self.name(name)}"
        return f"{self.value(name, step.after)} against {self.shown(name, step.before)}"

    def versus(self, step: Step) -> Versus:
        name = step.column
        if step.kind == "levels":
            return Versus(f"for {self.value(name, step.after)}", f"for {self.level(name, step.before)}")
        if step.kind == "values":
            return Versus(f"at {self.value(name, step.after)}", f"at {self.shown(name, step.before)}")
        return Versus(f"for {self.subject(step)}")

    def per(self, step: Step) -> str | None:
        name = step.column
        if step.kind == "amount":
            is_bare = step.size != 1 and not self.coding.metrics[name].numbers.unit
            return f"per {exact(step.size) if is_bare else self._amount(step)}"
        if step.kind == "ratio":
            return "per doubling" if step.after == 2 * step.before else "per 10% more"
        if step.kind == "values":
            return f"from {self.shown(name, step.before)} to {self.shown(name, step.after)}"
        return None

    def pair(self, step: Step, before: str, after: str) -> str:
        """Two numbers, each with the value that it belongs to."""
        name = step.column
        if step.kind == "levels":
            one, other = self.level(name, step.after), self.level(name, step.before)
            return f"{after} for {one} against {before} for {other}"
        return (
            f"{after} at {self.value(name, step.after)} against {before} at {self.shown(name, step.before)}"
        )

    def phrase(self, template: str, output: int | None = None) -> str:
        """A phrase of the vocabulary, filled in for one output (the main one, unless given)."""
        outcome, label, base = self.model.sample.outcome, "", ""
        event = f"a success ({self.y})" if self.spec.trials else self.y
        if isinstance(outcome, Factor):
            shown = self.results.outputs[self.results.main if output is None else output].outcome
            label = _quoted(outcome.labels[outcome.others[0]] if shown is None else shown)
            event, base = f"{self.y} = {label}", _quoted(outcome.labels[outcome.reference])
        return template.format(
            y=self.y,
            event=event,
            category=label,
            outcome=event if BARE_CODE.fullmatch(label) else label,
            base=base,
            mean_kind=self.vocabulary.mean_kind,
            exposure=_quoted(self.spec.exposure or ""),
        )

    def mean(self, output: int | None = None) -> str:
        return self.phrase(self.vocabulary.mean, output)
