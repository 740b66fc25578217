import numpy as np
import pandas as pd
import pyreadstat
import pytest
import statsmodels.api as sm
from grouped import people, spreads, uneven
from scipy import stats
from tables import OUTCOMES, link_scale, matrix, simulated

from glmconsult import Spec, UsageError, consult
from glmconsult.data.read import read_table
from glmconsult.predict import predict_rows
from glmconsult.what_if import what_if

FRAME, NEW = simulated(), simulated(400, seed=1)
SPEC = Spec(formula="amount ~ x + g", se="model")


def test_normal_intervals_are_the_textbooks():
    expected = sm.OLS(FRAME.amount, matrix(FRAME)).fit().get_prediction(matrix(NEW)).summary_frame()
    found = pd.DataFrame(predict_rows(FRAME, SPEC, NEW).columns).drop(columns="extrapolated")
    assert found.to_numpy() == pytest.approx(expected.drop(columns="mean_se").to_numpy())


def test_a_count_is_predicted_for_its_own_exposure():
    fit = sm.GLM(FRAME.visits, matrix(FRAME), sm.families.Poisson(), exposure=FRAME.years).fit()
    expected = fit.get_prediction(matrix(NEW), exposure=NEW.years.to_numpy()).summary_frame()
    found = predict_rows(FRAME, Spec(formula="visits ~ x + g", exposure="years", se="model"), NEW).columns
    assert found["predicted_low"] == pytest.approx(expected.mean_ci_lower.to_numpy(), rel=1e-5)


@pytest.mark.parametrize("name", ["student-t", "gamma", "beta", "binomial", "poisson", "negative binomial"])
def test_prediction_intervals_hold_most_new_values(name):
    found = predict_rows(FRAME, Spec(predictors=["x", "g"], **OUTCOMES[name]), NEW).columns
    y = NEW[OUTCOMES[name]["predicted"]]
    assert 0.91 < ((found["prediction_low"] <= y) & (y <= found["prediction_high"])).mean() < 0.999


@pytest.mark.parametrize("name", ["softmax", "ordered logit"])
def test_a_row_and_a_what_if_agree(name):
    spec = Spec(predictors=["x", "g"], **OUTCOMES[name])
    row = predict_rows(FRAME, spec, pd.DataFrame({"x": [0.5], "g": ["b"]})).columns
    for each in what_if(FRAME, spec, {"x": ["0.5"], "g": ["B"]}).predictions:
        found = [row[f"probability[{each.outcome}]{end}"][0] for end in ("", "_low", "_high")]
        assert found == pytest.approx([each.estimate, each.low, each.high], rel=1e-5)


def test_a_what_if_can_set_the_exposure():
    fit = sm.GLM(FRAME.visits, matrix(FRAME), sm.families.Poisson(), exposure=FRAME.years).fit()
    spec = Spec(formula="visits ~ x + g", exposure="years")
    (found,) = what_if(FRAME, spec, {"x": ["0"], "g": ["A"], "years": ["10"]}).predictions
    assert found.estimate == pytest.approx(10 * np.exp(fit.params.iloc[0]))
    assert found.prediction_low < found.low < found.high < found.prediction_high


def test_a_wrong_spread_gives_no_prediction_interval():
    found = predict_rows(FRAME, Spec(formula="claims ~ x", scales={"claims": "count"}), NEW)
    assert "prediction_low" not in found.columns
    assert any("no prediction interval" in note for note in found.notes)


def test_missing_and_far_values_are_flagged():
    found = predict_rows(FRAME, SPEC, pd.DataFrame({"x": [0, None, 50], "g": list("ABC")})).columns
    assert list(np.isnan(found["predicted"])) == [False, True, False]
    assert list(found["extrapolated"]) == ["", "", "x"]
    assert "outside the data" in what_if(FRAME, SPEC, {"x": ["50"]}).meanings[0]


