"""A curved relation in words: its shape, a few predictions along it, and any peak or low."""

from glmconsult.design.terms import Term
from glmconsult.estimands.curves import Shape, Turn, course, shape
from glmconsult.narrate.grammar import PLAINLY, Manner, clauses
from glmconsult.narrate.wording import Wording
from glmconsult.numerals import listed, when

MOST_SHAPES = 4


def shapes(words: Wording, term: Term, equation: int) -> list[Shape]:
    """A curve's shape; inside a product, one for each of a few values of the other predictor."""
    results = words.results
    name = next(column for column in term.columns if results.steps.can_turn(column))
    others = [column for column in term.columns if column != name]
    if not others:
        return [shape(results, name, equation)]
    values = results.steps.levels_or_ends(others[0])
    is_few = len(others) == 1 and len(values) <= MOST_SHAPES
    return [shape(results, name, equation, {others[0]: value}) for value in values] if is_few else []


def subject_of(words: Wording, equation: int) -> tuple[str, Manner]:
    """What rises and falls with an equation's linear predictor."""
    if words.results.moves_one_way and words.results.has_means:
        return words.mean(), PLAINLY
    return words.compared(equation), words.vocabulary_of(equation).manner


def outline(words: Wording, found: Shape, manner: Manner = PLAINLY) -> str:
    """Such as "rises to a peak at 47 [44, 50], then falls"."""
    name, ways, told = found.column, [0, *found.stretches, 0], []
    # Stretch k runs from turn k − 1 to turn k, and the first and the last to an end of the data.
    for k, (before, way, after) in enumerate(zip(ways, ways[1:], ways[2:], strict=False)):
        if not way:
            continue
        text = manner.verb("rises" if way > 0 else "falls")
        start = _about(words, name, found.turns[k - 1]) if k and not before else ""
        since = when(start, f" after about {start}")
        if after:
            text += f"{since} to a {found.turns[k].kind} at {words.estimated(name, found.turns[k].place)}"
        elif k < len(found.turns):
            end = _about(words, name, found.turns[k])
            text += f" between about {start} and {end}" if start else f" until about {end}"
        else:
            text += since
        told.append(text)
    if not told:
        return f"{manner.verb('shows')} no clear rise or fall"
    return ", then ".join(told) + when(not all(found.stretches), ", with no clear change elsewhere")


def _about(words: Wording, name: str, turn: Turn) -> str:
    return words.cell(name, words.results.steps.near(name, turn.place.estimate or 0))


def predictions(words: Wording, found: Shape, output: int, short: bool = False) -> list[str]:
    means = course(words.results, found, output)
    texts = words.means(list(means.values()), output) if means else []
    return words.tagged(found.column, dict(zip(means, texts, strict=True)), short)


def described(words: Wording, found: Shape, equation: int, output: int | None = None) -> str:
    """A clause on the shape, and the average predictions along it."""
    results, (subject, manner) = words.results, subject_of(words, equation)
    output = results.output_of(equation) if output is None else output
    text = f"as {words.name(found.column)} grows, {subject} {outline(words, found, manner)}"
    if means := listed(predictions(words, found, output)):
        text += f"{': it' if results.moves_one_way else f'; {words.mean(output)}'} is {means}"
    return clauses(words.where(found.given), text)


def gloss(words: Wording, found: list[Shape], equation: int) -> str:
    if len(found) != 1:
        return "how the curve's bends differ"
    if found[0].clear_turns or not words.results.moves_one_way:
        return outline(words, found[0])
    means = predictions(words, found[0], words.results.output_of(equation), short=True)
    return ", ".join(means) or outline(words, found[0])
