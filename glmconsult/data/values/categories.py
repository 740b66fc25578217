"""A column read as levels: which texts are one level, which are missing, and in what order they come."""

import math
import re
from collections.abc import Sequence

from glmconsult.data.cleaning.missing import is_non_answer, missing_note, with_count
from glmconsult.data.cleaning.spelling import slips
from glmconsult.data.guessing.order import natural_order, only_numbered, real_order
from glmconsult.data.limits import MAX_LEVELS
from glmconsult.data.values.kinds import Parsed
from glmconsult.data.values.levels import Levels, recoded
from glmconsult.numerals import listed
from glmconsult.shells import quoted
from glmconsult.spec import Scale

IDENTIFIERS_FROM = 10 * MAX_LEVELS
# 12.0 is 12, but 12.000 may be twelve thousand, and 1.10 is not 1.1.
EMPTY_DECIMALS = re.compile(r"(?<=\d)(?:[.,]00?|\.0{4,})$")


def _number_labels(column: Parsed, named: Sequence[str]) -> dict[str, str]:
    kept = {*column.filled, *(column.counts.keys() & named) - column.declared_missing}
    if column.kind == "dates" or column.cells.order:
        return {text: text for text in kept} | column.new_texts
    return {text: EMPTY_DECIMALS.sub("", text) for text in kept} | column.new_texts


def _slips(column: Parsed, named: Sequence[str]) -> tuple[dict[str, str], dict[str, str]]:
    if column.cells.order or column.reading.literal or len(column.counts) > IDENTIFIERS_FROM:
        return {}, {}
    return slips({text: column.counts[text] for text in column.words(named)}, named)


def doubtful_spellings(column: Parsed, named: Sequence[str]) -> dict[str, str]:
    return {text: usual for text, usual in sorted(_slips(column, ())[1].items()) if text not in named}


def _word_labels(column: Parsed, named: Sequence[str], notes: list[str]) -> dict[str, str]:
    words, (merged, _) = column.words(named), _slips(column, named)
    if merged:
        changes = [f"{with_count(old, column.counts[old])} as {merged[old]!r}" for old in sorted(merged)]
        notes.append(f"In {column.name!r}, spellings were merged by reading {listed(changes)}.")
    if "NA" in words and "NA" not in named:
        notes.append(f"In {column.name!r}, 'NA' is a level. If it stands for missing, add --missing NA.")
    return {text: merged.get(text, text) for text in words}


def _non_answers(column: Parsed, labels: set[str]) -> set[str]:
    """The labels such as "Don't know", where the others make a scale on which they have no place."""
    if not (found := set(filter(is_non_answer, labels))) or len(rest := sorted(labels - found)) < 2:
        return set()
    # "Not sure" can be the middle of a scale, as it is between yes and no.
    if len(found) == 1 and (order := real_order(sorted(labels))) and order[len(order) // 2] in found:
        return set()
    found -= {label for label in found if len(rest) == 2 and label.casefold().endswith("sure")}
    is_scale = real_order(rest) and not only_numbered(rest)
    has_numbers = column.is_typed and not column.cells.codes.keys() >= set(rest)
    return found if is_scale or has_numbers or column.cells.declared == Scale.ORDINAL else set()


def _by_value(column: Parsed, labels: Sequence[str]) -> tuple[list[str], bool]:
    value_of = {
        text: value
        for text, value in zip(column.filled, column.read.values.tolist(), strict=True)
        if text not in column.new_texts and text not in column.cells.codes
    }
    value = {label: value_of[label] if label in value_of else column.number_of(label) for label in labels}
    numbers = sorted((label for label in labels if not math.isnan(value[label])), key=value.__getitem__)
    rest = [label for label in labels if math.isnan(value[label])]
    return numbers + rest, not rest and not (column.kind == "dates" and column.read.ambiguous)


def _in_order(column: Parsed, present: set[str], notes: list[str]) -> tuple[list[str], bool]:
    """The labels in their real order and True, or else in a natural order and False."""
    labels, cells = sorted(present), column.cells
    listing = [label for label in dict.fromkeys(map(str.strip, cells.order)) if label in present]
    if len(listing) < len(labels):
        listing = []
    declared = cells.declared == Scale.ORDINAL or column.is_typed
    if listing and declared and (listing != labels or column.is_typed):
        return listing, True
    if column.kind in ("numbers", "dates"):
        return _by_value(column, labels)
    if real := real_order(labels, column.name):
        # pandas sorts categories by the alphabet unless it is told their order.
        if declared and listing not in ([], real):
            notes.append(
                f"The categories of {column.name!r} were moved from alphabetical order to their real one."
            )
        return real, True
    if listing and (declared or listing != labels):
        return listing, declared
    return natural_order(labels), False


def _identifiers(column: Parsed, named: Sequence[str]) -> Levels:
    """Far past the limit on levels a column can only name groups, which need no order."""
    labels = sorted(column.words(named))
    marks = {text: column.counts[text] for text in column.counts.keys() - labels}
    codes = recoded(column.written.codes, column.texts, labels)
    return Levels(
        codes, tuple(labels), False, (*column.notes, *missing_note(column.name, marks)), column.name
    )


def read_levels(column: Parsed, named: Sequence[str], nominal: bool) -> Levels:
    if len(column.counts) > IDENTIFIERS_FROM:
        return _identifiers(column, named)
    notes = list(column.notes)
    numeric = column.kind in ("numbers", "dates")
    label = _number_labels(column, named) if numeric else _word_labels(column, named, notes)
    marks = {text: column.counts[text] for text in column.counts.keys() - label.keys()}
    assumed = not numeric and not column.declared_missing.issuperset(marks)
    way_out = " To keep such a value as a level, name it in --levels or --reference." if assumed else ""
    notes += [note + way_out for note in missing_note(column.name, marks)]
    present = set(label.values())
    if not (nominal or column.reading.literal) and (aside := _non_answers(column, present).difference(named)):
        present -= aside
        found = listed(
            with_count(each, sum(column.counts[text] for text in label if label[text] == each))
            for each in sorted(aside)
        )
        keep = quoted(f"{column.name}=nominal")
        notes.append(
            f"In {column.name!r}, {found} gave no answer and counted as missing. "
            f"--scale {keep} keeps every label."
        )
    labels, ordered = _in_order(column, present, notes)
    codes = recoded(column.written.codes, [label.get(text) for text in column.texts], labels)
    return Levels(codes, tuple(labels), ordered, tuple(notes), column.name)
