"""What a grouped model lacks is added to it; where that cannot be, its errors allow for the lack."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from weakref import WeakKeyDictionary

from numpy.linalg import LinAlgError

from glmconsult.checks.errors import CAUSES, allowed_for
from glmconsult.checks.group_findings import (
    SLOPES,
    UNIT,
    by_check,
    few_groups,
    repaired,
    rough_approximation,
    seen,
    what_is_seen,
)
from glmconsult.checks.group_terms import Lack, lacks
from glmconsult.checks.separation import separation
from glmconsult.combinations import takes_repairs
from glmconsult.errors import DataError
from glmconsult.fitting.estimate import estimate
from glmconsult.fitting.fit import Fit, Sampled
from glmconsult.fitting.mixed.estimate import bears_laplace, doubt_left, laplace_doubt, likelihood_fit
from glmconsult.fitting.mixed.layout import plan_of
from glmconsult.fitting.mixed.linear import linearised
from glmconsult.inference.base import Inference
from glmconsult.inference.groups import by_rows, clustered, for_few_groups, outermost
from glmconsult.inference.methods import model_based
from glmconsult.inference.sandwich import MIN_CLUSTERS, sandwiched
from glmconsult.models.model import Model
from glmconsult.numerals import counted, listed
from glmconsult.report import Check

ROUNDS, MOST_SPREADS = 4, 12
# Past this many multiplications a step, clustered errors cost far less, and with many groups serve as well.
MOST_WORK, ROW_WORK, MANY_GROUPS = 1e9, 4000, 50
TRUSTED_DOUBT = 1.0  # past this, a repair does better to cluster than to rest on Laplace's method

_lacking: WeakKeyDictionary[Fit, list[Lack]] = WeakKeyDictionary()


def _lacks(fit: Fit) -> list[Lack]:
    return _lacking[fit] if fit in _lacking else _lacking.setdefault(fit, lacks(linearised(fit)))


def regrouped(fit: Fit) -> tuple[Fit, list[Check]]:
    """The fit with the terms that it lacked, if the options allow repairs."""
    if not takes_repairs(fit.model.spec) or fit.model.pdf.equations > 1 or fit.is_separated:
        return fit, []
    current, added = fit, list[Lack]()
    for _ in range(ROUNDS):
        wanted = [lack for lack in _lacks(current) if lack.evidence.matters]
        # A lack of one kind can pass for the other, so the clearest kind has a round to itself.
        kinds = dict.fromkeys(bool(lack.means) for lack in wanted)
        tried = (_mended(current, [lack for lack in wanted if bool(lack.means) == kind]) for kind in kinds)
        if not (found := next(filter(None, tried), None)):
            break
        current, added = found[0], added + found[1]
    if added and isinstance(fit, Sampled):
        current = estimate(current.model)
    return current, [repaired(current, name, alike) for name, alike in by_check(added).items()]


def _mended(fit: Fit, wanted: Sequence[Lack]) -> tuple[Fit, list[Lack]] | None:
    """With as many of these lacks mended as can be, and which."""
    model, chosen = fit.model, list[Lack]()
    groups = max(part.count for part in model.grouping.units)
    # More group terms would leave still more doubt.
    bears_terms = bears_laplace(model, groups) and not fit.is_penalised and doubt_left(fit) < TRUSTED_DOUBT
    for lack in (lack for lack in wanted if lack.means or bears_terms):
        if (larger := lack.mended(model)) and (lack.means or _is_affordable(larger, len(lack.unit.labels))):
            model, chosen = larger, [*chosen, lack]
    if not chosen:
        return None
    try:
        found, _ = separation(likelihood_fit(model, near=fit))
    except (DataError, LinAlgError):
        return None
    is_trusted = chosen[0].means or laplace_doubt(found) < TRUSTED_DOUBT
    return (found, chosen) if found.converged and not found.is_separated and is_trusted else None


def _is_affordable(model: Model, groups: int) -> bool:
    work = plan_of(model).work + ROW_WORK * len(model.rows) * (groups >= MANY_GROUPS)
    return model.grouping.size <= MOST_SPREADS and work < MOST_WORK


def group_inference(fit: Fit, failed: list[Check]) -> tuple[Inference, list[Check]]:
    """The errors of a grouped fit, its checks, and what became of the `failed` checks of the rows' spread."""
    inference, checks = _with_errors(fit, failed)
    return inference, [*checks, *filter(None, [rough_approximation(fit), few_groups(inference)])]


def _with_errors(fit: Fit, failed: list[Check]) -> tuple[Inference, list[Check]]:
    model, is_robust = fit.model, fit.model.spec.se == "robust"
    if model.pdf.equations > 1 or fit.is_separated:
        return model_based(fit), failed
    linear, found = linearised(fit), _lacks(fit)
    checks = [*failed, *(seen(name, alike) for name, alike in by_check(found).items())]
    if isinstance(fit, Sampled) or not (takes_repairs(model.spec) or is_robust):
        return model_based(fit), [_left_alone(check, fit) for check in checks]
    left = {
        each.unit.term.name: each.unit.codes for each in found if each.evidence.matters and not each.means
    }
    units = outermost({**model.rows.groups, **({} if is_robust else left)})
    coarsest, codes = next(iter(units.items()))
    causes = {check.name: CAUSES[check.name] for check in failed}
    if (left or is_robust) and codes.max() + 1 >= MIN_CLUSTERS:
        errors = sandwiched(fit) if is_robust and model.grouping.size == 1 else clustered(fit, linear, units)
        for name, alike in by_check([each for each in found if each.evidence.matters]).items():
            if name == SLOPES or (name == UNIT and not is_robust):
                causes[name] = what_is_seen(name, alike)
        causes = dict.fromkeys(causes, "") if is_robust else causes
        return errors, _allowing(checks, causes, f"errors clustered by {listed(units)}")
    if is_robust:
        finding = f"--se robust could not be followed: {coarsest} has {counted(codes.max() + 1, 'group')}."
        meaning = f"Clustered errors need at least {MIN_CLUSTERS}, so the model's own are kept."
        return model_based(fit), [
            *checks,
            Check(name="robust errors", status="warning", finding=finding, meaning=meaning),
        ]
    plain = for_few_groups(fit, linear)
    if not failed:
        return plain, checks
    return by_rows(linear, plain), _allowing(checks, causes, "robust errors")


def _left_alone(check: Check, fit: Fit) -> Check:
    if check.status == "ok":
        return check
    advice = "The default fit, with no --se, --as-asked or --method bayes, allows for it."
    cause = "A posterior trusts its pdf" if isinstance(fit, Sampled) else "The errors are as asked"
    return replace(
        check, meaning=check.meaning or f"{cause}, so intervals may mislead.", advice=check.advice or advice
    )


def _allowing(checks: Sequence[Check], causes: Mapping[str, str], remedy: str) -> list[Check]:
    """The errors allow for the checks that have a cause. The last is the one that called for them."""
    mended = [check for check in reversed(checks) if check.name in causes]
    rest = (check for check in checks if check.name not in causes)
    return [*rest, *allowed_for(mended, causes[mended[0].name] if mended else "", remedy)]
