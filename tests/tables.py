"""Seeded tables with an outcome for every cell, and short ways into a report."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from statsmodels.tools.numdiff import approx_fprime

from glmconsult import Spec
from glmconsult.analysis import sample_for, table_of
from glmconsult.design.request import resolved
from glmconsult.models.likelihood import Likelihood
from glmconsult.models.model import model_of

SAMPLES = Path(__file__).parent.parent / "sample_data"
# The options that put the outcome of that name in its cell.
OUTCOMES = {
    "normal": {"predicted": "amount"},
    "normal, log": {"predicted": "positive", "link": "log"},
    "student-t": {"predicted": "wild", "pdf": "student-t"},
    "gamma": {"predicted": "positive", "pdf": "gamma"},
    "beta": {"predicted": "share", "pdf": "beta"},
    "logit": {"predicted": "event"},
    "probit": {"predicted": "event", "link": "probit"},
    "cloglog": {"predicted": "event", "link": "cloglog"},
    "binomial": {"predicted": "hits", "trials": "tries"},
    "softmax": {"predicted": "choice"},
    "ordered probit": {"predicted": "grade"},
    "ordered logit": {"predicted": "grade", "link": "logit"},
    "poisson": {"predicted": "visits", "exposure": "years"},
    "negative binomial": {"predicted": "claims", "pdf": "negative-binomial"},
}
GRADES = ["low", "medium", "high"]


def simulated(rows=300, seed=0):
    random = np.random.default_rng(seed)
    x, z, g = random.normal(size=rows), random.uniform(1, 5, rows), np.resize(list("ABC"), rows)
    eta = 0.6 * x + 0.7 * (g == "B") - 0.2
    years, tries = random.uniform(0.5, 2, rows), random.integers(3, 12, rows)
    utility = np.outer(eta, [0, 1, -0.5]) + random.gumbel(size=(rows, 3))
    return pd.DataFrame(
        {
            "x": x,
            "z": z,
            "g": g,
            "years": years,
            "tries": tries,
            "amount": eta + random.normal(size=rows),
            "positive": random.gamma(6, np.exp(eta) / 6),
            "wild": eta + random.standard_t(3, rows),
            "share": random.beta(12 * expit(eta), 12 * expit(-eta)),
            "event": np.where(random.uniform(size=rows) < expit(eta), "yes", "no"),
            "hits": random.binomial(tries, expit(eta)),
            "choice": np.array(["bike", "bus", "car"])[utility.argmax(axis=1)],
            "grade": np.array(GRADES)[np.digitize(eta + random.normal(size=rows), [-0.5, 0.6])],
            "visits": random.poisson(np.exp(eta) * years),
            "claims": random.poisson(np.exp(1 + eta) * random.gamma(2, 0.5, rows)),
        }
    )


def matrix(frame):
    """The design of `x + g`, as R would build it."""
    return np.column_stack([np.ones(len(frame)), frame.x, frame.g == "B", frame.g == "C"]).astype(float)


def coefficient(report, name, outcome=None):
    return next(each for each in report.coefficients if (each.name, each.outcome) == (name, outcome))


def said(report, name, outcome=None):
    return coefficient(report, name, outcome).response_scale.meaning


def link_scale(report, field="estimate"):
    return [getattr(each.link_scale, field) for each in report.coefficients]


def check(report, name):
    return next(each for each in report.checks if each.name == name)


def model_for(frame, **options):
    return model_of(sample_for(resolved(table_of(frame), Spec(**options))))


def near_the_start(model):
    return model.start(model.rows) + np.random.default_rng(1).normal(0, 0.1, model.size)


def assert_exact_derivatives(model, params):
    likelihood = Likelihood(model)
    sums = likelihood.sums(params)
    for exact, part in ((sums.score, 0), (-sums.information, 1)):
        numerical = approx_fprime(params, lambda at, part=part: likelihood.sums(at)[part], centered=True)
        assert exact == pytest.approx(numerical, rel=1e-5, abs=1e-4)
