"""Saving a report, or the answers as a batch plan."""

import os
from collections.abc import Sequence
from itertools import count
from pathlib import Path

from glmconsult.cli.output import check_target
from glmconsult.cli.wizard.interview import Asker, answer_to
from glmconsult.cli.wizard.question import Choice, Question
from glmconsult.errors import UsageError
from glmconsult.numerals import listed


def _free_name(stem: str, extension: str) -> str:
    names = (f"{stem}{f'-{number}' * (number > 1)}{extension}" for number in count(1))
    return next(name for name in names if not os.path.lexists(name))


def ask_target(asker: Asker, stem: str, extensions: Sequence[str], note: str, inputs: Sequence[str]) -> Path:
    """A file to write, whose name ends in one of the extensions. The first is suggested."""

    def target(typed: str) -> Path:
        path = Path(os.path.expanduser(typed))
        check_target(path, inputs)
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
