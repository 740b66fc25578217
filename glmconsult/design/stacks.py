"""`--stack`: which columns go from wide to long, and how the model then knows the wide rows."""

import csv
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import takewhile

from glmconsult.combinations import refusal
from glmconsult.data.table import Table
from glmconsult.design.terms import Formula, GroupTerm
from glmconsult.errors import UsageError
from glmconsult.names import column_named
from glmconsult.spec import Spec

Stacks = Mapping[str, Sequence[str]]  # each new column, with its sources


def stacks_of(texts: Sequence[str]) -> dict[str, list[str]]:
    stacks: dict[str, list[str]] = {}
    for text in texts:
        name, _, rest = (part.strip() for part in " ".join(text.splitlines()).partition("="))
        columns = next(csv.reader([rest], skipinitialspace=True))
        if not name or name in stacks or len(columns) < 2:
            raise UsageError(
                f"--stack {text!r} needs a new name and two or more columns.", "Write score=pre,post,later."
            )
        stacks[name] = columns
    if len(set(map(len, stacks.values()))) > 1:
        raise UsageError("Each --stack needs as many columns as the first.", "List one for each occasion.")
    return stacks


def for_wide_rows(table: Table, spec: Spec, stacks: Stacks) -> Spec:
    """A code that is missing in a stacked column is missing in each of its sources."""
    missing = []
    for text in spec.missing:
        name, sign, code = text.partition("=")
        stack = sign and column_named(name, list(stacks))
        sources = (column for column in stacks.get(stack or "", ()) if column_named(column, table.names))
        missing += [f"{column}={code}" for column in sources] if stack else [text]
    return replace(spec, missing=missing)


def wide_computes(texts: Sequence[str], stacks: Stacks) -> list[str]:
    """Columns are computed on the wide rows, up to the first that needs the long ones."""
    new = re.compile(rf"\b(?:{'|'.join(map(re.escape, [*stacks, 'occasion']))})(?![\w.])", re.IGNORECASE)
    return list(takewhile(lambda text: not new.search(text), texts))


def check_predictors(table: Table, stacks: Stacks, formula: Formula) -> None:
    for name in set(map(table.find, stacks.get(formula.predicted.column, ()))) & set(formula.predictors):
        raise UsageError(
            f"{name!r} is stacked into the predicted column, so it would predict itself.",
            "To adjust for a baseline, leave it out of --stack.",
        )


def by_wide_row(table: Table, row: str, spec: Spec, formulas: list[Formula]) -> tuple[Spec, list[Formula]]:
    """The column `row` becomes a group, or the cluster where the other options allow no group."""
    if _has_units_already(table, row, spec, formulas[0]):
        return spec, formulas
    if refusal(spec, "--group"):
        return replace(spec, cluster=row), formulas
    return spec, [replace(each, groups=(*each.groups, GroupTerm((row,)))) for each in formulas]


def _has_units_already(table: Table, row: str, spec: Spec, formula: Formula) -> bool:
    """Whether clusters, a predictor or a group such as `id` already tell the wide rows apart."""
    if spec.cluster or spec.matched or row in formula.predictors:
        return True
    named = [group.name for group in formula.groups if len(group.columns) == 1]
    wide_rows = table.column(row).values[-1]
    return any(len(table.column(name).levels().labels) == wide_rows for name in named)
