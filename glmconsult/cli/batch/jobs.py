"""A plan as a list of jobs: one analysis of one file, under a file name of its own."""

import glob
import os
import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path

from glmconsult.cli.batch.plan import Analysis, Plan
from glmconsult.cli.destination import spare_inputs
from glmconsult.cli.options import Options
from glmconsult.cli.sources import PREFIX, open_table
from glmconsult.errors import ConsultError
from glmconsult.names import column_named, numbered
from glmconsult.numerals import listed
from glmconsult.render.csv import COLUMNS
from glmconsult.render.formats import FORMATS
from glmconsult.spec import ROLES

INDEX = "index.html"
ESTIMATES = "estimates.csv"
ESTIMATE_COLUMNS = ("analysis", "file", *COLUMNS)
WINDOWS_DEVICES = ("con", "prn", "aux", "nul", *(f"{port}{n}" for port in ("com", "lpt") for n in range(10)))
LONGEST_NAME = 80  # bytes
WILDCARD = re.compile(r"[*?]")


@dataclass(frozen=True)
class Job:
    name: str
    source: str
    options: Options
    report: Path
    plot: Path | None
    family: int | None  # the analysis's place in the plan, if it has several outcomes


def _written_by_a_batch(path: Path, folder: Path) -> bool:
    if path.parent.resolve() != folder.resolve():
        return False
    with path.open("rb") as file:
        return ",".join(COLUMNS).encode() in file.readline(1000)


def _sources(written: str, home: Path, folder: Path) -> list[str]:
    """A pattern that matches nothing stays as it is, and fails as any missing file does."""
    if written.startswith(PREFIX):
        return [written]
    written = os.path.expanduser(written)
    if os.path.exists(home / written):
        return [str(home / written)]
    matches = (home / match for match in sorted(glob.glob(written, root_dir=home, recursive=True)))
    found = [str(path) for path in matches if path.is_file() and not _written_by_a_batch(path, folder)]
    return found or [str(home / written)]


def _outcomes(analysis: Analysis, source: str) -> Sequence[str | None]:
    """A pattern leaves out the columns that have another part. One that matches nothing fails later."""
    if not any(map(WILDCARD.search, analysis.outcomes)):
        return analysis.outcomes or [None]
    try:
        names = open_table(source, analysis.options.reading()).names
    except ConsultError:
        return analysis.outcomes
    given = analysis.options.all
    parts = ("predictor", "focus", "curve", "interaction", "group", "slope", *ROLES)
    texts = [text for part in parts for text in given(part)]
    used = {column_named(name, names) for text in texts for name in (text, *re.split("[:/]", text))}

    def columns(written: str) -> list[str]:
        pattern = written.casefold().replace("[", "[[]")
        found = [name for name in names if name not in used and fnmatchcase(name.casefold(), pattern)]
        return [written] if written in names or not found else found

    return list(dict.fromkeys(name for written in analysis.outcomes for name in columns(written)))


def _described(options: Options, predicted: str | None) -> str:
    predictors = listed(dict.fromkeys([*options.all("focus"), *options.all("predictor")]), limit=3)
    return options.one("formula") or (f"{predicted} on {predictors}" if predictors else predicted) or ""


def _slug(text: str) -> str:
    words = re.sub(r"[\W_]+", "-", unicodedata.normalize("NFKC", text).casefold())
    return words.encode()[:LONGEST_NAME].decode(errors="ignore").strip("-")


def _jobs(plan: Plan, folder: Path) -> Iterator[Job]:
    taken = {Path(INDEX).stem, Path(ESTIMATES).stem, *WINDOWS_DEVICES}
    for place, analysis in enumerate(plan.analyses):
        found = (_sources(written, plan.path.parent, folder) for written in analysis.files)
        sources = list(dict.fromkeys(source for group in found for source in group))
        extension = FORMATS[analysis.options.format()].extensions[0]
        several = len(analysis.outcomes) > 1 or any(map(WILDCARD.search, analysis.outcomes))
        for source, outcome in ((each, y) for each in sources for y in _outcomes(analysis, each)):
            options = analysis.options.plus(Options({"predicted": [outcome] if outcome else []}))
            name = _described(options, outcome)
            if analysis.name:
                name = f"{analysis.name}: {outcome}" if several else analysis.name
            parts = [name] if len(sources) == 1 else [name, Path(source.removeprefix(PREFIX)).stem]
            stems = numbered("-".join(filter(None, map(_slug, parts))) or "analysis")
            taken.add(stem := next(each for each in stems if each not in taken))
            plot = folder / f"{stem}.{kind}" if (kind := options.one("plot")) else None
            yield Job(name, source, options, folder / (stem + extension), plot, place if several else None)


def jobs_of(plan: Plan, folder: Path) -> Sequence[Job]:
    jobs = list(_jobs(plan, folder))
    reports = (path for job in jobs for path in (job.report, job.plot) if path)
    spare_inputs(
        [folder / INDEX, folder / ESTIMATES, *reports], {str(plan.path), *(job.source for job in jobs)}
    )
    return jobs
