"""What was fitted to what: the rows, the variables and the cell."""

from collections.abc import Iterator

from glmconsult.command import quoted
from glmconsult.design.request import ROLES
from glmconsult.design.sample import Sample
from glmconsult.design.variables import Factor, Variable
from glmconsult.interpret.words import Words
from glmconsult.models.cells import STRUCTURES, structure_of
from glmconsult.models.model import Model
from glmconsult.numerals import counted, exact, listed
from glmconsult.report import CellSummary, Data
from glmconsult.report import Variable as VariableRecord
from glmconsult.spec import Scale

ROLE_MEANINGS = {
    "trials": "holds each row's number of trials",
    "exposure": "is the exposure, so means are rates per unit of it",
    "frequency": "says how many times each row occurs",
    "weights": "holds sampling weights",
    "cluster": "marks clusters of rows that may be related",
    "group": "marks groups, each with its own intercept",
}
LONGEST_EQUATION = 8


def data_summary(sample: Sample, sha256: str | None) -> Data:
    read, used, spec = sample.table.row_count, len(sample.rows), sample.spec
    text = f"All {counted(read, 'row')}" if used == read > 1 else f"{used:,} of the {counted(read, 'row')}"
    text += f" of {sample.table.source} {'was' if used == 1 else 'were'} used"
    if spec.trials:
        text += f" ({counted(float(sample.rows.weight @ sample.rows.trials), 'trial')})"
    elif spec.frequency:
        text += f" ({counted(sample.observations, 'observation')})"
    causes = [
        f"{d.rows:,} " + (f"with {d.column} {d.reason}" if d.column else d.reason) for d in sample.dropped
    ]
    return Data(
        source=sample.table.source,
        sha256=sha256,
        rows_read=read,
        rows_used=used,
        observations=sample.observations,
        dropped=sample.dropped,
        summary=f"{text}; dropped: {listed(causes, 20)}." if causes else f"{text}.",
        notes=sample.notes,
    )


def variables(model: Model) -> Iterator[VariableRecord]:
    sample = model.sample
    for each in (sample.outcome, *sample.predictors.values()):
        predicted, factor = each is sample.outcome, each if isinstance(each, Factor) else None
        has_reference = factor and not (predicted and model.pdf.thresholds)
        yield VariableRecord(
            name=each.name,
            role="predicted" if predicted else "predictor",
            scale=str(each.scale),
            levels=factor.labels if factor else None,
            reference=factor.labels[factor.reference] if factor and has_reference else None,
            guessed=each.reason is not None,
            meaning=_meaning(model, each, predicted),
        )
    for role in ROLES:
        if name := getattr(sample.spec, role):
            count = f" ({len(sample.group_labels):,} of them)" if role in ("cluster", "group") else ""
            yield VariableRecord(name=name, role=role, meaning=f"{name} {ROLE_MEANINGS[role]}{count}.")


def _meaning(model: Model, each: Variable, predicted: bool) -> str:
    said = [f"{each.name} is {'a count' if each.scale is Scale.COUNT else each.scale}"]
    if each.reason:
        said[0] += f" because {each.reason}"
    else:
        said[0] += ", as declared"
    if isinstance(each, Factor):
        said += _coding(each, predicted)
    elif each.name in model.coding.zeros:
        said.append(f"it is centred at {exact(float(f'{model.coding.zeros[each.name]:.6g}'))}")
    text = f"{'; '.join(said)}."
    is_settled = predicted and (model.spec.trials or model.spec.exposure or model.spec.pdf)
    if each.reason and not is_settled and (other := _next_guess(each, predicted)):
        text += f" If not, try --scale {quoted(f'{each.name}={other}')}."
    return text


def _coding(factor: Factor, predicted: bool) -> Iterator[str]:
    labels, reference = factor.labels, factor.labels[factor.reference]
    if factor.scale is Scale.ORDINAL:
        yield "the order is " + " < ".join(labels if len(labels) < 13 else [*labels[:8], "…", labels[-1]])
    if predicted and factor.scale is Scale.DICHOTOMOUS:
        yield f"the event is {labels[factor.others[0]]}, against {reference}"
    elif not (predicted and factor.scale is Scale.ORDINAL):
        yield f"the reference is {reference}"


def _next_guess(each: Variable, predicted: bool) -> Scale | None:
    """The likeliest other scale that would change the model."""
    if isinstance(each, Factor):
        if each.scale is Scale.DICHOTOMOUS:
            return None
        if all(label.replace(".", "").lstrip("-").isdigit() for label in each.labels):
            return Scale.METRIC
        return (Scale.NOMINAL if each.scale is Scale.ORDINAL else Scale.ORDINAL) if predicted else None
    if predicted and each.scale is Scale.COUNT:
        return Scale.METRIC
    if each.is_whole and each.range[1] - each.range[0] <= 12:
        return Scale.ORDINAL if predicted else Scale.NOMINAL
    return Scale.COUNT if predicted and each.is_whole and each.range[0] >= 0 else None


def cell_summary(words: Words) -> CellSummary:
    model = words.model
    cell, coding, spec = model.cell, model.coding, model.spec
    structure = structure_of(
        [
            (Scale.DICHOTOMOUS if len(each.labels) == 2 else Scale.NOMINAL)
            if isinstance(each, Factor)
            else each.scale
            for each in coding.variables.values()
        ]
    )
    predicted = model.sample.formula.predicted.written(words.y)
    scale = "a count" if cell.scale is Scale.COUNT else cell.scale
    asked = " and ".join(flag for flag, given in (("--pdf", spec.pdf), ("--link", spec.link)) if given)
    chosen = f"{asked} chose" if asked else "so it takes"
    why = (
        f"The predicted column is {scale}{' out of trials' * bool(spec.trials)}, {'and ' * bool(asked)}"
        f"{chosen} the "
        f"{cell.pdf_in_words} pdf with the {cell.link} link, for {cell.use}. With "
        f"{STRUCTURES[structure][0]}, "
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
