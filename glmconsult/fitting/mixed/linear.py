"""A linear model with group terms and known weights, held as sums over the rows.

It is the normal model itself, and under any other pdf the one that matches it near its fit.
"""

from collections.abc import Iterator
from functools import cached_property, reduce
from weakref import WeakKeyDictionary

import numpy as np
from scipy import sparse

from glmconsult.arrays import Floats, Ints, pieces
from glmconsult.design.blocks import BLOCK_CELLS, Blocks, matrix_of
from glmconsult.fitting.fit import Fit
from glmconsult.fitting.mixed.elimination import Elimination
from glmconsult.fitting.mixed.laplace import Laplace
from glmconsult.fitting.mixed.layout import Gram, Layout


class Linear:
    def __init__(self, layout: Layout, weights: Floats, weighted_outcome: Floats) -> None:
        model, fitted = layout.model, layout.model.design.fitted
        self.layout, self.gram = layout, Gram(layout, weights)
        (gram,) = Blocks(model.coding, model.rows).total(lambda block: (block.gram(weights[block.cut]),))
        # The outcome is the last column of both.
        self.of_columns = np.column_stack(
            [gram[:, fitted], model.coding.column_sums(model.rows, weighted_outcome)]
        )[fitted]
        self.of_groups = np.column_stack(
            [layout.coefficient_sums(weights)[:, fitted], layout.matrix.T @ weighted_outcome]
        )


class Solved:
    """Generalised least squares at one root."""

    def __init__(self, linear: Linear, root: Floats) -> None:
        self.linear, self.layout = linear, linear.layout
        self.elimination = Elimination(linear.gram, root)
        absorbed = self.elimination.solve(linear.of_groups)
        reduced = linear.of_columns - linear.of_groups[:, :-1].T @ absorbed
        self.information = reduced[:, :-1]  # X′V⁻¹X
        self.log_determinant = 2 * float(np.log(np.diag(np.linalg.cholesky(self.information))).sum())
        self.covariance: np.ndarray = np.linalg.inv(self.information)
        self.coefficients = self.covariance @ reduced[:, -1]
        self.explained = linear.of_groups[:, -1] @ absorbed[:, -1] + reduced[:, -1] @ self.coefficients
        pulls, residual = linear.of_groups - linear.gram.times(absorbed), np.append(-self.coefficients, 1)
        self.absorbed, self.effects = (
            absorbed[:, :-1],
            absorbed @ residual,
        )  # the effects that fit X, and the rest
        self.column_pulls, self.pulls = pulls[:, :-1], pulls @ residual  # Z′V⁻¹ times the same two

    @cached_property
    def restricted_firmness(self) -> Floats:
        """The derivative by Ψ of both log determinants."""
        return self.elimination.firmness - self.layout.paired(
            self.column_pulls @ self.covariance, self.column_pulls
        )

    def covariance_change(self, change: Floats) -> Floats:
        """How the coefficients' covariance moves with a change of Ψ."""
        moved = self.column_pulls @ self.covariance
        return moved.T @ self.layout.mixed(change, moved)


def positive(curvature: Floats) -> Floats:
    """Weights for the rows. Where a heavy tail bends the wrong way, every row gets the average."""
    average = float(curvature.mean())
    return np.full(len(curvature), average) if curvature.min() < 0 else np.maximum(curvature, 1e-12 * average)


class Linearised(Solved):
    """The linear model that matches a fit of one equation, on the link scale."""

    def __init__(self, fit: Fit) -> None:
        self.model, model, rows = fit.model, fit.model, fit.model.rows
        assert fit.groups
        layout = fit.likelihood.layout if isinstance(fit.likelihood, Laplace) else Layout(model)
        terms = model.pdf.terms(rows, fit.eta(rows), fit.shape)
        self.curvature = positive(np.broadcast_to(terms.curvature(True)[0, 0], len(rows)))
        self.weights, self.leverage = self.curvature * rows.weight, self.curvature * fit.groups.doubt(rows)
        outcome = self.weights * fit.groups.shift(rows)[0] + terms.scores[0] * rows.weight
        self.root = model.grouping.root(fit.spreads)
        super().__init__(Linear(layout, self.weights, outcome), self.root)
        coefficients = np.zeros(model.coding.width)
        coefficients[model.design.fitted] = self.coefficients
        # Each row's weighted residual, from the coefficients alone and then from its groups too.
        self.marginal = outcome - self.weights * model.coding.linear(rows, coefficients)
        self.scores = self.marginal - self.weights * (layout.matrix @ self.effects)

    @cached_property
    def embedding(self) -> Floats:
        """From the fitted columns to all the parameters. Thresholds, moving together, are an intercept."""
        model = self.model
        found = np.eye(model.size, model.coding.width)
        if model.pdf.thresholds:
            found[0, 0], found[model.shape_slice, 0] = 0, -1
        return found[:, model.design.fitted]

    def own_columns(self) -> Iterator[tuple[slice, Floats]]:
        """The design less what the groups absorb of it, which is W⁻¹V⁻¹X, some rows at a time."""
        model = self.model
        for cut in pieces(len(model.rows), BLOCK_CELLS // model.coding.width):
            matrix = matrix_of(model.coding, model.rows[cut])[:, model.design.fitted]
            yield cut, matrix - self.layout.at_rows(cut, self.absorbed)

    def cluster_scores(self, codes: Ints) -> Floats:
        """Each cluster's share of the coefficients' score, X′V⁻¹ times the residuals."""
        members = sparse.csc_array((self.marginal, codes, np.arange(len(codes) + 1)))
        return reduce(np.add, (members[:, cut] @ columns for cut, columns in self.own_columns()))

    def information_in(self, members: Ints) -> Floats:
        """Those rows' share of the information."""
        model = self.model
        matrix = matrix_of(model.coding, model.rows[members])[:, model.design.fitted]
        found = (matrix - self.layout.at_rows(members, self.absorbed)).T * self.weights[members] @ matrix
        return (found + found.T) / 2


_linearised: WeakKeyDictionary[Fit, Linearised] = WeakKeyDictionary()


def linearised(fit: Fit) -> Linearised:
    """Once for each fit: its checks, its errors and its predictions all need it."""
    return _linearised.get(fit) or _linearised.setdefault(fit, Linearised(fit))
