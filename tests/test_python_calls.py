"""The Python calls, where they differ from the command."""

import pytest
from tables import simulated

from glmconsult import Reading, UsageError, consult, read_table

FRAME = simulated()


def test_a_tables_own_reading_goes_into_its_command(tmp_path):
    FRAME.to_csv(path := tmp_path / "study.csv", index=False)
    table = read_table(path, Reading(missing=("B",)))
    assert "--missing B" in consult(table, formula="amount ~ g").command
    with pytest.raises(UsageError, match="other options"):
        consult(table, formula="amount ~ g", reading=Reading())
