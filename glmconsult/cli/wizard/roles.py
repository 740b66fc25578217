"""Questions about columns that are neither predicted nor predictors: trials, exposure, weights and groups."""

from functools import partial

from glmconsult.cli.wizard import suggestions
from glmconsult.cli.wizard.draft import Draft, column_choices
from glmconsult.cli.wizard.question import Choice, Question
from glmconsult.data.guessing.overview import ColumnSummary
from glmconsult.errors import DataError
from glmconsult.numerals import counted
from glmconsult.spec import Scale


def _numeric(draft: Draft) -> list[ColumnSummary]:
    return [
        column
        for column in draft.unused()
        if not column.identifier and draft.table.column(column.name).kind == "numbers"
    ]


def ask_trials_or_exposure(draft: Draft) -> None:
    name, columns = draft.fields["predicted"], _numeric(draft)
    if draft.fields["scales"][name] is not Scale.COUNT or not columns:
        return
    likely = {
        role: draft.suggested.one(role) or suggestions.first_called(pattern, columns)
        for role, pattern in (("trials", suggestions.TRIALS), ("exposure", suggestions.EXPOSURE))
    }
    role = draft.ask(
        Question(
            "Kind of count",
            f"What kind of count is {name}?",
            [
                Choice("", "a plain count", "every row covers the same time or size"),
                Choice("trials", "successes out of trials", "such as 8 seeds out of 20"),
                Choice("exposure", "a count over an exposure", "such as falls in 30 days, or in 90"),
            ],
            default=next((role for role, column in likely.items() if column), ""),
            note="Trials and exposure come from another column.",
        )
    )
    if role:
        holds = "the number of trials" if role == "trials" else "the time, area or population counted over"
        draft.fields[role] = draft.ask(
            Question(
                role.capitalize(),
                f"Which column holds {holds}?",
                column_choices(columns),
                default=likely[role],
                check=partial(_check_trials, draft) if role == "trials" else bool,
            )
        )


def _check_trials(draft: Draft, trials: str) -> None:
    name = draft.fields["predicted"]
    successes, most = (draft.table.column(each).numbers().values[draft.kept] for each in (name, trials))
    if over := int((successes > most).sum()):
        raise DataError(
            f"{name!r} is larger than {trials!r} in {counted(over, 'row')}.",
            "Successes cannot exceed trials.",
        )


def ask_weights(draft: Draft) -> None:
    if not (columns := _numeric(draft)):
        return
    likely = {
        "frequency": suggestions.first_called(suggestions.FREQUENCY, columns),
        "weights": suggestions.first_called(suggestions.SAMPLING_WEIGHT, columns),
    }
    hint = likely["weights"] or likely["frequency"]
    role = draft.ask(
        Question(
            "A row stands for",
            "What does one row stand for?",
            [
                Choice("", "one case"),
                Choice("frequency", "several identical cases", "a column counts them"),
                Choice("weights", "one case in a survey", "a column holds its sampling weight"),
            ],
            default="weights" if likely["weights"] else "frequency" if _is_a_tally(draft, hint) else "",
            note=f"The column {hint} suggests that rows may not count equally." if hint else "",
            optional=not hint,
        )
    )
    if role:
        holds = "counts the cases" if role == "frequency" else "holds the sampling weights"
        draft.fields[role] = draft.ask(
            Question(
                role.capitalize(), f"Which column {holds}?", column_choices(columns), default=likely[role]
            )
        )


def _is_a_tally(draft: Draft, name: str | None) -> bool:
    """A table of counts has nothing but categories beside its count."""
    others = (column.scale for column in draft.columns.values() if column.name != name)
    return name is not None and all(scale and scale.has_levels for scale in others)


def ask_groups(draft: Draft) -> None:
    rows = draft.table.row_count
    labelled = (
        each for each in draft.unused() if each.scale.has_levels or suggestions.looks_like_a_unit(each)
    )
    repeating = [column for column in labelled if suggestions.repeats(column, rows)]
    likely = [column for column in repeating if suggestions.may_group(column, rows)]
    if not repeating:
        return
    choices = [
        Choice(each.name, f"yes, by {each.name}", f"{counted(each.distinct, 'group')}")
        for each in (*likely, *(each for each in repeating if each not in likely))
    ]
    group = draft.ask(
        Question(
            "Repeated rows",
            "Are rows repeated measurements of the same people, places or things?",
            [Choice("", "no, each row stands alone"), *choices],
            default=next((each.name for each in likely if suggestions.looks_like_a_unit(each)), ""),
            note="Rows from the same person are alike. Ignoring that gives intervals of the wrong width.",
            optional=not likely,
        )
    )
    if group:
        # Clustered errors serve where group intercepts are not offered.
        nominal = draft.fields["scales"][draft.fields["predicted"]] is Scale.NOMINAL
        draft.fields["cluster" if nominal or "weights" in draft.fields else "group"] = group
