"""Sandwiches, Firth's fit and tests of terms, against statsmodels and closed forms."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy import linalg, optimize, stats
from scipy.special import expit, softmax
from tables import OUTCOMES, check, coefficient, link_scale, matrix, simulated

from glmconsult import DataError, Spec, consult
from glmconsult.analysis import sample_for, table_of
from glmconsult.checks.separation import kept_finite
from glmconsult.design.request import resolved
from glmconsult.inference.sandwich import around_scores
from glmconsult.models.model import model_of

FRAME = simulated().assign(site=np.arange(300) % 25)
X, EVENT = matrix(FRAME), (FRAME.event == "yes") * 1.0
SEPARATED = pd.DataFrame({"g": ["A", "B"], "hits": [4, 10], "tries": [12, 10]})


def test_robust_is_hc3():
    report, expected = consult(FRAME, formula="amount ~ x + g", se="robust"), sm.OLS(FRAME.amount, X).fit()
    assert link_scale(report, "se") == pytest.approx(list(expected.HC3_se))


def test_softmax_takes_hc0():
    report = consult(FRAME, formula="choice ~ x + g", se="robust")
    expected = sm.MNLogit(FRAME.choice, X).fit(disp=False, cov_type="HC0")
    assert link_scale(report, "se") == pytest.approx(np.ravel(expected.bse, "F"), rel=1e-5)


def test_clusters_use_t_on_their_number():
    report = consult(FRAME, formula="amount ~ x + g", cluster="site", se="robust")
    expected = sm.OLS(FRAME.amount, X).fit(cov_type="cluster", cov_kwds={"groups": FRAME.site}, use_t=True)
    assert link_scale(report, "p") == pytest.approx(list(expected.pvalues))
    assert report.tests[0].df_residual == 24


def test_too_few_clusters_are_refused():
    with pytest.raises(DataError, match="3 clusters"):
        consult(FRAME, formula="amount ~ x", cluster="g")


def test_sampling_weights_take_hc0_whatever_their_size():
    report = consult(FRAME.assign(w=FRAME.z * 1000), formula="event ~ x + g", weights="w", se="robust")
    expected = sm.GLM(EVENT, X, sm.families.Binomial(), var_weights=FRAME.z).fit(cov_type="HC0")
    assert link_scale(report, "se") == pytest.approx(list(expected.bse), rel=1e-5)
    assert (report.fit.aic, report.tests[0].kind) == (None, "Wald")


def test_firth_adds_a_half_to_each_cell_of_a_saturated_table():
    report = consult(SEPARATED, formula="hits ~ g", trials="tries")
    assert report.estimation.method == "firth"
    assert link_scale(report) == pytest.approx(np.log([4.5 / 8.5, 10.5 / 0.5 * 8.5 / 4.5]), abs=1e-5)


def test_firths_equations_are_solved_under_complete_separation_of_many_rows():
    u, v = np.random.default_rng(0).normal(size=(2, 50_000))
    report = consult(pd.DataFrame({"y": u > v, "u": u, "v": v}), formula="y ~ u + v", detail="brief")
    x = np.column_stack([np.ones(len(u)), u, v])
    p = expit(x @ link_scale(report))
    leverage = p * (1 - p) * (x @ np.linalg.inv(x.T * p * (1 - p) @ x) * x).sum(axis=1)
    score = ((u > v) - p + leverage * (0.5 - p)) @ x
    assert score @ np.linalg.solve(x.T * p * (1 - p) @ x, score) < 1e-6


def test_firths_interval_is_the_penalised_profile():
    def profile(slope):
        def loss(intercept):
            p = expit([intercept, intercept + slope])
            return -(np.array([4.5, 10.5]) @ np.log(p) + np.array([8.5, 0.5]) @ np.log1p(-p))

        return 2 * optimize.minimize_scalar(loss, (-3, 0)).fun

    found = coefficient(consult(SEPARATED, formula="hits ~ g", trials="tries"), "g[B]").link_scale
    best = profile(found.estimate)
    assert [profile(found.low) - best, profile(found.high) - best] == pytest.approx([3.8415] * 2, abs=2e-3)
    assert found.p == pytest.approx(stats.chi2.sf(profile(0) - best, 1), rel=1e-3)


def test_maximum_likelihood_marks_separation_and_keeps_the_rest():
    report = consult(SEPARATED, formula="hits ~ g", trials="tries", method="ml")
    assert link_scale(report) == [pytest.approx(np.log(4 / 8)), None]
    assert report.coefficients[1].status == "no finite estimate"
    assert (report.levels[1].estimate, report.levels[1].low) == (1, None)


@pytest.mark.parametrize("name", ["softmax", "ordered probit", "negative binomial"])
def test_separation_is_marked_in_every_discrete_model(name):
    frame = FRAME.copy()
    frame.loc[frame.g == "C", ["choice", "grade", "claims"]] = ["bus", "high", 0]
    report = consult(frame, predictors=["x", "g"], method="ml", **OUTCOMES[name])
    assert {c.name for c in report.coefficients if c.status == "no finite estimate"} == {"g[C]"}
    assert "where g = C" in check(report, "separation").finding


def test_complete_separation_by_a_metric_is_found():
    frame = FRAME.assign(event=FRAME.x > 0.3)
    report = consult(frame, formula="event ~ x", method="ml")
    assert link_scale(report) == [None, None]
    assert report.effects[0].estimate is None
    assert "x predicts event without error" in check(report, "separation").finding


@pytest.mark.parametrize("far", [1e5, 1e7, 1e9])
def test_a_far_row_on_the_expected_side_is_no_separation_and_moves_nothing(far):
    expected = sm.GLM(EVENT, X, sm.families.Binomial()).fit()
    row = FRAME[FRAME.event == "yes"].head(1).assign(x=far * np.sign(expected.params.iloc[1]))
    report = consult(pd.concat([FRAME, row]), formula="event ~ x + g", method="ml", se="model")
    assert link_scale(report) == pytest.approx(list(expected.params), rel=1e-5)
    assert link_scale(report, "se") == pytest.approx(list(expected.bse), rel=1e-3)


def test_a_softmax_that_crawls_towards_separation_is_penalised():
    rng = np.random.default_rng(3)
    points, centres = rng.random((1500, 2)), rng.random((12, 2))
    nearest = np.square(points[:, None] - centres).sum(axis=2).argmin(axis=1)
    frame = pd.DataFrame({"u": points[:, 0], "v": points[:, 1], "area": [f"area {k}" for k in nearest]})
    frame.loc[frame.area == "area 1", "area"] = rng.choice(["area 1", "area 12"], (nearest == 1).sum())
    report = consult(frame, formula="area ~ u + v", scales={"area": "nominal"}, se="model", detail="brief")
    assert report.estimation.method == "penalised"
    assert "almost without error" in check(report, "separation").repair


def test_repeated_rows_give_a_softmax_the_errors_of_its_table_of_counts():
    frame = pd.DataFrame(
        {"y": list("pqrs") * 2, "g": list("AAAABBBB"), "n": [900, 50, 400, 7, 60, 800, 30, 500]}
    )
    rows = frame.loc[frame.index.repeat(frame.n), ["y", "g"]]
    report = consult(rows, formula="y ~ g", references={"y": "p", "g": "A"})
    slopes = [each.link_scale.se for each in report.coefficients if each.name == "g[B]"]
    cells = 1 / frame.n.to_numpy().reshape(2, 4)
    assert slopes == pytest.approx(np.sqrt(cells[:, 0].sum() + cells[:, 1:].sum(axis=0)))


def test_a_penalised_fits_sandwich_is_raised_to_the_models_variance_in_each_direction():
    frame = FRAME.assign(choice=FRAME.choice.where(FRAME.g != "C", "bus"))
    fit = kept_finite(model_of(sample_for(resolved(table_of(frame), Spec(formula="choice ~ x + g")))))[1]
    scores = np.random.default_rng(0).normal(size=(5, len(fit.params))) * [[0.1], [0.3], [1], [3], [9]]
    sandwich = fit.covariance @ scores.T @ scores @ fit.covariance
    floored = around_scores(fit, scores, 5, "").covariance
    ratios, raised = (linalg.eigvalsh(each, fit.covariance) for each in (sandwich, floored))
    assert raised == pytest.approx(np.maximum(ratios, 1))


def test_type_two_tests_leave_out_the_terms_that_contain_each():
    def deviance(*columns):
        return sm.GLM(EVENT, np.column_stack(columns), sm.families.Binomial()).fit().deviance

    additive = deviance(X)
    expected = [deviance(X[:, [0, 2, 3]]) - additive, deviance(X[:, :2]) - additive]
    expected.append(additive - deviance(X, X[:, 2:] * X[:, [1]]))
    report = consult(FRAME, formula="event ~ x * g")
    assert [test.statistic for test in report.tests] == pytest.approx(expected, rel=1e-4)
    assert [test.df for test in report.tests] == [1, 2, 2]
    assert report.model_test.statistic == pytest.approx(deviance(X[:, 0]) - additive + expected[2], rel=1e-4)


def test_a_level_that_is_one_cluster_keeps_the_models_variance():
    frame = FRAME.assign(place=np.where(FRAME.site == 0, "pilot", "usual"))
    report, plain = (
        consult(frame, formula="amount ~ place", cluster="site"),
        consult(frame, formula="amount ~ place", se="model"),
    )
    assert report.levels[0].se == pytest.approx(plain.levels[0].se)
    assert "single cluster" in check(report, "robust errors").finding


def test_a_small_group_with_its_own_spread_gets_welchs_degrees_of_freedom():
    few, many = np.array([2.0, 14, 9, 21]), np.random.default_rng(0).normal(size=40)
    report = consult(pd.DataFrame({"y": [*few, *many], "g": ["b"] * 4 + ["a"] * 40}), formula="y ~ g")
    welch = stats.ttest_ind(few, many, equal_var=False)
    assert (report.classical_tests[0].p, report.classical_tests[0].df) == pytest.approx(
        (welch.pvalue, welch.df)
    )
    # Bell and McCaffrey's are Welch's for equal variances.
    assert report.tests[0].df_residual == pytest.approx((1 / 4 + 1 / 40) ** 2 / (1 / 16 / 3 + 1 / 1600 / 39))


def test_an_average_that_runs_off_with_a_coefficient_has_no_value():
    # Level B has events only at its largest z, so its line is steep without limit beyond that.
    frame = pd.DataFrame(
        {"g": list("AAAAABBB"), "z": [1.0, 2, 3, 4, 5, 1, 2, 3], "y": [2, 1, 4, 3, 5, 0, 0, 2]}
    )
    options = {"scales": {"y": "count", "z": "metric"}, "method": "ml"}
    assert [level.estimate for level in consult(frame, formula="y ~ z * g", **options).levels][1:] == [None]


def test_a_wide_penalised_softmax_reaches_the_peak_of_its_function():
    rng = np.random.default_rng(0)
    x, y = stats.zscore(rng.normal(size=(1500, 8))), rng.integers(60, size=1500)
    arm = (rng.random(1500) < 0.5) & (y != 7)
    frame = pd.DataFrame(x).add_prefix("x").assign(y=[f"k{each:02}" for each in y], arm=arm)
    options = {"references": {"y": "k00"}, "se": "model", "detail": "brief"}
    report = consult(frame, predicted="y", predictors=list(frame.columns.drop("y")), **options)
    columns, found = np.column_stack([np.ones(1500), x, arm]), np.reshape(link_scale(report), (59, 10))
    shares = softmax(np.vstack([np.zeros(1500), found @ columns.T]), axis=0)
    score = ((y == np.arange(60)[:, None]) - shares)[1:] @ columns
    assert score == pytest.approx(np.tanh(found / 2) / 2 * (np.arange(10) > 0), abs=1e-5)
