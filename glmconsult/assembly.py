"""Put a report together from a fit, its checks and its interpretation."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import Any

import numpy
import scipy
import statsmodels

from glmconsult.analysis import computing, sample_for
from glmconsult.checks.judge import judged
from glmconsult.command import fit_command
from glmconsult.data.table import Table
from glmconsult.design.request import resolved
from glmconsult.errors import ConsultError
from glmconsult.estimands import effects, interactions, parameters
from glmconsult.estimands.classical import classical_tests
from glmconsult.estimands.fit_measures import fit_measures, likelihood_measures
from glmconsult.estimands.landmarks import landmarks
from glmconsult.estimands.reader import Reader
from glmconsult.inference.term_tests import type_two
from glmconsult.models.model import model_of
from glmconsult.narrate import description, methods, naming
from glmconsult.narrate.coefficients import coefficients
from glmconsult.narrate.estimation import estimation
from glmconsult.narrate.findings import findings
from glmconsult.narrate.second_fit import verdict
from glmconsult.progress import announce
from glmconsult.report import Check, Report
from glmconsult.spec import Reading, Spec
from glmconsult.version import __version__

MAX_SECOND_FITS = 2


def report_of(table: Table, spec: Spec, reading: Reading) -> Report:
    with computing(), ThreadPoolExecutor(1) as background:
        sample = sample_for(resolved(table, spec))
        digest = background.submit(table.sha256)
        inference, checks = judged(model_of(sample))
        announce("Interpreting")
        reader, sample = Reader(inference), inference.model.sample
        cell, made = naming.cell_summary(reader.words), estimation(inference, checks)
        sections = _brief(reader) if spec.detail == "brief" else _response_scale(reader)
        sections |= {"coefficients": coefficients(reader), "figures": _figures(reader)}
        data_summary = description.data_summary(sample, digest.result())
        return Report(
            title=naming.title(reader.words, cell),
            data=data_summary,
            variables=list(description.variables(inference.model)),
            cell=cell,
            estimation=made,
            thresholds=list(parameters.thresholds(reader)),
            parameters=list(parameters.parameters(reader)),
            checks=list(_with_advice(reader, table, checks, reading)),
            captions=methods.captions(reader),
            methods=methods.methods_paragraph(
                reader, data_summary, cell, made, sections.get("tests", ()), checks
            ),
            versions={"glmconsult": __version__}
            | {m.__name__: m.__version__ for m in (statsmodels, numpy, scipy)},
            command=fit_command(table.source, sample.pinned, reading),
            detail=spec.detail,
            spec=sample.pinned,
            **sections,
        )


def _brief(reader: Reader) -> dict[str, Any]:
    return {"fit": likelihood_measures(reader.fit)}


def _response_scale(reader: Reader) -> dict[str, Any]:
    tests, model_test = type_two(reader.inference)
    classical = list(classical_tests(reader))
    is_additive = all(len(term.atoms) == 1 and term.atoms[0].is_plain for term in reader.coding.terms[1:])
    return {
        "findings": findings(reader, tests, classical),
        "groups": parameters.groups(reader),
        "levels": list(effects.levels(reader)),
        "effects": list(effects.effects(reader)),
        "effects_repeat_coefficients": is_additive and reader.is_linear,
        "pairwise": list(effects.pairwise(reader)),
        "simple_slopes": list(interactions.simple_slopes(reader)),
        "cell_means": list(interactions.cell_means(reader)),
        "landmarks": landmarks(reader),
        "tests": tests,
        "model_test": model_test,
        "classical_tests": classical,
        "fit": fit_measures(reader),
    }


def _figures(reader: Reader) -> Sequence[Any]:
    if not reader.model.spec.figures:
        return ()
    from glmconsult.narrate.figures import figures

    return figures(reader)


def _with_advice(reader: Reader, table: Table, checks: Sequence[Check], reading: Reading) -> Iterator[Check]:
    """Each advised model as a command. The first check to advise one says how the conclusions fare there."""
    spec = reader.model.spec
    affordable = MAX_SECOND_FITS if spec.detail != "brief" and spec.method != "bayes" else 0
    tried: list[Spec] = []
    failed: list[Spec] = []
    for check in checks:
        outcome = None
        if check.spec and check.spec not in tried and len(tried) < affordable:
            tried.append(check.spec)
            try:
                second, _ = judged(model_of(sample_for(resolved(table, check.spec))))
                outcome = verdict(reader, Reader(second)) or None
            except ConsultError:
                failed.append(check.spec)
        if check.spec is None:
            yield check
        elif check.spec in failed:
            # A command that fails is no advice.
            yield replace(check, advice="", spec=None)
        else:
            yield replace(check, command=fit_command(table.source, check.spec, reading), second_fit=outcome)
