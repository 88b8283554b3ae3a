"""How long a user's crate takes to build, once its dependencies are built."""

import os
import subprocess
import time
from typing import NamedTuple

from harness import CACHE
from peers.peer_pendulum import ROOT

CRATE = CACHE / "user"
MANIFEST = f"""
[package]
name = "user"
edition = "2024"

[dependencies]
pendulum-runtime = {{ path = "{ROOT / "pendulum-runtime"}" }}

[workspace]
"""
ACCELERATIONS = "black_box(black_box(Pendulum::default()).accelerations(0.0, &start))"
SIMULATION = "Pendulum::default().simulate(start, 0.0, 1.0).run().unwrap().last()"
ROPE = """
    params: { c: 100, b: 1 };
    chain: [l[1..=256] { com: l[i] / 2, inertia: m[i] * l[i]^2 / 12, spring: c, damper: b }]
"""
ELASTIC_ROPE = """
    params: { c: 100, b: 1, k: 1e4, d: 1 };
    chain: [l[1..=100] {
        com: l[i] / 2, inertia: m[i] * l[i]^2 / 12, spring: c, damper: b,
        extension: { spring: k, damper: d },
    }]
"""


class Build(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float


def chain(links: int) -> str:
    return f"chain: [l[1..={links}]]"


def build(body: str, call: str, command: str) -> Build:
    """The best of three runs of `cargo <command>`, without incremental compilation."""
    (CRATE / "src").mkdir(parents=True, exist_ok=True)
    (CRATE / "Cargo.toml").write_text(MANIFEST)
    builds = []
    for _ in range(3):
        (CRATE / "src/main.rs").write_text(
            "use pendulum_runtime::prelude::*;\nuse std::hint::black_box;\n"
            f"pendulum! {{ {body} }}\n"
            f"fn main() {{ let start = black_box(State::default()); black_box({call}); }}\n"
        )
        start = time.perf_counter()
        arguments = ["cargo", "--quiet", *command.split()]
        cargo = subprocess.Popen(arguments, cwd=CRATE, env=os.environ | {"CARGO_INCREMENTAL": "0"})
        _, status, usage = os.wait4(cargo.pid, 0)
        if status != 0:
            raise RuntimeError(f"cargo {command} failed")
        cpu_seconds = usage.ru_utime + usage.ru_stime
        builds.append(Build(time.perf_counter() - start, cpu_seconds, usage.ru_maxrss / 1024))
    return min(builds)
