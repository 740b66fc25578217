"""Work on pieces of a large input, on all the cores. NumPy and Arrow let go of the interpreter meanwhile."""

import os
import sys
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    from threadpoolctl import ThreadpoolController

Piece = TypeVar("Piece")
Result = TypeVar("Result")
CORES = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
THREADS = min(CORES, 8)


@cache
def libraries() -> "ThreadpoolController":
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


def share_the_algebra() -> None:
    """Give BLAS every core, until the limit around the whole analysis is lifted."""
    libraries().limit(limits=THREADS)


def in_parallel(work: Callable[[Piece], Result], pieces: Iterable[Piece]) -> Iterator[Result]:
    """In the pieces' order, so that sums come out the same on every run."""
    pieces = list(pieces)
    if len(pieces) < 2:
        yield from map(work, pieces)
        return
    with ThreadPoolExecutor(THREADS) as pool:
        yield from pool.map(work, pieces)
