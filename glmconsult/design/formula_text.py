"""A formula read from its text, which is understood whole or refused, and written back."""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from itertools import pairwise, product
from typing import ClassVar

from glmconsult.data.expressions.computed import expression_of
from glmconsult.data.expressions.parser import POWER, Parser, Scope
from glmconsult.data.expressions.tree import Call, Chain, Expression, Name, Number, backticked, text_of
from glmconsult.data.limits import MAX_COEFFICIENTS
from glmconsult.data.table import Table
from glmconsult.design.terms import KNOTS, TRANSFORMS, Atom, Formula, GroupTerm, Term
from glmconsult.errors import UsageError

MAX_POWER = 6
MAX_CROSSED = 10
MOST_REPEATS = 50  # of a term in a product of two sums, which bounds the work before a refusal
FEWEST_KNOTS, MOST_KNOTS = 3, 7
SYNTAX = (
    "Write it like 'y ~ a * b + log(c) + curve(d) + (1 | g)', with arithmetic inside I(), and put "
    "`backticks` around a name that holds signs."
)
SPLINE = "For a natural spline, write curve(x), or curve(x, 5) for five knots (four degrees of freedom)."
OUR_WAYS = {
    **dict.fromkeys(("ns", "bs", "s", "rcs", "cr", "te", "lo", "spline", "pspline"), SPLINE),
    "offset": "For offset(log(t)), leave it out and add --exposure t.",
    "cbind": "For cbind(hits, misses), predict hits, and add --compute 'n = hits + misses' --trials n.",
    "scale": "Write the column alone; --center COL moves its zero, and --step COL=SIZE sets its unit.",
    "relevel": "Write the column alone, and add --reference COL=LEVEL.",
    "ordered": "Write the column alone, and add --levels COL=lowest,…,highest.",
    "as.numeric": "Write the column alone, and add --scale COL=metric.",
    "log1p": "Write log(x + 1).",
    "Error": "For an intercept for each group, write (1 | g).",
    "strata": "For matched sets, leave it out and add --matched COL.",
    "cluster": "Leave it out, and add --cluster COL.",
}
Atoms = tuple[Atom, ...]


