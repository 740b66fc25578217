"""Numbers as readers see them, in sentences and in tables alike."""

import math
import re
from collections.abc import Iterable, Sequence

from glmconsult.report import Estimate, Form

SIGNIFICANT = 3
NO_NUMBER = "–"
PLAIN = re.compile(r"-?[\d,.]+%?")  # neither a bound nor a power of ten
YEARS = (1500, 2200)


def _magnitude(value: float) -> int:
    return math.floor(math.log10(abs(value)))


def _decimals(value: float, resolution: float = math.inf, digits: int = SIGNIFICANT) -> int:
    """For `digits` significant digits, or more if it takes more to show a difference of `resolution`."""
    magnitude = _magnitude(float(f"{value:.{digits - 1}e}"))
    if 0 < resolution < math.inf:
        digits = min(max(digits, magnitude - _magnitude(resolution) + 1), 12)
    return digits - 1 - magnitude


def _written(value: float, resolution: float, digits: int = SIGNIFICANT) -> str:
    if value == 0:
        return "0"
    if not math.isfinite(value):
        return "∞" if value > 0 else "-∞"
    decimals = _decimals(value, resolution, digits)
    magnitude = _magnitude(round(value, decimals))
    return f"{value:,.{max(decimals, 0)}f}" if -5 < magnitude < 12 else f"{value:.{decimals + magnitude}e}"


def _percent(share: float, resolution: float) -> str:
    # Only certainty reads as 0% or 100%.
    if 0 < share < 1e-6:
        return "<0.0001%"
    if 1 - 1e-6 < share < 1:
        return ">99.9999%"
    gaps = [gap for gap in (resolution, 1 - share) if gap > 0]
    return _written(100 * share, 100 * min(gaps, default=math.inf), digits=2) + "%"


def number(value: float | None, form: Form = "number", resolution: float = math.inf) -> str:
    if value is None:
        return NO_NUMBER
    if form == "share":
        return _percent(value, resolution)
    if form == "ratio" and abs(value - 1) > 1e-9:
        resolution = min(resolution, abs(value - 1))
    text = _written(100 * value, 100 * resolution, 2) if form == "points" else _written(value, resolution)
    return f"+{text}" if form in ("difference", "points") and value > 0 else text


def distinct(values: Sequence[float | None], form: Form = "number") -> list[str]:
    """Numbers with enough digits to tell them apart."""
    known = sorted({value for value in values if value is not None})

    def gap(value: float | None) -> float:
        gaps = (abs(other - value) for other in known if value is not None)
        return min((each for each in gaps if each > 1e-9 * abs(value or 0)), default=math.inf)

    return [number(value, form, gap(value)) for value in values]


def side_by_side(
    values: Sequence[float], form: Form, with_gap: bool = False, exactly: bool = True
) -> list[str]:
    """Means with the same decimals, or more for one that needs them. Two `with_gap` have those of their
    printed difference, and one more where that makes them subtract to it `exactly`."""
    scale, digits, sign = (100, 2, "%") if form == "share" else (1, SIGNIFICANT, "")
    shown, apart = [scale * value for value in values], distinct(values, form)
    if not (apart and all(PLAIN.fullmatch(text) for text in apart)):
        return apart
    own = [len(text.removesuffix("%").partition(".")[2]) for text in apart]
    # Where values can be negative, one that is near zero is no more precise than the others.
    if min(shown) < 0 and len({round(value, min(own)) for value in shown}) == len(shown):
        own = [min(own)] * len(own)
    decimals = min(max(own), min(own) + 1)
    if with_gap and abs(gap := shown[1] - shown[0]) > 1e-9 * abs(shown[0]):
        of_gap = max(_decimals(gap, digits=digits), 0)
        decimals = max(decimals, of_gap)
        before, after = (round(value, max(decimals, least)) for value, least in zip(shown, own, strict=True))
        is_off = abs(after - before - round(gap, of_gap)) > 0.501 * 10**-of_gap
        decimals += exactly and is_off and decimals == of_gap and abs(gap) < 10**digits
    return [
        f"{x:z,.{max(decimals, least)}f}{sign}" if x else f"0{sign}"
        for x, least in zip(shown, own, strict=True)
    ]


def parts(estimate: Estimate) -> tuple[str, str, str]:
    """The estimate and the two ends of its interval."""
    value, low, high = distinct([estimate.estimate, estimate.low, estimate.high], estimate.form)
    return value, low.removeprefix("+"), high.removeprefix("+")


def interval(estimate: Estimate) -> str:
    """Such as "2.25 [0.635, 7.97]" or "+20 points [-10, 48]"."""
    value, low, high = parts(estimate)
    if estimate.form == "points" and estimate.estimate is not None:
        value += " points"
    return value if estimate.low is None or low == high else f"{value} [{low}, {high}]"


def exact(value: float, is_year: bool | None = None) -> str:
    """A count, a step or a value of the data: no padding with zeros, and years without a comma."""
    text = f"{value:,.10g}" if abs(value) < 1e10 else f"{value:,.0f}"
    return text.replace(",", "") if (YEARS[0] <= value <= YEARS[1] if is_year is None else is_year) else text


def p_number(p: float | None) -> str:
    """Such as "0.21" or "<0.001"."""
    if p is None:
        return ""
    return "<0.001" if p < 0.001 else ">0.99" if p > 0.99 else f"{p:.{3 if p < 0.1 else 2}f}"


def p_in_journal(p: float) -> str:
    """Such as ".209" or "<.001"."""
    return "<.001" if p < 0.001 else ">.999" if p > 0.999 else f"{p:.3f}"[1:]


def stated(name: str, text: str) -> str:
    """A number or a bound, after its name."""
    return text and (f"{name} {text[0]} {text[1:]}" if text[0] in "<>" else f"{name} = {text}")


def p_value(p: float | None) -> str:
    """Such as "p = 0.21" or "p < 0.001"."""
    return stated("p", p_number(p))


def degrees(*dfs: float | None) -> str:
    """A test's degrees of freedom. Their tenths matter only where they are few."""
    return ", ".join(f"{round(df, int(df < 100)):.10g}" for df in dfs if df is not None)


def counted(count: float, noun: str, plural: str = "") -> str:
    return f"{count:,.0f} {noun if round(count) == 1 else plural or noun + 's'}"


def listed(items: Iterable[str], limit: int = 8, last: str = "and") -> str:
    """Such as "a, b and c"; past the limit, the rest are counted."""
    words = list(items)
    if len(words) > limit + 1:
        words = [*words[:limit], f"{len(words) - limit:,} more"]
    return f"{', '.join(words[:-1])} {last} {words[-1]}" if len(words) > 1 else "".join(words)


def joined(*texts: str | None, by: str = " ") -> str:
    """Those that are there."""
    return by.join(filter(None, texts))


def when(condition: object, text: str) -> str:
    """A part of a sentence that is only sometimes there."""
    return text if condition else ""
