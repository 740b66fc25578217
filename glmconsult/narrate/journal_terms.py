"""What a results paragraph says of a predictor or an interaction, in the past tense."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from glmconsult.checks.influence import Deciding
from glmconsult.design.terms import Term
from glmconsult.estimands.classical import Classical, Name
from glmconsult.estimands.contrast import Contrast, contrasts
from glmconsult.estimands.effect_sizes import PARTIAL_R, RISK_DIFFERENCE, RISK_RATIO, D
from glmconsult.estimands.evidence import Evidence, t_test
from glmconsult.estimands.gaps import (
    Gap,
    factor_output,
    gaps,
    lists_every_level,
    telling_gap,
    well_filled,
    where_levels_meet,
    widest_gaps,
)
from glmconsult.estimands.interactions import moderator_values
from glmconsult.estimands.steps import Step
from glmconsult.narrate.claims import MOST_SIZES, Claims
from glmconsult.narrate.grammar import PLAINLY, Manner, clauses
from glmconsult.narrate.notation import Notation, doubted, in_turn
from glmconsult.narrate.observed import Seen, seen
from glmconsult.narrate.wording import Wording
from glmconsult.numerals import counted, joined, listed, when
from glmconsult.report import Coefficient, Effect, EffectSize, Pair

MOST_LEVELS = 5
T_TESTS = {Name.PAIRED: "paired ", Name.WELCH: "Welch's ", Name.TWO_SAMPLES: "", Name.CORRELATION: ""}
PAST = {"is": "was", "differs": "differed", "depends": "depended"}


class Extras(NamedTuple):
    """What stands beside the fit's own numbers."""

    classical: Sequence[Classical] = ()
    sizes: Sequence[EffectSize] = ()
    unadjusted: Sequence[Coefficient] = ()
    pairs: Sequence[Pair] = ()
    effects: Sequence[Effect] = ()


