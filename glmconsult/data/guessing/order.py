"""The order of a set of labels: the real one where the words give it, and a natural one for listing."""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from typing import Any

from glmconsult.data.cleaning.missing import is_non_answer
from glmconsult.data.guessing.ladders import DEGREES, fits, ladder
from glmconsult.data.guessing.ordered_words import PHASES, SCHOOLING, SEQUENCES, SHADES
from glmconsult.data.guessing.ranges import SIZES, by_range

LONGEST = 40  # labels; no scale in words has more
WIDEST = 200  # characters in a label
STEPS = (
    "stage|grade|level|class|phase|tier|band|rank|score|tertile|quartile|quintile|decile|dose|instar"
    "|age|time|visit|wave|year|yr|week|wk|day|month|hour"
)
GRADED = (
    rf"\b(?!class)(?:{STEPS}|severity|rating|income|size|educ\w*|length|depth|density|intensity|risk|period)"
    r" ?(?:s|gr\w*|cat\w*|class)?\b|stage|(?:band|grade|level)$"
)
ROMAN = ("0", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix", "x")


def words_of(label: str) -> str:
    """Lower-case words, however they were joined: VeryGood, very_good and "Very good." are the same."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", re.sub("['’]", "", label))
    return " ".join(re.findall(r"[^\W_]+", spaced)).casefold()


def natural_key(label: str) -> tuple[list[Any], str]:
    """Sorts a2 before a10, and without regard to case."""
    parts = re.split(r"(\d{1,30})", label.casefold())
    return [int(part) if index % 2 else part for index, part in enumerate(parts)], label


def _without_shared_words(phrases: list[str]) -> list[str]:
    """The words that differ: none, low and high, of "none", "low dose" and "high dose"."""
    long = [set(phrase.split()) for phrase in phrases if " " in phrase]
    shared = set.intersection(*long) if len(long) > 1 else set()
    return [" ".join(word for word in phrase.split() if word not in shared) for phrase in phrases]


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
    """ "stage IIa", "grade 3" or bare Roman numerals. "III-IV" goes by its first."""
    found = [re.fullmatch(rf"({STEPS})?\s*(\w+)(?: (?:or |and )?[iv]+)?", phrase) for phrase in phrases]
    if len({each and each[1] for each in found}) > 1:
        return [None]
    ranks: list[Any] = []
    for each in found:
        step = each and re.fullmatch(r"(\d+|[ivx]+)([abc]?)", each[2])
        if each and step and (step[1] in ROMAN or (each[1] and step[1].isdigit())):
            ranks.append((ROMAN.index(step[1]) if step[1] in ROMAN else int(step[1]), step[2]))
    return ranks if len(ranks) == len(phrases) else [None]


def _by_pattern(phrases: Sequence[str], steps: Mapping[str, float]) -> list[Any]:
    """Labels on one step go by their numbers, as Follow-up 1 and 2 do, or 6 weeks and 3 months."""
    ranks, shades = (
        [next((rank for step, rank in table.items() if re.search(step, each)), None) for each in phrases]
        for table in (steps, SHADES)
    )
    if None in ranks or len({*zip(ranks, shades, strict=True)}) < 2:
        return [None]

    def length(phrase: str) -> float:
        size = next((SIZES[unit] for word in phrase.split() if (unit := word.removesuffix("s")) in SIZES), 1)
        return size * float(next(iter(re.findall(r"\d+", phrase)), 0))

    return list(zip(ranks, (shade or 0 for shade in shades), map(length, phrases), strict=True))


def _by_code(labels: Sequence[str], name: str) -> list[Any]:
    """N0, N60 and N120 are steps from a start. T1 to T3, or S00 to S09, are codes unless the name tells."""
    found = [each for label in labels if (each := re.fullmatch(r"(\D+)(\d+(?:\.\d+)?)(\D*)", label))]
    forms = {(each[1], "" if "stage" in name else each[3]) for each in found}  # T2a comes before T2b
    ranks = [(float(each[2]), each[3]) for each in found]
    are_steps = any(each[2] in ("0", "0.0") for each in found) or re.search(GRADED, name)
    return ranks if len(found) == len(labels) <= 12 and len(forms) == 1 and are_steps else [None]


def _by_letter_grade(labels: Sequence[str], name: str) -> list[Any]:
    """The name, signs, or an F with no E, tell grades from groups that are lettered A, B and C."""
    found = [each for label in labels if (each := re.fullmatch(r"([A-G])([-+]?)", label))]
    letters = {each[1] for each in found}
    are_grades = "C" in letters and (any(each[2] for each in found) or letters & {"E", "F"} == {"F"})
    if len(found) < len(labels) or not (are_grades or name.endswith(("grade", "rating", "stage"))):
        return [None]
    side = 1 if name.endswith("stage") else -1  # A is the first stage, but the top grade
    return [(side * ord(each[1]), ("-", "", "+").index(each[2])) for each in found]


def _by_signs(labels: Sequence[str]) -> list[Any]:
    """A laboratory's -, +, ++ and +++, or stars."""
    marks = [re.sub(r"(?i)^(?:neg\w*|none|nil|0)$", "", label) for label in labels]
    are_signs = len(labels) > 2 and all(re.fullmatch(r"-*|\+*|\**", each) for each in marks)
    return [len(each) - 2 * each.count("-") for each in marks] if are_signs else [None]


def _by_words(labels: Sequence[str], phrases: list[str]) -> list[list[float]]:
    """The reading that leaves fewest words unread comes first. The "no" of "no answer" is no step."""
    if len(labels) == 2 and all(len(phrase) == 1 for phrase in phrases):
        return []  # S and M are as likely single and married
    unglossed = [words_of(re.split(r"/| or | \(|: |[ _]\d", label)[0]) for label in labels]  # "low (under 5)"
    wordings = dict.fromkeys(map(tuple, (phrases, _without_shared_words(phrases), unglossed)))
    found = sorted((fit for wording in wordings for fit in fits(wording)), key=lambda fit: fit[0])
    spare = 0 if len(labels) == 2 or any(map(is_non_answer, labels)) else 2 * len(labels)
    return [heights for unread, heights in found if unread <= spare]


def _rankings(labels: Sequence[str], name: str) -> Iterator[list[Any]]:
    phrases = [words_of(label) for label in labels]
    yield by_range(labels)
    yield _by_leading_number(labels)
    yield _by_step([" ".join(re.findall(r"[^\W_]+", label.casefold())) for label in labels])
    if len(labels) > 2:
        spelt = [words_of(label.replace("<", "less ").replace(">", "more ")) for label in labels]
        yield _by_pattern(spelt, SCHOOLING)
    yield _by_pattern(phrases, PHASES)
    yield from _by_words(labels, phrases)
    yield [ladder(DEGREES).get(each.replace(" ", "") or "*") for each in _without_shared_words(phrases)]
    yield _by_signs(labels)
    yield _by_code(labels, name)
    yield _by_letter_grade(labels, name)


def _sorted_by(labels: Sequence[str], ranks: list[Any]) -> list[str] | None:
    if None in ranks or len(set(ranks)) < len(labels):
        return None
    return [label for _, label in sorted(zip(ranks, labels, strict=True))]


def _may_be_a_scale(labels: Sequence[str]) -> bool:
    return 2 <= len(labels) <= LONGEST and max(map(len, labels)) <= WIDEST


def real_order(labels: Sequence[str], name: str = "") -> list[str] | None:
    """The labels from low to high, or None unless every one of them has a place of its own."""
    if not _may_be_a_scale(labels):
        return None
    return [*_real_order(tuple(labels), name)] or None


@lru_cache(maxsize=1 << 10)
def _real_order(labels: tuple[str, ...], name: str) -> list[str]:
    rankings = _rankings(labels, words_of(name))
    return next(filter(None, (_sorted_by(labels, ranks) for ranks in rankings)), [])


def leading_numbers(labels: Sequence[str]) -> list[int]:
    """The number that each label starts with, if they are numbered answers and not amounts."""
    if max(map(len, labels), default=0) > WIDEST:
        return []
    numbers = _by_leading_number(labels)
    return numbers if None not in numbers and None in by_range(labels) else []


def only_numbered(labels: Sequence[str]) -> bool:
    """Whether numbers give the labels their order but the words show none, as in "1 bus", "2 car"."""
    if not (numbers := leading_numbers(labels)):
        return False
    words = [words_of(re.sub(r"^\W*\d+", "", label)) for label in labels]
    are_steps = bool(real_order([words[numbers.index(end(numbers))] for end in (min, max)]))
    starts = {each.partition(" ")[0] for each in words}
    return not (are_steps or {"", "st", "nd"} & starts or real_order(words))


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
            if listed := _sorted_by(labels, list(map(ladder(sequence).get, phrases))):
                return listed
    return sorted(labels, key=natural_key)
