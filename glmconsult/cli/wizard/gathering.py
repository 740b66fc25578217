"""How the rows were gathered: trials, exposure, a survey's design, sampling by the outcome, and groups."""

import re
from collections.abc import Sequence

import numpy as np

from glmconsult.cli.spinner import spinner
from glmconsult.cli.wizard import patterns
from glmconsult.cli.wizard.clues import Clues
from glmconsult.cli.wizard.draft import Draft
from glmconsult.cli.wizard.patterns import first_called, is_called
from glmconsult.cli.wizard.question import Choice, Question
from glmconsult.data.expressions.tree import backticked
from glmconsult.data.guessing.names import Hint, hint_in
from glmconsult.data.guessing.reference import default_non_event
from glmconsult.data.guessing.units import repeating_units
from glmconsult.errors import DataError
from glmconsult.numerals import counted, listed, when
from glmconsult.spec import Scale

FEWEST_GROUPS, MOST_GROUPINGS = 5, 3
# Each with its label, an example, and what its column holds.
KINDS_OF_COUNT = {
    "trials": ("successes out of trials", "such as 8 seeds out of 20", "the number of trials"),
    "failures": ("successes beside failures", "such as 8 dead and 12 alive", "the failures"),
    "exposure": ("a count over an exposure", "such as falls in 30 days", "the time or size counted over"),
}


def _ask_column(draft: Draft, role: str, holds: str, choices: Sequence[Choice], likely: str | None) -> None:
    """A likely answer was shown in the question before, and is not asked for again."""
    text = f"Which column holds {holds}?"
    if name := draft.ask(Question(role.capitalize(), text, choices, likely, optional=likely is not None)):
        draft.fields[role] = name


def _amounts(draft: Draft) -> list[str]:
    clues = draft.clues
    return [name for name in draft.unused() if clues.is_numeric(name) and not (clues.values(name) < 0).any()]


def _possible_sizes(clues: Clues, name: str, amounts: Sequence[str]) -> dict[str, list[str]]:
    """The columns that each kind of count could use. Shares can only be shares of trials."""
    y, wholes = clues.values(name), list(filter(clues.is_whole, amounts))
    trials = [each for each in wholes if not (y > clues.values(each)).any()]
    if not clues.is_whole(name):
        return {"trials": trials} if np.nanmax(y) <= 1 else {}
    exposures = [each for each in amounts if not ((clues.values(each) == 0) & (y > 0)).any()]
    return {"trials": trials, "failures": wholes, "exposure": exposures}


def _likely_size(clues: Clues, name: str, possible: dict[str, list[str]]) -> tuple[str, str]:
    """The kind of count and its column: by a plain name, or else by a weak name that the counts bear out."""
    column = clues.columns[name]
    if column.scale is not Scale.COUNT and (
        column.distinct == 2 or hint_in(name)[0] in (Hint.MEASURE, Hint.RATING)
    ):
        return "", ""
    plain = {"trials": patterns.TRIALS, "failures": patterns.FAILURES, "exposure": patterns.EXPOSURE}
    for role, names in possible.items():
        if found := first_called(
            (n for n in names if role == "trials" or clues.columns[n].distinct > 2), plain[role]
        ):
            return role, found
    y, is_count = clues.values(name), column.scale is Scale.COUNT
    for size in possible.get("exposure", ()):
        is_extent, is_a_bound = is_called(size, patterns.EXTENT), not (y > clues.values(size)).any()
        if is_extent and clues.holds_the_rate(name, size):
            return "exposure", size
        is_extent = (is_extent and is_count) or (is_a_bound and is_called(size, patterns.POPULATION))
        are_counts = is_count and clues.columns[size].scale is Scale.COUNT and clues.rows >= 15
        is_trials = are_counts and size in possible.get("trials", ()) and (2 * y > clues.values(size)).any()
        if (is_extent or is_trials) and clues.scales_with(name, size) and not clues.has_equal_groups(size):
            return "exposure" if is_extent else "trials", size
    return "", ""


def ask_trials_or_exposure(draft: Draft) -> None:
    clues, name = draft.clues, draft.column
    if draft.spent or not clues.is_numeric(name) or (clues.values(name) < 0).any():
        return
    possible = {role: names for role, names in _possible_sizes(clues, name, _amounts(draft)).items() if names}
    if not possible:
        return
    likely, column = _likely_size(clues, name, possible)
    choices = [
        Choice(role, label, f"in the column {draft.label(column)}" if role == likely else example)
        for role, (label, example, _) in KINDS_OF_COUNT.items()
        if role in possible
    ]
    text = f"Is {draft.label(name)} counted out of, or over, another column?"
    plain = Choice("", "no", "every row covers the same time or size")
    if role := draft.ask(Question("Kind of count", text, [plain, *choices], likely, optional=not likely)):
        holds = KINDS_OF_COUNT[role][2]
        _ask_column(draft, role, holds, clues.choices(possible[role]), column if role == likely else None)
        if failures := draft.fields.pop("failures", None):
            draft.define("trials", "total", f"{backticked(name)} + {backticked(failures)}", [failures])
        if clues.is_whole(name) and clues.columns[name].scale is not Scale.COUNT:
            draft.add(scales={name: Scale.COUNT})


