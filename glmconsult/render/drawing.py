"""One plot on one pair of matplotlib axes."""

import math
import textwrap
from collections.abc import Sequence

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.ticker import LogLocator, MaxNLocator, NullLocator

from glmconsult.figure import Panel, Series
from glmconsult.numerals import exact, interval
from glmconsult.render.forest import Forest
from glmconsult.render.safe import printable

# Okabe and Ito's palette for colour-blind readers, without its yellow. Shapes and dashes repeat the colours.
COLORS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")
MARKERS = "os^Dv"
DASHES = ("-", "--", "-.", ":")
GREY = "#6b7280"
PANEL_SIZE = (4.2, 3.1)  # inches
LINE_HEIGHT = 0.19
LEGEND_CHARACTERS = 44


def label(text: str, width: int = 46, lines: int = 2) -> str:
    text = printable(text)
    pieces = textwrap.wrap(text, width) or [""]
    return "\n".join(pieces[:lines]) + "…" * (len(pieces) > lines)


def _tick(value: float, suffix: str = "") -> str:
    if value and not 1e-4 <= abs(value) < 1e9:
        return np.format_float_scientific(value, precision=9, trim="-") + suffix
    return exact(value + 0.0) + suffix


def _series_names(panel: Panel) -> list[str]:
    return list(dict.fromkeys(series.label for series in panel.series if series.label is not None))


def _legend_columns(names: Sequence[str]) -> int:
    return min(max(LEGEND_CHARACTERS // (max(map(len, names)) + 6), 1), len(names))


def size_of(plot: Panel | Forest) -> tuple[float, float]:
    width, height = PANEL_SIZE
    if isinstance(plot, Forest):
        return width, 0.75 + 2.1 * LINE_HEIGHT * len(plot.rows)
    if names := _series_names(plot):
        height += LINE_HEIGHT * (math.ceil(len(names) / _legend_columns(names)) + 1)
    return width, height


def _draw_series(axes: Axes, series: Series, place: int, color: str, shift: float) -> Artist:
    x, y = np.asarray(series.x, float), np.asarray(series.y, float)
    marker = MARKERS[place % len(MARKERS)]
    if series.kind == "data":
        alpha = 0.6 if len(x) < 100 else 0.3
        return axes.plot(
            x, y, marker, color=color, alpha=alpha, markersize=3.5, markeredgewidth=0, zorder=1.5
        )[0]
    if series.kind == "line":
        if series.low is not None and series.high is not None:
            axes.fill_between(x, series.low, series.high, color=color, alpha=0.16, linewidth=0)
        return axes.plot(x, y, color=color, linestyle=DASHES[place % len(DASHES)])[0]
    if series.low is not None and series.high is not None:
        axes.vlines(x + shift, series.low, series.high, color=color)
    return axes.plot(x + shift, y, marker, color=color, markersize=5.5, markeredgecolor="white", zorder=3)[0]


def _name_the_levels(axes: Axes, levels: Sequence[str]) -> None:
    room = 44 // len(levels)
    upright = all(len(word) <= room for level in levels for word in level.split())
    every = math.ceil(len(levels) / 20)
    names = [label(level, room, 3) if upright else label(level, 16, 1) for level in levels[::every]]
    slant, anchor = (0, "center") if upright else (45, "right")
    axes.set_xticks(range(0, len(levels), every), names, rotation=slant, ha=anchor, rotation_mode="anchor")
    axes.set_xlim(-0.6, len(levels) - 0.4)


def _draw_panel(axes: Axes, panel: Panel) -> None:
    names = _series_names(panel)
    handles: dict[str | None, Artist] = {}
    # The legend shows the fit's mark rather than the data's, so the fit is drawn last.
    for series in sorted(panel.series, key=lambda series: series.kind != "data"):
        place = 0 if series.label is None else names.index(series.label)
        color = GREY if series.label is None and series.kind == "data" else COLORS[place % len(COLORS)]
        apart = panel.x_levels and series.label is not None
        shift = 0.6 * ((place + 0.5) / len(names) - 0.5) if apart else 0
        handles[series.label] = _draw_series(axes, series, place, color, shift)
    if panel.zero_line:
        axes.axhline(0, color=GREY, linewidth=0.8, zorder=1)
    axes.set(xlabel=label(panel.x_label), ylabel=label(panel.y_label, 32))
    axes.set_title(label(panel.title, 42), y=1)
    axes.yaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 2.5, 5, 10]))
    axes.yaxis.set_major_formatter(lambda y, _: _tick(100 * y, "%") if panel.shares else _tick(y))
    axes.grid(axis="y")
    if panel.x_levels:
        _name_the_levels(axes, panel.x_levels)
    else:
        _number_the_x_axis(axes)
    if names:
        axes.figure.legend(
            [handles[name] for name in names],
            # A label that starts with an underscore would be left out.
            [" " + label(name, LEGEND_CHARACTERS - 6, 1) for name in names],
            title=panel.legend and label(panel.legend, lines=1),
            loc="outside lower center",
            ncols=_legend_columns(names),
        )


def _number_the_x_axis(axes: Axes) -> None:
    long_numbers = max(map(abs, axes.get_xlim())) >= 1e5 or np.ptp(axes.get_xlim()) < 1e-3
    axes.xaxis.set_major_locator(MaxNLocator(3 if long_numbers else 6, steps=[1, 2, 5, 10]))
    axes.xaxis.set_major_formatter(lambda x, _: _tick(x))


def _draw_forest(axes: Axes, forest: Forest) -> None:
    ratios = forest.form == "ratio"
    null = 1 if ratios else 0
    values = np.array([(row.low, row.estimate, row.high) for _, row in forest.rows], float)
    if forest.form == "points":
        values *= 100
    drawable = np.isfinite(values) & ((values > 1e-100) & (values < 1e100) if ratios else True)
    axes.set_xscale("log" if ratios else "linear")
    axes.update_datalim([(x, 0) for x in (null, *values[drawable])])
    axes.autoscale_view()
    left, right = axes.get_xlim()
    axes.set(xlim=(left, right), ylim=(len(values) - 0.6, -0.75), yticks=[], xlabel=label(forest.x_label))
    axes.spines["left"].set_visible(False)
    low, middle, high = values.clip(left, right).T
    places = np.arange(len(values))
    axes.axvline(null, color=GREY, linewidth=0.8, zorder=1)
    axes.hlines(places, low, high, color=COLORS[0])
    axes.plot(middle, places, "o", color=COLORS[0], markersize=6, markeredgecolor="white")
    # Names stand above their intervals, where a long one takes no width from the axis.
    above = {
        "transform": axes.get_yaxis_transform(),
        "bbox": {"facecolor": "white", "linewidth": 0, "pad": 0.5},
    }
    for place, (name, row) in enumerate(forest.rows):
        numbers = interval(row).replace(" points", "")
        axes.text(0, place - 0.24, label(name, max(56 - len(numbers), 12), 1), **above)  # type: ignore[arg-type]
        axes.text(1, place - 0.24, numbers, color=GREY, horizontalalignment="right", **above)  # type: ignore[arg-type]
    _number_the_x_axis(axes)
    if ratios and right / left > 5:
        axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5) if right / left < 400 else (1,), numticks=6))
    axes.xaxis.set_minor_locator(NullLocator())


def draw(axes: Axes, plot: Panel | Forest) -> None:
    if isinstance(plot, Forest):
        _draw_forest(axes, plot)
    else:
        _draw_panel(axes, plot)