class Statements(Claims):
    def __init__(
        self,
        words: Wording,
        evidence: Evidence,
        deciding: Deciding | None = None,
        extras: Extras | None = None,
    ) -> None:
        super().__init__(words, evidence, deciding)
        self.extras, self.asked, self.write = extras or Extras(), words.results.asked, Notation(words)

    def verb(self, singular: str, manner: Manner = PLAINLY) -> str:
        return "were" if manner.verb(singular) == "are" else PAST[singular]

    def with_test(self, term: Term, text: str) -> str:
        return clauses(text, self.write.result(self.evidence.test(term)))

    def rests_on(self, places: Sequence[str]) -> str:
        return f"that result rested on {counted(len(places), 'row')} ({listed(places)})"

    def scope(self, name: str) -> str:
        """What the rows share that are compared on this predictor."""
        words, own = self.words, (name, *self.results.steps.moderators(name))
        others = listed((words.name(each) for each in self.results.predictors if each not in own), 5)
        return joined(words.within(name), when(others, f"adjusted for {others}"), by=" and ")

    def observed(self, name: str) -> Seen | None:
        """Not of an imputed factor, whose counts would fall short of the rows analysed."""
        is_wanted = name in self.asked and name not in self.results.model.sample.gaps
        return seen(self.words, name) if is_wanted and not self._is_timed(name) else None

    def _is_timed(self, name: str) -> bool:
        return any(self.is_over_time(term, name) for term in self.evidence.products(name))

    def of_predictor(self, name: str) -> Iterator[str]:
        results, factor, terms = self.results, self.coding.factors.get(name), self.evidence.alone(name)
        if not terms:
            return
        if self.evidence.lacks_estimates(name):
            yield f"the data gave no finite estimate for {self.words.name(name)} (separation)"
        elif results.steps.can_turn(name):
            yield from self._of_curve(name)
        elif results.steps.moderators(name):
            yield from self._of_margin(terms[0])
        elif factor and factor.others[1:]:
            yield self.differs(terms[0])
            yield from self._of_levels(terms[0])
        elif results.moves_one_way:
            yield from self._of_contrast(*contrasts(results, terms[0]))
        else:
            yield from self._of_several_outputs(terms[0])

    def _compared(self, subject: str, manner: Manner, step: Step, direction: int) -> str:
        way, than = ("higher or lower", "higher", "lower")[direction], self.words.versus(step).joined("than")
        return doubted(direction, f"{subject} {self.verb('is', manner)} {way} {than}")

    def _of_contrast(self, contrast: Contrast) -> Iterator[str]:
        words, (step,), size = self.words, contrast.steps, contrast.size
        if size.estimate is None:
            return
        vocabulary, name = words.vocabulary_of(contrast.equation), step.column
        subject = words.compared(contrast.equation)
        is_slope = self.results.is_linear and step.kind == "amount" and step.size == 1
        kind = "b" if is_slope else vocabulary.kind + when(vocabulary.manner.unit, " in SDs")
        claim = self._compared(subject, vocabulary.manner, step, size.direction)
        claim = clauses(claim, self.write.size(kind, size), self._test(contrast))
        means = self._means(contrast)
        if name not in self.asked:
            yield claim + when(means, f" ({means})")
            return
        yield claim
        own = (contrast.column.name, *self.results.equations[contrast.equation][:2])
        for each in self.extras.unadjusted:
            if (each.name, each.outcome, each.part) == own and each.response_scale.estimate is not None:
                yield f"without adjustment, {self.write.tested(kind, each.response_scale)}"
        yield means
        risks = self._sizes(name, RISK_DIFFERENCE, RISK_RATIO)
        # A coefficient's interval is better than an average's, so where they disagree it has the word.
        rough = f", though those intervals are approximate and the {vocabulary.kind}'s is the better guide"
        text = ", and ".join(f"the {each.name} was {self.write.amount(each)}" for each in risks)
        yield text + when(
            any(each.low is not None and each.direction != size.direction for each in risks), rough
        )

    def _sizes(self, predictor: str, *names: str) -> list[EffectSize]:
        return [each for each in self.extras.sizes if each.predictor == predictor and each.name in names]

    def _test(self, contrast: Contrast) -> str:
        """Under the normal pdf, the statistic and the effect size that its field expects."""
        (name,), test = contrast.column.term.columns, self.evidence.test(contrast.column.term)
        for each in self.extras.classical:
            if each.name in T_TESTS:
                return T_TESTS[each.name] + self.write.classical(each)
        if not self.results.model.pdf.is_quadratic:
            return self.write.evidence(contrast.size)
        if self.coding.metrics or not test or test.effect_size is None:
            test = t_test(self.results, self.results.inference.raw[contrast.place], name)
        sizes = (self.write.size(each.name, each) for each in self._sizes(name, D, PARTIAL_R))
        return clauses(self.write.result(test) or self.write.evidence(contrast.size), *sizes)

    def _means(self, contrast: Contrast) -> str:
        words, results, (step,) = self.words, self.results, contrast.steps
        is_by_level = step.kind == "levels" and results.moves_one_way
        output = factor_output(results, step.column) if is_by_level else contrast.output
        if not self._wants_means(step.column, output) or not (means := contrast.two_means(output)):
            return ""
        pair = words.pair(step, *words.means(means, output, with_gap=results.is_linear))
        return self._fitted(step.column, output, pair)

    def _wants_means(self, name: str, output: int) -> bool:
        """Where they are probabilities or the focus's levels, unless they were just told as observed."""
        is_focal = name in self.asked and name in self.coding.factors
        if not (self.results.has_means and (is_focal or self.results.mean_form(output) == "share")):
            return False
        found = self.observed(name)
        return not (found and found.output == output and found.is_fitted)

    def _fitted(self, name: str, output: int, means: str) -> str:
        fitted = "after adjustment" if self.results.has_others(name) else "as fitted"
        scope = self.words.over_groups or (fitted if name in self.asked else "on average")
        return when(means, f"{scope}, {self.words.mean(output)} was {means}")

    def _lists_outputs(self, name: str) -> bool:
        """With one equation, its common slope was found wanting, and only one probability is told."""
        return name in self.asked and 1 < len(self.results.equations) <= MOST_LEVELS

    def _of_several_outputs(self, term: Term) -> Iterator[str]:
        """Categories, or two parts: the test, each equation, and the prediction that speaks for the whole."""
        (name,), has_parts = term.columns, not self.results.model.pdf.categories
        yield self.differs(term)
        if not (name in self.asked or self.evidence.is_clear(term)):
            return
        for contrast in contrasts(self.results, term) if has_parts or self._lists_outputs(name) else ():
            yield from self._of_contrast(contrast)
        if has_parts or not self._lists_outputs(name):
            yield clauses(when(has_parts, "zeros included"), self.words.over_groups, self._telling(name))

    def _telling(self, name: str) -> str:
        results, slopes = self.results, [each for each in self.extras.effects if each.predictor == name]
        is_per_unit = name in self.coding.metrics and not results.steps.is_logged(name)
        if slopes and is_per_unit and name not in self.asked:
            # The average slopes are at hand, where two more predictions would take a pass over the rows.
            step = results.steps.by_amount(name)
            found = [Gap(step, k, [], each.per_step) for k, each in enumerate(slopes)]
            return self._gap(telling_gap(results, found), "average slope")
        gap = telling_gap(results, gaps(results, results.steps.across(name)))
        averaged = when(results.steps.moderators(name), self.words.averaged_over(name))
        return self.no_average(name, gap) or clauses(averaged, self._gap(gap))

    def _gap(self, gap: Gap, name: str = "difference") -> str:
        words, means = self.words, self.words.against(gap)
        claim = self._compared(*words.predictions(gap.output), gap.step, gap.size.direction)
        size = self.write.tested(words.vocabulary.kind if gap.size.form == "ratio" else name, gap.size)
        return clauses(claim + when(means, f" ({means})"), size)

    def _of_levels(self, term: Term) -> Iterator[str]:
        """The pairs that were asked for, or a few levels against the reference, or the widest gap of many."""
        words, results, (name,) = self.words, self.results, term.columns
        pairs = [each for each in self.extras.pairs if each.predictor == name and each.estimate is not None]
        if 0 < len(pairs) <= MOST_SIZES and not results.outputs[1:]:
            measure = f"the difference in {words.mean()}" if results.has_means else words.measure()
            told = [self.write.placed(each, f"for {each.level} against {each.against}") for each in pairs]
            tukey = when(pairs[0].p is not None, "allowing for all pairs (Tukey)")
            yield clauses(tukey, f"{measure} was {in_turn(told)}")
        elif lists_every_level(results, name, MOST_LEVELS) and results.moves_one_way:
            sizes = {each.steps[0].after: each.size for each in contrasts(results, term)}
            told = [self.write.placed(size, f"for {words.level(name, code)}") for code, size in sizes.items()]
            base = words.level(name, self.coding.factors[name].reference)
            yield when(any(told), f"against {base}, {words.measure()} was {in_turn(told)}")
            if self._wants_means(name, output := factor_output(results, name)):
                yield self._fitted(name, output, listed(self.level_means(name, output)))
        elif (name in self.asked or self.evidence.is_clear(term)) and (widest := widest_gaps(results, name)):
            filled = when(not well_filled(results, name).all(), " with more than a few rows")
            gap = widest[0]
            yield clauses(f"at the widest gap between levels{filled}", words.all_pairs(gap), self._gap(gap))

    def _aside(self, name: str) -> str:
        moderators = listed(map(self.words.name, self.results.steps.moderators(name)))
        return when(moderators, f"leaving aside its interaction with {moderators}")

    def _of_margin(self, term: Term) -> Iterator[str]:
        """Inside a product: its average, where it is the question, and its line in the table of tests."""
        (name,), test = term.columns, self.evidence.test(term)
        factor = self.coding.factors.get(name)
        is_averaged = name in self.asked and self.results.has_means and not (factor and factor.others[1:])
        if is_averaged and not self._is_timed(name):
            yield self._telling(name)
        if test and (not is_averaged or (test.effect_size is not None and not self.coding.metrics)):
            yield clauses(self._aside(name), self.differs(term))

    def _of_curve(self, name: str) -> Iterator[str]:
        line, *bends = self.evidence.alone(name)
        # The test of a spline's line covers the whole curve, but that of a polynomial's does not.
        straight = when(bends and not bends[0].has_bends, "as a straight line")
        yield clauses(self._aside(name), straight, self.differs(line))
        if bends:
            yield self.verdict(
                max(bends, key=self.evidence.is_clear), f"{self.relation_with(name)} was curved"
            )
        products = self.evidence.products(name)
        if not any(self.teller(term) == name and self.splits_curve(term, name) for term in products):
            for output in range(len(self.results.outputs)) if self._lists_outputs(name) else [None]:
                yield when(text := self.curve(name, output)[1], f"in the fitted curve, {text}")

    def teller(self, term: Term) -> str:
        """The predictor whose relation is told at each value of a product's others."""
        timed = (each for each in term.columns if self.is_over_time(term, each))
        own = (each for each in (*self.asked, *timed) if each in term.columns)
        likely = (each for each in own if where_levels_meet(self.results, each))
        return next(likely, self.evidence.plainest(term))

    def of_product(self, term: Term) -> Iterator[str]:
        """Its test, and then one predictor's size at the other's values."""
        words, name = self.words, self.teller(term)
        yield self.depends(term, name)
        if self.splits_curve(term, name):
            yield self.each_curve(term, name)
        is_wanted = self.evidence.is_clear(term) or (self.asked and self.results.moves_one_way)
        if not ((is_wanted or self.is_over_time(term, name)) and (count := self.comparisons(term, name))):
            return
        (moderator,) = set(term.columns) - {name}
        values = list(moderator_values(self.results, moderator).values())
        if moderator in self.coding.metrics and len(values) * count > MOST_SIZES:
            values = [values[0], values[-1]]
        for split in self.splits(name, moderator, values) if len(values) * count <= MOST_SIZES else ():
            told = [self.write.placed(size, words.where({moderator: x})) for x, size in split.sizes.items()]
            held = when(split.held, f"with {words.setting(split.held)}")
            rows = clauses(f"for {words.subject(split.step)}", held, split.averaged)
            yield when(told, f"{rows}, {split.measure} was {in_turn(told)}")
