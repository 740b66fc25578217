"""Each check speaks on data made to fail it, and keeps quiet on data made to pass."""

from contextlib import nullcontext

import numpy as np
import pandas as pd
import pytest
from tables import OUTCOMES, check, link_scale, simulated

from glmconsult import DataError, Reading, consult

FRAME = simulated(400)
NOISE = np.random.default_rng(1).normal(size=400)


@pytest.mark.parametrize(
    ("y", "scale", "name"),
    [
        (NOISE * np.exp(0.6 * FRAME.x), "metric", "unequal spread"),
        (NOISE * np.abs(FRAME.x), "metric", "unequal spread"),
        (FRAME.claims, "count", "overdispersion"),
        ((FRAME.hits + 3) * (NOISE > -0.5), "count", "excess zeros"),
        (FRAME.hits // 3 + 8, "count", "underdispersion"),
    ],
)
def test_a_wrong_variance_moves_everything_to_the_sandwich(y, scale, name):
    auto, robust, model = (
        consult(FRAME.assign(y=y), formula="y ~ x + g", scales={"y": scale}, se=se)
        for se in ("auto", "robust", "model")
    )
    assert (check(auto, name).status, check(model, name).status) == ("repaired", "warning")
    assert (auto.estimation.se, len(auto.estimation.repairs), model.estimation.se) == ("robust", 1, "model")
    assert link_scale(auto, "se") == pytest.approx(link_scale(robust, "se"))
    assert [each.se for each in auto.effects] == pytest.approx([each.se for each in robust.effects])
    assert auto.tests[0].statistic == pytest.approx(robust.tests[0].statistic)
    assert link_scale(auto) == link_scale(model)


def test_misfit_in_a_table_of_factors_is_an_association():
    table = pd.DataFrame({"hair": list("aaabbb"), "eye": list("xyzxyz"), "n": [60, 10, 30, 10, 70, 25]})
    report = consult(table, formula="n ~ hair + eye", scales={"n": "count"})
    assert report.estimation.se == "dispersion"
    assert "hair:eye" in check(report, "overdispersion").command


@pytest.mark.parametrize(
    ("frame", "formula", "name", "expected"),
    [
        (FRAME, "wild ~ x", "heavy tails or skew", "--pdf student-t"),
        (FRAME.assign(y=np.exp(NOISE)), "y ~ x", "heavy tails or skew", "--pdf gamma"),
        (FRAME.assign(y=NOISE + FRAME.x**2), "y ~ x", "curved relation", "curve(x"),
        (FRAME.assign(y=np.exp(1.5 * FRAME.x + NOISE / 9)), "y ~ x", "impossible means", "gamma"),
        (FRAME.assign(twin=FRAME.x + NOISE / 50), "amount ~ x + twin", "collinearity", "x and twin"),
        (FRAME.assign(x=[25, *FRAME.x[1:]]), "amount ~ x", "influential rows", "Row 1 "),
        (FRAME.assign(y=FRAME.amount.mask(FRAME.index == 9, 640)), "y ~ x", "influential rows", "Row 10 "),
        (FRAME.assign(id=range(1001, 1401)), "amount ~ id", "identifier", "id may only number the rows"),
        (FRAME.assign(y=NOISE > 2.1), "y ~ x + z + years", "few events", "--method firth"),
        (
            FRAME.assign(
                y=np.where(NOISE < -0.5, "low", np.where(FRAME.amount + FRAME.x > 0, "high", "medium"))
            ),
            "y ~ x",
            "common slope",
            "y=nominal",
        ),
    ],
)
def test_a_warning_names_its_cause_and_a_way_on(frame, formula, name, expected):
    found = check(consult(frame, formula=formula, as_asked=True), name)
    assert found.status == "warning"
    assert expected in f"{found.finding} {found.command}"


def test_a_nearly_degenerate_advised_fit_does_not_stop_the_report():
    dose = np.append(np.zeros(8), np.geomspace(0.1, 90, 7).repeat(7))
    y = np.append(np.full(8, 985.0), np.tile([0, 17, 33, 50, 67, 83, 100], 7))
    report = consult(
        pd.DataFrame({"y": y, "dose": dose, "rate": 0.65 / (1 + dose / 9)}),
        formula="y ~ dose + rate",
        as_asked=True,
    )
    assert "--link log" in check(report, "impossible means").command


def test_the_advised_model_is_fitted_and_compared():
    frame = FRAME.assign(y=0.4 * FRAME.x + NOISE + 80 * np.isin(FRAME.index, [3, 5, 8]))
    found = check(consult(frame, formula="y ~ x"), "heavy tails or skew")
    assert "x becomes clearly positive" in found.second_fit
    assert consult(frame, found.spec).cell.pdf == "student-t"
    assert check(consult(frame, formula="y ~ x", detail="brief"), "heavy tails or skew").second_fit is None


@pytest.mark.parametrize("name", [name for name in OUTCOMES if name != "normal, log"])
def test_clean_data_rarely_warn(name):
    reports = (
        consult(simulated(seed=seed), predictors=["x", "g"], detail="brief", **OUTCOMES[name])
        for seed in range(12)
    )
    assert sum(any(c.status == "warning" for c in report.checks) for report in reports) <= 2


def test_a_trivial_departure_in_many_rows_raises_nothing():
    x, noise = np.random.default_rng(0).normal(size=(2, 400_000))
    frame = pd.DataFrame({"x": x, "y": x + 0.015 * x**2 + noise * np.exp(0.03 * x)})
    assert {each.status for each in consult(frame, formula="y ~ x").checks} == {"ok"}


def test_a_model_that_fails_is_advised_by_no_check(monkeypatch):
    def refuse(_):
        raise DataError("It cannot be fitted.")

    monkeypatch.setattr("glmconsult.models.pdfs.negative_binomial.NegativeBinomial.checked", refuse)
    report = consult(FRAME, formula="claims ~ x", scales={"claims": "count"})
    found = [check(report, name) for name in ("overdispersion", "excess zeros")]
    assert [(each.status, each.command) for each in found] == [("repaired", None)] * 2


@pytest.mark.parametrize(
    ("outcome", "other", "labels", "is_censored"),
    [
        ("time", "cens", [0, 1], True),
        ("Survival months", "vital_status", ["Alive", "Dead"], True),
        ("days_to_relapse", "status", [1, 2], True),
        ("time", "status", ["student", "staff"], False),
        ("reaction_time", "event", [0, 1], False),
        ("time", "marital_status", [0, 1], False),
    ],
)
def test_a_time_beside_its_ending_is_called_censored(outcome, other, labels, is_censored):
    frame = pd.DataFrame({outcome: FRAME.positive, other: np.resize(labels, 400), "x": FRAME.x})
    asked = {"predicted": outcome, "predictors": ["x"], "detail": "brief"}
    with pytest.raises(DataError, match=r"censoring.*--exposure") if is_censored else nullcontext():
        consult(frame, **asked)
    for aware in ({"reading": Reading(literal=True)}, {"as_asked": True}, {"predictors": ["x", other]}):
        assert any(each.name == "censoring" for each in consult(frame, **asked | aware).checks) == is_censored


def test_a_slow_advised_model_is_offered_but_not_fitted(monkeypatch):
    frame = FRAME.assign(y=FRAME.claims)
    assert check(consult(frame, formula="y ~ x", scales={"y": "count"}), "overdispersion").second_fit
    monkeypatch.setattr("glmconsult.assembly.SECOND_FIT_WORK", 400 * 3**2 - 1)
    found = check(consult(frame, formula="y ~ x", scales={"y": "count"}), "overdispersion")
    assert (found.second_fit, "--pdf negative-binomial" in found.command) == (None, True)


def test_a_log_link_is_not_advised_for_an_outcome_that_is_mostly_zero():
    frame = pd.DataFrame({"x": range(40), "y": [0] * 32 + [1.5, 0, 2.5, 3.1, 0, 4.2, 5.5, 7.3]})
    found = check(consult(frame, formula="y ~ x", as_asked=True), "impossible means")
    assert found.status == "warning"
    assert not found.command
