"""The request as the answers build it up, with what the questions need to know about the table."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from glmconsult.cli.commands.columns import kind_of
from glmconsult.cli.options import Options
from glmconsult.cli.wizard.question import Choice, Question
from glmconsult.data.column import Levels
from glmconsult.data.guessing.overview import ColumnSummary
from glmconsult.data.table import Table
from glmconsult.data.values.merge import merge_levels
from glmconsult.numerals import counted
from glmconsult.spec import ROLES, Spec


@dataclass
class Draft:
    table: Table
    columns: dict[str, ColumnSummary]
    ask: Callable[[Question], Any]
    suggested: Options
    fields: dict[str, Any] = field(default_factory=dict)  # of the Spec
    kept: Any = field(default_factory=lambda: slice(None))  # the rows that --where leaves

    def spec(self) -> Spec:
        return Spec(**self.fields)

    def set_for(self, column: str, name: str, value: Any) -> None:
        self.fields.setdefault(name, {})[column] = value

    def unused(self) -> list[ColumnSummary]:
        used = {*self.fields.get("predictors", ()), *map(self.fields.get, ("predicted", *ROLES))}
        return [column for name, column in self.columns.items() if name not in used]

    def levels(self, name: str) -> Levels:
        levels = self.table.column(name).levels()
        merges = self.fields.get("merges", {}).get(name)
        if merges:
            levels = merge_levels(levels, merges)
        return replace(levels, codes=levels.codes[self.kept])

    def level_choices(self, name: str) -> list[Choice]:
        """The levels that have rows."""
        levels = self.levels(name)
        rows = np.bincount(levels.codes[levels.codes >= 0], minlength=len(levels.labels))
        return [
            Choice(label, label, counted(count, "row"))
            for label, count in zip(levels.labels, rows, strict=True)
            if count
        ]


def column_choices(columns: Sequence[ColumnSummary]) -> list[Choice]:
    return [
        Choice(each.name, each.name, f"{kind_of(each):<12} {', '.join(each.examples)}") for each in columns
    ]