class FormulaParser(Parser):
    """Its arithmetic becomes columns of the scope, named by their text."""

    hints: ClassVar = OUR_WAYS

    def __init__(self, text: str, scope: Scope) -> None:
        super().__init__(text, scope, f"The formula {text[:200]!r}", SYNTAX)
        self.groups: list[GroupTerm] = []
        self.factors: set[str] = set()  # the columns written as factor(x)
        self.bare: set[str] = set()

    def formula(self) -> Formula:
        self.stops = "~"
        predicted = self._factor() or self._atom(self.expression(), transforms=["log"], powers=False)
        self.need("~", "'~'")
        self.stops = ""
        terms = self._terms()
        if self.peek(r"\|"):
            raise UsageError(
                "A formula's '|' needs brackets.", "For an intercept for each group, add (1 | g)."
            )
        self.need("$", "'+', '*' or ':'")
        names = [frozenset(group.columns) for group in self.groups]
        if len(set(names)) < len(names):
            raise UsageError(
                f"{self.subject} names a group twice.", "Put all its slopes in one term, as in (x + z | g)."
            )
        return Formula.of(predicted, map(Term.product, terms), self.groups)

    def _terms(self) -> list[Atoms]:
        found: dict[frozenset[Atom], Atoms] = {}
        sign = self.take("[-+]") or "+"
        while True:
            if constant := self.take(r"[01](?=\s*(?:$|[-+|)]))"):
                if (constant, sign) not in (("1", "+"), ("0", "-")):
                    raise self._no_intercept()
            elif sign == "-":
                self._remove(found, self._product())
            else:
                for atoms in self._product():
                    found.setdefault(frozenset(atoms), atoms)
                _limit_terms(len(found))
            if not (following := self.take("[-+]")):
                return list(found.values())
            sign = following

    def _no_intercept(self) -> UsageError:
        if self.depth and self.peek(r"(?:[^()]|\([^()]*\))*\|"):
            return UsageError(
                "A group's slope without its intercept, (0 + x | g), is not offered.", "Write (x | g)."
            )
        return UsageError(
            "A model without an intercept is not offered.",
            "Leave out the 0 or -1: the report gives every level's own value anyway.",
        )

    def _remove(self, found: dict[frozenset[Atom], Atoms], unwanted: list[Atoms]) -> None:
        if not [found.pop(key) for key in map(frozenset, unwanted) if key in found]:
            raise UsageError(
                f"{self.subject} removes a term that it does not have.",
                "After the ~, a minus removes a term. For a difference, write I(a - b).",
            )

    def _product(self) -> list[Atoms]:
        terms = self._interaction()
        while self.take(r"\*"):
            more = self._interaction()
            terms = _distinct([*terms, *more, *self._crossed(terms, more)])
        if self.peek("/|%in%"):
            raise UsageError(
                "A formula does not nest its predictors.",
                "Write I(a / b) for a ratio, a * b for an interaction, or (1 | a/b) for nested groups.",
            )
        return terms

    def _interaction(self) -> list[Atoms]:
        terms = self._part()
        while self.take(":"):
            terms = self._crossed(terms, self._part())
        return terms

    def _crossed(self, left: list[Atoms], right: list[Atoms]) -> list[Atoms]:
        if not left or not right:
            raise UsageError(f"{self.subject} multiplies an intercept or a group term.", "Add it with '+'.")
        _limit_terms(len(left) * len(right) // MOST_REPEATS)
        terms = _distinct(tuple(dict.fromkeys(a + b)) for a, b in product(left, right))
        limit_crossing(max(map(len, terms)))
        return terms

    def _part(self) -> list[Atoms]:
        if self.take(r"\("):
            return self._bracket()
        if function := self._opening("curve|poly"):
            return self._shape(function)
        if self.peek(r"\.\s*(?:$|[-+*:^)])"):
            raise UsageError("A formula does not take '.' for the other columns.", "Name each predictor.")
        if not (atom := self._factor()):
            is_call = self.peek(r"[\w.]+\s*\(") and not self.known_name()
            atom = self._atom(self.primary() if is_call else Name(self.name()))
        return [(self._raised(atom, self._whole("a power")) if self.take(POWER) else atom,)]

    def _opening(self, functions: str) -> str | None:
        if found := self.take(rf"(?:{functions})\s*\("):
            self.descend()
        return found and found[:-1].strip().lower()

    def _factor(self) -> Atom | None:
        if not self._opening(r"(?:as\.)?factor|(?-i:C)"):
            return None
        self.factors.add(column := self._column(self.expression()))
        if self.peek(","):
            raise UsageError("factor() takes only a column.", "Use --reference or --levels for the rest.")
        self.close()
        return Atom(column)

    def _shape(self, function: str) -> list[Atoms]:
        self.stops = ","
        atom = self._atom(self.expression(), powers=False)
        self.stops = ""
        size = self._whole("a number") if self.take(r",(?:\s*(?:degree|knots)\s*=)?") else None
        self.take(r",\s*raw\s*=\s*T(?:RUE)?")
        self.close()
        if function == "poly":
            self._raised(atom, degree := 1 if size is None else size)
            return [(replace(atom, power=power + 1),) for power in range(degree)]
        if not FEWEST_KNOTS <= (knots := KNOTS if size is None else size) <= MOST_KNOTS:
            raise UsageError(f"A curve has {FEWEST_KNOTS} to {MOST_KNOTS} knots, not {knots}.", SPLINE)
        return [(atom,), (replace(atom, knots=knots),)]

    def _bracket(self) -> list[Atoms]:
        self.descend()
        terms = self._terms()
        if self.peek(r"\|\|"):
            raise UsageError("Slopes kept uncorrelated with '||' are not offered.", "Write (x | g).")
        if self.take(r"\|"):
            slopes = tuple(map(Term.product, terms))
            self.groups += [GroupTerm(columns, slopes) for columns in self.grouping()]
            terms = []
        self.close()
        if not self.take(POWER):
            return terms
        if len(terms) < 2:
            raise UsageError("A power of brackets crosses the terms inside them.", "For a square, write x^2.")
        if not (degree := self._whole("a power")):
            raise self.lacks("a power above 0")
        limit_crossing(degree)
        crossed = terms
        for _ in range(degree - 1):
            crossed = _distinct([*crossed, *self._crossed(crossed, terms)])
        return crossed

    def grouping(self) -> list[tuple[str, ...]]:
        """a:b is one group term; a/b is two, a and a:b."""
        columns, found = [self.name()], []
        while sign := self.take("[:/]"):
            found += [tuple(columns)] * (sign == "/")
            if (column := self.name()) in columns:
                raise UsageError(f"{self.subject} groups by {column!r} twice.", "Name each column once.")
            columns.append(column)
        return [*found, tuple(columns)]

    def known_name(self) -> str | None:
        """A name that could be read as terms needs its backticks."""
        name = super().known_name()
        is_terms = name and "~" in self.text[: self.at] and re.search(r"[-+*/:^|]|^[\w.]+\(", name)
        return None if is_terms else name

    def _whole(self, what: str) -> int:
        return int(self.need(r"\d{1,9}(?![\w.])", what))

    def _raised(self, atom: Atom, power: int) -> Atom:
        if not 1 <= atom.power * power <= MAX_POWER:
            raise UsageError(f"A power must be from 1 to {MAX_POWER}, not {atom.power * power}.", SYNTAX)
        return replace(atom, power=atom.power * power)

    def _atom(
        self, expression: Expression, transforms: Iterable[str] = TRANSFORMS, powers: bool = True
    ) -> Atom:
        """An outermost log or power stays in sight, so that it reads per doubling or as part of a curve."""
        match expression:
            case Chain((base, Number(power)), ("^",)) if powers and power % 1 == 0:
                return self._raised(self._atom(base, powers=False), int(power))
            case Call(function, (inner,)) if function in transforms:
                atom = Atom(self._column(inner), function)
            case _:
                atom = Atom(self._column(expression))
        self.bare.add(atom.column)
        return atom

    def _column(self, expression: Expression) -> str:
        return expression.column if isinstance(expression, Name) else self.scope.named_by_text(expression)


def _distinct(terms: Iterable[Atoms]) -> list[Atoms]:
    found: dict[frozenset[Atom], Atoms] = {}
    for atoms in terms:
        found.setdefault(frozenset(atoms), atoms)
        _limit_terms(len(found))
    return list(found.values())


def _limit_terms(count: int) -> None:
    if count > MAX_COEFFICIENTS:
        raise UsageError(
            f"The formula makes too many terms: the limit is {MAX_COEFFICIENTS:,} coefficients.",
            "Name the interactions that matter, such as a:b.",
        )


def limit_crossing(columns: int) -> None:
    if columns > MAX_CROSSED:
        raise UsageError(
            f"An interaction of {columns} columns is past the limit of {MAX_CROSSED}.",
            "Name the interactions that matter, such as a:b.",
        )


def formula_text(formula: Formula, table: Table, factors: Collection[str] = ()) -> str:
    """As --formula reads it. `table` is the request's, which knows the columns that are arithmetic."""

    def written(atom: Atom) -> str:
        expression = expression_of(table, atom.column)
        is_column = not expression or text_of(expression) != atom.column
        if atom.column in factors:
            return f"factor({backticked(atom.column) if is_column else atom.column})"
        if is_column:
            return atom.written(backticked(atom.column))
        stands_alone = atom is formula.predicted or atom.transform or atom.knots
        return atom.written(atom.column if stands_alone else f"I({atom.column})")

    def added(terms: Sequence[Term]) -> list[str]:
        # curve(x) brings its line along, just before it.
        shown = (term for term, after in pairwise([*terms, Term()]) if not _is_line_of(term, after))
        return [":".join(map(written, term.atoms)) for term in shown]

    groups = (
        f"({' + '.join(added(group.slopes)) or 1} | {':'.join(map(backticked, group.columns))})"
        for group in formula.groups
    )
    return f"{written(formula.predicted)} ~ {' + '.join([*added(formula.terms), *groups]) or 1}"


def _is_line_of(term: Term, bent: Term) -> bool:
    return term == Term(tuple(replace(atom, knots=0) for atom in bent.atoms))
