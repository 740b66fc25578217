"""Weakly informative normal priors, scaled to the data, and the user's own."""

from dataclasses import dataclass

import numpy as np

from glmconsult.arrays import Floats
from glmconsult.errors import UsageError, suggest
from glmconsult.models.model import Model
from glmconsult.numerals import exact, number

WIDTH = 2.5  # of a coefficient's prior, in sizeable changes of the linear predictor


@dataclass(frozen=True)
class Priors:
    """Each row of `weights` times the parameters is standard normal around the same row of `centers`."""

    weights: Floats
    centers: Floats
    group_scale: float  # of the half-normal prior on each SD between groups
    described: tuple[str, ...]


def priors_of(model: Model) -> Priors:
    pdf, coding, count = model.pdf, model.coding, model.shape_slice.stop
    scale = WIDTH * pdf.unit
    means, sds = model.start(model.rows)[:count], np.full(count, scale)
    sds[: model.coefficient_count : coding.width] = 2 * scale
    sds[model.coefficient_count :] = [shape.prior[1] for shape in pdf.shapes] or 2 * scale
    weights, names = np.eye(count), [column.name for column in coding.columns]
    own = []
    for name, (mean, sd) in model.spec.priors.items():
        if name not in names[bool(pdf.thresholds) :]:
            raise UsageError(f"--prior names {name!r}, which is not a coefficient.", suggest(name, names))
        for first in range(0, model.coefficient_count, coding.width):
            place = first + names.index(name)
            weights[place, first : first + coding.width] = coding.to_raw[names.index(name)]
            means[place], sds[place] = mean, sd
        own.append(f"Your prior for {name}: normal({exact(mean)}, {exact(sd)}), on the link scale.")
    defaults = [f"normal(0, {number(scale)}) for each coefficient, per SD of a metric predictor"] * (
        coding.width > 1
    )
    if pdf.thresholds:
        defaults.append(f"an SD of {number(2 * scale)} around each threshold's overall value")
    elif "Intercept" not in model.spec.priors:
        center = number(means[0]) if pdf.equations == 1 else "the overall log-odds"
        defaults.append(
            f"normal({center}, {number(2 * scale)}) for the intercept at the predictors' means and references"
        )
    defaults += [f"normal({number(s.prior[0])}, {exact(s.prior[1])}) for log {s.name}" for s in pdf.shapes]
    if model.grouping.terms:
        defaults.append(f"half-normal({number(scale)}) for each SD between groups")
    defaults += ["uniform (LKJ) for the correlations of a group's effects"] * model.grouping.has_slopes
    described = ([f"Default priors: {'; '.join(defaults)}."] if defaults else []) + own
    return Priors(weights / sds[:, None], means / sds, scale, tuple(described))
