import csv
import json
import math
import os
import re
import signal
import subprocess
import sys
import tomllib
import zipfile
from pathlib import Path

import pytest

from glmconsult.cli.batch import workers
from glmconsult.cli.batch.jobs import jobs_of
from glmconsult.cli.batch.plan import plan_text, read_plan
from glmconsult.cli.sources import resolve
from glmconsult.spec import Reading, Spec

# Means of 2 and 5, so the log of the ratio is log(2.5).
COUNTS = "y,group\n1,A\n2,A\n3,A\n4,B\n5,B\n6,B\n"
DEFAULTS = '[defaults]\nfile = "a.csv"\npredicted = "y"\npredictor = "group"\nscale = {y = "count"}\n'
OUT = Path("study/plan-reports")


@pytest.fixture
def batch(cli):
    Path("study").mkdir()
    Path("study/a.csv").write_text(COUNTS)

    def run(plan, flags="--jobs 1"):
        Path("study/plan.toml").write_text(plan, encoding="utf-8")
        return cli(f"batch study/plan.toml {flags}")

    return run


def written():
    return {path.name for path in OUT.iterdir()} - {"index.html", "estimates.csv"}


def estimates():
    return list(csv.DictReader((OUT / "estimates.csv").read_text(encoding="utf-8").splitlines()))


def test_a_plan_writes_what_fit_prints_with_an_index_and_all_estimates(batch, cli):
    done = batch(DEFAULTS + '[[analysis]]\n[[analysis]]\nname = "Plain"\npredictor = []\nformat = "json"')
    assert (done.status, done.err) == (0, "")
    assert written() == {"y-on-group.txt", "plain.json"}
    fit = cli("fit study/a.csv -y y -x group --scale y=count")
    saved = (OUT / "y-on-group.txt").read_text(encoding="utf-8")
    assert saved.replace("y on group, from study/a.csv\n", "") == fit.out
    links = {(r["analysis"], r["name"]): float(r["estimate"]) for r in estimates() if r["scale"] == "link"}
    assert links["y-on-group", "group[B]"] == pytest.approx(math.log(2.5))
    assert links["plain", "Intercept"] == pytest.approx(math.log(3.5))
    index = (OUT / "index.html").read_text(encoding="utf-8")
    assert re.findall('href="(.*?)"', index) == ["estimates.csv", "y-on-group.txt", "plain.json"]


def test_one_failure_stops_no_other_and_sets_the_status(batch):
    done = batch(
        DEFAULTS + '[[analysis]]\npredictor = "grop"\n[[analysis]]\nfile = "gone*.csv"\n[[analysis]]'
    )
    assert done.status == 1
    assert "Did you mean 'group'?" in done.said
    assert "gone*.csv" in done.said
    assert "1 of 3 analyses done" in done.out
    assert written() == {"y-on-group-2.txt"}
    assert (OUT / "index.html").read_text(encoding="utf-8").count("Failed:") == 2


@pytest.mark.parametrize(
    ("lines", "said"),
    [
        ('predictors = ["group"]', "Did you mean 'predictor'?"),
        ('x = "group"', "Did you mean 'predictor'?"),
        ("skip_rows = 1", "Did you mean 'skip-rows'?"),
        ('output = "out"', "top of the plan"),
        ('pdf = "poison"', "Did you mean 'poisson'?"),
        ("confidence = 95", "--confidence cannot be 95"),
        ('brief = "yes"', "true or false"),
        ("cluster = true", "Give it a value"),
        ('pdf = ["a", "b"]', "takes one value"),
        ('scale = {y = "cuont"}', "Did you mean 'count'?"),
        ('plot = "gif"', "'png'"),
        ('file = "-"', "No data file"),
        ('file = "sample:house"', "Did you mean 'houses'?"),
        ("predicted = y", "not valid TOML"),
    ],
)
def test_a_fault_anywhere_in_the_plan_is_told_before_any_fit(batch, lines, said):
    done = batch(f"{DEFAULTS}[[analysis]]\n[[analysis]]\n{lines}")
    assert done.status == 2
    assert said in done.said
    assert not OUT.exists()


