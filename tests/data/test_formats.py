from datetime import date
from decimal import Decimal

import numpy as np
import openpyxl
import pandas as pd
import pyreadstat
import pytest
from numpy.testing import assert_array_equal

from glmconsult.data.guessing.overview import overview
from glmconsult.data.guessing.scale import guess_scale
from glmconsult.data.read import frame_table, read_table
from glmconsult.errors import DataError, UsageError
from glmconsult.spec import Reading

NAN = np.nan
FRAME = pd.DataFrame(
    {
        "x": [1.234, NAN, 3.0],
        "code": ["007", "07", "007"],
        "soil": ["None", "clay", "clay"],
        "day": [date(2024, 1, 31), date(2024, 2, 1), date(2024, 3, 1)],
    }
)
WRITERS = {
    "xlsx": lambda path: FRAME.to_excel(path, index=False),
    "ods": lambda path: FRAME.to_excel(path, index=False),
    "parquet": FRAME.to_parquet,
    "sav": lambda path: pyreadstat.write_sav(FRAME, path),
    "dta": lambda path: pyreadstat.write_dta(FRAME, path),
}


@pytest.mark.parametrize("extension", WRITERS)
def test_every_format_gives_the_same_columns(tmp_path, extension):
    WRITERS[extension](path := tmp_path / f"table.{extension}")
    table = read_table(path)
    assert table.row_count == 3
    assert_array_equal(table.column("x").numbers().values, [1.234, NAN, 3])
    assert table.column("code").levels().labels == ("007", "07")
    assert table.column("soil").levels().labels == ("clay", "None")
    assert table.column("day").numbers().values.tolist() == [0, 1, 30]
    assert table.as_written()["x"] == ["1.234", "", "3"]
    assert [summary.missing for summary in overview(table)] == [1, 0, 0, 0]


@pytest.fixture
def workbook(tmp_path):
    book = openpyxl.Workbook()
    book.active.title = "Read me"
    book.active["A1"] = "Notes"
    sheet = book.create_sheet("Data")
    rows = [
        ["Harvest"],
        [],
        ["site", 2024, "typed", "faulty"],
        ["A", 1.234, "1,5", 1.5],
        [None, 2.0, "2,5", 2.5],
        ["B", 3.0, "3,5", 3.5],
        ["B", 4.0, "4,5", 4.5],
        ["B", 5.0, "5,5", "oops"],
        ["Total", 15.234],
    ]
    for row, cells in enumerate(rows, 2):
        for column, cell in enumerate(cells, 2):
            sheet.cell(row, column, cell)
    sheet.merge_cells("B5:B6")
    book.save(tmp_path / "book.xlsx")
    return tmp_path / "book.xlsx"


def test_a_sheet_is_tidied_like_a_text_file(workbook):
    table = read_table(workbook)
    assert table.column("2024").numbers().values.tolist() == [1.234, 2, 3, 4, 5]
    assert table.column("typed").numbers().values.tolist() == [1.5, 2.5, 3.5, 4.5, 5.5]
    assert table.as_written()["site"] == list("AABBB")
    assert "'Data' was read" in table.notes[0]
    with pytest.raises(DataError, match="row 9 holds 'oops'"):
        table.column("faulty").numbers()


def test_a_sheet_is_chosen_by_name_or_number(workbook):
    assert read_table(workbook, Reading(sheet="read ME")).names == ("Notes",)
    assert read_table(workbook, Reading(sheet="2")).row_count == 5
    with pytest.raises(UsageError, match="Did you mean 'Data'"):
        read_table(workbook, Reading(sheet="Date"))


def test_spss_labels_measures_and_missing_codes_are_used(tmp_path):
    codes = [1.0, 2, 3, 9]
    pyreadstat.write_sav(
        pd.DataFrame({"mood": codes, "shared": codes, "income": [10.5, 20, 30, 0], "ward": [5.0, 7, 8, 8]}),
        path := tmp_path / "survey.sav",
        variable_value_labels={
            "mood": {1: "glum", 2: "calm", 3: "buoyant", 9: "refused"},
            "shared": {1: "a", 2: "other", 3: "other", 9: "unknown"},
            "income": {0: "nothing"},
        },
        variable_measure={"mood": "ordinal", "income": "nominal", "ward": "nominal"},
        missing_ranges={"mood": [9]},
    )
    table = read_table(path)
    assert [summary.scale for summary in overview(table)] == ["ordinal", "nominal", "metric", "nominal"]
    mood = table.column("mood").levels()
    assert (mood.labels, mood.codes.tolist()) == (("glum", "calm", "buoyant"), [0, 1, 2, -1])
    assert "'refused' (1 cell)" in mood.notes[0]
    assert_array_equal(table.column("mood").numbers().values, [1, 2, 3, NAN])
    assert table.column("shared").levels().labels == ("a", "other (2)", "other (3)", "unknown")
    for mark in ("9", "unknown"):
        assert read_table(path, Reading(missing=(mark,))).column("shared").levels().codes[3] == -1


