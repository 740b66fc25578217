"""The registry of report formats. A writer is imported only when its format is asked for."""

from dataclasses import dataclass
from pkgutil import resolve_name

from glmconsult.report import Report


@dataclass(frozen=True)
class Format:
    name: str
    extensions: tuple[str, ...]
    description: str
    writer: str  # "module:function" in this package
    needs_figures: bool = False
    fits_the_screen: bool = False


FORMATS = {
    entry.name: entry
    for entry in (
        Format(
            "text", (".txt",), "for reading in a terminal", "text.report:report_text", fits_the_screen=True
        ),
        Format("json", (".json",), "every field at full precision, for scripts", "json:to_json"),
        Format("csv", (".csv",), "one tidy row an estimate", "csv:report_csv"),
        Format("markdown", (".md", ".markdown"), "for a wiki or a notebook", "markdown:report_markdown"),
        Format(
            "html", (".html", ".htm"), "one page with plots", "html.report:report_html", needs_figures=True
        ),
    )
}
PLOT_EXTENSIONS = (".png", ".svg", ".pdf")


def render(report: Report, name: str, width: int = 80, color: bool = False, ascii_only: bool = False) -> str:
    chosen = FORMATS[name]
    write = resolve_name(f"{__package__}.{chosen.writer}")
    return write(report, width, color, ascii_only) if chosen.fits_the_screen else write(report)
