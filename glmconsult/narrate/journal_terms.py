"""What a results paragraph says of a predictor or an interaction: the findings' verdicts, in the past tense.

Each statement starts in lower case and has no full stop. An empty one is left out.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from glmconsult.design.terms import Term
from glmconsult.estimands.classical import Classical, Name
from glmconsult.estimands.contrast import Contrast
from glmconsult.estimands.effect_sizes import PARTIAL_R, RISK_DIFFERENCE, RISK_RATIO, D
from glmconsult.estimands.evidence import Evidence, t_test
from glmconsult.estimands.gaps import Gap, few_valued, gaps, telling_gap, well_filled, widest_step
from glmconsult.estimands.interactions import moderator_values
from glmconsult.estimands.steps import Step
from glmconsult.narrate import curves
from glmconsult.narrate.grammar import Manner, all_pairs, clauses
from glmconsult.narrate.notation import Notation, doubted, in_turn
from glmconsult.narrate.wording import Wording
from glmconsult.numerals import joined, listed, when
from glmconsult.report import Coefficient, Effect, EffectSize, Pair

FEW_LEVELS, MOST_SIZES = 5, 8
T_TESTS = {Name.PAIRED: "paired ", Name.WELCH: "Welch's ", Name.TWO_SAMPLES: "", Name.CORRELATION: ""}


class Extras(NamedTuple):
    """What stands beside the fit's own numbers."""

    classical: Sequence[Classical] = ()
    sizes: Sequence[EffectSize] = ()
    unadjusted: Sequence[Coefficient] = ()
    pairs: Sequence[Pair] = ()
    effects: Sequence[Effect] = ()


