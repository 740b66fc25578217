"""A command, pasted into each shell that is installed, must give a program the words it was made from."""

import json
import shutil
import subprocess
import sys

import pytest

from glmconsult import shells
from glmconsult.command import advised
from glmconsult.spec import Spec

WORDS = [
    *("--where", "age >= 18 & (sex != 'f' | x < 2)", "--levels", 'y=low,"high, rising"', "-x", "-z.a"),
    *("$HOME", "$'a'", "`id`", "@home", "100%", "a;b", "#1", "*", "007", "1e3", "C:\\my data\\", "it’s “so”"),
    *("größe", "a\x1b[2Jb'\\x41%41", "two\nlines", "(1 | g)"),
]
ECHO = [sys.executable, "-c", "import json, sys; print(json.dumps(sys.argv[1:]))"]


def lines_for(monkeypatch, shell, words, width=40, ascii_only=False):
    monkeypatch.setattr(shells, "shell_at_hand", lambda: shells.SHELLS.get(shell, shells.POSIX))
    return shells.command_lines(" ".join(map(shells.quoted, words)), width, ascii_only)


@pytest.mark.parametrize("ascii_only", [False, True])
@pytest.mark.parametrize(("shell", "call"), [("bash", ""), ("zsh", ""), ("pwsh", "& ")])
def test_the_lines_paste_into_a_real_shell(monkeypatch, tmp_path, shell, call, ascii_only):
    if not shutil.which(shell):
        pytest.skip(f"{shell} is not installed")
    lines = lines_for(monkeypatch, shell, ECHO + WORDS, ascii_only=ascii_only)
    assert all(line.isprintable() and (line.isascii() or not ascii_only) for line in lines)
    script = tmp_path / "pasted.ps1"
    script.write_text(call + "\n".join(lines), encoding="utf-8")
    assert json.loads(subprocess.run([shell, script], capture_output=True, check=True).stdout) == WORDS


def test_cmd_gets_double_quotes_and_carets(monkeypatch):
    words = ["glmconsult", "fit", "C:\\my data\\", "--where", 'a < 2 & b == "x"', "-x", "%PATH% used"]
    assert lines_for(monkeypatch, "cmd", words) == [
        'glmconsult fit "C:\\my data\\\\" ^',
        '  --where "a < 2 & b == ""x""" ^',
        '  -x ""%"PATH"%" used"',
    ]


def test_advice_adds_to_the_request_as_it_was_asked():
    asked = Spec(predicted="y", predictors=["g"], references={"g": "b"})
    pins = {"predicted": "y", "predictors": ["g"], "references": {"g": "b"}}
    pinned = Spec(**pins, scales={"y": "count", "g": "nominal"})
    advice = Spec(**pins, scales={"y": "metric", "g": "nominal"}, pdf="gamma")
    assert advised(asked, pinned, advice) == Spec(**pins, scales={"y": "metric"}, pdf="gamma")
