"""Each repair, on a study made to need it, against a closed form or an independent fit."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy import linalg, optimize, stats
from scipy.interpolate import CubicSpline
from scipy.signal import lfilter
from tables import OUTCOMES, check, coefficient, link_scale, simulated

from glmconsult import DataError, Spec, consult, render, what_if

NOISE = np.random.default_rng(3).normal(size=(4, 400))
FRAME = simulated(400)


def link(report, name="x"):
    return coefficient(report, name).link_scale


def spline(x, knots):
    """A natural cubic spline's basis, straight beyond its knots."""
    curve, inside = CubicSpline(knots, np.eye(len(knots)), bc_type="natural"), np.clip(x, knots[0], knots[-1])
    return curve(inside) + curve(inside, 1) * (x - inside)[:, None]


def visits(people=12, each=10):
    person = np.repeat(np.arange(people), each)
    y = 2 * NOISE[0, person] + NOISE[1, : len(person)]
    return pd.DataFrame({"patient": person + 1, "x": np.where(person % 2, "drug", "placebo"), "y": y})


def test_a_u_shaped_confounder_is_adjusted_for_as_a_curve():
    z = FRAME.z.to_numpy()
    frame = FRAME.assign(x=(z - 3) ** 2 + NOISE[0], y=(z - 3) ** 2 + NOISE[1])
    report, asked = (consult(frame, formula="y ~ x + z", as_asked=flag) for flag in (False, True))
    basis = spline(z, np.quantile(z, [0.05, 0.35, 0.65, 0.95]))
    expected = sm.OLS(frame.y, np.column_stack([frame.x, basis])).fit()
    assert (link(report).estimate, link(report).se) == pytest.approx(
        (expected.params.iloc[0], expected.bse.iloc[0])
    )
    assert (link(report).direction, link(asked).direction) == (0, 1)
    assert (check(report, "curved relation").status, check(asked, "curved relation").status) == (
        "repaired",
        "warning",
    )
    tests = {test.term: test for test in report.tests}
    without = (sm.OLS(frame.y, sm.add_constant(frame[names])).fit() for names in (["x"], ["x", "z"]))
    assert [tests[name].statistic for name in ("z", "curve(z)")] == pytest.approx(
        [expected.compare_f_test(each)[0] for each in without]
    )


def test_a_curve_leaves_the_overall_trend_in_the_table():
    frame = FRAME.assign(y=FRAME.x**2 + 0.3 * FRAME.x + NOISE[0])
    assert link(consult(frame, formula="y ~ x")).estimate == pytest.approx(np.polyfit(frame.x, frame.y, 1)[0])


@pytest.mark.parametrize("name", OUTCOMES)
def test_every_pdf_takes_a_curve(name):
    report = consult(FRAME, predictors=["g"], curve=["x"], se="model", **OUTCOMES[name])
    equations = 2 if name == "softmax" else 1
    assert {test.term: test.df for test in report.tests}.items() >= {
        "x": 3 * equations,
        "curve(x)": 2 * equations,
    }.items()


def test_predictions_follow_a_skewed_predictors_curve():
    x = np.exp(NOISE[0])
    frame = pd.DataFrame({"x": x, "y": np.log(x) + NOISE[1] / 20})
    found = what_if(frame, Spec(formula="y ~ x"), {"x": ["0.2", "1", "5"]}).predictions
    assert [each.estimate for each in found] == pytest.approx(np.log([0.2, 1, 5]), abs=0.03)


def test_a_curve_never_displaces_a_predictor():
    x = np.exp(NOISE[0])
    frame = pd.DataFrame({"x": x, "z": np.log(x), "y": np.sin(2 * NOISE[0]) + NOISE[1] / 5})
    report = consult(frame, formula="y ~ z + I(z^2) + x")
    assert all(link(report, name).se for name in "xz")


def test_tiny_levels_seldom_look_like_unequal_spread():
    random, level = np.random.default_rng(5), np.repeat(np.arange(15), [100] * 5 + [2] * 10)
    frames = (pd.DataFrame({"x": [f"s{i}" for i in level], "y": random.normal(size=520)}) for _ in range(60))
    assert (
        sum(consult(each, formula="y ~ x", detail="brief").estimation.se != "model" for each in frames) < 12
    )


def test_a_curve_needs_three_values():
    with pytest.raises(DataError, match="too few distinct values"):
        consult(
            FRAME.assign(x=FRAME.x > 0).astype({"x": int}),
            formula="amount ~ curve(x)",
            scales={"x": "metric"},
        )


