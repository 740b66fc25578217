"""What one coefficient compares: which values, in which rows, and how large the comparison is."""

import math
from collections.abc import Mapping, Sequence
from functools import cached_property

from glmconsult.estimands.reader import Reader
from glmconsult.narrate.words import Move
from glmconsult.report import Estimate


class Contrast:
    def __init__(self, reader: Reader, place: int, equation: int) -> None:
        self.reader, self.place, self.equation = reader, place, equation
        self.column, self.category = reader.coding.columns[place], reader.words.focus(equation)
        self.link = reader.link_estimates[place][equation]
        self.moves = reader.moves.of(self.column)
        self.given = reader.moves.condition(self.column.term) if place else {}
        self.step = math.prod(move.step for move in self.moves)
        self.is_curved = any(reader.moves.is_curved(move.column) for move in self.moves)
        self.has_others = reader.has_others(*self.column.term.columns, *self.given)

    @cached_property
    def size(self) -> Estimate:
        """On the response scale. The terms of a curve move together, so there it is more than this one's."""
        if self.is_curved:
            return self.size_of(self.moves, self.given)
        return self.reader.as_compared(self.link, self.step)

    def size_of(self, moves: Sequence[Move], given: Mapping[str, float]) -> Estimate:
        inference = self.reader.inference
        linear = inference.of_columns(self.reader.moves.contrast(moves, given))[self.equation]
        return self.reader.as_compared(inference.estimates(linear, "difference")[0])

    @property
    def kind(self) -> str:
        vocabulary = self.reader.vocabulary
        if len(self.moves) == 1:
            return vocabulary.kind
        return "ratio of ratios" if vocabulary.is_ratio else "difference of differences"

    @property
    def per(self) -> str | None:
        steps = [move.per for move in self.moves if move.per]
        if len(steps) < 2:
            return "".join(steps) or None
        if set(steps) == {"per unit"}:
            return "per unit of each"
        return f"per {' × '.join(step.removeprefix('per ') for step in steps)}"

    @property
    def condition(self) -> str:
        return f"where {self.reader.moves.flagged(self.given)}" if self.given else ""

    @property
    def scope(self) -> list[str]:
        """Which rows the comparison is between, as clauses that open a sentence."""
        model, clauses = self.reader.model, [self.condition] if self.given else []
        if model.spec.group:
            group = self.reader.words.name(model.spec.group)
            varies = any(map(model.rows.varies_within_groups, self.column.term.columns))
            clauses.append(
                f"within one {group}" if varies else f"between otherwise similar groups of {group}"
            )
        return [*clauses, "other predictors equal"] if self.has_others else clauses
