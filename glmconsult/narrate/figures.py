"""The numbers behind each predictor's picture: straight on the link scale, curved on the response scale."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import permutations

import numpy as np

from glmconsult.arrays import Floats
from glmconsult.estimands.averages import Averages, Prediction
from glmconsult.estimands.interactions import moderator_values
from glmconsult.figure import Figure, Panel, Series
from glmconsult.inference.uncertain import Uncertain
from glmconsult.models.links import IDENTITY, LOG, Link
from glmconsult.narrate.diagnostic_figures import diagnostic_figures
from glmconsult.narrate.grammar import capitalised
from glmconsult.narrate.vocabulary import PART_NAMES
from glmconsult.narrate.wording import Wording
from glmconsult.numerals import listed, side_by_side, when

MAX_PREDICTORS, MAX_LEVELS, MAX_PANELS = 12, 60, 24
MAX_LINES, MAX_POINTS = 5, 18  # in one panel; more are parted into small panels
VALUES_IN_A_CAPTION = 6
GRID, DATA_POINTS, DATA_BINS = 41, 400, 12
PART_AXES = {"any": "probability", "amount": "mean"}
Lines = Mapping[str | None, Sequence[Series]]


def figures(words: Wording) -> list[Figure]:
    coding, focus = words.coding, words.spec.focus
    names = sorted(words.results.predictors, key=lambda name: name not in focus)
    drawn = [name for name in names if len(_grid(words, name)) <= MAX_LEVELS][:MAX_PREDICTORS]
    axes = [name for name in drawn if name in words.results.varying]

    def legibility(pair: tuple[str, str]) -> tuple[bool, int, bool]:
        """A metric predictor runs along the axis, and the lines are few, or else the focus's."""
        return pair[0] in coding.metrics, -len(moderator_values(words.results, pair[1])), pair[1] in focus

    pairs = {
        frozenset(pair): pair
        for term in coding.terms
        for pair in sorted(permutations(term.columns, 2), key=legibility)
        if pair[0] in axes
        and pair[1] in drawn
        and len(moderator_values(words.results, pair[1])) <= MAX_PANELS
    }
    subjects: list[tuple[str, ...]] = [*((name,) for name in axes), *list(pairs.values())[:MAX_PREDICTORS]]
    # The fullest picture of the focus, or one that holds every predictor, answers the question.
    main = max((each for each in subjects if set(focus[:1] or names) <= set(each)), key=len, default=None)
    found = [replace(_Predictions(words, *each).figure(), is_main=each is main) for each in subjects]
    if not names and words.results.has_means:
        found.append(_overall(words))
    if left_out := [words.name(name) for name in names if name not in drawn]:
        limits = f"At most {MAX_PREDICTORS} predictors are drawn, each with at most {MAX_LEVELS} levels."
        found.append(
            Figure(name="", title="", description=f"Not drawn: {listed(left_out)}. {limits}", panels=())
        )
    return [*found, *diagnostic_figures(words)]


def _grid(words: Wording, name: str) -> list[float]:
    if factor := words.coding.factors.get(name):
        return list(range(len(factor.labels)))
    return np.linspace(*words.coding.metrics[name].range, GRID).tolist()


def _sharing_an_axis(panels: Sequence[Panel]) -> list[Panel]:
    values = np.concatenate(
        [part for each in panels for s in each.series for part in (s.y, s.low, s.high) if part]
    )
    known = values[np.isfinite(values)].tolist()
    return [replace(panel, y_covers=(min(known), max(known)) if known else ()) for panel in panels]


def _course(curve: Series, panel: Panel) -> str:
    """Each level's value; or a line's two ends, with its highest and lowest points if they lie between."""
    y = np.array(curve.y)
    known = np.nan_to_num(y, nan=y[0])
    extremes = {int(known.argmax()): "a peak", int(known.argmin()): "a low"}
    turns = sorted(i for i in extremes if not np.isclose(y[i], y[[0, -1]], rtol=1e-3, atol=0).any())
    places = [i for i in (range(len(y)) if panel.x_levels else {0, *turns, len(y) - 1}) if np.isfinite(y[i])]
    written = side_by_side(y[places].tolist(), "share" if panel.shares else "number")
    texts = defaultdict(lambda: "no estimate", zip(places, written, strict=True))
    if levels := panel.x_levels:
        return listed((f"{texts[i]} for {level}" for i, level in enumerate(levels)), limit=len(levels))
    between = listed(f"{extremes[i]} of {texts[i]}" for i in turns if i in places)
    ends = f"from {texts[0]} at the lowest {panel.x_label} to {texts[len(y) - 1]} at the highest"
    return ends + when(between, f", with {between} between")


def _courses(panel: Panel) -> str:
    fitted = (series for series in panel.series if series.kind != "data")
    return "; ".join(when(s.label, f"for {panel.legend} = {s.label}, ") + _course(s, panel) for s in fitted)


