"""Tests and sizes as journals print them, as in "OR = 1.81, 95% CI [1.06, 3.08]", and as findings do."""

import re
from collections.abc import Sequence
from dataclasses import replace

from glmconsult.checks.influence import Deciding
from glmconsult.estimands.classical import Classical, Name
from glmconsult.estimands.contingency import DRAWN_TABLES, SIMULATED
from glmconsult.estimands.effect_sizes import D_Z, ODDS_RATIO, PARTIAL_R, D, R, V
from glmconsult.estimands.fit_measures import R_SQUARED
from glmconsult.narrate.grammar import clauses, unless_clear
from glmconsult.narrate.wording import Wording
from glmconsult.numerals import counted, degrees, exact, joined, p_in_journal, p_value, parts, stated, when
from glmconsult.report import Estimate, Test

ETA_SQUARED = "partial η²"
SYMBOLS = {D: "d", D_Z: "d_z", ODDS_RATIO: "OR"}
WITHIN_ONE = (ETA_SQUARED, R_SQUARED, R, PARTIAL_R, V)  # these lose their leading zero


def doubted(is_clear: object, claim: str) -> str:
    return unless_clear(is_clear, claim, "was")


def in_turn(items: Sequence[str]) -> str:
    """A list of items that hold commas."""
    *first, last = [*filter(None, items)] or [""]
    return "; ".join([*first, when(first, "and ") + last])


def two_decimals(value: float) -> str:
    """Three where two would show a zero, or a one, that is not there."""
    decimals = next((places for places in (2, 3) if round(abs(value), places) not in (0, 1)), 2)
    return f"{round(value, decimals) + 0:,.{decimals}f}"


def statistic(test: Test) -> str:
    """An exact test has none."""
    if test.statistic is None:
        return ""
    df = when(test.kind != "z", f"({degrees(test.df or None, test.df_residual or None)})")
    return f"{test.symbol}{df} = {round(test.statistic, 2) + 0:.2f}"


def eta_squared(test: Test) -> Estimate:
    return Estimate(estimate=test.effect_size, low=test.effect_low, high=test.effect_high)


def _bare(text: str) -> str:
    return re.sub(r"^(-?)0\.", r"\1.", text)


def _probability(name: str, value: float | None) -> str:
    return "" if value is None else stated(name, p_in_journal(value))


class Notation:
    """Whatever has no estimate is written as nothing."""

    def __init__(self, words: Wording) -> None:
        is_credible = words.results.inference.interval == "credible"
        self._interval = f"{words.confidence} {'CrI' if is_credible else 'CI'}"

    def amount(self, found: Estimate, where: str = "", texts: Sequence[str] = ()) -> str:
        """The number, what it belongs to, and its interval."""
        value, low, high = texts or parts(found)
        value = value.removeprefix("+") + when(found.form == "points", " percentage points")
        interval = when(None not in (found.low, found.high), f"{self._interval} [{low}, {high}]")
        return when(found.estimate is not None, clauses(joined(value, where), interval))

    def size(self, name: str, found: Estimate) -> str:
        texts = []
        if name in (*WITHIN_ONE, D, D_Z):
            texts = [two_decimals(each or 0) for each in (found.estimate, found.low, found.high)]
        amount = self.amount(found, texts=list(map(_bare, texts)) if name in WITHIN_ONE else texts)
        return when(amount, f"{SYMBOLS.get(name, name)} = {amount}")

    def evidence(self, found: Estimate) -> str:
        direction = _probability("probability of direction", found.probability_of_direction)
        return _probability("p", found.p) or direction

    def tested(self, name: str, found: Estimate) -> str:
        return when(found.estimate is not None, clauses(self.size(name, found), self.evidence(found)))

    def placed(self, found: Estimate, where: str) -> str:
        """Such as "2.25 for B, 95% CI [0.635, 7.97], p = .209"."""
        return when(found.estimate is not None, clauses(self.amount(found, where), self.evidence(found)))

    def result(self, test: Test | None) -> str:
        if not test:
            return ""
        return clauses(statistic(test), _probability("p", test.p), self.size(ETA_SQUARED, eta_squared(test)))

    def classical(self, found: Classical) -> str:
        return clauses(self.result(found.test), self.size(found.size.name, found.size) if found.size else "")


def title(words: Wording, found: Classical) -> str:
    is_robust = words.results.inference.se == "robust"
    is_robust &= found.name in (Name.TWO_SAMPLES, Name.ANOVA, Name.CORRELATION)
    simulated = when(found.test.kind == SIMULATED, f", by {counted(DRAWN_TABLES, 'random table')}")
    return found.name + when(is_robust, " with robust errors") + simulated


def is_clear(words: Wording, test: Test) -> bool:
    return (test.p or 0) < 1 - words.spec.confidence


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
    if found.is_of_counts and not found.is_rough:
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
