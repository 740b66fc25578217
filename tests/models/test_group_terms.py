"""Slopes and crossed and nested groups, against closed forms, dense algebra and R.

R's numbers are for `uneven()`, from lmerTest (lmer), glmmTMB and ordinal (clmm).
"""

import numpy as np
import pandas as pd
import pytest
from grouped import factorial, people, spreads, uneven
from scipy import linalg, stats
from scipy.special import expit
from tables import check, coefficient, link_scale

from glmconsult import DataError, Spec, consult
from glmconsult.analysis import sample_for, table_of
from glmconsult.design.request import resolved
from glmconsult.fitting.estimate import estimate
from glmconsult.fitting.mixed.elimination import Elimination
from glmconsult.fitting.mixed.laplace import Laplace
from glmconsult.fitting.mixed.layout import Gram, Layout
from glmconsult.fitting.newton import maximise
from glmconsult.models.model import model_of

BOTH = "x + (x | person) + (1 | item)"


def as_asked(frame, formula, **options):
    return consult(frame, formula=formula, se="model", **options)


def model(frame, formula):
    return model_of(
        sample_for(
            resolved(
                table_of(frame),
                Spec(formula=formula, references={"arm": "placebo"} if "arm" in formula else {}),
            )
        )
    )


def test_uneven_rows_give_lmers_numbers():
    report = as_asked(uneven(), f"y ~ arm + {BOTH}", references={"arm": "placebo"})
    assert link_scale(report) == pytest.approx([-0.4855632, 0.4239220, 0.2959789], rel=1e-4)
    assert link_scale(report, "se") == pytest.approx([0.4195113, 0.5531054, 0.4019340], rel=1e-4)
    assert [test.df_residual for test in report.tests] == pytest.approx([11.77070, 12.87673], rel=1e-3)
    assert report.fit.log_likelihood == pytest.approx(-139.6592, abs=1e-4)
    expected = {"sigma": 0.9522396, "sd(person)": 0.9446926, "sd(x|person)": 0.9638053, "sd(item)": 0.4885731}
    assert spreads(report) == pytest.approx(expected | {"cor(Intercept,x|person)": -0.0564833}, abs=1e-4)
    own = report.groups.estimates[0].estimate, report.groups.others[0].estimates[0].estimate
    assert own == pytest.approx((0.9070390, -0.5790903), abs=1e-4)


def test_models_are_compared_by_their_full_likelihood():
    fit = estimate(model(uneven(), f"y ~ arm + {BOTH}"), restricted=False)
    assert fit.log_likelihood == pytest.approx(-139.6731, abs=1e-4)


@pytest.mark.parametrize(
    ("formula", "options", "expected"),
    [
        (f"visits ~ {BOTH}", {"pdf": "poisson"}, (-130.0894, 0.2079879, 0.2633385, 0.8106662)),
        (f"cost ~ {BOTH}", {"pdf": "gamma"}, (-76.93366, 0.539329, 0.2426446, 0.9086312)),
        (f"event ~ {BOTH}", {}, (-53.16624, 0.8397001, 0.5032241, 1.218058)),
        (
            "grade ~ x + (1 | person) + (1 | item)",
            {"scales": {"grade": "ordinal"}},
            (-87.10567, 0.2075394, 0.196974, 0.6972597),
        ),
    ],
)
def test_laplaces_method_gives_rs_numbers(formula, options, expected):
    report = as_asked(uneven(), formula, **options)
    slope = coefficient(report, "x").link_scale
    found = report.fit.log_likelihood, slope.estimate, slope.se, spreads(report)["sd(person)"]
    assert found == pytest.approx(expected, abs=5e-4)


def test_a_term_is_tested_by_fitting_without_it():
    (test,) = as_asked(uneven(), "visits ~ x + (1 | person) + (1 | item)", pdf="poisson").tests
    assert (test.kind, test.statistic) == ("likelihood ratio", pytest.approx(4.0315, abs=1e-3))


