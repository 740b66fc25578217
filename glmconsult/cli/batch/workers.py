"""Running a batch's jobs side by side, with each file read once and each failure kept to its own job.

Workers only compute. The first process writes every file, so a worker can be killed at any moment.
"""

import gc
import multiprocessing
import os
import signal
import sys
import threading
from collections import defaultdict, deque
from collections.abc import Generator, Sequence
from contextlib import suppress
from multiprocessing.connection import Connection, wait
from typing import TYPE_CHECKING, Any

from glmconsult.cli.batch.jobs import Job
from glmconsult.cli.batch.result import Result, analyse
from glmconsult.cli.faults import explained
from glmconsult.cli.sources import import_the_models, needed_columns, open_table
from glmconsult.errors import ConsultError
from glmconsult.spec import Reading

if TYPE_CHECKING:
    from glmconsult.data.table import Table

File = tuple[str, Reading]
# A forked worker starts with the libraries loaded and the shared files read. Forking is safe on Linux only.
START = "fork" if sys.platform == "linux" else "spawn"
KILLED = "Its process was killed, perhaps for want of memory. Try --jobs 1."


def _file(job: Job) -> File:
    return job.source, job.options.reading()


def _read(jobs: Sequence[Job]) -> "Table":
    """The jobs' one file, with the columns that any of them needs."""
    table = open_table(*_file(jobs[0]))
    columns = []
    for job in jobs:
        with suppress(ConsultError):  # it is met again, and reported, when the job runs
            columns += needed_columns(table, job.options.spec(table.names))
    table.load(list(dict.fromkeys(columns)))
    return table


def _leave_with_the_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _work(line: Connection, shared: dict[File, "Table"]) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    threading.Thread(target=_leave_with_the_parent, daemon=True).start()
    gc.freeze()
    with suppress(EOFError, OSError):
        while jobs := line.recv():
            table = shared.get(_file(jobs[0]))
            for job in jobs:
                try:
                    table = table or _read(jobs)
                    result = analyse(job, table)
                except Exception as error:
                    result = Result(job, str(explained(error)))
                line.send(result)
                gc.collect()  # a fit's arrays hang in cycles, which would otherwise pile up


def _tasks(jobs: Sequence[Job], workers: int) -> tuple[deque[list[Job]], dict[File, "Table"]]:
    """A much-used file is read now and its jobs spread out. Any other is held only while its jobs run."""
    by_file, shared = defaultdict(list), {}
    for job in jobs:
        by_file[_file(job)].append(job)
    tasks: deque[list[Job]] = deque()
    for file, own in by_file.items():
        is_much_used = len(own) > max(len(jobs) / (2 * workers), 1)
        if is_much_used and START == "fork":
            with suppress(Exception):  # each of its jobs fails in turn, and says why
                shared[file] = _read(own)
        pieces = len(own) if file in shared else min(workers, len(own)) if is_much_used else 1
        tasks += (own[start::pieces] for start in range(pieces))
    return tasks, shared


def results(jobs: Sequence[Job], workers: int) -> Generator[Result, None, None]:
    """In the order in which they finish. Closing the iterator ends the workers."""
    import_the_models()
    tasks, shared = _tasks(jobs, workers)
    context: Any = multiprocessing.get_context(START)
    processes = []
    running: dict[Any, list[Job]] = {}  # what each worker, known by its end of a pipe, has yet to answer

    def assign(line: Connection) -> None:
        running[line] = tasks.popleft()
        with suppress(OSError):  # a dead worker is noticed when its answer is awaited
            line.send(running[line])

    try:
        while tasks or running:
            while tasks and len(running) < workers:
                ours, theirs = context.Pipe()
                process = context.Process(target=_work, args=(theirs, shared))
                process.start()
                processes.append(process)
                theirs.close()
                assign(ours)
            ready: list[Any] = wait(list(running))
            for line in ready:
                job, *rest = running.pop(line)
                try:
                    result = line.recv()
                except (EOFError, OSError):
                    result = Result(job, KILLED)
                    tasks += [rest] if rest else []
                else:
                    if rest:
                        running[line] = rest
                    elif tasks:
                        assign(line)
                yield result
    finally:
        for process in processes:
            process.kill()
            process.join()