def ask_weights(draft: Draft) -> None:
    """`fit` finds a table of counts by itself."""
    clues, amounts, others = draft.clues, _amounts(draft), draft.unused()
    if not amounts:
        return
    strata, psu = first_called(others, patterns.STRATA), first_called(others, patterns.PSU)
    weights = first_called(amounts, patterns.WEIGHTS + when(strata and psu, "|weights?|wt|w"))
    design = listed(draft.label(name) for name in (weights, strata, psu) if name)
    choices = [
        Choice("", "one case"),
        Choice("weights", "one case in a survey", f"by {design}" if weights else "a column holds its weight"),
        Choice("frequency", "several identical cases", "a column counts them"),
    ]
    text, likely = "What does one row stand for?", when(weights, "weights")
    role = draft.ask(Question("A row stands for", text, choices, likely, optional=not likely))
    if role == "frequency":
        _ask_column(draft, role, "the number of cases", clues.choices(amounts), None)
    elif role == "weights":
        _ask_column(draft, role, "the sampling weights", clues.choices(amounts), weights or None)
        for part, holds, named in (("strata", "the strata", strata), ("cluster", "the sampling units", psu)):
            choices = [Choice("", "none"), *clues.choices(draft.unused())]
            _ask_column(draft, part, holds, choices, named if weights else None)


def _repeating(draft: Draft) -> list[str]:
    return [name for name in draft.unused() if 3 <= draft.clues.columns[name].distinct < draft.clues.rows]


def ask_case_control(draft: Draft) -> None:
    clues, name = draft.clues, draft.column
    if clues.columns[name].distinct != 2 or draft.spent or draft.fields.keys() & {"weights", *KINDS_OF_COUNT}:
        return
    labels = clues.table.column(name).levels().labels
    with spinner("Looking for matched sets"):
        sets = next((each for each in _repeating(draft) if clues.once_a_set(name, each)), None)
    is_implied = {label.casefold().removesuffix("s") for label in labels} == {"case", "control"}
    likely = "matched" if sets else when(is_implied or is_called(name, patterns.CASE), "case_control")
    choices = [
        *([] if is_implied else [Choice("", "regardless of it", "as in a trial, a cohort or a survey")]),
        Choice("case_control", "as cases and controls", "so only odds ratios mean anything"),
        Choice("matched", "as matched sets", f"each {draft.label(sets)} holds one case" if sets else ""),
    ]
    text = f"Were the rows chosen by their value of {draft.label(name)}?"
    design = draft.ask(Question("Rows were chosen", text, choices, likely, optional=not likely))
    if design == "case_control":
        draft.add(case_control=True)
    elif design:
        _ask_column(draft, design, "the matched sets", clues.choices(draft.unused()), sets)
        # The case is the value that each set holds once, however it is coded.
        if clues.once_a_set(name, draft.fields[design]) == [labels.index(default_non_event(labels))]:
            draft.add(references={name: next(each for each in labels if each != default_non_event(labels))})


def _likely_groups(draft: Draft, names: Sequence[str]) -> list[str]:
    clues = draft.clues
    focus = draft.focus if draft.focus in clues.columns else ""

    def is_a_numbered_block(name: str) -> bool:
        is_roman = all(re.fullmatch("[IVX]+", label) for label in clues.columns[name].examples)
        return is_roman and clues.are_crossed(name, focus or name)

    found: list[str] = []
    units = repeating_units(clues.table, draft.used() & clues.columns.keys())
    for name in (*units, *filter(is_a_numbered_block, names)):
        # A handful of sites that each hold every arm serve better as a predictor.
        is_few = clues.columns[name].distinct < FEWEST_GROUPS and not (
            focus and clues.determines(name, focus)
        )
        is_twin = any(clues.determines(name, other) and clues.determines(other, name) for other in found)
        found += [name] if name in names and not (is_few or is_twin) else []
    return [name for name in found if not any(clues.counts_rows_in(name, other) for other in found)]


def ask_groups(draft: Draft) -> None:
    clues, names, is_weighted = draft.clues, _repeating(draft), "weights" in draft.fields
    if not names or draft.fields.keys() & {"cluster", "strata", "matched"}:
        return
    with spinner("Looking for groups"):
        likely = _likely_groups(draft, names)[: 1 if is_weighted else MOST_GROUPINGS]

    def check(chosen: Sequence[str]) -> None:
        if is_weighted and len(chosen) > 1:
            raise DataError("With sampling weights, rows can be grouped in one way only.", "Tick the widest.")

    text = "Do several rows come from the same person, place or thing?"
    note = "Such rows are alike, and the intervals must allow for it. Tick what names them."
    choices = [Choice(n, draft.label(n), counted(clues.columns[n].distinct, "group")) for n in names]
    ticked = tuple(sorted(likely, key=names.index))
    question = Question(
        "Rows come in groups by", text, choices, ticked, "several", note, check, optional=not likely
    )
    if groups := draft.ask(question):
        draft.fields |= {"cluster": groups[0]} if is_weighted else {"group": groups}
