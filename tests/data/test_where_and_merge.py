import numpy as np
import pandas as pd
import pyreadstat
import pytest

from glmconsult import DataError, Reading, Spec, consult, predict_rows, read_table
from glmconsult.data.expressions.where import parse_where
from glmconsult.data.values.merge import merge_levels
from glmconsult.errors import UsageError

PEOPLE = """\
age,sex,pain,time in bed (h),seen,code,limit
17,female,mild,8,2024-01-01 09:00,007,20
18,male,severe,6.5,2024-01-02 09:00,07,18
65,female,moderate,7,2024-01-03 09:00,7,60
,male,,9,2024-01-04 09:00,7,1
"""


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ("age >= 18", [1, 2]),
        ("AGE<18", [0]),
        ("not age >= 18", [0]),
        ("age != 18", [0, 2]),
        ("age is missing", [3]),
        ("pain is not missing", [0, 1, 2]),
        ("sex = Female", [0, 2]),
        ("sex == 'male' or age > 60 and pain = mild", [1, 3]),
        ("(sex = male | age > 60) & pain != severe", [2]),
        ("pain >= moderate", [1, 2]),
        ('pain in (mild, "severe")', [0, 1]),
        ("age not in [17, 18]", [2]),
        ("time in bed (h) <= 7", [1, 2]),
        ("`time in bed (h)` > 8", [3]),
        ("seen <= 2024-01-02", [0, 1]),
        ("code = 07", [1]),
        ("age > limit", [2]),
        ("age >= limit + 5", [2]),
        ("18 <= age", [1, 2]),
        ("abs(age - limit) in (0, 3)", [0, 1]),
        ("(age - limit) / 2 > 1 or sex = male", [1, 2, 3]),
        ("age + limit is missing", [3]),
        ("age > 35/2", [1, 2]),
        ("time in bed (h) - 6.4 = 0.1", [1]),
        ("timeinbed(h) < 7", [1]),
    ],
)
def test_rows_kept(table_of, text, rows):
    table = table_of(PEOPLE)
    assert np.flatnonzero(parse_where(text, table).holds(table)).tolist() == rows


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("", "needs a column"),
        ("age", "needs a comparison"),
        ("age >", "needs a value"),
        ("agee > 1", "Did you mean 'age'"),
        ("age > old", "compares the numbers"),
        ("age > 1,200", "Write 1.2000 or 1200"),
        ("18 <= age < 65", "needs 'and' or 'or' at '< 65'"),
        ("sex = femal", "Did you mean 'female'"),
        ("sex > male", "no known order"),
        ("(age > 1", "closing bracket"),
        ("seen > 01/02/2024", "2024-01-31"),
        ("len('age') > 1", "no function"),
        ("(" * 500, "too many brackets"),
    ],
    ids=lambda text: text[:20],
)
def test_a_wrong_condition_is_explained(table_of, text, problem):
    table = table_of(PEOPLE)
    with pytest.raises(UsageError, match=problem):
        parse_where(text, table).holds(table)


def test_columns_are_compared_exactly(table_of):
    table = table_of("a,b\n1700000000000001,1700000000000000\n5,5\n")
    assert parse_where("a > b", table).holds(table).tolist() == [True, False]


def test_merged_neighbours_keep_their_order(table_of):
    merged = merge_levels(table_of(PEOPLE).column("pain").levels(), {"rest": ["Moderate", "mild"]})
    assert (merged.labels, merged.codes.tolist(), merged.ordered) == (("rest", "severe"), [0, 1, 0, -1], True)
    assert merged.notes == ("In 'pain', 'mild' and 'moderate' were merged into 'rest'.",)


def test_merging_across_a_level_leaves_no_order(table_of):
    assert not merge_levels(table_of(PEOPLE).column("pain").levels(), {"ends": ["mild", "severe"]}).ordered


def test_a_level_cannot_go_two_ways(table_of):
    with pytest.raises(UsageError, match="into both"):
        merge_levels(table_of(PEOPLE).column("pain").levels(), {"a": ["mild"], "b": ["mild"]})


VISITS = pd.DataFrame(
    {
        "y": [1.5, 2.5, 4.5, 8.5, 16.5, 32.5],
        "site": ["Leeds", "leeds", "York", "Leeds", "leeds", "Hull"],
        "job": ["porter", "clerk", "head", "porter", "clerk", "head"],
        "race": [1, 2, 3, 1, 2, 3],
        "q1": ["never", "often", "always", "never", "oftn", "always"],
        "q2": ["never", "never", "often", "often", "always", "always"],
    }
)
STAFF = {"job": {"staff": ["porter", "clerk"]}}


def mean_of(data, predicted="y", **options):
    scales = {predicted: "metric"}
    return consult(data, predicted=predicted, scales=scales, **options).coefficients[0].link_scale.estimate


@pytest.mark.parametrize(
    ("where", "options", "rows"),
    [
        ("site = Leeds", {"merges": {"site": {"Leeds": ["leeds"]}}}, [0, 1, 3, 4]),
        ("job = staff", {"merges": STAFF}, [0, 1, 3, 4]),
        ("job != clerk", {"merges": STAFF}, [0, 2, 3, 5]),
        ("race = other", {"merges": {"race": {"other": ["2", "3"]}}}, [1, 2, 4, 5]),
        ("job >= clerk", {"levels": {"job": ["porter", "clerk", "head"]}}, [1, 2, 4, 5]),
        ("job > typist", {"levels": {"job": ["porter", "typist", "clerk", "head"]}}, [1, 2, 4, 5]),
        ("job + race > 3", {"levels": {"job": ["porter", "clerk", "head"]}}, [1, 2, 4, 5]),
    ],
)
def test_a_condition_sees_merges_and_orders(where, options, rows):
    assert mean_of(VISITS, where=where, **options) == pytest.approx(VISITS.y[rows].mean())


