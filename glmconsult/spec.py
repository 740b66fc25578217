"""What is asked. The wizard, the flags, a batch plan and the Python API all end in a Spec."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from enum import StrEnum
from typing import Literal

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


STANDARD_ERRORS = ("auto", "model", "robust")
METHODS = ("auto", "ml", "firth", "bayes")
ZEROS = ("hurdle", "inflated")
Detail = Literal["brief", "normal", "full"]


@dataclass(frozen=True)
class Reading:
    """How to read a file. What is left as None is worked out from the file, or asked for."""

    delimiter: str | None = None
    decimal: str | None = None
    skip_rows: int | None = None
    missing: tuple[str, ...] = ()
    encoding: str | None = None
    sheet: str | None = None
    date_order: str | None = None


@dataclass(frozen=True)
class Spec:
    """One analysis. Each field is the command-line option of the same name."""

    predicted: str | None = None
    predictors: Sequence[str] = ()
    interactions: Sequence[Sequence[str]] = ()
    formula: str | None = None
    scales: Mapping[str, str] = field(default_factory=dict)
    levels: Mapping[str, Sequence[str]] = field(default_factory=dict)
    references: Mapping[str, str] = field(default_factory=dict)
    where: Sequence[str] = ()
    merges: Mapping[str, Mapping[str, Sequence[str]]] = field(default_factory=dict)
    trials: str | None = None
    exposure: str | None = None
    frequency: str | None = None
    weights: str | None = None
    cluster: str | None = None
    group: str | None = None
    pdf: str | None = None
    link: str | None = None
    se: str = "auto"
    method: str = "auto"
    confidence: float = 0.95
    steps: Mapping[str, float] = field(default_factory=dict)
    centers: Mapping[str, float | None] = field(default_factory=dict)  # None stands for the mean
    pairwise: Sequence[str] = ()
    null: float | None = None
    priors: Mapping[str, tuple[float, float]] = field(default_factory=dict)  # mean and SD of a normal
    rope: float | None = None
    seed: int = 1
    detail: Detail = "normal"
    figures: bool = False
    focus: Sequence[str] = ()
    curve: Sequence[str] = ()
    slope: Sequence[str] = ()
    compute: Sequence[str] = ()
    stack: Sequence[str] = ()
    missing: Sequence[str] = ()
    fill_down: Sequence[str] = ()
    as_asked: bool = False
    literal: bool = False
    case_control: bool = False
    zeros: str | None = None
    matched: str | None = None
    strata: str | None = None
    impute: int | None = None

    def __post_init__(self) -> None:
        one_of("--se", self.se, STANDARD_ERRORS)
        one_of("--method", self.method, METHODS)
        one_of("detail", self.detail, ("brief", "normal", "full"))
        for scale in self.scales.values():
            scale_named(scale)
        if self.zeros is not None:
            one_of("--zeros", self.zeros, ZEROS)
        for each in fields(self):
            if each.default == () and isinstance(text := getattr(self, each.name), str):
                object.__setattr__(self, each.name, (text,))
        for broken, problem, hint in self._rules():
            if broken:
                raise UsageError(problem, hint)

    def _rules(self) -> list[tuple[object, str, str]]:
        bayes = self.method == "bayes"
        sandwich = self.se == "robust" or self.cluster or self.weights
        return [
            (
                self.formula and (self.predicted or self.predictors or self.interactions),
                "--formula replaces -y, -x and --interaction.",
                "Give the formula or those options, not both.",
            ),
            (
                not self.formula and not self.predicted,
                "No column is named as the predicted one.",
                "Give -y COLUMN, or --formula 'y ~ x'.",
            ),
            (
                not 0.5 <= self.confidence < 1,
                f"--confidence cannot be {self.confidence:g}.",
                "Give a share from 0.5 to below 1, such as 0.95.",
            ),
            (
                self.trials and self.exposure,
                "--trials and --exposure cannot be combined.",
                "Use --trials for successes out of a fixed number, and --exposure for a rate.",
            ),
            (
                self.frequency and self.weights,
                "--frequency and --weights cannot be combined.",
                "Use --frequency when a row stands for repeats, and --weights for a survey's weights.",
            ),
            (
                self.se == "model" and (self.weights or self.cluster),
                f"--se model cannot be combined with {'--weights' if self.weights else '--cluster'}.",
                "The model's own errors would be wrong there. Leave --se out.",
            ),
            (
                self.group and (self.weights or self.cluster or self.method == "firth"),
                "--group cannot be combined with --weights, --cluster or --method firth.",
                "For errors clustered by the same groups, use --group with --se robust.",
            ),
            (
                self.method == "firth" and sandwich,
                "--method firth cannot be combined with --se robust, --cluster or --weights.",
                "Its intervals come from the penalised likelihood. Use --method ml for a sandwich.",
            ),
            (
                bayes and sandwich,
                "--method bayes cannot be combined with --se robust, --cluster or --weights.",
                "Its intervals come from the posterior. For rows that come in groups, use --group.",
            ),
            (
                not bayes and (self.priors or self.rope is not None),
                "--prior and --rope belong to a Bayesian fit.",
                "Add --method bayes.",
            ),
            (
                not all(0 < size < float("inf") for size in self._sizes()),
                "A --step, a --rope and the SD of a --prior must be above zero.",
                "Give a positive number.",
            ),
            (self.seed < 0, "--seed cannot be negative.", "Give a whole number from 0 up."),
        ]

    def _sizes(self) -> list[float]:
        rope = [] if self.rope is None else [self.rope]
        return [*self.steps.values(), *(sd for _, sd in self.priors.values()), *rope]
