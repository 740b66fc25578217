"""Cells that have two readings, which would give different results. The user has to choose."""

import re
from collections.abc import Collection, Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from glmconsult.arrays import Bools
from glmconsult.data.cleaning.codes import DATE_CODES, NUMBER_CODES, likely_codes
from glmconsult.data.stops import as_merged, as_missing, stop
from glmconsult.data.values.amounts import TIME, amount, form_of
from glmconsult.data.values.cells import cell_text
from glmconsult.data.values.dates import FIRST_YEARS, ORDERS, Dates, date_text
from glmconsult.errors import DataError, WayOut
from glmconsult.numerals import counted, exact, listed
from glmconsult.shells import quoted

if TYPE_CHECKING:
    from glmconsult.data.column import Column

GLANCE = 5000
MOST_LISTED = 12  # more would not fit into a command
FEW_LABELS = 30
BOUND = re.compile(r"(?P<below>[<≤]=?)\s*(.+)|[>≥]=?\s*(.+)|(.+?)\s*[-+]")
NOTHING = re.compile(
    r"<\s*[a-z.]+|n\.?d\.?|b[dq]l|blq|lo[dq]|trace|(not |un)detect\w+|none|nil|zero", re.IGNORECASE
)


class Doubt(NamedTuple):
    rows: Bools  # without these there is no doubt
    error: DataError
    level: tuple[str, str] | None = None  # a column and a label, which --merge can vouch for


def _literal(column: "Column") -> str:
    """--literal is mentioned only where it would not bring back rows that are no data."""
    return "" if column.table.has_extra_rows else "--literal takes every cell as written."


def about_codes(column: "Column", real: Collection[str]) -> Iterator[Doubt]:
    name, are_dates = column.name, column.kind == "dates"
    known = (DATE_CODES if are_dates else NUMBER_CODES) - set(map(column.number_of, real))
    if known.isdisjoint(column.ends):
        return
    codes, rest = likely_codes(values := column.values, known)
    if not len(codes):
        return
    spelt = date_text if are_dates else cell_text
    rows = {spelt(code): int(np.sum(values == code)) for code in codes.tolist()}
    labels = {code: f"{label!r}, " for label, code in column.cells.codes.items()}
    found = listed(f"{code} ({labels.get(code, '')}{counted(count, 'cell')})" for code, count in rows.items())
    they, one = listed(rows), len(rows) == 1
    label = f"{they} {'marks a missing value' if one else 'mark missing values'}"
    ways = [WayOut(label, as_missing(name, rows))]
    # Health surveys write "none" as 88, beside counts that start at 1.
    if rest[0] == 1 and (zero := next((code for code in rows if set(code) == {"8"} and len(code) > 1), None)):
        others = [code for code in rows if code != zero]
        label = f"{zero} means none" + ("" if one else f" and {listed(others)} no answer")
        ways.insert(0, WayOut(label, [*as_merged(name, {zero: "0"}), *as_missing(name, others)]))
    keep = ["--literal"] if are_dates else as_merged(name, {code: code for code in rows})
    ways.append(WayOut(f"{they} {'is a real value' if one else 'are real values'}", keep))
    low, high = (
        date_text(end) if are_dates else exact(float(f"{end:.6g}") if end % 1 else end)
        for end in rest[[0, -1]]
    )
    problem = f"In {name!r}, {found} may be {'a code' if one else 'codes'}: "
    problem += f"the other values run from {low} to {high}."
    yield Doubt(np.isin(values, codes), stop(problem, ways, "" if are_dates else _literal(column)))


def about_blanks(column: "Column") -> Iterator[Doubt]:
    """A label that is written once for each run of rows, as people lay out a sheet."""
    if "" in column.reading.missing:
        return
    blank = column.blank(GLANCE)
    filled = np.flatnonzero(~blank)
    runs = np.diff(filled, append=len(blank))
    if blank[0] or len(runs) < 2 or np.mean(runs > 1) < 0.75 or len(blank) < 2 * len(runs):
        return
    # Values that are merely scarce come at uneven distances.
    is_new_each_time = column.kind == "words" and len(set(column.written.codes[filled])) == len(filled)
    if runs.std() < 0.5 * runs.mean() or is_new_each_time:
        name, blank = column.name, column.blank()
        problem = (
            f"{name!r} is blank in {counted(blank.sum(), 'row')} of {len(blank):,}, from "
            f"{column.table.place(int(blank.argmax()))} on, "
            "as if each value were written once for the rows below it."
        )
        ways = [
            WayOut("a blank repeats the value above it", ["--fill-down", name]),
            WayOut("those rows have no value", as_missing(name, [""])),
        ]
        yield Doubt(blank, stop(problem, ways))


