"""The signs that whole numbers are counts, ratings, codes or amounts. Most have a strength from 0 to 1."""

import math
import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from glmconsult.data.column import Column
from glmconsult.data.expressions.computed import Computed
from glmconsult.data.guessing.names import Hint, hint_in, phrase_of, senses_in
from glmconsult.data.guessing.siblings import PHASES, PLACEHOLDERS, siblings_of
from glmconsult.data.guessing.tally import FEW, Tally
from glmconsult.data.guessing.units import fixes_any
from glmconsult.data.table import Table

MAX_SIBLINGS = 30
NEAR = 4  # columns on each side
MAX_GROUPS = 30  # of a column that may be a factor of the design
OF_ADULTS = r"edu|inc(?:ome|\b)|marit|married|occup|job|employ|vote|party"  # whose age is not under 9
Signs = Mapping[str, float | np.bool_]


class Evidence(NamedTuple):
    """Siblings share the first one's name and pool their values, so that they get one model."""

    name: str
    tally: Tally
    siblings: Sequence[str]
    in_name: Signs
    in_values: Signs
    in_table: Signs

    @property
    def signs(self) -> Signs:
        return {**self.in_name, **self.in_values, **self.in_table}

    @property
    def has_few_steps(self) -> bool:
        has_grades = self.in_name.get("named as rating") and 0 <= self.tally.low < self.tally.high <= 12
        return bool(self.tally.is_short or has_grades or self.in_name.get("named like bands"))


def _in_name(name: str, tally: Tally) -> Signs:
    (hint, word), phrase = hint_in(name), phrase_of(name)
    lesser = {each.hint for each in senses_in(name)[bool(hint) : 3]}
    bands = 25 if re.search(r"(?<!z)inc(?:ome|r)?$|rank$", phrase) else 7 if word.endswith("score") else 0
    is_observed = 0 <= tally.low <= 4 and not tally.is_balanced
    is_small = is_observed and tally.low <= 2 and tally.median <= 15
    is_total = bool(re.search(r"^tot|tot(?:al)?$", phrase))
    return {
        **{f"named as {each}": hint is each for each in Hint},
        **{f"partly named as {each}": each in lesser for each in Hint},
        "named like bands": is_observed and tally.high <= bands and tally.is_filled,
        "named as days, and small": is_small and bool(re.search(r"^days|days\b|\d ?d$", phrase)),
        "named as a size": is_small and phrase.endswith("size"),
        "named as a total, and skewed": is_total and tally.mean > 1.1 * tally.median,
        "named as a code": phrase.endswith("code"),
        "named with an n": not hint and bool(re.match(r"n[^aeiou ]|n[a-z]\b|.?num|obs|.* n$", phrase)),
        "named by a phase": bool(re.search(rf"\b(?:{PHASES})\b", phrase)),
        "named by its place": phrase == "x" or bool(re.fullmatch(PLACEHOLDERS, phrase)),
    }


def _in_values(tally: Tally) -> Signs:
    values, counts, low, high, rows = tally.values, tally.counts, tally.low, tally.high, tally.rows
    rises, peak = np.diff(counts), counts.argmax()
    nonzero = counts * (values != 0)
    rounded = nonzero[np.rint(values / 5) * 5 == values].sum() / nonzero.sum()
    return {
        "always": True,
        "starts at 0": low == 0,
        "starts at 1": low == 1,
        "ends at 5 or 7": low >= 1 and high in (5, 7),
        "ends at 10": high == 10,
        "ends near 100": low >= 0 and 85 <= high <= 100,
        "like years": low > 1500 and high < 2100,
        "digits": math.log10(max(high, 1)) / 2,
        "serial": tally.is_serial,
        "serial from 1": tally.is_serial and low == 1,
        "balanced": tally.is_balanced,
        "evenly spread": counts.min() >= counts.max() / 2 > 1,
        "share of distinct values": len(values) / rows,
        "share up to 3": counts[values <= 3].sum() / rows,
        "far from 0": low > high / 4,
        "spread over mean": min(tally.sd / tally.mean, 2) if low >= 0 else 0,
        "skew": np.clip(tally.skew, -1, 3) / 2,
        "one peak": 0 < peak < len(rises) and np.all(rises[:peak] >= 0) and np.all(rises[peak:] <= 0),
        "falls from the start": np.all(rises[:4] < 0),
        "trails off": tally.trails_off,
        "rare top": counts[-1] <= max(2, rows / 100) and rows > 30,
        "gap after many zeros": low == 0 and counts[0] > rows / 10 and values[1] > 2,
        "heaps on round numbers": max(rounded - 0.25, 0) * (high > 15),
    }


