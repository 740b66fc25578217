"""A request with its column names matched to the table's, so that nothing later needs to be forgiving."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from glmconsult.data.table import Table
from glmconsult.design.formula import formula_of
from glmconsult.design.terms import Formula
from glmconsult.errors import UsageError
from glmconsult.spec import Spec

ROLES = ("trials", "exposure", "frequency", "weights", "cluster", "group")
BY_COLUMN = ("scales", "levels", "references", "merges", "steps", "centers")


@dataclass(frozen=True)
class Request:
    table: Table
    spec: Spec
    formula: Formula


def resolved(table: Table, spec: Spec) -> Request:
    formula = formula_of(spec, table)
    return Request(table, matched(spec, table, formula), formula)


def resolved_together(table: Table, spec: Spec, texts: Sequence[str]) -> list[Request]:
    """A request for each formula, all with one table and the same options."""
    specs = [replace(spec, formula=text, predicted=None, predictors=(), interactions=()) for text in texts]
    formulas = [formula_of(each, table) for each in specs]
    union = Formula.of(formulas[0].predicted, (term for formula in formulas for term in formula.terms))
    return [Request(table, matched(s, table, union), f) for s, f in zip(specs, formulas, strict=True)]


def matched(spec: Spec, table: Table, formula: Formula) -> Spec:
    changes: dict[str, Any] = {role: table.find(name) for role in ROLES if (name := getattr(spec, role))}
    for field in BY_COLUMN:
        changes[field] = {table.find(name): value for name, value in getattr(spec, field).items()}
    spec = replace(
        spec,
        predicted=spec.predicted and table.find(spec.predicted),
        predictors=tuple(dict.fromkeys(map(table.find, spec.predictors))),
        interactions=tuple(tuple(map(table.find, names)) for names in spec.interactions),
        pairwise=tuple(dict.fromkeys(map(table.find, spec.pairwise))),
        **changes,
    )
    for option, names in (("--step", spec.steps), ("--center", spec.centers), ("--pairwise", spec.pairwise)):
        for name in set(names) - set(formula.predictors):
            raise UsageError(f"{option} names {name!r}, which is not a predictor.", "Add it with -x.")
    for role in ROLES:
        if getattr(spec, role) == formula.predicted.column:
            raise UsageError(f"--{role} names the predicted column.", "Give it a column of its own.")
    if spec.group in formula.predictors:
        raise UsageError(
            f"{spec.group!r} is both the --group and a predictor.",
            "--group already gives each of its levels an intercept. Keep one of the two.",
        )
    return spec
