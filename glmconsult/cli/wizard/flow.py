"""The consultant's questions, in order. Each is asked only when it applies."""

from functools import partial
from itertools import combinations

from glmconsult.cli.wizard import refinements, roles, suggestions
from glmconsult.cli.wizard.draft import Draft, column_choices
from glmconsult.cli.wizard.question import Choice, Question
from glmconsult.cli.wizard.variables import ask_about
from glmconsult.data.limits import MAX_LEVELS
from glmconsult.errors import DataError
from glmconsult.numerals import counted
from glmconsult.spec import Spec

FEW_PREDICTORS = 6  # with more, one question replaces a question for each
MOST_TO_PAIR = 60


def _check_usable(draft: Draft, *names: str) -> None:
    for column in (draft.columns[name] for name in names):
        if column.distinct < 2:
            held = "only one value" if column.distinct else "no values"
            raise DataError(f"{column.name!r} has {held}.", "Choose another column.")
        if draft.table.column(column.name).kind == "words" and (
            column.identifier or column.distinct > MAX_LEVELS
        ):
            raise DataError(
                f"{column.name!r} has {counted(column.distinct, 'different value')}, so it names rows "
                "and does not describe them.",
                "Leave it out.",
            )


def _ask_predicted(draft: Draft) -> None:
    columns = draft.unused()
    draft.fields["predicted"] = draft.ask(
        Question(
            "Predicted column",
            "Which column do you want to predict or explain?",
            column_choices(columns),
            default=draft.suggested.one("predicted") or suggestions.predicted(columns, draft.table.row_count),
            check=partial(_check_usable, draft),
        )
    )


def _ask_predictors(draft: Draft) -> None:
    name, columns = draft.fields["predicted"], draft.unused()
    if not columns:
        return
    of_sample = tuple(each for each in draft.suggested.all("predictor") if each != name)
    chosen = draft.fields["predictors"] = draft.ask(
        Question(
            "Predictors",
            f"Which columns might help to predict {name}?",
            column_choices(columns),
            default=of_sample or suggestions.predictors(columns, draft.table.row_count),
            kind="several",
            nothing="none",
            check=lambda names: _check_usable(draft, *names),
        )
    )
    reviewed = chosen
    if len(chosen) > FEW_PREDICTORS:
        reviewed = draft.ask(
            Question(
                "Predictors to review",
                "Is the scale wrong for any of these, or do you want to set its reference?",
                column_choices([draft.columns[each] for each in chosen]),
                default=(),
                kind="several",
                nothing="none",
            )
        )
    for predictor in chosen:
        ask_about(draft, predictor, optional=predictor not in reviewed)


def _ask_interactions(draft: Draft) -> None:
    predictors = draft.fields.get("predictors", ())
    if 2 <= len(predictors) <= MOST_TO_PAIR:
        draft.fields["interactions"] = draft.ask(
            Question(
                "Interactions",
                "Might the part that one predictor plays depend on another?",
                [Choice(pair, " with ".join(pair)) for pair in combinations(predictors, 2)],
                default=(),
                kind="several",
                nothing="none",
                note="A drug may suit the young better than the old. If unsure, keep none.",
                optional=len(predictors) > FEW_PREDICTORS,
            )
        )


def consultation(draft: Draft) -> Spec:
    refinements.ask_rows(draft)
    _ask_predicted(draft)
    ask_about(draft, draft.fields["predicted"])
    roles.ask_trials_or_exposure(draft)
    roles.ask_weights(draft)
    _ask_predictors(draft)
    _ask_interactions(draft)
    roles.ask_groups(draft)
    refinements.ask_about_the_fit(draft)
    return draft.spec()
