"""The wizard, driven by keys through a real pseudo-terminal."""

import json
import os
import sys
from pathlib import Path

import pytest

from glmconsult.cli.sources import resolve

pexpect = pytest.importorskip("pexpect")
ENTER, DOWN, ESCAPE, TAB = "\r", "\x1b[B", "\x1b", "\t"
CONVERSATIONS = {
    "metric": (
        "reaction",
        [
            ("want to predict", ENTER),
            ("values does reaction_ms", ENTER),
            ("help to predict", ENTER),
            ("values does sleep_hours", ENTER),
            ("values does coffee", ENTER),
            ("compared with", ENTER),
            ("depend on another", DOWN + ENTER),
            ("repeated measurements", ENTER),
        ],
        "-y reaction_ms -x sleep_hours -x coffee --interaction sleep_hours:coffee --group person",
    ),
    "dichotomous": (
        "recovery",
        [
            ("want to predict", "smok" + ENTER),
            ("values does smoker", ESCAPE),
            ("want to predict", "nothing like it" + ENTER + "recov" + ENTER),
            ("values does recovered", "metric" + ENTER),
            ("holds numbers", ""),
            ("values does recovered", ENTER),
            ("is the event", "no" + ENTER),
            ("help to predict", "treat " + ENTER),
            ("values does treatment", ENTER),
            ("compared with", ENTER),
        ],
        "-y recovered -x treatment --scale recovered=dichotomous --scale treatment=dichotomous "
        "--reference recovered=yes --reference treatment=placebo",
    ),
    "nominal": (
        "commute",
        [
            ("want to predict", "mode" + ENTER),
            ("values does mode", ENTER),
            ("compared with", "car" + ENTER),
            ("help to predict", "distance" + ENTER + ENTER),
            ("values does distance_km", ENTER),
        ],
        "--reference mode=car",
    ),
    "ordinal": (
        "satisfaction",
        [
            ("want to predict", "rating" + ENTER),
            ("values does rating", ENTER),
            ("In what order", "another" + ENTER),
            ("lowest first", "exc" + ENTER),
            ("So far: excellent.", "good" + ENTER),
            ("So far: excellent < good.", "fair" + ENTER),
            ("help to predict", DOWN * 2 + ENTER),
            ("values does wait_min", ENTER),
        ],
        "--levels rating=excellent,good,fair,poor",
    ),
    "count": (
        "falls",
        [
            ("want to predict", "falls" + ENTER),
            ("values does falls", ENTER),
            ("What kind of count", "exposure" + ENTER),
            ("Which column holds", "days" + ENTER),
            ("help to predict", "prog " + ENTER),
            ("values does programme", ENTER),
            ("compared with", ENTER),
        ],
        "-y falls -x programme --exposure days",
    ),
}


def start(*arguments, term="xterm"):
    environment = {
        **os.environ,
        "TERM": term,
        "PROMPT_TOOLKIT_NO_CPR": "1",
        "NO_COLOR": "1",
        "COLUMNS": "200",
    }
    command = ["-m", "glmconsult", *arguments]
    child = pexpect.spawn(sys.executable, command, env=environment, encoding="utf-8", dimensions=(40, 200))
    child.delaybeforesend, child.timeout = None, 20
    return child


def converse(child, steps):
    for awaited, keys in steps:
        child.expect_exact(awaited)
        child.send(keys)


def finished(child):
    child.expect(pexpect.EOF)
    child.close()
    assert "Traceback" not in child.before
    return child.exitstatus


@pytest.mark.parametrize("scale", CONVERSATIONS)
def test_the_printed_command_gives_the_same_json(cli, scale):
    sample, steps, options = CONVERSATIONS[scale]
    Path("my data.csv").write_bytes(Path(resolve(f"sample:{sample}")).read_bytes())
    child = start("my data.csv")
    converse(child, [*steps, ("[●]", ""), ("What next?", "save the report" + ENTER)])
    printed = child.before.rpartition("glmconsult fit")[2].partition("\r\n\r\n")[0]
    printed = "fit " + " ".join(printed.replace("\\\r\n", "").split())
    converse(child, [("report go?", "saved.json" + ENTER), ("Saved", ""), ("What next?", ENTER)])
    assert finished(child) == 0
    saved = json.loads(Path("saved.json").read_text())
    assert saved["cell"]["predicted"] == scale
    assert options in printed
    assert cli(f"{printed} --format json").json == saved


def test_a_path_is_completed_and_ctrl_c_leaves_cleanly(cli):
    Path("measurements.csv").write_text("height,weight\n1.5,2.5\n")
    child = start()
    converse(child, [("Which file", "meas"), ("urements.csv", TAB + ENTER), ("want to predict", "\x03")])
    assert finished(child) == 130


def test_a_dumb_terminal_gets_numbered_lines_and_end_of_input_leaves(cli):
    child = start(term="dumb")
    converse(child, [("Which file", "\n"), ("1. houses", "\x04")])
    assert finished(child) == 1
    assert "\x1b" not in child.before
