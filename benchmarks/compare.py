#!/usr/bin/env python3
"""Times this project beside the peers, and prints the tables of docs/performance.md."""

import argparse
import ctypes
import itertools
import json
import os
import subprocess
import sys
import time
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import run

# This file starts in the system's Python, which may be too old for a `type` statement.
Row = dict[str, Any]

HERE = Path(__file__).resolve().parent
OURS = "pendulum"
OUR_TOLERANCES = [float(f"{m}e-{e}") for e in range(6, 16) for m in (3, 1)]
# SciPy is hundreds of times slower than the rest, and loaded models have tables of their own.
NOT_COMPARED = ("scipy-dop853", "pendulum-loaded", "pendulum-python")
CRITICAL_LOADS = {"ziegler": 41 / 28 + 0.01**2 / 2, "beck40": 20.013202}


def measure(job: str, peers: Iterable[str], rounds: int, *options: str) -> list[Row]:
    """The fastest of several rounds, since other work on the machine only ever slows one down."""
    best: dict[tuple[object, ...], Row] = {}
    command = [sys.executable, str(HERE / "run.py"), "--job", job, "--peer", *peers, *options]
    for _ in range(rounds):
        for line in subprocess.check_output(command, text=True).splitlines():
            row = json.loads(line)
            key = row["model"], row["peer"], row.get("tol")
            if row["ns"] is not None and (key not in best or row["ns"] < best[key]["ns"]):
                best[key] = row
    return list(best.values())


def names(job: str) -> list[str]:
    return [peer.name for peer in run.PEERS if peer.job == job and peer.name not in NOT_COMPARED]


def fastest(rows: Iterable[Row]) -> Row:
    return min(rows, key=lambda row: row["ns"])


def table(*rows: Iterable[object]) -> None:
    cells = [[str(cell) for cell in row] for row in rows]
    for row in [cells[0], ["---"] * len(cells[0]), *cells[1:]]:
        print("|", " | ".join(row), "|")
    print(flush=True)


def accelerations(rounds: int) -> list[Row]:
    rows, lines = measure("accel", names("accel"), rounds), []
    for model in run.JOB_MODELS["accel"]:
        rival = fastest(r for r in rows if r["model"] == model and OURS not in r["peer"])
        ours = {row["peer"]: row["ns"] for row in rows if row["model"] == model}
        times = [ours[f"{OURS}-{build}"] for build in ("default", "native", "prepared")]
        ratios = [f"{ns:.1f} ({rival['ns'] / ns:.2f}×)" for ns in times]
        lines.append([model, f"{rival['ns']:.1f} ({rival['peer']})", *ratios])
    table(["Model", "Fastest peer, ns", "Default build", "Native", "Native, prepared"], *lines)
    return rows


def jacobians(rounds: int) -> None:
    rows, lines = measure("jacobians", names("jacobians"), rounds), []
    for model in run.JOB_MODELS["jacobians"]:
        own = [row for row in rows if row["model"] == model]
        rivals = [fastest(r for r in own if kin in r["peer"]) for kin in ("casadi", "pinocchio")]
        ours = {row["peer"]: row["ns"] for row in own}
        times = [ours[f"{OURS}-{build}"] for build in ("default", "native", "c")]
        ratios = [f"{ns:.0f} ({fastest(rivals)['ns'] / ns:.2f}×)" for ns in times]
        lines.append([model, *(f"{rival['ns']:.0f}" for rival in rivals), *ratios])
    table(["Model", "CasADi, ns", "Pinocchio", "Default build", "Native", "Emitted C"], *lines)


def at_least_as_accurate(sweep: list[Row], error: float) -> Row:
    """The loosest tolerance from which on all do as well, so that no lucky run counts.

    Where rounding keeps even the tightest from doing so, it is the tightest.
    """
    sweep = sorted(sweep, key=lambda row: row["tol"])
    worse = next((i for i, row in enumerate(sweep) if row["state_error"] > error), len(sweep))
    return sweep[max(worse - 1, 0)]


def time_and_error(row: Row) -> str:
    return f"{row['ns'] / 1e3:.0f} ({row['state_error']:.0e})"


