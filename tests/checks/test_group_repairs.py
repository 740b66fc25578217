"""Each repair under --group gives the analysis that a statistician would have chosen."""

import numpy as np
import pandas as pd
import pytest
from grouped import factorial, people, spreads
from scipy import stats
from scipy.special import expit
from tables import check, coefficient, link_scale, model_for

from glmconsult import consult
from glmconsult.analysis import computing
from glmconsult.checks.judge import judgement
from glmconsult.fitting.estimate import estimate

SLOPES = "slopes that differ by group"


def by_person(frame, formula, **options):
    return consult(frame, formula=formula, group="person", **options)


def own_slopes(frame):
    return [np.polyfit(own.x, own.y, 1)[0] for _, own in frame.groupby("person")]


def test_clean_groups_are_left_alone():
    report, textbook = (by_person(people(), "y ~ x + arm", se=se) for se in ("auto", "model"))
    assert not report.estimation.repairs
    assert link_scale(report, "high") == pytest.approx(link_scale(textbook, "high"))


@pytest.mark.parametrize("count", [4, 20])
def test_slopes_that_differ_give_the_t_test_of_each_persons_own(count):
    frame = people(count, 12, slope_sd=2)
    report = by_person(frame, "y ~ x")
    assert "adds (x | person)" in check(report, SLOPES).repair
    assert report.tests[0].p == pytest.approx(stats.ttest_1samp(own_slopes(frame), 0).pvalue, rel=0.01)
    assert "--slope" not in report.command


@pytest.mark.parametrize("options", [{"se": "model"}, {"as_asked": True}])
def test_a_model_as_asked_gets_a_warning_instead(options):
    report = by_person(people(slope_sd=2), "y ~ x", **options)
    assert (check(report, SLOPES).status, list(spreads(report))) == ("warning", ["sigma", "sd(person)"])


def test_a_weak_sign_counts_only_among_groups_that_differ_already():
    frame = people(5, 12, seed=5)
    alike = frame.assign(y=frame.y - frame.groupby("person").y.transform("mean"))
    found = [check(by_person(each, "y ~ x"), SLOPES) for each in (frame, alike)]
    assert [(each.status, 0.05 < each.evidence["p"] < 0.26) for each in found] == [
        ("repaired", True),
        ("ok", True),
    ]


def test_a_within_person_contrast_gets_its_own_error_term():
    frame = factorial(1.5)
    means = frame.groupby(["condition", "person"]).y.mean()
    test = by_person(frame, "y ~ condition * load").tests[0]
    assert (test.statistic, test.df_residual) == pytest.approx(
        (stats.ttest_rel(means["on"], means["off"]).statistic ** 2, 15), rel=1e-3
    )


def test_visits_that_fan_out_give_paired_t_tests():
    frame = people(24, 4, slope_sd=3).assign(visit=list("abcd") * 24)
    report, wide = by_person(frame, "y ~ visit"), frame.pivot(index="person", columns="visit", values="y")
    assert (check(report, SLOPES).status, report.estimation.se) == ("repaired", "cluster")
    found = coefficient(report, "visit[d]").link_scale.p
    assert found == pytest.approx(stats.ttest_rel(wide.a, wide.d).pvalue, rel=1e-3)


def test_items_that_were_not_named_are_added():
    frame = people(visits=16, item_sd=1)
    report, named = by_person(frame, "y ~ x"), by_person(frame, "y ~ x + (1 | item)")
    assert "adds (1 | item)" in check(report, "unnamed unit").repair
    assert link_scale(report, "high") == pytest.approx(link_scale(named, "high"), rel=1e-4)


def test_an_unnamed_unit_with_blanks_loses_no_row():
    frame = people(visits=16, item_sd=1).assign(item=lambda f: f.item.mask(f.index < 5))
    report = by_person(frame, "y ~ x")
    assert ("sd(item)" in spreads(report), report.data.rows_used) == (True, len(frame))


def confounded():
    random, person = np.random.default_rng(0), np.repeat(np.arange(60), 4)
    own = random.normal(size=60)[person]
    return pd.DataFrame(
        {"person": person, "x": own + random.normal(size=240), "y": own + random.normal(size=240)}
    )


def test_the_slope_within_is_kept_apart_from_that_between():
    frame = confounded()
    means = frame.groupby("person").transform("mean")
    within, between = np.polyfit(frame.x - means.x, frame.y, 1)[0], np.polyfit(means.x, means.y, 1)[0]
    report = by_person(frame, "y ~ x")
    assert link_scale(report)[1:] == pytest.approx([within, between - within])
    assert check(report, "within and between groups").status == "repaired"


@computing()
def test_each_imputed_table_has_group_means_of_its_own():
    frame = confounded().assign(x=lambda f: f.x.mask(f.index % 7 == 0))
    found = judgement(model_for(frame, formula="y ~ x", group="person", impute=3))
    model, x = found.inference.model, found.imputed[0].rows.columns["x"]
    rows = estimate(model.on(model.sample.with_values({"x": x}))).model.rows
    assert rows.columns["mean(x|person)"] == pytest.approx(pd.Series(x).groupby(rows.group).transform("mean"))


