import numpy as np
import pytest
import statsmodels.api as sm
from tables import link_scale, simulated

from glmconsult import UsageError, consult

FRAME = simulated(80)


def names(**options):
    return [each.name for each in consult(FRAME, detail="brief", **options).coefficients][1:]


@pytest.mark.parametrize(
    ("right", "expected"),
    [
        ("x * g", ["x", "g[B]", "g[C]", "x:g[B]", "x:g[C]"]),
        ("g + x + x:g", ["g[B]", "g[C]", "x", "g[B]:x", "g[C]:x"]),
        ("x + x^2 + log(z)", ["x", "x^2", "log(z)"]),
        ("x + I(x**2)", ["x", "x^2"]),
        ("(x + z + years)^2 - z:years", ["x", "z", "years", "x:z", "x:years"]),
        ("1", []),
    ],
)
def test_terms(right, expected):
    assert names(formula=f"amount ~ {right}") == expected


def test_an_interaction_brings_its_margins():
    assert names(predicted="amount", interactions=[("x", "z")]) == ["x", "z", "x:z"]


@pytest.mark.parametrize("right", ["x + x^2 + x^3 + log(z)", "x^2 + x:log(z)"])
def test_centred_columns_are_turned_back_into_the_users(right):
    x, log_z = FRAME.x + 3, np.log(FRAME.z)
    columns = [x, x**2, x**3, log_z] if "x^3" in right else [x**2, x * log_z]
    expected = sm.OLS(FRAME.amount.to_numpy(), sm.add_constant(np.column_stack(columns))).fit()
    report = consult(FRAME.assign(x=x), formula=f"amount ~ {right}", se="model")
    assert link_scale(report) == pytest.approx(expected.params)
    assert link_scale(report, "se") == pytest.approx(expected.bse)


def test_centring_is_subtraction():
    moved = consult(FRAME, formula="amount ~ x * z", centers={"z": 3.0, "x": None})
    expected = consult(FRAME.assign(z=FRAME.z - 3, x=FRAME.x - FRAME.x.mean()), formula="amount ~ x * z")
    assert link_scale(moved) == pytest.approx(link_scale(expected))


@pytest.mark.parametrize(
    "name", ["pre-post", "weight [kg]", "2023", "Intercept", "a:b", "C", "1", "v0", "I(x)"]
)
def test_a_columns_name_is_data(name):
    frame, expected = FRAME.rename(columns={"x": name}), link_scale(consult(FRAME, formula="amount ~ x"))
    assert link_scale(consult(frame, predicted="amount", predictors=[name])) == expected
    assert link_scale(consult(frame, formula=f"amount ~ `{name}`")) == expected


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("amount ~ __import__('os')", "no function"),
        ("amount ~ I(x + z)", "arithmetic"),
        ("amount ~ x + (1 | g)", "--group"),
        ("amount ~ 0 + g", "without an intercept"),
        ("amount ~ x:g", "needs x beside it"),
        ("amount ~ C(g)", "--scale g=nominal"),
        ("amount ~ x +", "cannot be read"),
        ("amount", "cannot be read"),
        ("amount + z ~ x", "one column"),
        ("amount ~ yeers", "Did you mean 'years'"),
    ],
)
def test_what_a_formula_refuses(formula, message):
    with pytest.raises(UsageError, match=message):
        consult(FRAME, formula=formula)
