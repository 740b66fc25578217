"""How the numbers were made: the captions of the tables, and a paragraph ready for a paper."""

from collections.abc import Iterator

from glmconsult.design.bases import Bends
from glmconsult.design.stacks import stacks_of
from glmconsult.narrate.grammar import clauses
from glmconsult.narrate.wording import Wording
from glmconsult.numerals import exact, listed, number, when
from glmconsult.report import Report
from glmconsult.version import __version__

ZEROS = {
    "any": "A logistic part modelled whether {y} was above zero, and that distribution only the values above "
    "zero (a hurdle model), both on the same predictors.",
    "never": "A logistic part on the same predictors modelled whether a row was a sure zero "
    "(zero inflation).",
}


def captions(words: Wording, report: Report) -> dict[str, str]:
    model, spec, results = words.model, words.spec, words.results
    mean = f"the probability of each category of {words.y}" if model.pdf.categories else words.mean()
    mean += when(spec.zeros, ", and its two parts")
    by = [name for name in (spec.frequency, spec.weights, spec.trials, spec.exposure) if name]
    rows = (
        "the rows used"
        + when(by, f" (weighted by {listed(by)})")
        + when(words.over_groups, " and all groups")
    )
    has_others = len(results.predictors) > 1
    averaged = when(has_others or words.over_groups, f", averaged over {rows}")
    averaged += when(has_others, " with other predictors as observed")
    is_firth = results.fit.method == "firth"
    brackets = (
        f"{results.inference.describe_intervals()}." if is_firth else f"Brackets hold {words.interval_name}s."
    )
    rope = when(spec.rope, f"The ROPE is ±{exact(spec.rope or 0)} on the link scale, for the step shown.")
    parts = when(spec.zeros, "Neither part alone gives the overall mean.")
    parts += when(
        spec.zeros and model.pdf.is_discrete, " The first part's mean is of a count that could still be zero."
    )
    rough = when(is_firth, " These are Wald intervals, rough under separation.")
    apart = when(
        averaged and not results.is_linear and results.moves_one_way, " Each scale is averaged on its own."
    )
    tukey = when(
        any(pair.p is not None for pair in report.pairwise),
        " Intervals and p allow for all the pairs (Tukey).",
    )
    found = {
        "coefficients": clauses(brackets, words.phrase(words.vocabulary.note), parts, rope, by=" "),
        "thresholds": "A row falls in the higher category when its unseen (latent) value passes the cut "
        "point.",
        "levels": f"With every row set to one level: {mean}{averaged}.{apart}{rough}",
        "effects": f"The difference in {mean} per step or from the reference, averaged over {rows}.{rough}",
        "pairwise": f"Differences in {mean}{averaged}.{tukey}",
        "simple_slopes": f"The slope of {mean} with every row set to one value, averaged over {rows}.",
        "cell_means": f"With every row set to one combination: {mean}, averaged over {rows}.",
        "tests": "Each term is tested after all the others that do not contain it (type II)."
        + when(
            _splines(words),
            " A curved predictor's test covers its whole curve, and the curve's only its bends.",
        ),
    }
    if results.has_means:
        return found
    levels = "Rows were sampled by their outcome, so the cases at each level give no probability."
    return found | {"levels": levels, "pairwise": f"Odds ratios between levels.{tukey}"}


def _splines(words: Wording) -> list[Bends]:
    return [basis for basis in words.coding.bases.values() if isinstance(basis, Bends)]


def _model(words: Wording, report: Report) -> Iterator[str]:
    model, coding, spec, cell = words.model, words.coding, words.spec, report.cell
    subject = words.y if model.pdf.categories else words.mean()
    subject = subject if words.results.has_means else words.phrase(words.vocabulary.compared)
    terms = [term for term in coding.terms[1:] if not (term.has_bends and len(term.atoms) == 1)]
    of = listed(map(words.term_name, terms), limit=30)
    yield (
        f"We modelled {subject} with the {model.cell.pdf_in_words} distribution and the {cell.link} link "
        f"({cell.name}), {f'as a function of {of}' if of else 'with no predictors'}."
    )
    yield from (words.phrase(ZEROS[each.part]) for each in words.results.equations if each.part in ZEROS)
    if spec.focus and words.results.has_others(*spec.focus):
        yield f"The question was about {listed(map(words.name, spec.focus))}; the rest were adjusted for."
    for spline in _splines(words):
        name, transform = spline.atom.column, spline.atom.transform
        knots = listed(number(x) if transform else words.cell(name, x) for x in spline.knots)
        axis = when(transform, f" in its {transform}")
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
        yield f"Each level of {term.name} had its own intercept{slopes}, drawn from a normal distribution."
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
    for name, columns in stacks_of(spec.stack).items():
        yield f"The columns {listed(columns, limit=30)} were stacked into {name}, one row for each."
    yield from (text.format(name) for text, name in roles.items() if name)
    yield when(spec.strata and spec.where, "The rows were analysed as a domain of the whole design.")
    if not words.results.has_means:
        yield "Rows were sampled by their outcome, so only odds ratios are reported."


def paragraph(words: Wording, report: Report) -> str:
    made = report.estimation
    said = [*_model(words, report), *_design(words), report.data.summary, made.summary, *made.priors]
    if made.repairs:
        said += ["The model was checked, and repaired as follows.", *made.repairs]
    if kinds := listed(dict.fromkeys(test.kind for test in report.tests)):
        said.append(f"Terms were assessed by type II {kinds} tests.")
    return clauses(*said, report.methods, f"The analysis used glmconsult {__version__}.", by=" ")
