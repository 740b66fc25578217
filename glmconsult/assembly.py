"""Put a report together from a fit, its checks and its interpretation."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy
import scipy
import statsmodels

from glmconsult.analysis import computing, sample_for
from glmconsult.checks.judge import Judgement, judgement
from glmconsult.command import advised, fit_command
from glmconsult.data.table import Table
from glmconsult.design.request import resolved
from glmconsult.errors import ConsultError
from glmconsult.estimands.classical import classical
from glmconsult.estimands.effect_sizes import with_eta_squared
from glmconsult.estimands.effects import levels, pairwise
from glmconsult.estimands.evidence import Evidence
from glmconsult.estimands.fit_measures import likelihood_measures
from glmconsult.estimands.interactions import cell_means
from glmconsult.estimands.results import Results
from glmconsult.inference.term_tests import type_two
from glmconsult.models.model import model_of
from glmconsult.narrate import description, estimates, methods, model_name
from glmconsult.narrate.classical import explained
from glmconsult.narrate.coefficients import coefficients
from glmconsult.narrate.estimation import estimation
from glmconsult.narrate.findings import findings
from glmconsult.narrate.groups import group_parameters, groups
from glmconsult.narrate.landmarks import landmarks
from glmconsult.narrate.paper import with_paper
from glmconsult.narrate.second_fit import textbook_result, verdict
from glmconsult.narrate.wording import Wording
from glmconsult.progress import announce
from glmconsult.report import Check, Report, Test
from glmconsult.spec import Reading, Spec
from glmconsult.version import __version__

MAX_SECOND_FITS, WIDEST_SECOND_FIT = 2, 500  # models; parameters


def report_of(
    table: Table, spec: Spec, reading: Reading, with_digest: bool = True, for_screen: bool = False
) -> Report:
    """What is not shown need not be computed: the file's digest, or what the one screen leaves out."""
    with computing(), ThreadPoolExecutor(1) as background:
        sample = sample_for(resolved(table, spec))
        digest = background.submit(table.sha256) if with_digest else None
        judged = judgement(model_of(sample))
        announce("Interpreting")
        words = Wording(Results(judged.inference, judged.probabilities))
        results, sample, is_brief = words.results, words.model.sample, spec.detail == "brief"
        # The screen shows a focus's simple effects too.
        is_whole = not is_brief and (not for_screen or any(map(results.steps.moderators, words.spec.focus)))
        # These come first, because the sentences then reuse their averages.
        by_level = list(levels(results)) if is_whole else []
        tests, model_test = ([], None) if is_brief else _tests(words)
        evidence, cell = Evidence(results, tests), model_name.cell_summary(words)
        checks = _with_textbook(words, evidence, judged)
        named = [] if is_brief else classical(results, tests)
        by_name = [explained(words, each) for each in named]
        report = Report(
            title=model_name.title(words, cell),
            short_title=model_name.short_title(words, cell),
            data=description.data_summary(sample, digest.result() if digest else None),
            variables=list(description.variables(words)),
            guesses=description.guesses(words),
            cell=cell,
            estimation=estimation(judged.inference, checks),
            focus=list(sample.spec.focus),
            findings=[] if is_brief else findings(words, evidence, by_name, judged.deciding),
            coefficients=coefficients(words, tests),
            thresholds=list(estimates.thresholds(words)),
            parameters=[*estimates.shapes(words), *group_parameters(words)],
            levels=by_level,
            pairwise=[] if is_brief else list(pairwise(results)),
            landmarks=[] if is_brief else list(landmarks(words)),
            tests=tests,
            model_test=model_test,
            classical_tests=by_name,
            fit=estimates.fit(words) if is_whole else likelihood_measures(results.fit),
            checks=list(_with_advice(words, table, spec, checks, reading)),
            versions={"glmconsult": __version__}
            | {m.__name__: m.__version__ for m in (statsmodels, numpy, scipy)},
            command=fit_command(table.source, sample.pinned, reading),
            short_command=fit_command(table.source, spec, reading),
            detail=spec.detail,
            spec=sample.pinned,
        )
        if is_whole:
            report = with_paper(words, _with_further_tables(words, report), judged, named)
        if spec.figures:
            from glmconsult.narrate.figures import figures

            report = replace(report, figures=figures(words))
        captions = {**methods.captions(words, report), **report.captions}
        return replace(report, captions=captions, methods=methods.paragraph(words, report))


def _tests(words: Wording) -> tuple[list[Test], Test | None]:
    tests, whole = type_two(words.results.inference)
    labels = {term.name: words.term_label(term) for term in words.coding.terms}
    sized = with_eta_squared(words.results, tests)
    return [replace(test, label=labels.get(test.term, "")) for test in sized], whole


def _with_further_tables(words: Wording, report: Report) -> Report:
    report = replace(report, groups=groups(words))
    if not words.results.has_means:
        return report
    is_additive = all(len(term.atoms) == 1 and term.atoms[0].is_plain for term in words.coding.terms[1:])
    return replace(
        report,
        effects=estimates.effects(words),
        effects_repeat_coefficients=is_additive and words.results.is_linear,
        simple_slopes=list(estimates.slopes_by_moderator(words)),
        cell_means=list(cell_means(words.results)),
    )


def _with_textbook(words: Wording, evidence: Evidence, judged: Judgement) -> Sequence[Check]:
    """The last repair's line also gives the unrepaired result, where that leads to another conclusion."""
    if not judged.textbook or not (result := textbook_result(words, evidence, judged.textbook)):
        return judged.checks
    last = [check for check in judged.checks if check.repair][-1]
    return [
        replace(each, repair=f"{last.repair} {result}") if each is last else each for each in judged.checks
    ]


def _with_advice(
    words: Wording, table: Table, asked: Spec, checks: Sequence[Check], reading: Reading
) -> Iterator[Check]:
    """Each advised model as a command. The first check to advise one says how the conclusions fare there."""
    spec = words.spec
    is_quick = spec.detail != "brief" and spec.method != "bayes" and words.model.size <= WIDEST_SECOND_FIT
    affordable = MAX_SECOND_FITS if is_quick else 0
    tried: list[Spec] = []
    failed: list[Spec] = []
    for check in checks:
        outcome = None
        if check.spec and check.spec not in tried and len(tried) < affordable:
            tried.append(check.spec)
            try:
                second = judgement(model_of(sample_for(resolved(table, check.spec)))).inference
                outcome = verdict(words, Wording(Results(second))) or None
            except ConsultError:
                failed.append(check.spec)
        if check.spec is None:
            yield check
        elif check.spec in failed:
            # A command that fails is no advice.
            yield replace(check, advice="", spec=None)
        else:
            short = advised(asked, words.model.sample.pinned, check.spec)
            command, short_command = (
                fit_command(table.source, each, reading) for each in (check.spec, short)
            )
            yield replace(check, command=command, short_command=short_command, second_fit=outcome)