@pytest.mark.parametrize(
    "terms",
    [
        "(x | person) + (x | item)",
        "(x | site) + (1 | person) + (1 | item)",
        "(1 | site/person) + (1 | site:item)",
    ],
)
def test_elimination_agrees_with_dense_algebra(terms):
    random = np.random.default_rng(0)
    frame = uneven().assign(site=lambda f: f.person % 4, x=lambda f: random.normal(size=len(f)))
    layout = Layout(model(frame, f"y ~ x + {terms}"))
    grouping, weights, z = layout.grouping, random.uniform(0.5, 2, len(frame)), layout.matrix.toarray()
    root = grouping.root(random.normal(size=grouping.size))
    variance = layout.mixed(root @ root.T, np.eye(layout.size))
    rows = np.diag(1 / weights) + z @ variance @ z.T
    through = z.T @ linalg.solve(rows, z)
    doubt, found = variance - variance @ through @ variance, Elimination(Gram(layout, weights), root)
    assert found.log_determinant == pytest.approx(np.linalg.slogdet(rows * weights)[1])
    assert found.solve(np.eye(layout.size)) @ z.T == pytest.approx(doubt @ z.T, abs=1e-9)
    assert found.firmness == pytest.approx(layout.paired(through, np.eye(layout.size)), abs=1e-8)
    assert found.doubts == pytest.approx(np.diag(z @ doubt @ z.T))
    assert found.doubts_at(layout.matrix) == pytest.approx(found.doubts)


def test_nested_terms_share_their_groups_blocks():
    layout = Layout(
        model(factorial(1, count=500), "y ~ condition * load + (1 | person/condition) + (1 | person:load)")
    )
    assert (layout.blocks, layout.depth, layout.rest) == (500, 6, 0)


def test_balanced_slopes_are_the_t_test_of_each_persons_own():
    frame = people(slope_sd=1.5)
    slopes = [np.polyfit(own.x, own.y, 1)[0] for _, own in frame.groupby("person")]
    report = as_asked(frame, "y ~ x + (x | person)")
    found, sd = coefficient(report, "x").link_scale, spreads(report)["sd(x|person)"]
    assert found.p == pytest.approx(stats.ttest_1samp(slopes, 0).pvalue, rel=1e-3)
    low, high = found.estimate - sd, found.estimate + sd
    assert (
        f"Two in three people have a slope of x between {low:#.3g} and {high:#.3g}" in report.groups.meaning
    )


def test_a_split_plot_tests_each_factor_in_its_own_stratum():
    tests = as_asked(factorial(1.5), "y ~ condition * load + (1 | person/condition)").tests
    assert [test.df_residual for test in tests] == pytest.approx([15, 60, 60], rel=1e-3)


def test_degrees_of_freedom_do_not_depend_on_the_reference():
    frame = (
        factorial(1)
        .assign(arm=lambda f: np.where(f.person % 2, "drug", "placebo"))
        .sample(70, random_state=0)
    )
    one, other = (
        as_asked(frame, "y ~ arm * load + (1 | person)", references={"load": r}).tests for r in "ac"
    )
    assert [test.df_residual for test in one] == pytest.approx([test.df_residual for test in other], rel=1e-4)


def test_a_perfect_correlation_is_a_result():
    frame = people()
    own = frame.groupby("person").y.transform("mean")
    noise = frame.groupby("person").y.transform(
        lambda y: y - np.polyval(np.polyfit(frame.x[:8], y, 1), frame.x[:8])
    )
    report = as_asked(frame.assign(y=own * (1 + frame.x) + noise), "y ~ x + (x | person)")
    assert spreads(report)["cor(Intercept,x|person)"] == 1
    assert "is estimated at +1" in report.groups.meaning


def test_a_stacked_file_is_the_paired_t_test():
    wide = pd.DataFrame(people(visits=2).y.to_numpy().reshape(-1, 2), columns=["pre", "post"])
    (test,) = consult(wide, formula="score ~ occasion", stack=["score=pre,post"]).tests
    assert test.p == pytest.approx(stats.ttest_rel(wide.pre, wide.post).pvalue, rel=1e-3)


