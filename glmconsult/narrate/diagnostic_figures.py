"""Pictures of the model itself: its groups, residuals that suit any pdf, and a posterior."""

from collections.abc import Iterator
from itertools import islice, product

import numpy as np
from scipy import stats

from glmconsult.arrays import Floats, Ints
from glmconsult.design.variables import Factor
from glmconsult.estimands.groups import average_row, own_effects
from glmconsult.figure import Figure, Panel, Series
from glmconsult.fitting.fit import Sampled
from glmconsult.inference.uncertain import critical
from glmconsult.models.grouping import Varying
from glmconsult.narrate.groups import effect_name, those
from glmconsult.narrate.wording import Wording
from glmconsult.numerals import interval, number, when

POINTS, REPLICATES, MAX_POSTERIORS = 600, 200, 24
MOST_PANELS, MOST_GROUPS, MOST_NAMES, GRID = 4, 60, 20, 25


def diagnostic_figures(words: Wording) -> Iterator[Figure]:
    yield from _groups(words)
    yield _residuals(words)
    if isinstance(words.results.fit, Sampled):
        yield _posteriors(words)
        yield _posterior_predictive(words)


def _residuals(words: Wording) -> Figure:
    """Quantile residuals (Dunn and Smyth, 1996) are standard normal under any pdf that is right."""
    fit, pdf, rows = words.results.fit, words.model.pdf, words.model.rows.thinned(POINTS)
    if fit.is_separated:
        # A row that is predicted without error has no place on the link scale.
        unsettled = np.abs(fit.eta(rows)).max(axis=0) < 7
        rows = rows[unsettled] if unsettled.any() else rows
    eta = fit.eta(rows)
    distribution = pdf.distribution(rows, eta, fit.shape)
    share = distribution.cdf(rows.y)
    if pdf.is_discrete:
        share -= np.random.default_rng(0).uniform(size=len(rows)) * (share - distribution.cdf(rows.y - 1))
    residuals = stats.norm.ppf(np.clip(share, 1e-9, 1 - 1e-9))
    expected = stats.norm.ppf((np.arange(len(rows)) + 0.5) / len(rows)).tolist()
    ends = [expected[0], expected[-1]]
    scatter = Series(kind="data", x=eta[0].tolist(), y=residuals.tolist())
    ordered = [
        Series(kind="data", x=expected, y=np.sort(residuals).tolist()),
        Series(kind="line", x=ends, y=ends),
    ]
    some = when(len(rows) < len(words.model.rows), f" of {POINTS} rows drawn at random")
    beyond = f"{np.mean(np.abs(residuals) > 1.96):.0%} lie beyond ±1.96, where 5% are expected."
    return Figure(
        name="residuals",
        title="Residuals",
        description=f"Quantile residuals{some}. If the model is right, they form a level band of even width "
        f"in the first panel and follow the line in the second. {beyond}",
        panels=[
            Panel(
                title="Against the fit",
                description=f"Quantile residuals against the linear predictor. {beyond}",
                x_label="linear predictor",
                y_label="quantile residual",
                series=[scatter],
                zero_line="y",
            ),
            Panel(
                title="Against the pdf",
                description=f"The residuals run from {residuals.min():.1f} to {residuals.max():.1f}, "
                f"where the pdf expects {ends[0]:.1f} to {ends[1]:.1f}.",
                x_label="expected",
                y_label="quantile residual",
                series=ordered,
            ),
        ],
    )


def _posterior(words: Wording, place: int, equation: int) -> Panel:
    results = words.results
    raw, (outcome, part, _) = results.inference.raw[place, equation], results.equations[equation]
    (summary,) = results.inference.estimates(raw, "number")
    grid = np.linspace(np.quantile(raw.spread, 0.001), np.quantile(raw.spread, 0.999), 60)
    against = when(outcome, words.phrase(", {category} against {base}", results.output_of(equation)))
    title = words.coding.columns[place].name + against + when(part, f", {part}")
    return Panel(
        title=title,
        description=f"The posterior of {title} on the link scale: {interval(summary)}.",
        x_label="coefficient",
        y_label="density",
        series=[Series(kind="line", x=grid.tolist(), y=stats.gaussian_kde(raw.spread)(grid).tolist())],
        zero_line="x",
    )


def _posteriors(words: Wording) -> Figure:
    first = int(words.coding.width > 1 or bool(words.model.pdf.thresholds))
    places = list(product(range(first, words.coding.width), range(len(words.results.equations))))
    cut = when(places[MAX_POSTERIORS:], f" These are the first {MAX_POSTERIORS} of {len(places):,}.")
    return Figure(
        name="posteriors",
        title="Posteriors of the coefficients",
        description=f"How credible each value is, on the link scale. An upright line marks zero.{cut}",
        panels=[_posterior(words, *place) for place in places[:MAX_POSTERIORS]],
    )


