"""A report's pictures at a given width, and as files."""

import math
from dataclasses import replace

from glmconsult.errors import DataError, UsageError, suggest
from glmconsult.figure import Panel
from glmconsult.render.document.blocks import Forest, Picture
from glmconsult.render.document.pictures import main_picture, pictures
from glmconsult.render.plots.forest import drawn_forest
from glmconsult.render.plots.marks import (
    BOLD_ROOM,
    GUTTER,
    LEADING,
    Drawing,
    Text,
    arranged,
    lettered,
    wrapped,
)
from glmconsult.render.plots.panel import drawn_panel
from glmconsult.render.plots.svg import svg
from glmconsult.report import Report

POINTS_A_MM = 72 / 25.4
JOURNAL_COLUMN = 85  # mm
SHEET_WIDTH, FOREST_WIDTH, PANEL_WIDTH = 640, 420, 340
NARROWEST_PANEL, NARROWEST_SMALL = 200, 112
MARGIN = 2
PRINT_DOTS, SCREEN_DOTS = 300, 150  # an inch


def drawings(picture: Picture, width: float) -> list[Drawing]:
    """Its plots, sized to fill rows of this width. More than two panels are small ones."""
    panels = [plot for plot in picture.plots if isinstance(plot, Panel)]
    if not panels:
        own = width if len(picture.plots) == 1 or width < 1.5 * FOREST_WIDTH else (width - GUTTER) / 2
        return [drawn_forest(plot, own) for plot in picture.plots if isinstance(plot, Forest)]
    # Names down the side of a panel need more room.
    narrowest = NARROWEST_PANEL if len(panels) <= 2 or panels[0].x_levels else NARROWEST_SMALL
    across = max(min(len(panels), width // narrowest, 2 if len(panels) == 4 else 3), 1)
    # A lone panel's title would only repeat the picture's.
    titled = panels if len(panels) > 1 else [replace(panels[0], title="")]
    return [drawn_panel(panel, panels, (width + GUTTER) / across - GUTTER) for panel in titled]


def natural_width(picture: Picture, room: float) -> float:
    lone = FOREST_WIDTH if isinstance(picture.plots[0], Forest) else PANEL_WIDTH
    return room if len(picture.plots) > 1 else min(lone, room)


def whole(picture: Picture, width: float) -> Drawing:
    """All its plots as one drawing."""
    return arranged(drawings(picture, width - 2 * MARGIN), width - 2 * MARGIN, MARGIN)


def _page(picture: Picture) -> Drawing:
    lines = wrapped(picture.title, BOLD_ROOM * SHEET_WIDTH)
    title = Drawing(SHEET_WIDTH, LEADING * len(lines), lettered(Text((0, LEADING), "", bold=True), lines))
    return arranged([title, whole(picture, natural_width(picture, SHEET_WIDTH))], SHEET_WIDTH, GUTTER)


def _chosen(report: Report, name: str) -> Picture:
    named = {picture.name: picture for picture in pictures(report)}
    if name not in named and (main := main_picture(report)):
        named["main"] = main
    # The parts of an interaction may come in any order.
    name = next((own for own in named if sorted(own.split(":")) == sorted(name.split(":"))), name)
    if name not in named:
        raise UsageError(f"This report has no figure {name!r}.", suggest(name, named))
    return named[name]


def plot_bytes(
    report: Report, extension: str, figure: str | None = None, width_mm: float | None = None
) -> bytes:
    """One figure at a journal's size; or else all of them, as one image or as the pages of a PDF."""
    if not (shown := pictures(report)):
        raise DataError("This model has nothing to plot.", "Leave --plot out, or add a predictor.")
    if is_chosen := bool(figure or width_mm):
        chosen = _chosen(report, figure or "main")
        columns = min(len(chosen.plots), 2)
        image = whole(chosen, (width_mm or columns * JOURNAL_COLUMN) * POINTS_A_MM)
        pages = [image]
    else:
        pages = list(map(_page, shown))
        # In columns, so that the image is no strip.
        across = max(round(math.sqrt(sum(page.height for page in pages) / SHEET_WIDTH / 1.5)), 1)
        image = arranged(pages, across * (pages[0].width + GUTTER) - GUTTER)
    if (kind := extension.lower()) == ".svg":
        return f'<?xml version="1.0" encoding="utf-8"?>\n{svg(image)}\n'.encode()
    from glmconsult.render.plots.painting import pdf, png

    return pdf(pages) if kind == ".pdf" else png(image, PRINT_DOTS if is_chosen else SCREEN_DOTS)
