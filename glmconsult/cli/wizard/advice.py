"""A check's advice, kept apart from the answers so that it outlasts a change to one of them."""

import re
from dataclasses import dataclass, fields
from typing import Any

from glmconsult.command import options, quoted
from glmconsult.report import Report
from glmconsult.spec import Reading, Spec


def _differences(old: Spec, new: Spec) -> dict[str, Any]:
    names = (field.name for field in fields(Spec))
    return {name: getattr(new, name) for name in names if getattr(old, name) != getattr(new, name)}


@dataclass(frozen=True)
class Advice:
    label: str
    flags: str  # what it adds to the command
    changes: dict[str, Any]

    def outlasts(self, old: Spec, new: Spec) -> bool:
        """Advice was given for one predicted column, and holds until what it changed is answered anew."""
        name = str(old.predicted)
        same_row = old.predicted == new.predicted and old.scales[name] == new.scales[name]
        return same_row and not _differences(old, new).keys() & {*self.changes, "trials", "pdf"}


def advice_in(report: Report) -> list[Advice]:
    before = set(options(report.spec, Reading()))
    found: dict[str, Advice] = {}
    for check in report.checks:
        if check.spec and check.status != "ok" and (changes := _differences(report.spec, check.spec)):
            added = (option for option in options(check.spec, Reading()) if option not in before)
            flags = " ".join(f"--{name} {quoted(value or '')}" for name, value in added) or "fewer terms"
            label = f"follow the advice on {re.sub('[-_]', ' ', check.name)}"
            found.setdefault(flags, Advice(label, flags, changes))
    return list(found.values())
