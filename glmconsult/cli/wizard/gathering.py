"""How the rows were gathered: trials, exposure, a survey's design, sampling by the outcome, and groups."""

import re
from collections.abc import Sequence

import numpy as np

from glmconsult.cli.spinner import spinner
from glmconsult.cli.wizard import patterns
from glmconsult.cli.wizard.clues import MOST_VISITS, Clues
from glmconsult.cli.wizard.draft import Draft
from glmconsult.cli.wizard.patterns import first_called, is_called
from glmconsult.cli.wizard.question import Choice, Question
from glmconsult.data.expressions.tree import backticked
from glmconsult.data.guessing.names import Hint, hint_in
from glmconsult.data.guessing.reference import default_non_event
from glmconsult.data.guessing.times import has_time_name
from glmconsult.data.guessing.units import FEWEST_UNNAMED, has_unit_name, repeating_units
from glmconsult.design.implied import filled_share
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
    if column.distinct == 2 and column.scale is not Scale.COUNT:
        # An event in a cohort, of which each member was followed for a time of their own.
        times = (each for each in possible.get("exposure", ()) if clues.columns[each].distinct > MOST_VISITS)
        pattern = patterns.FOLLOW_UP + when(
            is_called(name, patterns.EVENT, patterns.DISEASE), f"|{patterns.DURATION}"
        )
        time = when(np.nanmax(clues.values(name)) == 1, first_called(times, pattern))
        return when(time, "exposure"), time
    if column.scale is not Scale.COUNT and hint_in(name)[0] in (Hint.MEASURE, Hint.RATING):
        return "", ""
    plain = {"trials": patterns.TRIALS, "failures": patterns.FAILURES, "exposure": patterns.EXPOSURE}
    y, is_count = clues.values(name), column.scale is Scale.COUNT
    for role, names in possible.items():
        for size in (each for each in names if role == "trials" or clues.columns[each].distinct > 2):
            is_the_rest = patterns.are_opposites(name, size) or not np.ptp(y + clues.values(size))
            if is_called(size, plain[role]) or (role == "failures" and is_the_rest):
                return role, size
    for size in possible.get("exposure", ()):
        is_extent, is_a_bound = is_called(size, patterns.EXTENT), not (y > clues.values(size)).any()
        if is_extent and any(size in clues.parts_of(name, (size, rate)) for rate in clues.columns):
            return "exposure", size
        is_extent = (is_extent and is_count) or (is_a_bound and is_called(size, patterns.POPULATION))
        are_counts = is_count and clues.columns[size].scale is Scale.COUNT and clues.rows >= 15
        are_counts &= not is_called(size, patterns.BASELINE)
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
    """`fit` finds counts of rows by itself, if their name tells."""
    clues, amounts, others = draft.clues, _amounts(draft), draft.unused()
    if not amounts:
        return
    strata, psu = first_called(others, patterns.STRATA), first_called(others, patterns.PSU)
    vague = first_called(amounts, "weights?|wg?t|w")
    is_borne_out = vague and ((strata and psu) or clues.is_like_weights(vague))
    weights = first_called(amounts, patterns.WEIGHTS) or when(is_borne_out, vague)
    design = listed(draft.label(name) for name in (weights, strata, psu) if name)
    # Where the outcome crosses the other columns as they cross each other, the rows are cells.
    is_hidden = clues.columns[draft.column].scale.has_levels and not first_called(others, patterns.COUNTS)
    wholes = filter(clues.is_whole, amounts if is_hidden and len(others) < MOST_VISITS else ())
    counts = next((name for name in wholes if filled_share(clues.table, name) >= 0.75), None)
    choices = [
        Choice("", "one case"),
        Choice("weights", "one case in a survey", f"by {design}" if weights else "a column holds its weight"),
        Choice("frequency", "several identical cases", f"{counts or 'a column'} counts them"),
    ]
    text, likely = "What does one row stand for?", "weights" if weights else when(counts, "frequency")
    role = draft.ask(Question("A row stands for", text, choices, likely, optional=not likely))
    if role == "frequency":
        _ask_column(draft, role, "the number of cases", clues.choices(amounts), counts)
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
    labels = clues.table.column(name).categories.labels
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
    units = repeating_units(clues.table, draft.used() & clues.columns.keys())

    def seems_a_set(name: str) -> bool:
        """Blocks that each hold every arm; or many labels that keep to one run each, but not by sorting."""
        column, steps = clues.columns[name], np.diff(clues.codes(name))
        is_roman = all(re.fullmatch("[IVX]+", label) for label in column.examples)
        if focus and clues.are_crossed(name, focus):
            return is_roman or (column.distinct > MOST_VISITS and has_time_name(name) and not units)
        is_in_runs = int(np.count_nonzero(steps)) < column.distinct <= clues.rows / 2
        is_sorted = column.scale is not Scale.NOMINAL and int(steps.min() * steps.max()) >= 0
        return is_in_runs and column.distinct >= FEWEST_UNNAMED and not (is_sorted or has_time_name(name))

    labels = (
        name
        for name in names
        if clues.is_whole(name) and not (clues.is_numeric(name) and hint_in(name)[0] is Hint.MEASURE)
    )
    whole = [name for name in (*units, *filter(seems_a_set, labels)) if name in names]
    few = [name for name in draft.unused() if 1 < clues.columns[name].distinct < FEWEST_GROUPS]
    found: list[str] = []
    for name in (*whole, *(n for n in few if has_unit_name(n) and "0" not in clues.columns[n].examples)):
        unit = _within(draft, name, units)
        # A handful of sites that each hold every arm serve better as a predictor.
        is_needed = not clues.describes_rows(name) or (focus and clues.determines(name, focus))
        if unit == name and name in few and not (name in whole and is_needed):
            continue
        # A column that only numbers the combinations of two factors names no unit.
        factors = [
            n
            for n in draft.unused()
            if ":" not in n + focus and not has_unit_name(n) and not clues.determines(n, name)
        ]
        known = [*found, *(f"{focus}:{n}" for n in factors if focus and not has_unit_name(name))]
        if unit and not any(clues.determines(unit, n) and clues.determines(n, unit) for n in known):
            found.append(unit)
    return found


