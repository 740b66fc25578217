"""Each column's scale and the order of its levels: declared, implied by the options, or guessed."""

from dataclasses import dataclass, replace

import numpy as np

from glmconsult.arrays import Floats, Ints, looked_up, tallied
from glmconsult.data.column import Levels, Numbers
from glmconsult.data.guessing.reference import default_non_event, default_reference
from glmconsult.data.guessing.scale import guess_scale
from glmconsult.data.limits import MAX_LEVELS
from glmconsult.data.table import Table
from glmconsult.data.values.merge import merge_levels, settled_levels
from glmconsult.design.terms import Formula
from glmconsult.design.variables import Factor, Metric, Variable
from glmconsult.errors import DataError, UsageError, suggest
from glmconsult.numerals import counted, listed
from glmconsult.spec import Scale, Spec, scale_named

SERIAL_NUMBERS = "nearly every row has its own number, too many for levels"


@dataclass(frozen=True)
class Typed:
    """A whole column, read on its scale."""

    name: str
    scale: Scale
    reason: str | None
    cells: Numbers | Levels

    @property
    def missing(self) -> np.ndarray:
        return np.isnan(self.cells.values) if isinstance(self.cells, Numbers) else self.cells.codes < 0


def levels_of(name: str, table: Table, spec: Spec, nominal: bool = True) -> Levels:
    """Where the user has called a column `nominal`, no label of it is taken for a code or a non-answer."""
    reference = [spec.references[name]] if name in spec.references else []
    column = table.column(name)
    return (
        merge_levels(column.ticks, column.merges)
        if column.ticks
        else settled_levels(column, reference, nominal)
    )


def typed(name: str, table: Table, spec: Spec, formula: Formula, of_pdf: list[Scale]) -> Typed:
    if name in spec.merges and not table.column(name).merges:
        spec = replace(spec, merges={})  # a merge of numbers into a number implies no levels
    scale, reason = _scale(name, table, spec, _implied(name, spec, formula, of_pdf))
    if scale.has_levels:
        if any(atom.column == name and not atom.is_plain for atom in (formula.predicted, *formula.atoms)):
            raise UsageError(
                f"{name!r} is {scale}, so it has no log, root or power.",
                f"Use it as it is, or declare --scale {name}=metric.",
            )
        return Typed(name, scale, reason, levels_of(name, table, spec, scale is Scale.NOMINAL and not reason))
    for option, given in (("levels", spec.levels), ("reference", spec.references), ("merge", spec.merges)):
        if name in given:
            raise UsageError(
                f"--{option} needs a column with levels, but {name!r} is {scale}.",
                f"Leave it out, or declare --scale {name}=nominal.",
            )
    return Typed(name, scale, reason, table.column(name).numbers())


def _scale(name: str, table: Table, spec: Spec, implied: tuple[list[Scale], str]) -> tuple[Scale, str | None]:
    if name in spec.scales:
        return scale_named(spec.scales[name]), None
    column, (allowed, reason) = table.column(name), implied
    guess = guess_scale(column, table)
    if guess.scale not in allowed:
        return allowed[0], reason
    # Numbers that cannot be a factor can still be a line, which a check then questions.
    if guess.identifier and Scale.METRIC in allowed and column.kind == "numbers" and not column.strays:
        return Scale.METRIC, SERIAL_NUMBERS
    return guess.scale, guess.reason


def _implied(name: str, spec: Spec, formula: Formula, of_pdf: list[Scale]) -> tuple[list[Scale], str]:
    """The scales that the other options leave open, the likeliest first, and why."""
    predicted = name == formula.predicted.column
    numeric = [Scale.METRIC] if predicted else [Scale.METRIC, Scale.COUNT]
    factor = [Scale.NOMINAL, Scale.ORDINAL, Scale.DICHOTOMOUS]
    transformed = any(a.column == name and not a.is_plain for a in (formula.predicted, *formula.atoms))
    rules = [
        (predicted and spec.trials, [Scale.COUNT], "it has --trials"),
        (predicted and spec.exposure and not of_pdf, [Scale.COUNT], "it has an --exposure"),
        (predicted and of_pdf, of_pdf, f"the pdf is {spec.pdf}"),
        (transformed, numeric, "the formula transforms it"),
        (name in spec.steps or name in spec.centers, numeric, "it has a --step or a --center"),
        (name in spec.levels, [Scale.ORDINAL, Scale.DICHOTOMOUS], "--levels gives its order"),
        (
            name in spec.references or name in spec.merges or name in spec.pairwise,
            factor,
            "its levels are named",
        ),
    ]
    return next(((allowed, reason) for applies, allowed, reason in rules if applies), (list(Scale), ""))


