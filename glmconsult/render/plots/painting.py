"""Marks as PNG or PDF, painted by matplotlib. The same drawing gives the same bytes."""

import io
import threading
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import matplotlib.style
from matplotlib.artist import Artist
from matplotlib.figure import Figure as Sheet
from matplotlib.lines import Line2D
from matplotlib.patches import Polygon
from matplotlib.text import Text as Lettering
from matplotlib.transforms import Affine2D

from glmconsult.render.plots.marks import FONT_SIZE, Area, Dots, Drawing, Line, Mark, Text

POINTS_AN_INCH = 72
STYLE = {"text.parse_math": False, "font.size": FONT_SIZE, "pdf.fonttype": 42, "lines.scale_dashes": False}
ALIGNMENTS = {"start": "left", "middle": "center", "end": "right"}
_one_at_a_time = threading.Lock()  # matplotlib's settings are global


def _artist(mark: Mark) -> Artist:
    match mark:
        case Line(points, color, width, dashes):
            xs, ys = zip(*points, strict=True)
            return Line2D(
                xs, ys, color=color, lw=width, ls=(0, dashes) if dashes else "-", solid_capstyle="butt"
            )
        case Area(points, color, opacity):
            return Polygon(points, color=color, alpha=opacity, lw=0)
        case Dots(points, color, radius, opacity):
            across, down = [x for x, _ in points], [y for _, y in points]
            return Line2D(across, down, color=color, alpha=opacity, ls="", marker="o", ms=2 * radius, mew=0)
        case Text((x, y), text, anchor, color, bold, upwards):
            lettering = Lettering(x, y, text, color=color, rotation=90 * upwards, rotation_mode="anchor")
            lettering.set(horizontalalignment=ALIGNMENTS[anchor], fontweight="bold" if bold else "normal")
            return lettering


def _sheet(drawing: Drawing) -> Sheet:
    sheet = Sheet((drawing.width / POINTS_AN_INCH, drawing.height / POINTS_AN_INCH))
    placing = Affine2D().scale(1 / drawing.width, -1 / drawing.height).translate(0, 1) + sheet.transFigure
    for mark in drawing.marks:
        sheet.add_artist(_artist(mark)).set(transform=placing, zorder=1)
    return sheet


@contextmanager
def _styled() -> Iterator[None]:
    # Starting from the defaults keeps a user's own matplotlibrc out of the result.
    with (
        _one_at_a_time,
        matplotlib.style.context(["default", STYLE]),
        warnings.catch_warnings(action="ignore"),
    ):
        yield


def png(drawing: Drawing, dots_an_inch: int) -> bytes:
    file = io.BytesIO()
    with _styled():
        _sheet(drawing).savefig(file, format="png", dpi=dots_an_inch)
    return file.getvalue()


def pdf(pages: Sequence[Drawing]) -> bytes:
    from matplotlib.backends.backend_pdf import PdfPages

    file = io.BytesIO()
    with _styled(), PdfPages(file, metadata={"CreationDate": None}) as book:
        for page in pages:
            book.savefig(_sheet(page))
    return file.getvalue()
