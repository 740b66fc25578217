import io
import math
import re
from dataclasses import replace
from itertools import combinations, pairwise
from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from matplotlib.image import imread
from tables import simulated

from glmconsult import consult
from glmconsult.errors import DataError, UsageError
from glmconsult.render.document.pictures import main_picture, pictures
from glmconsult.render.formats import render
from glmconsult.render.plots.axis import Axis
from glmconsult.render.plots.files import drawings, plot_bytes
from glmconsult.render.plots.marks import FONT_SIZE, Dots, Line, Text, text_width

CROWDS = {
    "seven by seven": "-y party --focus region",
    "eleven curves": "-y score --focus age --scale score=ordinal",
    "thirty levels": "-y income --focus county",
    "seven lines": "--formula 'income ~ age * region'",
}


def words_of(svg):
    return " ".join(" ".join(ElementTree.fromstring(svg).itertext()).split())


def named(report, name):
    return next(picture for picture in pictures(report) if picture.name == name)


def box(text):
    (x, y), length = text.at, text_width(text.text)
    before = {"start": 0, "middle": length / 2, "end": length}[text.anchor]
    if text.upwards:
        return x - 0.8 * FONT_SIZE, y + before - length, x, y + before
    return x - before, y - 0.8 * FONT_SIZE, x - before + length, y


def overlap(one, other):
    return one[0] < other[2] and other[0] < one[2] and one[1] < other[3] and other[1] < one[3]


def faults(drawing):
    """Texts that leave the drawing, or that another text or a line runs through."""
    texts = [mark for mark in drawing.marks if isinstance(mark, Text) and mark.text]
    lines = [mark.points for mark in drawing.marks if isinstance(mark, Line) and len(mark.points) == 2]
    spans = [(min(a[0], b[0]), min(a[1], b[1]), max(a[0], b[0]), max(a[1], b[1])) for a, b in lines]
    return [
        *(text.text for text in texts if box(text)[0] < -1 or box(text)[2] > drawing.width + 1),
        *((a.text, b.text) for a, b in combinations(texts, 2) if overlap(box(a), box(b))),
        *(text.text for text in texts for span in spans if overlap(box(text), span)),
    ]


def test_each_scale_draws_all_its_pictures(report):
    words = words_of(plot_bytes(report, ".svg"))
    assert len(pictures(report)) >= 4
    assert [picture.title for picture in pictures(report) if picture.title not in words] == []


@pytest.mark.parametrize("width", [237, 640])
def test_nothing_runs_through_a_text(report, width):
    assert [
        fault for each in pictures(report) for plot in drawings(each, width) for fault in faults(plot)
    ] == []


@pytest.mark.parametrize("crowd", CROWDS)
def test_a_crowd_is_parted_until_it_can_be_read(crowded, crowd):
    picture = main_picture(crowded(CROWDS[crowd]))
    plots = drawings(picture, 478)
    assert [fault for plot in plots for fault in faults(plot)] == []
    assert len(plots) == {"eleven curves": 11, "thirty levels": 1}.get(crowd, 7)
    assert len({tuple(panel.y_covers) for panel in picture.plots}) == 1
    for panel, plot in zip(picture.plots, plots, strict=True):
        words = " ".join(mark.text for mark in plot.marks if isinstance(mark, Text))
        assert [level for level in panel.x_levels or () if level not in words] == []


@pytest.mark.parametrize(
    ("extension", "start"), [(".png", b"\x89PNG"), (".svg", b"<?xml"), (".pdf", b"%PDF")]
)
def test_each_kind_of_file_is_undated_and_repeats(worked, extension, start):
    content = plot_bytes(worked, extension, "main")
    assert content.startswith(start)
    assert not re.search(b"CreationDate|dc:date", content)
    assert content == plot_bytes(worked, extension, "main")


@pytest.mark.parametrize(
    ("figure", "width", "millimetres"), [("main", None, 85), ("group", None, 170), (None, 120, 120)]
)
def test_one_figure_has_a_journals_width_at_300_dpi(worked, figure, width, millimetres):
    height, dots, _ = imread(io.BytesIO(plot_bytes(worked, ".png", figure, width))).shape
    assert dots == pytest.approx(millimetres / 25.4 * 300, abs=1)
    assert height < dots


def test_the_main_figure_is_the_focus_on_the_response_scale(trial, fitted):
    (panel,) = main_picture(trial).plots
    assert (panel.x_label, panel.shares) == ("treatment", True)
    assert main_picture(fitted("sample:recovery -y recovered -x treatment -x age")).name == "coefficients"


def test_a_wrong_name_is_told_the_right_ones(worked):
    with pytest.raises(UsageError, match=r"'coefficients', 'group', 'residuals', 'main'"):
        plot_bytes(worked, ".png", "x")


