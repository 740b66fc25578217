"""The wizard's flow, with answers piped in. In a script of answers, "|" is the Enter key."""

import json
import random
import zipfile
from pathlib import Path

import pytest

SAVE_AND_FINISH = "|save the report|saved.json|"
DOSES = "dose,soil,cured\n" + "".join(
    f"{row % 7 + 0.5},{'abcd'[row % 4]},{int(row * row % 11 < 4)}\n" for row in range(60)
)


@pytest.fixture
def wizard(cli):
    def answer(source, answers):
        return cli(source, stdin=answers.replace("|", "\n") + "\n")

    return answer


@pytest.fixture
def command_after(wizard):
    """The command of the last report."""

    def answer(source, answers):
        done = wizard(source, answers + SAVE_AND_FINISH)
        assert done.status == 0, done.err
        assert Path("saved.json").exists(), done.err
        return json.loads(Path("saved.json").read_text())["command"]

    return answer


def test_enter_alone_leads_from_no_file_to_a_report(wizard):
    done = wizard("", "|" * 20)
    assert done.status == 0
    assert "riverside" in done.out
    assert "Which" not in done.out
    assert "[●]" in done.err


def test_input_that_ends_early_is_a_failure(wizard):
    done = wizard("sample:houses", "price")
    assert (done.status, done.out) == (1, "")
    assert "use glmconsult fit" in done.err


def test_endless_wrong_answers_end(wizard):
    assert wizard("sample:houses", "zzz|" * 100).status == 2


def test_a_missing_file_is_an_error_when_named_and_asked_again_when_typed(wizard):
    assert wizard("absent.csv", "").status == 2
    assert wizard("", "absent.csv").err.count("was not found") == 1


def test_wrong_answers_are_explained_and_asked_again(wizard):
    said = wizard("sample:recovery", "9|recoverd|patient|recovered|||recovered|count|").said
    for explanation in ("run from 1 to 5", "Did you mean 'recovered'?", "names rows", "line 2 holds 'no'"):
        assert explanation in said
    assert "is the event?" in said


@pytest.mark.parametrize(
    ("scale", "explanation"), [("count", "holds fractions"), ("nominal", "too many to be")]
)
def test_a_scale_that_the_values_contradict_is_refused(wizard, scale, explanation):
    assert explanation in wizard("sample:satisfaction", f"wait_min||none|wait_min|{scale}").said


def test_every_guess_is_confirmed_on_one_screen(wizard):
    screen = wizard("sample:recovery", "||").said.partition("Are these right?")[2]
    for guess in ("the event is yes", "drug against placebo", "age metric, from 25", "logistic regression"):
        assert guess in screen


def test_back_returns_through_the_questions(command_after):
    command = command_after("sample:houses", "garden|price|none|back|back|back|price||area_m2|")
    assert "-y price -x area_m2 --scale" in command


def test_levels_that_are_numbers_are_chosen_by_name(command_after):
    Path("d.csv").write_text(DOSES)
    assert "--reference cured=1" in command_after("d.csv", "cured||none|cured||0|")


def test_an_unknown_order_is_asked_for_and_never_suggested(wizard):
    Path("d.csv").write_text(DOSES)
    done = wizard("d.csv", "soil||none|soil|ordinal||c,a|c,a,d,b|")
    assert "no suggestion" in done.said
    assert "leaves out b and d" in done.said
    assert "soil=c,a,d,b" in done.out


def test_several_levels_can_be_the_event(command_after):
    command = command_after("sample:satisfaction", "rating||none|rating|dichotomous|good, excellent||")
    assert "--merge 'rating:good or excellent=good,excellent'" in command
    assert "--reference 'rating=poor or fair'" in command


def test_500_columns_are_searched_and_not_listed(wizard):
    draw = random.Random(1).random
    names = [*(f"gene{number}" for number in range(498)), "body mass", "bone mass"]
    rows = [",".join(f"{draw():.4f}" for _ in names) for _ in range(30)]
    Path("wide.csv").write_text("\n".join([",".join(names), *rows]))
    done = wizard("wide.csv", "mass|499||1-8||")
    assert "500. bone mass" in done.err
    assert "gene300" not in done.err
    assert "-y 'body mass' -x gene0" in done.out


def test_long_questions_are_told_apart(wizard):
    opening = "Please say how far you agree with each of the statements that follow"
    Path("d.csv").write_text(f"{opening} [I sleep well],{opening} [I sleep badly]\n1,2\n2,1\n3,5\n")
    lines = wizard("d.csv", "").err.splitlines()
    assert max(map(len, lines)) <= 80
    assert [line.split("]")[0] for line in lines if line.startswith("  ")][:2] == [
        "  1. …[I sleep well",
        "  2. …[I sleep badly",
    ]


def test_a_change_asks_only_what_it_touches(command_after):
    changes = "change|other|Predictors|area_m2,garden|other|Condition|area_m2 > 90|other|Intervals|90%|"
    command = command_after("sample:houses", f"||area_m2||{changes}")
    assert "-x area_m2 -x garden --confidence 0.9 --where 'area_m2 > 90'" in command


def test_back_from_a_change_changes_nothing(command_after):
    command = command_after("sample:houses", "||area_m2||change|other|Intervals|90%|back|change|")
    assert "-y price -x area_m2 --scale" in command


@pytest.mark.parametrize(
    ("change", "advice_holds"),
    [("shift||night", True), ("absences|metric", False), ("other|The advice|set it aside", False)],
)
def test_advice_outlasts_a_change_that_does_not_touch_it(command_after, change, advice_holds):
    command = command_after("sample:absences", f"|shift|none||3|change|{change}|")
    assert ("--pdf negative-binomial" in command) == advice_holds


def test_a_stray_cell_can_be_declared_missing_without_starting_again(command_after):
    Path("d.csv").write_text(DOSES + "spilt,a,1\n")
    assert "spilt" in command_after("d.csv", "cured|dose|none||").partition("--missing")[2]


def test_another_encoding_is_offered(command_after):
    Path("d.csv").write_text(DOSES.replace("dose", "größe"), encoding="cp1252")
    assert "--encoding cp1252" in command_after("d.csv", "|größe||none|")


def test_an_answer_that_gives_no_result_can_be_changed(command_after):
    Path("d.csv").write_text("y,x,z\n1.5,,2.5\n2.5,,1.5\n4.5,,3.5\n,1.5,0.5\n,2.5,4.5\n")
    assert "-y y -x z " in command_after("d.csv", "y||x|change|Predictors|z|")


def test_saving_asks_before_replacing_and_spares_the_data(wizard):
    Path("d.csv").write_text(DOSES)
    Path("old.md").write_text("mine")
    done = wizard("d.csv", "dose||none||save the report|d.csv|old.md|||")
    assert done.status == 0
    assert (Path("d.csv").read_text(), Path("old.md").read_text()) == (DOSES, "mine")
    assert "<svg" in Path("report.html").read_text(encoding="utf-8")


def test_the_report_can_be_saved_for_word(wizard):
    assert wizard("sample:recovery", "||||save the report|paper.docx|").status == 0
    assert "word/document.xml" in zipfile.ZipFile("paper.docx").namelist()


def test_the_saved_plan_repeats_the_analysis(cli, command_after):
    Path("d.csv").write_text(DOSES)
    command = command_after("d.csv", "cured|soil|none|soil||c||save the answers|")
    assert cli("batch plan.toml -o reports --jobs 1").status == 0
    assert "--reference soil=c" in command
    assert "soil[a]" in Path("reports/estimates.csv").read_text(encoding="utf-8")
