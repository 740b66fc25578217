"""Running a batch's jobs side by side, with each file read once and each failure kept to its own job."""

import multiprocessing
import signal
import sys
from collections import defaultdict
from collections.abc import Iterator, Sequence
from concurrent.futures import BrokenExecutor, Executor, ProcessPoolExecutor, ThreadPoolExecutor, as_completed
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from glmconsult.cli.batch.jobs import ESTIMATE_COLUMNS, Job
from glmconsult.cli.destination import write_file
from glmconsult.cli.faults import explained
from glmconsult.cli.sources import import_the_models, needed_columns, open_table, resolve
from glmconsult.errors import ConsultError
from glmconsult.render.csv import csv_lines, tidy_rows
from glmconsult.render.formats import render
from glmconsult.spec import Reading

if TYPE_CHECKING:
    from glmconsult.data.table import Table

File = tuple[str, Reading]
# Files read before the workers start, which inherit them instead of receiving a copy.
_shared: dict[File, "Table | Exception"] = {}


@dataclass(frozen=True)
class Outcome:
    job: Job
    failure: str | None = None
    title: str = ""
    findings: Sequence[str] = ()
    warnings: Sequence[str] = ()
    estimates: str = ""  # lines of CSV


def _file(job: Job) -> File:
    return job.source, job.options.reading()


def _read(jobs: Sequence[Job]) -> "Table | Exception":
    """The jobs' one file, with the columns that any of them needs."""
    try:
        table = open_table(*_file(jobs[0]))
        columns = []
        for job in jobs:
            with suppress(ConsultError):  # it is met again, and reported, when the job runs
                columns += needed_columns(table.names, job.options.spec(table.names))
        table.load(list(dict.fromkeys(columns)))
        table.sha256()
    except Exception as error:
        return error
    return table


def _analyse(job: Job, table: "Table") -> Outcome:
    from glmconsult.consult import consult

    spec = job.options.spec(table.names)
    report = consult(
        table, replace(spec, figures=spec.figures or bool(job.plot)), reading=job.options.reading()
    )
    inputs = [resolve(job.source)]
    text = render(report, job.options.format())
    if job.plot:
        from glmconsult.render.plots.files import plot_bytes

        write_file(job.plot, plot_bytes(report, job.plot.suffix), inputs)
    write_file(job.report, text.encode(errors="backslashreplace"), inputs)
    rows = ({**row, "analysis": job.report.stem, "file": job.source} for row in tidy_rows(report))
    warnings = list(dict.fromkeys(check.name for check in report.checks if check.status == "warning"))
    return Outcome(job, None, report.title, report.findings, warnings, csv_lines(ESTIMATE_COLUMNS, rows))


def _attempt(job: Job, table: "Table | Exception") -> Outcome:
    try:
        if isinstance(table, Exception):
            raise table
        return _analyse(job, table)
    except Exception as error:
        return Outcome(job, str(explained(error)))


def _run(jobs: Sequence[Job]) -> list[Outcome]:
    table = _shared[_file(jobs[0])] if _file(jobs[0]) in _shared else _read(jobs)
    return [_attempt(job, table) for job in jobs]


def _tasks(jobs: Sequence[Job], workers: int) -> Iterator[Sequence[Job]]:
    """A much-used file is read now and its jobs spread out. Any other is held only while its jobs run."""
    by_file = defaultdict(list)
    for job in jobs:
        by_file[_file(job)].append(job)
    for file, own in by_file.items():
        if len(own) > max(len(jobs) / (2 * workers), 1):
            _shared[file] = _read(own)
            yield from ([job] for job in own)
        else:
            yield own


def _pool(workers: int) -> Executor:
    # Forked workers start with the libraries loaded. Forking is safe on Linux only.
    if workers == 1 or sys.platform != "linux":
        return ThreadPoolExecutor(workers)
    quiet_interrupt = (signal.SIGINT, signal.SIG_DFL)
    return ProcessPoolExecutor(workers, multiprocessing.get_context("fork"), signal.signal, quiet_interrupt)


def outcomes(jobs: Sequence[Job], workers: int) -> Iterator[Outcome]:
    """In the order in which they finish."""
    import_the_models()
    tasks = list(_tasks(jobs, workers))
    pool = _pool(min(workers, len(tasks)))
    try:
        running = {pool.submit(_run, task): task for task in tasks}
        for done in as_completed(running):
            try:
                yield from done.result()
            except BrokenExecutor:
                stopped = "A worker was stopped, perhaps for want of memory. Try --jobs 1."
                yield from (Outcome(job, stopped) for job in running[done])
    finally:
        pool.shutdown(cancel_futures=True)
        _shared.clear()
