"""What the findings and the results paragraph must both say."""

import re

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from scipy import stats

from glmconsult import consult


def counted_rows(counts, **columns):
    """One row for each count of a table whose axes are these columns."""
    cells = pd.MultiIndex.from_product(columns.values(), names=list(columns)).to_frame(index=False)
    return cells.loc[cells.index.repeat(np.ravel(counts))].reset_index(drop=True)


def test_a_clear_interaction_of_categories_gives_a_gap_at_each_level():
    counts = [[[60, 20, 20], [20, 45, 35]], [[25, 40, 35], [55, 25, 20]]]
    frame = counted_rows(counts, site=["north", "south"], arm=["placebo", "drug"], y=["bike", "bus", "car"])
    report = consult(frame, formula="y ~ arm * site", focus="arm")
    # The model is saturated, so its gaps are those of the observed shares.
    assert re.search(r"y = bike .* is -40 points \[.+\] for north and \+30 points", report.findings[0])
    assert re.search(r"y = bike was -40 percentage points where site = north.* 30 perc", report.results)


def test_one_category_is_not_called_clear_without_the_test_of_all():
    counts = [[30, 18, 17, 18, 17], [17, 21, 21, 20, 21]]
    assert stats.chi2_contingency(counts, lambda_="log-likelihood").pvalue > 0.05
    report = consult(counted_rows(counts, arm=["a", "b"], y=list("PQRST")), formula="y ~ arm")
    assert report.findings[0].startswith("It is unclear whether the distribution of y differs by arm, though")
    assert "17% against 30%" in report.findings[0]
    assert "It was unclear whether the distribution of y differed by arm" in report.results
    assert "share of y = P was 17% (17 of 100) for b and 30% (30 of 100) for a" in report.results


def test_rows_that_decide_an_interaction_are_named_beside_it():
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"x": random.normal(size=100), "g": np.resize(["a", "b"], 100)})
    frame["y"] = frame.x * (1 + (frame.g == "b")) + random.normal(0, 0.5, 100)
    frame.loc[1, ["x", "y"]] = 9, 6.5
    report = consult(frame, formula="y ~ x * g", se="model", steps={"x": 1})
    rest = smf.ols("y ~ x * g", frame.drop(1)).fit()
    told = re.search(r"on g \([^()]+\)[^A-Z]*But that rests on row 2\. Without it, (.*)", report.findings[0])
    slopes = re.findall(r"([-+][\d.]+) \[.+?\] for [ab]", told[1])
    assert list(map(float, slopes)) == pytest.approx(
        rest.params[["x", "x:g[T.b]"]].cumsum().values, abs=0.006
    )
    tested = f"the relation of y with x depended on g, F(1, 95) = {rest.tvalues['x:g[T.b]'] ** 2:.2f}"
    assert f"Without it, {tested}" in report.results


def test_a_risk_difference_that_gainsays_the_odds_ratio_is_called_approximate():
    frame = counted_rows([[14, 1], [9, 6]], arm=["a", "b"], y=["no", "yes"])
    # Woolf's interval for the odds ratio spans 1, while Wald's for the difference of a third spans no 0.
    assert np.log(28 / 3) / np.sqrt(1 / 14 + 1 + 1 / 9 + 1 / 6) < 1.96 < 1 / 3 / np.sqrt((14 + 54) / 15**3)
    text = consult(frame, formula="y ~ arm").results
    assert "It was unclear whether the odds" in text
    assert re.search("risk difference was 33 .* approximate and the odds ratio's is the better guide", text)


def test_a_mean_that_falls_to_nearly_nothing_is_said_to_fall():
    random, x = np.random.default_rng(1), np.linspace(-3, 3, 120)
    y = random.gamma(1, np.exp(-x)) * (random.uniform(size=120) < 0.7)
    frame = pd.DataFrame({"x": x, "y": y})
    report = consult(frame, formula="y ~ poly(x, 2)", zeros="hurdle", pdf="gamma", as_asked=True)
    assert all("the mean of y falls" in text for text in (report.findings[0], report.results))


def test_a_latent_difference_has_its_unit():
    frame = counted_rows(
        [[[80, 20], [30, 70]], [[50, 50], [50, 50]]], g=["A", "B"], arm=["u", "v"], y=["no", "yes"]
    )
    report = consult(frame, formula="y ~ arm * g", link="probit", focus="arm")
    shift = stats.norm.ppf(0.7) - stats.norm.ppf(0.2)
    for text in (report.findings[0], report.results):
        assert re.search(rf"tendency towards y = yes, in SDs,[^A-Z]*{shift:.2f}", text)


@pytest.mark.parametrize("focus", [[], ["g"]])
def test_the_lowest_category_is_named_where_its_probabilities_are_told(focus):
    # Each level's shares are those of a normal shifted by 0, 0.6 or 1.2, and cut at 1.2 and 3.
    shares = np.diff(stats.norm.cdf(np.array([-np.inf, 1.2, 3, np.inf]) - [[0], [0.6], [1.2]]))
    frame = counted_rows(np.rint(2000 * shares).astype(int), g=list("ABC"), y=["low", "medium", "high"])
    report = consult(frame, formula="y ~ g", focus=focus)
    assert re.match(r"The probability of y = low differs by g\D*88[.%]", report.findings[0])
    assert "y = high" not in report.findings[0]
    assert "The probability of y = low differed by g" in report.results
