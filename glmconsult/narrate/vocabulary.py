"""The words that each cell's coefficients are read in. The link alone does not settle them."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Vocabulary:
    """In the phrases, {y} is the predicted column, {event} is "y = category", and {base} the reference."""

    link_unit: str  # heads the link scale
    linear: str  # what the linear predictor is
    compared: str  # what a coefficient compares, on the response scale
    kind: str  # the name of that comparison
    mean_kind: str  # what a prediction is
    mean: str = "the {mean_kind} of {event}"
    unit: str = ""  # of a difference
    in_percent: bool = False  # a ratio reads as a percentage
    is_event: bool = False  # probabilities have a risk ratio, an AUC and a point where they pass one half

    @property
    def is_ratio(self) -> bool:
        return "ratio" in self.kind


def _by_ratio(noun: str, plural: str, linear: str, mean: str = "the {mean_kind} of {event}") -> Vocabulary:
    return Vocabulary(
        linear.removeprefix("the "), linear, mean, f"ratio of {plural}", noun, mean, in_percent=True
    )


LATENT = "the latent tendency towards {event}"
# fmt: off
VOCABULARIES = {
    "mean": Vocabulary("the mean", "the mean", "the mean of {y}", "difference", "mean"),
    "typical": Vocabulary(
        "the typical value", "the typical value", "the typical value of {y}", "difference", "typical value"),
    "log mean": _by_ratio("mean", "means", "the log of the mean"),
    "log mean, exposure": _by_ratio(
        "rate", "rates", "the log of the rate", "the rate of {y} per unit of {exposure}"),
    "mean, logged": _by_ratio("geometric mean", "geometric means", "the mean of the log"),
    "typical, logged": _by_ratio("typical value", "typical values", "the typical value of the log"),
    "proportion": Vocabulary(
        "log-odds of the mean", "the log-odds of the mean proportion",
        "the odds of the mean proportion of {y}, μ/(1 − μ),", "odds ratio of the mean", "mean proportion"),
    "odds": Vocabulary(
        "log-odds", "the log-odds", "the odds of {event}", "odds ratio", "probability", is_event=True),
    "latent": Vocabulary(
        "latent SDs", "the latent tendency (in SDs)", LATENT, "latent shift", "probability",
        unit=" standard deviations", is_event=True),
    "hazard": Vocabulary(
        "log hazard", "the log of the cumulative hazard", "the hazard of {event}", "hazard ratio",
        "probability", is_event=True),
    "category odds": Vocabulary(
        "log-odds", "the log-odds of {category} against {base}", "the odds of {event} rather than {base}",
        "odds ratio", "probability"),
    "latent order": Vocabulary(
        "latent SDs", "the latent tendency (in SDs)", LATENT, "latent shift", "probability",
        unit=" standard deviations"),
    "order odds": Vocabulary(
        "log-odds", "the log-odds of a higher category",
        "the odds of a higher category of {y} (towards {category}), "
        "at every cut,", "odds ratio", "probability"),
}
# fmt: on
