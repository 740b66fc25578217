"""Pictures of how well the model fits: residuals that suit any pdf, and a posterior with its predictions."""

from collections.abc import Iterator
from itertools import product

import numpy as np
from scipy import stats

from glmconsult.design.variables import Factor
from glmconsult.figure import Figure, Panel, Series
from glmconsult.fitting.fit import Sampled
from glmconsult.narrate.group_figure import group_figure
from glmconsult.narrate.wording import Wording
from glmconsult.numerals import interval, when

POINTS, REPLICATES, MAX_POSTERIORS = 600, 200, 24


def diagnostic_figures(words: Wording) -> Iterator[Figure]:
    yield from filter(None, [group_figure(words)])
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
