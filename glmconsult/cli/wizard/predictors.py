"""The other predictors, and their interactions."""

from itertools import combinations

from glmconsult.cli.spinner import spinner
from glmconsult.cli.wizard.draft import Draft
from glmconsult.cli.wizard.layout import Layout
from glmconsult.cli.wizard.outcome import check_usable
from glmconsult.cli.wizard.question import Choice, Question
from glmconsult.numerals import listed

MOST_TO_PAIR = 60


def ask_predictors(draft: Draft) -> None:
    clues, others = draft.clues, draft.unused()
    with spinner("Looking at the design"):
        layout = Layout(draft)
        suggested = tuple(sorted(layout.predictors(), key=others.index))
    topic, text = (
        "Predictors",
        f"Which columns might help to predict {draft.label(draft.fields['predicted'])}?",
    )
    if draft.focus:
        topic, text = "Adjusted for", "Which other columns should be held equal?"
    if others:
        first = draft.label(draft.focus or draft.fields["predicted"])
        note = f"Leave out any that may be a result of {first}."
        if layout.in_doubt:
            doubtful = listed(map(draft.label, layout.in_doubt))
            note = (
                f"{first} goes with {doubtful}. Tick what came before it, and leave out what results from it."
            )
        question = Question(
            topic,
            text,
            clues.choices(others),
            suggested,
            "several",
            note,
            lambda names: check_usable(clues, *names),
        )
        draft.add(predictors=draft.ask(question))
    predictors = [*filter(None, [draft.focus]), *draft.fields.get("predictors", ())]
    draft.add(scales=layout.scales(predictors))
    if not 2 <= len(predictors) <= MOST_TO_PAIR:
        return
    pairs, likely = list(combinations(predictors, 2)), layout.interactions(predictors)
    planned = tuple(pair for pair in pairs if frozenset(pair) in likely)
    draft.fields["interactions"] = draft.ask(
        Question(
            "Interactions",
            "Might the part that one predictor plays depend on another?",
            [Choice(pair, " with ".join(map(draft.label, pair))) for pair in pairs],
            planned,
            "several",
            "A drug may suit the young better than the old."
            + " The design crosses those ticked." * bool(planned),
            optional=not planned,
        )
    )
