"""What the findings and the results paragraph must both say."""

import re

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from scipy import optimize, stats
from tables import check, coefficient, simulated

from glmconsult import consult
from glmconsult.render.formats import render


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


def trial_over(times, gain):
    """Three arms of 20, measured twice. Only the last gains."""
    frame = counted_rows(np.ones((3, 2, 20), int), arm=["control", "talk", "walk"], visit=times, i=range(20))
    noise = np.random.default_rng(0).normal(size=120)
    return frame.assign(y=noise + gain * ((frame.arm == "walk") & (frame.visit == times[1]))).drop(
        columns="i"
    )


@pytest.mark.parametrize(("times", "gain"), [(["pre", "post"], 0), (["first", "second"], 3)])
def test_arms_are_compared_at_each_visit_and_not_averaged_over_them(times, gain):
    frame = trial_over(times, gain)
    means = frame.groupby(["arm", "visit"]).y.mean()
    finding = consult(frame, formula="y ~ arm * visit", focus="arm").findings[0]
    told = {at: float(x) for x, at in re.findall(r"(\S+) \[.+?\] for (\w+)", finding.split("arm = walk")[1])}
    assert told == pytest.approx((means["walk"] - means["control"]).to_dict(), abs=0.006)
    two = consult(frame[frame.arm != "talk"], formula="y ~ arm * visit", focus="arm")
    assert "veraged" not in finding + two.findings[0] + two.results
    assert all(f"where visit = {each}" in two.results for each in times)


def test_a_simple_effect_that_is_a_coefficient_keeps_its_profile_interval():
    counts = np.array([[[0, 6], [12, 20]], [[15, 5], [5, 15]]])
    frame = counted_rows(counts, site=["a", "b"], arm=["u", "v"], y=["no", "yes"])
    report = consult(frame, formula="y ~ arm * site", focus="arm", references={"site": "a", "arm": "u"})

    # Firth's fit of a saturated model adds a half to each cell.
    def penalised(log_ratio):
        def loss(base):
            chances = stats.logistic.cdf([[-base, base], [-base - log_ratio, base + log_ratio]])
            return -((counts[0] + 0.5) * np.log(chances)).sum()

        return -optimize.minimize_scalar(loss).fun

    best = np.log(20.5 / 12.5 / 13)
    high = optimize.brentq(lambda x: 2 * (penalised(best) - penalised(x)) - stats.chi2.ppf(0.95, 1), best, 3)
    assert report.simple_effects[0].ratio.high == pytest.approx(np.exp(high), rel=1e-3)
    assert all(f"{np.exp(high):.3g}]" in text for text in (report.findings[0], report.results))


def test_an_average_that_needs_an_empty_cell_is_not_called_unclear():
    counts = [[[9, 6], [5, 9]], [[8, 5], [5, 8]], [[0, 0], [7, 9]]]
    frame = counted_rows(counts, site=list("abc"), arm=["u", "v"], y=["no", "yes"])
    report = consult(frame, formula="y ~ arm * site", focus="arm")
    for text in (report.findings[0], report.results):
        assert "no estimate for arm averaged over site: some combinations have no rows" in text


@pytest.mark.parametrize("focus", [(), ("x",), ("town",)])
def test_what_the_sets_were_matched_on_only_moderates(focus):
    frame = counted_rows(np.ones((60, 2), int), pair=range(60), case=[0, 1])
    frame["town"] = np.where(frame.pair < 30, "east", "west")
    frame["x"] = np.random.default_rng(0).normal(size=120) + frame.case
    report = consult(frame, formula="case ~ x * town", matched="pair", focus=focus, figures=True)
    assert not re.search("relation with town|by town", " ".join([*report.findings, report.results]))
    assert "depends on town" in " ".join(report.findings)
    assert coefficient(report, "town[west]").link_scale.gloss == "matched on"
    assert not report.simple_effects
    assert {"x", "x:town"} <= {each.name for each in report.figures}
    assert not any("no estimate" in each.description for each in report.figures)


def test_a_curve_that_keeps_its_course_does_not_rest_on_its_last_row():
    x = np.arange(0, 361, 20)
    frame = pd.DataFrame({"x": x, "y": np.exp(18.15 - 7258 / (x + 273.15))})  # a vapour's pressure
    report = consult(frame, formula="y ~ x")
    assert check(report, "influential rows").status == "warning"
    assert "rest" not in report.findings[0] + report.results


