"""What a finding says of one predictor: the size of its relation, with its interval.

Each account starts in lower case and has no last full stop, so that a scope can open it.
"""

from collections.abc import Sequence

from glmconsult.design.terms import Term
from glmconsult.estimands.contrast import Contrast
from glmconsult.estimands.evidence import Evidence
from glmconsult.estimands.gaps import (
    Gap,
    few_valued,
    gaps,
    lists_every_level,
    telling_gap,
    well_filled,
    widest_step,
)
from glmconsult.models.group_means import added_means
from glmconsult.narrate import curves
from glmconsult.narrate.contrast import claim, relation
from glmconsult.narrate.grammar import PLAINLY, all_pairs, capitalised, clauses, comparison, unless_clear
from glmconsult.narrate.vocabulary import PART_NAMES
from glmconsult.narrate.wording import Wording
from glmconsult.numerals import counted, interval, joined, listed, p_value, when


class Accounts:
    def __init__(self, words: Wording, evidence: Evidence, with_p: bool = True) -> None:
        self.words, self.evidence, self.results = words, evidence, words.results
        self.with_p = with_p

    def _tested(self, term: Term) -> str:
        test = self.evidence.test(term)
        return f" ({p_value(test.p)})" if test and self.with_p else ""

    def _verdict(self, term: Term, claim: str) -> str:
        return unless_clear(self.evidence.is_clear(term), claim) + self._tested(term)

    def of(self, name: str, is_planned: bool = False) -> str:
        """A predictor that `is_planned` was the question, so its reference is the level to compare with."""
        results, words, factor = self.results, self.words, self.words.coding.factors.get(name)
        if results.steps.can_turn(name):
            return clauses(self._inside(name), self._of_curve(name))
        term, moderators = self.evidence.alone(name)[0], results.steps.moderators(name)
        if factor and factor.others[1:]:
            lists_all = lists_every_level(results, name) and (is_planned or not self.evidence.is_clear(term))
            return clauses(self._averaged(name), (self._each_level if lists_all else self._extremes)(term))
        lone = None if moderators else self.evidence.lone(term)
        # A slope is the plainest account of a line, and where there are no means there is no other.
        is_straight = not (factor or results.steps.is_curved(name))
        is_line = is_straight and results.mean_form(results.main) == "number"
        if lone and (is_line or not results.has_means):
            return self._by_coefficient(lone)
        found = gaps(results, results.steps.across(name))
        gap = telling_gap(results, found)
        # A coefficient's interval is better than an average's, so where they disagree it has the word.
        if lone and (results.fit.method == "firth" or abs(lone.link.direction) != abs(gap.size.direction)):
            return self._by_coefficient(lone, gap)
        means = self._means(gap, bool(gap.size.direction))
        subject, manner = self.words.predictions(gap.output)
        text = comparison(subject, words.versus(gap.step), gap.size, manner, words.interval_name, means)
        if self.evidence.is_clear(term) and not (moderators or any(each.size.direction for each in found)):
            text = f"{self._differs(term)}, but {text}"
        return clauses(self._averaged(name), text + self._parts(found))

    def _inside(self, name: str) -> str:
        """Beside its mean in each group, a predictor's predictions differ only as they do within a group."""
        is_split = any(name in mean.source.term.columns for mean in added_means(self.results.model))
        return when(is_split, self.words.within(name))

    def _averaged(self, name: str) -> str:
        words, moderators = self.words, self.results.steps.moderators(name)
        if not self.results.has_means:
            return clauses(words.within(), words.where(self.results.steps.typical(moderators)))
        return clauses(self._inside(name), words.averaged_over(moderators))

    def _by_coefficient(self, contrast: Contrast, gap: Gap | None = None) -> str:
        words = self.words
        text = clauses(words.within(*contrast.column.term.columns), claim(words, contrast, quoted=True))
        if not gap or not gap.means:
            return text
        pair = words.pair(gap.step, *words.means(gap.means, gap.output))
        return f"{text}. {capitalised(clauses(words.over_groups, words.mean(gap.output)))} is {pair}"

    def _means(self, gap: Gap, with_gap: bool = True) -> str:
        with_gap &= gap.size.form != "ratio"
        return " against ".join(self.words.means(gap.means, gap.output, with_gap)[::-1]) if gap.means else ""

    def _size(self, gap: Gap) -> str:
        return when(gap.size.form == "ratio", "a ratio of ") + interval(gap.size)

    def _parts(self, found: Sequence[Gap]) -> str:
        """Whether any, and how much if any, beside a two-part pdf's overall mean."""
        parts = ((self.results.outputs[gap.output].part, gap) for gap in found)
        return "".join(
            f". {PART_NAMES[part]}: {clauses(self._means(gap), self._size(gap))}"
            for part, gap in parts
            if part
        )

    def _differs(self, term: Term) -> str:
        words, (name,), (subject, manner) = self.words, term.columns, self.words.predictions()
        return self._verdict(term, f"{subject} {manner.verb('differs')} {words.by(name)} {words.name(name)}")

    def _each_level(self, term: Term) -> str:
        results, words, (name,) = self.results, self.words, term.columns
        factor, widest = words.coding.factors[name], widest_step(results, name)
        output, text = widest[1] if widest else results.main, self._differs(term)
        by_level = {level: gaps(results, results.steps.to_level(name, level)) for level in factor.others}
        told = {level: found[output] for level, found in by_level.items()}
        first = told[factor.others[0]]
        if all(gap.means for gap in told.values()):
            values = {factor.reference: first.means[0]} | {level: gap.means[1] for level, gap in told.items()}
            means = dict(zip(values, words.means(list(values.values()), output), strict=True))
            subject = when(not results.moves_one_way, f"{words.mean(output)} is ")
            text += f": {subject}{listed(words.tagged(name, means))}"
        kind = words.vocabulary.kind if first.size.form == "ratio" else "difference"
        sizes = words.tagged(name, {level: interval(gap.size) for level, gap in told.items()})
        text += f". Against {words.level(name, factor.reference)}, the {kind} is {listed(sizes)}"
        for k, (_, _, part) in enumerate(results.outputs):
            if part:
                sizes = words.tagged(name, {level: self._size(found[k]) for level, found in by_level.items()})
                text += f". {PART_NAMES[part]}: {listed(sizes)}"
        return text

    def _extremes(self, term: Term) -> str:
        results, words, (name,) = self.results, self.words, term.columns
        if not (widest := widest_step(results, name)):
            return self._differs(term)
        (step, output), count = widest, len(words.coding.factors[name].labels)
        found, few = gaps(results, step, count), int((~well_filled(results, name)).sum())
        gap, highest, lowest = found[output], words.level(name, step.after), words.level(name, step.before)
        if gap.means:
            low, high = words.means(gap.means, output, with_gap=gap.size.form != "ratio")
            highest, lowest = f"{highest} ({high})", f"{lowest} ({low})"
        subject, manner = self.words.predictions(output)
        subject = manner.pronoun if results.moves_one_way and output == results.main else subject
        if not self.evidence.is_clear(term):
            subject, manner = "the estimate" + when(not results.moves_one_way, f" of {subject}"), PLAINLY
        ends = f"{subject} {manner.verb('is')} highest for {highest} and lowest for {lowest}"
        if gap.size.form == "points" and (gap.size.high or 0) - (gap.size.low or 0) > 1:
            ends += ", but each rests on too little to bound that gap"
        elif gap.size.low is not None:
            kind = (
                "a gap" if gap.size.form != "ratio" else "a ratio" if results.has_means else "an odds ratio"
            )
            pairs = when(gap.size.p is not None, all_pairs(count))
            ends += f": {clauses(f'{kind} of ' + interval(gap.size).lstrip('+'), pairs)}"
        apart = when(few, f"apart from {counted(few, 'level')} with few rows")
        return f"{self._differs(term)}. {capitalised(clauses(apart, ends))}{self._parts(found)}"

    def _of_curve(self, name: str) -> str:
        words, evidence = self.words, self.evidence
        line, *bends = evidence.alone(name)
        has_shape, text = curves.account(words, name, evidence.matters(name))
        if not has_shape:
            return joined(self._differs(line), text, by=": ")
        # Of bends that a repair added, the repair's own line tells.
        if not (bends := [term for term in bends if term in words.model.sample.formula.terms]):
            return text
        bend = max(bends, key=evidence.is_clear)
        verdict = "The bend is clear" if evidence.is_clear(bend) else "Whether it really bends is unclear"
        return f"{text}. {verdict}{self._tested(bend)}"

    def depends(self, term: Term, name: str, subject: str = "") -> str:
        """That one predictor's relation depends on the others of a product, or may."""
        words, others = self.words, [each for each in term.columns if each != name]
        subject = subject or f"the relation of {words.y} with {words.name(name)}"
        on = listed(map(words.name, others)) + when(others[1:], " together")
        return self._verdict(term, f"{subject} depends on {on}")

    def by_moderator(self, term: Term, name: str) -> str:
        """The same, with the relation at each value of the other. Nothing where there would be too many."""
        results, words, steps = self.results, self.words, self.results.steps
        if not (other := few_valued(results, term, name)) or not self.evidence.is_clear(term):
            return ""
        if steps.can_turn(name):
            return f"{self.depends(term, name)}. {capitalised(curves.account(words, name, True, other)[1])}"
        lines, values = self.evidence.alone(name), steps.levels_or_ends(other)
        if len(results.equations) > 1 or not lines or len(self.evidence.own(lines[0])) > 1:
            return ""
        contrast = Contrast(results, words.coding.slices[lines[0]].start, 0)
        sizes, also = contrast.by_moderator(other, values)
        known = {x: interval(size) for x, size in sizes.items() if size.estimate is not None}
        depends = self.depends(term, name, relation(words, contrast.steps, 0))
        text = f"{depends}: it is {listed(words.tagged(other, known))}"
        return when(len(known) > 1, clauses(text, words.where(also)))
