import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

from glmconsult.data.guessing.scale import guess_scale
from glmconsult.data.read import read_table
from glmconsult.data.values.amounts import amount
from glmconsult.errors import DataError, UsageError

NAN = np.nan
MANY = [f"{row / 4}" for row in range(700)]


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["1.200", "2.5"], [1.2, 2.5]),
        (["1,200", "950", "1,200,000"], [1200, 950, 1_200_000]),
        (["1,5", "1,200"], [1.5, 1.2]),
        (["1.234,5", "9.912"], [1234.5, 9912]),
        (["1 234,5", "1\u00a0000"], [1234.5, 1000]),
        (["1'234.5", "12,34,567"], [1234.5, 1_234_567]),
        (["$1,200.50", "-$3", "($4.50)", "7"], [1200.5, -3, -4.5, 7]),
        (["12,5 €", "3 €"], [12.5, 3]),
        (["12%", "0.5 %", "0"], [12, 0.5, 0]),
        (["70 kg", "81.5kg"], [70, 81.5]),
        (["−1.5", "-2", "+3", "1e3", ".5", "５．５"], [-1.5, -2, 3, 1000, 0.5, 5.5]),
        (["1.5", "?", ".", " ", " NA", "#DIV/0!", "null", "None", "2"], [1.5, *[NAN] * 7, 2]),
    ],
)
def test_numbers_as_people_write_them(column_of, cells, values):
    assert_array_equal(column_of(cells).numbers().values, values)


@settings(derandomize=True, max_examples=200, database=None)
@given(st.integers(-(10**12), 10**12), st.sampled_from([",.", ".,", " ,", "'."]))
def test_any_amount_survives_its_thousands_marks(cents, marks):
    assert amount(f"{cents / 100:,.2f}".translate(str.maketrans(",.", marks))) == cents / 100


@pytest.mark.parametrize("numbers", [MANY[:8], MANY])
@pytest.mark.parametrize("stray", ["<0.1", "about 3", "1,5", "inf", "5 lb", "12%", "1.2.3", "10²", "1e999"])
def test_a_stray_cell_is_pointed_at_and_makes_no_factor(column_of, numbers, stray):
    column = column_of([*numbers, stray, "1.5"])
    assert guess_scale(column).scale == "metric"
    with pytest.raises(DataError, match=f"line {len(numbers) + 2} holds '{stray}'"):
        column.numbers()


@pytest.mark.parametrize("numbers", [MANY[:8], MANY])
def test_missing_marks_are_counted(column_of, numbers):
    column = column_of([*numbers, "?", "?", "", "-99.0", "1"], missing=("-99",))
    assert column.missing_count == 4
    assert "'?' (2 cells)" in column.numbers().notes[0]
    assert np.nanmin(column.numbers().values) == 0


def test_a_detection_limit_does_not_make_measurements_ordinal(column_of):
    assert column_of(["<0.1", "0.4", "0.7", "1.5", "2.25"]).strays == ["<0.1"]
    assert guess_scale(column_of(["<0.1", "0.4", "0.7", "1.5", "2.25"])).scale == "metric"


def test_none_among_counts_without_a_zero_is_not_taken_for_missing(column_of):
    assert column_of(["None", "1", "2", "1"]).missing_count == 0


def test_a_doubtful_decimal_mark_is_asked_for(column_of):
    with pytest.raises(DataError, match=r"line 2 holds '1\.200'.*--decimal"):
        column_of(["1.200", "950"], delimiter=";").numbers()
    assert column_of(["1.200", "950"], delimiter=";", decimal=",").numbers().values[0] == 1200
    assert column_of(["1.200", "950"], delimiter=";", decimal=".").numbers().values[0] == 1.2


@pytest.mark.parametrize(
    "cells",
    [
        ["2024-01-31", "2024-03-01"],
        ["31/01/2024", "01/03/2024"],
        ["1/31/2024", "3/1/2024"],
        ["31.01.24", "01.03.24"],
        ["2024/01/31", "2024/3/1"],
        ["31 Jan 2024", "1st March 2024"],
        ["Wednesday, January 31, 2024", "2024-Mar-01"],
        ["Jan 31, 2024", "01-MAR-24"],
        ["2024-01-31T05:30:00+05:30", "2024-03-01 00:00Z"],
        ["1/31/2024 12:00 AM", "2/29/2024 7:00 PM -05:00"],
    ],
)
def test_dates_are_days_since_the_first(column_of, cells):
    numbers = column_of(cells).numbers()
    assert (numbers.values.tolist(), numbers.unit, numbers.origin) == ([0, 30], "days", "2024-01-31")


@pytest.mark.parametrize("cells", [["2002 Jan", "2002 Mar"], ["01/2002", "3/2002"], ["Jan 2002", "2002-03"]])
def test_a_month_is_its_first_day(column_of, cells):
    assert column_of(cells).numbers().values.tolist() == [0, 59]


