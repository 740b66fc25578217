"""Which spellings of a level are slips for another."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping

GENOTYPE = re.compile(r"(?:(\w)/?\1)+")
ANSWERS = ({"m", "f"}, {"y", "n"}, {"t", "f"}, {"yes", "no"})


def loosely(text: str) -> str:
    """The text without its letter case, its spacing, its style of quotes or a final full stop."""
    plain = unicodedata.normalize("NFKC", text).casefold().replace("’", "'").replace("–", "-")
    return " ".join(plain.split()).removesuffix(".")


def _one_word(key: str, spellings: Collection[str]) -> bool:
    """Whether these are the usual ways to type a word, and not codes whose case may matter."""
    words = [word for spelling in spellings for word in re.findall(r"[^\W\d_]+", spelling)]
    return bool(re.search(r"[^\W\d_]{3}", key)) and all(
        w.islower() or w.isupper() or w.istitle() for w in words
    )


def slips(counts: Mapping[str, int], named: Collection[str]) -> Iterator[tuple[str, str]]:
    """Each stray spelling, with the usual one. A spelling that the user named is never a slip."""
    groups: dict[str, list[str]] = defaultdict(list)
    for text in counts:
        groups[loosely(text)].append(text)
    answers = any(groups.keys() <= pair for pair in ANSWERS)
    for key, spellings in groups.items():
        if len(spellings) == 1:
            continue
        usual, *others = sorted(spellings, key=lambda text: (text not in named, -counts[text], text))
        for text in others:
            same_letters = (
                unicodedata.normalize("NFKC", text).split() == unicodedata.normalize("NFKC", usual).split()
            )
            rare = counts[text] * (4 if counts[text] == 1 else 20) <= counts[usual]
            likely = not GENOTYPE.fullmatch(key) and (rare or answers or _one_word(key, spellings))
            if text not in named and (same_letters or likely):
                yield text, usual
