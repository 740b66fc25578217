"""Columns that are one measure taken several times: q1 to q5, bdi.pre and bdi.2m, or a survey's grid."""

import re
from collections.abc import Sequence
from functools import lru_cache

from glmconsult.data.guessing.names import phrase_of

PHASES = r"pre|post|before|after|baseline|base|bl|initial|final|start|end|follow ?up|fup?"
UNITS = r"t|time|w|wk|weeks?|wave|v|visit|d|days?|m|mo|months?|y|yrs?|years?"
WHEN = rf"\b(?:{PHASES}|(?:(?:{UNITS}) )?\d+(?: ?(?:{UNITS}|[a-z]))?)\b|^(?:pre|post)"
PLACEHOLDERS = r"(?:x|z|v|var|variable|col|column|feature|unnamed) \d+"


@lru_cache(maxsize=1 << 15)
def _stem(name: str) -> str | None:
    """What the name shares with its siblings."""
    if grid := re.fullmatch(r"(.{10,})\[.+\]", name):
        return grid[1]
    phrase = phrase_of(name)
    return None if re.fullmatch(PLACEHOLDERS, phrase) else "".join(re.sub(WHEN, "", phrase).split())


def siblings_of(name: str, names: Sequence[str]) -> list[str]:
    stem = _stem(name)
    return [other for other in names if stem is not None and other != name and _stem(other) == stem]
