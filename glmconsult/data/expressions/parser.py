"""The one grammar of `--where`, `--compute` and the arithmetic inside a formula."""

import re
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from typing import ClassVar

from glmconsult.data.expressions.tree import (
    Call,
    Chain,
    Comparison,
    Expression,
    Name,
    Number,
    backticked,
    columns_in,
    is_condition,
    text_of,
)
from glmconsult.data.table import Table
from glmconsult.data.values.dates import ISO, SECONDS, is_date, seconds_of
from glmconsult.errors import UsageError, suggest
from glmconsult.names import column_named

OF_ONE = ("log", "log2", "log10", "exp", "sqrt", "abs", "round")
OF_ITEMS = ("mean", "sum", "min", "max")
MAX_DEPTH = 30

NUMBER = r"(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d{1,2})?(?![\w.])"
DATE = r"(?:\d{4}[-/]\d\d?[-/]\d\d?|\d\d?[-/]\d\d?[-/]\d{4})(?![\w.])"
QUOTED = r""""((?:[^"]|"")*)"|'([^']*)'|`((?:[^`]|``)*)`|[“‘]([^”’]*)[”’]"""
COMPARES = r"(?:==|!=|<>|<=|>=|[=<>≤≥≠]|\b(?:is\s+not|is|not\s+in|in)\b)"
AND, OR, POWER = r"&&?|and\b", r"\|\|?|or\b", r"\^|\*\*"
AFTER_NAME = rf"\s*(?:$|[-−+*/^),&|~:]|{COMPARES}|\b(?:and|or)\b)"
SPELLINGS = {
    "==": "=", "is": "=", "in": "=", "<>": "!=", "≠": "!=", "is not": "!=", "not in": "!=",
    "≤": "<=", "≥": ">=", "&": "and", "&&": "and", "|": "or", "||": "or", "−": "-",
}  # fmt: skip


class Scope:
    """The names that a request can use: the table's, and those of the columns that it adds."""

    def __init__(self, table: Table) -> None:
        self.table, self.names = table, list(table.names)
        self.computed: dict[str, Expression] = {}

    def add(self, name: str, option: str, expression: Expression | None = None) -> None:
        if name in self.names:
            raise UsageError(f"{option} makes {name!r}, but that name is taken.", "Give it a new name.")
        self.names.append(name)
        if expression and not columns_in(expression):
            raise UsageError(f"{text_of(expression)} is the same in every row.", "Name a column in it.")
        if expression:
            self.computed[name] = expression

    def named_by_text(self, expression: Expression) -> str:
        if (name := text_of(expression)) in self.table.names:
            name = f"({name})"
        if name not in self.computed:
            self.add(name, "The formula", expression)
        return name

    def sources(self, names: Iterable[str]) -> list[str]:
        """These columns, and all that they are computed from."""
        found = dict.fromkeys(names)
        for name, expression in reversed(self.computed.items()):
            found |= dict.fromkeys(columns_in(expression) if name in found else ())
        return list(found)

    def get(self, name: str) -> str | None:
        return column_named(name, self.names)

    def find(self, name: str) -> str:
        try:
            return self.get(name) or self.table.find(name)
        except UsageError as error:
            if re.search(r"\w\(.*\)| [-+*/] ", name):
                hint = "Arithmetic goes into --formula, or into --compute 'NAME = EXPRESSION'."
                raise UsageError(error.problem, f"{hint} {error.hint}") from None
            if self.computed and not error.ways_out:
                raise UsageError(error.problem, suggest(name, self.names)) from None
            raise


