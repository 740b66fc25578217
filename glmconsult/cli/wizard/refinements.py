"""Questions that a first fit does without. They are asked when the person chooses to change them."""

from importlib.util import find_spec

from glmconsult.cli.wizard.draft import Draft
from glmconsult.cli.wizard.question import Choice, Question, named
from glmconsult.data.expressions.where import parse_where
from glmconsult.errors import DataError
from glmconsult.models.cells import fitting_cells
from glmconsult.spec import Spec


def ask_rows(draft: Draft) -> None:
    def check(condition: str) -> None:
        if condition and not parse_where(condition, draft.table).holds(draft.table).any():
            raise DataError(f"No row meets {condition!r}.")

    condition = draft.ask(
        Question(
            "Rows to use",
            "Which rows should be used?",
            default="",
            kind="text",
            note="Give a condition, such as age >= 18.",
            nothing="all",
            check=check,
            optional=True,
        )
    )
    if condition:
        draft.fields["where"] = (condition,)
        draft.kept = parse_where(condition, draft.table).holds(draft.table)


def _ask_variation(draft: Draft) -> None:
    cells = fitting_cells(
        draft.fields["scales"][draft.fields["predicted"]], None, None, "trials" in draft.fields
    )
    if len(cells) > 1:
        choices = [Choice(cell, cell.name, f"for {cell.use}") for cell in cells]
        cell = draft.ask(Question("Model", "Which variation of the model?", choices, cells[0], optional=True))
        if cell != cells[0]:
            draft.fields |= {"pdf": cell.pdf, "link": cell.link}


def _ask_pairs(draft: Draft) -> None:
    scales = draft.fields["scales"]
    factors = [
        name
        for name in draft.fields.get("predictors", ())
        if scales[name].has_levels and len(draft.level_choices(name)) > 2
    ]
    if factors:
        text = "For which predictors should every pair of levels be compared?"
        draft.fields["pairwise"] = draft.ask(
            Question(
                "Pairwise comparisons", text, named(factors), (), "several", nothing="none", optional=True
            )
        )


def _ask_method(draft: Draft) -> None:
    if find_spec("nutpie") and not draft.fields.keys() & {"weights", "cluster"}:
        methods = [
            Choice(Spec.method, "classical", "confidence intervals and p values"),
            Choice("bayes", "Bayesian", "credible intervals, from weak priors"),
        ]
        draft.fields["method"] = draft.ask(
            Question("Estimation", "How should the model be estimated?", methods, Spec.method, optional=True)
        )


def ask_about_the_fit(draft: Draft) -> None:
    _ask_variation(draft)
    _ask_method(draft)
    _ask_pairs(draft)
    shares = [Choice(share, f"{share:.0%}") for share in (0.8, 0.9, Spec.confidence, 0.99)]
    draft.fields["confidence"] = draft.ask(
        Question(
            "Intervals", "At what level should the intervals be?", shares, Spec.confidence, optional=True
        )
    )
    lengths = [
        Choice("brief", "brief", "the translation table and failed checks"),
        Choice("normal", "normal"),
        Choice("full", "full", "every table and every check"),
    ]
    draft.fields["detail"] = draft.ask(
        Question(
            "Length of the report", "How much should the report say?", lengths, Spec.detail, optional=True
        )
    )
