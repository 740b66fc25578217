"""`glmconsult batch`"""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from glmconsult.cli.destination import write_file
from glmconsult.cli.options import takes
from glmconsult.cli.options.values import whole_number
from glmconsult.cli.sources import SAMPLES, resolve
from glmconsult.cli.spinner import spinner
from glmconsult.cli.terminal import say, show
from glmconsult.errors import DataError, UsageError
from glmconsult.numerals import counted
from glmconsult.progress import tracked
from glmconsult.render.safe import printable
from glmconsult.threads import CORES

if TYPE_CHECKING:
    from glmconsult.cli.batch.workers import Outcome

SAMPLE_PLAN = "sample:plan"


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


def _summarise(done: Sequence["Outcome"], plan: Path, folder: Path) -> None:
    from glmconsult.cli.batch.jobs import ESTIMATE_COLUMNS, ESTIMATES, INDEX
    from glmconsult.render.html.pages import page

    failed = [outcome for outcome in done if outcome.failure]
    for outcome in failed:
        say(printable(f"Failed: {outcome.job.name} ({outcome.job.source}): {outcome.failure}"))
    summary = f"{len(done) - len(failed):,} of {counted(len(done), 'analysis', 'analyses')} done"
    if warned := sum(bool(outcome.warnings) for outcome in done):
        summary += f", {warned:,} with a warning"
    estimates = "".join([",".join(ESTIMATE_COLUMNS), "\n", *(outcome.estimates for outcome in done)])
    index = page(
        "index.html", title=f"Analyses of {plan.name}", summary=summary, outcomes=done, estimates=ESTIMATES
    )
    write_file(folder / ESTIMATES, estimates.encode(), [plan])
    write_file(folder / INDEX, index.encode(), [plan])
    show(printable(f"{summary}. See {folder / INDEX}"))


@takes()
def batch(
    plan: Annotated[str, typer.Argument(metavar="PLAN.toml", help=f"The plan, or {SAMPLE_PLAN}.")],
    output: Annotated[
        str | None,
        typer.Option("-o", "--output", metavar="FOLDER", help="Write here, whatever the plan says."),
    ] = None,
    jobs: Annotated[
        str | None, typer.Option("--jobs", metavar="N", help="Analyses at once (one a core unless given).")
    ] = None,
) -> None:
    """Run a plan of many analyses, over one file or many.

    A plan is TOML: shared settings under [defaults], then an [[analysis]] for each model. Its keys are the
    long options of fit, with name and file. The whole plan is checked before any fit. The output folder
    gets a report for each analysis, estimates.csv and index.html. One failure does not stop the others,
    and makes the exit status 1.

    Examples:
      glmconsult batch sample:plan -o reports
      glmconsult batch study/plan.toml --jobs 2
    """
    from glmconsult.cli.batch.jobs import jobs_of
    from glmconsult.cli.batch.plan import read_plan
    from glmconsult.cli.batch.workers import outcomes
    from glmconsult.cli.commands.fit import A_CHECK_WARNS

    workers, path, home = _workers(jobs), Path(plan), Path(plan).parent
    if plan == SAMPLE_PLAN:
        path = Path(resolve(f"sample:{next(iter(SAMPLES))}")).with_name("plan.toml")
    read = read_plan(path)
    folder = Path(output) if output else home / os.path.expanduser(read.output or f"{path.stem}-reports")
    work = jobs_of(read, folder)
    _make(folder)
    with spinner():
        by_report = {
            each.job.report: each for each in tracked("Analysing", outcomes(work, workers), len(work))
        }
    done = [by_report[job.report] for job in work]
    _summarise(done, path, folder)
    if any(outcome.failure for outcome in done):
        raise typer.Exit(DataError.exit_status)
    if any(outcome.warnings and outcome.job.options.is_set("strict") for outcome in done):
        raise typer.Exit(A_CHECK_WARNS)
