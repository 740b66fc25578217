"""Cells that stand for a missing value."""

from collections.abc import Collection, Mapping

import numpy as np

from glmconsult.arrays import Floats
from glmconsult.data.cleaning.spelling import answer_words
from glmconsult.numerals import counted, exact, listed

SPREADSHEET_ERRORS = {"#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NAME?", "#NULL!", "#NV", "#WERT!"}
# Letter case counts here: Na is sodium, Nan a name and null a genotype.
AMONG_WORDS = {
    "NA", "N/A", "n/a", "N/a", "n.a.", "N.A.", "NaN", "nan", "NULL", "<NA>", "NaT", "\\N", "?", ".", "*",
}  # fmt: skip
DASHES = {"-", "--", "---", "–", "—"}
AMONG_NUMBERS = {mark.casefold() for mark in AMONG_WORDS | SPREADSHEET_ERRORS | DASHES} | {
    "", "..", "...", "…", "??", "n.a", "missing", "unknown", "not available", "not applicable",
}  # fmt: skip
REGIONS = {"EU", "AS", "AF", "SA", "OC", "EMEA", "APAC", "LATAM", "ZA", "ZM", "ZW", "BW"}
SENTINELS = {sign * (10**digits - 1) for sign in (1, -1) for digits in range(2, 8)} | {-9}


def is_mark(text: str) -> bool:
    """Whether a cell among numbers or dates is missing."""
    return text.casefold() in AMONG_NUMBERS


def marks_among_words(texts: Collection[str]) -> set[str]:
    """Among words fewer cells are surely missing: NA can be North America, and "-" the opposite of "+"."""
    marks = (AMONG_WORDS | SPREADSHEET_ERRORS | DASHES).intersection(texts)
    if len(texts) < 20 and answer_words([text for text in texts if not is_mark(text)] or ["?"]):
        marks |= {text for text in texts if text.casefold() in ("na", "nan", "null", "missing")}
    if not REGIONS.isdisjoint(texts):
        marks.discard("NA")
    if marks & DASHES and any(set(text) <= set("+-/±") and "+" in text for text in texts):
        marks -= DASHES
    return marks


def missing_note(name: str, marks: Mapping[str, int]) -> list[str]:
    found = [f"{mark!r} ({counted(count, 'cell')})" for mark, count in sorted(marks.items()) if mark]
    if not found:
        return []
    return [f"In {name!r}, {listed(found)} {'was' if len(found) == 1 else 'were'} read as missing."]


def sentinel_note(name: str, values: Floats) -> list[str]:
    """Points out a code such as -999 that lies far from every other value. It may be real, so it stays."""
    notes = []
    for end in {np.fmin.reduce(values, initial=np.inf), np.fmax.reduce(values, initial=-np.inf)} & SENTINELS:
        rest = values[np.isfinite(values) & (values != end)]
        if len(rest) > 4 and (0 < np.ptp(rest) < 2 * np.abs(rest - end).min() or end < -9 < 0 <= rest.min()):
            notes.append(
                f"In {name!r}, {exact(end)} ({counted(np.sum(values == end), 'cell')}) lies far from the "
                f"other values and was read as a number. If it stands for missing, add --missing={end:.0f}."
            )
    return sorted(notes)
