"""What every part of the interpretation starts from."""

from functools import cache, cached_property

import numpy as np

from glmconsult.estimands.averages import Averages
from glmconsult.estimands.moves import Moves
from glmconsult.fitting.firth import Profile
from glmconsult.fitting.fit import Fit
from glmconsult.inference.uncertain import Uncertain, estimates, mapped, of_columns
from glmconsult.models.links import LINKS
from glmconsult.narrate.words import Words
from glmconsult.report import Estimate

# A profile takes dozens of passes over the rows. This many rows × columns² are spent on them in all.
PROFILE_WORK = 3e8


def _in_rows(found: list[Estimate], length: int) -> list[list[Estimate]]:
    return [found[start : start + length] for start in range(0, len(found), length)]


class Reader:
    def __init__(self, fit: Fit) -> None:
        self.fit, self.model, self.coding = fit, fit.model, fit.model.coding
        self.words = Words(self.model)
        self.vocabulary = self.words.vocabulary
        self.moves = Moves(self.words)
        self.averages = Averages(fit)
        self.level_means = cache(self._level_means)
        self.is_linear = self.model.response_link is LINKS["identity"]

    @cached_property
    def raw(self) -> Uncertain:
        """The coefficients in the user's units, as (columns, equations)."""
        return of_columns(self.fit, self.coding.to_raw)

    @cached_property
    def link_estimates(self) -> list[list[Estimate]]:
        found = estimates(self.fit, self.raw, "difference")
        for column in self.profiled:
            found[column] = self._by_profile(column, found[column])
        return _in_rows(found, self.model.pdf.equations)

    @cached_property
    def profiled(self) -> list[int]:
        """After Firth's fit, every column; in a large model, those with the widest intervals."""
        if self.fit.method != "firth":
            return []
        variances = np.diag(self.fit.covariance)
        affordable = int(PROFILE_WORK / (len(self.model.rows) + 500) / (self.coding.width + 40) ** 2)
        if affordable >= self.coding.width:
            return list(range(self.coding.width))
        return [
            int(column)
            for column in np.argsort(-variances)[: max(affordable, 3 * (self.coding.width < 300))]
            if variances[column] > 0.1
        ]

    def _by_profile(self, column: int, wald: Estimate) -> Estimate:
        if wald.estimate is None:
            return wald
        profile = Profile(self.fit, self.raw.spread[column, 0])
        low, high = (profile.end(side, self.model.spec.confidence) for side in (-1, 1))
        return Estimate(
            estimate=wald.estimate, se=wald.se, low=low, high=high, p=profile.p_value(), form="difference"
        )

    def as_compared(self, linear: Estimate, step: float = 1) -> Estimate:
        """A difference of linear predictors, as this cell compares on the response scale."""
        if self.vocabulary.is_ratio:
            return mapped(linear, lambda value: np.exp(step * value), "ratio")
        return mapped(linear, lambda value: step * value, "difference")

    def means(self, quantity: Uncertain) -> list[Estimate]:
        return estimates(self.fit, quantity, self.words.mean_form, self.model.response_link)

    def _level_means(self, name: str) -> list[list[Estimate]]:
        return _in_rows(self.means(self.averages.levels(name).mean), len(self.words.categories))

    def differences(self, quantity: Uncertain) -> list[Estimate]:
        return estimates(self.fit, quantity, self.words.difference_form)

    def has_others(self, *names: str) -> bool:
        return not set(self.coding.variables) <= set(names)
