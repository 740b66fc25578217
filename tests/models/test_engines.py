"""statsmodels fits an ordinary table, and our Newton agrees with it."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from hypothesis import given, settings
from hypothesis import strategies as st
from tables import OUTCOMES, link_scale, matrix, simulated

from glmconsult import DataError, Spec, UsageError, consult, to_statsmodels

CLASSES = dict.fromkeys(OUTCOMES, "GLM") | {
    "normal": "OLS",
    "beta": "BetaModel",
    "softmax": "MNLogit",
    "ordered probit": "OrderedModel with glmconsult's derivatives",
    "ordered logit": "OrderedModel with glmconsult's derivatives",
    "negative binomial": "NegativeBinomial",
}
del CLASSES["student-t"]
FRAME = simulated()


def spec_of(name, **more):
    return Spec(**{"predictors": ["x", "g"], "se": "model", **OUTCOMES[name], **more})


@pytest.mark.parametrize("name", CLASSES)
@settings(max_examples=4, deadline=None, derandomize=True, database=None)
@given(seed=st.integers(0, 10**6))
def test_both_engines_agree(name, seed):
    frame, spec = simulated(200, seed), spec_of(name, detail="brief")
    theirs = consult(frame, spec)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("glmconsult.fitting.stock.MOST_PARAMETERS", 0)
        ours = consult(frame, spec)
    assert theirs.estimation.engine == f"statsmodels {CLASSES[name]}"
    assert ours.estimation.engine == "glmconsult's Newton method"
    assert theirs.estimation.engine in theirs.methods
    for field in ("estimate", "se"):
        assert link_scale(ours, field) == pytest.approx(link_scale(theirs, field), rel=1e-6, abs=1e-7)


def test_the_estimates_reported_are_those_that_statsmodels_gave(monkeypatch):
    fit = sm.GLM.fit

    def nudged(self, **options):
        results = fit(self, **options)
        results.params[0] += 3e-9
        return results

    plain = link_scale(consult(FRAME, spec_of("logit")))[0]
    monkeypatch.setattr(sm.GLM, "fit", nudged)
    assert link_scale(consult(FRAME, spec_of("logit")))[0] - plain == pytest.approx(3e-9, rel=1e-3)


def test_newton_carries_on_to_the_rows_that_statsmodels_did_not_get(monkeypatch):
    whole = consult(FRAME, spec_of("poisson"))
    monkeypatch.setattr("glmconsult.fitting.stock.MOST_CELLS", 400)
    report = consult(FRAME, spec_of("poisson"))
    assert report.estimation.engine == "statsmodels GLM on 100 rows, then glmconsult's Newton method"
    assert link_scale(report) == pytest.approx(link_scale(whole))


@pytest.mark.parametrize("se", ["model", "robust"])
@pytest.mark.parametrize("name", CLASSES)
def test_the_results_object_has_our_names_and_units(name, se):
    frame, spec = FRAME.assign(x=50 + 10 * FRAME.x), spec_of(name, se=se)
    report, results = consult(frame, spec), to_statsmodels(frame, spec)
    count = len(report.coefficients)
    names = list(dict.fromkeys(each.name for each in report.coefficients))
    assert list(results.params.index)[: len(names)] == names
    assert np.ravel(results.params, "F")[:count] == pytest.approx(link_scale(report), rel=1e-5, abs=1e-6)
    # For these two, statsmodels' own errors use the observed information, and R's the expected.
    tolerance = 0.05 if se == "model" and name in ("beta", "negative binomial") else 1e-4
    assert np.ravel(results.bse, "F")[:count] == pytest.approx(link_scale(report, "se"), rel=tolerance)
    assert "x" in str(results.summary())


def test_the_results_object_predicts_from_raw_columns():
    results = to_statsmodels(FRAME, spec_of("normal"))
    assert results.predict(matrix(FRAME)) == pytest.approx(
        sm.OLS(FRAME.amount, matrix(FRAME)).fit().predict()
    )


def test_what_statsmodels_cannot_give_is_refused():
    with pytest.raises(UsageError, match="no results object"):
        to_statsmodels(FRAME, spec_of("logit", method="firth"))
    far = pd.DataFrame({"x": 2e14 + np.arange(300.0), "event": FRAME.event.sort_values().to_numpy()[::-1]})
    far.loc[::3, "event"] = FRAME.event[::3]
    with pytest.raises(DataError, match="own units"):
        to_statsmodels(far, Spec(formula="event ~ x", scales={"x": "metric"}, se="model"))


def test_the_shortcuts_for_many_rows_agree_with_plain_refits_and_averages():
    random, count = np.random.default_rng(6), 130_000
    frame = pd.DataFrame({"x": random.normal(size=count), "g": random.choice(list("abcdef"), count)})
    frame["y"] = 1 * (frame.x + 0.5 * frame.g.isin(["b", "e"]) > random.logistic(size=count))
    report = consult(frame, formula="y ~ x + g", as_asked=True)
    whole, *without = (smf.logit(f"y ~ {terms}", frame).fit(disp=False) for terms in ("x + g", "g", "x"))
    ratios = [2 * (whole.llf - each.llf) for each in without]
    assert [test.statistic for test in report.tests] == pytest.approx(ratios, rel=1e-5)
    averages = [whole.predict(frame.assign(g=level)).mean() for level in "abcdef"]
    assert [level.estimate for level in report.levels] == pytest.approx(averages, rel=1e-5)
