"""A report's further results as tables of rounded numbers."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple, TypeVar

from glmconsult.narrate.grammar import capitalised
from glmconsult.narrate.vocabulary import PART_NAMES
from glmconsult.numerals import counted, joined, number, p_value, when
from glmconsult.render.document.blocks import Cell, Grid, Numeral, Row
from glmconsult.render.document.cells import (
    abridged,
    cases_and_controls,
    count,
    evidence_cell,
    grid,
    grouped,
    level_label,
    numeral,
)
from glmconsult.report import (
    CellMean,
    Effect,
    Estimate,
    GroupEstimate,
    Level,
    Pair,
    Report,
    SimpleEffect,
    SimpleSlope,
)

EXTREME_GROUPS = 3
Record = TypeVar(
    "Record", bound=Level | Effect | Pair | SimpleEffect | SimpleSlope | CellMean | GroupEstimate
)


def simple_effect_heading(report: Report, effect: SimpleEffect) -> str:
    compared = f"{report.label_of(effect.predictor)}: {effect.level} against {effect.against}"
    tested = (f" (interaction {p_value(test.p)})" for test in report.tests if test.term == effect.term)
    return f"{compared}, by {report.label_of(effect.moderator)}{next(tested, '')}"


def _with_one_note(grids: Sequence[Grid]) -> list[Grid]:
    return [*(each._replace(note="") for each in grids[:-1]), *grids[-1:]]


def _part(record: Record) -> str | None:
    return None if isinstance(record, GroupEstimate) else record.part


def _if_any(estimate: Estimate | None) -> Cell:
    return numeral(estimate) if estimate else ""


def _sd(record: Level | CellMean) -> Cell:
    return "" if record.sd is None else Numeral(number(record.sd))


class Tables(NamedTuple):
    report: Report
    most_across: int = 5  # so many of an outcome's categories get a column each; more get rows of their own

    def _estimates(
        self,
        field: str,
        records: Sequence[Record],
        headings: tuple[str, str],
        family: Callable[[Record], str],
        label: Callable[[Record], str],
        before: Mapping[str, Callable[[Record], Cell]] = {},
        after: Mapping[str, Callable[[Record], Cell]] = {},
        value: Callable[[Record], Estimate] = lambda record: record,
    ) -> list[Grid]:
        """A row for each label, under the name of its family. Each part of a two-part model has its table."""
        shown, cuts = abridged(self.report, records, family, label)
        outcomes = list(dict.fromkeys(record.outcome for record in shown))
        across = 1 < len(outcomes) <= self.most_across

        def cells(own: Sequence[Record]) -> list[Cell]:
            found = {each.outcome: value(each) for each in own}
            return [
                *(write(own[0]) for write in before.values()),
                *(numeral(found.get(each, Estimate())) for each in (outcomes if across else found)),
                *(write(own[0]) for write in after.values() if not across),
            ]

        def rows(relatives: Sequence[Record]) -> list[Row]:
            first, labelled = relatives[0], grouped(relatives, label)
            name = joined(family(first), None if across else first.outcome, by=", for ")
            if len(labelled) == 1:
                return [Row(joined(name, label(first), by=": "), cells(relatives))]
            return [Row(name), *(Row(label(own[0]), cells(own), indented=True) for own in labelled)]

        grids = []
        has_parts = any(each.part for each in self.report.coefficients)
        for part in grouped(shown, _part):
            corner = PART_NAMES.get(_part(part[0]) or "", "Overall") if has_parts else headings[0]
            form = value(part[0]).form
            heading = capitalised(self.report.ratio_kind()) if form == "ratio" else headings[1]
            heading += when(form == "points", ", in points")
            families = grouped(part, lambda each: (family(each), across or each.outcome))
            columns = [*before, *(map(str, outcomes) if across else [heading, *after])]
            grids += grid(
                heading if across else corner, columns, [row for each in families for row in rows(each)]
            )
        return _with_one_note(
            [each._replace(note=joined(self.report.captions.get(field), cuts)) for each in grids]
        )

    def _name(self, record: Level | Effect | Pair | SimpleSlope) -> str:
        return self.report.label_of(record.predictor)

    @property
    def _evidence(self) -> Mapping[str, Callable[[Estimate], Cell]]:
        return {self.report.estimation.evidence: evidence_cell}

    def levels(self) -> list[Grid]:
        if self.report.spec.case_control:
            rows = [
                Row(f"{self._name(each)}: {each.level}", cases_and_controls(each))
                for each in self.report.levels
            ]
            return grid("Level", ["Cases", "Controls"], rows)

        def linear(level: Level) -> Cell:
            # Under the identity link it would repeat the mean, and a category or a part has its own.
            own, is_full = level.linear_predictor, self.report.detail == "full"
            is_apart = level.part or (level.outcome is not None and not (is_full and self.report.thresholds))
            return numeral(own) if own and own.estimate != level.estimate and not is_apart else ""

        return self._estimates(
            "levels",
            self.report.levels,
            ("Level", "Response scale"),
            self._name,
            lambda level: level.level,
            {"Rows": lambda level: count(level.rows), "Link scale": linear},
            {"In a typical group": lambda level: _if_any(level.typical)},
        )

    def effects(self) -> list[Grid]:
        references = {variable.name: variable.reference for variable in self.report.variables}
        return self._estimates(
            "effects",
            self.report.effects,
            ("Predictor", "Difference"),
            self._name,
            lambda e: e.per or "" if e.level is None else f"{e.level} against {references[e.predictor]}",
            after={"Risk ratio": lambda effect: _if_any(effect.ratio)},
            value=lambda effect: effect.per_step,
        )

    def pairwise(self) -> list[Grid]:
        return self._estimates(
            "pairwise",
            self.report.pairwise,
            ("Pair", "Difference"),
            self._name,
            lambda pair: f"{pair.level} against {pair.against}",
            after=self._evidence,
        )

    def simple_effects(self) -> list[Grid]:
        return self._estimates(
            "simple_effects",
            self.report.simple_effects,
            ("Within each level", "Difference"),
            lambda effect: simple_effect_heading(self.report, effect),
            lambda effect: effect.at,
            {"n": lambda effect: count(effect.rows)},
            {**self._evidence, capitalised(self.report.ratio_kind()): lambda effect: _if_any(effect.ratio)},
        )

    def simple_slopes(self) -> list[Grid]:
        return self._estimates(
            "simple_slopes",
            self.report.simple_slopes,
            ("Slope", "Difference"),
            lambda slope: f"{self._name(slope)}, {slope.per}, by {self.report.label_of(slope.moderator)}",
            lambda slope: slope.at,
            after=self._evidence,
        )

    def cell_means(self) -> list[Grid]:
        return self._estimates(
            "cell_means",
            self.report.cell_means,
            ("Cell", "Response scale"),
            lambda cell: " × ".join(self.report.label_of(name) for name in cell.predictors),
            lambda cell: " × ".join(cell.levels),
            {"Rows": lambda cell: count(cell.rows)},
            {"Observed SD": _sd},
        )

    def _groups(self, name: str, groups: Sequence[GroupEstimate]) -> list[Grid]:
        if not any(group.estimate for group in groups):
            return []
        shown = sorted(groups, key=lambda group: group.estimate or 0)
        names = list(dict.fromkeys(group.name for group in shown))
        if self.report.detail != "full" and len(names) > 3 * EXTREME_GROUPS:
            extremes = {*names[:EXTREME_GROUPS], *names[-EXTREME_GROUPS:]}
            shown = [each for each in shown if each.name in extremes]
            name += f": the lowest and highest of {counted(len(names), 'group')}"
        rows = {"Rows": lambda group: count(group.rows)}
        return self._estimates(
            "groups", shown, ("Group", "Link scale"), lambda _: name, lambda g: g.name, rows
        )

    def groups(self) -> list[Grid]:
        if not (groups := self.report.groups):
            return []
        others = (
            (f"{self.report.label_of(each.column)}, {each.coefficient}", each.estimates)
            for each in groups.others
        )
        terms = [(self.report.label_of(groups.column), groups.estimates), *others]
        return _with_one_note([each for term in terms for each in self._groups(*term)])

    def effect_sizes(self) -> list[Grid]:
        rows = []
        for own in grouped(self.report.effect_sizes, lambda size: (size.predictor, size.level)):
            name = own[0].predictor
            rows.append(Row(level_label(self.report, name, self.report.label_of(name), own[0].level)))
            rows += (
                Row(each.name + when(each.form == "points", ", in points"), [numeral(each)], True)
                for each in own
            )
        return grid("Measure", ["Estimate"], rows, note=self.report.captions.get("effect_sizes", ""))
