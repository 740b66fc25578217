"""What must not change the answer, in every cell."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from tables import OUTCOMES, link_scale, simulated

from glmconsult import consult

FRAME = simulated(150)
every_cell = pytest.mark.parametrize("options", OUTCOMES.values(), ids=OUTCOMES)
a_few = settings(max_examples=3, deadline=None, derandomize=True, database=None)


def fitted(frame, options, **more):
    return consult(frame, predictors=["x", "g"], interactions=[("x", "g")], se="model", **options, **more)


def level_values(report):
    return np.array([[level.estimate, level.se] for level in report.levels])


@every_cell
def test_the_reference_leaves_the_levels_alone(options):
    moved = fitted(FRAME, options, references={"g": "C"})
    assert level_values(moved) == pytest.approx(level_values(fitted(FRAME, options)), rel=1e-5)
    assert "g[A]" in [each.name for each in moved.coefficients]


@every_cell
@a_few
@given(seed=st.integers(0, 10**6))
def test_row_order_changes_nothing(options, seed):
    shuffled, plain = fitted(FRAME.sample(frac=1, random_state=seed), options), fitted(FRAME, options)
    assert link_scale(shuffled) == pytest.approx(link_scale(plain), abs=1e-7)
    assert shuffled.findings == plain.findings


@every_cell
@a_few
@given(power=st.integers(-8, 8), shift=st.floats(-1e5, 1e5))
def test_a_predictors_units_leave_the_fit_alone(options, power, shift):
    rescaled, plain = fitted(FRAME.assign(x=(FRAME.x + shift) * 10.0**power), options), fitted(FRAME, options)
    assert level_values(rescaled) == pytest.approx(level_values(plain), rel=1e-5)
    assert [test.p for test in rescaled.tests] == pytest.approx([test.p for test in plain.tests], rel=1e-3)


@every_cell
@pytest.mark.parametrize("se", ["model", "robust"])
def test_a_frequency_equals_repeated_rows(options, se):
    frame = FRAME.assign(n=np.resize([1, 3, 0, 2], len(FRAME)))
    short = consult(frame, predictors=["x", "g"], frequency="n", se=se, **options)
    long = consult(frame.loc[frame.index.repeat(frame.n)], predictors=["x", "g"], se=se, **options)
    for field in ("estimate", "se", "low"):
        assert link_scale(short, field) == pytest.approx(link_scale(long, field), rel=1e-5)
    assert level_values(short) == pytest.approx(level_values(long), rel=1e-5)
    assert short.fit.bic == pytest.approx(long.fit.bic)


@every_cell
def test_many_rows_give_what_their_frequencies_give(options):
    """Many rows take the other road: a warm start, threads over blocks, and averages in bins."""
    times, model = 900, {"predictors": ["x", "g"], "se": "model", **options}
    long = consult(FRAME.loc[FRAME.index.repeat(times)], **model)
    short = consult(FRAME.assign(n=times), frequency="n", **model)
    assert link_scale(long) == pytest.approx(link_scale(short), rel=1e-5, abs=1e-7)
    assert link_scale(long, "se") == pytest.approx(link_scale(short, "se"), rel=1e-4)
    for many, few in zip([*long.levels, *long.effects], [*short.levels, *short.effects], strict=True):
        assert many.estimate == pytest.approx(few.estimate, rel=1e-4, abs=1e-6)
        assert many.se == pytest.approx(few.se, rel=0.02)
    assert [t.statistic for t in long.tests] == pytest.approx([t.statistic for t in short.tests], rel=1e-4)
