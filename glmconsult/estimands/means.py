"""From linear predictors to the response scale: over all groups, or for a typical one."""

from functools import cached_property, reduce

import numpy as np
from scipy.special import ndtri

from glmconsult.arrays import Floats
from glmconsult.design.rows import Rows
from glmconsult.fitting.fit import Fit
from glmconsult.models.links import IDENTITY

NUDGE = 1e-5
NODES = 32


def _normal_rule(dimensions: int, sd: float) -> tuple[Floats, Floats]:
    """Points (nodes, dimensions) and weights that average over a standard normal, which `sd` multiplies."""
    if dimensions == 1:
        # Evenly spaced points need only be close enough for the link's own bend.
        step, reach = 0.7 / max(sd, 1), 6 + min(sd, 3)
        points = step * np.arange(-(reach // step), reach // step + 1)
        return points[:, None], np.exp(-(points**2) / 2) / np.exp(-(points**2) / 2).sum()
    from scipy.stats import qmc

    half = ndtri(qmc.Sobol(dimensions, seed=0).random(NODES))
    return np.vstack([half, -half]) / np.sqrt((half**2).mean(axis=0)), np.full(2 * NODES, 0.5 / NODES)


class Means:
    def __init__(self, fit: Fit, over_groups: bool, averaged: Rows | None = None) -> None:
        """Means that are `averaged` over some rows are per unit of exposure, and get no offset."""
        self.fit, self.model = fit, fit.model
        self._share_above_zero = (
            np.average(averaged.y > 0, weights=averaged.size) if averaged and fit.model.spec.zeros else None
        )
        self.over_groups = (
            over_groups and bool(fit.model.grouping.size) and fit.model.pdf.link is not IDENTITY
        )

    @cached_property
    def _rule(self) -> tuple[Floats, Floats]:
        variances = self.model.grouping.variance(self.model.rows.thinned(1000), self.fit.spreads)
        return _normal_rule(self.model.pdf.equations, min(float(np.sqrt(variances.max())), 20))

    def variance(self, rows: Rows, spreads: Floats) -> Floats:
        return self.model.grouping.variance(rows, spreads)

    def at(self, eta: Floats, rows: Rows, params: Floats | None = None) -> Floats:
        """(equations, ..., rows) to (outputs, ..., rows). A stack of `params` goes with the middle axis."""
        model, params = self.model, self.fit.params if params is None else params
        shape = model.split(params)[1]
        if self._share_above_zero is not None:
            # The mean of two parts is not in proportion to the exposure, so it is taken at each row's own.
            overall, chance, amount = model.mean(model.pdf.with_offset(eta, rows), shape)
            # A row that all but never has any would weigh in with an amount that no row bears out.
            counts = (rows.y > 0) / self._share_above_zero
            return np.array([overall / np.exp(rows.offset), chance, amount / np.exp(rows.offset) * counts])
        if not self.over_groups:
            return model.mean(eta, shape)
        sd = np.broadcast_to(np.sqrt(self.variance(rows, params[..., model.spread_slice])), eta.shape[1:])
        nodes = zip(*self._rule, strict=True)
        return reduce(
            np.add,
            (weight * model.mean(eta + np.multiply.outer(point, sd), shape) for point, weight in nodes),
        )

    def slopes(self, eta: Floats, rows: Rows) -> tuple[Floats, Floats]:
        """The derivatives by each linear predictor, and by any other parameters that the means need."""
        model, params = self.model, self.fit.params
        if len(model.outputs) == 1 and not self.over_groups:
            return np.broadcast_to(model.response_link.slope(eta), eta.shape)[None], np.empty((0, *eta.shape))
        by_eta = [
            self.at(eta + step, rows) - self.at(eta - step, rows)
            for step in NUDGE * np.eye(len(eta))[..., None]
        ]
        steps = NUDGE * np.eye(model.size - model.coefficient_count, model.size, model.coefficient_count)
        by_rest = [self.at(eta, rows, params + step) - self.at(eta, rows, params - step) for step in steps]
        return np.array(by_eta) / (2 * NUDGE), np.reshape(by_rest, (-1, *by_eta[0].shape)) / (2 * NUDGE)
