"""`glmconsult compare`"""

from typing import Annotated, Any

import typer

from glmconsult.cli.destination import Destination
from glmconsult.cli.options import File, Options, takes
from glmconsult.cli.options.flags import MODEL, READING, names_in
from glmconsult.cli.sources import load
from glmconsult.cli.spinner import spinner
from glmconsult.errors import UsageError
from glmconsult.spec import Section

Formulas = typer.Argument(metavar="FORMULA...", help="Two or more, each in quotes, such as 'y ~ a + b'.")
SHARED = [name for name in MODEL if name not in names_in(Section.QUESTION)]


@takes(*SHARED, *READING, "format", "output", formats=("text", "json"))
def compare(source: File, formulas: Annotated[list[str], Formulas], **given: Any) -> None:
    """Compare formulas on the same rows, by AIC, BIC and a test where they nest.

    Rows that any formula cannot use are dropped for all of them. The options apply to every formula.

    Examples:
      glmconsult compare sample:houses 'price ~ area_m2' 'price ~ area_m2 + garden'
    """
    if len(formulas) < 2 or not all("~" in formula for formula in formulas):
        raise UsageError(
            "compare needs a file and two or more formulas.",
            "Put quotes around each, as in: glmconsult compare FILE 'y ~ a' 'y ~ a + b'",
        )
    options = Options({**given, "formula": formulas[:1]}).checked()
    destination = Destination.of(options, [source], ("text", "json"))
    with spinner():
        table, spec = load(source, options, formulas)
        from glmconsult.compare import compare as compare_formulas
        from glmconsult.render.text.report import comparison_text

        comparison = compare_formulas(table, spec, list(formulas))
    destination.answer(comparison, comparison_text)
