"""The order of labels that state an amount: "18-24", "under $5k", "10 mg", "two or more", "twice a week"."""

import math
import re
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

from glmconsult.data.cleaning.missing import is_non_answer

NUMBER = r"(?:(?<![\w.%+)\]])(?<!\d )-)?(?:(?:\d{1,3}(?:,\d{3})+(?!\d)|\d+)(?:\.\d+)?|(?<![\w.])\.\d+)"
BELOW = (
    r"^[a-z ]*(?:<|≤)|\b(?:under|below|less|fewer|up ?to|younger|before|lt|le|at most)(?![a-z])"
    r"|^(?:less|fewer)than|or ?less|-inf|^u\d\d$"
)
ABOVE = (
    r"^[a-z ]*(?:>|≥)|\b(?:over|above|more|greater|older|higher|longer|after|gt|ge|at least|and up)(?![a-z])"
    r"|^morethan|or ?more|\d\w*\s*(?:\+|plus)|inf[])]"
)
RANGE = r"\d[a-z%]*\s*(?:-|to?|_|and|or)\s*\D?-?\.?\d|^[\[(].+,.+[])]$"
NOTHING = r"none|neg|negative|zero|nil|control|ctrl|placebo|vehicle|(?:no|non|never)\b\D*"
OPEN_ENDS = {"less": -1e300, "fewer": -1e300, "studio": 0, "teens": 13, "more": math.inf, "older": math.inf}
SIZES = {
    "k": 1e3, "million": 1e6, "min": 1 / 1440, "minute": 1 / 1440, "h": 1 / 24, "hr": 1 / 24, "hour": 1 / 24,
    "day": 1, "wk": 7, "week": 7, "mo": 30.4, "month": 30.4, "y": 365, "yr": 365, "year": 365,
    "mg": 1e-3, "g": 1, "kg": 1e3,
}  # fmt: skip
SPELT = {
    "one": 1, "once": 1, "two": 2, "twice": 2, "three": 3, "four": 4, "five": 5, "six": 6, "seven": 7,
    "eight": 8, "nine": 9, "ten": 10, "twelve": 12, "fifteen": 15, "twenty": 20, "thirty": 30, "fifty": 50,
}  # fmt: skip
PERIODS = {
    "hour": 1 / 24, "day|daily": 1, "fortnight": 14, "week|wk": 7, "month": 30.4, "quarterly": 91,
    "year|yr|annual": 365,
}  # fmt: skip


def _plain(label: str) -> str:
    """In lower case and in digits, with 1960-64 in full."""
    text = re.sub(r"[–—−]", "-", label.casefold())
    text = re.sub(r"[a-z]+", lambda word: str(SPELT.get(word[0], word[0])), text)
    text = re.sub(r"(?<=than )an?(?= (?:hour|day|week|month|year))", "1", text)
    is_period = re.fullmatch(r"\d{4}-\d\d", text) and int(text[5:]) > int(text[2:4]) + 1  # and no season
    return text[:5] + text[:2] + text[5:] if is_period else text


def _rate(label: str) -> float | None:
    """How often in a day: "2-3 times a week", "less than monthly", "every 2 weeks"."""
    if label in ("never", "none", "not at all", "rarely", "seldom", "less often"):
        return 1e-4 * label.startswith(("r", "s", "l"))
    days = [days for period, days in PERIODS.items() if re.search(rf"\b(?:{period})", label)]
    if not days or not re.search(r"ly\b|\b(?:an?|per|every|each|times|most)\b|/", label):
        return None
    if re.search(r"\d[.,]\d|\d ?(?:k|[mk]?g|min\w*|h|hrs?|hours?)\b", label):
        return None  # an amount, as in 30 minutes a day
    numbers = [float(each) for each in re.findall(r"\d+", label)]
    times = sum(numbers) / len(numbers) if numbers else 2.7 if re.search("few|seve?r|couple", label) else 1
    shade = 0.9 if re.search(rf"{BELOW}|almost|nearly|most", label) else 1.1 if re.search(ABOVE, label) else 1
    return shade * (1 / max(times, 1) if "every" in label else times) / max(days)


def _span(label: str, has_units: bool) -> tuple[float, float] | None:
    """The two ends of a range such as "18-24", "under $5k" or "65+"."""
    if re.fullmatch(NOTHING, label) and not is_non_answer(label):
        return -math.inf, -math.inf
    if label in OPEN_ENDS:
        return OPEN_ENDS[label], OPEN_ENDS[label]
    bracketed = label.replace(",", ", ") if label[0] in "[(" else label
    found = re.findall(rf"({NUMBER}(?:e[-+]\d+)?)\s*([a-z]*)", bracketed)
    if not 0 < len(found) < 3:
        return None
    sizes = [
        SIZES.get(unit.removesuffix("s")) if has_units or unit in ("k", "million") else None
        for _, unit in found
    ]
    ends = [float(number.replace(",", "")) for number, _ in found]
    last = ends[-1] * (sizes[-1] or 1)
    first = ends[0] * (sizes[0] or (sizes[-1] if ends[0] <= ends[-1] else 1) or 1)
    # An open range stands just beyond its bound, so that <10, <20 and <30 do not overlap.
    side = -math.inf if re.search(BELOW, label) else math.inf if re.search(ABOVE, label) else last
    return (math.nextafter(last, side),) * 2 if len(ends) == 1 else (first, last)


def by_range(labels: Sequence[str]) -> list[Any]:
    plain = [_plain(label) for label in labels]
    if len(plain) > 2 and None not in (rates := [_rate(label) for label in plain]):
        return rates
    if not (numbered := [label for label in plain if re.search(r"\d", label)]):
        return [None]
    units = {re.sub(r".*\d|s$|\b(?:or|and) \w+|[^a-z]", "", label) for label in numbered}
    has_units = all(re.search(r"(min|h|day|w|mo|y)[a-z]*\b|\d ?[mk]?g\b", label) for label in numbered)
    spans = [_span(label, has_units and len(units) > 1) for label in plain]
    has_range = any(re.search(f"{RANGE}|{BELOW}|{ABOVE}", label) for label in numbered)
    has_range |= len(plain) > 2 and all(label.endswith("-") for label in plain)  # 50-, 55-, 60-
    are_amounts = all(re.match(r"[$£€]?[\d.,]+ ?[a-z%µμ°]|[$£€]\d", label) for label in numbered)
    are_alike = (has_units or len(units) == 1) and len(numbered) > 1
    are_spelt = not re.search(r"\d", "".join(labels))
    if None in spans or not (has_range or (are_alike and (are_amounts or are_spelt))):
        return [None]
    in_order = sorted(span for span in spans if span)
    apart = all(low[1] <= high[0] for low, high in pairwise(in_order))
    return spans if apart and all(low <= high for low, high in in_order) else [None]
