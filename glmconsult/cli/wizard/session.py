"""One sitting with the wizard: read, ask, fit, and then whatever the person wants next."""

import sys
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial

from glmconsult.cli.cell_table import marked_table
from glmconsult.cli.commands.columns import overview_lines
from glmconsult.cli.options import Options
from glmconsult.cli.sources import import_the_models, in_background, open_table
from glmconsult.cli.spinner import spinner
from glmconsult.cli.terminal import screen, show
from glmconsult.cli.wizard import suggestions
from glmconsult.cli.wizard.advice import Advice, advice_in
from glmconsult.cli.wizard.draft import Draft
from glmconsult.cli.wizard.flow import consultation
from glmconsult.cli.wizard.interview import Asker, Interview, answer_to
from glmconsult.cli.wizard.opening import advised_reading, ask_reading
from glmconsult.cli.wizard.question import Back, Choice, Question, page, tell, tell_lines
from glmconsult.cli.wizard.saving import save_plan, save_report
from glmconsult.data.guessing.overview import ColumnSummary, overview
from glmconsult.data.table import Table
from glmconsult.errors import ConsultError
from glmconsult.numerals import counted
from glmconsult.render.formats import render
from glmconsult.report import Report
from glmconsult.spec import Scale, Spec

MOST_COLUMNS_SHOWN = 25
FINISH = Choice("", "finish")
Step = Callable[[], object]


def _recap(report: Report) -> str:
    """A report is taller than most screens, so its opening has scrolled away."""
    warned = sum(check.status == "warning" for check in report.checks)
    warning = f"Mind the {counted(warned, 'warning')} above." * bool(warned)
    return " ".join(filter(None, [*report.findings[:1], warning, "Scroll up for the whole report."]))


class Session:
    table: Table

    def __init__(self, source: str, options: Options, asker: Asker) -> None:
        self.source, self.options, self.asker = source, options, asker
        self.interview = Interview(asker)
        self.columns: dict[str, ColumnSummary] = {}
        self.answered: Spec | None = None
        self.followed: list[Advice] = []
        self.report: Report | None = None
        self.problem: ConsultError | None = None

    def run(self) -> int:
        """Gives the exit status. A hopeless file, and Back from the very first question, are passed on."""
        self._attempt(self._read)
        while True:
            with suppress(Back):
                if not (step := answer_to(self._what_next(), self.asker)):
                    return self.problem.exit_status if self.problem else 0
                self._attempt(step)

    def _attempt(self, step: Step) -> None:
        try:
            step()
        except ConsultError as error:
            if step == self._read and not (self.columns or advised_reading(error)):
                raise
            tell_lines([""])
            tell(str(error), "warning")
            self.problem = None if self.report else error

    def _read(self) -> None:
        self.report, self.columns = None, {}
        with spinner():
            self.table = open_table(self.source, self.options.reading())
            columns = overview(self.table)
        self.columns = {column.name: column for column in columns}
        self.importing = in_background(import_the_models)
        tell_lines(["", *overview_lines(page(), self.table, columns[:MOST_COLUMNS_SHOWN], reasons=False)])
        if len(columns) > MOST_COLUMNS_SHOWN:
            tell(f"... and {len(columns) - MOST_COLUMNS_SHOWN:,} more, which 'glmconsult columns' lists.")
        tell_lines([""])
        self._ask()

    def _ask(self, changing: str | None = None) -> None:
        def flow() -> Spec:
            return consultation(Draft(self.table, self.columns, self.interview.ask, suggested))

        suggested = suggestions.of_sample(self.source)
        answered = self.interview.run(flow, changing)
        for advice in list(self.followed):
            if self.answered and not advice.outlasts(self.answered, answered):
                self.followed.remove(advice)
                tell(f"The advice {advice.flags} was for the earlier answers, and is set aside.")
        self.answered = answered
        self._fit()

    def _consult(self, spec: Spec) -> Report:
        with spinner("Fitting"):
            self.importing.join()
            from glmconsult.consult import consult

            return consult(self.table, spec, reading=self.options.reading())

    def _fit(self) -> None:
        assert self.answered
        self.report = None
        spec = self.answered
        for advice in self.followed:
            spec = replace(spec, **advice.changes)
        report = self._consult(spec)
        self.report, self.problem = report, None
        tell_lines([""])
        tell("The predicted scale picks the row of this table, and the predictors pick the column.")
        tell_lines(["", *marked_table(page(), Scale(report.cell.predicted), report.cell.predictors), ""])
        show(render(report, "text", *screen()))
        if sys.stdout.isatty():
            tell_lines([""])
            tell(_recap(report), "strong")

    def _what_next(self) -> Question:
        change = Choice(self._change, "change an answer and refit")
        if report := self.report:
            save = partial(save_report, self.asker, self.source, report, self._with_figures)
            plan = partial(save_plan, self.asker, self.source, report.spec, self.options.reading())
            choices = [
                FINISH,
                change,
                *(Choice(partial(self._follow, each), each.label, each.flags) for each in advice_in(report)),
                Choice(save, "save the report", "as a web page, text or a table"),
                Choice(plan, "save the answers", "as a plan for batch runs"),
            ]
        else:
            choices = [change if self.columns else Choice(self._reread, "read the file another way"), FINISH]
            if self.problem and (advised := advised_reading(self.problem)):
                mend = partial(self._reread, *advised)
                choices.insert(0, Choice(mend, f"set --{advised[0]} and read again"))
        return Question("Next", "What next?", choices, choices[0].value)

    def _change(self) -> None:
        choices = [Choice(partial(self._undo, each), "Undo the advice", each.flags) for each in self.followed]
        for question, answer in sorted(self.interview.met.values(), key=lambda met: met[0].optional):
            choices.append(
                Choice(partial(self._ask, question.topic), question.topic, question.in_words(answer))
            )
        choices.append(Choice(self._reread, "How the file is read"))
        answer_to(Question("Change", "What do you want to change?", choices), self.asker)()

    def _reread(self, option: str | None = None, value: str | None = None) -> None:
        self.options = ask_reading(self.asker, self.options, option, value)
        self._read()

    def _follow(self, advice: Advice) -> None:
        self.followed.append(advice)
        self._fit()

    def _undo(self, advice: Advice) -> None:
        self.followed.remove(advice)
        self._fit()

    def _with_figures(self, report: Report) -> Report:
        return replace(report, figures=self._consult(replace(report.spec, figures=True)).figures)
