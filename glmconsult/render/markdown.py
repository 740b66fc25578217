"""The report as GitHub-flavoured Markdown."""

import re
from collections.abc import Iterable, Sequence

from glmconsult.render.document.blocks import (
    Block,
    Bullets,
    Command,
    Equation,
    Grid,
    Notice,
    Paragraph,
    Side,
    Translation,
)
from glmconsult.render.document.outline import outline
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


def _table(headings: Sequence[str], rows: Iterable[Iterable[str]]) -> str:
    lines = [map(escaped, headings), ["---"] * len(headings), *rows]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)


def _side(side: Side) -> str:
    numbers = f"{escaped(side.before)} **{escaped(side.number)}** {escaped(side.after)}".strip()
    return f"{numbers}<br>{escaped(side.meaning)}"


def _block(block: Block) -> str:
    match block:
        case Paragraph(text):
            return escaped(text)
        case Bullets(items):
            return "\n".join(f"- {escaped(item)}" for item in items)
        case Equation(lines):
            return _fenced(lines, "text")
        case Command(text):
            return _fenced([text], "sh")
        case Notice(_, text, command):
            notice = f"**{block.label}:** {escaped(text)}"
            return f"{notice}\n\n{_block(Command(command))}" if command else notice
        case Grid(headings, rows):
            return _table(headings, ([escaped(str(cell)) for cell in row] for row in rows))
        case Translation(scales, entries):
            cells = ([escaped(entry.name), _side(entry.link), _side(entry.response)] for entry in entries)
            return _table(["Coefficient", *scales], cells)


def report_markdown(report: Report) -> str:
    parts: list[str] = []
    for section in outline(report, to_hand_on=True):
        parts += [f"{'##' if parts else '#'} {escaped(section.title)}", *map(_block, section.blocks)]
    return "\n\n".join(parts) + "\n"