def test_an_unnamed_patient_gives_the_t_test_of_the_patients_means():
    frame = visits()
    report, means = consult(frame, formula="y ~ x"), frame.groupby(["x", "patient"]).y.mean()
    expected = stats.ttest_ind(means["drug"], means["placebo"])
    found = link(report, "x[drug]")
    assert (found.low, found.high, found.p) == pytest.approx(
        (*expected.confidence_interval(), expected.pvalue)
    )
    assert check(report, "repeated units").status == "repaired"
    assert "patient" in report.estimation.repairs[0]


@pytest.mark.parametrize("options", [{"as_asked": True}, {"se": "model"}])
def test_asking_for_the_textbook_keeps_it_and_warns(options):
    frame = visits()
    report = consult(frame, formula="y ~ x", **options)
    expected = stats.ttest_ind(*(frame.y[frame.x == arm] for arm in ("drug", "placebo")))
    assert link(report, "x[drug]").p == pytest.approx(expected.pvalue)
    assert (check(report, "repeated units").status, report.estimation.repairs) == ("warning", [])


def test_a_rare_event_seldom_makes_small_households_look_alike():
    random = np.random.default_rng(8)

    def is_clustered():
        columns = {"household": random.integers(1500, size=3000), "x": random.normal(size=3000)}
        frame = pd.DataFrame({**columns, "y": random.uniform(size=3000) < 0.01})
        return consult(frame, formula="y ~ x", detail="brief").estimation.se == "cluster"

    assert sum(is_clustered() for _ in range(50)) <= 6


def test_a_trait_is_no_unit():
    frame = visits().rename(columns={"patient": "region"})
    assert consult(frame, formula="y ~ x").estimation.se != "cluster"


def people_by_items():
    person, item = np.indices((20, 16)).reshape(2, -1)
    y = NOISE[0, person] + NOISE[1, item] + NOISE[2, :320] / 2
    return pd.DataFrame({"subject": person, "item": item, "a": person % 2, "b": item % 2, "y": y})


def test_crossed_units_are_called_cr2_only_when_corrected(monkeypatch):
    assert "(CR2)" in render(consult(people_by_items(), formula="y ~ a + b"), "json")
    monkeypatch.setattr("glmconsult.inference.few_units.CLUSTER_WORK", 0)
    stored = render(consult(people_by_items(), formula="y ~ a + b"), "json")
    assert "clustered by item and subject" in stored
    assert "CR2" not in stored
    assert "McCaffrey" not in stored
    alone = render(consult(people_by_items(), formula="y ~ a", cluster="subject"), "json")
    assert "clustered by subject and t on 19 degrees of freedom" in alone


def test_crossed_units_both_count():
    frame = people_by_items()
    report = consult(frame, formula="y ~ a + b")
    for name, unit in (("a[1]", "subject"), ("b[1]", "item")):
        assert link(report, name).se == pytest.approx(
            link(consult(frame, formula="y ~ a + b", cluster=unit), name).se, rel=0.05
        )


def test_a_series_gets_the_errors_of_an_ar1_fitted_by_reml():
    years = np.delete(np.arange(1950, 2020), [7, 30, 31])
    y = lfilter([1], [1, -0.6], NOISE[0, :70])[years - 1950]
    design, apart = sm.add_constant(years - 1985.0), np.abs(years - years[:, None])

    def restricted(rho):
        lower = linalg.cholesky(rho**apart, lower=True)
        whitened = linalg.solve(lower, design)
        variance = sm.OLS(linalg.solve(lower, y), whitened).fit().scale
        determinants = 2 * np.log(np.diag(lower)).sum() + np.linalg.slogdet(whitened.T @ whitened)[1]
        return determinants + (len(y) - 2) * np.log(variance), variance

    rho = optimize.minimize_scalar(lambda rho: restricted(rho)[0], bounds=(0, 0.99)).x
    weights = np.linalg.pinv(design)[1]
    report = consult(pd.DataFrame({"year": years, "y": y}).sample(frac=1, random_state=0), formula="y ~ year")
    assert link(report, "year").se == pytest.approx(
        np.sqrt(weights @ rho**apart @ weights * restricted(rho)[1]), rel=1e-3
    )
    assert check(report, "neighbours in time").evidence["correlation"] == pytest.approx(rho, abs=1e-3)
    assert report.tests[0].df_residual < 30


