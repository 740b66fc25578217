import re
import shutil
import subprocess
from dataclasses import replace

import pytest
from rich.cells import cell_len
from tables import simulated

from glmconsult import consult
from glmconsult.numerals import interval, parts
from glmconsult.render.document.blocks import runs
from glmconsult.render.formats import render
from glmconsult.render.text.report import what_if_text
from glmconsult.render.text.screen import Screen
from glmconsult.report import WhatIf


def titles(text):
    return re.findall(r"^── (.*?) ─", text, re.MULTILINE)


def words_of(text):
    return " ".join(text.split())


@pytest.mark.parametrize("width", [42, 50, 66, 80, 140])
def test_lines_fit_the_width_and_no_number_is_cut(report, width):
    usual, full = render(report, "text", width), render(replace(report, detail="full"), "text", width)
    assert max(map(cell_len, (usual + full).splitlines())) <= width
    for coefficient in report.coefficients:
        assert interval(coefficient.link_scale) in usual
        assert interval(coefficient.response_scale) in usual
    for estimate in [*report.levels, *report.pairwise, *(effect.per_step for effect in report.effects)]:
        _, low, high = parts(estimate)
        assert f"[{low}, {high}]" in full


def test_a_trial_fits_one_screen_and_leads_with_its_answer(trial):
    text = render(trial, "text", 80)
    assert len(text.splitlines()) <= 26
    assert words_of(text.split("\n\n")[1]).startswith(trial.findings[0])
    assert re.search(r"\ntreatment: drug +\+0\.594 \[0\.0627, 1\.13\] +odds × 1\.81 .* 0\.028\n", text)


def test_five_predictors_fit_in_45_lines():
    table = simulated().assign(site=lambda rows: rows.index % 4).astype({"site": str})
    report = consult(table, formula="event ~ x + z + g + years + site", scales={"site": "nominal"})
    assert len(render(report, "text", 80).splitlines()) <= 45


def test_the_worked_example_shows_each_levels_own_value_on_both_scales(worked):
    text = render(worked, "text", 80)
    assert re.search(r"\+0\.811 \[-0\.454, 2\.08\] +odds × 2\.25 \[0\.635, 7\.97\]", text)
    # The log-odds of 8 in 20, 12 in 20 and 18 in 25.
    for link, response in (("-0.405", "40%"), (" 0.405", "60%"), ("0.944", "72%")):
        assert re.search(f"{link}.*  .*{response}", text)


def test_several_levels_stand_under_the_test_of_their_term(fitted):
    text = render(fitted("sample:worked-normal -y y -x group --scale y=metric"), "text")
    # Between the groups the sum of squares is 6, and within them 28.
    assert re.search(r"\ngroup +F\(2, 5\) = 0\.536 +0\.62\n  B +\+2\.00 ", text)


def test_each_category_has_its_heading_and_thresholds_have_theirs(fitted):
    assert "\nbus against bike ─" in render(fitted("sample:commute -y mode -x distance_km"), "text")
    ordinal = fitted("sample:satisfaction -y rating -x wait_min")
    below = render(ordinal, "text").partition("\nThresholds ─")[2]
    assert [interval(threshold) in below for threshold in ordinal.thresholds] == [True] * 3


def test_a_narrow_terminal_stacks_the_scales_and_keeps_their_meanings(report):
    words = words_of(render(report, "text", 50))
    for coefficient in report.coefficients:
        link, response = coefficient.link_scale, coefficient.response_scale
        assert f"{interval(link)} {link.gloss} →" in words
        assert response.gloss in words


def test_only_an_interval_that_spans_the_null_touches_its_mark(worked):
    lines = render(replace(worked, detail="full"), "text", 80).splitlines()
    unclear, clear = (next(line for line in lines if line.startswith(f"group: {name}")) for name in "BC")
    assert re.search("─┼─+●", unclear)
    assert re.search("│ +─+●", clear)
    assert unclear.index("┼") == clear.index("│")


def test_colour_adds_nothing_but_colour(report):
    plain, coloured = render(report, "text", 80), render(report, "text", 80, color=True)
    assert "\x1b" not in plain
    assert plain != coloured
    assert re.sub("\x1b\\[[0-9;]*m", "", coloured) == plain


