"""The formats of a report. A writer is imported only when its format is asked for."""

from dataclasses import dataclass

from glmconsult.errors import UsageError, suggest
from glmconsult.report import Report


@dataclass(frozen=True)
class Format:
    name: str
    extensions: tuple[str, ...]
    description: str
    needs_figures: bool = False
    fits_the_screen: bool = False


FORMATS = {
    entry.name: entry
    for entry in (
        Format("text", (".txt",), "for reading in a terminal", fits_the_screen=True),
        Format("json", (".json",), "every field at full precision, for scripts"),
        Format("csv", (".csv",), "one tidy row an estimate"),
        Format("markdown", (".md", ".markdown"), "for a wiki or a notebook"),
        Format("html", (".html", ".htm"), "one page with plots", needs_figures=True),
    )
}
PLOT_EXTENSIONS = (".png", ".svg", ".pdf")


def render(report: Report, name: str, width: int = 80, color: bool = False, ascii_only: bool = False) -> str:
    """The report as text, in any format that is text."""
    match name:
        case "text":
            from glmconsult.render.text.report import report_text

            return report_text(report, width, color, ascii_only)
        case "json":
            from glmconsult.render.json import to_json

            return to_json(report)
        case "csv":
            from glmconsult.render.csv import report_csv

            return report_csv(report)
        case "markdown":
            from glmconsult.render.markdown import report_markdown

            return report_markdown(report)
        case "html":
            from glmconsult.render.html.report import report_html

            return report_html(report)
    raise UsageError(f"There is no format {name!r}.", suggest(name, FORMATS))


def write(report: Report, name: str, width: int = 80, color: bool = False, ascii_only: bool = False) -> bytes:
    """The report as the content of a file."""
    return render(report, name, width, color, ascii_only).encode(errors="backslashreplace")
