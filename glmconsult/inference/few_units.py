"""Sandwiches that stay right when a result rests on a few rows or clusters: HC3 and CR2.

Their degrees of freedom follow Bell and McCaffrey, and fall smoothly as fewer units carry the variance.
Everything here is in units of the model's own variance, in which the information is the identity.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property, partial, reduce
from typing import Any, NamedTuple

import numpy as np
from scipy import linalg, sparse

from glmconsult.algebra import between, cholesky, times, variances
from glmconsult.arrays import Floats, Ints
from glmconsult.design.blocks import Block
from glmconsult.fitting.fit import Fit
from glmconsult.inference.sandwich import (
    LEVERAGE_ONE,
    around_scores,
    at_least,
    by_rows,
    cluster_scores,
    leverage,
    root_of,
)
from glmconsult.inference.wald import Joint, Wald
from glmconsult.numerals import when

# Past the units with the most leverage, the rest are so many that their corrections vanish.
MOST_ROWS, MOST_CLUSTERS, CLUSTER_WORK = 5000, 300, 3e8
ROW_CELLS = 2_000_000


class Noise(NamedTuple):
    """How a sandwich errs, if the model is right, in each of some sets of orthonormal directions."""

    doubt: Floats  # half the squared CV of its total variance there
    inflation: Floats  # what chance adds to the sum of its squared variances, over the squared total
    bias: Floats  # its mean, over the truth


Measure = Callable[[Floats], Noise]  # takes (sets, directions, parameters)


@dataclass(frozen=True, eq=False, kw_only=True)
class Adjusted(Wald):
    root: Floats
    noise: Measure

    @classmethod
    def over(cls, sandwich: Wald, root: Floats, noise: Measure) -> "Adjusted":
        def degrees_of_freedom(gradients: Floats) -> Floats:
            directions = times(np.nan_to_num(gradients.reshape(-1, len(root))), root)[:, None]
            lengths = np.maximum(np.linalg.norm(directions, axis=-1, keepdims=True), 1e-300)
            return np.maximum(1 / noise(directions / lengths).doubt, 1).reshape(gradients.shape[:-1])

        plain = {field.name: getattr(sandwich, field.name) for field in fields(Wald)}
        plain |= {"df_by_gradient": degrees_of_freedom, "df_rule": "Bell and McCaffrey's"}
        return cls(**plain, root=root, noise=noise)

    @property
    def metric(self) -> Floats:
        return self.fit.covariance

    @cached_property
    def _part_scales(self) -> Floats:
        """Amounts can scatter far more than their pdf says, which must not drown what the zeros show."""
        seen, assumed = (
            self.model.split(np.diag(each))[0].sum(axis=1) for each in (self.covariance, self.metric)
        )
        scales = np.ones(self.model.size)
        scales[: self.model.coefficient_count] = np.repeat(np.sqrt(seen / assumed), self.model.coding.width)
        return scales

    def joint(self, axes: Any) -> Joint:
        """The model's statistic over the mean of the sandwich's ratios to it (Rao and Scott).

        Inverting a sandwich would magnify its noise, the more so the more levels there are.
        """
        scaled = axes @ sparse.diags_array(self._part_scales) if self.model.spec.zeros else axes
        if (lower := cholesky(between(scaled, self.metric))) is None:
            return Joint(math.nan, axes.shape[0], self.df)
        whitened = partial(linalg.solve_triangular, lower, lower=True, check_finite=False)
        # Fewer clusters than directions heap their variance into some. There only the total is raised.
        seen = self.covariance if self.unfloored is None or len(lower) <= self.df else self.unfloored
        ratios = whitened(whitened(between(axes, seen)).T)
        doubt, inflation, bias = (float(each[0]) for each in self.noise(whitened(scaled @ self.root)[None]))
        total, count = np.trace(ratios), len(ratios)
        df = round(float(1 / np.clip(np.square(ratios).sum() / total**2 - inflation, 1 / count, 1)), 9)
        total = total if seen is self.covariance else max(total, count)
        # A single combination keeps HC3's margin, so that its test agrees with its interval.
        statistic = np.square(whitened(axes @ self.fit.params)).sum() / total * (bias if count > 1 else 1)
        return Joint(float(statistic * df), df, max(1 / doubt, 1))


def hc3(fit: Fit) -> Wald:
    model, width = fit.model, fit.model.coding.width
    if not model.pdf.has_leverage:
        if model.spec.frequency or len(model.rows) > MOST_ROWS:
            return by_rows(fit, corrected=False)
        each_alone = cr2(fit, "", np.arange(len(model.rows)))
        return replace(each_alone, se="robust", units={}, errors="robust (HC2) standard errors")
    root, sampled, pull = root_of(fit.covariance), bool(model.spec.weights), _leverages(fit)
    chosen = _largest(np.where(pull < LEVERAGE_ONE, pull, 0), min(MOST_ROWS, ROW_CELLS // width))
    block = Block(model.coding, model.rows[chosen])
    information = fit.likelihood.terms(block, fit.params).curvature(True)[0, 0] * block.rows.weight
    whitened = block.linear(root[:width].T).T * np.sqrt(information)[:, None]
    repeats, kept = 1 if sampled else block.rows.weight, 1 - pull[chosen]

    def noise(directions: Floats) -> Noise:
        flat = directions.reshape(-1, directions.shape[-1]) @ whitened.T
        shares = np.square(flat).reshape(*directions.shape[:2], len(chosen)).mean(axis=1)
        rest = np.maximum(1 - shares.sum(axis=1), 0)
        doubt = shares**2 @ (1 / (kept * repeats)) + rest**2 / model.residual_df
        return Noise(doubt, 2 * doubt, shares @ (1 / kept) + rest)

    return Adjusted.over(by_rows(fit, corrected=True), root, noise)


def cr2(fit: Fit, column: str, codes: Ints) -> Adjusted:
    found = cr2_of(
        fit,
        column,
        cluster_scores(fit, codes, int(codes.max()) + 1),
        lambda: np.bincount(codes, _leverages(fit)),
        lambda code: _information(fit, np.flatnonzero(codes == code)),
    )
    return replace(found, units={column: codes})


def cr2_of(
    fit: Fit, column: str, raw: Floats, pulls: Callable[[], np.ndarray], information: Callable[[int], Floats]
) -> Adjusted:
    """From each cluster's score, its leverage (only to find the largest), and its information."""
    root, count = root_of(fit.covariance), len(raw)
    size = root.shape[1]
    most = int(min(MOST_CLUSTERS, CLUSTER_WORK // (max(size, 1) ** 3 * fit.model.pdf.equations)))
    chosen = np.arange(count) if count <= most else _largest(pulls(), most)
    hats = np.array([between(root.T, information(code)) for code in chosen.tolist()])
    pull, axes = np.linalg.eigh(hats.reshape(-1, size, size))
    pull = np.where(pull < LEVERAGE_ONE, np.maximum(pull, 0), np.nan)

    def of_hats(values: Floats) -> Floats:
        return axes * np.nan_to_num(values)[:, None] @ axes.swapaxes(1, 2)

    scores = raw * math.sqrt(count / (count - 1))
    if len(chosen):
        scores[chosen] = (of_hats((1 - pull) ** -0.5) @ (raw[chosen] @ root)[..., None])[..., 0] @ _whitening(
            root
        )
    own, shared = of_hats(pull), of_hats(pull / np.sqrt(1 - pull))

    def noise(directions: Floats) -> Noise:
        sets, tested, _ = directions.shape
        within = directions[:, None] @ own @ directions[:, None].swapaxes(2, 3) / tested
        leaks = directions[:, None] @ shared / math.sqrt(tested)
        across = _squared_gram(leaks.reshape(sets, len(chosen) * tested, size)) - _squared_gram(leaks).sum(
            axis=1
        )
        shares = np.trace(within, axis1=2, axis2=3)
        doubt = np.square(within).sum(axis=(1, 2, 3)) + across + (1 - shares.sum(axis=1)) ** 2 / (count - 1)
        return Noise(doubt, doubt + np.square(shares).sum(axis=1), np.ones(sets))

    errors = f"standard errors clustered by {column}" + when(len(chosen), " (CR2)")
    found = Adjusted.over(replace(around_scores(fit, scores, count, errors), df=count - 1), root, noise)
    return found if len(chosen) else replace(found, df_by_gradient=None)


def crossed(parts: Sequence[Adjusted], columns: str, independent: Floats) -> Adjusted:
    """For units that cut across each other: what each adds to the variance of independent rows."""
    root, covariances = parts[0].root, [independent, *(part.covariance for part in parts)]
    whitening = _whitening(root)
    rows, first, *others = (between(whitening, each) for each in covariances)
    # In a balanced design that sum can fall short of what one unit alone shows.
    total = reduce(at_least, others, first + sum(at_least(other, rows) - rows for other in others))

    def noise(directions: Floats) -> Noise:
        own = np.array([variances(directions, each).sum(axis=1) for each in (first, *others)])
        shares = own / np.maximum(own.sum(axis=0), 1e-300)
        doubt, inflation, _ = (shares[:, None] ** 2 * [part.noise(directions) for part in parts]).sum(axis=0)
        return Noise(doubt, inflation, np.ones(len(doubt)))

    is_corrected = any(part.df_by_gradient for part in parts)
    errors = f"standard errors clustered by {columns}" + when(is_corrected, " (CR2)")
    units = {name: codes for part in parts for name, codes in part.units.items()}
    sandwich = replace(parts[0], covariance=between(root, total), errors=errors, units=units, unfloored=None)
    found = Adjusted.over(sandwich, root, noise)
    return found if is_corrected else replace(found, df_by_gradient=None)


def _whitening(root: Floats) -> Floats:
    orthogonal, upper = linalg.qr(root, mode="economic")
    return linalg.solve_triangular(upper, orthogonal.T)


def _leverages(fit: Fit) -> Floats:
    likelihood = fit.likelihood
    pull = likelihood.blocks.joined(lambda block: leverage(fit, block, likelihood.terms(block, fit.params)))
    return pull * fit.model.rows.weight if fit.model.spec.weights else pull


def _largest(values: np.ndarray, most: int) -> Ints:
    """All that tie are in or out together, so that the order of rows cannot matter."""
    least = np.partition(values, -most - 1)[-most - 1] * (1 + 1e-6) if most < len(values) else 0
    return np.flatnonzero(values > least)


def _information(fit: Fit, members: Ints) -> Floats:
    block = Block(fit.model.coding, fit.model.rows[members])
    return fit.likelihood.information(block, fit.likelihood.terms(block, fit.params), expected=True)


def _squared_gram(matrices: Floats) -> Floats:
    """The sum of squares of each matrix times its transpose, by way of its shorter side."""
    wide = matrices if matrices.shape[-2] < matrices.shape[-1] else matrices.swapaxes(-1, -2)
    return np.square(wide @ wide.swapaxes(-1, -2)).sum(axis=(-1, -2))
