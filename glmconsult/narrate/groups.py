"""The groups' spread, in words."""

from collections.abc import Iterator

from glmconsult.estimands.groups import group_estimates, group_sd, spread_of_means, variance_share
from glmconsult.inference.uncertain import numbers_of
from glmconsult.narrate.wording import Wording
from glmconsult.numerals import counted, distinct, number, when
from glmconsult.report import Groups, Parameter


def group_parameters(words: Wording) -> Iterator[Parameter]:
    for term in words.model.grouping.terms:
        meaning = "The SD of the groups' intercepts, on the link scale."
        yield Parameter(**numbers_of(group_sd(words.results)), name=f"sd({term.name})", meaning=meaning)


def groups(words: Wording) -> Groups | None:
    results, model = words.results, words.model
    if not model.grouping.terms:
        return None
    (term,), sd, share = model.grouping.terms, float(results.fit.params[-1]), variance_share(results)
    those = f"{counted(model.sample.group_count, 'group')} of {words.name(term.name)}"
    if sd:
        output = results.output_of(0)
        low, typical, high = distinct(spread_of_means(results), results.mean_form(output))
        said = [
            f"The {those} have an SD of {number(sd)} on the link scale.",
            f"Averaged over the rows, {words.mean(output)} is {typical} in a typical group, {low} in one an "
            f"SD below it and {high} in one an SD above.",
        ]
        if share is not None:
            scale = when(not model.pdf.is_quadratic, " on the latent scale")
            said.append(
                f"The groups hold {number(share, 'share')} of the variance that the predictors leave{scale}."
            )
    else:
        said = [
            f"The variance between the {those} is estimated at 0: they differ no more than chance would make "
            "them. That is a result, not a failure."
        ]
    said.append(
        "Coefficients compare rows within a group, or else similar groups. Response-scale numbers are for a "
        "typical group, not averaged over groups."
    )
    return Groups(
        column=term.name, variance_share=share, meaning=" ".join(said), estimates=group_estimates(results)
    )
