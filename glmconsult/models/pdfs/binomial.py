from typing import Any

import numpy as np
from scipy.special import betaln

from glmconsult.arrays import Floats
from glmconsult.design.rows import Rows
from glmconsult.design.sample import Sample
from glmconsult.errors import DataError
from glmconsult.models.links import Link, Logit, Sigmoid
from glmconsult.models.pdfs.base import Curvature, Pdf, Terms, require_counts
from glmconsult.models.stock import Stock


class Bernoulli(Pdf):
    family = "Binomial"
    checks: tuple[str, ...] = ("few events",)
    is_discrete = takes_firth = True
    link: Sigmoid

    def __init__(self, link: Link, sample: Sample) -> None:
        super().__init__(link, sample)
        self.reports_expected = not isinstance(link, Logit)

    def terms(self, rows: Rows, eta: Floats, shape: Floats) -> Terms:
        yes, no, tails = rows.y, rows.trials - rows.y, self.link.tails(eta[0])
        up, down = yes * tails.pull_yes, no * tails.pull_no

        def curvature(expected: bool) -> Curvature:
            if expected or not self.reports_expected:
                return {(0, 0): rows.trials * tails.pull_yes * tails.pull_no}
            bend = self.link.bend(eta[0])
            return {(0, 0): up * (tails.pull_yes - bend) + down * (tails.pull_no + bend)}

        return Terms(yes * tails.log_yes + no * tails.log_no, [up - down], curvature)

    def distribution(self, rows: Rows, eta: Floats, shape: Floats) -> Any:
        from scipy.stats import binom

        return binom(rows.trials, self.link.inverse(eta[0]))

    def weight_slope(self, eta: Floats) -> Floats:
        tails = self.link.tails(eta)
        return 2 * self.link.bend(eta) - tails.pull_yes + tails.pull_no


class Matched(Bernoulli):
    """Cases and controls in sets. `models/conditional.py` takes each set's own intercept out."""

    has_intercept = has_leverage = takes_firth = False

    def stock(self, rows: Rows, exog: Any) -> Stock | None:
        from statsmodels.discrete.conditional_models import ConditionalLogit

        # It loops over the sets in Python, and recurses through each.
        if rows.cluster is None or exog.size > 2000 or np.bincount(rows.cluster).max() > 30:
            return None
        return Stock(ConditionalLogit(rows.y, exog, groups=rows.cluster))


class Binomial(Bernoulli):
    checks = ("overdispersion", "few events")

    def checked(self) -> Sample:
        sample, rows, name = self.sample, self.sample.rows, self.sample.outcome.name
        require_counts(sample)
        sample.forbid(
            rows.y > rows.trials,
            f"{name!r} counts successes and cannot be above the trials in {sample.spec.trials!r}",
            "Fix that row. --trials takes successes and failures together, not the failures alone.",
        )
        if (rows.y == rows.trials).all():
            raise DataError(f"Every trial in {name!r} is a success.", "There is nothing to predict.")
        return sample

    def terms(self, rows: Rows, eta: Floats, shape: Floats) -> Terms:
        terms = super().terms(rows, eta, shape)
        return terms._replace(log_likelihood=terms.log_likelihood + log_orders(rows))


def log_orders(rows: Rows) -> Floats:
    """The log of the binomial coefficient."""
    return -np.log1p(rows.trials) - betaln(rows.y + 1, rows.trials - rows.y + 1)
