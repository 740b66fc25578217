"""The HTML templates, with every value escaped."""

import re
from functools import cache

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from glmconsult.render.safe import printable


def _shown(value: object) -> object:
    return printable(value) if isinstance(value, str) and not isinstance(value, Markup) else value


def _flags_whole(text: str) -> Markup:
    """A browser would break --scale after a hyphen."""
    safe = str(escape(printable(text)))
    return Markup(re.sub(r"(?<= )--[a-z][a-z-]*", r'<span class="whole">\g<0></span>', safe))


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
    environment.filters["flags_whole"] = _flags_whole
    return environment


def page(template: str, **values: object) -> str:
    return _environment().get_template(template).render(values)
