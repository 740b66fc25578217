"""What the English words of a column's name suggest about its whole numbers."""

import re
from collections.abc import Iterator
from enum import StrEnum, auto
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

from glmconsult.data.guessing.order import words_of


class Hint(StrEnum):
    IDENTIFIER = auto()
    COUNT = auto()
    THING = auto()  # that may be counted or numbered
    MEASURE = auto()
    RATING = auto()
    CATEGORY = auto()
    PLURAL = auto()  # of any other noun


class Sense(NamedTuple):
    hint: Hint
    word: str
    is_sure: bool = True


PHRASES = (
    (Hint.MEASURE, r"%|\bper\b|^t$"),
    (Hint.COUNT, r"\b(?:(?:number|no|nr|count) of|times|how many) .*|^(?:n|num|nb|nr|number|no) [a-z].*"),
    (Hint.COUNT, r"^(?:n|num|number)(?: \d+)?$|^num(?!er|ber)[a-z]{2,}"),
    (Hint.COUNT, r"\b(?:hh|fam|family|household|litter|brood|clutch|class|group|party|sample) ?size$"),
    (Hint.RATING, r"\b(?:age|inc|income|size|bmi|weight|dose|risk|social) ?(?:gr?p?|group|category|class)$"),
    (Hint.RATING, r"[a-z]{2}(?<!marital)(?<!race)(?<!job)(?<!occ) ?cat$|^how (?!long|old|far|much)\w+"),
    (Hint.CATEGORY, r"^type(?=[a-z]{2,}$)"),
    (Hint.IDENTIFIER, r".+ (?:no|nr|num|number|id)$|^id(?![eil]).*|\b\w{2,}(?:\wnum|[^aeiour ]no)$"),
    (Hint.IDENTIFIER, r"\b\w{3,}(?<![aeiou])(?<!ac|ap|ip|br|ol|al|um|am|ov|op|iv|ig|ch|gr)id$"),
    (Hint.MEASURE, r"^(?:age|(?:year|yr|month|week|day|hour|hr|minute)s)\b(?!.*(?:band|bracket|code|range))"),
)
# Words that do not say what a column holds.
SILENT = r"\b(?:(?:wave|visit|day|week|wk|month|year|yr) \d+|pre|post|total)\b"
PREPOSITION = r"(?<=\w{3}) (?:of|in|at|on|to|since|with|from|for|after|before|until|by) "
# The starts and ends that make any unknown word an amount: avgsal, yrsmarr, husage, totpop.
OF_AMOUNTS = (
    r"^(?:yr|year|wk(?!e|nd)|days|hrs|hours|time(?!s|l)|age(?!n|.*(?:gr|gp|cat|cl|band))|wt|avg|mean|pct|gdp"
    r"|perc(?!e)|pop(?!ular)|log(?![io])|temp(?![eot])|price|dur(?!i))"
    r"|(?:yrs?|wks?|hrs|time|dur|wt|(?<!g)ht|sq|inc|pct|pop|amn?t|avg|pay|iq|scr|conc|temp)$"
    r"|(?:(?<=^[a-z])|(?<=[a-z]{2}[dfhms]))age$"
)
NOUNS = (Hint.IDENTIFIER, Hint.THING, Hint.CATEGORY)
OF_MANY = {Hint.THING: Hint.COUNT, Hint.IDENTIFIER: Hint.PLURAL, Hint.CATEGORY: Hint.PLURAL}


@cache
def _vocabulary() -> dict[str, Hint]:
    text = re.sub("#.*", "", Path(__file__).with_name("vocabulary.txt").read_text(encoding="utf-8"))
    sections = re.findall(r"\[(\w+)\]([^[]*)", text)
    return {word: hint for heading, words in sections for hint in [Hint(heading)] for word in words.split()}


def _known(word: str) -> Hint | None:
    """One egg may have a number, but eggs are counted."""
    known, singulars = (
        _vocabulary(),
        (word.removesuffix("s"), word.removesuffix("es"), word.replace("ies", "y")),
    )
    of_one = next((known[each] for each in singulars if len(each) > 1 and each in known), None)
    return known.get(word) or (of_one and OF_MANY.get(of_one, of_one))


def _inside(word: str) -> Iterator[Sense]:
    """The known words in one that is run together or cut short: famincome, nkids, trustpolice, satisf."""
    if found := re.search(OF_AMOUNTS, word):
        yield Sense(Hint.MEASURE, found[0])
    for head, tail in ((word[:cut], word[cut:]) for cut in range(1, len(word) - 2)):
        hint = _known(tail)
        if head in ("n", "no", "nb", "nr", "tot") and hint in (*NOUNS, Hint.COUNT, Hint.PLURAL):
            yield Sense(Hint.COUNT, word)
        if hint and (len(tail) > 3 or _known(head)):
            is_sure = len(tail) > 4 or (len(tail) == 4 and bool(2 <= len(head) <= 4 or _known(head)))
            yield Sense(hint, word, is_sure and hint is not Hint.THING)
    if re.fullmatch(r"[a-z]{2,}[^siua](?<!ic|po)s", word):
        yield Sense(Hint.PLURAL, word)
    for cut in range(len(word) - 1, 2, -1):
        if (hint := _known(word[:cut])) and (cut > 3 or hint not in NOUNS):
            yield Sense(hint, word[:cut], False)
    if len(word) > 2:
        longer = {hint for each, hint in _vocabulary().items() if each.startswith(word)}
        yield from (Sense(hint, word, len(word) > 6) for hint in longer if len(longer) == 1)


def phrase_of(name: str) -> str:
    """The name's words, with any number as a word of its own."""
    return words_of(re.sub(r"(?<=\D)(?=\d)|(?<=[A-Z])(?=[A-Z][a-z]{2})", " ", name))


@lru_cache(maxsize=1 << 15)
def senses_in(name: str) -> tuple[Sense, ...]:
    """The most telling first. That is the last word in "visit time", and the first in "time of visit"."""
    phrase = phrase_of(name)[-200:]
    marked = phrase + "%" * ("%" in name)
    senses = [Sense(hint, found[0]) for hint, each in PHRASES if (found := re.search(each, marked))]
    parts = re.split(PREPOSITION, re.sub(SILENT, "", phrase))
    words = [word for part in parts for word in reversed(re.findall(r"[^\W\d]+", part))]
    for place, word in enumerate(words):
        sense = Sense(hint, word) if (hint := _known(word)) else next(_inside(word), None)
        if sense:
            # "patient" names an identifier, but "patient satisfaction" does not.
            senses.append(sense._replace(is_sure=False) if place and sense.hint in NOUNS else sense)
    return tuple(sorted(senses, key=lambda each: (not each.is_sure, each.hint in (Hint.PLURAL, Hint.THING))))


def hint_in(name: str) -> tuple[Hint | None, str]:
    """The first sure hint, and the word that gave it."""
    return next(((each.hint, each.word) for each in senses_in(name) if each.is_sure), (None, ""))
