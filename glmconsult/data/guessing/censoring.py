"""Whether a column of times comes with one that says which of them ended in the event."""

import re

from glmconsult.data.guessing.names import phrase_of
from glmconsult.data.table import Table

DURATION = re.compile(
    r"(?:(?:surv\w*|follow ?up|fu|event|os|pfs|dfs|rfs|s) ?)?(?:time|days|weeks|months|years|duration)"
    r"|surv\w*|follow ?up|(?:time|days|weeks|months|years) (?:to|until) .*"
)
ENDING_NAME = re.compile(
    r"(?:.* )?(?:cens(?:or\w*)?|event)|(?:fu|vital |os |pfs )?stat(?:us)?|dea(?:d|th)|died|delta"
)
ENDING_LABELS = re.compile(r"[012]|yes|no|true|false|dead|died|deceased|alive|living|censored|event")


def censoring_column(table: Table, times: str) -> str | None:
    if not DURATION.fullmatch(phrase_of(times)):
        return None
    for name in (name for name in table.names if name != times and ENDING_NAME.fullmatch(phrase_of(name))):
        labels = table.column(name).examples(4)
        if 1 < len(labels) < 4 and all(ENDING_LABELS.fullmatch(label.casefold()) for label in labels):
            return name
    return None
