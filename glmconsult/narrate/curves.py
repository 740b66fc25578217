"""A curved relation in words: its shape, a few predictions along it, and any peak or low."""

from collections.abc import Iterator

from glmconsult.design.terms import Term
from glmconsult.estimands.curves import Shape, Turn, course, shape
from glmconsult.inference.uncertain import numbers_of
from glmconsult.narrate.grammar import PLAINLY, Reading, clauses, sentence
from glmconsult.narrate.wording import Wording
from glmconsult.numerals import listed, when
from glmconsult.report import Landmark

MOST_SHAPES = 4


def shapes(words: Wording, term: Term, equation: int) -> list[Shape]:
    """A curve's shape; inside a product, one for each of a few values of the other predictor."""
    results = words.results
    name = next(column for column in term.columns if results.steps.can_turn(column))
    others = [column for column in term.columns if column != name]
    if not others:
        return [shape(results, name, equation)]
    factor = words.coding.factors.get(others[0])
    values = range(len(factor.labels)) if factor else results.steps.quantiles(others[0], 0.1, 0.9)
    is_few = len(others) == 1 and len(values) <= MOST_SHAPES
    return [shape(results, name, equation, {others[0]: value}) for value in values] if is_few else []


def _subject(words: Wording, equation: int) -> tuple[str, Reading]:
    """What rises and falls with an equation's linear predictor."""
    if words.results.moves_one_way and words.results.has_means:
        return words.mean(), PLAINLY
    vocabulary = words.vocabulary_of(equation)
    return words.phrase(vocabulary.compared, words.results.output_of(equation)), vocabulary.reading


def _kind(turn: Turn) -> str:
    return "peak" if turn.is_peak else "low"


def outline(words: Wording, found: Shape, reading: Reading = PLAINLY) -> str:
    """Such as "rises to a peak at 47 [44, 50], then falls"."""
    name, ways, told = found.column, [0, *found.stretches, 0], []
    # Stretch k runs from turn k − 1 to turn k, and the first and the last to an end of the data.
    for k, (before, way, after) in enumerate(zip(ways, ways[1:], ways[2:], strict=False)):
        if not way:
            continue
        text = reading.verb("rises" if way > 0 else "falls")
        start = _about(words, name, found.turns[k - 1]) if k and not before else ""
        if after:
            turn = found.turns[k]
            text += (
                when(start, f" after about {start}")
                + f" to a {_kind(turn)} at {words.estimated(name, turn.place)}"
            )
        elif k < len(found.turns):
            end = _about(words, name, found.turns[k])
            text += f" between about {start} and {end}" if start else f" until about {end}"
        else:
            text += when(start, f" after about {start}")
        told.append(text)
    if not told:
        return f"{reading.verb('shows')} no clear rise or fall"
    return ", then ".join(told) + when(not all(found.stretches), ", with no clear change elsewhere")


def _about(words: Wording, name: str, turn: Turn) -> str:
    return words.cell(name, words.results.steps.near(name, turn.place.estimate or 0))


def predictions(words: Wording, found: Shape, output: int, short: bool = False) -> list[str]:
    means = course(words.results, found, output)
    texts = words.means(list(means.values()), output) if means else []
    return words.tagged(found.column, dict(zip(means, texts, strict=True)), short)


def described(words: Wording, found: Shape, equation: int, output: int | None = None) -> str:
    """A clause on the shape, and the average predictions along it."""
    results, (subject, reading) = words.results, _subject(words, equation)
    output = results.output_of(equation) if output is None else output
    text = f"as {words.name(found.column)} grows, {subject} {outline(words, found, reading)}"
    if means := listed(predictions(words, found, output)):
        text += f"{': it' if results.moves_one_way else f'; {words.mean(output)}'} is {means}"
    return clauses(when(found.given, f"where {words.setting(found.given)}"), text)


def gloss(words: Wording, found: list[Shape], equation: int) -> str:
    if len(found) != 1:
        return "how the curve's bends differ"
    if found[0].clear_turns or not words.results.moves_one_way:
        return outline(words, found[0])
    means = predictions(words, found[0], words.results.output_of(equation), short=True)
    return ", ".join(means) or outline(words, found[0])


def turns(words: Wording) -> Iterator[Landmark]:
    """Every clear peak and low. The findings and the translation table already tell of them."""
    results = words.results
    for name in filter(results.steps.can_turn, words.coding.metrics):
        widest = max(words.coding.terms_with(name), key=lambda term: len(term.columns))
        for equation in range(len(results.equations)):
            subject, reading = _subject(words, equation)
            for found in shapes(words, widest, equation):
                for turn in found.clear_turns if found.column == name else ():
                    text = (
                        f"{subject} {reading.verb('comes')} to a {_kind(turn)} at "
                        f"{words.place(name, turn.place)}"
                    )
                    yield Landmark(
                        **numbers_of(turn.place),
                        kind="peak" if turn.is_peak else "low",
                        predictor=name,
                        inside_data=True,
                        headline=False,
                        meaning=sentence(when(found.given, f"where {words.setting(found.given)}"), text),
                    )
