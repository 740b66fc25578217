"""What a panel of predictions shows, in words."""

import math
from collections.abc import Sequence

import numpy as np

from glmconsult.figure import Panel, Series
from glmconsult.numerals import listed, when

MOST_DECIMALS = 4  # that a share near 0% or 100% is given


def _alike(values: Sequence[float], as_shares: bool) -> list[str]:
    """All with the decimals that their spread calls for."""
    scaled = np.array(values) * (100 if as_shares else 1)
    known = scaled[np.isfinite(scaled)]
    spread = max(np.ptp(known), np.abs(known).max() / 50) if known.any() else 10
    decimals = min(max(1 - math.floor(math.log10(spread)), 0), 12)

    def written(value: float) -> str:
        if not math.isfinite(value):
            return "no estimate"
        # Only certainty reads as 0% or 100%.
        gap = min(abs(value), abs(100 - value)) * as_shares
        needed = min(-math.floor(math.log10(gap)), MOST_DECIMALS) if gap else 0
        return f"{value:z,.{max(decimals, needed)}f}{'%' * as_shares}"

    return list(map(written, scaled))


def _course(curve: Series, panel: Panel) -> str:
    """Each level's value; or a line's two ends, with its highest and lowest points if they lie between."""
    values = _alike(curve.y, panel.shares)
    if levels := panel.x_levels:
        pairs = zip(values, levels, strict=True)
        return listed((f"{value} for {level}" for value, level in pairs), limit=len(levels))
    known = np.nan_to_num(curve.y, nan=curve.y[0])
    extremes = sorted([(int(known.argmax()), "a peak"), (int(known.argmin()), "a low")])
    turns = [f"{word} of {values[i]}" for i, word in extremes if values[i] not in (values[0], values[-1])]
    ends = f"from {values[0]} at the lowest {panel.x_label} to {values[-1]} at the highest"
    return ends + when(turns, f", with {listed(turns)} between")


def courses(panel: Panel) -> str:
    fitted = (series for series in panel.series if series.kind != "data")
    keys = ((when(each.label, f"for {panel.legend} = {each.label}, "), each) for each in fitted)
    return "; ".join(key + _course(series, panel) for key, series in keys)
