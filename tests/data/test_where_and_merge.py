import numpy as np
import pytest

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
        ("age > 1,200", "plain number"),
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
