"""The model by name: its cell, its equation, and the report's title."""

from glmconsult.models.cells import STRUCTURES, structure_of
from glmconsult.narrate.grammar import capitalised
from glmconsult.narrate.wording import Wording
from glmconsult.numerals import listed, when
from glmconsult.report import CellSummary
from glmconsult.spec import Scale

LONGEST_EQUATION = 8


def cell_summary(words: Wording) -> CellSummary:
    model = words.model
    cell, coding, spec = model.cell, model.coding, model.spec
    factors = [Scale.NOMINAL if f.others[1:] else Scale.DICHOTOMOUS for f in coding.factors.values()]
    structure = structure_of([*factors, *(metric.scale for metric in coding.metrics.values())])
    groups = listed(term.name for term in model.grouping.terms)
    scale = "a count" if cell.scale is Scale.COUNT else cell.scale
    asked = " and ".join(flag for flag, given in (("--pdf", spec.pdf), ("--link", spec.link)) if given)
    chosen = f"{asked} chose" if asked else "so it takes"
    why = (
        f"The predicted column is {scale}{when(spec.trials, ' out of trials')}, "
        f"{when(asked, 'and ')}{chosen} "
        f"the {cell.pdf_in_words} pdf with the {cell.link} link, for {cell.use}. With "
        f"{f'an intercept for each {groups}' if groups else STRUCTURES[structure][0]}, "
    )
    # The classical names promise independent rows, and ANCOVA parallel lines too.
    has_own_slopes = any(coding.factors_of(term) and coding.metric_atoms(term) for term in coding.terms)
    name = cell.name if spec.cluster or spec.weights or has_own_slopes else cell.classical_name(structure)
    if groups:
        name = f"hierarchical {cell.name}"
    if spec.method == "bayes":
        name = f"Bayesian {name if groups else cell.name}"
    return CellSummary(
        predicted=str(cell.scale),
        predictors=structure,
        pdf=cell.pdf,
        link=cell.link,
        name=name,
        equation=cell.equation(words.predicted, _linear_predictor(words)),
        why=f"{why}its usual name is “{name}”.",
        link_unit=words.vocabulary.link_unit,
    )


def _linear_predictor(words: Wording) -> str:
    coding, spec = words.model.coding, words.model.spec
    pieces = ["β0"]
    for number, term in enumerate(coding.terms[1:], 1):
        factors = ",".join(words.name(factor.name) for factor in coding.factors_of(term))
        metrics = [atom.written(words.name(atom.column)) for atom in coding.metric_atoms(term)]
        pieces.append("·".join([f"β{number}[{factors}]" if factors else f"β{number}", *metrics]))
    if len(pieces) > LONGEST_EQUATION + 2:
        pieces = [*pieces[:LONGEST_EQUATION], "…", pieces[-1]]
    pieces += [f"log({spec.exposure})"] if spec.exposure else []
    pieces += [f"u[{term.name}]" for term in words.model.grouping.terms]
    return " + ".join(pieces)


def title(words: Wording, cell: CellSummary) -> str:
    predictors = listed(map(words.name, words.model.coding.variables), limit=4)
    joiner = "on" if words.coding.metrics else "by"
    return f"{capitalised(cell.name)} of {words.predicted}{when(predictors, f' {joiner} {predictors}')}"
