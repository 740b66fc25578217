"""Rows that were not in the fit, read in the fit's units, levels and groups."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from glmconsult.arrays import Bools, Floats, Ints
from glmconsult.data.expressions.computed import computed_alike
from glmconsult.data.requested import read_alike
from glmconsult.data.table import Table
from glmconsult.data.values.amounts import amount
from glmconsult.data.values.levels import loosely
from glmconsult.design.rows import Rows, constant
from glmconsult.design.sample import forbid
from glmconsult.design.scales import levels_of
from glmconsult.design.variables import Factor
from glmconsult.errors import DataError
from glmconsult.estimands.results import predictors_of
from glmconsult.models.group_means import added_means
from glmconsult.models.grouping import NEW, Varying
from glmconsult.models.model import Model
from glmconsult.names import column_named


@dataclass(frozen=True)
class NewRows:
    rows: Rows  # those that the model can take
    has_size: bool  # whether the trials or exposure, if the model has any, were given
    reasons: np.ndarray  # for each row of the table, why it is not among them; else ""
    new_groups: Mapping[str, Bools]  # for each group term that was given, the rows in an unseen group


def as_fitted(model: Model, table: Table) -> Table:
    """With the fit's codes for missing values, and its computed columns."""
    grouping = (name for term in model.grouping.terms for name in term.columns)
    wanted = [*predictors_of(model), *grouping, *filter(None, [model.spec.trials, model.spec.exposure])]
    table = computed_alike(read_alike(table, model.spec), model.sample.table, wanted)
    table.load(name for name in wanted if column_named(name, table.names))
    return table


def values_of(model: Model, table: Table, name: str) -> tuple[Floats, np.ndarray]:
    """A predictor's values or the codes of its levels, with NaN where the model can take none; and why."""
    variable, missing = model.coding.variables[name], f"{name} is missing"
    if isinstance(variable, Factor):
        labels, codes, fitted = _levels(model, table, name, variable.labels)
        unseen = [
            f"{name} = {label} is not among the fitted levels" * (code == NEW)
            for label, code in zip(labels, fitted.tolist(), strict=True)
        ]
        values = np.append(np.where(fitted == NEW, np.nan, fitted), np.nan)
        return values[codes], np.array([*unseen, missing], object)[codes]
    values = table.column(table.find(name)).numbers(like=variable.numbers).values
    reasons = np.array(["", missing], object)[1 * np.isnan(values)]
    for atom in (atom for atom in model.sample.formula.atoms if atom.column == name and atom.transform):
        reasons[~np.isnan(values) & ~np.isfinite(atom.transformed(values))] = f"{atom.base.name} has no value"
    return np.where(reasons == "", values, np.nan), reasons


def _levels(model: Model, table: Table, name: str, known: Sequence[str]) -> tuple[Sequence[str], Ints, Ints]:
    """A column's labels, each row's place among them, and each label's place among those `known`."""
    places = {label: place for place, label in enumerate(known)}
    for new, olds in model.spec.merges.get(name, {}).items():
        places |= dict.fromkeys(olds, places.get(new, NEW))
    column, box = table.column(name), model.sample.table.column(name).ticks
    levels = column.ticked_like(box) if box and column.blank().any() else column.levels(list(places))
    found = [places.get(label) for label in levels.labels]
    keys: Sequence[Callable[[str], object]] = (str, loosely, amount)
    sources = (places, dict(_as_written(model, name, places))) if None in found else ()
    for source, key in product(sources, keys):
        alike: dict[object, int] = {}
        for label, place in source.items():
            alike[key(label)] = place if alike.get(key(label), place) == place else NEW
        alike.pop(math.nan, None)  # the amount of every word
        found = [alike.get(key(levels.labels[i])) if at is None else at for i, at in enumerate(found)]
    return levels.labels, levels.codes, np.array([NEW if place is None else place for place in found], int)


def _as_written(model: Model, name: str, places: Mapping[str, int]) -> Iterator[tuple[str, int]]:
    """Each spelling in the fitted file, and the code behind each label there, with its level's place."""
    column, levels = model.sample.table.column(name), levels_of(name, model.sample.table, model.spec)
    read_as = np.full(len(column.texts), -1)
    read_as[column.written.codes] = levels.codes
    for text, code in zip(column.texts, read_as.tolist(), strict=True):
        if code >= 0 and (place := places.get(levels.labels[code])) is not None:
            yield from ((text, place), (column.cells.codes.get(text, text), place))


def group_codes(model: Model, table: Table, part: Varying) -> Ints | None:
    """Each row's group among the fitted ones, or `NEW`. None if the table lacks a column of the term."""
    if not all(column_named(name, table.names) for name in part.term.columns):
        return None
    by_column = []
    for name in part.term.columns:
        known = levels_of(name, model.sample.table, model.spec).labels
        _, codes, fitted = _levels(model, table, name, known)
        by_column.append(np.array([*known, ""], object)[np.append(fitted, NEW)[codes]])
    places = {label: place for place, label in enumerate(part.labels)}
    return np.array([places.get(":".join(labels), NEW) for labels in zip(*by_column, strict=True)], int)


def new_rows(model: Model, table: Table) -> NewRows:
    spec, table, columns = model.spec, as_fitted(model, table), {}
    reasons = np.full(table.row_count, "", object)
    for name in predictors_of(model):
        if not column_named(name, table.names):
            raise DataError(
                f"{table.source} has no column {name!r}.", "New rows need every predictor of the model."
            )
        columns[name], why = values_of(model, table, name)
        reasons = np.where(reasons == "", why, reasons)
    size_name = spec.trials or spec.exposure
    given = size_name and column_named(size_name, table.names)
    size = table.column(given).numbers().values if given else constant(1, table.row_count)
    forbid(table, np.arange(len(size)), size < 0, size, f"{size_name!r} cannot be negative", "Fix that row.")
    reasons[np.isnan(size) & (reasons == "")] = f"{size_name} is missing"
    position = np.flatnonzero(reasons == "")
    one, zero = constant(1, len(position)), constant(0, len(position))
    groups = {part.name: group_codes(model, table, part) for part in model.grouping.parts}
    rows = Rows(
        columns={
            n: v[position].astype(int if n in model.coding.factors else float) for n, v in columns.items()
        },
        y=zero,
        weight=one,
        trials=size[position] if spec.trials else one,
        offset=np.log(size[position]) if spec.exposure else zero,
        position=position,
        groups={
            name: np.full(len(position), NEW) if codes is None else codes[position]
            for name, codes in groups.items()
        },
    )
    new_groups = {name: rows.groups[name] == NEW for name, codes in groups.items() if codes is not None}
    return NewRows(with_group_means(model, rows), bool(given or not size_name), reasons, new_groups)


def with_group_means(model: Model, rows: Rows) -> Rows:
    means = {each.name: each.at(rows) for each in added_means(model)}
    return replace(rows, columns={**rows.columns, **means})


def beyond_the_data(model: Model, rows: Rows) -> dict[str, Bools]:
    """For each metric predictor, the rows outside its fitted range."""
    found = {}
    for name in filter(model.coding.metrics.__contains__, predictors_of(model)):
        low, high = model.coding.metrics[name].range
        if (outside := (rows.columns[name] < low) | (rows.columns[name] > high)).any():
            found[name] = outside
    return found
