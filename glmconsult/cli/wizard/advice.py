"""A check's advice, kept apart from the answers so that it outlasts a change to one of them."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from glmconsult.cli.wizard.draft import Draft
from glmconsult.cli.wizard.question import Choice, Question
from glmconsult.command import advised, options
from glmconsult.report import Report
from glmconsult.shells import quoted


def _grounds(draft: Draft, changed: Iterable[str]) -> list[object]:
    spec = vars(draft.spec())
    return [draft.sample().outcome.scale, *(spec[name] for name in ("predicted", "trials", "pdf", *changed))]


@dataclass(frozen=True)
class Advice:
    check: str
    flags: str  # what it adds to the command
    changes: dict[str, Any]
    grounds: list[object]

    @property
    def topic(self) -> str:
        return f"The advice {self.flags}"

    def apply(self, draft: Draft) -> None:
        """It was given for one predicted column, and holds until what it changed is answered anew."""
        choices = [Choice(True, "follow it"), Choice(False, "set it aside")]
        question = Question(self.topic, f"What about the advice {self.flags}?", choices, True, optional=True)
        if _grounds(draft, self.changes) == self.grounds and draft.ask(question):
            draft.fields |= self.changes


def advice_in(report: Report, draft: Draft) -> list[Advice]:
    asked, found = draft.spec(), {}
    for check in reversed(report.checks):
        if check.spec and check.status != "ok" and (new := advised(asked, report.spec, check.spec)) != asked:
            changes = {name: value for name, value in vars(new).items() if value != getattr(asked, name)}
            added = (option for option in options(new) if option not in options(asked))
            flags = " ".join(f"--{name} {quoted(value) if value else ''}".strip() for name, value in added)
            found[flags] = Advice(check.name, flags or "for fewer terms", changes, _grounds(draft, changes))
    return list(reversed(found.values()))
