"""What the findings lead with, and what they must say of curves, many levels, groups and designs."""

import re
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.special import expit
from tables import OUTCOMES, SAMPLES, coefficient, said, simulated

from glmconsult import consult
from glmconsult.analysis import table_of
from glmconsult.assembly import report_of
from glmconsult.render.formats import render
from glmconsult.spec import Reading, Spec

FRAME = simulated(400)


def trial(rows=400):
    random = np.random.default_rng(1)
    frame = pd.DataFrame({"risk": random.normal(size=rows), "site": random.choice(list("PQRST"), rows)})
    frame["arm"] = np.resize(["placebo", "drug"], rows)
    eta = 1.5 * frame.risk + (frame.site == "Q") * 1.5 + (frame.arm == "drug") * 0.8
    return frame.assign(cured=np.where(random.uniform(size=rows) < expit(eta), "yes", "no"))


def numbers(text):
    return [float(each.replace(",", "")) for each in re.findall(r"-?\d[\d,]*\.?\d*", text)]


def test_a_focus_leads_with_its_size_interval_and_observed_counts():
    frame = trial()
    report = consult(frame, formula="cured ~ risk + site + arm", focus=["arm"])
    lead, rest = report.findings
    effect = next(each for each in report.effects if each.predictor == "arm")
    size = re.search(r", or (\d+) percentage points more \(95% confidence interval (.+?) to (.+?)\)", lead)
    assert list(map(float, size.groups())) == pytest.approx(
        100 * np.array([effect.estimate, effect.low, effect.high]), abs=0.5
    )
    cured = frame[frame.cured == "yes"].arm.value_counts()
    assert f"Observed: {cured.drug} of 200 for drug, {cured.placebo} of 200 for placebo." in lead
    assert rest == "Among the adjustments, the probability is higher with greater risk; it differs by site."


def test_without_a_focus_a_treatment_leads_however_strong_the_rest():
    report = consult(trial(), formula="cured ~ risk + site + arm")
    assert "higher for arm = drug than for placebo" in report.findings[0]
    assert " ".join(report.findings).lower().count("other predictors equal") == 1


def test_one_predictor_has_no_others():
    text = render(consult(trial(), formula="cured ~ arm", detail="full"), "text")
    assert not re.search(r"others? (predictors )?equal", text, re.IGNORECASE)


def test_a_focus_that_cannot_be_estimated_is_said_to_be():
    report = consult(FRAME.assign(dose=5.5), formula="amount ~ x + dose", focus=["dose"])
    assert report.findings[0].startswith("These rows give no estimate for dose")


def test_an_interaction_gives_the_size_at_each_level():
    frame = FRAME.assign(y=FRAME.amount + 2 * FRAME.x * (FRAME.g == "C"))
    finding = consult(frame, formula="y ~ x * g", steps={"x": 1}, as_asked=True).findings[0]
    slopes = [np.polyfit(own.x, own.y, 1)[0] for _, own in frame.groupby("g")]
    shown = re.findall(r"([-+][\d.]+) \[.+?\] for [ABC]", finding)
    assert list(map(float, shown)) == pytest.approx(slopes, abs=0.006)
    assert ":" not in finding.split("depends on")[0]


def hump(name):
    """A peak at x = 0.3, with an outcome that suits the cell."""
    x = np.linspace(-1.5, 2.1, 600)
    frame = simulated(600).sort_values("x")
    # The outcomes rise with the old x, so the rows with the largest go to the middle.
    return frame.assign(x=x[np.argsort(-np.abs(x - 0.3))]), OUTCOMES[name]


@pytest.mark.parametrize("name", OUTCOMES)
def test_a_curve_has_one_row_and_a_peak_with_its_interval(name):
    frame, options = hump(name)
    report = consult(frame, predictors=["x"], curve=["x"], as_asked=True, **options)
    assert {each.name for each in report.coefficients} - {"Intercept"} == {"x", "curve(x)"}
    peak = next(mark for mark in report.landmarks if mark.kind == "peak")
    assert peak.low < peak.estimate < peak.high
    assert abs(peak.estimate - 0.3) < 0.35
    assert re.search(r"to a (peak|low) at \S+ \[", report.findings[0])
    trend = [each.response_scale.meaning for each in report.coefficients if each.name == "x"]
    texts = [report.findings[0], *trend, *(effect.meaning for effect in report.effects)]
    assert not re.search("each extra|unclear", " ".join(texts))