def test_a_blended_slope_is_not_called_within():
    assert "ithin one" not in " ".join(by_person(confounded(), "y ~ x", as_asked=True).findings)


def test_dropout_is_not_taken_for_a_slope_between_groups():
    frame = people(200, 6)
    frame = frame[frame.groupby("person").y.transform(lambda y: (y.shift() < -0.5).cumsum() == 0)]
    assert len(by_person(frame, "y ~ x", detail="brief").coefficients) == 2


def test_overdispersion_widens_a_slope_within_groups_as_far_as_it_should():
    frame, random = people(8, 200), np.random.default_rng(1)
    frame["visits"] = 5 * random.poisson(np.exp(1 + frame.person / 8))
    report, textbook = (by_person(frame, "visits ~ x", pdf="poisson", se=se) for se in ("auto", "model"))
    assert check(report, "overdispersion").status == "repaired"
    assert link_scale(report, "se")[1] / link_scale(textbook, "se")[1] == pytest.approx(5**0.5, rel=0.06)
    assert link_scale(report, "se")[0] / link_scale(textbook, "se")[0] == pytest.approx(
        (8 / 7) ** 0.5, rel=0.01
    )


@pytest.mark.parametrize("count", [6, 29, 30])
def test_few_groups_of_large_counts_give_the_t_test_of_their_logs(count):
    random, person = np.random.default_rng(0), np.repeat(np.arange(count), 5)
    frame = pd.DataFrame({"person": person, "arm": np.where(person % 2, "drug", "placebo")})
    frame["y"] = random.poisson(np.exp(random.normal(8, 1, count))[person])
    logs = np.log(frame.groupby(["arm", "person"]).y.mean())
    report, expected = (
        by_person(frame, "y ~ arm", pdf="poisson"),
        stats.ttest_ind(logs["drug"], logs["placebo"]),
    )
    assert (report.tests[0].p, report.tests[0].df_residual) == pytest.approx(
        (expected.pvalue, count - 2), rel=0.01
    )


def test_sparse_events_are_clustered_and_not_left_to_laplace():
    frame, random = people(150, 6), np.random.default_rng(0)
    eta = random.normal(0, 4, 150)[frame.person] + random.normal(0, 4, 150)[frame.person] * frame.x
    frame["event"] = 1 * (random.uniform(size=len(frame)) < expit(eta))
    report, asked = by_person(frame, "event ~ x"), consult(frame, formula="event ~ x + (x | person)")
    assert (report.estimation.se, list(spreads(report))) == ("cluster", ["sd(person)"])
    assert check(asked, "Laplace's approximation").status == "warning"


def test_the_order_of_rows_plays_no_part():
    frame = people(slope_sd=1, item_sd=1)
    one, other = (
        by_person(each, "visits ~ x + arm", pdf="poisson")
        for each in (frame, frame.sample(frac=1, random_state=0))
    )
    assert spreads(one) == pytest.approx(spreads(other), rel=1e-3)


def test_a_bend_between_groups_is_not_hidden_by_their_own_effects():
    rng = np.random.default_rng(0)
    x = np.linspace(-2, 2, 60)
    own = x**2 + rng.normal(size=60) / 2
    frame = pd.DataFrame({"person": np.repeat(np.arange(60), 12), "x": np.repeat(x, 12)})
    report = by_person(frame.assign(y=np.repeat(own, 12) + rng.normal(size=720) / 2), "y ~ x")
    assert check(report, "curved relation").status == "repaired"


def test_slopes_of_three_yes_or_no_rows_a_person_are_met_by_clustering():
    rng = np.random.default_rng(0)
    person, x = np.arange(9000) // 3, rng.normal(size=9000)
    leaning = x * 1.5 * rng.normal(size=3000)[person] + rng.normal(size=3000)[person] / 2
    report = by_person(
        pd.DataFrame({"person": person, "x": x, "y": rng.random(9000) < expit(leaning)}), "y ~ x"
    )
    assert "errors clustered by person" in check(report, SLOPES).repair


def test_a_penalised_fit_is_clustered_where_another_would_get_slopes():
    rng = np.random.default_rng(0)
    person, x = np.arange(2400) // 40, rng.normal(size=2400)
    frame = pd.DataFrame({"person": person, "x": x, "rare": np.arange(2400) % 240 == 0})
    frame["y"] = rng.random(2400) < expit(x * rng.normal(size=60)[person] + rng.normal(size=60)[person])
    assert "(x | person)" in check(by_person(frame, "y ~ x + rare"), SLOPES).repair
    assert (
        "clustered" in check(by_person(frame.assign(y=frame.y | frame.rare), "y ~ x + rare"), SLOPES).repair
    )
