"""A file of several megabytes is read in pieces, which must not show."""

import os
from unittest import mock

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from glmconsult import Reading
from glmconsult.data.read import read_table
from glmconsult.data.readers import delimited, file_bytes
from glmconsult.errors import DataError

ROWS = 60_000


@pytest.mark.parametrize("remark", ["plain words " * 6, 'several\nlines, "quoted"\n' * 3])
def test_pieces_join_up_and_a_late_mark_is_missing(tmp_path, remark):
    x = np.random.default_rng(0).normal(size=ROWS).round(4)
    frame = pd.DataFrame({"x": [*x[:-700], "?", *x[-699:]], "remark": remark, "n": np.arange(ROWS) % 500})
    frame.to_csv(tmp_path / "long.csv", index=False)
    table = read_table(str(tmp_path / "long.csv"), Reading())
    x[-700] = np.nan
    np.testing.assert_array_equal(table.column("x").numbers().values, x)
    np.testing.assert_array_equal(table.column("n").numbers().values, frame.n)


@pytest.mark.parametrize("shift", range(0, 60, 7))
def test_a_quoted_line_break_on_the_cut_makes_no_row(table_of, monkeypatch, shift):
    monkeypatch.setattr(delimited, "PIECE", 70_000)
    rows = [f"{row % 9}.5,fine\n" for row in range(30_000)]
    rows[70_000 // 9 - 6] = f'1.5,"{"a" * shift}\nb\n{"c" * 40} d"\n'
    table = table_of("".join(["x,note\n", *rows]))
    assert table.row_count == 30_000
    assert table.line(29_999) == 30_003


def test_a_file_cut_short_while_it_is_read_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(file_bytes, "LARGE", 1000)
    (path := tmp_path / "long.csv").write_text("x,y\n" + "1.5,2\n" * 50_000)
    table = read_table(path)
    os.truncate(path, 5000)
    with pytest.raises(DataError, match="changed while it was read"):
        table.load(["x"])


ODD_LINES = [
    "",
    ",,",
    "site,x,y",
    "# a note",
    "Source: us,,",
    '"two\nlines",1.5,2',
    '"a,""b""",1.5,2',
    ' "c",2.5,3',
    '5" pipe,1.5,2',
    "d,NA,",
    "Total,,",
    "e,1.5",
    "e,1.5,2,3",
    '"open,1.5,2',
    "f,1.5,2\rg,2.5,3",
]


def all_that_is_read(content, tail_bytes):
    with mock.patch.multiple(delimited, PIECE=300, TAIL_BYTES=tail_bytes, TAIL_BYTES_PER_COLUMN=1):
        try:
            table = delimited.DelimitedTable("text", content, content, Reading())
            return (
                table.as_written().to_pydict(),
                [table.line(row) for row in range(table.row_count)],
                table.notes,
            )
        except DataError:
            return None  # of several broken rows, either may be named first


@settings(derandomize=True, max_examples=60, deadline=None, database=None)
@given(
    st.dictionaries(st.integers(10, 199), st.sampled_from(ODD_LINES), max_size=6),
    st.sampled_from(["\n", "\r\n"]),
)
def test_a_file_reads_the_same_in_pieces_as_whole(odd, end):
    rows = [odd.get(row, f"{'abc'[row % 3]},{row}.5,{row % 7}") for row in range(200)]
    content = end.join(["site,x,y", *rows]).encode()
    assert all_that_is_read(content, 100) == all_that_is_read(content, len(content))
