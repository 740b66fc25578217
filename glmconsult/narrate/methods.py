"""How the numbers were made, in a paragraph ready for a paper."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from glmconsult.design.bases import Bends
from glmconsult.design.stacks import stacks_of
from glmconsult.estimands import effect_sizes as sizes
from glmconsult.estimands.classical import Classical, Name
from glmconsult.narrate.labels import group_of
from glmconsult.narrate.wording import Wording
from glmconsult.numerals import joined, listed, number, when
from glmconsult.report import Report
from glmconsult.version import __version__

ZEROS = {
    "any": "A logistic part modelled whether {y} was above zero, and that distribution only the values above "
    "zero (a hurdle model), both on the same predictors.",
    "never": "A logistic part on the same predictors modelled whether a row was a sure zero "
    "(zero inflation).",
}


def _model(words: Wording, report: Report) -> Iterator[str]:
    model, coding, spec, cell = words.model, words.coding, words.spec, report.cell
    subject = words.y if model.pdf.categories else words.mean()
    subject = subject if words.results.has_means else words.compared()
    terms = [term for term in coding.terms[1:] if not (term.has_bends and len(term.atoms) == 1)]
    of = listed(map(words.term_name, terms), limit=30)
    yield (
        f"We modelled {subject} with the {model.cell.pdf_in_words} distribution and the {cell.link} link "
        f"({cell.name}), {f'as a function of {of}' if of else 'with no predictors'}."
    )
    yield from (words.phrase(ZEROS[each.part]) for each in words.results.equations if each.part in ZEROS)
    if spec.focus and words.results.has_others(*spec.focus):
        yield f"The question was about {listed(map(words.name, spec.focus))}; the rest were adjusted for."
    for spline in (basis for basis in coding.bases.values() if isinstance(basis, Bends)):
        name, transform = spline.atom.column, spline.atom.transform
        knots = listed(number(x) if transform else words.cell(name, x) for x in spline.knots)
        has_other_line = replace(spline.atom, knots=0) not in coding.bases
        axis = when(transform, f" in its {transform}") + when(has_other_line, " added to a straight line")
        at = f"at {knots}{when(transform, ' on that scale')}"
        yield f"The relation with {words.name(name)} was a natural cubic spline{axis}, with knots {at}."
    if model.pdf.thresholds:
        yield f"The order was {' < '.join(model.pdf.categories)}."
    elif model.pdf.categories:
        yield words.phrase("The reference category was {base}.")
    if references := [words.value(name, factor.reference) for name, factor in coding.factors.items()]:
        yield f"The reference level{'s were' if references[1:] else ' was'} {listed(references, limit=30)}."
    for term in model.grouping.terms:
        slopes = when(term.slopes, f" and slope for {listed(map(words.term_name, term.slopes))}")
        each = group_of(words.label(term.name), "level")
        yield f"Each {each} had its own intercept{slopes}, drawn from a normal distribution."
    yield when(words.over_groups, "Predictions were averaged over that distribution.")


def _design(words: Wording) -> Iterator[str]:
    spec = words.spec
    roles = {
        "Successes were counted out of {}.": spec.trials,
        "The log of {} was an offset.": spec.exposure,
        "Rows were repeated by {}.": spec.frequency,
        "Rows carried the sampling weights in {}, as do all averages.": spec.weights,
        "The survey's strata were those of {}.": spec.strata,
        "Its sampling units were those of {}, nested in the strata.": spec.strata and spec.cluster,
        "Cases were compared with controls within each matched set of {}.": spec.matched,
    }
    yield from (text.format(name) for text, name in roles.items() if name)
    yield when(spec.strata and spec.where, "The rows were analysed as a domain of the whole design.")
    cause = "That leaves out each set's own risk" if spec.matched else "Rows were sampled by their outcome"
    yield when(spec.case_control, f"{cause}, so only odds ratios are reported.")


def _extras(words: Wording, report: Report, classical: Sequence[Classical]) -> Iterator[str]:
    """Of the numbers that stand beside the fit's own."""
    names, shares = {each.name for each in report.effect_sizes}, [t for t in report.tests if t.effect_size]
    yield when(report.unadjusted, "Unadjusted estimates came from the same rows, with the predictor alone.")
    yield when(
        sizes.RISK_DIFFERENCE in names and report.unadjusted,
        "Adjusted risks were average predictions with every row set to one level (standardisation).",
    )
    if shares and words.results.inference.se != "model":
        yield "Partial η² came from the sums of squares, and has no interval under these errors."
    yield when(
        {sizes.D, sizes.D_Z, sizes.V} & names or any(test.effect_low is not None for test in shares),
        "Intervals of standardised effect sizes came from noncentral distributions.",
    )
    if any(each.name is Name.TREND for each in classical):
        yield "Trend was tested by the linear contrast over equally spaced levels."


def _stacks(words: Wording) -> Iterator[str]:
    for name, columns in stacks_of(words.spec.stack).items():
        yield f"The columns {listed(columns, limit=30)} were stacked into {name}, one row for each."


def paragraph(words: Wording, report: Report, classical: Sequence[Classical]) -> str:
    made = report.estimation
    said = [
        *_stacks(words),
        *_model(words, report),
        *_design(words),
        report.data.summary,
        made.summary,
        *made.priors,
    ]
    if made.repairs:
        said += ["The model was checked, and repaired as follows.", *made.repairs]
    if kinds := listed(dict.fromkeys(test.kind for test in report.tests)):
        said.append(f"Terms were assessed by type II {kinds} tests.")
    return joined(*said, *_extras(words, report, classical), f"The analysis used glmconsult {__version__}.")
