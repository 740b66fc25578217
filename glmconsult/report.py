"""What is answered. The JSON report is these records, field for field, without those marked `unstored`."""
# ruff: noqa: RUF009

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal, TypeVar

from glmconsult.spec import Detail, Spec

if TYPE_CHECKING:
    from glmconsult.figure import Figure

T = TypeVar("T")
# How a number reads: 12.3, +12.3, 2.25 (times), 40%, or +20 points (a difference of two shares).
Form = Literal["number", "difference", "ratio", "share", "points"]
COMPARISONS = ("difference", "points", "ratio")  # the forms that have a "no difference"
MISSING = "missing"  # the reason for dropping a row that lacks a value
LONGEST_LIST = 25  # of one term's entries in a table; only a full report shows more
Status = Literal["ok", "repaired", "warning"]


def unstored(default: T) -> T:
    """A field for laying the report out, which JSON leaves out."""
    return field(default=default, metadata={"stored": False})


def optional(default: T) -> T:
    """A field that the schema does not require, since not every report of schema 1 has it."""
    return field(default=default, metadata={"required": False})


@dataclass(frozen=True, kw_only=True)
class Estimate:
    """A number with its uncertainty. Whatever the data cannot give is None."""

    estimate: float | None = None
    se: float | None = None
    low: float | None = None
    high: float | None = None
    p: float | None = None
    probability_of_direction: float | None = None
    form: Form = "number"

    @property
    def direction(self) -> int:
        """+1 or −1 when the whole interval lies on that side of "no difference", else 0."""
        null = 1 if self.form == "ratio" else 0
        if self.low is None or self.high is None:
            return 0
        return (self.low > null) - (self.high < null)


@dataclass(frozen=True, kw_only=True)
class Explained(Estimate):
    meaning: str = ""


@dataclass(frozen=True, kw_only=True)
class LinkScale(Explained):
    """A coefficient as fitted, per one unit of its predictor."""

    share_in_rope: float | None = None
    missing_information: float | None = optional(None)  # the fraction, under imputation
    unit: str = unstored("")  # "log-odds"
    gloss: str = unstored("")  # the meaning in a few words: "drug minus placebo"


@dataclass(frozen=True, kw_only=True)
class ResponseScale(Explained):
    kind: str  # "odds ratio", "probability", "difference of means", ...
    step: float = 1
    per: str | None = None  # the step in words: "per 10", "per doubling"
    noun: str = unstored("")  # stands before the number: "odds"
    gloss: str = unstored("")  # "57% on drug, 43% on placebo"


@dataclass(frozen=True, kw_only=True)
class Coefficient:
    name: str
    term: str
    outcome: str | None
    part: str | None = optional(None)  # of a two-part pdf: "amount", and "any" or "never"
    status: Literal["ok", "not estimable", "no finite estimate"]
    link_scale: LinkScale
    response_scale: ResponseScale
    is_bend: bool = optional(False)  # stands for all the bends of a curve: it has a shape and no number
    label: str = unstored("")  # the term as it is read: "dose × supp"
    level: str | None = unstored(None)
    equation: str | None = unstored(None)  # heads the rows of one linear predictor among several
    condition: str = unstored("")  # of a term inside an interaction: "where garden = no"

    @property
    def full_label(self) -> str:
        return f"{self.label}: {self.level}" if self.level else self.label

    @property
    def is_comparison(self) -> bool:
        """Whether it has an interval to set against "no difference", which an intercept has not."""
        shown = self.response_scale
        return self.term != "Intercept" and shown.form in COMPARISONS and shown.estimate is not None


@dataclass(frozen=True, kw_only=True)
class Parameter(Explained):
    """An ordinal threshold, or a parameter of the pdf such as sigma."""

    name: str
    label: str = unstored("")
    gloss: str = unstored("")


@dataclass(frozen=True, kw_only=True)
class Level(Estimate):
    """The mean prediction with every row set to this level."""

    predictor: str
    level: str
    outcome: str | None
    part: str | None = optional(None)
    rows: float
    linear_predictor: Estimate | None  # an ordinal outcome repeats it for each category
    events: float | None = optional(None)  # as observed, out of `trials` or else of `rows`
    trials: float | None = optional(None)
    observed: float | None = optional(None)  # the observed mean of an amount or a count
    sd: float | None = optional(None)
    typical: Estimate | None = optional(None)  # in a typical group, where that differs from all groups


@dataclass(frozen=True, kw_only=True)
class Effect(Explained):
    """The average slope per unit, or the average difference from the reference level."""

    predictor: str
    level: str | None
    outcome: str | None
    part: str | None = optional(None)
    step: float
    per: str | None = None
    per_step: Estimate  # what a reader is shown; the same numbers for a level
    ratio: Estimate | None  # the risk ratio of a level, for an event


@dataclass(frozen=True, kw_only=True)
class Pair(Estimate):
    """One level minus another. The interval and p allow for all the pairs compared."""

    predictor: str
    level: str
    against: str
    outcome: str | None
    part: str | None = optional(None)