@pytest.mark.parametrize(
    ("plan", "said"),
    [
        ("", "lists no analyses"),
        ('[analysis]\nfile = "a.csv"', "double brackets"),
        ("[[analyses]]", "Did you mean 'analysis'?"),
        ('file = "a.csv"\n[[analysis]]', "under [defaults]"),
        ("[defaults]\nfromat = 1\n[[analysis]]", "In [defaults]"),
        (f"{DEFAULTS}[[analysis]]\nse = 1\n[[analysis]]\nseed = -1", "In analysis 2"),
    ],
)
def test_a_plan_of_the_wrong_shape(batch, plan, said):
    done = batch(plan)
    assert done.status == 2
    assert said in done.said


def test_an_analysis_overrules_the_defaults(batch):
    own = 'formula = "y ~ group"\nscale = {group = "ordinal"}\nlevels = {group = ["B", "A"]}\nse = false'
    own += "\nstep = {age = false}"
    batch(f'{DEFAULTS}se = "robust"\nstep = {{age = 10}}\nformat = "json"\n[[analysis]]\n{own}')
    report = json.loads((OUT / "y-group.json").read_text())
    assert [variable["scale"] for variable in report["variables"]] == ["count", "ordinal"]
    assert report["coefficients"][1]["link_scale"]["estimate"] == pytest.approx(-math.log(2.5))
    assert report["estimation"]["se"] == "model"


def test_a_pattern_reads_each_file_once_and_never_the_batchs_own_output(batch, monkeypatch):
    def noted(source, reading, open_table=workers.open_table):
        with open("opened", "a") as log:
            print(Path(source).name, file=log)
        return open_table(source, reading)

    monkeypatch.setattr(workers, "open_table", noted)
    Path("study/b.csv").write_text(COUNTS)
    plan = (
        DEFAULTS.replace("a.csv", "**/*.csv")
        + 'format = "csv"\n[[analysis]]\nname = "m"\n[[analysis]]\nname = "n"'
    )
    assert [batch(plan).status, batch(plan).status] == [0, 0]
    assert written() == {"m-a.csv", "m-b.csv", "n-a.csv", "n-b.csv"}
    assert Path("opened").read_text().split() == ["a.csv", "b.csv"] * 2


def test_names_make_distinct_files_inside_the_folder(batch):
    names = ["../../up", "Same", "same", "same-2", "index", "<b>=1</b>", "...", "NUL", "é" * 300]
    assert batch(DEFAULTS + "".join(f'[[analysis]]\nname = "{name}"\n' for name in names)).status == 0
    stems = {"up", "same", "same-2", "same-2-2", "index-2", "b-1-b", "analysis", "nul-2", "é" * 40}
    assert written() == {f"{stem}.txt" for stem in stems}
    assert "&lt;b&gt;=1&lt;/b&gt;" in (OUT / "index.html").read_text(encoding="utf-8")


def test_no_input_is_overwritten_even_by_another_analysis(batch):
    Path("study/b.csv").write_text(COUNTS)
    plan = f'output = "."\n{DEFAULTS}[[analysis]]\nname = "b"\nformat = "csv"\n[[analysis]]\nfile = "b.csv"'
    done = batch(plan)
    assert done.status == 2
    assert "overwrite an input" in done.said
    assert Path("study/b.csv").read_text() == COUNTS


def test_strict_exits_3_on_a_warning(batch):
    Path("study/a.csv").write_text("y,group\n1,A\n2,A\n3,A\n0,B\n0,B\n0,B\n")
    plan = DEFAULTS + '[[analysis]]\nmethod = "ml"\n'
    assert [batch(plan).status, batch(plan + "strict = true").status] == [0, 3]


def test_workers_give_the_same_bytes_as_one_process(batch):
    plan = DEFAULTS + "".join(f"[[analysis]]\nconfidence = 0.9{digit}\n" for digit in range(6))
    batch(plan, "--jobs 1 -o alone")
    command = [sys.executable, "-m", "glmconsult", "batch", "study/plan.toml", "--jobs", "3", "-o", "shared"]
    done = subprocess.run(command, capture_output=True, check=True)
    alone, shared = ({p.name: p.read_bytes() for p in Path(name).iterdir()} for name in ("alone", "shared"))
    assert len(alone) == 8
    assert alone == shared
    assert done.stderr == b""