def test_a_lone_row_does_not_switch_the_repair_off():
    frame = FRAME.assign(g=["D", *FRAME.g[1:]], claims=[3, *FRAME.claims[1:]])
    report, without = (
        consult(each, formula="claims ~ x + g", scales={"claims": "count"}) for each in (frame, frame[1:])
    )
    assert check(report, "overdispersion").status == "repaired"
    assert link(report).se == pytest.approx(link(without).se)


def test_one_row_a_cell_is_scaled_by_pearsons_dispersion():
    frame = pd.DataFrame(
        {
            "block": np.repeat(list("abcdefghij"), 2),
            "x": ["control", "spray"] * 10,
            "y": FRAME.claims[:20] * 4,
        }
    )
    report = consult(frame, formula="y ~ x + block", scales={"y": "count"})
    expected = sm.GLM.from_formula("y ~ x + block", frame, family=sm.families.Poisson()).fit(
        scale="X2", use_t=True
    )
    found = link(report, "x[spray]")
    assert (found.se, found.p) == pytest.approx(
        (expected.bse["x[T.spray]"], expected.pvalues["x[T.spray]"]), rel=1e-5
    )
    assert (report.tests[0].kind, report.tests[0].df_residual) == ("F", 9)


def test_degrees_of_freedom_do_not_jump_with_the_size_of_a_level():
    def df(size):
        y = np.append(5 * stats.zscore(NOISE[0, :size]), NOISE[1, :300])
        return (
            consult(pd.DataFrame({"g": ["a"] * size + ["b"] * 300, "y": y}), formula="y ~ g")
            .tests[0]
            .df_residual
        )

    assert np.diff([df(size) for size in range(10, 16)]) == pytest.approx(np.full(5, 1.1), abs=0.1)


def test_a_joint_test_under_a_repair_is_brown_and_forsythes():
    g = np.repeat(list("abcd"), 50)
    y = NOISE[0, :200] * np.repeat([1, 1, 3, 5], 50)
    found = consult(pd.DataFrame({"g": g, "y": y}), formula="y ~ g").tests[0]
    expected = sm.stats.anova_oneway(y, g, use_var="bf")
    assert found.statistic == pytest.approx(expected.statistic)
    assert found.df == pytest.approx(expected.df_num, rel=0.05)


def test_poisson_on_yes_or_no_gets_robust_errors():
    frame = FRAME.assign(y=(FRAME.event == "yes") * 1)[:30]
    report, robust = (consult(frame, formula="y ~ z", pdf="poisson", se=se) for se in ("auto", "robust"))
    assert link_scale(report, "se") == pytest.approx(link_scale(robust, "se"))
    assert check(report, "underdispersion").status == "repaired"


def test_the_weak_prior_adds_half_an_event_each_way():
    table = pd.DataFrame(
        {"g": list("AAABB"), "y": ["low", "medium", "high", "medium", "high"], "n": [9, 8, 7, 0, 6]}
    )
    report = consult(table, formula="y ~ g", frequency="n", link="logit")

    def loss(p):
        shares = np.diff(stats.logistic.cdf([-np.inf, p[0], p[1], np.inf]))
        return -(
            np.log(shares) @ [9, 8, 7]
            + 6 * stats.logistic.logsf(p[1] - p[2])
            + stats.logistic.logpdf(p[2]) / 2
        )

    found = link(report, "g[B]")
    assert found.estimate == pytest.approx(optimize.minimize(loss, [-1, 1, 2]).x[2], abs=1e-3)
    assert (report.estimation.method, found.direction) == ("penalised", 1)


@pytest.mark.parametrize("name", ["softmax", "ordered probit", "negative binomial"])
def test_separation_is_finite_under_every_pdf(name):
    frame = FRAME.copy()
    frame.loc[frame.g == "C", ["choice", "grade", "claims"]] = ["bus", "high", 0]
    report = consult(frame, predictors=["x", "g"], **OUTCOMES[name])
    assert None not in link_scale(report, "low")
    assert check(report, "separation").status == "repaired"


def test_probabilities_are_freed_where_one_slope_does_not_serve():
    table = pd.DataFrame(
        {"g": list("AAABBB"), "y": ["low", "medium", "high"] * 2, "n": [100, 40, 60, 40, 100, 60]}
    )
    report = consult(table, formula="y ~ g", frequency="n")
    assert [level.estimate for level in report.levels] == pytest.approx(table.n / 200)
    assert check(report, "common slope").status == "repaired"


