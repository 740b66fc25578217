"""The intercept: whom it describes, and whether such rows exist."""

import numpy as np

from glmconsult.estimands.reader import Reader
from glmconsult.inference.uncertain import mapped
from glmconsult.narrate.words import sentence
from glmconsult.numerals import parts
from glmconsult.report import Estimate


def intercept(reader: Reader, equation: int) -> tuple[str, Estimate, str]:
    """Its meaning on the link scale, then its value and meaning on the response scale."""
    words, moves, category = reader.words, reader.moves, reader.words.focus(equation)
    baseline = {name: moves.zero(name) for name in reader.coding.variables}
    if reader.model.pdf.categories:
        everything = reader.averages.at([baseline]).mean
        mean = reader.means(everything[0, category])[0]
    else:
        mean = mapped(reader.link_estimates[0][0], reader.model.response_link.inverse, words.mean_form)
    if len(baseline) > 4:
        kinds = {
            "factor at its reference": reader.coding.factors,
            "other predictor at its zero": reader.coding.metrics,
        }
        whom = "every " + " and every ".join(kind for kind, names in kinds.items() if names)
        whom = whom if reader.coding.factors else whom.replace("other ", "")
    else:
        whom = moves.described(baseline)
    where = f"for rows with {whom}" if baseline else "over all rows"
    if reader.model.spec.group:
        where = f"{where}, in a typical group" if baseline else "in a typical group"
    link = sentence(f"{words.phrase(reader.vocabulary.linear, category)} {where}")
    if outside := moves.outside(baseline):
        low, high = (words.shown(outside[0], end) for end in reader.coding.metrics[outside[0]].range)
        fact = f"No such row exists ({words.name(outside[0])} runs from {low} to {high})"
        claim = sentence(f"{words.mean(category)}, extrapolated to {whom}")
        if mean.estimate == 0 and not reader.is_linear:
            mean = Estimate()  # too small for a float, which is not zero
        return link, mean, f"{claim} {fact}; --center moves zero into the data."
    response = sentence(f"{where}, {words.mean(category)} is {parts(mean)[0]}")
    return link, mean, response + ("" if _has_rows(reader) else " No row has that combination of levels.")


def _has_rows(reader: Reader) -> bool:
    matching = np.ones(len(reader.model.rows), bool)
    for factor in reader.coding.factors.values():
        matching &= factor.values == factor.reference
    return bool(matching.any())
