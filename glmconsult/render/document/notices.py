"""A report's checks and repairs, as each edition tells them."""

from collections.abc import Iterable

from glmconsult.numerals import joined, when
from glmconsult.render.document.blocks import Notice
from glmconsult.report import Check, Report, Status


def _with_status(report: Report, *statuses: Status) -> dict[str, Check]:
    """By their anchors, in the order of the statuses."""
    anchored = {f"check-{place}": check for place, check in enumerate(report.checks, 1)}
    return {key: check for status in statuses for key, check in anchored.items() if check.status == status}


def _once_each(notices: Iterable[Notice]) -> list[Notice]:
    """Notices that advise the same command stand together, with that command after the last."""
    together: dict[object, list[Notice]] = {}
    for place, notice in enumerate(notices):
        together.setdefault(notice.command or place, []).append(notice)
    return [
        each if each is own[-1] else each._replace(command=None) for own in together.values() for each in own
    ]


def _command(check: Check, pinned: bool) -> str | None:
    return check.command if pinned else check.short_command or check.command


def checks(report: Report, *statuses: Status, pinned: bool = True) -> list[Notice]:
    """Each in full. A command that is not pinned leaves the guesses out."""
    return _once_each(
        Notice(c.status, joined(c.finding, c.meaning, c.advice, c.second_fit), _command(c, pinned), anchor)
        for anchor, c in _with_status(report, *statuses).items()
    )


def repairs(report: Report) -> list[Notice]:
    return [Notice("repaired", repair) for repair in report.estimation.repairs]


def cautions(report: Report) -> list[Notice]:
    """What a reader must know before quoting a document, each with a link to its check."""
    failed = _with_status(report, "repaired", "warning")
    linked = [
        Notice(each.status, joined(each.repair or each.finding, each.advice, each.second_fit), details=anchor)
        for anchor, each in failed.items()
        if each.repair or each.command or each.status == "warning"
    ]
    told = {each.repair for each in failed.values()}
    return [*(notice for notice in repairs(report) if notice.text not in told), *linked]


def advice(report: Report) -> list[Notice]:
    """One piece for a repaired model, unless a warning has given some."""
    first = next(
        (each for each in _with_status(report, "warning", "repaired").values() if each.command), None
    )
    if first is None or first.status == "warning":
        return []
    return [Notice("advice", joined(first.finding, first.advice, first.second_fit), _command(first, False))]


def tally(report: Report) -> str:
    if warnings := len(_with_status(report, "warning")):
        return f"Mind the warning{'s' * (warnings > 1)} above."
    passed = len(_with_status(report, "ok"))
    return when(passed, "All checks passed." if passed == len(report.checks) else "The other checks passed.")
