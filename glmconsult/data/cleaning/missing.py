"""Cells that stand for a missing value."""

import re
from collections.abc import Collection, Mapping

from glmconsult.data.cleaning.spelling import answer_words
from glmconsult.numerals import counted, listed

SPREADSHEET_ERRORS = {"#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NUM!", "#NAME?", "#NULL!", "#NV", "#WERT!"}
# Letter case counts here: Na is sodium, Nan a name and null a genotype.
AMONG_WORDS = {
    "NA", "N/A", "n/a", "N/a", "n.a.", "N.A.", "NaN", "nan", "NULL", "<NA>", "NaT", "\\N", "?", ".", "*",
}  # fmt: skip
DASHES = {"-", "--", "---", "–", "—"}
AMONG_NUMBERS = {mark.casefold() for mark in AMONG_WORDS | SPREADSHEET_ERRORS | DASHES} | {
    "", "..", "...", "…", "??", "n.a", ":", *(f": {flag}" for flag in "bcnuz"),
}  # fmt: skip
REGIONS = {"EU", "AS", "AF", "SA", "OC", "EMEA", "APAC", "LATAM", "ZA", "ZM", "ZW", "BW"}
NON_ANSWER = (
    r"(i )?(do ?n['’o]?t|can ?n?['’o]?t) (know|say|choose|remember|recall)|dk|not sure|unsure|unknown|"
    r"missing|n/?a|no (answer|opinion|response|reply|data)|(refus|declin)(ed?|al)( to \w+)?|inapplicable|"
    r"(i )?(prefer|(would )?rather) not.*|does(n['’]?t| not) apply.*|skipped|unable to \w+|"
    r"not (applicable|stated|known|recorded|reported|specified|answered|rated|available|asked|ascertained)"
)
# Such as "Refused", "8 = Don't know" and "Don't know / no answer".
NON_ANSWERS = re.compile(rf"\W*(\d+\W+)?(({NON_ANSWER})(\W+|\W+or |$)){{1,3}}(\d+\W*)?", re.IGNORECASE)


def is_non_answer(text: str) -> bool:
    return len(text) < 80 and bool(NON_ANSWERS.fullmatch(text.replace("_", " ")))


def is_mark(text: str) -> bool:
    """Whether a cell among numbers or dates is missing."""
    return text.casefold() in AMONG_NUMBERS or (not text[-1].isdigit() and is_non_answer(text))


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


def with_count(text: str, cells: int) -> str:
    return f"{text!r} ({counted(cells, 'cell')})"


def missing_note(name: str, marks: Mapping[str, int]) -> list[str]:
    found = [with_count(mark, count) for mark, count in sorted(marks.items()) if mark]
    if not found:
        return []
    return [f"In {name!r}, {listed(found)} {'was' if len(found) == 1 else 'were'} read as missing."]
