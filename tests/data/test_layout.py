"""A file as people save it reads as the clean one, whether it is short or long enough for the fast path."""

import gzip
import hashlib
import io
import subprocess
import sys
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from glmconsult.data.guessing.overview import overview
from glmconsult.data.limits import MAX_COLUMNS, MAX_LINE_BYTES
from glmconsult.data.read import read_table
from glmconsult.data.readers.delimited import DelimitedTable
from glmconsult.errors import DataError, UsageError
from glmconsult.spec import Reading

SITES = ("North", "South", "East")


def rows_of(count):
    return [[SITES[row % 3], f"{1000 + row * 7.25:.2f}", str(row % 5)] for row in range(count)]


def text_of(rows, delimiter=",", end="\n", header=("site", "price", "visits")):
    return "".join(delimiter.join(row) + end for row in [header, *rows])


def sums(rows, label="Total"):
    return [label, f"{sum(float(row[1]) for row in rows):.2f}", str(sum(int(row[2]) for row in rows))]


def in_the_middle(rows, extra):
    return [*rows[: len(rows) // 2], extra, *rows[len(rows) // 2 :]]


def with_price(rows, spell):
    return [[site, spell(float(price)), visits] for site, price, visits in rows]


def german(price):
    return f"{price:,.2f}".translate(str.maketrans(",.", ".,"))


SAVED = {
    "plain": text_of,
    "semicolons": lambda rows: text_of(rows, ";"),
    "tabs": lambda rows: text_of(rows, "\t"),
    "pipes": lambda rows: text_of(rows, "|"),
    "windows": lambda rows: "\ufeff" + text_of(rows, end="\r\n"),
    "old mac": lambda rows: text_of(rows, end="\r"),
    "no last line end": lambda rows: text_of(rows).rstrip(),
    "gzip": lambda rows: gzip.compress(text_of(rows).encode()),
    "sep line": lambda rows: "sep=;\n" + text_of(rows, ";"),
    "spaces": lambda rows: text_of(rows, " , "),
    "spaced quotes": lambda rows: text_of([[f'"{cell}"' for cell in row] for row in rows], ", "),
    "upper-case names": lambda rows: text_of(rows, header=("SITE", "Price ", " VISITS")),
    "trailing separators": lambda rows: text_of(rows, end=",\n"),
    "trailing separators below the names": lambda rows: text_of([[*row, ""] for row in rows]),
    "title": lambda rows: "Prices, by site\n\n" + text_of(rows),
    "padded title": lambda rows: "Prices,,\nYear,2024,\n,,\n" + text_of(rows),
    "comments": lambda rows: "# Exported today\n# by a, b, c\n" + text_of(rows),
    "group names": lambda rows: "Where,Values,\n" + text_of(rows),
    "units": lambda rows: text_of([["", "EUR", "-"], *rows]),
    "questions": lambda rows: text_of([["Where was it?", "What did it cost?", "How often?"], *rows]),
    "blank row": lambda rows: text_of(in_the_middle(rows, [])),
    "row of separators": lambda rows: text_of(in_the_middle(rows, ["", "", ""])),
    "names again": lambda rows: text_of(in_the_middle(rows, ["site", "price", "visits"])),
    "totals": lambda rows: text_of([*rows, sums(rows)]),
    "totals first": lambda rows: text_of([sums(rows), *rows]),
    "bare totals": lambda rows: text_of([*rows, sums(rows, "")]),
    "subtotals": lambda rows: text_of([*rows[:6], sums(rows[:6]), *rows[6:], sums(rows[6:]), sums(rows)]),
    "means": lambda rows: text_of([*rows, ["Mean", f"{1000 + (len(rows) - 1) * 3.625:.2f}", "2"]]),
    "mean and spread": lambda rows: text_of(
        [
            *rows,
            ["N", "9", "9"],
            ["Mean", f"{1000 + (len(rows) - 1) * 3.625:.2f}", "2"],
            ["Std. Dev.", "3", "4"],
        ]
    ),
    "totals in bold": lambda rows: text_of([*rows, sums(rows, "**Somme:**")]),
    "all sites": lambda rows: text_of([*rows, sums(rows, "All sites")]),
    "totals beside rates": lambda rows: text_of([*rows, ["Total", "1001", sums(rows)[2]]]),
    "underlined names": lambda rows: text_of([["----"] * 3, *rows]),
    "joined files": lambda rows: "\ufeff" + text_of(rows[:-4]) + "\ufeff" + text_of(rows[-4:]),
    "signed": lambda rows: text_of([*rows, [], ["Checked by", "Bo", ""]]),
    "footnotes": lambda rows: text_of(rows) + "\nSource: a survey, 2024\nAll prices include tax\n",
    "decimal commas": lambda rows: text_of(with_price(rows, lambda x: str(x).replace(".", ",")), ";"),
    "thousands points": lambda rows: text_of(with_price(rows, german), ";"),
    "dollars": lambda rows: text_of(with_price(rows, lambda price: f'"${price:,.2f}"')),
    "row names from R": lambda rows: text_of(
        [[f'"{number}"', *row] for number, row in enumerate(rows)], header=('"site"', '"price"', '"visits"')
    ),
}


@pytest.mark.parametrize("count", [15, 9000])
@pytest.mark.parametrize("way", SAVED)
def test_a_saved_file_reads_as_the_clean_one(table_of, way, count):
    table = table_of(SAVED[way](rows_of(count)))
    assert table.column("price").numbers().values.tolist() == [1000 + row * 7.25 for row in range(count)]
    assert table.column("visits").numbers().values.tolist() == [row % 5 for row in range(count)]
    assert table.column("site").levels().labels == ("East", "North", "South")
    assert table.row_count == count


def test_only_what_is_not_plain_is_noted(table_of):
    rows = rows_of(6)
    assert not table_of(text_of(rows)).notes
    assert table_of(
        "Prices\n\n" + text_of([["", "EUR", ""], *rows, sums(rows), ["Note: rounded"]])
    ).notes == [
        "Line 1 was left out as a title.",
        "Line 4 was left out as units or descriptions.",
        "Line 12 was left out as notes.",
        "Line 11 was left out as totals.",
    ]


@pytest.mark.parametrize(
    "text",
    [
        "knee,days\nPartial,3\nTotal,5\nPartial,2\nPartial,4\nTotal,6\nPartial,1\nTotal,9\n",
        "rating,days\nPoor,3\nGood,5\nPoor,2\nAverage,8\n",
        "test,value\nUrea,3\nSodium,5\nIron,2\nTotal protein,7\n",
        "smoker,x\nY,1\nY,2\nN,3\nY,5\n",
        "site,x\nA,1\nB,2\nC,4\n,9\n",
        "site,x,y\nA,NA,NA\nB,2,3\nA,1,2\nB,,\n",
        "from,seen,note\nsource A,yes,\nsource B,no,odd\nsource A,no,\n",
        "region,2022,2023\nA,1,2\nB,3,5\nC,4,4\n",
        ",colour,size\na,red,big\nb,red,small\nc,blue,big\n",
        "colour,,size\nred,x,big\nred,x,small\nblue,y,big\nblue,y,big\n",
        "knee,days\nPartial,3\nPartial,5\nPartial,2\nTotal,6\nTotal,9\n",
        "eclipse,days\nTotal,2\nPartial,5\nPartial,2\nAnnular,9\n",
        "name,age\nAnn,3\nBob,5\nMin,2\nMax,9\n",
        "word,kind,x\n*a,b,\nc,d,1\nf,d,2\n# 4,b,\n",
        ",0,1\n0,2,3\n1,4,3\n2,1,5\n",
        "0,1\n2.5,3.5\n2.1,3.1\n1.5,2.5\n",
        "treated,2020,2021\ntreated,1.5,2.5\ncontrol,2.5,1.5\ntreated,3.5,4.5\n",
        "weight\n1,5\n2,5\n3,25\n",
    ],
)
def test_rows_that_only_resemble_extras_are_kept(table_of, text):
    table = table_of(text)
    assert [table.line(row) for row in range(table.row_count)] == list(range(2, text.count("\n") + 1))


def test_totals_across_another_column_are_left_out(table_of):
    table = table_of("region,sex,n\nA,f,1\nA,m,2\nB,f,10\nB,m,20\nTotal,f,11\nTotal,m,22\nC,f,\n")
    assert table.column("region").levels().labels == ("A", "B", "C")


@pytest.mark.parametrize("count", [15, 9000])
def test_lines_are_the_files_own(table_of, count):
    rows = [*rows_of(count), ['"two\nlines"', "1.5", "1"], [], ["East", "oops", "1"]]
    with pytest.raises(DataError, match=f"line {count + 7} holds 'oops'"):
        table_of("Title\n\n" + text_of(rows)).column("price").numbers()


@pytest.mark.parametrize("count", [16, 9000])
@pytest.mark.parametrize(
    ("row", "problem"),
    [
        (["East", "1", "5", "2"], "Line {} has 4 cells"),
        (["East", "2"], "Line {} has 2 cells"),
        (['"East', "1.5", "2"], "quote opens in cell 1 of line {}"),
        (["East", "1.5", '"2'], "quote opens in cell 3 of line {}"),
    ],
)
def test_a_broken_row_is_pointed_at(table_of, row, problem, count):
    with pytest.raises(DataError, match=problem.format(count // 2 + 2)):
        table_of(text_of(in_the_middle(rows_of(count), row))).load(["price"])


def test_two_stray_quotes_do_not_merge_rows(table_of):
    with pytest.raises(DataError, match="line 3"):
        table_of('x,site,y\n1,A,2\n2,",3\n3,",4\n4,B,5\n').load(["x"])


def test_remarks_may_run_over_lines_or_be_left_off(table_of):
    table = table_of('x,y,remark\n1,2,"one, two, three\nfour, five, six\nseven"\n3,4\n5,6,fine\n')
    assert table.column("y").numbers().values.tolist() == [2, 4, 6]


def test_a_file_without_names_keeps_its_first_row(table_of):
    table = table_of("1.5,a\n2.5,b\n3.5,a\n4.5,b\n")
    assert table.column("column 1").numbers().values.tolist() == [1.5, 2.5, 3.5, 4.5]
    assert "--skip-rows 0" in table.notes[0]


def test_two_rows_of_names_are_joined_where_they_must_be(table_of):
    table = table_of("id,Before,,After,\n,pulse,bp,pulse,bp\n1,60,120,70,130\n2,61,121,71,131\n3,5,6,7,8\n")
    assert table.names == ("id", "Before pulse", "Before bp", "After pulse", "After bp")


def test_options_override_what_is_found(table_of):
    table = table_of("a b\nx y\n1  2\n3 4\n", skip_rows=1, delimiter="space")
    assert table.as_written().to_pydict() == {"x": ["1", "3"], "y": ["2", "4"]}


def test_names_are_found_forgivingly_but_never_by_chance(table_of):
    table = table_of("Body Weight,score,dose15,score,a,A\n1,2,3,4,5,6\n")
    assert [table.find(name) for name in ("body_weight", "a", "A")] == ["Body Weight", "a", "A"]
    assert table.column("score (column 4)").numbers().values.tolist() == [4]
    with pytest.raises(UsageError, match="2 columns are called 'score'"):
        table.find("score")
    with pytest.raises(UsageError, match="Did you mean 'dose15'"):
        table.find("dose1.5")


@pytest.mark.parametrize("count", [3, 9000])
def test_text_is_utf8_unless_told_otherwise(table_of, count):
    text = text_of([*rows_of(count), ["Zürich", "1", "1"]])
    with pytest.raises(DataError, match=f"Line {count + 2} .*--encoding cp1252"):
        table_of(text.encode("cp1252")).load(["price"])
    for encoding in ("cp1252", "utf-16", "utf-8-sig"):
        table = table_of(text.encode(encoding), encoding=encoding)
        assert table.column("site").levels().labels == ("East", "North", "South", "Zürich")


@pytest.mark.parametrize(
    ("content", "reading", "problem"),
    [
        ("", {}, "is empty"),
        ("\n,,\n", {}, "is empty"),
        ("a,b\n", {}, "no rows"),
        ("a,b\n1,2\n", {"skip_rows": 5}, "nothing after"),
        ("a,b\n1,2\n", {"skip_rows": -1}, "cannot be"),
        ("a,b\n1,2\n", {"delimiter": "ab"}, "cannot be"),
        ("a,b\n1,2\n", {"decimal": "x"}, "cannot be"),
        ("a,b\n1,2\n", {"encoding": "hex"}, "no encoding"),
        ("a,b\n1,2\n", {"sheet": "x"}, "does not apply"),
        ("a,b\n1,2\n".encode("utf-16-le"), {}, "--encoding"),
        (gzip.compress(b"a,b\n1,2\n")[:-6], {}, "damaged"),
        (b"PK\x03\x04 not a workbook", {}, "cannot be opened"),
        (b"PAR1 nothing PAR1", {}, "damaged"),
        (b"$FL2 nothing", {}, "SPSS"),
        ("a," * MAX_COLUMNS + "a\n", {}, "limit"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_what_cannot_be_read_is_refused_in_words(table_of, content, reading, problem):
    with pytest.raises((DataError, UsageError), match=problem):
        table_of(content, **reading).load(["a"])


def test_a_mistyped_file_name_gets_a_suggestion(table_of, tmp_path):
    table_of("a\n1\n")
    with pytest.raises(UsageError, match=r"Did you mean 'table\.csv'"):
        read_table(tmp_path / "tabel.csv")


def test_standard_input_is_read_and_hashed_as_it_came(monkeypatch):
    content = gzip.compress(b"a;b\n1,5;2\n")
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(content)))
    table = read_table("-")
    assert table.column("a").numbers().values.tolist() == [1.5]
    assert table.sha256() == hashlib.sha256(content).hexdigest()


def test_reading_csv_does_not_import_pandas():
    script = (
        "import sys; from glmconsult.data import read; from glmconsult.data.guessing import overview;"
        "overview.overview(read.read_table('-')); sys.exit('pandas' in sys.modules)"
    )
    text = text_of([*rows_of(900), ["", "NA", ""], *rows_of(9)])
    assert subprocess.run([sys.executable, "-c", script], input=text.encode()).returncode == 0


def test_a_value_after_a_trailing_separator_is_not_dropped(table_of):
    rows = in_the_middle([[*row, ""] for row in rows_of(9000)], ["East", "1", "5", "2"])
    with pytest.raises(DataError, match="Line 4502 has 4 cells"):
        table_of(text_of(rows)).load(["price"])


PIECES = [
    *',,,;\t|"\r #%-',
    *["\n"] * 4,
    "1",
    "2.5",
    "0",
    "1,200",
    "a",
    "NA",
    "Total",
    "Mean",
    "1/2/24",
    "3+",
    "low",
]


@settings(derandomize=True, max_examples=200, deadline=None, database=None)
@given(st.lists(st.sampled_from(PIECES), max_size=40))
def test_any_text_gives_columns_or_a_plain_message(pieces):
    content = "".join(pieces).encode()
    with suppress(DataError):
        table = DelimitedTable("text", content, content, Reading())
        assert len(overview(table)) == len(table.names)
        assert {len(cells) for cells in table.as_written().to_pydict().values()} == {table.row_count}


def test_input_past_a_limit_is_refused(table_of):
    with pytest.raises(DataError, match="line longer than the limit"):
        table_of(b"a,b\n" + b"1" * (MAX_LINE_BYTES + 1)).load(["a"])
    with pytest.raises(DataError, match="more than 50 times its size"):
        table_of(gzip.compress(b"1,2\n" * 1_000_000) * 100)
