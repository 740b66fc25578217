import numpy as np
import pandas as pd
import pytest

from glmconsult import consult


def of_table(counts, formula="n ~ a + b", **options):
    cells = [(f"a{i}", f"b{j}", n) for (i, j), n in np.ndenumerate(counts)]
    scales = {name: "nominal" for name, levels in zip("ab", np.shape(counts), strict=True) if levels > 2}
    return consult(pd.DataFrame(cells, columns=["a", "b", "n"]), formula=formula, scales=scales, **options)


@pytest.mark.parametrize("options", [{}, {"formula": "a ~ b", "frequency": "n"}])
def test_pearsons_test_and_cramers_v_are_findings(options):
    report = of_table([[30, 12, 8], [14, 22, 19]], **options)
    (test,), v = report.classical_tests, report.effect_sizes[-1]
    assert (test.statistic, test.p) == pytest.approx((13.032296, 0.001479356))
    assert [v.estimate, v.low, v.high] == pytest.approx([0.3523026, 0.1396595, 0.5325604], abs=1e-5)
    assert test.meaning in report.findings
    assert "χ²(2) = 13.03, p = .001, Cramér's V = .35, 95% CI [.14, .53]" in report.results


def test_successes_out_of_trials_are_a_table_too():
    totals = pd.DataFrame({"b": list("xyz"), "hits": [14, 22, 19], "tries": [44, 34, 27]})
    assert consult(totals, formula="hits ~ b", trials="tries").classical_tests[0].statistic == pytest.approx(
        13.032296
    )


@pytest.mark.parametrize(
    ("counts", "p"),
    [
        ([[3, 1], [1, 6]], 0.08787879),
        ([[5, 1, 0], [2, 4, 1], [0, 2, 6]], 0.002368529),
    ],
)
def test_a_sparse_table_gets_fishers_test(counts, p):
    report = of_table(counts, pdf="poisson")
    pearson, fisher = report.classical_tests
    assert (fisher.kind, fisher.p) == ("Fisher's exact", pytest.approx(p))
    assert "rough" in pearson.meaning
    assert ("no clear association" in fisher.meaning) == (p > 0.05) == (report.effect_sizes[0].low == 0)


def test_a_large_sparse_table_is_simulated_and_says_so():
    counts = [[1, 2, 1, 0], [3, 3, 6, 1], [10, 10, 14, 9], [6, 7, 12, 11]]  # Agresti's job satisfaction
    fisher = of_table(counts, pdf="poisson").classical_tests[-1]
    assert fisher.p == pytest.approx(0.7826849, abs=0.012)
    assert "9,999 random tables" in fisher.meaning


@pytest.mark.parametrize("form", ["difference", "groups", "clusters"])
def test_pairs_get_the_paired_test_in_any_layout(trial, form):
    wide = pd.DataFrame({"before": trial.y[:44:2].to_numpy(), "after": trial.y[1::2].to_numpy()})
    if form == "difference":
        report = consult(wide, formula="after - before ~ 1")
    else:
        # People differ, which leaves their differences as they were.
        long = wide.add(wide.index % 7 * 3.0, axis=0).reset_index(names="id").melt("id", var_name="time")
        design = {"group" if form == "groups" else "cluster": "id"}
        report = consult(long, formula="value ~ time", references={"time": "before"}, **design)
    (test,), d_z = report.classical_tests, report.effect_sizes[-1]
    assert (test.statistic, test.df, test.p) == pytest.approx((6.352982, 21, 2.677578e-06))
    assert [d_z.estimate, d_z.low, d_z.high] == pytest.approx([1.354460, 0.762789, 1.929359], abs=1e-5)
    assert (d_z.name, test.meaning[:13]) == ("Cohen's d_z", "Paired t test")


def test_a_one_way_anova_is_a_finding(fitted):
    assert any("One-way ANOVA: F(2, 42) = 0.71, p = 0.50" in each for each in fitted("y ~ dose").findings)


def test_an_ordinal_focus_has_a_test_of_trend(fitted):
    report = fitted("event ~ dose + arm", focus="dose")
    (trend,) = report.classical_tests
    assert (trend.statistic, trend.p) == pytest.approx((0.3231624, 0.7465722), abs=1e-4)
    assert "dose" in report.findings[0]
    assert "unclear whether there was a linear trend from low to high, z = 0.32, p = .747" in report.results


@pytest.mark.parametrize("formula", ["score ~ arm", "score ~ age", "high ~ arm"])
def test_no_test_for_independent_rows_stands_beside_clustered_errors(visits, formula):
    visits["high"] = visits.score > 4
    repaired, plain = (consult(visits, formula=formula, as_asked=each) for each in (False, True))
    assert (repaired.estimation.se, list(repaired.classical_tests)) == ("cluster", [])
    assert plain.classical_tests


def test_no_correlation_is_tested_beside_errors_for_a_series():
    walk = pd.DataFrame(
        {"year": range(1950, 2010), "level": np.random.default_rng(3).normal(size=60).cumsum()}
    )
    report = consult(walk, formula="level ~ year")
    assert (report.estimation.se, list(report.classical_tests)) == ("serial", [])
