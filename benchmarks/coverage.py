"""How often a default report is wrong where it promises 5 in 100, beside the same report with no repair.

    python benchmarks/coverage.py --runs 1000 [WORD]

Wrong is a 95% interval that misses the truth or is not there, or a test that finds what is not there.
"""

import argparse
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from itertools import product

import numpy as np
from studies import SLOPE, STUDIES, Study

from glmconsult import ConsultError, Report, consult


def judged(report: Report, study: Study) -> tuple[bool, float]:
    """Whether it is wrong, and the width of its interval."""
    if study.is_test:
        return (report.tests[0].p or 0) < 0.05, 1
    found = next(each.link_scale for each in report.coefficients if each.name == "x")
    if found.low is None or found.high is None:
        return True, np.nan
    return not found.low <= SLOPE <= found.high, found.high - found.low


def simulate(place: int, which: int, runs: int) -> Counter[str]:
    study, tally, random = STUDIES[place], Counter[str](), np.random.default_rng([place, which])
    options = {
        "formula": study.formula,
        "scales": {"y": study.scale, "x": "nominal" if study.is_test else "metric"},
        "detail": "normal" if study.is_test else "brief",
        **dict(study.options),
    }
    for _ in range(runs):
        table = study.table(random, study.sizes[which])
        try:
            default, plain = (
                consult(table, **options),
                consult(table, **options | {"impute": None}, as_asked=True),
            )
        except ConsultError:
            continue
        (is_wrong, width), (was_wrong, plain_width) = judged(default, study), judged(plain, study)
        tally.update(
            runs=1, default=is_wrong, plain=was_wrong, width=np.nan_to_num(width / plain_width, nan=1)
        )
        tally.update(repaired=bool(default.estimation.repairs))
        tally.update(warned=any(check.status == "warning" for check in default.checks))
    return tally


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("word", nargs="?", default="", help="run the studies with this in their name")
    parser.add_argument("--runs", type=int, default=1000)
    options = parser.parse_args()
    places = [place for place, study in enumerate(STUDIES) if options.word in study.name]
    with ProcessPoolExecutor() as pool:
        running = {case: pool.submit(simulate, *case, options.runs) for case in product(places, (0, 1))}

    def means(place: int, key: str, form: str = ".1f", times: int = 100) -> str:
        tallies = (running[place, which].result() for which in (0, 1))
        return "; ".join(format(times * tally[key] / tally["runs"], form) for tally in tallies)

    print("| Study | Sizes | Wrong in 100, as asked | By default |\n|---|---|---|---|")
    for place in places:
        sizes = "; ".join(f"{size:,}" for size in STUDIES[place].sizes)
        print(f"| {STUDIES[place].name} | {sizes} | {means(place, 'plain')} | {means(place, 'default')} |")
    print("\n| Study | Repaired in 100 | Warned in 100 | Width over the textbook's |\n|---|---|---|---|")
    for place in (place for place in places if STUDIES[place].name.startswith("clean")):
        cells = [means(place, "repaired"), means(place, "warned"), means(place, "width", ".3f", 1)]
        print(f"| {STUDIES[place].name} | {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
