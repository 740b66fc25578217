"""The file to read, and the files to save. The first question waits for no numerical library."""

import os
from collections.abc import Callable, Iterator, Sequence
from itertools import filterfalse
from pathlib import Path

from glmconsult.cli.batch.plan import plan_text
from glmconsult.cli.destination import target_at, write_file
from glmconsult.cli.options import Options
from glmconsult.cli.options.given import format_of
from glmconsult.cli.reporting import plot_for
from glmconsult.cli.sources import PREFIX, SAMPLES, resolve
from glmconsult.cli.spinner import spinner
from glmconsult.cli.wizard.interview import Asker, answer_to
from glmconsult.cli.wizard.question import Back, Choice, Question, page, tell, tell_lines
from glmconsult.errors import DataError, UsageError
from glmconsult.names import numbered
from glmconsult.numerals import listed
from glmconsult.render.formats import FORMATS, PLOT_EXTENSIONS, write
from glmconsult.report import Report
from glmconsult.shells import quoted
from glmconsult.spec import Reading, Spec


def _spellings(typed: str) -> Iterator[str]:
    """A file dragged onto a terminal arrives with quotes or backslashes."""
    yield from map(os.path.expanduser, (typed, typed.strip("'\""), typed.replace("\\ ", " ")))
    if typed in SAMPLES:
        yield PREFIX + typed


def _source(typed: str) -> str:
    for source in _spellings(typed):
        if os.path.isfile(resolve(source)):
            return source
    problem = "is a folder" if os.path.isdir(os.path.expanduser(typed)) else "was not found"
    raise DataError(f"{typed!r} {problem}.", "Give a data file, or nothing for the samples.")


def ask_source(asker: Asker) -> str:
    file = Question(
        "File",
        "Which file holds your data?",
        default="",
        kind="path",
        note="CSV, Excel, SPSS, Stata, SAS, Parquet and Feather all work. Or press Enter to try a sample.",
        check=lambda typed: typed and _source(typed),
    )
    choices = [Choice(PREFIX + name, name, sample.about) for name, sample in SAMPLES.items()]
    sample = Question(
        "Sample", "Which sample?", choices, choices[0].value, note="All are simulated or invented."
    )
    while True:
        try:
            return _source(typed) if (typed := answer_to(file, asker)) else answer_to(sample, asker)
        except Back:
            continue


def _ask_target(asker: Asker, stem: str, extensions: Sequence[str], note: str, source: str) -> Path:
    """A file to write, whose name ends in one of the extensions. The first is suggested."""

    def target(typed: str) -> Path:
        path = target_at(typed, [source])
        if path.suffix.lower() not in extensions:
            raise UsageError(f"The name should end in {listed(extensions, limit=12, last='or')}.")
        return path

    while True:
        default = next(filterfalse(os.path.lexists, (name + extensions[0] for name in numbered(stem))))
        question = Question(
            "Save as", f"Where should the {stem} go?", (), default, "path", note, check=target
        )
        path = target(answer_to(question, asker))
        choices = [Choice(False, "no, choose another name"), Choice(True, "yes, replace it")]
        replace = Question("Replace", f"{path} exists. Replace it?", choices, default=False)
        if not path.exists() or answer_to(replace, asker):
            return path


def save_report(asker: Asker, source: str, report: Report, with_figures: Callable[[], Report]) -> None:
    extensions = [*(end for entry in FORMATS.values() for end in entry.extensions), *PLOT_EXTENSIONS]
    extensions.sort(key=lambda end: end != ".html")
    usual = (entry.extensions[0] for entry in FORMATS.values())
    note = (
        f"The ending picks the format: {listed(usual, limit=9, last='or')}; .png, .svg or .pdf for the plots."
    )
    path = _ask_target(asker, "report", extensions, note, source)
    name = format_of(str(path))
    report = report if name and not FORMATS[name].needs_figures else with_figures()
    with spinner("Writing"):
        content = write(report, name) if name else plot_for(report, path, Options({}))
    write_file(path, content)
    tell(f"Saved {path}.", "ok")


def save_plan(asker: Asker, source: str, spec: Spec, reading: Reading) -> None:
    path = _ask_target(
        asker, "plan", [".toml"], "A plan repeats this analysis, on this file or others.", source
    )
    write_file(path, plan_text(source, spec, reading, path).encode())
    tell("Saved. Run it with:", "ok")
    tell_lines(page().command(f"glmconsult batch {quoted(str(path))}", page().width))
