"""Every option by its name: those that Spec and Reading declare, and those of the commands alone."""

from dataclasses import replace

from glmconsult.models.cells import LINKS, PDFS
from glmconsult.numerals import listed
from glmconsult.render.formats import FORMATS, PLOT_EXTENSIONS
from glmconsult.spec import OUTPUT, PREDICT, REPORT, Option, Reading, Section, Spec, declared

OF_COMMANDS = (
    Option(REPORT, "brief", "", "Only the cell, the translation table and failed checks."),
    Option(REPORT, "full", "", "Every table, every sentence and every check."),
    Option(PREDICT, "on", "FILE", "Append predictions to the rows of this file, as CSV."),
    Option(PREDICT, "at", "COL=VALUE", "Predict at this value, or at each of A,B,C.", repeats=True),
    Option(PREDICT, "residuals", "", "Append fitted values and residuals to the fitted file, as CSV."),
    Option(OUTPUT, "format", "FORMAT", "How to write the result.", choices=tuple(FORMATS)),
    Option(OUTPUT, "output", "FILE", "Write to this file, whose extension implies the format.", short="o"),
    Option(OUTPUT, "plot", "FILE", f"Also save the plots, as {listed(PLOT_EXTENSIONS, last='or')}."),
    Option(OUTPUT, "figure", "NAME",
        "Save one figure, at a journal's size: main, coefficients, a predictor, ..."),
    Option(OUTPUT, "figure-width", "MM",
        "That figure's width in millimetres (85 a column of panels unless given)."),
    Option(OUTPUT, "strict", "", "Exit with status 3 when a check warns."),
)  # fmt: skip
FLAGS = {flag.name: flag for flag in (*declared(Reading).values(), *declared(Spec).values(), *OF_COMMANDS)}
# The table of cells knows these, and Spec lies above it.
FLAGS |= {name: replace(FLAGS[name], choices=choices) for name, choices in (("pdf", PDFS), ("link", LINKS))}


def names_in(*sections: Section) -> tuple[str, ...]:
    return tuple(name for section in sections for name, flag in FLAGS.items() if flag.section is section)


def description(flag: Option) -> str:
    choices = f" One of {listed(flag.choices, limit=20, last='or')}." if flag.choices else ""
    return flag.help + choices + (" Repeats." if flag.repeats else "")


READING = names_in(Section.READING)
MODEL = names_in(Section.QUESTION, Section.ROWS, Section.DESIGN, Section.MODEL, Section.UNCERTAINTY)
FIT = (*MODEL, *names_in(REPORT), *READING, *names_in(OUTPUT))
