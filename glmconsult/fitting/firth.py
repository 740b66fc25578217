"""Firth's penalised fit, which is finite under separation, and its profile intervals."""

import math
from dataclasses import replace

import numpy as np

from glmconsult.algebra import cholesky, inverse, inverse_from, square
from glmconsult.arrays import Bools, Floats
from glmconsult.design.blocks import Block
from glmconsult.fitting.fit import Fit
from glmconsult.fitting.maximum import NEWTON, warm_start
from glmconsult.fitting.newton import maximise
from glmconsult.models.likelihood import Likelihood, Search, Sums
from glmconsult.models.model import Model

MANY_ROWS, SURE, STRIDE = 10_000, 50, 3


class Jeffreys(Likelihood):
    """The likelihood times Jeffreys' prior, the root of the information's determinant."""

    def __init__(self, model: Model) -> None:
        super().__init__(model)
        self._plain = Likelihood(model)

    def _unsettled(self, params: Floats) -> Likelihood:
        """Under complete separation, most rows are predicted so surely that they add nothing to any sum."""
        rows = self.rows
        if len(rows) < MANY_ROWS or np.abs(params).max() < SURE:
            return self._plain
        eta = self.model.coding.linear(rows, params) + rows.offset
        is_sure = (eta < -SURE) & (rows.y == 0) | (eta > SURE) & (
            rows.y == rows.trials
        ) & self.model.cell.is_event
        return (
            Likelihood(self.model, rows[np.flatnonzero(~is_sure)])
            if 0.5 < is_sure.mean() < 1
            else self._plain
        )

    def sums(self, params: Floats, expected: bool = False) -> Sums:
        plain = self._unsettled(params)
        value, score, information = plain.sums(params, expected=True)
        free = self.model.free
        factor = cholesky(information[square(free)])
        if factor is None or not math.isfinite(half_log_determinant := np.log(factor.diagonal()).sum()):
            return Sums(-math.inf, score, information)
        if expected:
            return Sums(value, score, information)
        covariance = np.zeros_like(information)
        covariance[square(free)] = inverse_from(factor, overwrite=True)

        def penalty(block: Block) -> tuple[Floats, Floats]:
            eta = self.eta(block, params)
            weight = self.pdf.terms(block.rows, eta, params[:0]).curvature(True)[0, 0] * block.rows.weight
            leverage = weight * block.quadratic(covariance)
            slope = self.pdf.weight_slope(eta[0])
            # The penalty acts like `leverage` more trials in each row, which is near enough to steer by.
            bend = (self.pdf.weight_slope(eta[0] - 1e-4) - slope) / 1e-4
            return block.sums(leverage * slope / 2), block.gram(leverage * np.abs(bend) / 2)

        pull, firmness = plain.merged.total(penalty)
        # A level far out has next to no curvature, and its step would be wild. This fades at the peak.
        score, information = score + pull, information + firmness
        least = np.abs(score) / np.maximum(np.abs(params), STRIDE)
        np.fill_diagonal(information, np.maximum(information.diagonal(), least))
        return Sums(value + half_log_determinant, score, information)

    def search(self, free: Bools) -> Search:
        # The steering is not exact, so the last digits take a few steps more.
        return replace(super().search(free), tolerance=1e-13 * len(self.rows), level=0.0, is_rough=True)


def firth(model: Model, near: Fit | None = None) -> Fit:
    """A plain fit that ran away is no start: so far out, the penalty has many small peaks."""
    likelihood = Jeffreys(model)
    peak = maximise(likelihood, warm_start(likelihood, model.free, near), model.free)
    plain = likelihood.sums(peak.params, expected=True)
    covariance = inverse(plain.information, model.free)
    return Fit(
        likelihood=likelihood,
        method="firth",
        engine=NEWTON,
        params=peak.params,
        free=model.free,
        value=peak.sums.value,
        log_likelihood=plain.value,
        covariance=covariance,
        converged=peak.converged,
        runaways=np.zeros((model.size, 0)),
    )
