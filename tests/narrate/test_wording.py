"""What each kind of sentence must say, and must never say."""

import re

import numpy as np
import pandas as pd
import pytest
from tables import OUTCOMES, coefficient, said, simulated

from glmconsult import consult
from glmconsult.render.formats import render

FRAME = simulated(400)


def report_for(name, **options):
    return consult(FRAME, predictors=["x", "g"], **OUTCOMES[name], **options)


@pytest.mark.parametrize("name", OUTCOMES)
def test_any_sentence_compares_alike_rows_and_claims_no_cause(name):
    report = report_for(name, detail="full")
    text = " ".join(render(report, "markdown", 100, False, False).split())
    assert not re.search(
        r"\b(causes?|raises?|impacts?|increases?|leads to|no effect|nan|None)\b|\.\.| \.(?!\d)", text
    )
    for each in report.coefficients:
        assert each.link_scale.meaning
        assert each.name == "Intercept" or each.response_scale.meaning.startswith("Other predictors equal")


@pytest.mark.parametrize(
    ("name", "says", "never"),
    [
        ("normal", ["mean of amount", "higher for g = B than for A"], ["odds", "%"]),
        ("logit", ["odds of event = yes", "% for B against", "a risk ratio of"], ["times as likely"]),
        ("probit", ["standard deviations", "towards event = yes", "% for B"], ["odds"]),
        ("cloglog", ["hazard of event = yes"], ["odds"]),
        ("beta", ["odds of the mean proportion"], ["probability"]),
        ("student-t", ["typical value"], ["mean"]),
        (
            "ordered probit",
            ["standard deviations", "towards grade = high", "probability of high"],
            ["odds", "points"],
        ),
        ("ordered logit", ["odds of a higher category", "at every cut"], ["positive"]),
        ("poisson", ["rate of visits per unit of years", "% higher for"], ["odds"]),
    ],
)
def test_each_cell_has_its_own_words(name, says, never):
    text = said(report_for(name), "g[B]")
    assert [words for words in says if words not in text] == []
    assert [words for words in never if words in text] == []


def test_an_interval_across_zero_gives_no_direction():
    found = coefficient(consult(FRAME, formula="amount ~ z"), "z")
    low, high = (f"{abs(end):.2f}" for end in (found.link_scale.low, found.link_scale.high))
    assert found.link_scale.low < 0 < found.link_scale.high
    reach = re.search(
        r"^It is unclear whether .* from (\S+) lower to (\S+) higher", found.response_scale.meaning
    )
    assert [f"{float(end):.2f}" for end in reach.groups()] == [low, high]


def test_the_intercept_says_whether_its_rows_exist():
    assert "No such row exists (z runs from 1" in said(consult(FRAME, formula="event ~ z"), "Intercept")
    centred = coefficient(consult(FRAME, formula="event ~ z", centers={"z": 3.0}), "Intercept").response_scale
    assert centred.meaning.startswith("For rows with z = 3, the probability of event = yes is")
    assert centred.kind == "probability"


def test_the_step_suits_the_columns_units():
    frame = FRAME.assign(income=FRAME.x * 20_000 + 90_000)
    found = coefficient(consult(frame, formula="event ~ income"), "income")
    assert "each extra 10,000 units of income" in found.response_scale.meaning
    assert found.response_scale.low == pytest.approx(np.exp(10_000 * found.link_scale.low))
    assert "each extra 500 units" in said(
        consult(frame, formula="event ~ income", steps={"income": 500}), "income"
    )


def test_a_log_link_gives_the_exact_percentage():
    frame = pd.DataFrame({"y": [10, 10, 25, 25], "g": list("AABB")})
    assert "150% higher" in said(consult(frame, formula="y ~ g", scales={"y": "count"}), "g[B]")


def test_logs_read_as_geometric_means_and_doublings():
    found = coefficient(consult(FRAME, formula="log(positive) ~ log(z)"), "log(z)")
    assert found.response_scale.estimate == pytest.approx(2**found.link_scale.estimate)
    assert re.search("geometric mean of positive .* doubling of z", found.response_scale.meaning)


def test_a_square_gives_the_turning_point():
    z = np.repeat(np.arange(1.0, 10), 2)
    report = consult(
        pd.DataFrame({"z": z, "y": -((z - 4) ** 2) + np.tile([-0.5, 0.5], 9)}), formula="y ~ z + z^2"
    )
    assert "rises to a peak at 4.0" in said(report, "z^2")
    assert "cannot move alone" in coefficient(report, "z").link_scale.meaning
    assert "each extra" not in said(report, "z")


