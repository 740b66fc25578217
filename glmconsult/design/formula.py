"""The Formula of a request: that of its text or of -y and -x, with what the other options add."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace

from glmconsult.data.expressions.parser import Scope
from glmconsult.data.expressions.tree import Comparison, columns_in, parts_of, text_of
from glmconsult.design.formula_text import FormulaParser, limit_crossing
from glmconsult.design.terms import KNOTS, Atom, Formula, GroupTerm, Term, with_margins
from glmconsult.errors import UsageError
from glmconsult.spec import Spec


def formula_of(spec: Spec, scope: Scope, written: Formula | None) -> Formula:
    base = written or _of_options(spec, scope)
    slopes = [_slope(text, scope) for text in spec.slope]
    focus, curves = ([scope.find(name) for name in names] for names in (spec.focus, spec.curve))
    first, last = (
        [Term((Atom(name),)) for name in names if name not in base.predictors]
        for names in (focus, [*curves, *(name for name, _ in slopes)])
    )
    terms = [*first, *base.terms, *last]
    for name in curves:
        terms = _curved(terms, name)
    groups = [
        *base.groups,
        *(GroupTerm(columns) for text in spec.group for columns in _grouping(text, scope)),
    ]
    for name, text in slopes:
        own = next((term for term in terms if term.columns == (name,)), Term((Atom(name),)))
        groups += [GroupTerm(columns, (own,)) for columns in _grouping(text, scope)]
    formula = Formula.of(base.predicted, terms, _merged(groups))
    _check(formula)
    _check_arithmetic(formula, scope)
    return formula


def _of_options(spec: Spec, scope: Scope) -> Formula:
    named = list(map(scope.find, spec.predictors))
    focus = [name for name in map(scope.find, spec.focus) if name not in named]
    terms = [Term((Atom(name),)) for name in (*focus, *named)]
    for names in spec.interactions:
        limit_crossing(len(names))
        terms += with_margins(Atom(scope.find(name)) for name in names)
    return Formula.of(Atom(scope.find(spec.predicted or "")), terms)


def _slope(text: str, scope: Scope) -> tuple[str, str]:
    """The predictor, and the text of its group. Either may hold a colon."""
    splits = [(text[: colon.start()], text[colon.end() :]) for colon in re.finditer(":", text)]
    if not splits:
        raise UsageError(
            f"--slope {text!r} names no group.", "Write it as PREDICTOR:GROUP, such as days:person."
        )
    name, group = next((split for split in splits if scope.get(split[0])), splits[0])
    return scope.find(name), group


def _grouping(text: str, scope: Scope) -> list[tuple[str, ...]]:
    if name := scope.get(text):
        return [(name,)]
    parser = FormulaParser(text, scope)
    parser.subject, parser.syntax = f"The group {text!r}", "Write a column, a:b or a/b."
    found = parser.grouping()
    parser.need("$", "':' or '/'")
    return found


def _merged(groups: Iterable[GroupTerm]) -> list[GroupTerm]:
    merged: dict[frozenset[str], GroupTerm] = {}
    for group in groups:
        known = merged.setdefault(key := frozenset(group.columns), group)
        merged[key] = replace(known, slopes=tuple(dict.fromkeys(known.slopes + group.slopes)))
    return list(merged.values())


def _curved(terms: Sequence[Term], name: str) -> list[Term]:
    """Each term that holds this column, followed by the same with its bends."""
    if any(atom.knots and atom.column == name for term in terms for atom in term.atoms):
        return list(terms)

    def bent(term: Term) -> Term:
        return Term(tuple(replace(atom, knots=KNOTS) if atom.column == name else atom for atom in term.atoms))

    return [each for term in terms for each in (term, bent(term))]


def _check(formula: Formula) -> None:
    if formula.predicted.column in formula.predictors:
        raise UsageError(
            f"{formula.predicted.column!r} is both the predicted column and a predictor.",
            "Leave it out of the predictors.",
        )
    for bends in (atom for atom in formula.atoms if atom.knots):
        line = replace(bends, knots=0)
        forms = {atom for atom in formula.atoms if atom.column == bends.column}
        if (
            bends.power > 1
            or forms != {line, bends}
            or any({line, bends} <= {*t.atoms} for t in formula.terms)
        ):
            raise UsageError(
                f"{bends.column!r} has a curve, which must stay whole and be its only form.",
                "Keep either the curve or the other terms.",
            )
    for group in formula.groups:
        if formula.predicted.column in group.columns:
            raise UsageError("The group names the predicted column.", "Give it a column of its own.")
        if len(group.columns) == 1 and group.name in formula.predictors:
            raise UsageError(
                f"{group.name!r} is both the --group and a predictor.",
                "--group already gives each of its levels an intercept. Keep one of the two.",
            )
        for slope in (slope for slope in group.slopes if slope not in formula.terms):
            raise UsageError(
                f"{slope.name} has a slope for each {group.name}, but no overall one.",
                f"Add {slope.name} to the formula, outside the brackets.",
            )


def _check_arithmetic(formula: Formula, scope: Scope) -> None:
    """Every sentence moves one predictor and holds the rest, which x and 1 / x do not allow."""
    seen: dict[str, str] = {}
    for name in formula.predictors:
        expression = scope.computed.get(name)
        if expression and (
            name != text_of(expression) or any(isinstance(p, Comparison) for p in parts_of(expression))
        ):
            continue
        source, *others = columns_in(expression) if expression else [name]
        if not others and (first := seen.setdefault(source, name)) != name:
            raise UsageError(
                f"{first} and {name} both follow from {source}, so neither can change alone.",
                f"Keep one, or write curve({source}) or {source} + {source}^2. --center moves the zero.",
            )