def test_a_posterior_has_a_peak_too():
    frame, options = hump("normal")
    report = consult(frame, predictors=["x"], curve=["x"], method="bayes", **options)
    (peak,) = report.landmarks
    assert peak.low < 0.3 < peak.high


def test_a_parabolas_peak_has_the_delta_methods_error():
    frame, _ = hump("normal")
    (c, b, _), covariance = np.polyfit(frame.x, frame.amount, 2, cov=True)
    gradient = np.array([b / (2 * c**2), -1 / (2 * c), 0])
    (peak,) = consult(frame, formula="amount ~ x + x^2", se="model").landmarks
    assert (peak.estimate, peak.se**2) == pytest.approx(
        (-b / (2 * c), gradient @ covariance @ gradient), rel=1e-4
    )


def test_a_curve_inside_an_interaction_stays_within_each_levels_data():
    x = np.concatenate([np.linspace(0, 10, 150), np.linspace(4, 6, 150)])
    g, noise = np.repeat(["wide", "narrow"], 150), np.random.default_rng(0).normal(0, 0.1, 300)
    frame = pd.DataFrame({"x": x, "g": g, "y": -((x - 5) ** 2) * np.where(g == "wide", 0.1, 1) + noise})
    text = said(consult(frame, formula="y ~ curve(x) * g", as_asked=True), "curve(x):g")
    narrow = text.split("g = narrow")[1].split("Where")[0].split(":")[1]
    assert all(4 <= place <= 6 for place in numbers(narrow)[1::2])


def two_parabolas(gap):
    """Peaks at 4 and at 4 + gap, with a third of the rows in the first level."""
    x, g = np.tile(np.linspace(0, 10, 500), 3), np.repeat(["a", "b", "b"], 500)
    y = 60 - (x - 4 - gap * (g == "b")) ** 2 + np.random.default_rng(0).normal(0, 3, 1500)
    frame = pd.DataFrame({"x": x, "g": g, "y": y})
    return frame, [np.polyfit(own.x, own.y, 2) for _, own in frame.groupby("g")]


def assert_is_parabola(text, parabola):
    peak = numbers(text.split("peak at")[1])[0]
    means, places = np.reshape(numbers(text.split(":")[1])[:6], (3, 2)).T
    assert peak == pytest.approx(-parabola[1] / (2 * parabola[0]), abs=0.006)
    assert means == pytest.approx(np.polyval(parabola, places), abs=0.06)


@pytest.mark.parametrize("focus", [[], ["x"]])
def test_curves_that_differ_are_told_once_for_each_level(focus):
    frame, parabolas = two_parabolas(2)
    report = consult(frame, formula="y ~ poly(x, 2) * g", focus=focus, as_asked=True)
    assert report.findings[0].startswith("The relation of y with x depends on g")
    for text in (report.findings[0], report.results):
        for own, parabola in zip(re.split("[Ww]here g = ", text)[1:], parabolas, strict=True):
            assert_is_parabola(own, parabola)


def test_curves_that_may_be_alike_are_averaged():
    frame, (a, b) = two_parabolas(0)
    report = consult(frame, formula="y ~ poly(x, 2) * g", focus=["x"], as_asked=True)
    assert "It is unclear whether the relation of y with x depends on g" in report.findings[0]
    for text in (report.findings[0], report.results):
        assert_is_parabola(re.split("[Aa]veraged over g, as x grows", text)[1], (a + 2 * b) / 3)


def test_no_levels_curve_is_averaged_beyond_its_own_rows():
    frame, _ = two_parabolas(0)
    frame = frame[(frame.g == "b") | (frame.x < 7)]
    finding = consult(frame, formula="y ~ poly(x, 2) * g", focus=["x"], as_asked=True).findings[0]
    for own, (_, rows) in zip(finding.split("Where g = ")[1:], frame.groupby("g"), strict=True):
        assert_is_parabola(own, np.polyfit(rows.x, rows.y, 2))
    of_levels = consult(frame, formula="y ~ poly(x, 2) * g", focus=["g"], as_asked=True).findings[0]
    assert of_levels.startswith("Averaged over x (beyond some levels' own values), ")


def test_a_categorys_curve_is_that_of_its_probability():
    frame = pd.read_csv(SAMPLES / "commute.csv")
    report = consult(frame, formula="mode ~ poly(distance_km, 2) + children", focus="distance_km")
    # R: the mean of predict(nnet::multinom(...), type = "probs") at a distance of 1 is 0.0873.
    assert "the probability of mode = car rises: it is 8.7% at distance_km = 1," in report.findings[0]


