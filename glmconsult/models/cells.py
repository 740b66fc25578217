"""The table of cells. It imports no numerical library, so that help and `lookup` answer at once."""

from collections.abc import Sequence
from dataclasses import dataclass

from glmconsult.errors import UsageError, suggest
from glmconsult.numerals import listed, when
from glmconsult.spec import Scale

STRUCTURES = {
    "none": ("one group", "β0"),
    "two-groups": ("two groups", "β0 + β[group]"),
    "one-metric": ("one metric predictor", "β0 + β1·x"),
    "several-metric": ("several metric predictors", "β0 + β1·x1 + β2·x2 + …"),
    "one-nominal": ("one nominal predictor", "β0 + β[a]"),
    "several-nominal": ("several nominal predictors", "β0 + β[a] + β[b] + …"),
    "mixed": ("metric and nominal predictors", "β0 + β1·x + β[a] + …"),
}
MEANS = {
    "identity": "μ = {}",
    "log": "μ = exp({})",
    "logit": "μ = logistic({})",
    "probit": "μ = Φ({})",
    "cloglog": "μ = 1 − exp(−exp({}))",
    "softmax": "μₖ ∝ exp({}), for each category k",
}
ORDINAL_MEANS = {"probit": "μ1 + … + μₖ = Φ(θₖ − ({}))", "logit": "μ1 + … + μₖ = logistic(θₖ − ({}))"}
PDF_WORDS = {
    "bernoulli": "Bernoulli",
    "poisson": "Poisson",
    "student-t": "Student t",
    "negative-binomial": "negative binomial",
}
CLASSICAL_NAMES = {
    "linear regression": {
        "none": "one-sample t test",
        "two-groups": "two-sample t test",
        "one-metric": "simple linear regression",
        "several-metric": "multiple linear regression",
        "one-nominal": "one-way ANOVA",
        "several-nominal": "multifactor ANOVA",
        "mixed": "ANCOVA",
    },
    "Poisson regression": {"several-nominal": "log-linear model"},
}


@dataclass(frozen=True)
class Cell:
    """A row of the table: a predicted scale with one pdf and one link."""

    scale: Scale
    pdf: str
    link: str
    vocabulary: str  # the key in narrate/vocabulary.py
    name: str
    notation: str
    use: str  # completes "It suits ..."

    @property
    def needs_trials(self) -> bool:
        return self.pdf == "binomial"

    @property
    def is_event(self) -> bool:
        return self.pdf in ("bernoulli", "binomial")

    @property
    def pdf_in_words(self) -> str:
        return PDF_WORDS.get(self.pdf, self.pdf)

    def classical_name(self, structure: str) -> str:
        return CLASSICAL_NAMES.get(self.name, {}).get(structure, self.name)

    def equation(self, predicted: str, linear: str) -> tuple[str, str]:
        """The pdf and the mean, given the linear predictor as text that starts with β0."""
        if self.scale is Scale.ORDINAL:
            # The thresholds take the intercept's place.
            mean = ORDINAL_MEANS[self.link].format(linear.removeprefix("β0").removeprefix(" + "))
            mean = mean.replace(" − ()", "")
        else:
            mean = MEANS[self.link].format(linear)
        return f"{predicted} ~ {self.notation}", mean


