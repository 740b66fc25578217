"""Where a command's result goes, and in which format. It is settled before any work is done."""

import os
import shutil
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from glmconsult.cli.options import Options
from glmconsult.cli.sources import resolve
from glmconsult.cli.terminal import Display, screen, send, show
from glmconsult.errors import DataError, UsageError
from glmconsult.numerals import listed
from glmconsult.render.formats import FORMATS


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


@dataclass(frozen=True)
class Destination:
    format: str
    path: str | None  # None for standard output
    inputs: Sequence[str]

    @classmethod
    def of(
        cls, options: Options, sources: Sequence[str], formats: Sequence[str] = (*FORMATS,)
    ) -> "Destination":
        """The first of the formats is the default."""
        name = options.format(formats[0])
        if name not in formats:
            raise UsageError(f"This result has no {name} format.", f"Use {listed(formats, last='or')}.")
        inputs = [resolve(source) for source in sources]
        if options.output:
            check_target(options.output, inputs)
        return cls(name, options.output, inputs)

    @property
    def display(self) -> Display:
        return Display() if self.path else screen()

    def send(self, content: str | bytes) -> None:
        """What programs read is UTF-8, whatever the terminal's encoding."""
        if isinstance(content, str):
            if FORMATS[self.format].fits_the_screen and not self.path:
                return show(content)
            content = (content.removesuffix("\n") + "\n").encode(errors="backslashreplace")
        return write_file(Path(self.path), content, self.inputs) if self.path else send(content)
