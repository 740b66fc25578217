"""A design joined to its cell, and the layout of its parameters.

The vector holds three blocks: each linear predictor's coefficients, the pdf's shape parameters or thresholds,
and the spreads of the group terms.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from glmconsult.arrays import Bools, Floats
from glmconsult.combinations import refusal
from glmconsult.design.coding import Coding
from glmconsult.design.design import RESCALE, Design, design_of
from glmconsult.design.rows import Rows
from glmconsult.design.sample import Sample
from glmconsult.design.terms import Formula, GroupTerm, Term
from glmconsult.design.variables import Factor
from glmconsult.errors import DataError, UsageError
from glmconsult.models.cells import Cell, look_up
from glmconsult.models.grouping import Grouping
from glmconsult.models.links import LINKS, LOG, Link
from glmconsult.models.pdfs import PDFS
from glmconsult.models.pdfs.base import Output, Pdf
from glmconsult.models.pdfs.binomial import Matched
from glmconsult.models.pdfs.two_part import with_zeros
from glmconsult.numerals import exact
from glmconsult.spec import Scale, Spec


@dataclass(frozen=True, eq=False)
class Model:
    design: Design
    cell: Cell
    pdf: Pdf

    @property
    def sample(self) -> Sample:
        return self.design.sample

    @property
    def spec(self) -> Spec:
        return self.sample.spec

    @property
    def rows(self) -> Rows:
        return self.sample.rows

    @property
    def coding(self) -> Coding:
        return self.design.coding

    @property
    def coefficient_count(self) -> int:
        return self.pdf.equations * self.coding.width

    @cached_property
    def equation_slices(self) -> list[slice]:
        width = self.coding.width
        return [slice(start, start + width) for start in range(0, self.coefficient_count, width)]

    @property
    def shape_slice(self) -> slice:
        return slice(
            self.coefficient_count, self.coefficient_count + self.pdf.thresholds + len(self.pdf.shapes)
        )

    @cached_property
    def grouping(self) -> Grouping:
        return Grouping(self.design)

    @property
    def spread_slice(self) -> slice:
        return slice(self.shape_slice.stop, self.size)

    @property
    def size(self) -> int:
        return self.shape_slice.stop + self.grouping.size

    @property
    def residual_df(self) -> float:
        return self.sample.observations - self.design.fitted.sum() - self.pdf.idle_rows

    @property
    def takes_firth(self) -> bool:
        return self.pdf.takes_firth and not refusal(
            self.spec, "--method firth", *["--group"] * bool(self.design.groups)
        )

    def with_terms(self, terms: Iterable[Term] = (), groups: Sequence[GroupTerm] | None = None) -> "Model":
        """With more terms, or other group terms. The sample keeps the formula as it was asked."""
        every = Formula.of(
            self.sample.formula.predicted, [*self.sample.formula.terms, *self.coding.terms[1:], *terms]
        ).terms
        groups = self.design.groups if groups is None else groups
        return replace(self, design=design_of(self.sample, every, self.pdf.equations, groups))

    def on(self, sample: Sample) -> "Model":
        """The same columns, knots and centres for other values of the predictors."""
        return replace(self, design=replace(self.design, sample=sample))

    def split(self, params: Floats) -> tuple[Floats, Floats]:
        """Coefficients and shape. A stack gives (equations, stack, width) and (shapes, stack, 1)."""
        coefficients = params[..., : self.coefficient_count].reshape(
            *params.shape[:-1], self.pdf.equations, -1
        )
        shape = params[..., self.shape_slice]
        return (
            (coefficients, shape) if params.ndim == 1 else (coefficients.swapaxes(0, 1), shape.T[..., None])
        )

    @property
    def response_link(self) -> Link:
        """From the response scale to the linear predictor. A logged outcome is reported unlogged."""
        return LOG if self.sample.formula.predicted.transform else self.pdf.link

    @property
    def outputs(self) -> Sequence[Output]:
        """What `mean` gives, along its first axis."""
        return [Output(LOG)] if self.sample.formula.predicted.transform else self.pdf.outputs

    def mean(self, eta: Floats, shape: Floats) -> Floats:
        mean = self.pdf.mean(eta, shape)
        return np.exp(mean) if self.sample.formula.predicted.transform else mean

    def over_parameters(self, by_column: np.ndarray, rest: object) -> np.ndarray:
        tail = np.full(self.size - self.coefficient_count, rest)
        return np.concatenate([np.tile(by_column, self.pdf.equations), tail])

    def parameters_of(self, terms: Iterable[Term]) -> Bools:
        """Their coefficients in every equation."""
        return self.over_parameters(self.coding.columns_of(terms), False)

    @cached_property
    def free(self) -> Bools:
        fitted = self.design.fitted.copy()
        fitted[0] = self.pdf.has_intercept
        return self.over_parameters(fitted, True)

    @cached_property
    def blind_spots(self) -> Floats:
        """The changes of the parameters that move no row's prediction."""
        spots = np.kron(np.eye(self.pdf.equations), self.design.blind_spots)
        return np.vstack([spots, np.zeros((self.size - len(spots), spots.shape[1]))])

    @cached_property
    def bounds(self) -> tuple[Floats, Floats]:
        low, high = np.full(self.size, -np.inf), np.full(self.size, np.inf)
        for place, shape in enumerate(self.pdf.shapes, self.coefficient_count):
            low[place], high[place] = shape.bounds
        return low, high

    def start(self, rows: Rows) -> Floats:
        params = np.zeros(self.size)
        params[: self.coefficient_count : self.coding.width], params[self.shape_slice] = self.pdf.start(rows)
        return params