def _overall(words: Wording) -> Figure:
    """With no predictors: the one mean beside the data, or each category's probability."""
    results, categories = words.results, words.model.pdf.categories[:MAX_LEVELS]
    means = results.overall()[:MAX_LEVELS] if categories else [results.overall()[results.main]]
    y, low, high = np.array([(each.estimate, each.low, each.high) for each in means], float).T.tolist()
    data = [] if categories else [_observed(words, None, results.main)]
    subject = f"the probabilities of {words.y}" if categories else words.mean()
    panel = Panel(
        title="Response scale",
        x_label=words.label(words.model.sample.outcome.name) if categories else "",
        y_label=subject.removeprefix("the "),
        series=[*data, Series(kind="points", x=list(range(len(y))), y=y, low=low, high=high)],
        x_levels=categories or [words.all_rows],
        shares=results.mean_form(results.main) == "share",
    )
    caption = f"Estimated with {words.interval_name}s: {_courses(panel)}."
    return Figure(
        name=words.model.sample.outcome.name,
        title=capitalised(subject),
        description=caption + when(data, " Pale dots show the data as observed."),
        panels=[replace(panel, description=caption)],
        is_main=True,
    )


class _Predictions:
    """One predictor's predictions, with a line for each value of any moderator."""

    def __init__(self, words: Wording, name: str, moderator: str | None = None) -> None:
        self.words, self.results, self.name, self.moderator = words, words.results, name, moderator
        self.factor, self.grid = words.coding.factors.get(name), _grid(words, name)
        self.lines: dict[str | None, dict[str, float]] = {None: {}}
        if moderator:
            values = moderator_values(self.results, moderator)
            self.lines = {label: {moderator: x} for label, x in values.items()}

    def _along(self, source: Averages, line: str | None) -> Prediction:
        return source.at([self.lines[line] | {self.name: x} for x in self.grid])

    def _series(self, source: Averages, quantity: Uncertain, link: Link) -> Series:
        found = {key: values.tolist() for key, values in source.inference.bounds(quantity, link).items()}
        line = Series(kind="line", x=self.grid, y=found["estimate"], low=found["low"], high=found["high"])
        return replace(line, kind="points") if self.factor else line

    def _panel(self, title: str, y_label: str, lines: Lines, shares: bool = False) -> Panel:
        words, is_keyed = self.words, len(lines) > 1
        panel = Panel(
            title=title,
            x_label=words.label(self.name),
            y_label=y_label.removeprefix("the "),
            series=[
                replace(each, label=key if is_keyed else None) for key, own in lines.items() for each in own
            ],
            x_levels=self.factor.labels if self.factor else None,
            legend=words.label(self.moderator or words.model.sample.outcome.name),
            shares=shares,
        )
        return replace(panel, description=f"{title}: {panel.y_label} by {panel.x_label}: {_courses(panel)}.")

    def _means(self, title: str, y_label: str, outputs: Sequence[int], lines: Sequence[str | None]) -> Panel:
        """Several outputs or several lines, but not both."""
        drawn, averages = {}, self.results.averages
        for line in lines:
            for k in outputs:
                output = self.results.outputs[k]
                data = [] if self.moderator or output.part else [_observed(self.words, self.name, k)]
                fitted = self._series(averages, self._along(averages, line).mean[:, k], output.link)
                drawn[line or output.outcome] = [*data, fitted]
        return self._panel(title, y_label, drawn, self.results.mean_form(outputs[0]) == "share")

    def _response_panels(self, subject: str, outputs: Sequence[int]) -> list[Panel]:
        words, lines, kind = self.words, list(self.lines), self.words.vocabulary.mean_kind
        if self.moderator and len(lines) > MAX_LINES:
            titles = {line: f"{words.label(self.moderator)} = {line}" for line in lines}
            return _sharing_an_axis(
                [self._means(title, kind, outputs, [line]) for line, title in titles.items()]
            )
        is_crowded = len(outputs) > MAX_LINES or (self.factor and len(outputs) * len(self.grid) > MAX_POINTS)
        if len(outputs) > 1 and (self.moderator or is_crowded):
            return _sharing_an_axis(
                [self._means(words.phrase("{event}", k), kind, [k], lines) for k in outputs]
            )
        has_parts = any(output.part for output in self.results.outputs)
        return [self._means("Overall" if has_parts else "Response scale", subject, outputs, lines)]

    def _asides(self, is_parted: bool) -> list[Panel]:
        """What stands before the response scale: the two parts of a two-part pdf, or else the link scale."""
        results, lines, equations = self.results, list(self.lines), self.results.equations
        if len(lines) > MAX_LINES:
            return []
        parts = [
            self._means(PART_NAMES[each.part], PART_AXES[each.part], [k], lines)
            for k, each in enumerate(results.outputs)
            if each.part
        ]
        if parts or results.is_linear or (is_parted and len(equations) > 1):
            return parts
        straight = {
            line or equation.outcome: [
                self._series(results.typical, self._along(results.typical, line).linear[:, k], IDENTITY)
            ]
            for line in lines
            for k, equation in enumerate(equations)
        }
        against = when(len(equations) > 1, self.words.phrase(" against {base}"))
        return [self._panel("Link scale", self.words.vocabulary.link_unit + against, straight)]

    def _of_means(self) -> tuple[str, str, list[Panel]]:
        """The subject, the caption and the panels."""
        words, results = self.words, self.results
        overall = [k for k, each in enumerate(results.outputs) if not each.part]
        outputs = [results.main] if len(self.lines) > MAX_LINES else overall[-MAX_PANELS:]
        subject = f"the probabilities of {words.y}" if len(outputs) > 1 else words.mean(outputs[0])
        panels = self._response_panels(subject, outputs)
        asides = [replace(panel, is_aside=True) for panel in self._asides(len(panels) > 1)]
        others = results.has_others(self.name, self.moderator or self.name)
        scope = [*filter(None, (when(others, "over the other predictors"), words.over_groups))]
        caption = (
            f"Predictions{when(scope, f', averaged {listed(scope)},')} {self._summary(panels)}"
            + when(not self.moderator, f" Pale dots show the data as observed{when(others, ', unadjusted')}.")
            + when(1 < len(outputs) < len(overall), f" Only the last {MAX_PANELS} categories are drawn.")
        )
        return subject, caption, [*asides, *panels]

    def _of_odds(self) -> tuple[str, str, list[Panel]]:
        """Rows that were sampled by their outcome give ratios of odds, and no probabilities."""
        base = self.results.steps.typical([self.name])[self.name]
        typical = self.results.typical
        drawn: dict[str | None, list[Series]] = {}
        for line, at in self.lines.items():
            baseline = typical.at([at | {self.name: base}] * len(self.grid)).linear[:, 0]
            ratio = self._series(typical, self._along(typical, line).linear[:, 0] - baseline, IDENTITY)
            y, low, high = LOG.inverse(np.array([ratio.y, ratio.low, ratio.high])).tolist()
            drawn[line] = [replace(ratio, y=y, low=low, high=high)]
        parted = [drawn] if len(drawn) <= MAX_LINES else [{line: own} for line, own in drawn.items()]
        panels = [
            self._panel(listed(filter(None, each)) or "Response scale", "odds ratio", each) for each in parted
        ]
        caption = f"Odds ratios against {self.words.value(self.name, base)}, {self._summary(panels)}"
        return (
            self.words.phrase("the odds of {event}"),
            caption,
            [replace(each, is_ratio=True) for each in panels],
        )

    def _summary(self, panels: Sequence[Panel]) -> str:
        values = sum(len(self.grid) if self.factor else 2 for s in panels[0].series if s.kind != "data")
        is_short = len(panels) == 1 and values <= VALUES_IN_A_CAPTION
        return f"with {self.words.interval_name}s{when(is_short, f': {_courses(panels[0])}')}."

    def figure(self) -> Figure:
        subject, caption, panels = self._of_means() if self.results.has_means else self._of_odds()
        names = [self.name, *filter(None, [self.moderator])]
        title = f"{capitalised(subject)} by {listed(map(self.words.name, names))}"
        return Figure(name=":".join(names), title=title, description=caption, panels=panels)


