"""Which rows and terms enter the fit, and what is said about the others."""

import numpy as np
import pandas as pd
import pytest
from tables import OUTCOMES, check, coefficient, link_scale, simulated

from glmconsult import DataError, Spec, UsageError, consult, predict_rows

FRAME = simulated(60)


def changed(column, row, value):
    frame = FRAME.astype({column: float})
    frame.loc[row, column] = value
    return frame


def test_dropped_rows_are_counted_once_by_cause():
    frame = FRAME.assign(x=FRAME.x.mask(FRAME.index < 5), z=FRAME.z.mask(FRAME.index < 7))
    data = consult(frame, formula="amount ~ x + z", where=["g != C"]).data
    assert [(d.column, d.rows) for d in data.dropped] == [(None, 20), ("x", 4), ("z", 1)]
    assert (data.rows_read, data.rows_used) == (60, 35)


@pytest.mark.parametrize(
    ("frame", "options", "message"),
    [
        (
            changed("visits", 4, -1),
            {"predicted": "visits", "scales": {"visits": "count"}},
            "'visits'.*row 5 holds -1",
        ),
        (changed("visits", 4, 2.5), {"predicted": "visits", "exposure": "years"}, "row 5 holds 2.5"),
        (changed("hits", 0, 50), {"predicted": "hits", "trials": "tries"}, "above the trials.*row 1"),
        (changed("years", 2, -0.5), {"predicted": "visits", "exposure": "years"}, "cannot be negative"),
        (changed("tries", 2, 1.5), {"predicted": "amount", "frequency": "tries"}, "--weights"),
        (changed("positive", 2, 0), {"predicted": "positive", "pdf": "gamma"}, "above zero"),
        (FRAME, {"formula": "amount ~ log(x)"}, r"log\(x\) needs values above zero"),
        (FRAME, {"predicted": "amount", "pdf": "beta"}, "between 0 and 1"),
        (FRAME.assign(amount=2.5), {"predicted": "amount"}, "nothing to predict"),
        (FRAME.assign(amount=FRAME.amount * 1e-200), {"predicted": "amount"}, "too extreme"),
        (FRAME.head(3), {"formula": "amount ~ x + z + years"}, "4 coefficients, but only 3 rows"),
        (FRAME.assign(id=[f"P{i}" for i in range(60)]), {"formula": "amount ~ id"}, "names rows"),
        (FRAME.assign(copy=2 * FRAME.amount), {"formula": "amount ~ copy"}, "exactly"),
        (FRAME, {"predicted": "choice", "scales": {"choice": "dichotomous"}}, "3 values"),
    ],
)
def test_data_that_cannot_give_a_result(frame, options, message):
    with pytest.raises(DataError, match=message) as raised:
        consult(frame, **options)
    assert raised.value.hint


def test_an_unknown_order_is_asked_for():
    with pytest.raises(UsageError, match="--levels choice="):
        consult(FRAME, formula="choice ~ x", scales={"choice": "ordinal"})
    report = consult(FRAME, formula="choice ~ x", levels={"choice": ["car", "bike", "bus"]})
    assert [threshold.name for threshold in report.thresholds] == ["car|bike", "bike|bus"]


def test_merging_levels_can_make_an_event():
    report = consult(
        FRAME,
        formula="grade ~ x",
        merges={"grade": {"rest": ["low", "medium"]}},
        references={"grade": "rest"},
    )
    assert link_scale(report) == pytest.approx(
        link_scale(consult(FRAME.assign(y=FRAME.grade == "high"), formula="y ~ x"))
    )


def test_a_redundant_predictor_is_named_and_the_rest_is_fitted():
    report = consult(FRAME.assign(total=FRAME.x + 2 * FRAME.z), formula="amount ~ x + z + total")
    assert link_scale(report) == [*link_scale(consult(FRAME, formula="amount ~ x + z")), None]
    assert "total = x + 2 × z," in check(report, "not estimable").finding


