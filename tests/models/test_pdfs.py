"""Each pdf against statsmodels' stock class, and its derivatives against finite differences."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy import optimize, stats
from statsmodels.miscmodels.ordinal_model import OrderedModel
from statsmodels.othermod.betareg import BetaModel
from tables import (
    GRADES,
    OUTCOMES,
    assert_exact_derivatives,
    link_scale,
    matrix,
    model_for,
    near_the_start,
    simulated,
)

from glmconsult import consult

FRAME = simulated()
X, EVENT = matrix(FRAME), (FRAME.event == "yes") * 1.0
families, links = sm.families, sm.families.links


def fitted(name, frame=FRAME, **options):
    return consult(frame, **{"predictors": ["x", "g"], "se": "model", **OUTCOMES[name], **options})


@pytest.mark.parametrize(
    ("name", "stock"),
    [
        ("normal", sm.GLM(FRAME.amount, X)),
        ("normal, log", sm.GLM(FRAME.positive, X, families.Gaussian(links.Log()))),
        ("gamma", sm.GLM(FRAME.positive, X, families.Gamma(links.Log()))),
        ("logit", sm.GLM(EVENT, X, families.Binomial())),
        ("probit", sm.GLM(EVENT, X, families.Binomial(links.Probit()))),
        ("cloglog", sm.GLM(EVENT, X, families.Binomial(links.CLogLog()))),
        ("binomial", sm.GLM(np.column_stack([FRAME.hits, FRAME.tries - FRAME.hits]), X, families.Binomial())),
        ("poisson", sm.GLM(FRAME.visits, X, families.Poisson(), exposure=FRAME.years)),
    ],
)
def test_glm_families(name, stock):
    report, expected = fitted(name), stock.fit(tol=1e-13)
    assert link_scale(report) == pytest.approx(list(expected.params), abs=1e-6)
    assert link_scale(report, "se") == pytest.approx(list(expected.bse), rel=1e-5)


def test_softmax():
    report, expected = fitted("softmax"), sm.MNLogit(FRAME.choice, X).fit(disp=False)
    assert link_scale(report) == pytest.approx(np.ravel(expected.params, "F"), abs=1e-6)
    assert link_scale(report, "se") == pytest.approx(np.ravel(expected.bse, "F"), rel=1e-5)
    assert report.fit.aic == pytest.approx(expected.aic)


@pytest.mark.parametrize("link", ["probit", "logit"])
def test_ordinal(link):
    stock = OrderedModel(FRAME.grade.map(GRADES.index).to_numpy(), X[:, 1:], distr=link)
    report, expected = fitted(f"ordered {link}"), stock.fit(method="newton", disp=False)
    assert link_scale(report) == pytest.approx(expected.params[:3], abs=1e-5)
    assert link_scale(report, "se") == pytest.approx(expected.bse[:3], rel=1e-3)
    cuts = stock.transform_threshold_params(expected.params)[1:-1]
    assert {t.name: t.estimate for t in report.thresholds} == pytest.approx(
        {"low|medium": cuts[0], "medium|high": cuts[1]}, abs=1e-5
    )


def test_negative_binomial():
    report = fitted("negative binomial")
    expected = sm.NegativeBinomial(FRAME.claims.to_numpy(), X).fit(disp=False, gtol=1e-8, maxiter=200)
    assert [*link_scale(report), 1 / report.parameters[0].estimate] == pytest.approx(
        expected.params, abs=1e-5
    )


def test_negative_binomial_is_poisson_at_the_boundary():
    frame = pd.DataFrame({"y": [2, 3, 4] * 10 + [5, 6, 7] * 10, "g": ["A"] * 30 + ["B"] * 30})
    report = consult(frame, formula="y ~ g", pdf="negative-binomial", se="model")
    assert link_scale(report, "se") == pytest.approx(np.sqrt([1 / 90, 1 / 90 + 1 / 180]), rel=1e-4)
    assert report.parameters[0].estimate is None
    assert "Poisson" in report.parameters[0].meaning


def test_beta():
    report, expected = fitted("beta"), BetaModel(FRAME.share.to_numpy(), X).fit(disp=False, gtol=1e-8)
    assert [*link_scale(report), np.log(report.parameters[0].estimate)] == pytest.approx(
        expected.params, abs=1e-4
    )


def test_beta_keeps_zeros_and_ones_and_says_how():
    frame = FRAME.assign(share=[0, 1, *FRAME.share[2:]])
    report, squeezed = (
        fitted("beta", frame),
        fitted("beta", frame.assign(share=(299 * frame.share + 0.5) / 300)),
    )
    assert link_scale(report) == pytest.approx(link_scale(squeezed))
    assert "(299·y + 0.5)/300" in report.data.notes[-1]


def test_student_t():
    def loss(p):
        return -stats.t.logpdf(FRAME.wild, np.exp(p[5]), X @ p[:4], np.exp(p[4])).sum()

    report, expected = fitted("student-t"), optimize.minimize(loss, [0, 0, 0, 0, 0, 1])
    shapes = [np.log(each.estimate) for each in report.parameters]
    assert [*link_scale(report), *shapes] == pytest.approx(expected.x, abs=1e-4)
    assert report.fit.log_likelihood == pytest.approx(-expected.fun)


@pytest.mark.parametrize("name", OUTCOMES)
def test_score_and_hessian_are_the_likelihoods_derivatives(name):
    model = model_for(FRAME, predictors=["x", "g"], **OUTCOMES[name])
    assert_exact_derivatives(model, near_the_start(model))


def test_a_factor_of_many_levels_gives_each_levels_mean():
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"g": [f"L{i:03}" for i in range(300)] * 5, "y": random.normal(size=1500)})
    report, by_level = consult(frame, formula="y ~ g", se="robust"), frame.groupby("g").y
    assert [level.estimate for level in report.levels] == pytest.approx(list(by_level.mean()))
    # In a group of n, HC3 is the variance over n − 1.
    assert [level.se for level in report.levels] == pytest.approx(list(np.sqrt(by_level.var() / 4)))


def test_one_far_value_does_not_overflow_softmax():
    far = pd.concat([FRAME, FRAME[FRAME.choice == "bus"].head(1).assign(x=5000.0)])
    assert link_scale(fitted("softmax", far)) == pytest.approx(link_scale(fitted("softmax")), abs=1e-5)


@pytest.mark.parametrize("as_asked", [True, False])
def test_many_categories_that_a_serial_number_separates_are_seen_to_be_separated(as_asked):
    frame = pd.DataFrame({"place": np.repeat(list("abcdefghijkl"), 40), "serial": np.arange(480.0) + 0.5})
    report = consult(frame, formula="place ~ serial", scales={"place": "nominal"}, as_asked=as_asked)
    found = next(check for check in report.checks if check.name == "separation")
    assert found.status == ("warning" if as_asked else "repaired")


def test_one_far_value_does_not_strengthen_the_prior_of_a_separated_fit():
    frame = FRAME.assign(choice=FRAME.choice.mask((FRAME.g == FRAME.g[0]) & (FRAME.choice == "car"), "bus"))
    far = pd.concat([frame, frame[frame.choice == "bus"].head(1).assign(x=500_000.0)])
    near, beside = (fitted("softmax", each, literal=True) for each in (frame, far))
    assert near.estimation.method == "penalised"
    assert link_scale(beside) == pytest.approx(link_scale(near), abs=0.01)
