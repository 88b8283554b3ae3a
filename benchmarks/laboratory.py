#!/usr/bin/env python3
"""Replays and fits the laboratory pendulums of Kaheman et al., and times the fit beside CasADi's.

FOLDER holds their records as the two CSV files that docs/fitting.md describes.
Prints the tables of that page.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

ROOT = Path(__file__).resolve().parents[1]
PYTHON = Path(os.environ.get("PEERS_HOME", Path.home() / ".cache/pendulum-peers"), "env/bin/python")
ONE_THREAD = dict.fromkeys(("RAYON_NUM_THREADS", "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"), "1")

NAMES = ("a1", "I1", "I2", "k1", "k2")
PUBLISHED = (
    0.10856521461039578,
    4.3752942975691005e-4,
    1.268829392577409e-3,
    2.3714278269358068e-4,
    1.0000001933055762e-5,
)
GRAVITY = 9.808580233621502
MASSES = (0.09384397479834065, 0.13759597049941155)
LENGTH = 0.17271920381751893
LOWER_CENTRE = 0.11677901844565573
# Every fit must end within this share of a standard error of every other.
AGREEMENT = 0.05


class Fit(NamedTuple):
    values: list[float]
    errors: list[float]
    rms: float

    @staticmethod
    def parse(line: str) -> "Fit":
        numbers = [float(word) for word in line.split()]
        return Fit(numbers[: len(NAMES)], numbers[len(NAMES) : -1], numbers[-1])

    def distance(self, other: "Fit") -> float:
        """In standard errors."""
        each = zip(self.values, other.values, self.errors, strict=True)
        return max(abs(own - theirs) / error for own, theirs, error in each)


def ours(job: str, folder: Path) -> list[str]:
    command = ["cargo", "run", "--quiet", "--release", "-p", "benchmarks", "--bin", "laboratory"]
    arguments = [*command, "--", job, str(folder)]
    return subprocess.check_output(arguments, cwd=ROOT, text=True).splitlines()


def casadi_motion(interval: float, steps: int, compiled: bool) -> tuple[Any, Any]:
    """The angles after each Runge-Kutta step, and their Jacobian by parameters and start."""
    import casadi as ca

    x, p = ca.SX.sym("x", 4), ca.SX.sym("p", len(NAMES))
    a1, i1, i2, k1, k2 = ca.vertsplit(p)

    def rates(state: Any) -> Any:
        q1, q2, v1, v2 = ca.vertsplit(state)
        m11 = i1 + MASSES[0] * a1**2 + MASSES[1] * LENGTH**2
        m22 = i2 + MASSES[1] * LOWER_CENTRE**2
        coupling = MASSES[1] * LENGTH * LOWER_CENTRE
        m12, spin = coupling * ca.cos(q1 - q2), coupling * ca.sin(q1 - q2)
        weight = GRAVITY * (MASSES[0] * a1 + MASSES[1] * LENGTH)
        f1 = weight * ca.sin(q1) - spin * v2**2 - k1 * v1 + k2 * (v2 - v1)
        f2 = GRAVITY * MASSES[1] * LOWER_CENTRE * ca.sin(q2) + spin * v1**2 - k2 * (v2 - v1)
        determinant = m11 * m22 - m12**2
        a = ca.vertcat(m22 * f1 - m12 * f2, m11 * f2 - m12 * f1) / determinant
        return ca.vertcat(v1, v2, a)

    s1 = rates(x)
    s2 = rates(x + interval / 2 * s1)
    s3 = rates(x + interval / 2 * s2)
    s4 = rates(x + interval * s3)
    after = x + interval / 6 * (s1 + 2 * s2 + 2 * s3 + s4)
    # Carrying the sensitivities along is quicker than differentiating the whole record.
    slopes = ca.SX.sym("slopes", 4, len(NAMES) + 4)
    by_p = ca.horzcat(ca.jacobian(after, p), ca.SX(4, 4))
    carried = ca.mtimes(ca.jacobian(after, x), slopes) + by_p
    options: dict[str, Any] = {"cse": True}
    if compiled:
        flags = {"flags": ["-O3", "-march=native"]}
        options |= {"jit": True, "compiler": "shell", "jit_options": flags}
    step = ca.Function("step", [x, p], [after], options)
    varied = ca.Function("varied", [x, slopes, p], [after, carried], options)
    return step.mapaccum("run", steps), varied.mapaccum("variations", steps, 2, {})


def casadi_fit(folder: Path, compiled: bool) -> Callable[[], Fit]:
    """Single shooting from the published values. Building and compiling it are not timed."""
    import numpy as np
    from scipy.optimize import least_squares

    rows = np.loadtxt(folder / "multiarm_double_free_swing.csv", delimiter=",", skiprows=1)
    records = [rows[rows[:, 0] == segment] for segment in range(3)]
    count, steps = len(NAMES), len(records[0]) - 1
    run, variations = casadi_motion(records[0][1, 1] - records[0][0, 1], steps, compiled)
    first = np.hstack([np.zeros((4, count)), np.eye(4)])

    def buffered(function: Any) -> Callable[..., Any]:
        """Calls it on NumPy's own memory, and returns its last result column by column."""
        results = [np.empty(function.nnz_out(i)) for i in range(function.n_out())]
        buffer, evaluate = function.buffer()
        for i, result in enumerate(results):
            buffer.set_res(i, memoryview(result))

        def call(*arguments: Any) -> Any:
            flat = [np.ravel(argument, order="F") for argument in arguments]
            for i, argument in enumerate(flat):
                buffer.set_arg(i, memoryview(argument))
            evaluate()
            return results[-1]

        return call

    run, variations = buffered(run), buffered(variations)

    def residuals(z: Any) -> Any:
        parts, p = [], np.tile(z[:count], steps)
        for record, start in zip(records, z[count:].reshape(-1, 4), strict=True):
            states = np.vstack([start, run(start, p).reshape(steps, 4)])
            parts.append((states[:, :2] - record[:, 2:4]).ravel())
        return np.concatenate(parts)

    def jacobian(z: Any) -> Any:
        whole, p = np.zeros((len(records), 2 * (steps + 1), len(z))), np.tile(z[:count], steps)
        for k, start in enumerate(z[count:].reshape(-1, 4)):
            slopes = variations(start, first, p).reshape(steps, count + 4, 4)
            part = np.vstack(
                [first[:2], slopes[:, :, :2].transpose(0, 2, 1).reshape(2 * steps, -1)]
            )
            whole[k, :, :count] = part[:, :count]
            whole[k, :, count + 4 * k : count + 4 * k + 4] = part[:, count:]
        return whole.reshape(-1, len(z))

    def fit() -> Fit:
        start = np.concatenate([PUBLISHED, *(record[0, 2:6] for record in records)])
        found = least_squares(residuals, start, jacobian, x_scale="jac")
        variance = 2 * found.cost / (len(found.fun) - len(start))
        errors = np.sqrt(variance * np.diag(np.linalg.inv(found.jac.T @ found.jac)))
        return Fit(list(found.x[:count]), list(errors[:count]), np.sqrt(np.mean(found.fun**2)))

    return fit


