"""The rows that a request keeps, as numbers."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from glmconsult.arrays import Bools, Floats, Ints
from glmconsult.data.column import Levels, Numbers
from glmconsult.data.expressions.where import parse_where
from glmconsult.data.table import Table
from glmconsult.design.rows import Rows, constant
from glmconsult.design.sampling import Clusters, clusters_of, crossed, one_sided
from glmconsult.design.scales import Typed, levels_of, typed, variable
from glmconsult.design.sieve import Sieve
from glmconsult.design.terms import Atom, Formula
from glmconsult.design.variables import Factor, Metric, Variable
from glmconsult.errors import DataError
from glmconsult.numerals import counted, exact
from glmconsult.report import Dropped
from glmconsult.spec import Scale, Spec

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
    wanted: Bools  # the table's rows that --where keeps
    incomplete: Ints  # the table's positions of the rows dropped for a missing value
    gaps: Mapping[str, Bools]  # under --impute, the rows in which each predictor was filled in
    notes: Sequence[str]
    observations: float  # rows times their frequency

    def forbid(self, wrong: Bools, problem: str, hint: str, values: Floats | None = None) -> None:
        """Stop at the first row of the file for which `wrong` holds."""
        forbid(
            self.table, self.rows.position, wrong, self.rows.y if values is None else values, problem, hint
        )

    @property
    def asked(self) -> dict[str, Variable]:
        """The outcome, and then the predictors that no repair added."""
        return {self.outcome.name: self.outcome} | {n: self.predictors[n] for n in self.formula.predictors}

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

    def with_values(self, columns: Mapping[str, Any]) -> "Sample":
        changed = {name: replace(self.predictors[name], values=values) for name, values in columns.items()}
        return replace(self, predictors={**self.predictors, **changed}, rows=self.rows.setting(columns))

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


def sample_of(
    table: Table, spec: Spec, formula: Formula, of_pdf: list[Scale], without: Ints | None = None
) -> Sample:
    """`spec` names its columns exactly. `of_pdf` holds the scales that suit its pdf, if it names one."""
    columns = [
        typed(name, table, spec, formula, of_pdf) for name in (formula.predicted.column, *formula.predictors)
    ]
    amounts = {role: table.column(name).numbers() for role in AMOUNTS if (name := getattr(spec, role))}
    named = [
        *(name for term in formula.groups for name in term.columns),
        spec.strata,
        spec.cluster,
        spec.matched,
    ]
    units = {name: levels_of(name, table, spec) for name in named if name}
    sieve = _sifted(table, spec, columns, amounts, units, without)
    position = sieve.positions()
    groups = {term.name: crossed([units[name] for name in term.columns], position) for term in formula.groups}
    order = np.argsort(next(iter(groups.values()))[0], kind="stable") if groups else slice(None)
    position = position[order]
    kept = position if groups or sieve.dropped else slice(None)

    given = {role: numbers.values[kept] for role, numbers in amounts.items()}
    weight = given["weights"] / given["weights"].mean() if "weights" in given else given.get("frequency")
    gaps = {each.name: gap for each in columns[1:] if spec.impute and (gap := each.missing[kept]).any()}
    filled = (_filled(each, position) if each.name in gaps else each for each in columns)
    outcome, *predictors = (variable(each, kept, weight, spec, each is columns[0]) for each in filled)
    variables = {each.name: each for each in (outcome, *predictors)}
    for atom in (formula.predicted, *formula.atoms):
        forbid_undefined(table, position, atom, np.asarray(variables[atom.column].values))
    one, (cluster, clusters) = constant(1, len(position)), clusters_of(spec, units, position)
    read = [*(column.cells for column in columns), *amounts.values(), *units.values()]
    notes = [
        *table.notes,
        *(note for cells in read for note in cells.notes),
        clusters.note if clusters else "",
    ]
    notes += (sieve.lost_levels(column) for column in columns if sieve.dropped)
    return Sample(
        table=table,
        spec=spec,
        formula=formula,
        outcome=outcome,
        predictors={each.name: each for each in predictors},
        rows=Rows(
            columns={each.name: each.values for each in predictors},
            y=_outcome_values(outcome, formula.predicted),
            weight=one if weight is None else weight,
            trials=given.get("trials", one),
            offset=np.log(given["exposure"]) if "exposure" in given else constant(0, len(position)),
            position=position,
            groups={name: codes[order] for name, (codes, _) in groups.items()},
            cluster=cluster,
        ),
        group_labels={name: labels for name, (_, labels) in groups.items()},
        clusters=clusters,
        dropped=sieve.dropped,
        wanted=sieve.wanted,
        incomplete=np.flatnonzero(sieve.incomplete),
        gaps=gaps,
        notes=list(dict.fromkeys(filter(None, notes))),
        observations=float(given["frequency"].sum()) if "frequency" in given else len(position),
    )


def _sifted(
    table: Table,
    spec: Spec,
    columns: Sequence[Typed],
    amounts: Mapping[str, Numbers],
    units: Mapping[str, Levels],
    without: Ints | None,
) -> Sieve:
    sieve = Sieve(table.row_count)
    for text in spec.where:
        sieve.drop(~parse_where(text, table).holds(table), None, f"not meeting {text}")
    if without is not None:
        sieve.drop(np.isin(np.arange(table.row_count), without), None, "left out")
    sieve.wanted = sieve.kept.copy()
    # A row with no outcome says nothing about the relation, imputed or not.
    for column in columns[:1] if spec.impute else columns:
        sieve.drop_missing(column.missing, column.name)
    blanks = {name: levels.codes < 0 for name, levels in units.items()}
    blanks |= {getattr(spec, role): np.isnan(numbers.values) for role, numbers in amounts.items()}
    for name, is_blank in blanks.items():
        if (
            spec.strata
            and name in (spec.strata, spec.cluster, spec.weights)
            and (is_blank & sieve.kept).any()
        ):
            raise DataError(
                f"{name!r} is part of the survey's design, but is missing in "
                f"{table.place(int(np.argmax(is_blank & sieve.kept)))}.",
                f"Fill it in, or leave such rows out with --where '`{name}` is not missing'.",
            )
        sieve.drop_missing(is_blank, name)
    for role, numbers in amounts.items():
        _check_amount(table, role, getattr(spec, role), numbers.values, sieve.kept, columns[0].cells)
        sieve.drop(numbers.values == 0, getattr(spec, role), "at zero")
    if spec.matched and isinstance(outcome := columns[0].cells, Levels):
        lone = one_sided(units[spec.matched].codes, outcome.codes, sieve.kept)
        if lone[sieve.kept].all():
            raise DataError(
                f"No set of {spec.matched!r} holds both a case and a control.",
                "--matched names the column that a case shares with its controls.",
            )
        sieve.drop(lone, None, "in a matched set with no case or no control")
    return sieve


def _filled(column: Typed, position: Ints) -> Typed:
    """With observed values in its gaps, as a start for imputation."""
    cells, missing = column.cells, column.missing
    if not len(seen := position[~missing[position]]):
        raise DataError(
            f"{column.name!r} has no value in the rows used, so there is nothing to impute it from.",
            "Leave it out.",
        )
    source = np.where(missing, np.resize(seen, len(missing)), np.arange(len(missing)))
    if isinstance(cells, Numbers):
        return replace(column, cells=replace(cells, values=cells.values[source]))
    return replace(column, cells=replace(cells, codes=cells.codes[source]))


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
