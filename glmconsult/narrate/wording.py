"""What one model's sentences call its columns, levels, steps and means."""

import math
import re
from collections.abc import Mapping, Sequence
from typing import TypeVar

from glmconsult.data.values.dates import SECONDS, date_text, seconds_of
from glmconsult.design.terms import Term
from glmconsult.design.variables import Factor
from glmconsult.estimands.averages import Setting
from glmconsult.estimands.gaps import Gap
from glmconsult.estimands.groups import is_within
from glmconsult.estimands.results import Results
from glmconsult.estimands.steps import Step
from glmconsult.models.group_means import added_means
from glmconsult.narrate.grammar import PLAINLY, Manner, Versus, clauses
from glmconsult.narrate.labels import WIDE_ROW, group_label, groups_of, labels_of, shortened
from glmconsult.narrate.vocabulary import PART_MEANS, VOCABULARIES, Vocabulary, of_part
from glmconsult.numerals import YEARS, counted, exact, interval, listed, side_by_side, when
from glmconsult.report import Estimate

Value = TypeVar("Value", bound=float)
BARE_CODE = re.compile(r"[-+]?[\d.,]+|true|false|yes|no", re.IGNORECASE)
SHORT_PHRASE, SHORT_LEVEL = 30, 22
OTHERS_EQUAL = "other predictors equal"


def _quoted(text: str) -> str:
    """Quotes show where a phrase ends when it could run into the sentence around it."""
    runs_on = len(text.split()) > 2 or any(mark in text for mark in "?:;=…") or ", " in text
    return f"“{text}”" if runs_on else text


