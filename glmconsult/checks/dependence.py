"""Whether rows that nobody declared related are alike: those of one person or site, or neighbours in time."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
from scipy.special import fdtrc

from glmconsult.algebra import inverse, times
from glmconsult.arrays import Floats, Ints, varies_within
from glmconsult.checks.inspection import Inspection
from glmconsult.combinations import refusal
from glmconsult.data.guessing.times import time_columns
from glmconsult.data.guessing.units import repeating_units
from glmconsult.design.blocks import Block
from glmconsult.errors import ConsultError
from glmconsult.fitting.fit import Fit
from glmconsult.fitting.mixed.estimate import bears_laplace
from glmconsult.inference.few_units import cr2, crossed, hc3
from glmconsult.inference.groups import outermost
from glmconsult.inference.sandwich import MIN_CLUSTERS
from glmconsult.inference.serial import Series
from glmconsult.inference.wald import Wald
from glmconsult.models.model import Model
from glmconsult.numerals import counted, listed, number, p_value, when
from glmconsult.report import Check

# A false alarm costs little width. A comparison between units is much too sure if their likeness is missed.
WITHIN_LEVEL, BETWEEN_LEVEL, SERIAL_LEVEL = 0.05, 0.25, 0.1
MOST_CANDIDATES, MOST_CELLS, SHORTEST_SERIES = 4, 30_000_000, 10


class Dependence(NamedTuple):
    check: Check
    cause: str = ""  # opens the line about the repair
    errors: Callable[[Fit], Wald] | None = None  # where the rows are alike


class Unit(NamedTuple):
    name: str
    codes: Ints
    p: float
    is_alike: bool


def dependence(look: Inspection) -> list[Dependence]:
    found = [each for each in [_repeated_units(look)] if each]
    if not any(each.errors for each in found):
        found += filter(None, [_neighbours(look)])
    return found


def unused_units(model: Model) -> list[str]:
    """The likeliest of the columns that name a unit with several rows, and have no part in the model."""
    sample, grouping = model.sample, (name for term in model.grouping.terms for name in term.columns)
    used = [*sample.asked, *sample.spec.roles.values(), *grouping]
    return repeating_units(sample.table, used)[:MOST_CANDIDATES]


def _repeated_units(look: Inspection) -> Dependence | None:
    fit, sample = look.fit, look.model.sample
    if not (units := [unit for name in unused_units(look.model) if (unit := _unit(fit, name))]):
        return None
    if (clearest := min(units, key=lambda unit: unit.p)).is_alike:
        # How much people differ can hide how much items do.
        units = [each if each.is_alike else _unit(fit, each.name, clearest.codes) or each for each in units]
    by_name = {unit.name: unit for unit in units}
    alike = [by_name[name] for name in outermost({unit.name: unit.codes for unit in units if unit.is_alike})]
    same = f"with the same {listed((unit.name for unit in alike or units), last='or')}"
    name, evidence = "repeated units", {"p": min(unit.p for unit in units)}
    if not alike:
        finding = f"Rows {same} are not clearly alike."
        return Dependence(Check(name=name, status="ok", finding=finding, evidence=evidence))
    first, groups = alike[0], max(int(unit.codes.max()) + 1 for unit in alike)
    is_fitted = look.pdf.equations == 1 and (len(alike) == 1 or bears_laplace(look.model, groups))
    takes_groups = is_fitted or sample.spec.method == "bayes"
    is_offered = takes_groups and not refusal(sample.spec, "--group")
    check = Check(
        name=name,
        status="warning",
        finding=f"The {counted(sample.observations, 'row')} hold only {first.codes.max() + 1:,} values of "
        f"{first.name}, and rows {same} look alike ({p_value(first.p)}).",
        advice=when(is_offered, "An intercept for each also says how much they differ."),
        spec=look.advice(group=[unit.name for unit in alike]) if is_offered else None,
        evidence=evidence,
    )

    def errors(fit: Fit) -> Wald:
        parts = [cr2(fit, unit.name, unit.codes) for unit in alike]
        if not parts[1:]:
            return parts[0]
        # No sandwich of a penalised fit falls below the model's variance, so that is what they share.
        shared = fit.covariance if fit.is_penalised else hc3(fit).covariance
        return crossed(parts, listed(unit.name for unit in alike), shared)

    return Dependence(check, f"Rows {same} are alike", errors)


def unit_codes(fit: Fit, name: str) -> Ints:
    """For the rows of the fit. One that names no unit is a unit by itself."""
    column = fit.model.sample.table.column(name)
    # Numbers tell units apart as well as their text, which would take another pass over the file.
    if column.is_typed and np.nanmax(np.abs(column.ends)) < 2**53:
        labels = column.values
    else:
        labels = np.where((codes := column.levels().codes) < 0, np.nan, codes)
    return np.unique(labels[fit.model.rows.position], return_inverse=True, equal_nan=False)[1]


def _unit(fit: Fit, name: str, beside: Ints | None = None) -> Unit | None:
    columns, codes = fit.model.rows.columns, unit_codes(fit, name)
    compares_units = not all(varies_within(values, codes) for values in columns.values())
    if not (3 if compares_units else MIN_CLUSTERS) <= codes.max() + 1 < fit.model.sample.observations:
        return None
    tests = [_likeness(fit, codes, equation, beside) for equation in range(min(fit.model.pdf.equations, 5))]
    p = min(min(tests) * len(tests), 1)
    return Unit(name, codes, p, p < (BETWEEN_LEVEL if compares_units or not columns else WITHIN_LEVEL))


def _likeness(fit: Fit, codes: Ints, equation: int, beside: Ints | None) -> float:
    """The p of a one-way analysis of the working residuals, less what the predictors and `beside` take."""
    model, fitted, count = fit.model, fit.model.design.fitted, int(codes.max()) + 1

    def work(block: Block) -> Floats:
        terms = fit.likelihood.terms(block, fit.params)
        information = terms.pulls(np.eye(len(terms.scores))[equation])[equation]
        # Under Student's t, a far row's own information is negative.
        return np.array(
            [terms.scores[equation], information ** (model.pdf.is_discrete or model.pdf.has_leverage)]
        )

    score, information = fit.likelihood.blocks.joined(work) * model.rows.weight
    repeats = model.rows.weight if model.spec.frequency else np.ones(len(codes))
    size = model.sample.observations
    if beside is not None:
        means = np.bincount(beside, score) / np.maximum(np.bincount(beside, information), 1e-300)
        score = score - information * means[beside]
    totals, taken = np.maximum(np.bincount(codes, information), 1e-300), 1.0
    squares, sizes = np.nan_to_num(score**2 / information, posinf=0), np.bincount(codes, repeats)
    # A row's own square counts alike whatever its information, or one row could pass for its whole unit.
    among = max(_pairs(codes, score, repeats) @ (1 / totals) + np.bincount(codes, squares) @ (1 / sizes), 0)
    within = max(squares.sum() - among, 1e-12 * among)
    if count * model.coding.width < MOST_CELLS:
        sums = model.coding.sums_by(model.rows, information, codes, count)
        (gram,) = fit.likelihood.blocks.total(lambda block: (block.gram(information[block.cut]),))
        taken = float(np.vdot(inverse(gram, fitted), times(sums.T, sums / totals[:, None])))
    df = count - taken
    rest = size - fitted.sum() - df - (0 if beside is None else beside.max())
    if min(df, rest) <= 0.9:
        return 1.0
    # The ratio varies more where tails are heavy in small units of uneven size, as under a rare event,
    # and where some rows' variance is far above the rest's.
    kurtosis = (squares**2 / repeats).sum() * size / squares.sum() ** 2 - 3
    by_tails = 1 + kurtosis * ((1 / sizes).sum() - count**2 / size) / (2 * df * (1 - count / size))
    products = (_pairs(codes, score**2 / repeats, repeats) / totals / totals).sum()
    by_variances = products / (1 - 1 / sizes).sum() / (squares.sum() / size) ** 2
    noise = max(1.0, float(by_tails), float(by_variances))
    return float(fdtrc(df / noise, rest / noise, among / df / (within / rest)))


def _pairs(codes: Ints, totals: Floats, repeats: Floats) -> np.ndarray:
    """For each unit, the sum of the products of two different observations. A row totals its repeats."""
    return np.bincount(codes, totals) ** 2 - np.bincount(codes, totals**2 / repeats)


def _neighbours(look: Inspection) -> Dependence | None:
    model = look.model
    is_suited = model.pdf.has_leverage and not (model.spec.frequency or look.fit.is_penalised)
    if (
        not is_suited
        or look.residual_df < SHORTEST_SERIES
        or len(model.rows) * model.coding.width > MOST_CELLS
    ):
        return None
    if not (found := next(_orders(look), None)):
        return None
    time, series = found[0], Series(look.fit, *found[1:])
    correlation, p = float(np.tanh(series.strength)), series.p
    name, evidence = "neighbours in time", {"correlation": correlation, "p": p}
    if not (p < SERIAL_LEVEL and correlation > 0.05):
        finding = f"Rows next to each other in {time} are not clearly alike."
        return Dependence(Check(name=name, status="ok", finding=finding, evidence=evidence))
    cause = f"Rows next to each other in {time} are alike"
    finding = f"{cause} (their residuals correlate at {number(correlation)}, {p_value(p)})."
    check = Check(name=name, status="warning", finding=finding, evidence=evidence)
    return Dependence(check, cause, lambda fit: Series(fit, *found[1:]).errors(time))


def _orders(look: Inspection) -> Iterator[tuple[str, Ints, Floats]]:
    """Each column with one row for each time, alone or within the levels of a factor; its order and gaps."""
    model, table = look.model, look.model.sample.table
    keys = [np.zeros(len(model.rows), int), *(factor.values for factor in model.coding.factors.values())]
    names = sorted(time_columns(table), key=lambda name: name not in model.coding.variables)
    for name in names[:MOST_CANDIDATES]:
        try:
            times = table.column(name).numbers().values[model.rows.position]
        except ConsultError:
            continue
        count = len(np.unique(times))
        if name == model.sample.outcome.name or np.isnan(times).any() or count < SHORTEST_SERIES:
            continue
        for key in (key.astype(int) for key in keys if count * (int(key.max()) + 1) >= len(times)):
            order = np.lexsort([times, key])
            gaps = np.where(np.diff(key[order], prepend=-1), np.inf, np.diff(times[order], prepend=0))
            if gaps.min() > 0 and np.isfinite(step := np.median(gaps)):
                yield name, order, gaps / step
