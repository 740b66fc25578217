"""Which other predictors and interactions suit the study. A suggestion must be safe to accept unread."""

import math
from collections.abc import Sequence
from functools import cached_property
from itertools import combinations

import numpy as np

from glmconsult.cli.wizard import patterns
from glmconsult.cli.wizard.draft import Draft
from glmconsult.cli.wizard.patterns import BACKGROUND, BASELINE, BLOCK, TREATMENT, first_called, is_called
from glmconsult.data.guessing.times import is_time
from glmconsult.spec import Scale

NO_PREDICTORS = (patterns.COUNTS, patterns.WEIGHTS, patterns.STRATA, patterns.PSU, patterns.SEVERAL_ANSWERS)
MOST_SUGGESTED = 8
MOST_SEARCHED = 30  # columns, for two that cross
ROWS_A_COEFFICIENT = 8
REVERSED, HIDDEN = -0.5, 1.1  # shares of a relation that are left when a column is held equal
MOST_SETTINGS = 5  # of a number that an experiment varied, for each to be a level


class Study:
    """The unused columns, sorted by the part that they may play beside the focus."""

    def __init__(self, draft: Draft) -> None:
        self.clues = clues = draft.clues
        self.outcome, self.fields = draft.column, draft.fields
        self.focus = draft.focus if draft.focus in clues.columns else ""
        self.units = [*draft.fields.get("group", ()), *filter(None, [draft.fields.get("cluster")])]
        self.is_tallied = bool(first_called(draft.unused(), patterns.COUNTS)) or "frequency" in draft.fields
        self.baseline = clues.baseline_of(draft.column)
        other_outcomes = set(clues.measured_alike(draft.column)) - {self.baseline}
        self.candidates = [
            name for name in draft.unused() if self._may_predict(name) and name not in other_outcomes
        ]
        self.visit = next(
            (name for name in (self.focus, *self.candidates) if name and self._is_a_visit(name)), ""
        )
        self.factors = [] if self.is_tallied else self._crossed()
        self.in_doubt: list[str] = []  # left out only because they may be results of the focus

    def _may_predict(self, name: str) -> bool:
        clues, sets = self.clues, self.fields.get("matched")
        is_filled = clues.columns[name].missing <= clues.rows / 4
        is_matched_on = sets and clues.determines(sets, name)
        # A dose, or one ingredient of the treatment, is part of the focus.
        is_part = is_called(self.focus, TREATMENT) and clues.is_set_by(name, self.focus)
        is_ruled_out = is_called(name, *NO_PREDICTORS) or is_matched_on or is_part
        return is_filled and clues.describes_rows(name) and not is_ruled_out

    def _is_fixed(self, name: str) -> bool:
        return bool(name) and any(self.clues.determines(unit, name) for unit in self.units)

    def _is_a_visit(self, name: str) -> bool:
        varies = any(not self.clues.determines(unit, name) for unit in self.units)
        return varies and (is_time(self.clues.table, name) or is_called(name, "age"))

    def _crossed(self) -> list[str]:
        """The factors of a planned experiment. Without a focus, any two that cross start the list."""
        clues = self.clues
        few = [name for name in self.candidates if clues.columns[name].distinct <= MOST_SUGGESTED]
        pairs = (pair for pair in combinations(few[:MOST_SEARCHED], 2) if clues.are_crossed(*pair))
        first = self.focus or next(pairs, ("",))[0]
        others = [name for name in few if first and name != first and clues.are_crossed(first, name)]
        return [first, *others] if others else []

    def _is_planned(self, name: str) -> bool:
        return name in (*self.factors, self.visit, self.baseline)

    def _came_first(self, name: str) -> bool:
        """Whether the plan or the name shows that it cannot be a result of the focus."""
        if self._is_planned(name) or is_called(name, BASELINE, BLOCK):
            return True
        # A treatment can change someone's circumstances, and their sex or race their upbringing too.
        stages = (BACKGROUND[0], f"{BACKGROUND[1]}|{TREATMENT}", ".*")
        last = next(stage for stage, pattern in enumerate(stages) if is_called(self.focus, pattern))
        return is_called(name, *BACKGROUND[: last + 1]) and not is_called(name, patterns.CONSEQUENCE)

    @cached_property
    def _is_experiment(self) -> bool:
        """Then any other measurement may be an outcome. Arms look drawn by lot if they were alike before."""
        if self.factors or self.is_tallied or not self.focus:
            return bool(self.factors)
        if not is_called(self.focus, TREATMENT):
            return self.clues.has_equal_groups(self.focus)
        # With nothing known to be earlier, a column that hides or reverses the relation speaks against a lot.
        witnesses = list(filter(self._came_first, self.candidates)) or self.candidates[:MOST_SEARCHED]
        uneven = (name for name in witnesses if self.clues.go_together(name, self.focus))
        return self.clues.has_equal_groups(self.focus) or all(map(self._may_be_a_result, uneven))

    def _may_be_a_result(self, name: str) -> bool:
        """A step on the way takes part of the relation away, and seldom hides or reverses it."""
        if not self.focus or self._came_first(name) or not self.clues.go_together(name, self.focus):
            return False
        return REVERSED < self.clues.share_left(self.outcome, self.focus, name) < HIDDEN

    def _is_harmless(self, name: str) -> bool:
        """It reads plainly, costs few rows, and nothing marks it as a time stamp or a further outcome."""
        clues, column = self.clues, self.clues.columns[name]
        if column.problem or column.missing > clues.rows / 10:
            return False
        # What changes from visit to visit may follow from the arm that a unit is in.
        if self.visit and self._is_fixed(self.focus) and not self._is_fixed(name):
            return False
        return not (is_time(clues.table, name) or is_called(name, patterns.CONSEQUENCE, patterns.EXPOSURE))

    def _without_copies(self, names: Sequence[str]) -> list[str]:
        """A factor of the plan may part the outcome's values cleanly, and still be no copy of it."""
        kept = [self.focus] if self.focus else []
        for name in names[: 2 * MOST_SUGGESTED]:
            others = kept if name in self.factors else [self.outcome, *kept]
            kept += [] if any(self.clues.is_a_copy(name, other) for other in others) else [name]
        return [name for name in kept if name != self.focus]

    def _without_results(self, names: Sequence[str]) -> list[str]:
        self.in_doubt = list(filter(self._may_be_a_result, names))
        return [name for name in names if name not in self.in_doubt]

    def _size(self, *names: str) -> int:
        """In coefficients."""
        columns = map(self.clues.columns.__getitem__, names)
        return sum(column.distinct - 1 if column.scale.has_levels else 1 for column in columns)

    def _room(self) -> float:
        """How many coefficients the rows bear. An event tells only as much as its rarer value is common."""
        if self.is_tallied or "trials" in self.fields:
            return self.clues.rows / 2
        codes = self.clues.codes(self.outcome)
        sizes = np.bincount(codes[codes >= 0])
        return max((2 * sizes.min() if len(sizes) == 2 else sizes.sum()) / ROWS_A_COEFFICIENT, 1)

    def predictors(self) -> list[str]:
        """All that do no harm, if the rows bear them; else those that the plan or their names call for."""
        named = (*BACKGROUND, TREATMENT, BLOCK, BASELINE)
        essential = [
            name
            for name in self.candidates
            if self._came_first(name) or (is_called(name, *named) and self._is_harmless(name))
        ]
        room = self._room()
        if not self._is_experiment:
            harmless = [name for name in self.candidates if name not in essential and self._is_harmless(name)]
            kept = self._without_copies([*essential, *harmless])
            if len(kept) <= MOST_SUGGESTED and self._size(*kept) <= room:
                return self._without_results(kept)
        kept = self._without_results(self._without_copies(essential))
        needed = (*self.factors, self.visit, self.baseline, first_called(kept, BASELINE))
        spare = sorted((name for name in kept if name not in needed), key=self._size)
        while spare and self._size(*kept) > room:
            kept.remove(spare.pop())
        return kept

    def scales(self, predictors: Sequence[str]) -> dict[str, Scale]:
        """Numbered blocks, and a few settings of a dose, are levels of the plan and need lie on no line."""
        scales: dict[str, Scale] = {}
        for name in filter(self.clues.columns.__contains__, predictors):
            column = self.clues.columns[name]
            has_levels, has_few = column.scale.has_levels, column.distinct <= MOST_SETTINGS
            if name == self.visit and has_levels and not has_few and self.clues.is_numeric(name):
                scales[name] = Scale.METRIC
            elif name != self.visit and name in self.factors and not has_levels:
                if is_called(name, BLOCK):
                    scales[name] = Scale.NOMINAL
                elif has_few:
                    scales[name] = Scale.ORDINAL
        return scales

    def _factorial(self, predictors: Sequence[str]) -> list[tuple[str, str]]:
        """Of the factors that were varied, not merely balanced, if each combination of them is replicated."""
        varied = [n for n in self.factors if n in predictors and (n == self.focus or not is_called(n, BLOCK))]
        if len(varied) > 2:
            varied = [name for name in varied if name == self.focus or not is_called(name, *BACKGROUND)]
        cells = math.prod(self.clues.columns[name].distinct for name in varied)
        if self.clues.rows < 1.5 * cells or "exposure" in self.fields:
            return []
        return [pair for pair in combinations(varied, 2) if len(varied) <= 3 or self.focus in pair]

    def interactions(self, predictors: Sequence[str]) -> set[frozenset[str]]:
        """Those of a factorial experiment, and each arm's course over time."""
        clues, pairs = self.clues, self._factorial(predictors)
        arm = self.focus if self.focus not in ("", self.visit) else first_called(predictors, TREATMENT)
        if arm and clues.columns[arm].scale.has_levels:
            pairs += [(arm, self.visit)] if self._is_fixed(arm) else []
            pairs += [(arm, clues.occasion)] if "stack" in self.fields else []
        return set(map(frozenset, pairs))
