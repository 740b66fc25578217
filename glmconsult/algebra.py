"""Linear algebra that stays stable when a matrix is nearly singular, and quick when it is mostly zeros."""

from typing import Any

import numpy as np
from scipy import linalg, sparse

from glmconsult.arrays import Bools, Floats


def solve(information: Floats, right: Floats) -> Floats:
    """Where the information is not positive definite, its eigenvalues' sizes keep a Newton step uphill."""
    if not len(information):
        return right
    scale, scaled, factor = _factored(information)
    columns = right.reshape(len(right), -1) * scale
    if factor is not None:
        return (linalg.cho_solve((factor, True), columns, check_finite=False) * scale).reshape(right.shape)
    sizes, axes = np.linalg.eigh(scaled)
    return (axes / np.maximum(np.abs(sizes), 1e-13) @ (axes.T @ columns) * scale).reshape(right.shape)


def inverse(information: Floats, free: Bools) -> Floats:
    """Zero for the parameters that are held."""
    covariance, block = np.zeros_like(information), np.ix_(free, free)
    scale, _, factor = _factored(information[block])
    if factor is None or not len(factor):
        covariance[block] = solve(information[block], np.eye(free.sum()))
    else:
        lower = linalg.lapack.dpotri(factor, lower=True)[0]
        covariance[block] = (lower + np.tril(lower, -1).T) * scale * scale.T
    return covariance


def _factored(information: Floats) -> tuple[Floats, Floats, Floats | None]:
    scale = 1 / np.sqrt(np.maximum(np.abs(np.diag(information)), 1e-280))[:, None]
    scaled = information * scale * scale.T
    # Rounding alone can leave a nearly flat direction slightly negative, which the least nudge mends.
    factor = cholesky(scaled)
    return scale, scaled, cholesky(scaled + 1e-12 * np.eye(len(scaled))) if factor is None else factor


def cholesky(matrix: Floats) -> Floats | None:
    """The lower factor; None unless the matrix is positive definite."""
    factor, failure = linalg.lapack.dpotrf(matrix.T, lower=True) if len(matrix) else (matrix, 0)
    return None if failure else factor


def times(left: Any, right: Floats) -> Floats:
    """A product, which skips the zeros of a large `left`, as those of a factor with many levels."""
    is_large = isinstance(left, np.ndarray) and left.ndim == 2 and left.size > 100_000
    return (sparse.csr_array(left) if is_large and np.count_nonzero(left) < left.size / 50 else left) @ right


def between(axes: Any, matrix: Floats) -> Floats:
    """axes · matrix · axes′, for dense or sparse axes."""
    return times(axes, np.ascontiguousarray(times(axes, matrix).T))


def variances(gradients: Floats, covariance: Floats) -> Floats:
    """Of each gradient along the last axis."""
    flat = gradients.reshape(-1, gradients.shape[-1])
    # The levels of a factor share most of their gradient.
    shared = np.nan_to_num(flat[:1]) * (flat.size > 100_000)
    return (
        ((times(flat - shared, covariance) + shared @ covariance) * flat)
        .sum(axis=1)
        .reshape(gradients.shape[:-1])
    )
