"""A file of several megabytes is read in pieces, which must not show."""

import numpy as np
import pandas as pd
import pytest

from glmconsult import Reading
from glmconsult.data.read import read_table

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
