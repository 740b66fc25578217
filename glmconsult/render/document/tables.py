"""A report's records as tables of rounded numbers."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

from glmconsult.numerals import NO_NUMBER, counted, exact, interval, number, p_value, parts
from glmconsult.render.document.blocks import Block, Cell, Entry, Grid, Numeral, Paragraph, Side, Translation
from glmconsult.report import (
    COMPARISONS,
    CellMean,
    Coefficient,
    Effect,
    Estimate,
    GroupEstimate,
    Level,
    Pair,
    Report,
    SimpleSlope,
    Test,
)

LONGEST_LIST = 25
KEPT_OF_A_LONG_LIST = 12
EXTREME_GROUPS = 3
Item = TypeVar("Item", bound=Coefficient | Level | Effect | Pair | SimpleSlope | CellMean | GroupEstimate)
Row = TypeVar("Row", bound=Level | Effect | Pair | SimpleSlope | CellMean | GroupEstimate)


def shorten(
    report: Report, items: Sequence[Item], family: Callable[[Item], str], name: Callable[[Item], str]
) -> tuple[Sequence[Item], list[Block]]:
    """Cuts a long list of the outcome's categories, then any long family of names."""
    items, of_outcomes = _cut(
        report, items, lambda _: report.variables[0].name, lambda item: str(item.outcome)
    )
    items, of_names = _cut(report, items, family, name)
    return items, [*of_outcomes, *of_names]


def _cut(
    report: Report, items: Sequence[Item], family: Callable[[Item], str], name: Callable[[Item], str]
) -> tuple[Sequence[Item], list[Block]]:
    """The first few names of each very long family, so that one factor cannot crowd out the others."""
    names: dict[str, dict[str, int]] = defaultdict(dict)
    for item in items:
        places = names[family(item)]
        places.setdefault(name(item), len(places))
    long = {key: places for key, places in names.items() if len(places) > LONGEST_LIST}
    if report.detail == "full" or not long:
        return items, []
    kept = [i for i in items if family(i) not in long or long[family(i)][name(i)] < KEPT_OF_A_LONG_LIST]
    cuts = (f"{len(places) - KEPT_OF_A_LONG_LIST:,} more for {key}" for key, places in long.items())
    return kept, [Paragraph(f"Not shown: {'; '.join(cuts)}. --full shows them all.", quiet=True)]


def numeral(estimate: Estimate, with_unit: bool = True) -> Numeral:
    value, low, high = parts(estimate)
    if with_unit and estimate.form == "points" and estimate.estimate is not None:
        value += " points"
    return Numeral(value, "" if estimate.low is None or low == high else f"[{low}, {high}]")


def evidence(estimate: Estimate) -> str:
    if (share := estimate.probability_of_direction) is None:
        return p_value(estimate.p)
    # A few thousand draws cannot show certainty.
    return "direction >99.9% probable" if share > 0.999 else f"direction {number(share, 'share')} probable"


def coefficient_name(coefficient: Coefficient) -> str:
    return (
        coefficient.name if coefficient.outcome is None else f"{coefficient.name}, for {coefficient.outcome}"
    )


def is_comparison(coefficient: Coefficient) -> bool:
    """Whether it has an interval to draw against "no difference", which an intercept has not."""
    shown = coefficient.response_scale
    return coefficient.term != "Intercept" and shown.form in COMPARISONS and shown.estimate is not None


def _entry(coefficient: Coefficient) -> Entry:
    link, response = coefficient.link_scale, coefficient.response_scale
    remarks = [] if coefficient.term == "Intercept" else [evidence(link)]
    if link.share_in_rope is not None:
        remarks.append(f"{number(link.share_in_rope, 'share')} in ROPE {response.per or ''}".rstrip())
    value = coefficient.status if link.estimate is None and coefficient.status != "ok" else interval(link)
    translated = (response.kind, interval(response), response.per or "")
    return Entry(
        coefficient_name(coefficient),
        Side("", value, ", ".join(filter(None, remarks)), link.meaning),
        Side(*(("", NO_NUMBER, "") if response.estimate is None else translated), response.meaning),
        response if is_comparison(coefficient) else None,
    )


def shown_coefficients(report: Report) -> tuple[Sequence[Coefficient], list[Block]]:
    return shorten(report, report.coefficients, lambda c: c.term, lambda c: c.name)


def translation(report: Report) -> list[Block]:
    shown, cuts = shown_coefficients(report)
    headings = (f"Link scale: {report.cell.link_unit}", "Response scale")
    return [Translation(headings, [_entry(coefficient) for coefficient in shown]), *cuts] if shown else []


def grid(headings: Sequence[str], rows: Sequence[Sequence[Cell]]) -> Grid:
    """A table without the columns that have nothing in them."""
    used = [i for i in range(len(headings)) if any(row[i] for row in rows)]
    return Grid([headings[i] for i in used], [[row[i] for i in used] for row in rows])


