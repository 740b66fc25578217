"""Whether the conclusions survive the model that a check advises."""

from glmconsult.estimands.effects import effects
from glmconsult.estimands.reader import Reader
from glmconsult.numerals import listed
from glmconsult.report import Estimate

STATES = {1: "clearly positive", 0: "unclear", -1: "clearly negative"}


def verdict(first: Reader, second: Reader) -> str:
    same_layout = (
        first.coding.terms == second.coding.terms and first.words.equations == second.words.equations
    )
    before, after = ((_coefficients if same_layout else _effects)(reader) for reader in (first, second))
    shared = [name for name in before if name in after and after[name].low is not None]
    # A table's margins are fitted alike with or without its interactions, so agreeing there says nothing.
    if not shared or not (same_layout or first.coding.metrics or first.model.pdf.categories):
        return ""
    changes: dict[str, list[str]] = {}
    for name in shared:
        if after[name].direction != before[name].direction:
            changes.setdefault(STATES[after[name].direction], []).append(name)
    noun = "coefficient" if same_layout else "average effect"
    if not changes:
        return f"In that fit, no {noun} changes its direction or clarity."
    said = (
        f"the {noun}s of {listed(names, 5)} become {state}"
        if names[1:]
        else f"the {noun} of {names[0]} becomes {state}"
        for state, names in changes.items()
    )
    return f"In that fit, {listed(said)}."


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
