"""What the tables share: numbers as cells, names as labels, and long lists cut openly."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import Protocol, TypeVar

from glmconsult.narrate.grammar import capitalised
from glmconsult.numerals import degrees, joined, number, p_in_journal, p_number, parts, when
from glmconsult.render.document.blocks import Cell, Grid, Numeral, Row
from glmconsult.report import LONGEST_LIST, Coefficient, Estimate, Level, Parameter, Report, Test

KEPT_OF_A_LONG_LIST = 12


class _OfAnOutcome(Protocol):
    @property
    def outcome(self) -> str | None: ...


T = TypeVar("T")
Item = TypeVar("Item", bound=_OfAnOutcome)


def numeral(estimate: Estimate) -> Numeral:
    value, low, high = parts(estimate)
    return Numeral(value, None if estimate.low is None or low == high else (low, high))


def count(value: float | None) -> Cell:
    return "" if value is None else Numeral(f"{round(value, 1):,.12g}")


def evidence(estimate: Estimate) -> str:
    if (share := estimate.probability_of_direction) is None:
        return p_number(estimate.p)
    # A few thousand draws cannot show certainty.
    return ">99.9%" if share > 0.999 else number(share, "share")


def p_cell(p: float | None) -> Numeral:
    return Numeral(p_number(p), in_journal="" if p is None else p_in_journal(p))


def evidence_cell(estimate: Estimate) -> Numeral:
    return p_cell(estimate.p) if estimate.probability_of_direction is None else Numeral(evidence(estimate))


def cases_and_controls(level: Level) -> list[Cell]:
    return [count(level.events), count((level.trials or level.rows) - (level.events or 0))]


def grouped(items: Iterable[T], key: Callable[[T], object]) -> list[list[T]]:
    """Those with the same key together, in the order of their first."""
    groups = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return list(groups.values())


def abridged(
    report: Report, items: Sequence[Item], family: Callable[[Item], str], name: Callable[[Item], str]
) -> tuple[Sequence[Item], str]:
    """Without most of a very long list, so that one factor cannot crowd out the others, and a note of it."""
    cuts: list[str] = []
    by_outcome = (lambda _: report.variables[0].name, lambda item: str(item.outcome))
    for family_of, name_of in (by_outcome, (family, name)) if report.detail != "full" else ():
        places: dict[str, dict[str, int]] = defaultdict(dict)
        for item in items:
            own = places[family_of(item)]
            own.setdefault(name_of(item), len(own))
        long = {key: own for key, own in places.items() if len(own) > LONGEST_LIST}
        items = [i for i in items if long.get(family_of(i), {}).get(name_of(i), 0) < KEPT_OF_A_LONG_LIST]
        cuts += (f"{len(own) - KEPT_OF_A_LONG_LIST:,} more for {key}" for key, own in long.items())
    return items, f"Not shown: {'; '.join(cuts)}. --full shows them all." if cuts else ""


def by_equation(coefficients: Iterable[Coefficient]) -> list[list[Coefficient]]:
    return grouped(coefficients, lambda each: each.equation)


def parameter_groups(report: Report) -> list[tuple[str, Sequence[Parameter]]]:
    groups = (("Thresholds", report.thresholds), ("Other parameters", report.parameters))
    return [(heading, records) for heading, records in groups if records]


def level_label(report: Report, column: str, name: str, level: str | None) -> str:
    """Such as "treatment: drug against placebo"."""
    reference = found.reference if (found := report.variable(column)) else None
    return joined(name, level and joined(level, reference, by=" against "), by=": ")


def shown_coefficients(report: Report) -> tuple[Sequence[Coefficient], str]:
    return abridged(report, report.coefficients, lambda each: each.term, lambda each: each.name)


def grid(
    corner: str, headings: Sequence[str], rows: Sequence[Row], title: str = "", note: str = ""
) -> list[Grid]:
    """The table, if it has rows, without the columns that have nothing in them."""
    used = [i for i, cells in enumerate(Grid(corner, headings, rows).columns) if any(map(str, cells))]
    kept = [row._replace(cells=[row.cells[i] for i in used if row.cells]) for row in rows]
    return [Grid(corner, [headings[i] for i in used], kept, title, note)] if used else []


def table_of_tests(records: Sequence[Test], note: str = "") -> list[Grid]:
    kinds = list(dict.fromkeys(test.kind for test in records))

    def cells(test: Test) -> list[Cell]:
        shares = (test.effect_size, test.effect_low, test.effect_high)
        size, low, high = ("" if x is None else f"{x:.3f}" for x in shares)
        numbers = map(Numeral, (number(test.statistic), degrees(test.df, test.df_residual)))
        return [
            when(kinds[1:], test.kind),
            *numbers,
            p_cell(test.p),
            Numeral(size, (low, high) if low else None),
        ]

    statistic = capitalised(kinds[0]) if len(kinds) == 1 else "Statistic"
    rows = [Row(test.label or test.term, cells(test)) for test in records]
    return grid("Term", ["Test", statistic, "df", "p", "Partial η²"], rows, note=note)
