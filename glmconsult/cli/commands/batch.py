"""`glmconsult batch`"""

import os
from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import typer

from glmconsult.cli.batch.jobs import ESTIMATE_COLUMNS, ESTIMATES, INDEX, Job, jobs_of
from glmconsult.cli.batch.plan import read_plan
from glmconsult.cli.batch.result import Result
from glmconsult.cli.destination import target_at, write_file
from glmconsult.cli.faults import tidy_when_stopped
from glmconsult.cli.options import Options, takes
from glmconsult.cli.options.values import whole_number
from glmconsult.cli.reporting import A_CHECK_WARNS
from glmconsult.cli.sources import SAMPLE_FOLDER
from glmconsult.cli.spinner import spinner
from glmconsult.cli.terminal import say, show
from glmconsult.errors import DataError, UsageError
from glmconsult.numerals import counted
from glmconsult.progress import tracked
from glmconsult.render.safe import printable
from glmconsult.spec import OUTPUT, Option
from glmconsult.threads import CORES

SAMPLE_PLAN = "sample:plan"
PLAN = typer.Argument(metavar="PLAN.toml", help=f"The plan, or {SAMPLE_PLAN}.")


def _workers(asked: str | None) -> int:
    if asked is None:
        return CORES
    if (workers := whole_number("jobs", asked)) < 1:
        raise UsageError(f"--jobs cannot be {asked}.", "Give a whole number from 1 up.")
    return workers


def _make(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", error)
        raise DataError(
            f"The folder {str(folder)!r} cannot be made: {cause}.", "Name another with -o."
        ) from None
    target_at(str(folder / INDEX), ())


def _saved(result: Result) -> Result:
    try:
        for path, content in result.files.items():
            write_file(path, content)
    except DataError as error:
        return Result(result.job, str(error))
    return replace(result, files={})


def _run(jobs: Sequence[Job], workers: int) -> list[Result]:
    from glmconsult.cli.batch.workers import results

    with tidy_when_stopped(), closing(results(jobs, workers)) as finishing:
        by_report = {each.job.report: _saved(each) for each in tracked("Analysing", finishing, len(jobs))}
    return [by_report[job.report] for job in jobs]


@takes(
    Option(OUTPUT, "output", "FOLDER", "Write here, whatever the plan says.", short="o"),
    Option(OUTPUT, "jobs", "N", "Analyses at once (one a core unless given)."),
)
def batch(plan: Annotated[str, PLAN], **given: Any) -> None:
    """Run a plan of many analyses, over one file or many.

    A plan is TOML: shared settings under [defaults], then an [[analysis]] for each model. Its keys are the
    long options of fit, with name and file; predicted may be a list or a pattern. The whole plan is checked
    before any fit. The output folder gets a report for each analysis, estimates.csv and index.html. One
    failure does not stop the others, and makes the exit status 1.

    Examples:
      glmconsult batch sample:plan -o reports
      glmconsult batch study/plan.toml --jobs 2
    """
    options = Options(given)
    workers, path = _workers(options.one("jobs")), Path(os.path.expanduser(plan))
    read = read_plan(SAMPLE_FOLDER / "plan.toml" if plan == SAMPLE_PLAN else path)
    planned = path.parent / os.path.expanduser(read.output or f"{read.path.stem}-reports")
    folder = Path(os.path.expanduser(options.one("output") or planned))
    with spinner("Reading"):
        work = jobs_of(read, folder)
        _make(folder)
        # It needs statsmodels, which the workers then inherit.
        from glmconsult.cli.batch.index import index_page

        done = _run(work, workers)
    failed = [result for result in done if result.failure]
    for result in failed:
        say(printable(f"Failed: {result.job.name} ({result.job.source}): {result.failure}"))
    summary = f"{len(done) - len(failed):,} of {counted(len(done), 'analysis', 'analyses')} done"
    if warned := sum(bool(result.warnings) for result in done):
        summary += f", {warned:,} with a warning"
    estimates = "".join([",".join(ESTIMATE_COLUMNS), "\n", *(result.estimates for result in done)])
    write_file(folder / ESTIMATES, estimates.encode(errors="backslashreplace"))
    write_file(folder / INDEX, index_page(read, done, summary))
    show(printable(f"{summary}. See {folder / INDEX}"))
    if failed:
        raise typer.Exit(DataError.exit_status)
    if any(result.warnings and result.job.options.is_set("strict") for result in done):
        raise typer.Exit(A_CHECK_WARNS)
