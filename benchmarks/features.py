"""Time the whole default report for shapes of data and model other than the one in speed.py.

    python benchmarks/features.py

The times are of `consult` and the text report on a data frame, so they leave out start-up and reading.
"""

import time

import numpy as np
import pandas as pd
from scipy.special import expit

from glmconsult import consult, render

USUAL = "x0 + x1 + x2 + a + b"
WIDE = " + ".join(f"x{i}" for i in range(300))
SCALES = {"spread": "count", "choice": "nominal", "place": "nominal", "grade": "ordinal"}
CASES = [
    ("a factor of 1,000 levels, logistic", 300_000, "event ~ x0 + many", {}),
    ("300 predictors, logistic", 50_000, f"event ~ {WIDE}", {}),
    ("factors alone, logistic", 1_000_000, "event ~ a * b", {}),
    ("many interactions, logistic", 300_000, "event ~ x0 * a + x1 * b + x0 * x2 + a * b", {}),
    ("overdispersion, with its second fit", 300_000, f"spread ~ {USUAL}", {}),
    ("separation, by Firth's fit", 300_000, f"separated ~ {USUAL}", {}),
    ("clustered errors", 300_000, f"event ~ {USUAL}", {"cluster": "site"}),
    ("softmax with robust errors", 300_000, f"choice ~ {USUAL}", {"se": "robust"}),
    ("softmax of 50 categories", 5000, "place ~ x0 + x1", {}),
    ("gamma", 300_000, f"size ~ {USUAL}", {"pdf": "gamma"}),
    ("Student t", 300_000, f"wild ~ {USUAL}", {"pdf": "student-t"}),
    ("beta", 300_000, f"share ~ {USUAL}", {"pdf": "beta"}),
    ("normal with groups", 300_000, f"wild ~ {USUAL}", {"group": "site"}),
    ("ordinal with groups", 50_000, f"grade ~ {USUAL}", {"group": "site"}),
    ("two factors of 2,000 levels", 100_000, "wild ~ most + other", {}),
    ("a curve found and added", 300_000, f"bent ~ {USUAL}", {}),
    ("unnamed units found and clustered", 300_000, f"alike ~ {USUAL}", {}),
    ("matched sets of 20", 300_000, f"event ~ {USUAL}", {"matched": "site"}),
    (
        "zero-inflated negative binomial",
        300_000,
        f"spread ~ {USUAL}",
        {"zeros": "inflated", "pdf": "negative-binomial"},
    ),
    ("Bayesian logistic", 5000, f"event ~ {USUAL}", {"method": "bayes"}),
]


def simulated(rows: int, metrics: int) -> pd.DataFrame:
    random = np.random.default_rng(0)
    columns = {f"x{i}": random.normal(size=rows) for i in range(metrics)}
    for name, count in {"a": 5, "b": 10, "many": 1000, "most": 1999, "other": 1999}.items():
        columns[name] = pd.Categorical.from_codes(
            random.integers(count, size=rows), [f"{name}{i}" for i in range(count)]
        )
    eta = 0.4 * columns["x0"] + 0.2 * columns["a"].codes - 0.3
    event, wild = random.uniform(size=rows) < expit(eta), eta + random.standard_t(3, rows)
    site = random.integers(rows // 20, size=rows)
    outcomes = {
        "bent": eta + columns["x1"] ** 2 + random.normal(size=rows),
        "alike": eta + random.normal(size=rows)[site] + random.normal(size=rows),
        "event": event,
        "separated": event & (columns["a"] != "a3"),
        "wild": wild,
        "grade": np.digitize(wild, [-1, 0, 1, 2]),
        "spread": random.poisson(np.exp(eta) * random.gamma(2, 0.5, rows)),
        "size": random.gamma(3, np.exp(eta) / 3),
        "share": random.beta(9 * expit(eta), 9 * expit(-eta)),
        "choice": (np.outer(eta, [0, 1, -1, 0.5]) + random.gumbel(size=(rows, 4))).argmax(axis=1),
        "place": random.integers(50, size=rows),
    }
    return pd.DataFrame(columns | outcomes | {"site": site})


if __name__ == "__main__":
    consult(simulated(100, 3), formula="wild ~ x0")
    print("| Case | Rows | Time |\n|---|---|---|")
    for case, rows, formula, options in CASES:
        frame, started = simulated(rows, 300 if WIDE in formula else 3), time.perf_counter()
        render(consult(frame, formula=formula, scales=SCALES, **options), "text")
        print(f"| {case} | {rows:,} | {time.perf_counter() - started:.1f} s |", flush=True)
