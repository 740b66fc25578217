"""The comparisons that findings quote: two average predictions, and the gap between them."""

import math
from dataclasses import replace
from itertools import product
from typing import NamedTuple

import numpy as np

from glmconsult.design.terms import Term
from glmconsult.design.variables import Factor
from glmconsult.estimands.averages import Setting
from glmconsult.estimands.effects import for_every_pair
from glmconsult.estimands.results import Results, rows_within
from glmconsult.estimands.steps import Ranges, Step
from glmconsult.inference.uncertain import mapped
from glmconsult.models.links import LOG
from glmconsult.report import Estimate
from glmconsult.spec import Scale

FEW_LEVELS, ENOUGH_ROWS = 4, 10


class Gap(NamedTuple):
    step: Step
    output: int
    means: list[float]  # before and after; empty where the data do not give both
    size: Estimate  # a ratio under a log link, and else a difference


def gaps(results: Results, step: Step, is_picked: bool = False, given: Setting | None = None) -> list[Gap]:
    """For each output. The intervals of a pair that `is_picked` from many allow for every pair."""
    averages, name, ends = results.averages, step.column, [step.before, step.after]
    if not results.has_means:
        typical = {**results.steps.typical(results.steps.moderators(name)), **(given or {})}
        linear = results.inference.of_columns(results.steps.contrast([step], typical))
        if not is_picked:
            return [Gap(step, 0, [], *results.compared(linear))]
        (size,) = for_every_pair(results, linear, results.inference.estimates(linear, "difference"), name)
        return [Gap(step, 0, [], results.as_compared(size))]
    if step.kind == "levels" and not given:
        both = averages.levels(name).mean[list(map(int, ends))]
    else:
        both = averages.at([{**(given or {}), name: end} for end in ends]).mean
    found, (differences,) = [], results.differences(both[1:] - both[:1])
    for k, estimates in enumerate(zip(*results.means(both), strict=True)):
        means = [each.estimate for each in estimates if each.estimate is not None]
        # A level that is all zeros has no ratio, and a factor's levels are all compared alike.
        lowest = results.level_values(name)[:, k].min() if step.kind == "levels" else min(means, default=0)
        # A table of pairs holds differences, and the pair that is picked from it must agree.
        is_tabled = is_picked and name in results.spec.pairwise
        is_ratio = results.outputs[k].link is LOG and lowest > 0 and not is_tabled
        own = averages.inference.logarithm(both[:, k]) if is_ratio else both[:, k]
        gap = own[1:] - own[:1]
        plain = averages.inference.estimates(gap, "difference") if is_ratio else [differences[k]]
        (size,) = for_every_pair(results, gap, plain, name) if is_picked else plain
        size = mapped(size, np.exp, "ratio") if is_ratio else size
        found.append(Gap(step, k, means if means[1:] else [], size))
    return found


def stays(one: Results, other: Results, name: str, by: str = "") -> bool:
    """Whether another fit leaves each of a predictor's gaps its verdict, and moves none by its error."""
    factor = one.coding.factors.get(name)
    steps = [one.steps.to_level(name, k) for k in factor.others] if factor else [one.steps.across(name)]
    settings = [{by: x} for x in one.steps.levels_or_ends(by)] if by else [{}]
    return all(
        a.size.direction == b.size.direction
        and abs((a.size.estimate or 0) - (b.size.estimate or 0)) <= (b.size.se or 0)
        for step, given in product(steps, settings)
        for a, b in zip(gaps(one, step, given=given), gaps(other, step, given=given), strict=True)
    )


def telling_output(results: Results, spans: np.ndarray) -> int:
    """Of an outcome's categories, the one that moves most. Only an end of an order shows its direction."""
    if not results.model.pdf.categories:
        return results.main
    spans = np.nan_to_num(spans)
    if results.model.pdf.thresholds:
        spans[1:-1], spans[-1] = -1, 2 * spans[-1]  # the top reads best
    return int(spans.argmax())


