"""The report as GitHub-flavoured Markdown."""

import re
from collections.abc import Iterable, Sequence
from urllib.parse import quote

from glmconsult.numerals import joined
from glmconsult.render.document import blocks
from glmconsult.render.document.blocks import Block, Entry, Grid, Side
from glmconsult.render.document.outline import page_outline
from glmconsult.render.formats import Origin
from glmconsult.render.safe import printable
from glmconsult.report import Report

# Only what could start markup is escaped, so that "group[B]" and "p < 0.001" stay legible as source.
MARKUP = re.compile(
    r"""
      [\\`*|~$@{]
    | (?<![^\W_])_ | _(?![^\W_])                # an underscore inside a word is no emphasis
    | <(?!\ ) | &(?=\#?\w+;)                    # tags and entities
    | (?<=\])[(:] | (?<=\[)[\[^] | ^\[          # links, footnotes and task boxes
    | :(?=//|[\w+-]+:) | (?<=www)\.             # bare addresses and :emoji:
    | ^[\#>=] | \#(?=\#*$) | ^[-+](?![0-9])     # headings, quotations and lists
    """,
    re.VERBOSE,
)
NUMBERED_ITEM = re.compile(r"^([0-9]+)([.)])(?= |$)")


def escaped(text: str) -> str:
    return NUMBERED_ITEM.sub(r"\1\\\2", MARKUP.sub(r"\\\g<0>", printable(text).strip()))


def _fenced(lines: Iterable[str], language: str) -> str:
    body = "\n".join(map(printable, lines))
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", body))])
    return f"{fence}{language}\n{body}\n{fence}"


def _table(headings: Sequence[str], rows: Iterable[Sequence[str]], alignments: Sequence[str]) -> str:
    lines = [[*map(escaped, headings)], alignments, *rows]
    return "\n".join(f"| {' | '.join([*cells, *[''] * (len(headings) - len(cells))])} |" for cells in lines)


def _grid(grid: Grid) -> str:
    rows = (
        [
            "&emsp;" * row.indented + (_strong if row.is_major else escaped)(row.label),
            *(escaped(str(cell)) for cell in row.cells),
        ]
        for row in grid.rows
    )
    alignments = ["---", *("--:" if numeric else "---" for numeric in grid.numeric)]
    table = _table([grid.corner, *grid.headings], rows, alignments)
    return joined(_strong(grid.title), table, escaped(grid.note), by="\n\n")


def _strong(text: str) -> str:
    return f"**{escaped(text)}**" if text.strip() else ""


def _side(side: Side) -> str:
    numbers = joined(escaped(side.kind), _strong(side.figures), escaped(side.per))
    return joined(numbers, escaped(side.meaning), by="<br>")


def _entry(entry: Entry) -> list[str]:
    if entry.link is None:
        return [_strong(entry.label)]
    return [escaped(entry.label), _side(entry.link), _side(entry.response), escaped(entry.evidence)]


def _block(block: Block) -> str:
    match block:
        case blocks.Paragraph(text):
            return escaped(text)
        case blocks.Bullets(items):
            return "\n".join(f"- {escaped(item)}" for item in items)
        case blocks.Equation(lines):
            return _fenced(lines, "text")
        case blocks.Command(text):
            return _fenced([text], "sh")
        case blocks.Notice(_, text, command):
            return joined(
                f"**{block.label}:** {escaped(text)}", command and _block(blocks.Command(command)), by="\n\n"
            )
        case blocks.Grid():
            return _grid(block)
        case blocks.Translation(headings, entries):
            return _table(["Coefficient", *headings], map(_entry, entries), ["---"] * 3 + ["--:"])
        case blocks.Picture():
            return ""


def report_markdown(report: Report, origin: Origin | None) -> str:
    parts: list[str] = []
    for section in page_outline(report, origin):
        if written := list(filter(None, map(_block, section.blocks))):
            parts += [f"{'##' if parts else '#'} {escaped(section.title)}", *written]
    if origin:
        parts.append(f"[All analyses]({quote(origin.index)})")
    return "\n\n".join(parts) + "\n"