def test_a_curve_that_one_row_bends_rests_on_it():
    x = np.linspace(0, 10, 30)
    frame = pd.DataFrame({"x": x, "y": x + np.random.default_rng(0).normal(0, 0.3, 30)})
    frame.loc[29, "y"] = -30
    assert "rests on row 30" in consult(frame, formula="y ~ x + x^2", se="model").findings[0]


def test_a_row_that_moves_only_the_gap_at_zero_does_not_decide_the_average():
    frame = pd.DataFrame({"x": np.repeat(np.linspace(9, 11, 100), 2), "arm": np.resize(["u", "v"], 200)})
    frame["y"] = 5 * (frame.arm == "v") + np.random.default_rng(0).normal(size=200)
    frame.loc[1, ["x", "y"]] = 3, 15
    report = consult(frame, formula="y ~ arm * x", focus="arm", se="model")
    assert "arm and" in check(report, "influential rows").finding.replace(",", " and")
    assert re.match(r"Averaged over x, .+?\)\. Observed", report.findings[0])
    assert "But that rests on row 2. Without it, it is unclear whether the relation" in report.findings[0]


def test_a_category_has_no_turns_where_it_is_next_to_impossible():
    random = np.random.default_rng(1)
    x = random.uniform(0, 100, 900)
    utility = -(((x[:, None] - [10, 35, 55, 85]) / 9) ** 2) + random.gumbel(size=(900, 4))
    report = consult(
        pd.DataFrame({"x": x, "y": np.array(list("abcd"))[utility.argmax(1)]}), formula="y ~ curve(x, 7)"
    )
    # The true probabilities of the two inner categories each have one peak.
    for category in "bc":
        assert re.search(rf"y = {category} rises to a peak at [^:a-z]+ then falls:", report.results)


def test_a_mean_of_some_rows_names_their_condition():
    frame = counted_rows([[6, 4], [2, 8]], site=["a", "b"], y=["no", "yes"])
    finding = consult(frame, formula="y ~ 1", where="site = b").findings[0]
    assert finding.startswith("Over the rows where site = b, the probability of y = yes is 80%")


