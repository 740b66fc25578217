"""Links for checking a fit and for predicting. statsmodels fits with its own, which `stock` names.

Those clip the mean at 2e-16 and overflow to NaN in the tails, where separated or outlying rows live.
"""

import math
from abc import ABC, abstractmethod
from typing import Any, NamedTuple

import numpy as np
from scipy import special

from glmconsult.arrays import Floats


class Link(ABC):
    limits = (-math.inf, math.inf)  # of the mean

    @property
    def stock(self) -> Any:
        from statsmodels.genmod.families import links

        return getattr(links, type(self).__name__)()

    @abstractmethod
    def apply(self, mean: Any) -> Floats: ...

    @abstractmethod
    def inverse(self, eta: Any) -> Floats: ...

    @abstractmethod
    def slope(self, eta: Floats) -> Any:
        """dμ/dη."""

    def bend(self, eta: Floats) -> Any:
        """The derivative of the slope's logarithm."""
        return 0.0


class Identity(Link):
    def apply(self, mean: Any) -> Floats:
        return mean

    def inverse(self, eta: Any) -> Floats:
        return eta

    def slope(self, eta: Floats) -> float:
        return 1.0


class Log(Link):
    limits = (0.0, math.inf)

    def apply(self, mean: Any) -> Floats:
        return np.log(mean)

    def inverse(self, eta: Any) -> Floats:
        return np.exp(eta)

    def slope(self, eta: Floats) -> Floats:
        return np.exp(eta)

    def bend(self, eta: Floats) -> float:
        return 1.0


class Tails(NamedTuple):
    log_yes: Floats  # log μ
    log_no: Floats  # log(1 − μ)
    pull_yes: Floats  # slope / μ
    pull_no: Floats  # slope / (1 − μ)


class Sigmoid(Link):
    """The inverse is the distribution function of a latent amount."""

    limits = (0.0, 1.0)
    latent_variance: float

    @abstractmethod
    def tails(self, eta: Floats) -> Tails: ...


class Logit(Sigmoid):
    latent_variance = math.pi**2 / 3

    def apply(self, mean: Any) -> Floats:
        return special.logit(mean)

    def inverse(self, eta: Any) -> Floats:
        # Several times as fast as `expit`, and an overflow still gives the right limit.
        return 1 / (1 + np.exp(-eta))

    def slope(self, eta: Floats) -> Floats:
        small = np.exp(-np.abs(eta))
        return small / (1 + small) ** 2

    def bend(self, eta: Floats) -> Floats:
        return -np.tanh(eta / 2)

    def tails(self, eta: Floats) -> Tails:
        shared = np.log1p(np.exp(-np.abs(eta)))
        log_yes, log_no = np.minimum(eta, 0) - shared, -np.maximum(eta, 0) - shared
        return Tails(log_yes, log_no, np.exp(log_no), np.exp(log_yes))


class Probit(Sigmoid):
    latent_variance = 1.0

    def apply(self, mean: Any) -> Floats:
        return special.ndtri(mean)

    def inverse(self, eta: Any) -> Floats:
        return special.ndtr(eta)

    def slope(self, eta: Floats) -> Floats:
        return np.exp(-0.5 * eta**2) / math.sqrt(2 * math.pi)

    def bend(self, eta: Floats) -> Floats:
        return -eta

    def tails(self, eta: Floats) -> Tails:
        thin = special.log_ndtr(-np.abs(eta))
        thick = np.log1p(-np.exp(thin))
        log_yes, log_no = np.where(eta < 0, thin, thick), np.where(eta < 0, thick, thin)
        log_slope = -0.5 * (eta**2 + math.log(2 * math.pi))
        return Tails(log_yes, log_no, np.exp(log_slope - log_yes), np.exp(log_slope - log_no))


class CLogLog(Sigmoid):
    latent_variance = math.pi**2 / 6

    def apply(self, mean: Any) -> Floats:
        return np.log(-np.log1p(-mean))

    def inverse(self, eta: Any) -> Floats:
        return -np.expm1(-self._hazard(eta))

    def slope(self, eta: Floats) -> Floats:
        return np.exp(eta - self._hazard(eta))

    def bend(self, eta: Floats) -> Floats:
        return 1 - self._hazard(eta)

    def tails(self, eta: Floats) -> Tails:
        hazard = self._hazard(eta)
        return Tails(np.log(-np.expm1(-hazard)), -hazard, hazard / np.expm1(hazard), hazard)

    @staticmethod
    def _hazard(eta: Floats) -> Floats:
        return np.exp(np.clip(eta, -700, 300))


class WithinOne(Link):
    """Keeps an interval, such as that of a difference of two shares, between −1 and 1."""

    def apply(self, mean: Any) -> Floats:
        return np.arctanh(mean)

    def inverse(self, eta: Any) -> Floats:
        return np.tanh(eta)

    def slope(self, eta: Floats) -> Floats:
        return 1 / np.cosh(eta) ** 2


IDENTITY, LOG, LOGIT, WITHIN_ONE = Identity(), Log(), Logit(), WithinOne()
# Softmax is the logit of each category against the reference; its pdf joins the categories.
LINKS = {
    "identity": IDENTITY,
    "log": LOG,
    "logit": LOGIT,
    "probit": Probit(),
    "cloglog": CLogLog(),
    "softmax": LOGIT,
}
