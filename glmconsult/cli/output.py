"""Where words go: results to standard output or a file, everything else to standard error."""

import os
import shutil
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple, TextIO

from glmconsult.errors import DataError, UsageError
from glmconsult.render.safe import printable, to_ascii

PIPED_WIDTH = 80
NARROWEST = 30


class Display(NamedTuple):
    width: int = PIPED_WIDTH
    color: bool = False
    ascii_only: bool = False


def is_capable_terminal(stream: TextIO) -> bool:
    return stream.isatty() and os.environ.get("TERM") != "dumb"


def screen(stream: TextIO | None = None) -> Display:
    stream = stream or sys.stdout
    return Display(
        width=max(shutil.get_terminal_size((PIPED_WIDTH, 24)).columns, NARROWEST),
        color=is_capable_terminal(stream) and not os.environ.get("NO_COLOR"),
        ascii_only=not (stream.encoding or "utf-8").lower().startswith("utf"),
    )


def send(content: bytes, stream: TextIO | None = None) -> None:
    stream = stream or sys.stdout
    try:
        stream.flush()
        stream.buffer.write(content)
        stream.buffer.flush()
    except OSError as error:
        # Python would complain again on exit, when it flushes what is left.
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
        if not isinstance(error, BrokenPipeError):
            raise DataError(f"The output could not be written: {error.strerror}.") from None


def show(text: str, stream: TextIO | None = None, end: str = "\n") -> None:
    """Text for people, in what the stream can hold."""
    stream = stream or sys.stdout
    text = text.removesuffix(end) + end
    send((to_ascii(text) if screen(stream).ascii_only else text).encode(errors="backslashreplace"), stream)


def say(text: str) -> None:
    show("\n".join(map(printable, text.split("\n"))), sys.stderr)


def _is_input(target: Path, source: str | Path) -> bool:
    try:
        return os.path.samestat(target.stat(), os.fstat(0) if source == "-" else os.stat(source))
    except OSError:
        return False


def check_target(path: str | Path, inputs: Iterable[str | Path]) -> None:
    target = Path(path)
    if target.is_dir() or str(path).endswith(("/", os.sep)):
        raise UsageError(f"{str(path)!r} is a folder.", "Give the name of a file.")
    if not target.parent.is_dir():
        raise UsageError(
            f"There is no folder {str(target.parent)!r} to write in.", "Make it, or choose another."
        )
    if target.is_file() and any(_is_input(target, source) for source in inputs):
        raise UsageError(f"Writing {str(path)!r} would overwrite an input.", "Choose another name.")


def write_file(path: str | Path, content: bytes, inputs: Iterable[str | Path]) -> None:
    """Whole or not at all, and never over an input."""
    check_target(path, inputs)
    try:
        if Path(path).exists() and not Path(path).is_file():
            Path(path).write_bytes(content)  # a pipe or a device, which must not be replaced
        else:
            _replace(Path(path).resolve(), content)
    except OSError as error:
        raise DataError(
            f"{str(path)!r} could not be written: {error.strerror}.", "Choose another place."
        ) from None


def _replace(target: Path, content: bytes) -> None:
    draft = target.with_name(f".glmconsult-{os.urandom(6).hex()}")
    try:
        draft.write_bytes(content)
        if target.exists():
            target.open("ab").close()  # renaming would get round a read-only file
            shutil.copymode(target, draft)
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
