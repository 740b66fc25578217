from math import nan

import numpy as np
import pandas as pd
import pyreadstat
import pytest

from glmconsult import DataError, Spec, UsageError, consult
from glmconsult.data.expressions.computed import computed_alike, difference_in
from glmconsult.data.guessing.scale import guess_scale
from glmconsult.data.read import frame_table, read_table
from glmconsult.design.request import resolved
from glmconsult.design.terms import GroupTerm

AGREEMENT = ["Strongly disagree", "Disagree", "Neutral", "Agree", "Strongly agree"]
FRAME = pd.DataFrame(
    {
        "a": [1, 4, 9, None],
        "b": [2.5, 0, -2.5, 1],
        "time in bed": [8, 7, 6, 5],
        "smokes": ["yes", "no", None, "yes"],
        "colour": ["red", "blue", "red", "green"],
        "start": ["2024-01-01", "2024-01-15", "2024-02-01", "2024-03-01"],
        "end": ["2024-01-11", "2024-01-15", "2024-03-01", None],
    }
)


def answers(**items):
    return pd.DataFrame(
        {name: [step and AGREEMENT[step - 1] for step in steps] for name, steps in items.items()}
    )


def computed(expression, frame=FRAME, **options):
    return resolved(frame_table(frame), Spec("v", compute=[f"v = {expression}"], **options)).table.column("v")


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("a - b * 2", [-4, 4, 14, nan]),
        ("(a - b) / 2 - 1 - 1", [-2.75, 0, 3.75, nan]),
        ("-b^2 + 2^-1", [-5.75, 0.5, -5.75, -0.5]),
        ("a^0", [1, 1, 1, nan]),
        ("sqrt(a) + abs(b)", [3.5, 2, 5.5, nan]),
        ("round(b)", [3, 0, -3, 1]),
        ("time in bed*60", [480, 420, 360, 300]),
        ("sum(a, b)", [3.5, 4, 6.5, nan]),
        ("mean(a:time in bed)", [11.5 / 3, 11 / 3, 12.5 / 3, 3]),
        ("max(a, 5)", [5, 5, 9, nan]),
        ("sum(a > 1, colour = red, smokes)", [2, 1, nan, nan]),
        ("1 * (a > 1 or b > 0)", [1, 1, 1, 1]),
        ("end - start", [10, 0, 29, nan]),
    ],
)
def test_values(expression, expected):
    assert computed(expression).values == pytest.approx(expected, nan_ok=True)


def test_a_condition_is_yes_or_no_and_unknown_stays_missing():
    levels = computed("a >= 4").levels()
    assert (levels.labels, levels.codes.tolist()) == (("no", "yes"), [0, 1, 1, -1])


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("a - b", "needs '='"),
        ("a = a / 10", "name is taken"),
        ("v = a +", "needs a column"),
        ("v = a b", "no column 'a b'"),
        ("v = colour + 1", "no known order"),
        ("v = a and b", "needs a comparison"),
        ("v = log(a, 2)", "one value"),
        ("v = __import__('os')", "no function"),
    ],
)
def test_what_is_refused(text, problem):
    with pytest.raises(UsageError, match=problem):
        resolved(frame_table(FRAME), Spec("b", compute=[text]))


def test_an_undefined_value_stops_unless_its_row_is_left_out():
    with pytest.raises(DataError, match="no value in 1 row, first in row 2"):
        computed("a / b")
    assert computed("a / b", where=["b != 0"]).values[0] == 0.4


def test_items_share_their_scale_though_one_lacks_an_answer():
    frame = answers(q1=[1, 2, 3, 5, None], q2=[2, 4, 5, 5, None], q3=[5, 4, None, 2, 1])
    column = computed("mean(q1, q2, 6 - q3)", frame)
    assert column.values == pytest.approx([4 / 3, 8 / 3, 4, 14 / 3, nan], nan_ok=True)
    notes = " ".join(column.numbers().notes)
    assert "scored Strongly disagree = 1, Disagree = 2, Neutral = 3, Agree = 4, Strongly agree = 5" in notes
    assert (
        "at least 2 of its 3 items; 1 row was averaged over the items that are there and 1 row was left"
        in notes
    )


def test_a_reversal_that_expects_more_steps_stops_until_they_are_listed():
    frame = answers(q1=[2, 3, 4, 5], q2=[5, 4, 2, 2])
    with pytest.raises(UsageError, match="scale of 5 steps, but the answers show only 4"):
        computed("mean(q1, 6 - q2)", frame)
    assert computed("mean(q1, 6 - q2)", frame, levels={"q1": AGREEMENT}).values.tolist() == [1.5, 2.5, 4, 4.5]


