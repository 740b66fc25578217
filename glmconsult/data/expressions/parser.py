"""`--where`: a condition on rows. It is parsed by the few rules here, and never run as code."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import reduce

import numpy as np

from glmconsult.arrays import Bools
from glmconsult.data.expressions.comparison import Comparison, Verdict
from glmconsult.data.table import Table
from glmconsult.errors import UsageError

Test = Callable[[Table], Verdict]
QUOTED = r"""\s*(?:"((?:[^"]|"")*)"|'([^']*)'|`([^`]*)`|[“‘]([^”’]*)[”’])"""
OPERATOR = r"\s*(==|!=|<>|<=|>=|[=<>≤≥≠]|(?<![\w])(?:is\s+not|is|not\s+in|in)(?!\w))"
SPELLINGS = {"==": "=", "is": "=", "≤": "<=", "≥": ">=", "in": "="}
DENIALS = ("!=", "<>", "≠", "is not", "not in")
AND, OR = r"\s*(?:&&?|and\b)", r"\s*(?:\|\|?|or\b)"
MAX_DEPTH = 50


@dataclass(frozen=True)
class Condition:
    columns: tuple[str, ...]
    test: Test

    def holds(self, table: Table) -> Bools:
        """Which rows are kept. A test of a missing value is never true, and nor is its negation."""
        table.load(self.columns)
        return self.test(table)[0]


def _negated(test: Test) -> Test:
    return lambda table: test(table)[::-1]


def _all(tests: list[Test]) -> Test:
    def test(table: Table) -> Verdict:
        true, false = zip(*(each(table) for each in tests), strict=True)
        return reduce(np.logical_and, true), reduce(np.logical_or, false)

    return test


class _Parser:
    def __init__(self, text: str, table: Table) -> None:
        self.text, self.rest, self.table = text, text, table
        self.columns: list[str] = []

    def take(self, pattern: str) -> re.Match[str] | None:
        if found := re.match(pattern, self.rest, re.IGNORECASE):
            self.rest = self.rest[found.end() :]
        return found

    def need(self, pattern: str, what: str) -> re.Match[str]:
        if found := self.take(pattern):
            return found
        where = f"at {self.rest.strip()!r}" if self.rest.strip() else "at its end"
        raise UsageError(
            f"--where {self.text!r} needs {what} {where}.",
            "Write tests such as age >= 18, sex = female or site in (A, B), joined by 'and' or 'or'. "
            "Put quotes around a name or a level that holds such words or signs.",
        )

    def either(self, depth: int = 0) -> Test:
        tests = [self.both(depth)]
        while self.take(OR):
            tests.append(self.both(depth))
        return _negated(_all(list(map(_negated, tests))))

    def both(self, depth: int) -> Test:
        tests = [self.single(depth)]
        while self.take(AND):
            tests.append(self.single(depth))
        return _all(tests)

    def single(self, depth: int) -> Test:
        if depth > MAX_DEPTH:
            raise UsageError("--where has too many brackets inside each other.", "Split it into several.")
        if name := self.known_name():
            return self.comparison(name)
        if self.take(r"\s*(?:not\b|!)"):
            return _negated(self.single(depth + 1))
        if self.take(r"\s*\("):
            test = self.either(depth + 1)
            self.need(r"\s*\)", "a closing bracket")
            return test
        name = self.quoted() or self.need(rf"\s*([^=<>!\s].*?)(?={OPERATOR})", "a column and a comparison")[1]
        if re.fullmatch(r"[-\d.]+", name):
            raise UsageError(f"--where {self.text!r} has a number first.", "Write age >= 18 and age < 65.")
        return self.comparison(self.table.find(name))

    def known_name(self) -> str | None:
        """A real name comes before the grammar, so that `weight (kg)` and `time in bed` need no quotes."""
        rest = self.rest.lstrip()
        names = sorted(
            (name for name in self.table.names if rest.casefold().startswith(name.casefold())), key=len
        )
        for name in reversed(names):
            if found := self.take(rf"\s*({re.escape(name)})(?={OPERATOR})"):
                return self.table.find(found[1])
        return None

    def quoted(self) -> str | None:
        found = self.take(QUOTED)
        return (
            None
            if not found
            else (found[1] or "").replace('""', '"') + "".join(filter(None, found.groups()[1:]))
        )

    def value(self, stops: str) -> str:
        quoted = self.quoted()
        if quoted is not None:
            return quoted
        bare = (
            rf"""\s*((?![=\s"'`])(?:\([^()]*\)|[^()&|{stops}])+?)(?=\s*(?:$|[)&|{stops}])|\s+(?:and|or)\b)"""
        )
        return self.need(bare, "a value")[1]

    def comparison(self, name: str) -> Test:
        self.columns.append(name)
        sign = " ".join(self.need(OPERATOR, "a comparison")[1].lower().split())
        operator = "=" if sign in DENIALS else SPELLINGS.get(sign, sign)
        if sign.startswith("is") and self.take(r"\s*(?:missing|null|blank|empty)\b"):
            test = Comparison(name, "missing")
        elif sign.endswith("in"):
            self.need(r"\s*[(\[]", "a list in brackets")
            values = [self.value(r",\]")]
            while self.take(r"\s*,"):
                values.append(self.value(r",\]"))
            self.need(r"\s*[)\]]", "a closing bracket")
            test = Comparison(name, "=", values)
        else:
            literal = re.match(r"""\s*["'“‘]|\s*[-\d.]+(?!\w)""", self.rest)
            value = self.value("")
            other = value if value in self.table.names and not literal else None
            self.columns += filter(None, [other])
            test = Comparison(name, operator, [value], other)
        return _negated(test.verdict) if sign in DENIALS else test.verdict


def parse_where(text: str, table: Table) -> Condition:
    parser = _Parser(text, table)
    test = parser.either()
    parser.need(r"\s*$", "'and' or 'or'")
    return Condition(tuple(dict.fromkeys(parser.columns)), test)
