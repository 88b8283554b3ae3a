"""What the peers share: their interfaces, the build cache and the C compiler."""

import ctypes
import hashlib
import multiprocessing
import os
import pickle
import resource
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, cast

from models import Array

PREFIX = Path(sys.prefix)
CLANGXX = str(PREFIX.parent / "clang/bin/clang++")
CACHE = PREFIX.parent / "cache"
LIMIT_S = 120
CFLAGS = ("-O3", "-march=native", "-DNDEBUG", "-shared", "-fPIC", "-fno-semantic-interposition")

type Info = dict[str, float | int | str]


class Unavailable(Exception):
    """The peer could not be built for this model."""


@dataclass
class Kernel:
    """The C function void f(q, v, params, out), all arrays of double.

    An `accel` peer writes the accelerations, and a `jacobians` peer those by q and then by v.
    """

    function: Any
    info: Info = field(default_factory=dict)
    relative_angles: bool = False
    by_columns: bool = False
    """Whether it writes a matrix column by column."""
    whole_states: bool = False
    """Whether q points to the angles followed by the rates."""
    configure: Callable[[Array], object] = lambda _params: None
    """Hands the parameters to a peer that keeps them in a model object. Not timed.

    If it returns a pointer, the function is given that in place of the parameters.
    """


@dataclass
class Integrator:
    """A `trajectory` peer."""

    run: Callable[[], tuple[Array, int]]
    """Integrates from the model's start; returns the final state and the steps taken."""
    accel: Callable[[Array, Array], Array]
    """The accelerations it integrates, for one state."""
    info: Info = field(default_factory=dict)


@dataclass
class Batch:
    """A `batch` peer, which takes adaptive steps for many starts at once."""

    run: Callable[[], Array]
    """Integrates from the model's starts; returns the final states, one in each row."""
    info: Info = field(default_factory=dict)


@dataclass
class Ensemble:
    """An `ensemble` peer. States have four rows (q1, q2, v1, v2), one column per pendulum."""

    run: Callable[[Array], Array]
    accel: Callable[[Array], Array]
    info: Info = field(default_factory=dict)


def pointer(array: Any) -> ctypes.c_void_p:
    assert array.flags.c_contiguous
    return cast(ctypes.c_void_p, array.ctypes.data_as(ctypes.c_void_p))


def cached[T](key: str, make: Callable[[], T]) -> tuple[T, float]:
    """Returns make() and the CPU seconds it took, computed once, in a child with a time limit.

    Running out of time is cached too. Any other failure is not.
    """
    path = CACHE / f"{key}.pickle"

    def store(result: tuple[T, float] | None) -> None:
        partial = path.with_suffix(f".{os.getpid()}")
        partial.write_bytes(pickle.dumps(result))
        partial.replace(path)

    def child() -> None:
        signal.setitimer(signal.ITIMER_PROF, LIMIT_S)  # unhandled, so it also stops native code
        start = time.process_time()
        value = make()
        store((value, round(time.process_time() - start, 3)))

    if not path.exists():
        CACHE.mkdir(parents=True, exist_ok=True)
        process = multiprocessing.get_context("fork").Process(target=child)
        process.start()
        process.join()
        if process.exitcode == -signal.SIGPROF:
            store(None)
        elif process.exitcode != 0:
            raise RuntimeError(f"{key} failed with exit code {process.exitcode}")
    result = pickle.loads(path.read_bytes())
    if result is None:
        raise Unavailable(f"{key} ran out of time")
    return cast(tuple[T, float], result)


def compile_library(
    name: str,
    source: str,
    flags: Sequence[str] = (),
    *,
    compiler: str = "gcc",
    limit_s: int = LIMIT_S,
) -> tuple[ctypes.CDLL, float]:
    """Returns the loaded shared library and the CPU seconds that compiling it took."""
    digest = hashlib.sha256(repr((source, compiler, CFLAGS, flags)).encode()).hexdigest()[:12]
    key = f"{name}-{digest}"
    library = CACHE / f"{key}.so"

    def build() -> float:
        path = library.with_suffix(".cpp" if compiler.endswith("++") else ".c")
        path.write_text(source)
        command = [compiler, *CFLAGS, str(path), "-o", str(library), *flags, "-lm"]
        resource.setrlimit(resource.RLIMIT_CPU, (limit_s, limit_s + 5))
        result = subprocess.run(command, capture_output=True, text=True, check=False)
        if "CPU time limit exceeded" in result.stderr:
            signal.raise_signal(signal.SIGPROF)
        if result.returncode != 0:
            raise RuntimeError(result.stderr)
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return round(usage.ru_utime + usage.ru_stime, 2)

    seconds, _ = cached(key, build)
    return ctypes.CDLL(str(library)), seconds