def test_the_progress_counts_the_analyses(batch, monkeypatch):
    heard = []
    monkeypatch.setattr("glmconsult.progress.listeners", [lambda *news: heard.append(news)])
    batch(DEFAULTS + "[[analysis]]\n[[analysis]]")
    assert {news[1:] for news in heard if news[0] == "Analysing"} == {(0, 2), (1, 2), (2, 2)}


def test_the_sample_plan_covers_the_five_scales(cli):
    path = Path(resolve("sample:houses")).with_name("plan.toml")
    assert len(read_plan(path).analyses) == 5
    assert cli("batch sample:plan --jobs 1").status == 0
    assert len(list(Path("plan-reports").glob("*.html"))) == 6
    assert Path("plan-reports/recovery.png").read_bytes().startswith(b"\x89PNG")
    assert not any(str(path.parent).encode() in each.read_bytes() for each in Path("plan-reports").iterdir())


def test_a_saved_plan_asks_for_the_same_analysis(tmp_path):
    odd = 'a "b" \\ é\t\x7f😀'
    spec = Spec(
        predicted=odd,
        predictors=("g", "x"),
        interactions=(("g", "x"),),
        levels={"g": ("p, q", "r")},
        merges={"g": {"r": ("s", "t")}},
        centers={"x": None},
        confidence=0.9,
        detail="full",
        figures=True,
        missing=("-99", "?"),
    )
    reading, path = Reading(delimiter="\t", missing=("-99", "?"), skip_rows=2), tmp_path / "plans/plan.toml"
    path.parent.mkdir()
    path.write_text(plan_text(os.fspath(tmp_path / "data.csv"), spec, reading, path), encoding="utf-8")
    (analysis,) = read_plan(path).analyses
    assert tomllib.loads(path.read_text(encoding="utf-8"))["defaults"]["file"] == "../data.csv"
    assert analysis.options.spec([odd, "g", "x"]) == spec
    assert analysis.options.reading() == reading


# Each arm is -1, 0, 1 plus a shift, so t = shift / sqrt(2/3) on 4 degrees of freedom.
SHIFTS = {"gene [a]": 4, "gene b": 3, "gene c": 0.5}
GENES = f"{','.join(SHIFTS)},gene_arm\n" + "".join(
    ",".join(str(noise + 0.25 + treated * shift) for shift in SHIFTS.values()) + f",{'AB'[treated]}\n"
    for treated in (0, 1)
    for noise in (-1, 0, 1)
)


@pytest.mark.parametrize("predicted", ['"gene*"', '["gene [?]", "gene b", "gene c"]'])
def test_several_outcomes_open_the_index_with_adjusted_p_values(batch, predicted):
    Path("study/a.csv").write_text(GENES)
    plan = f'[[analysis]]\nname = "Genes"\nfile = "a.csv"\npredicted = {predicted}\npredictor = "gene_arm"'
    assert batch(plan + '\nse = "model"').status == 0
    assert written() == {"genes-gene-a.txt", "genes-gene-b.txt", "genes-gene-c.txt"}
    cells = re.findall('<td class="number">(.*?)</td>', (OUT / "index.html").read_text(encoding="utf-8"))
    assert [float(cell) for cell in cells[::5]] == pytest.approx(list(SHIFTS.values()))
    # R: p <- 2 * pt(-c(4, 3, 0.5) / sqrt(2/3), 4); p.adjust(p, "holm"); p.adjust(p, "BH")
    expected = [[0.008, 0.021, 0.57], [0.024, 0.043, 0.57], [0.024, 0.032, 0.57]]
    assert [[float(cell) for cell in cells[column::5]] for column in (2, 3, 4)] == expected


def test_a_u_shape_is_tested_whole_and_given_no_trend(batch):
    rows = "".join(f"{(x - 40) ** 2 / 10 + x * 7 % 11},{x * 5 % 13 + 0.5},{x + 0.5}\n" for x in range(80))
    Path("study/a.csv").write_text("u,flat,x\n" + rows)
    assert batch('[[analysis]]\nfile = "a.csv"\npredicted = ["u", "flat"]\nfocus = "x"').status == 0
    cells = re.findall('<td class="number">(.*?)</td>', (OUT / "index.html").read_text(encoding="utf-8"))
    assert cells[:3] == ["–", "", "&lt;0.001"]


