"""Dates as people write them, read in one order for a whole column."""

import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Any

import numpy as np

from glmconsult.arrays import Floats
from glmconsult.data.guessing.ordered_words import MONTHS, WEEKDAYS

ORDERS = {"dmy": "day first", "mdy": "month first", "ymd": "year first"}
SECONDS = {"days": 86_400, "hours": 3600, "minutes": 60, "seconds": 1}
FIRST_YEARS = (1930, 1969)  # of those that two digits stand for: in spreadsheets, and in R
EPOCH = datetime(1970, 1, 1)
COMPACT = re.compile(r"(?:19|20)\d\d[01]\d[0-3]\d$")
DATE_NAME = re.compile(
    r"(?<!candi)(?<!vali)(?<!up)date|datum|fecha|day(?!s)|dob|time ?stamp|[_ ](at|on)$", re.IGNORECASE
)
SERIAL = re.compile(r"\d{5}(?:[.,]\d+)?")  # a spreadsheet's count of days
ISO = re.compile(rf"\d{{4}}-\d\d-\d\d(?:[T ]\d\d:|$)|{COMPACT.pattern}")
NUMERIC = re.compile(r"(\d{1,4})([-/.]) ?(\d\d?)\2 ?(\d{4}|\d\d?)")
YEAR_MONTH = re.compile(r"([12]\d{3})[-/](\d\d)")
MONTH_YEAR = re.compile(r"(\d\d?)/((?:19|20)\d\d)")
WEEKDAY = re.compile(rf"^(?:{'|'.join(name[:3] for name in WEEKDAYS)})[a-z]*\.?,? ", re.IGNORECASE)
NAMED = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        r"(?P<d>\d\d?)(?:st|nd|rd|th|\.)?[-/ ]?(?P<m>[a-z]{3,9})[.,]?[-/ ]?(?P<y>\d{4}|\d\d)",
        r"(?P<m>[a-z]{3,9})\.?[- ](?:(?P<d>\d\d?)(?:st|nd|rd|th)?,?[- ])?(?P<y>\d{4})",
        r"(?P<y>\d{4})[-/ ](?P<m>[a-z]{3,9})(?:[-/ ](?P<d>\d\d?))?",
    )
]
OFFSET = re.compile(r":\d\d(?:\.\d+)? ?(?:[ap]m ?)?([-+]\d\d):?(\d\d)$", re.IGNORECASE)
CLOCK = re.compile(
    r",?[T ]+(\d\d?):(\d\d)(?::(\d\d(?:\.\d+)?))? ?([ap]m)? ?(?:Z|UTC|GMT|([-+]\d\d):?(\d\d))?$",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Dates:
    values: Floats  # seconds since 1970, one for each text; NaN where it is not a date
    style: list[str]
    ambiguous: str | None  # a text that reads as two dates, if nothing settles which
    orders: list[str]  # those that fit the column


def _year(text: str, first: int) -> int:
    return int(text) if len(text) > 2 else first + (int(text) - first) % 100


def _day(text: str, order: str, first_year: int) -> datetime:
    if found := NUMERIC.fullmatch(text):
        parts = dict(zip("ymd" if len(found[1]) == 4 else order, found.group(1, 3, 4), strict=True))
        if len(parts["y"]) in (2, 4) and (found[2] != "." or len(text) >= 8):  # 1.2.10 is a version
            return datetime(_year(parts["y"], first_year), int(parts["m"]), int(parts["d"]))
    if found := YEAR_MONTH.fullmatch(text):
        return datetime(int(found[1]), int(found[2]), 1)
    if found := MONTH_YEAR.fullmatch(text):
        return datetime(int(found[2]), int(found[1]), 1)
    text = WEEKDAY.sub("", text)
    for found in filter(None, (pattern.fullmatch(text) for pattern in NAMED)):
        month = [name.startswith(found["m"].lower()) for name in MONTHS].index(True) + 1
        return datetime(_year(found["y"], first_year), month, int(found["d"] or 1))
    raise ValueError(text)


def _moment(text: str, order: str, first_year: int) -> datetime:
    if len(text) > 80 or not (clock := CLOCK.search(text)):
        return _day(text, order, first_year)
    hour, minute, second, half, zone_hours, zone_minutes = clock.groups("")
    hours = int(hour) % 12 + 12 * (half.lower() == "pm") if half else int(hour)
    zone = timedelta(hours=int(zone_hours or 0), minutes=int(zone_hours[:1] + zone_minutes or 0))
    time = timedelta(hours=hours, minutes=int(minute), seconds=float(second or 0))
    return _day(text[: clock.start()], order, first_year) + time - zone


def seconds_of(text: str, order: str = "ymd", first_year: int | None = None) -> float:
    """Seconds since 1970, in UTC where the text has an offset, or NaN."""
    try:
        plain = ISO.match(text) and text[-1] not in "mMCT"
        moment = datetime.fromisoformat(text) if plain else _moment(text, order, first_year or FIRST_YEARS[1])
    except (ValueError, OverflowError):
        return math.nan
    return (moment - (EPOCH.replace(tzinfo=UTC) if moment.tzinfo else EPOCH)).total_seconds()


def is_date(text: str) -> bool:
    may_be = len(text) < 80 and any(map(str.isdigit, text))
    return may_be and any(not math.isnan(seconds_of(text, order)) for order in ORDERS)


def names_a_date(name: str) -> bool:
    return bool(DATE_NAME.search(name))


def are_compact_dates(name: str, texts: Iterable[str]) -> bool:
    """20240131 is a date only under a name that says so, since serial numbers can look the same."""
    return names_a_date(name) and any(map(COMPACT.match, texts))


def from_serial(days: Any) -> Any:
    return np.round((days - 25_569) * SECONDS["days"])


def are_serials(values: Floats, first: float = 30_000, last: float = 55_000) -> bool:
    """Whether all are days from 1982 to 2050. Other programs count from 1960 or 1970, and stay below."""
    return bool(first <= np.fmin.reduce(values) and np.fmax.reduce(values) < last)


def _plausible_orders(dates: Sequence[re.Match[str]]) -> list[str]:
    if not dates:
        return ["ymd"]
    # A column holds fewer years than days, so in 24-01-05 the field that varies less may be the year.
    firsts, lasts = ({date[field] for date in dates} for field in (1, 4))
    year_first = len(firsts) < len(lasts) and all(len(last) <= 2 for last in lasts)
    return ["dmy", "mdy", "ymd"] if year_first else ["dmy", "mdy"]


def _read_serials(texts: Sequence[str], seconds: Floats) -> list[str]:
    """Fills in the cells that lost their date format, if they fall among or near the others."""
    low, high = np.fmin.reduce(seconds, initial=np.inf), np.fmax.reduce(seconds, initial=-np.inf)
    reach, style = max(high - low, 5 * 365 * SECONDS["days"]), list[str]()
    for index in np.flatnonzero(np.isnan(seconds)).tolist():
        text = texts[index]
        at = from_serial(float(text.replace(",", "."))) if SERIAL.fullmatch(text) else math.nan
        if low - reach <= at <= high + reach:
            seconds[index] = at
            style = style or [f"a spreadsheet's day numbers as dates ({text} is {date_text(at)})"]
    return style


def _keep_clock_times(texts: Sequence[str], seconds: Floats) -> list[str]:
    """Times from one zone keep their own day and hour. Those from several are compared in UTC."""
    if not any(map(OFFSET.search, texts[:: len(texts) // 1000 + 1])):
        return []
    zones = [OFFSET.search(text) for text in texts]
    shifts = np.array([int(zone[1]) * 3600 + int(zone[1][0] + zone[2]) * 60 if zone else 0 for zone in zones])
    if not shifts.any():
        return []
    if np.ptp(shifts[~np.isnan(seconds)] if np.isfinite(seconds).any() else shifts) > SECONDS["hours"]:
        return ["times in UTC"]
    seconds += shifts
    return ["times as the local clock showed them"]


def _in_either_century(texts: Sequence[str], seconds: Floats, order: str) -> str | None:
    """A text that the two customs for two-digit years put a hundred years apart."""
    late = np.flatnonzero(seconds >= seconds_of(f"{FIRST_YEARS[0] + 100}-01-01")).tolist()
    differing = (texts[at] for at in late if seconds_of(texts[at], order, FIRST_YEARS[0]) < seconds[at])
    return min(differing, default=None)


def read_dates(texts: Sequence[str], order: str | None, first_year: int | None) -> Dates:
    open_to_doubt = [found for text in texts if (found := NUMERIC.match(text)) and len(found[1]) < 4]
    orders = [order] if order else _plausible_orders(open_to_doubt)
    readings = {each: np.array([seconds_of(text, each, first_year) for text in texts]) for each in orders}
    first, *others = sorted(orders, key=lambda each: np.isnan(readings[each]).sum())
    seconds, ambiguous, fitting = readings[first], None, [first]
    for other in others:
        # The other order is ruled out only by dates that it cannot read, with none that need it.
        differs = np.flatnonzero(np.abs(readings[other] - seconds) > 0).tolist()
        if differs and not np.any(np.isnan(readings[other]) & ~np.isnan(seconds)):
            ambiguous = min(texts[index] for index in differs)
            fitting.append(other)
    if any(YEAR_MONTH.fullmatch(texts[index]) for index in np.flatnonzero(np.isnan(seconds)).tolist()):
        seconds[:] = math.nan  # 2012-13 is a season, so 2011-12 beside it is no December
    if not (ambiguous or first_year):
        ambiguous = _in_either_century(texts, seconds, first)
    style = [f"the {ORDERS[first]}"] if open_to_doubt else []
    if any(len(date[4]) <= 2 for date in open_to_doubt):
        start = first_year or FIRST_YEARS[1]
        style.append(f"two-digit years as {start} to {start + 99}")
    style += [*_read_serials(texts, seconds), *_keep_clock_times(texts, seconds)]
    return Dates(seconds, style, ambiguous, fitting)


def as_coarse(seconds: Floats, text: str) -> Floats:
    """Rounded down to the day or the month, if this date names no more, so that it stands for all of it."""
    if ":" in text:
        return seconds
    unit = "M" if len(re.findall(r"\d+|[a-zA-Z]+", text)) == 2 else "D"
    moments = np.floor(np.nan_to_num(seconds)).astype("datetime64[s]")
    return moments.astype(f"datetime64[{unit}]").astype("datetime64[s]").astype(float)


def date_text(seconds: float) -> str:
    if math.isnan(seconds):
        return ""
    return (EPOCH + timedelta(seconds=seconds)).isoformat(" ").removesuffix(" 00:00:00")


def unit_for(seconds: Floats) -> str:
    """Days, unless these are times of day that span too little to count in days."""
    if not np.any(seconds % SECONDS["days"] > 0):
        return "days"
    span = np.nanmax(seconds) - np.nanmin(seconds)
    return next((unit for unit, size in SECONDS.items() if span >= 2 * size), "seconds")
