"""The report as one HTML page that needs no other file and no network."""

from markupsafe import Markup

from glmconsult.render.document.outline import METHODS, outline
from glmconsult.render.html.pages import page
from glmconsult.render.plots.drawing import Plot, size_of
from glmconsult.render.plots.files import Picture, pictures, svg_drawing
from glmconsult.report import Report

POINTS_AN_INCH = 72


def _svg(plot: Plot, picture: Picture, key: str) -> dict[str, str]:
    box = " ".join(f"{POINTS_AN_INCH * inches:g}" for inches in (0, 0, *size_of(plot)))
    return {"title": plot.title, "box": box, "drawing": Markup(svg_drawing(plot, picture, key))}


def report_html(report: Report) -> str:
    drawn = [
        (picture, [_svg(plot, picture, f"{i}.{j}") for j, plot in enumerate(picture.plots)])
        for i, picture in enumerate(pictures(report))
    ]
    opening, *sections = outline(report, to_hand_on=True)
    split = [section.title for section in sections].index(METHODS)
    parts = {"opening": opening, "results": sections[:split], "pictures": drawn, "closing": sections[split:]}
    return page("report.html", title=opening.title, **parts)
