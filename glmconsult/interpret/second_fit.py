"""Whether the conclusions survive the model that a check advises."""

from glmconsult.interpret.effects import effects
from glmconsult.interpret.reader import Reader
from glmconsult.numerals import listed
from glmconsult.report import Estimate


def verdict(first: Reader, second: Reader) -> str:
    same_layout = (
        first.coding.terms == second.coding.terms and first.words.equations == second.words.equations
    )
    before, after = ((_coefficients if same_layout else _effects)(reader) for reader in (first, second))
    changes = []
    for name in (name for name in before if name in after and after[name].low is not None):
        old, new = before[name].direction, after[name].direction
        if old != new:
            clear = f"clearly {'positive' if new > 0 else 'negative'}"
            changes.append(f"{name} {'turns' if old else 'becomes'} {clear if new else 'unclear'}")
    noun = "coefficient" if same_layout else "average effect"
    if not before:
        return ""
    if not changes:
        return f"In that fit, no {noun} changes its direction or clarity."
    return f"In that fit, the {noun} of {listed(changes, 5)}."


def _named(name: str, outcome: str | None) -> str:
    return name if outcome is None else f"{name} for {outcome}"


def _coefficients(reader: Reader) -> dict[str, Estimate]:
    return {
        _named(column.name, outcome): estimate
        for column, found in zip(reader.coding.columns[1:], reader.link_estimates[1:], strict=True)
        for outcome, estimate in zip(reader.words.equations, found, strict=True)
    }


def _effects(reader: Reader) -> dict[str, Estimate]:
    return {
        _named(
            effect.predictor + ("" if effect.level is None else f"[{effect.level}]"), effect.outcome
        ): effect
        for effect in effects(reader)
        if effect.low is not None
    }
