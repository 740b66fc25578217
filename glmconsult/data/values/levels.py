"""A column read as categories."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import count, repeat

import numpy as np

from glmconsult.arrays import Ints, looked_up
from glmconsult.data.values.amounts import amount
from glmconsult.data.values.cells import code_type
from glmconsult.errors import UsageError, suggest
from glmconsult.names import loosely


@dataclass(frozen=True)
class Levels:
    codes: Ints  # an index into labels for each row, or -1 for missing
    labels: tuple[str, ...]
    ordered: bool = False  # whether the labels run from low to high, and are not merely listed
    notes: Sequence[str] = ()
    name: str = ""  # the column's

    def matches(self, label: str) -> list[int]:
        """The level with this label; failing that, those that differ only in case or in a number's form."""
        if label in self.labels:
            return [self.labels.index(label)]
        key, value = loosely(label), amount(label.strip())
        alike = [index for index, each in enumerate(self.labels) if loosely(each) == key]
        return alike or [index for index, each in enumerate(self.labels) if amount(each) == value]

    def index(self, label: str) -> int:
        if len(found := self.matches(label)) != 1:
            column = repr(self.name) if self.name else "The column"
            near = [self.labels[index] for index in found] or self.labels
            raise UsageError(f"{column} has no level {label!r}.", suggest(label, near))
        return found[0]

    def among(self, known: Sequence[str], ordered: bool) -> "Levels":
        """With every `known` level, held or not, in its place. Any other comes last and leaves no order."""
        own = (self.labels[found[0]] if len(found := self.matches(each)) == 1 else each for each in known)
        labels = tuple(dict.fromkeys([*own, *self.labels]))
        codes = recoded(self.codes, self.labels, labels)
        return replace(self, codes=codes, labels=labels, ordered=ordered and len(labels) <= len(known))


def recoded(codes: Ints, old: Sequence[str | None], labels: Sequence[str]) -> Ints:
    """Codes into `old` as codes into `labels`. Whatever is not among the labels becomes missing."""
    place: Mapping[str | None, int] = dict(zip(labels, count()))
    return looked_up(np.array([*map(place.get, old, repeat(-1)), -1], code_type(len(labels))), codes)
