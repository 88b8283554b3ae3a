#!/usr/bin/env python3
"""Builds, checks and times the peers. Prints one JSON object per line."""

import argparse
import importlib
import json
import os
import sys
from pathlib import Path
from typing import NamedTuple

TOLERANCES = (1e-9, 1e-13)
SMALL = ("chain2", "dual", "chain3", "chain5", "chain10")
DERIVABLE = (*SMALL, "chain20", "chain50")  # SymPy is at the time limit with chain50
JOB_MODELS = {
    "accel": (*SMALL, "chain20", "chain50", "chain100", "rope100"),
    "jacobians": ("chain2", "chain5", "chain20"),
    "trajectory": ("chain2", "dual", "chain5"),
    "batch": ("chain2", "dual", "chain5"),
    "ensemble": ("chain2",),
}
FACTORIES = {
    "accel": "kernel",
    "jacobians": "jacobians",
    "trajectory": "integrator",
    "batch": "batch",
    "ensemble": "ensemble",
}


class Peer(NamedTuple):
    """Built by peers.peer_<module>.<the job's factory>(model, [tol,] *options)."""

    job: str
    name: str
    module: str
    options: tuple[object, ...] = ()
    only: tuple[str, ...] = (*DERIVABLE, "chain100")


PEERS = (
    Peer("accel", "pendulum-native", "pendulum", ("native",), only=JOB_MODELS["accel"]),
    Peer("accel", "pendulum-default", "pendulum", ("default",), only=JOB_MODELS["accel"]),
    Peer("accel", "pendulum-prepared", "pendulum", ("native", "prepared"), JOB_MODELS["accel"]),
    Peer("trajectory", "pendulum-taylor", "pendulum", ("taylor",)),
    Peer("trajectory", "pendulum-dop853", "pendulum", ("dop853",)),
    Peer("batch", "pendulum-taylor", "pendulum", ("taylor",)),
    Peer("batch", "pendulum-dop853", "pendulum", ("dop853",)),
    Peer("ensemble", "pendulum", "pendulum"),
    Peer("ensemble", "pendulum-avx2", "pendulum", ("avx2",)),
    Peer("accel", "pendulum-loaded", "pendulum", ("loaded",)),
    Peer("trajectory", "pendulum-python", "loaded", only=("chain2",)),
    Peer("ensemble", "pendulum-python", "loaded"),
    Peer("accel", "hand-textbook", "hand", ("textbook",), only=("chain2",)),
    Peer("accel", "hand-sincos", "hand", ("identities",), only=("chain2",)),
    Peer("accel", "sympy-kane", "sympy", ("kane",), only=DERIVABLE),
    Peer("accel", "sympy-kane-basic", "sympy", ("kane", True), only=DERIVABLE),
    Peer("accel", "sympy-lagrange", "sympy", ("lagrange",), only=SMALL),
    Peer("accel", "casadi-planar", "casadi", ("planar",), only=JOB_MODELS["accel"]),
    Peer("accel", "casadi-pinocchio", "casadi", ("pinocchio",)),
    Peer("accel", "pinocchio-local", "pinocchio", ("local", False)),
    Peer("accel", "pinocchio-world", "pinocchio", ("world", False)),
    Peer("accel", "pinocchio-native-local", "pinocchio", ("local", True)),
    Peer("accel", "pinocchio-native-world", "pinocchio", ("world", True)),
    Peer("accel", "mujoco", "mujoco"),
    Peer("jacobians", "pendulum-default", "pendulum", ("default",)),
    Peer("jacobians", "pendulum-native", "pendulum", ("native",)),
    Peer("jacobians", "pendulum-c", "pendulum", ("c",)),
    Peer("jacobians", "casadi-forward", "casadi", ("planar", "forward")),
    Peer("jacobians", "casadi-reverse", "casadi", ("planar", "reverse")),
    Peer("jacobians", "pinocchio", "pinocchio", (False,)),
    Peer("jacobians", "pinocchio-native", "pinocchio", (True,)),
    Peer("trajectory", "heyoka-lagrangian", "heyoka", ("lagrangian",)),
    Peer("trajectory", "heyoka-aba", "heyoka", ("aba",)),
    Peer("trajectory", "heyoka-tuned", "heyoka", ("tuned",)),
    Peer("trajectory", "odeint-rkf78", "odeint"),
    Peer("trajectory", "scipy-dop853", "scipy"),
    Peer("batch", "heyoka-batch", "heyoka", (1,)),
    Peer("batch", "heyoka-batch-double", "heyoka", (2,)),
    Peer("ensemble", "hand-libmvec", "hand", (256,)),
    Peer("ensemble", "hand-libmvec-512", "hand", (512,)),
    Peer("ensemble", "jax", "jax"),
)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--job", nargs="+", choices=JOB_MODELS)
    parser.add_argument("--model", nargs="+", choices=JOB_MODELS["accel"])
    parser.add_argument("--peer", nargs="+", choices=[peer.name for peer in PEERS])
    parser.add_argument("--tol", nargs="+", type=float, default=TOLERANCES, help="of adaptive jobs")
    parser.add_argument("--seconds", type=float, default=0.1, help="least CPU time per figure")
    return parser.parse_args()


def enter_environment() -> None:
    """Continues in the Python that setup.sh installed, confined to one core."""
    home = os.environ.get("PEERS_HOME") or Path.home() / ".cache/pendulum-peers"
    prefix = Path(home, "env").resolve()
    if Path(sys.prefix).resolve() != prefix:
        python = prefix / "bin/python"
        if not python.exists():
            sys.exit(f"no peers in {prefix}: run setup.sh first")
        os.execv(python, [str(python), *sys.argv])
    sys.dont_write_bytecode = True
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")


def main() -> int:
    args = parse_arguments()
    selection = [
        (peer, model)
        for job, names in JOB_MODELS.items()
        for model in names
        for peer in PEERS
        if peer.job == job
        and job in (args.job or JOB_MODELS)
        and model in (args.model or names)
        and model in peer.only
        and peer.name in (args.peer or [peer.name])
    ]
    if not selection:
        sys.exit("no benchmark matches that selection")

    enter_environment()
    import jobs
    from harness import Unavailable
    from models import MODELS

    status = 0
    for peer, name in selection:
        build = getattr(importlib.import_module(f"peers.peer_{peer.module}"), FACTORIES[peer.job])
        is_adaptive = peer.job in ("trajectory", "batch")
        for setting in [{"tol": tol} for tol in args.tol] if is_adaptive else [{}]:
            row = {"job": peer.job, "model": name, "peer": peer.name, **setting, "ns": None}
            try:
                built = build(MODELS[name], *setting.values(), *peer.options)
                row |= getattr(jobs, peer.job)(MODELS[name], built, args.seconds)
            except Unavailable as error:
                row["unavailable"] = str(error)
            except jobs.Mismatch as error:
                row["mismatch"] = str(error)
                status = 1
            print(json.dumps(row), flush=True)
    return status


if __name__ == "__main__":
    sys.exit(main())
