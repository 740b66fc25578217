"""The wizard, driven by keys through a real pseudo-terminal."""

import json
import os
import re
import sys
from pathlib import Path

import pytest

from glmconsult.cli.sources import resolve

pexpect = pytest.importorskip("pexpect")
ENTER, DOWN, ESCAPE, TAB, UNTICK_ALL = "\r", "\x1b[B", "\x1b", "\t", "\x15"
CONVERSATIONS = {
    "metric": (
        "reaction",
        [
            ("want to predict", ENTER),
            ("question about", "coffee" + ENTER),
            ("same person", ENTER),
            ("held equal", ENTER),
            ("Are these right", "other" + ENTER),
            ("want to change", "inter" + ENTER),
            ("depend on another", " " + ENTER),
            ("Are these right", ENTER),
        ],
        "-y reaction_ms -x sleep_hours --interaction coffee:sleep_hours --focus coffee --group person",
    ),
    "dichotomous": (
        "recovery",
        [
            ("want to predict", "smok" + ENTER),
            ("question about", ESCAPE),
            ("want to predict", "nothing like it" + ENTER + "recov" + ENTER),
            ("question about", ENTER),
            ("held equal", UNTICK_ALL + ENTER),
            ("Are these right", DOWN + ENTER),
            ("values does recovered", "metric" + ENTER),
            ("line 2 holds", ""),
            ("values does recovered", ENTER),
            ("is the event", "no" + ENTER),
            ("the event is no", ENTER),
        ],
        "-y recovered --focus treatment --reference recovered=yes",
    ),
    "nominal": (
        "commute",
        [
            ("want to predict", "mode" + ENTER),
            ("question about", ENTER),
            ("help to predict", UNTICK_ALL + "distance" + ENTER + ENTER),
            ("Are these right", DOWN + ENTER),
            ("values does mode", ENTER),
            ("compared with", "car" + ENTER),
            ("Are these right", ENTER),
        ],
        "-y mode -x distance_km --reference mode=car",
    ),
    "ordinal": (
        "satisfaction",
        [
            ("want to predict", "rating" + ENTER),
            ("question about", "wait" + ENTER),
            ("held equal", ENTER),
            ("Are these right", "rating" + ENTER),
            ("values does rating", ENTER),
            ("In what order", "another" + ENTER),
            ("Choose the lowest first", ENTER + "exc" + ENTER),  # Enter alone picks no line here
            ("So far: excellent.", "good" + ENTER),
            ("So far: excellent < good.", "fair" + ENTER),
            ("Are these right", ENTER),
        ],
        "--levels rating=excellent,good,fair,poor",
    ),
    "count": (
        "falls",
        [
            ("want to predict", "falls" + ENTER),
            ("question about", ENTER),
            ("counted out of", ENTER),
            ("held equal", " " + ENTER),  # nothing is left ticked, so the line pointed at is not taken
            ("Are these right", ENTER),
        ],
        "-y falls --focus programme --exposure days",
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
    printed = re.split("\r\n\r\n|\x1b", child.before.rpartition("glmconsult fit")[2])[0]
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
    converse(child, [("Which file", "meas" + TAB + ENTER), ("want to predict", "\x03")])
    assert finished(child) == 130


def test_a_dumb_terminal_gets_numbered_lines_and_end_of_input_leaves(cli):
    child = start(term="dumb")
    converse(child, [("Which file", "\n"), ("1. houses", "\x04")])
    assert finished(child) == 1
    assert "\x1b" not in child.before
