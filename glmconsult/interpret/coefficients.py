"""The translation table: each coefficient as a number and a sentence, on both scales."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from glmconsult.design.coding import Column
from glmconsult.design.terms import Atom, Term
from glmconsult.interpret.intercept import intercept
from glmconsult.interpret.landmarks import turning_point
from glmconsult.interpret.quantities import estimates, numbers_of, of_columns
from glmconsult.interpret.reader import Reader
from glmconsult.interpret.words import Move, comparison, sentence
from glmconsult.models.fit import moves_along
from glmconsult.numerals import distinct, listed, number
from glmconsult.report import Coefficient, Estimate, LinkScale, ResponseScale

MISLEADING = math.log(1.15)  # an odds ratio this far from the risk ratio gets the risk ratio beside it


def coefficients(reader: Reader) -> list[Coefficient]:
    first = 1 if reader.model.pdf.thresholds else 0
    found = [
        _Translation(reader, place, equation).coefficient()
        for equation in range(reader.model.pdf.equations)
        for place in range(first, reader.coding.width)
    ]
    return [*found, *_left_out(reader)]


def _without_estimate(name: str, term: str, outcome: str | None, finite: bool, cause: str) -> Coefficient:
    return Coefficient(
        name=name,
        term=term,
        outcome=outcome,
        status="not estimable" if finite else "no finite estimate",
        link_scale=LinkScale(meaning=cause),
        response_scale=ResponseScale(kind="none", meaning="There is no number to translate."),
    )


def _left_out(reader: Reader) -> Iterator[Coefficient]:
    for each in reader.model.design.redundant:
        others = listed(term.name for term in each.given)
        cause = f"It is determined by {others}" if others else "It does not vary in the rows used"
        yield _without_estimate(each.term.name, each.term.name, None, True, f"{cause}, so it was left out.")
    for name, factor in reader.coding.factors.items():
        for label in factor.empty_levels:
            yield _without_estimate(f"{name}[{label}]", name, None, True, "No row used has this level.")


class _Translation:
    def __init__(self, reader: Reader, place: int, equation: int) -> None:
        self.reader, self.words, self.vocabulary = reader, reader.words, reader.vocabulary
        self.place, self.equation, self.category = place, equation, reader.words.focus(equation)
        self.column: Column = reader.coding.columns[place]
        self.link = reader.link_estimates[place][equation]
        self.moves = reader.moves.of(self.column)
        self.given = reader.moves.condition(self.column.term) if place else {}
        self.is_curved = any(reader.moves.is_curved(move.column) for move in self.moves)
        self.has_others = reader.has_others(*self.column.term.columns, *self.given)

    def coefficient(self) -> Coefficient:
        reader, column, outcome = self.reader, self.column, self.words.equations[self.equation]
        if self.link.estimate is None:
            finite = moves_along(reader.raw.spread[self.place, self.equation], reader.model.blind_spots)
            return _without_estimate(
                column.name, column.term.name, outcome, bool(finite), self._cause(finite)
            )
        if self.place:
            link, meaning, response = self.link, self._link_meaning(), self._response()
        else:
            meaning, mean, said = intercept(reader, self.equation)
            link = replace(self.link, form="number")
            response = ResponseScale(**numbers_of(mean), kind=self.vocabulary.mean_kind, meaning=said)
        return Coefficient(
            name=column.name,
            term=column.term.name,
            outcome=outcome,
            status="ok",
            link_scale=LinkScale(**numbers_of(link), meaning=meaning, share_in_rope=self._share_in_rope()),
            response_scale=response,
        )

    def _cause(self, finite: np.ndarray) -> str:
        subject = listed(move.subject for move in self.moves) or "the baseline"
        if finite:
            return f"No unique estimate for {subject}: the rows lack a combination of values that it needs."
        return f"No finite estimate for {subject}: the fit improves without end as it moves (separation)."

    def _share_in_rope(self) -> float | None:
        if (rope := self.reader.model.spec.rope) is None or not self.place:
            return None
        step = 1 if self.is_curved else math.prod(move.step for move in self.moves)
        return float((np.abs(step * self.reader.raw.spread[self.place, self.equation]) < rope).mean())

    def _condition(self) -> str:
        return f"where {self.reader.moves.flagged(self.given)}" if self.given else ""

    def _link_meaning(self) -> str:
        reader, words, atoms = self.reader, self.words, self.reader.coding.metric_atoms(self.column.term)
        linear = words.phrase(self.vocabulary.linear, self.category)
        if curves := [atom for atom in atoms if len(reader.moves.atoms[atom.column]) > 1]:
            name = words.name(curves[0].column)
            partners = listed(atom.written(name) for atom in reader.moves.atoms[curves[0].column])
            return f"One part of the curve of {linear} over {name}: {partners} cannot move alone."
        pieces = [
            (
                f"per {(reader.coding.metrics[a.column].numbers.unit if a.is_plain else None) or 'unit'}"
            ).removesuffix("s")
            + f" of {a.written(words.name(a.column))}"
            for a in atoms
        ]
        pieces += [f"for {move.subject}" for move in self.moves[len(atoms) :]]
        if len(pieces) == 1:
            text = f"The difference in {linear} {pieces[0]}"
        else:
            text = f"How the difference in {linear} {pieces[0]} itself differs {listed(pieces[1:])}"
        text = ", ".join(filter(None, (text, self._condition(), "other predictors equal" * self.has_others)))
        if self.column.levels and len(reader.coding.variables) == 1:
            (name, level), *_ = self.column.levels.items()
            own = reader.averages.levels(name).linear.value[level, self.equation]
            if (
                reader.link_estimates[0][self.equation].estimate is not None
                and not reader.model.pdf.thresholds
            ):
                text += f". Added to the intercept, it gives {number(own)} for {words.label(name, level)}"
        return f"{text}."

    def _compared(self, moves: Sequence[Move], given: Mapping[str, float]) -> Estimate:
        contrast = of_columns(self.reader.fit, self.reader.moves.contrast(moves, given))
        return self.reader.as_compared(estimates(self.reader.fit, contrast[self.equation], "difference")[0])

    def _response(self) -> ResponseScale:
        reader, moves, vocabulary = self.reader, self.moves, self.vocabulary
        step = math.prod(move.step for move in moves)
        size = self._compared(moves, self.given) if self.is_curved else reader.as_compared(self.link, step)
        subject = self.words.phrase(vocabulary.compared, self.category)
        if len(moves) == 1:
            kind = vocabulary.kind
            claim = comparison(subject, moves[0], size, vocabulary.unit, vocabulary.in_percent)
            beside = [self._predictions(size), turning_point(reader, self.column, self.equation, self.given)]
        else:
            kind = "ratio of ratios" if vocabulary.is_ratio else "difference of differences"
            inner = kind if len(moves) > 2 else "ratio" if vocabulary.is_ratio else "difference"
            if len(moves) == 2 and subject.startswith("the odds of"):
                inner, subject = "odds ratio", subject.replace("odds", "odds ratio", 1)
            else:
                subject = f"the {inner} in {subject}"
            subject = f"{subject} for {listed(move.subject for move in moves[:-1])}"
            claim = comparison(subject, moves[-1], size, vocabulary.unit)
            beside = [self._separated(kind, inner)]
        text = " ".join(filter(None, [sentence(", ".join([*self._alike(), claim])), *beside]))
        pers = [move.per for move in moves if move.per]
        per = (
            f"per {' × '.join(per.removeprefix('per ') for per in pers)}"
            if len(pers) > 1
            else "".join(pers) or None
        )
        return ResponseScale(**numbers_of(size), kind=kind, step=step, per=per, meaning=text)

    def _alike(self) -> list[str]:
        """Which rows the comparison is between."""
        said, model = [self._condition()] if self.given else [], self.reader.model
        if model.spec.group:
            group = self.words.name(model.spec.group)
            varies = any(map(model.rows.varies_within_groups, self.column.term.columns))
            said.append(
                f"within one {group}" if varies else f"between {group} groups with the same intercept"
            )
        return [*said, "other predictors equal"] if self.has_others else said

    def _pair(self, move: Move, before: str, after: str) -> str:
        words, name = self.words, move.column
        if name in self.reader.coding.factors:
            return (
                f"{after} for {words.label(name, move.after)} against {before} for "
                f"{words.label(name, move.before)}"
            )
        return (
            f"{after} at {words.value(name, move.after)} against {before} at {words.shown(name, move.before)}"
        )

    def _separated(self, kind: str, inner: str) -> str:
        """The two slopes or differences that a product term sets apart."""
        moves, (*focal, last) = self.reader.moves, self.moves
        if last.column in self.reader.coding.metrics:
            last = moves.between_values(last.column, *moves.quantiles(last.column, 0.1, 0.9))
        # Those slopes may depend on predictors that their difference does not.
        wider = moves.condition(Term(tuple(Atom(move.column) for move in focal)))
        also = {name: moves.typical(name) for name in wider if name not in (last.column, *self.given)}
        ends = [
            self._compared(focal, self.given | also | {last.column: x}) for x in (last.before, last.after)
        ]
        if any(end.estimate is None for end in ends):
            return f"This is a {kind}."
        before, after = distinct([end.estimate for end in ends], ends[0].form)
        where = f"where {moves.described(also)}, " * bool(also)
        return f"This is a {kind}: {where}the {inner} is estimated at {self._pair(last, before, after)}."

    def _two_means(self) -> list[Estimate]:
        reader, (move,) = self.reader, self.moves
        if self.column.levels and not self.given:
            means = reader.level_means(move.column)
            return [means[int(end)][self.category] for end in (move.before, move.after)]
        settings = [self.given | {move.column: end} for end in (move.before, move.after)]
        if reader.moves.outside(settings[1]) or not (self.column.levels or self.words.mean_form == "share"):
            return []
        return reader.means(reader.averages.at(settings).mean[:, self.category])

    def _predictions(self, size: Estimate) -> str:
        """Two average predictions, to give the comparison a size that a reader can feel."""
        words, model = self.words, self.reader.model
        known = [mean.estimate for mean in self._two_means() if mean.estimate is not None]
        if len(known) < 2 or not size.estimate:
            return ""
        noun = words.phrase("{mean_kind}" + " of {category}" * bool(model.pdf.categories), self.category)
        if self.has_others:
            noun = f"{'average' if noun.startswith('probability') else 'adjusted'} {noun}"
        elif not size.direction:
            noun = f"estimated {noun}"
        text = f"the {noun} is {self._pair(self.moves[0], *distinct(known, words.mean_form))}"
        risk = known[1] / known[0] if known[0] > 0 else math.nan
        if (
            self.vocabulary.is_event
            and size.form == "ratio"
            and abs(np.log(size.estimate / risk)) > MISLEADING
        ):
            text += f", a risk ratio of {number(risk, 'ratio')}"
        elif len(words.equations) > 1 and (risk - 1) * (size.estimate - 1) < 0:
            way, others = ("higher", "lose") if risk > 1 else ("lower", "gain")
            text += f": {way} despite those odds, because other categories {others} more"
        return sentence("in a typical group, " * bool(model.spec.group) + text)
