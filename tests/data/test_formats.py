from datetime import date, time, timedelta
from decimal import Decimal
from zipfile import ZipFile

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
    "ods": lambda path: FRAME.to_excel(path, index=False, engine="odf"),
    "parquet": FRAME.to_parquet,
    "feather": FRAME.to_feather,
    "xpt": lambda path: pyreadstat.write_xport(FRAME, path),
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
    assert table.as_written().to_pydict()["x"] == ["1.234", "", "3"]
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
    assert table.as_written().to_pydict()["site"] == list("AABBB")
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
    assert frame_table(frame).as_written().to_pydict() == {"2024": ["1"], "a b": ["2"], "site": ["s"]}


def test_infinity_in_a_frame_is_pointed_at():
    with pytest.raises(DataError, match="row 2 holds 'inf'"):
        frame_column([1, np.inf, 2]).numbers()


def saved(tmp_path, write, columns, reading=None, **options):
    write(pd.DataFrame(columns), path := tmp_path / "saved", **options)
    return read_table(path, reading or Reading())


def test_labels_that_are_numbers_are_the_values(tmp_path):
    labels = {"dose": {1: "10 mg", 2: "50 mg", 9: "refused"}, "kids": {1: "0", 2: "1", 9: "2 or more"}}
    table = saved(
        tmp_path, pyreadstat.write_dta, {"dose": [1, 2, 9], "kids": [1, 2, 9]}, variable_value_labels=labels
    )
    assert_array_equal(table.column("dose").numbers().values, [10, 50, NAN])
    assert table.column("kids").levels().labels == ("0", "1", "2 or more")
    with pytest.raises(DataError, match="'2 or more'"):
        table.column("kids").numbers()


def test_a_code_labelled_as_no_answer_is_no_amount(tmp_path):
    labels = {"hours": {98: "Don't know"}}
    table = saved(tmp_path, pyreadstat.write_sav, {"hours": [35, 98, 120.0]}, variable_value_labels=labels)
    assert_array_equal(table.column("hours").numbers().values, [35, NAN, 120])
    assert table.column("hours").levels().labels == ("35", "120")


def test_a_labelled_letter_does_not_upset_a_missing_code(tmp_path):
    options = {
        "variable_value_labels": {"v": {1: "no", 9: "odd", "a": "refused"}},
        "missing_user_values": {"v": ["a"]},
    }
    table = saved(tmp_path, pyreadstat.write_dta, {"v": [1, "a", 9]}, Reading(missing=("v=9",)), **options)
    assert table.column("v").levels().codes.tolist() == [0, -1, -1]


def test_single_precision_keeps_the_digits_that_were_typed(tmp_path):
    table = saved(tmp_path, pd.DataFrame.to_stata, {"v": np.float32([0.3, 99.9])}, Reading(missing=("99.9",)))
    assert_array_equal(table.column("v").numbers().values, [0.3, NAN])


@pytest.mark.parametrize(
    ("write", "form", "value", "text"),
    [
        (pyreadstat.write_dta, "%tdDD/NN/CCYY", 23381, "2024-01-06"),
        (pyreadstat.write_dta, "%tcDDmonCCYY_HH:MM", 23381.5 * 864e5, "2024-01-06 12:00:00"),
        (pyreadstat.write_dta, "%tm", 769, "2024-02-01"),
        (pyreadstat.write_dta, "%tq", 257, "2024-04-01"),
        (pyreadstat.write_dta, "%tw", 64 * 52 + 1, "2024-01-08"),
        (pyreadstat.write_dta, "%ty", 2024, "2024"),
        (pyreadstat.write_sav, "MOYR8", 86_400, "1582-10-15"),
        (pyreadstat.write_sav, "TIME8", 27 * 3600, "27"),
        (pyreadstat.write_xport, "DDMMYY10", 23381, "2024-01-06"),
        (pyreadstat.write_xport, "DATETIME20", 86_400, "1960-01-02"),
    ],
)
def test_a_format_makes_a_number_a_date_or_a_duration(tmp_path, write, form, value, text):
    assert saved(tmp_path, write, {"v": [value, NAN]}, variable_format={"v": form}).as_written().to_pydict()[
        "v"
    ] == [
        text,
        "",
    ]


@pytest.mark.parametrize("write", [pyreadstat.write_sav, pyreadstat.write_dta, pyreadstat.write_xport])
def test_variable_labels_are_passed_on(tmp_path, write):
    table = saved(tmp_path, write, {"q": [1.0], "r": [2.0]}, column_labels={"q": "How are you?"})
    assert (table.label("q"), table.label("r"), table.stored_weight) == ("How are you?", None, None)


