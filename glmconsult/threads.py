"""Work on pieces of a large input, on all the cores. NumPy and Arrow let go of the interpreter meanwhile."""

import os
import sys
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

Piece = TypeVar("Piece")
Result = TypeVar("Result")
CORES = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
THREADS = min(CORES, 8)


def in_parallel(work: Callable[[Piece], Result], pieces: Iterable[Piece]) -> Iterator[Result]:
    """In the pieces' order, so that sums come out the same on every run."""
    pieces = list(pieces)
    if len(pieces) < 2:
        yield from map(work, pieces)
        return
    with ThreadPoolExecutor(THREADS) as pool:
        yield from pool.map(work, pieces)
