"""This project, built as a user would build it, or for this CPU."""

import ctypes
import functools
import os
import subprocess
from pathlib import Path

import numpy as np

from harness import CACHE, Batch, Ensemble, Integrator, Kernel, compile_library, pointer
from models import DURATION, ENSEMBLE_DT, ENSEMBLE_STEPS, Array, Model

ROOT = Path(__file__).resolve().parents[2]
RUSTFLAGS = {"native": "-C target-cpu=native"}

C_JACOBIANS = """
__attribute__((nonnull))
void jacobians(const double *q, const double *v, const double *p, double *out) {
    pendulum_jacobians(p, 0, q, v, out, out + PENDULUM_COORDINATES * PENDULUM_COORDINATES, NULL);
}
"""


@functools.cache
def library(build: str) -> ctypes.CDLL:
    """`build` is "default", "native", "avx2", or "loaded" for models that are read at run time."""
    package = "benchmarks-loaded" if build == "loaded" else "benchmarks"
    target = ROOT / "target" if build == "loaded" else CACHE / f"cargo-{build}"
    command = ["cargo", "build", "--quiet", "--release", "--package", package, "--lib"]
    command += ["--features", "avx2"] if build == "avx2" else []
    settings = {"RUSTFLAGS": RUSTFLAGS.get(build, ""), "CARGO_TARGET_DIR": str(target)}
    subprocess.run(command, cwd=ROOT, env=os.environ | settings, check=True)
    return ctypes.CDLL(str(target / f"release/lib{package.replace('-', '_')}.so"))


def kernel(model: Model, build: str, call: str = "plain") -> Kernel:
    """`call` is "plain", "prepared" or "jacobians"."""

    def boxed(name: str, argument: ctypes.c_void_p) -> ctypes.c_void_p:
        function = library(build)[f"{model.name}_{name}"]
        function.restype = ctypes.c_void_p
        return ctypes.c_void_p(function(argument))

    def configure(params: Array) -> ctypes.c_void_p:
        fields = boxed("configure", pointer(params))
        return boxed("prepare", fields) if call == "prepared" else fields

    return Kernel(library(build)[f"{model.name}_{call}"], whole_states=True, configure=configure)


def jacobians(model: Model, build: str) -> Kernel:
    """`build` may also be "c", for the emitted header, which is compiled like the peers' C."""
    if build != "c":
        return kernel(model, build, "jacobians")
    command = "cargo run --quiet --release --package pendulum-cli -- emit - --lang c".split()
    body = f"chain: [l[1..={model.n}]]"
    header = subprocess.check_output(command, cwd=ROOT, input=body, text=True)
    compiled, _ = compile_library(f"pendulum-{model.name}", header + C_JACOBIANS)
    parameters = np.empty(2 * model.n + 1)

    def configure(params: Array) -> ctypes.c_void_p:
        """The header has gravity first, and then each link's length and mass."""
        parameters[0], parameters[1::2] = params[-1], params[model.n : -1]
        parameters[2::2] = params[: model.n]
        return pointer(parameters)

    return Kernel(compiled.jacobians, configure=configure)


def _accelerations(model: Model, q: Array, v: Array) -> Array:
    """One row per state."""
    peer, out = kernel(model, "default"), np.empty_like(q)
    fields = peer.configure(model.params)
    for state, row in zip(np.hstack([q, v]), out, strict=True):
        peer.function(pointer(state), None, fields, pointer(row))
    return out


def integrator(model: Model, tol: float, method: str) -> Integrator:
    function = library("default")[f"{model.name}_{method}"]
    start, state = model.start, model.start
    arguments = pointer(state), ctypes.c_double(DURATION), ctypes.c_double(tol)

    def run() -> tuple[Array, int]:
        state[:] = start
        return state, function(*arguments)

    return Integrator(run, lambda q, v: _accelerations(model, q[None], v[None])[0])


def batch(model: Model, tol: float, method: str) -> Batch:
    function = library("default")[f"{model.name}_{method}_batch"]
    starts, states = model.starts, model.starts

    def run() -> Array:
        states[:] = starts
        function(pointer(states), ctypes.c_double(DURATION), ctypes.c_double(tol))
        return states

    return Batch(run)


def ensemble(model: Model, build: str = "default", threads: int = 1) -> Ensemble:
    function = library(build)[f"{model.name}_ensemble"]
    times = ctypes.c_double(ENSEMBLE_DT), ctypes.c_double(ENSEMBLE_DT * ENSEMBLE_STEPS)

    def run(states: Array) -> Array:
        members = states.T.copy()
        function(pointer(members), *times, ctypes.c_size_t(threads))
        return members.T

    return Ensemble(
        run, lambda states: _accelerations(model, states[:2].T.copy(), states[2:].T.copy()).T
    )
