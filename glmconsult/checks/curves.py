"""Whether a straight line misses a bend, and the spline that follows it."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import product
from typing import NamedTuple

import numpy as np

from glmconsult.arrays import tallied
from glmconsult.checks.group_scores import departure
from glmconsult.checks.inspection import SMALLEST_DEPARTURE, Departure, Inspection
from glmconsult.data.guessing.times import is_time
from glmconsult.design.bases import Bends
from glmconsult.design.terms import KNOTS, Atom, Formula, Term
from glmconsult.errors import DataError
from glmconsult.fitting.mixed.linear import linearised
from glmconsult.inference.base import Inference
from glmconsult.inference.term_tests import nested_tests
from glmconsult.inference.wald import Wald
from glmconsult.models.model import Model
from glmconsult.numerals import listed, p_value, when
from glmconsult.report import Check

# A bend is tried at the first level, and stays at the second, once the errors are repaired.
TO_TRY, TO_STAY = 0.01, 0.025
# One that would move another coefficient by this many standard errors needs less evidence.
CONFOUNDING, TO_ADJUST, BEYOND_CHANCE = 0.5, 0.1, 3.5
WELL_REACHED = 3  # rows of each level in each outer tenth of a predictor
MORE_KNOTS, MAX_EQUATIONS, MOST_PRODUCTS, ROWS_A_PARAMETER, SKEWED = 7, 10, 100, 10, 1.0


class Bend(NamedTuple):
    term: Term
    p: float
    level: float  # at which it stays
    products: Sequence[Term] = ()  # with factors, whose levels bend in their own ways

    @property
    def terms(self) -> tuple[Term, ...]:
        return (self.term, *self.products)


def straight_lines(look: Inspection) -> list[Atom]:
    """The predictors that enter only as one line."""
    coding, asked = look.model.coding, set(look.model.sample.formula.predictors)
    if look.model.spec.matched:
        return []  # a row has no residual apart from its set
    if look.pdf.equations > 2 and look.model.sample.observations < ROWS_A_PARAMETER * look.model.size:
        return []  # the test misleads among many thin categories, and each would get a curve
    uses = Counter(atom.column for atom in coding.bases)
    alone = (atom for atom in coding.bases if uses[atom.column] == atom.power == 1)
    return [atom for atom in alone if Term((atom,)) in coding.slices and atom.column in asked]


def bends(look: Inspection) -> Iterator[Bend]:
    model, lines = look.model, straight_lines(look)
    for line in lines if look.residual_df >= 5 else ():
        atom = replace(line, knots=KNOTS, transform=line.transform or _for_skew(look, line.column))
        if not (found := _tested(look, line, atom)) or found.size < SMALLEST_DEPARTURE or found.p > TO_ADJUST:
            continue
        others = (term for term in model.coding.terms[1:] if line.column not in term.columns)
        shift = found.shifts[model.parameters_of(others)].max(initial=0)
        # Its ratio to the bend's own z is about their correlation, which must be more than chance.
        confounds = shift > max(CONFOUNDING, BEYOND_CHANCE * math.sqrt(found.chi_squared / look.count))
        if not (confounds or found.p * len(lines) < TO_TRY):
            continue
        finer = _tested(look, line, replace(atom, knots=MORE_KNOTS))
        if finer and finer.chi_squared - found.chi_squared > math.log(look.count) * (MORE_KNOTS - KNOTS):
            atom = replace(atom, knots=MORE_KNOTS)
        # A series wanders by itself, so there only a clear bend is one.
        is_needed = confounds and not is_time(model.sample.table, line.column)
        yield Bend(Term((atom,)), found.p, 1.0 if is_needed else TO_STAY / len(lines), _products(look, atom))


def _products(look: Inspection, atom: Atom) -> list[Term]:
    """Levels that have their own slopes may need their own bends, or their gaps would be forced on a line."""
    coding = look.model.coding
    own = [t for t in coding.terms_with(atom.column) if len(t.atoms) - 1 == len(coding.factors_of(t)) > 0]
    width = coding.columns_of(own).sum() * (atom.knots - 2) * look.pdf.equations
    is_borne = width <= min(MOST_PRODUCTS, look.count / ROWS_A_PARAMETER)
    # A level's own spline runs wild beyond its rows.
    return (
        [term.bent(atom) for term in own] if is_borne and own and _fewest_at_an_end(look.model, own) else []
    )


def _fewest_at_an_end(model: Model, products: Sequence[Term]) -> int:
    """The rows that any level of these products has in an outer tenth of their metric predictor."""
    values = model.rows.columns[model.coding.metric_atoms(products[0])[0].column]
    low, high = np.quantile(values, [0.1, 0.9])
    factors = {each for term in products for each in model.coding.factors_of(term)}
    ends = product(factors, (values <= low, values >= high))
    return min(int(tallied(each.values[end], len(each.labels)).min()) for each, end in ends)


def _for_skew(look: Inspection, name: str) -> str | None:
    """Knots in the log follow the many small values of a skewed predictor as well as its few large ones."""
    metric = look.model.coding.metrics[name]
    standard = (look.rows.columns[name] - metric.moments[0]) / metric.moments[1]
    return "log" if metric.range[0] > 0 and np.average(standard**3, weights=look.weight) > SKEWED else None


def _tested(look: Inspection, line: Atom, atom: Atom) -> Departure | None:
    coding, values = look.model.coding, look.rows.columns[line.column]
    weight = look.weight if look.pdf.is_weighted else None
    try:
        basis = Bends(
            atom, replace(coding.metrics[line.column], values=values, weight=weight), [coding.bases[line]]
        )
    except DataError:
        return None
    ways = np.eye(len(look.terms.scores))[: min(look.pdf.equations, MAX_EQUATIONS)]
    tests = [partial(look.departure, direction=way) for way in ways]
    if look.fit.groups and len(ways) == 1 and not look.fit.is_separated:
        # Groups that were held where they are would hide any bend between them.
        values, tests = look.model.rows.columns[line.column], [partial(departure, linearised(look.fit))]
    added = np.array(basis.at(values))
    whole = [test(added) for test in tests]
    # The log alone is the commonest shape of a dose, and a few rows can show it though not a whole spline.
    logged = [test(added[:1]) for test in tests if atom.transform != line.transform]
    p = min(each.p for each in (*whole, *logged)) * (len(whole) + len(logged))
    return min(whole, key=lambda each: each.p)._replace(p=min(p, 1))


def confirmed(inference: Inference, tried: Sequence[Bend]) -> list[Bend]:
    """Products go first, and their bend is judged again without them."""
    model = inference.model
    kept = [bend for bend in tried if bend.term in model.coding.slices]
    lean = [bend if _are_needed(inference, bend.products) else bend._replace(products=()) for bend in kept]
    if any(one.terms != other.terms for one, other in zip(kept, lean, strict=True)):
        return lean
    if not isinstance(inference, Wald):
        return list(tried)
    return [bend._replace(p=p) for bend in kept if (p := _chance(inference, bend)) <= bend.level]


def _chance(inference: Wald, bend: Bend) -> float:
    """Of the whole, or of the bend that the levels share if that is clearer."""
    omitted = dict.fromkeys([frozenset(), frozenset(bend.products)])
    tests = nested_tests(inference, [("", each, frozenset(bend.terms)) for each in omitted])
    return min((test.p for test in tests if test.p is not None), default=math.inf)


def _are_needed(inference: Inference, products: Sequence[Term]) -> bool:
    """A test often misses bends that matter, so it decides only where some level has few rows."""
    model = inference.model
    is_there = bool(products) and model.coding.slices.keys() >= set(products)
    if not is_there or not model.design.fitted[model.coding.columns_of(products)].all():
        return False
    if _fewest_at_an_end(model, products) >= WELL_REACHED or not isinstance(inference, Wald):
        return True
    p = nested_tests(inference, [("", frozenset(), frozenset(products))])[0].p
    return p is not None and p < TO_ADJUST


def curve_check(look: Inspection, found: Sequence[Bend], is_repaired: bool) -> Iterator[Check]:
    name = "curved relation"
    if not found:
        if straight_lines(look):
            yield Check(name=name, status="ok", finding="No predictor shows a curve that matters.")
        return
    p, names = max(bend.p for bend in found), listed(bend.term.columns[0] for bend in found)
    is_clear = p < 0.05
    finding = (
        f"The relation with {names} {'is' if is_clear else 'may be'} curved on the link scale ({p_value(p)})."
    )
    cause = (
        f"A straight line does not fit {names}"
        if is_clear
        else f"A bend in {names} would bias the other results"
    )
    if is_repaired:
        varying = [bend for bend in found if bend.products]
        factors = dict.fromkeys(
            n for b in varying for t in b.products for n in t.columns if n not in b.term.columns
        )
        some = f"; that of {listed(bend.term.columns[0] for bend in varying)}"
        apart = when(
            factors, f"{' that' if varying == list(found) else some} can differ by {listed(factors)}"
        )
        yield Check(
            name=name,
            status="repaired",
            finding=finding,
            meaning="Predictions and the other coefficients allow for the curve.",
            repair=f"{cause}, so {'each' if found[1:] else 'it'} is fitted as a curve (a spline){apart}.",
            evidence={"p": p},
        )
        return
    formula = look.model.sample.formula
    terms = list(formula.terms)
    for bend in found:
        # A formula's curve brings its own line, which for a skewed predictor is that of the log.
        line, bent = replace(bend.term.atoms[0], knots=0), {term: term for term in bend.terms}
        pairs = ((term.bent(line), bent.get(term.bent(bend.term.atoms[0]))) for term in terms)
        terms = [term for pair in pairs for term in pair if term]
    yield Check(
        name=name,
        status="warning",
        finding=finding,
        meaning="One slope is too steep over part of the range and too shallow over the rest.",
        advice="A curve follows it.",
        spec=look.advice(Formula.of(formula.predicted, terms, formula.groups)),
        evidence={"p": p},
    )
