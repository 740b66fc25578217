"""Every estimate of a report as one tidy row, at full precision."""

import csv
import io
from collections.abc import Iterable, Iterator, Mapping, Sequence

from glmconsult.render.json import plain
from glmconsult.render.safe import spreadsheet_text
from glmconsult.report import Coefficient, Estimate, Report

COLUMNS = (
    "section", "name", "level", "against", "at", "outcome", "scale", "kind", "step",
    "estimate", "se", "low", "high", "p", "probability_of_direction", "confidence", "status", "meaning",
)  # fmt: skip
Row = Mapping[str, object]


def _row(section: str, name: str | None, scale: str | None, record: Estimate, **given: object) -> Row:
    """The record's fields that are named like a column, and what is given beside them."""
    own = {column: getattr(record, column, None) for column in COLUMNS}
    own["outcome"] = own["outcome"] or getattr(record, "part", None)
    return {**own, "section": section, "name": name, "scale": scale, **given}


def _coefficients(report: Report, section: str, records: Sequence[Coefficient]) -> Iterator[Row]:
    for c in records:
        shared: Row = {"outcome": c.outcome or c.part, "status": c.status}
        unit = c.link_scale.unit or report.cell.link_unit
        yield _row(section, c.name, "link", c.link_scale, kind=unit, step=1, **shared)
        yield _row(section, c.name, "response", c.response_scale, **shared)


def _simple_effects(report: Report) -> Iterator[Row]:
    for effect in report.simple_effects:
        at, outcome = f"{effect.moderator}={effect.at}", effect.outcome or effect.part
        shared: Row = {"level": effect.level, "against": effect.against, "at": at, "outcome": outcome}
        for record in (effect, effect.ratio) if effect.ratio else (effect,):
            kind = report.ratio_kind(effect.part) if record.form == "ratio" else "difference"
            yield _row("simple_effects", effect.predictor, "response", record, kind=kind, **shared)


def _rows(report: Report) -> Iterator[Row]:
    yield from _coefficients(report, "coefficients", report.coefficients)
    yield from (_row("thresholds", cut.name, "link", cut) for cut in report.thresholds)
    yield from (_row("parameters", parameter.name, None, parameter) for parameter in report.parameters)
    if groups := report.groups:
        yield from (_row("groups", groups.column, "link", g, level=g.name) for g in groups.estimates)
        for other in groups.others:
            for each in other.estimates:
                yield _row("groups", other.column, "link", each, level=each.name, kind=other.coefficient)
    yield from (_row("levels", level.predictor, "response", level) for level in report.levels)
    for e in report.effects:
        shared = {"level": e.level, "outcome": e.outcome or e.part, "step": e.step}
        kind = "slope" if e.level is None else "difference"
        yield _row("effects", e.predictor, "response", e.per_step, kind=kind, meaning=e.meaning, **shared)
        if e.ratio:
            yield _row("effects", e.predictor, "response", e.ratio, kind="risk ratio", **shared)
    yield from (_row("pairwise", pair.predictor, "response", pair) for pair in report.pairwise)
    for slope in report.simple_slopes:
        yield _row("simple_slopes", slope.predictor, "response", slope, at=f"{slope.moderator}={slope.at}")
    for cell in report.cell_means:
        yield _row("cell_means", ":".join(cell.predictors), "response", cell, level=":".join(cell.levels))
    yield from (_row("landmarks", mark.predictor, None, mark) for mark in report.landmarks)
    yield from _coefficients(report, "unadjusted", report.unadjusted)
    yield from _simple_effects(report)
    for size in report.effect_sizes:
        yield _row("effect_sizes", size.predictor, None, size, kind=size.name)


def tidy_rows(report: Report) -> list[Row]:
    return [{**row, "confidence": report.estimation.confidence} for row in _rows(report)]


def _cell(value: object) -> object:
    return spreadsheet_text(value) if isinstance(value, str) else plain(value)


def csv_lines(columns: Sequence[str], rows: Iterable[Row]) -> str:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerows([_cell(row[column]) for column in columns] for row in rows)
    return text.getvalue()


def report_csv(report: Report) -> str:
    return ",".join(COLUMNS) + "\n" + csv_lines(COLUMNS, tidy_rows(report))
