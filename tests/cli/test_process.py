"""What only a real process shows."""

import os
import subprocess
import sys

import pytest

LIGHT_COMMANDS = """
import os, sys
from glmconsult.cli.main import run
for line in ("--help", "fit --help", "lookup", "lookup -y count", "samples", "fit", "fit a.csv -y y --se no",
             "fit a.csv -y y --scale y=no", "fit sample:no -y y", "predict a.csv -y y", "compare a.csv y~x"):
    assert run(line.split()) in (0, 2)
os.environ.update(_GLMCONSULT_COMPLETE="complete_bash", COMP_WORDS="glmconsult fit --p", COMP_CWORD="2")
try:
    run([])
finally:
    print("imported:", *{"numpy", "pandas", "scipy", "statsmodels"} & sys.modules.keys())
"""


def test_help_lookup_completion_and_usage_errors_import_nothing_heavy():
    done = subprocess.run([sys.executable, "-c", LIGHT_COMMANDS], capture_output=True, encoding="utf-8")
    assert (done.returncode, done.stdout.splitlines()[-1]) == (0, "imported:")


def test_the_wizards_questions_do_not_wait_for_statsmodels():
    code = "import sys, glmconsult.cli.wizard.session; sys.exit('statsmodels' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_a_closed_pipe_ends_quietly():
    reading, writing = os.pipe()
    os.close(reading)
    done = subprocess.run(
        [sys.executable, "-m", "glmconsult", "lookup"], stdout=writing, stderr=subprocess.PIPE
    )
    os.close(writing)
    assert (done.returncode, done.stderr) == (0, b"")


@pytest.mark.parametrize("line", ["lookup", "fit --help"])
@pytest.mark.parametrize("unbuffered", ["", "1"])
def test_a_short_write_is_a_failure(tmp_path, line, unbuffered):
    resource = pytest.importorskip("resource")
    with open(tmp_path / "out", "wb") as out:
        done = subprocess.run(
            [sys.executable, "-B", "-m", "glmconsult", *line.split()],
            stdout=out,
            stderr=subprocess.PIPE,
            env={**os.environ, "PYTHONUNBUFFERED": unbuffered},
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100)),
        )
    assert done.returncode != 0
    assert b"File too large" in done.stderr


STUBBORN_FIT = """
import time
from concurrent.futures import ThreadPoolExecutor
from glmconsult.cli import main
def run(_):
    with ThreadPoolExecutor(1) as pool:
        pool.submit(time.sleep, 600)
        print("started", flush=True)
        time.sleep(600)
main.run = run
main.main()
"""


def test_one_ctrl_c_does_not_wait_for_a_busy_thread():
    child = on_a_terminal("-c", STUBBORN_FIT)
    child.expect("started")
    child.sendintr()
    child.read()
    assert child.wait() == 130


def on_a_terminal(*arguments, **variables):
    pexpect = pytest.importorskip("pexpect")
    environment = {**os.environ, "TERM": "xterm", "NO_COLOR": "", **variables}
    return pexpect.spawn(sys.executable, list(arguments), env=environment, encoding="utf-8", timeout=60)


@pytest.mark.parametrize(("no_color", "coloured"), [("", True), ("1", False)])
def test_a_terminal_has_colour_unless_no_color_is_set(no_color, coloured):
    assert ("\x1b[" in on_a_terminal("-m", "glmconsult", "lookup", NO_COLOR=no_color).read()) == coloured


def test_long_work_shows_a_bar_that_outranks_inner_stages_and_then_clears_it():
    child = on_a_terminal(
        "-c",
        "from glmconsult import progress; from glmconsult.cli import spinner; spinner.PATIENCE = 0\n"
        "with spinner.spinner(): progress.announce('Imputing', 1, 4); progress.announce('Fit'); input()",
    )
    child.expect("Imputing ━+─+ 1 of 4")
    child.sendline()
    assert child.read().endswith("\r\x1b[K")
