"""What the findings and the results paragraph both claim, decided once so that the two cannot disagree.

Each text starts in lower case and has no last full stop, so that a scope can open it.
An empty one is left out.
"""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from copy import copy
from typing import NamedTuple, Self

import numpy as np

from glmconsult.checks.influence import Deciding
from glmconsult.data.guessing.reference import is_control
from glmconsult.data.guessing.times import is_time
from glmconsult.design.terms import Term
from glmconsult.estimands.averages import Setting
from glmconsult.estimands.contrast import contrasts
from glmconsult.estimands.curves import are_alike
from glmconsult.estimands.evidence import Evidence
from glmconsult.estimands.gaps import (
    Gap,
    factor_output,
    few_valued,
    gaps,
    in_order,
    shared_ranges,
    stays,
    telling_output,
    where_levels_meet,
)
from glmconsult.estimands.steps import Step
from glmconsult.narrate import curves
from glmconsult.narrate.grammar import PLAINLY, Manner, unless_clear
from glmconsult.narrate.wording import Wording
from glmconsult.numerals import listed, when
from glmconsult.report import Estimate

MOST_SIZES = 8
BASELINE = re.compile(r"(?:.*[\W_])?(?:pre|base|before).*|\D*0", re.IGNORECASE)


class Split(NamedTuple):
    """One comparison, at each value of a moderator where the data give it."""

    step: Step
    measure: str  # "the odds ratio of y = yes"
    sizes: dict[float, Estimate]
    held: Setting  # any other moderators stand here,
    averaged: str  # or else are averaged over
    gaps: Mapping[float, Sequence[Gap]]  # for every output, where predictions are compared


