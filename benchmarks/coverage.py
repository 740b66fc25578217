"""How often the default 95% interval for a slope holds the truth, beside the textbook's.

    python benchmarks/coverage.py --runs 2000

Each data set goes through `consult` twice: with default settings, and with `--se model --method ml`.
"""

import argparse
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from itertools import product

import numpy as np
import pandas as pd
from scipy.special import expit

from glmconsult import ConsultError
from glmconsult.consult import consult
from glmconsult.report import Report

SLOPE = 0.5
SIZES = (40, 150)
Random = np.random.Generator
Simulated = tuple[np.ndarray, np.ndarray]  # the predictor whose slope is followed, and the outcome


def _clean_normal(random: Random, n: int) -> Simulated:
    x = random.normal(size=n)
    return x, SLOPE * x + random.normal(size=n)


def _unequal_groups(random: Random, n: int) -> Simulated:
    x = (np.arange(n) < n / 4).astype(float)
    return x, SLOPE * x + random.normal(size=n) * (1 + 2 * x)


def _growing_spread(random: Random, n: int) -> Simulated:
    x = random.normal(size=n)
    return x, SLOPE * x + random.normal(size=n) * np.exp(0.6 * x)


def _clean_poisson(random: Random, n: int) -> Simulated:
    x = random.normal(size=n)
    return x, random.poisson(np.exp(1 + SLOPE * x))


def _overdispersed(random: Random, n: int) -> Simulated:
    x = random.normal(size=n)
    return x, random.poisson(np.exp(1.5 + SLOPE * x) * random.gamma(1.5, 1 / 1.5, n))


def _excess_zeros(random: Random, n: int) -> Simulated:
    x = random.normal(size=n)
    return x, random.poisson(np.exp(1.5 + SLOPE * x)) * (random.uniform(size=n) > 0.3)


def _clean_logistic(random: Random, n: int) -> Simulated:
    x = random.normal(size=n)
    return x, random.uniform(size=n) < expit(SLOPE * x)


def _clean_ordinal(random: Random, n: int) -> Simulated:
    x = random.normal(size=n)
    return x, np.digitize(SLOPE * x + random.normal(size=n), [-0.8, 0, 0.8])


def _often_separated(random: Random, n: int) -> Simulated:
    """Six exposed rows, which often all have the event."""
    x = (np.arange(n) < 6).astype(float)
    return x, random.uniform(size=n) < expit(1 + SLOPE * x)


TRUTHS: dict[str, tuple[str, Callable[[Random, int], Simulated]]] = {
    "clean normal": ("metric", _clean_normal),
    "clean Poisson": ("count", _clean_poisson),
    "clean logistic": ("dichotomous", _clean_logistic),
    "clean ordinal": ("ordinal", _clean_ordinal),
    "unequal groups": ("metric", _unequal_groups),
    "spread growing with x": ("metric", _growing_spread),
    "overdispersed counts": ("count", _overdispersed),
    "excess zeros": ("count", _excess_zeros),
    "frequent separation": ("dichotomous", _often_separated),
}


def covers(report: Report) -> bool:
    found = next(each.link_scale for each in report.coefficients if each.name == "x")
    return found.low is not None and found.high is not None and found.low <= SLOPE <= found.high


def simulate(truth: str, n: int, runs: int) -> Counter[str]:
    (scale, draw), tally = TRUTHS[truth], Counter[str]()
    random = np.random.default_rng([list(TRUTHS).index(truth), n])
    for _ in range(runs):
        x, y = draw(random, n)
        frame = pd.DataFrame({"y": y * 1, "x": x, "z": random.normal(size=n)})
        options = {"formula": "y ~ x + z", "scales": {"y": scale, "x": "metric"}, "detail": "brief"}
        try:
            default, textbook = consult(frame, **options), consult(frame, **options, se="model", method="ml")
        except ConsultError:
            continue
        tally.update(runs=1, default=covers(default), textbook=covers(textbook))
        tally.update(warned=any(check.status == "warning" for check in default.checks))
        tally.update(f"check: {check.name}" for check in default.checks if check.status != "ok")
    return tally


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--runs", type=int, default=2000)
    cases, runs = list(product(TRUTHS, SIZES)), parser.parse_args().runs
    with ProcessPoolExecutor() as pool:
        results = dict(
            zip(cases, pool.map(simulate, *zip(*cases, strict=True), [runs] * len(cases)), strict=True)
        )

    def shares(truth: str, key: str) -> str:
        return " | ".join(f"{results[truth, n][key] / results[truth, n]['runs']:.1%}" for n in SIZES)

    print("| Truth | Textbook, n = 40 | n = 150 | Default, n = 40 | n = 150 |\n|---|---|---|---|---|")
    for truth in TRUTHS:
        print(f"| {truth} | {shares(truth, 'textbook')} | {shares(truth, 'default')} |")
    print("\n| Clean data | False alarm | n = 40 | n = 150 |\n|---|---|---|---|")
    for truth in (name for name in TRUTHS if name.startswith("clean")):
        raised = sorted({key for n in SIZES for key in results[truth, n] if key.startswith("check: ")})
        for key in [*raised, "warned"]:
            label = "**any warning**" if key == "warned" else key.removeprefix("check: ")
            print(f"| {truth.removeprefix('clean ')} | {label} | {shares(truth, key)} |")


if __name__ == "__main__":
    main()