def test_ascii_spells_the_symbols_and_still_fits(report):
    text = render(report, "text", 60, ascii_only=True)
    assert text.isascii()
    assert not re.search(r"\\[ux]", text)
    assert max(map(len, text.splitlines())) <= 60


def test_what_leaves_the_screen_is_in_the_full_report(report):
    usual, full = render(report, "text"), render(replace(report, detail="full"), "text")
    assert titles(usual) == []
    assert {"The model", "Levels", "Average effects", "Tests and fit", "Methods"} <= set(titles(full))
    sides = [side for c in report.coefficients for side in (c.link_scale, c.response_scale)]
    sentences = [each.meaning for each in (*sides, *report.variables, *report.thresholds, report.fit)]
    checks = [check.finding for check in report.checks]
    assert [said for said in [*sentences, *checks] if words_of(said) not in words_of(full)] == []


def test_a_repair_and_a_warning_stand_between_the_findings_and_the_table(worked):
    warning = replace(worked.checks[0], status="warning", finding="Mind this.")
    estimation = replace(worked.estimation, repairs=["Mended that."])
    text = render(replace(worked, checks=[warning], estimation=estimation), "text")
    assert "\nRepaired: Mended that.\nWarning: Mind this." in text.split("\n\n")[1]
    assert "Mind the warning above." in text
    assert "passed" not in text


def test_checks_that_advise_one_command_give_it_once(worked):
    warning = replace(worked.checks[0], status="warning", command="glmconsult fit other.csv")
    text = render(replace(worked, checks=[warning, warning]), "text")
    assert (text.count("Warning:"), text.count("other.csv")) == (2, 1)


def test_a_long_factor_is_cut_openly_and_hides_no_other_predictor(crowded):
    report = crowded("-y income -x county -x age")
    usual, full = render(report, "text"), render(replace(report, detail="full"), "text")
    rows = r"\n  county \d\d +[-+]"
    assert len(re.findall(rows, usual)) == 12
    assert "Not shown: 17 more for county." in words_of(usual)
    assert "\nage " in usual
    assert len(re.findall(rows, full.partition("── ")[0])) == 29


def test_a_coefficient_without_an_estimate_shows_no_number(fitted, tmp_path):
    (tmp_path / "zeros.csv").write_text("y,g\n" + "3,a\n5,a\n4,a\n0,b\n0,b\n0,b\n")
    report = fitted(f"{(tmp_path / 'zeros.csv').as_posix()} -y y -x g --scale y=count --method ml")
    assert re.search(r"\ng: b +no finite estimate[^0-9\n]*\n", render(report, "text"))


def test_users_text_cannot_act_on_the_terminal(awkward):
    text = render(awkward, "text", 140)
    assert text.replace("\n", "").isprintable()
    assert r"\x1b[2J[/red]\x07" in text


def test_wide_characters_are_measured_by_their_width():
    assert Screen(80, False, False).wrap("東京 大阪 京都", 9) == ["東京 大阪", "京都"]


@pytest.mark.skipif(not shutil.which("bash"), reason="needs bash")
@pytest.mark.parametrize("ascii_only", [False, True])
def test_the_wrapped_command_pastes_as_the_same_words(awkward, ascii_only):
    def words(command):
        script = 'glmconsult() { printf "%s\\0" "$@"; }\n' + command
        return subprocess.run(["bash"], input=script.encode(), capture_output=True, check=True).stdout

    closing = render(awkward, "text", 40, ascii_only=ascii_only).partition("To repeat this analysis")[2]
    printed = re.split("\n[-•] Input", closing)[0]
    assert printed.count("\\\n") > 2
    assert words(printed.partition("\n")[2]) == words(awkward.command)
    assert "<i>$y_$</i> é\0".encode() in words(awkward.command)


def test_a_what_if_gives_its_sentences_and_notes():
    answer = WhatIf(predictions=[], meanings=["At 40 it is 2.", "At 60 it is 3."], notes=["60 is outside."])
    assert what_if_text(answer).split("\n")[1:] == [
        "• At 40 it is 2.",
        "• At 60 it is 3.",
        "",
        "60 is outside.",
        "",
    ]


def test_a_wide_table_leaves_no_narrow_column_alone():
    assert runs([13, 18, 8, 20, 8], 64) == [slice(0, 3), slice(3, 5)]
    assert runs([13, 18, 8, 20, 8], 67) == [slice(0, 5)]
