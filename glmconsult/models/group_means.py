"""A predictor's mean in each group. Beside it, the predictor's coefficient compares rows within a group."""

from dataclasses import dataclass

import numpy as np

from glmconsult.arrays import Floats
from glmconsult.data.column import Numbers
from glmconsult.design.coding import MatrixColumn
from glmconsult.design.rows import Rows
from glmconsult.design.terms import Term
from glmconsult.design.variables import Metric, mean_and_sd
from glmconsult.models.grouping import NEW
from glmconsult.models.model import Model
from glmconsult.spec import Scale

BALANCED = 0.005  # the largest share of a column's variance that may lie between groups that count as alike


@dataclass(frozen=True, eq=False)
class GroupMean(Metric):
    source: MatrixColumn  # for a factor, the mean is the share of rows at one level
    group: str
    by_group: Floats
    between_share: float  # of the source's variance

    def at(self, rows: Rows) -> Floats:
        """A new group's mean is unknown, so it gets the one that the row's own value suggests."""
        codes, overall = rows.groups[self.group], self.moments[0]
        suggested = overall + self.between_share * (_values(self.source, rows) - overall)
        return np.where(codes == NEW, suggested, self.by_group[codes])


def _values(column: MatrixColumn, rows: Rows) -> Floats:
    (atom,) = column.term.atoms
    values = rows.columns[atom.column]
    return 1.0 * (values == column.levels[atom.column]) if column.levels else atom.transformed(values)


def is_simple(term: Term) -> bool:
    """One predictor, straight or as a factor."""
    return len(term.atoms) == 1 and term.atoms[0].power == 1 and not term.has_bends


def group_means(model: Model, term: Term, group: str) -> list[GroupMean]:
    """One for each column of a simple term."""
    rows, codes, found = model.rows, model.rows.groups[group], []
    weight = model.sample.outcome.weight
    sizes = np.bincount(codes, weight).astype(float)
    for column in model.coding.columns[model.coding.slices[term]]:
        values = _values(column, rows)
        by_group = np.bincount(codes, values if weight is None else values * weight) / sizes
        share = (mean_and_sd(by_group, sizes)[1] / mean_and_sd(values, weight)[1]) ** 2
        name, means = f"mean({column.name}|{group})", by_group[codes]
        found.append(
            GroupMean(name, Scale.METRIC, None, means, weight, Numbers(means), column, group, by_group, share)
        )
    return found


def added_means(model: Model) -> list[GroupMean]:
    return [each for each in model.coding.metrics.values() if isinstance(each, GroupMean)]


def with_fresh_means(model: Model) -> Model:
    """Each imputed table has group means of its own."""
    stale = [each for each in added_means(model) if each.source.term.columns[0] in model.sample.gaps]
    fresh = {new.name: new.values for old in stale for new in group_means(model, old.source.term, old.group)}
    return (
        model.on(model.sample.with_values({old.name: fresh[old.name] for old in stale})) if stale else model
    )
