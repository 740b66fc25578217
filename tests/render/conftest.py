import csv
import shlex
from functools import cache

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


@pytest.fixture(scope="session")
def awkward_texts():
    return AWKWARD_TEXTS


@pytest.fixture(scope="session")
def awkward(tmp_path_factory):
    """Column names and levels that would act in a page, a terminal, a plot or a spreadsheet."""
    path = tmp_path_factory.mktemp("awkward") / "it's <b>.csv"
    y, x = "<i>$y_$</i> é", "@x \x1b[1m"
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([(y, x), *((i * 7 % 11 + 0.5, AWKWARD_TEXTS[i % 6]) for i in range(60))])
    return _fitted(shlex.join([str(path), "-y", y, "-x", x, "--full"]))