def telling_gap(results: Results, found: list[Gap]) -> Gap:
    """A clear gap comes before any unclear one."""
    spans = [abs(gap.size.estimate or 0) * (1 if gap.size.direction else 1e-6) for gap in found]
    return found[telling_output(results, np.array(spans))]


def well_filled(results: Results, name: str) -> np.ndarray:
    """Whether each level has more than a few rows: ten, or half as many as the typical row's level has."""
    factor, rows = results.coding.factors[name], results.model.rows
    sizes = np.bincount(factor.values, rows.trials * rows.weight) if results.spec.trials else factor.counts
    return sizes >= min(ENOUGH_ROWS, sizes @ sizes / sizes.sum() / 2)


def shared_ranges(results: Results, name: str) -> Ranges:
    if name not in results.coding.factors or results.ranges:
        return {}
    levels = np.flatnonzero(well_filled(results, name))
    return results.steps.shared_ranges(name, levels) if len(levels) > 1 else {}


def where_levels_meet(results: Results, name: str) -> Results | None:
    """Levels with slopes of their own are compared where all have rows. None if they never meet."""
    if not (ranges := shared_ranges(results, name)):
        return results
    is_wide = all(low < high for low, high in ranges.values())
    is_filled = is_wide and len(rows_within(results.model.rows, ranges)) >= ENOUGH_ROWS
    return results.within(*ranges.items()) if is_filled else None


def lists_every_level(results: Results, name: str, most: int = FEW_LEVELS) -> bool:
    """Whether a factor's levels are few enough to name, with none that rests on a few rows."""
    return len(results.coding.factors[name].labels) <= most and bool(well_filled(results, name).all())


def few_valued(results: Results, term: Term, name: str) -> str:
    """The other predictor of a product of two, if its values are few enough to name."""
    other, *more = (each for each in term.columns if each != name)
    return "" if more or len(results.steps.levels_or_ends(other)) > FEW_LEVELS else other


def in_order(factor: Factor) -> list[int]:
    """Levels as sentences list them: "drug against placebo", but more than two after their reference."""
    order = [factor.reference, *factor.others] if factor.others[1:] else [*factor.others, factor.reference]
    return sorted(order) if factor.scale is Scale.ORDINAL else order


def factor_output(results: Results, name: str) -> int:
    """The one that sentences about a factor speak of."""
    if not results.model.pdf.categories:
        return results.main
    if not results.coding.factors[name].others[1:]:
        return telling_gap(results, gaps(results, results.steps.across(name))).output
    return widest[1] if (widest := _widest_step(results, name)) else results.main


def widest_gaps(results: Results, name: str) -> tuple[Gap, list[Gap]] | None:
    """The widest between a factor's levels, and that pair's for every output."""
    if not (widest := _widest_step(results, name)):
        return None
    found = gaps(results, widest[0], is_picked=len(results.coding.factors[name].labels) > 2)
    gap = found[widest[1]]
    # An interval over 100 points wide says nothing.
    if gap.size.form == "points" and (gap.size.high or 0) - (gap.size.low or 0) > 1:
        gap = gap._replace(size=replace(gap.size, low=None, high=None))
    return gap, found


def _widest_step(results: Results, name: str) -> tuple[Step, int] | None:
    """From the lowest of the well-filled levels to the highest, and the output in which they are."""
    prediction, inference = results.averages.levels(name), results.averages.inference
    values = inference.bounds(prediction.mean)["estimate"] if results.has_means else prediction.linear.value
    values = np.where(well_filled(results, name)[:, None], values, np.nan)
    if np.isfinite(values).sum(axis=0).min() < 2:
        return None
    output = telling_output(results, np.nanmax(values, axis=0) - np.nanmin(values, axis=0))
    lowest, highest = int(np.nanargmin(values[:, output])), int(np.nanargmax(values[:, output]))
    is_level = math.isclose(values[lowest, output], values[highest, output], rel_tol=1e-7)
    return None if is_level else (Step(name, lowest, highest, "levels"), output)