class Claims(ABC):
    """A subclass adds its tense and its notation."""

    def __init__(self, words: Wording, evidence: Evidence, deciding: Deciding | None = None) -> None:
        self.words, self.evidence, self.deciding = words, evidence, deciding
        self.results, self.coding = words.results, words.coding

    @abstractmethod
    def verb(self, singular: str, manner: Manner = PLAINLY) -> str: ...

    @abstractmethod
    def with_test(self, term: Term, text: str) -> str: ...

    @abstractmethod
    def rests_on(self, places: Sequence[str]) -> str: ...

    def comparing(self, name: str) -> Self | None:
        """The same claims, where a factor's levels meet."""
        if not (results := where_levels_meet(self.results, name)):
            return None
        claims = copy(self)
        if results is not self.results:
            claims.results, claims.words = results, Wording(results)
        return claims

    def never_meet(self, name: str) -> str:
        others = listed(map(self.words.name, shared_ranges(self.results, name)))
        levels = f"{when(self.coding.factors[name].labels[2:], 'all ')}the levels of {self.words.name(name)}"
        return f"there {self.verb('is')} too little overlap in {others} to compare {levels} at equal values"

    def is_planned(self, name: str) -> bool:
        """The focus; without one, a treatment, which its control gives away."""
        if self.words.spec.focus:
            return name in self.words.spec.focus
        factor = self.coding.factors.get(name)
        return bool(factor and is_control(factor.labels[factor.reference]))

    def verdict(self, term: Term, claim: str) -> str:
        return self.with_test(term, unless_clear(self.evidence.is_clear(term), claim, self.verb("is")))

    def differs(self, term: Term) -> str:
        words, (name,) = self.words, term.columns
        # Ordered categories shift together, so the one that is told next can stand for them all.
        is_told = self.results.moves_one_way and name in self.coding.factors
        subject, manner = words.predictions(factor_output(self.results, name) if is_told else None)
        verb = self.verb("differs", manner)
        return self.verdict(term, f"{subject} {verb} {words.by(name)} {words.name(name)}")

    def relation_with(self, name: str) -> str:
        return f"the relation of {self.words.y} with {self.words.name(name)}"

    def depends(self, term: Term, name: str, subject: str = "") -> str:
        """That one predictor's relation depends on the others of a product, or may."""
        others = [self.words.name(each) for each in term.columns if each != name]
        on = listed(others) + when(others[1:], " together")
        return self.verdict(term, f"{subject or self.relation_with(name)} {self.verb('depends')} on {on}")

    def curve(self, name: str, output: int | None = None) -> tuple[bool, str]:
        """Whether it has a shape, and that or else its predictions. An unclear relation is given no shape."""
        return curves.account(self.words, name, self.evidence.matters(name), output=output)

    def splits_curve(self, term: Term, name: str) -> bool:
        """Whether a product parts a curve clearly into a few. Their average would then only blur them."""
        is_clear = self.results.steps.can_turn(name) and self.evidence.is_clear(term)
        return bool(is_clear and few_valued(self.results, term, name))

    def each_curve(self, term: Term, name: str) -> str:
        return curves.account(self.words, name, True, few_valued(self.results, term, name))[1]

    def comparisons(self, term: Term, name: str) -> int:
        """How many of one predictor's can be told at each value of the other of a product of two."""
        lines = self.evidence.alone(name)
        if not lines or term.columns[2:] or self.results.steps.can_turn(name):
            return 0
        return len(self.coding.columns[self.coding.slices[lines[0]]])

    def is_over_time(self, term: Term, name: str) -> bool:
        """Whether a product follows a planned comparison from a baseline, or as it clearly changes.

        An average over those times would answer no question.
        """
        words, time = self.words, few_valued(self.results, term, name)
        if not (time and self.is_planned(name) and is_time(words.model.sample.table, time)):
            return False
        factor = self.coding.factors.get(time)
        labels = factor.labels if factor else [words.cell(time, self.coding.metrics[time].range[0])]
        is_moving = self.evidence.is_clear(term) or any(map(BASELINE.fullmatch, labels))
        return is_moving and bool(self.comparisons(term, name))

    def no_average(self, name: str, gap: Gap) -> str:
        over = listed(map(self.words.name, self.results.steps.moderators(name)))
        text = f"there {self.verb('is')} no estimate for {self.words.name(name)} averaged over {over}"
        is_blind = over and self.results.has_means and self.results.model.blind_spots.size
        return when(is_blind and gap.size.estimate is None, f"{text}: some combinations have no rows")

    def splits(self, name: str, moderator: str, values: Sequence[float]) -> Iterator[Split]:
        """On the scale that is tested. Where no coefficient speaks for the outcome, as predictions."""
        words, results = self.words, self.results
        for contrast in contrasts(results, self.evidence.alone(name)[0], equations=1):
            (step,) = contrast.steps
            if results.moves_one_way:
                sizes, also = contrast.by_moderator(moderator, values)
                yield Split(step, words.measure(), _known(sizes), also, "", {})
                continue
            step = step if step.kind == "levels" else results.steps.across(name)
            found = {x: gaps(results, step, given={moderator: x}) for x in values}
            estimates = np.array([[gap.size.estimate for gap in each] for each in found.values()], float)
            k = telling_output(results, np.ptp(estimates, axis=0))
            sizes = _known({x: each[k].size for x, each in found.items()})
            is_ratio = any(size.form == "ratio" for size in sizes.values())
            measure = (
                words.phrase(words.vocabulary.ratio) if is_ratio else f"the difference in {words.mean(k)}"
            )
            yield Split(step, measure, sizes, {}, words.averaged_over(name, moderator), found)

    def level_means(self, name: str, output: int) -> list[str]:
        """The average prediction at each level that has one."""
        found, order = self.results.level_values(name)[:, output], in_order(self.coding.factors[name])
        means = {code: float(found[code]) for code in order if np.isfinite(found[code])}
        texts = self.words.means(list(means.values()), output)
        return self.words.tagged(name, dict(zip(means, texts, strict=True)))

    def is_decided(self, term: Term) -> bool:
        """Whether a few rows decide the result for a term. With no predictors, they decide the one mean."""
        decided = [set(each.columns) for each in self.deciding.terms] if self.deciding else None
        return decided is not None and (not term.columns or set(term.columns) in decided)

    def without(self, term: Term, account: Callable[[Self], str], *also: Term) -> str:
        """Any rows that decide a term, or others `also` told with it, and its `account` without them."""
        if not (self.deciding and any(map(self.is_decided, (term, *also)))):
            return ""
        words, places = Wording(self.results.beside(self.deciding.without)), self.deciding.places
        rest, is_left = type(self)(words, Evidence(words.results)), term in words.coding.terms
        if is_left and term.columns and self._holds(rest, term):
            return ""
        said = account(rest) if is_left else ""
        return self.rests_on(places) + when(said, f". Without {'them' if places[1:] else 'it'}, {said}")

    def _holds(self, rest: Self, term: Term) -> bool:
        """Whether what is told stands without those rows, though a coefficient that is not told moves."""
        one, other, is_clear = self.results, rest.results, self.evidence.is_clear(term)
        if is_clear != rest.evidence.is_clear(term):
            return False
        if term.columns[1:] and not is_clear and not any(self.is_over_time(term, n) for n in term.columns):
            return True
        ours, theirs = ([*each.outputs, *(c.name for c in each.coding.columns)] for each in (one, other))
        if ours != theirs:
            return False
        if term.columns[1:]:
            sides = {name: by for name in term.columns if (by := few_valued(one, term, name))}
            return bool(sides) and all(stays(one, other, name, by) for name, by in sides.items())
        (name,) = term.columns
        if one.steps.can_turn(name):
            return are_alike(one, other, name)
        return bool(one.steps.moderators(name)) and stays(one, other, name)


def _known(sizes: Mapping[float, Estimate]) -> dict[float, Estimate]:
    """A mean of zero has a difference and no ratio, and one list must not hold both."""
    known = {x: size for x, size in sizes.items() if size.estimate is not None}
    return {x: size for x, size in known.items() if size.form == "ratio"} or known
