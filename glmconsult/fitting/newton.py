"""Newton's method, damped so that it never goes downhill. statsmodels' own has no step halving or bounds."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from scipy.linalg import solve_triangular

from glmconsult.algebra import cholesky, solve, square
from glmconsult.arrays import Bools, Floats
from glmconsult.models.likelihood import Likelihood, Search, Sums

MAX_STEPS, PATIENCE, STALL = 200, 25, 5  # steps
MAX_HALVINGS, FEW_HALVINGS = 40, 5
MAX_SHAPE_STEP = 2.0
CRAWL, NEGLIGIBLE = 1e-4, 1e-3  # gains
LONGEST_STRIDE = 8
WILD = 8  # a failed step this many times the recent ones would take too many halvings

Objective = Callable[[Floats], Sums]


class Peak(NamedTuple):
    params: Floats
    sums: Sums
    converged: bool
    drifting: bool  # the likelihood has stopped rising while some parameters keep moving
    stood: bool = False  # the start was the peak already


def _step(params: Floats, sums: Sums, search: Search, radius: float = np.inf) -> Floats:
    """Within `radius`, which mainly shortens it where the likelihood has no curvature to go by."""
    low, high = search.bounds
    moving = search.free & ~np.where(sums.score > 0, params >= high, params <= low)
    information, step = sums.information[square(moving)], np.zeros(len(params))
    if radius < np.inf:
        information = information + np.diag(np.abs(sums.score[moving]) / radius)
    if search.fixing is None:
        step[moving] = solve(information, sums.score[moving])
    else:
        fixing = search.fixing[moving]
        plain, along = solve(information, np.column_stack([sums.score[moving], fixing])).T
        step[moving] = plain - along * (fixing @ plain) / (fixing @ along)
    return step


def _is_finite(sums: Sums) -> bool:
    return bool(np.isfinite(sums.value + sums.score.sum() + sums.information.sum()))


def _corrected(sums: Sums, move: Floats, change: Floats) -> Sums:
    """Along the last move, the curvature becomes what the change of the score showed (damped BFGS)."""
    assumed = sums.information @ move
    if not (along := assumed @ move) > 0:
        return sums
    change = change + assumed * max(float(1 / LONGEST_STRIDE - change @ move / along), 0)
    learnt = np.outer(change, change / (change @ move)) - np.outer(assumed, assumed / along)
    return sums._replace(information=sums.information + learnt)


def _glide(params: Floats, sums: Sums, search: Search) -> Floats:
    """Many steps by the score alone (L-BFGS), in the coordinates in which the information is the identity."""
    from scipy.optimize import minimize

    free, probe, step = search.free, search.probe, np.zeros(len(params))
    if not probe or (lower := cholesky(sums.information[square(free)])) is None:
        return _step(params, sums, search)
    unwind = partial(solve_triangular, lower, lower=True, check_finite=False)

    def loss(place: Floats) -> tuple[float, Floats]:
        step[free] = unwind(place, trans="T")
        value, score = probe(params + step)
        return sums.value - float(value), -unwind(score[free])

    found = minimize(loss, step[free], jac=True, method="L-BFGS-B", options={"maxfun": search.glides})
    step[free] = unwind(found.x, trans="T")
    return step


def maximise(likelihood: Likelihood, start: Floats, free: Bools, **changes: Any) -> Peak:
    return climb(likelihood.sums, start, replace(likelihood.search(free), **changes))


def _uphill(
    objective: Objective, params: Floats, sums: Sums, search: Search, step: Floats, gain: float, radius: float
) -> tuple[Floats, Sums] | None:
    """The step, shortened until it goes up. `radius` is as far as the recent ones would suggest."""
    step = step / max(1, np.abs(step[search.cautious]).max(initial=0) / MAX_SHAPE_STEP)
    # Near the peak, rounding or quadrature can hide the rise.
    hidden = 1e-6 + 1e-13 * abs(sums.value) + search.slack
    for halvings in range(FEW_HALVINGS if gain < NEGLIGIBLE else MAX_HALVINGS):
        tried = np.clip(params + step, *search.bounds)
        probe = search.probe if halvings or (radius < np.inf and gain > 1) else None
        if not probe or probe(tried)[0] >= sums.value - hidden:
            there = objective(tried)
            if _is_finite(there) and there.value >= sums.value - hidden * (gain < 10 * hidden):
                return tried, there
        if np.abs(step := step / 2).max() > WILD * radius:
            step = _step(params, sums, search, radius)
            step /= max(1, np.abs(step).max() / radius)
    return None


def climb(objective: Objective, params: Floats, search: Search) -> Peak:
    """Until the steps settle, the likelihood is flat, no step rises, or patience ends."""
    sums, flat_steps, moves = objective(params), 0, list[float]()
    gains, values = [np.inf] * STALL, [-np.inf] * STALL
    for steps in range((search.most_steps or MAX_STEPS) if _is_finite(sums) else 0):
        if steps >= PATIENCE and np.abs(params).max() > search.farthest:
            break
        step = _step(params, sums, search)
        gain, reach = float(step @ sums.score), np.abs(step / search.unit).max()
        if not steps and reach < 1e-8:
            return Peak(params, sums, True, False, stood=True)
        # Far enough out, rounding leaves only a crawl: long steps, each gaining next to nothing.
        is_crawl = gains[-1] / 2 < gain < CRAWL and reach > 100
        flat_steps = flat_steps + 1 if gain < search.level or is_crawl else 0
        settled = search.exact or reach < 1e-13 or (gain < search.tolerance and reach < 1e-3)
        if settled or flat_steps > 3:
            end = np.clip(params + step, *search.bounds) if settled else params
            return Peak(end, sums._replace(value=sums.value + gain / 2), True, not settled)
        # An approximate score can keep promising a rise that no step delivers.
        is_stalled = sums.value - values[-STALL] < 1e-5 + search.slack and gain > gains[-STALL] / 2
        gains, values = [*gains, gain], [*values, sums.value]
        # On the way to a separation, each step is as long as the last and gains 1/e as much.
        if all(0.3 * earlier < later < 0.45 * earlier for earlier, later in pairwise(gains[-3:])):
            step *= np.clip(np.log(gain / (search.level or gain)), 1, LONGEST_STRIDE)
        if search.glides and gain > NEGLIGIBLE:
            step = _glide(params, sums, search)
        radius = 2 * max(moves[-3:], default=np.inf)
        if is_stalled or not (found := _uphill(objective, params, sums, search, step, gain, radius)):
            return Peak(params, sums, gain < NEGLIGIBLE, drifting=reach > 1)
        move, score, (params, sums) = found[0] - params, sums.score, found
        moves.append(np.abs(move).max())
        if search.is_rough and gain < 0.1:
            sums = _corrected(sums, move, score - sums.score)
    return Peak(params, sums, False, False)
