"""A sign of life on a terminal's standard error, for work that takes more than a moment."""

import itertools
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from glmconsult import progress
from glmconsult.cli.terminal import is_capable_terminal, screen_of, show
from glmconsult.render.safe import printable

PATIENCE = 1.0  # seconds
TICK = 0.12
BAR_WIDTH = 30
CLEAR_LINE = "\r\x1b[K"


@contextmanager
def spinner(stage: str = "Reading the file") -> Iterator[None]:
    if not is_capable_terminal(sys.stderr):
        yield
        return
    done = total = 0
    started, finished = time.monotonic(), threading.Event()

    def listen(*news: Any) -> None:
        nonlocal stage, done, total
        if done >= total or news[0] == stage:
            stage, done, total = news

    def spin() -> None:
        if finished.wait(PATIENCE):
            return
        width, _, ascii_only = screen_of(sys.stderr)
        room = min(BAR_WIDTH, width // 4)
        for frame in itertools.cycle("|/-\\" if ascii_only else "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏"):
            bar = f" {'━' * (room * done // (total or 1)):─<{room}} {done:,} of {total:,}" * bool(total)
            line = f"{frame} {printable(stage)}{bar} ({time.monotonic() - started:.0f} s)"
            show(CLEAR_LINE + line[: width - 1], sys.stderr, end="")
            if finished.wait(TICK):
                break
        show(CLEAR_LINE, sys.stderr, end="")

    thread = threading.Thread(target=spin, daemon=True)
    progress.listeners.append(listen)
    thread.start()
    try:
        yield
    finally:
        finished.set()
        thread.join()
        progress.listeners.remove(listen)
