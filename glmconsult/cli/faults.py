"""How a run ends early: any exception as a plain message with an exit status, and a signal."""

import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager

import typer

from glmconsult.cli.options.parsing import usage_error
from glmconsult.errors import ConsultError, DataError


def explained(error: Exception) -> ConsultError:
    match error:
        case ConsultError():
            return error
        case typer.TyperException():
            return usage_error(error)
        case typer.Abort():
            return DataError("The input ended before the questions did.", "In a script, use glmconsult fit.")
        case MemoryError():
            return DataError("There is not enough memory for this.", "Use fewer rows, columns or levels.")
        case OSError(strerror=str(cause)):
            return DataError(f"{cause}: {error.filename!r}." if error.filename else f"{cause}.")
    return ConsultError(
        f"glmconsult met a fault of its own ({type(error).__name__}: {error}).",
        "Please report it, with what the same command prints when GLMCONSULT_TRACEBACK=1 is set.",
    )


@contextmanager
def tidy_when_stopped() -> Iterator[None]:
    """Ctrl-C and SIGTERM unwind the stack here. Elsewhere they end the process at once."""
    before = {
        number: signal.signal(number, lambda number, _: sys.exit(128 + number))
        for number in (signal.SIGINT, signal.SIGTERM)
    }
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
