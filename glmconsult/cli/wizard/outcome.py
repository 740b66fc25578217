"""The person's question: what is predicted, and from which predictor above all."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from glmconsult.cli.options import Options
from glmconsult.cli.wizard.draft import Draft
from glmconsult.cli.wizard.patterns import OUTCOME, TREATMENT, first_called
from glmconsult.cli.wizard.question import Choice, Question
from glmconsult.command import level_list
from glmconsult.data.expressions.scoring import scores_of
from glmconsult.data.expressions.tree import backticked
from glmconsult.errors import UsageError
from glmconsult.numerals import exact, listed, when
from glmconsult.spec import Scale

MOST_ITEMS = 60  # more are genes or pixels, and not one scale


def ask_predicted(draft: Draft, suggested: Options) -> None:
    clues = draft.clues
    plain = list(filter(clues.describes_rows, clues.columns))
    text = "Which column do you want to predict or explain?"
    likely = suggested.one("predicted") or first_called(plain, OUTCOME) or next(reversed(plain), None)
    question = Question(
        "Predicted column", text, clues.choices(clues.columns), likely, check=clues.check_usable
    )
    draft.column = draft.fields["predicted"] = draft.ask(question)
    if draft.column == suggested.one("predicted"):
        draft.add(scales=suggested.spec(clues.table.names).scales)


def ask_focus(draft: Draft) -> None:
    clues, others = draft.clues, draft.unused()
    text = f"Which predictor of {clues.short[draft.column]} is your question about?"
    choices = [Choice("", "no single one", "or no predictor at all"), *clues.choices(others)]
    likely, note = first_called(filter(clues.describes_rows, others), TREATMENT), "The report leads with it."
    question = Question("The question is about", text, choices, likely, note=note, check=clues.check_usable)
    if others and (focus := draft.ask(question)):
        draft.add(focus=(focus,))


def _at_least_two(chosen: Sequence[str]) -> None:
    if len(chosen) < 2:
        raise UsageError("Choose two or more.")


def _average(draft: Draft, items: Sequence[str]) -> None:
    clues = draft.clues
    text = "Which items are worded the opposite way, and should be reversed?"
    likely, note = clues.against_the_rest(items), "Any that run against the others are ticked."
    turned = draft.ask(Question("Reversed items", text, clues.choices(items), likely, "several", note))

    def term(item: str) -> str:
        if item not in turned:
            return backticked(item)
        is_numeric = clues.is_numeric(item)
        scores = (
            [*map(clues.values, items)] if is_numeric else [*scores_of(clues.table, item, items).values()]
        )
        return f"{exact(float(np.nanmin(scores) + np.nanmax(scores)))} - {backticked(item)}"

    draft.define("predicted", "average", f"mean({', '.join(map(term, items))})", items)


def _stem(names: Sequence[str]) -> str:
    """Of bdi.2m and bdi.3m, bdi."""
    starts = {re.split(r"[\W\d_]", name)[0] for name in names}
    return stem if len(starts) == 1 and len(stem := starts.pop()) > 1 and "[" not in names[0] else "value"


def _likely_form(draft: Draft, visits: Sequence[str]) -> str:
    clues = draft.clues
    if not draft.focus and not any(map(clues.describes_rows, clues.others(visits))):
        return "change" if len(visits) == 2 else "stack"  # the visits themselves are the question
    # Those who dropped out still count, through their earlier visits.
    lost = [clues.columns[name].missing for name in (draft.column, *visits[1:])]
    return when(lost[0] - min(lost) > clues.rows / 5, "stack")


def ask_about_siblings(draft: Draft) -> None:
    """Where the predicted column is one of several alike: itself, a change, an average, or all of them."""
    clues, name, label = draft.clues, draft.column, draft.label
    alike, baseline = clues.measured_alike(name), clues.baseline_of(name)
    if len(alike) < 2 or draft.focus in alike or clues.columns[name].scale is Scale.NOMINAL:
        return
    later = name if name != baseline else next(each for each in reversed(alike) if each != name)
    choices = [
        Choice("", f"{label(name)} itself"),
        *([Choice("change", "the change", f"{label(later)} minus {label(baseline)}")] if baseline else []),
        Choice("stack", "all of them side by side", "as repeated measurements, so that dropouts count too"),
        Choice("average", "their average", "as the items of one scale"),
    ]
    text = f"{listed(map(label, alike), 3)} are measured alike. What should be explained?"
    likely = _likely_form(draft, alike) if baseline else ""
    form = draft.ask(Question("What is explained", text, choices, likely, optional=len(alike) > MOST_ITEMS))
    if form == "change":
        draft.define(
            "predicted", "change", f"{backticked(later)} - {backticked(baseline)}", [later, baseline]
        )
    elif form:
        # Arms are compared at the visits after the baseline, which is held equal.
        is_a_trial = draft.focus and name != baseline and len(alike) > 2
        together = tuple(each for each in alike if not (is_a_trial and each == baseline))
        text, choices = "Which of them belong together?", clues.choices(alike)
        question = Question("Taken together", text, choices, together, "several", check=_at_least_two)
        together = draft.ask(replace(question, optional=len(alike) == 2))
        if form == "average":
            _average(draft, together)
        else:
            draft.define("predicted", _stem(together), level_list(together), together, stack=True)
            draft.add(**{"predictors" if draft.focus else "focus": (clues.occasion,)})
