"""How a model's sentences name its columns, levels and outcome, and how they word a comparison."""

import math
import re
import textwrap
from collections import Counter
from dataclasses import dataclass

from glmconsult.data.values.dates import SECONDS, date_text, seconds_of
from glmconsult.design.variables import Factor
from glmconsult.models.model import Model
from glmconsult.narrate.vocabulary import VOCABULARIES
from glmconsult.numerals import exact, number, parts, when
from glmconsult.report import Estimate, Form

BARE_CODE = re.compile(r"[-+]?[\d.,]+|true|false", re.IGNORECASE)
LONGEST_NAME = 36
LARGEST_PERCENT_RATIO = 11  # beyond 1,000% higher, "times as high" reads better


def sentence(text: str) -> str:
    """`text` starts with a word of ours: a column's name keeps its case."""
    return f"{text[0].upper()}{text[1:]}."


def _quoted(text: str) -> str:
    """Quotes show where a phrase ends when it could run into the sentence around it."""
    return (
        f"“{text}”"
        if len(text.split()) > 3 or any(mark in text for mark in "?:;=…") or ", " in text
        else text
    )


def _shortened(name: str) -> str:
    start = textwrap.shorten(name, LONGEST_NAME, placeholder="…")
    return start if len(name) > LONGEST_NAME + 6 and len(start) > 12 else name


class Words:
    def __init__(self, model: Model) -> None:
        sample, spec = model.sample, model.spec
        self.model, self.outcome = model, sample.outcome
        variant = ", logged" if sample.formula.predicted.transform else ", exposure" if spec.exposure else ""
        self.vocabulary = VOCABULARIES[model.cell.vocabulary + variant]
        names = [self.outcome.name, *sample.predictors]
        self._uses = Counter(map(_shortened, names))
        self.y = self.name(self.outcome.name)
        is_share = model.response_link.limits == (0, 1)
        self.mean_form: Form = "share" if is_share else "number"
        self.difference_form: Form = "points" if is_share else "difference"
        self.interval = "credible" if spec.method == "bayes" else "confidence"
        self.confidence = f"{exact(100 * spec.confidence)}%"
        self.interval_name = f"{self.confidence} {self.interval} interval"
        # What each prediction and each equation is about.
        self.categories: list[str | None] = list(model.pdf.categories) or [None]
        self.equations: list[str | None] = [None]
        if isinstance(self.outcome, Factor) and model.pdf.categories and not model.pdf.thresholds:
            self.equations = [self.outcome.labels[code] for code in self.outcome.others]

    def name(self, column: str) -> str:
        short = _shortened(column)
        return _quoted(short if self._uses[short] == 1 else column)

    def label(self, column: str, code: float) -> str:
        return _quoted(self.model.coding.factors[column].labels[int(code)])

    def value(self, column: str, value: float) -> str:
        """Such as "smoker = yes" or "age = 40"."""
        return f"{self.name(column)} = {self.shown(column, value)}"

    def shown(self, column: str, value: float) -> str:
        if column in self.model.coding.factors:
            return self.label(column, value)
        # Enough digits to place the value within the column's spread, and no more.
        metric = self.model.coding.metrics[column]
        if metric.numbers.unit and metric.numbers.origin:
            return date_text(round(seconds_of(metric.numbers.origin) + value * SECONDS[metric.numbers.unit]))
        return exact(round(value, 2 - math.floor(math.log10(metric.natural_step))) or value)

    def level(self, column: str, code: float) -> str:
        """A label alone where it is a word; "1" or "TRUE" needs its column's name."""
        label = self.label(column, code)
        return self.value(column, code) if BARE_CODE.fullmatch(label) else label

    def pair(self, move: "Move", before: str, after: str) -> str:
        """Two numbers, each with the value that it belongs to."""
        name = move.column
        if name in self.model.coding.factors:
            return (
                f"{after} for {self.level(name, move.after)} against {before} for "
                f"{self.level(name, move.before)}"
            )
        return (
            f"{after} at {self.value(name, move.after)} against {before} at {self.shown(name, move.before)}"
        )

    def focus(self, equation: int = 0) -> int:
        """The category whose probability stands beside a coefficient: its own, or else the highest."""
        own = self.equations[equation]
        return self.categories.index(own) if own is not None else len(self.categories) - 1

    def phrase(self, template: str, category: int | None = None) -> str:
        outcome, spec, label, base = self.outcome, self.model.spec, "", ""
        event = f"a success ({self.y})" if spec.trials else self.y
        if isinstance(outcome, Factor):
            shown = self.categories[self.focus() if category is None else category]
            label = _quoted(outcome.labels[outcome.others[0]] if shown is None else shown)
            event, base = f"{self.y} = {label}", _quoted(outcome.labels[outcome.reference])
        kind, exposure = self.vocabulary.mean_kind, _quoted(spec.exposure or "")
        return template.format(
            y=self.y,
            event=event,
            category=label,
            outcome=event if BARE_CODE.fullmatch(label) else label,
            base=base,
            mean_kind=kind,
            exposure=exposure,
        )

    def mean(self, category: int | None = None) -> str:
        return self.phrase(self.vocabulary.mean, category)


@dataclass(frozen=True)
class Move:
    """Two values of a predictor that a sentence compares."""

    column: str
    before: float
    after: float
    words: str  # "for g = B \0 for A", where \0 stands for "than" or "as"
    subject: str  # "g = B against A", "10 more units of x"
    per: str | None = None
    step: float = 1  # of the coefficient's own column, so log 2 for a doubling

    def said(self, joiner: str) -> str:
        return self.words.replace("\0", joiner)


def _percent(ratio: float) -> str:
    size = number(100 * abs(ratio - 1)) if ratio > 0.001 else "over 99.9"
    return f"{size}% {'higher' if ratio > 1 else 'lower'}"


def _signed(text: str, unit: str) -> str:
    return f"{text.lstrip('+-')}{unit} {'lower' if text.startswith('-') else 'higher'}"


def comparison(
    subject: str, move: Move, size: Estimate, unit: str = "", in_percent: bool = False, interval: str = ""
) -> str:
    """A clause that claims a direction only when the whole interval agrees on one."""
    verb, it = ("are", "they") if subject.startswith("the odds of") else ("is", "it")
    value, low, high = parts(size)
    unit = " percentage points" if size.form == "points" else unit
    if size.low is None or size.high is None or size.estimate is None:
        return (
            f"the data give no interval for how {subject} differ{when(verb == 'is', 's')} {move.said('than')}"
        )
    if not size.direction:
        if size.form != "ratio":
            reach = f"{_signed(low, unit)} to {_signed(high, '')}"
        elif in_percent and size.high < LARGEST_PERCENT_RATIO:
            reach = f"{_percent(size.low)} to {_percent(size.high)}"
        else:
            reach = f"{low} to {high} times as high"
        doubt = f"it is unclear whether {subject} {verb} higher or lower {move.said('than')}"
        return f"{doubt}: {it} could be from {reach}"
    if size.form != "ratio":
        near, far = [low.lstrip("-"), high.lstrip("-")][:: size.direction]
        quoted = when(interval, f" ({interval} {near} to {far})")
        return f"{subject} {verb} {_signed(value, unit)}{quoted} {move.said('than')}"
    if in_percent and size.estimate < LARGEST_PERCENT_RATIO and not interval:
        return f"{subject} {verb} {_percent(size.estimate)} {move.said('than')}"
    quoted = when(interval, f" ({interval} {low} to {high})")
    return f"{subject} {verb} {value} times as high{quoted} {move.said('as')}"
