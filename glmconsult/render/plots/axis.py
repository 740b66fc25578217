"""An axis of numbers: its range, its round ticks, and where a value lies along it."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import count, pairwise

from glmconsult.numerals import exact
from glmconsult.render.document.blocks import Numeral, printed
from glmconsult.render.plots.marks import GREY, INK, LEADING, Line, Mark, Text, lettered, text_width, wrapped

MARGIN = 0.04
MOST_TICKS = 7
RATIO_TICKS = ((1, 1.5, 2, 3, 5, 7), (1, 2, 5), (1, 3), (1,))


@dataclass(frozen=True)
class Axis:
    low: float
    high: float
    is_log: bool = False
    in_percent: bool = False

    @classmethod
    def around(cls, values: Iterable[float], is_log: bool = False, in_percent: bool = False) -> "Axis":
        """What is too extreme to draw is left out of the range, and drawn at its edge."""
        drawable = [x for x in values if abs(x) < 1e100 and (x > 1e-100 or not is_log)] or [1.0]
        low, high = min(drawable), max(drawable)
        if is_log:
            margin = max((high / low) ** MARGIN, 1.0001)
            return cls(low / margin, high * margin, True)
        is_flat = high - low <= 1e-9 * abs(high)
        margin = (abs(high) / 10 or 1) if is_flat else MARGIN * (high - low)
        return cls(low - margin, high + margin, False, in_percent)

    def share(self, value: float) -> float:
        """From 0 at the low end to 1 at the high end."""
        value = min(max(value, self.low), self.high)
        if self.is_log:
            return math.log(value / self.low) / math.log(self.high / self.low)
        return (value - self.low) / (self.high - self.low)

    def _ladders(self) -> Iterator[list[float]]:
        """Sets of round values, from the finest to the coarsest."""
        if self.is_log and self.high / self.low > 3:
            powers = range(math.floor(math.log10(self.low)), math.ceil(math.log10(self.high)) + 1)
            yield from ([digit * 10.0**power for power in powers for digit in each] for each in RATIO_TICKS)
            yield from ([10.0**power for power in powers if power % every == 0] for every in count(2))
        for power in count(math.floor(math.log10((self.high - self.low) / MOST_TICKS))):
            for step in (digit * 10.0**power for digit in (1, 2, 5)):
                yield [step * i for i in range(math.floor(self.low / step), math.ceil(self.high / step) + 1)]

    def _label(self, value: float) -> str:
        if self.in_percent:
            return f"{exact(100 * value)}%"
        return printed(Numeral(exact(value) if abs(value) < 1e10 else f"{value:.10g}"))

    def ticks(self, length: float, across: bool) -> list[tuple[float, str]]:
        """As many as stand clear of each other, each as its distance from the low end and its label."""
        for ladder in self._ladders():
            ticks = [(length * self.share(x), self._label(x)) for x in ladder if self.low <= x <= self.high]
            room = max((text_width(label) + 7 if across else 17 for _, label in ticks), default=0)
            gaps = (b - a for (a, _), (b, _) in pairwise(ticks))
            if len(ticks) <= MOST_TICKS and all(gap >= room for gap in gaps):
                break
        return ticks


def bottom_axis(
    axis: Axis,
    title: str,
    left: float,
    right: float,
    y: float,
    width: float,
    levels: Sequence[str] | None = None,
) -> tuple[list[Mark], float]:
    """An axis under a plot in a drawing of this width, and the depth that it ends at."""
    length = right - left
    if levels:
        room = length / len(levels)
        ticks = [(length * axis.share(i), wrapped(name, room, 3)) for i, name in enumerate(levels)]
    else:
        ticks = [(along, [label]) for along, label in axis.ticks(length, across=True)]

    def centred(x: float, depth: float, lines: Sequence[str], color: str) -> list[Text]:
        half = max(map(text_width, lines), default=0) / 2
        return lettered(Text((min(max(x, half), width - half), depth), "", "middle", color), lines)

    marks: list[Mark] = [Line([(left, y), (right, y)], GREY)]
    for along, lines in ticks:
        marks.append(Line([(left + along, y), (left + along, y + 3)], GREY))
        marks += centred(left + along, y + LEADING + 1, lines, INK if levels else GREY)
    depth, lines = y + LEADING * max((len(lines) for _, lines in ticks), default=0) + 3, wrapped(title, width)
    marks += centred((left + right) / 2, depth + LEADING, lines, INK)
    return marks, depth + LEADING * len(lines) + 4
