"""The terms that the data can tell apart, and the columns among them that it cannot."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from glmconsult.algebra import cholesky
from glmconsult.arrays import Bools, Floats
from glmconsult.data.limits import MAX_COEFFICIENTS
from glmconsult.design.blocks import Blocks
from glmconsult.design.coding import Coding
from glmconsult.design.rows import Rows
from glmconsult.design.sample import Sample
from glmconsult.design.terms import GroupTerm, Term
from glmconsult.design.variables import Factor, Metric
from glmconsult.errors import DataError, UsageError
from glmconsult.numerals import counted, exact
from glmconsult.threads import share_the_algebra

# A column is redundant when the earlier ones leave less than this share of its sum of squares.
REDUNDANT = 1e-11
RESCALE = "Rescale the column to a size between 1e-100 and 1e100."
WIDE = 1500  # from this many coefficients on, their square matrices cost more than the rows


@dataclass(frozen=True)
class Redundant:
    """A term left out of the fit. With no `given` terms, it is constant."""

    term: Term
    given: Sequence[Term] = ()
    weights: Sequence[float] = ()  # term = Σ weight × given (+ a constant), where all are single columns
    has_constant: bool = False


@dataclass(frozen=True, eq=False)
class Design:
    sample: Sample
    coding: Coding
    groups: Sequence[GroupTerm]
    redundant: Sequence[Redundant]
    fitted: Bools  # False for a column that the earlier ones determine
    blind_spots: Floats  # one column for each change of coefficients that moves no row's prediction


def design_of(
    sample: Sample, terms: Sequence[Term], equations: int = 1, groups: Sequence[GroupTerm] = ()
) -> Design:
    """`equations` is the number of linear predictors that will share the columns."""
    constants = {name for name, each in sample.predictors.items() if each.is_constant}
    redundant = [Redundant(term) for term in terms if constants & set(term.columns)]
    kept = [term for term in terms if not constants & set(term.columns)]
    coding = Coding(kept, sample.predictors, _zeros(sample))
    _check_margins(coding)
    _check_size(sample, coding, equations)
    if coding.width * equations > WIDE:
        share_the_algebra()
    while True:
        fitted, blind_spots = _rank(sample, coding)
        if not (found := _redundant_term(coding, blind_spots)):
            return Design(sample, coding, groups, redundant, fitted, blind_spots)
        redundant.append(found)
        coding = coding.without(found.term)


def _zeros(sample: Sample) -> dict[str, float]:
    spec, zeros = sample.spec, {}
    for option, names, kind in (
        ("--step", spec.steps, Metric),
        ("--center", spec.centers, Metric),
        ("--pairwise", spec.pairwise, Factor),
    ):
        for name in names:
            if not isinstance(each := sample.predictors[name], kind):
                raise UsageError(f"{option} does not suit {name!r}, which is {each.scale}.", "See --scale.")
    for name, center in spec.centers.items():
        zeros[name] = sample.metric(name).moments[0] if center is None else center
        if zeros[name] <= 0 and any(atom.transform for atom in sample.formula.atoms if atom.column == name):
            raise UsageError(
                f"A log or root of {name!r} cannot be centred at {exact(zeros[name])}.", "Go above 0."
            )
    return zeros


def _check_margins(coding: Coding) -> None:
    for term in coding.terms:
        for atom in term.atoms:
            if atom.column in coding.factors and (margin := term.lowered(atom)) not in coding.slices:
                raise UsageError(
                    f"{term.name} needs {margin.name} beside it, or the fit would depend on the reference "
                    "level.",
                    f"Write {' * '.join(atom.name for atom in term.atoms)} in the formula.",
                )


def _check_size(sample: Sample, coding: Coding, equations: int) -> None:
    units = float(sample.rows.trials @ sample.rows.weight) if sample.spec.trials else sample.observations
    for name, factor in coding.factors.items():
        if len(factor.labels) > max(0.8 * units, 12) and not sample.spec.exposure:
            raise DataError(
                f"{name!r} has {len(factor.labels):,} levels in {counted(units, 'row')}, so it names rows "
                "instead of grouping them.",
                "Leave it out. A column of amounts needs --scale COLUMN=metric.",
            )
    for name, metric in coding.metrics.items():
        if not 1e-100 < metric.moments[1] < 1e100:
            raise DataError(f"The values of {name!r} are too extreme to compute with.", RESCALE)
    fewer = "Use fewer predictors or interactions, or join levels with --merge."
    if coding.width * equations > MAX_COEFFICIENTS:
        count = coding.width * equations
        raise DataError(
            f"The model has {count:,} coefficients, past the limit of {MAX_COEFFICIENTS:,}.", fewer
        )
    if coding.width > units:
        raise DataError(
            f"The model has {coding.width:,} coefficients, but only {counted(units, 'row')}.", fewer
        )


def _rank(sample: Sample, coding: Coding) -> tuple[Bools, Floats]:
    # What is independent in some rows is independent in all of them.
    for rows in dict.fromkeys([sample.rows.thinned(max(5000, 20 * coding.width)), sample.rows]):
        gram = informative_gram(sample, coding, rows)
        fitted = independent_columns(gram)
        if fitted.all():
            break
    blind_spots = np.zeros((coding.width, np.count_nonzero(~fitted)))
    if blind_spots.size:
        blind_spots[~fitted] = np.eye(blind_spots.shape[1])
        blind_spots[fitted] = -np.linalg.solve(gram[fitted][:, fitted], gram[fitted][:, ~fitted])
        blind_spots[np.abs(blind_spots) < 1e-6] = 0
    return fitted, blind_spots


def informative_gram(sample: Sample, coding: Coding, rows: Rows) -> Floats:
    """The columns' cross-products, less what is alike throughout each matched set and so says nothing."""
    gram = Blocks(coding, rows).gram()
    if not sample.spec.matched:
        return gram
    assert rows.cluster is not None
    sums = coding.sums_by(rows, rows.weight, rows.cluster, int(rows.cluster.max()) + 1)
    within = gram - sums.T / np.maximum(sums[:, 0], 1) @ sums
    varies = np.diag(within) > 1e-9 * np.diag(gram)
    within *= np.outer(varies, varies)
    within[0, 0] = gram[0, 0]
    return within