def test_stata_labels_and_lettered_missing_codes_are_used(tmp_path):
    pyreadstat.write_dta(
        pd.DataFrame({"size": [3, 1, "a", 2]}),
        path := tmp_path / "survey.dta",
        variable_value_labels={"size": {1: "low", 2: "medium", 3: "high"}},
        missing_user_values={"size": ["a"]},
    )
    column = read_table(path).column("size")
    assert column.levels().codes.tolist() == [2, 0, -1, 1]
    assert guess_scale(column).scale == "ordinal"


def test_parquet_categories_do_not_follow_the_rows(tmp_path):
    pd.DataFrame({"g": pd.Categorical(["b", "a"], ["b", "a"])}).to_parquet(path := tmp_path / "t.parquet")
    assert read_table(path).column("g").levels().labels == ("a", "b")


def frame_column(values):
    return frame_table(pd.DataFrame({"v": values}).set_axis([7, 7, "x"])).column("v")


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        (pd.array([1, None, 3], "Int64"), [1, NAN, 3]),
        (pd.array([1, None, 3], "int64[pyarrow]"), [1, NAN, 3]),
        (np.array([0.1, NAN, 3], "float32"), [0.1, NAN, 3]),
        (np.array([0.5, NAN, 3], "float16"), [0.5, NAN, 3]),
        (pd.arrays.SparseArray([1, NAN, 3]), [1, NAN, 3]),
        ([Decimal("1.5"), None, Decimal(3)], [1.5, NAN, 3]),
        ([1.5, "?", "3"], [1.5, NAN, 3]),
        ([None, None, None], [NAN] * 3),
        (pd.to_datetime(["2024-01-01", None, "2024-01-04"]).tz_localize("UTC"), [0, NAN, 3]),
        (pd.PeriodIndex(["2024-01", None, "2024-02"], freq="M"), [0, NAN, 31]),
        (pd.to_timedelta([1, None, 3], unit="D"), [1, NAN, 3]),
    ],
)
def test_numbers_of_any_pandas_type(values, expected):
    assert_array_equal(frame_column(values).numbers().values, expected)


@pytest.mark.parametrize(
    ("values", "labels", "ordered"),
    [
        ([True, None, False], ("False", "True"), True),
        (pd.array([True, None, False], "boolean"), ("False", "True"), True),
        (pd.array(["b", None, "a"], "string"), ("a", "b"), False),
        ([2.0, NAN, 1.0], ("1", "2"), True),
        (pd.array([2**60 + 1, None, 2**60], "Int64"), (str(2**60), str(2**60 + 1)), True),
        (pd.Categorical(["a", None, "NA"], ["z", "a", "NA"]), ("a", "NA"), False),
        (pd.Categorical(["a", None, "z"], ["z", "a"], ordered=True), ("z", "a"), True),
        (pd.Categorical(["high", None, "low"], ordered=True), ("low", "high"), True),
        (pd.cut([15, NAN, 1], [0, 5, 20]), ("(0, 5]", "(5, 20]"), True),
    ],
)
def test_levels_of_any_pandas_type(values, labels, ordered):
    levels = frame_column(values).levels()
    assert (levels.labels, levels.ordered, levels.codes[1]) == (labels, ordered, -1)


def test_any_column_label_and_a_named_index_give_names():
    frame = pd.DataFrame([[1, 2]], columns=[2024, ("a", "b")], index=pd.Index(["s"], name="site"))
    assert frame_table(frame).as_written() == {"2024": ["1"], "a b": ["2"], "site": ["s"]}


def test_infinity_in_a_frame_is_pointed_at():
    with pytest.raises(DataError, match="row 2 holds 'inf'"):
        frame_column([1, np.inf, 2]).numbers()
