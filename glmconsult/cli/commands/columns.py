"""`glmconsult columns`"""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

from glmconsult.cli.destination import Destination
from glmconsult.cli.options import File, Options, takes
from glmconsult.cli.options.flags import READING
from glmconsult.cli.sources import open_table
from glmconsult.cli.spinner import spinner
from glmconsult.cli.terminal import prose
from glmconsult.numerals import counted
from glmconsult.render.json import to_json
from glmconsult.render.text.screen import GAP, Screen, side_by_side, width_of

if TYPE_CHECKING:
    from glmconsult.data.guessing.overview import ColumnSummary
    from glmconsult.data.table import Table

HEADINGS = ("Column", "Scale", "Missing", "Examples")
NARROWEST_EXAMPLES = 16


def kind_of(column: "ColumnSummary") -> str:
    return "identifier" if column.identifier else column.scale


def _examples(page: Screen, examples: Sequence[str], width: int) -> str:
    """As many as fit whole."""
    shown = [page.clean(example) for example in examples]
    between = "; " if any("," in example for example in shown) else ", "
    while len(shown) > 1 and width_of(between.join(shown)) > width:
        shown.pop()
    return between.join(shown)


def _lines(page: Screen, table: "Table", columns: Sequence["ColumnSummary"]) -> Iterator[str]:
    size = f"{counted(table.row_count, 'row')} and {counted(len(table.names), 'column')}"
    yield from prose(page, f"{table.source}: {size}", "strong")
    for note in table.notes:
        yield from prose(page, note)
    longest = max(width_of(page.clean(name)) for name in (HEADINGS[0], *(each.name for each in columns)))
    widths = [min(longest, page.width // 3), len("dichotomous"), len(HEADINGS[2])]
    room = page.width - sum(widths) - len(GAP) * len(widths)
    beside = room >= NARROWEST_EXAMPLES
    widths += [room] * beside
    yield ""
    yield from side_by_side([[page.paint(text, "quiet")] for text in HEADINGS[: len(widths)]], widths)
    for column in columns:
        examples = _examples(page, column.examples, room if beside else page.width - len(GAP))
        cells = [page.wrap(column.name, widths[0], "accent"), [kind_of(column)], [f"{column.missing:>7,}"]]
        yield from side_by_side([*cells, page.wrap(examples, room)] if beside else cells, widths)
        below = [
            ("" if beside else examples, None),
            (f"because {column.reason}" if column.reason else "", "quiet"),
            (column.problem or "", "warning"),
        ]
        for text, style in below:
            yield from (GAP + line for line in page.wrap(text, page.width - len(GAP), style))


@takes(*READING, "format", "output", formats=("text", "json"))
def columns(source: File, **given: Any) -> None:
    """Show each column's guessed scale and why, its missing cells and some values.

    Examples:
      glmconsult columns sample:recovery
      glmconsult columns sample:houses --format json
    """
    options = Options(given)
    destination = Destination.of(options, [source], ("text", "json"))
    with spinner():
        table = open_table(source, options.reading())
        from glmconsult.data.guessing.overview import overview

        summaries = overview(table)
    if destination.format == "json":
        about = {"schema": 1, "source": table.source, "rows": table.row_count, "notes": table.notes}
        return destination.send(to_json({**about, "columns": summaries}))
    page = destination.screen
    advice = prose(page, "In a fit, --scale COL=SCALE overrules a guess.", "quiet")
    return destination.send("\n".join([*_lines(page, table, summaries), "", *advice]))
