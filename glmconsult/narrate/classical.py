"""The classical tests, by their names."""

from dataclasses import replace

from glmconsult.checks.influence import Deciding
from glmconsult.estimands.classical import Classical, Name
from glmconsult.estimands.contingency import DRAWN_TABLES, SIMULATED
from glmconsult.narrate.grammar import clauses
from glmconsult.narrate.notation import ETA_SQUARED, eta_squared, statistic, two_decimals
from glmconsult.narrate.wording import Wording
from glmconsult.numerals import counted, exact, p_value, when
from glmconsult.report import Estimate, Test

OF_TABLES = (Name.PEARSON, Name.FISHER)


def title(words: Wording, found: Classical) -> str:
    is_robust = words.results.inference.se == "robust"
    is_robust &= found.name in (Name.TWO_SAMPLES, Name.ANOVA, Name.CORRELATION)
    simulated = when(found.test.kind == SIMULATED, f", by {counted(DRAWN_TABLES, 'random table')}")
    return found.name + when(is_robust, " with robust errors") + simulated


def is_clear(words: Wording, test: Test) -> bool:
    return (test.p or 0) < 1 - words.spec.confidence


def is_of_counts(words: Wording) -> bool:
    """Whether a table is of counts by two factors. The model then has no verdict on their association."""
    return len(words.coding.factors) == 2


def _size(name: str, size: Estimate) -> str:
    if size.estimate is None:
        return ""
    ends = [two_decimals(end) for end in (size.low, size.high) if end is not None]
    return f"{name} = {two_decimals(size.estimate)}" + when(ends[1:], f" [{', '.join(ends)}]")


def result(test: Test) -> str:
    """Such as "F(2, 39) = 4.18, p = 0.023, partial η² = 0.18 [0.001, 0.37]"."""
    return clauses(statistic(test), p_value(test.p), _size(ETA_SQUARED, eta_squared(test)))


def on_every_row(deciding: Deciding | None) -> str:
    """Where a finding was also given without some rows, a test says which of the two it belongs to."""
    return when(deciding and deciding.terms, ", on every row")


def explained(words: Wording, found: Classical, deciding: Deciding | None) -> Test:
    test, name, columns = found.test, title(words, found), list(map(words.name, found.columns))
    numbers = clauses(result(test), _size(found.size.name, found.size) if found.size else "")
    rough = when(found.is_rough, ", rough with expected counts this small")
    meaning = f"{name}{_subject(words, found, columns)}{on_every_row(deciding)}{rough}: {numbers}."
    if found.name in OF_TABLES and is_of_counts(words) and not found.is_rough:
        verdict = "are associated" if is_clear(words, test) else "show no clear association"
        meaning = f"{' and '.join(columns)} {verdict} ({name}: {numbers})."
    return replace(test, meaning=meaning)


def _subject(words: Wording, found: Classical, columns: list[str]) -> str:
    null = words.spec.null
    if found.name is Name.PAIRED and columns[1:]:
        return f" of {' against '.join(columns)}" + when(null, f", for a difference of {exact(null or 0)}")
    if words.coding.width == 1:
        hint = when(null is None, " (--null sets another value)")
        return f" of {words.mean()} against {exact(null or 0)}{hint}"
    if found.name is Name.TREND:
        return f" over the levels of {columns[0]}"
    return when(found.name is Name.WELCH, ", not assuming equal spread")