def trajectories(rounds: int) -> None:
    rivals = measure("trajectory", [n for n in names("trajectory") if OURS not in n], rounds)
    sweep = "--seconds", "0.02", "--tol", *map(str, OUR_TOLERANCES)
    ours, lines = measure("trajectory", [f"{OURS}-taylor"], rounds, *sweep), []
    for model in run.JOB_MODELS["trajectory"]:
        for family in ("heyoka", "odeint"):
            for tol in run.TOLERANCES:
                kin = (r for r in rivals if (r["model"], r["tol"]) == (model, tol))
                rival = fastest(row for row in kin if family in row["peer"])
                own = [row for row in ours if row["model"] == model]
                match = at_least_as_accurate(own, rival["state_error"])
                cells = map(time_and_error, (rival, match))
                ratio = f"{rival['ns'] / match['ns']:.1f}×"
                lines.append([model, f"{rival['peer']}, {tol}", *cells, match["tol"], ratio])
    header = "Model", "Peer, tolerance", "Its µs (error)", "Ours", "Our tolerance", "Ratio"
    table(header, *lines)


def batches(rounds: int) -> None:
    rivals = measure("batch", [name for name in names("batch") if OURS not in name], rounds)
    methods = [name for name in names("batch") if OURS in name]
    sweep = "--seconds", "0.02", "--tol", *map(str, OUR_TOLERANCES)
    ours, lines = measure("batch", methods, rounds, *sweep), []
    for model, tol in itertools.product(run.JOB_MODELS["batch"], run.TOLERANCES):
        rival = fastest(row for row in rivals if (row["model"], row["tol"]) == (model, tol))
        line = [model, tol, time_and_error(rival)]
        for method in methods:
            own = [row for row in ours if (row["model"], row["peer"]) == (model, method)]
            match = at_least_as_accurate(own, rival["state_error"])
            line.append(f"{time_and_error(match)}, {rival['ns'] / match['ns']:.1f}×")
        lines.append(line)
    table(["Model", "heyoka's tolerance", "Its µs (error)", "Taylor", "Dop853"], *lines)


def ensembles(rounds: int) -> None:
    import numpy as np

    import jobs
    import models
    from peers import peer_pendulum

    rows = measure("ensemble", names("ensemble"), rounds)
    times = {row["peer"]: row["ns"] for row in rows}
    lines = []
    for bits, own, c in (512, OURS, "hand-libmvec-512"), (256, f"{OURS}-avx2", "hand-libmvec"):
        if bits == 512 and "avx512f" not in Path("/proc/cpuinfo").read_text():
            continue
        best_c = min(times[c], times["hand-libmvec"])
        lines.append([bits, best_c, times["jax"], times[own], f"{best_c / times[own]:.2f}×"])
    table(["Widest register, bits", "C, ns", "JAX", "Ours", "Ratio"], *lines)

    states = np.hstack(models.random_states(2, models.ENSEMBLE_SIZE)).T.copy()

    def wall_time(threads: int) -> int:
        peer = peer_pendulum.ensemble(models.MODELS["chain2"], threads=threads)
        return min(jobs.sample(lambda: peer.run(states), rounds, time.perf_counter_ns))

    print(f"Two threads against one, in wall time: {wall_time(1) / wall_time(2):.2f}×\n")