def test_eight_digits_are_a_date_only_under_a_name_that_says_so(column_of):
    cells = [f"{year}{day}" for year in range(1950, 2020) for day in ("0131", "0201")]
    assert column_of(cells, "visit_date").numbers().values[:3].tolist() == [0, 1, 365]
    assert column_of(cells, "invoice").numbers().values[0] == 19_500_131


def test_many_times_are_amounts_and_a_few_are_labels(column_of):
    times = [f"{hour}:30" for hour in range(20)]
    assert guess_scale(column_of(times)).scale == "metric"
    assert column_of([*times, "2:15 pm"]).numbers().values[-2:].tolist() == [19.5, 14.25]
    assert guess_scale(column_of(["1:10", "1:20", "1:40"])).scale == "nominal"
    assert column_of(["1:07:30", "0:45:00"]).numbers().values.tolist() == [1.125, 0.75]
    with pytest.raises(DataError, match="line 22 holds '1:02:03'"):
        column_of([*times, "1:02:03"]).numbers()


def test_among_many_names_a_space_tells_two_apart(column_of):
    assert len(column_of(["Westside", "West Side", *(f"place {n}" for n in range(40))]).levels().labels) == 42


def test_open_bands_are_not_negative_numbers(column_of):
    assert column_of(["30-", "20-", "40-"]).levels().labels == ("20-", "30-", "40-")


def test_day_and_month_are_never_swapped_silently(column_of):
    cells = ["01/02/2024", "01/03/2024"]
    with pytest.raises(DataError, match="--date-order"):
        column_of(cells).numbers()
    assert column_of(cells, date_order="dmy").numbers().values[1] == 29
    assert column_of(cells, date_order="mdy").numbers().values[1] == 1
    with pytest.raises(DataError, match="--date-order"):
        column_of(["24-01-05", "24-01-06", "24-02-20"]).numbers()
    with pytest.raises(DataError, match="line 9 holds '01/21/2024'"):
        column_of([*(f"{day}/01/2024" for day in range(13, 20)), "01/21/2024"]).numbers()


def test_new_dates_are_counted_like_the_fitted_ones(column_of):
    fitted = column_of(["2024-01-01 08:00", "2024-01-01 20:00"]).numbers()
    assert fitted.unit == "hours"
    assert column_of(["2024-01-03"]).numbers(like=fitted).values.tolist() == [40]
    with pytest.raises(DataError, match="Give dates"):
        column_of(["3"]).numbers(like=fitted)


@pytest.mark.parametrize(
    ("cells", "labels"),
    [
        (["007", "07", "7", "7.0"], ("007", "07", "7")),
        (["1.10", "1.1"], ("1.1", "1.10")),
        (["10", "9", "-1"], ("-1", "9", "10")),
        (["9007199254740993", "9007199254740992", ""], ("9007199254740992", "9007199254740993")),
        (["b10", "B2", "a"], ("a", "B2", "b10")),
        (["Mar", "Jan", "Feb"], ("Jan", "Feb", "Mar")),
        (["None", "Compost", "NA", "N/A", "?"], ("Compost", "None")),
        (["NA", "EU", "AS"], ("AS", "EU", "NA")),
        (["Na", "K"], ("K", "Na")),
        (["+", "-"], ("+", "-")),
        (["North"] * 5 + ["north", " North ", "North.", "South"], ("North", "South")),
        (["Male", "Male", "male", "MALE", "Female"], ("Female", "Male")),
        (["yes", "yes", "Y", "no", "no", "N", "na", "null"], ("no", "yes")),
        (["Male", "Male", "M", "F"], ("F", "Male")),
        (["M", "Medium", "L"], ("L", "M", "Medium")),
        (
            ["New York", "New York", "new york", "NewYork", "New-York", "Rome"],
            ("New York", "new york", "Rome"),
        ),
        (["A-B", "AB", "AB"], ("A-B", "AB")),
        (["M", "M", "m", "F"], ("F", "M")),
        (["caf\u00e9", "caf\u00e9", "cafe\u0301"], ("caf\u00e9",)),
        (["AA"] * 30 + ["Aa"] * 9 + ["aa"], ("AA", "Aa", "aa")),
        (["AABB", "AaBb", "aabb"], ("AABB", "AaBb", "aabb")),
        (["A", "a", "A", "a", "B"], ("A", "a", "B")),
    ],
)
def test_which_cells_are_one_level(column_of, cells, labels):
    assert column_of(cells).levels().labels == labels
    assert column_of(cells[::-1]).levels().labels == labels


def test_choices_about_levels_are_reported_and_can_be_undone(column_of):
    column = column_of(["North"] * 5 + ["north", "NA", "South"])
    assert column.levels().codes.tolist() == [0] * 6 + [-1, 1]
    merged, missing = column.levels().notes
    assert "'north' (1 cell) as 'North'" in merged
    assert "'NA' (1 cell) was read as missing" in missing
    assert column.levels(["NA", "north", "North"]).labels == ("NA", "North", "north", "South")


