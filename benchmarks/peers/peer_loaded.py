"""This project without a build for each model: the evaluator, and the Python package."""

import functools
import importlib
import os
import subprocess
import sys
from typing import Any

from harness import CACHE, Ensemble, Integrator
from models import DURATION, ENSEMBLE_DT, ENSEMBLE_STEPS, Array, Model
from peers.peer_pendulum import ROOT


@functools.cache
def _loaded(model: Model) -> Any:
    """Builds the package as `pip install` does, and reads a chain."""
    pip = [sys.executable, "-m", "pip", "install", "--quiet", "--root-user-action", "ignore"]
    options = "--no-deps", "--upgrade", "--target", str(CACHE / "python")
    settings = os.environ | {"CARGO_TARGET_DIR": str(CACHE / "cargo-python")}
    subprocess.run([*pip, *options, str(ROOT / "pendulum-python")], env=settings, check=True)
    sys.path.append(str(CACHE / "python"))
    return importlib.import_module("pendulum_dynamics").Model(f"chain: [l[1..={model.n}]]")


def integrator(model: Model, tol: float) -> Integrator:
    loaded, (q, v) = _loaded(model), model.start.reshape(2, -1)

    def run() -> tuple[Array, int]:
        result = loaded.simulate(q, v, (0, DURATION), tolerance=tol)
        end = model.start
        end[: model.n], end[model.n :] = result.q[:, -1], result.v[:, -1]
        return end, result.statistics.steps

    return Integrator(run, lambda q, v: loaded.accelerations(0.0, q, v))


def ensemble(model: Model) -> Ensemble:
    loaded, span = _loaded(model), (0, ENSEMBLE_DT * ENSEMBLE_STEPS)

    def run(states: Array) -> Array:
        ends = states.copy()
        report = loaded.ensemble(
            ends[:2], ends[2:], span, method="rk4", step=ENSEMBLE_DT, threads=1
        )
        ends[:2], ends[2:] = report.q, report.v
        return ends

    return Ensemble(run, lambda states: loaded.accelerations(0.0, states[:2], states[2:]))
