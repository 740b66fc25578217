"""What columns are called in sentences and tables: by the file's labels, without what long ones share."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import takewhile

from glmconsult.data.table import Table
from glmconsult.design.sample import Sample

LONG, LONGEST = 30, 42
SHARED_WORDS = 3  # fewer are chance, as in "What is"
WORD = re.compile(r"[^\W_]+|.", re.DOTALL)
OPENERS, CLOSERS = "[(:?-–—|", "[(:-–—|"
WIDE_ROW = "original row"


def group_label(sample: Sample, name: str) -> str:
    """The group that --stack adds is called `row`, which in a sentence would pass for a long row."""
    is_added = sample.spec.stack and name not in sample.table.original.names
    return WIDE_ROW if is_added and name.rstrip("_") == "row" else name


def group_of(label: str, kind: str = "group") -> str:
    return label if label == WIDE_ROW else f"{kind} of {label}"


def groups_of(label: str, kind: str = "groups") -> str:
    return f"{label}s" if label == WIDE_ROW else group_of(label, kind)


def labels_of(table: Table, names: Iterable[str]) -> dict[str, str]:
    whole = {name: " ".join((table.label(name) or name).split()) for name in names}
    uses = Counter(whole.values())
    whole = {name: text if uses[text] == 1 else name for name, text in whole.items()}
    if all(len(text) <= LONG for text in whole.values()):
        return whole
    # The columns that are not in the model show what is shared too.
    siblings = [WORD.findall(text) for name in table.names if len(text := table.label(name) or name) > LONG]
    trimmed = {name: _trimmed(text, siblings) if len(text) > LONG else text for name, text in whole.items()}
    for shorter in ({name: shortened(text) for name, text in trimmed.items()}, trimmed):
        uses = Counter(shorter.values())
        whole |= {
            name: text for name, text in shorter.items() if uses[text] == 1 and len(text) < len(whole[name])
        }
    return whole


def _shared(words: Sequence[str], siblings: Iterable[Sequence[str]]) -> int:
    """How many words and signs open another column's label too."""
    runs = (
        len(list(takewhile(lambda pair: pair[0] == pair[1], zip(words, other, strict=False))))
        for other in siblings
        if other != words
    )
    longest = max(runs, default=0)
    return longest if sum(map(str.isalnum, words[:longest])) >= SHARED_WORDS else 0


def _trimmed(text: str, siblings: Sequence[list[str]]) -> str:
    words = WORD.findall(text)
    start, end = (
        _shared(words, siblings),
        len(words) - _shared(words[::-1], (each[::-1] for each in siblings)),
    )
    # A question's stem ends at a sign, and what items share beyond it is part of each item.
    stems = [i + 1 for i in range(start) if words[i] in OPENERS and " " in words[max(i - 1, 0) : i + 2]]
    tails = [i for i in range(end, len(words)) if words[i] in CLOSERS and words[i - 1] == " "]
    start, end = max(stems, default=start), min(tails, default=end)
    while start > 0 and len("".join(words[start:end]).strip(" _.?])")) < 4:
        start, stems = start - 1, []
    kept = "".join(words[start:end]).strip(" _")
    if stems and words[start - 1] in "[(":
        kept = kept.removesuffix("]" if words[start - 1] == "[" else ")")
    return "…" * (start > 0 and not stems) + kept + "…" * (end < len(words) and not tails) if kept else text


def shortened(text: str, longest: int = LONGEST) -> str:
    """Cut at the end of a word, if that leaves enough. A text that is only a little too long stays whole."""
    if len(text) <= longest:
        return text
    start = text[: longest - 5]
    words = re.sub(r"[\W_]+[^\W_]*$", "", start)
    return f"{words if len(words) > longest / 3 else start}…"
