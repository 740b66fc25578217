"""Where a command's result goes, and in which format. It is settled before any work is done."""

import os
import shutil
import stat
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from glmconsult.cli.faults import tidy_when_stopped
from glmconsult.cli.options import Options
from glmconsult.cli.sources import resolve
from glmconsult.cli.terminal import PLAIN, screen_of, send, show
from glmconsult.errors import DataError, UsageError
from glmconsult.numerals import listed
from glmconsult.render.formats import FORMATS
from glmconsult.render.json import to_json
from glmconsult.render.text.screen import Screen


def _identity(path: str | Path) -> tuple[int, int] | None:
    try:
        status = os.fstat(0) if path == "-" else os.stat(path)
    except (OSError, ValueError):
        return None
    return (status.st_dev, status.st_ino) if stat.S_ISREG(status.st_mode) else None


def spare_inputs(targets: Iterable[Path], sources: Iterable[str]) -> None:
    """The files are compared, however their names are spelt or linked."""
    inputs = {_identity(resolve(source)) for source in sources} - {None}
    for target in targets:
        if _identity(target) in inputs:
            raise UsageError(f"Writing {str(target)!r} would overwrite an input.", "Write somewhere else.")


@contextmanager
def _draft_of(path: Path) -> Iterator[Path]:
    """A new file beside the target. A pipe or a device must not be replaced, and is its own draft."""
    try:
        if path.exists() and not path.is_file():
            yield path
            return
        draft = path.resolve().with_name(f".glmconsult-{os.urandom(6).hex()}")
        with tidy_when_stopped():
            try:
                draft.touch()
                if path.exists():
                    path.open("ab").close()  # renaming would get round a read-only file
                    shutil.copymode(path, draft)
                yield draft
            finally:
                draft.unlink(missing_ok=True)
    except OSError as error:
        raise DataError(
            f"{str(path)!r} cannot be written: {error.strerror}.", "Choose another place."
        ) from None


def target_at(typed: str, sources: Iterable[str]) -> Path:
    """A file that can be written, and is no input."""
    path = Path(os.path.expanduser(typed))
    if os.path.isdir(path) or typed.endswith(("/", os.sep)):
        raise UsageError(f"{typed!r} is a folder.", "Give the name of a file.")
    if not os.path.isdir(path.parent):
        raise UsageError(
            f"There is no folder {str(path.parent)!r} to write in.", "Make it, or choose another."
        )
    spare_inputs([path], sources)
    with _draft_of(path):
        return path


def write_file(path: Path, content: bytes) -> None:
    """Whole or not at all."""
    with _draft_of(path) as draft:
        draft.write_bytes(content)
        if draft != path:
            draft.replace(path.resolve())


@dataclass(frozen=True)
class Destination:
    format: str
    path: Path | None  # None for standard output

    @classmethod
    def of(
        cls, options: Options, sources: Sequence[str], formats: Sequence[str] = (*FORMATS,)
    ) -> "Destination":
        """The first of the formats is the default."""
        name = options.format(formats[0])
        if name not in formats:
            raise UsageError(f"This result has no {name} format.", f"Use {listed(formats, last='or')}.")
        if FORMATS[name].is_binary and not options.output and sys.stdout.isatty():
            example = f"report{FORMATS[name].extensions[0]}"
            raise UsageError(
                f"A terminal cannot show the {name} format.", f"Name a file, as in -o {example}."
            )
        return cls(name, target_at(options.output, sources) if options.output else None)

    @property
    def screen(self) -> Screen:
        return PLAIN if self.path else screen_of(sys.stdout)

    def answer(self, answer: Any, as_text: Callable[..., str]) -> None:
        """A record as JSON, or else in words."""
        self.send(to_json(answer) if self.format == "json" else as_text(answer, *self.screen))

    def send(self, content: str | bytes) -> None:
        """What programs read is UTF-8, whatever the terminal's encoding."""
        if isinstance(content, str):
            if FORMATS[self.format].fits_the_screen and not self.path:
                return show(content)
            content = (content.removesuffix("\n") + "\n").encode(errors="backslashreplace")
        return write_file(self.path, content) if self.path else send(content)
