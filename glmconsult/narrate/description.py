"""What was fitted to what: the rows and the variables."""

from collections.abc import Iterator

from glmconsult.command import quoted
from glmconsult.design.sample import Sample
from glmconsult.design.variables import Factor, Variable
from glmconsult.models.model import Model
from glmconsult.numerals import counted, exact, listed
from glmconsult.report import Data
from glmconsult.report import Variable as VariableRecord
from glmconsult.spec import Scale

ROLE_MEANINGS = {
    "trials": "holds each row's number of trials",
    "exposure": "is the exposure, so means are rates per unit of it",
    "frequency": "says how many times each row occurs",
    "weights": "holds sampling weights",
    "cluster": "marks clusters of rows that may be related",
}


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
    for role, meaning in ROLE_MEANINGS.items():
        if name := getattr(sample.spec, role):
            count = f" ({sample.clusters.count:,} of them)" if role == "cluster" and sample.clusters else ""
            yield VariableRecord(name=name, role=role, meaning=f"{name} {meaning}{count}.")
    for name, labels in sample.group_labels.items():
        meaning = f"{name} marks groups, each with its own intercept ({len(labels):,} of them)."
        yield VariableRecord(name=name, role="group", meaning=meaning)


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
    return Scale.COUNT if predicted and each.is_whole and 0 <= each.range[0] <= 20 else None
