"""Posteriors against numerical integration. A tenth of a posterior SD is about four Monte Carlo errors."""

import os
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from grouped import people
from scipy import stats
from scipy.special import expit, logit
from statsmodels.tools.numdiff import approx_fprime
from tables import OUTCOMES, check, coefficient, link_scale, model_for, simulated

from glmconsult import Spec, UsageError, consult
from glmconsult.analysis import sample_for, table_of
from glmconsult.design.request import resolved
from glmconsult.fitting.bayes.density import Density
from glmconsult.fitting.bayes.effects import Spreads
from glmconsult.fitting.bayes.priors import priors_of
from glmconsult.models.likelihood import Likelihood
from glmconsult.models.model import model_of

TABLE = pd.DataFrame({"g": ["A", "B"], "hits": [3, 9], "tries": [10, 10]})


def summary(grid, density):
    density = density / density.sum()
    mean = grid @ density
    return np.interp(0.5, density.cumsum() - density / 2, grid), np.sqrt((grid - mean) ** 2 @ density)


def sampled(frame, **options):
    pytest.importorskip("nutpie")
    return consult(frame, method="bayes", **options)


def test_a_binomial_posterior_with_the_users_prior():
    a, b = np.linspace(-8, 8, 401)[:, None], np.linspace(-8, 10, 451)
    joint = stats.binom.pmf(3, 10, expit(a)) * stats.binom.pmf(9, 10, expit(a + b))
    marginal = (joint * stats.norm.pdf(a, logit(0.6), 5) * stats.norm.pdf(b, 0.5, 1.5)).sum(axis=0)
    median, sd = summary(b, marginal)
    report = sampled(TABLE, formula="hits ~ g", trials="tries", priors={"g[B]": (0.5, 1.5)}, rope=1.02)
    found = coefficient(report, "g[B]").link_scale
    assert (found.estimate, found.se) == pytest.approx((median, sd), abs=0.1 * sd)
    assert marginal[(found.low < b) & (b < found.high)].sum() / marginal.sum() == pytest.approx(
        0.95, abs=0.02
    )
    assert found.share_in_rope == pytest.approx(marginal[np.abs(b) < 1.02].sum() / marginal.sum(), abs=0.03)
    assert found.probability_of_direction == pytest.approx(marginal[b > 0].sum() / marginal.sum(), abs=0.015)
    assert (found.p, report.estimation.interval, check(report, "R-hat").status) == (None, "credible", "ok")


def test_the_spread_between_groups():
    random = np.random.default_rng(3)
    y = random.normal(size=(8, 1)) + random.normal(size=(8, 4))
    unit, means, within = y.std(), y.mean(axis=1), ((y - y.mean(axis=1, keepdims=True)) ** 2).sum()
    log_sigma, tau = np.linspace(-1.5, 1.5, 151)[:, None], np.arange(0.01, 8, 0.02)
    # With the intercept and the groups integrated out, the group means are jointly normal.
    of_mean = tau**2 + np.exp(2 * log_sigma) / 4
    log_density = -24 * log_sigma - within / 2 * np.exp(-2 * log_sigma) - 3.5 * np.log(of_mean)
    log_density -= 8 * means.var() / (2 * of_mean) + np.log(of_mean + 8 * (5 * unit) ** 2) / 2
    log_density += stats.norm.logpdf(log_sigma, np.log(unit), 2) + stats.norm.logpdf(tau, 0, 2.5 * unit)
    median, sd = summary(tau, np.exp(log_density).sum(axis=0))
    frame = pd.DataFrame({"y": y.ravel(), "site": np.repeat(list("abcdefgh"), 4)})
    found = sampled(frame, formula="y ~ 1", group="site").parameters[-1]
    assert (found.estimate, found.se) == pytest.approx((median, sd), abs=0.15 * sd)


