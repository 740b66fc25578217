"""The order of a set of labels: the real one where the words give it, and a natural one for listing."""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from itertools import pairwise
from typing import Any

from glmconsult.data.cleaning.missing import is_non_answer
from glmconsult.data.guessing.ordered_words import (
    DEGREES,
    LADDERS,
    MIDDLE,
    OPPOSITES,
    PHASES,
    SCHOOLING,
    SEQUENCES,
)

LONGEST = 40  # labels; no scale in words has more
WIDEST = 200  # characters in a label
NUMBER = r"(?:(?<![\w.%+)\]])(?<!\d )-)?(?:\d{1,3}(?:,\d{3})+(?!\d)|\d+)(?:\.\d+)?"
BELOW = re.compile(
    r"^(?:<|≤|under|below|less|fewer|up to|younger|lt|at most)"
    r"|(?:or|and) (?:less|under|below|fewer|younger)|-inf"
)
ABOVE = re.compile(
    r"^(?:>|≥|over|above|more|greater|older|gt|at least)"
    r"|(?:or|and) (?:more|over|above|older|up)|\d\w*\s*(?:\+|plus)|inf[])]"
)
RANGE = re.compile(r"\d[a-z%]*\s*(?:-|to|_)\s*\D?-?\d|^[\[(].+,.+[])]$")
STEP = re.compile(
    r"(stage|grade|level|class|phase|tier|quartile|quintile|decile|dose|year|week|day|month)?\s*(\w+)"
)
ROMAN = ("0", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix", "x")
SIZES = {
    "k": 1e3, "million": 1e6, "min": 1 / 1440, "minute": 1 / 1440, "h": 1 / 24, "hr": 1 / 24, "hour": 1 / 24,
    "day": 1, "wk": 7, "week": 7, "mo": 30.4, "month": 30.4, "y": 365, "yr": 365, "year": 365,
}  # fmt: skip


def words_of(label: str) -> str:
    """Lower-case words, however they were joined: VeryGood, very_good and "Very good." are the same."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", re.sub("['’]", "", label))
    return " ".join(re.findall(r"[^\W_]+", spaced)).casefold()


def natural_key(label: str) -> tuple[list[Any], str]:
    """Sorts a2 before a10, and without regard to case."""
    parts = re.split(r"(\d{1,30})", label.casefold())
    return [int(part) if index % 2 else part for index, part in enumerate(parts)], label


@cache
def _steps(ladder: str) -> dict[str, float]:
    return {word.strip(): rank for rank, step in enumerate(ladder.split("<")) for word in step.split("|")}


def _graded(word: str) -> dict[str, float]:
    return {f"{degree} {word}".removeprefix("_ "): rank + 1 for degree, rank in _steps(DEGREES).items()} | {
        f"{word} {degree}": rank + 1 for degree, rank in _steps(DEGREES).items()
    }


@cache
def _two_sided(pair: str) -> dict[str, float]:
    ladder: dict[str, float] = dict.fromkeys(MIDDLE.split("|"), 0)
    for word, side in _steps(pair).items():
        for phrase, rank in _graded(word).items():
            # "Not satisfied" lies below the middle, and "not at all satisfied" further below.
            denied = side and phrase.startswith("not ")
            ladder[phrase] = rank - 3.5 if denied else rank if side else -rank
    return ladder


def _ladders(phrases: Sequence[str]) -> Iterator[dict[str, float]]:
    """Those that could hold these phrases. Most columns need none, which saves building them."""
    text = " ".join(phrases)
    yield from (steps for steps in map(_steps, LADDERS) if not steps.keys().isdisjoint(phrases))
    yield from (_two_sided(pair) for pair in OPPOSITES if any(word in text for word in _steps(pair)))


def _by_ladder(labels: Sequence[str], ladder: Mapping[str, float]) -> list[Any]:
    steps = {step.replace(" ", ""): rank for step, rank in ladder.items()}
    return [steps.get(re.sub(r"(?<=^neither) .*| ", "", words)) for words in labels]


def _without_shared_words(phrases: list[str]) -> list[str]:
    """The words that differ: none, low and high, of "none", "low dose" and "high dose"."""
    long = [set(phrase.split()) for phrase in phrases if " " in phrase]
    shared = set.intersection(*long) if len(long) > 1 else set()
    return [" ".join(word for word in phrase.split() if word not in shared) or "_" for phrase in phrases]


def _span(label: str, timed: bool) -> tuple[float, float] | None:
    """The two ends of a range such as "18-24", "under $5k" or "65+"."""
    if label in ("none", "never", "zero"):
        return 0, -math.inf
    bracketed = label.replace(",", ", ") if label[0] in "[(" else label
    found = re.findall(rf"({NUMBER}(?:e[-+]\d+)?)\s*([a-z]*)", bracketed)
    if not 0 < len(found) < 3:
        return None
    sizes = [
        SIZES.get(unit.removesuffix("s")) if timed or unit in ("k", "million") else None for _, unit in found
    ]
    ends = [float(number.replace(",", "")) for number, _ in found]
    last = ends[-1] * (sizes[-1] or 1)
    first = ends[0] * (sizes[0] or (sizes[-1] if ends[0] <= ends[-1] else 1) or 1)
    if len(ends) == 1 and BELOW.search(label):
        return -math.inf, last
    return (first, math.inf) if len(ends) == 1 and ABOVE.search(label) else (first, last)


def _by_range(labels: Sequence[str]) -> list[Any]:
    if not any(re.search(r"\d", label) for label in labels):
        return [None]
    plain = [re.sub(r"[–—−]", "-", label.casefold()) for label in labels]
    numbered = [label for label in plain if re.search(r"\d", label)]
    units = {re.sub(r".*\d|s$|\b(?:or|and) \w+|[^a-z]", "", label) for label in numbered}
    timed = all(re.search(r"(min|h|day|w|mo|y)[a-z]*\b", label) for label in numbered)
    spans = [_span(label, timed and len(units) > 1) for label in plain]
    ranges = [bool(RANGE.search(label) or BELOW.search(label) or ABOVE.search(label)) for label in plain]
    amounts = [re.match(r"[\d.]+ ?[a-z]|(none|never)$", label) for label in plain]
    if None in spans or not (any(ranges) or ((timed or len(units) == 1) and all(amounts))):
        return [None]
    in_order = sorted(span for span in spans if span)
    apart = all(low[1] <= high[0] for low, high in pairwise(in_order))
    return spans if apart and all(low <= high or low == 0 for low, high in in_order) else [None]


def _by_leading_number(labels: Sequence[str]) -> list[Any]:
    """ "1 - poor", "2", "3. good" or "1st"."""
    found = [
        re.match(r"\(?(-?\d+)(?:$|st\b|nd\b|rd\b|th\b|\s*[-–—.):=_ ]\s*[(\[]?[^\W\d])", label)
        for label in labels
    ]
    numbers = [int(each[1]) if each else None for each in found]
    return _with_ends(labels, numbers) if None in numbers else numbers


def _with_ends(labels: Sequence[str], numbers: list[int | None]) -> list[Any]:
    """Plain steps between two worded ends: "Left 0" and "Right 10", or "Not at all" and "Very much"."""
    ends = [label for label, number in zip(labels, numbers, strict=True) if number is None]
    steps = sorted(number for number in numbers if number is not None)
    if len(ends) > 2 or not steps or steps != list(range(steps[0], steps[-1] + 1)):
        return numbers
    outside = [steps[0] - 1, steps[-1] + 1]
    placed = {end: int(found[1]) for end in ends if (found := re.fullmatch(r"\D+ \(?(\d+)\)?", end))}
    if not placed and outside[0] in (0, 1):
        placed = dict(zip(real_order(ends) or (), outside, strict=False))
    if not set(placed.values()) <= set(outside):
        return numbers
    return [placed.get(label, number) for label, number in zip(labels, numbers, strict=True)]


def _by_step(phrases: Sequence[str]) -> list[Any]:
    """ "stage IIa", "grade 3" or bare Roman numerals."""
    found = [STEP.fullmatch(phrase) for phrase in phrases]
    if len({each and each[1] for each in found}) > 1:
        return [None]
    ranks: list[Any] = []
    for each in found:
        step = each and re.fullmatch(r"(\d+|[ivx]+)([abc]?)", each[2])
        if each and step and (step[1] in ROMAN or (each[1] and step[1].isdigit())):
            ranks.append((ROMAN.index(step[1]) if step[1] in ROMAN else int(step[1]), step[2]))
    return ranks if len(ranks) == len(phrases) else [None]


def _by_pattern(phrases: Sequence[str], steps: Mapping[str, int]) -> list[Any]:
    """Labels on one step go by their numbers, as Follow-up 1 and 2 do, or 6 weeks and 3 months."""
    ranks = [next((rank for step, rank in steps.items() if re.search(step, each)), None) for each in phrases]
    if None in ranks or len(set(ranks)) < 2:
        return [None]

    def length(phrase: str) -> float:
        size = next((SIZES[unit] for word in phrase.split() if (unit := word.removesuffix("s")) in SIZES), 1)
        return size * float(next(iter(re.findall(r"\d+", phrase)), 0))

    return list(zip(ranks, map(length, phrases), strict=True))


def _by_code_from_zero(labels: Sequence[str]) -> list[Any]:
    """T0, T1 and T2 are steps from a start, where T1, T2 and T3 may be three treatments."""
    found = [each for label in labels if (each := re.fullmatch(r"([A-Za-z])(\d)", label))]
    is_series = len(found) == len(labels) and len({each[1] for each in found}) == 1
    return [each[2] for each in found] if is_series and min(labels).endswith("0") else [None]


def _by_letter_grade(labels: Sequence[str]) -> list[Any]:
    """Signs, or an F with no E, tell grades from groups that are lettered A, B and C."""
    found = [each for label in labels if (each := re.fullmatch(r"([A-F])([-+]?)", label))]
    letters = {each[1] for each in found}
    are_grades = "C" in letters and (any(each[2] for each in found) or letters & {"E", "F"} == {"F"})
    if len(found) < len(labels) or not are_grades:
        return [None]
    return [(-ord(each[1]), ("-", "", "+").index(each[2])) for each in found]


def _rankings(labels: Sequence[str]) -> Iterator[list[Any]]:
    phrases = [words_of(label) for label in labels]
    yield _by_range(labels)
    yield _by_leading_number(labels)
    yield _by_step([" ".join(re.findall(r"[^\W_]+", label.casefold())) for label in labels])
    unglossed = [words_of(re.split(r"/| or | \(|[ _]\d", label)[0]) for label in labels]  # "low (under 5)"
    if len(labels) == 2 and all(len(phrase) == 1 for phrase in phrases):
        return  # S and M are as likely single and married
    for wording in dict.fromkeys(map(tuple, (phrases, _without_shared_words(phrases), unglossed))):
        yield from (_by_ladder(wording, ladder) for ladder in _ladders(wording))
    yield _by_ladder(_without_shared_words(phrases), _steps(DEGREES))
    yield _by_code_from_zero(labels)
    yield _by_letter_grade(labels)
    yield _by_pattern(phrases, PHASES)
    if len(labels) > 2:
        yield _by_pattern([words_of(label.replace("<", "less ")) for label in labels], SCHOOLING)


def _sorted_by(labels: Sequence[str], ranks: list[Any]) -> list[str] | None:
    if None in ranks or len(set(ranks)) < len(labels):
        return None
    return [label for _, label in sorted(zip(ranks, labels, strict=True))]


def _may_be_a_scale(labels: Sequence[str]) -> bool:
    return 2 <= len(labels) <= LONGEST and max(map(len, labels)) <= WIDEST


def real_order(labels: Sequence[str]) -> list[str] | None:
    """The labels from low to high, or None unless every one of them has a place of its own."""
    if not _may_be_a_scale(labels):
        return None
    return next(filter(None, (_sorted_by(labels, ranks) for ranks in _rankings(labels))), None)


def leading_numbers(labels: Sequence[str]) -> list[int]:
    """The number that each label starts with, if they are numbered answers and not amounts."""
    if max(map(len, labels), default=0) > WIDEST:
        return []
    numbers = _by_leading_number(labels)
    return numbers if None not in numbers and None in _by_range(labels) else []


def only_numbered(labels: Sequence[str]) -> bool:
    """Whether numbers give the labels their order but the words show none, as in "1 bus", "2 car"."""
    if not leading_numbers(labels):
        return False
    words = [words_of(re.sub(r"^\W*\d+", "", label)) for label in labels]
    are_steps = any(sum(word in ladder for word in words) > 1 for ladder in _ladders(words))
    return not (are_steps or {"", "st", "nd"} & set(words) or real_order(words))


def is_leftover(label: str) -> bool:
    return is_non_answer(label) or words_of(label) in ("other", "others")


def outside_order(labels: Sequence[str]) -> list[str]:
    """Answers such as "don't know", or one mistyped label, if nothing else spoils the order of the rest."""
    if not 3 < len(labels) <= 12 or not _may_be_a_scale(labels) or real_order(labels):
        return []
    non_answers = {label for label in labels if is_leftover(label)}
    for odd in (non_answers, *(non_answers | {label} for label in sorted(labels))):
        if len(labels) - len(odd) > 2 and real_order(sorted({*labels} - odd)):
            return sorted(odd)
    return []


def natural_order(labels: Sequence[str]) -> list[str]:
    if odd := outside_order(labels):
        return [*(real_order(sorted({*labels} - {*odd})) or ()), *odd]
    if _may_be_a_scale(labels):
        phrases = [words_of(label) for label in labels]
        for sequence in SEQUENCES:
            if listed := _sorted_by(labels, _by_ladder(phrases, _steps(sequence))):
                return listed
    return sorted(labels, key=natural_key)
