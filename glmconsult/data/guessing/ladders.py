"""Where a label stands on each ladder of words: "not very good", "mild to moderate", "V.High"."""

import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from functools import cache, lru_cache
from itertools import takewhile
from pathlib import Path

Ladder = Mapping[str, float]  # each word's step, counted from the middle; words are written without spaces

MIDDLE = (
    "neutral, neither, undecided, indifferent, uncertain, unsure, not sure, in between, middle, mid, "
    "average, normal, medium, so so, moderate, intermediate, center, centre, mittel, mittelmassig, "
    "teils teils, weder noch, moyen, moyenne, modere, neutre, medio, media, mediano, moderado, moderada, "
    "moderato, neutro, gemiddeld, midden, neutraal"
)
DEGREES = (
    "not at all < not, non < not very, not too, not so, not that, not really, hardly"
    " < slightly, slight, a little, little, a bit, mildly, minimally, weak, weakly, lean, tend to"
    " < somewhat, some, partly, partially, parcialmente"
    " < moderately, moderate, fairly, pretty, rather, eher, plutot, assez, abbastanza, bastante"
    " < quite, mostly, almost, nearly < *"
    " < very, v, x, much, strong, strongly, str, highly, far, marked, markedly, extra, considerable,"
    " considerably, seriously, sehr, tres, muy, molto, muito, zeer"
    " < very much < extremely, ext, completely, totally, definitely, absolutely, entirely, fully,"
    " totalmente, completamente, helemaal"
)
NEGATIONS = ("un", "non", "in", "im", "ir", "il", "dis")
REWORDINGS = {
    r"^not (.+) at all$": r"not at all \1",
    r"\bneither .*|.* nor .*": "neither",
    r"\b(very|strongly|somewhat|not(?!hing|at)|v(?=good|bad|low|high))": r"\1 ",  # vgood, stronglyagree
    r"\b(low|med|mid|high)(?=dose|risk|inc|fat|temp|dens|low|med|mid|high)": r"\1 ",
}
LONGEST_STEP = 7  # words


@cache
def ladder(text: str) -> Ladder:
    steps = [step.split(",") for step in re.sub(r"\s", "", text).split("<")]
    middle = next((place for place, step in enumerate(steps) if "*" in step), -1)
    return {word: place - middle for place, step in enumerate(steps) for word in step}


def _with_middle(steps: Ladder) -> Ladder:
    return {**dict.fromkeys(ladder(MIDDLE), 0), **steps} if "*" in steps else steps


@cache
def _listed() -> list[Ladder]:
    text = re.sub("#.*", "", Path(__file__).with_name("ladders.txt").read_text(encoding="utf-8"))
    return [_with_middle(ladder(line)) for line in re.split(r"\n(?! )", text) if line]


@lru_cache(maxsize=1 << 10)
def _runs(phrase: str) -> list[tuple[range, str]]:
    """Each run of words, joined, and the places that it takes up. The longest come first."""
    phrase = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", phrase))  # très is tres
    for pattern, plainer in REWORDINGS.items():
        phrase = re.sub(pattern, plainer, phrase)
    words = phrase.split()
    return [
        (range(start, start + length), "".join(words[start : start + length]))
        for length in range(LONGEST_STEP, 0, -1)
        for start in range(len(words) - length + 1)
    ]


def _step(word: str, steps: Ladder) -> float | None:
    """A word may be cut short, as in "Occas", if only one step starts so."""
    if word in steps or len(word) < 3 or word in ladder(DEGREES):
        return steps.get(word)
    found = {step for each, step in steps.items() if each.startswith(word)}
    return found.pop() if len(found) == 1 else None


def _place(phrase: str, steps: Ladder) -> tuple[int, float] | None:
    """How many of the label's words play no part on the ladder, and the height that the others give it."""
    degrees, runs = ladder(DEGREES), _runs(phrase)
    unread, found, shades = {at for places, _ in runs for at in places}, [], []
    for places, word in runs:
        step = _step(word, steps) if len(places) == 1 else steps.get(word)
        if unread.issuperset(places) and (step is not None or word in degrees):
            unread.difference_update(places)
            found += [] if step is None else [step]
            shades += [(degrees[word], places.stop)] if step is None else []
    # In "non-wrinkled, dry" the degree belongs to another word.
    if not found or max(found) - min(found) > 2 or any(after in unread for _, after in shades):
        return None
    height, degree = sum(found) / len(found), min(shades, default=(0, 0))[0]
    side = (height > 0) - (height < 0)
    if degree < degrees["slightly"]:
        return len(unread), side * (degree - degrees["slightly"]) / 7
    return len(unread), height + (side or 1) * degree / 10


def _ladders_for(phrases: Sequence[str]) -> Iterator[Ladder]:
    """Any word makes a ladder with its degrees and its negation: unlikely, not very likely, likely."""
    words = {word for phrase in phrases for _, word in _runs(phrase)}
    yield from (steps for steps in _listed() if not steps.keys().isdisjoint(words))
    for word in sorted(words.difference(ladder(DEGREES), ladder(MIDDLE))):
        if len(word) > 2 and sum(word in phrase for phrase in phrases) >= len(phrases) - 1:
            yield _with_middle({"*": 0, word: 1} | {negation + word: -1 for negation in NEGATIONS})


def fits(phrases: Sequence[str]) -> Iterator[tuple[int, list[float]]]:
    """For each ladder that holds every label: how many words it leaves unread, and the labels' heights."""
    for steps in _ladders_for(phrases):
        places = list(takewhile(bool, (_place(phrase, steps) for phrase in phrases)))
        if len(places) == len(phrases):
            unread, heights = zip(*filter(None, places), strict=True)
            yield sum(unread), list(heights)