@dataclass(frozen=True, kw_only=True)
class SimpleSlope(Estimate):
    """The average slope per step of a predictor, with every row set to one value of its moderator."""

    predictor: str
    moderator: str
    at: str
    outcome: str | None
    part: str | None = optional(None)
    step: float
    per: str = ""


@dataclass(frozen=True, kw_only=True)
class SimpleEffect(Estimate):
    """A level's average difference from the reference, with every row set to one level of its moderator."""

    predictor: str
    level: str
    moderator: str
    at: str
    outcome: str | None
    part: str | None = None
    rows: float | None  # None at a value of a metric moderator
    against: str = ""
    ratio: Estimate | None = None  # as the coefficients compare: an odds ratio, or a ratio of means
    term: str = unstored("")  # the interaction, as its test names it


@dataclass(frozen=True, kw_only=True)
class CellMean(Estimate):
    predictors: Sequence[str]
    levels: Sequence[str]
    outcome: str | None
    part: str | None = optional(None)
    rows: float
    sd: float | None = optional(None)  # as observed


@dataclass(frozen=True, kw_only=True)
class EffectSize(Estimate):
    name: str  # "Cohen's d", "number needed to treat"
    predictor: str
    level: str | None


@dataclass(frozen=True, kw_only=True)
class Described:
    """A variable, or one of its levels, in each group of a description."""

    variable: str
    label: str
    level: str | None
    kind: Literal["count", "mean", "median", "missing"]
    values: Sequence[Sequence[float | None]]  # (n, share), (mean, SD), (median, Q1, Q3) or (n,)
    standardised_difference: float | None


@dataclass(frozen=True, kw_only=True)
class Description:
    """The rows used, in all and at each level of the focus."""

    by: str | None
    groups: Sequence[str]
    rows: Sequence[float]
    entries: Sequence[Described]


@dataclass(frozen=True, kw_only=True)
class Landmark(Explained):
    """A place worth knowing on the fitted surface, or its steepness."""

    kind: Literal["threshold", "gain", "weight", "sign change", "peak", "low"]
    predictor: str | None
    inside_data: bool | None = None
    headline: bool = True  # False for what only a full report prints


@dataclass(frozen=True, kw_only=True)
class Test:
    term: str
    kind: str  # "F", "likelihood ratio", "penalised likelihood ratio", "Wald", "Wald F", "t", ...
    statistic: float | None
    df: float
    df_residual: float | None = None
    p: float | None
    effect_size: float | None = optional(None)  # partial eta squared, for an F test
    effect_low: float | None = optional(None)
    effect_high: float | None = optional(None)
    meaning: str = ""
    label: str = unstored("")

    @property
    def symbol(self) -> str:
        return self.kind if self.kind in ("t", "z") else "χ²" if self.df_residual is None else "F"


@dataclass(frozen=True, kw_only=True)
class FitMeasures:
    log_likelihood: float | None = None
    aic: float | None = None
    bic: float | None = None
    r_squared: float | None = None
    r_squared_name: str | None = None
    auc: float | None = None
    meaning: str = ""


@dataclass(frozen=True, kw_only=True)
class GroupEstimate(Estimate):
    """A group's shrunken distance from the typical group, on the link scale."""

    name: str
    outcome: str | None
    rows: float


@dataclass(frozen=True, kw_only=True)
class GroupEffect:
    """Each group's own slope, or the intercepts of a further group term."""

    column: str  # the group term, such as "batch:cask"
    coefficient: str  # "Intercept", or the name of the coefficient that differs by group
    estimates: Sequence[GroupEstimate]


@dataclass(frozen=True, kw_only=True)
class Groups:
    column: str
    variance_share: float | None
    meaning: str = ""
    estimates: Sequence[GroupEstimate]  # the first term's intercepts
    others: Sequence[GroupEffect] = optional(())


@dataclass(frozen=True, kw_only=True)
class Check:
    name: str
    status: Status
    finding: str
    meaning: str = ""  # for this reader's conclusions
    advice: str = ""
    repair: str | None = None  # what was done about it
    command: str | None = None
    second_fit: str | None = None  # whether the conclusions survive the advised model
    evidence: Mapping[str, float | None] = field(default_factory=dict)
    spec: Spec | None = unstored(None)  # what `command` asks for
    short_command: str | None = unstored(None)  # the same, with no guess pinned


@dataclass(frozen=True, kw_only=True)
class Dropped:
    column: str | None
    reason: str
    rows: int  # each row counts once, under the first reason that applies
    in_all: int | None = optional(None)  # with those that an earlier reason took

    @property
    def is_missing(self) -> bool:
        return self.reason == MISSING


@dataclass(frozen=True, kw_only=True)
class Data:
    source: str
    sha256: str | None
    rows_read: int
    rows_used: int
    observations: float  # rows times their frequency
    dropped: Sequence[Dropped]
    summary: str  # all of the above in a sentence
    notes: Sequence[str]  # how the file was read, where that was not plain
    brief: str = unstored("")  # "236 of 240 rows (4 have no age)"


