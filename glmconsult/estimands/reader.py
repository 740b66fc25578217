"""What every part of the interpretation starts from."""

from functools import cache

import numpy as np

from glmconsult.estimands.averages import Averages
from glmconsult.estimands.moves import Moves
from glmconsult.inference.base import Inference
from glmconsult.inference.uncertain import Uncertain, mapped
from glmconsult.models.links import LINKS
from glmconsult.narrate.words import Words
from glmconsult.report import Estimate


def _in_rows(found: list[Estimate], length: int) -> list[list[Estimate]]:
    return [found[start : start + length] for start in range(0, len(found), length)]


class Reader:
    def __init__(self, inference: Inference) -> None:
        self.inference, fit = inference, inference.fit
        self.is_bayesian = inference.interval == "credible"
        self.fit, self.model, self.coding = fit, fit.model, fit.model.coding
        self.words = Words(self.model)
        self.vocabulary = self.words.vocabulary
        self.moves = Moves(self.words)
        self.averages = Averages(inference)
        self.level_means = cache(self._level_means)
        self.is_linear = self.model.response_link is LINKS["identity"]

    @property
    def raw(self) -> Uncertain:
        return self.inference.raw

    @property
    def link_estimates(self) -> list[list[Estimate]]:
        return self.inference.coefficients

    def as_compared(self, linear: Estimate, step: float = 1) -> Estimate:
        """A difference of linear predictors, as this cell compares on the response scale."""
        if self.vocabulary.is_ratio:
            return mapped(linear, lambda value: np.exp(step * value), "ratio")
        return mapped(linear, lambda value: step * value, "difference")

    def means(self, quantity: Uncertain) -> list[Estimate]:
        return self.inference.estimates(quantity, self.words.mean_form, self.model.response_link)

    def _level_means(self, name: str) -> list[list[Estimate]]:
        return _in_rows(self.means(self.averages.levels(name).mean), len(self.words.categories))

    def differences(self, quantity: Uncertain) -> list[Estimate]:
        return self.inference.estimates(quantity, self.words.difference_form)

    def has_others(self, *names: str) -> bool:
        return not set(self.coding.variables) <= set(names)
