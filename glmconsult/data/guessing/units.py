"""Which columns name a unit that repeats: a person, an animal, a class, a site. Row order plays no part."""

import re
from collections.abc import Collection, Iterable

import numpy as np

from glmconsult.arrays import Ints, varies_within
from glmconsult.data.column import Column
from glmconsult.data.guessing.names import Hint, hint_in, phrase_of
from glmconsult.data.guessing.order import real_order
from glmconsult.data.guessing.times import has_time_name
from glmconsult.data.table import Table

FEWEST_NAMED, FEWEST_UNNAMED = 4, 8  # units; fewer labels are the levels of a factor
MOST_SETTINGS = 12  # more numbers than this, each in as many rows, are labels
REPEATED = 0.1  # the least share of rows that have another of their unit
MOSTLY_ONE = 0.8  # a label with this share of the rows is a kind, and no unit

INDIVIDUALS = """
    id uid uuid pid sid subject subj sub sbj participant ppt ppn pp part patient pat pt person individual
    indiv respondent resp student pupil child infant baby mother mom mum woman user customer client worker
    employee player athlete driver speaker listener volunteer panelist donor twin usubjid subjid mrn
    animal mouse rat dog cat cow calf pig sheep ewe lamb horse mare goat hen rabbit monkey bird chick fish
    bee tree plant"""
SETS = """
    household hh family couple dyad pair litter dam sire brood nest clutch colony hive herd flock cage
    tank pen pond class classroom school sch teacher college university hospital institution inst clinic
    ward practice doctor physician surgeon nurse therapist provider centre center ctr site lab laboratory
    cluster psu block blk plot field farm transect quadrat station stream lake village community
    neighbou?rhood district county city town country nation state firm company store shop branch team
    batch lot plate machine operator rater judge observer interviewer examiner item stimulus stim word
    sentence study unit sample specimen cask wafer technician location loc env environment
    experiment expt assay curve"""
# Kinds of rows, however many there are, and not units that were sampled.
TRAITS = (
    r"\b(?:sex|gender|race|ethnic\w*|religion|region|marital|status|type|category|kind|treatment|treat|trt|arm"
    r"|condition|cond|dose|colou?r|occupation|occ|job|industry|sector|educ\w*|income|age\w*|season|language"
    r"|diagnosis|reason|cause|method|comments?|notes?|answer|response|outcome|result|social|size|log)\b"
)
SERIAL = r"id|no|nr|num|number|code|name|key|label"
RANKED = [rf"(?:.* )?(?:{'|'.join(words.split())}) ?(?:{SERIAL})?" for words in (INDIVIDUALS, SETS)]
BY_SUFFIX, BY_STRUCTURE = len(RANKED), len(RANKED) + 1


def _rank(name: str) -> int | None:
    """Lower for a likelier name; None for one that rules a unit out."""
    phrase = re.sub(r"^id (?=.)| \d+$", "", phrase_of(name))
    hint = hint_in(name)[0]
    if (
        re.search(TRAITS, phrase)
        or has_time_name(phrase)
        or re.search(r"\b(?:per|of|n|is|has|pct)\b", phrase)
    ):
        return None
    if hint is Hint.IDENTIFIER and phrase.endswith(" id") and not re.fullmatch(RANKED[0], phrase[:-3]):
        return 1 if re.fullmatch(RANKED[1], phrase) else BY_SUFFIX
    for rank, pattern in enumerate(RANKED):
        if re.fullmatch(pattern, phrase):
            return rank
    if hint is Hint.IDENTIFIER:
        return BY_SUFFIX
    return None if hint in (Hint.MEASURE, Hint.COUNT, Hint.RATING, Hint.PLURAL) else BY_STRUCTURE


def has_unit_name(name: str) -> bool:
    return _rank(name) not in (None, BY_STRUCTURE)


def unit_candidates(table: Table, used: Collection[str]) -> list[str]:
    """The unused columns worth reading, the likeliest first. In a large table, the name must tell."""
    limit = BY_STRUCTURE if table.is_small else BY_SUFFIX
    ranks = {name: rank for name in table.names if (rank := _rank(name)) is not None and rank <= limit}
    return sorted((name for name in ranks if name not in used), key=ranks.__getitem__)


