"""Where a command's result goes, and in which format. It is settled before any work is done."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from glmconsult.cli.options import Options
from glmconsult.cli.output import Display, check_target, screen, send, show, write_file
from glmconsult.cli.sources import resolve
from glmconsult.errors import UsageError
from glmconsult.numerals import listed
from glmconsult.render.formats import FORMATS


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
        name = options.format_or(formats[0])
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
