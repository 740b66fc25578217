"""Pages that need no other file and no network, from templates that escape every value."""

import re
from functools import cache

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from glmconsult.render.document.blocks import Picture
from glmconsult.render.document.outline import page_outline
from glmconsult.render.formats import Origin
from glmconsult.render.plots.files import SHEET_WIDTH, drawings, natural_width
from glmconsult.render.plots.svg import svg
from glmconsult.render.safe import printable
from glmconsult.report import Report


def _shown(value: object) -> object:
    return printable(value) if isinstance(value, str) and not isinstance(value, Markup) else value


def _flags_whole(text: str) -> Markup:
    """A browser would break --scale after a hyphen."""
    safe = str(escape(printable(text)))
    return Markup(re.sub(r"(?<= )--[a-z][a-z-]*", r'<span class="whole">\g<0></span>', safe))


def _drawn(picture: Picture) -> list[Markup]:
    return [Markup(svg(drawing)) for drawing in drawings(picture, natural_width(picture, SHEET_WIDTH))]


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("glmconsult.render.html"),
        autoescape=True,
        finalize=_shown,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters |= {"flags_whole": _flags_whole, "drawn": _drawn}
    return environment


def page(template: str, **values: object) -> str:
    return _environment().get_template(template).render(values)


def report_html(report: Report, origin: Origin | None) -> str:
    opening, *sections = page_outline(report, origin)
    return page("report.html", title=opening.title, opening=opening, sections=sections, origin=origin)
