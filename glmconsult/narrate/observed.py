"""What was seen at each level, to stand beside what the model makes of it."""

import numpy as np

from glmconsult.estimands.gaps import gaps, lists_every_level, telling_gap, widest_step
from glmconsult.estimands.results import Results
from glmconsult.narrate.grammar import cases_and_controls, sentence
from glmconsult.narrate.wording import Wording
from glmconsult.numerals import exact, listed, when

MOST_LEVELS = 6


def observed(words: Wording, name: str) -> str:
    results, spec, factor = words.results, words.spec, words.coding.factors.get(name)
    if not factor or len(factor.labels) > MOST_LEVELS:
        return ""
    order = [factor.reference, *factor.others] if factor.others[1:] else [*factor.others, factor.reference]
    seen, output = results.observed(name), _output(results, name)
    counts = list(zip(seen.events[order, output].tolist(), seen.sizes[order, output].tolist(), strict=True))
    title = when(results.outputs[output].outcome, words.phrase(" ({category})", output))
    if not results.has_means:
        texts = [cases_and_controls(*pair) for pair in counts]
    elif (results.is_counted(output) or spec.exposure) and not spec.weights:
        joint, unit = (" in ", f" {words.name(spec.exposure)}") if spec.exposure else (" of ", "")
        texts = [joint.join(exact(round(each, 2), is_year=False) for each in pair) + unit for pair in counts]
    elif lists_every_level(results, name) and np.allclose(results.level_values(name), seen.means):
        # The finding has already given the observed means.
        rows = words.tagged(name, {k: f"{seen.rows[k]:,.0f}{when(k == order[0], ' rows')}" for k in order})
        return f"Observed in {listed(rows)}."
    else:
        means = words.means(seen.means[order, output].tolist(), output)
        texts = [f"{mean} (n = {n:,.0f})" for mean, n in zip(means, seen.rows[order], strict=True)]
        title += when(not results.is_counted(output), " rates" if spec.exposure else " means")
        title += when(spec.weights, ", weighted")
    by_level = words.tagged(name, dict(zip(order, texts, strict=True)))
    return sentence(f"observed{title}: {(', ' if results.has_means else '; ').join(by_level)}")


def _output(results: Results, name: str) -> int:
    """The one that the factor's finding speaks of."""
    if not results.model.pdf.categories:
        return results.main
    if not results.coding.factors[name].others[1:]:
        return telling_gap(results, gaps(results, results.steps.across(name))).output
    return widest[1] if (widest := widest_step(results, name)) else results.main
