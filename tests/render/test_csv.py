import csv
import io
import math

import numpy as np
import pytest

from glmconsult.data.read import read_table
from glmconsult.render import rows as appending
from glmconsult.render.csv import COLUMNS
from glmconsult.render.formats import render
from glmconsult.render.safe import spreadsheet_text
from glmconsult.spec import Reading


def rows_of(report):
    return list(csv.DictReader(io.StringIO(render(report, "csv"))))


def test_each_scale_has_the_same_columns_and_a_row_an_estimate(report):
    rows = rows_of(report)
    assert tuple(rows[0]) == COLUMNS
    links = [
        float(row["estimate"]) for row in rows if (row["section"], row["scale"]) == ("coefficients", "link")
    ]
    assert links == [coefficient.link_scale.estimate for coefficient in report.coefficients]
    for section in ("levels", "thresholds", "parameters", "pairwise", "simple_slopes"):
        assert sum(row["section"] == section for row in rows) == len(getattr(report, section))
    keys = [tuple(row[column] for column in COLUMNS[: COLUMNS.index("step")]) for row in rows]
    assert len(set(keys)) == len(keys)


def test_the_worked_example(worked):
    found = {(r["name"], r["level"], r["kind"]): float(r["estimate"]) for r in rows_of(worked)}
    assert found["group[B]", "", "log-odds"] == pytest.approx(math.log(2.25))
    assert found["group[C]", "", "odds ratio"] == pytest.approx(27 / 7)
    assert found["group", "C", ""] == pytest.approx(0.72)
    assert found["group", "B", "difference"] == pytest.approx(0.2)
    assert found["group", "B", "risk ratio"] == pytest.approx(1.5)


def test_new_estimates_are_new_rows_under_the_same_columns(trial, fitted):
    alone = {r["kind"]: float(r["estimate"]) for r in rows_of(trial) if r["section"] == "unadjusted"}
    assert alone["odds ratio"] == pytest.approx((69 / 50) / (49 / 68))
    rows = rows_of(fitted("sample:recovery --formula 'recovered ~ treatment * smoker' --focus treatment"))
    within = {
        (r["name"], r["level"], r["against"], r["at"]) for r in rows if r["section"] == "simple_effects"
    }
    assert {("treatment", "drug", "placebo", f"smoker={at}") for at in ("no", "yes")} <= within


def test_the_parts_of_a_two_part_model_are_told_apart(fitted):
    rows = rows_of(fitted("sample:absences -y absences -x shift --zeros hurdle"))
    intercepts = {r["outcome"]: r["kind"] for r in rows if (r["name"], r["scale"]) == ("Intercept", "link")}
    assert set(intercepts) == {"any", "amount"}
    assert intercepts["any"] == "log-odds" != intercepts["amount"]


@pytest.mark.parametrize("text", ["=1+1", "+A1", "-2+3", "@SUM(A1)", " =A1", "＝A1", "-e1"])
def test_a_formula_becomes_text(text):
    assert spreadsheet_text(text) == f"'{text}"


@pytest.mark.parametrize("text", ["-1", "+2.5", "-1e-05", "-", "18-24", "a=b"])
def test_a_number_or_a_plain_label_is_left_alone(text):
    assert spreadsheet_text(text) == text


def test_no_cell_of_a_report_is_a_formula(awkward):
    rows = rows_of(awkward)
    assert "'=HYPERLINK(A1)" in {row["level"] for row in rows}
    assert not [cell for row in rows for cell in row.values() if cell.startswith(("=", "@"))]


def appended(tmp_path, content, **columns):
    (tmp_path / "new.csv").write_bytes(content.encode())
    return appending.appended_csv(read_table(str(tmp_path / "new.csv"), Reading()), columns).decode()


def test_appending_keeps_every_row_and_column_as_it_came(tmp_path, monkeypatch):
    monkeypatch.setattr(appending, "ROWS_AT_ONCE", 2)
    content = 'id,note,note\n007,"a, ""b""",1.50\n008,"two\nlines",NA\n009,é,\n'
    new = {"p": np.array([1 / 3, np.nan, -2]), "best": np.array(["=x", "", "a,b"], object)}
    assert appended(tmp_path, content, **new) == (
        "id,note,note,p,best\n"
        '007,"a, ""b""",1.50,0.3333333333333333,\'=x\n'
        '008,"two\nlines",NA,,\n'
        '009,é,,-2,"a,b"\n'
    )


def test_appending_follows_the_files_own_delimiter_and_decimal_mark(tmp_path):
    text = appended(
        tmp_path, "a;b\n1,5;x\n2,25;y\n", p=np.array([0.5, 1.25]), flag=np.array(["", ""], object)
    )
    assert text == "a;b;p;flag\n1,5;x;0,5;\n2,25;y;1,25;\n"