def test_terms_of_an_interaction_state_their_condition():
    report = consult(FRAME, formula="event ~ z * g")
    assert said(report, "z").startswith("Where g = A,")
    assert said(report, "g[B]").startswith("Where z = 0 (outside the data),")
    product, slope = (coefficient(report, name).link_scale.estimate for name in ("z:g[B]", "z"))
    pair = re.search(
        r"ratio of ratios could be .* estimated at (\S+) for B against (\S+) for A",
        said(report, "z:g[B]"),
    )
    assert list(map(float, pair.groups())) == pytest.approx(np.exp([slope + product, slope]), abs=0.006)
    assert "difference of differences" in said(consult(FRAME, formula="amount ~ z * g"), "z:g[B]")


def test_a_softmax_category_can_gain_odds_and_lose_probability():
    counts = {"choice": ["bike", "bus", "car"] * 2, "g": list("AAABBB"), "n": [450, 450, 100, 100, 200, 700]}
    found = coefficient(consult(pd.DataFrame(counts), formula="choice ~ g", frequency="n"), "g[B]", "bus")
    assert found.link_scale.estimate == pytest.approx(np.log(2))
    assert found.response_scale.meaning == (
        "The odds of choice = bus rather than bike are 2.00 times as high for g = B as for A. "
        "The probability "
        "of bus is 20% for B against 45% for A: lower despite those odds, because other categories gain more."
    )


def test_a_long_question_is_quoted_and_shortened():
    question = "How many hours did you spend outdoors during the last seven days?"
    report = consult(FRAME.rename(columns={"x": question}), predicted="amount", predictors=[question])
    assert "unit of “How many hours did you spend…”" in said(report, question)
    assert question in report.variables[1].meaning


def test_an_ordinal_finding_speaks_of_an_end_of_the_order():
    counts = {"grade": ["low", "medium", "high"] * 2, "g": list("AAABBB"), "n": [45, 54, 1, 2, 60, 38]}
    finding = consult(pd.DataFrame(counts), formula="grade ~ g", frequency="n").findings[0]
    assert finding.startswith("The probability of grade = high is higher for g = B than for A")


def test_an_ordinal_finding_may_speak_of_the_lowest_category():
    counts = {"grade": ["low", "medium", "high"] * 2, "g": list("AAABBB"), "n": [800, 190, 10, 400, 520, 80]}
    finding = consult(pd.DataFrame(counts), formula="grade ~ g", frequency="n", as_asked=True).findings[0]
    assert finding.startswith("The probability of grade = low is lower for g = B than for A")


def test_a_table_of_counts_opens_with_its_association():
    table = pd.DataFrame({"hair": list("aaabbb"), "eye": list("xyzxyz"), "n": [60, 10, 30, 10, 70, 25]})
    assert consult(table, formula="n ~ hair + eye").findings[0].startswith("hair and eye are associated")


def test_a_bare_code_keeps_its_columns_name():
    assert "for flag = 1 than for flag = 0" in said(
        consult(FRAME.assign(flag=1 * (FRAME.x > 0)), formula="amount ~ flag"), "flag[1]"
    )


def test_the_findings_account_for_every_predictor():
    frame = FRAME.assign(y=FRAME.amount + FRAME.z + FRAME.years)
    found = consult(frame, formula="y ~ x * tries + z + years + g").findings
    assert len(found) == 3
    assert [
        name for name in ("x", "tries", "z", "years", "g") if not re.search(rf"\b{name}\b", " ".join(found))
    ] == []


def test_a_range_of_levels_includes_one_with_only_zeros():
    frame = pd.DataFrame({"g": list("AAABBBCCC"), "y": [8, 9, 10, 2, 3, 4, 0, 0, 0]})
    report = consult(frame, formula="y ~ g", scales={"y": "count"}, method="ml")
    assert "highest for A (9.00) and lowest for C (0)" in report.findings[0]


def test_one_product_term_does_not_speak_for_a_factors_other_levels():
    frame = pd.DataFrame({"x": np.tile([0, 0, 1, 1, 2, 2], 3), "g": np.repeat(list("ABC"), 6)})
    # The slopes are exactly 1, 1 and 9.
    frame["y"] = frame.x * np.repeat([1, 1, 9], 6) + np.resize([-0.5, 0.5], 18)
    report = consult(frame, formula="y ~ x * g", scales={"x": "metric"}, se="model")
    assert "unit of x differs between g = B and A:" in said(report, "x:g[B]")


def test_the_steps_of_two_curves_read_as_ranges():
    report = consult(simulated(), formula="amount ~ curve(x) * curve(z)", as_asked=True)
    assert re.fullmatch(
        r"x from \S+ to \S+, z from \S+ to \S+", coefficient(report, "x:z").response_scale.per
    )
