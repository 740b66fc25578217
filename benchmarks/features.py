"""Time each feature at a usual size and at ten times that, through the command, a batch and Python.

    python benchmarks/features.py [--only TEXT]

The command and the batch are whole processes that read a CSV file. Python's time is that of `consult` and
`render` on a data frame, with the libraries loaded. A batch runs `fit` alone.
"""

import argparse
import json
import subprocess
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import csv
from scipy.special import expit
from speed import GLMCONSULT

from glmconsult import Spec, compare, consult, predict_rows, what_if
from glmconsult.command import options
from glmconsult.render.formats import write

USUAL = "x0 + x1 + x2 + a + b"
WIDE = " + ".join(f"x{i}" for i in range(300))
SCALES = {"spread": "count", "choice": "nominal", "place": "nominal", "grade": "ordinal"}
# The rows are the larger size. A case's options are fields of `Spec`, and `format`.
CASES = [
    ("logistic", 300_000, f"event ~ {USUAL}", {}),
    ("as HTML with figures", 300_000, f"event ~ {USUAL}", {"format": "html", "figures": True}),
    (
        "as Word, with a focus",
        300_000,
        f"event ~ {USUAL}",
        {"format": "docx", "focus": ["a"], "figures": True},
    ),
    ("as LaTeX, with every pair", 300_000, f"wild ~ {USUAL}", {"format": "latex", "pairwise": ["b"]}),
    ("computed and filtered", 300_000, "gap ~ x0", {"compute": ["gap = wild - bent"], "where": ["x1 > 0"]}),
    ("stacked visits", 100_000, "score ~ occasion * a", {"stack": ["score=wild,alike,bent"]}),
    ("a factor of 1,000 levels", 300_000, "event ~ x0 + many", {}),
    ("two factors of 2,000 levels", 100_000, "wild ~ most + other", {}),
    ("300 predictors", 50_000, f"event ~ {WIDE}", {}),
    ("factors alone", 1_000_000, "event ~ a * b", {}),
    ("many interactions", 300_000, "event ~ x0 * a + x1 * b + x0 * x2 + a * b", {}),
    ("overdispersion, with its second fit", 300_000, f"spread ~ {USUAL}", {}),
    ("a separated level", 300_000, f"separated ~ {USUAL}", {}),
    ("complete separation", 200_000, f"certain ~ {USUAL}", {}),
    ("a curve found and added", 300_000, f"bent ~ {USUAL}", {}),
    ("unnamed units found and clustered", 300_000, f"alike ~ {USUAL}", {}),
    ("clustered errors", 300_000, f"event ~ {USUAL}", {"cluster": "site"}),
    ("survey", 300_000, f"event ~ {USUAL}", {"weights": "size", "strata": "many", "cluster": "site"}),
    ("softmax with robust errors", 300_000, f"choice ~ {USUAL}", {"se": "robust"}),
    ("softmax of 50 categories", 50_000, "place ~ x0 + x1", {}),
    ("ordinal", 300_000, f"grade ~ {USUAL}", {}),
    ("gamma", 300_000, f"size ~ {USUAL}", {"pdf": "gamma"}),
    ("Student t", 300_000, f"wild ~ {USUAL}", {"pdf": "student-t"}),
    ("beta", 300_000, f"share ~ {USUAL}", {"pdf": "beta"}),
    ("hurdle", 300_000, f"spread ~ {USUAL}", {"zeros": "hurdle"}),
    ("zero-inflated", 300_000, f"spread ~ {USUAL}", {"zeros": "inflated", "pdf": "negative-binomial"}),
    ("normal with groups", 300_000, f"alike ~ {USUAL}", {"group": ["site"]}),
    ("slopes by group", 300_000, f"alike ~ {USUAL} + (x0 | site)", {}),
    ("crossed groups", 100_000, "alike ~ x0 + (1 | site) + (1 | many)", {}),
    ("ordinal with groups", 50_000, f"grade ~ {USUAL}", {"group": ["site"]}),
    ("matched sets of 20", 300_000, f"event ~ {USUAL}", {"matched": "site"}),
    ("five imputations", 100_000, "event ~ x0 + patchy + a", {"impute": 5}),
    ("Bayesian logistic", 5000, f"event ~ {USUAL}", {"method": "bayes"}),
]
MODEL, SMALLER = f"wild ~ {USUAL}", "wild ~ x0 + a"
SPEC = Spec(formula=MODEL)
# The other commands: their words around the file, and the same call in Python.
CALLS = {
    "predict --at": (
        ["--formula", MODEL, "--at", "x0=0,1"],
        lambda data: what_if(data, SPEC, {"x0": ["0", "1"]}),
    ),
    "predict --on": (["--formula", MODEL, "--on", "FILE"], lambda data: predict_rows(data, SPEC, data)),
    "predict --residuals": (["--formula", MODEL, "--residuals"], lambda data: predict_rows(data, SPEC)),
    "compare": ([SMALLER, MODEL], lambda data: compare(data, SPEC, [SMALLER, MODEL])),
}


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
        "certain": columns["x0"] > columns["x1"],
        "patchy": np.where(random.uniform(size=rows) < 0.2, np.nan, columns["x1"]),
        "wild": wild,
        "grade": np.digitize(wild, [-1, 0, 1, 2]),
        "spread": random.poisson(np.exp(eta) * random.gamma(2, 0.5, rows)),
        "size": random.gamma(3, np.exp(eta) / 3),
        "share": random.beta(9 * expit(eta), 9 * expit(-eta)),
        "choice": (np.outer(eta, [0, 1, -1, 0.5]) + random.gumbel(size=(rows, 4))).argmax(axis=1),
        "place": random.integers(50, size=rows),
    }
    return pd.DataFrame(columns | outcomes | {"site": site})


