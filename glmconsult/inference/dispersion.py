"""How much the rows really scatter, as a multiple of what the model says."""

import numpy as np

from glmconsult.design.blocks import Block
from glmconsult.fitting.fit import Fit


def pearson_dispersion(fit: Fit) -> float:
    def work(block: Block) -> tuple[float]:
        terms = fit.likelihood.terms(block, fit.params)
        squares = np.nan_to_num(terms.scores[0] ** 2 / terms.curvature(True)[0, 0], posinf=0)
        return (squares @ block.rows.weight,)

    model = fit.model
    is_defined = model.pdf.has_leverage and model.residual_df > 0 and not fit.groups
    return fit.likelihood.blocks.total(work)[0] / model.residual_df if is_defined else 1.0
