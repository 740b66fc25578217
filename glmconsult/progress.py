"""How long work says what it is doing. The library only announces; a terminal may listen."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

Item = TypeVar("Item")
listeners: list[Callable[[str, int, int], None]] = []


def announce(stage: str, done: int = 0, total: int = 0) -> None:
    """A stage with a total is shown as a bar, and hides the stages inside it until `done` reaches that."""
    for listener in listeners:
        listener(stage, done, total)


def tracked(stage: str, items: Iterable[Item], total: int) -> Iterator[Item]:
    """Each item counts as done when the next is asked for."""
    try:
        announce(stage, 0, total)
        for done, item in enumerate(items, 1):
            yield item
            announce(stage, done, total)
    finally:
        announce(stage, total, total)
