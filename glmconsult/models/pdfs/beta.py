from dataclasses import replace
from typing import Any

import numpy as np
from scipy.special import betaln, digamma, polygamma

from glmconsult.arrays import Floats
from glmconsult.design.rows import Rows
from glmconsult.design.sample import Sample
from glmconsult.models.links import Link
from glmconsult.models.pdfs.base import Curvature, Pdf, Shape, Terms
from glmconsult.models.stock import Stock, from_its_own_start
from glmconsult.numerals import counted, exact


class Beta(Pdf):
    checks = ("unequal spread",)
    reports_expected = True

    def __init__(self, link: Link, sample: Sample) -> None:
        super().__init__(link, sample)
        self.shapes = [Shape("phi", "The precision: a row's variance is μ(1 − μ)/(1 + φ).", (2.0, 2.5))]

    def checked(self) -> Sample:
        sample, y = self.sample, self.sample.rows.y
        name, count = sample.formula.predicted.name, sample.observations
        sample.forbid(
            (y < 0) | (y > 1),
            f"A beta pdf needs {name!r} between 0 and 1",
            "Divide a percentage by 100 first, or leave --pdf out.",
        )
        if not (ends := int(((y == 0) | (y == 1)).sum())):
            return sample
        note = (
            f"A beta pdf rules out exactly 0 and 1, which {name} holds in {counted(ends, 'row')}. To keep "
            f"them, every value y was moved to ({exact(count - 1)}·y + 0.5)/{exact(count)}."
        )
        rows = replace(sample.rows, y=((count - 1) * y + 0.5) / count)
        return replace(sample, rows=rows, notes=[*sample.notes, note])

    def stock(self, rows: Rows, exog: Any) -> Stock:
        from statsmodels.othermod.betareg import BetaModel

        return Stock(
            BetaModel(rows.y, exog), from_its_own_start, lacks_derivatives=self.needs_our_derivatives(exog)
        )

    def terms(self, rows: Rows, eta: Floats, shape: Floats) -> Terms:
        phi, mean = np.exp(shape[0]), self.link.inverse(eta[0])
        a, b = phi * mean, phi * self.link.inverse(-eta[0])
        log_y, log_rest, slope = np.log(rows.y), np.log1p(-rows.y), a * b / phi
        by_a, by_b = log_y - digamma(a) + digamma(phi), log_rest - digamma(b) + digamma(phi)
        by_eta, by_phi = slope * (by_a - by_b), a * by_a + b * by_b

        def curvature(expected: bool) -> Curvature:
            of_a, of_b, observed = polygamma(1, a), polygamma(1, b), not expected
            return {
                (0, 0): slope**2 * (of_a + of_b) - observed * by_eta * (1 - 2 * mean),
                (0, 1): slope * (a * of_a - b * of_b) - observed * by_eta,
                (1, 1): a**2 * of_a + b**2 * of_b - phi**2 * polygamma(1, phi) - observed * by_phi,
            }

        return Terms((a - 1) * log_y + (b - 1) * log_rest - betaln(a, b), [by_eta, by_phi], curvature)

    def distribution(self, rows: Rows, eta: Floats, shape: Floats) -> Any:
        from scipy.stats import beta

        return beta(*(np.exp(shape[0]) * self.link.inverse(side) for side in (eta[0], -eta[0])))
