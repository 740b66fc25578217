"""Numbers as people write them: decimal commas, thousands marks, currencies, units and percent signs."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from glmconsult.arrays import Bools, Floats, Ints
from glmconsult.data.values.cells import Coded

MARKS = ".,"
LONGEST = 100  # characters; the patterns would be slow to give up on a page of digits
CURRENCY = r"(?:[A-Z]{1,2})?\$|[€£¥₹₩₽₪₺₫฿]|USD|EUR|GBP|CHF|JPY|CAD|AUD|INR|SEK|NOK|DKK|PLN|kr\.?|zł|Kč"
UNIT = (
    r"[%‰]|°[CF]?|(?:[kmµμn]?g|[kcmµμn]?m|[mdµμ]?[lL]|lbs?|oz|ft|in|mi|ha|ms|sec|min|hrs?|yrs?|mmHg|bpm|ppm|"
    r"mph|mpg|k?cal|k?Wh?|k?Hz|k?Pa|[kMGT]B|m?mol|IU|(?:second|minute|hour|day|week|month|year)s?|(?<=\s)[sh])"
    r"[²³]?(?:/\w+)?"
)
# Statistical offices mark a value as provisional or estimated by letters after it.
FLAG = r"(?<=\s)(?:[a-fnprsuz]{1,3}|[EPRU]|\([a-z]\))|(?:(?<=[.,]\d)|(?<=[.,]\d\d))[aepru]|[*†‡]+|\[\w\]"
ANY_FLAG, ANY_UNIT = (re.compile(f" (?:{kinds}|)") for kinds in (FLAG, f"{CURRENCY}|{UNIT}"))
FEWEST_FLAGGED = 13  # distinct values; among fewer, "2 b" may be a label
SPACES = " \u00a0\u202f\u2009'’"
FORM = re.compile(
    rf"(?P<open>\()?(?P<sign>[-+−–])?\s?(?P<before>{CURRENCY})?\s?(?P<late_sign>[-−–(])?"
    rf"(?P<digits>(?:\d(?:[\d.,{SPACES}]*\d)?[.,]?|[.,]\d+))(?P<power>[eE][-+]?\d{{1,3}})?"
    rf"\s?(?P<after>{CURRENCY}|{UNIT}|{FLAG})?(?P<close>[-)])?"
)
# A thousands mark stands between groups of three digits (of two in India, but for the last).
DIGITS = {
    mark: re.compile(
        rf"(?:\d*|[1-9]\d{{0,2}}(?:[{other}{SPACES}]\d{{3}})+|[1-9]\d?(?:,\d\d)+,\d{{3}}(?!,))(?:\{mark}\d*)?"
    )
    for mark, other in (".,", ",.")
}
TIME = re.compile(r"(\d{1,5}):([0-5]\d)(?::([0-5]\d))?(\.\d+)? ?([ap]m)?", re.IGNORECASE)
TO_SHAPE = str.maketrans("12345678０１２３４５６７８９．，－", "9" * 8 + "0" + "9" * 9 + ".,-")
TO_PLAIN = {
    ".": str.maketrans("．", ".", ",，" + SPACES),
    ",": str.maketrans(",，", "..", ".．" + SPACES),
}


@dataclass(frozen=True)
class Form:
    """What all numbers of one shape, such as $9,999.90, have in common."""

    body: slice
    sign: int
    marks: str  # the decimal marks under which it is a number
    separators: frozenset[str]
    unit: str
    ends_in_minus: bool
    is_bracketed: bool

    @property
    def ambiguous(self) -> bool:
        return self.marks == MARKS and not self.separators.isdisjoint(MARKS)

    def value(self, text: str, mark: str) -> float:
        body = text[self.body]
        return self.sign * float(body.translate(TO_PLAIN[mark]) if self.separators else body)


@lru_cache(maxsize=1 << 14)
def _form(shape: str) -> Form | None:
    if len(shape) > LONGEST or not (found := FORM.fullmatch(shape)):
        return None
    signs = "".join(found[part] or "" for part in ("open", "sign", "late_sign", "close"))
    marks = "".join(mark for mark in MARKS if DIGITS[mark].fullmatch(found["digits"]))
    if not marks or signs not in ("", "+", "-", "−", "–", "()") or (found["before"] and found["after"]):
        return None
    return Form(
        body=slice(found.start("digits"), max(found.end("digits"), found.end("power"))),
        sign=1 if signs in ("", "+") else -1,
        marks=marks,
        separators=frozenset(found["digits"]) & frozenset(MARKS + SPACES),
        unit=found["before"] or found["after"] or "",
        ends_in_minus=found["close"] == "-",
        is_bracketed=signs == "()",
    )


def form_of(text: str) -> Form | None:
    return _form(text.translate(TO_SHAPE))


def amount(text: str, decimal: str | None = None) -> float:
    """One cell as a number, or NaN."""
    if not (form := form_of(text)):
        return math.nan
    mark = decimal if decimal and decimal in form.marks else form.marks[0]
    return form.value(text, mark)


def decimal_marks(cells: Iterable[str]) -> Counter[str]:
    """How many cells prove each decimal mark."""
    return Counter(form.marks for cell in cells if (form := form_of(cell)) and form.marks != MARKS)


@dataclass(frozen=True)
class Amounts:
    values: Floats  # one for each text; NaN where it is not a number in the column's own style
    like_numbers: Bools  # whether it is a number in any style or unit
    style: list[str]  # phrases for whatever is not plain
    ambiguous: str | None  # a text that reads as two numbers, if nothing settles which
    unit: str = ""


def read_amounts(texts: Sequence[str], counts: Ints, forced: str | None, usual: str | None) -> Amounts:
    """One decimal mark and one unit for a whole column. `usual` is the mark of the rest of the file."""
    shaped = Coded.of(text.translate(TO_SHAPE) for text in texts)
    shapes = [shaped.texts[code] for code in shaped.codes.tolist()]
    rows = dict(zip(shaped.texts, np.bincount(shaped.codes, counts).tolist(), strict=True))
    forms = {shape: form for shape in rows if (form := _form(shape))}
    units = {form.unit for form in forms.values()}
    has_flags = (
        len(texts) >= FEWEST_FLAGGED and "" in units and all(ANY_FLAG.fullmatch(f" {unit}") for unit in units)
    )
    if not has_flags:
        forms = {shape: form for shape, form in forms.items() if ANY_UNIT.fullmatch(f" {form.unit}")}
    like_numbers = np.array([shape in forms for shape in shapes], bool)
    proofs = {mark: sum(rows[shape] for shape, form in forms.items() if form.marks == mark) for mark in MARKS}
    # One slip among many cells such as 1,200 must not turn them all into 1.2.
    doubtful = sum(rows[shape] for shape, form in forms.items() if form.ambiguous)
    if usual:
        proofs[usual] += doubtful
    mark = forced or max(MARKS, key=proofs.__getitem__)
    unsettled = doubtful and not forced and not any(proofs.values())
    forms = {shape: form for shape, form in forms.items() if mark in form.marks}
    # Ledgers write debts as 12.50-, but one or two such values are as likely bounds: 2,500 or less.
    if sum(shape in forms and forms[shape].ends_in_minus for shape in shapes) < 3:
        forms = {shape: form for shape, form in forms.items() if not form.ends_in_minus}
    forms = forms if has_flags else _in_one_unit(forms, rows)
    pairs = list(zip(texts, map(forms.get, shapes), strict=True))
    values = np.array([form.value(text, mark) if form else math.nan for text, form in pairs])
    values[np.isinf(values)] = math.nan
    example = (
        min((text for text, form in pairs if form and form.ambiguous), default=None) if unsettled else None
    )
    unit = "" if has_flags else max(map(unit_of, forms.values()), default="")
    return Amounts(values, like_numbers, _style(forms.values(), mark, has_flags), example, unit)


def unit_of(form: Form) -> str:
    return form.unit.removesuffix("s") if len(form.unit) > 2 else form.unit


def _in_one_unit(forms: dict[str, Form], rows: Mapping[str, int]) -> dict[str, Form]:
    units: Counter[str] = Counter()
    for shape, form in forms.items():
        units[unit_of(form)] += rows[shape]
    main = max(sorted(units.keys() - {""}), key=units.__getitem__, default="")
    # A bare 0.5 among percentages may be 50%, and one "5 lb" among bare numbers may be in another unit.
    mixes = re.fullmatch(CURRENCY, main) or (main != "%" and units[main] >= units[""])
    allowed = {main, ""} if mixes else {max(main, "", key=units.__getitem__)}
    return {shape: form for shape, form in forms.items() if unit_of(form) in allowed or shape == "0"}


def _style(forms: Iterable[Form], mark: str, has_flags: bool) -> list[str]:
    forms = list(forms)
    names = {".": "points", ",": "commas", "'": "apostrophes", "’": "apostrophes"}
    used = {separator for form in forms for separator in form.separators}
    style = ["decimal commas"] if mark == "," and mark in used else []
    style += sorted({f"{names.get(separator, 'spaces')} between thousands" for separator in used - {mark}})
    if unit := max((form.unit for form in forms), default=""):
        style.append(
            "the footnote flags after its numbers left out" if has_flags else f"{unit!r} as the unit"
        )
    if any(form.ends_in_minus for form in forms):
        style.append("a minus after a number as its sign")
    if any(form.is_bracketed for form in forms):
        style.append("numbers in brackets as negative")
    return style


def time_value(text: str) -> float:
    """In the unit of the first part, so that 14:30 is 14.5 whether it means hours or minutes."""
    if not (found := TIME.fullmatch(text)):
        return math.nan
    first, second, third, fraction, half = found.groups("")
    whole = int(first) % 12 + 12 * (half.lower() == "pm") if half else int(first)
    return whole + (int(second) + float(third + fraction) / 60 if third else float(second + fraction)) / 60


def carried(texts: Sequence[str]) -> int | None:
    """How many colons the longer form has, where times pass 60: 58:10 and 1:02:11, or 59.5 and 1:02.5."""
    if not (most := max((text.count(":") for text in texts if TIME.fullmatch(text)), default=0)):
        return None
    short = [carried_value(text, most) for text in texts if text.count(":") == most - 1]
    long = [time_value(text) for text in texts if text.count(":") == most]
    # No time of day is past 24.
    return most if 24 <= np.fmax.reduce([0, *short]) < 60 and np.fmin.reduce(long) < 3 else None


def carried_value(text: str, colons: int | None) -> float:
    """In the unit of the shorter form, if there are two."""
    if colons == 1 and ":" not in text:
        return amount(text)
    return round(60 * time_value(text), 9) if text.count(":") == colons else time_value(text)


def read_times(texts: Sequence[str]) -> Amounts:
    colons = carried(texts)
    values = np.array([carried_value(text, colons) for text in texts])
    like_times = ~np.isnan(values)
    if colons:
        style, unit = ("times in minutes", "min") if colons == 2 else ("1:01 as 61", "")
        return Amounts(values, like_times, [style], None, unit)
    # Beside 1:02:03, 12:10 may be minutes or hours, so the rarer form is not read.
    long = np.array([text.count(":") == 2 for text in texts])
    in_hours = 2 * np.sum(long & like_times) > like_times.sum()
    values[long != in_hours] = math.nan
    unit = "h" if in_hours else "min" * bool(24 < np.fmax.reduce(values) < 60)
    return Amounts(values, like_times, [f"1:30{':00' * int(in_hours)} as 1.5"], None, unit)
