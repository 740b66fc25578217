import shlex
from dataclasses import fields, replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from glmconsult.cli.options import parse_fit_arguments
from glmconsult.command import fit_command, level_list
from glmconsult.errors import UsageError
from glmconsult.spec import Reading, Spec

NAMES = ["y", "a", "b", "n", "w", "site", "dose=mg", "time: h", "-z"]
CELLS = {"missing": ("-99", "a=n/a"), "fill_down": ("site",), "literal": True}
READING = Reading(";", ",", 2, encoding="cp1252", sheet="Sheet 2", date_order="dmy", **CELLS)
SPECS = [
    Spec(
        predicted="y",
        predictors=("a", "dose=mg", "time: h", "-z"),
        interactions=(("a", "time: h"), ("a", "dose=mg", "-z")),
        scales={"y": "count", "dose=mg": "ordinal"},
        levels={"dose=mg": ("<=5", "5, or 6", 'the "top"')},
        references={"dose=mg": "<=5"},
        where=("a >= 18", "b != 'x'"),
        merges={"time: h": {">=3": ("3", "4"), "early": ("1", "2")}},
        trials="n",
        frequency="w",
        cluster="site",
        pdf="binomial",
        link="probit",
        se="robust",
        confidence=0.9,
        steps={"a": 0.25},
        centers={"a": None, "-z": -1.5},
        pairwise=("dose=mg",),
        detail="full",
    ),
    Spec(formula="y ~ a * b", method="bayes", priors={"b[x=1]": (-1, 2.5)}, rope=0.1, seed=7, group="site"),
    Spec(predicted="y", null=-3, weights="w", strata="site", exposure="n", detail="brief"),
    Spec(predicted="y", focus="a", curve="b", zeros="hurdle", as_asked=True, merges={"y": {"0": ("88",)}}),
    Spec(predicted="y", case_control=True, matched="site"),
    Spec(predicted="d", compute="d = y - a", scales={"d": "metric"}, impute=5),
    Spec(predicted="v", stack="v=a,b", slope="occasion:row", references={"occasion": "b"}),
]
SPECS = [replace(spec, **CELLS) for spec in SPECS]


def spec_of(line, names=NAMES):
    options = parse_fit_arguments(shlex.split(line))
    options.checked()
    return options.spec(names)


@pytest.mark.parametrize("spec", SPECS)
def test_a_printed_command_parses_back_to_its_request(spec):
    options = parse_fit_arguments(shlex.split(fit_command("data.csv", spec, READING))[3:])
    options.checked()
    assert (options.spec(NAMES), options.reading()) == (spec, READING)


def test_the_round_trips_cover_every_field():
    plain = Spec(predicted="other")
    varied = {
        f.name for f in fields(Spec) for spec in SPECS if getattr(spec, f.name) != getattr(plain, f.name)
    }
    assert varied == {field.name for field in fields(Spec)} - {"figures"}


@settings(derandomize=True, max_examples=60, deadline=None, database=None)
@given(st.lists(st.text("ab ,\"=:'\n<", min_size=1).map(str.strip).filter(bool), min_size=1, max_size=4))
def test_any_levels_survive_csv_quoting(levels):
    options = parse_fit_arguments(["-y", "y", "--levels", f"y={level_list(levels)}"])
    assert options.spec(["y"]).levels == {"y": tuple(levels)}


def test_a_name_matches_in_another_case():
    assert spec_of("-y y --reference 'Blood Type=AB'", ["y", "blood_type"]).references == {"blood_type": "AB"}


def test_the_predictors_settle_which_cut_is_meant():
    names = ["y", "a", "a:b", "b:c", "c"]
    assert spec_of("-y y -x a -x b:c --interaction a:b:c", names).interactions == (("a", "b:c"),)
    with pytest.raises(UsageError, match="ambiguous"):
        spec_of("-y y --interaction a:b:c", names)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("-y y -y a", "--predicted is given twice"),
        ("-y y --scale a=metric --scale a=count", "given twice for 'a'"),
        ("-y y --scale a=metrc", "Did you mean 'metric'"),
        ("-y y --reference a", "COL=LEVEL"),
        ("-y y --merge a=1,2", "COL:NEW=A,B"),
        ("-y y --interaction a", "A:B"),
        ("-y y --levels a=1,,2", "needs a list of levels"),
        ("-y y --levels 'a=\"1,2'", "needs a list of levels"),
        ("-y y --step a=ten", "needs a number"),
        ("-y y --null nan", "needs a number"),
        ("-y y --confidence 95", "such as 0.95"),
        ("-y y --seed 1.5", "whole number"),
        ("-y y --method bayes --prior a=1", "NAME=MEAN,SD"),
        ("-y y --pdf gama", "Did you mean 'gamma'"),
        ("-y y --brief --full", "cannot be combined"),
        ("-y y -x a b", "'b' belongs to no option"),
        ("-y y --colour", "No such option"),
        ("-x a", "No column is named as the predicted one"),
    ],
)
def test_wrong_options_are_explained(line, message):
    with pytest.raises(UsageError) as raised:
        spec_of(line)
    assert message in str(raised.value)
