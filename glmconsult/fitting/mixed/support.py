"""Whether the rows can tell each group term's spread from the rest."""

from itertools import combinations

from glmconsult.arrays import varies_within
from glmconsult.errors import DataError
from glmconsult.models.grouping import Varying
from glmconsult.models.model import Model
from glmconsult.numerals import counted

FEWEST_GROUPS = 3
MOST_SPREADS = 120


def check_grouping(model: Model) -> None:
    grouping, groups = model.grouping, model.rows.groups
    for part in grouping.parts:
        _check_groups(model, part)
        _check_slopes(model, part)
    for one, other in combinations(grouping.parts, 2):
        if one.count == other.count and not varies_within(groups[other.name], groups[one.name]):
            raise DataError(
                f"{one.name!r} and {other.name!r} divide the rows in the same way, so their spreads cannot "
                "be told apart.",
                "Keep one of them.",
            )
    if grouping.size > MOST_SPREADS:
        raise DataError(
            f"The group terms have {grouping.size:,} SDs and correlations, past the limit of {MOST_SPREADS}.",
            "For a factor that differs by group, (1 | group) + (1 | group:factor) needs only two.",
        )


def _has_room(model: Model, effects: int) -> bool:
    """Poisson counts have no spread of their own to estimate, so there one row a group still tells."""
    return model.pdf.is_poisson or bool(effects < model.rows.weight @ model.rows.trials)


def _check_groups(model: Model, part: Varying) -> None:
    name, rows = part.name, model.rows
    if part.count < FEWEST_GROUPS:
        raise DataError(
            f"{name!r} has {counted(part.count, 'group')}, too few to estimate a spread between groups.",
            f"Make it a predictor instead: -x {name}.",
        )
    if not _has_room(model, part.count):
        raise DataError(
            f"Every group of {name!r} has one row, so the spread between groups cannot be told from the "
            "rest.",
            "Leave that group term out." if model.grouping.parts[1:] else "Leave --group out.",
        )
    is_uniform = not varies_within(rows.y / rows.trials, rows.groups[name])
    if is_uniform and part.count < len(rows) and not model.pdf.takes_exposure:
        raise DataError(
            f"{model.sample.outcome.name!r} never varies within a group of {name!r}.",
            f"Keep one row for each group, or use --cluster {part.term.columns[-1]} instead.",
        )


def _check_slopes(model: Model, part: Varying) -> None:
    rows, name = model.rows, part.name
    for slope in part.term.slopes:
        if not any(varies_within(rows.columns[column], rows.groups[name]) for column in slope.columns):
            raise DataError(
                f"{slope.name} never varies within a group of {name!r}, so no group has a slope of its own.",
                "Leave that slope out.",
            )
    if not _has_room(model, part.count * part.coding.width):
        raise DataError(
            f"The {counted(part.count, 'group')} of {name!r} would have {part.coding.width} effects each, "
            f"which {counted(model.sample.observations, 'row')} cannot tell from the scatter of the rows.",
            "Leave out a slope: with one row for each group and condition, that scatter already holds it.",
        )
