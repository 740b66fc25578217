"""The terms that a grouped model may lack: variances between groups, and predictors' group means."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from glmconsult.arrays import Floats, Ints, varies_within
from glmconsult.checks.dependence import unused_units
from glmconsult.checks.group_scores import (
    LEVEL,
    Evidence,
    level_for,
    omission_test,
    sphericity_test,
    variance_test,
)
from glmconsult.design.scales import levels_of
from glmconsult.design.terms import Atom, GroupTerm, Term
from glmconsult.errors import ConsultError
from glmconsult.fitting.mixed.linear import Linearised
from glmconsult.fitting.mixed.support import FEWEST_GROUPS
from glmconsult.models.group_means import BALANCED, GroupMean, added_means, group_means, is_simple
from glmconsult.models.model import Model

MOST_MEANS = 8


@dataclass(frozen=True, eq=False)
class Division:
    """A group term with each row's group, whether or not the model has it."""

    term: GroupTerm
    codes: Ints
    labels: Sequence[str]

    def crossed(self, column: str, codes: Ints, labels: Sequence[str]) -> "Division":
        cells, found = np.unique(self.codes * len(labels) + codes, return_inverse=True)
        pairs = zip(*(each.tolist() for each in np.divmod(cells, len(labels))), strict=True)
        named = [f"{self.labels[own]}:{labels[other]}" for own, other in pairs]
        return Division(GroupTerm((*self.term.columns, column)), found, named)

    def is_in(self, model: Model) -> bool:
        """Perhaps under another name, as an item's number is beside its text."""
        alike = (part.name for part in model.grouping.parts if part.count == len(self.labels))
        return not all(varies_within(model.rows.groups[name], self.codes) for name in alike)

    def added_to(self, model: Model) -> Model:
        sample, name = model.sample, self.term.name
        terms = {term.name: term for term in model.design.groups}
        slopes = dict.fromkeys([*terms.get(name, self.term).slopes, *self.term.slopes])
        terms[name] = replace(self.term, slopes=tuple(slopes))
        rows = replace(sample.rows, groups={**sample.rows.groups, name: self.codes})
        sample = replace(sample, rows=rows, group_labels={**sample.group_labels, name: self.labels})
        return replace(model, design=replace(model.design, sample=sample, groups=tuple(terms.values())))


@dataclass(frozen=True, eq=False)
class Lack:
    """It has `means` where a slope within groups is not that between them, and is else a variance."""

    evidence: Evidence
    unit: Division
    term: Term | None  # whose coefficients it concerns; None for a unit that was not named
    addition: Division | None = None  # the group term that would hold the variance, if one can
    means: Sequence[GroupMean] = ()

    def mended(self, model: Model) -> Model | None:
        if self.addition:
            is_new = self.addition.term.slopes or not self.addition.is_in(model)
            return self.addition.added_to(model) if is_new else None
        if not self.means:
            return None
        sample, means = model.sample, {each.name: each for each in self.means}
        columns = {**sample.rows.columns, **{name: each.values for name, each in means.items()}}
        sample = replace(
            sample, rows=replace(sample.rows, columns=columns), predictors={**sample.predictors, **means}
        )
        larger = replace(model, design=replace(model.design, sample=sample)).with_terms(
            Term((Atom(name),)) for name in means
        )
        return larger if larger.design.fitted.sum() == model.design.fitted.sum() + len(means) else None


def lacks(linear: Linearised) -> list[Lack]:
    """Every test that the design allows, the clearest first."""
    model, rows = linear.model, linear.model.rows
    units = [Division(part.term, rows.groups[part.name], part.labels) for part in model.grouping.units]
    found: list[Lack | None] = [*_unnamed(linear, units[0])]
    for unit in units:
        within = {
            name for name in model.sample.formula.predictors if varies_within(rows.columns[name], unit.codes)
        }
        for term in model.coding.terms[1:]:
            if within.issuperset(term.columns):
                found += [_differing(linear, unit, term), _confounded(linear, unit, term)]
    return sorted(filter(None, found), key=lambda lack: lack.evidence.p)


