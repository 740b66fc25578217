"""Numbers that stand side by side, and what long names become."""

import pandas as pd
import pytest

from glmconsult.analysis import table_of
from glmconsult.narrate.labels import labels_of
from glmconsult.numerals import exact, number, p_number, p_value, side_by_side


@pytest.mark.parametrize(
    ("values", "form", "shown"),
    [
        ([0.083, 0.106], "share", ["8.3%", "10.6%"]),
        ([0.428, 0.571], "share", ["43%", "57%"]),
        ([0.426, 0.574], "share", ["42.6%", "57.4%"]),  # 57 − 43 is not the 15 that is printed
        ([294.87, 315.41], "number", ["294.9", "315.4"]),
        ([304_019.44, 324_983.9], "number", ["304,019", "324,984"]),
    ],
)
def test_two_means_subtract_to_their_printed_difference(values, form, shown):
    assert side_by_side(values, form, with_gap=True) == shown


def test_a_mean_near_zero_is_no_more_precise_than_its_neighbours():
    assert side_by_side([-1.143, -0.00239, 0.259], "number") == ["-1.14", "0.00", "0.26"]


def test_thousands_are_grouped_alike_but_years_are_not():
    assert [number(20_812.3), number(7636.2), exact(7636), exact(2024)] == [
        "20,812",
        "7,636",
        "7,636",
        "2024",
    ]


def test_p_with_and_without_its_name():
    assert [(p_number(p), p_value(p)) for p in (0.0004, 0.028)] == [
        ("<0.001", "p < 0.001"),
        ("0.028", "p = 0.028"),
    ]


STEM = "Please say how much you agree with each of the following"


@pytest.mark.parametrize(
    ("names", "labels"),
    [
        ([f"{STEM} [I feel calm]", f"{STEM} [I feel tired]"], ["I feel calm", "I feel tired"]),
        ([f"{STEM} - Sleep", f"{STEM} - Appetite"], ["Sleep", "Appetite"]),
        (
            [
                f"How many hours did you spend {what} during the last seven days?"
                for what in ("outdoors", "reading")
            ],
            ["…outdoors…", "…reading…"],
        ),
        (["What is your age?", "What is your gender?"], ["What is your age?", "What is your gender?"]),
    ],
)
def test_long_names_lose_what_they_share(names, labels):
    table = table_of(pd.DataFrame(columns=names, data=[[1, 2]]))
    assert list(labels_of(table, names).values()) == labels
    assert labels_of(table, names[:1]) == {names[0]: labels[0]}


def test_a_files_variable_labels_name_its_columns(tmp_path):
    from glmconsult import consult, read_table

    frame = pd.DataFrame({"q1": [1.5, 2.5, 2.0, 4.5, 4.0, 6.5], "v2": [1.1, 2, 3, 4, 5, 6]})
    frame.to_stata(tmp_path / "a.dta", write_index=False, variable_labels={"q1": "Wellbeing", "v2": "Income"})
    report = consult(read_table(tmp_path / "a.dta"), formula="q1 ~ v2")
    assert report.findings[0].startswith("The mean of Wellbeing is")
    assert (report.coefficients[1].name, report.coefficients[1].label) == ("v2", "Income")
    assert "v2 (“Income”)" in report.variables[1].meaning
