"""The answers so far. Going back, or changing one, runs the questions again and skips those still settled."""

from collections.abc import Callable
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
        self.answers: dict[str, Any] = {}
        self.met: dict[str, tuple[Question, Any]] = {}  # what the last run used, in order
        self._reopened: set[str] = set()
        self._asked: list[str] = []

    def _stands(self, question: Question) -> bool:
        if question.topic not in self.answers or not question.offers(self.answers[question.topic]):
            return False
        try:
            question.check(self.answers[question.topic])
        except ConsultError:
            return False
        return True

    def ask(self, question: Question) -> Any:
        topic, stands = question.topic, self._stands(question)
        answer = self.answers[topic] if stands else question.default
        if answer is not None and not question.offers(answer):
            answer = None
        if topic in self._reopened or not (stands or question.optional):
            answer = self.answers[topic] = answer_to(
                replace(question, default=answer, answered=stands), self.asker
            )
            self._reopened.discard(topic)
            self._asked.append(topic)
        self.met[topic] = question, answer
        return answer

    def run(self, flow: Callable[[], Result], changing: str | None = None) -> Result:
        """Back from the first question asked leaves everything as it was, and is passed on."""
        before = dict(self.answers), self.met
        self._reopened, self._asked = {changing} if changing else set(), []
        while True:
            self.met = {}
            try:
                return flow()
            except Back:
                if not self._asked:
                    self.answers, self.met = before
                    raise
                self._reopened.add(self._asked.pop())
