"""What is asked. The wizard, the flags, a batch plan and the Python API all end in a Spec.

Each field declares its option. Parsing, help, man pages, plan keys and the repeat command follow from that.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from enum import StrEnum
from typing import Any, Literal

from glmconsult.combinations import refusal
from glmconsult.errors import UsageError, suggest


class Scale(StrEnum):
    METRIC = "metric"
    DICHOTOMOUS = "dichotomous"
    NOMINAL = "nominal"
    ORDINAL = "ordinal"
    COUNT = "count"

    @property
    def has_levels(self) -> bool:
        return self not in (Scale.METRIC, Scale.COUNT)

    @property
    def example(self) -> str:
        return {
            Scale.METRIC: "a measured amount, such as weight, price or age",
            Scale.DICHOTOMOUS: "one of two answers, such as yes or no",
            Scale.NOMINAL: "categories with no order, such as bus, bike or train",
            Scale.ORDINAL: "categories in order, such as poor, fair, good",
            Scale.COUNT: "how many times, such as 0, 1 or 2 visits",
        }[self]


def one_of(option: str, value: str, choices: Sequence[str]) -> str:
    if value not in choices:
        raise UsageError(f"{option} cannot be {value!r}.", suggest(value, map(str, choices)))
    return value


def scale_named(name: str) -> Scale:
    return Scale(one_of("A scale", name.strip().lower(), list(Scale)))


class Section(StrEnum):
    QUESTION = "The question"
    ROWS = "Columns and rows"
    DESIGN = "How the rows were gathered"
    MODEL = "The model"
    UNCERTAINTY = "Uncertainty"
    REPORT = "The report"
    PREDICT = "Rows to predict"
    READING = "Reading the file"
    OUTPUT = "Output"


@dataclass(frozen=True)
class Option:
    """The form is both what help shows and what is parsed: COL is a column, N a whole number, and so on."""

    section: Section
    name: str
    form: str  # empty for a switch
    help: str
    short: str = ""
    repeats: bool = False
    choices: Sequence[str] = ()
    is_keyed: bool = False  # its field maps the first part of each value to the rest
    is_role: bool = False  # it names a column that is neither predicted nor a predictor

    def field(self, default: object = None) -> Any:
        if self.is_keyed:
            return field(default_factory=dict, metadata={Option: self})
        return field(default=() if self.repeats else default if self.form else False, metadata={Option: self})

    def settled(self, value: Any) -> Any:
        """A caller in Python may give one value for a list, any sequence, and a number for a level."""
        if self.form in ("COL=A,B,C", "COL=LEVEL", "COL:NEW=A,B"):
            return {name: _as_levels(each, is_list="," in self.form) for name, each in value.items()}
        if self.form == "A:B":
            return tuple(tuple(each.split(":") if isinstance(each, str) else each) for each in several(value))
        return as_texts(value) if self.repeats and not self.is_keyed else value

    @property
    def names_columns(self) -> bool:
        return self.form in ("COL", "A:B") or (self.is_keyed and self.form.startswith("COL"))


def several(value: Any) -> Iterable[Any]:
    return value if isinstance(value, Iterable) and not isinstance(value, str) else [value]


def as_texts(value: Any) -> tuple[str, ...]:
    return tuple(map(str, several(value)))


def _as_levels(value: Any, is_list: bool) -> Any:
    if isinstance(value, Mapping):
        return {str(new): as_texts(olds) for new, olds in value.items()}
    return as_texts(value) if is_list else str(value)


def _settle(record: "Reading | Spec") -> None:
    for name, option in declared(type(record)).items():
        if (value := getattr(record, name)) is not None:
            object.__setattr__(record, name, option.settled(value))
            if option.choices:
                one_of(f"--{option.name}", value, option.choices)


def _one(section: Section, name: str, form: str, help: str, default: object = None, **more: Any) -> Any:
    return Option(section, name, form, help, **more).field(default)


def _many(section: Section, name: str, form: str, help: str, **more: Any) -> Any:
    return _one(section, name, form, help, repeats=True, **more)


def _keyed(section: Section, name: str, form: str, help: str) -> Any:
    return _many(section, name, form, help, is_keyed=True)


def _role(name: str, help: str) -> Any:
    return _one(DESIGN, name, "COL", help, is_role=True)


QUESTION, ROWS, DESIGN, MODEL, UNCERTAINTY, REPORT, PREDICT, READING, OUTPUT = Section
Detail = Literal["brief", "normal", "full"]


# fmt: off
@dataclass(frozen=True)
class Reading:
    """How to read a file. What is left as None is worked out from the file, or asked for."""

    delimiter: str | None = _one(READING, "delimiter", "CHAR", "What separates cells, such as ';' or tab.")
    decimal: str | None = _one(READING, "decimal", "CHAR", "The decimal mark: '.' or ','.")
    skip_rows: int | None = _one(READING, "skip-rows", "N", "The number of lines above the header.")
    missing: tuple[str, ...] = _many(READING, "missing", "[COL=]TEXT",
        "A cell that means no value, such as -99, in every column or in one.")
    encoding: str | None = _one(READING, "encoding", "NAME",
        "The text encoding, such as cp1252 (UTF-8 unless given).")
    sheet: str | None = _one(READING, "sheet", "NAME", "The sheet of a workbook.")
    date_order: str | None = _one(READING, "date-order", "ORDER",
        "The order of day, month and year in dates, such as dmy or mdy.")
    fill_down: tuple[str, ...] = _many(READING, "fill-down", "COL",
        "A blank in this column repeats the value above it.")
    literal: bool = _one(READING, "literal", "",
        "Take every cell as written: drop no row, merge no spellings and question no code.")
    first_year: int | None = _one(READING, "first-year", "N",
        "The earliest year that two digits stand for, such as 1930.")
    # fmt: on

    def __post_init__(self) -> None:
        _settle(self)


def declared(record: "type[Reading | Spec]") -> dict[str, Option]:
    """The option behind each field that has one."""
    return {each.name: each.metadata[Option] for each in fields(record) if each.metadata}


# fmt: off
@dataclass(frozen=True)
class Spec:
    """One analysis."""

    predicted: str | None = _one(QUESTION, "predicted", "COL", "The column to predict.", short="y")
    predictors: Sequence[str] = _many(QUESTION, "predictor", "COL", "A column to predict it from.", short="x")
    interactions: Sequence[Sequence[str]] = _many(QUESTION, "interaction", "A:B",
        "Let what goes with predictor A depend on B.")
    formula: str | None = _one(QUESTION, "formula", "FORMULA",
        "Such as 'y ~ a * b + log(c) + (1 | g)', in place of -y, -x and --interaction.")
    focus: Sequence[str] = _many(QUESTION, "focus", "COL",
        "The predictor that the question is about; the others are adjusted for. It implies -x.")
    curve: Sequence[str] = _many(QUESTION, "curve", "COL", "Let this predictor's relation bend, by a spline.")

    trials: str | None = _role("trials", "The predicted count is successes out of this many trials.")
    exposure: str | None = _role("exposure", "The time, area or population that the count was gathered over.")
    frequency: str | None = _role("frequency", "Each row stands for this many identical rows.")
    weights: str | None = _role("weights", "A survey's sampling weights.")
    strata: str | None = _role("strata", "A survey's strata. Its sampling units are the --cluster.")
    cluster: str | None = _role("cluster", "Allow for rows that are alike within each value of this column.")
    group: Sequence[str] = _many(DESIGN, "group", "COL[/COL]",
        "Give each person, school or site an intercept from a common distribution; site/plot nests plots in "
        "sites.")
    slope: Sequence[str] = _many(DESIGN, "slope", "X:GROUP", "Give each group its own slope for predictor X.")
    case_control: bool = _one(DESIGN, "case-control", "",
        "Rows were sampled by their outcome, so only odds ratios mean anything.")
    matched: str | None = _role("matched", "The matched sets of cases and controls, for conditional logistic "
        "regression.")

    pdf: str | None = _one(MODEL, "pdf", "PDF", "How values scatter around the mean.")
    link: str | None = _one(MODEL, "link", "LINK", "What joins the mean to the predictors.")
    zeros: str | None = _one(MODEL, "zeros", "KIND", "Add a second part to the model, for the zeros.",
        choices=("hurdle", "inflated"))
    centers: Mapping[str, float | None] = _keyed(MODEL, "center", "COL[=VALUE]",
        "Move a predictor's zero to its mean, or to VALUE.")
    method: str = _one(MODEL, "method", "METHOD",
        "How to estimate; auto moves to a penalised fit under separation.", "auto",
        choices=("auto", "ml", "firth", "bayes"))
    priors: Mapping[str, tuple[float, float]] = _keyed(MODEL, "prior", "NAME=MEAN,SD",
        "A normal prior for one coefficient of a Bayesian fit.")
    impute: int | None = _one(MODEL, "impute", "N", "Fill in missing values N times, and pool the N fits.")
    seed: int = _one(MODEL, "seed", "N", "The seed of a Bayesian fit or of imputation (1 unless given).", 1)
    as_asked: bool = _one(MODEL, "as-asked", "", "Make no repair, whatever the checks find.")

    se: str = _one(UNCERTAINTY, "se", "KIND",
        "Standard errors; auto moves to robust ones after a failed check of the variance.", "auto",
        choices=("auto", "model", "robust"))
    confidence: float = _one(UNCERTAINTY, "confidence", "SHARE",
        "The level of the intervals (0.95 unless given).", 0.95)

    where: Sequence[str] = _many(ROWS, "where", "CONDITION", "Keep only some rows, such as 'age >= 18'.")
    merges: Mapping[str, Mapping[str, Sequence[str]]] = _keyed(ROWS, "merge", "COL:NEW=A,B",
        "Join levels A and B into one called NEW, or recode a number, as in nights:0=88.")
    compute: Sequence[str] = _many(ROWS, "compute", "'NAME = EXPR'",
        "Make a column, such as 'change = post - pre' or 'score = mean(q1, q2, 6 - q3)'.")
    stack: Sequence[str] = _many(ROWS, "stack", "NAME=COL,COL",
        "Give each of these columns its own rows: NAME holds the values, occasion the column that each came "
        "from, and row the row.")
    scales: Mapping[str, str] = _keyed(ROWS, "scale", "COL=SCALE",
        "Overrule the guess, with metric, dichotomous, nominal, ordinal or count.")
    levels: Mapping[str, Sequence[str]] = _keyed(ROWS, "levels", "COL=A,B,C",
        "The levels in order, lowest first, quoted as in CSV.")
    references: Mapping[str, str] = _keyed(ROWS, "reference", "COL=LEVEL",
        "The level that the others are compared with; for a dichotomous predicted column, the non-event.")

    steps: Mapping[str, float] = _keyed(REPORT, "step", "COL=SIZE",
        "Describe a metric predictor per this many units.")
    pairwise: Sequence[str] = _many(REPORT, "pairwise", "COL", "Compare every pair of this column's levels.")
    null: float | None = _one(REPORT, "null", "VALUE", "With no predictors, test the mean against this.")
    rope: float | None = _one(REPORT, "rope", "SIZE",
        "Give the posterior share within this distance of zero, on the link scale.")
    detail: Detail = "normal"
    figures: bool = False

    missing: Sequence[str] = declared(Reading)["missing"].field()
    fill_down: Sequence[str] = declared(Reading)["fill_down"].field()
    literal: bool = declared(Reading)["literal"].field()
    # fmt: on

    def __post_init__(self) -> None:
        _settle(self)
        one_of("detail", self.detail, ("brief", "normal", "full"))
        for scale in self.scales.values():
            scale_named(scale)
        self._check()
        if refused := refusal(self):
            raise refused

    @property
    def roles(self) -> dict[str, str]:
        """The columns that are neither predicted nor predictors, by their option."""
        return {role: name for role in ROLES if (name := getattr(self, role))}

    def renamed(self, find: Callable[[str], str]) -> "Spec":
        """With `find` applied to each name of a column that the analysis uses, outside free texts."""

        def found(value: Any) -> Any:
            if isinstance(value, Mapping):
                return {find(name): each for name, each in value.items()}
            return find(value) if isinstance(value, str) else tuple(dict.fromkeys(map(found, value)))

        naming = (name for name, o in declared(Spec).items() if o.names_columns and o.section != READING)
        return replace(self, **{name: found(value) for name in naming if (value := getattr(self, name))})

    def _check(self) -> None:
        if self.formula and (self.predicted or self.predictors or self.interactions):
            problem = "--formula replaces -y, -x and --interaction."
            raise UsageError(problem, "Give the formula or those options, not both.")
        if not self.formula and not self.predicted:
            problem = "No column is named as the predicted one."
            raise UsageError(problem, "Give -y COLUMN, or --formula 'y ~ x'.")
        if any(len(names) < 2 for names in self.interactions):
            raise UsageError("An interaction needs two or more columns.", 'Give interactions=[("a", "b")].')
        if not 0.5 <= self.confidence < 1:
            problem = f"--confidence cannot be {self.confidence:g}."
            raise UsageError(problem, "Give a share from 0.5 to below 1, such as 0.95.")
        if self.impute is not None and not 2 <= self.impute <= 200:
            raise UsageError(f"--impute cannot be {self.impute}.", "Give a number from 2 to 200, such as 20.")
        ropes = [] if self.rope is None else [self.rope]
        if self.method != "bayes" and (self.priors or ropes):
            raise UsageError("--prior and --rope belong to a Bayesian fit.", "Add --method bayes.")
        sizes = (*self.steps.values(), *(sd for _, sd in self.priors.values()), *ropes)
        if not all(0 < size < float("inf") for size in sizes):
            problem = "A --step, a --rope and the SD of a --prior must be above zero."
            raise UsageError(problem, "Give a positive number.")
        if self.seed < 0:
            raise UsageError("--seed cannot be negative.", "Give a whole number from 0 up.")


ROLES = tuple(name for name, option in declared(Spec).items() if option.is_role)