def _observed(words: Wording, name: str | None, output: int) -> Series:
    """Amounts as they are; events and categories as their shares within slices of the predictor."""
    model, is_factor = words.model, name not in words.coding.metrics
    is_sliced = words.results.is_counted(output) or model.spec.exposure or model.spec.frequency
    rows = model.rows.thinned(100_000 if is_sliced else DATA_POINTS)
    x = rows.columns[name] if name else np.zeros(len(rows), int)
    y = np.exp(rows.y) if model.sample.formula.predicted.transform else rows.y
    if not is_sliced:
        jitter = np.random.default_rng(0).uniform(-0.15, 0.15, len(rows)) * is_factor
        return Series(kind="data", x=(x + jitter).tolist(), y=y.tolist())
    edges = np.linspace(0, 1, int(np.clip(rows.size.sum() // 20, 3, DATA_BINS)) + 1)[1:-1]
    bins = x if is_factor else np.searchsorted(np.unique(np.quantile(x, edges)), x)

    def per_bin(values: Floats) -> list[float]:
        totals = np.bincount(bins, rows.size)
        return (np.bincount(bins, values)[totals > 0] / totals[totals > 0]).tolist()

    codes = getattr(model.pdf, "codes", None)
    seen = y if codes is None else y == codes[output]
    return Series(kind="data", x=per_bin(x * rows.size), y=per_bin(seen * rows.weight))