def test_the_widest_gap_has_the_interval_of_its_row_among_the_pairs():
    sizes, random = [6, 12, 40], np.random.default_rng(0)
    frame = counted_rows(sizes, g=list("abc"))
    frame["y"] = np.repeat([2, 0, 5], sizes) + random.normal(size=58) * np.repeat([3, 1, 1], sizes)
    report = consult(
        frame.assign(id=np.arange(58) // 2, z=random.normal(size=58)),
        formula="y ~ g + z",
        pairwise="g",
        cluster="id",
    )
    pair = next(each for each in report.pairwise if (each.level, each.against) == ("c", "b"))
    ends = re.search(r"a gap of \S+ \[(.+), (.+)\], allowing", report.findings[0]).groups()
    assert list(map(float, ends)) == pytest.approx([pair.low, pair.high], abs=0.006)


def test_a_curve_by_level_is_told_once_and_not_beside_the_test_of_all_levels():
    frame = simulated().assign(y=lambda each: each.amount + (each.g == "B") * each.x**2)
    report = consult(frame, formula="y ~ g * curve(x)")
    assert coefficient(report, "curve(x)").link_scale.p is None
    note = next(line for line in render(report, "latex").splitlines() if "Each estimate allows" in line)
    assert note.count("Where g = A, as x grows") == 1


def test_an_inflated_count_part_is_named_and_its_observed_amounts_are_rates():
    frame = simulated()
    report = consult(frame, formula="claims ~ g", zeros="inflated", exposure="years")
    assert report.coefficients[0].equation == "How many, if not a sure zero"
    totals = frame[frame.claims > 0].groupby("g")[["claims", "years"]].sum()
    observed = [each.observed for each in report.levels if each.part == "amount"]
    assert observed == pytest.approx((totals.claims / totals.years).tolist())
    assert "| Rate, if any |" in render(report, "markdown")


def test_an_imputed_focus_is_counted_in_the_manuscript():
    frame = simulated(120)[["amount", "g", "x"]]
    frame.loc[:19, "g"] = None
    report = consult(frame, formula="amount ~ g + x", focus="g", impute=5)
    assert "included 120 observations, with values imputed for g in 20 rows" in report.results
    assert "| g, missing, n | 20 | 0 | 0 | 0 |" in render(report, "markdown")


def test_a_row_that_decides_a_lone_mean_is_named():
    values = [*np.linspace(1, 3, 20), 900]
    finding = consult(pd.DataFrame({"y": values}), formula="y ~ 1").findings[0]
    assert re.search(r"rests on row 21\. Without it, .*\b2\.0", finding)


def test_a_focus_of_cases_and_controls_is_told_at_each_level_that_it_interacts_with():
    frame = simulated().assign(arm=np.resize(["drug", "placebo"], 300))
    report = consult(frame, formula="event ~ arm * g", focus="arm", case_control=True)
    cells = pd.crosstab([frame.g, frame.arm], frame.event)
    odds = (cells.yes / cells.no).unstack()
    for level, ratio in (odds.drug / odds.placebo).items():
        assert re.search(rf"{ratio:#.3g}\d? \[[^]]*\] for {level}", report.findings[0])
    assert "Observed" not in report.findings[0]


def test_counts_of_all_the_rows_do_not_stand_under_a_subgroup():
    frame = simulated().assign(arm=np.resize(["drug", "placebo"], 300))
    counts = f"{(frame.event[frame.arm == 'drug'] == 'yes').sum()}/150"
    assert counts in render(consult(frame, formula="event ~ arm + g", focus="arm"), "markdown")
    assert counts not in render(consult(frame, formula="event ~ arm * g", focus="arm"), "markdown")


def two_ranges(start):
    """Level a covers 0 to 10, and b ten times as much from `start`, with another slope."""
    x = np.r_[np.linspace(0, 10, 101), np.linspace(start, start + 100, 201)]
    frame = pd.DataFrame({"x": x, "g": ["a"] * 101 + ["b"] * 201})
    return frame.assign(y=np.where(frame.g == "a", 3 * x, 10 + x) + np.resize([-1, 0, 1], len(x)))


def test_levels_with_their_own_slopes_are_compared_where_both_have_rows():
    frame = two_ranges(start=-3)
    report = consult(frame, formula="y ~ g * x", focus="g")
    low, high = map(
        float, re.search(r"x from (\S+) to (\S+), which the levels share", report.findings[0]).groups()
    )
    assert 0 <= low < high <= 10
    lines = {g: np.poly1d(np.polyfit(own.x, own.y, 1)) for g, own in frame.groupby("g")}
    assert len(report.simple_effects) == 3
    for effect in report.simple_effects:
        assert low <= float(effect.at) <= high
        assert effect.estimate == pytest.approx((lines["b"] - lines["a"])(float(effect.at)))


@pytest.mark.parametrize("strays", [[], [0, -1]])
def test_levels_that_never_meet_are_not_compared(strays):
    frame = two_ranges(start=50)
    frame.loc[frame.index[strays], "g"] = ["b", "a"][: len(strays)]
    report = consult(frame, formula="y ~ g * x", focus="g")
    assert report.findings[0].startswith("There is too little overlap in x to compare the levels of g")
    assert "There was too little overlap in x" in report.results
    assert not report.simple_effects


def test_a_spline_through_three_values_does_not_place_its_peak():
    frame = pd.DataFrame(
        {"x": np.repeat([1, 2, 3], 30), "y": np.repeat([2, 9, 1], 30) + np.resize([-1, 0, 1.5], 90)}
    )
    assert "rises until about 2, then falls:" in consult(frame, formula="y ~ curve(x)").findings[0]


def test_scattered_amounts_do_not_drown_a_clear_gap_in_the_zeros():
    amounts = np.resize([1] * 14 + [2] * 5 + [90], 400)
    frame = pd.DataFrame(
        {"y": np.r_[amounts[:200], [0] * 200, amounts[:280], [0] * 120], "arm": np.repeat(["a", "b"], 400)}
    )
    zeros_alone = stats.chi2_contingency([[200, 200], [280, 120]]).statistic
    (test,) = consult(frame, formula="y ~ arm", zeros="hurdle", pdf="poisson").tests
    assert test.p < 100 * stats.chi2.sf(zeros_alone, 2)
