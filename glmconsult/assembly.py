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
from glmconsult.estimands.interactions import simple_effects
from glmconsult.estimands.results import Results
from glmconsult.inference.term_tests import type_two
from glmconsult.models.model import Model, model_of
from glmconsult.narrate import inputs, model_name
from glmconsult.narrate.captions import captions
from glmconsult.narrate.coefficients import coefficients, shapes, thresholds
from glmconsult.narrate.findings import findings
from glmconsult.narrate.groups import group_parameters
from glmconsult.narrate.landmarks import crossing, landmarks
from glmconsult.narrate.notation import explained
from glmconsult.narrate.second_fit import textbook_result, verdict
from glmconsult.narrate.wording import Wording
from glmconsult.progress import announce
from glmconsult.report import Check, Report, Test
from glmconsult.spec import Reading, Spec
from glmconsult.version import __version__

MAX_SECOND_FITS, WIDEST_SECOND_FIT = 2, 500  # models; parameters
SECOND_FIT_WORK = 2e9  # rows × parameters², which takes a few seconds. No row costs less than one of 30.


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
        is_whole = not (is_brief or for_screen)
        # These come first, because the sentences then reuse their averages.
        by_level = list(levels(results)) if is_whole else []
        tests, model_test = ([], None) if is_brief else _tests(words, is_whole)
        evidence, cell = Evidence(results, tests), model_name.cell_summary(words)
        checks = _with_textbook(words, evidence, judged)
        named = [] if is_brief else classical(results, tests)
        by_name = [explained(words, each, judged.deciding) for each in named]
        report = Report(
            title=model_name.title(words, cell),
            short_title=model_name.short_title(words, cell),
            data=inputs.data_summary(sample, digest.result() if digest else None),
            variables=list(inputs.variables(words)),
            guesses=inputs.guesses(words),
            cell=cell,
            estimation=model_name.estimation(judged.inference, checks),
            focus=list(sample.spec.focus),
            findings=[] if is_brief else findings(words, evidence, named, judged.deciding),
            coefficients=coefficients(words, tests, for_screen),
            thresholds=list(thresholds(words)),
            parameters=[*shapes(words), *group_parameters(words)],
            levels=by_level,
            pairwise=[] if is_brief else list(pairwise(results)),
            landmarks=[] if is_brief else list(landmarks(words) if is_whole else crossing(words)),
            simple_effects=[] if is_brief else list(simple_effects(results, only_focus=for_screen)),
            tests=tests,
            model_test=model_test,
            classical_tests=by_name,
            fit=likelihood_measures(results.fit),
            checks=list(_with_advice(words, table, spec, checks, reading)),
            versions={"glmconsult": __version__}
            | {m.__name__: m.__version__ for m in (statsmodels, numpy, scipy)},
            command=fit_command(table.source, sample.pinned, reading),
            short_command=fit_command(table.source, spec, reading),
            detail=spec.detail,
            spec=sample.pinned,
        )
        report = replace(report, captions=captions(words, report))
        if is_whole:
            from glmconsult.narrate.whole import whole

            report = whole(words, report, judged, named)
        if spec.figures:
            from glmconsult.narrate.figures import figures

            report = replace(report, figures=figures(words))
        if for_screen:
            return report
        from glmconsult.narrate.methods import paragraph

        return replace(report, methods=paragraph(words, report, named))


def _tests(words: Wording, is_whole: bool) -> tuple[list[Test], Test | None]:
    tests, whole = type_two(words.results.inference)
    labels = {term.name: words.term_label(term) for term in words.coding.terms}
    # The screen quotes η² only for an ANOVA.
    sized = with_eta_squared(words.results, tests) if is_whole or not words.coding.metrics else tests
    return [replace(test, label=labels.get(test.term, "")) for test in sized], whole


def _with_textbook(words: Wording, evidence: Evidence, judged: Judgement) -> Sequence[Check]:
    """The last repair's line also gives the unrepaired result, where that leads to another conclusion."""
    if not judged.textbook or not (result := textbook_result(words, evidence, judged.textbook)):
        return judged.checks
    last = [check for check in judged.checks if check.repair][-1]
    return [
        replace(each, repair=f"{last.repair} {result}") if each is last else each for each in judged.checks
    ]


def _is_quick(model: Model) -> bool:
    """By its size and not by the clock, so that a report is the same on any machine."""
    integrals = 25 * len(model.grouping.terms) * (not model.pdf.is_quadratic)
    work = len(model.rows) * max(model.size, 30) ** 2 * (model.spec.impute or 1) * max(integrals, 1)
    return model.size <= WIDEST_SECOND_FIT and work <= SECOND_FIT_WORK


def _with_advice(
    words: Wording, table: Table, asked: Spec, checks: Sequence[Check], reading: Reading
) -> Iterator[Check]:
    """Each advised model as a command. The first check to advise one says how the conclusions fare there."""
    spec = words.spec
    # Beside a wide model, even building the advised one to learn its size takes seconds.
    may_fit = spec.detail != "brief" and spec.method != "bayes" and words.model.size <= WIDEST_SECOND_FIT
    affordable = MAX_SECOND_FITS if may_fit else 0
    tried: list[Spec] = []
    failed: list[Spec] = []
    for check in checks:
        outcome = None
        if check.spec and check.spec not in tried and len(tried) < affordable:
            tried.append(check.spec)
            try:
                if _is_quick(second := model_of(sample_for(resolved(table, check.spec)))):
                    outcome = verdict(words, Wording(Results(judgement(second).inference))) or None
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
