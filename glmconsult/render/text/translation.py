"""The translation table for a terminal: the two scales side by side, or stacked where they do not fit."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence

from glmconsult.numerals import joined
from glmconsult.render.document.blocks import Entry, Side, Translation
from glmconsult.render.text.screen import GAP, Screen, pad, side_by_side, width_of
from glmconsult.render.text.tables import label_lines, labelled
from glmconsult.report import Estimate

ARROW = "→ "
NARROWEST_LABEL, NARROWEST_SIDE = 6, 18
ENTRIES_MEASURED, CHOICES_MEASURED = 30, 100
WIDEST_PLOT = 41
CLEARANCE = 2
Widths = tuple[int, int, int]  # of the label, the link scale, and the response scale with the evidence


def _number(side: Side, screen: Screen) -> str:
    return screen.clean(joined(side.noun, side.figures))


def _side(side: Side, screen: Screen, width: int, first_width: int) -> list[str]:
    """Its first line may have less room than the rest. Where the noun does not fit, it follows the number."""
    if not side.number:
        noun = screen.wrap(side.noun, first_width)
        return [*noun, *screen.wrap(side.gloss, width if noun else first_width)]
    number, gloss = _number(side, screen), side.gloss
    if width_of(number) > first_width:
        number, gloss = screen.clean(side.figures), joined(side.kind, gloss, by="; ")
    return [screen.paint(number, "accent"), *screen.wrap(gloss, width, "quiet")]


def _label(entry: Entry, screen: Screen, width: int) -> list[str]:
    return label_lines(entry.label, entry.indented, width, screen, "strong")


def _ending_in(lines: Sequence[str], end: str, width: int) -> list[str]:
    """The end closes the first line that has room for it."""
    lines = [*lines, ""]
    place = next(i for i, line in enumerate(lines) if width_of(line + GAP + end) <= width or not line)
    lines[place] = (pad(lines[place], width - len(end)) + end).rstrip()
    return lines if lines[-1] else lines[:-1]


def _ruled(entry: Entry, screen: Screen, width: int) -> list[str]:
    *lines, last = screen.wrap(entry.label, width, "strong")
    return [*lines, f"{last} {screen.rule(width - width_of(last) - 1)}".rstrip()]


def _row(entry: Entry, screen: Screen, widths: Widths) -> list[str]:
    width, (label, link, response) = sum(widths) + 2 * len(GAP), widths
    if entry.link is None:
        return _ruled(entry, screen, width)
    beside = response - len(GAP + entry.evidence) * bool(entry.evidence)

    def lines(on_link: Side, on_response: Side) -> list[str]:
        ending = _ending_in(_side(on_response, screen, response, beside), entry.evidence, response)
        cells = [_side(on_link, screen, link, link), ending]
        return labelled(entry.label, entry.indented, cells, widths, screen, "strong")

    in_columns = lines(entry.link, entry.response)
    if len(in_columns) < 4 or not (entry.link.number and entry.response.number):
        return in_columns
    # Long glosses run across both scales, where that saves two lines.
    glosses = joined(entry.link.gloss, entry.response.gloss, by=f" {ARROW}")
    across = side_by_side([[], screen.wrap(glosses, width - label - len(GAP), "quiet")], widths[:2])
    bare = lines(entry.link._replace(gloss=""), entry.response._replace(gloss=""))
    return [*bare, *across] if len(bare) + len(across) + 1 < len(in_columns) else in_columns


def _heading(table: Translation, screen: Screen, widths: Widths) -> list[str]:
    link, response, evidence = table.headings
    on_response = screen.wrap(response, widths[2] - len(GAP + evidence), "strong")
    columns = [[], screen.wrap(link, widths[1], "strong"), _ending_in(on_response, evidence, widths[2])]
    return side_by_side(columns, widths)


def _widths(table: Translation, screen: Screen) -> Widths | None:
    """The columns that keep every number whole in the fewest lines. None if stacking does better."""
    rows = [(entry, entry.link) for entry in table.entries if entry.link]

    def widest(texts: Iterable[str], least: int = NARROWEST_SIDE) -> int:
        return max(least, *(width_of(screen.clean(text)) for text in texts))

    room, (link_heading, *response_heading) = screen.width - 2 * len(GAP), table.headings
    link = widest(side.figures for _, side in rows)
    response = widest(joined(entry.response.figures, entry.evidence, by=GAP) for entry, _ in rows)
    # No column grows past its longest text, so that the eye need not cross a wide terminal.
    most_label = widest((GAP * entry.indented + entry.label for entry, _ in rows), NARROWEST_LABEL)
    most_link = widest([link_heading, *(side.gloss for _, side in rows)], link)
    numbers = (_number(entry.response, screen) + 2 * GAP + entry.evidence for entry, _ in rows)
    glosses = (
        entry.response.gloss + (GAP + entry.evidence) * (not entry.response.number) for entry, _ in rows
    )
    most_response = widest([GAP.join(response_heading), *numbers, *glosses], response)
    choices = [
        (label, middle, min(room - label - middle, most_response))
        for label in range(min(most_label, room // 3), NARROWEST_LABEL - 1, -1)
        for middle in range(link, min(most_link, room - label - response) + 1)
    ]
    sample = table.entries[:: len(table.entries) // ENTRIES_MEASURED + 1]
    ends = [
        width_of(joined(_number(e.response, screen), e.evidence, by=GAP)) for e in sample if e.response.number
    ]

    def cost(widths: Widths) -> int:
        """Lines, and one more for each noun that leaves its number."""
        lines = len(_heading(table, screen, widths)) + sum(len(_row(e, screen, widths)) for e in sample)
        return lines + sum(end > widths[2] for end in ends)

    costs = {widths: cost(widths) for widths in choices[:: len(choices) // CHOICES_MEASURED + 1]}
    best = min(costs, key=costs.__getitem__, default=None)
    return best if best and costs[best] < len([*_stacked(table._replace(entries=sample), screen)]) else None


def _stacked_side(side: Side, screen: Screen, first: str) -> Iterator[str]:
    room = screen.width - len(first)
    lines = _side(side, screen, room, room)
    if len(lines) == 2 and side.number and width_of(GAP.join(lines)) <= room:
        lines = [GAP.join(lines)]
    return ((" " * len(first) if place else first) + line for place, line in enumerate(lines))


def _stacked(table: Translation, screen: Screen) -> Iterator[str]:
    width, arrow, (link, response, evidence) = screen.width, screen.clean(ARROW), table.headings
    yield from _ending_in(screen.wrap(link, width, "strong"), evidence, width)
    yield from (screen.paint(line, "strong") for line in screen.hanging(arrow, response))
    yield screen.rule(width)
    for entry in table.entries:
        if entry.link is None:
            yield from _ruled(entry, screen, width)
            continue
        yield from _ending_in(_label(entry, screen, width), entry.evidence, width)
        yield from _stacked_side(entry.link, screen, GAP * (1 + entry.indented))
        yield from _stacked_side(entry.response, screen, GAP * (1 + entry.indented) + arrow)


def _positions(estimate: Estimate) -> list[float]:
    """The low end, the estimate and the high end, with "no difference" at 0. An open end is infinite."""
    ends = (estimate.low, estimate.estimate, estimate.high)
    values = [estimate.estimate or 0 if value is None else value for value in ends]
    if estimate.form == "ratio":
        return [math.log(value) if value > 0 else -math.inf for value in values]
    return values


def _plotter(entries: Sequence[Entry], width: int) -> Callable[[Estimate | None], str]:
    """Draws intervals on one axis, for the first form of comparison. Others would not share its units."""
    comparisons = [entry.comparison for entry in entries if entry.comparison]
    drawn = [estimate for estimate in comparisons if estimate.form == comparisons[0].form]
    finite = [0, *(x for estimate in drawn for x in _positions(estimate) if math.isfinite(x))]
    start, span = min(finite), max(finite) - min(finite) or 1

    def column(x: float) -> int:
        return round(min(max((x - start) / span, 0), 1) * (width - 1))

    def plot(estimate: Estimate | None) -> str:
        if estimate is None or estimate.form != drawn[0].form:
            return ""
        # A clear interval never touches the null's mark, however close it comes.
        null, side = column(0) + CLEARANCE, estimate.direction
        ends = (column(x) + CLEARANCE for x in _positions(estimate))
        low, middle, high = (null + side * max(abs(x - null), CLEARANCE) if side else x for x in ends)
        marks = ["─" if low <= x <= high else " " for x in range(width + 2 * CLEARANCE)]
        marks[null] = "│" if side else "┼"
        marks[middle] = "●"
        return "".join(marks)

    return plot


def _in_words(table: Translation, screen: Screen) -> Iterator[str]:
    """Each coefficient's sentences, under its name and a drawing of its interval."""
    size = min(screen.width // 2, WIDEST_PLOT)
    plot = _plotter(table.entries, size - 2 * CLEARANCE)
    for entry in table.entries:
        if entry.link is None:
            yield from screen.wrap(entry.label, screen.prose, "title")
            continue
        bar = screen.clean(plot(entry.comparison))
        yield from _ending_in(_label(entry, screen, screen.prose), bar, screen.prose)
        yield from screen.hanging(GAP, entry.link.meaning)
        yield from screen.hanging(GAP + ARROW * bool(entry.link.meaning), entry.response.meaning)
    if any(entry.comparison for entry in table.entries):
        key = "After → is the response scale: ─●─ draws its interval, and │ no difference."
        yield from screen.wrap(key, screen.prose, "quiet")


def translation_lines(table: Translation, screen: Screen) -> Iterator[str]:
    if table.in_words:
        yield from _in_words(table, screen)
    elif widths := _widths(table, screen):
        yield from _heading(table, screen, widths)
        yield screen.rule(sum(widths) + 2 * len(GAP))
        yield from (line for entry in table.entries for line in _row(entry, screen, widths))
    else:
        yield from _stacked(table, screen)
