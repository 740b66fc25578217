import csv
import io

import pytest

from glmconsult.data.read import read_table
from glmconsult.spec import Reading


@pytest.fixture
def table_of(tmp_path):
    """Reads text or bytes as a file."""

    def read(content, **reading):
        path = tmp_path / "table.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_table(path, Reading(**reading))

    return read


@pytest.fixture
def column_of(table_of):
    """Reads cells as one column of a CSV file."""

    def read(cells, name="v", delimiter=",", **reading):
        text = io.StringIO()
        csv.writer(text, delimiter=delimiter).writerows([["key", name], *(["k", cell] for cell in cells)])
        return table_of(text.getvalue(), skip_rows=0, **reading).column(name)

    return read
