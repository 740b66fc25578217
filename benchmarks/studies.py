"""Simulated studies with a known truth. In each, the coefficient or test that matters is named x."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.signal import lfilter
from scipy.special import expit

SLOPE = 0.5
Random = np.random.Generator
Columns = dict[str, Any]


class Study(NamedTuple):
    name: str
    scale: str
    draw: Callable[[Random, int], Columns]
    sizes: tuple[int, int] = (40, 150)
    formula: str = "y ~ x + z"
    options: tuple[tuple[str, Any], ...] = ()
    is_test: bool = False  # x is a factor with no part in the truth, and its test is what counts

    def table(self, random: Random, size: int) -> pd.DataFrame:
        columns = self.draw(random, size)
        return pd.DataFrame({"z": random.normal(size=len(columns["y"])), **columns})


def outcome(random: Random, scale: str, eta: np.ndarray) -> np.ndarray:
    if scale == "count":
        return random.poisson(np.exp(1 + eta))
    if scale == "dichotomous":
        return (random.uniform(size=len(eta)) < expit(eta)) * 1
    latent = eta + random.normal(size=len(eta))
    return np.digitize(latent, [-0.8, 0, 0.8]) if scale == "ordinal" else latent


def scattered(random: Random, mean: np.ndarray, theta: float = 1.5) -> np.ndarray:
    return random.poisson(mean * random.gamma(theta, 1 / theta, len(mean)))


def clean(scale: str) -> Study:
    def draw(random: Random, n: int) -> Columns:
        x, clinic = random.normal(size=n), random.choice([f"c{i}" for i in range(10)], n)
        return {"x": x, "y": outcome(random, scale, SLOPE * x), "clinic": clinic}

    return Study(f"clean, {scale}", scale, draw)


def unequal_groups(random: Random, n: int) -> Columns:
    x = (np.arange(n) < n / 4) * 1.0
    return {"x": x, "y": SLOPE * x + random.normal(size=n) * (1 + 2 * x)}


def growing_spread(random: Random, n: int) -> Columns:
    x = random.normal(size=n)
    return {"x": x, "y": SLOPE * x + random.normal(size=n) * np.exp(0.6 * x)}


def overdispersed(random: Random, n: int) -> Columns:
    x = random.normal(size=n)
    return {"x": x, "y": scattered(random, np.exp(1.5 + SLOPE * x))}


def with_a_lone_row(random: Random, n: int) -> Columns:
    return overdispersed(random, n) | {"z": ["spare", *random.choice(["east", "west"], n - 1)]}


def excess_zeros(random: Random, n: int) -> Columns:
    x = random.normal(size=n)
    return {"x": x, "y": random.poisson(np.exp(1.5 + SLOPE * x)) * (random.uniform(size=n) > 0.3)}


def yes_or_no_as_a_count(random: Random, n: int) -> Columns:
    x = np.arange(n) % 2 * 1.0
    return {"x": x, "y": (random.uniform(size=n) < 0.5 * np.exp(SLOPE * x)) * 1}


def few_exposed(scale: str) -> Study:
    def draw(random: Random, n: int) -> Columns:
        x = (np.arange(n) < 6) * 1.0
        return {"x": x, "y": outcome(random, scale, 1 + SLOPE * x)}

    return Study(f"frequent separation, {scale}", scale, draw)


def few_events(random: Random, n: int) -> Columns:
    x = random.normal(size=n)
    return {"x": x, "y": outcome(random, "dichotomous", SLOPE * x + np.log(7 / n))}


def litters(scale: str, column: str, size: int) -> Study:
    """Treated by the unit, whose column the analysis does not name. A normal or log link keeps the slope."""

    def draw(random: Random, n: int) -> Columns:
        unit = np.repeat(np.arange(n), size)
        eta = SLOPE * (unit % 2) + random.normal(0, 0.6, n)[unit]
        return {"x": unit % 2 * 1.0, "y": outcome(random, scale, eta), column: [f"u{each}" for each in unit]}

    return Study(f"{size} rows for each unnamed {column}, {scale}", scale, draw, (10, 60))


def people_and_items(random: Random, n: int) -> Columns:
    person, item = np.indices((n, 12)).reshape(2, -1)
    eta = SLOPE * (item % 2) + random.normal(size=n)[person] + random.normal(0, 0.5, 12)[item]
    return {"x": item % 2 * 1.0, "y": outcome(random, "metric", eta), "ppt": person, "item": item}


def uneven_clusters(random: Random, n: int) -> Columns:
    ward = np.repeat(np.arange(n), np.geomspace(3, 40, n).astype(int))
    x = (ward % 3 == 0) * 1.0
    return {"x": x, "y": outcome(random, "count", SLOPE * x + random.normal(0, 0.4, n)[ward]), "ward": ward}


def uneven_weights(random: Random, n: int) -> Columns:
    x = random.normal(size=n)
    return {"x": x, "y": outcome(random, "dichotomous", SLOPE * x), "w": random.lognormal(size=n)}


def monthly(scale: str, memory: float) -> Study:
    def draw(random: Random, n: int) -> Columns:
        drift = lfilter([0.3], [1, -memory], random.normal(size=n + 50))[50:]
        x = (np.arange(n) >= n / 2) * 1.0
        y = SLOPE * x + drift if scale == "metric" else outcome(random, scale, 2 + SLOPE * x + drift)
        return {"x": x, "y": y, "month": pd.date_range("2001-01-01", periods=n, freq="MS")}

    return Study(f"before and after in a monthly series, {scale}", scale, draw)


def bent_confounder(scale: str, is_skewed: bool) -> Study:
    def draw(random: Random, n: int) -> Columns:
        z = random.lognormal(size=n) if is_skewed else random.uniform(-2, 2, n)
        bend = 0.7 * np.log(z) if is_skewed else 0.6 * z**2 - 0.8
        x = (random.uniform(size=n) < expit(1.5 * bend)) * 1.0
        return {"x": x, "z": z, "y": outcome(random, scale, SLOPE * x + bend)}

    return Study(
        f"a confounder with {'a log' if is_skewed else 'a U'} shape, {scale}", scale, draw, (150, 1500)
    )


def many_levels(random: Random, n: int) -> Columns:
    return {"x": np.repeat([f"s{i}" for i in range(20)], n), "y": scattered(random, np.full(20 * n, 6.0), 2)}


def unequal_levels(random: Random, n: int) -> Columns:
    level = np.repeat(np.arange(4), [n, n, 3 * n, 3 * n])
    return {"x": [f"s{i}" for i in level], "y": random.normal(size=8 * n) * np.where(level < 2, 3, 1)}


def sparse_choices(random: Random, n: int) -> Columns:
    return {"x": np.repeat([f"s{i}" for i in range(8)], n), "y": random.choice(list("abcde"), 8 * n)}


def lost_by_outcome(random: Random, n: int) -> Columns:
    x, z = random.normal(size=(2, n))
    y = outcome(random, "count", SLOPE * x + 0.3 * z)
    return {"x": x, "y": y, "z": np.where(random.uniform(size=n) < expit(0.4 * y - 2), np.nan, z)}


STUDIES = [
    *map(clean, ("metric", "count", "dichotomous", "ordinal")),
    Study("unequal groups", "metric", unequal_groups),
    Study("spread growing with x", "metric", growing_spread),
    Study("overdispersed counts", "count", overdispersed),
    Study("the same, with a level of one row", "count", with_a_lone_row),
    Study("excess zeros", "count", excess_zeros),
    Study("yes or no, fitted as a count", "count", yes_or_no_as_a_count),
    *map(few_exposed, ("dichotomous", "ordinal")),
    Study("about seven events", "dichotomous", few_events),
    litters("metric", "Litter", 4),
    litters("count", "Nest", 6),
    Study("unnamed people and items", "metric", people_and_items, (10, 40)),
    Study("uneven clusters, named", "count", uneven_clusters, (9, 30), options=(("cluster", "ward"),)),
    Study("uneven weights", "dichotomous", uneven_weights, (60, 200), options=(("weights", "w"),)),
    monthly("metric", 0.7),
    monthly("count", 0.5),
    bent_confounder("dichotomous", False),
    bent_confounder("count", True),
    bent_confounder("ordinal", False),
    Study("test of 20 levels, overdispersed", "count", many_levels, (5, 15), "y ~ x", is_test=True),
    Study("test of 4 levels, unequal spread", "metric", unequal_levels, (5, 20), "y ~ x", is_test=True),
    Study("test of 8 levels, sparse softmax", "nominal", sparse_choices, (6, 15), "y ~ x", is_test=True),
    Study("missing by outcome, imputed", "count", lost_by_outcome, (100, 400), options=(("impute", 10),)),
]
