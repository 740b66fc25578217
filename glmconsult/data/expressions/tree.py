"""An expression as it is parsed, and as it is written back."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

# From the loosest to the tightest.
RANKS = {"or": 0, "and": 1, "not": 2, "compare": 3, "+": 4, "-": 4, "*": 5, "/": 5, "negative": 6, "^": 7}


@dataclass(frozen=True)
class Name:
    column: str


@dataclass(frozen=True)
class Number:
    value: float
    date: str = ""  # as written, where the value is its days since 1970


@dataclass(frozen=True)
class Call:
    function: str  # or "not", or "negative"
    parts: tuple["Expression", ...]


@dataclass(frozen=True)
class Chain:
    """Parts joined by signs of one rank, as in a + b - c."""

    parts: tuple["Expression", ...]
    signs: tuple[str, ...]


@dataclass(frozen=True)
class Comparison:
    """Only the column's cells can tell whether 18-24 is a level or a sum, so both readings are kept."""

    parts: tuple["Expression", ...]  # the left, then the right if that can be read as arithmetic
    sign: str  # =, !=, <, <=, >, >= or "is missing"
    values: tuple[str, ...] = ()  # the right as text; any of several may match


Expression = Name | Number | Call | Chain | Comparison


def parts_of(expression: Expression) -> Iterator[Expression]:
    """The expression itself, and every one inside it."""
    yield expression
    for part in () if isinstance(expression, Name | Number) else expression.parts:
        yield from parts_of(part)


def columns_in(expression: Expression) -> list[str]:
    return list(dict.fromkeys(part.column for part in parts_of(expression) if isinstance(part, Name)))


def _rank(expression: Expression) -> int:
    match expression:
        case Chain(signs=(sign, *_)) | Call(function=sign) if sign in RANKS:
            return RANKS[sign]
        case Comparison():
            return RANKS["compare"]
    return len(RANKS)


def is_condition(expression: Expression) -> bool:
    return _rank(expression) <= RANKS["compare"]


def backticked(name: str) -> str:
    return name if re.fullmatch(r"[^\W\d][\w.]*", name) else "`{}`".format(name.replace("`", "``"))


def _value_text(value: str) -> str:
    return value if re.fullmatch(r"-?[\d.]+", value) else '"{}"'.format(value.replace('"', '""'))


def text_of(expression: Expression) -> str:
    """One spelling for each expression, which parses back to it."""
    if isinstance(expression, Name):
        return backticked(expression.column)
    if isinstance(expression, Number):
        return expression.date or repr(expression.value).removesuffix(".0")
    if isinstance(expression, Call) and expression.function not in RANKS:
        return f"{expression.function}({', '.join(map(text_of, expression.parts))})"
    first, *rest = (
        text_of(part) if _rank(part) > _rank(expression) else f"({text_of(part)})"
        for part in expression.parts
    )
    if isinstance(expression, Call):
        return f"not {first}" if expression.function == "not" else f"-{first}"
    if isinstance(expression, Chain):
        signs = (sign if sign == "^" else f" {sign} " for sign in expression.signs)
        return first + "".join(sign + part for sign, part in zip(signs, rest, strict=True))
    values = list(map(_value_text, expression.values))
    if len(values) > 1:
        return f"{first} {'in' if expression.sign == '=' else 'not in'} ({', '.join(values)})"
    if rest and expression.values and not columns_in(expression.parts[1]):
        rest = list(expression.values)  # 2024-01-31 must stay a date
    return " ".join([first, expression.sign, *(rest or values)])
