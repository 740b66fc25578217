"""Columns made by `--compute` or by the arithmetic in a formula, with notes on how they were made."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from glmconsult.arrays import Bools, Floats
from glmconsult.command import level_list
from glmconsult.data.cleaning.missing import with_count
from glmconsult.data.derived import with_columns
from glmconsult.data.expressions.evaluation import Evaluation
from glmconsult.data.expressions.parser import Parser, Scope
from glmconsult.data.expressions.scoring import Scores, scores_of
from glmconsult.data.expressions.tree import (
    Call,
    Chain,
    Expression,
    Name,
    Number,
    columns_in,
    is_condition,
    parts_of,
    text_of,
)
from glmconsult.data.table import Table
from glmconsult.data.values.cells import Cells, Coded
from glmconsult.errors import DataError, UsageError
from glmconsult.names import column_named
from glmconsult.numerals import counted, exact, listed

SYNTAX = "Write it like 'change = post - pre', 'old = age >= 65' or 'score = mean(q1, q2, 6 - q3)'."
REVERSED = -0.1  # an item's correlation with the others, below which it seems to be worded the other way


@dataclass(frozen=True, kw_only=True)
class Computed(Cells):
    expression: Expression
    scores: Mapping[str, Scores]
    undefined: Bools

    @property
    def adds_up(self) -> bool:
        """Whether it only adds columns or conditions, so that it may be a count as they are."""
        match self.expression:
            case Call("sum", parts) | Chain(parts, _) if set(getattr(self.expression, "signs", "+")) == {"+"}:
                are_plain = all(isinstance(part, Name) or is_condition(part) for part in parts)
                return are_plain and all(len(scores) == 2 for scores in self.scores.values())
        return False


def define(text: str, scope: Scope) -> None:
    """Adds the column of one `--compute`."""
    parser = Parser(text, scope, f"--compute {text!r}", SYNTAX)
    name = parser.quoted() or parser.need(r"[^=<>!]+", "a name").strip()
    parser.need("=(?!=)", "'='")
    expression = parser.expression()
    parser.need("$", "a sign")
    scope.add(name, "--compute", expression)


def expression_of(table: Table, name: str) -> Expression | None:
    cells = table.column(name).cells
    return cells.expression if isinstance(cells, Computed) else None


def difference_in(table: Table, name: str) -> tuple[str, str] | None:
    """The two columns, if this one is the first minus the second."""
    match expression_of(table, name):
        case Chain((Name(first), Name(second)), ("-",)):
            return first, second
    return None


def with_computed(table: Table, made: Mapping[str, Expression], levels: Mapping[str, Sequence[str]]) -> Table:
    """Each may use those before it. `levels` are the orders that the user gave."""
    everything = [name for expression in made.values() for name in columns_in(expression)]
    table.load(name for name in everything if name not in made)
    for name, expression in made.items():
        items = columns_in(expression)
        evaluation = Evaluation(table, partial(scores_of, table, items=items, others=everything))
        values = evaluation.of(expression)
        notes = [f"{name!r} is {text_of(expression)}."] * (name != text_of(expression))
        notes += [*evaluation.notes, *_scoring_notes(evaluation)]
        for part in parts_of(expression):
            _check_reversal(part, evaluation.scored, levels)
            if isinstance(part, Call) and part.function in ("mean", "sum"):
                notes += _item_notes(name, part, np.array(evaluation.items(part.parts)))
        table = with_columns(table, {name: _cells(expression, values, evaluation, notes)})
    return table


def computed_alike(new: Table, fitted: Table, names: Sequence[str]) -> Table:
    """New rows with those of these computed columns that they lack and can give, scored as in the fit."""
    for name in names:
        cells = fitted.column(name).cells
        if isinstance(cells, Computed) and not column_named(name, new.names):
            new = computed_alike(new, fitted, inputs := columns_in(cells.expression))
            if all(column_named(each, new.names) for each in inputs):
                evaluation = Evaluation(new, partial(_scores_as_fitted, cells), fitted)
                values = evaluation.of(cells.expression)
                new = with_columns(new, {name: _cells(cells.expression, values, evaluation, ())})
                forbid_undefined(new, name, lambda _: np.ones(1, bool))
    return new


def _scores_as_fitted(cells: Computed, name: str) -> Scores:
    if not (known := column_named(name, list(cells.scores))):
        raise DataError(
            f"The new values of {name!r} are words, but the fitted ones were numbers.", "Give numbers."
        )
    return cells.scores[known]


def forbid_undefined(table: Table, name: str, kept: Callable[[Table], Bools]) -> None:
    cells = table.column(name).cells
    if not isinstance(cells, Computed) or not cells.undefined.any():
        return
    if (rows := np.flatnonzero(cells.undefined & kept(table))).size:
        raise DataError(
            f"{text_of(cells.expression)} has no value in {counted(len(rows), 'row')}, "
            f"first in {table.place(int(rows[0]))}.",
            "A log needs a value above zero, a root one from zero up, and nothing divides by zero. "
            "Change the expression, or drop those rows with --where.",
        )


def _cells(expression: Expression, values: Floats, evaluation: Evaluation, notes: Sequence[str]) -> Computed:
    def text() -> Coded:
        if is_condition(expression):
            return Coded(np.nan_to_num(values, nan=2).astype(np.int8), ["no", "yes", ""])
        return Coded.of_numbers(values)

    return Computed(
        text=text,
        values=None if is_condition(expression) else values,
        notes=tuple(dict.fromkeys(notes)),
        expression=expression,
        scores=evaluation.scored,
        undefined=evaluation.undefined,
    )


def _check_reversal(
    part: Expression, scored: Mapping[str, Scores], levels: Mapping[str, Sequence[str]]
) -> None:
    """6 - q3 expects five steps. With one that nobody chose, every score after it would be off by one."""
    match part:
        case Chain((Number(total), Name(item)), ("-",)) if item in scored:
            steps = scored[item].values()
            is_declared = any(list(scored[item]) == list(labels) for labels in levels.values())
            if total > (expected := min(steps) + max(steps)) and min(steps) == 1 and not is_declared:
                raise UsageError(
                    f"{text_of(part)} reverses a scale of {exact(total - 1)} steps, but the answers "
                    f"show only {len(steps)}: {level_list(scored[item])}.",
                    f"If that is the whole scale, write {expected} - {text_of(Name(item))}. If not, list "
                    "every step of one item with --levels, lowest first.",
                )


def _scoring_notes(evaluation: Evaluation) -> Iterator[str]:
    by_scale: dict[str, list[str]] = {}
    for name, scores in evaluation.scored.items():
        scale = ", ".join(f"{label} = {score}" for label, score in scores.items())
        by_scale.setdefault(scale, []).append(name)
    for scale, names in by_scale.items():
        yield f"{listed(map(repr, names))} {'was' if len(names) == 1 else 'were'} scored {scale}."
    unanswered = sum(map(Counter, evaluation.unanswered.values()), Counter[str]())
    if cells := [with_count(text, rows) for text, rows in sorted(unanswered.items())]:
        yield f"{listed(cells)} got no score."


def _item_notes(name: str, call: Call, items: Floats) -> Iterator[str]:
    count, answered = len(items), np.isfinite(items).sum(axis=0)
    needed = count if call.function == "sum" else (count + 1) // 2
    rule = f"all {count} items" if needed == count else f"at least {needed} of its {count} items"
    outcomes = {
        "averaged over the items that are there": np.sum((needed <= answered) & (answered < count)),
        "left without a value": np.sum(answered < needed),
    }
    told = [
        f"{counted(rows, 'row')} {'was' if rows == 1 else 'were'} {how}"
        for how, rows in outcomes.items()
        if rows
    ]
    yield f"The {call.function} in {name!r} needs {rule}; {listed(told) or 'no item is missing'}."
    complete = items[:, answered == count]
    if complete.shape[1] < 3 or not (covariance := np.cov(complete)).sum() > 0:
        return
    alpha = count / (count - 1) * (1 - covariance.trace() / covariance.sum())
    yield (
        f"Cronbach's alpha of the items in {name!r} is {alpha:.2f}, "
        f"over the table's {counted(complete.shape[1], 'row')} with every item."
    )
    own, with_rest = covariance.diagonal(), covariance.sum(axis=0) - covariance.diagonal()
    against = with_rest / np.sqrt(np.maximum(own * (covariance.sum() - own - 2 * with_rest), 1e-300))
    if count > 2 and (correlation := against.min()) < min(REVERSED, -2 / np.sqrt(complete.shape[1])):
        yield (
            f"{text_of(call.parts[against.argmin()])} runs against the other items (correlation "
            f"{correlation:.2f}). If it is worded the other way, reverse it, as in 6 - q3 for five steps."
        )