def repeating_units(table: Table, used: Collection[str]) -> list[str]:
    """The unused columns that name a unit with several rows, the likeliest first."""
    candidates = unit_candidates(table, used)
    table.load(candidates)
    units = [name for name in candidates if _is_unit(table, table.column(name), used)]
    return [name for name in units if not (table.is_small and _is_a_rank(table, name, used))]


def _is_a_rank(table: Table, name: str, used: Collection[str]) -> bool:
    """Whether it numbers each arm's rows in the order of a measurement, which makes strangers look alike."""
    if (column := table.column(name)).kind != "numbers":
        return False
    for arms in (table.column(each).written.codes for each in used):
        order = np.lexsort([column.values, arms])
        is_next = np.diff(arms[order]) == 0
        if is_next.mean() < 1 - 1 / FEWEST_UNNAMED or (np.diff(column.values[order])[is_next] != 1).any():
            continue
        others = [each for each in table.names if not has_time_name(each)]
        table.load(others)
        for other in (each for each in map(table.column, others) if each.kind == "numbers"):
            steps = np.diff(other.values[order])[is_next]
            # Serial numbers rise too, but without ties. A trait of the subject is the same in every arm.
            if (steps >= 0).all() and 0.2 < np.mean(steps > 0) < 1 and not fixes_any(column, [other]):
                return True
    return False


def _sizes(column: Column) -> Ints:
    """How many rows hold each label; for numbers, from the lowest to the highest."""
    if column.kind == "words" or column.strays:
        return np.array([column.counts[text] for text in column.filled], int)
    values = column.values[~np.isnan(column.values)]
    are_whole = column.kind == "numbers" and np.array_equal(values, np.rint(values))
    return np.unique(values if are_whole else [], return_counts=True)[1]


def _is_unit(table: Table, column: Column, used: Collection[str]) -> bool:
    if not column.is_typed and len(column.written.texts) > (1 - REPEATED / 2) * table.row_count:
        return False  # which saves parsing a million labels that do not repeat
    is_named = _rank(column.name) != BY_STRUCTURE
    sizes = _sizes(column)
    if len(sizes) < (FEWEST_NAMED if is_named else FEWEST_UNNAMED):
        return False
    repeated = sizes[sizes > 1].sum() / sizes.sum()
    are_labels = column.kind == "words" or bool(column.strays) or column.has_leading_zeros
    if repeated < (REPEATED if is_named else 0.8) or sizes.max() > MOSTLY_ONE * sizes.sum():
        return False
    if are_labels and real_order(column.filled):
        return is_named and all(re.fullmatch(r"[A-Za-z_]+\d+", label) for label in column.filled)
    if is_named:
        return are_labels or not _heaps_like_an_amount(sizes)
    if sizes.max() > max(sizes.sum() / 4, 5 * np.median(sizes)):
        return False
    is_balanced = np.mean(sizes == sizes.max()) >= 0.7
    if are_labels:
        are_codes = all(re.fullmatch(r"\D{0,12}\d+\w{0,3}", label) for label in column.filled)
        return bool(is_balanced or are_codes or fixes_any(column, map(table.column, used)))
    # High serial numbers are as common as low ones, as the values of a measured amount are not.
    thirds = [part.mean() for part in np.array_split(sizes, 3)]
    if max(thirds) > 1.5 * min(thirds):
        return False
    low, high = np.nanmin(column.values), np.nanmax(column.values)
    is_serial = high - low < 1.5 * len(sizes) and low in (0, 1) and high >= 2 * FEWEST_UNNAMED
    is_a_plan = is_balanced and (high - low < 1.5 * len(sizes) or len(sizes) > MOST_SETTINGS)
    return bool(is_serial or is_a_plan or fixes_any(column, map(table.column, used)))


def _heaps_like_an_amount(sizes: Ints) -> bool:
    """Years of `school`, or people in a `household`: a few values, of which the ends are rare."""
    return (
        len(sizes) <= 30 and sizes.max() > 0.2 * sizes.sum() and min(sizes[0], sizes[-1]) < sizes.max() / 10
    )


def fixes_any(column: Column, others: Iterable[Column]) -> bool:
    """Whether another column, such as the arm of a trial, varies but is the same in each label's rows."""
    codes, written = column.written.codes, (each.written.codes for each in others)
    return any(np.bincount(own).max() < 0.9 * len(own) and not varies_within(own, codes) for own in written)
