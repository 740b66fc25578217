import io
import json
import shlex
import signal
from typing import NamedTuple

import pytest

from glmconsult.cli.main import run


class Done(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        assert self.status == 0, self.err
        return json.loads(self.out)

    @property
    def said(self):
        """Standard error without its line breaks."""
        return " ".join(self.err.split())


@pytest.fixture
def cli(capsys, monkeypatch, tmp_path):
    """Runs a command line in this process, in an empty folder."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COLUMNS", "80")

    def command(line, stdin=""):
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(stdin.encode()), encoding="utf-8"))
        status = run(shlex.split(line.removeprefix("glmconsult ")))
        return Done(status, *capsys.readouterr())

    return command


@pytest.fixture(autouse=True, scope="session")
def interruptible():
    """A run in the background ignores Ctrl-C, and the processes that it starts would inherit that."""
    signal.signal(signal.SIGINT, signal.default_int_handler)
