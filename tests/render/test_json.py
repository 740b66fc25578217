import json
import math
from dataclasses import replace

import numpy as np
import pytest
from jsonschema import Draft202012Validator

from glmconsult.cli.sources import SAMPLES, open_table
from glmconsult.compare import compare
from glmconsult.render.json import to_json
from glmconsult.render.schema import SCHEMA_FILE, schema_text
from glmconsult.render.text.report import comparison_text
from glmconsult.report import Estimate
from glmconsult.spec import Reading, Spec
from glmconsult.what_if import what_if

SCHEMA = json.loads(SCHEMA_FILE.read_text(encoding="utf-8"))


def faults(document, schema=SCHEMA):
    return [f"{e.json_path}: {e.message}" for e in Draft202012Validator(schema).iter_errors(document)]


def test_the_shipped_schema_is_current():
    Draft202012Validator.check_schema(SCHEMA)
    assert json.loads(schema_text()) == SCHEMA, "Run python -m glmconsult.render.schema"


@pytest.mark.parametrize("name", SAMPLES)
def test_every_sample_follows_the_schema(fitted, name):
    assert faults(json.loads(to_json(fitted(f"sample:{name} {SAMPLES[name].options}")))) == []


def test_each_scale_follows_the_schema_and_keeps_every_digit(report):
    document = json.loads(to_json(report))
    assert faults(document) == []
    assert list(document) == list(SCHEMA["properties"])
    assert not {"spec", "figures", "detail"} & set(document)
    assert document["coefficients"][-1]["link_scale"]["se"] == report.coefficients[-1].link_scale.se


def test_the_schema_refuses_a_wrong_report(worked):
    assert faults(json.loads(to_json(replace(worked, title=3)))) == ["$.title: 3 is not of type 'string'"]


def test_a_comparison_and_a_what_if_follow_their_definitions():
    table, spec = open_table("sample:houses", Reading()), Spec(formula="price ~ area_m2")
    comparison = compare(table, spec, [spec.formula, "price ~ area_m2 + district"])
    for record in (comparison, what_if(table, spec, {"area_m2": ["100"]})):
        schema = {"$ref": f"#/$defs/{type(record).__name__}", "$defs": SCHEMA["$defs"]}
        assert faults(json.loads(to_json(record)), schema) == []
    text = comparison_text(comparison, 200)
    assert f"{comparison.models[1].aic:,.1f}" in text
    assert "2 against 1" in text


def test_what_is_not_finite_is_null():
    record = Estimate(estimate=np.float32(0.5), se=math.nan, low=-math.inf, high=np.float64("inf"))
    assert list(json.loads(to_json(record)).values())[:4] == [0.5, None, None, None]


def test_users_text_comes_back_as_it_was(awkward, awkward_texts):
    text = to_json(awkward)
    assert text.replace("\n", "").isprintable()
    assert {level["level"] for level in json.loads(text)["levels"]} == set(awkward_texts)
