import numpy as np
import pytest

from glmconsult import consult


def ends(estimate):
    return [estimate.estimate, estimate.low, estimate.high]


def sizes(report):
    return {size.name: size for size in report.effect_sizes}


def test_partial_eta_squared(fitted):
    found = [[test.effect_size, test.effect_low, test.effect_high] for test in fitted("y ~ arm * dose").tests]
    expected = [[0.487381, 0.258193, 0.646236], [0.073003, 0, 0.243136], [0.064826, 0, 0.230352]]
    assert np.array(found) == pytest.approx(np.array(expected), abs=1e-5)


def test_robust_errors_keep_eta_squared_and_drop_its_interval(fitted):
    test = fitted("y ~ arm * dose", se="robust").tests[0]
    assert (test.effect_size, test.effect_low) == (pytest.approx(0.487381, abs=1e-5), None)


@pytest.mark.parametrize(
    ("formula", "options", "name", "expected"),
    [
        ("y ~ arm", {}, "Cohen's d", [1.769342, 1.068667, 2.455211]),
        ("y ~ 1", {"null": 9}, "Cohen's d", [0.335648, 0.033420, 0.634271]),
        ("y ~ age", {}, "r", [0.225524, -0.072832, 0.486830]),
    ],
)
def test_d_and_r(fitted, formula, options, name, expected):
    (size,) = fitted(formula, **options).effect_sizes
    assert (size.name, ends(size)) == (name, pytest.approx(expected, abs=1e-5))


def test_r_is_partial_beside_other_predictors(fitted):
    assert sizes(fitted("y ~ arm + age", focus="age"))["partial r"].estimate == pytest.approx(0.3196055)


def test_equal_means_still_give_d_an_interval(fitted, trial):
    trial["y"] -= trial.groupby("arm").y.transform("mean")
    half = 1.959964 * np.sqrt(1 / 23 + 1 / 22)
    assert ends(sizes(fitted("y ~ arm"))["Cohen's d"]) == pytest.approx([0, -half, half], abs=1e-5)


def test_an_event_has_its_risks_and_a_number_needed(fitted):
    found, (p, q) = sizes(fitted("event ~ arm + age", focus="arm")), (0.2602678, 0.6371508)
    assert {name: size.estimate for name, size in found.items()} == pytest.approx(
        {
            "risk difference": q - p,
            "risk ratio": q / p,
            "odds ratio": 5.061371,
            "number needed to treat": 1 / (q - p),
            "unadjusted risk difference": 14 / 22 - 6 / 23,
            "unadjusted risk ratio": 14 / 22 / (6 / 23),
        },
        1e-5,
    )
    difference, needed = found["risk difference"], found["number needed to treat"]
    assert [needed.low, needed.high] == pytest.approx([1 / difference.high, 1 / difference.low])


def test_an_unclear_difference_has_no_number_needed(fitted):
    assert "number needed to treat" not in sizes(fitted("event ~ arm", confidence=0.999))


def test_a_probit_fit_has_the_odds_ratio_of_its_probabilities(fitted):
    size = sizes(fitted("event ~ arm", link="probit"))["marginal odds ratio"]
    half = 1.959964 * np.sqrt(1 / 14 + 1 / 8 + 1 / 6 + 1 / 17)
    assert ends(size) == pytest.approx(14 * 17 / (8 * 6) * np.exp([0, -half, half]), 1e-4)


def test_cases_and_controls_give_only_odds_ratios(fitted):
    assert list(sizes(fitted("event ~ arm + age", focus="arm", case_control=True))) == ["odds ratio"]


def test_the_unadjusted_estimate_is_from_the_same_rows(fitted, trial):
    (crude,) = fitted("event ~ arm + age", focus="arm").unadjusted
    assert (crude.link_scale.estimate, crude.link_scale.se) == pytest.approx((1.6010697, 0.6495524), 1e-4)
    trial.loc[trial.index[trial.event == 0][:3], "age"] = np.nan
    (no, yes), (drug_no, drug_yes) = trial.dropna().groupby(["arm", "event"]).size().unstack().to_numpy()
    (crude,) = fitted("event ~ arm + age", focus="arm").unadjusted
    assert crude.response_scale.estimate == pytest.approx(drug_yes / drug_no / (yes / no))


@pytest.mark.parametrize("design", [{"group": "subject"}, {"cluster": "subject"}, {}])
def test_the_unadjusted_estimate_keeps_the_design(visits, design):
    (crude,) = consult(visits, formula="score ~ arm + age", focus="arm", **design).unadjusted
    alone = consult(visits, formula="score ~ arm", **design).coefficients[1]
    independent = consult(visits, formula="score ~ arm", as_asked=True).coefficients[1]
    assert ends(crude.link_scale) == pytest.approx(ends(alone.link_scale))
    assert crude.link_scale.se > 1.2 * independent.link_scale.se


def test_simple_effects_and_cell_sds(fitted):
    report = fitted("y ~ arm * dose", focus="arm")
    effects = report.simple_effects
    assert [(each.at, each.rows) for each in effects] == [("low", 16), ("medium", 15), ("high", 14)]
    assert [each.estimate for each in effects] == pytest.approx([3.0875, 3.5339286, 5.6142857])
    assert [each.low for each in effects] == pytest.approx([0.8480029, 1.2158288, 3.2201626])
    sds = [2.639805, 2.242408, 1.923910, 2.140052, 2.404658, 1.746152]
    assert [cell.sd for cell in report.cell_means] == pytest.approx(sds, 1e-5)


def test_simple_effects_of_an_event_have_both_scales(fitted):
    effects = fitted("event ~ dose * arm", focus="arm").simple_effects
    assert [each.estimate for each in effects] == pytest.approx([4 / 8 - 2 / 8, 5 / 7 - 3 / 8, 5 / 7 - 1 / 7])
    assert [each.ratio.estimate for each in effects] == pytest.approx([3, 25 / 6, 15])
    sampled = fitted("event ~ dose * arm", focus="arm", case_control=True).simple_effects
    assert [each.estimate for each in sampled] == pytest.approx([3, 25 / 6, 15])


def test_a_trial_has_its_effect_at_every_visit(visits):
    report = consult(visits, formula="score ~ arm * month + (1 | subject)", scales={"month": "metric"})
    _, arm, _, slope = (each.link_scale.estimate for each in report.coefficients[:4])
    assert [(each.at, each.rows) for each in report.simple_effects] == [
        ("0", 12),
        ("2", 12),
        ("5", 6),
        ("8", 6),
    ]
    assert report.simple_effects[-1].estimate == pytest.approx(arm + 8 * slope)


def test_a_brief_report_computes_none_of_it(fitted):
    report = fitted("event ~ arm * dose", focus="arm", detail="brief")
    assert not any([report.description, report.unadjusted, report.simple_effects, report.results])
