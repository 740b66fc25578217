from dataclasses import replace

import numpy as np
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
