"""What comes of one job: its files, and what the index says of it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from glmconsult.cli.batch.jobs import ESTIMATE_COLUMNS, INDEX, Job
from glmconsult.cli.reporting import plot_for, report_for, warnings_of
from glmconsult.numerals import when
from glmconsult.render.csv import csv_lines, tidy_rows
from glmconsult.render.formats import Origin, write
from glmconsult.report import Estimate, Report, Variable

if TYPE_CHECKING:
    from glmconsult.data.table import Table


class FocusEffect(NamedTuple):
    comparison: str
    measure: str
    estimate: Estimate
    p: float | None


@dataclass(frozen=True)
class Result:
    job: Job
    failure: str | None = None
    title: str = ""
    findings: Sequence[str] = ()
    repairs: Sequence[str] = ()
    warnings: Sequence[str] = ()
    effects: Sequence[FocusEffect] = ()
    estimates: str = ""  # lines of CSV
    files: Mapping[Path, bytes] = field(default_factory=dict)


def _comparison(focus: Variable, level: str | None, per: str | None, outcome: str | None) -> str:
    said = f"{focus.name}: {level} against {focus.reference}" if level else f"{focus.name} {per or ''}"
    return said.strip() + when(outcome, f", for {outcome}")


def _effects(report: Report) -> Iterator[FocusEffect]:
    """Of the focus, or else the first predictor. Where no coefficient holds for every row, the average."""
    predictors = [variable for variable in report.variables if variable.role == "predictor"]
    for focus in [each for each in predictors if each.name in report.spec.focus] or predictors[:1]:
        own = [each for each in report.coefficients if each.term == focus.name]
        interacts = any(f":{focus.name}:" in f":{c.term}:" for c in report.coefficients if c not in own)
        averages = [each for each in report.effects if each.predictor == focus.name]
        bends = [each.term for each in report.coefficients if each.is_bend]
        if any(f"({focus.name}{end}" in term for term in bends for end in "),"):
            # No one number describes a curve, and a U has no trend. The test of the whole term stands for it.
            tests = (test.p for test in report.tests if test.term == focus.name)
            yield FocusEffect(focus.name, "a curve; see the report", Estimate(), next(tests, None))
        elif averages and (interacts or not own or report.spec.zeros):
            for each in averages:
                said = _comparison(focus, each.level, each.per, each.outcome)
                yield FocusEffect(said, "average difference", each.per_step, each.p)
        else:
            for c in own:
                scale = c.response_scale
                said = _comparison(focus, c.name.removeprefix(focus.name)[1:-1], scale.per, c.outcome)
                yield FocusEffect(said, scale.kind, scale, c.link_scale.p)


def analyse(job: Job, table: "Table") -> Result:
    options = job.options
    report = report_for(table, options.spec(table.names), options)
    files = {job.report: write(report, options.format(), origin=Origin(job.name, job.source, INDEX))}
    if job.plot:
        files[job.plot] = plot_for(report, job.plot, options)
    rows = ({**row, "analysis": job.report.stem, "file": job.source} for row in tidy_rows(report))
    return Result(
        job,
        title=report.title,
        findings=report.findings,
        repairs=report.estimation.repairs,
        warnings=warnings_of(report),
        effects=[] if job.family is None else list(_effects(report)),
        estimates=csv_lines(ESTIMATE_COLUMNS, rows),
        files=files,
    )
