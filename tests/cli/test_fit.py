import io
import math
import os
import runpy
import signal
import zipfile
from pathlib import Path

import pytest

from glmconsult.cli.main import run
from glmconsult.cli.sources import SAMPLES, resolve

WORKED = "fit sample:worked-normal -y y -x group --scale y=metric"
ROWS = Path(resolve("sample:worked-normal")).read_text()


def estimates(report):
    return [each["link_scale"]["estimate"] for each in report["coefficients"]]


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("worked-normal", [4, 2, 0]),
        ("worked-binomial", [math.log(8 / 12), math.log(2.25), math.log(18 / 7 * 12 / 8)]),
        ("worked-poisson", [math.log(2), math.log(2.5)]),
    ],
)
def test_the_worked_samples_give_their_closed_forms(cli, name, expected):
    report = cli(f"fit sample:{name} {SAMPLES[name].options} --format json").json
    assert estimates(report) == pytest.approx(expected, abs=1e-7)


@pytest.mark.parametrize("name", SAMPLES)
def test_a_samples_command_repeats_its_numbers(cli, name):
    first = cli(f"fit sample:{name} {SAMPLES[name].options} --brief --format json").json
    assert first["data"]["source"] == f"sample:{name}"
    again = cli(f"{first['command']} --format json").json
    assert (again["coefficients"], again["command"]) == (first["coefficients"], first["command"])


def test_the_command_of_a_formula_with_arithmetic_can_be_run(cli):
    first = cli("fit sample:houses --formula 'price / area_m2 ~ garden' --brief --format json").json
    assert cli(f"{first['command']} --format json").json["coefficients"] == first["coefficients"]


def test_the_samples_are_what_their_script_simulates():
    folder = Path(resolve("sample:houses")).parent
    script = runpy.run_path(str(folder / "simulate.py"))
    assert {path.stem for path in folder.glob("*.csv")} == set(SAMPLES)
    for sample in script["SIMULATED"]:
        assert (folder / f"{sample.__name__}.csv").read_text() == script["csv_text"](sample)


def test_standard_input_is_read(cli):
    report = cli("fit - -y y -x group --scale y=metric --format json", stdin=ROWS).json
    assert estimates(report) == pytest.approx([4, 2, 0], abs=1e-9)


@pytest.mark.parametrize(
    ("line", "status", "message"),
    [
        ("fit absent.csv -y y", 2, "absent.csv"),
        ("fit sample:house -y price", 2, "Did you mean 'houses'?"),
        ("fit sample:houses -y prise", 2, "Did you mean 'price'?"),
        ("fit sample:houses -y price --scale gardn=nominal", 2, "Did you mean 'garden'?"),
        ("fit sample:houses -y price --interaction garden:nothing", 2, "no column 'nothing'"),
        ("fit sample:houses -y district --scale district=count", 1, "line 2"),
        ("fit sample:houses -y price -o report.doc", 2, "implies no format"),
        ("fit sample:houses -y price -o nowhere/report.txt", 2, "no folder"),
        ("fit sample:houses -y price --plot plot.bmp", 2, ".png"),
        ("fit sample:houses -y price --figure main", 2, "Add --plot"),
        ("fit sample:houses -y price --plot p.png --figure-width 5", 2, "50 to 300"),
        ("fit sample:houses -y price -x garden --plot p.png --figure mian", 2, "main"),
        ("fit", 2, "Missing argument"),
        ("fti sample:houses", 2, "Did you mean 'fit'?"),
        ("sample:houses -y price", 2, "glmconsult fit"),
    ],
)
def test_a_failure_is_one_message_on_standard_error(cli, line, status, message):
    done = cli(line)
    assert (done.status, done.out, done.err.count("Error:")) == (status, "", 1)
    assert message in done.err


def test_a_fault_of_our_own_is_no_traceback(cli, monkeypatch):
    monkeypatch.setattr("glmconsult.cli.commands.fit.load", lambda *_: 1 / 0)
    done = cli(WORKED)
    assert done.status == 1
    assert "ZeroDivisionError" in done.err
    assert "Traceback" not in done.err


def test_strict_exits_3_on_a_warning_and_still_reports(cli):
    done = cli("fit sample:absences -y absences -x shift --se model --brief --strict")
    assert done.status == 3
    assert "night" in done.out
    assert cli("fit sample:houses -y price -x area_m2 --brief --strict").status == 0


