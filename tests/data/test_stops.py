"""Cells with two readings stop the run, and every option that the message names then works."""

import json
import shlex

import pandas as pd
import pytest

from glmconsult import DataError, Spec, consult
from glmconsult.cli.main import run
from glmconsult.data.read import frame_table, read_table

AMOUNTS = [f"{20 + row * 7 % 31}.5" for row in range(40)]
DAYS = [str(1 + row * 5 % 13) for row in range(40)]
RATINGS = [str(1 + row % 5) for row in range(40)]
DATES = [f"2024-03-{1 + row % 28:02}" for row in range(40)]


def csv_of(cells, end="", delimiter=","):
    rows = (f'{row * 37 % 11 + 0.25}{delimiter}"{cell}"\n' for row, cell in enumerate(cells))
    return "".join([f"y{delimiter}x\n", *rows, end])


# The file, and the rows that each way out leaves.
STOPS = {
    "a code": (csv_of([*AMOUNTS, "999"]), [40, 41]),
    "codes at both ends": (csv_of(["-9", *AMOUNTS, "998", "999.0"]), [40, 43]),
    "a code for none": (csv_of([*DAYS, *["88"] * 9, "77", "99"]), [49, 40, 51]),
    "a code after ratings": (csv_of([*RATINGS, "9", "9"]), [40, 42]),
    "the only negative": (csv_of([*(str(900 * row * row) for row in range(40)), "-99"]), [40, 41]),
    "a heap": (csv_of([*map(str, range(18, 90)), *["99"] * 4]), [72, 76]),
    "a date as a code": (csv_of([*DATES, "31/12/9999"]), [40, 41]),
    "labels written once": (csv_of(f"arm {row // 5 % 3}" * (row % 5 == 0) for row in range(45)), [45, 9]),
    "numbers written once": (csv_of(f"{row}.5" * (row % 4 == 0) for row in range(40)), [40, 10]),
    "spellings": (csv_of(["Ubx", "ubx", "wild"] * 10), [30, 30]),
    "a detection limit": (csv_of([*AMOUNTS, "<0.5", "<0.5", "ND"]), [43, 43]),
    "bounds at both ends": (csv_of([*AMOUNTS, "2,500-", "250,000+"]), [42, 42]),
    "words for nothing": (csv_of([*AMOUNTS, "trace"]), [41, 40]),
    "several strays": (csv_of([*AMOUNTS, "lost", "x = ?", "it's, well"]), [40]),
    "a stray among few numbers": (csv_of([*["4", "6", "8"] * 12, "rotary", "rotary"]), [38, 36]),
    "a stray among dates": (csv_of([*DATES, "soon"]), [40]),
    "day or month": (csv_of(f"0{1 + row % 9}/0{1 + row % 4}/2024" for row in range(40)), [40, 40]),
    "point or comma": ("y;x\n" + "".join(f"{row * 37 % 31};1.{200 + row}\n" for row in range(40)), [40, 40]),
    "a stale total": (csv_of(["a", "b"] * 20, "977,Total\n"), [40, 41]),
    "a stale total among numbers": (
        "x,y\n" + "".join(f"{x},{x[:2]}.{n}\n" for n, x in enumerate(AMOUNTS)) + "Total,9\n",
        [40],
    ),
    "stale statistics": (csv_of(["a", "b"] * 20, "9.1,Mean\n2.2,SD\n"), [40, 42]),
    "Windows text": (csv_of(["é", "a"] * 20).encode("cp1252"), [40]),
    "Unicode text": (csv_of(["é", "a"] * 20).encode("utf-16"), [40]),
}


@pytest.fixture
def fit(capsys, tmp_path):
    def report(content, *options):
        (path := tmp_path / "t.csv").write_bytes(content if isinstance(content, bytes) else content.encode())
        status = run(["fit", str(path), "--format", "json", *(options or ("-y", "y", "-x", "x"))])
        out, err = capsys.readouterr()
        assert status == 0, err
        return json.loads(out)

    return report


@pytest.mark.parametrize("case", STOPS)
def test_each_way_out_of_a_stop_leads_to_a_report(fit, tmp_path, case):
    content, rows = STOPS[case]
    with pytest.raises(AssertionError, match="Error"):
        fit(content)
    with pytest.raises(DataError) as stopped:
        consult(read_table(tmp_path / "t.csv"), Spec(predicted="y", predictors=["x"]))
    ways, hint = stopped.value.ways_out, stopped.value.hint
    assert all(shlex.join(way.arguments) in hint for way in ways)
    reports = [fit(content, "-y", "y", "-x", "x", *way.arguments) for way in ways]
    assert [report["data"]["rows_used"] for report in reports] == rows
    if "--literal" in hint:
        assert fit(content, "-y", "y", "-x", "x", "--literal")["data"]["rows_used"] == max(rows)
    for report in reports:
        again = fit(content, *shlex.split(report["command"])[3:])
        assert again["coefficients"] == report["coefficients"]


