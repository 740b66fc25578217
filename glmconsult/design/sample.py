"""The rows that a request keeps, with an account of those that it drops."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from glmconsult.arrays import Bools, Floats, Ints
from glmconsult.data.column import Levels
from glmconsult.data.expressions.where import parse_where
from glmconsult.data.table import Table
from glmconsult.design.rows import Rows, constant
from glmconsult.design.sampling import Clusters, crossed
from glmconsult.design.scales import Typed, levels_of, typed, variable
from glmconsult.design.terms import Atom, Formula
from glmconsult.design.variables import Factor, Metric, Variable
from glmconsult.errors import DataError
from glmconsult.numerals import counted, exact, listed, when
from glmconsult.report import Dropped
from glmconsult.spec import ROLES, Scale, Spec

AMOUNTS = ("trials", "exposure", "frequency", "weights")


@dataclass(frozen=True, eq=False)
class Sample:
    table: Table
    spec: Spec
    formula: Formula
    outcome: Variable
    predictors: Mapping[str, Variable]
    rows: Rows
    group_labels: Mapping[str, Sequence[str]]  # by group term
    clusters: Clusters | None
    dropped: Sequence[Dropped]
    notes: Sequence[str]
    observations: float  # rows times their frequency

    def forbid(self, wrong: Bools, problem: str, hint: str, values: Floats | None = None) -> None:
        """Stop at the first row of the file for which `wrong` holds."""
        forbid(
            self.table, self.rows.position, wrong, self.rows.y if values is None else values, problem, hint
        )

    @cached_property
    def pinned(self) -> Spec:
        """The request with every guess written out, so that it means the same on other data."""
        everything = {self.outcome.name: self.outcome, **self.predictors}
        factors = {name: each for name, each in everything.items() if isinstance(each, Factor)}
        ordered = {name: each.labels for name, each in factors.items() if each.scale is Scale.ORDINAL}
        references = {name: each.labels[each.reference] for name, each in factors.items()}
        if self.outcome.scale is Scale.ORDINAL:
            del references[self.outcome.name]
        scales = {name: str(each.scale) for name, each in everything.items()}
        return replace(
            self.spec, scales=scales, levels={**ordered, **self.spec.levels}, references=references
        )

    @property
    def group_count(self) -> int:
        """Of the first group term, by which the rows are sorted."""
        return len(next(iter(self.group_labels.values()), ()))

    def metric(self, name: str) -> Metric:
        found = self.predictors[name]
        assert isinstance(found, Metric)
        return found


def forbid(table: Table, position: Ints, wrong: Bools, values: Floats, problem: str, hint: str) -> None:
    if (rows := np.flatnonzero(wrong)).size:
        first = rows[position[rows].argmin()]
        others = f" (and {counted(len(rows) - 1, 'more row')} like it)" if len(rows) > 1 else ""
        place = table.place(int(position[first]))
        raise DataError(f"{problem}, but {place} holds {exact(values[first])}{others}.", hint)


def forbid_undefined(table: Table, position: Ints, atom: Atom, values: Floats) -> None:
    if atom.transform:
        wrong = values <= 0 if atom.is_logarithm else values < 0
        need = f"{atom.base.name} needs values {'above zero' if atom.is_logarithm else 'from zero up'}"
        forbid(
            table, position, wrong, values, need, "Use the column as it is, or drop those rows with --where."
        )


class _Sieve:
    """Counts each dropped row once, under the first reason that applies."""

    def __init__(self, rows: int) -> None:
        self.kept = np.ones(rows, bool)
        self.wanted = self.kept  # those that --where keeps
        self.dropped: list[Dropped] = []

    def drop(self, unwanted: Bools, column: str | None, reason: str) -> None:
        if count := np.count_nonzero(unwanted & self.kept):
            in_all = int(np.count_nonzero(unwanted & self.wanted)) if column else None
            self.dropped.append(Dropped(column=column, reason=reason, rows=int(count), in_all=in_all))
            self.kept &= ~unwanted

    def positions(self) -> Ints:
        if not self.kept.any():
            causes = [
                f"{d.rows:,} {d.reason}" + (f" in {d.column!r}" if d.column else "") for d in self.dropped
            ]
            raise DataError(
                f"No row is left to fit: {listed(causes)}." if causes else "The table has no rows.",
                "Check the file and any --where, or leave out a column that is mostly empty.",
            )
        return np.flatnonzero(self.kept)


def sample_of(
    table: Table, spec: Spec, formula: Formula, of_pdf: list[Scale], without: Ints | None = None
) -> Sample:
    """`spec` names its columns exactly. `of_pdf` holds the scales that suit its pdf, if it names one."""
    conditions = [parse_where(text, table) for text in spec.where]
    names = [formula.predicted.column, *formula.predictors]
    roles = {role: getattr(spec, role) for role in ROLES if getattr(spec, role)}
    unit_names = [*(name for term in formula.groups for name in term.columns), *filter(None, [spec.cluster])]
    table.load(
        [*names, *unit_names, *roles.values(), *(name for each in conditions for name in each.columns)]
    )
    columns = [typed(name, table, spec, formula, of_pdf) for name in names]
    amounts = {role: table.column(name).numbers() for role, name in roles.items() if role in AMOUNTS}
    units = {name: levels_of(name, table, spec) for name in unit_names}

    sieve = _Sieve(table.row_count)
    for text, condition in zip(spec.where, conditions, strict=True):
        sieve.drop(~condition.holds(table), None, f"not meeting {text}")
    if without is not None:
        sieve.drop(np.isin(np.arange(table.row_count), without), None, "left out")
    sieve.wanted = sieve.kept.copy()
    for column in columns:
        sieve.drop(column.missing, column.name, "missing")
    for name, levels in units.items():
        sieve.drop(levels.codes < 0, name, "missing")
    for role, numbers in amounts.items():
        sieve.drop(np.isnan(numbers.values), roles[role], "missing")
        _check_amount(table, role, roles[role], numbers.values, sieve.kept, columns[0].cells)
        sieve.drop(numbers.values == 0, roles[role], "at zero")
    position = sieve.positions()
    groups = {term.name: crossed([units[name] for name in term.columns], position) for term in formula.groups}
    order = np.argsort(next(iter(groups.values()))[0], kind="stable") if groups else slice(None)
    position = position[order]
    kept = position if groups or sieve.dropped else slice(None)

    given = {role: numbers.values[kept] for role, numbers in amounts.items()}
    weight = given.get("frequency", given.get("weights"))
    if "weights" in given:
        weight = given["weights"] / given["weights"].mean()
    outcome, *predictors = (variable(c, kept, weight, spec, c is columns[0]) for c in columns)
    variables = {each.name: each for each in (outcome, *predictors)}
    for atom in (formula.predicted, *formula.atoms):
        forbid_undefined(table, position, atom, np.asarray(variables[atom.column].values))
    one = constant(1, len(position))
    rows = Rows(
        columns={each.name: each.values for each in predictors},
        y=_outcome_values(outcome, formula.predicted),
        weight=one if weight is None else weight,
        trials=given.get("trials", one),
        offset=np.log(given["exposure"]) if "exposure" in given else constant(0, len(position)),
        position=position,
        groups={name: codes[order] for name, (codes, _) in groups.items()},
    )
    clusters = None
    if spec.cluster:
        codes, labels = crossed([units[spec.cluster]], position)
        rows, clusters = replace(rows, cluster=codes), Clusters(spec.cluster, np.zeros(len(labels), int))
    read = [*(column.cells for column in columns), *amounts.values(), *units.values()]
    notes = list(dict.fromkeys([*table.notes, *(note for cells in read for note in cells.notes)]))
    notes += filter(None, (_lost_levels(column, sieve) for column in columns if sieve.dropped))
    observations = float(given["frequency"].sum()) if "frequency" in given else len(position)
    del variables[outcome.name]
    named = {name: labels for name, (_, labels) in groups.items()}
    return Sample(
        table, spec, formula, outcome, variables, rows, named, clusters, sieve.dropped, notes, observations
    )


def _lost_levels(column: Typed, sieve: _Sieve) -> str:
    if not isinstance(levels := column.cells, Levels):
        return ""
    count = len(levels.labels) + 1
    before, after = (
        np.bincount(levels.codes[rows] + 1, None, count)[1:] for rows in (sieve.wanted, sieve.kept)
    )
    lost = [levels.labels[level] for level in np.flatnonzero((before > 0) & (after == 0))]
    said = f"Every row with {column.name} = {listed(lost, last='or')} lacks a value or has no weight"
    return when(
        lost, f"{said}, so the results say nothing about {'those levels' if lost[1:] else 'that level'}."
    )


def _check_amount(table: Table, role: str, name: str, values: Floats, kept: Bools, outcome: object) -> None:
    position, subject = np.arange(len(values)), f"{name!r} gives the {role}"
    forbid(table, position, kept & (values < 0), values, f"{subject} and cannot be negative", "Fix that row.")
    if role in ("trials", "frequency"):
        other = "--weights" if role == "frequency" else "--exposure"
        hint = f"Fix that row, or use {other}, which takes fractions."
        wrong = kept & (values != np.rint(values))
        forbid(table, position, wrong, values, f"{subject} and must be whole", hint)
    if role in ("trials", "exposure") and (events := getattr(outcome, "values", None)) is not None:
        wrong = kept & (values == 0) & (events != 0)
        forbid(table, position, wrong, values, f"{subject} of a row with events", "Fix that row, or drop it.")


def _outcome_values(outcome: Variable, atom: Atom) -> np.ndarray:
    if isinstance(outcome, Metric):
        return atom.transformed(outcome.values)
    if outcome.scale is Scale.DICHOTOMOUS:
        return (outcome.values != outcome.reference).astype(float)
    return np.argsort([outcome.reference, *outcome.others])[outcome.values]
