"""The benchmark's models and inputs, and the reference physics that peers are checked against."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

type Array = NDArray[np.float64]

DURATION = 10.0
BATCH_SIZE = 128
ENSEMBLE_SIZE = 65_536
ENSEMBLE_STEPS = 200
ENSEMBLE_DT = 0.01
ROPE_SPRING = 100.0
ROPE_DAMPER = 1.0


@dataclass(frozen=True)
class Model:
    """Point masses on massless rods. Rod i hangs from mass parents[i], or the pivot for -1."""

    name: str
    parents: tuple[int, ...]
    start_angles: tuple[float, ...]
    rope: bool = False
    """A chain of uniform rods instead, with a spring and a damper at each hinge."""

    @property
    def n(self) -> int:
        return len(self.parents)

    @property
    def params(self) -> Array:
        """The run-time parameters: n masses, n lengths, then gravity."""
        return np.array([1.0] * (2 * self.n) + [9.81])

    @property
    def start(self) -> Array:
        """The initial state of the trajectory job: n angles, then n rates."""
        return np.array([*self.start_angles, *[0.0] * self.n])

    @property
    def starts(self) -> Array:
        """Those of the batch job, one in each row. Each has all angles 1e-6 beyond the last."""
        return self.start + np.outer(np.arange(BATCH_SIZE), [1e-6] * self.n + [0.0] * self.n)

    def paths(self) -> Array:
        """Entry (k, i) is 1 where rod i lies between the pivot and mass k."""
        paths = np.eye(self.n)
        for k, parent in enumerate(self.parents):
            if parent >= 0:
                paths[k] += paths[parent]
        return paths

    def to_relative(self, absolute: Array) -> Array:
        padded = np.pad(absolute, ((0, 0), (0, 1)))  # column -1 is the fixed pivot
        return np.ascontiguousarray(absolute - padded[:, self.parents])

    def to_absolute(self, relative: Array) -> Array:
        return relative @ self.paths().T


def _chain(n: int) -> Model:
    return Model(f"chain{n}", tuple(range(-1, n - 1)), (2.0,) * n)


_DUAL = Model("dual", (-1, 0, 0), (2.0, 1.0, -0.5))
_ROPE = replace(_chain(100), name="rope100", rope=True)
MODELS = {m.name: m for m in (_chain(2), _DUAL, *map(_chain, (3, 5, 10, 20, 50, 100)), _ROPE)}


def random_states(n: int, count: int) -> tuple[Array, Array]:
    """Angles in [-pi, pi) and rates in [-2, 2), one row per state.

    The stream is SplitMix64 from seed 0 (per state: n angles, then n rates), so that
    a benchmark in another language can use the very same inputs.
    """
    z = np.arange(1, 2 * n * count + 1, dtype=np.uint64) * np.uint64(0x9E3779B97F4A7C15)
    z = (z ^ (z >> 30)) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ (z >> 27)) * np.uint64(0x94D049BB133111EB)
    unit = (((z ^ (z >> 31)) >> 11) * 2.0**-52 - 1.0).reshape(count, 2, n)
    return np.pi * unit[:, 0], 2.0 * unit[:, 1]


def _coefficients(model: Model, params: Array) -> tuple[Array, Array]:
    """(C, w) of the Lagrangian sum(C_ij cos(q_i - q_j) v_i v_j) / 2 + sum(w_i cos q_i)."""
    mass, length, g = params[: model.n], params[model.n : -1], params[-1]
    arms = model.paths() * length - np.diag(length / 2) * model.rope
    own_inertia = np.diag(mass * length**2 / 12) * model.rope
    return arms.T @ (mass[:, None] * arms) + own_inertia, g * (mass @ arms)


def reference_accel(model: Model, params: Array, q: Array, v: Array) -> Array:
    """Accelerations from the closed-form mass matrix, one row per state."""
    coupling, weight = _coefficients(model, params)
    delta = q[:, :, None] - q[:, None, :]
    force = -(coupling * np.sin(delta)) @ (v * v)[..., None] - (weight * np.sin(q))[..., None]
    if model.rope:
        torque = -model.to_relative(ROPE_SPRING * q + ROPE_DAMPER * v)
        force -= np.diff(torque, append=0.0)[..., None]
    return np.asarray(np.linalg.solve(coupling * np.cos(delta), force)[..., 0])


def reference_jacobians(model: Model, params: Array, q: Array, v: Array) -> Array:
    """By q and by v, with the shape (states, 2, n, n). Complex steps give them exactly."""
    step = 1e-30
    units = 1j * step * np.eye(model.n)
    by_q = [reference_accel(model, params, q + unit, v).imag for unit in units]
    by_v = [reference_accel(model, params, q, v + unit).imag for unit in units]
    return np.array(np.transpose([by_q, by_v], (2, 0, 3, 1)) / step)


def energy(model: Model, state: Array) -> np.longdouble:
    """Total energy in extended precision, with zero potential at the pivot's height."""
    coupling, weight = _coefficients(model, model.params.astype(np.longdouble))
    q, v = np.split(state.astype(np.longdouble), 2)
    return np.longdouble(v @ (coupling * np.cos(q[:, None] - q)) @ v / 2 - weight @ np.cos(q))


def reference_rk4(model: Model, q: Array, v: Array) -> Array:
    """Final states of the ensemble job, one row per pendulum."""

    def rate(y: Array) -> Array:
        angles, rates = np.hsplit(y, 2)
        return np.hstack([rates, reference_accel(model, model.params, angles, rates)])

    y, h = np.hstack([q, v]), ENSEMBLE_DT
    for _ in range(ENSEMBLE_STEPS):
        k1 = rate(y)
        k2 = rate(y + h / 2 * k1)
        k3 = rate(y + h / 2 * k2)
        y = y + h / 6 * (k1 + 2 * (k2 + k3) + rate(y + h * k3))
    return y
