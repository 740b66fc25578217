"""The simulated table behind the speed figures: 8 metric predictors, and factors of 5, 10 and 20 levels."""

from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import csv
from scipy.special import expit

METRICS = [f"x{i}" for i in range(1, 9)]
FACTORS = {"a": 5, "b": 10, "c": 20}
PREDICTORS = [*METRICS, *FACTORS]
ROWS_PER_SITE = 20


def simulated(rows: int, outcome: str) -> pd.DataFrame:
    random = np.random.default_rng(rows)
    frame = pd.DataFrame({name: random.normal(size=rows).round(4) for name in METRICS})
    eta = frame.to_numpy() @ np.linspace(0.3, -0.2, len(METRICS))
    for name, count in FACTORS.items():
        codes = random.integers(count, size=rows)
        frame[name] = pd.Categorical.from_codes(codes, [f"{name}{level:02}" for level in range(count)])
        eta += random.normal(0, 0.2, count)[codes]
    if outcome == "repeated":
        frame["site"] = np.arange(rows) // ROWS_PER_SITE
        eta += random.normal(size=rows // ROWS_PER_SITE + 1)[frame["site"]]
    draws = {
        "amount": lambda: (eta + random.normal(size=rows)).round(4),
        "count": lambda: random.poisson(np.exp(eta)),
        "grade": lambda: np.digitize(eta + random.normal(size=rows), [-1, -0.3, 0.3, 1]),
        "choice": lambda: (np.outer(eta, [0, 1, -1, 0.5]) + random.gumbel(size=(rows, 4))).argmax(axis=1),
    }
    frame[outcome] = draws[outcome]() if outcome in draws else (random.uniform(size=rows) < expit(eta)) * 1
    return frame


def table(folder: Path, rows: int, outcome: str) -> Path:
    path = folder / f"{outcome}-{rows}.csv"
    if not path.exists():
        csv.write_csv(pa.table(simulated(rows, outcome)), path, csv.WriteOptions(quoting_style="none"))
    return path