def test_the_row_of_a_curve_inside_an_interaction_states_its_condition():
    report = consult(two_parabolas(2)[0], formula="y ~ curve(x) * g", as_asked=True)
    assert coefficient(report, "curve(x)").response_scale.gloss.startswith("where g = a: rises")


def test_the_intercept_under_a_curve_is_of_its_trend():
    frame, _ = hump("normal")
    report = consult(frame, formula="amount ~ curve(x)", se="model")
    assert "on the straight trend over x" in said(report, "Intercept")
    assert coefficient(report, "Intercept").link_scale.estimate == pytest.approx(
        np.polyfit(frame.x, frame.amount, 1)[1]
    )


def test_many_levels_allow_for_the_picking_and_pass_over_thin_ones():
    random = np.random.default_rng(0)
    g = np.array([*np.repeat(list("ABCDE"), 30), "lone"])
    y = random.normal(size=151) + 1.5 * (g == "B") - (g == "D") + 3.5 * (g == "lone")
    frame = pd.DataFrame({"g": g, "y": y})
    finding, means = consult(frame, formula="y ~ g", se="model").findings[0], frame.groupby("g").y.mean()
    assert re.search(r"Apart from 1 level with few rows, it is highest for B .* lowest for D", finding)
    sigma = np.sqrt(((frame.y - frame.g.map(means)) ** 2).sum() / 145)
    reach = stats.t.isf(0.025 / 15, 145) * sigma * np.sqrt(2 / 30)
    expected = means.B - means.D + np.array([0, -reach, reach])
    assert numbers(finding.split("a gap of")[1]) == pytest.approx([*expected, 15], abs=0.006)


def test_levels_are_compared_alike_when_one_is_all_zeros():
    frame = pd.DataFrame(
        {"g": np.repeat(["control", "mild", "strong"], 4), "y": [4, 5, 6, 5, 1, 2, 0, 1, 0, 0, 0, 0]}
    )
    finding = consult(frame, formula="y ~ g", scales={"y": "count"}, method="ml").findings[0]
    assert re.search(r"the difference is -4.00 .* for mild and -5.00 for strong", finding)


def test_one_far_value_does_not_set_the_step():
    frame = FRAME.assign(z=FRAME.z.where(FRAME.index > 0, 5000))
    assert coefficient(consult(frame, formula="event ~ z", as_asked=True), "z").response_scale.step == 1


def test_a_logged_predictor_has_no_slope_per_thousand():
    frame = FRAME.assign(income=np.exp(10 + FRAME.x))
    (effect,) = consult(frame, formula="log(positive) ~ log(income)").effects
    low, high = numbers(effect.per)
    assert high == 2 * low


def test_a_repair_that_changes_a_conclusion_gives_the_textbook_result():
    random = np.random.default_rng(3)
    patient = np.repeat(np.arange(12), 10)
    y = random.normal(size=12)[patient] * 2 + random.normal(size=120) + (patient % 2)
    frame = pd.DataFrame(
        {"patient_id": [f"P{k}" for k in patient], "arm": np.where(patient % 2, "drug", "placebo"), "y": y}
    )
    ends = stats.ttest_ind(y[patient % 2 == 1], y[patient % 2 == 0]).confidence_interval()
    report = consult(frame, formula="y ~ arm")
    assert report.findings[0].startswith("It is unclear")
    textbook = report.estimation.repairs[-1].split("arm looks clear: difference")[1]
    assert numbers(textbook)[1:3] == pytest.approx(list(ends), abs=0.006)


def test_a_finding_that_one_row_decides_gives_the_fit_without_it():
    random = np.random.default_rng(0)
    x = random.normal(170, 9, 100)
    frame = pd.DataFrame({"x": [57, *x], "y": [166, *(x - 100 + random.normal(0, 8, 100))]})
    finding = consult(frame, formula="y ~ x").findings[0]
    assert "rests on row 1. Without it" in finding
    assert numbers(finding.split("The coefficient is then")[1])[0] == pytest.approx(
        np.polyfit(x, frame.y[1:], 1)[0], abs=0.006
    )


