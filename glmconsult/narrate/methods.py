"""How the numbers were made: the captions of the tables, and a paragraph ready for a paper."""

from collections.abc import Sequence

from glmconsult.narrate.wording import Wording
from glmconsult.numerals import exact, listed, when
from glmconsult.report import Pair, Report
from glmconsult.version import __version__


def captions(words: Wording, pairs: Sequence[Pair]) -> dict[str, str]:
    model, spec = words.model, words.spec
    mean = f"the probability of each category of {words.y}" if model.pdf.categories else words.mean()
    by = [name for name in (spec.frequency, spec.weights, spec.trials, spec.exposure) if name]
    rows = "the rows used" + (f" (weighted by {listed(by)})" if by else "")
    scope = when(model.grouping.terms, ", in a typical group")
    averaged = when(
        len(words.coding.variables) > 1, f", averaged over {rows} with other predictors as observed"
    )
    brackets = f"Brackets hold {words.interval_name}s."
    if words.results.fit.method == "firth":
        brackets = f"{words.results.inference.describe_intervals()}."
    if spec.rope is not None:
        brackets += f" The ROPE is ±{exact(spec.rope)} on the link scale, for the step shown."
    rough = when(words.results.fit.method == "firth", " These are Wald intervals, rough under separation.")
    apart = when(
        bool(averaged) and not words.results.is_linear and model.pdf.equations == 1,
        " Each scale is averaged on its own.",
    )
    adjusted = when(
        any(pair.p is not None for pair in pairs), "Intervals and p allow for all the pairs (Tukey)."
    )
    return {
        "coefficients": brackets,
        "thresholds": "A row falls in the higher category when its latent value passes the cut point.",
        "levels": f"With every row set to one level: {mean}{averaged}{scope}.{apart}{rough}",
        "effects": f"The difference in {mean} per step or from the reference, averaged over "
        f"{rows}{scope}.{rough}",
        "pairwise": f"Differences in {mean}{averaged}{scope}. {adjusted}".rstrip(),
        "simple_slopes": f"The slope of {mean} with every row set to one value, averaged over {rows}{scope}.",
        "cell_means": f"With every row set to one combination: {mean}, averaged over {rows}{scope}.",
        "tests": "Each term is tested after all the others that do not contain it (type II).",
    }


def paragraph(words: Wording, report: Report) -> str:
    data, cell, made, tests, checks = report.data, report.cell, report.estimation, report.tests, report.checks
    model, coding, spec = words.model, words.coding, words.spec
    names = [term.name for term in coding.terms[1:]]
    subject = model.sample.formula.predicted.name if model.pdf.categories else words.mean()
    said = [
        f"We modelled {subject} with the {model.cell.pdf_in_words} distribution and the {cell.link} link "
        f"({cell.name}), "
        + (f"as a function of {listed(names, limit=30)}." if names else "with no predictors.")
    ]
    if model.pdf.thresholds:
        said.append(f"The order was {' < '.join(model.pdf.categories)}.")
    elif model.pdf.categories:
        said.append(words.phrase("The reference category was {base}."))
    if references := [
        f"{name} = {factor.labels[factor.reference]}" for name, factor in coding.factors.items()
    ]:
        said.append(
            f"The reference level{'s were' if references[1:] else ' was'} {listed(references, limit=30)}."
        )
    roles = {
        "Successes were counted out of {}.": spec.trials,
        "The log of {} was an offset.": spec.exposure,
        "Rows were repeated by {}.": spec.frequency,
        "Rows carried the sampling weights in {}.": spec.weights,
        "Each level of {} had a normally distributed intercept.": listed(
            term.name for term in model.grouping.terms
        ),
    }
    said += [text.format(name) for text, name in roles.items() if name]
    said += [data.summary, made.summary, *made.priors]
    if causes := [check.name for check in checks if check.repair]:
        said.append(f"That choice followed a check that found {listed(causes)}.")
    if tests:
        said.append(f"Terms were assessed by type II {tests[0].kind} tests.")
    return " ".join([*said, f"The analysis used glmconsult {__version__}."])
