"""Options that the table itself calls for: counts of rows, trials, and sampling by the outcome."""

import math
import re
from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np

from glmconsult.arrays import Floats, Ints
from glmconsult.combinations import refusal
from glmconsult.data.derived import with_columns
from glmconsult.data.expressions.where import parse_where
from glmconsult.data.guessing.censoring import censoring_column
from glmconsult.data.guessing.names import phrase_of
from glmconsult.data.guessing.scale import guess_scale
from glmconsult.data.stops import stop
from glmconsult.data.table import Table
from glmconsult.data.values.cells import Cells
from glmconsult.design.terms import Formula
from glmconsult.errors import WayOut
from glmconsult.names import loosely
from glmconsult.shells import quoted
from glmconsult.spec import Scale, Spec

FREQUENCIES = re.compile(r"(?:cell )?(?:counts?|freq|frequency|frequencies)")
SIZES = re.compile(
    r"(?:(?:n|num|number|no|total|unique)(?: of)? ?)?(?:n|total|trials|tries|attempts|tested|treated|sampled?"
    r"|sample size|enrolled|randomi[sz]ed|examined|exposed|at risk|sown|sent|invited|visitors|users|sessions"
    r"|impressions|recipients|people|persons|patients|subjects|participants|respondents|students|number)"
)
PERCENT = re.compile(r"\b(?:pct|perc|percent|percentage)\b")
LITERALLY = "--literal turns this off."
ONE_CASE = WayOut("each row should count once", ["--literal"])
Implied = tuple[Spec, str]  # with the note that tells of it


def with_implied_options(
    table: Table, spec: Spec, formulas: Sequence[Formula], used: Collection[str]
) -> tuple[Table, Spec]:
    """`used` are the columns that the request names. A note of the table tells of each change."""
    formula = Formula.of(formulas[0].predicted, (term for each in formulas for term in each.terms))
    if not table.reading.literal:
        table = _with_successes(table, spec, formula.predicted.column)
        for rule in (_stored_weight, _frequencies, _trials, _case_control, _censoring):
            if implied := rule(table, spec, formula, used):
                spec, note = implied
                table = with_columns(table, {}, notes=[note])
    return table, spec


def _counts_in(table: Table, name: str) -> Floats | None:
    column = table.column(name)
    if (
        column.kind != "numbers"
        or column.strays
        or np.any(column.values < 0)
        or np.any(column.values % 1 > 0)
    ):
        return None
    return column.values


def _codes(table: Table, names: Collection[str]) -> Ints:
    table.load(names)
    return np.array([table.column(name).written.codes for name in names], int).reshape(-1, table.row_count)


def _has_a_row_a_cell(codes: Ints) -> bool:
    return np.unique(codes, axis=1).shape[1] == codes.shape[1]


def filled_share(table: Table, counts: str) -> float:
    """If the other columns cross to give each row a cell of its own, the share of cells with a row."""
    codes = _codes(table, [name for name in table.names if name != counts])
    sizes = [len(np.unique(column)) for column in codes]
    names_rows = len(sizes) > 1 and max(sizes) == table.row_count  # an identifier, or a measured amount
    return table.row_count / math.prod(sizes) if sizes and _has_a_row_a_cell(codes) and not names_rows else 0


def _stored_weight(table: Table, spec: Spec, formula: Formula, used: Collection[str]) -> Implied | None:
    if not (name := table.stored_weight) or name in used or spec.frequency or spec.weights:
        return None
    saved = f"The file is saved as weighted by {name!r}"
    are_counts = _counts_in(table, name) is not None
    if are_counts and table.is_small and filled_share(table, name):
        return replace(spec, frequency=name), f"{saved}, so each row stands for that many. {LITERALLY}"
    ways = [WayOut("it holds a survey's sampling weights", ["--weights", name])]
    ways += [WayOut("each row stands for that many identical rows", ["--frequency", name])] * are_counts
    raise stop(f"{saved}, and the kind of weight matters.", [*ways, ONE_CASE])


def _frequencies(table: Table, spec: Spec, formula: Formula, used: Collection[str]) -> Implied | None:
    """A cross-table in long form, whose rows are cells and not cases."""
    if spec.frequency or spec.weights or spec.trials or spec.exposure or not table.is_small:
        return None
    for name in (name for name in table.names if name not in used):
        is_plain = bool(FREQUENCIES.fullmatch(phrase_of(name)))
        if not (is_plain or SIZES.fullmatch(phrase_of(name))) or (counts := _counts_in(table, name)) is None:
            continue
        filled = filled_share(table, name) if np.nanmax(counts) > 1 else 0
        if filled >= 0.5 and (is_plain or table.column(formula.predicted.column).kind == "words"):
            note = (
                f"The table has a row for each combination, so {name!r} was taken to count the cases in it."
            )
            return replace(spec, frequency=name), f"{note} {LITERALLY}"
        if filled >= 0.01 and is_plain:
            ways = [WayOut("it counts the cases in each row", ["--frequency", name]), ONE_CASE]
            raise stop(f"Each row is another combination of the columns beside {name!r}.", ways)
    return None


