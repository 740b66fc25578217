"""`--merge`: several levels as one."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import groupby

from glmconsult.data.values.levels import Levels, renamed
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
        notes.append(f"In {levels.name!r}, {listed(members)} {verb} {new!r}.")
    # Joining levels that are not neighbours leaves no order.
    neighbours = len(list(groupby(names))) == len(set(names))
    return replace(renamed(levels, names), ordered=levels.ordered and neighbours, notes=tuple(notes))
