"""One sitting with the wizard: read, ask, confirm, fit, and then whatever the person wants next."""

import shutil
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache, partial

from glmconsult.analysis import computing, sample_for
from glmconsult.cli.cell_table import marked_table
from glmconsult.cli.options import Options, parse_fit_arguments
from glmconsult.cli.sources import PREFIX, SAMPLES, import_the_models, in_background, open_table
from glmconsult.cli.spinner import spinner
from glmconsult.cli.terminal import screen_of, show
from glmconsult.cli.wizard import gathering, outcome, refinements, variables
from glmconsult.cli.wizard.advice import Advice, advice_in
from glmconsult.cli.wizard.clues import Clues
from glmconsult.cli.wizard.draft import Draft
from glmconsult.cli.wizard.files import save_plan, save_report
from glmconsult.cli.wizard.interview import Asker, Interview, answer_to
from glmconsult.cli.wizard.predictors import ask_predictors
from glmconsult.cli.wizard.question import Back, Choice, Question, page, tell, tell_lines
from glmconsult.consult import consult
from glmconsult.design.request import resolved
from glmconsult.design.sample import Sample
from glmconsult.errors import ConsultError
from glmconsult.models.cells import fitting_cells
from glmconsult.numerals import counted
from glmconsult.render.formats import render
from glmconsult.report import Report
from glmconsult.spec import Reading, Scale, Spec

MENU_HEIGHT = 8
OTHER_ANSWERS = "other answers"


def _recap(report: Report) -> str:
    warned = sum(check.status == "warning" for check in report.checks)
    warning = f"Mind the {counted(warned, 'warning')} above." * bool(warned)
    return " ".join(filter(None, [*report.findings[:1], warning, "Scroll up for the whole report."]))