def loaded(rounds: int) -> None:
    import jobs

    engines = [name for name in names("accel") if name.startswith(("pinocchio", "mujoco"))]
    rows, lines = measure("accel", [f"{OURS}-loaded", *engines], rounds), []
    for own in (row for row in rows if OURS in row["peer"]):
        kin = [row for row in rows if row["model"] == own["model"]]
        rivals = [fastest(r for r in kin if name in r["peer"]) for name in ("pinocchio", "mujoco")]
        times = [f"{row['ns']:.0f}" for row in (*rivals, own)]
        lines.append([own["model"], *times, f"{fastest(rivals)['ns'] / own['ns']:.1f}×"])
    table(["Model", "Pinocchio, ns", "MuJoCo", "Loaded", "Ratio"], *lines)

    sweep = "--seconds", "0.02", "--tol", *map(str, OUR_TOLERANCES)
    ours, lines = measure("trajectory", [f"{OURS}-python"], rounds, *sweep), []
    for rival in measure("trajectory", ["scipy-dop853"], rounds, "--model", "chain2"):
        match = at_least_as_accurate(ours, rival["state_error"])
        cells = map(time_and_error, (rival, match))
        lines.append([rival["tol"], *cells, match["tol"], f"{rival['ns'] / match['ns']:.0f}×"])
    table(["SciPy's tolerance", "Its µs (error)", "Ours", "Our tolerance", "Ratio"], *lines)

    compiled, python = (row["ns"] for row in measure("ensemble", [OURS, f"{OURS}-python"], rounds))
    print(f"Ensembles: {python} ns from Python, {compiled} compiled: {python / compiled:.2f}×")

    target = HERE.parent / "target"
    build = "cargo build --quiet --release --package pendulum-cli --target-dir".split()
    subprocess.run([*build, target], cwd=HERE.parent, check=True)
    model, plot = HERE.parent / "models/dual_double.pendulum", target / "first.png"
    command = [f"{target}/release/pendulum", "simulate", str(model), "-o", str(plot)]
    command += "--to 30 --q 2,1,-1".split()
    times_ns = jobs.sample(lambda: subprocess.check_call(command), 1, time.perf_counter_ns)
    print(f"From a file to its first plot: {min(times_ns) / 1e9:.2f} s\n")


def diagrams() -> None:
    import jobs
    from peers import peer_pendulum

    lines = []
    for name, expected in CRITICAL_LOADS.items():
        function = peer_pendulum.library("default")[f"{name}_diagram"]
        function.restype = ctypes.c_double
        if abs(function() - expected) > 1e-6:
            sys.exit(f"{name}: the critical load is {function()}, not {expected}")
        lines.append([name, f"{min(jobs.sample(function, 0.5, time.process_time_ns)) / 1e6:.1f}"])
    table(["Bifurcation diagram", "ms"], *lines)


def build_times(accel_rows: list[Row]) -> None:
    from builds import ACCELERATIONS, ELASTIC_ROPE, ROPE, SIMULATION, build, chain

    lines = []
    for name, body, call, commands in [
        ("chain20, accelerations", chain(20), ACCELERATIONS, ["build --release"]),
        ("chain100, simulate", chain(100), SIMULATION, ["check", "build", "build --release"]),
        ("rope256, simulate", ROPE, SIMULATION, ["build", "build --release"]),
        ("elastic rope100, simulate", ELASTIC_ROPE, SIMULATION, ["build", "build --release"]),
    ]:
        for command in commands:
            wall, cpu, memory = build(body, call, command)
            lines.append([name, f"cargo {command}", f"{wall:.2f}", f"{cpu:.2f}", f"{memory:.0f}"])
    table(["Program", "Command", "Wall time, s", "CPU time, s", "Peak memory, MB"], *lines)
    sympy = [row for row in accel_rows if row["model"] == "chain20" and "sympy" in row["peer"]]
    if sympy:
        seconds = min(row["derive_s"] + row["cse_s"] + row["compile_s"] for row in sympy)
        ratio = seconds / float(lines[0][3])
        print(f"SymPy and gcc take {seconds:.1f} CPU seconds for chain20: {ratio:.0f}× as long.")


def main() -> None:
    parts = "accel", "jacobians", "trajectory", "batch", "ensemble", "loaded", "diagram", "build"
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    parser.add_argument("--rounds", type=int, default=3)
    args = parser.parse_args()

    cores = os.sched_getaffinity(0)
    subprocess.run([HERE / "setup.sh"], check=True, stdout=subprocess.DEVNULL)
    run.enter_environment()
    os.sched_setaffinity(0, cores)

    accel_rows = accelerations(args.rounds) if "accel" in args.only else []
    if "jacobians" in args.only:
        jacobians(args.rounds)
    if "trajectory" in args.only:
        trajectories(args.rounds)
    if "batch" in args.only:
        batches(args.rounds)
    if "ensemble" in args.only:
        ensembles(args.rounds)
    if "loaded" in args.only:
        loaded(args.rounds)
    if "diagram" in args.only:
        diagrams()
    if "build" in args.only:
        build_times(accel_rows)


if __name__ == "__main__":
    main()
