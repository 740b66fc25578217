"""A plan as a list of jobs: one analysis of one file, under a file name of its own."""

import glob
import os
import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from glmconsult.cli.batch.plan import Analysis, Plan
from glmconsult.cli.options import Options
from glmconsult.cli.sources import PREFIX, resolve
from glmconsult.errors import UsageError
from glmconsult.numerals import listed
from glmconsult.render.csv import COLUMNS
from glmconsult.render.formats import FORMATS

INDEX = "index.html"
ESTIMATES = "estimates.csv"
ESTIMATE_COLUMNS = ("analysis", "file", *COLUMNS)
WINDOWS_DEVICES = ("con", "prn", "aux", "nul", *(f"{port}{n}" for port in ("com", "lpt") for n in range(10)))
LONGEST_NAME = 80  # bytes


@dataclass(frozen=True)
class Job:
    name: str
    source: str
    options: Options
    report: Path
    plot: Path | None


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


def _name(analysis: Analysis) -> str:
    options = analysis.options
    predictors = listed(options.all("predictor"), limit=3)
    described = f"{options.one('predicted')} on {predictors}" if predictors else options.one("predicted")
    return analysis.name or options.one("formula") or described or ""


def _slug(text: str) -> str:
    words = re.sub(r"[\W_]+", "-", unicodedata.normalize("NFKC", text).casefold())
    return words.encode()[:LONGEST_NAME].decode(errors="ignore").strip("-")


def _unused(stem: str, taken: set[str]) -> str:
    candidates = (stem if number == 1 else f"{stem}-{number}" for number in count(1))
    taken.add(chosen := next(name for name in candidates if name not in taken))
    return chosen


def _jobs(plan: Plan, folder: Path) -> Iterator[Job]:
    taken = {Path(INDEX).stem, Path(ESTIMATES).stem, *WINDOWS_DEVICES}
    for analysis in plan.analyses:
        found = (_sources(written, plan.path.parent, folder) for written in analysis.files)
        sources = list(dict.fromkeys(source for group in found for source in group))
        name, extension = _name(analysis), FORMATS[analysis.options.format()].extensions[0]
        for source in sources:
            parts = [name] if len(sources) == 1 else [name, Path(source.removeprefix(PREFIX)).stem]
            stem = _unused("-".join(filter(None, map(_slug, parts))) or "analysis", taken)
            plot = folder / (stem + analysis.plot) if analysis.plot else None
            yield Job(name, source, analysis.options, folder / (stem + extension), plot)


def _identities(paths: Iterable[str | Path]) -> dict[tuple[int, int], str]:
    found = {str(path): os.stat(path) for path in paths if os.path.exists(path)}
    return {(status.st_dev, status.st_ino): path for path, status in found.items()}


def jobs_of(plan: Plan, folder: Path) -> Sequence[Job]:
    jobs = list(_jobs(plan, folder))
    inputs = _identities([plan.path, *(resolve(job.source) for job in jobs)])
    targets = [
        folder / INDEX,
        folder / ESTIMATES,
        *(path for j in jobs for path in (j.report, j.plot) if path),
    ]
    for identity, target in _identities(targets).items():
        if identity in inputs:
            raise UsageError(
                f"Writing {target!r} would overwrite an input.", "Choose another folder with -o."
            )
    return jobs
