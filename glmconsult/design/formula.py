"""The terms that a request names. A formula is parsed with generated names, and never evaluated."""

import math
import re

from glmconsult.data.limits import MAX_COEFFICIENTS
from glmconsult.data.table import Table
from glmconsult.design.terms import TRANSFORMS, Atom, Formula, Term, with_margins
from glmconsult.errors import UsageError
from glmconsult.spec import Spec

MAX_POWER = 6
MAX_CROSSED = 10
SYNTAX = (
    "Write it like 'y ~ a * b + log(c) + d + d^2', with log, log2, log10 or sqrt, and put `backticks` "
    "around a name that holds spaces or signs."
)
NAME = r"`[^`]+`|[^\s~+\-*/:^()`|,]+"
POWER = r"(?:\s*(?:\^|\*\*)\s*(?P<power>\d+)\b)?"
ATOM = re.compile(rf"(?:(?P<function>[\w.]+)\s*\(\s*(?P<argument>{NAME})\s*\)|(?P<name>{NAME})){POWER}")
PROTECTED = re.compile(r"`[^`]+`|\bI\(((?:`[^`]+`|[^()`]|\([^()]*\))+)\)")


def formula_of(spec: Spec, table: Table) -> Formula:
    if spec.formula:
        formula = _parsed(spec.formula, table)
    else:
        terms = [Term((Atom(table.find(name)),)) for name in spec.predictors]
        for names in spec.interactions:
            _limit_crossing(len(names))
            terms += with_margins(Atom(table.find(name)) for name in names)
        formula = Formula.of(Atom(table.find(spec.predicted or "")), terms)
    if formula.predicted.column in formula.predictors:
        raise UsageError(
            f"{formula.predicted.column!r} is both the predicted column and a predictor.",
            "Leave it out of the predictors.",
        )
    return formula


def _limit_crossing(columns: int) -> None:
    if columns > MAX_CROSSED:
        raise UsageError(
            f"An interaction of {columns} columns is past the limit of {MAX_CROSSED}.",
            "Name the interactions that matter, such as a:b.",
        )


def _parsed(text: str, table: Table) -> Formula:
    from formulaic.errors import FormulaicError
    from formulaic.parser import DefaultFormulaParser

    unreadable = UsageError(f"The formula {text!r} cannot be read.", SYNTAX)
    atoms: dict[Atom, str] = {}

    def generated(match: re.Match[str]) -> str:
        if match["name"] in ("0", "1") or match.string[: match.start()].rstrip().endswith(("^", "**")):
            return match[0]
        return atoms.setdefault(_atom(match, table), f"v{len(atoms)}")

    def unwrapped(match: re.Match[str]) -> str:
        # R writes a power as I(x^2). Any other arithmetic there would be misread as terms.
        if match[1] and not ATOM.fullmatch(match[1].strip()):
            raise UsageError(f"{match[0]} is arithmetic, which a formula does not do.", SYNTAX)
        return match[1] or match[0]

    safe = ATOM.sub(generated, PROTECTED.sub(unwrapped, text))
    if re.search(r"\(\s*v\d+\s*\)\s*(\^|\*\*)", safe):
        raise UsageError("A power of brackets crosses the terms inside them.", "For a square, write x^2.")
    if "|" in safe:
        raise UsageError(
            "A formula takes no '|' part.", "For an intercept for each group, use --group COLUMN."
        )
    if safe.count("~") != 1 or not re.fullmatch(r"[v\d\s~+\-*:^()]+", safe):
        raise unreadable
    _limit_crossing(max(part.count("*") + 1 for part in safe.split("+")))
    for degree in map(int, re.findall(r"(?:\^|\*\*)\s*(\d+)", safe)):
        if degree > MAX_CROSSED or math.comb(len(atoms), degree) > MAX_COEFFICIENTS:
            raise UsageError(
                f"The power {degree} makes too many terms.", "Name the interactions that matter."
            )
    try:
        sides = DefaultFormulaParser().get_terms(safe)
    except (FormulaicError, SyntaxError, ValueError, TypeError):
        raise unreadable from None
    named = {name: atom for atom, name in atoms.items()}
    left, right = (
        [Term.product(named[f.expr] for f in term.factors if f.expr in named) for term in side]
        for side in (sides.lhs, sides.rhs)
    )
    predicted = [atom for term in left for atom in term.atoms]
    if len(predicted) != 1 or predicted[0].power > 1 or predicted[0].transform not in (None, "log"):
        raise UsageError("The left of the formula must be one column, or its log.", SYNTAX)
    if Term() not in right:
        raise UsageError(
            "A model without an intercept is not offered.",
            "Leave out the 0 or -1: the report gives every level's own value anyway.",
        )
    return Formula.of(predicted[0], (term for term in right if term.atoms))


def _atom(match: re.Match[str], table: Table) -> Atom:
    function, power = match["function"], int(match["power"] or 1)
    name = match["argument"] or match["name"]
    if function and function not in TRANSFORMS:
        as_levels = function in ("C", "factor", "as.factor")
        hint = f"Write {name} alone, and add --scale {name}=nominal." if as_levels else SYNTAX
        raise UsageError(f"A formula has no function {function!r}.", hint)
    if not 1 <= power <= MAX_POWER:
        raise UsageError(f"A power must be from 1 to {MAX_POWER}, not {power}.", SYNTAX)
    try:
        return Atom(table.find(name.strip("`")), function, power)
    except UsageError as error:
        meant = [n for n in table.names if name in n and n in match.string and f"`{n}`" not in match.string]
        hint = f"In a formula, write `{meant[0]}` with its backticks." if meant else error.hint
        raise UsageError(error.problem, hint) from None
