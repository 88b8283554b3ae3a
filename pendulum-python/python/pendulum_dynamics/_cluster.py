"""Hands chunks of work to a Dask client or to a `concurrent.futures` executor."""

import functools
import itertools
import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from typing import Any, TypeVar

from ._native import Model

T = TypeVar("T")

# Each worker's thread has one chunk in hand and one waiting.
IN_FLIGHT = 2
# Work is cut into so many chunks for each thread, so that none stands idle for long at the end.
CHUNKS = 16
CELLS = range(16, 4097)


@functools.lru_cache(maxsize=16)
def _derived(text: str, consts: tuple[tuple[str, int], ...]) -> Model:
    return Model(text, dict(consts))


def restore(text: str, consts: list[tuple[str, int]], values: dict[str, float]) -> Model:
    """Unpickles a model. A worker derives each text once."""
    return _derived(text, tuple(consts)).replace(**values)


def threads(executor: Any) -> int:
    """How many chunks can run at once. A cluster may grow, and may have no worker yet."""
    if hasattr(executor, "nthreads"):
        return max(sum(executor.nthreads().values()), 1)
    return getattr(executor, "_max_workers", None) or os.cpu_count() or 1


def chunk_size(executor: Any, count: int, sizes: range) -> int:
    return min(max(count // (CHUNKS * threads(executor)), sizes[0]), sizes[-1])


def results(
    executor: Any, work: Callable[..., T], tasks: Iterable[tuple[Any, ...]]
) -> Iterator[tuple[int, T]]:
    """Each task's index and result, as they come. Only a bounded number are in flight."""
    pool = executor.get_executor(pure=False) if hasattr(executor, "get_executor") else executor
    waiting = enumerate(tasks)
    flying: dict[Future[T], int] = {}
    try:
        while True:
            room = max(IN_FLIGHT * threads(executor) - len(flying), 0)
            for index, task in itertools.islice(waiting, room):
                flying[pool.submit(work, *task)] = index
            if not flying:
                return
            # The timeout lets new workers be noticed, and Ctrl-C on any system.
            for future in wait(flying, timeout=1, return_when=FIRST_COMPLETED).done:
                yield flying.pop(future), future.result()
    finally:
        for future in flying:
            future.cancel()


def _judge(model: Model, sweep: dict[str, Any], requests: list[Any]) -> list[Any]:
    return model._answer(sweep, requests)


def cells(executor: Any, model: Model, sweep: dict[str, Any], requests: list[Any]) -> list[Any]:
    """The answers for some cells of a map, in order."""
    size = chunk_size(executor, len(requests), CELLS)
    tasks = ((model, sweep, requests[k : k + size]) for k in range(0, len(requests), size))
    answers = dict(results(executor, _judge, tasks))
    return [answer for index in sorted(answers) for answer in answers[index]]
