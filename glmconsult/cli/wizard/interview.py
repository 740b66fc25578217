"""The answers so far. Going back, or changing one, runs the questions again and skips those still settled."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any, Protocol, TypeVar

from glmconsult.cli.wizard.question import Back, Question, tell
from glmconsult.errors import ConsultError

MOST_TRIES = 20  # so that an endless pipe of wrong answers ends
Result = TypeVar("Result")


class Asker(Protocol):
    def __call__(self, question: Question, again: bool = False) -> Any: ...


class GaveUp(Exception):
    """Too many answers in a row could not be used."""


def answer_to(question: Question, asker: Asker) -> Any:
    """A wrong answer is explained, and the question asked again."""
    for tries in range(MOST_TRIES):
        try:
            answer = asker(question, again=tries > 0)
            question.check(answer)
        except ConsultError as error:
            tell(str(error), "warning")
        else:
            return answer
    raise GaveUp


class Interview:
    def __init__(self, asker: Asker) -> None:
        self.asker = asker
        self.answers: dict[str, tuple[Any, Any]] = {}  # each with what was suggested at the time
        self.met: dict[str, tuple[Question, Any]] = {}  # what the last run used, in order
        self._asked: list[str] = []
        self._reopened: set[str] = set()

    def _earlier(self, question: Question) -> Any:
        """An answer that is still possible. A suggestion that was merely accepted gives way to a new one."""
        answer, suggested = self.answers.get(question.topic, (None, None))
        if answer is None or not question.offers(answer) or answer == suggested != question.default:
            return None
        try:
            question.check(answer)
        except ConsultError:
            return None
        return answer

    def ask(self, question: Question) -> Any:
        topic, earlier = question.topic, self._earlier(question)
        answer = question.default if earlier is None else earlier
        if answer is not None and not question.offers(answer):
            answer = None
        is_settled = earlier is not None or (question.optional and answer is not None)
        if topic in self._reopened or not is_settled:
            answer = answer_to(replace(question, default=answer), self.asker)
            self.answers[topic] = answer, question.default
            self._reopened.discard(topic)
            self._asked.append(topic)
        self.met[topic] = question, answer
        return answer

    def run(self, flow: Callable[[], Result], changing: Iterable[str] = (), back: bool = False) -> Result:
        """Back from the first question asked leaves everything as it was, and is passed on."""
        before, first = (dict(self.answers), self.met), 0 if back else len(self._asked)
        self._reopened = set(changing)
        while True:
            if back:
                if len(self._asked) <= first:
                    self.answers, self.met = before
                    raise Back
                self._reopened.add(self._asked.pop())
            self.met = {}
            try:
                return flow()
            except Back:
                back = True