def _trials(table: Table, spec: Spec, formula: Formula, used: Collection[str]) -> Implied | None:
    """One row of totals for each group, such as conversions beside visitors."""
    predicted = formula.predicted.column
    is_settled = spec.trials or spec.exposure or spec.frequency or spec.weights or spec.pdf or spec.link
    if (
        is_settled
        or spec.zeros
        or spec.as_asked
        or predicted in spec.scales
        or not formula.predicted.is_plain
    ):
        return None
    sizes = [name for name in table.names if name not in used and SIZES.fullmatch(phrase_of(name))]
    if not sizes or not table.is_small or guess_scale(table.column(predicted)).scale is not Scale.COUNT:
        return None
    are_groups = all(guess_scale(table.column(name)).scale.has_levels for name in formula.predictors)
    if not are_groups or not _has_a_row_a_cell(_codes(table, formula.predictors)):
        return None
    events = table.column(predicted).values
    sizes = [
        name for name in sizes if (size := _counts_in(table, name)) is not None and np.all(size >= events)
    ]
    if len(sizes) > 1:
        ways = [WayOut(f"it is out of {name!r}", ["--trials", name]) for name in sizes]
        ways.append(WayOut("the counts themselves should be compared", ["--literal"]))
        raise stop(f"{predicted!r} holds a total for each group, and the groups' sizes matter.", ways)
    for name in sizes:
        note = (
            f"Each row is a group's total, so {predicted!r} was taken as out of {name!r} (--trials {name})."
        )
        return replace(spec, trials=name), f"{note} {LITERALLY}"
    return None


def _case_control(table: Table, spec: Spec, formula: Formula, used: Collection[str]) -> Implied | None:
    """Sampling weights undo the sampling by outcome, and only odds ratios survive it."""
    if spec.case_control or spec.as_asked or spec.matched or spec.weights or spec.link not in (None, "logit"):
        return None
    if refusal(spec, "--case-control"):
        return None
    column = table.column(formula.predicted.column)
    if column.kind != "words" and not column.cells.order:
        return None
    if {loosely(label).removesuffix("s") for label in column.levels().labels} != {"case", "control"}:
        return None
    note = "Cases and controls are taken to be sampled as such, so no probability is given."
    return replace(spec, case_control=True), f"{note} --as-asked turns this off."


def _censoring(table: Table, spec: Spec, formula: Formula, used: Collection[str]) -> Implied | None:
    """No cell allows for censored times. Whoever names the column that marks them gets only a warning."""
    times = formula.predicted.column
    if spec.as_asked or not (name := censoring_column(table, times)):
        return None
    if (
        name in used
        or any(name in parse_where(text, table).columns for text in spec.where)
        or guess_scale(table.column(times)).scale.has_levels
    ):
        return None
    ways = [WayOut("every time should count as complete", ["--literal"])]
    raise stop(censored(times, name), ways, as_rates(times))


def censored(times: str, marks: str) -> str:
    return f"{marks} suggests that for some rows, {times} is only how long they were followed (censoring)."


def as_rates(times: str) -> str:
    return (
        f"To compare rates, give --exposure {quoted(times)} and predict a column that is 1 for the event and "
        "else 0. Hazards that change over time need a survival model."
    )


def _with_successes(table: Table, spec: Spec, name: str) -> Table:
    """Shares of the trials as counts, if each is a whole count's share but for rounding."""
    column = table.column(name)
    if not spec.trials or column.kind != "numbers" or column.strays:
        return table
    values, trials = column.values, table.column(spec.trials).values
    is_percent = (
        "%" in name or PERCENT.search(phrase_of(name)) or any("%" in text for text in column.examples(3))
    )
    whole = 100 if is_percent and np.nanmax(values) > 1 else 1
    if np.nanmax(values) > whole or np.nanmin(values) < 0 or not (whole > 1 or np.any(values % 1 > 0)):
        return table
    digits = next((d for d in range(6) if np.allclose(values, values.round(d), 0, 1e-9, equal_nan=True)), 6)
    successes = np.rint(exact := values / whole * trials)
    if np.any(np.abs(successes - exact) > trials / whole * 0.5 * 10.0**-digits + 1e-9):
        return table
    kind = "percentages" if whole > 1 else "proportions"
    note = f"{name!r} holds {kind} of {spec.trials!r}, which were turned into counts. {LITERALLY}"
    return with_columns(table, {name: Cells.of_numbers(successes, notes=[*column.numbers().notes, note])})