def test_an_unseen_level_gets_a_blank_and_a_reason():
    found = predict_rows(FRAME, SPEC, pd.DataFrame({"x": [0, 1, None], "g": ["A", "D", "A"]})).columns
    assert list(np.isnan(found["predicted"])) == [False, True, True]
    assert list(found["reason"]) == ["", "g = D is not among the fitted levels", "x is missing"]
    with pytest.raises(UsageError, match="any of A,B,C"):
        what_if(FRAME, SPEC, {"g": ["D"]})


def test_new_rows_follow_a_merge():
    spec = Spec(formula="amount ~ g", merges={"g": {"rest": ["B", "C"]}})
    found = predict_rows(FRAME, spec, pd.DataFrame({"g": ["C", "rest"]})).columns["predicted"]
    assert found == pytest.approx([FRAME.amount[FRAME.g != "A"].mean()] * 2)


def test_residuals_keep_their_rows():
    frame = FRAME.assign(x=FRAME.x.mask(FRAME.index == 7), site=FRAME.index % 9)
    expected = sm.OLS(frame.amount, matrix(frame), missing="drop").fit().resid.reindex(frame.index)
    found = predict_rows(frame, Spec(formula="amount ~ x + g", cluster="site")).columns
    assert found["residual"] == pytest.approx(expected.to_numpy(), nan_ok=True)


def test_known_groups_get_their_own_estimates_as_in_lme4():
    new = pd.DataFrame({"x": 0.5, "arm": "drug", "person": [3, 3, 99], "item": [2, 99, 99]})
    found = predict_rows(
        uneven(), Spec(formula="y ~ x + arm + (x | person) + (1 | item)", se="model"), new
    ).columns
    assert found["predicted"] == pytest.approx([-0.3295757, 0.3933240, 0.0863482], abs=1e-4)
    assert list(found["new_group"]) == ["", "item", "person, item"]
    assert (np.diff(found["prediction_high"] - found["prediction_low"]) > 0).all()


def test_a_known_groups_interval_follows_hendersons_equations():
    frame, spec = people(), Spec(formula="y ~ x", group="person", se="model")
    sigma, sd = spreads(consult(frame, spec)).values()
    columns = np.column_stack([np.ones(len(frame)), frame.x, pd.get_dummies(frame.person)]).astype(float)
    inverse = np.linalg.inv(columns.T @ columns / sigma**2 + np.diag([0, 0, *[sd**-2] * 20]))
    found = predict_rows(frame, spec, frame[:1]).columns
    half = stats.t.ppf(0.975, 19) * np.sqrt(columns[0] @ inverse @ columns[0])
    assert found["predicted_high"] - found["predicted"] == pytest.approx([half], rel=1e-3)
    (asked,) = what_if(frame, spec, {"x": ["-1"], "person": ["0"]}).predictions
    assert asked.high == pytest.approx(found["predicted_high"][0])


def test_a_new_groups_mean_is_averaged_over_groups():
    frame, spec = people(), Spec(formula="visits ~ 1", group="person", pdf="poisson", se="model")
    report = consult(frame, spec)
    expected = np.exp(link_scale(report)[0] + spreads(report)["sd(person)"] ** 2 / 2)
    found = predict_rows(frame, spec, pd.DataFrame({"person": [99, 0]})).columns["predicted"]
    assert found == pytest.approx([expected, predict_rows(frame, spec).columns["fitted"][0]])
    assert what_if(frame, spec, {}).predictions[0].estimate == pytest.approx(expected)


def test_a_known_group_keeps_the_mean_that_a_repair_added():
    frame = people(60, 4).assign(x=lambda f: f.x + f.groupby("person").y.transform("mean"))
    spec = Spec(formula="y ~ x", group="person")
    found = predict_rows(frame, spec, frame[:3])
    assert any("group means are added" in note for note in found.notes)
    assert found.columns["predicted"] == pytest.approx(predict_rows(frame, spec).columns["fitted"][:3])


def test_a_hurdle_predicts_each_part():
    spec, own = (
        Spec(formula="claims ~ g", scales={"claims": "count"}, zeros="hurdle"),
        FRAME.claims[FRAME.g == "B"],
    )
    found = predict_rows(FRAME, spec, pd.DataFrame({"g": ["B"]})).columns
    expected = [own.mean(), (own > 0).mean(), own[own > 0].mean()]
    assert [found[name][0] for name in ("predicted", "probability_any", "amount_if_any")] == pytest.approx(
        expected
    )
    assert [each.estimate for each in what_if(FRAME, spec, {"g": ["B"]}).predictions] == pytest.approx(
        expected
    )