def model_of(sample: Sample) -> Model:
    spec, outcome = sample.spec, sample.outcome
    if refused := refusal(spec, *["--group"] * bool(sample.formula.groups)):
        raise refused
    _check_outcome(sample)
    is_amount = spec.zeros and outcome.scale is Scale.METRIC
    cell = look_up(outcome.scale, spec.pdf or ("gamma" if is_amount else None), spec.link, bool(spec.trials))
    if spec.case_control and not (cell.is_event and cell.link == "logit"):
        raise UsageError(
            f"Cases and controls need logistic regression, but this is a {cell.name} of {outcome.name!r}.",
            "Predict a column with two values, and leave --link out.",
        )
    if sample.formula.predicted.transform and cell.link != "identity":
        raise UsageError(
            f"{sample.formula.predicted.name} cannot be combined with the {cell.link} link.",
            f"Predict {outcome.name} itself, or take its log as a metric column with the identity link.",
        )
    pdf = (Matched if spec.matched else PDFS[cell.scale, cell.pdf])(LINKS[cell.link], sample)
    pdf = with_zeros(pdf, spec.zeros) if spec.zeros else pdf
    if spec.exposure and not pdf.takes_exposure:
        raise UsageError(
            f"--exposure needs a count, but {outcome.name!r} is {outcome.scale}.",
            f"Declare --scale {outcome.name}=count, or leave --exposure out.",
        )
    if sample.formula.groups and pdf.equations > 1 and spec.method != "bayes":
        raise UsageError(
            f"--group is not offered for the {cell.pdf_in_words} pdf with the {cell.link} link by maximum "
            "likelihood.",
            f"Add --method bayes, or use --cluster {sample.formula.groups[0].columns[0]} instead.",
        )
    return Model(
        design_of(pdf.checked(), sample.formula.terms, pdf.equations, sample.formula.groups), cell, pdf
    )


def _check_outcome(sample: Sample) -> None:
    outcome, spec = sample.outcome, sample.spec
    only = repr(outcome.labels[0]) if isinstance(outcome, Factor) else exact(outcome.values[0])
    # A constant count still varies as a share of its trials or as a rate.
    if outcome.is_constant and not ((spec.trials or spec.exposure) and only != "0"):
        where = "every row used" if len(sample.rows) > 1 else "the one row that is left"
        raise DataError(
            f"{outcome.name!r} is {only} in {where}, so there is nothing to predict.",
            "Predict another column, or keep more rows.",
        )
    if not isinstance(outcome, Factor) and not 1e-100 < max(map(abs, outcome.range)) < 1e100:
        raise DataError(f"The values of {outcome.name!r} are too extreme to compute with.", RESCALE)
