"""Reports for a terminal or a plain text file."""

from collections.abc import Iterator, Sequence

from glmconsult.render.document import blocks
from glmconsult.render.document.blocks import Block, Grid, Section
from glmconsult.render.document.screen import comparison_outline, opened, screen_sections, what_if_outline
from glmconsult.render.formats import Origin
from glmconsult.render.text.screen import GAP, Screen, pad, width_of
from glmconsult.render.text.tables import grid_lines
from glmconsult.render.text.translation import translation_lines
from glmconsult.report import Comparison, Report, WhatIf

NARROWEST, WIDEST = 30, 160


def _spread(texts: Sequence[str], styles: Sequence[str | None], screen: Screen) -> list[str]:
    """Two texts at the two ends of a line where they fit, and else one under another."""
    styled = zip(texts, styles, strict=True)
    lines = [line for text, style in styled for line in screen.wrap(text, screen.prose, style, GAP)]
    if len(lines) == len(texts) == 2 and width_of(GAP.join(lines)) < screen.prose:
        return [pad(lines[0], screen.prose - width_of(lines[1])) + lines[1]]
    return lines


def _lines(block: Block, screen: Screen) -> Iterator[str]:
    match block:
        case blocks.Paragraph(text, quiet):
            yield from screen.wrap(text, screen.prose, "quiet" if quiet else None)
        case blocks.Bullets(items):
            yield from (line for item in items for line in screen.hanging("• ", item))
        case blocks.Equation(lines):
            yield from _spread(lines, ["accent"] * len(lines), screen)
        case blocks.Command(text):
            yield from screen.command(text, screen.width)
        case blocks.Notice(status, text, command):
            label = f"{block.label}:"
            first, *rest = screen.wrap(f"{label} {text}", screen.prose, hang=GAP)
            yield from (screen.paint(label, status) + first.removeprefix(label), *rest)
            if command:
                yield from (GAP + line for line in screen.command(command, screen.width - 2))
        case blocks.Grid():
            yield from grid_lines(block, screen)
            yield from screen.wrap(block.note, screen.prose, "quiet")
        case blocks.Translation():
            yield from translation_lines(block, screen)


def _text(sections: Sequence[Section], width: int, color: bool, ascii_only: bool) -> str:
    screen = Screen(min(max(width, NARROWEST), WIDEST), color, ascii_only)
    lines = _spread([sections[0].title, sections[0].aside], ["strong", None], screen)
    for place, section in enumerate(section for section in sections if section.blocks):
        lines += [""] * bool(place)
        if place and section.title:
            title = screen.paint(section.title, "strong")
            lines.append(f"{screen.rule(2)} {title} {screen.rule(screen.prose - len(section.title) - 4)}")
        for previous, block in zip([None, *section.blocks], section.blocks, strict=False):
            lines += [""] * (isinstance(previous, Grid) and isinstance(block, Grid))
            lines += _lines(block, screen)
    return "\n".join(lines) + "\n"


def report_text(report: Report, width: int, color: bool, ascii_only: bool, origin: Origin | None) -> str:
    return _text(opened(screen_sections(report), origin), width, color, ascii_only)


def comparison_text(
    comparison: Comparison, width: int = 80, color: bool = False, ascii_only: bool = False
) -> str:
    return _text(comparison_outline(comparison), width, color, ascii_only)


def what_if_text(what_if: WhatIf, width: int = 80, color: bool = False, ascii_only: bool = False) -> str:
    return _text(what_if_outline(what_if), width, color, ascii_only)
