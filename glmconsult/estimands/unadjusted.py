"""A predictor fitted alone, on the same rows, with the same groups and the same kind of errors."""

from dataclasses import replace

from glmconsult.checks.judge import Judgement
from glmconsult.design.terms import Term
from glmconsult.errors import ConsultError
from glmconsult.estimands.results import Results
from glmconsult.models.group_means import added_means


def unadjusted(judgement: Judgement, name: str) -> Results | None:
    """None where there is nothing to adjust for, or the predictor cannot be fitted alone."""
    model = judgement.inference.model
    # Its own group means stay, so that both fits compare within groups.
    own = {name, *(each.name for each in added_means(model) if each.source.term.columns == (name,))}

    def is_own(term: Term) -> bool:
        return own.issuperset(term.columns)

    terms = list(filter(is_own, model.coding.terms[1:]))
    if not terms or own.issuperset(model.coding.variables):
        return None
    groups = [replace(each, slopes=tuple(filter(is_own, each.slopes))) for each in model.design.groups]
    try:
        return Results(judgement.refitted(terms, groups))
    except ConsultError:
        return None
