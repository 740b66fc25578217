import math

import pandas as pd
import pytest
from tables import coefficient

from glmconsult import DataError, Spec, consult
from glmconsult.data.read import frame_table
from glmconsult.design.request import resolved

CELLS = pd.DataFrame({"arm": ["a", "a", "b", "b"], "cured": ["yes", "no"] * 2, "Freq": [10, 30, 20, 20]})
TOTALS = pd.DataFrame({"page": ["A", "B"], "visitors": [1000, 500], "signups": [100, 125]})


def spec_for(frame, *columns, weight=None, **options):
    table = frame_table(frame)
    table.stored_weight = weight
    return resolved(table, Spec(columns[0], columns[1:], **options)).spec


def test_a_table_of_counts_is_not_four_cases():
    report = consult(CELLS, predicted="cured", predictors=["arm"])
    assert coefficient(report, "arm[b]").link_scale.estimate == pytest.approx(math.log(3))
    assert any("'Freq' was taken to count" in note for note in report.data.notes)
    assert spec_for(CELLS, "cured", "arm", literal=True).frequency is None


@pytest.mark.parametrize("frame", [pd.concat([CELLS] * 2), CELLS.assign(age=[31, 45, 52, 60])])
def test_a_count_among_cases_is_left_alone(frame):
    assert spec_for(frame, "cured", "arm").frequency is None


def test_a_sparse_table_of_counts_is_a_question():
    frame = CELLS.assign(site=list("xyzx"), sex=list("fmmf"))
    with pytest.raises(DataError) as stop:
        spec_for(frame, "cured", "arm")
    assert [list(way.arguments) for way in stop.value.ways_out] == [["--frequency", "Freq"], ["--literal"]]


def test_totals_are_out_of_their_sizes():
    report = consult(TOTALS, predicted="signups", predictors=["page"])
    assert coefficient(report, "page[B]").link_scale.estimate == pytest.approx(math.log(3))
    assert spec_for(TOTALS, "signups", "page", scales={"signups": "count"}).trials is None
    assert spec_for(TOTALS.assign(visitors=[50, 500]), "signups", "page").trials is None
    with pytest.raises(DataError, match=r"--trials visitors.*--trials sessions"):
        spec_for(TOTALS.assign(sessions=[2000, 900]), "signups", "page")


@pytest.mark.parametrize("shares", [{"correct": [0.33, 0.14, 1]}, {"pct_correct": [33, 14, 100]}])
def test_rounded_shares_of_the_trials_become_counts(shares):
    (name,) = shares
    table = resolved(frame_table(pd.DataFrame({**shares, "n": [3, 21, 8]})), Spec(name, trials="n")).table
    assert table.column(name).values.tolist() == [1, 3, 8]


def test_shares_that_no_count_gives_are_refused():
    with pytest.raises(DataError, match=r"0\.41"):
        consult(pd.DataFrame({"p": [0.41, 0.25, 0.5], "n": [3, 4, 8]}), predicted="p", trials="n")


def test_a_stored_weight_counts_cells_and_is_otherwise_a_question():
    assert spec_for(CELLS.rename(columns={"Freq": "wt"}), "cured", "arm", weight="wt").frequency == "wt"
    with pytest.raises(DataError, match="--weights wt"):
        spec_for(CELLS.assign(wt=[0.5, 1.5, 0.8, 1.2]), "cured", "arm", weight="wt")


def test_cases_and_controls_are_sampled_by_outcome():
    frame = pd.DataFrame({"status": ["Case", "Control"] * 3, "x": range(6)})
    assert spec_for(frame, "status", "x").case_control
    assert not spec_for(frame, "status", "x", as_asked=True).case_control
    assert not spec_for(frame, "x", "status").case_control