def _posterior_predictive(words: Wording) -> Figure:
    fit, model, rows = words.results.fit, words.model, words.model.rows.thinned(5000)
    assert isinstance(fit, Sampled)
    random, outcome = np.random.default_rng(model.spec.seed), model.sample.outcome
    labels = None
    if isinstance(outcome, Factor):
        labels = [outcome.labels[code] for code in (outcome.reference, *outcome.others)]
        edges = np.arange(len(outcome.labels) + 1) - 0.5
    elif model.pdf.is_discrete and np.ptp(rows.y) < 30:
        edges = np.arange(rows.y.min(), rows.y.max() + 2) - 0.5
    else:
        edges = np.histogram_bin_edges(rows.y, 20)

    def shares(values: np.ndarray) -> np.ndarray:
        return np.histogram(values, edges, weights=rows.weight)[0] / rows.weight.sum()

    simulated = []
    for params in fit.draws[:: len(fit.draws) // REPLICATES]:
        coefficients, shape = model.split(params)
        eta = model.coding.linear(rows, coefficients) + rows.offset
        if rows.groups:
            effects = model.grouping.new_effects(params[model.spread_slice], len(eta), random)
            eta += model.grouping.shift(rows, effects)
        simulated.append(shares(model.pdf.distribution(rows, eta, shape).ppf(random.uniform(size=len(rows)))))
    low, middle, high = np.quantile(simulated, [0.025, 0.5, 0.975], axis=0).tolist()
    x, seen = ((edges[1:] + edges[:-1]) / 2).tolist(), shares(rows.y)
    series = [
        Series(kind="points" if labels else "line", label="simulated", x=x, y=middle, low=low, high=high),
        Series(kind="points", label="observed", x=x, y=seen.tolist()),
    ]
    name = words.predicted
    within = np.sum((seen >= low) & (seen <= high))
    inside = f"{within} of the {len(seen)} observed shares lie in the simulated 95% range."
    return Figure(
        name="predictive",
        title="Posterior predictive check",
        description=f"The observed distribution of {name} beside data simulated from the posterior. {inside}",
        panels=[
            Panel(
                title="Observed and simulated",
                description=f"The observed and simulated shares of {name}. {inside}",
                x_label=name,
                y_label="share of rows",
                series=series,
                x_levels=labels,
                shares=True,
            )
        ],
    )


def _groups(words: Wording) -> Iterator[Figure]:
    parts = words.model.grouping.parts
    if not (panels := list(islice((panel for part in parts for panel in _panels(words, part)), MOST_PANELS))):
        return
    thinned = f" At most {MOST_GROUPS} groups are shown, evenly from the lowest to the highest."
    yield Figure(
        name="groups",
        title="The groups",
        description=f"Each group's own estimate, shrunk towards the typical group. Bars hold "
        f"{words.confidence} intervals.{when(any(part.count > MOST_GROUPS for part in parts), thinned)}",
        panels=panels,
    )


def _panels(words: Wording, part: Varying) -> Iterator[Panel]:
    for name in islice(part.coding.metrics, 1):
        yield _lines(words, part, name)
    for column, weights in enumerate([average_row(words.results, part), *part.coding.to_raw[1:]]):
        modes, ses = (each[0] for each in own_effects(words.results, part, weights))
        if ses.any():
            yield _ranked(words, part, effect_name(part, column) if column else "average level", modes, ses)


def _shown(modes: Floats) -> Ints:
    return np.argsort(modes)[np.linspace(0, len(modes) - 1, min(len(modes), MOST_GROUPS)).round().astype(int)]


def _ranked(words: Wording, part: Varying, effect: str, modes: Floats, ses: Floats) -> Panel:
    shown, is_named = _shown(modes), part.count <= MOST_NAMES
    ranks = np.arange(part.count) if is_named else 1 + np.argsort(np.argsort(modes))[shown]
    reach = ses[shown] * critical(words.spec.confidence)
    low, y, high = (modes[shown] + reach * [[-1], [0], [1]]).tolist()
    return Panel(
        title=f"The {effect} by {words.label(part.name)}",
        description=f"Each group's {effect} lies from {number(modes.min(), 'difference')} to "
        f"{number(modes.max(), 'difference')} from the typical one.",
        x_label=f"{those(words, part)}, from the lowest to the highest",
        y_label=f"Distance from the typical{when(not words.results.is_linear, ', on the link scale')}",
        series=[Series(kind="points", x=ranks.tolist(), y=y, low=low, high=high)],
        x_levels=[part.labels[group] for group in shown] if is_named else None,
        zero_line="y",
    )


def _lines(words: Wording, part: Varying, name: str) -> Panel:
    """Each group's prediction along one predictor, with the others at their average."""
    model, fit, output = words.model, words.results.fit, words.results.output_of(0)
    assert fit.groups
    rows, grid = model.rows.thinned(2000), np.linspace(*part.coding.metrics[name].range, GRID)
    moved, shares = [rows.setting({name: x}) for x in grid], rows.weight / rows.weight.sum()
    fixed, own = (
        np.array([c.column_sums(each, shares) for each in moved]).T for c in (model.coding, part.coding)
    )
    typical = model.split(fit.params)[0] @ fixed
    shifts = np.stack(fit.groups.modes[part.strands], axis=-1) @ own
    shown = _shown(shifts[0, :, -1] - shifts[0, :, 0])
    each = model.mean(typical[:, None] + shifts[:, shown], fit.shape)[output]
    # A NaN ends each group's line.
    x, y = np.insert(np.broadcast_arrays(grid, each), GRID, np.nan, axis=-1).reshape(2, -1).tolist()
    return Panel(
        title=f"Each {words.label(part.name)} (grey) and the typical one",
        description=f"{len(each)} grey lines, one for each group, show {words.mean(output)} along "
        f"{words.name(name)}. The coloured one is the typical group's.",
        x_label=name,
        y_label=words.mean(output).removeprefix("the "),
        series=[
            Series(kind="faint", x=x, y=y),
            Series(kind="line", x=grid.tolist(), y=model.mean(typical, fit.shape)[output].tolist()),
        ],
        shares=words.results.mean_form(output) == "share",
    )
