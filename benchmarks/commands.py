"""How the benchmarks of whole studies run our programs and their rivals'."""

import os
import resource
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]


def cargo(package: str, binary: str, *arguments: str, text: str = "") -> str:
    command = ["cargo", "run", "--quiet", "--release", "-p", package, "--bin", binary, "--"]
    return subprocess.check_output([*command, *arguments], cwd=ROOT, input=text, text=True)


def build_driver(folder: Path, model: str, driver: str, linker: str, *libraries: str) -> None:
    """Compiles the C `driver`, which includes our emitted C for the `model` as "model.h"."""
    cargo("pendulum-cli", "pendulum", "emit", "-", "-o", f"{folder}/model.h", text=model)
    (folder / "driver.c").write_text(driver)
    for command in (
        ["gcc", "-O3", "-march=native", "-w", "-c", "driver.c"],
        [linker, "driver.o", *libraries, "-o", "driver"],
    ):
        subprocess.run(command, cwd=folder, check=True)


def run_driver(folder: Path, *arguments: str) -> tuple[float, str]:
    """The CPU time of its process on one thread, and what it printed."""
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    command, environment = ["./driver", *arguments], os.environ | {"OMP_NUM_THREADS": "1"}
    printed = subprocess.check_output(command, cwd=folder, env=environment, text=True)
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before, printed