def test_ratios_stand_on_a_log_axis_without_the_intercept(worked):
    (forest,) = drawings(named(worked, "coefficients"), 400)
    null = next(mark.points[0][0] for mark in forest.marks if isinstance(mark, Line))
    second, third = (mark.points[0][0] - null for mark in forest.marks if isinstance(mark, Dots))
    assert third / second == pytest.approx(math.log(27 / 7) / math.log(2.25))


def test_a_category_keeps_its_colour_and_the_reference_is_named(fitted):
    report = fitted("sample:commute -y mode -x distance_km")
    link, response = (
        {
            text.text: key.color
            for key, text in pairwise(plot.marks)
            if getattr(text, "text", "") in ("bike", "bus", "car")
        }
        for plot in drawings(named(report, "distance_km"), 640)
    )
    assert len(set(response.values())) == 3
    assert link == {name: response[name] for name in ("bus", "car")}
    assert "log-odds against bike" in words_of(plot_bytes(report, ".svg", "distance_km"))
    assert "bus against bike" in words_of(plot_bytes(report, ".svg", "coefficients"))


def test_a_caption_gives_a_curves_peak_at_the_precision_of_its_ends(crowded):
    caption = named(crowded("--formula 'event ~ age + age^2'"), "age").caption
    (values,) = re.findall(
        r"from (\d+\.\d)% at .* to (\d+\.\d)% at the highest, with a peak of (\d+\.\d)% between", caption
    )
    # The log-odds were drawn as -3 at the ends and 1 in the middle.
    assert list(map(float, values)) == pytest.approx([5, 5, 73], abs=4)


def test_a_curves_peak_is_marked_with_its_interval(crowded):
    (panel,) = main_picture(crowded("-y event --focus age --curve age")).plots
    (turn,) = panel.turns
    assert 45 < turn.low < 50 < turn.high < 55


def test_rows_sampled_by_their_outcome_are_drawn_as_odds_ratios(fitted):
    (panel,) = main_picture(fitted("sample:recovery -y recovered --focus treatment --case-control")).plots
    ratios = dict(zip(panel.x_levels, panel.series[0].y, strict=True))
    assert (panel.shares, panel.is_ratio) == (False, True)
    assert ratios["placebo"] == 1 < ratios["drug"]


def test_simple_effects_are_the_main_figure_of_a_focus_in_an_interaction(fitted):
    report = fitted("sample:recovery --formula 'recovered ~ treatment * smoker' --focus treatment")
    words = words_of(plot_bytes(report, ".svg", "main", 170))
    assert re.match(
        r"treatment: drug against placebo, by smoker \(interaction p = .*\) no \(n = \d+\)", words
    )
    assert "Odds ratio" in words


def test_an_interaction_is_named_in_either_order(fitted):
    report = fitted("sample:recovery --formula 'recovered ~ treatment * smoker'")
    one, other = (
        words_of(plot_bytes(report, ".svg", name)) for name in ("treatment:smoker", "smoker:treatment")
    )
    assert one == other


def test_what_is_not_drawn_is_named():
    table = simulated().assign(site=lambda rows: [f"s{row % 61}" for row in rows.index])
    report = consult(table, formula="amount ~ x + site", figures=True)
    assert "Not drawn: site." in render(report, "html")


@settings(derandomize=True, deadline=None, max_examples=200)
@given(st.lists(st.floats(), max_size=4), st.booleans())
def test_an_axis_takes_any_values_and_keeps_its_ticks_apart(values, is_log):
    ticks = Axis.around(values, is_log).ticks(200, across=True)
    assert all(0 <= along <= 200 for along, _ in ticks)
    assert all(b - a > (text_width(one) + text_width(other)) / 2 for (a, one), (b, other) in pairwise(ticks))
    assert len({label for _, label in ticks}) == len(ticks)


def test_dollars_and_missing_glyphs_raise_nothing(awkward, recwarn):
    assert "<i>$y_$</i> é" in words_of(plot_bytes(awkward, ".svg"))
    assert plot_bytes(awkward, ".png").startswith(b"\x89PNG")
    assert not recwarn.list


def test_nothing_to_plot_is_said_plainly(worked):
    with pytest.raises(DataError, match="nothing to plot"):
        plot_bytes(replace(worked, coefficients=worked.coefficients[:1], figures=()), ".png")


def test_with_no_predictors_the_main_figure_is_the_mean_or_each_share():
    frame = simulated(90)
    (panel,) = main_picture(consult(frame, predicted="amount", figures=True)).plots
    data, mean = panel.series
    assert data.y == pytest.approx(list(frame.amount))
    assert (mean.y[0], mean.high[0]) == pytest.approx(
        frame.amount.mean() + np.array([0, 1.98698]) * frame.amount.sem(), rel=1e-4
    )
    (panel,) = main_picture(consult(frame, predicted="choice", figures=True)).plots
    shares = dict(zip(panel.x_levels, panel.series[0].y, strict=True))
    assert shares == pytest.approx(frame.choice.value_counts(normalize=True).to_dict())
