"""Rows that were not in the fit, read in the fit's units and levels."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from glmconsult.arrays import Bools, Floats
from glmconsult.data.table import Table
from glmconsult.design.rows import Rows, constant
from glmconsult.design.sample import forbid, forbid_undefined
from glmconsult.design.variables import Factor
from glmconsult.errors import DataError, UsageError
from glmconsult.models.model import Model
from glmconsult.numerals import listed


@dataclass(frozen=True)
class NewRows:
    rows: Rows  # those with every value
    has_size: bool  # whether the trials or exposure, if the model has any, were given


def values_of(model: Model, table: Table, name: str) -> Floats:
    """A predictor's values, or the codes of its levels, with NaN where one is missing."""
    variable, own = model.coding.variables[name], table.find(name)
    if not isinstance(variable, Factor):
        values = table.column(own).numbers(like=variable.numbers).values
        for atom in (atom for atom in model.sample.formula.atoms if atom.column == name):
            forbid_undefined(table, np.arange(len(values)), atom, values)
        return values
    merged = {old: new for new, olds in model.spec.merges.get(name, {}).items() for old in olds}
    levels = table.column(own).levels([*variable.labels, *merged])
    codes = list(_codes(model, variable, merged, levels.labels))
    if None in codes:
        unseen = codes.index(None)
        raise DataError(
            f"{name!r} is {levels.labels[unseen]!r} in "
            f"{table.place(int(np.argmax(levels.codes == unseen)))}, a level that the fitted rows do not "
            "have.",
            f"The model knows {listed(map(repr, variable.labels), 12)}.",
        )
    return np.array([*codes, np.nan], float)[levels.codes]


def _codes(
    model: Model, factor: Factor, merged: dict[str, str], labels: Iterable[str]
) -> Iterator[int | None]:
    fitted = model.sample.table.column(factor.name).levels([*factor.labels, *merged])

    def as_fitted(label: str) -> str:
        try:
            return fitted.labels[fitted.index(label)]
        except UsageError:
            return label

    known = {label: code for code, label in enumerate(factor.labels)}
    known |= {as_fitted(old): known[new] for old, new in merged.items() if new in known}
    return (known.get(label, known.get(as_fitted(label))) for label in labels)


def new_rows(model: Model, table: Table) -> NewRows:
    spec = model.spec
    for name in model.coding.variables:
        if not _has(table, name):
            raise DataError(
                f"{table.source} has no column {name!r}.", "New rows need every predictor of the model."
            )
    columns = {name: values_of(model, table, name) for name in model.coding.variables}
    size_name = spec.trials or spec.exposure
    has_size = not size_name or _has(table, size_name)
    size = (
        table.column(table.find(size_name)).numbers().values
        if size_name and has_size
        else constant(1, table.row_count)
    )
    forbid(table, np.arange(len(size)), size < 0, size, f"{size_name!r} cannot be negative", "Fix that row.")
    position = np.flatnonzero(~np.any([np.isnan(each) for each in (*columns.values(), size)], axis=0))
    one, zero = constant(1, len(position)), constant(0, len(position))
    rows = Rows(
        columns={
            n: v[position].astype(int if n in model.coding.factors else float) for n, v in columns.items()
        },
        y=zero,
        weight=one,
        trials=size[position] if spec.trials else one,
        offset=np.log(size[position]) if spec.exposure else zero,
        position=position,
    )
    return NewRows(rows, has_size)


def _has(table: Table, name: str) -> bool:
    try:
        return bool(table.find(name))
    except UsageError:
        return False


def beyond_the_data(model: Model, rows: Rows) -> dict[str, Bools]:
    """For each metric predictor, the rows outside its fitted range."""
    found = {}
    for name, metric in model.coding.metrics.items():
        if (outside := (rows.columns[name] < metric.range[0]) | (rows.columns[name] > metric.range[1])).any():
            found[name] = outside
    return found
