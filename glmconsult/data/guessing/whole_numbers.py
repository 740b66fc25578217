"""Weighs whether whole numbers are counts, ratings, codes or amounts.

The weights are those of a multinomial logit, which benchmarks/scale_guesses.py fits.
"""

import re
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from glmconsult.arrays import Floats
from glmconsult.data.guessing.evidence import Evidence, Signs
from glmconsult.data.guessing.names import Hint, hint_in, phrase_of
from glmconsult.data.guessing.times import has_time_name
from glmconsult.numerals import listed
from glmconsult.spec import Scale

UNIQUE = 0.95  # the share of rows with a value of their own that marks an identifier
MAX_PERIODS = 6  # of a crossover trial or a game; more make a time series
SCALES = (Scale.METRIC, Scale.COUNT, Scale.ORDINAL, Scale.NOMINAL)
WEIGHTS = Path(__file__).with_name("weights.txt")
Weights = Mapping[str, Floats]  # of each sign: for SCALES with many steps, and with few
# Times, doses and units stay numbers, however few values they take.
AXES = (
    r"\w*(?:dose|time|duration|year|yr|month|week|day|hour|hr|minute)s?|age|tenure|experience|dosage"
    r"|conc(?:entration)?|[kcm][gml]|lbs?|\w*(?:met(?:er|re)|mile|gram|dollar|euro)s?|%|per|percent\w*|pct"
    r"|avg|average|mean"
)
CYCLES = {
    r"month(?!s)|mnth|\bmon?$": ("months of the year", 12),
    r"\b(?:day of week|weekday|wday|dow)$": ("days of the week", 7),
    r"^(?:quarter|qtr)$": ("quarters of the year", 4),
}
NEVER_CODES = (Hint.COUNT, Hint.MEASURE, Hint.RATING)
COUNTING = "it holds {span} and its name suggests counting"
LABELS = "{word!r} in its name suggests that the numbers are labels"
CODES = "it holds {span}, like codes for groups"
# The first of a scale's signs that is there gives the reason.
REASONS = {
    Scale.METRIC: {
        "named as measure": "{word!r} in its name suggests a measured amount",
        "always": "it holds {span} with little sign of being counts",
    },
    Scale.COUNT: {
        "named as count": COUNTING,
        "named as plural": "it holds {span} and its name is a plural",
        "within a count": "it holds {span}, each within a count beside it",
        "holds a count": "it holds {span}, like totals of a column beside it",
        "share up to 3": "it holds {span}, mostly small ones",
        "trails off": "it holds {span}, ever rarer towards the top",
        **dict.fromkeys(("named as thing", "named as a size", "named with an n"), COUNTING),
        **dict.fromkeys(("partly named as count", "named as days, and small"), COUNTING),
        "skew": "it holds {span}, with a long upper tail",
        "starts at 0": "it holds {span}, like counts",
    },
    Scale.ORDINAL: {
        "named as rating": "it holds {span} and {word!r} in its name suggests a rating",
        "named like bands": "it holds {span}, like bands",
        "one of a battery": "it holds {span}, like an item",
        "always": "it holds {span}, like a rating",
    },
    Scale.NOMINAL: {
        "named as identifier": LABELS,
        "named as category": LABELS,
        **dict.fromkeys(("partly named as category", "named as thing", "named as a code"), CODES),
        **dict.fromkeys(("serial from 1", "nested in a factor"), CODES),
    },
}


class Guess(NamedTuple):
    scale: Scale
    reason: str  # follows "because"
    identifier: bool = False


@cache
def _fitted() -> Weights:
    lines = WEIGHTS.read_text(encoding="utf-8").splitlines()
    rows = (line.rsplit(maxsplit=5) for line in lines if not line.startswith("#"))
    # The file leaves out metric, which is 0, and ordinal with many steps, which is never open.
    return {sign: np.insert(np.array(row, float), [0, 1, 2], 0).reshape(2, -1) for sign, *row in rows}


