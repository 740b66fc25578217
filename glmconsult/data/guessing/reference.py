"""Which level the others are compared with. Labels and their counts decide, never the order of rows."""

import re
from collections.abc import Iterable, Mapping, Sequence

from glmconsult.data.guessing.order import is_leftover, words_of

# In order of preference.
CONTROLS = (
    r"(control|controls|ctrl|ctl|placebo|sham|vehicle|untreated|reference|ref|baseline)( group| arm)?",
    r"usual care|care as usual|standard care|standard of care|treatment as usual|tau|wild ?type|wt|unexposed",
    r".*\b(placebo|sham|control|wait ?list|waiting list)\b.*|cont|con|ctr|cntrl|saline|comparison|comparator",
)
ABSENCES = (
    r"none|no|not|false|never|absent|nil|without|off",
    r"(no|not|non|never|without) (?!binary).+|non(?!e\b|binary)\w{4,}",
    r"(standard|usual|routine|conventional|traditional|regular)( .+)?|normal|healthy",
    r"(before|pre|pretest|baseline)( .+)?",
)
INTERVENTIONS = (
    r"\b(treat|treated|treatment|trt|intervention|experimental|active|drug|exposed|new|novel|test|therapy"
    r"|program|programme|vaccine|vaccinated|supplement|training)\b"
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
DEPARTURES = ("in", "im", "ir")
NUMBERING = r"^\d\s*[-.):=_]\s*(?=[^\W\d]{2})"  # as in "2. No"


def _words(labels: Sequence[str]) -> dict[str, str]:
    """Of the labels that are no numbers. "Not stated" is no absence, and is seldom common enough."""
    unnumbered = {label: re.sub(NUMBERING, "", label) for label in labels}
    return {
        label: words_of(text)
        for label, text in unnumbered.items()
        if not re.match(r"[-−.]?\d", text) and not (len(labels) > 2 and is_leftover(label))
    }


def _first(words: Mapping[str, str], patterns: Iterable[str]) -> str | None:
    found = (label for each in map(re.compile, patterns) for label in words if each.fullmatch(words[label]))
    return next(found, None)


def is_control(label: str) -> bool:
    return _first(_words([label]), CONTROLS) is not None


def _denial(labels: Sequence[str]) -> str | None:
    """Of "employed" and "unemployed", the second; of "+" and "-", the second."""
    for label, other in (labels, labels[::-1]) if len(labels) == 2 else ():
        words, plain = words_of(label), words_of(other)
        if words.endswith(plain) and re.fullmatch(NEGATION, words.removesuffix(plain)):
            return label
        if other.endswith("+") and label == other[:-1] + "-":
            return label
    return None


def _common(labels: Sequence[str], counts: Iterable[float], words: Mapping[str, str]) -> list[str]:
    """A rare reference widens the interval of every other level. Of two levels, either gives the same one."""
    rows = dict(zip(labels, counts, strict=False))
    if len(rows) < 3:
        return list(labels)
    rows = {label: count for label, count in rows.items() if label in words or not is_leftover(label)} or rows
    most = max(rows.values())
    return [label for label, count in rows.items() if count >= most / 10 and count >= min(10, most / 3)]


def default_reference(labels: Sequence[str], counts: Iterable[float] = ()) -> str:
    """A control; or else, among the common levels, an absence or the first. Labels come in their order."""
    words = _words(labels)
    common, phrases = _common(labels, counts, words), set(words.values())
    usual = {label: words[label] for label in common if label in words}
    # "Untreated" lacks something, but "incongruent" and "irregular" depart from a norm.
    departures = {label for label, text in words.items() if text[:2] in DEPARTURES and text[2:] in phrases}
    denial = None if departures else _denial(labels)
    coded = "F" if set(labels) == {"T", "F"} else _first(usual, ["negative|neg"])
    plain = (
        each for each in common if each not in departures and not re.search(INTERVENTIONS, words_of(each))
    )
    return _first(words, CONTROLS) or _first(usual, ABSENCES) or denial or coded or next(plain, common[0])


def default_non_event(labels: Sequence[str]) -> str:
    """The level of a two-level outcome that a person would code as 0."""
    if plain := _denial(labels) or _first(_words(labels), NON_EVENTS):
        return plain
    event = _first(_words(labels), EVENTS.split("|"))
    return next((label for label in labels if event and label != event), None) or default_reference(labels)
