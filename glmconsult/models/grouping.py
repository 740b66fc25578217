"""What a model's group terms add to it: their parameters, and the variance that they give a row."""

import numpy as np

from glmconsult.arrays import Floats
from glmconsult.design.design import Design
from glmconsult.design.rows import Rows


class Grouping:
    def __init__(self, design: Design) -> None:
        self.terms = design.sample.formula.groups
        self.size = len(self.terms)
        self.has_slopes = any(term.slopes for term in self.terms)

    def variance(self, rows: Rows, spreads: Floats) -> Floats:
        """Of a new group's linear predictor at each row: (..., size) to (..., rows), or (..., 1) if alike."""
        return np.square(spreads).sum(axis=-1, keepdims=True)
