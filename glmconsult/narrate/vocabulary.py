"""The words that each cell's coefficients are read in. The link alone does not settle them."""

from dataclasses import dataclass

from glmconsult.narrate.grammar import PLAINLY, Reading


@dataclass(frozen=True)
class Vocabulary:
    """In the phrases, {y} is the predicted column, {event} is "y = category", and {base} the reference."""

    link_unit: str  # heads the link scale
    linear: str  # what the linear predictor is
    compared: str  # what a coefficient compares, on the response scale
    kind: str  # the name of that comparison
    mean_kind: str  # what a prediction is
    mean: str = "the {mean_kind} of {event}"
    reading: Reading = PLAINLY  # of `compared`
    ratio: str = ""  # what two values of `compared` make, where it has a name of its own


def _by_ratio(noun: str, plural: str, linear: str, mean: str = "the {mean_kind} of {event}") -> Vocabulary:
    reading = Reading(in_percent=True)
    return Vocabulary(linear.removeprefix("the "), linear, mean, f"ratio of {plural}", noun, mean, reading)


def _by_odds(
    link_unit: str, linear: str, of: str, kind: str = "odds ratio", noun: str = "probability"
) -> Vocabulary:
    odds, ratio = f"the odds of {of}", f"the odds ratio of {of}"
    return Vocabulary(link_unit, linear, odds, kind, noun, reading=Reading(is_plural=True), ratio=ratio)


# fmt: off
LATENT = Vocabulary(
    "latent SDs", "the latent tendency (in SDs)", "the latent tendency towards {event}", "latent shift",
    "probability", reading=Reading(unit=" standard deviations"))
VOCABULARIES = {
    "mean": Vocabulary("the mean", "the mean", "the mean of {y}", "difference", "mean"),
    "typical": Vocabulary(
        "the typical value", "the typical value", "the typical value of {y}", "difference", "typical value"),
    "log mean": _by_ratio("mean", "means", "the log of the mean"),
    "log mean, exposure": _by_ratio(
        "rate", "rates", "the log of the rate", "the rate of {y} per unit of {exposure}"),
    "mean, logged": _by_ratio("geometric mean", "geometric means", "the mean of the log"),
    "typical, logged": _by_ratio("typical value", "typical values", "the typical value of the log"),
    "proportion": _by_odds(
        "log-odds of the mean", "the log-odds of the mean proportion",
        "the mean proportion of {y}, μ/(1 − μ),", "odds ratio of the mean", "mean proportion"),
    "odds": _by_odds("log-odds", "the log-odds", "{event}"),
    "latent": LATENT,
    "hazard": Vocabulary(
        "log hazard", "the log of the cumulative hazard", "the hazard of {event}", "hazard ratio",
        "probability"),
    "category odds": _by_odds(
        "log-odds", "the log-odds of {category} against {base}", "{event} rather than {base}"),
    "latent order": LATENT,
    "order odds": _by_odds(
        "log-odds", "the log-odds of a higher category",
        "a higher category of {y} (towards {category}), at every cut,"),
}
# fmt: on