class Statements:
    def __init__(self, words: Wording, evidence: Evidence, extras: Extras) -> None:
        self.words, self.evidence, self.extras = words, evidence, extras
        self.results, self.coding, self.asked = words.results, words.coding, words.results.asked
        self.write = Notation(words)

    def scope(self, name: str) -> str:
        """What the rows share that are compared on this predictor."""
        words, own = self.words, (name, *self.results.steps.moderators(name))
        others = listed((words.name(each) for each in self.results.predictors if each not in own), 5)
        return joined(words.within(name), when(others, f"adjusted for {others}"), by=" and ")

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
            yield self._differed(terms[0])
            yield from self._of_levels(terms[0])
        elif results.moves_one_way:
            yield from self._of_contrast(*self._contrasts(terms[0]))
        else:
            yield from self._of_several_outputs(terms[0])

    def _contrasts(self, term: Term) -> list[Contrast]:
        own, equations = self.coding.slices[term], range(len(self.results.equations))
        return [Contrast(self.results, place, k) for k in equations for place in range(own.start, own.stop)]

    def _tested(self, term: Term, claim: str) -> str:
        claim = doubted(self.evidence.is_clear(term), claim)
        return clauses(claim, self.write.result(self.evidence.test(term)))

    def _differed(self, term: Term) -> str:
        (name,), (subject, _) = term.columns, self.words.predictions()
        return self._tested(term, f"{subject} differed {self.words.by(name)} {self.words.name(name)}")

    def _compared(self, subject: str, manner: Manner, step: Step, direction: int) -> str:
        way, verb = ("higher or lower", "higher", "lower")[direction], "were" if manner.is_plural else "was"
        return doubted(direction, f"{subject} {verb} {way} {self.words.versus(step).joined('than')}")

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
        yield ", and ".join(f"the {each.name} was {self.write.amount(each)}" for each in risks)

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
        """Two average predictions, where they are probabilities or the focus's levels, unless just told."""
        words, results, (step,), output = self.words, self.results, contrast.steps, contrast.output
        is_wanted = step.column in self.asked and step.kind == "levels"
        if not (is_wanted or results.mean_form(output) == "share") or not (means := contrast.two_means()):
            return ""
        if step.kind == "levels" and self._were_observed(step.column, output):
            return ""
        pair = words.pair(step, *words.means(means, output, with_gap=results.is_linear))
        return clauses(self._averaged(step.column), f"{words.mean(output)} was {pair}")

    def _were_observed(self, name: str, output: int) -> bool:
        if name not in self.asked or self.results.outputs[1:]:
            return False
        fitted = (by_output[output].estimate or 0 for by_output in self.results.level_means(name))
        seen = self.results.observed(name).means[:, output]
        return all(abs(one - other) <= 1e-6 * abs(other) for one, other in zip(fitted, seen, strict=True))

    def _averaged(self, name: str) -> str:
        fitted = "after adjustment" if self.results.has_others(name) else "as fitted"
        return self.words.over_groups or (fitted if name in self.asked else "on average")

    def _of_several_outputs(self, term: Term) -> Iterator[str]:
        """Categories, or two parts: the test, each equation, and the prediction that speaks for the whole."""
        results, (name,) = self.results, term.columns
        has_parts, is_asked = not results.model.pdf.categories, name in self.asked
        # With one equation, its common slope was found wanting, and only the probabilities are told.
        lists_all = (is_asked or has_parts) and 1 < len(results.equations) <= FEW_LEVELS
        yield self._differed(term)
        if not (is_asked or self.evidence.is_clear(term)):
            return
        for contrast in self._contrasts(term) if lists_all else ():
            yield from self._of_contrast(contrast)
        if has_parts or not lists_all:
            yield clauses(when(has_parts, "zeros included"), self.words.over_groups, self._telling(name))

    def _telling(self, name: str) -> str:
        results, slopes = self.results, [each for each in self.extras.effects if each.predictor == name]
        is_per_unit = name in self.coding.metrics and not results.steps.is_logged(name)
        if slopes and is_per_unit and name not in self.asked:
            # The average slopes are at hand, where two more predictions would take a pass over the rows.
            step = results.steps.by_amount(name)
            found = [Gap(step, k, [], each.per_step) for k, each in enumerate(slopes)]
            return self._gap(telling_gap(results, found), "average slope")
        return self._gap(telling_gap(results, gaps(results, results.steps.across(name))))

    def _gap(self, gap: Gap, name: str = "difference") -> str:
        words, is_ratio = self.words, gap.size.form == "ratio"
        means = words.means(gap.means, gap.output, with_gap=not is_ratio) if gap.means else []
        claim = self._compared(*self.words.predictions(gap.output), gap.step, gap.size.direction)
        size = self.write.tested(words.vocabulary.kind if is_ratio else name, gap.size)
        return clauses(claim + when(means, f" ({' against '.join(means[::-1])})"), size)

    def _of_levels(self, term: Term) -> Iterator[str]:
        """The pairs that were asked for, or a few levels against the reference, or the widest gap of many."""
        words, results, (name,) = self.words, self.results, term.columns
        count, is_full = len(self.coding.factors[name].labels), well_filled(results, name).all()
        pairs = [each for each in self.extras.pairs if each.predictor == name and each.estimate is not None]
        if 0 < len(pairs) <= MOST_SIZES and not results.outputs[1:]:
            measure = f"the difference in {words.mean()}" if results.has_means else self._measure()
            told = [self.write.placed(each, f"for {each.level} against {each.against}") for each in pairs]
            tukey = when(pairs[0].p is not None, "allowing for all pairs (Tukey)")
            yield clauses(tukey, f"{measure} was {in_turn(told)}")
        elif count <= FEW_LEVELS and is_full and results.moves_one_way:
            yield from self._against_reference(term)
        elif (name in self.asked or self.evidence.is_clear(term)) and (widest := widest_step(results, name)):
            gap = gaps(results, widest[0], count)[widest[1]]
            where = f"at the widest gap between levels{when(not is_full, ' with more than a few rows')}"
            yield clauses(where, when(gap.size.p is not None, all_pairs(count)), self._gap(gap))

    def _against_reference(self, term: Term) -> Iterator[str]:
        words, results, (name,) = self.words, self.results, term.columns
        sizes = {each.steps[0].after: each.size for each in self._contrasts(term)}
        told = [self.write.placed(size, f"for {words.level(name, code)}") for code, size in sizes.items()]
        base = words.level(name, self.coding.factors[name].reference)
        yield when(any(told), f"against {base}, {self._measure()} was {in_turn(told)}")
        is_wanted = results.has_means and (name in self.asked or results.mean_form(results.main) == "share")
        if is_wanted and not self._were_observed(name, results.main):
            found = enumerate(by_output[results.main].estimate for by_output in results.level_means(name))
            means = {float(code): mean for code, mean in found if mean is not None}
            texts = dict(zip(means, words.means(list(means.values()), results.main), strict=True))
            told_of = f"{words.mean()} was {listed(words.tagged(name, texts))}"
            yield when(means, clauses(self._averaged(name), told_of))

    def _measure(self) -> str:
        """What one equation's comparisons are, such as "the odds ratio of y = yes"."""
        words, kind = self.words, self.words.vocabulary.kind
        if self.results.is_linear:
            return f"the difference in {words.mean()}"
        if not self.results.is_ratio:
            return f"the {kind} " + words.phrase("towards {event}, in SDs,")
        if words.model.pdf.thresholds:
            return f"the {kind} " + words.phrase("of a higher category (towards {category})")
        return f"the {kind}" + when(self.results.is_event, words.phrase(" of {event}"))

    def _of_margin(self, term: Term) -> Iterator[str]:
        """Inside a product: its average, where it is the question, and its line in the table of tests."""
        words, (name,), test = self.words, term.columns, self.evidence.test(term)
        factor, moderators = self.coding.factors.get(name), self.results.steps.moderators(name)
        is_averaged = name in self.asked and self.results.has_means and not (factor and factor.others[1:])
        if is_averaged:
            yield clauses(words.averaged_over(moderators), self._telling(name))
        if test and (not is_averaged or (test.effect_size is not None and not self.coding.metrics)):
            yield clauses(self._aside(name), self._differed(term))

    def teller(self, term: Term) -> str:
        """The predictor whose relation is told at each value of a product's others."""
        return next((each for each in self.asked if each in term.columns), self.evidence.plainest(term))

    def _curves_by(self, term: Term, name: str) -> str:
        is_split = self.results.steps.can_turn(name) and self.evidence.is_clear(term)
        return when(is_split and name == self.teller(term), few_valued(self.results, term, name))

    def _of_curve(self, name: str) -> Iterator[str]:
        words, results, (line, *bends) = self.words, self.results, self.evidence.alone(name)
        # The test of a spline's line covers the whole curve, but that of a polynomial's does not.
        straight = when(bends and not bends[0].has_bends, "as a straight line")
        yield clauses(self._aside(name), straight, self._differed(line))
        if bends:
            curved = f"the relation of {words.y} with {words.name(name)} was curved"
            yield self._tested(max(bends, key=self.evidence.is_clear), curved)
        if any(self._curves_by(term, name) for term in self.evidence.products(name)):
            return
        lists_all = name in self.asked and 1 < len(results.equations) <= FEW_LEVELS
        for output in range(len(results.outputs)) if lists_all else [None]:
            text = curves.account(words, name, self.evidence.matters(name), output=output)[1]
            yield when(text, f"in the fitted curve, {text}")

    def _aside(self, name: str) -> str:
        moderators = listed(map(self.words.name, self.results.steps.moderators(name)))
        return when(moderators, f"leaving aside its interaction with {moderators}")

    def of_product(self, term: Term, name: str) -> Iterator[str]:
        """Its test, and then one predictor's size at the other's values, on the scale that is tested."""
        words, results, others = self.words, self.results, [each for each in term.columns if each != name]
        depended = f"depended on {listed(map(words.name, others))}{when(others[1:], ' together')}"
        yield self._tested(term, f"the relation of {words.y} with {words.name(name)} {depended}")
        if other := self._curves_by(term, name):
            yield curves.account(words, name, True, other)[1]
        alone, is_wanted = self.evidence.alone(name), self.asked or self.evidence.is_clear(term)
        if not (is_wanted and alone and results.moves_one_way) or others[1:] or results.steps.can_turn(name):
            return
        (moderator,), own = others, self.coding.slices[alone[0]]
        values, count = list(moderator_values(results, moderator).values()), own.stop - own.start
        if moderator in self.coding.metrics and len(values) * count > MOST_SIZES:
            values = [values[0], values[-1]]
        for contrast in self._contrasts(alone[0]) if len(values) * count <= MOST_SIZES else ():
            sizes, also = contrast.by_moderator(moderator, values)
            told = [self.write.placed(size, words.where({moderator: x})) for x, size in sizes.items()]
            rows = clauses(f"for {words.subject(*contrast.steps)}", when(also, f"with {words.setting(also)}"))
            yield when(any(told), f"{rows}, {self._measure()} was {in_turn(told)}")
