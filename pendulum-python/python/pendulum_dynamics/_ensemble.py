"""Lays the members of an ensemble out in a row, and puts their results back into shape."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _cluster
from ._arrays import Array, real, summary
from ._errors import ArgumentError, Error
from ._native import Model, Table

MEMBERS = range(128, 65_537)


@dataclass(frozen=True, eq=False)
class Report:
    """How each member of an ensemble ended. The last axes of each array are the members'."""

    q: Array
    v: Array
    end_times: Array
    """The time that each reached: the end, or that of its stop or its failure."""
    stopped: NDArray[np.bool_]
    """Whether `until` stopped it."""
    minima: Array
    """Of each of the `extremes`, over the member's start and the ends of its steps."""
    maxima: Array
    failures: dict[int, str]
    """The cause for each member that failed, by its index in the flattened arrays."""

    def table(self) -> Table:
        """A row for each member: `member`, `t` and `outcome`."""
        outcomes = ["stopped" if stopped else "finished" for stopped in self.stopped.flat]
        for member, cause in self.failures.items():
            outcomes[member] = f"failed: {cause}"
        times = self.end_times.ravel()
        return Table({"member": np.arange(times.size), "t": times, "outcome": outcomes})

    def __repr__(self) -> str:
        return summary(self, ["q", "v", "end_times", "stopped"])


def _per_coordinate(name: str, values: ArrayLike, count: int) -> Array:
    array = np.atleast_1d(real(values))
    if array.shape[:1] != (count,):
        raise ArgumentError(
            f"`{name}` has the shape {array.shape}, but its first axis must run over the "
            f"{count} coordinates"
        )
    return array


def _advance(model: Model, *arguments: Any) -> tuple[Any, ...]:
    return model._advance(*arguments)


def advance(
    model: Model,
    q: ArrayLike,
    v: ArrayLike | None,
    vary: Mapping[str, ArrayLike] | None,
    settings: dict[str, Any],
    executor: Any,
    chunk: int | None,
) -> Report:
    n = len(model.coordinate_names)
    halves = [_per_coordinate("q", q, n), _per_coordinate("v", np.zeros(n) if v is None else v, n)]
    varied = {name: real(values) for name, values in (vary or {}).items()}
    shapes = [half.shape[1:] for half in halves] + [values.shape for values in varied.values()]
    try:
        shape = np.broadcast_shapes(*shapes)
    except ValueError:
        raise ArgumentError(f"the shapes of the members do not broadcast: {shapes}") from None
    if chunk == 0:
        raise ArgumentError("`chunk` is 0, but it must be at least 1")

    def task(part: slice) -> tuple[Any, ...]:
        """A view of the members is spelt out only for one chunk at a time."""

        def members(values: Array) -> Array:
            return np.broadcast_to(values, shape).flat[part]

        q, v = (np.array([members(row) for row in half]) for half in halves)
        return model, q, v, {name: members(values) for name, values in varied.items()}, settings

    count = size = int(np.prod(shape))
    parts: Iterable[tuple[int, tuple[Any, ...]]]
    if executor is None:
        parts = [(0, _advance(*task(slice(None))))]
    else:
        # A mistake is reported from here, and not once by each worker.
        _advance(*task(slice(0)))
        settings = settings | {"threads": settings["threads"] or 1}
        size = chunk or _cluster.chunk_size(executor, count, MEMBERS)
        tasks = (task(slice(k, k + size)) for k in range(0, count, size))
        parts = _cluster.results(executor, _advance, tasks)
    return _gathered(parts, size, (n, len(settings["extremes"])), shape)


def _gathered(
    parts: Iterable[tuple[int, tuple[Any, ...]]],
    size: int,
    rows: tuple[int, int],
    shape: tuple[int, ...],
) -> Report:
    """`rows` are the numbers of coordinates and of extremes."""
    count, (n, followed) = int(np.prod(shape)), rows
    q, v, times = np.empty((n, count)), np.empty((n, count)), np.empty(count)
    stopped, ends = np.empty(count, dtype=bool), np.empty((2, followed, count))
    failures: dict[int, str] = {}
    for index, (*arrays, extremes, failed) in parts:
        part = slice(index * size, (index + 1) * size)
        q[:, part], v[:, part], times[part], stopped[part] = arrays
        ends[..., part] = extremes.T
        failures.update((part.start + member, cause) for member, cause in failed)
    minima, maxima = ends.reshape(2, followed, *shape)
    report = Report(
        q.reshape(n, *shape),
        v.reshape(n, *shape),
        times.reshape(shape),
        stopped.reshape(shape),
        minima,
        maxima,
        dict(sorted(failures.items())),
    )
    if failures:
        first, others = min(failures), len(failures) - 1
        more = f" (and {others} more)" if others else ""
        error = Error(f"member {first} failed{more}: {failures[first]}")
        error.partial = report
        raise error
    return report
