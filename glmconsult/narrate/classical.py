"""The classical tests, by their names."""

from collections.abc import Iterator
from dataclasses import replace

from glmconsult.estimands import classical
from glmconsult.narrate.wording import Wording
from glmconsult.numerals import exact, number, p_value, when
from glmconsult.report import Test


def classical_tests(words: Wording) -> Iterator[Test]:
    results, null = words.results, words.spec.null
    if test := classical.one_group(results):
        name = "One-sample t test" if classical.is_plain_normal(results) else "Test"
        default = when(null is None, " (--null sets another value)")
        yield _titled(test, f"{name} of {words.mean()} against {exact(null or 0)}{default}")
    if test := classical.two_groups(results):
        subject = words.subject(*results.steps.of(words.coding.columns[1]))
        welch = f"Welch's t test of {subject}, not assuming equal spread"
        yield _titled(test, welch if classical.is_welch(results) else f"Two-sample t test of {subject}")
    if found := classical.independence(results):
        test, is_clear = found.test, (found.test.p or 0) < 1 - words.spec.confidence
        verdict = "are associated" if is_clear else "show no clear association"
        meaning = (
            f"{' and '.join(map(words.name, found.columns))} {verdict} (Pearson's test of independence: "
            f"{_result(test)})."
        )
        meaning += when(found.is_sparse, " Many expected counts are below 5, so this p is rough.")
        yield replace(test, meaning=meaning)


def _result(test: Test) -> str:
    df = when(test.kind != "z", f"({exact(round(test.df, 1))})")
    return f"{test.symbol}{df} = {number(test.statistic)}, {p_value(test.p)}"


def _titled(test: Test, title: str) -> Test:
    return replace(test, meaning=f"{title}: {_result(test)}.")