def _differing(linear: Linearised, unit: Division, term: Term) -> Lack | None:
    """A factor gets an intercept for each of its cells, as in an analysis of variance, and a line a slope."""
    model, factors, addition, evidence = linear.model, linear.model.coding.factors_of(term), unit, None
    if term in unit.term.slopes:
        return None
    part = next(part for part in model.grouping.parts if part.name == unit.term.name)
    # Groups that do not differ at all so far give no reason to suspect their slopes.
    level = level_for(part.count) if linear.root[part.strands].any() else LEVEL
    if len(factors) == len(term.atoms):
        for factor in factors:
            addition = addition.crossed(factor.name, model.rows.columns[factor.name], factor.labels)
        if addition.is_in(model):
            return None
        evidence = variance_test(
            linear, addition.codes, np.ones(len(model.rows)), len(addition.labels), level
        )
    elif not factors and not term.has_bends:
        slopes = (*(each for each in model.coding.terms[1:] if term.contains(each)), term)
        addition, width = (
            replace(unit, term=replace(unit.term, slopes=slopes)),
            1 + len({*slopes, *unit.term.slopes}),
        )
        evidence = variance_test(linear, unit.codes, _column(model, term), part.count * width, level)
    if evidence:
        return Lack(evidence, unit, term, addition)
    evidence = sphericity_test(linear, unit.codes, model.coding.columns_of([term]))
    return Lack(evidence, unit, term) if evidence else None


def _column(model: Model, term: Term) -> Floats:
    (entry,) = model.coding.entries(model.rows, [term])
    return np.asarray(entry.value)


def _unnamed(linear: Linearised, first: Division) -> Iterator[Lack]:
    model, sample = linear.model, linear.model.sample
    for name in unused_units(model):
        try:
            levels = levels_of(name, sample.table, sample.spec)
        except ConsultError:
            continue
        # A repair drops no row, so one with a blank is a unit of its own.
        codes, known = levels.codes[model.rows.position].astype(np.intp), len(levels.labels)
        codes[codes < 0] = known + np.arange(np.count_nonzero(codes < 0))
        present, codes = np.unique(codes, return_inverse=True)
        labels = [
            levels.labels[code] if code < known else f"(blank {code - known + 1})"
            for code in present.tolist()
        ]
        # Plots may be numbered afresh in each site.
        alone, nested = Division(GroupTerm((name,)), codes, labels), first.crossed(name, codes, labels)
        for unit in [alone, nested] if len(nested.labels) > len(labels) else [alone]:
            count, ones = len(unit.labels), np.ones(len(codes))
            is_new = count >= FEWEST_GROUPS and not unit.is_in(model)
            if is_new and (evidence := variance_test(linear, unit.codes, ones, count, level_for(count))):
                yield Lack(evidence, unit, None, unit)


def _confounded(linear: Linearised, unit: Division, term: Term) -> Lack | None:
    """Mundlak's test: whether a predictor's group means add to what the predictor gives."""
    model, own = linear.model, linear.model.parameters_of([term])
    is_done = any((each.source.term, each.group) == (term, unit.term.name) for each in added_means(model))
    if is_done or not is_simple(term) or own.sum() > MOST_MEANS:
        return None
    means = [each for each in group_means(model, term, unit.term.name) if each.between_share > BALANCED]
    sizes = np.bincount(unit.codes, model.rows.weight)
    # Under dropout, a mean of time tells how long a group stayed. Holding that equal would bias the slope.
    if not means or any(np.corrcoef(each.by_group, sizes)[0, 1] ** 2 > 0.5 for each in means):
        return None
    added = np.array([(each.values - each.moments[0]) / each.moments[1] for each in means])
    evidence = omission_test(linear, added, own, float(np.mean(model.sample.gaps.get(term.columns[0], 0))))
    return Lack(evidence, unit, term, means=means) if evidence else None
