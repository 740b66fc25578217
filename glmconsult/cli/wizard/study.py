"""Which other predictors and interactions suit the study. A suggestion must be safe to accept unread."""

import math
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import combinations, filterfalse

import numpy as np

from glmconsult.cli.wizard import patterns
from glmconsult.cli.wizard.clues import MOST_FACTOR_LEVELS
from glmconsult.cli.wizard.draft import Draft
from glmconsult.cli.wizard.patterns import BACKGROUND, BASELINE, BLOCK, INBORN, TREATMENT, is_called
from glmconsult.data.guessing.reference import is_control
from glmconsult.data.guessing.times import is_time
from glmconsult.data.guessing.units import has_unit_name
from glmconsult.spec import Scale

NO_PREDICTORS = (patterns.COUNTS, patterns.WEIGHTS, patterns.STRATA, patterns.PSU, patterns.SEVERAL_ANSWERS)
OUTCOMES = (patterns.CONSEQUENCE, patterns.EVENT, patterns.EXPOSURE)
MOST_SUGGESTED = 12
MOST_SEARCHED = 30  # columns, for two that cross
ROWS_A_COEFFICIENT = 8
REVERSED, HIDDEN = -0.5, 1.1  # shares of a relation that are left when a column is held equal
TWINS = 0.85, 0.95  # shares of variance, above which a column repeats the outcome, and the focus
MOST_SETTINGS = 5  # of a number that an experiment varied, for each to be a level