METRIC, DICHOTOMOUS, NOMINAL, ORDINAL, COUNT = Scale
# The first line of a scale is its default, and the first line of a pdf gives its default link.
# fmt: off
CELLS = (
    Cell(METRIC, "normal", "identity", "mean", "linear regression",
         "normal(μ, σ)", "amounts that scatter evenly around their mean"),
    Cell(METRIC, "student-t", "identity", "typical", "robust regression",
         "student-t(μ, σ, ν)", "amounts with outliers"),
    Cell(METRIC, "gamma", "log", "log mean", "gamma regression",
         "gamma(μ, shape)", "positive, skewed amounts whose spread grows with their mean"),
    Cell(METRIC, "normal", "log", "log mean", "log-link normal regression",
         "normal(μ, σ)", "amounts whose mean changes by percentages while their spread stays the same"),
    Cell(METRIC, "beta", "logit", "proportion", "beta regression",
         "beta(μ, φ)", "proportions between 0 and 1 that are not counts out of trials"),
    Cell(DICHOTOMOUS, "bernoulli", "logit", "odds", "logistic regression",
         "bernoulli(μ)", "an event that happens or does not, compared by its odds"),
    Cell(DICHOTOMOUS, "bernoulli", "probit", "latent", "probit regression",
         "bernoulli(μ)", "an event that happens when an unseen normal amount passes a threshold"),
    Cell(DICHOTOMOUS, "bernoulli", "cloglog", "hazard", "cloglog regression",
         "bernoulli(μ)", "an event that has or has not happened by the end of a period"),
    Cell(NOMINAL, "categorical", "softmax", "category odds", "softmax regression",
         "categorical(μ1, …, μK)", "one choice among categories that have no order"),
    Cell(ORDINAL, "categorical", "probit", "latent order", "ordered probit regression",
         "categorical(μ1, …, μK)", "ordered categories, read as slices of an unseen normal amount"),
    Cell(ORDINAL, "categorical", "logit", "order odds", "ordered logistic regression",
         "categorical(μ1, …, μK)", "ordered categories, compared by the odds of a higher one"),
    Cell(COUNT, "poisson", "log", "log mean", "Poisson regression",
         "poisson(μ)", "counts of independent events with no fixed upper limit"),
    Cell(COUNT, "negative-binomial", "log", "log mean", "negative binomial regression",
         "negative-binomial(μ, θ)", "counts that vary more than a Poisson pdf allows"),
    Cell(COUNT, "binomial", "logit", "odds", "logistic regression",
         "binomial(μ, trials)", "successes out of a known number of trials, compared by their odds"),
    Cell(COUNT, "binomial", "probit", "latent", "probit regression",
         "binomial(μ, trials)", "successes out of trials, such as responses to a dose"),
    Cell(COUNT, "binomial", "cloglog", "hazard", "cloglog regression",
         "binomial(μ, trials)", "how many of the trials have had an event by the end of a period"),
)
# fmt: on
PDFS = tuple(dict.fromkeys(cell.pdf for cell in CELLS))
LINKS = tuple(MEANS)


def cells_of(scale: Scale) -> list[Cell]:
    return [cell for cell in CELLS if cell.scale is scale]


def check_names(pdf: str | None, link: str | None) -> None:
    for option, name, names in (("--pdf", pdf, PDFS), ("--link", link, LINKS)):
        if name is not None and name not in names:
            raise UsageError(f"{option} cannot be {name!r}.", suggest(name, names))


def fitting_cells(scale: Scale, pdf: str | None, link: str | None, trials: bool) -> list[Cell]:
    return [
        cell
        for cell in cells_of(scale)
        if pdf in (None, cell.pdf) and link in (None, cell.link) and cell.needs_trials == trials
    ]


def look_up(scale: Scale, pdf: str | None = None, link: str | None = None, trials: bool = False) -> Cell:
    check_names(pdf, link)
    if found := fitting_cells(scale, pdf, link, trials):
        # A link alone keeps the scale's usual pdf where that pdf takes it.
        return next((cell for cell in found if cell.pdf == cells_of(scale)[0].pdf), found[0])
    if trials and scale is not Scale.COUNT:
        raise UsageError(
            f"--trials needs a count of successes, but the predicted column is {scale}.",
            "Declare it with --scale COLUMN=count, or leave --trials out.",
        )
    if fitting_cells(scale, pdf, link, True):
        raise UsageError("A binomial pdf needs the number of trials.", "Add --trials COLUMN.")
    asked = " with ".join(f"{flag} {name}" for flag, name in (("--pdf", pdf), ("--link", link)) if name)
    choices = [f"{cell.pdf} with {cell.link}" for cell in fitting_cells(scale, None, None, trials)]
    raise UsageError(
        f"{asked} does not suit a predicted column that is {scale}{when(trials, ' out of trials')}.",
        f"The choices are {listed(choices, last='or')}; --scale changes the column's scale.",
    )


def structure_of(predictors: Sequence[Scale]) -> str:
    """The table's column. A factor with two levels is given as dichotomous."""
    factors = sum(scale.has_levels for scale in predictors)
    if not predictors:
        return "none"
    if not factors:
        return "one-metric" if len(predictors) == 1 else "several-metric"
    if factors < len(predictors):
        return "mixed"
    if factors > 1:
        return "several-nominal"
    return "two-groups" if predictors[0] is Scale.DICHOTOMOUS else "one-nominal"
