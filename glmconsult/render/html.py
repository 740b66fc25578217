"""The report as one HTML page that needs no other file and no network."""

from markupsafe import Markup

from glmconsult.render.outline import outline
from glmconsult.render.pages import page
from glmconsult.render.plots import inline_svg, pictures
from glmconsult.report import Report


def report_html(report: Report) -> str:
    drawn = [
        (picture, [Markup(inline_svg(plot, f"{i}.{j}")) for j, plot in enumerate(picture.plots)])
        for i, picture in enumerate(pictures(report))
    ]
    opening, *sections = outline(report, to_hand_on=True)
    return page("report.html", title=opening.title, opening=opening, sections=sections, pictures=drawn)