def test_an_outcome_that_fails_keeps_its_row(batch):
    assert batch(DEFAULTS + '[[analysis]]\npredicted = ["y", "z*"]').status == 1
    assert "No result" in (OUT / "index.html").read_text(encoding="utf-8")


def test_each_report_carries_its_name_and_links_back(batch):
    formats = "".join(
        f'[[analysis]]\nname = "Ward study"\nformat = "{name}"\n' for name in ("html", "latex", "docx")
    )
    assert batch(DEFAULTS + formats + 'plot = "svg"\nfigure = "main"\nfigure-width = 100').status == 0
    page = (OUT / "ward-study.html").read_text(encoding="utf-8")
    assert all(part in page for part in ("Ward study", "a.csv", 'href="index.html"'))
    assert "Ward study" in (OUT / "ward-study-2.tex").read_text(encoding="utf-8")
    assert b"Ward study" in zipfile.ZipFile(OUT / "ward-study-3.docx").read("word/document.xml")
    assert (OUT / "ward-study-3.svg").exists()


def test_the_index_shows_repairs(batch):
    batch('[[analysis]]\nfile = "sample:absences"\nformula = "absences ~ shift"')
    assert "<b>Repaired:</b>" in (OUT / "index.html").read_text(encoding="utf-8")


def test_workers_that_are_not_forked_do_the_same(batch, monkeypatch):
    monkeypatch.setattr(workers, "START", "spawn")
    assert batch(DEFAULTS + "[[analysis]]\n" * 3).status == 0
    assert len(written()) == 3


on_linux = pytest.mark.skipif(sys.platform != "linux", reason="the patches reach a worker only by forking")


@on_linux
@pytest.mark.parametrize("files", ['"a.csv"', '"*.csv"'])
def test_a_killed_worker_fails_only_the_analysis_in_hand(batch, monkeypatch, files):
    def analyse(job, table, real=workers.analyse):
        if job.name == "doomed" and job.source.endswith("a.csv"):
            os.kill(os.getpid(), signal.SIGKILL)
        return real(job, table)

    monkeypatch.setattr(workers, "analyse", analyse)
    for name in "bcde":
        Path(f"study/{name}.csv").write_text(COUNTS)
    plan = DEFAULTS.replace('"a.csv"', files) + '[[analysis]]\n[[analysis]]\nname = "doomed"\n[[analysis]]'
    done = batch(plan, "--jobs 2")
    assert (done.status, done.err.count("Failed"), done.err.count("was killed")) == (1, 1, 1)
    assert len(written()) == (2 if files == '"a.csv"' else 14)


ENDLESS_BATCH = """
import os, time
from glmconsult.cli.batch import workers
from glmconsult.cli.main import main
workers.analyse = lambda *_: (os.write(1, b"started\\n"), time.sleep(600))
main()
"""


@on_linux
@pytest.mark.parametrize(("sent", "status"), [("SIGINT", 130), ("SIGTERM", 143), ("SIGKILL", -9)])
def test_one_signal_ends_a_batch_and_its_workers(batch, sent, status):
    Path("study/plan.toml").write_text(DEFAULTS + "[[analysis]]\n" * 4)
    command = [sys.executable, "-c", ENDLESS_BATCH, "batch", "study/plan.toml", "--jobs", "2"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert [process.stdout.readline(), process.stdout.readline()] == [b"started\n"] * 2
        process.send_signal(getattr(signal, sent))
        # The pipes close only when the workers, which share them, are gone too.
        _, said = process.communicate(timeout=60)
    assert (process.returncode, said, list(OUT.iterdir())) == (status, b"", [])


def test_a_pattern_of_outcomes_leaves_out_the_groups(tmp_path):
    (tmp_path / "a.csv").write_text("site,plot,arm,age,y1,y2\n1,1,a,30,2.5,3.5\n")
    plan = tmp_path / "plan.toml"
    plan.write_text(
        '[[analysis]]\nfile = "a.csv"\npredicted = "*"\ninteraction = "arm:age"\ngroup = "site/plot"'
    )
    assert [job.options.one("predicted") for job in jobs_of(read_plan(plan), tmp_path)] == ["y1", "y2"]
