"""A request made exact: its columns added and named as the table names them, and its formula built."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from glmconsult.arrays import Bools
from glmconsult.combinations import refusal, takes_repairs
from glmconsult.data.derived import stacked
from glmconsult.data.expressions.computed import define, forbid_undefined, with_computed
from glmconsult.data.expressions.parser import Scope
from glmconsult.data.expressions.where import parse_where
from glmconsult.data.guessing.units import unit_candidates
from glmconsult.data.requested import read_as
from glmconsult.data.table import Table
from glmconsult.design.formula import formula_of
from glmconsult.design.formula_text import FormulaParser
from glmconsult.design.implied import with_implied_options
from glmconsult.design.stacks import (
    Stacks,
    by_wide_row,
    check_predictors,
    for_wide_rows,
    stacks_of,
    wide_computes,
)
from glmconsult.design.terms import Formula
from glmconsult.errors import UsageError
from glmconsult.spec import Scale, Spec


@dataclass(frozen=True)
class Request:
    table: Table
    spec: Spec
    formula: Formula


def resolved(table: Table, spec: Spec) -> Request:
    return _resolved(table, spec, [spec.formula])[0]


def resolved_together(table: Table, spec: Spec, texts: Sequence[str]) -> list[Request]:
    """A request for each formula, all with one table and the same options."""
    shared = replace(spec, formula=texts[0], predicted=None, predictors=(), interactions=())
    return _resolved(table, shared, texts)


def _resolved(table: Table, spec: Spec, texts: Sequence[str | None]) -> list[Request]:
    stacks = stacks_of(spec.stack)
    table = read_as(table, for_wide_rows(table.original, spec, stacks), partial(_kept, spec))
    scope, row = _stacked(table, spec, stacks) if stacks else (_scope(table, spec.compute), None)
    parsers = [FormulaParser(text, scope) if text else None for text in texts]
    formulas = [formula_of(spec, scope, parser.formula() if parser else None) for parser in parsers]
    spec = spec.renamed(scope.find)
    scales = [_scales(spec, parser, list(filter(None, parsers))) for parser in parsers]
    spec = replace(spec, scales=scales[0])
    _check_roles(spec, formulas)
    for formula in formulas:
        check_predictors(scope.table, stacks, formula)

    named = (name for formula in formulas for name in _columns(formula))
    used = scope.sources([*named, *spec.roles.values()])
    tested = scope.sources(name for text in spec.where for name in parse_where(text, scope).columns)
    # The checks will look at the likely units, and a second pass over the file would cost as much again.
    units = unit_candidates(scope.table, used) if takes_repairs(spec) else []
    inputs = scope.sources(scope.computed)
    scope.table.load(name for name in (*used, *tested, *inputs, *units) if name not in scope.computed)
    table = _computed(scope, spec)

    if row:
        spec, formulas = by_wide_row(table, row, spec, formulas)
    if any(each.groups for each in formulas) and (error := refusal(spec, "--group")):
        raise error
    table, spec = with_implied_options(table, spec, formulas, used)
    each = zip(texts, scales, formulas, strict=True)
    return [Request(table, replace(spec, formula=text, scales=own), formula) for text, own, formula in each]


def _kept(spec: Spec, table: Table) -> Bools:
    """The rows that --where keeps, as far as this table has its columns."""
    kept = np.ones(table.row_count, bool)
    for text in spec.where:
        with suppress(UsageError):
            kept &= parse_where(text, table).holds(table)
    return kept


def _scope(table: Table, computes: Sequence[str]) -> Scope:
    scope = Scope(table)
    for text in computes:
        define(text, scope)
    return scope


def _computed(scope: Scope, spec: Spec) -> Table:
    levels = {name: labels for typed, labels in spec.levels.items() if (name := scope.get(typed))}
    table = with_computed(scope.table, scope.computed, levels)
    for name in scope.computed:
        forbid_undefined(table, name, partial(_kept, spec))
    return table


def _stacked(table: Table, spec: Spec, stacks: Stacks) -> tuple[Scope, str]:
    early = wide_computes(spec.compute, stacks)
    wide = _scope(table, early)
    found = {name: list(map(wide.find, columns)) for name, columns in stacks.items()}
    for name, columns in found.items():
        wide.add(name, "--stack")
        if len(set(columns)) < len(columns):
            raise UsageError(f"--stack lists a column twice for {name!r}.", "Name each once.")
    table, _, row = stacked(_computed(wide, spec), found)
    return _scope(table, spec.compute[len(early) :]), row


def _columns(formula: Formula) -> list[str]:
    grouping = (name for group in formula.groups for name in group.columns)
    return [formula.predicted.column, *formula.predictors, *grouping]


def _scales(spec: Spec, own: FormulaParser | None, parsers: Sequence[FormulaParser]) -> dict[str, str]:
    """A column that some formula writes as factor(x) is nominal, except in one that uses its numbers."""
    factors = sorted(name for parser in parsers for name in parser.factors)
    for name in sorted(own.factors) if own else ():
        if spec.scales.get(name) in (Scale.METRIC, Scale.COUNT) or (own and name in own.bare):
            raise UsageError(
                f"{name!r} is used both as factor({name}) and as it is.",
                "A column has one scale. Keep one form.",
            )
    implied = {name: str(Scale.METRIC if own and name in own.bare else Scale.NOMINAL) for name in factors}
    return {**implied, **spec.scales}


def _check_roles(spec: Spec, formulas: Sequence[Formula]) -> None:
    predictors = {name for formula in formulas for name in formula.predictors}
    for option, names in (("--step", spec.steps), ("--center", spec.centers), ("--pairwise", spec.pairwise)):
        for name in set(names) - predictors:
            raise UsageError(f"{option} names {name!r}, which is not a predictor.", "Add it with -x.")
    for role, name in spec.roles.items():
        if name == formulas[0].predicted.column:
            raise UsageError(f"--{role} names the predicted column.", "Give it a column of its own.")