def test_spreads_have_half_normal_sds_and_a_uniform_correlation():
    frame = simulated(60).assign(site=np.arange(60) // 10)
    spreads = Spreads(model_for(frame, formula="amount ~ x + (x | site)"), 2.0)

    def natural(coordinates):
        root = spreads.root(coordinates)
        sds = np.linalg.norm(root, axis=1)
        return np.append(sds, root[0] @ root[1] / sds.prod())

    gaps = []
    for point in np.random.default_rng(0).normal(size=(4, 3)):
        stretch = np.linalg.slogdet(approx_fprime(point, natural, centered=True))[1]
        expected = stats.halfnorm.logpdf(natural(point)[:2], scale=2).sum() + stretch
        gaps.append(spreads.with_prior(spreads.root(point), np.zeros((2, 2)))[0] - expected)
    assert np.ptp(gaps) < 1e-6


def test_with_plenty_of_groups_slopes_agree_with_reml():
    frame = people(40, 6, slope_sd=1)
    found, expected = (
        consult(frame, formula="y ~ x + (x | person)", detail="brief", method=m) for m in ("bayes", "auto")
    )
    assert link_scale(found) == pytest.approx(link_scale(expected), abs=0.03)
    assert [p.estimate for p in found.parameters] == pytest.approx(
        [p.estimate for p in expected.parameters], abs=0.08
    )


def test_no_cache_folder_is_needed(tmp_path):
    (tmp_path / "file").touch()
    code = "from glmconsult.fitting.bayes.sampler import _libraries; _libraries()"
    nowhere = str(tmp_path / "file" / "cache")
    assert (
        subprocess.run([sys.executable, "-c", code], env=os.environ | {"XDG_CACHE_HOME": nowhere}).returncode
        == 0
    )


def test_ordered_thresholds_and_the_seed():
    frame = pd.DataFrame({"grade": ["low"] * 5 + ["medium"] * 2 + ["high"] * 8})
    first, second = np.linspace(-4, 4, 321)[:, None], np.linspace(-4, 4, 321)
    below, above = stats.norm.cdf(first), stats.norm.sf(second)
    joint = below**5 * np.maximum(1 - below - above, 0) ** 2 * above**8
    joint = (
        joint
        * stats.norm.pdf(first, stats.norm.ppf(5 / 15), 5)
        * stats.norm.pdf(second, stats.norm.ppf(7 / 15), 5)
    )
    median, sd = summary(second, joint.sum(axis=0))
    report, again = (sampled(frame, formula="grade ~ 1", detail="brief") for _ in range(2))
    assert (report.thresholds[1].estimate, report.thresholds[1].se) == pytest.approx(
        (median, sd), abs=0.1 * sd
    )
    assert report.thresholds == again.thresholds


def test_with_plenty_of_rows_student_t_agrees_with_its_likelihood():
    options = {"predictors": ["x", "g"], **OUTCOMES["student-t"]}
    report, plain = sampled(simulated(), figures=True, **options), consult(simulated(), se="model", **options)
    assert link_scale(report) == pytest.approx(link_scale(plain), abs=0.03)
    assert [level.se for level in report.levels] == pytest.approx(
        [level.se for level in plain.levels], rel=0.1
    )
    assert "Posterior predictive check" in [figure.title for figure in report.figures]


@pytest.mark.filterwarnings("ignore:overflow")
@pytest.mark.parametrize("name", OUTCOMES)
def test_the_gradient_is_the_densitys_derivative(name):
    frame = simulated(60).assign(site=np.arange(60) // 10, item=np.arange(60) % 4, plot=np.arange(60) // 5)
    spec = Spec(
        predictors=["x"], group=["site/plot", "item"], slope=["x:site"], method="bayes", **OUTCOMES[name]
    )
    model = model_of(sample_for(resolved(table_of(frame), spec)))
    density = Density(Likelihood(model), priors_of(model))
    x = np.random.default_rng(0).normal(0, 0.5, density.size)
    assert density(x)[1] == pytest.approx(approx_fprime(x, lambda x: density(x)[0], centered=True), abs=1e-4)


def test_without_the_extra_the_message_gives_the_install_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "arviz", None)
    with pytest.raises(UsageError, match=r"\[bayes\].*pip install nutpie"):
        consult(TABLE, formula="hits ~ g", trials="tries", method="bayes")