@dataclass(frozen=True, kw_only=True)
class Variable:
    name: str
    label: str = optional("")  # what the sentences call it
    role: str  # "predicted", "predictor", "trials", "exposure", "frequency", "weights", "cluster", "group"
    scale: str | None = None
    levels: Sequence[str] | None = None
    reference: str | None = None
    guessed: bool = False
    meaning: str  # scale, coding, the reason for a guess and the flag that changes it


@dataclass(frozen=True, kw_only=True)
class CellSummary:
    predicted: str
    predictors: str
    pdf: str
    link: str
    name: str
    equation: Sequence[str]
    why: str
    link_unit: str  # "log-odds", "log of the mean", ...
    lookup: str = unstored("")  # "dichotomous → Bernoulli pdf, logit link"
    held: str = unstored("")  # what holds for every coefficient: "others equal"


@dataclass(frozen=True, kw_only=True)
class Estimation:
    method: str  # "ml", "reml", "firth" or "bayes"
    engine: str = optional("")  # what gave the estimates, such as "statsmodels GLM"
    se: str  # "model", "robust", "cluster" or "posterior"
    confidence: float
    interval: Literal["confidence", "credible"]
    summary: str  # how the estimates and intervals were made
    repairs: Sequence[str] = ()  # belongs near the top of any report
    priors: Sequence[str] = ()

    @property
    def interval_name(self) -> str:
        return f"{100 * self.confidence:g}% {self.interval} interval"

    @property
    def evidence(self) -> str:
        """What heads a column of p values, or of their like in a posterior."""
        return "p" if self.interval == "confidence" else "P(sign)"


@dataclass(frozen=True, kw_only=True)
class Report:
    schema: int = 1
    title: str
    data: Data
    variables: Sequence[Variable]
    cell: CellSummary
    estimation: Estimation
    focus: Sequence[str] = optional(())
    findings: Sequence[str] = ()
    coefficients: Sequence[Coefficient]
    unadjusted: Sequence[Coefficient] = optional(())  # each focus alone, on the same rows
    thresholds: Sequence[Parameter] = ()
    parameters: Sequence[Parameter] = ()
    groups: Groups | None = None
    levels: Sequence[Level] = ()
    effects: Sequence[Effect] = ()
    pairwise: Sequence[Pair] = ()
    simple_slopes: Sequence[SimpleSlope] = ()
    simple_effects: Sequence[SimpleEffect] = optional(())
    effect_sizes: Sequence[EffectSize] = optional(())
    description: Description | None = optional(None)
    cell_means: Sequence[CellMean] = ()
    landmarks: Sequence[Landmark] = ()
    tests: Sequence[Test] = ()
    model_test: Test | None = None
    classical_tests: Sequence[Test] = ()
    fit: FitMeasures
    checks: Sequence[Check]
    # By the name of a field above: what its numbers are, and over whom they are averaged.
    captions: Mapping[str, str] = field(default_factory=dict)
    methods: str = ""
    results: str = optional("")  # a paragraph in the style of a journal
    versions: Mapping[str, str]
    command: str
    short_command: str = unstored("")  # as it was asked, with no guess pinned
    short_title: str = unstored("")  # without the predictors
    guesses: str = unstored("")  # the guessed scales in one line
    detail: Detail = unstored("normal")
    effects_repeat_coefficients: bool = unstored(False)
    figures: "Sequence[Figure]" = unstored(())
    spec: Spec = field(metadata={"stored": False})  # what `command` asks for: every guess pinned

    def variable(self, name: str) -> Variable | None:
        return next((each for each in self.variables if each.name == name), None)

    def label_of(self, name: str) -> str:
        return found.label if (found := self.variable(name)) else name

    def ratio_kind(self, part: str | None = None) -> str:
        """What the coefficients' own comparisons are called, such as "odds ratio"."""
        own = (each for each in self.coefficients if each.part == part and each.is_comparison)
        return next((each.response_scale.kind for each in own), "ratio")


@dataclass(frozen=True, kw_only=True)
class Candidate:
    """One formula of a comparison, tested against the nearest earlier one that it nests with."""

    formula: str
    parameters: int
    log_likelihood: float | None
    aic: float | None
    bic: float | None
    against: str | None
    test: Test | None


@dataclass(frozen=True, kw_only=True)
class Comparison:
    schema: int = 1
    data: Data
    models: Sequence[Candidate]
    notes: Sequence[str]
    verdict: str


@dataclass(frozen=True, kw_only=True)
class Scenario(Estimate):
    at: Mapping[str, str]
    outcome: str | None
    part: str | None = optional(None)
    prediction_low: float | None = None
    prediction_high: float | None = None


@dataclass(frozen=True, kw_only=True)
class WhatIf:
    schema: int = 1
    predictions: Sequence[Scenario]
    meanings: Sequence[str]  # a sentence for each combination of values
    notes: Sequence[str]
