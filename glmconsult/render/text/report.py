"""Reports for a terminal or a plain text file."""

from collections.abc import Iterator, Sequence

from glmconsult.render.document.blocks import (
    Block,
    Bullets,
    Command,
    Equation,
    Grid,
    Notice,
    Paragraph,
    Section,
    Translation,
)
from glmconsult.render.document.outline import comparison_outline, outline, what_if_outline
from glmconsult.render.text.screen import GAP, Screen
from glmconsult.render.text.tables import grid_lines, translation_lines
from glmconsult.report import Comparison, Report, WhatIf

NARROWEST, WIDEST = 30, 160
WIDEST_PROSE = 120


def _hanging(first: str, lines: Sequence[str]) -> list[str]:
    return [(GAP if place else first) + line for place, line in enumerate(lines)]


def _lines(block: Block, screen: Screen) -> Iterator[str]:
    prose = min(screen.width, WIDEST_PROSE)
    match block:
        case Paragraph(text, quiet):
            yield from screen.wrap(text, prose, "quiet" if quiet else None)
        case Bullets(items):
            for item in items:
                yield from _hanging(screen.clean("• "), screen.wrap(item, prose - 2))
        case Equation(lines):
            for line in lines:
                yield from (GAP + part for part in _hanging("", screen.wrap(line, prose - 4, "accent")))
        case Command(text):
            yield from (GAP + line for line in screen.command(text, screen.width - 2))
        case Notice(status, text, command):
            label = f"{block.label}:"
            first, *rest = screen.wrap(f"{label} {text}", prose - 2)
            yield from _hanging("", [screen.paint(label, status) + first.removeprefix(label), *rest])
            if command:
                yield from (GAP * 2 + line for line in screen.command(command, screen.width - 4))
        case Grid():
            yield from ((GAP + line).rstrip() for line in grid_lines(block, screen, screen.width - 2))
        case Translation():
            yield from translation_lines(block, screen, screen.width)


def _text(sections: Sequence[Section], width: int, color: bool, ascii_only: bool) -> str:
    screen = Screen(min(max(width, NARROWEST), WIDEST), color, ascii_only)
    lines: list[str] = []
    for section in sections:
        if lines:
            title = screen.paint(section.title, "strong")
            lines += ["", f"{screen.rule(2)} {title} {screen.rule(screen.width - len(section.title) - 4)}"]
        else:
            lines += screen.wrap(section.title, screen.width, "strong")
        for previous, block in zip([None, *section.blocks], section.blocks, strict=False):
            under_the_title = section is sections[0] and previous is section.blocks[0]
            if under_the_title or (isinstance(previous, Grid) and isinstance(block, Grid)):
                lines.append("")
            lines += _lines(block, screen)
    return "\n".join(lines) + "\n"


def report_text(report: Report, width: int = 80, color: bool = False, ascii_only: bool = False) -> str:
    return _text(outline(report), width, color, ascii_only)


def comparison_text(
    comparison: Comparison, width: int = 80, color: bool = False, ascii_only: bool = False
) -> str:
    return _text(comparison_outline(comparison), width, color, ascii_only)


def what_if_text(what_if: WhatIf, width: int = 80, color: bool = False, ascii_only: bool = False) -> str:
    return _text(what_if_outline(what_if), width, color, ascii_only)
