"""The other predictors, and their interactions."""

from collections.abc import Collection, Sequence
from itertools import combinations

from glmconsult.cli.spinner import spinner
from glmconsult.cli.wizard.draft import Draft
from glmconsult.cli.wizard.question import Choice, Question
from glmconsult.cli.wizard.study import Study
from glmconsult.numerals import listed, when

MOST_TO_PAIR = 60


def _ask_columns(draft: Draft, study: Study, suggested: Collection[str]) -> None:
    clues, others = draft.clues, draft.unused()
    lead = draft.label(draft.focus or draft.fields["predicted"])
    topic, text = "Predictors", f"Which columns might help to predict {lead}?"
    if draft.focus:
        topic, text = "Adjusted for", "Which other columns should be held equal?"
    note = f"Leave out any that may be a result of {lead}."
    if doubtful := listed(map(draft.label, study.in_doubt), 5):
        note = f"{lead} goes with {doubtful}. Tick what came before it, and untick what results from it."
    choices, ticked = clues.choices(others), tuple(name for name in others if name in suggested)
    question = Question(topic, text, choices, ticked, "several", note, lambda x: clues.check_usable(*x))
    draft.add(predictors=draft.ask(question))


def _ask_interactions(draft: Draft, study: Study, predictors: Sequence[str]) -> None:
    pairs, likely = list(combinations(predictors, 2)), study.interactions(predictors)
    planned = tuple(pair for pair in pairs if frozenset(pair) in likely)
    text = "Might the part that one predictor plays depend on another?"
    choices = [Choice(pair, " with ".join(map(draft.label, pair))) for pair in pairs]
    note = "A drug may suit the young better than the old." + when(
        planned, " The design crosses those ticked."
    )
    question = Question("Interactions", text, choices, planned, "several", note, optional=not planned)
    draft.fields["interactions"] = draft.ask(question)


def ask_predictors(draft: Draft) -> None:
    with spinner("Looking at the design"):
        study = Study(draft)
        suggested = study.predictors()
    if draft.unused():
        _ask_columns(draft, study, suggested)
    predictors = [*filter(None, [draft.focus]), *draft.fields.get("predictors", ())]
    draft.add(scales=study.scales(predictors))
    if 2 <= len(predictors) <= MOST_TO_PAIR:
        _ask_interactions(draft, study, predictors)
