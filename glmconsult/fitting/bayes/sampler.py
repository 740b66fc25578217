"""Posterior draws from nutpie, with ArviZ's diagnostics as checks."""

import math
import os
import warnings
from collections.abc import Sequence
from tempfile import TemporaryDirectory
from typing import Any
from unittest.mock import patch

import numpy as np

from glmconsult.arrays import Floats
from glmconsult.errors import DataError, UsageError
from glmconsult.fitting.bayes.density import Density
from glmconsult.fitting.bayes.priors import priors_of
from glmconsult.fitting.fit import Fit, Sampled
from glmconsult.models.grouping import GroupEffects
from glmconsult.models.model import Model
from glmconsult.numerals import counted
from glmconsult.progress import announce
from glmconsult.report import Check

CHAINS, DRAWS, TUNING = 4, 1000, 150
MAX_R_HAT, MIN_EFFECTIVE = 1.01, 400


def _imported() -> tuple[Any, Any]:
    with warnings.catch_warnings(action="ignore", category=FutureWarning):
        import arviz
        import nutpie.compiled_pyfunc
    return arviz, nutpie


def _libraries() -> tuple[Any, Any]:
    try:
        return _imported()
    except OSError:
        # ArviZ will not load unless it can note the date in the user's cache folder.
        with TemporaryDirectory() as folder, patch.dict(os.environ, XDG_CACHE_HOME=folder):
            return _imported()
    except ImportError:
        raise UsageError(
            "--method bayes needs nutpie and ArviZ, the packages of the extra glmconsult[bayes].",
            "Install them with: python -m pip install nutpie 'arviz<1'",
        ) from None


def posterior(pooled: Fit) -> Sampled:
    model, (arviz, nutpie) = pooled.model, _libraries()
    if model.design.blind_spots.size:
        raise DataError(
            "Some coefficients are not estimable from these rows, so their posterior would only repeat the "
            "prior.",
            "Run without --method bayes to see which, then join levels with --merge or leave a term out.",
        )
    priors = priors_of(model)
    density = Density(pooled.likelihood, priors)
    announce("Sampling the posterior")
    chains, divergences = _sampled(nutpie, density, model.spec.seed)
    params, effects = zip(*map(density.natural, chains.reshape(-1, density.size)), strict=True)
    draws = np.array(params)
    return Sampled(
        likelihood=pooled.likelihood,
        engine="nutpie",
        method="bayes",
        params=np.median(draws, axis=0),
        free=model.free,
        value=math.nan,
        log_likelihood=None,
        covariance=np.atleast_2d(np.cov(draws.T)),
        runaways=np.zeros((model.size, 0)),
        groups=_group_effects(model, effects) if model.grouping.terms else None,
        draws=draws,
        priors=priors.described,
        sampler_checks=_diagnostics(arviz, draws[:, model.free].reshape(CHAINS, DRAWS, -1), divergences),
    )


def _group_effects(model: Model, by_draw: Sequence[Sequence[Floats]]) -> GroupEffects:
    grouping, draws = model.grouping, [np.stack(strand, axis=1) for strand in zip(*by_draw, strict=True)]
    apart = [
        np.array([own - own.mean(axis=1, keepdims=True) for own in draws[part.strands]])
        for part in grouping.parts
    ]
    return GroupEffects(
        grouping=grouping,
        modes=[np.median(own, axis=1) for own in draws],
        covariances=[np.einsum("aedg,bedg->egab", each, each) / len(by_draw) for each in apart],
        doubt=lambda rows: grouping.shift(rows, [own[0, ::20] for own in draws]).var(axis=0),
        draws=draws,
    )


def _sampled(nutpie: Any, density: Density, seed: int) -> tuple[Floats, int]:
    def log_density(x: Floats) -> tuple[float, Floats]:
        # The sampler calls from its own thread, which does not share this one's error state.
        with np.errstate(all="ignore"):
            value, gradient = density(x)
        return (value, gradient) if math.isfinite(value + gradient.sum()) else (-math.inf, np.zeros(len(x)))

    compiled = nutpie.compiled_pyfunc.from_pyfunc(
        density.size,
        lambda: log_density,
        lambda *_: lambda x: {"x": x},
        [np.dtype("float64")],
        [(density.size,)],
        ["x"],
        make_initial_point_fn=lambda start: np.random.default_rng(start).normal(size=density.size),
    )
    # One core: a Python density holds the interpreter's lock, so more would only take turns.
    trace = nutpie.sample(
        compiled,
        draws=DRAWS,
        tune=TUNING,
        chains=CHAINS,
        cores=1,
        seed=seed,
        progress_bar=False,
        save_warmup=False,
    )
    return trace.posterior["x"].to_numpy(), int(trace.sample_stats["diverging"].sum())


def _diagnostics(arviz: Any, chains: Floats, divergences: int) -> tuple[Check, ...]:
    each = np.moveaxis(chains, -1, 0)
    r_hat, effective = max(float(arviz.rhat(one)) for one in each), min(float(arviz.ess(one)) for one in each)
    found = [
        (
            "R-hat",
            r_hat,
            r_hat <= MAX_R_HAT,
            f"The largest R-hat is {r_hat:.3f}; chains that agree stay within {MAX_R_HAT}.",
        ),
        (
            "effective sample size",
            effective,
            effective >= MIN_EFFECTIVE,
            f"The draws are worth at least {effective:,.0f} independent ones.",
        ),
        (
            "divergences",
            divergences,
            not divergences,
            f"The sampler diverged in {counted(divergences, 'draw')}.",
        ),
    ]
    return tuple(
        Check(
            name=name,
            status="ok" if passed else "warning",
            finding=finding,
            meaning="" if passed else "The draws may misrepresent the posterior, most of all in its tails.",
            advice="" if passed else "See whether another --seed agrees, or simplify the model.",
            evidence={"value": value},
        )
        for name, value, passed, finding in found
    )