def test_a_curve_and_a_computed_column_are_made_afresh_for_new_rows():
    spec = Spec(formula="amount ~ curve(x) + log(years + 1)")
    fitted, row = predict_rows(FRAME, spec).columns["fitted"], FRAME.iloc[0]
    assert predict_rows(FRAME, spec, FRAME[:5]).columns["predicted"] == pytest.approx(fitted[:5])
    assert what_if(FRAME, spec, {"x": [row.x], "years": [row.years]}).predictions[
        0
    ].estimate == pytest.approx(fitted[0])


def test_cases_and_controls_give_no_probabilities():
    with pytest.raises(UsageError, match="Cases and controls"):
        what_if(people(), Spec(formula="event ~ x", case_control=True), {"x": ["0"]})


def test_one_value_stands_for_a_list():
    fit = sm.OLS(FRAME.amount, matrix(FRAME)).fit()
    for value in ("0.25", 0.25):
        (found,) = what_if(FRAME, SPEC, {"x": value, "g": "a"}).predictions
        assert found.estimate == pytest.approx(fit.predict([[1, 0.25, 0, 0]])[0])


def test_a_number_names_its_level():
    frame = pd.DataFrame({"y": [1.5, 2.5, 4.5, 5.5, 8.5, 9.5], "g": [1, 1, 2, 2, 99, 99]})
    report = consult(frame, formula="y ~ g", references={"g": 2}, missing=99, se="model")
    assert [each.link_scale.estimate for each in report.coefficients] == pytest.approx([5, -3])


def test_a_product_of_predictors_is_not_held_while_one_changes():
    with pytest.raises(UsageError, match="Add --at for z"):
        what_if(FRAME, Spec(formula="amount ~ x + z + I(x * z)"), {"x": [1]})


def test_a_row_with_an_imputed_predictor_has_no_residual():
    frame = FRAME.assign(x=FRAME.x.mask(FRAME.index < 5))
    found = predict_rows(frame, Spec(formula="amount ~ x + g", impute=2)).columns["residual"]
    assert np.flatnonzero(np.isnan(found)).tolist() == list(range(5))


def test_new_rows_may_use_a_spelling_that_was_merged():
    frame = pd.DataFrame({"sex": ["male", "M", "male", "female", "female", "F"], "y": [1.5, 2, 4, 5, 7, 9]})
    found = predict_rows(frame, Spec(formula="y ~ sex"), pd.DataFrame({"sex": ["M", "F", "other"]}))
    assert found.columns["predicted"] == pytest.approx([2.5, 7, np.nan], nan_ok=True)


def test_new_rows_may_use_the_codes_of_a_labelled_file(tmp_path):
    frame = pd.DataFrame({"sex": [2.0, 2, 2, 1, 1, 1], "y": [1.5, 2, 4, 5, 7, 9]})
    pyreadstat.write_sav(frame, tmp_path / "s.sav", variable_value_labels={"sex": {1: "male", 2: "female"}})
    new = pd.DataFrame({"sex": ["1", "2.0", "male", "3"]})
    found = predict_rows(read_table(tmp_path / "s.sav"), Spec(formula="y ~ sex"), new)
    assert found.columns["predicted"] == pytest.approx([7, 2.5, 7, np.nan], nan_ok=True)


def test_an_unseen_word_is_not_taken_for_the_only_word_among_the_levels():
    frame = pd.DataFrame({"g": ["1", "1", "2", "2", "other", "other"], "y": [1.5, 2, 4, 5, 7, 9]})
    spec = Spec(formula="y ~ g", scales={"g": "nominal"})
    found = predict_rows(frame, spec, pd.DataFrame({"g": ["other", "new"]}))
    assert found.columns["predicted"] == pytest.approx([8, np.nan], nan_ok=True)
