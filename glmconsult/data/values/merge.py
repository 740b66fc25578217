"""`--merge`: several levels as one, or a number in place of others."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import groupby
from math import isfinite

from glmconsult.data.column import Column
from glmconsult.data.values.amounts import amount
from glmconsult.data.values.cells import cell_text
from glmconsult.data.values.levels import Levels, recoded
from glmconsult.errors import UsageError
from glmconsult.numerals import listed


def merge_levels(levels: Levels, merges: Mapping[str, Sequence[str]]) -> Levels:
    """Each new level takes the place of its first member, and a note states each merge."""
    target: dict[int, str] = {}
    for new, old in merges.items():
        if not new.strip() or not old:
            raise UsageError("--merge needs a new name and the levels to join.", "Write COLUMN:NEW=a,b.")
        for index in map(levels.index, old):
            if target.setdefault(index, new) != new:
                raise UsageError(
                    f"--merge puts {levels.labels[index]!r} into both {target[index]!r} and {new!r}.",
                    "Name each level once.",
                )
    names = [target.get(index, label) for index, label in enumerate(levels.labels)]
    notes = list(levels.notes)
    for new in merges:
        members = [repr(label) for label, name in zip(levels.labels, names, strict=True) if name == new]
        verb = "were merged into" if len(members) > 1 else "was renamed"
        if members != [repr(new)]:
            notes.append(f"In {levels.name!r}, {listed(members)} {verb} {new!r}.")
    # Joining levels that are not neighbours leaves no order.
    labels = tuple(dict.fromkeys(names))
    ordered = levels.ordered and len(list(groupby(names))) == len(labels)
    return Levels(recoded(levels.codes, names, labels), labels, ordered, tuple(notes), levels.name)


def _named(column: Column) -> list[str]:
    return [*column.listed, *(old for olds in column.merges.values() for old in olds)]


def merged_levels(column: Column, named: Sequence[str] = (), nominal: bool = False) -> Levels:
    """A member that no row holds is passed over, since new rows need not hold them all."""
    levels = column.levels([*named, *_named(column)], nominal)
    held = {new: list(filter(levels.matches, olds)) for new, olds in column.merges.items()}
    return merge_levels(levels, {new: olds for new, olds in held.items() if olds}) if held else levels


def given_order(column: Column) -> Sequence[str]:
    """That of --levels, unless it only repeats part of the known one, as a repeat command's does."""
    if not column.listed:
        return ()
    levels = merged_levels(column)
    places = list(map(levels.matches, column.listed))
    return () if levels.ordered and all(places) and places == sorted(places) else column.listed


def settled_levels(column: Column, named: Sequence[str] = (), nominal: bool = False) -> Levels:
    """The levels after --merge. It stops where they are in doubt."""
    as_numbers = not nominal and not column.cells.order
    column.table.settle(column.name, [*named, *_named(column)], as_numbers=as_numbers, as_levels=True)
    return merged_levels(column, named, nominal)


def requested_levels(column: Column, named: Sequence[str] = (), nominal: bool = False) -> Levels:
    """The settled levels, in the order of --levels."""
    levels, order = settled_levels(column, named, nominal), given_order(column)
    return levels.among(order, ordered=True) if order else levels


def with_merges(column: Column, merges: Mapping[str, Sequence[str]], scale: str | None) -> Column:
    """Where a column holds numbers and the new name is one, a merge recodes it and it stays numbers."""
    numbers = {new: olds for new, olds in merges.items() if isfinite(amount(new))}
    olds = [old for each in numbers.values() for old in each]
    has_only_labels = column.cells.order and column.cells.codes.keys() >= set(column.cells.order)
    is_amount = olds and (scale in ("metric", "count") or (column.kind == "numbers" and not has_only_labels))
    if not is_amount or len(set(olds)) < len(olds):
        return replace(column, merges=merges)
    # Only the text shows which missing mark a cell held.
    cells = replace(column.cells, values=None) if column.cells.marks.keys() & olds else column.cells
    recodes = {old: cell_text(amount(new)) for new, each in numbers.items() for old in each}
    others = {new: each for new, each in merges.items() if new not in numbers}
    return replace(column, cells=cells, recodes=recodes, merges=others)
