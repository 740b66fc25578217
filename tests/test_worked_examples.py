"""Three small tables whose answers follow by hand from the level means."""

import numpy as np
import pandas as pd
import pytest
from tables import SAMPLES, link_scale, said

from glmconsult import consult


def worked(name, **options):
    return consult(pd.read_csv(SAMPLES / f"worked-{name}.csv"), predictors=["group"], **options)


def test_normal_coefficients_are_differences_of_means():
    report = worked("normal", predicted="y")
    assert link_scale(report) == pytest.approx([4, 2, 0])
    assert [level.estimate for level in report.levels] == pytest.approx([4, 6, 4])
    assert report.parameters[0].estimate == pytest.approx(np.sqrt(28 / 5))
    assert report.cell.name == "one-way ANOVA"


def test_binomial_coefficients_are_log_odds_ratios():
    report = worked("binomial", predicted="recovered", trials="patients")
    assert link_scale(report) == pytest.approx([-0.4055, 0.8109, 1.3499], abs=1e-4)
    assert [c.response_scale.estimate for c in report.coefficients] == pytest.approx([0.4, 2.25, 27 / 7])
    assert [level.estimate for level in report.levels] == pytest.approx([0.4, 0.6, 0.72])
    assert "60% for B against 40% for A" in said(report, "group[B]")
    assert "72% for C against 40% for A" in said(report, "group[C]")
    assert [effect.ratio.estimate for effect in report.effects] == pytest.approx([1.5, 1.8])


def test_poisson_coefficients_are_log_ratios_of_means():
    report = worked("poisson", predicted="y", scales={"y": "count"})
    assert link_scale(report) == pytest.approx(np.log([2, 2.5]))
    assert [level.estimate for level in report.levels] == pytest.approx([2, 5])
    assert report.coefficients[1].response_scale.estimate == pytest.approx(2.5)
