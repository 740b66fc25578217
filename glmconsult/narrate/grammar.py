"""How a comparison is put into a sentence, whatever is compared."""

from typing import NamedTuple

from glmconsult.numerals import counted, joined, number, parts, when
from glmconsult.report import Estimate

LARGEST_PERCENT_RATIO = 11  # beyond 1,000% higher, "times as high" reads better


class Versus(NamedTuple):
    """The two sides of a comparison: "for g = B" and "for A", or "for each extra year" alone."""

    one: str
    other: str = ""

    def joined(self, word: str) -> str:
        return f"{self.one} {word} {self.other}" if self.other else self.one


class Manner(NamedTuple):
    """How the sizes of some subject read."""

    is_plural: bool = False  # "the odds are"
    unit: str = ""  # of a difference
    in_percent: bool = False  # a ratio reads as a percentage

    @property
    def pronoun(self) -> str:
        return "they" if self.is_plural else "it"

    def verb(self, singular: str) -> str:
        """Such as "rises" or "is", to agree with the subject."""
        return ("are" if singular == "is" else singular.removesuffix("s")) if self.is_plural else singular


PLAINLY = Manner()


def capitalised(text: str) -> str:
    """`text` starts with a word of ours: a column's name keeps its case."""
    return text[:1].upper() + text[1:]


def with_article(noun: str) -> str:
    return f"{'an' if noun[0] in 'aeiou' else 'a'} {noun}"


def clauses(*texts: str | None) -> str:
    return joined(*texts, by=", ")


def sentence(*texts: str) -> str:
    text = capitalised(clauses(*texts))
    return text if text.endswith(".") else f"{text}."


def unless_clear(is_clear: object, claim: str, verb: str = "is") -> str:
    return claim if is_clear else f"it {verb} unclear whether {claim}"


def cases_and_controls(cases: float, total: float) -> str:
    return f"{counted(cases, 'case')} and {counted(total - cases, 'control')}"


def percent(ratio: float) -> str:
    """How far a ratio lies from 1."""
    return f"{number(100 * abs(ratio - 1)) if ratio > 0.001 else 'over 99.9'}%"


def _amounts(size: Estimate, manner: Manner) -> tuple[list[str], list[bool]] | None:
    """The estimate and its ends with no sign, and whether each is a rise. None for a ratio read as such."""
    values = [each or 0 for each in (size.estimate, size.low, size.high)]
    if size.form != "ratio":
        return [text.lstrip("+-") for text in parts(size)], [value > 0 for value in values]
    if manner.in_percent and max(values) < LARGEST_PERCENT_RATIO:
        return list(map(percent, values)), [value > 1 for value in values]
    return None


def comparison(
    subject: str,
    versus: Versus,
    size: Estimate,
    manner: Manner = PLAINLY,
    interval: str = "",
    means: str = "",
) -> str:
    """A clause that claims a direction only when the whole interval agrees on one.

    Naming the `interval` quotes it. `means` are the two predictions that are compared: "57% against 43%".
    """
    verb, than, amounts = manner.verb("is"), versus.joined("than"), _amounts(size, manner)
    if size.low is None or size.high is None or size.estimate is None:
        text = f"the data give no interval to tell whether {subject} {verb} higher or lower {than}"
        return text + when(means, f" ({means})")
    unit = " percentage points" if size.form == "points" else manner.unit
    (value, low, high), rises = amounts or (parts(size), [])
    ways = ["higher" if each else "lower" for each in rises]
    if not size.direction:
        reach = f"{low}{unit} {ways[1]} to {high} {ways[2]}" if amounts else f"{low} to {high} times as high"
        doubt = f"it is unclear whether {subject} {verb} higher or lower {than}{when(means, f' ({means})')}"
        return f"{doubt}: {manner.pronoun} could be from {reach}{when(interval, f' ({interval})')}"
    near, far = (high, low) if amounts and size.direction < 0 else (low, high)
    quoted = when(interval, f" ({interval} {near} to {far})")
    way, more = ("higher", "more") if size.direction > 0 else ("lower", "less")
    if means:
        gap = f"{value}{unit} {more}" if amounts else f"{value} times as much"
        return f"{subject} {verb} {way} {than}: {means}, or {gap}{quoted}"
    if amounts:
        return f"{subject} {verb} {value}{unit} {way} {than}{quoted}"
    return f"{subject} {verb} {value} times as high {versus.joined('as')}{quoted}"