@pytest.mark.parametrize("stray", ["<0.5", "2,500-", "about 3", "5 lb", "1,5", "12:30"])
def test_a_cell_that_shows_a_value_is_never_offered_as_missing(column_of, stray):
    with pytest.raises(DataError) as stopped:
        column_of([*AMOUNTS, stray]).numbers()
    assert "--missing" not in stopped.value.hint


@pytest.mark.parametrize(
    "values",
    [
        [60, 70, 80, 90, 95, 99],
        [*range(100)],
        [*range(-9, 12)],
        [-2, -1, 1, 2] * 5,
        [*[0] * 30, *[1] * 15, *[2] * 8, 3, 3, 3, 4, 9],
        [*[*range(7)] * 9, 9],
        [*[0, 1, 2, 3, 5] * 9, 8, 11, 14, 19, 26, 33, 47, 97],
        [-2, *[0, 1, 2, 3, 4, 5, 6, 7] * 5],
        [4, 6, 8] * 9,
        [0, 99] * 9,
        [*range(20), 1000],
        [1.5, *[None] * 9, 2.5, 3.5, *[None] * 30, 4.5, None, 2, *[None] * 9],
    ],
)
def test_ordinary_numbers_are_not_questioned(values):
    read = frame_table(pd.DataFrame({"v": values})).column("v").numbers().values
    assert read.tolist() == pytest.approx([float("nan") if x is None else x for x in values], nan_ok=True)


def test_a_code_in_rows_that_are_not_kept_is_no_reason_to_stop(fit):
    content = csv_of([*AMOUNTS, "999"])
    assert fit(content, "-y", "y", "-x", "x", "--where", "x < 200")["data"]["rows_used"] == 40
    with pytest.raises(AssertionError, match="may be a code"):
        fit(content, "-y", "y", "--where", "x > 21")


def test_a_code_is_a_level_like_any_other_of_a_nominal_column(fit):
    content = csv_of([*RATINGS, "99", "99"])
    assert fit(content, "-y", "y", "-x", "x", "--scale", "x=nominal")["data"]["rows_used"] == 42
    with pytest.raises(AssertionError, match="may be a code"):
        fit(content, "-y", "x", "--scale", "x=ordinal")


def mean_of(data, **options):
    report = consult(data, Spec(predicted="v", scales={"v": "metric"}, **options))
    return report.coefficients[0].link_scale.estimate


@pytest.mark.parametrize("opened", [False, True])
def test_the_options_work_from_python_and_leave_the_table_as_it_was(opened):
    frame = pd.DataFrame({"v": [1.0, 2, 3, 4, 5, 88, 99], "w": [99, 1, 2, 3, 4, 5, 6]})
    data = frame_table(frame) if opened else frame
    assert mean_of(data, missing=["v=88", "v=99"]) == pytest.approx(3)
    assert mean_of(data, missing="99", merges={"v": {"0": ["88"]}}) == pytest.approx(15 / 6)
    assert mean_of(data, merges={"v": {"2": ["1", "99"], "1": ["2", "88"]}}) == pytest.approx(18 / 7)
    assert mean_of(data, literal=True) == pytest.approx(202 / 7)
    with pytest.raises(DataError, match="may be codes"):
        mean_of(data, missing=["w=99"])


def test_a_blank_takes_the_value_above_but_a_mark_stays_missing(table_of):
    table = table_of("k,v\na,\nb,1\nc,\nd,NA\ne,\nf,4\ng,\n")
    assert mean_of(table, fill_down=["v"]) == pytest.approx(2.5)


def test_literal_drops_no_row_and_merges_no_spelling(table_of):
    table = table_of("g,v\n" + "north,1\nsouth,2\nnorth,2\nsouth,1\n" * 3 + "North,3\nNA,4\nTotal,25\n")
    plain, literal = (
        consult(table, Spec(predicted="v", predictors=["g"], scales={"v": "metric"}, literal=each))
        for each in (False, True)
    )
    assert list(plain.variables[1].levels) == ["north", "south"]
    assert set(literal.variables[1].levels) == {"north", "North", "south", "NA", "Total"}
    assert table.row_count == 14


@pytest.mark.parametrize("options", [["--missing", "z=9"], ["--fill-down", "z"], ["--merge", "x:0=88"]])
def test_an_option_that_names_nothing_is_refused(fit, options):
    with pytest.raises(AssertionError, match=r"no column 'z'|does not hold"):
        fit(csv_of(AMOUNTS), "-y", "y", "-x", "x", *options)
