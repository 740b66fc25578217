import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from tables import link_scale, simulated

from glmconsult import Spec, UsageError, consult
from glmconsult.data.read import frame_table
from glmconsult.design.formula_text import formula_text
from glmconsult.design.request import resolved, resolved_together
from glmconsult.design.terms import Atom, GroupTerm, Term

FRAME = simulated(80)


def request_of(frame=FRAME, **options):
    return resolved(frame_table(frame), Spec(**options))


def names(**options):
    return [each.name for each in consult(FRAME, detail="brief", as_asked=True, **options).coefficients][1:]


@pytest.mark.parametrize(
    ("right", "expected"),
    [
        ("x * g", ["x", "g[B]", "g[C]", "x:g[B]", "x:g[C]"]),
        ("g + x + x:g", ["g[B]", "g[C]", "x", "g[B]:x", "g[C]:x"]),
        ("x + x^2 + log(z)", ["x", "x^2", "log(z)"]),
        ("x + I(x**2)", ["x", "x^2"]),
        ("(x + z + years)^2 - z:years", ["x", "z", "years", "x:z", "x:years"]),
        ("1", []),
        ("poly(x, 2) + log(z+1)", ["x", "x^2", "log(z + 1)"]),
        ("I(z/years) + I(x>0) + abs(x-z)", ["z / years", "x > 0[yes]", "abs(x - z)"]),
        ("factor(tries > 5) - 0", ["tries > 5[yes]"]),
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
        ("amount ~ x - z", r"I\(a - b\)"),
        ("amount ~ x / z", r"I\(a / b\)"),
        ("amount ~ 2 * x", "no column '2'"),
        ("amount ~ .", "Name each predictor"),
        ("amount ~ x ~ z", "cannot be read"),
        ("amount ~ x | g", "needs brackets"),
        ("amount ~ x + (x || g)", "uncorrelated"),
        ("amount ~ x + (0 + x | g)", "without its intercept"),
        ("amount ~ x + (x - 1 | g)", "without its intercept"),
        ("amount ~ z + (x | g)", "no overall one"),
        ("amount ~ x + z + (x | g) + (z | g)", "names a group twice"),
        ("amount ~ g + (1 | g)", "both the --group and a predictor"),
        ("amount ~ x * (1 | g)", "multiplies"),
        ("amount ~ curve(x, 8)", "3 to 7 knots"),
        ("amount ~ curve(x) + x^2", "has a curve"),
        ("amount ~ curve(x) - x", "has a curve"),
        ("amount ~ ns(x, 4)", r"curve\(x, 5\)"),
        ("amount ~ scale(x)", "--center"),
        ("visits ~ x + offset(log(years))", "--exposure"),
        ("cbind(hits, tries - hits) ~ x", "--trials"),
        ("amount ~ z + I(1 / z)", "neither can change alone"),
        ("amount ~ I(x - mean(x))", "--center"),
        ("amount ~ tries + factor(tries)", "one scale"),
        ("amount ~ I(2 + 3)", "same in every row"),
        ("amount ~ " + "(" * 500 + "x", "too many brackets"),
        ("amount ~ 0 + g", "without an intercept"),
        ("amount ~ x:g", "needs x beside it"),
        ("amount ~ x +", "cannot be read"),
        ("amount", "cannot be read"),
        ("amount ~ yeers", "Did you mean 'years'"),
    ],
)
def test_what_a_formula_refuses(formula, message):
    with pytest.raises(UsageError, match=message):
        consult(FRAME, formula=formula)


def test_arithmetic_is_fitted_as_the_columns_that_it_makes():
    report = consult(FRAME, formula="amount - x ~ log(z + 1) + I(years / tries)", se="model")
    design = sm.add_constant(np.column_stack([np.log(FRAME.z + 1), FRAME.years / FRAME.tries]))
    assert link_scale(report) == pytest.approx(
        sm.OLS((FRAME.amount - FRAME.x).to_numpy(), design).fit().params
    )


def test_an_outermost_log_stays_a_log():
    formula = request_of(formula="log(visits + 1) ~ log2(z / years)").formula
    assert (formula.predicted, *formula.atoms) == (Atom("visits + 1", "log"), Atom("z / years", "log2"))