def about_spellings(column: "Column", usual: dict[str, str]) -> Iterator[Doubt]:
    if usual:
        name, counts = column.name, column.counts
        found = listed(
            f"{usual[text]!r} or {text!r} ({counts[usual[text]]:,} and {counts[text]:,} cells)"
            for text in usual
        )
        ways = [
            WayOut("the spellings mean the same", as_merged(name, usual)),
            WayOut("the case tells levels apart", as_merged(name, {text: text for text in usual})),
        ]
        problem = f"{name!r} holds {found}, and neither spelling is rare enough to be a slip."
        yield Doubt(column.holding(list(usual)), stop(problem, ways, _literal(column)))


def _first_of(column: "Column", texts: Sequence[str]) -> tuple[str, str]:
    """The place and the text of the first cell that is one of these."""
    row = int(column.holding(texts).argmax())
    return column.table.place(row), column.texts[column.written.codes[row]][:60]


def _stray_ways(column: "Column") -> list[WayOut]:
    """What the strays could stand for. Only one that shows no value is offered as missing."""
    name, strays = column.name, sorted(column.strays)
    limits, halves, debts = (dict[str, str]() for _ in range(3))
    for text in strays if column.kind == "numbers" else ():
        bound = BOUND.fullmatch(text)
        if bound and np.isfinite(limit := column.number_of(bound[bound.lastindex or 0])):
            limits[text] = cell_text(limit)
            halves |= {text: cell_text(limit / 2)} if bound["below"] and limit > 0 else {}
            debts |= {text: cell_text(-limit)} if text.endswith("-") else {}
        elif NOTHING.fullmatch(text):
            limits[text] = "0"
    unknown = [text for text in strays if text not in limits]
    if len(strays) > MOST_LISTED or any(char.isdigit() for text in unknown for char in text):
        return []
    readings = [
        (halves, "half the limit can stand for them"),
        (limits, "the limit can stand for them" if set(limits.values()) != {"0"} else "they stand for 0"),
        (debts, "they are negative numbers"),
    ]
    missing = as_missing(name, unknown)
    ways = [WayOut(label, [*as_merged(name, limits | new), *missing]) for new, label in readings if new]
    if not ways or all(text.isalpha() for text in strays):
        ways.append(
            WayOut(f"{listed(map(repr, strays), last='or')} marks a missing value", as_missing(name, strays))
        )
    return ways


def stray_error(column: "Column") -> DataError:
    name, (place, text) = column.name, _first_of(column, column.strays)
    what = "dates" if column.kind == "dates" else "numbers"
    count = sum(column.counts[stray] for stray in column.strays)
    problem = f"{name!r} is read as {what}, but {place} holds {text!r}."
    problem += f" {counted(count - 1, 'more cell')} cannot be read either." * (count > 1)
    merge = " ".join(map(quoted, as_merged(name, {text: "NUMBER"})))
    example = f"If it has a value, add {merge} or correct the file."
    if column.kind == "words":
        return DataError(problem, "It holds labels, so leave out the option or the term that needs numbers.")
    ways = _stray_ways(column)
    have_values = any("--merge" in way.arguments for way in ways)
    if have_values and any(map(BOUND.fullmatch, column.strays)):
        problem += " Such a cell lies beyond a limit, and to leave its row out would bias the result."
    if len(column.counts) <= min(FEW_LABELS, len(column.written.codes) / 2):
        labels = WayOut("the column holds labels", ["--scale", f"{name}=nominal"])
        ways.insert(0 if count > len(column.strays) and not have_values else len(ways), labels)
    if what == "dates" or form_of(text) or TIME.fullmatch(text):
        example = f"{'Otherwise write' if ways else 'Write'} all the {what} alike in the file."
    return stop(problem, ways, "" if have_values else example)


def ambiguity_error(column: "Column", text: str) -> DataError:
    cell = f"In {column.name!r}, {_first_of(column, [text])[0]} holds {text!r}"
    if isinstance(column.read, Dates) and len(column.read.orders) == 1:
        ways = [WayOut(f"the years run from {y} to {y + 99}", ["--first-year", str(y)]) for y in FIRST_YEARS]
        return stop(
            f"{cell}, and two digits do not settle its century.", ways, "It takes any other year too."
        )
    if isinstance(column.read, Dates):
        ways = [
            WayOut(f"dates have the {ORDERS[order]}", ["--date-order", order]) for order in column.read.orders
        ]
        return stop(f"{cell}, and no date in the column settles the order of day, month and year.", ways)
    ways = [WayOut(f"that is {amount(text, mark):g}", ["--decimal", mark]) for mark in ".,"]
    return stop(f"{cell}, and nothing settles whether the file has decimal points or decimal commas.", ways)
