"""What every part of the interpretation starts from."""

from functools import cache, cached_property

import numpy as np

from glmconsult.interpret.averages import Averages
from glmconsult.interpret.moves import Moves
from glmconsult.interpret.quantities import Uncertain, estimates, mapped, of_columns
from glmconsult.interpret.words import Words
from glmconsult.models.firth import Profile
from glmconsult.models.fit import Fit
from glmconsult.models.links import LINKS
from glmconsult.report import Estimate

# Profiles take dozens of passes each, so on large data they are kept for the coefficients that need them.
PROFILE_ALL_WORK = 1_000_000
WALD_HOLDS_SE = 0.25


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
        self.profiles_all = len(self.model.rows) * self.coding.width**2 < PROFILE_ALL_WORK

    @cached_property
    def raw(self) -> Uncertain:
        """The coefficients in the user's units, as (columns, equations)."""
        return of_columns(self.fit, self.coding.to_raw)

    @cached_property
    def link_estimates(self) -> list[list[Estimate]]:
        found = estimates(self.fit, self.raw, "difference")
        if self.fit.method == "firth":
            found = [self._profiled(column, estimate) for column, estimate in enumerate(found)]
        return _in_rows(found, self.model.pdf.equations)

    def _profiled(self, column: int, wald: Estimate) -> Estimate:
        is_precise = self.fit.covariance[column, column] < WALD_HOLDS_SE**2
        if wald.estimate is None or (is_precise and not self.profiles_all):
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
