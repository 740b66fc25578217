"""What a finding says of one predictor: the size of its relation, with its interval."""

from collections.abc import Mapping, Sequence

from glmconsult.checks.influence import Deciding
from glmconsult.design.terms import Term
from glmconsult.estimands.contrast import Contrast
from glmconsult.estimands.evidence import Evidence
from glmconsult.estimands.gaps import (
    Gap,
    factor_output,
    few_valued,
    gaps,
    lists_every_level,
    telling_gap,
    well_filled,
    widest_gaps,
)
from glmconsult.models.group_means import added_means
from glmconsult.narrate.claims import MOST_SIZES, Claims
from glmconsult.narrate.contrast import claim
from glmconsult.narrate.grammar import PLAINLY, Manner, capitalised, clauses, comparison
from glmconsult.narrate.vocabulary import PART_NAMES
from glmconsult.narrate.wording import Wording
from glmconsult.numerals import counted, interval, joined, listed, p_value, when


class Accounts(Claims):
    def __init__(
        self, words: Wording, evidence: Evidence, deciding: Deciding | None = None, with_p: bool = True
    ) -> None:
        super().__init__(words, evidence, deciding)
        self.with_p = with_p

    def verb(self, singular: str, manner: Manner = PLAINLY) -> str:
        return manner.verb(singular)

    def with_test(self, term: Term, text: str) -> str:
        test = self.evidence.test(term)
        return f"{text} ({p_value(test.p)})" if test and self.with_p else text

    def rests_on(self, places: Sequence[str]) -> str:
        return f"but that rests on {listed(places)}"

    def of(self, name: str) -> str:
        results, words, factor = self.results, self.words, self.coding.factors.get(name)
        if results.steps.can_turn(name):
            return clauses(self._inside(name), self._of_curve(name))
        term, moderators = self.evidence.alone(name)[0], results.steps.moderators(name)
        if factor and factor.others[1:]:
            is_wanted = self.is_planned(name) or not self.evidence.is_clear(term)
            lists_all = is_wanted and lists_every_level(results, name)
            return clauses(self._averaged(name), (self._each_level if lists_all else self._extremes)(term))
        lone = None if moderators else self.evidence.lone(term)
        # A slope is the plainest account of a line, and where there are no means there is no other.
        is_straight = not (factor or results.steps.is_curved(name))
        is_line = is_straight and results.mean_form(results.main) == "number"
        if lone and (is_line or not results.has_means):
            return self._by_coefficient(lone)
        found = gaps(results, results.steps.across(name))
        gap = telling_gap(results, found)
        if text := self.no_average(name, gap):
            return text
        # A coefficient's interval is better than an average's, so where they disagree it has the word.
        if lone and (results.fit.method == "firth" or abs(lone.link.direction) != abs(gap.size.direction)):
            return self._by_coefficient(lone, gap)
        means = words.against(gap, with_gap=bool(gap.size.direction))
        subject, manner = words.predictions(gap.output)
        text = comparison(subject, words.versus(gap.step), gap.size, manner, words.interval_name, means)
        # The term's test covers every output, so it comes first wherever the gaps would mislead.
        is_clear = self.evidence.is_clear(term)
        if not moderators and is_clear and not any(each.size.direction for each in found):
            text = f"{self.differs(term)}, but {text}"
        elif not moderators and not is_clear and gap.size.direction:
            text = f"{self.differs(term)}, though taken alone {text}"
        return clauses(self._averaged(name), text + self._parts(found))

    def _inside(self, name: str) -> str:
        """Beside its mean in each group, a predictor's predictions differ only as they do within a group."""
        is_split = any(name in mean.source.term.columns for mean in added_means(self.results.model))
        return when(is_split, self.words.within(name))

    def _averaged(self, name: str) -> str:
        words, steps = self.words, self.results.steps
        if not self.results.has_means:
            return clauses(words.within(), words.where(steps.typical(steps.moderators(name))))
        return clauses(self._inside(name), words.averaged_over(name))

    def _by_coefficient(self, contrast: Contrast, gap: Gap | None = None) -> str:
        words = self.words
        text = clauses(words.within(*contrast.column.term.columns), claim(words, contrast, quoted=True))
        if not gap or not gap.means:
            return text
        pair = words.pair(gap.step, *words.means(gap.means, gap.output))
        return f"{text}. {capitalised(clauses(words.over_groups, words.mean(gap.output)))} is {pair}"

    def _size(self, gap: Gap) -> str:
        return when(gap.size.form == "ratio", "a ratio of ") + interval(gap.size)

    def _parts(self, found: Sequence[Gap]) -> str:
        """Whether any, and how much if any, beside a two-part pdf's overall mean."""
        parts = ((self.results.outputs[gap.output].part, gap) for gap in found)
        return "".join(
            f". {PART_NAMES[part]}: {clauses(self.words.against(gap), self._size(gap))}"
            for part, gap in parts
            if part
        )

    def _parts_by(self, name: str, found: Mapping[float, Sequence[Gap]]) -> str:
        """The same, for each of a predictor's values."""
        text = ""
        for k, (_, _, part) in enumerate(self.results.outputs):
            if part:
                sizes = self.words.tagged(name, {x: self._size(each[k]) for x, each in found.items()})
                text += f". {PART_NAMES[part]}: {listed(sizes)}"
        return text

    def _each_level(self, term: Term) -> str:
        results, words, (name,) = self.results, self.words, term.columns
        factor, output, text = self.coding.factors[name], factor_output(results, name), self.differs(term)
        if means := results.has_means and listed(self.level_means(name, output)):
            text += f": {when(not results.moves_one_way, f'{words.mean(output)} is ')}{means}"
        found = {float(level): gaps(results, results.steps.to_level(name, level)) for level in factor.others}
        sizes = words.tagged(name, {level: interval(each[output].size) for level, each in found.items()})
        kind = words.vocabulary.kind if found[factor.others[0]][output].size.form == "ratio" else "difference"
        text += f". Against {words.level(name, factor.reference)}, the {kind} is {listed(sizes)}"
        return text + self._parts_by(name, found)

    def _extremes(self, term: Term) -> str:
        results, words, (name,) = self.results, self.words, term.columns
        if not (widest := widest_gaps(results, name)):
            return self.differs(term)
        (gap, found), few = widest, int((~well_filled(results, name)).sum())
        highest, lowest = words.level(name, gap.step.after), words.level(name, gap.step.before)
        if gap.means:
            low, high = words.means(gap.means, gap.output, with_gap=gap.size.form != "ratio")
            highest, lowest = f"{highest} ({high})", f"{lowest} ({low})"
        subject, manner = words.predictions(gap.output)
        subject = manner.pronoun if results.moves_one_way else subject
        if not self.evidence.is_clear(term):
            subject, manner = "the estimate" + when(not results.moves_one_way, f" of {subject}"), PLAINLY
        ends = f"{subject} {manner.verb('is')} highest for {highest} and lowest for {lowest}"
        if gap.size.low is not None:
            ratio = "a ratio" if results.has_means else "an odds ratio"
            size = f"{ratio if gap.size.form == 'ratio' else 'a gap'} of {interval(gap.size).lstrip('+')}"
            ends += f": {clauses(size, words.all_pairs(gap))}"
        elif gap.size.se:
            ends += ", but each rests on too little to bound that gap"
        apart = when(few, f"apart from {counted(few, 'level')} with few rows")
        return f"{self.differs(term)}. {capitalised(clauses(apart, ends))}{self._parts(found)}"

    def _of_curve(self, name: str) -> str:
        (line, *bends), (has_shape, text) = self.evidence.alone(name), self.curve(name)
        if not has_shape:
            return joined(self.differs(line), text, by=": ")
        # Of bends that a repair added, the repair's own line tells.
        if not (bends := [term for term in bends if term in self.results.model.sample.formula.terms]):
            return text
        bend = max(bends, key=self.evidence.is_clear)
        verdict = (
            "The bend is clear" if self.evidence.is_clear(bend) else "Whether it really bends is unclear"
        )
        return f"{text}. {self.with_test(bend, verdict)}"

    def has_no_average(self, term: Term, name: str) -> bool:
        """Whether a planned comparison can be told only at each value of a product's other predictor."""
        return self.is_over_time(term, name) or (self.is_planned(name) and not self.results.has_means)

    def by_moderator(self, term: Term, name: str) -> str:
        """A clear product, with one predictor's relation at each of a few values of the other."""
        words, results, other = self.words, self.results, few_valued(self.results, term, name)
        if self.splits_curve(term, name):
            return f"{self.depends(term, name)}. {capitalised(self.each_curve(term, name))}"
        if not (other and (self.evidence.is_clear(term) or self.has_no_average(term, name))):
            return ""
        values = results.steps.levels_or_ends(other)
        most = MOST_SIZES // len(values) if self.is_planned(name) and results.moves_one_way else 1
        if not 0 < self.comparisons(term, name) <= most:
            return ""
        split, *more = splits = list(self.splits(name, other, values))
        subject = f"{split.measure} for {words.subject(split.step)}"
        first, *rest = (
            listed(words.tagged(other, {x: interval(y) for x, y in s.sizes.items()})) for s in splits
        )
        # The test is of the whole term on the coefficients' scale, so it cannot vouch for a gap or a level.
        tested, told = ("", subject) if split.gaps or more else (subject, "it")
        text = f"{self.depends(term, name, tested)}: {told} is {first}"
        for each, sizes in zip(more, rest, strict=True):
            text += when(sizes, f"; for {words.subject(each.step)} it is {sizes}")
        text = clauses(text, when(more and split.held, "all ") + words.where(split.held), split.averaged)
        return when(len(split.sizes) > 1, text + self._parts_by(other, split.gaps))

    def of_product(self, term: Term, name: str) -> str:
        plainest = self.evidence.plainest(term)
        return self.by_moderator(term, name) or self.by_moderator(term, plainest) or self.depends(term, name)
