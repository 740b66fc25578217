"""The groups' effects and spreads, in the sampler's coordinates.

Strand by strand, from the coarsest term to the finest, each effect is measured from where a normal
approximation puts it given all that came before. That avoids the funnel whether groups differ much or little.
The approximation decides only how fast the sampler mixes: the change of variables is exact.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from glmconsult.arrays import Floats, Ints, varies_within
from glmconsult.models.model import Model


class Strand(NamedTuple):
    """Arrays have one row for each equation."""

    number: int
    earlier: range  # the strands of the same term that come before it
    own: slice  # among the sampler's coordinates
    bins: Ints  # each row's place in an array of (equations, groups)
    values: Floats
    reading: Floats  # how much each row's residual says about its group's effect
    firmness: Floats  # and all of a group's rows together

    def sums(self, by_row: Floats) -> np.ndarray:
        return np.bincount(self.bins.ravel(), by_row.ravel()).reshape(len(by_row), -1)


class Placed(NamedTuple):
    eta: Floats
    effects: dict[int, Floats]
    standard: dict[int, Floats]  # the effects are the root times these
    log_density: float  # of the standard effects, with the change of variables
    kept: dict[int, tuple[Floats, Floats, Floats]]  # for the gradient


class Effects:
    def __init__(self, model: Model, root: Floats, weights: Floats, working: Floats) -> None:
        """Near the mode, the rows are like normal ones at `working` with these `weights`."""
        self.grouping, self.working, equations = model.grouping, working, model.pdf.equations
        owners, codes, values = (
            self.grouping.owners,
            self.grouping.codes(model.rows),
            self.grouping.values(model.rows),
        )
        self.strands: list[Strand] = []
        self.size = 0
        for a in sorted(range(len(owners)), key=lambda a: (-owners[a].count, -a)):
            count, reading = owners[a].count, weights * values[a]
            for later in self.strands:
                if not varies_within(codes[a], codes[later.number]):
                    taken = later.sums(reading * later.values) / (
                        later.firmness + root[later.number, later.number] ** -2
                    )
                    reading = reading - later.reading * taken.take(later.bins)
            own, bins = (
                slice(self.size, self.size + equations * count),
                codes[a] + count * np.arange(equations)[:, None],
            )
            strand = Strand(a, range(owners[a].strands.start, a), own, bins, values[a], reading, reading)
            self.strands.append(strand._replace(firmness=np.maximum(strand.sums(reading * values[a]), 0)))
            self.size = own.stop
        self.strands.reverse()

    def placed(self, x: Floats, root: Floats, eta: Floats, origin: float) -> Placed:
        """`origin` is how far the thresholds have moved the scale of `eta`."""
        effects: dict[int, Floats] = {}
        standard: dict[int, Floats] = {}
        kept, log_density, working = {}, 0.0, self.working + origin
        for strand in self.strands:
            a, firmness = strand.number, strand.firmness
            expected, sd = sum(root[a, b] * standard[b] for b in strand.earlier), root[a, a]
            target = strand.sums(strand.reading * (working - eta)) - firmness * expected
            width = (sd * sd * firmness + 1) ** -0.5
            z = x[strand.own].reshape(width.shape)
            standard[a], kept[a] = (sd * target * width + z) * width, (target, width, z)
            effects[a] = expected + sd * standard[a]
            eta = eta + effects[a].take(strand.bins) * strand.values
            log_density += np.log(width).sum() - np.vdot(standard[a], standard[a]) / 2
        return Placed(eta, effects, standard, log_density, kept)

    def gradient(self, placed: Placed, root: Floats, by_eta: Floats) -> tuple[Floats, Floats, Floats]:
        """From the derivative by the last `eta`, those by the first, by the root and by `x`."""
        by_root, by_x = np.zeros_like(root), np.empty(self.size)
        by_standard = {a: -each for a, each in placed.standard.items()}
        for strand in reversed(self.strands):
            a, firmness = strand.number, strand.firmness
            (target, width, z), sd, standard = placed.kept[a], root[a, a], placed.standard[a]
            by_effect = strand.sums(by_eta * strand.values)
            by_z = (by_standard[a] + sd * by_effect) * width
            by_x[strand.own], by_target, narrowing = (
                by_z.ravel(),
                by_z * sd * width,
                sd * firmness * width * width,
            )
            by_root[a, a] = (
                by_effect * standard
                + by_z * (target * width - narrowing * (2 * standard / width - z))
                - narrowing
            ).sum()
            by_expected = by_effect - firmness * by_target
            for b in strand.earlier:
                by_root[a, b] = np.vdot(by_expected, placed.standard[b])
                by_standard[b] = by_standard[b] + root[a, b] * by_expected
            by_eta = by_eta - strand.reading * by_target.take(strand.bins)
        return by_eta, by_root, by_x

    def firmness_of_spreads(self, root: Floats) -> Floats:
        """Roughly the information about each of their coordinates."""
        seen = {s.number: 1 - 1 / (root[s.number] @ root[s.number] * s.firmness + 1) for s in self.strands}
        return np.array([1 + 2 * (a != b) + np.vdot(seen[a], seen[b]) for a, b in self.grouping.entries])


class Spreads:
    """A row of the root is sampled as the log of its length, an SD, and as ratios to its diagonal entry.

    The ratios have heavy tails, which their inverse hyperbolic sines do not.
    """

    def __init__(self, model: Model, scale: float) -> None:
        self.grouping, self.scale = model.grouping, scale
        self.entries: Any = tuple(np.transpose(self.grouping.entries))
        self.is_sd = self.entries[0] == self.entries[1]
        # With this power, the ratios give the correlations a uniform prior.
        self.powers = np.array([part.coding.width + 1 for part in self.grouping.owners])

    def coordinates(self, root: Floats) -> Floats:
        found = np.arcsinh(root / np.diag(root)[:, None])[self.entries]
        found[self.is_sd] = np.log(np.linalg.norm(root, axis=1))
        return found

    def root(self, coordinates: Floats) -> Floats:
        ratios = np.zeros((self.grouping.width,) * 2)
        ratios[self.entries] = np.where(self.is_sd, 1, np.sinh(coordinates))
        return ratios * (np.exp(coordinates[self.is_sd]) / np.sqrt((ratios * ratios).sum(axis=1)))[:, None]

    def with_prior(self, root: Floats, by_root: Floats) -> tuple[float, Floats]:
        """The log prior; and its gradient by the coordinates, added to that of `by_root`."""
        variances, along, diagonal = (root * root).sum(axis=1), (by_root * root).sum(axis=1), root.diagonal()
        value = (
            np.log(variances) - variances / self.scale**2 + self.powers * np.log(diagonal**2 / variances)
        ).sum() / 2
        by_ratio = diagonal[:, None] * (by_root - root * ((along + self.powers) / variances)[:, None])
        ratios = np.where(self.is_sd, 0, (root / diagonal[:, None])[self.entries])
        stretch = np.sqrt(1 + ratios * ratios)
        gradient = by_ratio[self.entries] * stretch + ratios / stretch
        gradient[self.is_sd] = along + 1 - variances / self.scale**2
        return value + np.log(stretch).sum(), gradient


def in_order(effects: dict[int, Floats]) -> Sequence[Floats]:
    return [effects[a] for a in range(len(effects))]