def test_levels_are_over_all_groups_and_the_typical_groups_has_its_own_name():
    random = np.random.default_rng(0)
    group = np.repeat(np.arange(150), 8)
    chance = expit(-2.5 + 2.5 * random.normal(size=150)[group])
    frame = pd.DataFrame(
        {"id": group, "arm": np.resize(["a", "b"], 1200), "y": 1 * (random.uniform(size=1200) < chance)}
    )
    report = consult(frame, formula="y ~ arm + (1 | id)", as_asked=True)
    level = report.levels[0]
    assert level.estimate == pytest.approx(frame.y[frame.arm == "a"].mean(), abs=0.02)
    assert level.typical.estimate == pytest.approx(expit(report.coefficients[0].link_scale.estimate))
    assert "all groups" in report.findings[0]
    assert said(report, "arm[b]").startswith("Within one id")


def test_a_case_control_study_gives_no_probability():
    frame = trial().rename(columns={"cured": "status"}).replace({"status": {"yes": "case", "no": "control"}})
    report = consult(frame, formula="status ~ arm + risk", focus=["arm"], detail="full")
    counts = pd.crosstab(frame.arm, frame.status).loc["drug"]
    assert f"{counts.case} cases and {counts.control} controls for drug" in report.findings[0]
    assert (list(report.effects), report.fit.auc, report.coefficients[0].response_scale.estimate) == (
        [],
        None,
        None,
    )
    assert {level.estimate for level in report.levels} == {None}
    sentences = [*report.findings, *(each.response_scale.meaning for each in report.coefficients)]
    assert not re.search("probab|risk ratio|points", " ".join(sentences))


@pytest.mark.parametrize("zeros", ["hurdle", "inflated"])
def test_two_parts_give_whether_any_how_much_and_the_overall_mean(zeros):
    frame = FRAME.assign(y=FRAME.claims * (FRAME.event == "yes"), arm=np.where(FRAME.x > 0, "b", "a"))
    report = consult(frame, formula="y ~ arm", zeros=zeros, as_asked=True)
    y = frame.y[frame.arm == "b"]
    levels = {level.part: level.estimate for level in report.levels if level.level == "b"}
    assert levels == pytest.approx(
        {None: y.mean(), "any": (y > 0).mean(), "amount": y[y > 0].mean()}, rel=1e-4
    )
    assert re.search(
        r"^The mean of y is higher .*\. Whether any: .*\]\. How much, if any: .*\]", report.findings[0]
    )
    amount = next(each for each in report.coefficients if (each.name, each.part) == ("arm[b]", "amount"))
    assert not amount.response_scale.meaning.startswith("The mean of y is")


def test_a_surveys_observed_shares_are_weighted():
    report = consult(FRAME, formula="event ~ g + x", weights="years", focus=["g"])
    own = FRAME[FRAME.g == "A"]
    assert report.levels[0].observed == pytest.approx(np.average(own.event == "yes", weights=own.years))
    assert "Observed, weighted" in report.findings[0]


def test_imputed_rows_are_counted_and_are_not_observed():
    frame = trial().assign(arm=lambda f: f.arm.where(f.index >= 40))
    report = consult(frame, formula="cured ~ arm + risk", impute=3)
    assert [level.rows for level in report.levels] == [180, 180]
    assert "40 of arm" in report.data.summary
    assert 0 < coefficient(report, "arm[drug]").link_scale.missing_information < 1


def test_categories_are_counted_beside_an_imputed_factor():
    frame = FRAME.assign(g=FRAME.g.where(FRAME.index >= 30))
    first = consult(frame, formula="choice ~ g", impute=2).levels[0]
    assert first.events == ((frame.g == first.level) & (frame.choice == first.outcome)).sum()


def test_counts_of_missing_rows_say_what_they_are():
    frame = FRAME.assign(
        amount=FRAME.amount.where(FRAME.index >= 10), x=FRAME.x.where(~FRAME.index.isin(range(5, 30)))
    )
    data = consult(frame, formula="amount ~ x").data
    assert "10 with amount missing and 20 more with x missing (25 in all)" in data.summary
    assert data.brief == "370 of 400 rows (30 lack amount or x)"


@pytest.mark.parametrize(
    "formula", ["cured ~ arm + risk + site", "cured ~ arm * site", "risk ~ arm", "risk ~ arm + town"]
)
def test_a_report_made_for_the_screen_prints_the_same_screen(formula):
    table = table_of(trial().assign(town=np.resize([f"t{k}" for k in range(31)], 400)))
    spec = Spec(formula=formula, focus=["arm"])
    whole, screen = (report_of(table, spec, Reading(), for_screen=each) for each in (False, True))
    assert render(screen, "text") == render(whole, "text")


