"""Where data come from: a path, standard input, or one of the samples that ship with the package."""

import os
import re
import sys
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from glmconsult.cli.options import Options
from glmconsult.combinations import takes_repairs
from glmconsult.command import options as options_of
from glmconsult.errors import UsageError, suggest
from glmconsult.names import column_named
from glmconsult.spec import Reading, Spec

if TYPE_CHECKING:
    from glmconsult.data.table import Table

PREFIX = "sample:"
# A wheel holds the samples inside the package, and a checkout beside it.
PACKAGE = Path(__file__).parents[1]
SAMPLE_FOLDER = (PACKAGE if (PACKAGE / "sample_data").is_dir() else PACKAGE.parent) / "sample_data"


class Example(NamedTuple):
    about: str
    options: str  # of a fit worth trying


SAMPLES = {
    "houses": Example("house prices (metric)", "-y price -x area_m2 -x age_years -x district"),
    "recovery": Example("recovery on a drug or a placebo (dichotomous)", "-y recovered -x treatment -x age"),
    "commute": Example("bike, bus or car to work (nominal)", "-y mode -x distance_km -x children"),
    "satisfaction": Example("ratings of a help desk (ordinal)", "-y rating -x wait_min -x solved"),
    "falls": Example("falls over unequal times (count)", "-y falls -x programme -x age --exposure days"),
    "absences": Example("days off work, widely spread (count)", "-y absences -x shift -x service_years"),
    "seeds": Example("seeds that came up (count)", "-y germinated -x temperature_c -x soaked --trials sown"),
    "reaction": Example("reaction times, six a person (metric)", "-y reaction_ms -x coffee --group person"),
    "worked-normal": Example("three means to check by hand", "-y y -x group --scale y=metric"),
    "worked-binomial": Example("three shares to check by hand", "-y recovered -x group --trials patients"),
    "worked-poisson": Example("two mean counts to check by hand", "-y y -x group --scale y=count"),
}


def resolve(source: str) -> str:
    """The path behind `sample:NAME`; any other source as the reader will open it."""
    if not source.startswith(PREFIX):
        return os.path.expanduser(source)
    name = source.removeprefix(PREFIX)
    if name not in SAMPLES:
        raise UsageError(f"There is no sample called {name!r}.", suggest(name, SAMPLES))
    return str(SAMPLE_FOLDER / f"{name}.csv")


def open_table(source: str, reading: Reading) -> "Table":
    if source == "-" and sys.stdin.isatty():
        raise UsageError("The file is given as -, but nothing is piped in.", "Name a file, or pipe one in.")
    path = resolve(source)
    from glmconsult.data.read import read_table

    table = read_table(path, reading)
    table.source = source
    return table


def in_background(work: Callable[[], object]) -> threading.Thread:
    """For work done early. If it fails, it fails again where its result is needed, and is reported there."""

    def attempt() -> None:
        with suppress(Exception):
            work()

    thread = threading.Thread(target=attempt, daemon=True)
    thread.start()
    return thread


def import_the_models() -> None:
    import glmconsult.assembly  # noqa: F401


def needed_columns(table: "Table", spec: Spec, formulas: Sequence[str] = ()) -> list[str]:
    """Those that stand in an option, and the likely units. Any other is read when it is used."""
    from glmconsult.data.guessing.units import unit_candidates

    names, units = table.names, unit_candidates(table, ()) if takes_repairs(spec) else []
    texts = [*formulas, *(text for _, text in options_of(spec) if text)]
    named, joined = {*units, *(column_named(text, names) for text in texts)}, " ".join(texts).casefold()

    def is_a_word(name: str) -> bool:
        return name in joined and bool(re.search(rf"(?<!\w){re.escape(name)}(?!\w)", joined))

    return [name for name in names if name in named or is_a_word(name.casefold())]


def load(source: str, options: Options, formulas: Sequence[str] = ()) -> tuple["Table", Spec]:
    """The columns are read while the slow imports run."""
    table = open_table(source, options.reading())
    spec = options.spec(table.names)
    if not (spec.compute or spec.stack or spec.formula):  # which can make columns
        spec.renamed(table.find)  # a misspelt name is refused before the wait
    reader = in_background(partial(table.load, needed_columns(table, spec, formulas)))
    import_the_models()
    reader.join()
    return table, spec
