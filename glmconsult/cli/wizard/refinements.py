"""Questions that a first fit does without. They are asked when the person chooses to change them."""

import shlex
from collections.abc import Callable, Sequence
from importlib.util import find_spec
from typing import Any

from glmconsult.cli.options import Options, parse_fit_arguments
from glmconsult.cli.wizard.draft import Draft
from glmconsult.cli.wizard.patterns import DOSE, is_called
from glmconsult.cli.wizard.question import Choice, Question
from glmconsult.design.variables import Factor
from glmconsult.errors import UsageError
from glmconsult.models.cells import fitting_cells
from glmconsult.spec import Scale, Spec

ZEROS = [
    Choice("", "like any other value"),
    Choice("hurdle", "as a hurdle", "whether any, and how much if any"),
    Choice("inflated", "as inflated", "some rows can never have any"),
]
IMPUTATIONS = [
    Choice(0, "leave those rows out"),
    Choice(20, "impute them", "20 times, from the other columns"),
]
REPAIRS = [Choice(False, "repair the model"), Choice(True, "fit it as asked", "and only warn")]
METHODS = [
    Choice(Spec.method, "classical", "confidence intervals and p values"),
    Choice("bayes", "Bayesian", "credible intervals, from weak priors"),
]
SHARES = [Choice(share, f"{share:.0%}") for share in (Spec.confidence, 0.8, 0.9, 0.99)]
LENGTHS = [
    Choice(Spec.detail, "normal"),
    Choice("brief", "brief", "the translation table and failed checks"),
    Choice("full", "full", "every table, sentence and check"),
]


def _options_in(text: str) -> Options:
    try:
        return parse_fit_arguments(shlex.split(text))
    except ValueError:
        raise UsageError("A quotation is not closed.") from None


def _typed(draft: Draft, topic: str, text: str, note: str, check: Callable[[str], object]) -> str:
    return draft.ask(Question(topic, text, (), "", "text", note, check, optional=True))


def ask_other_options(draft: Draft) -> Options:
    text = "Which other options of glmconsult fit should apply?"
    note = "Such as --sheet 2024, --skip-rows 2, --missing age=999 or --step age=10."
    return _options_in(_typed(draft, "Other options", text, note, lambda typed: _options_in(typed).reading()))


def ask_rows(draft: Draft) -> None:
    def check(typed: str) -> None:
        draft.check(where=(typed,) * bool(typed))

    note = "Give a condition, such as age >= 18, or nothing for all of them."
    if condition := _typed(draft, "Condition on rows", "Which rows should be used?", note, check):
        draft.add(where=(condition,))


def _setting(draft: Draft, field: str, topic: str, text: str, choices: Sequence[Choice]) -> None:
    """The first choice, or none of several, leaves the field as it is."""
    if not choices:
        return
    several = getattr(Spec, field) == ()
    usual = () if several else choices[0].value

    def check(answer: Any) -> None:
        if answer != usual:
            draft.spec(**{field: answer})

    question = Question(
        topic, text, choices, usual, "several" if several else "one", check=check, optional=True
    )
    if (answer := draft.ask(question)) != usual:
        draft.add(**{field: answer})


def ask_about_the_fit(draft: Draft) -> None:
    sample = draft.sample()
    scale = sample.outcome.scale
    groups = [name for name in draft.fields.get("group", ()) if draft.clues.parts(name)]
    columns = {Choice(name, draft.label(name)): each for name, each in sample.predictors.items()}
    metrics = [choice for choice, each in columns.items() if not isinstance(each, Factor)]
    factors = [
        choice for choice, each in columns.items() if isinstance(each, Factor) and len(each.labels) > 2
    ]
    slopes = [
        Choice(f"{x.value}:{group}", f"{x.label} by {draft.label(group)}")
        for group in groups
        for x in columns
    ]

    if amounts := [c for c, each in columns.items() if not isinstance(each, Factor) and each.range[0] > 0]:
        varied = (c.value for c in amounts if c.value == draft.focus or is_called(c.value, DOSE))
        text, doses = (
            "Which predictors should be taken per doubling?",
            tuple(filter(draft.clues.doubles, varied)),
        )
        draft.logged = draft.ask(Question("Per doubling", text, amounts, doses, "several", optional=True))
    _setting(draft, "curve", "Curves", "Which predictors may follow a curve, not a line?", metrics)
    _setting(draft, "slope", "Slopes", "Which slopes may differ from group to group?", slopes)
    cells = fitting_cells(scale, None, None, bool(sample.spec.trials))
    if len(cells) > 1:
        choices = [Choice(cell, cell.name, f"for {cell.use}") for cell in cells]
        cell = draft.ask(Question("Model", "Which variation of the model?", choices, cells[0], optional=True))
        if cell != cells[0]:
            draft.add(pdf=cell.pdf, link=cell.link)
    if not scale.has_levels and not sample.spec.trials and sample.outcome.values.min() == 0:
        kinds = ZEROS if scale is Scale.COUNT else ZEROS[:2]
        zeros = draft.ask(Question("Zeros", "How should the zeros be modelled?", kinds, "", optional=True))
        draft.fields |= {"zeros": zeros} if zeros else {}
    if groups and (scale is Scale.NOMINAL or "zeros" in draft.fields):
        # These models take no group terms. Clustered errors allow for the widest grouping.
        widest = draft.clues.parts(min(groups, key=lambda name: draft.clues.codes(name).max()))[-1]
        draft.fields |= {"group": (), "slope": (), "cluster": widest}
    if any(draft.clues.columns[name].missing for name in draft.used() if name in draft.clues.columns):
        _setting(draft, "impute", "Missing values", "What should be done about missing values?", IMPUTATIONS)
    if find_spec("nutpie"):
        _setting(draft, "method", "Estimation", "How should the model be estimated?", METHODS)
    _setting(draft, "as_asked", "If a check fails", "What should be done when a check fails?", REPAIRS)
    text = "For which predictors should every pair of levels be compared?"
    _setting(draft, "pairwise", "Pairwise comparisons", text, factors)
    _setting(draft, "confidence", "Intervals", "At what level should the intervals be?", SHARES)
    _setting(draft, "detail", "Length of the report", "How much should the report say?", LENGTHS)
