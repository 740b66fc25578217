import json
from pathlib import Path

from jsonschema import Draft202012Validator

from glmconsult.render.schema import SCHEMA_FILE


def test_a_report_stored_by_version_0_1_follows_the_shipped_schema():
    stored = json.loads(Path(__file__).with_name("stored_report.json").read_text(encoding="utf-8"))
    validator = Draft202012Validator(json.loads(SCHEMA_FILE.read_text(encoding="utf-8")))
    assert stored["versions"]["glmconsult"].startswith("0.1")
    assert [error.message for error in validator.iter_errors(stored)] == []
