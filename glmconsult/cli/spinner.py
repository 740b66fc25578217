"""A sign of life on a terminal's standard error, for work that takes more than a moment."""

import itertools
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from glmconsult import progress
from glmconsult.cli.output import is_capable_terminal, screen, show
from glmconsult.render.safe import printable

PATIENCE = 2.0  # seconds
TICK = 0.12
CLEAR_LINE = "\r\x1b[K"


@contextmanager
def spinner(stage: str = "Reading the file") -> Iterator[None]:
    if not is_capable_terminal(sys.stderr):
        yield
        return
    stages = [stage]
    started = time.monotonic()
    done = threading.Event()

    def spin() -> None:
        if done.wait(PATIENCE):
            return
        width, _, ascii_only = screen(sys.stderr)
        for frame in itertools.cycle("|/-\\" if ascii_only else "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏"):
            line = f"{frame} {printable(stages[-1])} ({time.monotonic() - started:.0f} s)"
            show(CLEAR_LINE + line[: width - 1], sys.stderr, end="")
            if done.wait(TICK):
                break
        show(CLEAR_LINE, sys.stderr, end="")

    thread = threading.Thread(target=spin, daemon=True)
    progress.listeners.append(stages.append)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()
        progress.listeners.remove(stages.append)
