"""Which spellings of a level are slips for another."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Mapping

from glmconsult.names import loosely

INVISIBLE = " \t\r\n\0\x1a\u00a0\u2009\u200b\u202f\u3000\ufeff"
GENOTYPE = re.compile(r"(?:(\w)/?\1)+")
ANSWERS = (("male", "female"), ("yes", "no"), ("true", "false"))
FEW_LEVELS = 30  # among more, Westside and West Side may well be two places
JOINS = re.compile(r"(?<=[^\W\d_]{2})[-_ ](?=[^\W\d_]{3})")


def answer_words(texts: Collection[str]) -> dict[str, str]:
    """If the texts are all yes and no or such a pair, written out or as initials, the word for each form."""
    forms = ({form: word for word in pair for form in (word, word[0])} for pair in ANSWERS)
    return next((words for words in forms if all(loosely(text) in words for text in texts)), {})


def _one_word(key: str, spellings: Collection[str]) -> bool:
    """Whether these are the usual ways to type a word, and not codes whose case may matter."""
    spaced = re.sub(r"(?<=[a-z]{2})(?=[A-Z][a-z]{2})", " ", " ".join(spellings))
    words = re.findall(r"[^\W\d_]+", spaced)
    return bool(re.search(r"[^\W\d_]{3}", key)) and all(
        w.islower() or w.isupper() or w.istitle() for w in words
    )


def slips(counts: Mapping[str, int], named: Collection[str]) -> tuple[dict[str, str], dict[str, str]]:
    """The usual spelling of each sure slip, and of each that may be one. What the user named is neither."""
    groups: dict[str, list[str]] = defaultdict(list)
    answers = answer_words(counts)
    for text in counts:
        key = loosely(text)
        groups[answers.get(key) or (JOINS.sub("", key) if len(counts) <= FEW_LEVELS else key)].append(text)
    varied = {key: spellings for key, spellings in groups.items() if len(spellings) > 1}
    sure, doubtful = {}, {}
    for key, spellings in varied.items():
        usual, *others = sorted(spellings, key=lambda text: (text not in named, -counts[text], text))
        for text in sorted({*others}.difference(named)):
            plain, plain_usual = (unicodedata.normalize("NFKC", each).split() for each in (text, usual))
            is_word = _one_word(key, (text, usual))
            is_rare = counts[text] * (5 if is_word else 20) <= counts[usual]
            if plain == plain_usual or answers:
                sure[text] = usual
            elif GENOTYPE.fullmatch(key) or len(groups) == 1:  # a column of one level is of no use
                continue
            elif is_rare or (is_word and (text.casefold() != usual.casefold() or len(varied) > 2)):
                sure[text] = usual
            elif is_word:
                doubtful[text] = usual
    return sure, doubtful
