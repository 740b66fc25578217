"""The search over a likelihood whose score is exact and whose information is dear."""

from dataclasses import replace

import numpy as np

from glmconsult.arrays import Bools, Floats
from glmconsult.fitting.newton import Objective, Peak, climb
from glmconsult.models.grouping import Grouping
from glmconsult.models.likelihood import Search, Sums

NEGLIGIBLE = 2e-3  # a spread, in SDs of a group's mean, that is only what the search left of zero


def differenced(steered: Objective, params: Floats, which: Bools, nudges: Floats) -> Sums:
    """With the information about some parameters taken from differences of the score."""
    value, score, information = steered(params)
    if not np.isfinite(value):
        return Sums(value, score, information)
    found = np.array([(score - steered(params + step).score) / step.sum() for step in np.diag(nudges)[which]])
    information = information.copy()
    information[which], information[:, which] = found, found.T
    information[np.ix_(which, which)] = (found[:, which] + found[:, which].T) / 2
    return Sums(value, score, information)


def peak_of(steered: Objective, exact: Objective, start: Floats, search: Search) -> Peak:
    """A rough information steers most of the way, and the exact one finishes."""
    near = climb(steered, start, replace(search, tolerance=1e-2, level=1e-2, most_steps=30))
    return climb(exact, near.params, search)


def tidied(grouping: Grouping, peak: Peak, total_weight: float) -> Peak:
    """The spreads, which come last, lose their remnants of zero, and the root's diagonal its signs."""
    params, signs = peak.params.copy(), np.ones(len(peak.params))
    spreads, (rows, columns) = params[-grouping.size :], np.transpose(grouping.entries)
    groups = np.array([part.count for part in grouping.owners])[rows]
    spreads *= np.abs(spreads) * np.sqrt(total_weight / groups) > NEGLIGIBLE
    signs[-grouping.size :] = np.where(spreads[rows == columns] < 0, -1, 1)[columns]
    sums = peak.sums._replace(information=peak.sums.information * np.outer(signs, signs))
    return peak._replace(params=params * signs + 0.0, sums=sums)


def spread_covariance(information: Floats) -> Floats:
    """Beside a variance of zero, some spreads can trade off freely. Those directions change nothing."""
    scale = 1 / np.sqrt(np.abs(np.diag(information)) + 1e-300)
    sizes, axes = np.linalg.eigh(information * np.outer(scale, scale))
    kept = scale[:, None] * axes[:, sizes > 1e-4]
    return kept / sizes[sizes > 1e-4] @ kept.T
