"""Every option, declared once. Parsing, help, completion, man pages and batch plans all read this table."""

from collections.abc import Sequence
from dataclasses import dataclass

from glmconsult.models.cells import LINKS, PDFS
from glmconsult.numerals import listed
from glmconsult.render.formats import FORMATS, PLOT_EXTENSIONS
from glmconsult.spec import METHODS, STANDARD_ERRORS, Scale, Spec


@dataclass(frozen=True)
class Flag:
    name: str
    metavar: str | None  # None for a switch
    help: str
    short: str | None = None
    repeats: bool = False
    choices: Sequence[str] = ()

    @property
    def description(self) -> str:
        choices = f" One of {listed(self.choices, limit=20, last='or')}." if self.choices else ""
        return self.help + choices + (" Repeats." if self.repeats else "")


# fmt: off
SECTIONS = {
    "The question": (
        Flag("predicted", "COL", "The column to predict.", short="y"),
        Flag("predictor", "COL", "A column to predict it from.", short="x", repeats=True),
        Flag("interaction", "A:B", "Let what goes with predictor A depend on B.", repeats=True),
        Flag("formula", "FORMULA", "Such as 'y ~ a * b + log(c)', in place of -y, -x and --interaction."),
    ),
    "Columns and rows": (
        Flag("scale", "COL=SCALE", f"Overrule the guess, with {listed(Scale, last='or')}.", repeats=True),
        Flag("levels", "COL=A,B,C", "The levels in order, lowest first, quoted as in CSV.", repeats=True),
        Flag("reference", "COL=LEVEL", "The level that the others are compared with; for a dichotomous "
             "predicted column, the non-event.", repeats=True),
        Flag("merge", "COL:NEW=A,B", "Join levels A and B into one called NEW.", repeats=True),
        Flag("where", "CONDITION", "Keep only some rows, such as 'age >= 18'.", repeats=True),
        Flag("trials", "COL", "The predicted count is successes out of this many trials."),
        Flag("exposure", "COL", "The time, area or population that the count was gathered over."),
        Flag("frequency", "COL", "Each row stands for this many identical rows."),
        Flag("weights", "COL", "A survey's sampling weights."),
    ),
    "The model": (
        Flag("pdf", "PDF", "How values scatter around the mean.", choices=PDFS),
        Flag("link", "LINK", "What joins the mean to the predictors.", choices=LINKS),
        Flag("group", "COL", "Give each person, school or site an intercept from a common distribution."),
        Flag("center", "COL[=VALUE]", "Move a predictor's zero to its mean, or to VALUE.", repeats=True),
        Flag("method", "METHOD", "How to estimate; auto moves to Firth's fit under separation.",
             choices=METHODS),
        Flag("prior", "NAME=MEAN,SD", "A normal prior for one coefficient of a Bayesian fit.", repeats=True),
        Flag("seed", "N", f"The seed of a Bayesian fit's draws ({Spec.seed} unless given)."),
    ),
    "Uncertainty": (
        Flag("se", "KIND", "Standard errors; auto moves to robust ones after a failed check of the variance.",
             choices=STANDARD_ERRORS),
        Flag("cluster", "COL", "Allow for rows that are alike within each value of this column."),
        Flag("confidence", "SHARE", f"The level of the intervals ({Spec.confidence} unless given)."),
    ),
    "The report": (
        Flag("step", "COL=SIZE", "Describe a metric predictor per this many units.", repeats=True),
        Flag("pairwise", "COL", "Compare every pair of this column's levels.", repeats=True),
        Flag("null", "VALUE", "With no predictors, test the mean against this value."),
        Flag("rope", "SIZE", "Give the posterior share within this distance of zero, on the link scale."),
        Flag("brief", None, "Only the cell, the translation table and failed checks."),
        Flag("full", None, "Every table and every check."),
    ),
    "Rows to predict": (
        Flag("on", "FILE", "Append predictions to the rows of this file, as CSV."),
        Flag("at", "COL=VALUE", "Predict with a column set to this value, or to each of A,B,C.",
             repeats=True),
        Flag("residuals", None, "Append fitted values and residuals to the fitted file, as CSV."),
    ),
    "Reading the file": (
        Flag("delimiter", "CHAR", "What separates the cells, such as ';' or tab."),
        Flag("decimal", "CHAR", "The decimal mark: '.' or ','."),
        Flag("skip-rows", "N", "The number of lines above the header."),
        Flag("missing", "TEXT", "A cell that means no value, such as -99.", repeats=True),
        Flag("encoding", "NAME", "The text encoding, such as cp1252 (UTF-8 unless given)."),
        Flag("sheet", "NAME", "The sheet of a workbook."),
        Flag("date-order", "ORDER", "The order of day, month and year in dates, such as dmy or mdy."),
    ),
    "Output": (
        Flag("format", "FORMAT", "How to write the result.", choices=tuple(FORMATS)),
        Flag("output", "FILE", "Write to this file, whose extension implies the format.", short="o"),
        Flag("plot", "FILE", f"Also save the plots, as {listed(PLOT_EXTENSIONS, last='or')}."),
        Flag("strict", None, "Exit with status 3 when a check warns."),
    ),
}
# fmt: on
FLAGS = {flag.name: flag for flags in SECTIONS.values() for flag in flags}


def names_in(*sections: str) -> tuple[str, ...]:
    return tuple(flag.name for section in sections for flag in SECTIONS[section])


READING = names_in("Reading the file")
MODEL = names_in("The question", "Columns and rows", "The model", "Uncertainty")
ANALYSIS = (*MODEL, *names_in("The report"), *READING)