def test_a_level_is_found_forgivingly(column_of):
    assert column_of(["Low", "High"]).levels().index(" high") == 1
    assert column_of(["1.0", "2.50"]).levels().index("2.5") == 1
    with pytest.raises(UsageError, match=r"'v' has no level 'Hihg'\. Did you mean 'High'"):
        column_of(["Low", "High"]).levels().index("Hihg")


AGREEMENT = ["Disagree", "Neither agree nor disagree", "Agree"]


@pytest.mark.parametrize(
    ("cells", "labels"),
    [
        ([*AGREEMENT, "Don’t know", "Prefer not to say"], AGREEMENT),
        (["1 low", "2 medium", "3 high", "8 = Don't know / no answer"], ["1 low", "2 medium", "3 high"]),
        (["yes", "no", "Refused"], ["no", "yes"]),
        (["yes", "no", "Not sure"], ["no", "Not sure", "yes"]),
        (["SE", "NO", "DK", "FI"], ["DK", "FI", "NO", "SE"]),
        (["bus", "car", "Don't know"], ["bus", "car", "Don't know"]),
    ],
)
def test_non_answers_are_set_aside_only_beside_a_scale(column_of, cells, labels):
    column = column_of(cells)
    assert sorted(column.levels().labels) == sorted(labels)
    assert len(column.levels().notes) == (len(labels) < len(cells))
    assert len(column.levels(nominal=True).labels) == len(cells)


def test_non_answers_among_numbers_are_counted_as_missing(column_of):
    numbers = column_of([*MANY, "Refused", "don't know"]).numbers()
    assert np.isnan(numbers.values).sum() == 2
    assert "'Refused' (1 cell)" in numbers.notes[0]


@pytest.mark.parametrize(
    "labels",
    [
        ["1", "2", "2-", "3", "3-", "4-"],
        ["0 – never", "1", "2", "3", "4", "5 – always"],
        ["Calm", "2", "3", "4", "5", "6", "Furious"],
        [f"{year} {stream}" for year in range(5, 13) for stream in "ab"],
        ["1940-", "1950-", "1960-"],
    ],
)
def test_labels_among_numbers_make_a_column_of_words(column_of, labels):
    column = column_of(labels * 3)
    assert (column.kind, sorted(column.levels().labels)) == ("words", sorted(labels))


def test_a_ledger_writes_its_minus_last(column_of):
    assert column_of(["12.50-", "3.00", "7.25-", "1.10-"]).numbers().values.tolist() == [
        -12.5,
        3,
        -7.25,
        -1.1,
    ]


def test_footnote_flags_are_not_units(column_of):
    numbers = column_of([*MANY[:20], "7.5p", "8.5 be", "9.5*", "3 s", ":", ": c"]).numbers()
    assert_array_equal(numbers.values[20:], [7.5, 8.5, 9.5, 3, NAN, NAN])
    assert column_of([*(f"{hours} h" for hours in range(20)), "2 d"]).strays == ["2 d"]


def test_times_that_cross_the_hour_are_minutes(column_of):
    column = column_of([*(f"{minutes}:30" for minutes in range(45, 60)), "1:02:15"])
    assert column.numbers().values[-2:].tolist() == [59.5, 62.25]
    assert column.time_of("1:00:00") == 60
    assert column_of(["58.25", "59.5", "1:02.5"]).numbers().values.tolist() == [58.25, 59.5, 62.5]


def test_a_spreadsheets_day_numbers_are_dates(column_of):
    mixed = column_of(["2024-01-31", "45323", "45324.5", "45325", "2024-02-04"]).numbers()
    assert (mixed.values.tolist(), mixed.origin) == ([0, 1, 2.5, 3, 4], "2024-01-31")
    assert column_of([*(f"2024-01-{day}" for day in range(10, 20)), "12345"]).strays == ["12345"]
    serials = [str(45322 + day) for day in range(700)]
    assert column_of(serials, "visit_date").numbers().origin == "2024-01-31"
    assert "from 2024-01-31 to" in column_of(serials, "sold").numbers().notes[0]
    assert column_of(serials, "visit_date", literal=True).numbers().origin is None


def test_times_from_one_zone_keep_their_day(column_of):
    numbers = column_of(["2024-03-01 00:00:00+01:00", "2024-04-01 00:00:00+02:00"]).numbers()
    assert (numbers.values.tolist(), numbers.origin) == ([0, 31], "2024-03-01")


def test_brackets_read_as_a_sign_are_told_of(tmp_path):
    (path := tmp_path / "books.csv").write_text("profit\n12\n(54)\n31\n7\n", encoding="utf-8")
    numbers = read_table(path).column("profit").numbers()
    assert numbers.values.tolist() == [12, -54, 31, 7]
    assert "brackets as negative" in numbers.notes[0]