@pytest.mark.parametrize(("name", "start"), [("r.json", "{"), ("r.md", "#"), ("r.HTML", "<!")])
def test_the_extension_picks_the_format(cli, name, start):
    assert cli(f"{WORKED} -o {name}") == (0, "", "")
    assert Path(name).read_text(encoding="utf-8").startswith(start)
    assert os.listdir() == [name]


def test_word_goes_to_a_file_and_never_to_a_terminal(cli, monkeypatch):
    assert cli(f"{WORKED} -o r.docx") == (0, "", "")
    assert "word/document.xml" in zipfile.ZipFile("r.docx").namelist()
    monkeypatch.setattr("sys.stdout.isatty", lambda: True)
    assert cli(f"{WORKED} --format docx")[:2] == (2, "")


def test_one_figure_has_the_width_asked_for(cli):
    assert cli(f"{WORKED} --plot figure.png --figure main --figure-width 127").status == 0
    pixels = int.from_bytes(Path("figure.png").read_bytes()[16:20])
    assert pixels == pytest.approx(5 * 300, abs=1)  # five inches at 300 dots each


def test_plot_saves_a_picture_beside_the_report(cli):
    assert "Intercept" in cli(f"{WORKED} --plot figure.svg").out
    assert "<svg" in Path("figure.svg").read_text(encoding="utf-8")


@pytest.mark.parametrize("target", ["data.csv", "./data.csv", "link.csv", "hard.csv", "~/data.csv"])
@pytest.mark.parametrize(
    "line",
    [
        "fit data.csv -y y",
        "fit ~/data.csv -y y",
        "predict sample:worked-normal -y y --on ~/data.csv",
        "columns ~/link.csv --format json",
    ],
)
def test_an_input_is_never_overwritten(cli, monkeypatch, line, target):
    monkeypatch.setenv("HOME", os.getcwd())
    Path("data.csv").write_text(ROWS)
    Path("link.csv").symlink_to("data.csv")
    Path("hard.csv").hardlink_to("data.csv")
    done = cli(f"{line} -o {target}")
    assert (done.status, Path("data.csv").read_text()) == (2, ROWS)
    assert "overwrite an input" in done.err


@pytest.mark.parametrize("option", ["-o", "--plot"])
def test_a_file_that_cannot_be_written_is_refused_before_the_data_are_read(cli, option):
    done = cli(f"fit absent.csv -y y --format text {option} {'n' * 300}.svg")
    assert (done.status, os.listdir()) == (1, [])
    assert "cannot be written" in done.err


def test_being_terminated_while_writing_leaves_no_draft(cli, monkeypatch):
    monkeypatch.setattr(Path, "write_bytes", lambda *_: signal.raise_signal(signal.SIGTERM))
    with pytest.raises(SystemExit, match="143"):
        cli(f"{WORKED} -o report.txt")
    assert os.listdir() == []


def test_a_failed_write_leaves_the_old_file(cli, monkeypatch):
    def fill_the_disk(path, content):
        path.write_text("half")
        raise OSError(28, "No space left on device")

    Path("report.txt").write_text("old")
    monkeypatch.setattr(Path, "write_bytes", fill_the_disk)
    done = cli(f"{WORKED} -o report.txt")
    assert (done.status, os.listdir(), Path("report.txt").read_text()) == (1, ["report.txt"], "old")
    assert "No space left" in done.err


@pytest.mark.parametrize("line", [WORKED, "lookup", "columns sample:houses"])
def test_text_is_ascii_where_the_stream_cannot_hold_greek(monkeypatch, line):
    stream = io.TextIOWrapper(io.BytesIO(), encoding="cp1252")
    monkeypatch.setattr("sys.stdout", stream)
    assert run(line.split()) == 0
    written = stream.buffer.getvalue()
    assert written.isascii()
    assert len(written) > 200
    assert b"\\u" not in written


def test_a_name_in_a_message_cannot_act_on_the_terminal(cli):
    Path("data.csv").write_text("\x1b[2Jprice,x\n1,2\n3,5\n")
    done = cli("fit data.csv -y price")
    assert done.status == 2
    assert "\x1b" not in done.err + cli("columns data.csv").out