def test_numbered_answers_keep_their_numbers():
    frame = pd.DataFrame({"q": ["0 - never", "1", "3", "4 - always"]})
    assert computed("q + 0", frame).values.tolist() == [0, 1, 3, 4]


def test_cronbachs_alpha_reaches_the_report():
    items = np.array([[1, 2, 3, 4, 5], [2, 1, 3, 5, 4], [1, 3, 3, 5, 3]])
    alpha = 1.5 * (1 - items.var(axis=1).sum() / items.sum(axis=0).var())
    frame = answers(q1=items[0], q2=items[1], q3=items[2])
    report = consult(frame, predicted="score", compute=["score = sum(q1:q3)"])
    assert any(
        f"Cronbach's alpha of the items in 'score' is {alpha:.2f}" in note for note in report.data.notes
    )


def test_an_item_that_was_not_reversed_is_named():
    steps = [1, 2, 3, 4, 5] * 4
    notes = computed("mean(q1:q4)", answers(q1=steps, q2=steps, q3=steps[::-1], q4=steps)).numbers().notes
    assert notes[-1].startswith("q3 runs against the other items")


def test_a_change_is_metric_and_a_total_of_counts_is_a_count():
    frame = pd.DataFrame({"a": [0, 0, 0, 1, 1, 2, 4], "b": [0, 0, 1, 0, 1, 0, 3]})
    assert guess_scale(computed("a - b + 2", frame)).scale == "metric"
    assert guess_scale(computed("a + b", frame)).scale == "count"


def test_a_difference_is_recognised():
    request = resolved(frame_table(FRAME), Spec(formula="a - b ~ I(a + time in bed)"))
    assert difference_in(request.table, "a - b") == ("a", "b")
    assert difference_in(request.table, request.formula.predictors[0]) is None


def test_new_rows_are_scored_as_the_fitted_ones_were():
    spec = Spec("w", compute=["v = q + 0", "w = 10 * v"])
    fitted = resolved(frame_table(answers(q=[1, 2, 3, 4, 5])), spec).table
    new = computed_alike(frame_table(answers(q=[4, 5])), fitted, ["w"])
    assert new.column("w").values.tolist() == [40, 50]


WIDE = pd.DataFrame({"id": [7, 8, 9], "pre": [1.5, 2, 3], "post": [4, 99, 6], "later": [7, 8, None]})


def test_columns_are_computed_before_and_after_stacking():
    computes = ["twice = 2 * later", "gain = y - pre"]
    spec = Spec("gain", ["occasion"], stack=["y=post,twice"], compute=computes, missing=["y=99"])
    request = resolved(frame_table(WIDE), spec)
    assert request.table.column("gain").values == pytest.approx([2.5, 12.5, nan, 14, 3, nan], nan_ok=True)
    assert request.formula.groups == (GroupTerm(("row",)),)


def test_occasions_keep_the_order_given_and_a_code_is_missing_in_each():
    table = resolved(frame_table(WIDE), Spec("y", stack=["y=later,post,pre"], missing=["y=99"])).table
    assert table.column("occasion").levels().labels == ("later", "post", "pre")
    assert np.isnan(table.column("y").values).sum() == 2


def test_a_group_that_names_the_wide_rows_takes_the_place_of_row():
    request = resolved(frame_table(WIDE), Spec("y", stack=["y=pre,post"], group="id"))
    assert request.formula.groups == (GroupTerm(("id",)),)


def test_a_stacked_column_cannot_predict_itself():
    with pytest.raises(UsageError, match="would predict itself"):
        resolved(frame_table(WIDE), Spec("y", ["pre"], stack=["y=pre,later"]))


def test_non_answers_get_no_score_and_one_note():
    frame = pd.DataFrame({"q1": ["yes", "no", "Don't know", "yes"], "q2": ["Don't know", "no", "no", "yes"]})
    column = computed("mean(q1, q2)", frame)
    assert column.values.tolist() == [1, 0, 0, 1]
    assert [note for note in column.numbers().notes if "know" in note] == [
        '"Don\'t know" (2 cells) got no score.'
    ]


def test_labelled_answers_keep_the_files_codes(tmp_path):
    labels = {0: "Never", 1: "Sometimes", 2: "Often", 3: "Always", 9: "Don't know"}
    frame = pd.DataFrame({"q1": [0.0, 3, 9, 2], "q2": [3.0, 3, 1, 2]})
    pyreadstat.write_sav(frame, tmp_path / "q.sav", variable_value_labels=dict.fromkeys(frame, labels))
    table = resolved(read_table(tmp_path / "q.sav"), Spec("v", compute=["v = mean(q1, 3 - q2)"])).table
    assert table.column("v").values.tolist() == [0, 1.5, 2, 1.5]
