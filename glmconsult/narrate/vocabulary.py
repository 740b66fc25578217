"""The words that each cell's coefficients are read in. The link alone does not settle them."""

from dataclasses import dataclass, replace

from glmconsult.narrate.grammar import PLAINLY, Manner


@dataclass(frozen=True)
class Vocabulary:
    """In the phrases, {y} is the predicted column, {event} is "y = category", and {base} the reference."""

    link_unit: str  # heads the link scale
    linear: str  # what the linear predictor is
    compared: str  # what a coefficient compares, on the response scale
    noun: str  # the same in one word
    kind: str  # the name of that comparison
    mean_kind: str  # what a prediction is
    mean: str = "the {mean_kind} of {event}"
    manner: Manner = PLAINLY  # of `compared`
    ratio: str = ""  # what two values of `compared` make, where they are divided
    note: str = ""  # for a reader who has not met these terms


def _by_ratio(noun: str, plural: str, linear: str, mean: str = "the {mean_kind} of {event}") -> Vocabulary:
    unit, word = linear.removeprefix("the "), noun.replace("geometric", "geom.").removesuffix(" value")
    kind = f"ratio of {plural}"
    return Vocabulary(
        unit, linear, mean, word, kind, noun, mean, Manner(in_percent=True), f"the {kind} of {{y}}"
    )


def _by_odds(linear: str, of: str, note: str = "") -> Vocabulary:
    odds = Vocabulary("log-odds", linear, f"the odds of {of}", "odds", "odds ratio", "probability")
    return replace(odds, manner=Manner(is_plural=True), ratio=f"the odds ratio of {of}", note=note)


# fmt: off
LATENT = Vocabulary(
    "latent SDs", "the unseen (latent) tendency, in SDs,", "the unseen (latent) tendency towards {event}",
    "shift", "latent shift", "probability", manner=Manner(unit=" standard deviations"),
    note="A shift is in standard deviations of an unseen (latent) tendency towards {event}.")
LOG_MEAN = _by_ratio("mean", "means", "the log of the mean")
VOCABULARIES = {
    "mean": Vocabulary("the mean", "the mean", "the mean of {y}", "mean", "difference", "mean"),
    "typical": Vocabulary(
        "the typical value", "the typical value", "the typical value of {y}", "typical", "difference",
        "typical value"),
    "log mean": LOG_MEAN,
    "log mean, exposure": _by_ratio(
        "rate", "rates", "the log of the rate", "the rate of {y} per unit of {exposure}"),
    "mean, logged": _by_ratio("geometric mean", "geometric means", "the mean of the log"),
    "typical, logged": _by_ratio("typical value", "typical values", "the typical value of the log"),
    "proportion": replace(
        _by_odds("the log-odds of the mean proportion", "the mean proportion of {y}, μ/(1 − μ),",
                 "The odds are those of the mean proportion, μ/(1 − μ)."),
        link_unit="log-odds of the mean", kind="odds ratio of the mean", mean_kind="mean proportion"),
    "odds": _by_odds("the log-odds", "{event}"),
    "latent": LATENT,
    "hazard": Vocabulary(
        "log hazard", "the log of the cumulative hazard", "the hazard of {event}", "hazard", "hazard ratio",
        "probability", ratio="the hazard ratio of {event}",
        note="The hazard is the rate at which the event comes to those still without it."),
    "category odds": _by_odds("the log-odds of {category} against {base}", "{event} rather than {base}"),
    "latent order": LATENT,
    "order odds": _by_odds(
        "the log-odds of a higher category", "a higher category of {y} (towards {category}), at every cut,",
        "The odds are those of a higher category (towards {category}), at every cut."),
}
# fmt: on
# Of a two-part pdf: what each part's prediction is called, and the heading of each part's coefficients.
PART_MEANS = {"any": "the probability that {y} is above zero", "amount": "{mean} where it is above zero"}
PART_NAMES = {"any": "Whether any", "amount": "How much, if any", "never": "Whether a sure zero"}
# Of a pdf's other parameters, in a few words.
SHAPE_GLOSSES = {
    "sigma": "spread of rows around the fit",
    "nu": "tails: heavy below 5, normal above 30",
    "phi": "precision: larger is less spread",
    "shape": "larger is less spread and skew",
    "theta": "smaller is more extra spread",
}


def of_part(whole: Vocabulary, part: str | None, is_count: bool, has_sure_zeros: bool) -> Vocabulary:
    """The words for one linear predictor of a two-part pdf, none of which may pass for the whole."""
    if part == "any":
        return replace(_by_odds("the log-odds of any", "{y} above zero"), mean=PART_MEANS[part])
    if part == "never":
        sure_zero = "a sure zero (a row that could have no {y})"
        return replace(
            _by_odds("the log-odds of a sure zero", sure_zero), mean=f"the probability of {sure_zero}"
        )
    if part is None:
        return whole
    # A count's mean before its zeros are cut off is not the mean of the counts above zero.
    mean = PART_MEANS[part].replace("{mean}", whole.mean)
    if is_count:
        mean = (
            f"{whole.mean} {'among rows that are not sure zeros' if has_sure_zeros else 'in the count part'}"
        )
    return replace(whole, compared=mean, mean=mean, ratio=f"{whole.ratio}, in the amounts' part,")
