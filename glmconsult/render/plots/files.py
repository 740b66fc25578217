"""A report's plots as files, or as SVG to set inside a page. The same report gives the same bytes."""

import io
import math
import re
import threading
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

import matplotlib.style
from matplotlib.backends.backend_svg import FigureCanvasSVG
from matplotlib.figure import Figure as Sheet

from glmconsult.errors import DataError
from glmconsult.render.plots.drawing import GREY, PALE, Plot, draw, label, size_of
from glmconsult.render.plots.forest import forests
from glmconsult.report import Report

STYLE = {
    "text.parse_math": False,
    "font.size": 9,
    "axes.titlesize": 9.5,
    "axes.titlelocation": "left",
    "axes.edgecolor": GREY,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "xtick.color": GREY,
    "ytick.color": GREY,
    "grid.color": PALE,
    "legend.frameon": False,
    "legend.handletextpad": 0.5,
    "legend.columnspacing": 1.2,
    "lines.linewidth": 1.8,
    "figure.constrained_layout.w_pad": 0.07,
    "savefig.dpi": 150,
    "svg.fonttype": "none",
    "svg.hashsalt": "glmconsult",
    "pdf.fonttype": 42,
}
PLOTS_A_ROW = 2
TITLE_HEIGHT = 0.4
_one_at_a_time = threading.Lock()  # matplotlib's settings are global
UNDATED = {"svg": {"Date": None}, "png": {}}


@dataclass(frozen=True)
class Picture:
    title: str
    description: str
    plots: Sequence[Plot]
    needs_caption: bool = True


def pictures(report: Report) -> list[Picture]:
    coefficients = [Picture(forest.title, forest.description, [forest], False) for forest in forests(report)]
    return [*coefficients, *(Picture(f.title, f.description, f.panels) for f in report.figures if f.panels)]


@contextmanager
def _styled() -> Iterator[None]:
    # Starting from the defaults keeps a user's own matplotlibrc out of the result.
    with (
        _one_at_a_time,
        matplotlib.style.context(["default", STYLE]),
        warnings.catch_warnings(action="ignore"),
    ):
        yield


def _sheet(shown: Sequence[Picture]) -> Sheet:
    """The pictures one under another, each with its plots in rows."""
    sizes = [max(map(size_of, picture.plots)) for picture in shown]
    rows = [math.ceil(len(picture.plots) / PLOTS_A_ROW) for picture in shown]
    heights = [TITLE_HEIGHT + height * count for (_, height), count in zip(sizes, rows, strict=True)]
    sheet = Sheet((sizes[0][0] * PLOTS_A_ROW, sum(heights)), layout="constrained")
    bands = sheet.subfigures(len(shown), squeeze=False, height_ratios=heights)
    for picture, band, count in zip(shown, bands.flat, rows, strict=True):
        band.suptitle(label(picture.title, 80), fontsize=11, fontweight="bold")
        places = band.subfigures(count, min(len(picture.plots), PLOTS_A_ROW), squeeze=False)
        for plot, place in zip(picture.plots, places.flat, strict=False):
            draw(place.add_subplot(), plot, picture.plots)
    return sheet


def plot_bytes(report: Report, extension: str) -> bytes:
    """All the plots as one PNG or SVG image, or as a PDF with a page for each picture."""
    kind, shown, file = extension.lower().removeprefix("."), pictures(report), io.BytesIO()
    if not shown:
        raise DataError("This model has nothing to plot.", "Leave --plot out, or add a predictor.")
    with _styled():
        if kind == "pdf":
            from matplotlib.backends.backend_pdf import PdfPages

            with PdfPages(file, metadata={"CreationDate": None}) as pages:
                for picture in shown:
                    pages.savefig(_sheet([picture]))
        else:
            _sheet(shown).savefig(file, format=kind, metadata=UNDATED[kind])
    return file.getvalue()


def svg_drawing(plot: Plot, picture: Picture, key: str) -> str:
    """What stands inside an <svg> element. `key` keeps its ids apart from its neighbours'."""
    file = io.StringIO()
    with _styled(), matplotlib.rc_context({"svg.hashsalt": key}):
        sheet = Sheet(size_of(plot), layout="constrained")
        draw(sheet.add_subplot(), plot, picture.plots)
        FigureCanvasSVG(sheet).print_svg(file)  # savefig would draw everything twice
    # The first <defs> holds a style, which would act on the whole page.
    drawing = file.getvalue().partition("</defs>")[2].rpartition("</svg>")[0]
    return re.sub(r"<[^>]*>\s*", _compact, drawing)


def _compact(tag: re.Match[str]) -> str:
    """Without the ids that every plot would repeat, and to a hundredth of a point."""
    text = re.sub(r'^<g id="[^"]*"', "<g", tag[0].rstrip())
    return re.sub(r"(\.[0-9]{2})[0-9]+", r"\1", text).replace(" \n", " ")