def test_a_classical_test_beside_a_deciding_row_says_that_it_has_every_row():
    random = np.random.default_rng(0)
    x = random.normal(170, 9, 100)
    frame = pd.DataFrame({"x": [57, *x], "y": [166, *(x - 100 + random.normal(0, 8, 100))]})
    report = consult(frame, formula="y ~ x")
    assert ", on every row: t(" in report.findings[-1]
    assert report.findings[-1] == report.classical_tests[0].meaning
    assert all(each.count(":") < 2 for text in report.findings for each in re.split(r"\. (?=[A-Z])", text))


@pytest.mark.parametrize("terms", ["poly(x, 2)", "x + x^2 + z", "poly(x, 2) + g", "curve(x)"])
def test_a_curve_loses_the_names_that_promise_a_line(terms):
    assert consult(FRAME, formula=f"amount ~ {terms}").cell.name == "linear regression"


def test_the_widest_gap_under_a_log_link_is_a_ratio_of_the_two_means():
    frame = FRAME.assign(k=np.resize(list("abcdef"), len(FRAME)))
    finding = consult(frame, formula="claims ~ k", se="model").findings[0]
    means = frame.groupby("k").claims.mean()
    assert numbers(finding.split("a ratio of")[1])[0] == pytest.approx(means.max() / means.min(), abs=0.006)


def test_a_turn_at_the_edge_of_the_data_is_not_told():
    x = np.linspace(0, 10, 201)
    frame = pd.DataFrame({"x": x, "y": (x - 0.1) ** 2 + np.resize([-3, 0, 3], 201)})
    assert "the mean of y rises: it is" in consult(frame, formula="y ~ poly(x, 2)", as_asked=True).findings[0]


@pytest.mark.parametrize("options", [{}, {"weights": "years"}])
def test_the_group_that_stacking_adds_is_an_original_row(options):
    wide = FRAME[["amount", "wild", "g", "years"]].head(60)
    report = consult(wide, stack="y=amount,wild", formula="y ~ occasion + g", detail="full", **options)
    text = " ".join(render(report, "text").split())
    assert ("Each cluster is an original row." if options else "120 rows from 60 original rows") in text
    assert "120 observations from 60 original rows" in report.results
    assert not re.search(r"(of|for|within|one) row\b(?! for each)|groups? of original|for original", text)


def test_the_screen_loads_no_other_format_and_no_manuscript():
    code = (
        "import atexit, sys; atexit.register(lambda: print(*sys.modules));"
        "from glmconsult.cli.main import main;"
        "sys.argv[1:] = 'fit sample:recovery -y recovered --focus treatment -x age'.split(); main()"
    )
    output = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    loaded = {name.removeprefix("glmconsult.") for name in output.split() if name.startswith("glmconsult.")}
    assert "render.text.report" in loaded
    assert loaded.isdisjoint(
        ["narrate.whole", "narrate.methods", "narrate.figures", "figure", "render.document.outline"]
        + [f"render.{name}" for name in ("document.tables", "markdown", "html", "latex", "word", "plots")]
    )


def test_a_gap_that_could_be_anything_is_given_no_interval():
    random, kind = np.random.default_rng(2), np.repeat(np.arange(30), 3)
    chance = 1 / (1 + np.exp(-np.linspace(-3, 3, 30)[kind] - random.normal(size=90)))
    frame = pd.DataFrame({"kind": [f"k{k + 1}" for k in kind], "y": random.binomial(80, chance), "n": 80})
    finding = consult(frame, formula="y ~ kind", trials="n").findings[0]
    assert finding.endswith("too little to bound that gap.")


@pytest.mark.parametrize(
    ("name", "opening"), [("eggs", "Among rows alike in block"), ("Freq", "diet and block")]
)
def test_counts_by_two_factors_are_a_cross_table_only_by_their_name(name, opening):
    diet, block = np.indices((3, 4)).reshape(2, -1)
    frame = pd.DataFrame({"diet": np.array(list("ABC"))[diet], "block": np.array(list("PQRS"))[block]})
    frame[name] = 300 + 40 * diet + np.resize([9, -14, 20, 3, -11], 12)
    report = consult(frame, predicted=name, focus=["diet"], predictors=["block"], scales={name: "count"})
    assert report.findings[0].startswith(opening)
