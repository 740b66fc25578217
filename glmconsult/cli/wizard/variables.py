"""One column's scale, and then its event, order or reference. Each starts as fit's guess."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from glmconsult.cli.wizard.draft import Draft
from glmconsult.cli.wizard.question import Choice, Question
from glmconsult.design.variables import Factor, Variable
from glmconsult.errors import DataError, UsageError
from glmconsult.numerals import counted, exact, listed, when
from glmconsult.spec import Scale

MOST_LEVELS_TO_SORT = 30


def _topics_about(label: str) -> list[str]:
    return [
        f"{aspect} {label}" for aspect in ("Scale of", "Split of", "Order of", "Event in", "Reference of")
    ]


def _in_words(variable: Variable, is_predicted: bool) -> str:
    if not isinstance(variable, Factor):
        low, high = (exact(float(f"{end:.4g}") if end % 1 else end) for end in variable.range)
        return f"{variable.scale}, " + (
            f"in {unit}" if (unit := variable.numbers.unit) else f"from {low} to {high}"
        )
    labels, others = variable.labels, [variable.labels[level] for level in variable.others]
    if variable.scale is Scale.ORDINAL:
        return f"ordinal, {' < '.join(labels if len(''.join(labels)) < 30 else (labels[0], '…', labels[-1]))}"
    if is_predicted and len(others) == 1:
        return f"{variable.scale}, and the event is {others[0]}"
    reference = labels[variable.reference]
    if len(others) < 3:
        return f"{variable.scale}, {listed(others)} against {reference}"
    return f"{variable.scale}, the other {len(others):,} against {reference}"


def guesses(draft: Draft) -> list[Choice]:
    """A line for each column as `fit` will take it. Its value is the topics that change that."""
    sample = draft.sample()
    choices = []
    for name, each in sample.asked.items():
        label, is_logged = draft.label(name), name in draft.logged
        words = _in_words(each, each is sample.outcome) + when(is_logged, ", per doubling")
        choices.append(Choice((*_topics_about(label), *["Per doubling"] * is_logged), label, words))
    return choices


def _check_split(count: int, least: int, chosen: Sequence[str]) -> None:
    if len(chosen) == count or 0 < len(chosen) < least or (least == 1 and not chosen):
        raise UsageError(f"Choose {counted(least, 'value')} or more, and leave at least one out.")


class _Column:
    def __init__(self, draft: Draft, name: str) -> None:
        self.draft, self.name, self.label = draft, name, draft.label(name)
        self.is_predicted = name == draft.sample().outcome.name

    def variable(self, **more: object) -> Variable:
        return self.draft.sample(**more).asked[self.name]

    def factor(self, **more: object) -> tuple[Factor, list[Choice]]:
        factor = self.variable(**more)
        assert isinstance(factor, Factor)
        sizes = zip(factor.labels, factor.counts, strict=True)
        return factor, [Choice(label, label, counted(size, "row")) for label, size in sizes]

    def set(self, field: str, value: object) -> None:
        self.draft.add(**{field: {self.name: value}})

    def join(self, labels: Sequence[str], called: str = "") -> str:
        """Makes the levels one, and gives its name."""
        new = called or " or ".join(labels)
        if len(labels) > 1:
            self.set("merges", {new: tuple(labels)})
        return new

    def _check_scale(self, guess: Scale, scale: Scale) -> None:
        if scale == guess:
            return
        summary = self.draft.clues.columns.get(self.name)
        is_sorted_by_hand = scale is not Scale.NOMINAL or self.is_predicted
        most = (
            MOST_LEVELS_TO_SORT if is_sorted_by_hand else max(self.draft.clues.rows // 2, MOST_LEVELS_TO_SORT)
        )
        if scale.has_levels and summary and summary.distinct > most:
            problem = f"{self.name!r} has {summary.distinct:,} different values, too many to be {scale}."
            raise DataError(problem, f"The guess is {guess}.")
        is_numeric = summary and self.draft.clues.is_numeric(self.name)
        if scale is Scale.COUNT and is_numeric and not self.draft.clues.is_whole(self.name):
            raise DataError(f"Counts are whole numbers, but {self.name!r} holds fractions.", "Try metric.")
        self.draft.check(scales={self.name: Scale.NOMINAL if scale.has_levels else scale})

    def ask(self) -> None:
        ask, guess = self.draft.ask, self.variable()
        of_scale, of_split, of_order, of_event, of_reference = _topics_about(self.label)
        text = f"What kind of values does {self.label} hold?"
        note = f"The guess is {guess.scale}, because {guess.reason}." if guess.reason else ""
        scales = [Choice(scale, scale, scale.example) for scale in Scale]
        check = partial(self._check_scale, guess.scale)
        scale = ask(Question(of_scale, text, scales, guess.scale, note=note, check=check, optional=True))
        is_new = scale != guess.scale
        if not scale.has_levels:
            return self.set("scales", scale) if is_new else None
        unordered = {"scales": {self.name: Scale.NOMINAL}} if is_new else {}
        _, choices = self.factor(**unordered)
        if len(choices) > 2:
            self._ask_joined(of_split, choices, scale)
            _, choices = self.factor(**unordered)
        if is_new:
            self.set("scales", scale)
        labels = tuple(choice.label for choice in choices)
        if scale is Scale.ORDINAL:
            is_known = not is_new or self.draft.clues.is_ordered(self.name)
            text = f"In what order do the values of {self.label} run, lowest first?"
            order = ask(
                Question(of_order, text, choices, labels if is_known else None, "order", optional=True)
            )
            if order != labels or not is_known:
                self.set("levels", order)
        if len(labels) > 1 and not (self.is_predicted and scale is Scale.ORDINAL):
            self._ask_reference(of_event if self.is_predicted and len(labels) == 2 else of_reference)
        return None

    def _ask_joined(self, topic: str, choices: list[Choice], scale: Scale) -> None:
        if scale is not Scale.DICHOTOMOUS:
            text = f"Which levels of {self.label} should count as one?"
            check = partial(_check_split, len(choices), 2)
            joined = Question(f"Levels of {self.label} joined", text, choices, (), "several", "", check, True)
            self.join(self.draft.ask(joined))
            return
        what = "count as the event" if self.is_predicted else "go together"
        text, check = f"Which values of {self.label} {what}?", partial(_check_split, len(choices), 1)
        note = "A dichotomous column has two values, so these are set against all the others."
        chosen = self.draft.ask(Question(topic, text, choices, None, "several", note, check))
        together, rest = self.join(chosen), [choice.label for choice in choices if choice.label not in chosen]
        self.set("references", self.join(rest, f"not {together}" if len(rest) > 3 else ""))

    def _ask_reference(self, topic: str) -> None:
        factor, choices = self.factor()
        guess = factor.labels[factor.reference]
        text = f"Which value of {self.label} should the others be compared with?"
        note = "This sets how comparisons are worded. The fit is the same for each choice."
        if self.is_predicted and len(choices) == 2:
            text = f"Which value of {self.label} is the event?"
            note = "The model gives the chance of this value."
            choices = [replace(event, value=other.value) for event, other in (choices, choices[::-1])]
        reference = self.draft.ask(Question(topic, text, choices, guess, note=note, optional=True))
        if reference != guess:
            self.set("references", reference)


def ask_about_columns(draft: Draft) -> None:
    for name in draft.sample().asked:
        _Column(draft, name).ask()
