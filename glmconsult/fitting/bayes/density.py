"""The log posterior, in coordinates that make it nearly a standard normal, which a sampler crosses quickly.

The parameters are whitened by the curvature at the mode. Each group's intercept is measured from where a
normal approximation puts it given the rest, which avoids the funnel whether groups differ much or little.
"""

import math
from dataclasses import replace
from functools import partial

import numpy as np

from glmconsult.arrays import Floats
from glmconsult.design.blocks import block_of
from glmconsult.fitting.bayes.priors import Priors
from glmconsult.fitting.newton import climb, solve
from glmconsult.models.likelihood import Likelihood, Sums
from glmconsult.models.pdfs.base import Terms

WARM_UP_ROUNDS = 10


class Density:
    def __init__(self, likelihood: Likelihood, priors: Priors) -> None:
        self.likelihood, self.priors, self.model = likelihood, priors, likelihood.model
        model = self.model
        self.block, self.is_grouped = block_of(model.coding, model.rows), bool(model.grouping.terms)
        self.count, self.equations = model.shape_slice.stop, model.pdf.equations
        self.cuts = slice(model.coefficient_count + 1, model.coefficient_count + model.pdf.thresholds)
        self.starts = model.rows.group_starts() if self.is_grouped else np.empty(0, int)
        self.free = np.flatnonzero(model.free)
        self._centre()
        self.size = len(self.free) + self.equations * len(self.starts)

    def _terms(self, params: Floats, effects: Floats) -> Terms:
        coefficients, shape = self.model.split(params)
        eta = self.block.linear(coefficients) + self.block.rows.offset
        return self.model.pdf.terms(
            self.block.rows, eta + effects[:, self.block.rows.group] if self.is_grouped else eta, shape
        )

    def _value_and_score(self, params: Floats, terms: Terms) -> tuple[float, Floats]:
        weight = self.block.rows.weight
        apart = self.priors.weights @ params[: self.count] - self.priors.centers
        score = self.likelihood.vector(self.block, terms.scores, weight)
        score[: self.count] -= apart @ self.priors.weights
        return (terms.log_likelihood * weight).sum() - apart @ apart / 2, score

    def _sums(self, params: Floats, effects: Floats) -> Sums:
        terms = self._terms(params, effects)
        information = self.likelihood.information(self.block, terms, False)
        information[: self.count, : self.count] += self.priors.weights.T @ self.priors.weights
        return Sums(*self._value_and_score(params, terms), information)

    def _by_group(self, by_row: list[Floats]) -> Floats:
        return np.add.reduceat(np.multiply(by_row, self.block.rows.weight), self.starts, axis=1)

    def _centre(self) -> None:
        """Find a point near the mode, and the curvature there."""
        model, own = self.model, range(self.equations)
        params = model.start(model.rows)
        effects = np.zeros((self.equations, len(self.starts)))
        sd = model.pdf.unit
        search = replace(
            self.likelihood.search(model.free & (np.arange(model.size) < self.count)), tolerance=1e-3
        )
        for _ in range(WARM_UP_ROUNDS if self.is_grouped else 1):
            peak = climb(partial(self._sums, effects=effects), params, search)
            params, information = peak.params, peak.sums.information
            if self.is_grouped:
                terms = self._terms(params, effects)
                pulls = [terms.pulls(unit) for unit in np.eye(len(terms.scores))[: self.equations]]
                # As if each group had been measured once, at `target / firmness`, with this precision.
                self.firmness = np.abs(self._by_group([pulls[a][a] for a in own]))
                self.target = self.firmness * effects + self._by_group(list(terms.scores[: self.equations]))
                precision = self.firmness + sd**-2
                effects += np.clip(self.target / precision - effects, -model.pdf.unit, model.pdf.unit)
                sd = math.sqrt((effects**2 + 1 / precision).mean())
        if self.is_grouped:
            self.coupling = np.concatenate([self.likelihood.by_group(self.block, pull) for pull in pulls])
            self.coupling[:, model.coefficient_count + model.pdf.thresholds :] = 0
            information = information - self.coupling.T / precision.ravel() @ self.coupling
            params[-1], information[-1, -1] = math.log(sd), 1 + ((1 - sd**-2 / precision) ** 2).sum()
        self.anchor, self.center = params, params.copy()
        # Thresholds are sampled as the logs of their gaps, which keeps them in order.
        gaps = np.diff(params[self.cuts.start - 1 : max(self.cuts.stop, self.cuts.start)])
        self.center[self.cuts] = np.log(gaps)
        chain = np.array([self._by_gaps(unit, gaps) for unit in np.eye(model.size)])
        information = (chain.T @ information @ chain)[np.ix_(self.free, self.free)]
        self.root = np.zeros((model.size, len(self.free)))
        self.root[self.free] = np.linalg.cholesky(solve(information, np.eye(len(self.free))))

    def _by_gaps(self, score: Floats, gaps: Floats) -> Floats:
        if len(gaps):
            both = slice(self.cuts.start - 1, self.cuts.stop)
            score[both] = score[both][::-1].cumsum()[::-1] * np.append(1, gaps)
        return score

    def natural(self, x: Floats) -> tuple[Floats, Floats]:
        """The parameters (with the log of the groups' SD) and the groups' intercepts."""
        params = self.center + self.root @ x[: len(self.free)]
        if self.cuts.stop > self.cuts.start:
            params[self.cuts] = params[self.cuts.start - 1] + np.exp(params[self.cuts]).cumsum()
        if not self.is_grouped:
            return params, x[:0]
        precision = self.firmness + np.exp(-2 * params[-1])
        target = self.target - (self.coupling @ (params - self.anchor)).reshape(precision.shape)
        return params, target / precision + x[len(self.free) :].reshape(precision.shape) / np.sqrt(precision)

    def __call__(self, x: Floats) -> tuple[float, Floats]:
        params, effects = self.natural(x)
        terms = self._terms(params, effects)
        value, score = self._value_and_score(params, terms)
        by_z = x[:0]
        if self.is_grouped:
            prior, z = np.exp(-2 * params[-1]), x[len(self.free) :].reshape(effects.shape)
            precision, squares = self.firmness + prior, (effects**2).sum() * prior
            spread, half_normal = precision**-0.5, 1 / (prior * self.priors.group_scale**2)
            by_effect = self._by_group(list(terms.scores[: self.equations])) - effects * prior
            value += np.log(spread).sum() - (effects.size - 1) * params[-1] - (squares + half_normal) / 2
            score -= (by_effect / precision).ravel() @ self.coupling
            score[-1] = (prior / precision * (1 + by_effect * (2 * effects - z * spread))).sum()
            score[-1] += squares - half_normal - (effects.size - 1)
            by_z = (by_effect * spread).ravel()
        if self.cuts.stop > self.cuts.start:
            gaps = np.diff(params[self.cuts.start - 1 : self.cuts.stop])
            value += np.log(gaps).sum()
            self._by_gaps(score, gaps)[self.cuts] += 1
        return float(value), np.concatenate([score @ self.root, by_z])
