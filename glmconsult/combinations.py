"""Which features go together. Every pair that this table does not refuse works."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from glmconsult.errors import UsageError

if TYPE_CHECKING:
    from glmconsult.spec import Spec

FEATURES: dict[str, Callable[["Spec"], object]] = {
    "--trials": lambda spec: spec.trials,
    "--exposure": lambda spec: spec.exposure,
    "--frequency": lambda spec: spec.frequency,
    "--weights": lambda spec: spec.weights,
    "--cluster": lambda spec: spec.cluster,
    "--strata": lambda spec: spec.strata,
    "--group": lambda spec: spec.group or spec.slope,
    "--curve": lambda spec: spec.curve,
    "--zeros": lambda spec: spec.zeros,
    "--case-control": lambda spec: spec.case_control,
    "--matched": lambda spec: spec.matched,
    "--impute": lambda spec: spec.impute,
    "--method firth": lambda spec: spec.method == "firth",
    "--method bayes": lambda spec: spec.method == "bayes",
    "--null": lambda spec: spec.null is not None,
    "--se model": lambda spec: spec.se == "model",
    "--se robust": lambda spec: spec.se == "robust",
}
SAMPLED = ("--weights", "--cluster", "--strata")
SANDWICHES = (*SAMPLED, "--se robust")
# fmt: off
REFUSED = (
    ("--trials", ["--exposure"],
     "Use --trials for successes out of a fixed number, and --exposure for a rate."),
    ("--frequency", ["--weights", "--strata"],
     "Use --frequency when a row stands for repeats, and --weights for a survey's weights."),
    ("--se model", SAMPLED, "The model's own errors would be wrong there. Leave --se out."),
    ("--group", ["--weights", "--strata"], "Give the groups to --cluster instead, which keeps the weights."),
    ("--group", ["--cluster"], "For errors clustered by the same groups, use --group with --se robust."),
    ("--method firth", SANDWICHES,
     "Its intervals come from the penalised likelihood. Use --method ml for a sandwich."),
    ("--method firth", ["--group", "--zeros", "--matched", "--impute"],
     "Leave --method out: a separated fit is then penalised by itself."),
    ("--method bayes", SANDWICHES,
     "Its intervals come from the posterior. For rows that come in groups, use --group."),
    ("--null", ["--method bayes", "--curve", "--zeros", "--case-control", "--matched"],
     "--null tests the one mean of a model with no predictors, fitted by likelihood. Leave it out."),
    ("--zeros", ["--trials", "--case-control", "--matched"],
     "--zeros is for counts with no upper limit, and for amounts. Leave it out."),
    ("--zeros", ["--group"], "For rows that come in groups, use --cluster."),
    ("--exposure", ["--case-control", "--matched"], "Cases and controls give odds, not rates."),
    ("--matched", ["--trials", "--frequency", "--group", "--method bayes", *SANDWICHES],
     "It takes one row for each case and control, and its sets already allow for what they share."),
    ("--impute", ["--frequency"], "Give each observation a row, so that each gets values of its own."),
    ("--impute", ["--method bayes"], "Leave one of the two out."),
)
# fmt: on


def refusal(spec: "Spec", *more: str) -> UsageError | None:
    """Why the features of `spec`, with any `more`, cannot be had together."""
    used = {name for name, is_used in FEATURES.items() if is_used(spec)}.union(more)
    for feature, others, hint in REFUSED:
        if feature in used and (other := next(filter(used.__contains__, others), None)):
            return UsageError(f"{feature} cannot be combined with {other}.", hint)
    return None


def takes_repairs(spec: "Spec") -> bool:
    """Naming the errors keeps the terms as asked too, so that the numbers are R's."""
    return spec.se == "auto" and not spec.as_asked
