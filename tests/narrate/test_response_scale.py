"""Levels, effects and their relatives, against statsmodels' margins, SciPy and closed forms."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy import stats
from tables import OUTCOMES, link_scale, matrix, simulated

from glmconsult import consult

FRAME = simulated()
X, EVENT = matrix(FRAME), (FRAME.event == "yes") * 1.0
BY_LEVEL = [FRAME.amount[FRAME.g == level] for level in "ABC"]


def test_an_average_slope_and_its_error():
    margins = sm.Logit(EVENT, X).fit(disp=False).get_margeff()
    slope = consult(FRAME, formula="event ~ x + g").effects[0]
    assert (slope.estimate, slope.se) == pytest.approx((margins.margeff[0], margins.margeff_se[0]), rel=1e-5)


def test_softmax_slopes_and_their_errors():
    margins = sm.MNLogit(FRAME.choice, X).fit(disp=False).get_margeff()
    slopes = consult(FRAME, formula="choice ~ x + g").effects[:3]
    assert [slope.estimate for slope in slopes] == pytest.approx(margins.margeff[0], rel=1e-5)
    assert [slope.se for slope in slopes] == pytest.approx(margins.margeff_se[0], rel=1e-4)


def test_a_slope_passes_through_logs_squares_and_products():
    report = consult(FRAME, formula="amount ~ x + x^2 + log(z) + x:log(z)")
    _, line, square, log, product = link_scale(report)
    expected = [line + 2 * square * FRAME.x + product * np.log(FRAME.z), (log + product * FRAME.x) / FRAME.z]
    assert [effect.estimate for effect in report.effects] == pytest.approx(
        np.mean(expected, axis=1), rel=1e-6
    )


@pytest.mark.parametrize("name", ["softmax", "ordered probit"])
def test_category_changes_sum_to_zero_and_stay_in_range(name):
    report = consult(FRAME, predictors=["x", "g"], **OUTCOMES[name])
    assert np.reshape([e.estimate for e in report.effects], (-1, 3)).sum(axis=1) == pytest.approx(0, abs=1e-9)
    assert all(0 < level.low < level.estimate < level.high < 1 for level in report.levels)


def test_a_rate_is_events_over_exposure():
    totals = FRAME.groupby("g")[["visits", "years"]].sum()
    report = consult(FRAME, formula="visits ~ g", exposure="years")
    assert [level.estimate for level in report.levels] == pytest.approx(list(totals.visits / totals.years))


def test_pairwise_is_tukeys_test():
    expected, pairs = stats.tukey_hsd(*BY_LEVEL), ([1, 2, 2], [0, 0, 1])
    found = consult(FRAME, formula="amount ~ g", pairwise=["g"], se="model").pairwise
    assert [pair.p for pair in found] == pytest.approx(expected.pvalue[pairs], abs=1e-6)
    assert [pair.low for pair in found] == pytest.approx(expected.confidence_interval().low[pairs])


def test_a_pairs_tiny_p_is_bonferronis_bound_and_not_zero():
    frame = FRAME.assign(amount=FRAME.amount + 3 * (FRAME.g == "B"))
    pair = consult(frame, formula="amount ~ g", pairwise=["g"], se="model").pairwise[0]
    bound = 3 * 2 * stats.t.sf(pair.estimate / pair.se, len(frame) - 3)
    assert pair.p == pytest.approx(bound, rel=1e-6, abs=0)


def test_simple_slopes_are_each_levels_own_line():
    expected = [np.polyfit(FRAME.x[each.index], each, 1)[0] for each in BY_LEVEL]
    found = consult(FRAME, formula="amount ~ x * g", steps={"x": 1}).simple_slopes
    assert [slope.estimate for slope in found] == pytest.approx(expected)


def test_a_slope_changes_sign_inside_the_data():
    report = consult(
        FRAME.assign(y=FRAME.x * (FRAME.z - 3) + FRAME.share), formula="y ~ x * z", as_asked=True
    )
    change = next(mark for mark in report.landmarks if mark.predictor == "x")
    _, slope, _, product = link_scale(report)
    assert change.estimate == pytest.approx(-slope / product)
    assert "estimated slope of x changes from negative to positive" in change.meaning


def test_the_threshold_is_where_the_probability_is_a_half():
    fit = sm.Logit(EVENT, X[:, :2]).fit(disp=False)
    a, b = fit.params
    gradient = np.array([-1 / b, a / b**2])
    threshold = consult(FRAME, formula="event ~ x").landmarks[0]
    assert (threshold.estimate, threshold.se**2) == pytest.approx(
        (-a / b, gradient @ fit.cov_params() @ gradient)
    )
    assert consult(FRAME, formula="event ~ z").landmarks == []


def test_several_metrics_have_a_gain_and_weights():
    report = consult(FRAME, formula="event ~ x + z")
    intercept, *slopes = link_scale(report)
    gain = np.hypot(*slopes)
    assert [mark.estimate for mark in report.landmarks] == pytest.approx(
        [gain, -intercept / gain, *slopes / gain]
    )


def test_the_t_tests_that_users_know():
    one = consult(FRAME, formula="amount ~ 1", null=0.2).classical_tests[0]
    assert (one.statistic, one.p) == pytest.approx(tuple(stats.ttest_1samp(FRAME.amount, 0.2)))
    two = consult(FRAME[FRAME.g != "C"], formula="amount ~ g", se="model").classical_tests[0]
    assert (two.statistic, two.p) == pytest.approx(tuple(stats.ttest_ind(BY_LEVEL[1], BY_LEVEL[0])))


def test_independence_from_counts_or_from_rows():
    table = pd.crosstab(FRAME.choice, FRAME.g)
    counts = consult(table.stack().reset_index(name="n"), formula="n ~ choice + g", scales={"n": "count"})
    for report in (counts, consult(FRAME, formula="choice ~ g")):
        assert report.classical_tests[0].p == pytest.approx(stats.chi2_contingency(table).pvalue)


def test_fit_measures():
    logit, fit = sm.Logit(EVENT, X).fit(disp=False), consult(FRAME, formula="event ~ x + g").fit
    wins = stats.mannwhitneyu(logit.fittedvalues[EVENT == 1], logit.fittedvalues[EVENT == 0]).statistic
    assert (fit.r_squared, fit.bic) == pytest.approx((logit.prsquared, logit.bic))
    assert fit.auc == pytest.approx(wins / EVENT.sum() / (1 - EVENT).sum())
    assert consult(FRAME, formula="amount ~ x + g").fit.r_squared == pytest.approx(
        sm.OLS(FRAME.amount, X).fit().rsquared
    )


def test_pseudo_r_squared_does_not_depend_on_how_trials_are_tabled():
    by_outcome = pd.concat([FRAME.assign(y=1, n=FRAME.hits), FRAME.assign(y=0, n=FRAME.tries - FRAME.hits)])
    expected = consult(by_outcome, formula="y ~ x", frequency="n").fit
    found = consult(FRAME, formula="hits ~ x", trials="tries").fit
    assert (found.r_squared, found.auc) == pytest.approx((expected.r_squared, expected.auc))


def test_two_categories_declared_nominal_are_a_logistic_model():
    nominal = consult(FRAME, formula="event ~ x + g", scales={"event": "nominal"})
    assert link_scale(nominal) == pytest.approx(list(sm.Logit(EVENT, X).fit(disp=False).params))