def test_rows_that_mask_each_other_are_named_with_the_fit_without_them():
    x = np.append(FRAME.z[:40], [100, 60, 40])
    frame = pd.DataFrame({"x": x, "y": np.append(x[:40] + NOISE[0, :40], 3 * x[40:])})
    report = consult(frame, formula="y ~ x")
    assert "41, row 42 and row 43" in check(report, "influential rows").finding
    assert link(report).estimate == pytest.approx(np.polyfit(x, frame.y, 1)[0])
    assert f"{np.polyfit(x[:40], frame.y[:40], 1)[0]:.3g}" in " ".join(report.findings)


def test_one_far_value_does_not_set_the_step():
    frame = FRAME.assign(x=[5000, *FRAME.x[1:]])
    assert coefficient(consult(frame, formula="amount ~ x", literal=True), "x").response_scale.step == 1


def test_a_proportion_fitted_as_a_line_is_offered_the_beta_pdf():
    assert check(consult(FRAME, formula="share ~ g"), "proportions").spec.pdf == "beta"


def test_nothing_in_a_large_report_depends_on_the_order_of_rows():
    random = np.random.default_rng(0)
    x, site = random.lognormal(0, 1.2, 60_000), random.integers(40, size=60_000)
    frame = pd.DataFrame(
        {"x": x, "site": [f"s{each}" for each in site], "y": random.poisson(np.exp(0.02 * x))}
    )
    plain, turned = (consult(each, formula="y ~ x + site") for each in (frame, frame.sort_values("x")))
    for one, other in zip([*plain.levels, *plain.effects], [*turned.levels, *turned.effects], strict=True):
        assert (one.estimate, one.se) == pytest.approx((other.estimate, other.se), rel=1e-6)
    for one, other in zip(plain.checks, turned.checks, strict=True):
        assert one.evidence == pytest.approx(other.evidence, rel=1e-6)
    design = np.column_stack([x, site[:, None] == np.arange(40)])
    fit = sm.GLM(frame.y, design, sm.families.Poisson()).fit()
    design[:, 1:] = np.eye(40)[0]
    gradient = fit.predict(design) @ design / len(x)
    assert plain.levels[0].se == pytest.approx(np.sqrt(gradient @ fit.cov_params() @ gradient), rel=1e-4)


def test_clustered_errors_keep_the_power_of_a_test_of_many_separated_levels():
    random = np.random.default_rng(8)
    level = random.integers(30, size=300)
    event = random.uniform(size=300) < np.where(level < 10, 0.85, 0.05)
    frame = pd.DataFrame({"y": event, "g": np.char.add("g", level.astype(str)), "site": np.arange(300) % 12})
    report = consult(frame, formula="y ~ g", cluster="site")
    assert stats.chi2_contingency(pd.crosstab(frame.g, frame.y)).pvalue < 1e-20
    assert report.estimation.method == "penalised"
    assert report.tests[0].p < 0.001


