"""Which pictures a report has, and which of them answers its question."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import product

import numpy as np

from glmconsult.figure import Figure, Panel, Turn
from glmconsult.narrate.grammar import capitalised
from glmconsult.numerals import joined, when
from glmconsult.render.document.blocks import Forest, Picture
from glmconsult.render.document.cells import (
    abridged,
    by_equation,
    count,
    grouped,
    level_label,
    shown_coefficients,
)
from glmconsult.render.document.manuscript import comparison_label
from glmconsult.render.document.tables import simple_effect_heading
from glmconsult.report import Coefficient, Estimate, Landmark, Report, SimpleEffect

ROWS_A_FOREST = 36
Rows = Sequence[tuple[str, Estimate]]


def _forests(x_label: str, headed: Iterable[tuple[str, Rows]]) -> Iterator[Forest]:
    """As few plots as hold the rows, parted between headings where they can be."""
    plots: list[list[tuple[str, Estimate | None]]] = [[]]
    for heading, rows in headed:
        form = rows[0][1].form
        for start in range(0, len(rows), ROWS_A_FOREST):
            part = rows[start : start + ROWS_A_FOREST]
            if plots[-1] and len(plots[-1]) + len(part) > ROWS_A_FOREST:
                plots.append([])
            plots[-1] += [*[(heading, None)] * bool(heading), *part]
    axis = {"ratio": " (log axis)", "points": " (percentage points)"}.get(form, "")
    return (Forest(form, capitalised(x_label) + axis, rows) for rows in plots)


def _key(report: Report) -> str:
    return f"Estimates with {report.estimation.interval_name}s. The upright line marks no difference."


def _coefficients(report: Report) -> Iterator[Picture]:
    shown, cuts = shown_coefficients(report)

    def row(each: Coefficient, kind: str) -> tuple[str, Estimate]:
        name = level_label(report, each.term, each.label, each.level)
        return comparison_label(each, name, kind), each.response_scale

    plots: list[Forest] = []
    for alike in grouped(
        (each for each in shown if each.is_comparison), lambda each: (each.response_scale.form, each.part)
    ):
        kind, equations = alike[0].response_scale.kind, by_equation(alike)
        plots += _forests(kind, ((own[0].equation or "", [row(c, kind) for c in own]) for own in equations))
    if plots:
        yield Picture("coefficients", "Coefficients on the response scale", joined(_key(report), cuts), plots)


def _simple_effects(report: Report) -> Iterator[Picture]:
    """As ratios where the model compares by them, since the interaction's test is of those."""
    overall = [each for each in report.simple_effects if not each.part]
    if not overall:
        return
    shown, cuts = abridged(report, overall, lambda each: each.moderator, lambda each: each.at)
    as_ratios = all(each.ratio for each in shown)

    def row(effect: SimpleEffect) -> tuple[str, Estimate]:
        name = joined(effect.at, when(effect.rows is not None, f"(n = {count(effect.rows)})"))
        return name, effect.ratio if effect.ratio and as_ratios else effect

    headed = (
        (joined(simple_effect_heading(report, own[0]), own[0].outcome, by=", for "), list(map(row, own)))
        for own in grouped(shown, lambda each: (each.predictor, each.level, each.moderator, each.outcome))
    )
    plots = list(_forests(report.ratio_kind() if row(shown[0])[1].form == "ratio" else "difference", headed))
    yield Picture("simple-effects", "Comparisons within each level", joined(_key(report), cuts), plots)


def _turns(panel: Panel, marks: Sequence[Landmark]) -> Iterator[Turn]:
    """Only where the panel's one line itself turns: a landmark may be of one level or one category."""
    lines = [series for series in panel.series if series.kind == "line"]
    for line, mark in product(lines, marks) if len(lines) == 1 else ():
        if mark.estimate is None or mark.low is None or mark.high is None:
            continue
        step = line.x[1] - line.x[0]
        before, at, after = np.interp([mark.estimate + side * step for side in (-1, 0, 1)], line.x, line.y)
        if at > max(before, after) or at < min(before, after):
            yield Turn(x=mark.estimate, y=float(at), low=mark.low, high=mark.high)


def _picture(report: Report, figure: Figure) -> Picture:
    """A predictor's own picture marks where its curve peaks or bottoms out."""
    marks = [
        each for each in report.landmarks if each.predictor == figure.name and each.kind in ("peak", "low")
    ]
    panels = [replace(panel, turns=list(_turns(panel, marks))) for panel in figure.panels]
    key = when(any(panel.turns for panel in panels), "An orange bar holds the interval of a turning point.")
    return Picture(
        figure.name, figure.title, joined(figure.description, *(mark.meaning for mark in marks), key), panels
    )


def pictures(report: Report) -> list[Picture]:
    figures = (_picture(report, figure) for figure in report.figures if figure.panels)
    return [*_simple_effects(report), *_coefficients(report), *figures]


def main_picture(report: Report) -> Picture | None:
    """The question's own picture, on the response scale alone; without one question, the coefficients."""
    named = {picture.name: picture for picture in reversed(pictures(report))}
    wanted = [
        *["simple-effects"] * any(each.predictor in report.focus for each in report.simple_effects),
        *(figure.name for figure in report.figures if figure.is_main),
        "coefficients",
    ]
    if not (picture := next((named[name] for name in wanted if name in named), None)):
        return None
    plots = [plot for plot in picture.plots if not (isinstance(plot, Panel) and plot.is_aside)]
    return picture._replace(plots=plots)
