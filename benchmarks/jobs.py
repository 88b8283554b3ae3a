"""The jobs. Each checks a peer against the reference physics and only then times it."""

import ctypes
import functools
import time
from collections.abc import Callable

import numpy as np

import models
from harness import Batch, Ensemble, Info, Integrator, Kernel, compile_library, pointer
from models import Array, Model

STATES = 1024
# Few enough for their matrices to stay in the cache.
JACOBIAN_STATES = 64
AGREEMENT = 1e-9
SAMPLE_NS = 1_000_000

ACCEL_LOOP = """
typedef void Kernel(const double *, const double *, const double *, double *);

void loop(Kernel *kernel, int passes, int count, int n, int stride,
          const double *q, const double *v, const double *p, double *out) {
    for (int pass = 0; pass < passes; pass++)
        for (int i = 0; i < count; i++) kernel(q + i * stride, v + i * stride, p, out + i * n);
}
"""


class Mismatch(Exception):
    """The peer's results are not those of the reference."""


def sample(
    run: Callable[[], object], seconds: float, clock: Callable[[], int] = time.thread_time_ns
) -> list[int]:
    """CPU nanoseconds of each run: at least three runs, for at least `seconds` in all."""
    times: list[int] = []
    while len(times) < 3 or sum(times) < seconds * 1e9:
        start = clock()
        run()
        times.append(clock() - start)
    return times


def summary(times: list[int], units: int) -> Info:
    return {
        "ns": round(min(times) / units, 2),
        "median_ns": round(float(np.median(times)) / units, 2),
        "repeats": len(times),
    }


def _short(value: float | np.floating) -> float:
    return float(f"{value:.2e}")


def check(actual: Array, expected: Array, what: str = "results") -> float:
    """The worst error, relative to the largest entry of its own row (or to 1, if larger)."""
    scale = np.maximum(1.0, np.abs(expected).max(axis=1, keepdims=True))
    error = float(np.max(np.abs(actual - expected) / scale))
    if not error <= AGREEMENT:
        raise Mismatch(f"{what} differ from the reference by {error:.1e}")
    return _short(error)


@functools.cache
def _case(model: Model, uneven: bool = False) -> tuple[Array, Array, Array, Array]:
    """Angles, rates, parameters and reference accelerations.

    The uneven case exposes parameters that a peer folds in or mixes up.
    """
    q, v = models.random_states(model.n, 16 if uneven else STATES)
    params = model.params * (np.linspace(0.7, 1.4, 2 * model.n + 1) if uneven else 1.0)
    return q, v, params, models.reference_accel(model, params, q, v)


def _time_kernel(
    model: Model,
    peer: Kernel,
    seconds: float,
    reference: Callable[[Model, Array, Array, Array], Array],
    to_absolute: Callable[[Array], Array],
    count: int = STATES,
) -> Info:
    loop = compile_library("loop", ACCEL_LOOP)[0].loop
    function = ctypes.cast(peer.function, ctypes.c_void_p)

    def prepare(uneven: bool) -> tuple[Callable[[int], object], float]:
        q, v, params, _ = _case(model, uneven)
        q, v = q[:count], v[:count]
        expected = reference(model, params, q, v)
        if peer.relative_angles:
            q, v = model.to_relative(q), model.to_relative(v)
        out = np.full(expected.shape, np.nan)
        configured = peer.configure(params)
        given = configured if isinstance(configured, ctypes.c_void_p) else pointer(params)
        if peer.whole_states:
            q = np.hstack([q, v])
        arguments = len(q), out[0].size, q.shape[1], pointer(q), pointer(v), given, pointer(out)
        loop(function, 1, *arguments)
        found = out.swapaxes(-1, -2) if peer.by_columns else out
        found = to_absolute(found) if peer.relative_angles else found
        error = check(found.reshape(len(q), -1), expected.reshape(len(q), -1))
        return lambda passes: loop(function, passes, *arguments), error

    prepare(uneven=True)
    run, error = prepare(uneven=False)
    start = time.thread_time_ns()
    run(1)
    passes = 1 + SAMPLE_NS // (time.thread_time_ns() - start)
    times = sample(lambda: run(passes), seconds)
    return summary(times, passes * count) | {"accel_error": error} | peer.info


def accel(model: Model, peer: Kernel, seconds: float) -> Info:
    return _time_kernel(model, peer, seconds, models.reference_accel, model.to_absolute)


def jacobians(model: Model, peer: Kernel, seconds: float) -> Info:
    def to_absolute(matrices: Array) -> Array:
        return model.paths() @ matrices @ np.linalg.inv(model.paths())

    reference = models.reference_jacobians
    return _time_kernel(model, peer, seconds, reference, to_absolute, JACOBIAN_STATES)


def trajectory(model: Model, peer: Integrator, seconds: float) -> Info:
    from peers.peer_heyoka import reference_state

    q, v, _, expected = _case(model)
    error = check(np.array([peer.accel(*state) for state in zip(q, v, strict=True)]), expected)
    final, steps = peer.run()
    drift = models.energy(model, final) / models.energy(model, model.start) - 1
    result: Info = {
        "steps": steps,
        "energy_error": _short(abs(drift)),
        "state_error": _short(np.abs(final - reference_state(model)).max()),
        "accel_error": error,
    }
    # Process time, because our Python package computes on a thread of its own.
    times = sample(peer.run, seconds, time.process_time_ns)
    return summary(times, 1) | result | peer.info


def batch(model: Model, peer: Batch, seconds: float) -> Info:
    from peers.peer_heyoka import reference_states

    # Chaos makes one member's error a matter of luck, so this is the geometric mean of all.
    errors = np.abs(peer.run() - reference_states(model)).max(axis=1)
    result: Info = {"state_error": _short(np.exp(np.log(errors).mean()))}
    return summary(sample(peer.run, seconds), models.BATCH_SIZE) | result | peer.info


def ensemble(model: Model, peer: Ensemble, seconds: float) -> Info:
    q, v, _, expected = _case(model)
    states = np.hstack(models.random_states(model.n, models.ENSEMBLE_SIZE)).T.copy()
    error = check(peer.accel(states).T[:STATES], expected)
    finals: list[Array] = []
    # Process time, because JAX computes on a thread of its own.
    times = sample(lambda: finals.append(peer.run(states)), seconds, time.process_time_ns)
    state_error = check(finals[-1].T[:STATES], models.reference_rk4(model, q, v), "final states")
    result: Info = {"accel_error": error, "state_error": state_error}
    return summary(times, models.ENSEMBLE_SIZE * models.ENSEMBLE_STEPS) | result | peer.info
