"""What a finding says of one predictor: the size of its relation, the interval, and what was observed."""

from collections.abc import Sequence

from glmconsult.design.terms import Term
from glmconsult.estimands.contrast import Contrast
from glmconsult.estimands.curves import course, shape
from glmconsult.estimands.evidence import Evidence
from glmconsult.estimands.gaps import Gap, gaps, telling_gap, well_filled, widest_step
from glmconsult.narrate import curves
from glmconsult.narrate.contrast import claim, relation, within
from glmconsult.narrate.grammar import PLAINLY, Reading, capitalised, clauses, comparison, sentence
from glmconsult.narrate.vocabulary import PART_NAMES
from glmconsult.narrate.wording import Wording
from glmconsult.numerals import counted, exact, interval, listed, p_value, when

FEW_LEVELS, MOST_OBSERVED = 4, 6


class Accounts:
    """Each account starts in lower case and has no last full stop, so that a scope can open it."""

    def __init__(self, words: Wording, evidence: Evidence) -> None:
        self.words, self.evidence, self.results = words, evidence, words.results

    def tested(self, term: Term) -> str:
        test = self.evidence.test(term)
        return f" ({p_value(test.p)})" if test else ""

    def subject(self, output: int | None = None) -> tuple[str, Reading]:
        if self.results.has_means:
            return self.words.mean(output), Reading(in_percent=True)
        return self.words.phrase(self.words.vocabulary.compared), self.words.vocabulary.reading

    def of(self, name: str, is_planned: bool = False) -> str:
        """A predictor that `is_planned` was the question, so its reference is the level to compare with."""
        results, steps, factor = self.results, self.results.steps, self.words.coding.factors.get(name)
        if steps.can_turn(name):
            return self._of_curve(name)
        (term, *_), moderators = self.evidence.alone(name), steps.moderators(name)
        lone = None if moderators else self.evidence.lone(term)
        # A slope is the plainest account of a line, and where there are no means there is no other.
        is_line = not factor and results.mean_form(results.main) == "number" and not steps.is_curved(name)
        if lone and (is_line or not results.has_means):
            return self._by_coefficient(lone)
        if factor and factor.others[1:]:
            is_few = len(factor.labels) <= FEW_LEVELS and well_filled(results, name).all()
            text = (
                self._against_reference(term)
                if is_few and (is_planned or not self.evidence.is_clear(term))
                else self._widest_pair(term)
            )
        else:
            found = gaps(results, steps.to_level(name, factor.others[0]) if factor else steps.across(name))
            gap = telling_gap(results, found)
            # A coefficient's interval is better than an average's, so where they disagree it has the word.
            is_rough = results.fit.method == "firth" or (lone and lone.link.direction != gap.size.direction)
            if lone and is_rough and results.moves_one_way:
                return self._by_coefficient(lone, gap)
            text = self._gap(gap) + self._parts(found)
            if not lone and self.evidence.is_clear(term) and not any(each.size.direction for each in found):
                text = f"{self._differs(term)}, but {text}"
        return clauses(self._averaged(moderators), text)

    def _averaged(self, moderators: Sequence[str]) -> str:
        words = self.words
        if not self.results.has_means:
            typical = {name: self.results.steps.typical(name) for name in moderators}
            return clauses(within(words, ()), when(typical, f"where {words.setting(typical)}"))
        over = [*map(words.name, moderators), *["all groups"] * bool(words.over_groups)]
        return when(over, f"averaged over {listed(over, 4)}")

    def _by_coefficient(self, contrast: Contrast, gap: Gap | None = None) -> str:
        words, means = self.words, ""
        if gap and gap.means:
            pair = words.pair(gap.step, *words.means(gap.means, gap.output))
            means = clauses(words.over_groups, f"{words.mean(gap.output)} is {pair}")
        text = claim(words, contrast, quoted=True) + when(means, f"; {means}")
        return clauses(within(words, contrast.column.term.columns), text)

    def _means(self, gap: Gap, with_gap: bool) -> str:
        return " against ".join(self.words.means(gap.means, gap.output, with_gap)[::-1]) if gap.means else ""

    def _gap(self, gap: Gap) -> str:
        (subject, reading), words = self.subject(gap.output), self.words
        means = self._means(gap, bool(gap.size.direction) and gap.size.form != "ratio")
        return comparison(subject, words.versus(gap.step), gap.size, reading, words.interval_name, means)

    def _parts(self, found: Sequence[Gap]) -> str:
        """Whether any, and how much if any, beside a two-part pdf's overall mean."""
        said = ""
        for gap in found:
            if part := self.results.outputs[gap.output].part:
                size = when(gap.size.form == "ratio", "a ratio of ") + interval(gap.size)
                said += f". {PART_NAMES[part]}: {clauses(self._means(gap, gap.size.form != 'ratio'), size)}"
        return said

    def _differs(self, term: Term) -> str:
        words, (name,) = self.words, term.columns
        subject, reading = (
            self.subject() if len(self.results.outputs) == 1 else (f"the outcome {words.y}", PLAINLY)
        )
        text = (
            f"{subject} {reading.verb('differs')} "
            f"{'by' if name in words.coding.factors else 'with'} {words.name(name)}"
        )
        return f"{when(not self.evidence.is_clear(term), 'it is unclear whether ')}{text}{self.tested(term)}"

    def _against_reference(self, term: Term) -> str:
        results, words, (name,) = self.results, self.words, term.columns
        factor, widest = words.coding.factors[name], widest_step(results, name)
        output = widest[1] if widest else results.main
        found = [gaps(results, results.steps.to_level(name, level))[output] for level in factor.others]
        text = self._differs(term)
        if all(gap.means for gap in found):
            values = {factor.reference: found[0].means[0]} | {gap.step.after: gap.means[1] for gap in found}
            means = dict(zip(values, words.means(list(values.values()), output), strict=True))
            text += (
                ": "
                f"{when(results.outputs[1:], f'{words.mean(output)} is ')}{listed(words.tagged(name, means))}"
            )
        sizes = listed(words.tagged(name, {gap.step.after: interval(gap.size) for gap in found}))
        kind = words.vocabulary.kind if found[0].size.form == "ratio" else "difference"
        return f"{text}. Against {words.level(name, factor.reference)}, the {kind} is {sizes}"

    def _widest_pair(self, term: Term) -> str:
        results, words, (name,) = self.results, self.words, term.columns
        if not (widest := widest_step(results, name)):
            return self._differs(term)
        (step, output), count = widest, len(words.coding.factors[name].labels)
        found = gaps(results, step, count)
        gap, few = found[output], int((~well_filled(results, name)).sum())
        highest, lowest = words.level(name, step.after), words.level(name, step.before)
        if gap.means:
            low, high = words.means(gap.means, output, with_gap=True)
            highest, lowest = f"{highest} ({high})", f"{lowest} ({low})"
        subject, reading = self.subject(output)
        subject = subject if results.outputs[1:] else "they" if reading.is_plural else "it"
        ends = f"{subject} {reading.verb('is')} highest for {highest} and lowest for {lowest}"
        if gap.size.low is not None:
            kind = words.vocabulary.kind if gap.size.form == "ratio" else "gap"
            allowing = when(
                gap.size.p is not None, f", allowing for all {counted(count * (count - 1) / 2, 'pair')}"
            )
            ends += (
                f": {'an' if kind[0] == 'o' else 'a'} {kind} of {interval(gap.size).lstrip('+')}{allowing}"
            )
        apart = when(few, f"apart from {counted(few, 'level')} with few rows")
        return f"{self._differs(term)}. {capitalised(clauses(apart, ends))}{self._parts(found)}"

    def _of_curve(self, name: str) -> str:
        results, words, evidence = self.results, self.words, self.evidence
        line, *bends = evidence.alone(name)
        shapes = [shape(results, name, equation) for equation in range(len(results.equations))]

        def interest(k: int) -> tuple[int, float]:
            means = course(results, shapes[k], results.output_of(k)).values() if shapes[1:] else ()
            return len(shapes[k].clear_turns), max(means, default=0) - min(means, default=0)

        equation = max(range(len(shapes)), key=interest)
        output = results.main if results.equations[equation].part else None
        text = curves.described(words, shapes[equation], equation, output)
        if not evidence.matters(name):
            return f"{self._differs(line)}{when(results.has_means, f'. {capitalised(text)}')}"
        if not bends:
            return text
        bend = max(bends, key=evidence.is_clear)
        verdict = (
            "The relation is clearly curved"
            if evidence.is_clear(bend)
            else "Whether it really bends is unclear"
        )
        return f"{clauses(words.over_groups, text)}. {verdict}{self.tested(bend)}"

    def of_product(self, term: Term, name: str) -> str:
        """How one predictor's relation depends on the others of a product, with its size at their values."""
        results, words, steps = self.results, self.words, self.results.steps
        is_clear, others = self.evidence.is_clear(term), [each for each in term.columns if each != name]
        doubt = when(not is_clear, "it is unclear whether ")
        depends = (
            f"depends on {listed(map(words.name, others))}{when(others[1:], ' together')}{self.tested(term)}"
        )
        plain = f"{doubt}the relation of {words.y} with {words.name(name)} {depends}"
        if not is_clear or others[1:] or len(results.equations) > 1:
            return plain
        if steps.can_turn(name):
            described = (curves.described(words, each, 0) for each in curves.shapes(words, term, 0))
            return ". ".join([plain, *map(capitalised, described)])
        own = words.coding.slices.get(next(iter(self.evidence.alone(name)), term))
        factor = words.coding.factors.get(others[0])
        values = range(len(factor.labels)) if factor else steps.quantiles(others[0], 0.1, 0.9)
        if not own or own.stop - own.start > 1 or len(values) > FEW_LEVELS:
            return plain
        contrast = Contrast(results, own.start, 0)
        also = {each: steps.typical(each) for each in contrast.given if each != others[0]}
        sizes = {x: contrast.size_of(contrast.steps, also | {others[0]: x}) for x in values}
        known = {x: interval(size) for x, size in sizes.items() if size.estimate is not None}
        if len(known) < 2:
            return plain
        where = when(also, f", where {words.setting(also)}")
        return (
            f"{relation(words, contrast.steps, 0)} {depends}: it is "
            f"{listed(words.tagged(others[0], known))}{where}"
        )

    def observed(self, name: str) -> str:
        """A whole sentence, for a factor with few levels."""
        results, words, factor = self.results, self.words, self.words.coding.factors.get(name)
        if not factor or len(factor.labels) > MOST_OBSERVED:
            return ""
        order = (
            [*factor.others, factor.reference]
            if len(factor.labels) == 2
            else [factor.reference, *factor.others]
        )
        output = self._output(name)
        seen, spec, of = results.observed(name), words.spec, results.outputs[output].outcome
        events, sizes = (
            [exact(round(x, 2), False) for x in each[order, output]] for each in (seen.events, seen.sizes)
        )
        title = when(of, words.phrase(" as {category}", output))
        if not results.has_means:
            counts = zip(seen.events[order, 0], seen.sizes[order, 0], strict=True)
            texts = [f"{counted(yes, 'case')} and {counted(n - yes, 'control')}" for yes, n in counts]
        elif spec.exposure and not spec.weights:
            texts = [
                f"{count} in {size} {words.name(spec.exposure)}"
                for count, size in zip(events, sizes, strict=True)
            ]
        elif results.model.pdf.is_discrete and results.mean_form(output) == "share" and not spec.weights:
            texts = [f"{count} of {size}" for count, size in zip(events, sizes, strict=True)]
        else:
            means, rows = words.means(seen.means[order, output].tolist(), output), factor.counts[order]
            texts = [f"{mean} (n = {exact(n, False)})" for mean, n in zip(means, rows, strict=True)]
            is_share = results.model.pdf.is_discrete and results.mean_form(output) == "share"
            title += when(not is_share, " rates" if spec.exposure else " means") + when(
                spec.weights, ", weighted"
            )
        by = "; " if not results.has_means else ", "
        return sentence(
            f"observed{title}: {by.join(words.tagged(name, dict(zip(order, texts, strict=True))))}"
        )

    def _output(self, name: str) -> int:
        """The output that the factor's account speaks of."""
        results, factor = self.results, self.words.coding.factors[name]
        if not results.model.pdf.categories:
            return results.main
        if not factor.others[1:]:
            return telling_gap(results, gaps(results, results.steps.to_level(name, factor.others[0]))).output
        return widest[1] if (widest := widest_step(results, name)) else results.main