def _within(draft: Draft, name: str, units: Sequence[str]) -> str:
    """Labels that start again in each arm name units only with it, as `diet:rat`, or else single rows."""
    clues = draft.clues
    for outer in sorted(clues.others([name, draft.column]), key=lambda each: -clues.columns[each].distinct):
        is_a_set = outer in units or is_called(outer, patterns.BLOCK)
        # A block holds every arm, and a school every sex.
        is_held_whole = is_called(name, patterns.BLOCK) or (
            is_called(outer, patterns.INBORN) and clues.describes_rows(name)
        )
        is_too_wide = any(clues.determines(unit, outer) for unit in units if unit not in (name, outer))
        if (is_held_whole and not is_a_set) or is_too_wide or has_time_name(outer) or ":" in name + outer:
            continue
        if not ((outer in units and is_called(name, patterns.MEMBER)) or clues.starts_again(name, outer)):
            continue
        nested = f"{outer}:{name}"
        # One subject keeps its sex and age. The outcome tells less, and pairing strangers does no harm.
        traits = (n for n in clues.others([outer]) if is_called(n, patterns.INBORN))
        trait = next((n for n in traits if clues.determines(nested, n)), "")
        if clues.are_strangers(name, outer, trait or draft.column):
            if FEWEST_GROUPS <= clues.codes(nested).max() + 1 < 0.95 * clues.rows:
                return nested
            if trait or is_called(name, patterns.SERIAL):
                return ""
    return name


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
    names = sorted({*names, *likely}, key=lambda n: ([*clues.columns].index(clues.parts(n)[-1]), len(n)))
    choices = [Choice(n, draft.label(n), counted(clues.codes(n).max() + 1, "group")) for n in names]
    ticked = tuple(name for name in names if name in likely)
    question = Question(
        "Rows come in groups by", text, choices, ticked, "several", note, check, optional=not likely
    )
    if groups := draft.ask(question):
        draft.fields |= {"cluster": clues.parts(groups[0])[-1]} if is_weighted else {"group": groups}
        draft.spent.update(clues.parts(name)[-1] for name in groups)
