"""`--where`: a condition on rows."""

from dataclasses import dataclass

from glmconsult.arrays import Bools
from glmconsult.data.expressions.evaluation import Evaluation
from glmconsult.data.expressions.parser import Parser, Scope
from glmconsult.data.expressions.scoring import scores_of
from glmconsult.data.expressions.tree import Expression, columns_in
from glmconsult.data.table import Table

SYNTAX = (
    "Write tests such as age >= 18, sex = female or site in (A, B), joined by 'and' or 'or'. "
    "Put quotes around a name or a level that holds such words or signs."
)


@dataclass(frozen=True)
class Condition:
    expression: Expression

    @property
    def columns(self) -> list[str]:
        return columns_in(self.expression)

    def holds(self, table: Table) -> Bools:
        """Which rows are kept. A test of a missing value is never true, and nor is its negation."""
        table.load(self.columns)
        evaluation = Evaluation(table, lambda name: scores_of(table, name, self.columns))
        return evaluation.of(self.expression) == 1


def parse_where(text: str, names: Table | Scope) -> Condition:
    scope = names if isinstance(names, Scope) else Scope(names)
    parser = Parser(text, scope, f"--where {text!r}", SYNTAX)
    expression = parser.condition(parser.expression())
    parser.need("$", "'and' or 'or'")
    return Condition(expression)
