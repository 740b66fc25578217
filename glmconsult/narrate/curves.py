"""A curved relation in words: its shape, a few predictions along it, and any peak or low."""

from collections.abc import Sequence

from glmconsult.design.terms import Term
from glmconsult.estimands.curves import Shape, Turn, average_shapes, course, shape
from glmconsult.estimands.gaps import few_valued
from glmconsult.narrate.grammar import PLAINLY, Manner, capitalised, clauses
from glmconsult.narrate.wording import Wording
from glmconsult.numerals import joined, listed, when


def shapes(words: Wording, term: Term, equation: int) -> list[Shape]:
    """A term's curve; inside a product, one for each of a few values of the other predictor."""
    results = words.results
    name = next(filter(results.steps.can_turn, term.columns))
    if not term.columns[1:]:
        return [shape(results, name, equation, {})]
    other = few_valued(results, term, name)
    values = results.steps.levels_or_ends(other) if other else ()
    return [shape(results, name, equation, {other: x}) for x in values]


def subject_of(words: Wording, found: Shape) -> tuple[str, Manner]:
    """What rises and falls."""
    if found.equation is None:
        return words.mean(found.output), PLAINLY
    return words.compared(found.equation), words.vocabulary_of(found.equation).manner


def outline(words: Wording, found: Shape, manner: Manner = PLAINLY) -> str:
    """Such as "rises to a peak at 47 [44, 50], then falls"."""
    name, turns, told = found.column, [None, *found.turns, None], []
    for before, way, start, end in zip(
        [0, *found.stretches], found.stretches, turns, turns[1:], strict=False
    ):
        if not way:
            continue
        text = manner.verb("rises" if way > 0 else "falls")
        since = _about(words, name, start) if start and not before else ""
        if end and not end.place:
            text += f" between about {since} and " if since else " until about "
            text += _about(words, name, end)
        else:
            text += when(since, f" after about {since}")
            text += f" to a {end.kind} at {words.estimated(name, end.place)}" if end and end.place else ""
        told.append(text)
    if not told:
        return f"{manner.verb('shows')} no clear rise or fall"
    return ", then ".join(told) + when(not all(found.stretches), ", with no clear change elsewhere")


def _about(words: Wording, name: str, turn: Turn) -> str:
    return words.cell(name, words.results.steps.near(name, turn.about))


def predictions(words: Wording, found: Shape, short: bool = False) -> list[str]:
    means = course(words.results, found)
    texts = words.means(list(means.values()), found.output)
    return words.tagged(found.column, dict(zip(means, texts, strict=True)), short)


def described(words: Wording, found: Sequence[Shape]) -> str:
    """The shapes of one quantity, each with the average predictions along it. Only the first names it."""
    said = []
    for place, each in enumerate(found):
        subject, manner = subject_of(words, each)
        subject = manner.pronoun if place else f"as {words.name(each.column)} grows, {subject}"
        text = clauses(words.where(each.given), f"{subject} {outline(words, each, manner)}")
        if means := listed(predictions(words, each, short=bool(place))):
            is_same = each.equation is None
            text += f": {when(not place, 'it is ')}" if is_same else f"; {words.mean(each.output)} is "
            text += means
        said.append(capitalised(text) if place else text)
    return ". ".join(said)


def account(
    words: Wording, name: str, is_clear: bool, by: str | None = None, output: int | None = None
) -> tuple[bool, str]:
    """Whether a curve has a shape to tell, and that shape or else only its predictions, with their scope."""
    results, found = words.results, average_shapes(words.results, name, by, output)
    first, factors = found[0], words.coding.factors
    scope = words.averaged_over(name, *first.given)
    if found[1:] and (split := next(iter(first.given))) in factors:
        count = len(factors[split].labels)
        scope = clauses(scope, when(count > len(found), f"in the {len(found)} largest of {count:,} levels"))
    if is_clear and (by or any(any(each.stretches) for each in found)):
        return True, clauses(scope, described(words, found))
    said: list[str] = []
    for each in found:
        subject = "the estimate" + when(not results.moves_one_way, f" of {words.mean(each.output)}")
        if means := listed(predictions(words, each, short=bool(said))):
            said.append(clauses(words.where(each.given), means if said else f"{subject} is {means}"))
    return False, when(said, clauses(scope, "; ".join(said)))


def gloss(words: Wording, found: Sequence[Shape]) -> str:
    if len(found) != 1:
        return "how the curve's bends differ"
    (one,) = found
    means = [] if one.clear_turns or one.equation is not None else predictions(words, one, short=True)
    return joined(words.briefly_where(one.given), ", ".join(means) or outline(words, one), by=": ")
