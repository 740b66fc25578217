"""What really gave the estimates and their intervals."""

from collections.abc import Sequence

from glmconsult.fitting.fit import Fit, Sampled
from glmconsult.fitting.mixed.estimate import method_in_words
from glmconsult.inference.base import Inference
from glmconsult.report import Check, Estimation


def estimation(inference: Inference, checks: Sequence[Check]) -> Estimation:
    fit = inference.fit
    return Estimation(
        method=fit.method,
        engine=fit.engine,
        se=inference.se,
        confidence=fit.model.spec.confidence,
        interval=inference.interval,
        summary=f"The model was fitted by {_method(fit)}, using {fit.engine}. "
        f"{inference.describe_intervals()}.",
        repairs=[check.repair for check in checks if check.repair],
        priors=fit.priors if isinstance(fit, Sampled) else (),
    )


def _method(fit: Fit) -> str:
    if isinstance(fit, Sampled):
        return f"sampling its posterior ({len(fit.draws):,} draws by the No-U-Turn sampler)"
    if fit.groups:
        return method_in_words(fit)
    plain = "least squares" if fit.model.pdf.is_quadratic else "maximum likelihood"
    if fit.method == "firth":
        return "Firth's penalised likelihood"
    if fit.is_penalised:
        return "penalised likelihood, with a weak log-F(1, 1) prior on each coefficient but the intercept"
    return f"weighted {plain}" if fit.model.spec.weights else plain