def test_factor_declares_a_scale():
    assert names(formula="amount ~ factor(tries)")[:2] == ["tries[4]", "tries[5]"]


def test_a_curve_is_its_line_and_its_bends():
    x, bends, g = Atom("z", "log"), Atom("z", "log", knots=5), Atom("g")
    expected = [(x,), (bends,), (g,), (x, g), (bends, g)]
    assert request_of(formula="amount ~ curve(log(z), 5) * g").formula.terms == tuple(map(Term, expected))


def test_a_column_can_be_a_predictor_and_part_of_a_group():
    groups = request_of(formula="amount ~ choice + (1 | g/choice)").formula.groups
    assert groups == (GroupTerm(("g",)), GroupTerm(("g", "choice")))


@pytest.mark.parametrize(
    ("options", "right"),
    [
        ({"predictors": ["x"], "focus": ["G"]}, "g + x"),
        ({"predictors": ["x", "g"], "focus": ["g"]}, "x + g"),
        ({"predictors": ["x"], "interactions": [("x", "g")], "focus": ["g"]}, "g * x"),
        ({"curve": ["x"]}, "curve(x)"),
        ({"interactions": [("x", "g")], "curve": ["x"]}, "curve(x) * g"),
        ({"group": "g/choice"}, "(1 | g) + (1 | g:choice)"),
        ({"group": ["g", "choice:grade"]}, "(1 | g) + (1 | choice:grade)"),
        ({"group": "g", "slope": ["x:g", "z:g"]}, "x + z + (1 + x + z | g)"),
        ({"slope": ["x:g:choice"]}, "x + (x | g:choice)"),
    ],
)
def test_options_say_what_a_formula_can(options, right):
    assert (
        request_of(predicted="amount", **options).formula == request_of(formula=f"amount ~ {right}").formula
    )


@pytest.mark.parametrize(
    "text",
    [
        "amount ~ 1",
        "log(positive) ~ x + x^2 + log(z)^2 + g + x:g",
        "amount - x ~ log(z + 1) + I(years / (tries - 1))^2 + I(g = B) + I(choice not in (bus, car))",
        "sqrt(positive) ~ curve(x) + curve(log(z + 1), 3) + g + curve(x):g",
        "amount ~ x + z + curve(x)",
        "amount ~ x + z + x:z + (x + z + x:z | g) + (1 | g:choice)",
        "`pre-post` ~ `a``b` + (1 | `my site`)",
    ],
)
def test_a_formula_is_written_back_as_it_was(text):
    frame = FRAME.assign(**{"pre-post": FRAME.x, "a`b": FRAME.z, "my site": FRAME.g})
    request = request_of(frame, formula=text)
    written = formula_text(request.formula, request.table)
    assert request_of(frame, formula=written).formula == request.formula
    assert written == text.replace("= B", '= "B"').replace("bus, car", '"bus", "car"')


def test_resolving_twice_changes_nothing():
    once = request_of(formula="d ~ log(z + 1)", compute=["d = amount - x"], curve=["x"], slope=["x:g"])
    twice = resolved(once.table, once.spec)
    assert (twice.spec, twice.formula, twice.table.names) == (once.spec, once.formula, once.table.names)


def test_formulas_for_one_comparison_share_their_columns():
    texts = ["amount ~ log(z+1)", "amount ~ log(z + 1) + x"]
    small, large = resolved_together(frame_table(FRAME), Spec("amount", steps={"x": 2}), texts)
    assert small.table is large.table
    assert set(small.formula.terms) < set(large.formula.terms)


def test_too_many_terms_are_refused_before_they_are_made():
    frame = pd.DataFrame({name: [1.5, 2.5] for name in ["y", *(f"v{n}" for n in range(40))]})
    with pytest.raises(UsageError, match="too many terms"):
        request_of(frame, formula="y ~ " + "*".join(f"(v{n}+v{n + 1})" for n in range(0, 40, 2)))


def test_a_number_that_is_also_a_column_is_not_guessed_at():
    frame = FRAME.rename(columns={"x": "2023", "z": "2024"})
    assert request_of(frame, formula="2024 ~ 2023").formula.predictors == ("2023",)
    with pytest.raises(UsageError, match="both a number and a column"):
        request_of(frame, formula="2024 - 2023 ~ g")
