"""Group intercepts under the normal pdf by restricted maximum likelihood, with Satterthwaite's df."""

import math
from dataclasses import replace

import numpy as np
from scipy import linalg, optimize
from statsmodels.tools.numdiff import approx_hess3

from glmconsult.arrays import Floats
from glmconsult.design.blocks import Block
from glmconsult.errors import DataError
from glmconsult.fitting.fit import Fit
from glmconsult.fitting.mixed.quadrature import Grouped

MAX_RATIO = 1e4


class Restricted:
    """The restricted likelihood of (sigma, sd), from sums over the rows and over each group.

    It works on the pooled fit's residuals in units of their SD, which keeps those sums well scaled.
    """

    def __init__(self, pooled: Fit, likelihood: Grouped) -> None:
        model, self.unit = pooled.model, math.exp(pooled.shape[0])
        self.fitted, self.df = model.design.fitted, model.residual_df
        width = model.coding.width

        def work(block: Block) -> Floats:
            residual = (block.rows.y - likelihood.eta(block, pooled.params)[0]) / self.unit
            return likelihood.by_group(block, [np.ones(len(residual)), residual])[:, : width + 1].T

        self.sums = likelihood.blocks.joined(work)[np.append(self.fitted, True)]
        gram = likelihood.blocks.gram()[np.ix_(self.fitted, self.fitted)]
        self.gram, self.sizes = linalg.block_diag(gram, self.df), self.sums[0]

    def crossed(self, ratio: float) -> Floats:
        """[X y]'V⁻¹[X y], for sigma = 1 and sd = ratio."""
        return self.gram - self.sums * (ratio**2 / (1 + ratio**2 * self.sizes)) @ self.sums.T

    def _parts(self, ratio: float) -> tuple[float, float]:
        try:
            pivots = np.diag(np.linalg.cholesky(self.crossed(ratio)))
        except np.linalg.LinAlgError:
            return math.inf, 1.0
        return np.log1p(ratio**2 * self.sizes).sum() + 2 * np.log(pivots[:-1]).sum(), pivots[-1] ** 2

    def deviance(self, spreads: Floats) -> float:
        log_determinants, squares = self._parts(spreads[1] / spreads[0])
        return (
            log_determinants + squares / spreads[0] ** 2 + self.df * math.log(2 * math.pi * spreads[0] ** 2)
        )

    def spreads(self, ratio: float) -> Floats:
        return math.sqrt(self._parts(ratio)[1] / self.df) * np.array([1, ratio])

    def best(self) -> Floats:
        def profile(scaled: float) -> float:
            return self.deviance(self.spreads(math.sinh(scaled)))

        grid = np.linspace(0, math.asinh(MAX_RATIO), 25)
        near = int(np.argmin([profile(each) for each in grid]))
        around = (grid[max(near - 1, 0)], grid[min(near + 1, len(grid) - 1)])
        found = optimize.minimize_scalar(profile, bounds=around, method="bounded", options={"xatol": 1e-10})
        return self.spreads(math.sinh(found.x) if found.fun < profile(0) - 1e-9 else 0)

    def covariance(self, spreads: Floats) -> Floats:
        return np.linalg.inv(self.crossed(spreads[1] / spreads[0])[:-1, :-1]) * spreads[0] ** 2


def reml(pooled: Fit) -> Fit:
    model, likelihood = pooled.model, Grouped(pooled.model)
    restricted = Restricted(pooled, likelihood)
    spreads, unit, fitted = restricted.best(), restricted.unit, np.flatnonzero(restricted.fitted)
    if spreads[1] > 0.9 * MAX_RATIO * spreads[0]:
        raise DataError(
            f"Within each group of {model.grouping.terms[0].name!r}, the predictors determine "
            f"{model.sample.outcome.name!r}.",
            "Leave out the predictor that it was computed from.",
        )
    crossed, params = restricted.crossed(spreads[1] / spreads[0]), pooled.params.copy()
    params[fitted] += unit * np.linalg.solve(crossed[:-1, :-1], crossed[:-1, -1])
    params[-2:] = math.log(unit * spreads[0]), unit * spreads[1]

    nudge = 1e-3 * np.array([spreads[0], spreads.max()])
    of_spreads = 2 * np.linalg.pinv(approx_hess3(spreads, restricted.deviance, nudge), rcond=1e-12)
    own, covariance = restricted.covariance(spreads), np.zeros((model.size, model.size))
    covariance[np.ix_(fitted, fitted)] = unit**2 * own
    to_params = np.array([1 / spreads[0], unit])
    covariance[-2:, -2:] = of_spreads * np.outer(to_params, to_params)
    changes = [
        (restricted.covariance(spreads + step) - restricted.covariance(spreads - step)) / (2 * step.sum())
        for step in np.diag(nudge)
    ]

    def satterthwaite(gradients: Floats) -> Floats:
        g = gradients[..., fitted]
        variance, *slopes = ((g @ matrix * g).sum(axis=-1) for matrix in (own, *changes))
        df = 2 * variance**2 / np.einsum("a...,ab,b...->...", slopes, of_spreads, slopes)
        return np.clip(np.nan_to_num(df, nan=restricted.df), 1, restricted.df)

    # The determinant is that of the fitted columns; lme4 reports it for the user's own.
    recoding = np.linalg.slogdet(model.coding.to_raw[np.ix_(fitted, fitted)])[1]
    value = -restricted.deviance(spreads) / 2 - restricted.df * math.log(unit) + recoding
    return replace(
        pooled,
        likelihood=likelihood,
        method="reml",
        engine="glmconsult's profiled REML",
        params=params,
        free=model.free,
        value=value,
        log_likelihood=value,
        covariance=covariance,
        df_by_gradient=satterthwaite,
        groups=likelihood.effects(params),
    )
