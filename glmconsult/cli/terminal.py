"""Where words go: results to standard output, everything else to standard error."""

import os
import shutil
import sys
from collections.abc import Iterator, Sequence
from typing import TextIO

from glmconsult.errors import DataError
from glmconsult.render.safe import printable, to_ascii
from glmconsult.render.text.screen import GAP, Screen, side_by_side, width_of

PLAIN = Screen(80, color=False, ascii_only=False)  # of a file or a pipe
NARROWEST = 30
NARROWEST_TEXT = 36


def is_capable_terminal(stream: TextIO) -> bool:
    return stream.isatty() and os.environ.get("TERM") != "dumb"


def screen_of(stream: TextIO) -> Screen:
    return Screen(
        width=max(shutil.get_terminal_size((PLAIN.width, 24)).columns, NARROWEST),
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
    send((to_ascii(text) if screen_of(stream).ascii_only else text).encode(errors="backslashreplace"), stream)


def say(text: str) -> None:
    show("\n".join(map(printable, text.split("\n"))), sys.stderr)


def prose(screen: Screen, text: str, style: str | None = None) -> list[str]:
    return screen.wrap(text, screen.prose, style)


def definitions(screen: Screen, entries: Sequence[Sequence[str]]) -> Iterator[str]:
    """Each entry is a label and its paragraphs, which stand beside it, or under it where room is short."""
    width = screen.prose - len(GAP)
    left = max((width_of(screen.clean(entry[0])) for entry in entries), default=0)
    stacked = width - left - len(GAP) < NARROWEST_TEXT
    room = width - len(GAP) - (0 if stacked else left)
    for label, *paragraphs in entries:
        name = screen.wrap(label, width, "accent")
        text = [line for paragraph in paragraphs for line in screen.wrap(paragraph, room)]
        lines = [*name, *(GAP + line for line in text)] if stacked else side_by_side([name, text], [left, 0])
        yield from (GAP + line for line in lines)
