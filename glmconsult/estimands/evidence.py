"""Which terms the data show clearly. Every verdict of a finding comes from here, so that none disagree."""

from collections.abc import Sequence
from functools import cached_property
from itertools import chain

import numpy as np
from scipy.special import chdtrc

from glmconsult.algebra import solve
from glmconsult.design.terms import Term
from glmconsult.estimands.contrast import Contrast
from glmconsult.estimands.results import Results
from glmconsult.inference.term_tests import type_two
from glmconsult.inference.uncertain import Uncertain, finite, two_sided_p
from glmconsult.report import Estimate, Test


class Evidence:
    def __init__(self, results: Results, tests: Sequence[Test] | None = None) -> None:
        """Tests take refits, so those that are not given are made only when one is needed."""
        self.results, self.coding, self._given = results, results.coding, tests
        # Where predictions come from a freer fit, the reported coefficients cannot speak for them.
        self._is_freed = results.averages.inference is not results.inference

    @cached_property
    def _tests(self) -> dict[str, Test]:
        tests = type_two(self.results.inference)[0] if self._given is None else self._given
        return {test.term: test for test in tests if test.p is not None and not self._is_freed}

    def test(self, term: Term) -> Test | None:
        return self._tests.get(term.name)

    def own(self, term: Term) -> list[Estimate]:
        return list(chain(*self.results.inference.coefficients[self.coding.slices[term]]))

    def lone(self, term: Term) -> Contrast | None:
        """A term's one coefficient, if it has just one and that has an interval."""
        own = self.own(term)
        is_lone = len(own) == 1 and own[0].low is not None and not (term.has_bends or self._is_freed)
        return Contrast(self.results, self.coding.slices[term].start, 0) if is_lone else None

    def is_clear(self, term: Term) -> bool:
        """The test of a curve's line covers its bends too."""
        related = self.coding.terms_with(term.columns[0])
        bends = [t for t in related if t.has_bends and t.columns == term.columns and t != term]
        is_whole = not bends and not any(other.contains(term) for other in related)
        own, level = self.own(term), 1 - self.results.spec.confidence
        if is_whole and len(own) == 1 and own[0].low is not None and not self._is_freed:
            return bool(own[0].direction)
        if test := self.test(term):
            return (test.p or 0) < level
        if any(each.low is None for each in own):
            return any(each.direction for each in own)
        return self._chance([term, *bends]) < level

    def _chance(self, terms: Sequence[Term]) -> float:
        """Where there is no test, as in a posterior: how far out zero lies in the coefficients' spread."""
        model, inference = self.results.averages.model, self.results.averages.inference
        tested = np.flatnonzero(model.parameters_of(terms))
        values = inference.fit.params[tested]
        distance = values @ solve(inference.covariance[np.ix_(tested, tested)], values)
        return float(chdtrc(len(values), distance))

    def alone(self, name: str) -> list[Term]:
        """The terms in which a predictor stands by itself: its line or levels, then any powers and bends."""
        return [term for term in self.coding.terms_with(name) if not term.columns[1:]]

    def products(self, *names: str) -> list[Term]:
        """Those with any of these predictors. One stands for each set of columns: a clear one, if any is."""
        by_columns: dict[frozenset[str], list[Term]] = {}
        for term in self.coding.terms_with(*names):
            if term.columns[1:]:
                by_columns.setdefault(frozenset(term.columns), []).append(term)
        return [max(own, key=self.is_clear) for own in by_columns.values()]

    def plainest(self, term: Term) -> str:
        """The predictor that is easiest to tell of at each value of the others: a slope, or two levels."""
        factors, names = self.coding.factors, list(filter(self.results.varying.__contains__, term.columns))
        return min(
            names or term.columns, key=lambda name: len(factors[name].labels) if name in factors else 0
        )

    def matters(self, name: str) -> bool:
        """Whether a predictor's own terms are clear. A bend's test is already within its line's."""
        return any(self.is_clear(term) for term in self.alone(name) if not term.has_bends)

    def lacks_estimates(self, name: str) -> bool:
        """Under separation, when it is not for us to call it unclear."""
        own = (each for term in self.coding.terms_with(name) for each in self.own(term))
        return self.results.fit.is_separated and any(each.estimate is None for each in own)


def t_test(results: Results, quantity: Uncertain, term: str, null: float = 0) -> Test | None:
    """Of one quantity. A posterior has none."""
    (found,) = results.inference.estimates(quantity, "difference")
    if found.estimate is None or found.p is None or not found.se:
        return None
    df = results.inference.degrees_of_freedom(quantity.spread).item()
    return t_record(term, (found.estimate - null) / found.se, df)


def t_record(term: str, t: float, df: float) -> Test:
    p = finite(two_sided_p(t, df))
    return Test(term=term, kind="t" if finite(df) else "z", statistic=finite(t), df=finite(df) or 1, p=p)
