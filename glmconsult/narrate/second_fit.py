"""Whether the conclusions survive the model that a check advises."""

from glmconsult.estimands.effects import changes
from glmconsult.estimands.results import Results
from glmconsult.numerals import listed
from glmconsult.report import Estimate

STATES = {1: "clearly positive", 0: "unclear", -1: "clearly negative"}


def verdict(first: Results, second: Results) -> str:
    same_layout = first.coding.terms == second.coding.terms and first.equations == second.equations
    before, after = ((_coefficients if same_layout else _effects)(results) for results in (first, second))
    shared = [name for name in before if name in after and after[name].low is not None]
    # A table's margins are fitted alike with or without its interactions, so agreeing there says nothing.
    if not shared or not (same_layout or first.coding.metrics or first.model.pdf.categories):
        return ""
    altered: dict[str, list[str]] = {}
    for name in shared:
        if after[name].direction != before[name].direction:
            altered.setdefault(STATES[after[name].direction], []).append(name)
    noun = "coefficient" if same_layout else "average effect"
    if not altered:
        return f"In that fit, no {noun} changes its direction or clarity."
    said = (
        f"the {noun}s of {listed(names, 5)} become {state}"
        if names[1:]
        else f"the {noun} of {names[0]} becomes {state}"
        for state, names in altered.items()
    )
    return f"In that fit, {listed(said)}."


def _named(name: str, outcome: str | None) -> str:
    return name if outcome is None else f"{name} for {outcome}"


def _coefficients(results: Results) -> dict[str, Estimate]:
    return {
        _named(column.name, equation.outcome): estimate
        for column, found in zip(results.coding.columns[1:], results.inference.coefficients[1:], strict=True)
        for equation, estimate in zip(results.equations, found, strict=True)
    }


def _effects(results: Results) -> dict[str, Estimate]:
    found = {}
    for name in results.coding.variables:
        factor = results.coding.factors.get(name)
        for change in changes(results, name):
            level = f"[{factor.labels[int(change.step.after)]}]" if factor else ""
            found[_named(name + level, results.outputs[change.output].outcome)] = change.per_unit
    return {name: each for name, each in found.items() if each.low is not None}
