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


def recoded_column(column: Column, merges: Mapping[str, Sequence[str]], scale: str | None) -> Column:
    """Where a column holds numbers and the new name is one, a merge recodes it and it stays numbers."""
    numbers = {new: olds for new, olds in merges.items() if isfinite(amount(new))}
    olds = [old for each in numbers.values() for old in each]
    if not olds or len(set(olds)) < len(olds):
        return column
    has_only_labels = column.cells.order and column.cells.codes.keys() >= set(column.cells.order)
    is_amount = scale in ("metric", "count") or (column.kind == "numbers" and not has_only_labels)
    if not is_amount:
        return column
    # Only the text shows which missing mark a cell held.
    cells = replace(column.cells, values=None) if column.cells.marks.keys() & olds else column.cells
    recodes = {old: cell_text(amount(new)) for new, each in numbers.items() for old in each}
    return replace(column, cells=cells, recodes=recodes, recoded=frozenset(numbers))
