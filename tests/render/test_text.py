import re
import shutil
import subprocess
from dataclasses import replace

import pytest
from rich.cells import cell_len
from tables import simulated

from glmconsult import consult
from glmconsult.numerals import interval, parts
from glmconsult.render.formats import render
from glmconsult.render.text.report import what_if_text
from glmconsult.render.text.screen import Screen
from glmconsult.report import WhatIf


def titles(text):
    return re.findall(r"^── (.*?) ─", text, re.MULTILINE)


@pytest.mark.parametrize("width", [50, 67, 68, 80, 140])
def test_lines_fit_the_width_and_no_number_is_cut(report, width):
    text = render(replace(report, detail="full"), "text", width)
    assert max(map(cell_len, text.splitlines())) <= width
    for coefficient in report.coefficients:
        assert interval(coefficient.link_scale) in text
        assert interval(coefficient.response_scale) in text
    for estimate in [*report.levels, *report.pairwise, *(effect.per_step for effect in report.effects)]:
        _, low, high = parts(estimate)
        assert f"[{low}, {high}]" in text


def test_the_worked_example_shows_both_scales_side_by_side(worked):
    text = render(worked, "text", 80)
    assert re.search(r"\+0\.811 \[-0\.454, 2\.08\] .* odds ratio 2\.25 \[0\.635, 7\.97\]", text)
    assert re.findall(r"group: [ABC] .* (\d+%) \[", text) == ["40%", "60%", "72%"]


def test_a_narrow_terminal_stacks_the_scales_and_keeps_every_sentence(report):
    words = " ".join(render(report, "text", 50).split())
    for coefficient in report.coefficients:
        assert f"{coefficient.link_scale.meaning} Response scale" in words
        assert coefficient.response_scale.meaning in words


def test_only_an_interval_that_spans_the_null_touches_its_mark(worked):
    lines = render(worked, "text", 80).splitlines()
    unclear, clear = (next(line for line in lines if line.startswith(f"group[{name}]")) for name in "BC")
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


def test_brief_and_full(fitted):
    line = "sample:absences -y absences -x shift"
    brief, usual, full = (render(fitted(line + flag), "text") for flag in (" --brief", "", " --full"))
    assert titles(brief) == ["The model", "What the coefficients mean", "Checks", "To repeat this analysis"]
    assert "Repaired:" in brief.partition("── ")[0]
    assert {"Levels", "Tests and fit"} <= set(titles(usual))
    assert set(titles(full)) - set(titles(usual)) == {"Methods", "Provenance"}
    assert "Passed:" in full
    assert "Passed:" not in usual


def test_checks_that_advise_one_command_give_it_once(worked):
    warning = replace(worked.checks[0], status="warning", command="glmconsult fit other.csv")
    text = render(replace(worked, checks=[warning, warning]), "text")
    checks = text.partition("── Checks")[2]
    assert (checks.count("Warning:"), text.count("other.csv")) == (2, 1)


def test_a_long_factor_is_cut_openly_and_hides_no_other_predictor(fitted, tmp_path):
    rows = "".join(f"{i * 7 % 13}.5,site{i % 40:02},{i * 5 % 17}.5\n" for i in range(200))
    (tmp_path / "sites.csv").write_text(f"y,site,dose\n{rows}")
    report = fitted(f"{(tmp_path / 'sites.csv').as_posix()} -y y -x site -x dose")
    usual, full = render(report, "text"), render(replace(report, detail="full"), "text")
    assert usual.count("\nsite[") == 12
    assert "Not shown: 27 more for site." in usual
    assert "\ndose " in usual
    assert full.count("\nsite[") == 39


def test_a_coefficient_without_an_estimate_shows_no_number(fitted, tmp_path):
    (tmp_path / "zeros.csv").write_text("y,g\n" + "3,a\n5,a\n4,a\n0,b\n0,b\n0,b\n")
    report = fitted(f"{(tmp_path / 'zeros.csv').as_posix()} -y y -x g --scale y=count --method ml")
    assert re.search(r"\ng\[b\]\n  no finite estimate +–\n", render(report, "text"))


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

    printed = render(awkward, "text", 40, ascii_only=ascii_only).partition("To repeat this analysis")[2]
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


def test_tests_that_repeat_the_coefficients_are_kept_for_the_full_report():
    shown = {
        detail: render(consult(simulated(), formula="amount ~ x + z", detail=detail), "text")
        for detail in ("normal", "full")
    }
    assert ["(type II)" in text for text in shown.values()] == [False, True]
    assert "all predictors" in shown["normal"]
