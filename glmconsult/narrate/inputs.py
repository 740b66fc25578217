"""What was fitted to what: the rows and the variables."""

from collections.abc import Iterator, Sequence

from glmconsult.command import quoted
from glmconsult.design.sample import Sample
from glmconsult.design.variables import Factor, Variable
from glmconsult.narrate.labels import group_label, groups_of
from glmconsult.narrate.wording import Wording
from glmconsult.numerals import counted, exact, joined, listed, when
from glmconsult.report import Data, Dropped
from glmconsult.report import Variable as VariableRecord
from glmconsult.spec import Scale

ROLE_MEANINGS = {
    "trials": "holds each row's number of trials",
    "exposure": "is the exposure, so means are rates per unit of it",
    "frequency": "says how many times each row occurs",
    "weights": "holds sampling weights",
    "strata": "marks the survey's strata",
    "cluster": "marks clusters of rows that may be related",
    "matched": "marks the matched sets of cases and controls",
}
# How one guessed column reads, and how several do.
GUESSES = {
    Scale.METRIC: ("is an amount", "are amounts"),
    Scale.DICHOTOMOUS: ("has two values", "have two values"),
    Scale.NOMINAL: ("has unordered categories", "have unordered categories"),
    Scale.ORDINAL: ("has ordered categories", "have ordered categories"),
    Scale.COUNT: ("is a count", "are counts"),
}


def data_summary(sample: Sample, sha256: str | None) -> Data:
    read, used, spec = sample.table.row_count, len(sample.rows), sample.spec
    units = when(spec.frequency, counted(sample.observations, "observation"))
    if spec.trials:
        units = counted(float(sample.rows.weight @ sample.rows.trials), "trial")
    text = f"All {counted(read, 'row')}" if used == read > 1 else f"{used:,} of the {counted(read, 'row')}"
    source = when(spec.stack, "the long form of ") + sample.table.source
    text += f" of {source} {'was' if used == 1 else 'were'} used{when(units, f' ({units})')}"
    causes = listed((_cause(each, place) for place, each in enumerate(sample.dropped)), 20)
    filled = listed(f"{gap.sum():,} of {name}" for name, gap in sample.gaps.items())
    imputed = when(filled, f", {counted(sum(gap.sum() for gap in sample.gaps.values()), 'value')} imputed")
    groups = listed(
        f"{len(sample.group_labels[term.name]):,} {groups_of(group_label(sample, term.name))}"
        for term in sample.formula.groups
    )
    brief = (
        when(used < read, f"{used:,} of ")
        + counted(read, "row")
        + when(groups, f" {'from' if spec.stack else 'in'} {groups}")
    )
    return Data(
        source=sample.table.source,
        sha256=sha256,
        rows_read=read,
        rows_used=used,
        observations=sample.observations,
        dropped=sample.dropped,
        summary=f"{text}{when(causes, f'; dropped: {causes}')}."
        + when(filled, f" Missing values were imputed: {filled}."),
        notes=sample.notes,
        brief=brief + when(units, f", {units}") + imputed + when(causes, f" ({_briefly(sample.dropped)})"),
    )


def _cause(dropped: Dropped, place: int) -> str:
    """Each row counts under its first cause, so a later count is of further rows."""
    reason = f"with {dropped.column} {dropped.reason}" if dropped.column else dropped.reason
    in_all = when((dropped.in_all or 0) > dropped.rows, f" ({dropped.in_all or 0:,} in all)")
    return f"{dropped.rows:,}{when(place, ' more')} {reason}{in_all}"


def _briefly(dropped: Sequence[Dropped]) -> str:
    lacking = [each for each in dropped if each.is_missing]
    said = [_cause(each, 0) for each in dropped if not each.is_missing]
    if count := sum(each.rows for each in lacking):
        names = listed((each.column or "" for each in lacking), last="or")
        said.append(
            f"{count:,} {'lacks' if count == 1 else 'lack'} {names if len(names) < 25 else 'a value'}"
        )
    return "; ".join(said)


def variables(words: Wording) -> Iterator[VariableRecord]:
    sample = words.model.sample
    for each in sample.asked.values():
        predicted, factor = each is sample.outcome, each if isinstance(each, Factor) else None
        has_reference = factor and not (predicted and words.model.pdf.thresholds)
        yield VariableRecord(
            name=each.name,
            label=words.label(each.name),
            role="predicted" if predicted else "predictor",
            scale=str(each.scale),
            levels=factor.labels if factor else None,
            reference=factor.labels[factor.reference] if factor and has_reference else None,
            guessed=each.reason is not None,
            meaning=_meaning(words, each),
        )
    for role, meaning in ROLE_MEANINGS.items():
        if name := getattr(sample.spec, role):
            count = f" ({sample.clusters.count:,} of them)" if role == "cluster" and sample.clusters else ""
            yield VariableRecord(
                name=name, label=words.label(name), role=role, meaning=f"{name} {meaning}{count}."
            )
    for name, labels in sample.group_labels.items():
        meaning = f"{name} marks groups, each with its own intercept ({len(labels):,} of them)."
        yield VariableRecord(name=name, label=words.label(name), role="group", meaning=meaning)


def guesses(words: Wording) -> str:
    """The guessed scales in one line, with the way to change the most doubtful."""
    sample = words.model.sample
    guessed = [each for each in sample.asked.values() if each.reason]
    scales = dict.fromkeys(each.scale for each in guessed)
    by_scale = {scale: [words.name(each.name) for each in guessed if each.scale is scale] for scale in scales}
    said = "; ".join(
        f"{listed(names, 4)} {GUESSES[scale][len(names) > 1]}" for scale, names in by_scale.items()
    )
    hint = next(filter(None, (_hint(words, each) for each in guessed)), "")
    change = when(hint, f"To change one: {hint if len(hint) < 45 else '--scale'}.")
    return joined(when(said, f"Guessed: {said}."), change)


def _meaning(words: Wording, each: Variable) -> str:
    label = words.model.sample.table.label(each.name)
    scale = "a count" if each.scale is Scale.COUNT else each.scale
    why = f" because {each.reason}" if each.reason else ", as declared"
    said = [f"{each.name}{when(label, f' (“{label}”)')} is {scale}{why}"]
    if isinstance(each, Factor):
        said += _coding(each, each is words.model.sample.outcome)
    elif each.name in words.coding.zeros:
        said.append(f"it is centred at {exact(float(f'{words.coding.zeros[each.name]:.6g}'))}")
    return f"{'; '.join(said)}.{when(hint := _hint(words, each), f' If not, try {hint}.')}"


def _hint(words: Wording, each: Variable) -> str:
    spec, predicted = words.spec, each is words.model.sample.outcome
    is_settled = not each.reason or (predicted and (spec.trials or spec.exposure or spec.pdf or spec.zeros))
    other = None if is_settled else _next_guess(each, predicted)
    return when(other, f"--scale {quoted(f'{each.name}={other}')}")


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
