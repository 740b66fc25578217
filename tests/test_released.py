"""What users built on version 0.1 keeps working: its batch plan, JSON schema 1 and estimates CSV 1.

answers/released/ holds a plan, the estimates that version 0.1 wrote for it, and that version's schema.
"""

import json
import shutil
from contextlib import chdir
from pathlib import Path

import pandas as pd
import pytest
from jsonschema import Draft202012Validator
from tables import SAMPLES

from glmconsult.cli.main import run

RELEASED = Path(__file__).parent / "answers" / "released"
SCHEMA = json.loads((RELEASED / "report.schema.json").read_text(encoding="utf-8"))
ESTIMATES = pd.read_csv(RELEASED / "estimates.csv")


def faults(text, schema=SCHEMA):
    errors = Draft202012Validator(schema).iter_errors(json.loads(text))
    return [f"{error.json_path}: {error.message}" for error in errors]


@pytest.fixture(scope="module")
def reports(tmp_path_factory):
    folder = shutil.copytree(SAMPLES, tmp_path_factory.mktemp("released") / "study")
    shutil.copy(RELEASED / "plan.toml", folder)
    with chdir(folder):
        assert run(["batch", "plan.toml", "--jobs", "1"]) == 0
    return folder / "reports"


@pytest.mark.parametrize("analysis", ESTIMATES.analysis.unique())
def test_each_report_of_the_plan_has_every_field_of_schema_1(reports, analysis):
    assert faults((reports / f"{analysis}.json").read_text(encoding="utf-8")) == []


@pytest.mark.parametrize(
    ("record", "arguments"),
    [
        ("Comparison", ["compare", "sample:houses", "price ~ 1", "price ~ garden"]),
        ("WhatIf", ["predict", "sample:houses", "-y", "price", "-x", "garden", "--at", "garden=yes"]),
    ],
)
def test_the_other_commands_have_every_field_of_schema_1(capsys, record, arguments):
    assert run([*arguments, "--format", "json"]) == 0
    assert faults(capsys.readouterr().out, {"$ref": f"#/$defs/{record}", "$defs": SCHEMA["$defs"]}) == []


def test_the_estimates_keep_their_columns_and_rows(reports):
    today, columns = pd.read_csv(reports / "estimates.csv"), list(ESTIMATES)
    assert list(today)[: len(columns)] == columns
    found = ESTIMATES[columns[: columns.index("step")]].merge(today, how="left", validate="one_to_one")
    assert not (ESTIMATES.notna() & found[columns].isna()).any(axis=None)
    # The same estimates show that each key of the plan still means what it did.
    for column in ("step", "estimate", "confidence"):
        assert list(found[column]) == pytest.approx(list(ESTIMATES[column]), rel=1e-4, nan_ok=True)