def test_levels_are_averaged_over_intercepts_and_slopes():
    frame = people(40, 12, slope_sd=1.5)
    report = as_asked(frame, "event ~ x + arm + (x | person)", references={"arm": "placebo"})
    (a, b, r), (intercept, slope, _), x = spreads(report).values(), link_scale(report), frame.x.to_numpy()
    nodes = stats.norm.ppf((np.arange(2000) + 0.5) / 2000)[:, None]
    expected = expit(intercept + slope * x + nodes * np.sqrt(a**2 + 2 * r * a * b * x + (b * x) ** 2)).mean()
    assert next(each.estimate for each in report.levels if each.level == "placebo") == pytest.approx(
        expected, abs=1e-4
    )


@pytest.mark.parametrize("terms", ["(1 | person)", "(x | person)"])
def test_a_separated_fit_is_kept_finite(terms):
    frame = people().assign(event=lambda f: f.event * (f.arm == "drug"))
    report = consult(frame, formula=f"event ~ x + arm + {terms}", references={"arm": "placebo"})
    assert check(report, "separation").status == "repaired"
    assert 0 < coefficient(report, "arm[drug]").link_scale.low < 6


@pytest.mark.parametrize(
    ("terms", "problem"),
    [
        ("arm + (arm | person)", "never varies within"),
        ("x + (1 | person) + (1 | person:item)", "one row"),
        ("arm + (1 | person) + (1 | arm:person)", "in the same way"),
        ("factor(item) + (factor(item) | person)", "9 effects each"),
    ],
)
def test_terms_that_the_rows_cannot_tell_apart_are_refused(terms, problem):
    with pytest.raises(DataError, match=problem):
        consult(uneven(), formula=f"y ~ {terms}")


def test_too_many_crossed_groups_are_refused():
    number = np.arange(18_000)
    frame = pd.DataFrame({"a": number // 2, "b": (number + 1) // 2, "y": np.sin(number)})
    with pytest.raises(DataError, match="limit of 8,000"):
        consult(frame, formula="y ~ (1 | a) + (1 | b)")


def test_the_plot_shows_each_groups_line_and_effects():
    report = as_asked(people(slope_sd=1), "y ~ x + (x | person)", figures=True)
    lines, _, slopes = next(figure for figure in report.figures if figure.name == "groups").panels
    assert np.isnan(lines.series[0].y).sum() == 20
    assert slopes.series[0].y == pytest.approx(
        sorted(each.estimate for each in report.groups.others[0].estimates)
    )


def test_no_f_claims_thousands_more_degrees_of_freedom_than_there_are_rows():
    rng = np.random.default_rng(1)
    frame = pd.DataFrame({"who": np.arange(600) // 3, "when": list("abc") * 200, "y": rng.random(600) < 0.5})
    (test,) = consult(frame, formula="y ~ when + (1 | who)").tests
    assert (test.df_residual, test.p) == (None, pytest.approx(stats.chi2.sf(test.statistic, 2)))


def test_a_wild_trial_of_crossed_spreads_is_only_a_failed_step():
    frame = uneven()
    frame["y"] = frame.y > frame.y.median()
    likelihood = Laplace(found := model(frame, "y ~ x + (1 | person) + (1 | item)"))
    params = found.start(found.rows)
    params[found.spread_slice] = np.nan
    with np.errstate(all="ignore"):
        assert likelihood.steered(params).value == -np.inf


def test_a_separated_fit_that_never_settles_is_no_result(monkeypatch):
    x = np.random.default_rng(0).normal(size=60)
    frame = pd.DataFrame({"y": x > 0, "x": x, "who": np.arange(60) // 3})
    monkeypatch.setattr(
        "glmconsult.fitting.mixed.estimate.maximise",
        lambda *given: maximise(*given)._replace(converged=False),
    )
    with pytest.raises(DataError, match="did not converge"):
        consult(frame, formula="y ~ x + (1 | who)")


def test_algebra_that_fails_in_a_check_is_a_plain_error(monkeypatch):
    monkeypatch.setattr("glmconsult.fitting.mixed.linear.Linearised", lambda _: np.linalg.cholesky([[-1.0]]))
    with pytest.raises(DataError, match="did not converge"):
        consult(uneven(), formula="y ~ x + (1 | person)")
