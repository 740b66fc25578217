"""Which file, and how to read it. No numerical library is imported, so the first question comes at once."""

import os
import re
import shlex
from collections.abc import Iterator

from glmconsult.cli.options import Options
from glmconsult.cli.options.flags import FLAGS, READING
from glmconsult.cli.sources import PREFIX, SAMPLES, resolve
from glmconsult.cli.wizard.interview import Asker, answer_to
from glmconsult.cli.wizard.question import Back, Choice, Question
from glmconsult.errors import ConsultError, DataError

ADVISED_OPTION = re.compile(rf"--({'|'.join(READING)})\b(?:=((?:'[^']*'|\"'\"|[^\s'])+)| (\S*\d))?")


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
        note="CSV, Excel, SPSS, Stata and Parquet all work. Or press Enter to try a sample.",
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


def advised_reading(error: ConsultError) -> tuple[str, str | None] | None:
    """The reading option that an error's hint names, with its value if the hint gives one."""
    if not (found := ADVISED_OPTION.search(error.hint)):
        return None
    # A number or a value after "=" is an answer. A choice such as "dmy or mdy" is the person's to make.
    return found[1], shlex.split(found[2])[0] if found[2] else found[3]


def ask_reading(
    asker: Asker, options: Options, option: str | None = None, value: str | None = None
) -> Options:
    if option is None:
        choices = [Choice(name, name, FLAGS[name].help) for name in READING]
        option = answer_to(Question("Setting", "What should be read differently?", choices), asker)
    name = str(option)

    def amended(text: str) -> Options:
        earlier = options.all(name) if FLAGS[name].repeats else ()
        return Options({**options.given, name.replace("-", "_"): [*earlier, text] if text else []})

    question = Question(
        f"--{name}",
        f"What should --{name} be?",
        default=value,
        kind="text",
        note=FLAGS[name].help,
        check=lambda text: amended(text).reading(),
    )
    return amended(answer_to(question, asker))
