"""What can go wrong, in words meant for the user."""

from collections.abc import Iterable, Sequence
from difflib import get_close_matches
from typing import NamedTuple


class WayOut(NamedTuple):
    """One way past a stop: a short label, and the arguments that take it when added to the command."""

    label: str
    arguments: Sequence[str]


class ConsultError(Exception):
    """A problem stated plainly, with a hint that gives the way out."""

    exit_status = 1

    def __init__(self, problem: str, hint: str = "", ways_out: Sequence[WayOut] = ()) -> None:
        super().__init__(problem, hint, ways_out)
        self.problem = problem
        self.hint = hint
        self.ways_out = ways_out  # the likeliest first

    def __str__(self) -> str:
        return f"{self.problem} {self.hint}".rstrip()


class DataError(ConsultError):
    """The data cannot give a result."""


class UsageError(ConsultError):
    """The request is wrong, whatever the rows hold."""

    exit_status = 2


def suggest(wrong: str, choices: Iterable[str]) -> str:
    """A hint for a name that matches nothing: the near one, or else what there is."""
    by_lower_case = {choice.casefold(): choice for choice in choices}
    if near := get_close_matches(wrong.casefold(), by_lower_case, n=1):
        return f"Did you mean {by_lower_case[near[0]]!r}?"
    names = [repr(choice) for choice in by_lower_case.values()]
    more = f" and {len(names) - 12:,} more" if len(names) > 12 else ""
    return f"The choices are {', '.join(names[:12])}{more}." if names else ""