@pytest.mark.parametrize("scale", ["dichotomous", "count"])
def test_a_strong_predictor_does_not_make_unrelated_rows_look_alike(scale):
    random, alarms = np.random.default_rng(9), 0
    for _ in range(20):
        x = random.uniform(-3, 1, 600)
        y = random.poisson(np.exp(3 * x)) if scale == "count" else 20 * x > random.logistic(size=600)
        frame = pd.DataFrame({"y": y, "x": x, "site": np.arange(600) // 10})
        report = consult(frame, formula="y ~ x", scales={"y": scale}, detail="brief")
        alarms += report.estimation.se == "cluster"
    assert alarms <= stats.binom.ppf(0.995, 20, 0.05)


def test_a_few_doubling_doses_get_their_curve_and_not_wider_errors():
    dose, is_male = np.tile(2 ** np.arange(6), 2), np.repeat([0, 1], 6)
    dead = np.rint(30 / (1 + np.exp(3.4 - 1.05 * np.log2(dose) - is_male))) + np.resize([1, 0, -1, 1, -1], 12)
    frame = pd.DataFrame({"dead": dead, "n": 30, "dose": dose, "male": is_male})
    report = consult(frame, formula="dead ~ dose + male", trials="n")
    assert (check(report, "curved relation").status, report.estimation.se) == ("repaired", "model")
    assert link(report, "male[1]").estimate == pytest.approx(1, abs=0.3)


def test_levels_with_their_own_slopes_get_their_own_bends_where_their_rows_reach():
    z, is_treated = FRAME.z.to_numpy(), FRAME.index.to_numpy() % 2
    frame = FRAME.assign(arm=is_treated, y=is_treated * 6 * (1 - np.exp(2 - 2 * z)) + NOISE[0])
    basis = spline(z, np.quantile(z, [0.05, 0.35, 0.65, 0.95]))
    expected = sm.OLS(frame.y, np.hstack([basis, basis * is_treated[:, None]])).fit()
    report = consult(frame, formula="y ~ arm * z")
    assert report.parameters[0].estimate == pytest.approx(expected.scale**0.5)
    assert "that can differ by arm." in check(report, "curved relation").repair
    is_narrow = (z > 2) & (is_treated == 1)
    shared = consult(
        frame.assign(arm=is_narrow, y=(z - 3) ** 2 + is_narrow * z + NOISE[0]), formula="y ~ arm * z"
    )
    assert "(a spline)." in check(shared, "curved relation").repair


def test_an_advised_curve_keeps_factors_and_can_be_in_the_log():
    frame = FRAME.assign(dose=np.exp(FRAME.x), y=2 * FRAME.x + NOISE[0])
    found = check(consult(frame, formula="y ~ dose + factor(tries)", as_asked=True), "curved relation")
    assert "--formula 'y ~ curve(log(dose)) + factor(tries)'" in found.short_command


def test_a_curve_is_not_taken_for_skew_once_a_deciding_row_is_set_aside():
    y = 10 * np.hypot(FRAME.x, 1) + NOISE[0] + 900 * (FRAME.index == FRAME.x.idxmax())
    report = consult(FRAME.assign(y=y), formula="y ~ x")
    assert [check(report, name).status for name in ("influential rows", "heavy tails or skew")] == [
        "warning",
        "ok",
    ]


def test_counted_rows_show_their_repeated_units_as_the_rows_themselves_do():
    rows = visits(30, 8).assign(y=lambda frame: frame.y > 0)
    counted = rows.value_counts().rename("times").reset_index()
    whole, short = consult(rows, formula="y ~ x"), consult(counted, formula="y ~ x", frequency="times")
    assert check(short, "repeated units").status == "repaired"
    assert np.log(check(short, "repeated units").evidence["p"]) == pytest.approx(
        np.log(check(whole, "repeated units").evidence["p"])
    )
    assert link_scale(short, "se") == pytest.approx(link_scale(whole, "se"))


def test_a_penalised_hurdle_allows_for_overdispersion():
    """With large counts, a log ratio of means has the variance Σ s² / (n · mean²)."""
    counts = 20 + np.random.default_rng(0).negative_binomial(2, 0.05, 400)
    frame = FRAME.assign(y=counts * ((FRAME.g == "C") | (FRAME.event == "yes")))
    report = consult(frame, formula="y ~ g", zeros="hurdle", scales={"y": "count"}, references={"g": "A"})
    amounts = frame[frame.y > 0].groupby("g").y
    expected = (amounts.var() / amounts.size() / amounts.mean() ** 2)[["A", "B"]].sum() ** 0.5
    assert check(report, "separation").status == "repaired"
    assert link(report, "g[B]").se == pytest.approx(expected, rel=0.02)


def test_a_hurdle_allows_for_it_where_a_level_was_only_watched_longer():
    arm = np.arange(400) % 2
    for gap, expected in ((1.5, ["y ~ arm + log(time)"]), (0, [])):
        time = np.exp(NOISE[0] / 2 + gap * arm)
        frame = pd.DataFrame({"arm": arm, "time": time, "y": np.random.default_rng(0).poisson(time / 2)})
        report, asked = (
            consult(frame, formula="y ~ arm", exposure="time", zeros="hurdle", as_asked=each)
            for each in (False, True)
        )
        assert all(each.low < 0.5 < each.high for each in report.levels if each.part is None)
        assert any(each.name == "log(time)" for each in report.coefficients) == bool(expected)
        checks = asked.checks
        assert [each.spec.formula for each in checks if each.name == "zeros and exposure"] == expected


@pytest.mark.parametrize(("rows_each", "is_advised"), [(2, False), (10, True)])
def test_crossed_groups_are_advised_only_where_laplaces_method_can_fit_them(rows_each, is_advised):
    rng = np.random.default_rng(0)
    person, item = np.arange(1200) // rows_each, rng.integers(30, size=1200)
    leaning = 2 * rng.normal(size=600)[person] + rng.normal(size=30)[item] + rng.logistic(size=1200)
    frame = pd.DataFrame({"person": person, "item": item, "x": rng.normal(size=1200), "y": leaning > 0})
    found = check(consult(frame, formula="y ~ x"), "repeated units")
    assert "item or person" in found.repair
    assert bool(found.command) == is_advised