def least_time(fit: Callable[[], Fit]) -> float:
    times: list[float] = []
    while sum(times) < 1:
        start = time.perf_counter()
        fit()
        times.append(time.perf_counter() - start)
    return min(times)


def require_agreement(what: str, own: Fit, others: list[Fit]) -> None:
    distance = max(own.distance(other) for other in others)
    print(f"{what}: within {distance:.3f} standard errors")
    if distance > AGREEMENT:
        sys.exit("the fits differ")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--rounds", type=int, default=5)
    arguments = parser.parse_args()
    folder = arguments.folder.resolve()
    if Path(sys.executable) != PYTHON:
        subprocess.run([ROOT / "benchmarks/setup.sh"], check=True, stdout=sys.stderr)
        os.execve(PYTHON, [str(PYTHON), *sys.argv], os.environ | ONE_THREAD)

    print("| Pendulum | Segment | RMS error of each angle, rad | Largest error, rad |")
    print("| --- " * 4 + "|", *ours("replay", folder), sep="\n")

    own, *others = (Fit.parse(line) for line in ours("fit", folder))
    print("\n| | " + " | ".join(NAMES) + " |\n" + "| --- " * (len(NAMES) + 1) + "|")
    print("| Value | " + " | ".join(f"{value:.5e}" for value in own.values) + " |")
    print("| Standard error | " + " | ".join(f"{error:.1e}" for error in own.errors) + " |")
    print(f"\nThe residual is {own.rms:.6f} rad.")
    require_agreement(f"{len(others) + 1} starts that are 30% off", own, others)

    # CasADi compiles in the working folder.
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        peers = {
            "CasADi and SciPy": casadi_fit(folder, compiled=False),
            "The same, compiled by gcc": casadi_fit(folder, compiled=True),
        }
        require_agreement("CasADi", own, [fit() for fit in peers.values()])
        rounds = [
            [float(ours("time", folder)[-1]), *map(least_time, peers.values())]
            for _ in range(arguments.rounds)
        ]
        times = [min(column) for column in zip(*rounds, strict=True)]
        print("\n| The fit | ms | Against ours |\n" + "| --- " * 3 + "|")
        for name, seconds in zip(["pendulum", *peers], times, strict=True):
            print(f"| {name} | {seconds * 1e3:.1f} | {seconds / times[0]:.1f}× |")
        del peers


if __name__ == "__main__":
    main()