def _estimates(
    report: Report,
    records: Sequence[Row],
    headings: tuple[str, str],
    family: Callable[[Row], str],
    label: Callable[[Row], str],
    before: dict[str, Callable[[Row], Cell]] | None = None,
    after: dict[str, Callable[[Row], Cell]] | None = None,
    value: Callable[[Row], Estimate] = lambda record: record,
) -> list[Block]:
    """A row a label. An outcome with categories has a column for each, and no room for the `after` ones."""
    shown, cuts = shorten(report, records, family, label)
    if not shown:
        return []
    outcomes = list(dict.fromkeys(record.outcome for record in shown))
    before, after = before or {}, (after or {}) if len(outcomes) == 1 else {}
    in_points = all(value(record).form == "points" for record in shown)
    by_row: dict[tuple[str, str], dict[str | None, Row]] = defaultdict(dict)
    for record in shown:
        by_row[family(record), label(record)][record.outcome] = record

    def cells(name: str, found: dict[str | None, Row]) -> Iterator[Cell]:
        first = next(iter(found.values()))
        yield name
        yield from (write(first) for write in before.values())
        for outcome in outcomes:
            yield numeral(value(found[outcome]) if outcome in found else Estimate(), not in_points)
        yield from (write(first) for write in after.values())

    first_heading, value_heading = headings
    if in_points and outcomes != [None]:
        first_heading = f"{value_heading}, in points"
    elif in_points:
        value_heading += ", in points"
    columns = [first_heading, *before, *(value_heading if o is None else o for o in outcomes), *after]
    return [grid(columns, [list(cells(name, found)) for (_, name), found in by_row.items()]), *cuts]


def _rows(record: Level | CellMean | GroupEstimate) -> Numeral:
    return Numeral(exact(round(record.rows, 1)))


def levels(report: Report) -> list[Block]:
    def linear(level: Level) -> Cell:
        # Under the identity link it would repeat the mean, and under softmax each category has its own.
        own = level.linear_predictor
        crowded = level.outcome is not None and (report.detail != "full" or not report.thresholds)
        return numeral(own) if own and own.estimate != level.estimate and not crowded else ""

    return _estimates(
        report,
        report.levels,
        ("Level", "Response scale"),
        lambda level: level.predictor,
        lambda level: f"{level.predictor}: {level.level}",
        before={"Rows": _rows, "Link scale": linear},
    )


def effects(report: Report) -> list[Block]:
    references = {variable.name: variable.reference for variable in report.variables}

    def label(effect: Effect) -> str:
        if effect.level is not None:
            return f"{effect.predictor}: {effect.level} against {references[effect.predictor]}"
        return f"{effect.predictor}, {effect.per}" if effect.per else effect.predictor

    return _estimates(
        report,
        report.effects,
        ("Predictor", "Difference"),
        lambda effect: effect.predictor,
        label,
        after={"Risk ratio": lambda effect: numeral(effect.ratio) if effect.ratio else ""},
        value=lambda effect: effect.per_step,
    )


def pairwise(report: Report) -> list[Block]:
    return _estimates(
        report,
        report.pairwise,
        ("Pair", "Difference"),
        lambda pair: pair.predictor,
        lambda pair: f"{pair.predictor}: {pair.level} against {pair.against}",
        after={"Evidence": evidence},
    )


def simple_slopes(report: Report) -> list[Block]:
    return _estimates(
        report,
        report.simple_slopes,
        ("Slope of", "Difference"),
        lambda slope: f"{slope.predictor} by {slope.moderator}",
        lambda slope: f"{slope.predictor}, {slope.per}, at {slope.moderator} = {slope.at}",
        after={"Evidence": evidence},
    )


def cell_means(report: Report) -> list[Block]:
    blocks = []
    for predictors in dict.fromkeys(tuple(cell.predictors) for cell in report.cell_means):
        blocks += _estimates(
            report,
            [cell for cell in report.cell_means if tuple(cell.predictors) == predictors],
            (" × ".join(predictors), "Response scale"),
            lambda cell: " × ".join(cell.predictors),
            lambda cell: " × ".join(cell.levels),
            before={"Rows": _rows},
        )
    return blocks


def groups(report: Report) -> list[Block]:
    if report.groups is None:
        return []
    column, shown, cuts = report.groups.column, report.groups.estimates, []
    if not any(group.estimate for group in shown):
        return [Paragraph(report.groups.meaning)]
    names = list(dict.fromkeys(group.name for group in sorted(shown, key=lambda group: group.estimate or 0)))
    if report.detail != "full" and len(names) > 3 * EXTREME_GROUPS:
        extremes = [*names[:EXTREME_GROUPS], *names[-EXTREME_GROUPS:]]
        shown = sorted((g for g in shown if g.name in extremes), key=lambda g: extremes.index(g.name))
        cut = f"The lowest and highest of {counted(len(names), 'group')}. --full shows them all."
        cuts = [Paragraph(cut, quiet=True)]
    table = _estimates(
        report, shown, (column, "Link scale"), lambda _: column, lambda group: group.name, {"Rows": _rows}
    )
    return [Paragraph(report.groups.meaning), *table, *cuts]


def degrees_of_freedom(test: Test) -> Numeral:
    return Numeral(", ".join(exact(round(df, 1)) for df in (test.df, test.df_residual) if df is not None))


def tests(records: Sequence[Test]) -> list[Block]:
    if not records:
        return []
    kinds = {test.kind for test in records}
    alike = len(kinds) == 1
    rows: list[list[Cell]] = [
        [
            test.term,
            "" if alike else test.kind,
            Numeral(number(test.statistic)),
            degrees_of_freedom(test),
            p_value(test.p),
        ]
        for test in records
    ]
    kind = records[0].kind
    return [
        grid(["Term", "Test", kind[:1].upper() + kind[1:] if alike else "Statistic", "df", "p value"], rows)
    ]
