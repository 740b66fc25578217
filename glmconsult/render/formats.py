"""The formats of a report. A writer is imported only when its format is asked for."""

from dataclasses import dataclass
from typing import NamedTuple

from glmconsult.errors import UsageError, suggest
from glmconsult.report import Report


class Format(NamedTuple):
    name: str
    extensions: tuple[str, ...]
    description: str
    needs_figures: bool = False
    fits_the_screen: bool = False
    is_binary: bool = False


@dataclass(frozen=True)
class Origin:
    """Where a report stands in a batch."""

    name: str
    file: str
    index: str  # the page that lists all the reports, from this one's folder


MANUSCRIPT = "a manuscript's tables, figure and paragraphs, for Word"
FORMATS = {
    entry.name: entry
    for entry in (
        Format("text", (".txt",), "for reading in a terminal", fits_the_screen=True),
        Format("json", (".json",), "every field at full precision, for scripts"),
        Format("csv", (".csv",), "one tidy row an estimate"),
        Format("markdown", (".md", ".markdown"), "for a wiki or a notebook"),
        Format("html", (".html", ".htm"), "one page with plots", needs_figures=True),
        Format("docx", (".docx",), MANUSCRIPT, needs_figures=True, is_binary=True),
        Format("latex", (".tex",), "the same, for LaTeX", needs_figures=True),
    )
}
PLOT_EXTENSIONS = (".png", ".svg", ".pdf")


def render(
    report: Report,
    name: str,
    width: int = 80,
    color: bool = False,
    ascii_only: bool = False,
    origin: Origin | None = None,
) -> str:
    """The report as text, in any format that is text."""
    match name:
        case "text":
            from glmconsult.render.text.report import report_text

            return report_text(report, width, color, ascii_only, origin)
        case "json":
            from glmconsult.render.json import to_json

            return to_json(report)
        case "csv":
            from glmconsult.render.csv import report_csv

            return report_csv(report)
        case "markdown":
            from glmconsult.render.markdown import report_markdown

            return report_markdown(report, origin)
        case "html":
            from glmconsult.render.html.pages import report_html

            return report_html(report, origin)
        case "latex":
            from glmconsult.render.latex.document import report_latex

            return report_latex(report, origin)
        case "docx":
            raise UsageError("A Word document is not text.", "Call write(report, 'docx'), which gives bytes.")
    raise UsageError(f"There is no format {name!r}.", suggest(name, FORMATS))


def write(
    report: Report,
    name: str,
    width: int = 80,
    color: bool = False,
    ascii_only: bool = False,
    origin: Origin | None = None,
) -> bytes:
    """The report as the content of a file."""
    if name == "docx":
        from glmconsult.render.word import report_docx

        return report_docx(report, origin)
    return render(report, name, width, color, ascii_only, origin).encode(errors="backslashreplace")
