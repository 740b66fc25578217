import numpy as np
import pandas as pd
import pytest

from glmconsult import consult


def entries(report, name):
    return [entry for entry in report.description.entries if entry.variable == name]


def test_amounts_and_levels_are_split_by_the_focus(fitted):
    report = fitted("y ~ arm + age + cost + event", focus="arm")
    assert (report.description.groups, report.description.rows) == (["All", "control", "drug"], [45, 23, 22])
    (age,), (cost,), (no, yes) = (entries(report, name) for name in ("age", "cost", "event"))
    assert (age.kind, age.values[1:]) == (
        "mean",
        [pytest.approx([41, 6.78233]), pytest.approx([40.772727, 6.851707])],
    )
    assert age.standardised_difference == pytest.approx(
        (41 - 40.772727) / np.hypot(6.78233, 6.851707) * 2**0.5, 1e-4
    )
    assert (cost.kind, cost.values[1:]) == ("median", [[32, 4, 192], [32, 5, 224]])
    p, q = 6 / 23, 14 / 22
    assert yes.values == [pytest.approx([20, 20 / 45]), pytest.approx([6, p]), pytest.approx([14, q])]
    assert no.standardised_difference == pytest.approx((q - p) / np.sqrt((p * (1 - p) + q * (1 - q)) / 2))


def test_a_frequency_is_as_many_rows(fitted, trial):
    formula, repeated = "y ~ arm + age + cost + dose", trial.loc[trial.index.repeat(trial.w)]
    short, long = fitted(formula, frequency="w", focus="arm"), fitted(formula, repeated, focus="arm")
    assert short.description.rows == long.description.rows
    for one, other in zip(short.description.entries, long.description.entries, strict=True):
        assert np.array(one.values) == pytest.approx(np.array(other.values))
        assert one.standardised_difference == pytest.approx(other.standardised_difference)


def test_a_survey_has_weighted_summaries_and_plain_counts(fitted):
    report = fitted("y ~ age + cost + dose", weights="w")
    assert report.description.rows == [45]
    assert entries(report, "age")[0].values == [pytest.approx([41.2962963, 6.6675084])]
    assert entries(report, "cost")[0].values == [[32, 4, 256]]
    assert entries(report, "dose")[1].values == [pytest.approx([15, 0.3777778])]


@pytest.mark.parametrize("design", [{"group": "subject"}, {"cluster": "subject"}, {}])
def test_a_person_counts_once_whatever_their_visits(visits, design):
    report = consult(visits, formula="score ~ arm + age + month", focus="arm", **design)
    assert report.description.rows == [12, 6, 6]
    assert [mean for mean, _ in entries(report, "age")[0].values] == pytest.approx([37, 35.5, 38.5])
    assert entries(report, "score")[0].values[0][0] == pytest.approx(visits.score.mean())
    assert entries(report, "score")[0].label == "score (all rows)"


def test_cases_and_controls_are_the_columns(fitted):
    table = fitted("event ~ arm + age", focus="arm", case_control=True).description
    assert (table.by, table.rows) == ("event", [45, 25, 20])


@pytest.mark.parametrize(("impute", "rows"), [(None, [37, 18, 19]), (3, [42, 21, 21])])
def test_missing_values_are_counted_and_never_described(fitted, trial, impute, rows):
    trial.loc[[0, 1, 2, 3, 4, 44], "age"] = np.nan
    wanted = trial.assign(place=trial.index)
    report = fitted("y ~ arm + age", wanted, focus="arm", impute=impute, where="place < 42")
    age, missing = entries(report, "age")
    assert report.description.rows == rows
    assert age.values[0] == pytest.approx([trial.age[:42].mean(), trial.age[:42].std()])
    assert (missing.kind, missing.values) == ("missing", [[5], [3], [2]])


def test_trials_are_what_is_counted():
    totals = pd.DataFrame({"page": ["a", "b"], "sales": [30, 45], "visitors": [200, 180]})
    report = consult(totals, formula="sales ~ page", trials="visitors")
    assert report.description.rows == [380, 200, 180]
    assert entries(report, "sales")[0].values[1:] == [pytest.approx([30, 0.15]), pytest.approx([45, 0.25])]


def test_rare_levels_of_a_long_list_are_joined():
    sites = np.repeat([f"site {n:02}" for n in range(20)], range(22, 2, -1))
    frame = pd.DataFrame({"site": sites, "y": np.random.default_rng(0).normal(size=len(sites))})
    *_, last = entries(consult(frame, formula="y ~ site"), "site")
    assert (last.level, last.values[0][0]) == ("6 others", 8 + 7 + 6 + 5 + 4 + 3)


def test_a_person_who_lacks_a_value_is_missing_once(visits):
    visits.loc[visits.subject == 2, "age"] = np.nan
    report = consult(visits, formula="score ~ arm + age", focus="arm", group="subject")
    assert entries(report, "age")[1].values == [[1], [0], [1]]
