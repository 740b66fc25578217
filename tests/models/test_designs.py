"""Two-part pdfs, matched sets, surveys and imputation, against closed forms and independent fits."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy import stats
from scipy.special import expit
from statsmodels.discrete.conditional_models import ConditionalLogit
from tables import (
    assert_exact_derivatives,
    check,
    coefficient,
    link_scale,
    model_for,
    near_the_start,
    simulated,
)

from glmconsult import ConsultError, Spec, UsageError, consult, what_if
from glmconsult.combinations import FEATURES, refusal
from glmconsult.fitting.imputation import imputations

RANDOM = np.random.default_rng(5)
BASE = simulated(360)
FRAME = BASE.assign(
    spent=BASE.positive * (BASE.event == "yes"),
    trips=BASE.claims * (BASE.event == "yes"),
    pair=np.arange(360) // 4,
    layer=np.arange(360) // 40,
    patchy=BASE.z.mask(RANDOM.uniform(size=360) < 0.2),
    n=np.resize([1, 2], 360),
)
TWO_PARTS = [
    {"predicted": "trips", "zeros": "hurdle", "pdf": "poisson"},
    {"predicted": "trips", "zeros": "hurdle", "pdf": "negative-binomial", "exposure": "years"},
    {"predicted": "trips", "zeros": "inflated", "pdf": "poisson", "exposure": "years"},
    {"predicted": "trips", "zeros": "inflated", "pdf": "negative-binomial"},
    {"predicted": "spent", "zeros": "hurdle"},
]


@pytest.mark.parametrize("options", TWO_PARTS)
def test_two_part_derivatives_and_moments(options):
    model = model_for(FRAME, predictors=["x", "g"], **options)
    params = near_the_start(model)
    assert_exact_derivatives(model, params)
    eta, shape = np.array([[0.4], [0.3]]), model.split(params)[1]
    distribution = model.pdf.distribution(model.rows[:1], eta, shape)
    values = distribution.ppf((np.arange(200_000) + 0.5) / 200_000)
    moments = [values.mean(), values.var(), stats.skew(values), stats.kurtosis(values)]
    assert np.ravel(distribution.stats("mvsk")) == pytest.approx(moments, rel=0.03)
    observed = [values.mean(), (values > 0).mean(), values[values > 0].mean()]
    assert model.mean(eta, shape).ravel() == pytest.approx(observed, rel=1e-3)


@pytest.mark.parametrize(
    "options", [each for each in TWO_PARTS if "exposure" not in each and each["zeros"] == "hurdle"]
)
def test_a_hurdle_on_one_factor_gives_each_levels_observed_parts(options):
    report, y = consult(FRAME, predictors=["g"], **options), FRAME[options["predicted"]]
    observed = {None: y, "any": y > 0, "amount": y.where(y > 0)}
    assert len(report.levels) == 9
    for level in report.levels:
        assert level.estimate == pytest.approx(observed[level.part][FRAME.g == level.level].mean())


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"predicted": "positive", "zeros": "hurdle"}, "never zero"),
        ({"predicted": "amount", "zeros": "hurdle"}, "from zero up"),
        ({"predicted": "spent", "zeros": "inflated"}, "does not suit"),
        ({"predicted": "amount", "case_control": True}, "need logistic regression"),
        ({"predicted": "event", "matched": "x"}, "both a case and a control"),
        ({"predicted": "event", "strata": "layer", "weights": "patchy"}, "is missing in row"),
        ({"predicted": "event", "strata": "layer", "weights": "amount"}, "cannot be negative"),
        ({"predicted": "event", "strata": "pair", "cluster": "pair"}, "one sampling unit"),
        (
            {"predicted": "event", "predictors": ["patchy"], "where": ["patchy is missing"], "impute": 3},
            "no value",
        ),
    ],
)
def test_bad_input_gets_a_plain_message(options, message):
    with pytest.raises(ConsultError, match=message):
        consult(FRAME, **{"predictors": ["g"], **options})


@pytest.mark.parametrize(("predicted", "name"), [("trips", "excess zeros"), ("spent", "many zeros")])
def test_many_zeros_are_offered_a_hurdle(predicted, name):
    assert check(consult(FRAME, predicted=predicted, predictors=["g"]), name).spec.zeros == "hurdle"


@pytest.mark.filterwarnings("ignore:Dropped .* groups")
def test_sets_with_any_number_of_cases():
    report = consult(FRAME, formula="event ~ x + z", matched="pair")
    expected = ConditionalLogit((FRAME.event == "yes") * 1, FRAME[["x", "z"]], groups=FRAME.pair).fit(
        method="newton"
    )
    assert link_scale(report) == pytest.approx(list(expected.params), rel=1e-6)
    assert link_scale(report, "se") == pytest.approx(list(expected.bse), rel=1e-4)
    one_sided = FRAME.groupby("pair").event.transform("nunique") == 1
    assert report.data.dropped[0].rows == one_sided.sum()


@pytest.mark.parametrize("options", [{}, {"group": "pair"}])
def test_pairs_with_one_case_are_recognised_and_give_mcnemars_ratio(options):
    exposed = np.repeat([[1, 0], [0, 1], [1, 1], [0, 0]], [21, 7, 9, 13], axis=0).ravel()
    frame = pd.DataFrame({"pair": np.arange(100) // 2, "ill": [1, 0] * 50, "x": exposed})
    report = consult(frame, formula="ill ~ x", **options)
    found = coefficient(report, "x[1]")
    assert (found.response_scale.estimate, found.link_scale.se) == pytest.approx((3, np.sqrt(1 / 21 + 1 / 7)))
    assert report.spec.matched == "pair"


def test_what_a_set_was_matched_on_is_left_out():
    report = consult(FRAME, formula="event ~ x + layer", matched="pair", scales={"layer": "metric"})
    assert "does not vary within the matched sets" in check(report, "not estimable").finding


def test_a_domain_keeps_the_design():
    options = {"weights": "z", "strata": "layer", "cluster": "unit", "where": ["x > 1"]}
    frame = FRAME.assign(unit=FRAME.pair % 10)
    found = coefficient(consult(frame, predicted="amount", **options), "Intercept").link_scale
    weight = frame.z * (frame.x > 1)
    mean = np.average(frame.amount, weights=weight)
    totals = (weight * (frame.amount - mean) / weight.sum()).groupby([frame.layer, frame.unit]).sum()
    assert (found.estimate, found.se**2) == pytest.approx((mean, (10 * totals.groupby("layer").var()).sum()))


def test_a_stratum_with_one_unit_has_a_stated_rule():
    frame = FRAME.assign(unit=np.where(FRAME.layer == 0, 0, FRAME.pair))
    report = consult(frame, formula="amount ~ x", strata="layer", cluster="unit")
    assert any("only one sampling unit" in note for note in report.data.notes)
    assert report.tests[0].df_residual == 81 - 9


def test_rubins_rules_with_barnard_and_rubins_degrees_of_freedom():
    options = {"formula": "amount ~ x + patchy", "impute": 6, "se": "model"}
    tables = imputations(model_for(FRAME, **options))
    fits = [sm.OLS(FRAME.amount, sm.add_constant(pd.DataFrame(each.rows.columns))).fit() for each in tables]
    estimates = np.array([fit.params["patchy"] for fit in fits])
    within, between = np.mean([fit.bse["patchy"] ** 2 for fit in fits]), 7 / 6 * estimates.var(ddof=1)
    lost = between / (within + between)
    df = 1 / (lost**2 / 5 + 360 / (358 * 357 * (1 - lost)))
    report = consult(FRAME, **options)
    found = coefficient(report, "patchy").link_scale
    assert (found.estimate, found.se**2) == pytest.approx((estimates.mean(), within + between))
    assert (report.tests[1].df_residual, report.tests[1].p) == pytest.approx((df, found.p))
    assert found.missing_information == pytest.approx(
        (between / within + 2 / (df + 3)) / (between / within + 1)
    )
    assert link_scale(consult(FRAME, **options)) == link_scale(report)


@pytest.mark.parametrize(
    "formula", ["amount ~ x * g", "event ~ x + g", "amount ~ x + grade", "visits ~ x + choice"]
)
def test_imputation_recovers_what_loss_by_the_outcome_hides(formula):
    whole = simulated(4000, seed=2)
    predicted, name = formula.split()[0], formula.split()[-1]
    y = whole[predicted] == "yes" if predicted == "event" else whole[predicted] > whole[predicted].median()
    chance = np.where(y & (whole.x > 0), 0.75, 0.1)
    holed = whole.assign(**{name: whole[name].mask(np.random.default_rng(0).uniform(size=4000) < chance)})
    truth, dropped, imputed = (
        consult(frame, formula=formula, se="model", detail="brief", impute=count)
        for frame, count in ((whole, None), (holed, None), (holed, 10))
    )
    errors = [
        np.abs(np.subtract(link_scale(each), link_scale(truth))) / link_scale(each, "se")
        for each in (dropped, imputed)
    ]
    assert errors[1].max() < 2 < errors[0].max()
    assert check(dropped, "missing values").spec.impute


@pytest.mark.parametrize(
    ("formula", "name", "truth"),
    [
        ("logged ~ log(dose)", "log(dose)", 1),
        ("crossed ~ x * w", "x:w", 1),
        ("squared ~ x + x^2", "x^2", 1),
        ("uneven ~ x * arm", "x:arm[1]", 0),
    ],
)
def test_imputation_keeps_the_shape_that_the_model_gives_a_column(formula, name, truth):
    random, arm = np.random.default_rng(0), np.arange(2000) % 2
    x, w, noise = random.normal(size=(3, 2000))
    holed = np.where(random.uniform(size=2000) < 0.35, np.nan, x)
    frame = pd.DataFrame({"x": holed, "dose": np.exp(2 * holed), "w": w, "arm": arm}).assign(
        logged=2 * x + noise,
        crossed=x + x * w + noise,
        squared=x**2 + noise / 2,
        uneven=x + noise * (0.5 + 1.5 * arm),
    )
    found = coefficient(consult(frame, formula=formula, impute=5, detail="brief"), name).link_scale
    assert abs(found.estimate - truth) < 2.5 * found.se < (0.1 if truth else 0.25)


@pytest.mark.parametrize("role", ["exposure", "trials"])
def test_imputation_keeps_a_slope_where_rows_differ_in_size(role):
    random = np.random.default_rng(0)
    x, size = random.normal(size=3000), np.ceil(random.lognormal(1, 1.3, 3000)).astype(int)
    y = random.poisson(size * np.exp(x / 2)) if role == "exposure" else random.binomial(size, expit(x / 2))
    frame = pd.DataFrame({"y": y, "x": np.where(random.uniform(size=3000) < 0.4, np.nan, x), "size": size})
    report = consult(
        frame, formula="y ~ x", scales={"y": "count"}, impute=5, detail="brief", **{role: "size"}
    )
    assert coefficient(report, "x").link_scale.estimate == pytest.approx(0.5, abs=0.03)


def test_imputation_keeps_the_slope_within_pairs():
    random, pair = np.random.default_rng(0), np.repeat(range(5000), 2)
    x = random.normal(size=10_000) + 1.5 * random.normal(size=5000)[pair]
    y = x + random.normal(size=10_000) + random.normal(size=5000)[pair]
    frame = pd.DataFrame({"y": y, "x": np.where(random.random(10_000) < 0.5, np.nan, x), "pair": pair})
    report = consult(frame, formula="y ~ x + (1 | pair)", impute=5, detail="brief")
    assert report.coefficients[1].link_scale.estimate == pytest.approx(1, abs=0.025)
    assert not report.estimation.repairs


def test_a_trait_of_a_group_is_imputed_once_for_the_group():
    age = FRAME.groupby("pair").z.transform("first")
    frame = FRAME.assign(age=age.mask((FRAME.pair % 5 == 0) | (FRAME.index % 7 == 0)))
    for sample in imputations(model_for(frame, formula="amount ~ x + age + (1 | pair)", impute=2)):
        filled = pd.Series(sample.rows.columns["age"], sample.rows.position).sort_index()
        assert filled.groupby(FRAME.pair).nunique().max() == 1
        assert filled[FRAME.pair % 5 > 0].equals(age[FRAME.pair % 5 > 0])


OPTIONS = {
    "--trials": {"trials": "tries"},
    "--exposure": {"exposure": "years"},
    "--frequency": {"frequency": "n"},
    "--weights": {"weights": "years"},
    "--cluster": {"cluster": "pair"},
    "--strata": {"strata": "layer"},
    "--group": {"group": "layer"},
    "--curve": {"curve": ["x"]},
    "--zeros": {"zeros": "hurdle"},
    "--case-control": {"case_control": True},
    "--matched": {"matched": "pair"},
    "--impute": {"impute": 2},
    "--method firth": {"method": "firth"},
    "--method bayes": {"method": "bayes"},
    "--null": {"null": 0.5},
    "--se model": {"se": "model"},
    "--se robust": {"se": "robust"},
}


@pytest.mark.parametrize(
    "pair",
    [pair for pair in combinations(FEATURES, 2) if len({*OPTIONS[pair[0]], *OPTIONS[pair[1]]}) > 1],
    ids=" ".join,
)
def test_every_pair_of_features_works_or_is_refused_by_name(pair, monkeypatch):
    options = OPTIONS[pair[0]] | OPTIONS[pair[1]]
    if "--method bayes" in pair:
        pytest.importorskip("nutpie")
        monkeypatch.setattr("glmconsult.fitting.bayes.sampler.DRAWS", 50)
    predicted = (
        "hits" if "trials" in options else "trips" if {"zeros", "exposure"} & set(options) else "event"
    )
    predictors = [] if "null" in options else ["x", "patchy"]
    if refusal(Spec(predicted=predicted), *pair):
        with pytest.raises(UsageError) as error:
            consult(FRAME, predicted=predicted, predictors=predictors, **options)
        assert all(name in error.value.problem for name in pair)
    else:
        report = consult(FRAME, predicted=predicted, predictors=predictors, **options)
        found = coefficient(report, "x" if predictors else "Intercept").link_scale
        assert found.low < found.estimate < found.high


def test_labels_that_imply_case_control_give_no_predictions():
    frame = pd.DataFrame({"y": ["case", "control", "control"] * 10, "x": np.arange(30) % 7})
    with pytest.raises(UsageError, match="no predictions"):
        what_if(frame, Spec(formula="y ~ x"), {"x": ["3"]})
