import csv
import shlex
from functools import cache

import numpy as np
import pandas as pd
import pytest

from glmconsult.cli.options import parse_fit_arguments
from glmconsult.cli.sources import open_table
from glmconsult.consult import consult

ONE_OF_EACH_SCALE = {
    "metric": "sample:houses --formula 'price ~ area_m2 * garden + district' --pairwise district",
    "dichotomous": "sample:recovery -y recovered -x treatment -x age",
    "nominal": "sample:commute -y mode -x distance_km -x children",
    "ordinal": "sample:satisfaction -y rating -x wait_min -x channel",
    "count": "sample:absences -y absences -x shift -x service_years",
}
AWKWARD_TEXTS = [
    "<script>alert(1)</script>",
    "=HYPERLINK(A1)",
    "a|b *c* _d_ `e` &amp;",
    "[link](page) $x^$",
    "\x1b[2J[/red]\x07",
    "_東京 \"q\" 'é'",
    "\\input{x} 5% #1 ~ -- ≥ β Αθήνα Москва",
]


@cache
def _fitted(line):
    source, *words = shlex.split(line)
    options = parse_fit_arguments(words)
    table = open_table(source, options.reading())
    return consult(table, options.spec(table.names), figures=True)


@pytest.fixture(scope="session")
def fitted():
    """The report that `glmconsult fit` makes of a command line, with its figures."""
    return _fitted


@pytest.fixture(params=ONE_OF_EACH_SCALE)
def report(request):
    found = _fitted(ONE_OF_EACH_SCALE[request.param])
    assert found.cell.predicted == request.param
    return found


@pytest.fixture
def worked():
    """A 8 of 20, B 12 of 20 and C 18 of 25: odds of 2/3, 3/2 and 18/7."""
    return _fitted("sample:worked-binomial -y recovered -x group --trials patients")


@pytest.fixture
def trial():
    """Counted in the sample: 69 of 119 recovered on the drug, and 49 of 117 on placebo."""
    return _fitted("sample:recovery -y recovered --focus treatment -x age")


@pytest.fixture(scope="session")
def crowded(tmp_path_factory):
    """Fits a table of many categories and levels, in which `event` peaks where age is 50."""
    random, rows = np.random.default_rng(1), 1500
    age = random.uniform(20, 80, rows).round(1)
    columns = {
        "age": age,
        "party": random.choice([f"party {letter}" for letter in "ABCDEFG"], rows),
        "region": random.choice([f"the region of {letter}" for letter in "ABCDEFG"], rows),
        "county": random.choice([f"county {number:02}" for number in range(30)], rows),
        "score": (age / 10 + random.normal(0, 2, rows)).round().clip(0, 10).astype(int),
        "income": random.normal(30_000, 5000, rows).round(2),
        "event": np.where(random.logistic(size=rows) < 1 - ((age - 50) / 15) ** 2, "yes", "no"),
    }
    path = tmp_path_factory.mktemp("crowded") / "crowded.csv"
    pd.DataFrame(columns).to_csv(path, index=False)
    return lambda options: _fitted(f"{shlex.quote(str(path))} {options}")


@pytest.fixture(scope="session")
def awkward_texts():
    return AWKWARD_TEXTS


@pytest.fixture(scope="session")
def awkward(tmp_path_factory):
    """Column names and levels that would act in a page, a terminal, a plot or a spreadsheet."""
    path = tmp_path_factory.mktemp("awkward") / "it's <b>.csv"
    y, x = "<i>$y_$</i> é", "@x \x1b[1m"
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([(y, x), *((i * 5 % 11 + 0.5, AWKWARD_TEXTS[i % 7]) for i in range(70))])
    return _fitted(shlex.join([str(path), "-y", y, "-x", x, "--full"]))
