"""Saving a report, or the answers as a batch plan."""

import os
from collections.abc import Callable, Sequence
from itertools import count
from pathlib import Path

from glmconsult.cli.batch.plan import plan_text
from glmconsult.cli.destination import target_at, write_file
from glmconsult.cli.options.given import format_of
from glmconsult.cli.wizard.interview import Asker, answer_to
from glmconsult.cli.wizard.question import Choice, Question, tell
from glmconsult.command import quoted
from glmconsult.errors import UsageError
from glmconsult.numerals import listed
from glmconsult.render.formats import FORMATS, PLOT_EXTENSIONS, render
from glmconsult.report import Report
from glmconsult.spec import Reading, Spec


def _free_name(stem: str, extension: str) -> str:
    names = (f"{stem}{f'-{number}' * (number > 1)}{extension}" for number in count(1))
    return next(name for name in names if not os.path.lexists(name))


def _ask_target(asker: Asker, stem: str, extensions: Sequence[str], note: str, source: str) -> Path:
    """A file to write, whose name ends in one of the extensions. The first is suggested."""

    def target(typed: str) -> Path:
        path = target_at(typed, [source])
        if path.suffix.lower() not in extensions:
            raise UsageError(f"The name should end in {listed(extensions, limit=12, last='or')}.")
        return path

    while True:
        default = _free_name(stem, extensions[0])
        question = Question(
            "Save as", f"Where should the {stem} go?", (), default, "path", note, check=target
        )
        path = target(answer_to(question, asker))
        choices = [Choice(False, "no, choose another name"), Choice(True, "yes, replace it")]
        replace = Question("Replace", f"{path} exists. Replace it?", choices, default=False)
        if not path.exists() or answer_to(replace, asker):
            return path


def save_report(asker: Asker, source: str, report: Report, with_figures: Callable[[Report], Report]) -> None:
    extensions = [*(end for entry in FORMATS.values() for end in entry.extensions), *PLOT_EXTENSIONS]
    extensions.sort(key=lambda end: end != ".html")
    note = "The ending picks the format: .html, .md, .txt, .csv or .json; .png, .svg or .pdf for the plots."
    path = _ask_target(asker, "report", extensions, note, source)
    if name := format_of(str(path)):
        text = render(with_figures(report) if FORMATS[name].needs_figures else report, name)
        content = text.encode(errors="backslashreplace")
    else:
        from glmconsult.render.plots.files import plot_bytes

        content = plot_bytes(with_figures(report), path.suffix.lower())
    write_file(path, content)
    tell(f"Saved {path}.", "ok")


def save_plan(asker: Asker, source: str, spec: Spec, reading: Reading) -> None:
    path = _ask_target(
        asker, "plan", [".toml"], "A plan repeats this analysis, on this file or others.", source
    )
    write_file(path, plan_text(source, spec, reading, path).encode())
    tell(f"Saved. Run it with: glmconsult batch {quoted(str(path))}", "ok")
