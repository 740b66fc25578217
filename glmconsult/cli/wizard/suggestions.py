"""What Enter accepts. These are only first offers, made from the columns' names and contents."""

import re
import shlex
from collections.abc import Sequence

from glmconsult.cli.options import Options, parse_fit_arguments
from glmconsult.cli.sources import PREFIX, SAMPLES
from glmconsult.data.guessing.overview import ColumnSummary

OUTCOME = r"y|outcome|target|response|result|label|class"
TRIALS = r"(n |number of )?(trials|attempts|tested|tries)|out of"
EXPOSURE = r"exposure|(person|patient) (years|months|days|time)|(\w+ )?at risk|follow ?up( \w+)?"
FREQUENCY = r"freq|frequency|count|counts|n"
SAMPLING_WEIGHT = r"(sampling|sample|survey|design) (weight|weights|wt)|pweight|wgt"
UNIT = (
    r"(.* )?(id|subject|subj|person|participant|patient|respondent|student|pupil|child|animal|user|customer"
    r"|household|family|school|classroom|site|clinic|hospital|plot|tank|cage|herd|litter|cluster|store)"
    r"( (id|no|number|code))?"
)
MOST_PREDICTORS = 6
FEWEST_GROUPS = 3
MANY_GROUPS = 10


def is_called(pattern: str, name: str) -> bool:
    words = re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+", name)
    return bool(re.fullmatch(pattern, " ".join(words).lower()))


def first_called(pattern: str, columns: Sequence[ColumnSummary]) -> str | None:
    return next((column.name for column in columns if is_called(pattern, column.name)), None)


def of_sample(source: str) -> Options:
    """A sample comes with the analysis it was made for."""
    if not source.startswith(PREFIX):
        return Options({})
    return parse_fit_arguments(shlex.split(SAMPLES[source.removeprefix(PREFIX)].options))


def looks_like_a_unit(column: ColumnSummary) -> bool:
    """A column that names a person, a school or the like."""
    return column.identifier or (is_called(UNIT, column.name) and column.distinct >= FEWEST_GROUPS)


def repeats(column: ColumnSummary, rows: int) -> bool:
    return FEWEST_GROUPS <= column.distinct <= 0.9 * (rows - column.missing)


def may_group(column: ColumnSummary, rows: int) -> bool:
    many_labels = column.scale == "nominal" and column.distinct >= MANY_GROUPS
    return repeats(column, rows) and (looks_like_a_unit(column) or many_labels)


def _plain(columns: Sequence[ColumnSummary], rows: int) -> list[ColumnSummary]:
    return [
        column
        for column in columns
        if column.distinct > 1
        and not (column.identifier or column.problem or may_group(column, rows))
        and not any(is_called(role, column.name) for role in (TRIALS, EXPOSURE, SAMPLING_WEIGHT))
    ]


def predicted(columns: Sequence[ColumnSummary], rows: int) -> str | None:
    plain = _plain(columns, rows)
    return first_called(OUTCOME, plain) or (plain[-1].name if plain else None)


def predictors(columns: Sequence[ColumnSummary], rows: int) -> tuple[str, ...] | None:
    plain = _plain(columns, rows)
    return tuple(column.name for column in plain) if len(plain) <= MOST_PREDICTORS else None
