import csv
import io
import re
from pathlib import Path

import pytest

from glmconsult.cli.main import command_tree
from glmconsult.cli.manual import pages
from glmconsult.cli.options.flags import FLAGS
from glmconsult.models.cells import CELLS
from glmconsult.version import __version__

ROOT = Path(__file__).parents[2]
NORMAL = "sample:worked-normal -y y -x group --scale y=metric"


def rows_of(done):
    assert done.status == 0, done.err
    return list(csv.reader(io.StringIO(done.out)))


def test_columns_as_json(cli):
    overview = cli("columns sample:recovery --format json").json
    columns = {column["name"]: column for column in overview["columns"]}
    assert overview["rows"] == 240
    assert columns["patient"]["identifier"]
    assert (columns["age"]["missing"], columns["recovered"]["scale"]) == (4, "dichotomous")


@pytest.mark.parametrize("width", [50, 80, 140])
@pytest.mark.parametrize(
    "line", ["lookup", "lookup -y count -x nominal -x metric", "columns sample:recovery", "samples"]
)
def test_text_fits_the_width(cli, monkeypatch, width, line):
    monkeypatch.setenv("COLUMNS", str(width))
    done = cli(line)
    assert done.status == 0
    assert max(map(len, done.out.splitlines())) <= width


def test_lookup_names_every_cell(cli):
    text = " ".join(cli("lookup").out.split())
    assert [cell.name for cell in CELLS if cell.name not in text] == []


@pytest.mark.parametrize(
    ("options", "name"),
    [
        ("-y metric -x dichotomous", "Two-sample t test"),
        ("-y metric -x metric -x ordinal", "ANCOVA"),
        ("-y count -x nominal -x nominal", "Log-linear model"),
        ("-y count --trials -x count", "Logistic regression"),
        ("--predicted ordinal --link logit", "Ordered logistic regression"),
    ],
)
def test_lookup_explains_one_cell(cli, options, name):
    assert name in cli(f"lookup {options}").out.splitlines()


def test_lookup_needs_the_predicted_scale(cli):
    assert cli("lookup -x metric").status == cli("lookup -y numeric").status == 2


def test_predictions_are_appended_to_rows_as_they_came(cli):
    header, *rows = rows_of(cli(f"predict {NORMAL} --on -", stdin='note,group\n"a, 007",B\n1.50,C\n'))
    assert header[:2] == ["note", "group"]
    assert [row[:2] for row in rows] == [["a, 007", "B"], ["1.50", "C"]]
    assert [float(row[2]) for row in rows] == pytest.approx([6, 4])


def test_an_unseen_level_gets_a_blank_and_the_other_rows_are_scored(cli):
    done = cli(f"predict {NORMAL} --on -", stdin="group,id\nA,1\nZ,2\n")
    _, known, unseen = rows_of(done)
    assert (float(known[2]), unseen[2]) == (pytest.approx(4), "")
    assert "Z" in done.err


def test_residuals_of_a_stacked_file_come_in_long_form(cli):
    Path("wide.csv").write_text("t1,t2\n1.5,2.5\n2.5,4.5\n4.5,5.0\n3.0,6.5\n7.5,8.0\n")
    header, *rows = rows_of(cli("predict wide.csv --stack y=t1,t2 -y y -x occasion --residuals"))
    assert sorted(float(row[header.index("y")]) for row in rows) == [
        1.5,
        2.5,
        2.5,
        3,
        4.5,
        4.5,
        5,
        6.5,
        7.5,
        8,
    ]


def test_residuals_are_distances_from_the_group_means(cli):
    header, *rows = rows_of(cli(f"predict {NORMAL} --residuals"))
    residuals = [float(row[header.index("residual")]) for row in rows]
    assert residuals == pytest.approx([-2, 0, 2, -1, 1, -3, 0, 3], abs=1e-9)


def test_a_what_if_takes_several_values(cli):
    answer = cli(f"predict {NORMAL} --at group=A,B --at group=C --format json").json
    assert [each["estimate"] for each in answer["predictions"]] == pytest.approx([4, 6, 4])


@pytest.mark.parametrize("options", ["", "--residuals --at group=A", "--residuals --format json"])
def test_predict_needs_one_kind_of_rows_and_its_format(cli, options):
    assert cli(f"predict {NORMAL} {options}").status == 2


def test_predictions_never_replace_the_new_file(cli):
    Path("new.csv").write_text("group\nA\n")
    assert cli(f"predict {NORMAL} --on new.csv -o new.csv").status == 2
    assert Path("new.csv").read_text() == "group\nA\n"


def test_compare_gives_the_f_test_of_nested_formulas(cli):
    comparison = cli("compare sample:worked-normal 'y ~ 1' 'y ~ group' --scale y=metric --format json").json
    # Sums of squares: 6 between the groups on 2 df, and 28 within them on 5.
    assert comparison["models"][1]["test"]["statistic"] == pytest.approx((6 / 2) / (28 / 5))


def test_compare_needs_two_formulas(cli):
    assert cli("compare sample:houses 'price ~ garden'").status == 2


def test_version(cli):
    assert cli("--version") == (0, f"glmconsult {__version__}\n", "")


def test_help_lists_every_option_and_has_examples(cli):
    texts = [cli(f"{name} --help").out for name in command_tree().commands]
    assert all("Examples:\n  glmconsult" in text for text in texts)
    assert set(FLAGS) <= set(re.findall(r"--([a-z-]+)", "".join(texts)))


def test_the_man_pages_are_current():
    written = {path.name: path.read_text(encoding="utf-8") for path in (ROOT / "man").glob("*.1")}
    assert written == pages(), "Run: python -m glmconsult.cli.manual man"


@pytest.mark.parametrize(
    ("words", "offered"),
    [
        ("glmconsult pre", "predict"),
        ("glmconsult fit a --conf", "--confidence"),
        ("glmconsult fit --pdf ga", "gamma"),
    ],
)
def test_completion(cli, capsys, monkeypatch, words, offered):
    monkeypatch.setenv("_GLMCONSULT_COMPLETE", "complete_bash")
    monkeypatch.setenv("COMP_WORDS", words)
    monkeypatch.setenv("COMP_CWORD", str(words.count(" ")))
    with pytest.raises(SystemExit):
        cli("")
    assert capsys.readouterr().out.split() == [offered]
