import re
from dataclasses import replace
from xml.etree import ElementTree

import pytest
from matplotlib.figure import Figure

from glmconsult.errors import DataError
from glmconsult.render.plots.drawing import draw
from glmconsult.render.plots.files import pictures, plot_bytes
from glmconsult.render.plots.forest import forests


def drawn(plot, neighbours=()):
    axes = Figure(layout="constrained").add_subplot()
    draw(axes, plot, neighbours)
    return axes


def words_of(svg):
    return " ".join(" ".join(ElementTree.fromstring(svg).itertext()).split())


def test_each_scale_draws_all_its_pictures(report):
    words = words_of(plot_bytes(report, ".svg"))
    assert len(pictures(report)) >= 4
    assert [picture.title for picture in pictures(report) if picture.title not in words] == []


@pytest.mark.parametrize(
    ("extension", "start"), [(".png", b"\x89PNG"), (".svg", b"<?xml"), (".pdf", b"%PDF")]
)
def test_each_kind_of_file_is_undated_and_repeats(worked, extension, start):
    report = replace(worked, figures=worked.figures[:1])
    content = plot_bytes(report, extension)
    assert content.startswith(start)
    assert not re.search(b"CreationDate|dc:date", content)
    assert content == plot_bytes(report, extension)


def test_ratios_stand_on_a_log_axis_without_the_intercept(worked):
    (forest,) = forests(worked)
    axes = drawn(forest)
    null, estimates = axes.lines
    assert axes.get_xscale() == "log"
    assert list(null.get_xdata()) == [1, 1]
    assert list(estimates.get_xdata()) == pytest.approx([2.25, 27 / 7])


def test_a_category_keeps_its_colour_where_the_reference_is_left_out(fitted):
    panels = fitted("sample:commute -y mode -x distance_km").figures[0].panels
    legends = [drawn(panel, panels).figure.legends[0] for panel in panels]
    link, response = (
        {
            text.get_text(): line.get_color()
            for text, line in zip(each.texts, each.legend_handles, strict=True)
        }
        for each in legends
    )
    assert len(set(response.values())) == 3
    assert link == {name: response[name] for name in ("bus", "car")}


def test_dollars_and_missing_glyphs_raise_nothing(awkward, recwarn):
    assert "<i>$y_$</i> é" in words_of(plot_bytes(awkward, ".svg"))
    assert plot_bytes(awkward, ".png").startswith(b"\x89PNG")
    assert not recwarn.list


def test_nothing_to_plot_is_said_plainly(worked):
    with pytest.raises(DataError, match="nothing to plot"):
        plot_bytes(replace(worked, coefficients=worked.coefficients[:1], figures=()), ".png")