def test_arithmetic_sees_merges():
    merges = {"q1": {"often": ["oftn", "always"]}}
    assert mean_of(VISITS, "s", compute="s = q1 + q2", merges=merges) == pytest.approx((10 + 12) / 6)


def test_a_merge_of_an_unknown_level_is_refused_where_only_a_condition_uses_it():
    with pytest.raises(UsageError, match="no level 'portr'"):
        mean_of(VISITS, where="job = staff", merges={"job": {"staff": ["portr", "clerk"]}})


def test_a_number_is_recoded_in_a_computed_column():
    assert mean_of(VISITS, "r", compute="r = race / 2", merges={"r": {"4": ["1.5"]}}) == pytest.approx(11 / 6)


@pytest.mark.parametrize(("test", "new"), [("job = staff", "head"), ("q2 < always", "always")])
def test_new_rows_need_not_hold_the_level_that_is_tested(test, new):
    spec = Spec(formula="y ~ t", compute=f"t = {test}", merges=STAFF, as_asked=True)
    found = predict_rows(VISITS, spec, pd.DataFrame({(name := test.split()[0]): [new]}))
    assert found.columns["predicted"] == pytest.approx(VISITS.y[VISITS[name] == new].mean())


def test_stacked_value_labels_keep_their_codes(tmp_path):
    frame = pd.DataFrame({"a": [1.0, 2, 5, 9, 1, 2], "b": [2.0, 2, 5, 5, 1, 1]})
    labels = {name: {1: "poor", 2: "fair", 5: "superb", 9: "Don't know"} for name in frame}
    pyreadstat.write_sav(frame, path := tmp_path / "items.sav", variable_value_labels=labels)
    found = mean_of(read_table(path), "q", stack="q=a,b", cluster="row")
    assert found == pytest.approx(27 / 11)


@pytest.mark.parametrize("where", ["q2 >= often", "q2 + race > 3", "s > 3"])
def test_the_pinned_request_keeps_the_same_rows(where):
    steps = ["never", "rarely", "often", "always"] * 6
    frame = pd.DataFrame({"y": np.arange(24.0) ** 0.5, "q2": steps, "race": 2})
    report = consult(frame, formula="y ~ q2", where=where, compute="s = q2 + race")
    kept = 12 if "often" in where else 18
    assert (report.data.rows_used, consult(frame, report.spec).data.rows_used) == (kept, kept)


def test_two_digit_years_of_birth_need_their_century():
    frame = pd.DataFrame({"born": ["25/03/55", "25-Mar-75", "25/03/85"], "seen": "25/03/15"})
    ages = {"predicted": "age", "compute": "age = round((seen - born) / 365.25)"}
    with pytest.raises(DataError, match="century") as stop:
        mean_of(frame, **ages)
    assert stop.value.ways_out[0].arguments == ["--first-year", "1930"]
    assert mean_of(frame, **ages, reading=Reading(first_year=1930)) == pytest.approx((60 + 40 + 30) / 3)


MEASURES = (
    "y;pay;share;kg;lb\n1,5;1.200;0,1;60 kg;130 lb\n2,5;2.400;0,3;70 kg;150 lb\n5,5;900;0,4;85 kg;180 lb\n"
)


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({"where": "pay > 2.000"}, "two numbers"),
        ({"where": "kg > 150 lb"}, "in 'lb', but"),
        ({"where": "share > 25%"}, "shares"),
        ({"stack": "weight=kg,lb"}, "in 'lb', but"),
        ({"compute": "gain = kg - lb"}, "in 'lb', but"),
        ({"where": "y > 2024-01-01"}, "compares the numbers"),
        ({"compute": "days = y - 01/02/2024"}, "a date written as"),
    ],
)
def test_a_number_in_another_style_or_unit_is_refused(table_of, options, said):
    with pytest.raises((DataError, UsageError), match=said):
        mean_of(table_of(MEASURES), **options)


def test_new_rows_are_in_the_fitted_unit(table_of):
    table, spec = table_of(MEASURES), Spec(formula="y ~ kg", as_asked=True)
    assert mean_of(table, where="kg > 65 kg") == pytest.approx(4)
    with pytest.raises(DataError, match="in 'lb', but"):
        predict_rows(table, spec, pd.DataFrame({"kg": ["150 lb"]}))


DAYS = pd.DataFrame(
    {"y": [1.5, 2.5, 4.5, 8.5], "seen": ["2024-02-29", "2024-03-01", "2024-03-31", "2024-04-01"]}
)


@pytest.mark.parametrize(
    ("where", "rows"),
    [
        ("seen = 2024-03", [1, 2]),
        ("seen <= Mar 2024", [0, 1, 2]),
        ("seen + 30 > 2024-04-01", [2, 3]),
        ("due > 2024-04-01", [2, 3]),
    ],
)
def test_a_written_date_is_no_arithmetic_and_a_month_has_all_its_days(where, rows):
    assert mean_of(DAYS, where=where, compute="due = seen + 30") == pytest.approx(DAYS.y[rows].mean())


def test_days_since_a_written_date():
    assert mean_of(DAYS, "days", compute="days = seen - 2024-03-01") == pytest.approx((-1 + 0 + 30 + 31) / 4)


def test_minutes_are_not_taken_from_hours():
    times = {"first": [f"5{m % 9}:{m:02}" for m in range(15)], "last": [f"1:{m:02}:00" for m in range(15)]}
    with pytest.raises(DataError, match="is joined with"):
        mean_of(pd.DataFrame(times), "d", compute="d = last - first")
