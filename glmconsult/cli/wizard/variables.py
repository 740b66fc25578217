"""Questions about one column: its scale, and then its event, order or reference."""

from functools import partial

import numpy as np

from glmconsult.cli.wizard.draft import Draft
from glmconsult.cli.wizard.question import Choice, Question
from glmconsult.data.guessing.reference import default_non_event, default_reference
from glmconsult.errors import DataError, UsageError
from glmconsult.numerals import exact
from glmconsult.spec import Scale

MOST_LEVELS_TO_SORT = 30
MOST_LEVELS_ALWAYS_OFFERED = 12


def _check_scale(draft: Draft, name: str, predicted: bool, scale: Scale) -> None:
    summary = draft.columns[name]
    if scale == summary.scale:
        return
    if scale.has_levels:
        most = draft.table.row_count // 2 if scale is Scale.NOMINAL and not predicted else MOST_LEVELS_TO_SORT
        if summary.distinct > max(most, MOST_LEVELS_ALWAYS_OFFERED):
            raise DataError(
                f"{name!r} has {summary.distinct:,} different values, too many to be {scale}.",
                f"The guess is {summary.scale}.",
            )
        return
    try:
        values = draft.table.column(name).numbers().values
    except DataError as error:
        raise DataError(error.problem, f"A {scale} column holds numbers. Try {summary.scale}.") from None
    wrong = np.flatnonzero((values < 0) | (values % 1 > 0))
    if scale is Scale.COUNT and len(wrong):
        place, value = draft.table.place(wrong[0]), exact(values[wrong[0]])
        raise DataError(f"Counts are whole numbers from 0 up, but {place} holds {value}.", "Try metric.")


def _ask_scale(draft: Draft, name: str, predicted: bool, optional: bool) -> Scale:
    summary = draft.columns[name]
    declared = draft.suggested.spec(draft.table.names).scales if draft.suggested.is_set("scale") else {}
    note = (
        f"The guess is {summary.scale}, because {summary.reason}."
        + " This scale picks the model." * predicted
    )
    scale = draft.ask(
        Question(
            f"Scale of {name}",
            f"What kind of values does {name} hold?",
            [Choice(scale, scale, scale.example) for scale in Scale],
            default=declared.get(name, summary.scale),
            note=note if name not in declared else "",
            check=partial(_check_scale, draft, name, predicted),
            optional=optional,
        )
    )
    draft.set_for(name, "scales", scale)
    return scale


def _join(draft: Draft, name: str, labels: list[str], called: str | None = None) -> str:
    """Makes the levels one, and gives its name."""
    if len(labels) == 1:
        return labels[0]
    new = called or " or ".join(labels)
    draft.set_for(name, "merges", {**draft.fields.get("merges", {}).get(name, {}), new: tuple(labels)})
    return new


def _some_but_not_all(count: int, chosen: tuple[str, ...]) -> None:
    if not 0 < len(chosen) < count:
        raise UsageError("Choose some of the values, and leave at least one out.")


def _ask_split(draft: Draft, name: str, choices: list[Choice], predicted: bool) -> None:
    chosen = draft.ask(
        Question(
            f"Values of {name} set against the rest",
            f"Which values of {name} {'count as the event' if predicted else 'go together'}?",
            choices,
            kind="several",
            note="A dichotomous column has two values, so these are set against all the others.",
            check=partial(_some_but_not_all, len(choices)),
        )
    )
    together = _join(draft, name, list(chosen))
    rest = [choice.label for choice in choices if choice.label not in chosen]
    draft.set_for(name, "references", _join(draft, name, rest, f"not {together}" if len(rest) > 3 else None))


def _at_least_two_but_not_all(count: int, chosen: tuple[str, ...]) -> None:
    if len(chosen) in (1, count):
        raise UsageError("Choose two or more levels, and leave at least one out.")


def _ask_joined(draft: Draft, name: str, choices: list[Choice]) -> None:
    question = Question(
        f"Levels of {name} joined",
        f"Which levels of {name} should count as one?",
        choices,
        default=(),
        kind="several",
        nothing="none",
        check=partial(_at_least_two_but_not_all, len(choices)),
        optional=True,
    )
    if chosen := draft.ask(question):
        _join(draft, name, list(chosen))


def _ask_event(draft: Draft, name: str, choices: list[Choice]) -> None:
    first, second = labels = [choice.label for choice in choices]
    other = {first: second, second: first}
    event = draft.ask(
        Question(
            f"Event in {name}",
            f"Which value of {name} is the event?",
            choices,
            default=other[default_non_event(labels)],
            note="The model gives the chance of this value.",
        )
    )
    draft.set_for(name, "references", other[event])


def _ask_order(draft: Draft, name: str, choices: list[Choice], optional: bool) -> None:
    known = draft.levels(name).ordered
    order = draft.ask(
        Question(
            f"Order of {name}",
            f"In what order do the values of {name} run, from lowest to highest?",
            choices,
            default=tuple(choice.label for choice in choices) if known else None,
            kind="order",
            optional=optional and known,
        )
    )
    draft.set_for(name, "levels", order)


def _ask_reference(draft: Draft, name: str, choices: list[Choice], optional: bool) -> None:
    order = draft.fields.get("levels", {}).get(name)
    reference = draft.ask(
        Question(
            f"Reference of {name}",
            f"Which value of {name} should the others be compared with?",
            choices,
            default=order[0] if order else default_reference([choice.label for choice in choices]),
            note="This sets how comparisons are worded. The fit is the same for each choice.",
            optional=optional or bool(order),
        )
    )
    draft.set_for(name, "references", reference)


def ask_about(draft: Draft, name: str, optional: bool = False) -> None:
    predicted = name == draft.fields["predicted"]
    scale = _ask_scale(draft, name, predicted, optional)
    if not scale.has_levels:
        return
    choices = draft.level_choices(name)
    if len(choices) > 2:
        if scale is Scale.DICHOTOMOUS:
            _ask_split(draft, name, choices, predicted)
            return
        _ask_joined(draft, name, choices)
        choices = draft.level_choices(name)
    if len(choices) < 2:
        return
    if scale is Scale.ORDINAL:
        _ask_order(draft, name, choices, optional)
    if predicted and scale is Scale.DICHOTOMOUS:
        _ask_event(draft, name, choices)
    elif not (predicted and scale is Scale.ORDINAL):
        _ask_reference(draft, name, choices, optional)
