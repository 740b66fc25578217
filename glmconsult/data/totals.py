"""Rows that sum up other rows. "Total" and "Average" can also be real levels, so the numbers are checked."""

import re
from collections import defaultdict
from collections.abc import Collection, Sequence

import numpy as np

from glmconsult.arrays import Bools, Floats
from glmconsult.data.amounts import amount
from glmconsult.data.cells import Coded

SUMS = "grand total|sub-?total|totals?|totale|totaal|sum|summe|suma|gesamt|insgesamt|合計|合计|итого"
SUMMARIES = "mean|average|avg|median|overall|all|min|minimum|max|maximum|sd|stdev|std dev|count|n"
SUM_LABEL = re.compile(rf"(?:{SUMS})\b.{{0,30}}|.{{1,40}} (?:sub)?total", re.IGNORECASE)
LABEL = re.compile(rf"{SUM_LABEL.pattern}|(?:{SUMMARIES}):?", re.IGNORECASE)


def label_of(cells: Sequence[str], positions: Sequence[int]) -> tuple[int, str] | None:
    """The first of these cells that could name a summary, with its position."""
    return next(((at, text) for at in positions if LABEL.fullmatch(text := cells[at].strip())), None)


def _numbers(coded: Coded, decimal: str | None) -> Floats:
    return np.array([amount(text.strip(), decimal) for text in coded.texts])[coded.codes]


def _close(value: float, exact: float) -> bool:
    """Whether `value` is `exact`, rounded to the decimals that it shows."""
    decimals = len(f"{value:.12g}".partition(".")[2])
    return bool(
        abs(value - exact) <= 0.51 * 10.0**-decimals * (decimals > 0 or abs(value) > 50) + 1e-9 * abs(exact)
    )


def _summarises(row: int, values: Floats, is_data: Bools, averaged: bool) -> bool:
    """Whether a cell is the sum (or mean) of all the data, or of the run of rows above or below it."""
    breaks = np.flatnonzero(~is_data)
    start = max(breaks[breaks < row], default=-1) + 1
    stop = min(breaks[breaks > row], default=len(values))
    for part in (values[is_data], values[start:row], values[row + 1 : stop]):
        part = part[~np.isnan(part)]
        if np.count_nonzero(part) > 1 and (np.ptp(part) or not averaged):
            if _close(values[row], part.mean() if averaged else part.sum()):
                return True
    return False


def find_totals(
    columns: Sequence[Coded],
    labels: dict[int, tuple[int, str]],
    numeric: Collection[int],
    decimal: str | None,
) -> list[int]:
    """Which rows are summaries: of those with `labels` (by row), and the last, which may have none."""
    count = len(columns[0].codes)
    numbers = [_numbers(columns[at], decimal) for at in sorted(numeric)[:50] if at < len(columns)]
    blank = [np.array([not text.strip() for text in column.texts])[column.codes] for column in columns]
    # A summary leaves cells empty that every row of data fills.
    unlabelled = np.ones(count, bool)
    unlabelled[[*labels, count - 1]] = False
    always_filled = [each for each in blank if unlabelled.any() and not each[unlabelled].any()]

    groups: dict[tuple[int, str], list[int]] = defaultdict(list)
    for row, (position, text) in labels.items():
        groups[position, "total" if SUM_LABEL.fullmatch(text) else text.casefold()].append(row)
    foot = count
    while foot - 1 in labels:
        foot -= 1
    totals: list[int] = []
    for (position, word), rows in sorted(groups.items(), key=lambda group: group[0][1] != "total"):
        is_data = np.ones(count, bool)
        is_data[[*rows, *totals, *(range(foot, count) if rows[0] >= foot else ())]] = False
        averaged = word.rstrip(":") in ("mean", "average", "avg")
        agree = [all(_summarises(row, values, is_data, averaged) for row in rows[:20]) for values in numbers]
        gaps = all(any(each[row] for each in always_filled) for row in rows)
        at_foot = rows[0] >= foot
        out_of_place = position in numeric or gaps
        if word == "total":
            found = any(agree) or (
                at_foot and (out_of_place or labels[rows[-1]][1].count(" ") < 2 - position)
            )
        else:
            adds_up = any(agree) and (2 * sum(agree) > len(agree)) and (at_foot or not averaged)
            found = adds_up or (at_foot and (out_of_place or any(row >= foot for row in totals)))
        totals += rows if found else []
    last = count - 1
    if last not in labels and count > 3 and any(each[last] for each in always_filled):
        is_data = np.ones(count, bool)
        is_data[[*totals, last]] = False
        filled = [values for values in numbers if not np.isnan(values[last])]
        if filled and all(
            _close(values[last], np.nansum(values[is_data])) and np.count_nonzero(values[is_data]) > 2
            for values in filled
        ):
            totals.append(last)
    return sorted(totals)
