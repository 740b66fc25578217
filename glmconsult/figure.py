"""The numbers behind a report's pictures. Their size does not grow with the data."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True, kw_only=True)
class Series:
    """A line with a band, points with bars, or a scatter of data. NaN leaves a gap."""

    kind: Literal["line", "points", "data"]
    label: str | None = None  # series with the same label share a colour
    x: Sequence[float]
    y: Sequence[float]
    low: Sequence[float] | None = None
    high: Sequence[float] | None = None


@dataclass(frozen=True, kw_only=True)
class Panel:
    title: str
    x_label: str
    y_label: str
    series: Sequence[Series]
    x_levels: Sequence[str] | None = None  # names for x = 0, 1, 2, ...
    legend: str | None = None
    shares: bool = False  # y is a probability, shown in percent
    zero_line: bool = False


@dataclass(frozen=True, kw_only=True)
class Figure:
    title: str
    description: str  # the text alternative
    panels: Sequence[Panel]