class Parser:
    hints: ClassVar[Mapping[str, str]] = {}  # for functions of other programs

    def __init__(self, text: str, scope: Scope, subject: str, syntax: str) -> None:
        """An error opens with the `subject`, and offers the `syntax`."""
        self.text, self.scope, self.subject, self.syntax = text, scope, subject, syntax
        self.at = self.depth = 0
        self.stops = ""  # the signs that end an unquoted value here
        self._known = {name.lower() for name in scope.names}
        self._lengths = sorted(set(map(len, scope.names)), reverse=True)

    def peek(self, pattern: str, ahead: int = 0) -> re.Match[str] | None:
        return re.compile(rf"\s*({pattern})", re.IGNORECASE).match(self.text, self.at + ahead)

    def take(self, pattern: str) -> str | None:
        if found := self.peek(pattern):
            self.at = found.end()
        return found and found[1]

    def lacks(self, what: str) -> UsageError:
        rest = self.text[self.at :].strip()
        where = f"at {rest[:60]!r}" if rest else "at its end"
        return UsageError(f"{self.subject} cannot be read: it needs {what} {where}.", self.syntax)

    def need(self, pattern: str, what: str) -> str:
        if (found := self.take(pattern)) is None:
            raise self.lacks(what)
        return found

    def descend(self) -> None:
        self.depth += 1
        if self.depth > MAX_DEPTH:
            raise UsageError(f"{self.subject} has too many brackets inside each other.", "Split it up.")

    def close(self) -> None:
        self.need(r"\)", "a closing bracket")
        self.depth -= 1

    def expression(self) -> Expression:
        return self._chain(OR, lambda: self._chain(AND, self._negation))

    def condition(self, expression: Expression) -> Expression:
        if not is_condition(expression):
            raise self.lacks("a comparison")
        return expression

    def _chain(self, pattern: str, part: Callable[[], Expression]) -> Expression:
        parts, signs = [part()], []
        while sign := self.take(pattern):
            signs.append(SPELLINGS.get(sign, sign.lower()))
            parts.append(part())
        if signs and pattern in (AND, OR):
            parts = list(map(self.condition, parts))
        return Chain(tuple(parts), tuple(signs)) if signs else parts[0]

    def _inside(self, part: Callable[[], Expression]) -> Expression:
        self.descend()
        found = part()
        self.depth -= 1
        return found

    def _negation(self) -> Expression:
        if not self.known_name() and self.take(r"not\b|!"):
            return Call("not", (self.condition(self._inside(self._negation)),))
        left = self._sum()
        if not (written := self.take(COMPARES)):
            return left
        written = " ".join(written.lower().split())
        sign = SPELLINGS.get(written, written)
        if written.startswith("is") and self.take(r"(?:missing|null|blank|empty)\b"):
            missing = Comparison((left,), "is missing")
            return missing if sign == "=" else Call("not", (missing,))
        if written.endswith("in"):
            self.need(r"[(\[]", "a list in brackets")
            values = [self._value(r",\]")]
            while self.take(","):
                values.append(self._value(r",\]"))
            self.need(r"[)\]]", "a closing bracket")
            return Comparison((left,), sign, tuple(values))
        if not isinstance(left, Name):
            return Comparison((left, self._sum()), sign)
        return self._against_column(left, sign)

    def _against_column(self, left: Name, sign: str) -> Comparison:
        start, depth, stops = self.at, self.depth, self.stops
        end = rf"$|[)&|{stops}]|\b(?:and|or)\b"
        if not self.peek(rf"""["'“‘]|-?{NUMBER}\s*(?:{end})"""):
            with suppress(UsageError):
                right = self._sum()
                if self.peek(end):
                    return Comparison((left, right), sign, (self.text[start : self.at].strip().strip("`"),))
        self.at, self.depth, self.stops = start, depth, stops
        return Comparison((left,), sign, (self._value(stops),))

    def _value(self, stops: str) -> str:
        if (quoted := self.quoted()) is not None:
            return quoted
        bare = rf"""(?![=\s"'`])(?:\([^()]*\)|[^()&|{stops}])+?(?=\s*(?:$|[)&|{stops}])|\s+(?:and|or)\b)"""
        return self.need(bare, "a value")

    def _sum(self) -> Expression:
        return self._chain("[-−+]", lambda: self._chain("[*/]", self._signed))

    def _signed(self) -> Expression:
        if not self.known_name() and self.take("[-−]"):
            return Call("negative", (self._inside(self._signed),))
        base = self.primary()
        if not self.take(POWER):
            return base
        power = self.take(rf"{NUMBER}(?!\s*(?:{POWER}))")
        return Chain((base, Number(float(power)) if power else self._inside(self._signed)), ("^",))

    def primary(self) -> Expression:
        if known := self.known_name():
            return self._known_column(known)
        if (date := self.peek(DATE)) and is_date(date[1]):
            if not ISO.match(date[1]):
                raise self.lacks("a date written as 2024-01-31")
            self.at = date.end()
            return Number(seconds_of(date[1]) / SECONDS["days"], date[1])
        if number := self.take(NUMBER):
            return Number(float(number))
        if self.take(r"(?-i:I)?\("):
            self.descend()
            inner = self.expression()
            self.close()
            return inner
        # Neither the brackets of `weight(kg) > 5` nor the dash of `pre-test > 5` are grammar.
        whole = self.peek(rf"[^=<>!\s].{{0,200}}?(?=\s*{COMPARES})")
        if whole and (column := self.scope.get(whole[1])):
            self.at = whole.end()
            return Name(column)
        if function := self.take(r"[\w.]+(?=\s*\()"):
            return self._call(function)
        return Name(self.name())

    def _known_column(self, known: str) -> Name:
        before = self.text[: self.at].rstrip()
        self.take(re.escape(known))
        if re.fullmatch(NUMBER, known) and (before.endswith(tuple("-+*/")) or self.peek("[-+*/^]")):
            raise UsageError(
                f"{self.subject} has {known}, which is both a number and a column.",
                f"Write `{known}` with its backticks for the column, or {float(known)}0 for the number.",
            )
        return Name(self.scope.find(known))

    def _call(self, function: str) -> Call:
        if function.lower() not in (*OF_ONE, *OF_ITEMS):
            hint = self.hints.get(function) or suggest(function, (*OF_ONE, *OF_ITEMS))
            raise UsageError(f"{self.subject} has no function {function!r}.", hint)
        function, outer = function.lower(), self.stops
        self.take(r"\(")
        self.descend()
        self.stops = ","
        parts = self._items()
        while self.take(","):
            parts += self._items()
        self.stops = outer
        self.close()
        if function in OF_ONE and len(parts) > 1:
            raise UsageError(f"{function}() takes one value, not {len(parts)}.", self.syntax)
        if function in OF_ITEMS and len(parts) < 2:
            raise UsageError(
                f"{function}() works across the items of each row, so it needs two or more.",
                f"Write {function}(q1, q2, q3). To measure a predictor from its mean, use --center.",
            )
        return Call(function, tuple(parts))

    def _items(self) -> list[Expression]:
        """One item, or all the columns from one to another, as in q1:q5."""
        first = self.expression()
        if not isinstance(first, Name) or not self.take(":"):
            return [first]
        start, end = sorted(map(self.scope.names.index, (first.column, self.name())))
        return list(map(Name, self.scope.names[start : end + 1]))

    def known_name(self) -> str | None:
        """A real name comes before the grammar, so that `weight (kg)` and `time in bed` need no quotes."""
        spaces = len(self.text) - len(self.text[self.at :].lstrip()) - self.at
        for length in self._lengths:
            name = self.text[self.at + spaces :][:length]
            if name.lower() in self._known and self.peek(AFTER_NAME, spaces + len(name)):
                return name
        return None

    def quoted(self) -> str | None:
        if not (found := self.peek(QUOTED)):
            return None
        self.at, mark = found.end(), found[1][0]
        return found[1][1:-1].replace(mark * 2, mark)

    def name(self) -> str:
        if known := self.known_name():
            self.take(re.escape(known))
            return self.scope.find(known)
        if (quoted := self.quoted()) is not None:
            return self.scope.find(quoted)
        word = self.need(rf"[^-+*/^(),&|~:=<>!`\s][^()`]*?(?={AFTER_NAME}|\s*[(`])", "a column")
        try:
            return self.scope.find(word)
        except UsageError as error:
            for meant in self.scope.names:
                if word in meant and meant in self.text and backticked(meant) not in self.text:
                    raise UsageError(
                        error.problem, f"Write {backticked(meant)} with its backticks."
                    ) from None
            raise