class Study:
    """The unused columns, sorted by the part that they may play beside the focus."""

    def __init__(self, draft: Draft) -> None:
        self.clues = clues = draft.clues
        self.outcome, self.fields = draft.column, draft.fields
        self.focus = draft.focus if draft.focus in clues.columns else ""
        self.ends = list(filter(None, (self.outcome, self.focus)))
        self.sizes = [self.fields[role] for role in ("trials", "exposure") if role in self.fields]
        self.units = [*draft.fields.get("group", ()), *filter(None, [draft.fields.get("cluster")])]
        self.is_tallied = (
            bool(patterns.first_called(draft.unused(), patterns.COUNTS)) or "frequency" in draft.fields
        )
        self.baseline = clues.baseline_of(draft.column)
        other_outcomes = set(clues.measured_alike(draft.column)) - {self.baseline}
        self.candidates = [
            name for name in draft.unused() if self._may_predict(name) and name not in other_outcomes
        ]
        self.visit = next(
            (name for name in (self.focus, *self.candidates) if name and self._is_a_visit(name)), ""
        )
        self.few = [name for name in self.candidates if clues.columns[name].distinct <= MOST_FACTOR_LEVELS]
        self.factors = [] if self.is_tallied else self._crossed()
        self.in_doubt: list[str] = []  # ticked or not, they may be results of the focus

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
        clues, pairs = self.clues, combinations(self.few[:MOST_SEARCHED], 2)
        first = self.focus or next((one for one, other in pairs if clues.are_crossed(one, other)), "")
        if not first or (clues.columns[first].distinct > MOST_FACTOR_LEVELS and clues.is_numeric(first)):
            return []
        others = [name for name in self.few if name != first and clues.are_crossed(first, name)]
        return [first, *others] if others else []

    def _is_planned(self, name: str) -> bool:
        if name == self.baseline:  # by its number alone, it may be the first visit after the treatment
            return is_called(name, BASELINE) or not self._is_a_step(name)
        is_given_to_all = any(self.clues.are_crossed(unit, name) for unit in self.units)
        return is_given_to_all or name in (*self.factors, self.visit)

    def _came_first(self, name: str) -> bool:
        """Whether the plan or the name shows that it cannot be a result of the focus."""
        # Someone's sex or race can bear on their upbringing.
        earlier = (INBORN,) if is_called(self.focus, INBORN) else (INBORN, patterns.UPBRINGING)
        is_background = is_called(name, *earlier) and not is_called(name, patterns.CONSEQUENCE)
        return (
            is_background
            or is_called(name, BASELINE, "dose")
            or self._is_a_block(name)
            or self._is_planned(name)
        )

    def _is_a_block(self, name: str) -> bool:
        """Such as a centre or a study, of which there are too few to be groups."""
        column = self.clues.columns[name]
        is_a_set = has_unit_name(name) and column.scale is Scale.NOMINAL
        return name in self.few and (is_a_set or is_called(name, BLOCK))

    @cached_property
    def _is_experiment(self) -> bool:
        """Then any other measurement may be an outcome. Arms look drawn by lot if they were alike before."""
        clues, focus = self.clues, self.focus
        if self.is_tallied or not focus:
            return bool(self.factors)
        if self.factors or clues.has_equal_groups(focus):
            return not self.sizes  # the cells of a table of totals are even too
        labels = clues.table.column(focus).levels().labels if clues.columns[focus].scale.has_levels else ()
        if not ((has_a_control := any(map(is_control, labels))) or is_called(focus, TREATMENT)):
            return False
        # With nothing known to be earlier, a column that hides or reverses the relation speaks against a lot.
        earlier = list(filter(self._came_first, self.candidates))
        uneven = (n for n in earlier or self.candidates[:MOST_SEARCHED] if clues.go_together(n, self.focus))
        return all(not earlier and (has_a_control or self._is_a_step(name)) for name in uneven)

    def _may_be_a_result(self, name: str) -> bool:
        """Data cannot tell a step from a confounder, so it is taken for one only if it also seems later."""
        clues, place = self.clues, [*self.clues.columns].index
        is_measured = clues.is_numeric(name) and clues.columns[name].distinct > 4
        # Where a table runs from causes to outcomes, what follows one outcome is mostly another.
        is_last = self.focus and place(self.focus) < place(self.outcome) >= len(clues.columns) // 2
        if is_last and place(name) > place(self.outcome) and not is_called(name, *BACKGROUND):
            return is_measured or self._is_a_step(name)
        if is_measured and is_called(self.focus, INBORN, patterns.KIND) and not is_called(name, *BACKGROUND):
            return self._is_a_step(name) or clues.overlap(name, self.outcome) > TWINS[0] / 4
        return self._is_a_step(name) and (
            self._is_experiment
            or clues.has_equal_groups(self.focus, 2)
            or (is_called(self.focus, *BACKGROUND[:2]) and is_called(name, *BACKGROUND))
        )

    def _is_a_step(self, name: str) -> bool:
        """A step on the way takes part of the relation away, and seldom hides or reverses it."""
        if not self.focus or not self.clues.go_together(name, self.focus):
            return False
        return REVERSED < self.clues.share_left(self.outcome, self.focus, name) < HIDDEN

    def _is_harmless(self, name: str) -> bool:
        """It reads plainly, and nothing marks it as a time stamp or a further outcome."""
        clues, column = self.clues, self.clues.columns[name]
        if column.problem or len(clues.measured_alike(name)) > 3:
            return False
        # What changes from visit to visit may follow from the arm that a unit is in.
        if self.visit and self._is_fixed(self.focus) and not self._is_fixed(name):
            return False
        if is_time(clues.table, name):
            is_calendar = clues.is_numeric(name) and is_called(name, patterns.CALENDAR)
            return is_calendar and self._shift(name) > HIDDEN - 1
        return not (self._is_a_twin(name) or is_called(name, *OUTCOMES))

    def _is_a_twin(self, name: str) -> bool:
        """Whether it seems to measure the outcome, or the focus, over again."""
        clues, outcome = self.clues, self.outcome
        short, long = sorted((name.casefold(), outcome.casefold()), key=len)
        are_events = clues.columns[name].distinct == clues.columns[outcome].distinct == 2
        if (len(short) > 3 and short in long) or (are_events and clues.is_set_by(outcome, name)):
            return True
        if clues.columns[name].scale is clues.columns[outcome].scale is Scale.COUNT:
            return "trials" in self.fields or clues.overlap(name, outcome) > TWINS[0] / 2
        # Where everything grows with size, as the totals of states do, closeness tells nothing.
        is_telling = not self.focus or clues.overlap(self.focus, outcome) < TWINS[0] ** 2
        return is_telling and any(
            clues.overlap(name, end) > most for end, most in zip(self.ends, TWINS, strict=False)
        )

    def _with_few_gaps(self, names: Sequence[str]) -> Iterator[str]:
        """Together they may cost a tenth of the rows."""
        lost = np.zeros(self.clues.rows, bool)
        for name in names:
            if (more := lost | (self.clues.codes(name) < 0)).mean() <= 0.1:
                lost = more
                yield name

    def _without_copies(self, names: Sequence[str]) -> list[str]:
        """A factor of the plan may part the outcome's values cleanly, and still be no copy of it."""
        clues, kept = self.clues, [self.focus] if self.focus else []
        for name in names[: 2 * MOST_SUGGESTED]:
            others = kept if name in self.factors else [self.outcome, *kept]
            is_new = not (any(clues.is_a_copy(name, other) for other in others) or clues.parts_of(name, kept))
            kept += [name] * is_new
        return [name for name in kept if name != self.focus]

    def _size(self, *names: str) -> int:
        """In coefficients."""
        columns = map(self.clues.columns.__getitem__, names)
        return sum(column.distinct - 1 if column.scale.has_levels else 1 for column in columns)

    def _room(self) -> float:
        """How many coefficients the rows bear. An event tells only as much as its rarer value is common."""
        if self.is_tallied or self.sizes:
            return self.clues.rows / 2
        codes = self.clues.codes(self.outcome)
        sizes = np.bincount(codes[codes >= 0])
        return max((2 * sizes.min() if len(sizes) == 2 else sizes.sum()) / ROWS_A_COEFFICIENT, 1)

    def _shift(self, name: str) -> float:
        """By what share the relation moves when a column that goes with both its ends is held equal."""
        is_linked = self.focus and all(self.clues.go_together(name, end) for end in self.ends)
        return abs(self.clues.share_left(self.outcome, self.focus, name) - 1) if is_linked else 0

    def _worth(self, name: str) -> tuple[float, float]:
        """Against bias first, and then for precision."""
        return self._shift(name) / self._size(name), self.clues.overlap(name, self.outcome) / self._size(name)

    def predictors(self) -> list[str]:
        """All that do no harm, as far as the rows bear them. Of many, only those that are called for."""
        named = (*BACKGROUND, TREATMENT, BLOCK)
        first = sorted(filter(self._came_first, self.candidates), key=lambda name: name != self.visit)
        others = [n for n in self.candidates if is_called(n, *named) or not self._is_experiment]
        others = [name for name in others if name not in first][:MOST_SEARCHED]
        terms = [name for name in (*self.ends, *self.sizes, *first, *others) if name in self.clues.columns]
        parts = [name for end in self.ends for name in self.clues.parts_of(end, terms)]
        others = [name for name in others if name not in parts and self._is_harmless(name)]
        self.in_doubt = list(filter(self._is_a_step, others))
        others = sorted(filterfalse(self._may_be_a_result, others), key=self._shift, reverse=True)
        kept, room = self._without_copies([*first, *self._with_few_gaps(others)]), self._room()
        needed = (*self.factors, self.visit, self.baseline, patterns.first_called(kept, BASELINE))
        if len(kept) > MOST_SUGGESTED:
            kept = [n for n in kept if n in first or is_called(n, *named) or self._shift(n) > HIDDEN - 1]
        spare = sorted((name for name in kept if name not in needed), key=self._worth, reverse=True)
        while spare and (self._size(*kept) > room or len(kept) > MOST_SUGGESTED):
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
            elif name != self.visit and not has_levels:
                if self._is_a_block(name):
                    scales[name] = Scale.NOMINAL
                elif (has_few and name in self.factors) or self._has_a_control(name):
                    scales[name] = Scale.ORDINAL
        return scales

    def _has_a_control(self, name: str) -> bool:
        """Whether it is a replicated series of doses from 0, which has no place on their log scale."""
        clues = self.clues
        is_replicated = clues.columns[name].distinct <= clues.rows / 2
        return (
            is_called(name, patterns.DOSE)
            and is_replicated
            and 0 in clues.values(name)
            and clues.doubles(name)
        )

    def _factorial(self, predictors: Sequence[str]) -> list[tuple[str, str]]:
        """Of the factors that were varied, not merely balanced, if each combination of them is replicated."""
        varied = [n for n in self.factors if n in predictors and not self._is_a_block(n)]
        if len(varied) > 2:
            varied = [name for name in varied if name == self.focus or not is_called(name, *BACKGROUND)]
        cells = math.prod(self.clues.columns[name].distinct for name in varied)
        are_totals = "trials" in self.fields and len(predictors) > len(self.factors)
        if self.clues.rows < 1.5 * cells or are_totals or "exposure" in self.fields:
            return []
        return [pair for pair in combinations(varied, 2) if len(varied) <= 3 or self.focus in pair]

    def interactions(self, predictors: Sequence[str]) -> set[frozenset[str]]:
        """Those of a factorial experiment, and each arm's course over time."""
        clues, pairs = self.clues, self._factorial(predictors)
        arm = (
            self.focus if self.focus not in ("", self.visit) else patterns.first_called(predictors, TREATMENT)
        )
        if arm and clues.columns[arm].scale.has_levels:
            # In a crossover of one row a period, a subject's arm is tied to the period.
            visits = (
                clues.columns[self.visit].distinct if self.visit and is_time(clues.table, self.visit) else 0
            )
            is_followed = all(0 < 1.5 * visits * (clues.codes(u).max() + 1) < clues.rows for u in self.units)
            pairs += [(arm, self.visit)] if is_followed or self._is_fixed(arm) else []
            pairs += [(arm, clues.occasion)] if "stack" in self.fields else []
        return set(map(frozenset, pairs))
