"""The numbers of every cell and kind of error, against R's. answers.R makes the cases and their answers."""

import json
import re
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from tables import SAMPLES

from glmconsult import consult

CASES = json.loads(Path(__file__).with_name("answers.json").read_text(encoding="utf-8"))
TOLERANCE = 2e-4  # in standard errors for an estimate and its ends, and as a share of any other number


@cache
def derived(name):
    """A sample with the columns that it lacks, by the rules of answers.R."""
    d = pd.read_csv(SAMPLES / f"{name}.csv")
    i = d.index.to_series()
    d = d.assign(place=i, repeats=1 + i % 3, weight=1 + i % 7, block=i**0.5 // 1, stratum=i**0.5 // 3)
    d = d.assign(set=i // 6, across=(i % 6).map("a{}".format), down=(i // 6).map("d{}".format))
    match name:
        case "houses":
            d["share"], d["spent"] = d.price / 5e5, d.price * (i % 4 > 0)
            d["wild"] = d.price + 150_000 * (i % 15 == 0) * (-1) ** i
            d["area"] = d.area_m2.mask((i % 2 == 0) & (d.price > 230_000))
        case "recovery":
            d["smokes"] = d.smoker.mask(i % 3 == 0)
        case "absences" | "falls":
            d["noted"] = d[name] * (i % 4 > 0)
        case "reaction":
            d["slow"] = np.where(d.reaction_ms > 300, "yes", "no")
            d["late"] = np.where(d.reaction_ms + 15 * (i % 6 % 4) > 320, "yes", "no")
            d["lapses"] = np.floor(np.exp((d.reaction_ms - 250) / 50))
            d["drifting"] = d.reaction_ms + 4 * (i // 6 % 5 - 2) * (d.sleep_hours - 6) + 7 * (i % 6 % 4)
    return d


def report_of(case):
    """From only the columns that the case names, with R's references: the first level in the alphabet."""
    frame, options = derived(case["sample"]), case["options"]
    frame = frame[frame.columns.intersection(re.findall(r"\w+", str(list(options.values()))))]
    factors = frame.select_dtypes(exclude="number").columns.difference(["rating", "person"])
    return consult(frame, **options, references={name: frame[name].dropna().min() for name in factors})


def numbers(report):
    """Under the keys that answers.R gives them."""

    def key(*words):
        return " ".join(filter(None, words))

    def ends(each):
        return each and [each.estimate, each.se, each.low, each.high, each.p]

    found = {"log-likelihood": report.fit.log_likelihood}
    for each in report.coefficients:
        found[key("coefficient", each.name, each.outcome, each.part)] = ends(each.link_scale)
        found[key("missing", each.name)] = each.link_scale.missing_information
    for kind, averages in {"level": report.levels, "effect": report.effects}.items():
        found |= {key(kind, e.predictor, e.level, e.outcome, e.part): ends(e) for e in averages}
    found |= {key("ratio", each.predictor, each.level): ends(each.ratio) for each in report.effects}
    found |= {key("coefficient", each.name): ends(each) for each in report.thresholds}
    found |= {key("parameter", each.name): each.estimate for each in report.parameters}
    return found | {key("test", t.term): [t.statistic, t.df, t.df_residual, t.p] for t in report.tests}


def agrees(key, ours, theirs, tolerance):
    """R keeps six digits. Where it has no number, nothing is compared."""
    kind = key.split()[0]
    if kind == "parameter":
        return ours == pytest.approx(theirs, rel=tolerance)
    if ours is None or kind in ("log-likelihood", "missing"):
        return ours == pytest.approx(theirs, rel=1e-5, abs=tolerance)
    if kind == "test":
        margins = [{"rel": 2 * tolerance, "abs": tolerance}, {}, {"rel": 5 * tolerance}]
    else:
        margins = [{"abs": tolerance * theirs[1], "rel": 1e-5}] * 4
    # The log of a small p moves with the square of its z.
    margins += [{"rel": 10 * tolerance * (1 - np.log(p or 1)), "abs": 0} for p in theirs[len(margins) :]]
    triples = zip(ours, theirs, margins, strict=False)
    return all(other is None or own == pytest.approx(other, **margin) for own, other, margin in triples)


@pytest.mark.parametrize("name", CASES)
def test_the_numbers_are_those_of_r(name):
    case = CASES[name]
    ours, tolerance = numbers(report_of(case)), case.get("tolerance", TOLERANCE)
    wrong = [
        f"{key}: {ours.get(key)}, where R has {theirs}"
        for key, theirs in case["numbers"].items()
        if not agrees(key, ours.get(key), theirs, tolerance)
    ]
    assert not wrong, "\n".join(wrong)


@pytest.mark.parametrize(
    ("cell", "focus", "effect"),
    [
        ("probit", "treatment", "placebo"),
        ("poisson", "programme", "exercise"),
        ("binomial", "soaked", "yes"),
        ("ordered logit", "solved", "yes excellent"),
        ("softmax", "children", "yes car"),
    ],
)
def test_the_first_finding_points_the_way_that_r_does(cell, focus, effect):
    case = CASES[f"{cell}: model's errors"]
    said = report_of(case | {"options": case["options"] | {"focus": focus}}).findings[0]
    rises = case["numbers"][f"effect {focus} {effect}"][0] > 0
    assert f"{focus} = {effect.split()[0]} than" in said
    ways = set(re.findall(r"\b(?:higher|more|lower|less)\b", said))
    assert ways == ({"higher", "more"} if rises else {"lower", "less"})
