"""Which level the others are compared with. Only the labels decide, so the order of rows cannot."""

import re
from collections.abc import Sequence

from glmconsult.data.guessing.order import words_of
from glmconsult.data.guessing.ordered_words import NON_ANSWERS

# In order of preference.
CONTROLS = (
    r"(control|controls|ctrl|ctl|placebo|sham|vehicle|untreated|reference|ref|baseline)( group| arm)?",
    r"usual care|standard care|standard of care|wild ?type|wt|waitlist|unexposed",
    r"none|no|not|false|never|absent|nil|without|off",
    r"(no|not|non|never|without) .+|non(?!e\b)\w{4,}",
    r"standard|normal|healthy|before|pre|pretest",
)
NON_EVENTS = (
    r"no|not|n|false|none|never|absent|negative|neg|off|nein|non|nee|nej|falsch|faux|falso|não",
    r"(no|not|non|never|without|did not|didnt) .+",
    r"control|healthy|normal|benign|censored|ham|legitimate|retained|stayed",
    r"fail|failed|failure|rejected|reject|denied|declined|loss|lose|lost|miss|missed|wrong|bad|against",
)
# The other level is the event, whatever it is called.
EVENTS = (
    "yes|y|true|t|dead|died|death|deceased|case|event|success|positive|present|survived|correct|"
    "sick|ill|diseased|infected|relapse|relapsed|default|defaulted|fraud|defective|churn|churned"
)
NEGATION = r"(un|non|not|in|im|dis|no) ?"
NUMBERING = re.compile(r"^\d\s*[-.):=_]\s*(?=[^\W\d]{2})")  # as in "2. No"


def _first(labels: Sequence[str], patterns: Sequence[str]) -> str | None:
    unnumbered = {label: NUMBERING.sub("", label) for label in labels}
    words = {label: words_of(text) for label, text in unnumbered.items() if not re.match(r"[-−.]?\d", text)}
    # "Not stated" is no absence, and is seldom common enough to compare others with.
    if len(labels) > 2:
        words = {label: text for label, text in words.items() if not re.fullmatch(NON_ANSWERS, text)}
    found = (label for pattern in patterns for label in words if re.fullmatch(pattern, words[label]))
    return next(found, None)


def _denial(labels: Sequence[str]) -> str | None:
    """Of "employed" and "unemployed", the second; of "+" and "-", the second."""
    for label, other in (labels, labels[::-1]) if len(labels) == 2 else ():
        if re.fullmatch(NEGATION + re.escape(words_of(other)), words_of(label)):
            return label
        if other.endswith("+") and label == other[:-1] + "-":
            return label
    return None


def default_reference(labels: Sequence[str]) -> str:
    """A control or an absence, or else the first of the labels, which come in their real or natural order."""
    coded = "F" if set(labels) == {"T", "F"} else None
    return (
        _first(labels, CONTROLS) or _denial(labels) or coded or _first(labels, ["negative|neg"]) or labels[0]
    )


def default_non_event(labels: Sequence[str]) -> str:
    """The level of a two-level outcome that a person would code as 0."""
    if plain := _denial(labels) or _first(labels, NON_EVENTS):
        return plain
    event = _first(labels, EVENTS.split("|"))
    return next((label for label in labels if event and label != event), None) or default_reference(labels)
