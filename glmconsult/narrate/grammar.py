"""How a comparison is put into a sentence, whatever is compared."""

from typing import NamedTuple

from glmconsult.numerals import number, parts, when
from glmconsult.report import Estimate

LARGEST_PERCENT_RATIO = 11  # beyond 1,000% higher, "times as high" reads better


class Versus(NamedTuple):
    """The two sides of a comparison: "for g = B" and "for A", or "for each extra year" alone."""

    one: str
    other: str = ""

    def joined(self, word: str) -> str:
        return f"{self.one} {word} {self.other}" if self.other else self.one


class Reading(NamedTuple):
    """How the sizes of some subject read."""

    is_plural: bool = False  # "the odds are"
    unit: str = ""  # of a difference
    in_percent: bool = False  # a ratio reads as a percentage


PLAINLY = Reading()


def capitalised(text: str) -> str:
    """`text` starts with a word of ours: a column's name keeps its case."""
    return text[:1].upper() + text[1:]


def sentence(text: str) -> str:
    return f"{capitalised(text)}."


def _percent(ratio: float) -> str:
    size = number(100 * abs(ratio - 1)) if ratio > 0.001 else "over 99.9"
    return f"{size}% {'higher' if ratio > 1 else 'lower'}"


def _signed(text: str, unit: str) -> str:
    return f"{text.lstrip('+-')}{unit} {'lower' if text.startswith('-') else 'higher'}"


def comparison(
    subject: str, versus: Versus, size: Estimate, reading: Reading = PLAINLY, interval: str = ""
) -> str:
    """A clause that claims a direction only when the whole interval agrees on one."""
    verb, it, differs = ("are", "they", "differ") if reading.is_plural else ("is", "it", "differs")
    (value, low, high), than = parts(size), versus.joined("than")
    unit = " percentage points" if size.form == "points" else reading.unit
    if size.low is None or size.high is None or size.estimate is None:
        return f"the data give no interval for how {subject} {differs} {than}"
    if not size.direction:
        if size.form != "ratio":
            reach = f"{_signed(low, unit)} to {_signed(high, '')}"
        elif reading.in_percent and size.high < LARGEST_PERCENT_RATIO:
            reach = f"{_percent(size.low)} to {_percent(size.high)}"
        else:
            reach = f"{low} to {high} times as high"
        return f"it is unclear whether {subject} {verb} higher or lower {than}: {it} could be from {reach}"
    if size.form != "ratio":
        near, far = [low.lstrip("-"), high.lstrip("-")][:: size.direction]
        quoted = when(interval, f" ({interval} {near} to {far})")
        return f"{subject} {verb} {_signed(value, unit)}{quoted} {than}"
    if reading.in_percent and size.estimate < LARGEST_PERCENT_RATIO and not interval:
        return f"{subject} {verb} {_percent(size.estimate)} {than}"
    quoted = when(interval, f" ({interval} {low} to {high})")
    return f"{subject} {verb} {value} times as high{quoted} {versus.joined('as')}"
