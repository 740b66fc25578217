"""The report and the plot that the options of `fit` ask for, here or in a batch."""

from pathlib import Path
from typing import TYPE_CHECKING

from glmconsult.cli.options import Options
from glmconsult.report import Report
from glmconsult.spec import Spec

if TYPE_CHECKING:
    from glmconsult.data.table import Table

A_CHECK_WARNS = 3  # the exit status


def report_for(table: "Table", spec: Spec, options: Options, is_screen: bool = False) -> Report:
    """`is_screen` says that only the text report will be read, so that the rest need not be computed."""
    from glmconsult.assembly import report_of

    is_short = spec.detail != "full"
    with_digest = not (is_short and options.format() in ("text", "csv"))
    return report_of(table, spec, options.reading(), with_digest, is_screen and is_short)


def plot_for(report: Report, path: Path, options: Options) -> bytes:
    from glmconsult.render.plots.files import plot_bytes

    return plot_bytes(report, path.suffix, options.one("figure"), options.figure_width)


def warnings_of(report: Report) -> list[str]:
    return list(dict.fromkeys(check.name for check in report.checks if check.status == "warning"))
