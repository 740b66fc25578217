"""Any group terms under any pdf of one equation, integrated out by Laplace's method.

The likelihood is that of the rows and the effects at the effects' mode, less half the log determinant of the
curvature there. Its score is exact, and allows for how the mode and the curvature move.
"""

import math
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from glmconsult.arrays import Bools, Floats
from glmconsult.fitting.mixed.elimination import Elimination
from glmconsult.fitting.mixed.layout import Gram, Layout
from glmconsult.fitting.mixed.search import differenced
from glmconsult.models.grouping import GroupEffects
from glmconsult.models.likelihood import Likelihood, Search, Sums
from glmconsult.models.model import Model
from glmconsult.models.pdfs.base import Terms

MAX_STEPS, NUDGE = 100, 1e-4
# Each coefficient's exact information takes a pass over the rows. Past this many rows × coefficients, a
# coefficient's information leaves out that of the log determinant.
EXACT_WORK = 3e6
REFIT_WORK = 2e6  # rows × parameters², up to which a term is tested by fitting without it


class Mode(NamedTuple):
    effects: Floats
    eta: Floats
    terms: Terms
    elimination: Elimination
    value: float  # of the rows and the effects together


class Laplace(Likelihood):
    def __init__(self, model: Model) -> None:
        super().__init__(model)
        self.layout = Layout(model)
        self.refits = (len(model.rows) + self.layout.rest**2) * model.size**2 < REFIT_WORK
        self.tolerance = float(np.clip(1e-12 * len(model.rows) ** 2, 1e-8, 1e-2))
        self._last_effects = np.zeros(self.layout.size)

    def mode(self, params: Floats) -> Mode:
        """By Newton's method from the last mode. Raises LinAlgError where there is none."""
        model, layout, rows, unit = self.model, self.layout, self.rows, self.pdf.unit
        (coefficients, shape), root = model.split(params), model.grouping.root(params[model.spread_slice])
        fixed, effects = model.coding.linear(rows, coefficients[0]) + rows.offset, self._last_effects

        def joint(effects: Floats, standardise: Floats) -> float:
            standard = layout.mixed(standardise, effects)
            return float(terms.log_likelihood @ rows.weight - standard @ standard / 2)

        eta = fixed + layout.matrix @ effects
        terms = self.pdf.terms(rows, eta[None], shape)
        for _ in range(MAX_STEPS):
            elimination, is_exact = self._eliminated(terms, root)
            if not np.isfinite(standardise := np.linalg.inv(elimination.root)).all():
                break
            target = layout.matrix.T @ (terms.scores[0] * rows.weight) + elimination.gram.times(effects)
            step, before = elimination.solve(target) - effects, joint(effects, standardise)
            reach = np.abs(shift := layout.matrix @ step).max() / unit
            if not math.isfinite(reach + before):
                break
            share = min(1, 3 / reach) if reach else 1
            while True:
                terms = self.pdf.terms(rows, (eta + share * shift)[None], shape)
                value = joint(effects + share * step, standardise)
                if value >= before or share * reach < 1e-4:
                    break
                share /= 2
            effects, eta = effects + share * step, eta + share * shift
            if reach < 1e-7 and is_exact:
                self._last_effects = effects
                return Mode(effects, eta, terms, elimination, value)
        raise np.linalg.LinAlgError("The groups' effects have no mode.")

    def _eliminated(self, terms: Terms, root: Floats) -> tuple[Elimination, bool]:
        """Far from the mode, a row in a heavy tail can bend the wrong way."""
        weights = terms.curvature(False)[0, 0] * self.rows.weight
        try:
            return Elimination(Gram(self.layout, weights), root), True
        except np.linalg.LinAlgError:
            return Elimination(Gram(self.layout, np.maximum(weights, 0)), root), False

    def effects(self, params: Floats) -> GroupEffects:
        mode = self.mode(params)
        return mode.elimination.group_effects(mode.effects)

    def steered(self, params: Floats) -> Sums:
        """With an information that is only good enough to steer by."""
        try:
            mode = self.mode(params)
        except np.linalg.LinAlgError:
            return Sums(-math.inf, params, np.diag(params))
        model, layout, rows, elimination = self.model, self.layout, self.rows, mode.elimination
        shape, weight, nudge = model.split(params)[1], rows.weight, NUDGE * self.pdf.unit
        up, down = (
            self.pdf.terms(rows, mode.eta[None] + side * nudge, shape).curvature(False) for side in (1, -1)
        )
        curvature, coordinates = mode.terms.curvature(False), range(len(mode.terms.scores))
        # The log determinant moves with each row's curvature, directly and by way of the mode.
        direct = [(down[0, a] - up[0, a]) * elimination.doubts * weight / (4 * nudge) for a in coordinates]
        moved = layout.matrix @ elimination.solve(layout.matrix.T @ direct[0])
        extra = [direct[a] - curvature[0, a] * weight * moved for a in coordinates]
        by_row = [score * weight + more for score, more in zip(mode.terms.scores, extra, strict=True)]
        pulls = layout.matrix.T @ (mode.terms.scores[0] * weight)
        by_variance = (
            layout.paired(pulls + 2 * (layout.matrix.T @ extra[0]), pulls) - elimination.firmness
        ) / 2
        by_spread = model.grouping.spreads(2 * by_variance @ elimination.root)
        score: list[Any] = [
            model.coding.column_sums(rows, by_row[0]),
            [each.sum() for each in by_row[1:]],
            by_spread,
        ]
        value = mode.value - elimination.log_determinant / 2
        return Sums(value, np.concatenate(score), self._rough_information(mode, shape, pulls, by_variance))

    def _rough_information(self, mode: Mode, shape: Floats, pulls: Floats, by_variance: Floats) -> Floats:
        model, layout, elimination = self.model, self.layout, mode.elimination
        curvature = {pair: each * self.rows.weight for pair, each in mode.terms.curvature(False).items()}
        (found,) = self.blocks.total(
            lambda block: (self.matrix(block, {p: c[block.cut] for p, c in curvature.items()}, np.ones(1)),)
        )
        with_shapes = (layout.matrix.T @ curvature[0, 1 + a] for a in range(len(shape)))
        sums = np.column_stack([layout.coefficient_sums(curvature[0, 0]), *with_shapes])
        others, spreads = slice(model.spread_slice.start), model.spread_slice
        found[others, others] -= sums.T @ elimination.solve(sums)
        found[spreads, spreads] = elimination.steering(elimination.moves(pulls), by_variance)
        return found

    def sums(self, params: Floats, expected: bool = False) -> Sums:
        model, which = self.model, self.model.free.copy()
        which[: model.coefficient_count] &= len(self.rows) * model.coefficient_count < EXACT_WORK
        return differenced(self.steered, params, which, NUDGE * self._units)

    @property
    def _units(self) -> Floats:
        units = np.full(self.model.size, self.pdf.unit)
        units[self.model.shape_slice] = 1
        return units

    def search(self, free: Bools) -> Search:
        search = super().search(free)
        search.cautious[self.model.spread_slice] = self.pdf.unit == 1
        return replace(
            search, unit=1e3 * self._units, tolerance=self.tolerance, level=self.tolerance, exact=False
        )