def test_the_weight_that_an_spss_file_is_saved_with_is_found(tmp_path):
    columns = {"name": ["twenty letters long!"], "age": [1.0], "wt": [2.0], "z": [3.0]}
    saved(
        tmp_path, pyreadstat.write_sav, columns, column_labels={"age": "Years"}, missing_ranges={"age": [9]}
    )
    content = bytearray((tmp_path / "saved").read_bytes())
    content[76] = 5  # the name takes three records
    (tmp_path / "saved").write_bytes(content)
    assert read_table(tmp_path / "saved").stored_weight == "wt"


def test_an_old_stata_file_takes_any_name_of_its_encoding(tmp_path):
    table = saved(
        tmp_path, pd.DataFrame.to_stata, {"v": ["Zürich"]}, Reading(encoding="latin-1"), version=114
    )
    assert table.as_written().to_pydict()["v"] == ["Zürich"]


@pytest.mark.parametrize(
    ("values", "texts"),
    [
        (
            pd.to_datetime(["2024-03-01", "2024-06-01"]).tz_localize("Europe/Berlin"),
            ["2024-03-01", "2024-06-01"],
        ),
        (pd.PeriodIndex(["2024-01", "2024-02"], freq="M"), ["2024-01-01", "2024-02-01"]),
        (pd.IntervalIndex.from_breaks([0, 5, 9]), ["(0, 5]", "(5, 9]"]),
        ([b"left", b"\xff"], ["left", "\\xff"]),
        ([Decimal(10**20), Decimal(10**20 + 1)], [str(10**20), str(10**20 + 1)]),
    ],
)
@pytest.mark.parametrize("write", [pd.DataFrame.to_parquet, pd.DataFrame.to_feather])
def test_what_pandas_saves_comes_back(tmp_path, write, values, texts):
    frame = pd.DataFrame({"v": values}).set_axis(pd.RangeIndex(2020, 2022, name="year"))
    assert saved(tmp_path, write, frame).as_written().to_pydict() == {"v": texts, "year": ["2020", "2021"]}


def sheet_of(tmp_path, rows, merged=(), **cells):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    for place, value in cells.items():
        book.active[place] = value
    for span in merged:
        book.active.merge_cells(span)
    book.save(tmp_path / "book.xlsx")
    return read_table(tmp_path / "book.xlsx")


def test_merged_numbers_and_dates_fill_their_rows(tmp_path):
    rows = [["y", "id", "seen"], [1.5, 101, date(2024, 1, 1)], [2.5], [3.5, 102, date(2024, 1, 9)]]
    written = sheet_of(tmp_path, rows, ["B2:B3", "C2:C3"]).as_written().to_pydict()
    assert (written["id"], written["seen"][1]) == (["101", "101", "102"], "2024-01-01")


def test_a_note_far_down_beside_the_table_is_left_out(tmp_path):
    table = sheet_of(
        tmp_path, [["y", "x"], *([row / 2, row % 7] for row in range(700))], E650="check", E720=3
    )
    assert (table.names, table.row_count) == (("y", "x"), 700)
    assert "Rows 650 and 720 had cells beside the table" in table.notes[0]


def test_a_cell_far_from_the_table_is_named_before_memory_is_taken(tmp_path):
    with pytest.raises(DataError, match="as far as XFD1048576"):
        sheet_of(tmp_path, [["y", "x"], [1, 2]], XFD1048576="x")


def test_a_far_cell_of_an_ods_sheet_is_placed(tmp_path):
    FRAME.to_excel(tmp_path / "near.ods", index=False, engine="odf")
    far = (
        b'<table:table-row table:number-rows-repeated="5000"><table:table-cell/></table:table-row>'
        b'<table:table-row><table:table-cell table:number-columns-repeated="16000"/>'
        b'<table:table-cell office:value-type="float" office:value="1"/></table:table-row></table:table>'
    )
    with ZipFile(tmp_path / "near.ods") as near, ZipFile(tmp_path / "far.ods", "w") as archive:
        for name in near.namelist():
            archive.writestr(name, near.read(name).replace(b"</table:table>", far))
    with pytest.raises(DataError, match="row 5,005 and column 16,001"):
        read_table(tmp_path / "far.ods")


def test_durations_in_a_sheet_are_hours_on_both_sides_of_a_day(tmp_path):
    rows = [["k", "long"], ["a", time(11, 30)], ["b", timedelta(hours=34.5)], ["c", "PT50H15M00S"]]
    assert sheet_of(tmp_path, rows).column("long").numbers().values.tolist() == [11.5, 34.5, 50.25]
