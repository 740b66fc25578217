"""Score tests of what a grouped model might lack, which need no refit."""

from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from scipy.special import chdtrc, fdtrc

from glmconsult.algebra import solve, square
from glmconsult.arrays import Bools, Floats, Ints, varies_within
from glmconsult.checks.inspection import Departure
from glmconsult.fitting.mixed.layout import dense
from glmconsult.fitting.mixed.linear import Linearised

LEVEL, LENIENCE = 0.05, 1.3
# Below these, a 95% interval still covers about 93 times in 100.
VARIANCE_CHANGE, BIAS_IN_SES = 1.08**2, 0.5
TESTED_GROUPS = 500


class Evidence(NamedTuple):
    p: float
    matters: bool
    ratio: float | None = None  # of the scatter seen to that expected


def level_for(groups: int) -> float:
    """Few groups can hide a large variance, and then assuming none is the greater risk."""
    return max(LEVEL, LENIENCE / groups)


def variance_test(
    linear: Linearised, codes: Ints, values: Floats, effects: int, level: float
) -> Evidence | None:
    """Whether some groups' scores for a column scatter more than the model expects.

    None where the rows could not tell that many `effects` from the scatter below them.
    """
    model, groups = linear.model, linear.model.rows.groups
    inner = [
        part.count
        for part in model.grouping.parts
        if not (varies_within(codes, groups[part.name]) or varies_within(values, groups[part.name]))
    ]
    if min(inner, default=len(model.rows)) < effects + max(3, effects / 10):
        return None
    scores, expected = _scores_by_group(linear, codes, values)
    if (total := np.trace(expected)) < 1e-8 * linear.weights @ values**2:
        return None
    df, ratio = total**2 / np.square(expected).sum(), float(scores @ scores / total)
    ratio /= 1 if inner else _dispersion(linear, values)
    residual_df = model.sample.observations - linear.leverage @ model.rows.weight - len(linear.information)
    # The scatter under test is part of that by which it is judged.
    others = max(min(inner, default=residual_df) - df, 1)
    f = ratio * others / max(others + df - ratio * df, others / 100)
    p = float(fdtrc(df, others, f))
    return Evidence(p, bool(p < level and f > VARIANCE_CHANGE), float(f))


def _scores_by_group(linear: Linearised, codes: Ints, values: Floats) -> tuple[Floats, Floats]:
    """For the groups that hold the most information, with the covariance that the model gives them."""
    model, information = linear.model, np.bincount(codes, linear.weights * values**2)
    chosen = np.argsort(-information.astype(np.float32), kind="stable")[:TESTED_GROUPS]
    slots = np.full(len(information), -1)
    slots[chosen] = np.arange(len(chosen))
    members = np.flatnonzero(slots[codes] >= 0)
    slot, own, weighted = slots[codes[members]], values[members], (linear.weights * values)[members]
    added = sparse.csr_array((weighted, slot, np.arange(len(slot) + 1)))
    with_groups = (linear.layout.matrix[members].T @ added).tocsr()
    with_columns = model.coding.sums_by(model.rows[members], weighted, slot, len(chosen))
    left, _ = _left_over(linear, np.diag(information[chosen]), with_groups, with_columns)
    return np.bincount(slot, linear.scores[members] * own).astype(float), left


def _left_over(
    linear: Linearised, gram: Any, with_groups: Any, with_columns: Floats
) -> tuple[Floats, Floats]:
    """The information about new columns that the model leaves, and how they would move its coefficients."""
    through = with_columns[:, linear.model.design.fitted] - dense(with_groups.T @ linear.absorbed)
    moved = through @ linear.covariance
    return gram - linear.elimination.sandwich(with_groups) - moved @ through.T, moved


def _dispersion(linear: Linearised, values: Floats) -> float:
    """Rows that scatter more than the pdf allows must not pass for groups that differ."""
    free = np.maximum(1 - linear.leverage - len(linear.information) / linear.model.sample.observations, 1e-3)
    seen, expected = (
        np.array([linear.scores**2 / linear.model.rows.weight, linear.weights * free]) @ values**2
    )
    return float(seen / expected)


def sphericity_test(linear: Linearised, codes: Ints, columns: Bools) -> Evidence | None:
    """Whether the groups scatter in every contrast of these columns as the model has it."""
    tested, count = columns[linear.model.design.fitted], int(codes.max()) + 1
    if not 1 < (size := int(tested.sum())) < count - 1:
        return None
    root = np.linalg.cholesky(linear.covariance[square(tested)])
    scores = np.linalg.solve(root, linear.covariance[tested] @ linear.cluster_scores(codes).T)
    ratios = np.linalg.eigvalsh(scores @ scores.T * count / (count - 1))
    df = size * (size + 1) / 2 - linear.model.pdf.estimates_scale
    # Groups that weigh unevenly make the ratios noisier than normal theory has them.
    kurtosis = max(
        count * np.square((scores * solve(scores @ scores.T, scores)).sum(axis=0)).sum() / size / (size + 2),
        1,
    )
    p = chdtrc(df, (count - 1) * np.square(ratios - 1).sum() / 2 / kurtosis)
    return Evidence(float(p), bool(p < LEVEL and ratios.max() > VARIANCE_CHANGE), float(ratios.max()))


def departure(linear: Linearised, added: Floats) -> Departure:
    """Whether the columns `added` belong in the model. It has no degrees of freedom if they add nothing."""
    model, weighted, shifts = linear.model, added * linear.weights, np.zeros(linear.model.size)
    with_groups = sparse.csr_array(linear.layout.matrix.T @ weighted.T)
    with_columns = model.coding.column_sums(model.rows, weighted)
    left, moved = _left_over(linear, weighted @ added.T, with_groups, with_columns)
    if np.linalg.eigvalsh(left)[0] < 1e-9 * linear.weights.sum():
        return Departure(0, 0, 1, 0, shifts)
    step = solve(left, scores := added @ linear.scores)
    shifts[np.flatnonzero(model.design.fitted)] = np.abs(step @ moved) / np.sqrt(np.diag(linear.covariance))
    statistic = float(scores @ step) / max(_dispersion(linear, np.ones(len(model.rows))), 1)
    size = np.sqrt(np.average((step @ added) ** 2 * linear.curvature, weights=model.rows.weight))
    return Departure(statistic, len(added), float(chdtrc(len(added), statistic)), float(size), shifts)


def omission_test(linear: Linearised, added: Floats, harmed: Bools, imputed: float) -> Evidence | None:
    """The same, and whether their lack biases the parameters `harmed`."""
    found = departure(linear, added)
    # One imputed table holds less than it seems to, and a noise of its own besides.
    p = float(chdtrc(len(added), found.chi_squared * (1 - imputed) / (1 + imputed)))
    return Evidence(p, bool(p < LEVEL and found.shifts[harmed].max() > BIAS_IN_SES)) if found.df else None
