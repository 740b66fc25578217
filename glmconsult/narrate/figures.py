"""The numbers behind each predictor's picture: straight on the link scale, curved on the response scale."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import permutations

import numpy as np

from glmconsult.arrays import Floats
from glmconsult.estimands.interactions import moderator_values
from glmconsult.figure import Figure, Panel, Series
from glmconsult.inference.uncertain import Uncertain
from glmconsult.models.links import LINKS, Link
from glmconsult.narrate.diagnostic_figures import diagnostic_figures
from glmconsult.narrate.wording import Wording
from glmconsult.numerals import distinct, when

MAX_PREDICTORS, MAX_LEVELS, MAX_LINES = 12, 30, 8
GRID, DATA_POINTS, DATA_BINS = 25, 400, 12


def figures(words: Wording) -> list[Figure]:
    coding = words.coding
    drawn = [name for name in coding.variables if len(_grid(words, name)) <= MAX_LEVELS][:MAX_PREDICTORS]
    pairs = {
        frozenset(pair): pair
        for term in coding.terms
        for pair in sorted(permutations(term.columns, 2), key=lambda pair: pair[0] in coding.metrics)
        if set(pair) <= set(drawn) and len(moderator_values(words.results, pair[1])) <= MAX_LINES
    }
    crossed = [_figure(words, *pair) for pair in list(pairs.values())[:MAX_PREDICTORS]]
    return [*(_figure(words, name) for name in drawn), *crossed, *diagnostic_figures(words)]


def _grid(words: Wording, name: str) -> list[float]:
    if factor := words.coding.factors.get(name):
        return list(range(len(factor.labels)))
    return np.linspace(*words.coding.metrics[name].range, GRID).tolist()


def _series(words: Wording, name: str, label: str | None, quantity: Uncertain, link: Link) -> Series:
    found = {key: values.tolist() for key, values in words.results.inference.bounds(quantity, link).items()}
    return Series(
        kind="points" if name in words.coding.factors else "line",
        label=label,
        x=_grid(words, name),
        y=found["estimate"],
        low=found["low"],
        high=found["high"],
    )


def _figure(words: Wording, name: str, moderator: str | None = None) -> Figure:
    """With a moderator, one line for each of its values; else one for each category."""
    grid, link = _grid(words, name), words.model.response_link
    lines: Mapping[str | None, Mapping[str, float]] = {None: {}}
    if moderator:
        lines = {
            label: {moderator: value} for label, value in moderator_values(words.results, moderator).items()
        }
    straight, curved, focus = [], [], words.results.output_of(0)
    for label, given in lines.items():
        mean, linear = words.results.averages.at([{**given, name: value} for value in grid])
        for k, equation in list(enumerate(words.results.equations))[: 1 if moderator else MAX_LINES]:
            straight.append(_series(words, name, label or equation.outcome, linear[:, k], LINKS["identity"]))
        for k in [focus] if moderator else range(len(words.results.outputs))[-MAX_LINES - 4 :]:
            curved.append(_series(words, name, label or words.results.outputs[k].outcome, mean[:, k], link))
    is_split = len(words.results.outputs) > 1 and not moderator
    data = [] if moderator else list(_data(words, name))
    factor = words.coding.factors.get(name)
    subject = f"the probabilities of {words.y}" if is_split else words.mean()

    def panel(title: str, y_label: str, series: Sequence[Series], shares: bool = False) -> Panel:
        legend = words.name(moderator) if moderator else words.y if len(series) > 1 and is_split else None
        levels = factor.labels if factor else None
        return Panel(
            title=title,
            x_label=words.name(name),
            y_label=y_label,
            series=series,
            x_levels=levels,
            legend=legend,
            shares=shares,
        )

    response = panel(
        "Response scale",
        subject.removeprefix("the "),
        [*data, *curved],
        words.results.mean_form(words.results.main) == "share",
    )
    on_link = [] if words.results.is_linear else [panel("Link scale", words.vocabulary.link_unit, straight)]
    by = words.name(name) + (f" and {words.name(moderator)}" if moderator else "")
    return Figure(
        title=f"{subject[0].upper()}{subject[1:]} by {by}",
        description=_described(
            words, name, curved, bool(data), words.results.has_others(name, moderator or name)
        ),
        panels=[*on_link, response],
    )


def _described(words: Wording, name: str, curves: Sequence[Series], has_data: bool, has_others: bool) -> str:
    said, factor = [], words.coding.factors.get(name)
    for curve in curves:
        values = distinct(
            [None if np.isnan(y) else y for y in curve.y], words.results.mean_form(words.results.main)
        )
        if factor:
            course = ", ".join(
                f"{value} for {label}" for value, label in zip(values, factor.labels, strict=True)
            )
        else:
            course = f"from {values[0]} at the lowest {words.name(name)} to {values[-1]} at the highest"
        said.append(f"{curve.label}: {course}" if curve.label else course)
    intro = (
        f"Predictions{when(has_others, ', averaged over the other predictors,')} with "
        f"{words.confidence} intervals"
    )
    data = " Pale dots show the data as observed" + when(has_others, ", unadjusted for the others") + "."
    return f"{intro}: {'; '.join(said)}.{data * has_data}"


def _data(words: Wording, name: str) -> Iterator[Series]:
    """Amounts as they are; events and categories as their shares within slices of the predictor."""
    model, is_factor = words.model, name in words.coding.factors
    rows = model.rows.thinned(100_000)
    is_event = words.results.mean_form(words.results.main) == "share" and model.pdf.is_discrete
    if not (is_event or model.spec.exposure or model.spec.frequency):
        rows = rows.thinned(DATA_POINTS)
        y = np.exp(rows.y) if model.sample.formula.predicted.transform else rows.y
        jitter = np.random.default_rng(0).uniform(-0.15, 0.15, len(rows)) * is_factor
        yield Series(kind="data", x=(rows.columns[name] + jitter).tolist(), y=y.tolist())
        return
    x = rows.columns[name]
    count = int(np.clip(rows.size.sum() // 20, 3, DATA_BINS))
    bins = (
        x if is_factor else np.searchsorted(np.unique(np.quantile(x, np.linspace(0, 1, count + 1)[1:-1])), x)
    )

    def per_bin(values: Floats, size: Floats) -> list[float]:
        totals = np.bincount(bins, size)
        return (np.bincount(bins, values)[totals > 0] / totals[totals > 0]).tolist()

    codes = getattr(model.pdf, "codes", None)
    for k, output in list(enumerate(words.results.outputs))[-MAX_LINES - 4 :]:
        seen = rows.y if codes is None else rows.y == codes[k]
        seen = np.exp(seen) if model.sample.formula.predicted.transform else seen
        yield Series(
            kind="data",
            label=output.outcome,
            x=per_bin(x * rows.size, rows.size),
            y=per_bin(seen * rows.weight, rows.size),
        )
