"""`glmconsult samples`"""

import sys
from pathlib import Path
from typing import Annotated

import typer

from glmconsult.cli.sources import PREFIX, SAMPLES, resolve
from glmconsult.cli.terminal import prose, screen_of, send, show
from glmconsult.render.text.screen import GAP

Name = typer.Argument(metavar="NAME", help="Print this sample as CSV.", autocompletion=lambda: list(SAMPLES))


def samples(name: Annotated[str | None, Name] = None) -> None:
    """List the sample files, or print one.

    The samples are simulated or invented. Any command takes sample:NAME in place of a file.

    Examples:
      glmconsult samples
      glmconsult samples houses > houses.csv
    """
    if name:
        return send(Path(resolve(PREFIX + name.removeprefix(PREFIX))).read_bytes())
    page = screen_of(sys.stdout)
    lines = prose(page, "The samples are simulated or invented. Use sample:NAME in place of a file.")
    for each, sample in SAMPLES.items():
        command = page.command(f"glmconsult fit {PREFIX}{each} {sample.options}", page.width - len(GAP))
        lines += ["", *prose(page, f"{each}: {sample.about}"), *(GAP + line for line in command)]
    return show("\n".join(lines))
