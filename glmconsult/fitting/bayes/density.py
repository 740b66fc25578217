"""The log posterior, in coordinates that make it nearly a standard normal, which a sampler crosses quickly.

The parameters are whitened by the curvature at the mode, and `effects.py` does the like for the groups.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np
from scipy import linalg

from glmconsult.algebra import solve
from glmconsult.arrays import Floats
from glmconsult.design.blocks import Block
from glmconsult.fitting.bayes.effects import Effects, Spreads, in_order
from glmconsult.fitting.bayes.priors import Priors
from glmconsult.fitting.mixed.elimination import Elimination
from glmconsult.fitting.mixed.layout import Gram, Layout
from glmconsult.fitting.mixed.linear import positive
from glmconsult.fitting.newton import climb
from glmconsult.models.likelihood import Likelihood, Sums
from glmconsult.models.pdfs.base import Terms

WARM_UP_ROUNDS = 15


class Density:
    def __init__(self, likelihood: Likelihood, priors: Priors) -> None:
        self.likelihood, self.priors, self.model = likelihood, priors, likelihood.model
        model = self.model
        self.block, self.count = Block(model.coding, model.rows), model.shape_slice.stop
        self.thresholds = slice(model.coefficient_count, model.coefficient_count + model.pdf.thresholds)
        self.cuts, self.free = (
            slice(self.thresholds.start + 1, self.thresholds.stop),
            np.flatnonzero(model.free),
        )
        self.effects: Effects | None = None
        self.anchor, information = (
            self._with_groups() if model.grouping.terms else self._mode(model.start(model.rows), 0.0)
        )
        self._whiten(information)
        self.size = len(self.free) + (self.effects.size if self.effects else 0)

    def _eta(self, params: Floats) -> Floats:
        return self.model.pdf.with_offset(self.block.linear(self.model.split(params)[0]), self.block.rows)

    def _terms(self, params: Floats, eta: Floats) -> Terms:
        return self.model.pdf.terms(self.block.rows, eta, params[self.model.shape_slice])

    def _value_and_score(self, params: Floats, terms: Terms) -> tuple[float, Floats]:
        weight = self.block.rows.weight
        apart = self.priors.weights @ params[: self.count] - self.priors.centers
        score = self.likelihood.vector(self.block, terms.scores, weight)
        score[: self.count] -= apart @ self.priors.weights
        return (terms.log_likelihood * weight).sum() - apart @ apart / 2, score

    def _sums(self, params: Floats, shift: Floats | float) -> Sums:
        terms = self._terms(params, self._eta(params) + shift)
        information = self.likelihood.information(self.block, terms, False)
        information[: self.count, : self.count] += self.priors.weights.T @ self.priors.weights
        return Sums(*self._value_and_score(params, terms), information)

    def _mode(self, start: Floats, shift: Floats | float) -> tuple[Floats, Floats]:
        """With the curvature there, and with the groups adding `shift` to the linear predictors."""
        search = self.likelihood.search(self.model.free & (np.arange(self.model.size) < self.count))
        peak = climb(partial(self._sums, shift=shift), start, replace(search, tolerance=1e-3))
        return peak.params, peak.sums.information

    def _with_groups(self) -> tuple[Floats, Floats]:
        """A point near the mode, by turns of the parameters, the effects and their spreads."""
        model, layout, grouping = self.model, Layout(self.model), self.model.grouping
        weight, unit, equations = model.rows.weight, model.pdf.unit, model.pdf.equations
        params, root = model.start(model.rows), unit * np.eye(grouping.width)
        effects, counts = (
            np.zeros((equations, layout.size)),
            np.array([part.count for part in grouping.owners]),
        )
        for _ in range(WARM_UP_ROUNDS):
            shift = (layout.matrix @ effects.T).T
            params, information = self._mode(params, shift)
            terms = self._terms(params, self._eta(params) + shift)
            pulls = [terms.pulls(axis) for axis in np.eye(len(terms.scores))[:equations]]
            weights = np.array([positive(pull[a]) for a, pull in enumerate(pulls)])
            shift += np.array(terms.scores[:equations]) / weights
            eliminations, squares = [Elimination(Gram(layout, each * weight), root) for each in weights], 0.0
            for elimination, own, residual in zip(
                eliminations, effects, weights * weight * shift, strict=True
            ):
                own += np.clip(elimination.solve(layout.matrix.T @ residual) - own, -unit, unit)
                doubts = (each[0].sum(axis=0) for each in elimination.group_effects(own).covariances)
                squares += layout.paired(own, own) + linalg.block_diag(*doubts)
            root = np.linalg.cholesky(squares / (equations * counts))
        for elimination, columns, each in zip(eliminations, model.equation_slices, weights, strict=True):
            # Thresholds that move together stand for the intercept.
            chain = np.eye(model.size)[columns]
            chain[0, self.thresholds] = -1 / max(model.pdf.thresholds, 1)
            coupling = layout.coefficient_sums(each * weight) @ chain
            information = information - coupling.T @ elimination.solve(coupling)
        self.effects = Effects(model, root, weights * weight, self._eta(params) + shift)
        self.spreads = Spreads(model, self.priors.group_scale)
        params[model.spread_slice] = self.spreads.coordinates(root)
        information[model.spread_slice, model.spread_slice] = np.diag(self.effects.firmness_of_spreads(root))
        return params, information

    def _whiten(self, information: Floats) -> None:
        # Thresholds are sampled as the logs of their gaps, which keeps them in order.
        self.center, gaps = self.anchor.copy(), np.diff(self.anchor[self.thresholds])
        self.center[self.cuts] = np.log(gaps)
        chain = np.array([self._by_gaps(unit, gaps) for unit in np.eye(self.model.size)])
        information = (chain.T @ information @ chain)[np.ix_(self.free, self.free)]
        self.root = np.zeros((self.model.size, len(self.free)))
        self.root[self.free] = np.linalg.cholesky(solve(information, np.eye(len(self.free))))

    def _by_gaps(self, score: Floats, gaps: Floats) -> Floats:
        if len(gaps):
            score[self.thresholds] = score[self.thresholds][::-1].cumsum()[::-1] * np.append(1, gaps)
        return score

    def _params(self, x: Floats) -> Floats:
        """With the spreads still in the sampler's coordinates."""
        params = self.center + self.root @ x[: len(self.free)]
        if self.cuts.stop > self.cuts.start:
            params[self.cuts] = params[self.thresholds.start] + np.exp(params[self.cuts]).cumsum()
        return params

    def _origin(self, params: Floats) -> float:
        return float((params - self.anchor)[self.thresholds].mean()) if self.model.pdf.thresholds else 0.0

    def natural(self, x: Floats) -> tuple[Floats, Sequence[Floats]]:
        """The parameters, and each strand's effects."""
        params, spreads = self._params(x), self.model.spread_slice
        if not self.effects:
            return params, ()
        root = self.spreads.root(params[spreads])
        params[spreads] = root[self.spreads.entries]
        placed = self.effects.placed(x[len(self.free) :], root, self._eta(params), self._origin(params))
        return params, in_order(placed.effects)

    def __call__(self, x: Floats) -> tuple[float, Floats]:
        params, by_z = self._params(x), x[:0]
        if self.effects:
            value, score, by_z = self._over_groups(self.effects, params, x[len(self.free) :])
        else:
            value, score = self._value_and_score(params, self._terms(params, self._eta(params)))
        if self.cuts.stop > self.cuts.start:
            gaps = np.diff(params[self.thresholds])
            value += np.log(gaps).sum()
            self._by_gaps(score, gaps)[self.cuts] += 1
        return float(value), np.concatenate([score @ self.root, by_z])

    def _over_groups(self, effects: Effects, params: Floats, z: Floats) -> tuple[float, Floats, Floats]:
        model, weight, equations = self.model, self.block.rows.weight, self.model.pdf.equations
        root = self.spreads.root(params[model.spread_slice])
        placed = effects.placed(z, root, self._eta(params), self._origin(params))
        terms = self._terms(params, placed.eta)
        by_last = np.multiply(terms.scores[:equations], weight)
        by_eta, by_root, by_z = effects.gradient(placed, root, by_last)
        value, score = self._value_and_score(
            params, terms._replace(scores=[*by_eta / weight, *terms.scores[equations:]])
        )
        if model.pdf.thresholds:
            score[self.thresholds] += (by_last - by_eta).sum() / model.pdf.thresholds
        prior, score[model.spread_slice] = self.spreads.with_prior(root, by_root)
        return value + placed.log_density + prior, score, by_z
