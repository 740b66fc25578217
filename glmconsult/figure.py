"""The numbers behind a report's pictures. Their size does not grow with the data."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True, kw_only=True)
class Series:
    """A line with a band, points with bars, a scatter of data, or many faint lines. NaN leaves a gap."""

    kind: Literal["line", "points", "data", "faint"]
    label: str | None = None  # series with the same label share a colour
    x: Sequence[float]
    y: Sequence[float]
    low: Sequence[float] | None = None
    high: Sequence[float] | None = None


@dataclass(frozen=True, kw_only=True)
class Turn:
    """A curve's peak or trough, with the interval of its x."""

    x: float
    y: float
    low: float
    high: float


@dataclass(frozen=True, kw_only=True)
class Panel:
    title: str
    description: str = ""  # the text alternative
    x_label: str
    y_label: str
    series: Sequence[Series]
    x_levels: Sequence[str] | None = None  # names for x = 0, 1, 2, ...
    legend: str | None = None
    shares: bool = False  # y is a probability, shown in percent
    zero_line: Literal["x", "y"] | None = None  # the axis whose zero is marked
    turns: Sequence[Turn] = ()
    is_ratio: bool = False  # y lies on a log axis
    is_aside: bool = False  # a manuscript's figure leaves it out
    y_covers: Sequence[float] = ()  # values that its axis takes in, to match its neighbours'


@dataclass(frozen=True, kw_only=True)
class Figure:
    name: str  # what --figure calls it
    title: str
    description: str  # the caption
    panels: Sequence[Panel]
    is_main: bool = False  # it shows the answer to the report's question
