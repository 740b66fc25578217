"""Group intercepts, against the balanced design's closed forms and direct integration."""

import numpy as np
import pandas as pd
import pytest
from scipy import optimize, stats
from scipy.special import expit
from tables import coefficient, link_scale

from glmconsult import DataError, UsageError, consult

GROUPS, EACH = 20, 6


def grouped():
    random, site = np.random.default_rng(0), np.repeat(np.arange(GROUPS), EACH)
    x = np.tile(np.linspace(-1, 1, EACH), GROUPS)
    eta = random.normal(size=GROUPS)[site] + 0.5 * x
    latent = eta + random.normal(size=len(x))
    columns = {"site": site, "x": x, "arm": np.where(site % 2, "drug", "placebo"), "y": latent}
    columns |= {
        "event": 1 * (random.uniform(size=len(x)) < expit(eta)),
        "visits": random.poisson(np.exp(eta)),
    }
    return pd.DataFrame(columns | {"grade": np.digitize(latent, [-0.7, 0.7])})


def test_reml_gives_the_anova_estimates_of_a_balanced_design():
    frame = grouped()
    within, of_means = frame.groupby("site").y.var().mean(), frame.groupby("site").y.mean().var()
    report = consult(frame, formula="y ~ 1", group="site")
    assert [p.estimate**2 for p in report.parameters] == pytest.approx([within, of_means - within / EACH])
    assert report.groups.variance_share == pytest.approx(1 - within / (of_means + within * (1 - 1 / EACH)))
    shrunk = (frame[frame.site == 0].y.mean() - frame.y.mean()) * (1 - within / EACH / of_means)
    assert report.groups.estimates[0].estimate == pytest.approx(shrunk)


def test_a_comparison_between_groups_is_the_t_test_of_their_means():
    frame = grouped()
    means = frame.groupby(["arm", "site"]).y.mean()
    report = consult(frame, formula="y ~ arm", group="site")
    expected = stats.ttest_ind(means["drug"], means["placebo"])
    assert coefficient(report, "arm[drug]").link_scale.p == pytest.approx(expected.pvalue, rel=1e-3)
    assert report.tests[0].df_residual == pytest.approx(GROUPS - 2, rel=1e-3)


def test_no_variance_between_groups_is_a_result():
    frame = grouped()
    frame["y"] -= frame.groupby("site").y.transform("mean")
    report, pooled = (consult(frame, formula="y ~ x", se="model", **more) for more in ({"group": "site"}, {}))
    assert report.parameters[-1].estimate == 0
    assert link_scale(report, "se") == pytest.approx(link_scale(pooled, "se"))
    assert "estimated at 0" in report.groups.meaning


ROW_PDFS = {
    "event": lambda y, eta, _: stats.bernoulli.pmf(y, expit(eta)),
    "visits": lambda y, eta, _: stats.poisson.pmf(y, np.exp(eta)),
    "grade": lambda y, eta, gap: np.diff(
        stats.norm.cdf(np.array([-99, 0, gap, 99])[[y, y + 1]][:, None] - eta), axis=0
    )[0],
}


@pytest.mark.parametrize(
    ("name", "scale"), [("event", "dichotomous"), ("visits", "count"), ("grade", "ordinal")]
)
def test_quadrature_finds_the_peak_of_the_integrated_likelihood(name, scale):
    frame, z = grouped(), np.linspace(-6, 6, 161)[:, None]

    def loss(p):
        rows = ROW_PDFS[name](frame[name].to_numpy(), p[0] + p[1] * frame.x.to_numpy() + p[2] * z, p[3])
        by_group = rows.reshape(len(z), GROUPS, EACH).prod(axis=2) * stats.norm.pdf(z)
        return -np.log(by_group.sum(axis=0) * 0.075).sum()

    expected = optimize.minimize(loss, [0.1, 0.5, 1, 1.4])
    report = consult(frame, formula=f"{name} ~ x", scales={name: scale}, group="site", se="model")
    assert report.fit.log_likelihood == pytest.approx(-expected.fun, abs=1e-4)
    found = coefficient(report, "x").link_scale.estimate, report.parameters[-1].estimate
    assert found == pytest.approx(expected.x[1:3], abs=1e-3)


def test_what_groups_cannot_do_is_refused_by_name():
    with pytest.raises(UsageError, match="softmax"):
        consult(grouped(), formula="grade ~ x", group="site", scales={"grade": "nominal"})
    with pytest.raises(DataError, match="one row"):
        consult(grouped().assign(site=range(GROUPS * EACH)), formula="y ~ x", group="site")