def seconds(work: Callable[[], object]) -> str:
    started = time.perf_counter()
    work()
    return f"{time.perf_counter() - started:.1f}"


def command_seconds(*words: str) -> str:
    return seconds(partial(subprocess.run, [GLMCONSULT, *words], capture_output=True, check=True))


def saved(folder: Path, rows: int, metrics: int = 3) -> tuple[pd.DataFrame, Path]:
    csv.write_csv(pa.table(frame := simulated(rows, metrics)), path := folder / "table.csv")
    return frame, path


def measure_call(name: str, folder: Path, rows: int) -> list[str]:
    (frame, path), (words, call) = saved(folder, rows), CALLS[name]
    words = [name.split()[0], str(path), *(word.replace("FILE", str(path)) for word in words)]
    return [command_seconds(*words), "–", seconds(partial(call, frame))]


def measure_fit(formula: str, given: dict[str, Any], folder: Path, rows: int) -> list[str]:
    frame, path = saved(folder, rows, 300 if WIDE in formula else 3)
    kind, fields = given.get("format", "text"), {k: value for k, value in given.items() if k != "format"}
    spec = Spec(formula=formula, scales={k: scale for k, scale in SCALES.items() if k in formula}, **fields)
    pairs = [*options(spec), ("format", kind)]
    settings = (f"{name} = {json.dumps(value or True)}" for name, value in pairs)
    (plan := folder / "plan.toml").write_text("\n".join(["[[analysis]]", f'file = "{path.name}"', *settings]))
    flags = (word for name, value in pairs for word in (f"--{name}", value) if word)
    return [
        command_seconds("fit", str(path), *flags, *["-o", str(folder / "report.docx")] * (kind == "docx")),
        command_seconds("batch", str(plan)),
        seconds(lambda: write(consult(frame, spec), kind)),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--only", default="", help="the cases whose name holds this text")
    only = parser.parse_args().only
    consult(simulated(100, 3), formula="event ~ x0")
    print("| Case | Rows | Command | Batch | Python |\n|---|---|---|---|---|")
    cases = [(case, rows, partial(measure_fit, formula, given)) for case, rows, formula, given in CASES]
    cases += [(name, 300_000, partial(measure_call, name)) for name in CALLS]
    for case, rows, measure in (each for each in cases if only in each[0]):
        with tempfile.TemporaryDirectory() as folder:
            times = [measure(Path(folder), size) for size in (rows // 10, rows)]
        cells = [f"{rows // 10:,}; {rows:,}", *map("; ".join, zip(*times, strict=True))]
        print(f"| {case} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
