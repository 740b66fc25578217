"""Firth's penalised fit, which is finite under separation, and its profile intervals."""

import math
from dataclasses import replace

import numpy as np
from scipy import stats

from glmconsult.arrays import Bools, Floats
from glmconsult.design.blocks import Block
from glmconsult.fitting.fit import Fit
from glmconsult.fitting.newton import Search, Sums, inverse
from glmconsult.models.likelihood import Likelihood
from glmconsult.models.model import Model
from glmconsult.models.pdfs.base import Pdf


def takes_firth(pdf: Pdf) -> bool:
    return pdf.weight_slope(np.zeros(1)) is not None


class Penalised(Likelihood):
    """The likelihood times Jeffreys' prior, the root of the information's determinant."""

    def sums(self, params: Floats, expected: bool = False) -> Sums:
        value, score, information = super().sums(params, expected=True)
        free = self.model.free
        sign, log_determinant = np.linalg.slogdet(information[np.ix_(free, free)])
        if not sign > 0 or not math.isfinite(log_determinant):
            return Sums(-math.inf, score, information)
        if expected:
            return Sums(value, score, information)
        covariance = inverse(information, free)

        def penalty(block: Block) -> tuple[Floats, Floats]:
            eta = self.eta(block, params)
            weight = self.pdf.terms(block.rows, eta, params[:0]).curvature(True)[0, 0] * block.rows.weight
            leverage = weight * block.quadratic(covariance)
            slope = self.pdf.weight_slope(eta[0])
            # The penalty acts like `leverage` more trials in each row, which is near enough to steer by.
            bend = (self.pdf.weight_slope(eta[0] - 1e-4) - slope) / 1e-4
            return block.sums(leverage * slope / 2), block.gram(leverage * np.abs(bend) / 2)

        pull, firmness = self.blocks.total(penalty)
        return Sums(value + log_determinant / 2, score + pull, information + firmness)

    def search(self, free: Bools) -> Search:
        # The steering is not exact, so the last digits take a few steps more.
        return replace(super().search(free), tolerance=1e-13 * len(self.rows), level=0.0)


def firth(model: Model, separated: Fit | None = None) -> Fit:
    likelihood, start = Penalised(model), model.start(model.rows)
    if separated and len(model.rows) > 10_000:
        # What the runaway directions leave of the plain fit is already close.
        moved = np.linalg.lstsq(separated.runaways, separated.params - start)[0]
        start = separated.params - 0.8 * separated.runaways @ moved
    peak = likelihood.maximise(start, model.free)
    plain = likelihood.sums(peak.params, expected=True)
    covariance = inverse(plain.information, model.free)
    return Fit(
        likelihood=likelihood,
        method="firth",
        params=peak.params,
        free=model.free,
        value=peak.sums.value,
        log_likelihood=plain.value,
        model_covariance=covariance,
        covariance=covariance,
        converged=peak.converged,
        runaways=np.zeros((model.size, 0)),
    )


class Profile:
    """The penalised likelihood as a function of one combination of the parameters."""

    def __init__(self, fit: Fit, combination: Floats) -> None:
        self.fit, self.combination = fit, combination
        self.estimate = float(combination @ fit.params)
        self.se = math.sqrt(combination @ fit.covariance @ combination)
        self._visited = [fit.params]

    def _root(self, value: float) -> tuple[float, float]:
        """The root of the likelihood-ratio statistic at `value`, and its derivative."""
        fit, combination = self.fit, self.combination
        nearest = min(self._visited, key=lambda params: abs(combination @ params - value))
        gap = value - combination @ nearest
        # Far from the estimate, the path so far points the way better than the covariance does.
        path = nearest - fit.params if nearest is not fit.params else fit.covariance @ combination
        start = nearest + path * gap / (combination @ path)
        peak = fit.likelihood.maximise(start, fit.free, fixing=combination, tolerance=1e-5, unit=1e3)
        if not math.isfinite(peak.sums.value):
            return math.inf, math.nan
        self._visited.append(peak.params)
        root = math.sqrt(max(2 * (fit.value - peak.sums.value), 1e-30))
        return root, -float(peak.sums.score @ path / (combination @ path)) / root

    def end(self, side: int, confidence: float) -> float:
        """Newton's method on the root, which is nearly straight, kept inside a shrinking bracket."""
        target = stats.norm.ppf((1 + confidence) / 2)
        inside, outside, distance = 0.0, math.inf, 0.7 * target * self.se
        for _ in range(40):
            root, slope = self._root(self.estimate + side * distance)
            inside, outside = (distance, outside) if root < target else (inside, distance)
            distance += (target - root) / (side * slope) if slope else math.nan
            if abs(root - target) < 1e-3 and math.isfinite(distance):
                break
            if not inside < distance < min(outside, 3 * inside or math.inf):
                distance = min((inside + outside) / 2, 3 * inside or math.inf)
        return float(self.estimate + side * distance)

    def p_value(self) -> float:
        # A long way is walked in stages, so that each fit starts near its answer.
        stages = int(np.clip(abs(self.estimate) / self.se / 3, 1, 4))
        roots = [self._root(self.estimate * left)[0] for left in np.linspace(1, 0, stages + 1)[1:]]
        return float(2 * stats.norm.sf(roots[-1]))