def _reasons(scale: Scale, signs: Signs) -> list[str]:
    return [reason for sign, reason in REASONS[scale].items() if signs.get(sign, 0) >= 0.5]


def open_scales(evidence: Evidence) -> list[bool]:
    """Which of SCALES have a reason to give, and are not ruled out by a clear name or by a design."""
    (hint, word), tally, has = hint_in(evidence.name), evidence.tally, evidence.signs.get
    is_axis = has_time_name(evidence.name) or re.fullmatch(AXES, word) or evidence.name == "x"
    is_designed = has("evenly spread" if tally.high > 7 else "balanced")
    is_label = hint in (Hint.IDENTIFIER, Hint.CATEGORY) and word not in ("class", "category")
    is_numbered = is_axis or is_label or (is_designed and hint not in (Hint.COUNT, Hint.PLURAL))
    may_be_counted = has("named as days, and small") or has("named as a size")
    is_scored = hint is Hint.RATING and tally.high <= 100
    is_measured = ((hint is Hint.MEASURE or is_scored) and not may_be_counted) or has("like years")
    has_tail = (has("trails off") and not has("evenly spread")) or tally.skew > 1
    is_tallied = hint in (Hint.COUNT, Hint.PLURAL, Hint.THING) or may_be_counted or has("within a count")
    has_ceiling = tally.is_short and tally.skew < -0.1 and not is_tallied
    is_rated = hint is Hint.RATING or has("one of a battery")
    is_item = has("one of a battery") and len(evidence.siblings) > 1 and not hint
    is_unrated = is_label or is_designed or tally.rows < 2 * len(tally.values)
    is_scattered = not is_label and tally.rows < 2 * len(tally.values) < tally.high - tally.low
    ruled_out = {
        Scale.COUNT: tally.low < 0 or is_measured or has_ceiling or (is_numbered and not has_tail),
        Scale.ORDINAL: not evidence.has_few_steps or is_axis or (is_unrated and not is_rated),
        Scale.NOMINAL: tally.low < 0 or is_axis or is_scattered or is_item or hint in NEVER_CODES,
    }
    return [bool(_reasons(scale, evidence.signs)) and not ruled_out.get(scale) for scale in SCALES]


def guess_from(evidence: Evidence, weights: Weights | None = None) -> Guess:
    (hint, word), tally, weights = hint_in(evidence.name), evidence.tally, weights or _fitted()
    if hint in (None, Hint.THING) and tally.is_serial and len(tally.values) == tally.rows >= 20:
        return Guess(Scale.METRIC, "it numbers the rows", identifier=True)
    for pattern, (cycle, length) in CYCLES.items():
        if (tally.low, tally.high) == (1, length) and re.search(pattern, phrase_of(evidence.name)):
            return Guess(Scale.NOMINAL, f"it numbers the {cycle}")
    if phrase_of(evidence.name) == "period" and tally.is_serial and tally.high <= MAX_PERIODS:
        return Guess(Scale.ORDINAL, "it numbers a few periods")
    if evidence.in_table.get("age bands"):
        return Guess(Scale.ORDINAL, f"it holds {tally.span}, like bands of adults' ages")
    signs, steps = evidence.signs, int(evidence.has_few_steps)
    points = sum(weights[sign][steps] * strength for sign, strength in signs.items() if sign in weights)
    scale = SCALES[np.argmax(np.where(open_scales(evidence), points, -np.inf))]
    reason = _reasons(scale, signs)[0].format(span=tally.span, word=word)
    together = f", judged together with {listed(evidence.siblings, 2)}" if evidence.siblings else ""
    is_unique = len(tally.values) > UNIQUE * tally.rows >= 4
    is_identifier = scale is Scale.NOMINAL and hint is Hint.IDENTIFIER and is_unique
    return Guess(scale, reason + together, is_identifier)
