"""Which columns say when a row was observed."""

import re

from glmconsult.data.guessing.names import phrase_of
from glmconsult.data.table import Table

# "sales year" is a time whatever comes first, but "reaction time" and "sick days" are amounts.
POINTS = r"year|yr|quarter|qtr|month|week|wk|day|date|datetime|timestamp|wave|period|yearmon(?:th)?|epiweek"
ALONE = r"t|time|timepoint|visit|session|occasion|trial|hour|minute|second|(?:day|week|month|year|hour)s"
FILLERS = r"\b(?:no|nr|num|number|index|id|point|study|calendar|elapsed|in|of|s|ms|sec|min|h)\b"
NOT_TIMES = r"\b(?:per|a|each|last|past|birth|born)\b"


def has_time_name(name: str) -> bool:
    phrase = phrase_of(name)
    words = " ".join(re.sub(FILLERS, "", phrase).split())
    pattern = rf"(?:.* )?(?:{POINTS})|(?:time )?(?:{ALONE})"
    return bool(re.fullmatch(pattern, words)) and not re.search(NOT_TIMES, phrase)


def is_time(table: Table, name: str) -> bool:
    """Whether the column holds dates, or is named like a year, a week or a visit."""
    if has_time_name(name):
        return True
    return table.column(name).kind == "dates" and not re.search(NOT_TIMES + "|dob", phrase_of(name))


def time_columns(table: Table) -> list[str]:
    """In a large table only the names decide, so that no column is read for this."""
    if not table.is_small:
        return list(filter(has_time_name, table.names))
    table.load(table.names)
    return [name for name in table.names if is_time(table, name)]
