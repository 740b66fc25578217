"""A weak prior that keeps a separated fit finite, for the models that have no Firth's fit."""

import math
from dataclasses import replace

import numpy as np

from glmconsult.arrays import Bools, Floats, Ints
from glmconsult.design.blocks import Block
from glmconsult.fitting.fit import Fit
from glmconsult.models.likelihood import Likelihood, Search, Sums
from glmconsult.models.links import LOGIT, Sigmoid

WIDE = 500  # parameters


class Penalised(Likelihood):
    """Greenland and Mansournia's log-F(1, 1) prior on each slope, which is worth half an event each way."""

    def __init__(self, plain: Likelihood) -> None:
        self.plain, self.refits = plain, plain.refits
        self.model, self.pdf, self.rows, self.blocks = plain.model, plain.pdf, plain.rows, plain.blocks
        link = self.pdf.link if isinstance(self.pdf.link, Sigmoid) else LOGIT
        in_log_odds = math.sqrt(LOGIT.latent_variance / link.latent_variance)
        self._scale = self.model.over_parameters(np.full(self.model.coding.width, in_log_odds / 2), 0)
        for own, predictor in zip(self.model.equation_slices, self.pdf.linear_predictors, strict=True):
            # Every outcome has rows, which keeps an intercept finite. Sure zeros are never seen as such.
            self._scale[own.start] *= predictor.part == "never"

    def penalty(self, params: Floats) -> Sums:
        """Its information is the diagonal alone."""
        half = params * self._scale
        value = float((math.log(2) - np.logaddexp(half, -half)).sum())
        return Sums(value, -self._scale * np.tanh(half), (self._scale / np.cosh(half)) ** 2)

    def sums(self, params: Floats, expected: bool = False) -> Sums:
        return self.added(self.plain.sums(params, expected), params, expected)

    def added(self, plain: Sums, params: Floats, expected: bool = False) -> Sums:
        (value, score, information), prior = plain, self.penalty(params)
        score = score + prior.score
        # The prior's tails are straight, and a step along one would never end. This fades at the peak.
        brake = np.minimum(np.abs(score), self._scale) / np.maximum(np.abs(params), 1) * (not expected)
        information[np.diag_indices(len(params))] += prior.information + brake
        return Sums(value + prior.value, score, information)

    def unit_scores(self, block: Block, params: Floats, units: Ints) -> Floats:
        return self.plain.unit_scores(block, params, units)

    def search(self, free: Bools) -> Search:
        search = self.plain.search(free)
        if not (plain := search.probe):
            return search

        def probe(params: Floats) -> tuple[Floats, Floats]:
            (value, score), prior = plain(params), self.penalty(params)
            return value + prior.value, score + prior.score

        # The information costs about as many probes as a fortieth of the parameters.
        size = self.model.size
        return replace(search, probe=probe, glides=size // 40 if size > WIDE else 0)

    def named(self, fit: Fit) -> Fit:
        """A fit at this objective's peak, with its method and its plain likelihood."""
        return replace(fit, method="penalised", log_likelihood=fit.value - self.penalty(fit.params).value)
