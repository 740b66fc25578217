"""Summaries, blank lines and cells of several lines, among rows that must all be kept."""

import csv
import io

import pytest

from glmconsult.errors import DataError

ROWS = [f"{'abc'[row % 3]},{row}.5,{row % 7}\n" for row in range(9000)]


def lines_of(table):
    return [table.line(row) for row in range(table.row_count)]


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ("site,year,n\nA,2020,1\nB,2020,5\nA,2021,2\nB,2021,7\nTotal,2020,6\nTotal,2021,9\n", 4),
        ("site,x,y\na,11,2\nb,22,3\na,33,5\nb,44,7\nAverage,28,4\n", 4),
        ("site,x,y\na,1,2\nb,2,3\na,3,5\nb,4,6\n,2.5,4\n", 4),
        ("x,y\n1,2\n2,3\n3,5\n4,6\n10,16\n", 4),
        ("x,y\n1,-2\n2,3\n3,5\n4,-7\n10,-1\n", 4),
        ("site,wave,x\na,9,1\nb,9,2\na,9,4\nb,9,4\nMean,9,2.75\n", 4),
        ("x,y,z\n1,2,0\n2,3,0\n3,5,0\n4,6,0\n10,16,0\n", 4),
        ("smoker,x\nN,1\nY,2\nY,4\nN,4\nMean,2.75\nSD,1.5\nRange,3\n", 4),
        ("what,x\nvalue,1\nmean,2\nsd,4\nvalue,9\nmean,20\nsd,3\n", 6),
        ("sector,x\nFarming,1\nFarming,2\nFarming,3\nMedia,2\nMedia,2\n", 5),
        ("state,n\nAK,1\nNY,5\nSD,2\nTotal,8\nSD,2.1\n", 3),
        ("cause,n\nfire,1\nflood,5\nAll other,2\nTotal,8\n", 3),
    ],
)
def test_only_the_summaries_at_the_foot_are_left_out(table_of, text, rows):
    assert lines_of(table_of(text)) == list(range(2, rows + 2))


def test_a_subtotal_deep_in_a_long_file_is_left_out_wherever_its_label_is(table_of):
    rows = [f"{row % 2},{'ab'[row % 2]},2\n" for row in range(30_000)]
    table = table_of("".join(["x,site,n\n", *rows[:900], "450,Subtotal,1800\n", *rows[900:]]))
    assert table.notes == ["Line 902 was left out as totals."]


@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_blank_lines_and_footnotes_in_a_long_file_keep_its_line_numbers(table_of, end):
    text = "".join(["site,x,y\n", *ROWS[:5], "\n", *ROWS[5:4000], "\n\n", *ROWS[4000:], ",,\nSource: us\n"])
    table = table_of(text.replace("\n", end))
    assert lines_of(table) == [*range(2, 7), *range(8, 4003), *range(4005, 9005)]
    assert table.notes == ["Line 9006 was left out as notes."]
    assert table.as_written().to_pydict()["x"] == [f"{row}.5" for row in range(9000)]


@pytest.mark.parametrize("count", [4, 9000])
@pytest.mark.parametrize("position", [0, 1, 2])
@pytest.mark.parametrize("cell", ["hello\nwell, yes, ok", "1 High St, Flat 2\nLeeds, UK", "a,\n\nb"])
def test_a_quoted_cell_may_hold_lines_with_separators(table_of, cell, position, count):
    rows = [["x", "y", "note"], *([row, 1, "fine"] for row in range(count)), [7, 2, cell]]
    text = io.StringIO()
    csv.writer(text).writerows([*row[:position], row[2], *row[position:2]] for row in rows)
    assert table_of(text.getvalue()).as_written().to_pydict()["note"] == [*["fine"] * count, cell]


@pytest.mark.parametrize("text", ['x,note\n1,a\n2,"b, c\n3,d\n4,e\n', 'pet,note\ncat,a\ndog,"b\ncat,d\n'])
def test_an_unclosed_quote_in_the_last_column_loses_no_rows(table_of, text):
    with pytest.raises(DataError, match="cell 2 of line 3"):
        table_of(text).load(["note"])


@pytest.mark.parametrize(
    ("text", "doubts"),
    [
        ("site,rate\nA,1.5\nB,9.5\nC,2.5\nTotal,7.9\n", 1),
        ("site,cured\na,yes\nb,no\na,no\nb,yes\nTotal,4\n", 1),
        ("knee,days\n" + "None,4.2\nPartial,6.1\n" * 15 + "Total,3.0\n", 0),
        ("firm,sales\nShell,4.2\nTotal,6.1\nEni,3.5\nBP,5.0\n", 0),
    ],
)
def test_a_total_that_sums_nothing_is_never_dropped(table_of, text, doubts):
    table = table_of(text)
    assert (table.row_count, len(table.row_doubts)) == (text.count("\n") - 1, doubts)


def test_a_closed_quote_may_hold_a_list(table_of):
    table = table_of('y,note\n1.5,ok\n2.5,"Steps:\n1, wash\n2, dry"\n3.5,ok\n')
    assert table.column("y").numbers().values.tolist() == [1.5, 2.5, 3.5]


@pytest.mark.parametrize("row", [100, 8000])
def test_a_note_beside_the_table_is_no_error(table_of, row):
    rows = [line.replace("\n", ",,see the log\n" if at == row else ",,\n") for at, line in enumerate(ROWS)]
    assert table_of("".join(["site,x,y,,\n", *rows])).column("y").numbers().values[row] == row % 7


def test_the_questions_of_a_survey_export_are_its_labels(table_of):
    table = table_of("Q1,Q2,Q3\nHow old are you?,How far  is it?,(km)\n" + "31,2.5,1\n45,7.5,2\n" * 3)
    assert [table.label(name) for name in table.names] == ["How old are you?", "How far is it?", None]


@pytest.mark.parametrize(
    ("text", "lines"),
    [
        ("g,x\na,1\na,2\na Average,1.5\nb,4\nb,9\nb,5\nb Average,6\nGrand Average,4.2\n", [2, 3, 5, 6, 7]),
        ("g,id,x\na,p,1\na,q,3\na,Mean,2\na,SD,1.41\nb,Max,4\nb,s,8\nb,Mean,6\nb,SD,2.83\n", [2, 3, 6, 7]),
        ("id,x\n1,1\n2,3\nMean,2\n3,4\n4,8\nMean,6\n5,1\n6,2\nMean,1.5\n", [2, 3, 5, 6, 8, 9]),
        ("g,x\nPoor,1\nGood,3\nAverage,2\nPoor,2\nGood,7\nAverage,3\nGood,9\n", list(range(2, 9))),
        ("g,x\nGood,5\nFine,3\nPoor,1\nBelow average,2.5\n", [2, 3, 4, 5]),
    ],
)
def test_the_mean_below_each_block_is_left_out(table_of, text, lines):
    assert lines_of(table_of(text)) == lines


def test_means_deep_in_a_long_file_are_left_out(table_of):
    rows = [f"a,{row % 2 + 1}\n" for row in range(30_000)]
    assert table_of("".join(["g,x\n", *[*rows, "Mean,1.5\n"] * 3])).row_count == 90_000
