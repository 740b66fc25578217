"""An intercept for each group, integrated out by adaptive Gauss-Hermite quadrature, for any pdf.

A group's intercept is sd·z with z standard normal, so an SD of zero is an ordinary point, not an edge.
"""

from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.special import logsumexp

from glmconsult.arrays import Bools, Floats, Ints
from glmconsult.design.blocks import Block, Blocks
from glmconsult.design.rows import Rows
from glmconsult.fitting.mixed.laplace import Laplace
from glmconsult.models.likelihood import Likelihood, Search, Sums
from glmconsult.models.model import Model
from glmconsult.models.pdfs.base import Terms


class Nodes(NamedTuple):
    """Arrays over (nodes, rows) or (nodes, groups)."""

    log_likelihood: float
    terms: Terms
    z: Floats
    posterior: Floats
    members: np.ndarray  # each row's group within the block


class Quadrature(Laplace):
    """Laplace's method is its rule of one node, and gives each group's own estimate."""

    def __init__(self, model: Model) -> None:
        # Three nodes are exact for a normal pdf. Many rows make 11 agree with 25 to far below an SE.
        self.node_count = 3 if model.pdf.is_quadratic else 25 if len(model.rows) < 20_000 else 11
        super().__init__(model)
        self.refits = True

    def _blocks(self, rows: Rows) -> Blocks:
        depth = self.node_count * (6 + self.pdf.thresholds)
        return Blocks(self.model.coding, rows, whole_groups=True, depth=max(depth, self.model.size))

    @cached_property
    def _rule(self) -> tuple[Floats, Floats]:
        points, weights = np.polynomial.hermite_e.hermegauss(self.node_count)
        return points[:, None], (np.log(weights / weights.sum()) + points**2 / 2)[:, None]

    @cached_property
    def _last_modes(self) -> Floats:
        return np.zeros(self.layout.blocks)

    def modes(self, block: Block, params: Floats) -> tuple[Floats, Floats]:
        """Each group's likeliest z, and the SD around it."""
        rows, sd, shape = block.rows, params[-1], self.model.split(params)[1]
        starts, members, eta = rows.group_starts(), rows.group - rows.group[0], self.eta(block, params)
        own = slice(rows.group[0], rows.group[-1] + 1)
        z, longest = (
            self._last_modes[own].copy(),
            np.inf if self.pdf.is_quadratic else self.pdf.unit / (abs(sd) + 1e-9),
        )
        below, above = np.full(len(z), -np.inf), np.full(len(z), np.inf)
        for _ in range(60):
            terms = self.pdf.terms(rows, eta + sd * z[members], shape)
            slope = sd * np.add.reduceat(terms.scores[0] * rows.weight, starts) - z
            bend = sd**2 * np.add.reduceat(terms.curvature(False)[0, 0] * rows.weight, starts) + 1
            bend = np.maximum(bend, 1)  # a row in a heavy tail bends the wrong way
            below, above = np.where(slope > 0, z, below), np.where(slope < 0, z, above)
            z = z + np.clip(slope / bend, -longest, longest)
            z = np.where((z < below) | (z > above), (below + above) / 2, z)
            if not np.max(slope**2 / bend) > 1e-6:
                break
        self._last_modes[own] = np.nan_to_num(z, posinf=0, neginf=0)
        return z, 1 / np.sqrt(bend)

    def _nodes(self, block: Block, params: Floats) -> Nodes:
        rows, (points, log_weights) = block.rows, self._rule
        members, (mode, spread) = rows.group - rows.group[0], self.modes(block, params)
        z = mode + spread * points
        eta = self.eta(block, params)[:, None] + params[-1] * z[:, members]
        terms = self.pdf.terms(rows, eta, self.model.split(params)[1])
        within = np.add.reduceat(terms.log_likelihood * rows.weight, rows.group_starts(), axis=1)
        joint = within + log_weights + np.log(spread) - z**2 / 2
        marginal = logsumexp(joint, axis=0)
        return Nodes(float(marginal.sum()), terms, z, np.exp(joint - marginal), members)

    def _node_scores(self, block: Block, nodes: Nodes) -> Floats:
        scores = self.by_group(block, nodes.terms.scores)
        # The first column is the intercept's, so its score is the group's total.
        scores[..., -1] = scores[..., 0] * nodes.z
        return np.nan_to_num(scores, copy=False)

    def unit_scores(self, block: Block, params: Floats, units: Ints) -> Floats:
        nodes = self._nodes(block, params)
        return np.einsum("qg,qgp->gp", nodes.posterior, self._node_scores(block, nodes))

    def sums(self, params: Floats, expected: bool = False) -> Sums:
        return Likelihood.sums(self, params)

    def block_sums(self, block: Block, params: Floats, expected: bool) -> Sums:
        """By Louis's identity: the information if each z were known, less the variance of the score."""
        nodes, last = self._nodes(block, params), self.model.size - self.model.coding.width
        scores = self._node_scores(block, nodes)
        means = np.einsum("qg,qgp->gp", nodes.posterior, scores)
        apart = ((scores - means) * np.sqrt(nodes.posterior)[..., None]).reshape(-1, self.model.size)
        posterior, z = nodes.posterior[:, nodes.members], nodes.z[:, nodes.members]
        weighted = {
            pair: np.nan_to_num(each * posterior) for pair, each in nodes.terms.curvature(False).items()
        }
        weighted |= {(b, last): each * z for (a, b), each in weighted.items() if a == 0}
        weighted[last, last] = weighted[0, last] * z
        known = self.matrix(
            block, {pair: each.sum(axis=0) for pair, each in weighted.items()}, block.rows.weight
        )
        return Sums(nodes.log_likelihood, means.sum(axis=0), known - apart.T @ apart)

    def search(self, free: Bools) -> Search:
        search = Likelihood.search(self, free)
        search.cautious[-1] = self.pdf.unit == 1
        return replace(search, slack=0.05, tolerance=max(search.tolerance, 1e-8 * len(self.rows) ** 0.5))


def grouped_likelihood(model: Model) -> Laplace:
    return Quadrature(model) if model.grouping.size == 1 else Laplace(model)
