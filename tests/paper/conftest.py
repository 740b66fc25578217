"""A small unbalanced trial, made by arithmetic so that R can make the same one.

Expected numbers in this folder are closed forms, or come from R 4.2 (effectsize, emmeans, car and survey).
"""

import numpy as np
import pandas as pd
import pytest

from glmconsult import consult

SCALES = {"y": "metric", "age": "metric", "cost": "metric", "dose": "ordinal", "event": "dichotomous"}


@pytest.fixture
def trial():
    i = np.arange(45)
    drug, dose, age = i % 2, i // 2 % 3 + 1, 30 + i * 7 % 23
    return pd.DataFrame(
        {
            "arm": np.array(["control", "drug"])[drug],
            "dose": np.array(["low", "medium", "high"])[dose - 1],
            "age": age,
            "y": i * i * 5 % 17 / 2 + 2 * drug * dose + age / 10,
            "event": 1 * ((i * i * 3 + i) % 11 + 4 * drug + dose > 8),
            "w": 1 + i % 5,
            "cost": 2 ** (i * 5 % 11),
        }
    )


@pytest.fixture
def fitted(trial):
    """The trial's report, with no repairs."""

    def fit(formula, frame=trial, **options):
        scales = {name: scale for name, scale in SCALES.items() if name in formula}
        return consult(frame, formula=formula, scales=scales, as_asked=True, **options)

    return fit


@pytest.fixture
def visits():
    """Twelve people, the first six seen four times and the rest twice."""
    person = np.repeat(np.arange(12), [4] * 6 + [2] * 6)
    frame = pd.DataFrame({"subject": person + 1, "arm": np.where(person % 2, "drug", "control")})
    frame["month"] = np.array([0, 2, 5, 8])[frame.groupby("subject").cumcount()]
    frame["age"] = 20.5 + 3 * person
    noise = np.random.default_rng(0).normal(size=len(frame))
    return frame.assign(score=person * 7 % 5 * 3 - (person % 2) * frame.month + noise)