def test_a_constant_predictor_and_an_empty_level_are_not_estimable():
    report = consult(FRAME.assign(k=1.5), formula="amount ~ g + k", levels={"g": list("ABCD")})
    assert [c.name for c in report.coefficients if c.status == "not estimable"] == ["k", "g[D]"]


def test_an_empty_cell_loses_only_what_needs_it():
    frame = FRAME[(FRAME.g != "C") | (FRAME.event == "no")]
    report = consult(frame, formula="amount ~ g * event", se="model")
    assert coefficient(report, "g[C]:event[yes]").status == "not estimable"
    means = frame.groupby(["g", "event"]).amount.mean()
    assert [cell.estimate for cell in report.cell_means] == [*map(pytest.approx, means), None]
    assert [level.level for level in report.levels if level.estimate is None] == ["C", "yes"]
    assert report.tests[-1].df == 1


def test_huge_offsets_keep_their_digits():
    frame = pd.DataFrame({"ms": 1.7e12 + np.arange(40), "y": FRAME.amount[:40]})
    slope = np.polyfit(np.arange(40), frame.y, 1)[0]
    report = consult(frame, formula="y ~ ms")
    assert [link_scale(report)[1], report.effects[0].estimate] == pytest.approx([slope, slope], rel=1e-4)


@pytest.mark.parametrize("cell", OUTCOMES)
def test_rows_that_repeat_many_times_count_as_their_frequency(cell):
    times, frame = np.resize([20, 45, 70], 150), simulated(150)
    options = {"predictors": ["x", "g"], "as_asked": True, **OUTCOMES[cell]}
    options["scales"] = {"grade": "ordinal"} if options["predicted"] == "grade" else {}
    expected = consult(frame.assign(times=times), frequency="times", **options)
    found = consult(frame.loc[frame.index.repeat(times)], **options)
    assert found.fit.log_likelihood == pytest.approx(expected.fit.log_likelihood)
    for field in ("levels", "effects"):
        ours, theirs = ([(x.estimate, x.se) for x in getattr(each, field)] for each in (found, expected))
        np.testing.assert_allclose(ours, theirs, rtol=1e-4)


@pytest.mark.parametrize("tick", ["x", "Daily smoker", 1])
def test_the_blanks_of_a_box_to_tick_are_a_level(tick):
    is_ticked = FRAME.z > 3
    frame = FRAME.assign(box=pd.Series(tick, FRAME.index).where(is_ticked))
    means = FRAME.amount.groupby(is_ticked).mean()
    report = consult(frame, formula="amount ~ box")
    assert [level.estimate for level in report.levels] == pytest.approx(means.tolist())
    assert consult(frame, report.spec).levels == report.levels
    predicted = predict_rows(frame, Spec(formula="amount ~ box"), frame[~is_ticked]).columns["predicted"]
    assert predicted == pytest.approx(means[False])
    share = consult(frame, predicted="box").coefficients[0].response_scale.estimate
    assert share == pytest.approx(is_ticked.mean())
    assert consult(frame, formula="amount ~ x + box", missing=["box="]).data.rows_used == is_ticked.sum()


def test_boxes_to_tick_can_be_tested_counted_and_renamed():
    a, b = FRAME.z > 3, FRAME.x > 0
    frame = FRAME.assign(a=np.where(a, np.resize(["x", "X"], 60), ""), b=np.where(b, 1, np.nan))
    assert consult(frame, predicted="amount", where="a != x").data.rows_used == (~a).sum()
    assert consult(frame, predicted="amount", where='b = "(blank)"').data.rows_used == (~b).sum()
    total = consult(frame, predicted="n", compute="n = sum(a, b)", scales={"n": "metric"})
    assert total.coefficients[0].link_scale.estimate == pytest.approx(a.mean() + b.mean())
    renamed = Spec(formula="amount ~ a", merges={"a": {"no": ["(blank)"]}})
    assert {level.level: level.rows for level in consult(frame, renamed).levels}["no"] == (~a).sum()
    predicted = predict_rows(frame, renamed, frame[~a]).columns["predicted"]
    assert predicted == pytest.approx(FRAME.amount[~a].mean())