def _whole(table: Table, names: Sequence[str]) -> dict[str, Tally]:
    table.load(names)
    tallies = {
        column.name: Tally.of(column)
        for column in map(table.column, names)
        if column.kind == "numbers" and not column.strays and not isinstance(column.cells, Computed)
        if not np.any(column.values[:1000] % 1 > 0)
    }
    return {name: each for name, each in tallies.items() if each.is_whole and len(each.values) > 1}


def _are_alike(one: Tally, other: Tally) -> bool:
    """A treatment can move a long scale's scores far, but a short scale stays short."""
    lows, highs = sorted((one.low, other.low)), sorted((one.high, other.high))
    return highs[0] - lows[1] >= (0 if highs[0] > FEW else (highs[1] - lows[0]) / 2)


def _is_total(name: str) -> bool:
    return hint_in(name)[0] in (Hint.COUNT, Hint.PLURAL) or phrase_of(name) in ("total", "size", "m")


def _is_within(part: Column, total: Column) -> bool:
    return not np.any(part.values > total.values)


def _in_table(column: Column, tally: Tally, siblings: list[Tally], table: Table, near: list[str]) -> Signs:
    whole = _whole(table, near)
    words = [name for name in near if table.column(name).kind == "words"]
    steps = [each for each in whole.values() if len(each.values) > 2]
    scales = [each for each in steps if each.is_short and each.low == 1 and not each.trails_off]
    totals = [table.column(name) for name in whole if _is_total(name) and whole[name].low < tally.high]
    counted = [name for name in whole if hint_in(name)[0] not in (Hint.MEASURE, Hint.RATING)]
    parts = [table.column(name) for name in counted if whole[name].high > max(tally.low, 2)]
    sizes = {name: len(each.values) for name, each in whole.items()}
    sizes |= {name: len(table.column(name).counts) for name in words}
    coarser = (table.column(name) for name in sizes if sizes[name] < min(len(tally.values), MAX_GROUPS + 1))
    beside, peers = max(len(near), 1), sum(each.high == tally.high for each in (*steps, *siblings))
    is_age = phrase_of(column.name) == "age" and tally.low == 1 and tally.is_serial and tally.high <= 8
    hints = [hint_in(name)[0] for name in near]
    return {
        "beside named counts": (hints.count(Hint.COUNT) + hints.count(Hint.PLURAL)) / beside,
        "beside others from 0": sum(each.low == 0 for each in steps) / beside,
        "rows in the table": min(math.log10(table.row_count) / 2 - 1, 1),
        "age bands": is_age and any(re.match(OF_ADULTS, phrase_of(name)) for name in table.names),
        "has a sibling": len(siblings) > 0,
        "others with its top": min(peers, 3) / 3,
        "one of a battery": peers > 1 and tally.is_short and tally.is_filled,
        "beside fractions": (len(near) - len(sizes)) / beside,
        "beside short scales": len(scales) / beside,
        "beside others that trail off": sum(each.trails_off for each in steps) / max(len(steps), 2),
        "within a count": any(_is_within(column, total) for total in totals),
        "holds a count": _is_total(column.name) and any(_is_within(part, column) for part in parts),
        "nested in a factor": 4 < len(tally.values) <= table.row_count / 2 and fixes_any(column, coarser),
    }


def evidence_on(column: Column, tally: Tally, table: Table | None) -> Evidence:
    if not table:
        return Evidence(column.name, tally, (), _in_name(column.name, tally), _in_values(tally), {})
    named = _whole(table, siblings_of(column.name, table.names)[:MAX_SIBLINGS])
    siblings = {name: other for name, other in named.items() if _are_alike(tally, other)}
    group = {column.name: tally} | siblings
    first, *rest = sorted(group, key=table.names.index)
    place, pooled = table.names.index(first), Tally.pooled(list(group.values())) if siblings else tally
    # In a large table the columns beside it take too long to read.
    near = table.names[max(place - NEAR, 0) : place + NEAR + 1] if table.is_small else ()
    others = [name for name in near if name not in group]
    in_table = _in_table(table.column(first), pooled, [group[name] for name in rest], table, others)
    return Evidence(first, pooled, list(siblings), _in_name(first, pooled), _in_values(pooled), in_table)
