"""The model by name: its cell, its equation, and the report's title."""

from glmconsult.models.cells import STRUCTURES, structure_of
from glmconsult.narrate.words import Words
from glmconsult.numerals import listed, when
from glmconsult.report import CellSummary
from glmconsult.spec import Scale

LONGEST_EQUATION = 8


def cell_summary(words: Words) -> CellSummary:
    model = words.model
    cell, coding, spec = model.cell, model.coding, model.spec
    factors = [Scale.NOMINAL if f.others[1:] else Scale.DICHOTOMOUS for f in coding.factors.values()]
    structure = structure_of([*factors, *(metric.scale for metric in coding.metrics.values())])
    predicted = model.sample.formula.predicted.written(words.y)
    scale = "a count" if cell.scale is Scale.COUNT else cell.scale
    asked = " and ".join(flag for flag, given in (("--pdf", spec.pdf), ("--link", spec.link)) if given)
    chosen = f"{asked} chose" if asked else "so it takes"
    why = (
        f"The predicted column is {scale}{when(spec.trials, ' out of trials')}, "
        f"{when(asked, 'and ')}{chosen} "
        f"the {cell.pdf_in_words} pdf with the {cell.link} link, for {cell.use}. With "
        f"{f'an intercept for each {spec.group}' if spec.group else STRUCTURES[structure][0]}, "
    )
    # The classical names promise independent rows, and ANCOVA parallel lines too.
    has_own_slopes = any(coding.factors_of(term) and coding.metric_atoms(term) for term in coding.terms)
    name = cell.name if spec.cluster or spec.weights or has_own_slopes else cell.classical_name(structure)
    if spec.group:
        name = f"hierarchical {cell.name}"
    if spec.method == "bayes":
        name = f"Bayesian {name if spec.group else cell.name}"
    return CellSummary(
        predicted=str(cell.scale),
        predictors=structure,
        pdf=cell.pdf,
        link=cell.link,
        name=name,
        equation=cell.equation(predicted, _linear_predictor(words)),
        why=f"{why}this is known as {_with_article(name)}.",
        link_unit=words.vocabulary.link_unit,
    )


def _with_article(name: str) -> str:
    return name if name.endswith(("regression", "ANOVA", "ANCOVA")) else f"the {name}"


def _linear_predictor(words: Words) -> str:
    coding, spec = words.model.coding, words.model.spec
    pieces = ["β0"]
    for number, term in enumerate(coding.terms[1:], 1):
        factors = ",".join(words.name(factor.name) for factor in coding.factors_of(term))
        metrics = [atom.written(words.name(atom.column)) for atom in coding.metric_atoms(term)]
        pieces.append("·".join([f"β{number}[{factors}]" if factors else f"β{number}", *metrics]))
    if len(pieces) > LONGEST_EQUATION + 2:
        pieces = [*pieces[:LONGEST_EQUATION], "…", pieces[-1]]
    pieces += [f"log({spec.exposure})"] if spec.exposure else []
    pieces += [f"u[{spec.group}]"] if spec.group else []
    return " + ".join(pieces)


def title(words: Words, cell: CellSummary) -> str:
    predictors = listed(map(words.name, words.model.coding.variables), limit=4)
    joiner = "by" if cell.name.endswith(("test", "ANOVA", "model")) else "on"
    predicted = words.model.sample.formula.predicted.written(words.y)
    return f"{cell.name[0].upper()}{cell.name[1:]} of {predicted}" + (
        f" {joiner} {predictors}" if predictors else ""
    )