def variable(
    column: Typed, kept: Ints | slice, weight: Floats | None, spec: Spec, predicted: bool
) -> Variable:
    if isinstance(column.cells, Numbers):
        return Metric(
            column.name, column.scale, column.reason, column.cells.values[kept], weight, column.cells
        )
    name, levels = column.name, column.cells
    codes = levels.codes[kept]
    present = tallied(codes, len(levels.labels)) > 0
    if present.sum() > MAX_LEVELS:
        raise DataError(
            f"{name!r} has {present.sum():,} levels, past the limit of {MAX_LEVELS:,}.",
            "Leave out an identifier or give it to --group; declare a number with --scale COLUMN=metric.",
        )
    order, empty = _order(name, levels, present, spec)
    labels = tuple(levels.labels[level] for level in order)
    scale, reason = _scale_of_levels(column, labels)
    if scale is Scale.ORDINAL and len(labels) > 1 and not levels.ordered and name not in spec.levels:
        raise UsageError(
            f"The order of the levels of {name!r} is not known: {listed(map(repr, labels))}.",
            f"Give it from lowest to highest with --levels {name}=first,second,…",
        )
    if order != list(range(len(levels.labels))):
        recoded = np.zeros(len(levels.labels), codes.dtype)
        recoded[order] = range(len(order))
        codes = looked_up(recoded, codes)
    factor = Factor(name, scale, reason, codes, weight if spec.frequency else None, labels, 0, empty)
    return replace(factor, reference=_reference(factor, levels, spec, predicted))


def _order(name: str, levels: Levels, present: np.ndarray, spec: Spec) -> tuple[list[int], tuple[str, ...]]:
    """The levels that have rows, in order, and the labels of those that were listed but have none."""
    if name not in spec.levels:
        return np.flatnonzero(present).tolist(), ()
    order, empty = [], []
    for label in spec.levels[name]:
        try:
            level = levels.index(label)
        except UsageError:
            level = None
        if level in order:
            raise UsageError(f"--levels lists {label!r} twice for {name!r}.", "Name each level once.")
        if level is not None and present[level]:
            order.append(level)
        else:
            empty.append(label)
    if unlisted := [levels.labels[level] for level in np.flatnonzero(present) if level not in order]:
        instead = f" It lists {listed(map(repr, empty))}, which no row holds." if empty else ""
        raise UsageError(
            f"--levels leaves out {listed(map(repr, unlisted))}, which {name!r} holds.{instead}",
            "List every level, or drop those rows with --where or --missing.",
        )
    return order, tuple(empty)


def _scale_of_levels(column: Typed, labels: tuple[str, ...]) -> tuple[Scale, str | None]:
    """Merging levels or dropping rows can leave two of them."""
    if len(labels) == 2 and column.reason and column.scale is not Scale.DICHOTOMOUS:
        return Scale.DICHOTOMOUS, "it has two values in the rows used"
    if len(labels) > 2 and column.scale is Scale.DICHOTOMOUS:
        raise DataError(
            f"{column.name!r} is taken as dichotomous, but has {counted(len(labels), 'value')}: "
            f"{listed(map(repr, labels))}.",
            f"Join some with --merge {column.name}:NEW=a,b, or declare it nominal or ordinal with --scale.",
        )
    return column.scale, column.reason


def _reference(factor: Factor, levels: Levels, spec: Spec, predicted: bool) -> int:
    name, labels = factor.name, factor.labels
    if name in spec.references:
        label = levels.labels[levels.index(spec.references[name])]
        if label not in labels:
            raise DataError(f"The reference {label!r} of {name!r} has no rows to use.", suggest("", labels))
        if predicted and factor.scale is Scale.ORDINAL and label != labels[0]:
            raise UsageError(
                f"{name!r} is ordinal, so it has an order and no reference.", "Set the order with --levels."
            )
        return labels.index(label)
    if name in spec.levels or (predicted and factor.scale is Scale.ORDINAL):
        return 0
    is_event = predicted and factor.scale is Scale.DICHOTOMOUS and len(labels) == 2
    return labels.index(default_non_event(labels) if is_event else default_reference(labels, factor.counts))