def independent_columns(gram: Floats) -> Bools:
    """A Cholesky factorisation in the columns' order, which skips each column that adds nothing."""
    lower, is_large = cholesky(gram), np.diag(gram) > 1e-20 * gram[0, 0]
    if lower is not None and is_large.all() and (np.diag(lower) ** 2 > REDUNDANT * np.diag(gram)).all():
        return is_large
    lower = np.zeros_like(gram)
    for j in range(len(gram)):
        left = gram[j:, j] - lower[j:, :j] @ lower[j, :j]
        if left[0] > REDUNDANT * gram[j, j] and is_large[j]:
            lower[j:, j] = left / np.sqrt(left[0])
    return np.diag(lower) > 0


def _redundant_term(coding: Coding, blind_spots: Floats) -> Redundant | None:
    """The last term that the others determine in full, unless it is the margin of another."""
    for term in reversed(coding.terms[1:] if blind_spots.size else ()):
        own = blind_spots[coding.slices[term]]
        if np.linalg.matrix_rank(own, tol=1e-6) < len(own) or any(t.contains(term) for t in coding.terms):
            continue
        relation = blind_spots @ np.linalg.pinv(own)
        given = [t for t in coding.terms[1:] if t != term and np.abs(relation[coding.slices[t]]).max() > 1e-6]
        if any(coding.factors_of(each) for each in (term, *given)):
            return Redundant(term, given)
        raw = coding.to_raw @ relation[:, 0]
        weights = [-raw[coding.slices[other].start] / raw[coding.slices[term].start] for other in given]
        has_constant = abs(raw[0]) > 1e-6 * np.abs(coding.to_raw[0]) @ np.abs(relation[:, 0])
        return Redundant(term, given, weights, bool(has_constant))
    return None
