"""The numbers behind the picture of the groups."""

from collections.abc import Iterator
from itertools import islice

import numpy as np
from scipy.special import ndtri

from glmconsult.arrays import Floats, Ints
from glmconsult.estimands.groups import average_row, own_effects
from glmconsult.figure import Figure, Panel, Series
from glmconsult.models.grouping import Varying
from glmconsult.narrate.groups import effect_name, those
from glmconsult.narrate.wording import Wording
from glmconsult.numerals import number, when

MOST_PANELS, MOST_GROUPS, MOST_NAMES, POINTS = 4, 60, 20, 25


def group_figure(words: Wording) -> Figure | None:
    parts = words.model.grouping.parts
    if not (panels := list(islice((panel for part in parts for panel in _panels(words, part)), MOST_PANELS))):
        return None
    thinned = f" At most {MOST_GROUPS} groups are shown, evenly from the lowest to the highest."
    return Figure(
        name="groups",
        title="The groups",
        description=f"Each group's own estimate, shrunk towards the typical group. Bars hold "
        f"{words.confidence} intervals.{when(any(part.count > MOST_GROUPS for part in parts), thinned)}",
        panels=panels,
    )


def _panels(words: Wording, part: Varying) -> Iterator[Panel]:
    for name in islice(part.coding.metrics, 1):
        yield _lines(words, part, name)
    for column, weights in enumerate([average_row(words.results, part), *part.coding.to_raw[1:]]):
        modes, ses = (each[0] for each in own_effects(words.results, part, weights))
        if ses.any():
            yield _ranked(words, part, effect_name(part, column) if column else "average level", modes, ses)


def _shown(modes: Floats) -> Ints:
    return np.argsort(modes)[np.linspace(0, len(modes) - 1, min(len(modes), MOST_GROUPS)).round().astype(int)]


def _ranked(words: Wording, part: Varying, effect: str, modes: Floats, ses: Floats) -> Panel:
    shown, is_named = _shown(modes), part.count <= MOST_NAMES
    ranks = np.arange(part.count) if is_named else 1 + np.argsort(np.argsort(modes))[shown]
    reach = ses[shown] * ndtri((1 + words.spec.confidence) / 2)
    low, y, high = (modes[shown] + reach * [[-1], [0], [1]]).tolist()
    return Panel(
        title=f"The {effect} by {words.label(part.name)}",
        description=f"Each group's {effect} lies from {number(modes.min(), 'difference')} to "
        f"{number(modes.max(), 'difference')} from the typical one.",
        x_label=f"{those(words, part)}, from the lowest to the highest",
        y_label=f"Distance from the typical{when(not words.results.is_linear, ', on the link scale')}",
        series=[Series(kind="points", x=ranks.tolist(), y=y, low=low, high=high)],
        x_levels=[part.labels[group] for group in shown] if is_named else None,
        zero_line="y",
    )


def _lines(words: Wording, part: Varying, name: str) -> Panel:
    """Each group's prediction along one predictor, with the others at their average."""
    model, fit, output = words.model, words.results.fit, words.results.output_of(0)
    assert fit.groups
    rows, grid = model.rows.thinned(2000), np.linspace(*part.coding.metrics[name].range, POINTS)
    moved, shares = [rows.setting({name: x}) for x in grid], rows.weight / rows.weight.sum()
    fixed, own = (
        np.array([c.column_sums(each, shares) for each in moved]).T for c in (model.coding, part.coding)
    )
    typical = model.split(fit.params)[0] @ fixed
    shifts = np.stack(fit.groups.modes[part.strands], axis=-1) @ own
    shown = _shown(shifts[0, :, -1] - shifts[0, :, 0])
    each = model.mean(typical[:, None] + shifts[:, shown], fit.shape)[output]
    # A NaN ends each group's line.
    x, y = np.insert(np.broadcast_arrays(grid, each), POINTS, np.nan, axis=-1).reshape(2, -1).tolist()
    return Panel(
        title=f"Each {words.label(part.name)} (grey) and the typical one",
        description=f"{len(each)} grey lines, one for each group, show {words.mean(output)} along "
        f"{words.name(name)}. The coloured one is the typical group's.",
        x_label=name,
        y_label=words.mean(output).removeprefix("the "),
        series=[
            Series(kind="faint", x=x, y=y),
            Series(kind="line", x=grid.tolist(), y=model.mean(typical, fit.shape)[output].tolist()),
        ],
        shares=words.results.mean_form(output) == "share",
    )