class Wording:
    def __init__(self, results: Results) -> None:
        self.results, self.model = results, results.model
        self.coding, self.spec = results.coding, results.spec
        sample, spec = self.model.sample, self.spec
        variant = ", logged" if sample.formula.predicted.transform else ", exposure" if spec.exposure else ""
        self.vocabulary = VOCABULARIES[self.model.cell.vocabulary + variant]
        self._labels = labels_of(sample.table, sample.asked)
        for mean in added_means(self.model):
            levels = [self.cell(*each) for each in mean.source.levels.items()]
            source = self.term_label(mean.source.term)
            self._labels[mean.name] = clauses(source, *levels, f"mean by {mean.group}")
        self.y = self.name(sample.outcome.name)
        self.predicted = sample.formula.predicted.written(self.y)  # with any transform
        kept = " and ".join(f"({text})" if spec.where[1:] else text for text in spec.where)
        self.over_rows = f"over the rows where {kept}" if kept else "over all rows"
        self.all_rows = "the rows used" if kept else "all rows"
        self.confidence = results.inference.confidence
        self.interval_name = f"{self.confidence} {results.inference.interval} interval"

    def vocabulary_of(self, equation: int) -> Vocabulary:
        parts = [each.part for each in self.results.equations]
        return of_part(self.vocabulary, parts[equation], self.model.pdf.is_discrete, "never" in parts)

    def label(self, column: str) -> str:
        """For a table or an axis."""
        return self._labels.get(column) or group_label(self.model.sample, column)

    def name(self, column: str) -> str:
        """For a sentence."""
        return _quoted(self.label(column))

    def term_label(self, term: Term) -> str:
        return " × ".join(atom.written(self.label(atom.column)) for atom in term.atoms) or term.name

    def term_name(self, term: Term) -> str:
        return " × ".join(atom.written(self.name(atom.column)) for atom in term.atoms)

    def alike(self, *names: str) -> str:
        """What the rows share when these predictors are compared; nothing when there are no others."""
        others = [name for name in self.results.predictors if name not in names]
        named = listed(map(self.name, others))
        if len(others) > 2 or len(named) > SHORT_PHRASE:
            return OTHERS_EQUAL
        has_factors = any(name in self.coding.factors for name in others)
        return when(others, f"{'among rows alike in' if has_factors else 'at equal'} {named}")

    def cell(self, column: str, value: float) -> str:
        """A level's label, or a value with enough digits to place it within the column's spread."""
        if factor := self.coding.factors.get(column):
            return factor.labels[int(value)]
        metric = self.coding.metrics[column]
        if metric.numbers.unit and metric.numbers.origin:
            return date_text(round(seconds_of(metric.numbers.origin) + value * SECONDS[metric.numbers.unit]))
        digits = 2 - math.floor(math.log10(self.results.steps.natural(column)))
        return exact(round(value, digits) or float(f"{value:.3g}"), self._holds_years(column))

    def _holds_years(self, column: str) -> bool:
        low, high = self.coding.metrics[column].range
        return YEARS[0] <= low and high <= YEARS[1]

    def shown(self, column: str, value: float) -> str:
        return _quoted(self.cell(column, value))

    def value(self, column: str, value: float) -> str:
        """Such as "smoker = yes" or "age = 40"."""
        return f"{self.name(column)} = {self.shown(column, value)}"

    def level(self, column: str, code: float) -> str:
        """A label alone where it is a word; "1" or "TRUE" needs its column's name."""
        label = self.shown(column, code)
        return self.value(column, code) if BARE_CODE.fullmatch(label) else label

    def brief(self, column: str, value: float) -> str:
        """For a gloss: a long label is cut, if it can still be told from the others."""
        factor = self.coding.factors.get(column)
        if not factor or len(label := factor.labels[int(value)]) <= SHORT_LEVEL:
            return self.cell(column, value)
        short = shortened(label, SHORT_LEVEL)
        alike = sum(other.startswith(short.removesuffix("…")) for other in factor.labels)
        return short if alike == 1 else label

    def brief_level(self, column: str, code: float) -> str:
        label = self.cell(column, code)
        return f"{self.label(column)} {label}" if BARE_CODE.fullmatch(label) else label

    def estimated(self, column: str, found: Estimate) -> str:
        """An estimated value of a predictor, with its interval."""
        metric, ends = self.coding.metrics[column], [found.estimate, found.low, found.high]
        reach = 10 * (metric.range[1] - metric.range[0])
        if metric.numbers.unit and all(x is not None and abs(x - metric.range[0]) < reach for x in ends):
            return "{} [{}, {}]".format(*(self.cell(column, round(x or 0, 0)) for x in ends))
        return re.sub(r",(?=\d)", "", interval(found)) if self._holds_years(column) else interval(found)

    def place(self, column: str, found: Estimate) -> str:
        return f"{self.name(column)} = {self.estimated(column, found)}"

    def setting(self, values: Setting, flagged: bool = False) -> str:
        """When `flagged`, with a mark on each value that the data do not reach."""
        marks = dict.fromkeys(self.results.steps.outside(values) if flagged else (), " (outside the data)")
        return listed((self.value(name, value) + marks.get(name, "") for name, value in values.items()), 6)

    def where(self, values: Setting) -> str:
        return when(values, f"where {self.setting(values)}")

    def briefly_where(self, values: Setting) -> str:
        each = (f"{self.label(name)} = {self.brief(name, x)}" for name, x in values.items())
        return when(values, f"where {listed(each)}")

    def tagged(self, column: str, values: Mapping[Value, str], short: bool = False) -> list[str]:
        """Each text with the value that it belongs to: "57% for drug", "49% at 55". In a sentence, the first
        names a metric column."""
        if column in self.coding.factors:
            called = self.brief if short else self.level
            return [f"{text} for {called(column, x)}" for x, text in values.items()]
        return [
            f"{text} at {self.cell(column, x) if short or place else self.value(column, x)}"
            for place, (x, text) in enumerate(values.items())
        ]

    def means(
        self, values: Sequence[float], output: int, with_gap: bool = False, short: bool = False
    ) -> list[str]:
        return side_by_side(values, self.results.mean_form(output), with_gap, exactly=not short)

    def against(self, gap: Gap, with_gap: bool = True) -> str:
        """The two predictions of a gap, if it has them: "57% against 43%"."""
        return " against ".join(
            self.means(gap.means, gap.output, with_gap and gap.size.form != "ratio")[::-1]
        )

    def all_pairs(self, gap: Gap) -> str:
        """Of a pair that was picked from a factor's levels. A posterior makes no allowance."""
        count = len(self.coding.factors[gap.step.column].labels)
        return when(gap.size.p is not None, f"allowing for all {counted(math.comb(count, 2), 'pair')}")

    def _amount(self, step: Step) -> str:
        unit = self.coding.metrics[step.column].numbers.unit or "units"
        return unit.removesuffix("s") if step.size == 1 else f"{exact(step.size, False)} {unit}"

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
            base = self.shown(name, step.before)
            base = base if base.isalpha() else self.level(name, step.before)
            return Versus(f"for {self.value(name, step.after)}", f"for {base}")
        if step.kind == "values":
            return Versus(f"at {self.value(name, step.after)}", f"at {self.shown(name, step.before)}")
        return Versus(f"for {self.subject(step)}")

    def per(self, step: Step) -> str | None:
        name = step.column
        if step.kind == "amount":
            is_bare = step.size != 1 and not self.coding.metrics[name].numbers.unit
            return f"per {exact(step.size, False) if is_bare else self._amount(step)}"
        if step.kind == "ratio":
            return "per doubling" if step.after == 2 * step.before else "per 10% more"
        if step.kind == "values":
            return f"from {self.shown(name, step.before)} to {self.shown(name, step.after)}"
        return None

    def pair(self, step: Step, before: str, after: str, *, short: bool = False) -> str:
        """Two numbers, each with the value that it belongs to."""
        both = self.tagged(step.column, {step.after: after, step.before: before}, short)
        return (", " if short else " against ").join(both)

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

    def mean(self, output: int | None = None, as_total: bool = False) -> str:
        """`as_total`, it is over a given exposure and no longer a rate."""
        part = self.results.outputs[self.results.main if output is None else output].part
        mean = "the mean of {y}" if as_total else self.vocabulary.mean
        return self.phrase(PART_MEANS[part].replace("{mean}", mean) if part else mean, output)

    def probabilities(self, means: Sequence[Estimate], limit: int = 8) -> str:
        shares = (
            f"{name} {interval(mean)}" for name, mean in zip(self.model.pdf.categories, means, strict=True)
        )
        return f"the probabilities of {self.y} are {listed(shares, limit)}"

    def each_mean(self) -> str:
        """What a table of predictions holds."""
        return f"the probability of each category of {self.y}" if self.model.pdf.categories else self.mean()

    def compared(self, equation: int = 0) -> str:
        """What an equation's coefficients compare."""
        return self.phrase(self.vocabulary_of(equation).compared, self.results.output_of(equation))

    def measure(self, equation: int = 0) -> str:
        """What those comparisons are, such as "the odds ratio of y = yes"."""
        own = self.vocabulary_of(equation)
        difference = f"the difference in {own.compared}{when(own.manner.unit, ', in SDs,')}"
        return self.phrase(own.ratio or difference, self.results.output_of(equation))

    def predictions(self, output: int | None = None) -> tuple[str, Manner]:
        """What a finding compares: one output, or else the outcome as a whole."""
        if not self.results.has_means:
            return self.compared(), self.vocabulary.manner
        if output is None and not self.results.moves_one_way:
            return f"the distribution of {self.y}", PLAINLY
        return self.mean(output), Manner(in_percent=True)

    def by(self, *names: str) -> str:
        """Something differs by a factor, and with an amount."""
        return "by" if any(name in self.coding.factors for name in names) else "with"

    def averaged_over(self, name: str, *held: str) -> str:
        """What a predictor's predictions blend: whatever it interacts with that is not `held`, and groups."""
        steps = self.results.steps

        def reach(other: str) -> str:
            if ends := [self.cell(other, end) for end in self.results.ranges.get(other, ())]:
                return f" from {ends[0]} to {ends[1]}, which the levels share"
            return when(steps.overreaches(other, name), " (beyond some levels' own values)")

        over = [self.name(each) + reach(each) for each in steps.moderators(name) if each not in held]
        over += ["all groups"] * bool(self.over_groups)
        return when(over, f"averaged over {listed(over, 4)}")

    def on_trend(self, names: Sequence[str]) -> str:
        return when(names, f"on the straight trend over {listed(map(self.name, names))}")

    def within(self, *names: str) -> str:
        """How a comparison on these predictors stands to the groups or matched sets."""
        if self.spec.matched:
            return "within a matched set"
        if any(is_within(self.results, name) for name in names):
            return f"within one {self.units[0]}"
        units = listed(f"the {groups_of(each)}" if each == WIDE_ROW else each for each in self.units)
        return when(units, f"allowing for {units}")

    @property
    def units(self) -> list[str]:
        """The kinds of group that the rows come in."""
        return [self.name(part.name) for part in self.model.grouping.units]

    @property
    def over_groups(self) -> str:
        return when(self.results.averages.means.over_groups, "over all groups")
