"""What was seen at each of a factor's few levels, to stand beside what the model makes of it."""

import numpy as np

from glmconsult.estimands.gaps import factor_output, in_order, lists_every_level
from glmconsult.inference.uncertain import finite
from glmconsult.narrate.grammar import cases_and_controls, clauses
from glmconsult.narrate.notation import in_turn
from glmconsult.narrate.wording import Wording
from glmconsult.numerals import counted, exact, listed, number, side_by_side, when

MOST_LEVELS = 6


class Seen:
    def __init__(self, words: Wording, name: str) -> None:
        self.words, self.results, self.spec, self.name = words, words.results, words.spec, name
        self.found, self.order = self.results.observed(name), in_order(words.coding.factors[name])
        self.output = factor_output(self.results, name)
        self.is_counted = self.results.is_counted(self.output)
        self.means = self.found.means[self.order, self.output].tolist()
        self.rows = [exact(round(each), is_year=False) for each in self.found.rows[self.order]]

    @property
    def is_fitted(self) -> bool:
        """Whether the model only gives these means back."""
        return np.allclose(self.results.level_values(self.name), self.found.means, atol=0)

    def _tagged(self, texts: list[str]) -> list[str]:
        return self.words.tagged(self.name, dict(zip(self.order, texts, strict=True)))

    def _counts(self) -> list[str]:
        """Such as "69 of 119". Amounts have none, and plain counts would not give a weighted share."""
        exposure, found = self.spec.exposure, self.found
        pairs = np.column_stack([found.events[:, self.output], found.sizes[:, self.output]])[self.order]
        if not self.results.has_means:
            return [cases_and_controls(*pair) for pair in pairs.tolist()]
        if self.spec.weights or not (self.is_counted or exposure):
            return []
        joint, unit = (" in ", f" {self.words.name(exposure)}") if exposure else (" of ", "")
        return [joint.join(exact(round(n, 2), is_year=False) for n in pair) + unit for pair in pairs.tolist()]

    def briefly(self) -> str:
        words, results, texts = self.words, self.results, self._counts()
        title = when(results.outputs[self.output].outcome, words.phrase(" ({category})", self.output))
        if not texts:
            if lists_every_level(results, self.name) and self.is_fitted:
                # The finding has already given the observed means.
                first = counted(self.found.rows[self.order[0]], "row")
                return f"observed in {listed(self._tagged([first, *self.rows[1:]]))}"
            means = words.means(self.means, self.output)
            texts = [f"{mean} (n = {n})" for mean, n in zip(means, self.rows, strict=True)]
            title += when(not self.is_counted, " rates" if self.spec.exposure else " means")
            title += when(self.spec.weights, ", weighted")
        title += when(not results.has_means and results.steps.moderators(self.name), " over all rows")
        return f"observed{title}: {(', ' if results.has_means else '; ').join(self._tagged(texts))}"

    def in_journal(self) -> str:
        words, results, spec, counts = self.words, self.results, self.spec, self._counts()
        if not results.has_means:
            return f"there were {in_turn(self._tagged(counts))}"
        has_sds = results.has_sd(self.output) & (self.found.rows > 1)
        sds = (when(has_sds[k], f"SD = {number(finite(self.found.sds[k]))}") for k in self.order)
        details = counts or [clauses(sd, f"n = {n}") for sd, n in zip(sds, self.rows, strict=True)]
        means = side_by_side(self.means, "share" if self.is_counted else "number")
        told = listed(self._tagged([f"{mean} ({own})" for mean, own in zip(means, details, strict=True)]))
        share = "share of successes" if spec.trials else "share of {event}"
        amount = "rate of {y} per unit of {exposure}" if spec.exposure else "mean of {y}"
        what = words.phrase(share if self.is_counted else amount, self.output)
        text = f"the {'weighted' if spec.weights else 'observed'} {what} was {told}"
        return clauses(when(results.units and not spec.weights, "over all rows"), text)


def seen(words: Wording, name: str) -> Seen | None:
    factor = words.coding.factors.get(name)
    return Seen(words, name) if factor and len(factor.labels) <= MOST_LEVELS else None
