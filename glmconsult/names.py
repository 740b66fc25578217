"""Which column a typed name stands for, and names that are free for a new column or file."""

import re
import unicodedata
from collections.abc import Container, Iterator, Sequence
from functools import lru_cache
from itertools import count


@lru_cache(maxsize=1 << 15)
def loosely(text: str) -> str:
    """The text without its letter case, its spacing, its style of quotes or a final full stop."""
    plain = unicodedata.normalize("NFKC", text).casefold().replace("’", "'").replace("–", "-")
    return " ".join(plain.split()).removesuffix(".")


@lru_cache(maxsize=1 << 15)
def _run_together(name: str) -> str:
    """ "Body Weight" as "bodyweight", though "1.5" is not "15"."""
    return re.sub(r"(?<!\d)[\s_.-]|[\s_.-](?!\d)", "", loosely(name))


def matching(typed: str, names: Sequence[str]) -> list[int]:
    """The positions of the names nearest to this one: equal, or else alike but for case or spacing."""
    for key in (str, str.strip, loosely, _run_together):
        wanted = key(typed)
        if found := [position for position, name in enumerate(names) if key(name) == wanted]:
            return found
    return []


def column_named(typed: str, names: Sequence[str]) -> str | None:
    """The one name that this stands for, if there is just one."""
    found = matching(typed, names)
    return names[found[0]] if len(found) == 1 else None


def unused(name: str, taken: Container[str]) -> str:
    while name in taken:
        name += "_"
    return name


def numbered(stem: str, between: str = "-") -> Iterator[str]:
    """report, report-2, report-3 and so on."""
    yield stem
    yield from (f"{stem}{between}{number}" for number in count(2))
