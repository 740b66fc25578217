"""Where data come from: a path, standard input, or one of the samples that ship with the package."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from glmconsult.errors import UsageError, suggest
from glmconsult.spec import Reading

if TYPE_CHECKING:
    from glmconsult.data.table import Table

PREFIX = "sample:"


class Sample(NamedTuple):
    about: str
    options: str  # of a fit worth trying


SAMPLES = {
    "houses": Sample("house prices (metric)", "-y price -x area_m2 -x age_years -x district"),
    "recovery": Sample("recovery on a drug or a placebo (dichotomous)", "-y recovered -x treatment -x age"),
    "commute": Sample("bike, bus or car to work (nominal)", "-y mode -x distance_km -x children"),
    "satisfaction": Sample("ratings of a help desk (ordinal)", "-y rating -x wait_min -x solved"),
    "falls": Sample("falls over unequal times (count)", "-y falls -x programme -x age --exposure days"),
    "absences": Sample("days off work, widely spread (count)", "-y absences -x shift -x service_years"),
    "seeds": Sample("seeds that came up (count)", "-y germinated -x temperature_c -x soaked --trials sown"),
    "reaction": Sample("reaction times, six a person (metric)", "-y reaction_ms -x coffee --group person"),
    "worked-normal": Sample("three means to check by hand", "-y y -x group --scale y=metric"),
    "worked-binomial": Sample("three shares to check by hand", "-y recovered -x group --trials patients"),
    "worked-poisson": Sample("two mean counts to check by hand", "-y y -x group --scale y=count"),
}


def resolve(source: str) -> str:
    """The path behind `sample:NAME`; any other source as it is."""
    if not source.startswith(PREFIX):
        return source
    name = source.removeprefix(PREFIX)
    if name not in SAMPLES:
        raise UsageError(f"There is no sample called {name!r}.", suggest(name, SAMPLES))
    # A wheel holds the samples inside the package, and a checkout beside it.
    package = Path(__file__).parents[1]
    home = package if (package / "sample_data").is_dir() else package.parent
    return str(home / "sample_data" / f"{name}.csv")


def check_source(source: str) -> None:
    if source == "-" and sys.stdin.isatty():
        raise UsageError("The file is given as -, but nothing is piped in.", "Name a file, or pipe one in.")
    resolve(source)


def open_table(source: str, reading: Reading) -> "Table":
    check_source(source)
    from glmconsult.data.read import read_table

    table = read_table(resolve(source), reading)
    if source.startswith(PREFIX):
        table.source = source
    return table
