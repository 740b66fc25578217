"""One file for each pdf. `base.Pdf` says what a new one must supply."""

from glmconsult.models.pdfs.base import Pdf
from glmconsult.models.pdfs.beta import Beta
from glmconsult.models.pdfs.binomial import Bernoulli, Binomial
from glmconsult.models.pdfs.gamma import Gamma
from glmconsult.models.pdfs.negative_binomial import NegativeBinomial
from glmconsult.models.pdfs.normal import Normal
from glmconsult.models.pdfs.ordinal import Ordinal
from glmconsult.models.pdfs.poisson import Poisson
from glmconsult.models.pdfs.softmax import Softmax
from glmconsult.models.pdfs.student_t import StudentT
from glmconsult.spec import Scale

PDFS: dict[tuple[Scale, str], type[Pdf]] = {
    (Scale.METRIC, "normal"): Normal,
    (Scale.METRIC, "student-t"): StudentT,
    (Scale.METRIC, "gamma"): Gamma,
    (Scale.METRIC, "beta"): Beta,
    (Scale.DICHOTOMOUS, "bernoulli"): Bernoulli,
    (Scale.NOMINAL, "categorical"): Softmax,
    (Scale.ORDINAL, "categorical"): Ordinal,
    (Scale.COUNT, "poisson"): Poisson,
    (Scale.COUNT, "negative-binomial"): NegativeBinomial,
    (Scale.COUNT, "binomial"): Binomial,
}
