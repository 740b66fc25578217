"""The errors of a fit with group terms: for few groups, for rows that scatter unevenly, and by cluster."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from glmconsult.algebra import variances
from glmconsult.arrays import Floats, Ints, varies_within
from glmconsult.fitting.fit import Fit
from glmconsult.fitting.mixed.linear import Linearised, Solved
from glmconsult.inference.few_units import Adjusted, cr2_of, crossed
from glmconsult.inference.sandwich import at_least
from glmconsult.inference.wald import Wald
from glmconsult.numerals import listed


def for_few_groups(fit: Fit, linear: Linearised) -> Wald:
    """Maximum likelihood takes its spreads as known, and sets them too low where groups are few.

    One step towards REML mends the second fault. Satterthwaite's rule on the expected information mends the
    first, and still holds at a variance of zero. Both fade as the groups grow many.
    """
    if fit.df_by_gradient:
        return Wald.of(fit)
    grouping, root = linear.model.grouping, linear.elimination.root
    variance = root @ root.T
    # Each direction adds a variance, so a step along it leaves a covariance that has a root.
    sizes = np.sqrt(
        np.diag(variance) + np.array([part.count for part in grouping.owners]) / linear.weights.sum()
    )
    lines = (np.maximum(grouping.axes.sum(axis=1), grouping.axes.sum(axis=2))) * sizes
    directions = lines[:, :, None] * lines[:, None]
    moved = (Solved(linear.linear, np.linalg.cholesky(variance + 1e-5 * each)) for each in directions)
    bends = [
        np.tensordot(directions, linear.restricted_firmness - each.restricted_firmness) for each in moved
    ]
    of_spreads = np.linalg.pinv(np.add(bends, np.transpose(bends)) / 4e-5, 1e-7, hermitian=True)
    step = of_spreads @ np.tensordot(directions, linear.elimination.firmness - linear.restricted_firmness) / 2
    own, *changes = (
        linear.embedding @ each @ linear.embedding.T
        for each in (linear.covariance, *map(linear.covariance_change, directions))
    )

    def degrees_of_freedom(gradients: Floats) -> Floats:
        total, *slopes = (variances(gradients, each) for each in (own, *changes))
        of_log = np.nan_to_num(np.stack(slopes, axis=-1) / total[..., None])
        found = 1 / ((of_log @ of_spreads * of_log).sum(axis=-1) / 2 + 1 / fit.df)
        return np.maximum(np.abs(found), 1)

    return replace(
        Wald.of(fit),
        covariance=fit.covariance + _upward(np.tensordot(step, changes, 1)),
        errors="the model's standard errors, widened by one step towards REML,",
        df_by_gradient=degrees_of_freedom,
    )


def by_rows(linear: Linearised, plain: Wald) -> Wald:
    """The part of the variance that the rows give comes from their own residuals, as in HC3."""
    weight, (seen, assumed) = linear.model.rows.weight, np.zeros((2, *linear.information.shape))
    for cut, columns in linear.own_columns():
        pull = linear.curvature[cut] * (columns @ linear.covariance * columns).sum(axis=1)
        kept = (1 - linear.leverage[cut] - pull) * (1 - pull)
        squares = np.where(kept > 1e-6, linear.scores[cut] ** 2 / weight[cut] / kept, linear.weights[cut])
        seen, assumed = (
            seen + columns.T * squares @ columns,
            assumed + columns.T * linear.weights[cut] @ columns,
        )
    excess, of_groups = np.subtract(seen, assumed), linear.information - assumed
    # The groups' spread has already taken up the rows' excess where it shows in their means.
    taken = np.clip(excess[0, 0] / max(of_groups[0, 0], 1e-300), -1, 1)
    bread = linear.embedding @ linear.covariance
    covariance = plain.covariance + bread @ (excess - taken * of_groups) @ bread.T
    return replace(
        plain, covariance=covariance, se="robust", errors="standard errors robust to the rows' spread (HC3)"
    )


def outermost(units: Mapping[str, Ints]) -> dict[str, Ints]:
    """Those that lie within no other, from the fewest groups to the most."""
    found: dict[str, Ints] = {}
    for name in sorted(units, key=lambda name: units[name].max()):
        if all(varies_within(outer, units[name]) for outer in found.values()):
            found[name] = units[name]
    return found


def clustered(fit: Fit, linear: Linearised, units: Mapping[str, Ints]) -> Wald:
    """CR2, around the generalised least-squares estimates. No unit may lie within another."""
    embedding = linear.embedding
    of_coefficients = replace(fit, covariance=embedding @ linear.covariance @ embedding.T)
    to_params = np.linalg.pinv(embedding)

    def by(name: str, codes: Ints) -> Adjusted:
        return cr2_of(
            of_coefficients,
            name,
            linear.cluster_scores(codes) @ to_params,
            lambda: np.bincount(codes, linear.weights),
            lambda code: to_params.T @ linear.information_in(np.flatnonzero(codes == code)) @ to_params,
        )

    parts = [by(name, codes) for name, codes in units.items()]
    found = crossed(parts, listed(units), of_coefficients.covariance) if parts[1:] else parts[0]
    return replace(
        found,
        fit=fit,
        unfloored=None,
        covariance=found.covariance + _upward(fit.covariance - of_coefficients.covariance),
    )


def _upward(change: Floats) -> Floats:
    """The part of a change of covariance that widens."""
    return at_least(change, np.zeros_like(change))