class Session:
    def __init__(self, source: str, options: Options, asker: Asker) -> None:
        self.source, self.options, self.asker = source, options, asker
        self.interview = Interview(asker)
        self.followed: list[Advice] = []
        self.draft: Draft | None = None  # None while the answers lead to no sample
        self.report: Report | None = None
        self.problem: ConsultError | None = None
        self._told: set[str] = set()
        self._open = lru_cache(4)(self._read)
        self._importing = in_background(import_the_models)
        self._drawn: tuple[Reading, Spec, Sample] | None = None

    def run(self) -> int:
        """Gives the exit status. A hopeless file, and Back from the very first question, are passed on."""
        self._attempt(self._begin)
        while True:
            with suppress(Back):
                if not (step := answer_to(self._what_next(), self.asker)):
                    return self.problem.exit_status if self.problem else 0
                self._attempt(step)

    def _attempt(self, step: Callable[[], object]) -> None:
        try:
            step()
        except ConsultError as error:
            if not self._told:
                raise
            tell_lines([""])
            tell(str(error), "warning")
            self.problem = None if self.report else error

    def _read(self, reading: Reading) -> Clues:
        with spinner():
            clues = Clues(open_table(self.source, reading))
        size = f"{self.source}: {counted(clues.rows, 'row')} and {counted(len(clues.columns), 'column')}."
        for news in (size, *clues.table.notes):
            if news not in self._told:
                tell(news)
                self._told.add(news)
        return clues

    def _draw(self, reading: Reading, spec: Spec) -> Sample:
        if not self._drawn or self._drawn[:2] != (reading, spec):
            table = self._open(reading).table
            with spinner():
                # Listing the loaded libraries while another thread loads one can deadlock.
                self._importing.join()
                with computing():
                    self._drawn = reading, spec, sample_for(resolved(table, spec))
        return self._drawn[2]

    def _questions(self) -> Draft:
        """The consultation from its start. A question is asked only if it applies and is not settled."""
        draft = Draft(self.interview.ask, self._open, self._draw)
        other = refinements.ask_other_options(draft)
        draft.read_with(self.options.plus(other))
        names = draft.settled(lambda: draft.clues).table.names
        sample = SAMPLES[self.source.removeprefix(PREFIX)] if self.source.startswith(PREFIX) else None
        outcome.ask_predicted(draft, parse_fit_arguments(sample.options.split() if sample else ()))
        outcome.ask_focus(draft)
        outcome.ask_about_siblings(draft)
        gathering.ask_trials_or_exposure(draft)
        gathering.ask_weights(draft)
        gathering.ask_case_control(draft)
        gathering.ask_groups(draft)
        ask_predictors(draft)
        draft.add(**other.fields(Spec, names))
        refinements.ask_rows(draft)
        variables.ask_about_columns(draft)
        refinements.ask_about_the_fit(draft)
        for advice in self.followed:
            advice.apply(draft)
        draft.sample()
        return draft

    def _ask(self, changing: Sequence[str] = (), back: bool = False) -> None:
        try:
            self.draft = self.interview.run(self._questions, changing, back)
        except ConsultError:
            self.draft = self.report = None
            raise

    def _begin(self) -> None:
        self._ask()
        while True:
            try:
                return self._change()
            except Back:
                self._ask(back=True)

    def _revise(self) -> None:
        """Going back from the list of guesses keeps the answers that gave the report."""
        before = dict(self.interview.answers), self.interview.met, self.draft
        try:
            self._change()
        except Back:
            self.interview.answers, self.interview.met, self.draft = before
            raise

    def _other_answer(self) -> Sequence[str]:
        guesses = variables.guesses(self.draft) if self.draft else ()
        of_columns = {topic for choice in guesses for topic in choice.value}
        met = sorted(self.interview.met.values(), key=lambda met: (met[0].optional, met[0].kind == "text"))
        choices = [
            Choice((q.topic,), q.topic, q.in_words(answer)) for q, answer in met if q.topic not in of_columns
        ]
        return answer_to(Question("", "Which do you want to change?", choices), self.asker)

    def _confirmation(self) -> Question:
        assert self.draft
        sample = self.draft.sample()
        cells = fitting_cells(
            sample.outcome.scale, sample.spec.pdf, sample.spec.link, bool(sample.spec.trials)
        )
        choices = [
            Choice((), "yes, fit the model", next((cell.name for cell in cells), "")),
            *variables.guesses(self.draft),
            Choice(OTHER_ANSWERS, OTHER_ANSWERS, "groups, interactions, curves, rows and more"),
        ]
        return Question("", "Are these right? Choose a line to change it.", choices, ())

    def _change(self) -> None:
        """Shows every guess on one screen, until the person accepts them. Then it fits."""
        if not self.draft:
            self._ask(self._other_answer())
        while topics := answer_to(self._confirmation(), self.asker):
            with suppress(Back):
                self._ask(self._other_answer() if topics == OTHER_ANSWERS else topics)
        self._fit()

    def _consult(self, **more: bool) -> Report:
        draft = self.draft
        assert draft

        def attempt() -> Report:
            table = draft.clues.table
            with spinner("Fitting"):
                self._importing.join()
                return consult(table, draft.spec(**more), reading=draft.reading)

        return draft.settled(attempt)

    def _fit(self) -> None:
        self.report = None
        self.report, self.problem = (report := self._consult()), None
        tell_lines([""])
        tell("The predicted scale picks the row of this table, and the predictors pick the column.")
        tell_lines(["", *marked_table(page(), Scale(report.cell.predicted), report.cell.predictors), ""])
        show(text := render(report, "text", *screen_of(sys.stdout)))
        if sys.stdout.isatty() and text.count("\n") + MENU_HEIGHT > shutil.get_terminal_size().lines:
            tell_lines([""])
            tell(_recap(report), "strong")

    def _follow(self, advice: Advice) -> None:
        self.followed = [*(each for each in self.followed if each != advice), advice]
        self.interview.answers.pop(advice.topic, None)
        self._ask()
        self._fit()

    def _what_next(self) -> Question:
        finish, change = Choice("", "finish"), Choice(self._revise, "change an answer and refit")
        if not (report := self.report) or not (draft := self.draft):
            return Question("Next", "What next?", [finish, change], finish.value)

        def with_figures() -> Report:
            return replace(report, figures=self._consult(figures=True).figures)

        choices = [
            finish,
            change,
            *(
                Choice(partial(self._follow, advice), f"follow the advice on {advice.check}", advice.flags)
                for advice in advice_in(report, draft)
            ),
            Choice(
                partial(save_report, self.asker, self.source, report, with_figures),
                "save the report",
                "as a web page, Word, LaTeX, text or a table",
            ),
            Choice(
                partial(save_plan, self.asker, self.source, report.spec, draft.reading),
                "save the answers",
                "as a plan for batch runs",
            ),
        ]
        return Question("Next", "What next?", choices, finish.value)
