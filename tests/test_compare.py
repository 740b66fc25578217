from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from tables import matrix, simulated

from glmconsult import Spec, UsageError
from glmconsult.compare import compare

FRAME = simulated()


def compared(frame, *formulas, **options):
    return compare(frame, Spec(formula=formulas[0], se="model", **options), formulas)


def test_nested_models_are_tested_on_the_same_rows():
    frame = FRAME.assign(g=FRAME.g.mask(FRAME.index < 30))
    small, large = (sm.OLS(FRAME.amount[30:], matrix(FRAME)[30:, :width]).fit() for width in (2, 4))
    found = compared(frame, "amount ~ x", "amount ~ x + g")
    # R counts sigma as a parameter, and statsmodels does not.
    assert [model.aic for model in found.models] == pytest.approx([small.aic + 2, large.aic + 2])
    assert found.models[1].test.p == pytest.approx(large.compare_f_test(small)[1])
    assert found.verdict.startswith("Model 2 (amount ~ x + g) should predict best")


def test_models_that_do_not_nest_have_no_test():
    assert [model.test for model in compared(FRAME, "event ~ x", "event ~ g").models] == [None, None]


def test_a_logged_outcome_is_put_on_the_same_scale():
    logged = sm.OLS(np.log(FRAME.positive), matrix(FRAME)).fit()
    found = compared(FRAME, "positive ~ x + g", "log(positive) ~ x + g").models[1]
    assert found.log_likelihood == pytest.approx(logged.llf - np.log(FRAME.positive).sum())


def test_different_outcomes_are_refused():
    with pytest.raises(UsageError, match="same predicted column"):
        compared(FRAME, "amount ~ x", "wild ~ x")


def test_a_curve_goes_into_every_model_unless_it_is_the_question():
    frame = simulated().assign(y=lambda rows: rows.amount + (rows.z - 3) ** 2)
    spec = Spec(formula="y ~ 1")
    repaired = compare(frame, spec, ["y ~ z", "y ~ z + x"]).models
    asked = compare(frame, replace(spec, se="model"), ["y ~ curve(z)", "y ~ curve(z) + x"]).models
    assert [each.aic for each in repaired] == pytest.approx([each.aic for each in asked])
    assert [each.parameters for each in compare(frame, spec, ["y ~ z", "y ~ curve(z)"]).models] == [3, 5]


def test_groups_that_are_the_question_are_left_as_written():
    rng = np.random.default_rng(1)
    person, day = np.divmod(np.arange(120), 6)
    y = rng.normal(0, 2, 20)[person] + rng.normal(1, 1, 20)[person] * day + rng.normal(size=120)
    frame = pd.DataFrame({"y": y, "day": day + 0.5, "person": person})
    formulas = ["y ~ day + (1 | person)", "y ~ day + (day | person)"]
    found = compare(frame, Spec(formula=formulas[0]), formulas)
    expected = [
        sm.MixedLM.from_formula("y ~ day", frame, re_formula=terms, groups="person").fit(reml=False).llf
        for terms in ("1", "day")
    ]
    assert [each.log_likelihood for each in found.models] == pytest.approx(expected, abs=0.01)
    assert found.verdict.startswith("Model 2")


def test_a_model_with_groups_does_not_nest_in_one_without():
    frame = FRAME.assign(site=FRAME.index % 20)
    assert compared(frame, "amount ~ x + (1 | site)", "amount ~ x + z").models[1].test is None


def test_the_verdict_covers_a_model_that_no_test_reaches():
    formulas = ["amount ~ 1", "amount ~ z", "amount ~ x + g"]
    found = compare(FRAME, Spec(formula=formulas[0], se="robust"), formulas[::-1])
    assert found.verdict.startswith("Model 1 (amount ~ x + g) should predict best")


DOSES = pd.DataFrame({"dose": np.repeat([1, 2, 4, 8], 3), "y": [2, 4, 3, 7, 9, 6, 12, 10, 15, 13, 11, 16]})


@pytest.mark.parametrize(
    ("line", "pdf", "statistic"),
    [("dose", "normal", 6.24855), ("log(dose)", "normal", 1.45), ("dose", "poisson", 9.7008753)],
)
def test_a_line_is_tested_against_its_levels_for_lack_of_fit(line, pdf, statistic):
    """The statistics are those of R's anova."""
    formulas = [f"y ~ {line}", "y ~ factor(dose)"]
    for order in (formulas, formulas[::-1]):
        test = compared(DOSES, *order, pdf=pdf).models[1].test
        assert (test.term, test.df, test.statistic) == ("factor(dose)", 2, pytest.approx(statistic, rel=1e-5))


def test_levels_do_not_hold_a_model_with_another_predictor():
    frame = DOSES.assign(age=np.arange(12) % 5 + 0.5)
    assert compared(frame, "y ~ dose + age", "y ~ factor(dose)").models[1].test is None


def test_what_sets_were_matched_on_adds_no_degree_of_freedom():
    """R's clogit gives the statistic, with one coefficient against three."""
    row = np.arange(120)
    sets = row // 3 + 1
    is_case = row % 3 == sets**2 // 3 % 3
    frame = pd.DataFrame(
        {"set": sets, "x": row * 7 % 11, "band": np.array(list("abc"))[sets % 3], "y": is_case}
    )
    test = compared(frame, "y ~ x", "y ~ x * band", matched="set").models[1].test
    assert (test.df, test.statistic) == (2, pytest.approx(1.6009723, rel=1e-3))
