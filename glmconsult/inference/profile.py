"""After a penalised fit, the coefficients' intervals come from the profile of what was maximised."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from glmconsult.arrays import Floats
from glmconsult.fitting.newton import maximise
from glmconsult.inference.uncertain import critical, two_sided_p
from glmconsult.inference.wald import Wald
from glmconsult.numerals import listed
from glmconsult.report import Estimate

# A profile takes dozens of passes over the rows. This many rows × parameters² are spent on them in all.
PROFILE_WORK = 3e8


@dataclass(frozen=True, eq=False)
class Profiled(Wald):
    @cached_property
    def profiled(self) -> list[int]:
        """Every coefficient's place; in a large model, those with the widest intervals."""
        count, variances = self.model.coefficient_count, np.diag(self.fit.covariance)
        places = [place for place in range(count) if self.fit.free[place]]
        depth = 25 if self.fit.groups else 1
        affordable = int(PROFILE_WORK / depth / (len(self.model.rows) + 500) / (count + 40) ** 2)
        if affordable >= len(places):
            return places
        widest = sorted(places, key=lambda place: -variances[place])[: max(affordable, 3 * (count < 300))]
        return [place for place in widest if variances[place] > 0.1]

    @cached_property
    def coefficients(self) -> list[list[Estimate]]:
        found = super().coefficients
        for equation, column in (divmod(place, self.model.coding.width) for place in self.profiled):
            if (wald := found[column][equation]).estimate is not None:
                profile = Profile(self, self.raw.spread[column, equation])
                low, high = (profile.end(side, self.model.spec.confidence) for side in (-1, 1))
                found[column][equation] = replace(wald, low=low, high=high, p=profile.p_value())
        return found

    def describe_intervals(self) -> str:
        source, columns = "come from the penalised profile likelihood", self.model.coding.columns
        if self.se == "dispersion":
            source += " scaled by Pearson's dispersion"
        if len(self.profiled) < self.fit.free[: self.model.coefficient_count].sum():
            names = listed(dict.fromkeys(columns[place % len(columns)].name for place in self.profiled), 4)
            source = (
                f"{source} for {names}, and are Wald intervals for the rest"
                if names
                else "are Wald intervals"
            )
        return f"The coefficients' {self.confidence} confidence intervals {source}"


class Profile:
    """The penalised likelihood as a function of one combination of the parameters."""

    def __init__(self, wald: Wald, combination: Floats) -> None:
        fit, self.dispersion, self.df = wald.fit, wald.dispersion, wald.df
        self.fit, self.combination = fit, combination
        self.estimate = float(combination @ fit.params)
        self.se = math.sqrt(combination @ fit.covariance @ combination)
        self._visited = [fit.params]

    def _root(self, value: float) -> tuple[float, float]:
        """The root of the likelihood-ratio statistic at `value`, and its derivative."""
        fit, combination = self.fit, self.combination
        nearest = min(self._visited, key=lambda params: abs(combination @ params - value))
        gap = value - combination @ nearest
        # Far from the estimate, the path so far points the way better than the covariance does.
        path = nearest - fit.params if nearest is not fit.params else fit.covariance @ combination
        start = nearest + path * gap / (combination @ path)
        peak = maximise(fit.likelihood, start, fit.free, fixing=combination, tolerance=1e-5, unit=1e3)
        if not math.isfinite(peak.sums.value):
            return math.inf, math.nan
        self._visited.append(peak.params)
        root = math.sqrt(max(2 * (fit.value - peak.sums.value), 1e-30))
        return root, -float(peak.sums.score @ path / (combination @ path)) / root

    def end(self, side: int, confidence: float) -> float:
        """Newton's method on the root, which is nearly straight, kept inside a shrinking bracket."""
        target = critical(confidence, self.df) * math.sqrt(self.dispersion)
        inside, outside, distance = 0.0, math.inf, 0.7 * target * self.se
        for _ in range(40):
            root, slope = self._root(self.estimate + side * distance)
            inside, outside = (distance, outside) if root < target else (inside, distance)
            distance += (target - root) / (side * slope) if slope else math.nan
            if abs(root - target) < 1e-3 and math.isfinite(distance):
                break
            if not inside < distance < min(outside, 3 * inside or math.inf):
                distance = min((inside + outside) / 2, 3 * inside or math.inf)
        return float(self.estimate + side * distance)

    def p_value(self) -> float:
        # A long way is walked in stages, so that each fit starts near its answer.
        stages = int(np.clip(abs(self.estimate) / self.se / 3, 1, 4))
        roots = [self._root(self.estimate * left)[0] for left in np.linspace(1, 0, stages + 1)[1:]]
        return float(two_sided_p(roots[-1] / math.sqrt(self.dispersion), self.df))
