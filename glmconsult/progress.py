"""How long work says what it is doing. The library only calls `announce`; a terminal may listen."""

from collections.abc import Callable

listeners: list[Callable[[str], None]] = []


def announce(stage: str) -> None:
    for listener in listeners:
        listener(stage)
