"""The model by name: its cell, its equation, how it was fitted, and the report's title."""

from collections.abc import Sequence

from glmconsult.data.expressions.computed import difference_in
from glmconsult.estimands.groups import is_within
from glmconsult.fitting.fit import Fit, Sampled
from glmconsult.inference.base import Inference
from glmconsult.models.cells import STRUCTURES, structure_of
from glmconsult.narrate.grammar import capitalised, clauses
from glmconsult.narrate.labels import WIDE_ROW, group_label
from glmconsult.narrate.wording import Wording
from glmconsult.numerals import joined, listed, when
from glmconsult.report import CellSummary, Check, Estimation
from glmconsult.spec import Scale

LONGEST_EQUATION = 8
ZEROS = {"any": ("hurdle", "P(above zero)"), "never": ("zero-inflated", "P(sure zero)")}


def cell_summary(words: Wording) -> CellSummary:
    cell, coding, spec = words.model.cell, words.coding, words.spec
    factors = [Scale.NOMINAL if f.others[1:] else Scale.DICHOTOMOUS for f in coding.factors.values()]
    structure = structure_of([*factors, *(metric.scale for metric in coding.metrics.values())])
    name, groups = _name(words, structure), when(words.units, "rows in groups")
    scale = ("a count" if cell.scale is Scale.COUNT else cell.scale) + when(spec.trials, " out of trials")
    asked = " and ".join(flag for flag, given in (("--pdf", spec.pdf), ("--link", spec.link)) if given)
    why = (
        f"The predicted column is {scale}, {f'and {asked} chose' if asked else 'so it takes'} the "
        f"{cell.pdf_in_words} pdf with the {cell.link} link, for {cell.use}. With "
        f"{groups or STRUCTURES[structure][0]}, its usual name is “{name}”."
    )
    zeros = [ZEROS[each.part] for each in words.results.equations if each.part in ZEROS]
    second = [f"{chance} = logistic(the same terms, with their own β)" for _, chance in zeros]
    return CellSummary(
        predicted=str(cell.scale),
        predictors=structure,
        pdf=cell.pdf,
        link=cell.link,
        name=joined(*(kind for kind, _ in zeros), name),
        equation=[*cell.equation(words.predicted, _linear_predictor(words)), *second],
        why=why + when(zeros, " A second part, with the logit link, models the zeros."),
        link_unit=words.vocabulary.link_unit,
        lookup=f"{cell.scale} → {cell.pdf_in_words} pdf, {cell.link} link",
        held=_held(words),
    )


def _name(words: Wording, structure: str) -> str:
    cell, coding, spec = words.model.cell, words.coding, words.spec
    if spec.matched:
        return f"conditional {cell.name}"
    kinds = when(spec.method == "bayes", "Bayesian ") + when(words.model.grouping.terms, "hierarchical ")
    # The classical names promise independent rows and straight lines, and ANCOVA parallel ones too.
    has_own_slopes = any(coding.factors_of(term) and coding.metric_atoms(term) for term in coding.terms)
    is_curved = any(map(words.results.steps.can_turn, coding.metrics))
    is_related = words.results.inference.se in ("cluster", "serial")
    if kinds or is_related or spec.weights or spec.zeros or has_own_slopes or is_curved:
        return kinds + cell.name
    sample = words.model.sample
    is_one_mean = words.results.is_linear and words.model.pdf.is_quadratic and coding.width == 1
    is_paired = is_one_mean and difference_in(sample.table, sample.outcome.name)
    return "paired t test" if is_paired else cell.classical_name(structure)


def _held(words: Wording) -> str:
    names = words.results.predictors
    is_inside = names and all(is_within(words.results, name) for name in names)
    inside = "within a set" if words.spec.matched else f"within {words.units[0]}" if is_inside else ""
    has_others = any(words.results.has_others(name, *words.results.steps.moderators(name)) for name in names)
    return clauses(inside, when(has_others, "others equal"))


def _linear_predictor(words: Wording) -> str:
    coding, spec = words.coding, words.spec
    pieces = [f"α[{spec.matched}]" if spec.matched else "β0"]
    for number, term in enumerate(coding.terms[1:], 1):
        factors = ",".join(words.name(factor.name) for factor in coding.factors_of(term))
        metrics = [atom.written(words.name(atom.column)) for atom in coding.metric_atoms(term)]
        pieces.append("·".join([f"β{number}{when(factors, f'[{factors}]')}", *metrics]))
    if len(pieces) > LONGEST_EQUATION + 2:
        pieces = [*pieces[:LONGEST_EQUATION], "…", pieces[-1]]
    pieces += [f"log({spec.exposure})"] if spec.exposure else []
    for group in words.model.grouping.terms:
        pieces += [f"u[{group.name}]", *(f"v[{group.name}]·{slope.name}" for slope in group.slopes)]
    return " + ".join(pieces)


def short_title(words: Wording, cell: CellSummary) -> str:
    return f"{capitalised(cell.name)} of {words.predicted}"


def title(words: Wording, cell: CellSummary) -> str:
    predictors = listed(map(words.name, words.results.predictors), limit=4)
    joint = "on" if words.coding.metrics else "by"
    return short_title(words, cell) + when(predictors, f" {joint} {predictors}")


def estimation(inference: Inference, checks: Sequence[Check]) -> Estimation:
    fit, how = inference.fit, f"{inference.describe_intervals()}."
    if any(group_label(fit.model.sample, name) == WIDE_ROW for name in inference.units):
        how += f" Each cluster is an {WIDE_ROW}."
    return Estimation(
        method=fit.method,
        engine=fit.engine,
        se=inference.se,
        confidence=fit.model.spec.confidence,
        interval=inference.interval,
        summary=f"The model was fitted by {_method(fit)}, using {fit.engine}. {how}",
        repairs=[check.repair for check in checks if check.repair],
        priors=fit.priors if isinstance(fit, Sampled) else (),
    )


def _method(fit: Fit) -> str:
    if isinstance(fit, Sampled):
        return f"sampling its posterior ({len(fit.draws):,} draws by the No-U-Turn sampler)"
    if fit.groups:
        from glmconsult.fitting.mixed.estimate import method_in_words

        return method_in_words(fit)
    plain = "least squares" if fit.model.pdf.is_quadratic else "maximum likelihood"
    if fit.method == "firth":
        return "Firth's penalised likelihood"
    if fit.is_penalised:
        return "penalised likelihood, with a weak log-F(1, 1) prior on each coefficient but the intercept"
    return f"weighted {plain}" if fit.model.spec.weights else plain
