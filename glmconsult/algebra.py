"""Linear algebra that stays stable when a matrix is nearly singular, and quick when it is mostly zeros."""

from typing import Any

import numpy as np
from scipy import linalg, sparse

from glmconsult.arrays import Bools, Floats


def solve(information: Floats, right: Floats) -> Floats:
    """Where the information is not positive definite, its eigenvalues' sizes keep a Newton step uphill."""
    if not len(information):
        return right
    scale, factor = _factored(information)
    columns = right.reshape(len(right), -1) * scale
    if factor is not None:
        return (linalg.cho_solve((factor, True), columns, check_finite=False) * scale).reshape(right.shape)
    sizes, axes = np.linalg.eigh(information * scale * scale.T)
    return (axes / np.maximum(np.abs(sizes), 1e-13) @ (axes.T @ columns) * scale).reshape(right.shape)


def inverse(information: Floats, free: Bools) -> Floats:
    """Zero for the parameters that are held."""
    covariance, block = np.zeros_like(information), square(free)
    scale, factor = _factored(information[block])
    if factor is None or not len(factor):
        covariance[block] = solve(information[block], np.eye(free.sum()))
    else:
        covariance[block] = inverse_from(np.divide(factor, scale, out=factor), overwrite=True)
    return covariance


def inverse_from(factor: Floats, overwrite: bool = False) -> Floats:
    """Of the matrix with this lower Cholesky factor."""
    lower = linalg.lapack.dpotri(factor, lower=True, overwrite_c=overwrite)[0]
    np.fill_diagonal(lower, lower.diagonal() / 2)
    return lower + lower.T


def square(chosen: Bools) -> tuple[Any, Any]:
    """The index of those rows and columns. Where they are neighbours it copies nothing."""
    places = np.flatnonzero(chosen)
    if len(places) and places[-1] - places[0] < len(places):
        return (slice(places[0], places[-1] + 1),) * 2
    return places[:, None], places


def _factored(information: Floats) -> tuple[Floats, Floats | None]:
    """What scales the diagonal to 1, and the factor after that."""
    scale = 1 / np.sqrt(np.maximum(np.abs(np.diag(information)), 1e-280))[:, None]
    # Rounding alone can leave a nearly flat direction slightly negative, which the least nudge mends.
    for nudge in (0, 1e-12):
        scaled = information * scale
        scaled *= scale.T
        scaled[np.diag_indices_from(scaled)] += nudge
        if (factor := cholesky(scaled, overwrite=True)) is not None:
            break
    return scale, factor


def cholesky(matrix: Floats, overwrite: bool = False) -> Floats | None:
    """The lower factor; None unless the matrix is positive definite."""
    factor, failure = (
        linalg.lapack.dpotrf(matrix.T, lower=True, overwrite_a=overwrite) if len(matrix) else (matrix, 0)
    )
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
    if covariance.size > 10_000 and (used := np.count_nonzero(flat, axis=0) > 0).mean() < 0.3:
        flat, covariance = flat[:, used], covariance[square(used)]
    # The levels of a factor share most of their gradient.
    shared = np.nan_to_num(flat[:1]) * (flat.size > 100_000)
    moved = times(flat - shared, covariance) + (shared @ covariance if shared.any() else 0)
    return (moved * flat).sum(axis=1).reshape(gradients.shape[:-1])
