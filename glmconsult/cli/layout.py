"""Small pieces of layout that the commands share."""

from collections.abc import Iterator, Sequence

from glmconsult.render.text.screen import GAP, Screen, side_by_side, width_of

WIDEST_PROSE = 100
NARROWEST_TEXT = 36


def prose(screen: Screen, text: str, style: str | None = None) -> list[str]:
    return screen.wrap(text, min(screen.width, WIDEST_PROSE), style)


def definitions(screen: Screen, entries: Sequence[Sequence[str]], width: int = WIDEST_PROSE) -> Iterator[str]:
    """Each entry is a label and its paragraphs, which stand beside it, or under it where room is short."""
    width = min(screen.width, width) - len(GAP)
    left = max((width_of(screen.clean(entry[0])) for entry in entries), default=0)
    stacked = width - left - len(GAP) < NARROWEST_TEXT
    room = width - len(GAP) - (0 if stacked else left)
    for label, *paragraphs in entries:
        name = screen.wrap(label, width, "accent")
        text = [line for paragraph in paragraphs for line in screen.wrap(paragraph, room)]
        lines = [*name, *(GAP + line for line in text)] if stacked else side_by_side([name, text], [left, 0])
        yield from (GAP + line for line in lines)
