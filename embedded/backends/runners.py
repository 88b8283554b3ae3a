"""Each back end behind one interface. $PENDULUM is the command, and $DRIVER runs the Rust."""

import os
import re
import runpy
import subprocess
from pathlib import Path
from typing import Any, Protocol

import numpy as np
import sympy

from cases import HERE, STEP, Array, Case, Sample, Values, input_indices

WARNINGS = "-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wdouble-promotion -Werror".split()
COMPILERS = {"c": ["gcc", "-std=c99", "-O2"], "c++": ["g++", "-x", "c++", "-std=c++11", "-O0"]}


def run(*command: str | Path, given: str = "", cwd: Path | None = None) -> str:
    done = subprocess.run(
        command, input=given, cwd=cwd, capture_output=True, encoding="utf-8", errors="replace"
    )
    assert done.returncode == 0, done.stdout[-3000:] + done.stderr[:3000]
    return done.stdout


def emit(case: Case, path: Path) -> Path:
    run(os.environ["PENDULUM"], "emit", case.path, "-o", path)
    return path


class Runner(Protocol):
    defaults: Values

    def evaluate(self, sample: Sample, a: Array) -> dict[str, Any]:
        """Every result at the sample's state. The inverse dynamics are for `a`."""


class Executable:
    """A program that behaves like driver.c."""

    def __init__(self, *command: str | Path) -> None:
        self.command = command
        lines = self.ask([])
        self.defaults = dict(zip(lines["names"], map(float, lines["defaults"]), strict=True))

    def ask(self, numbers: list[float]) -> dict[str, list[str]]:
        lines = run(*self.command, given=" ".join(map(str, numbers))).splitlines()
        return {name: words for name, *words in map(str.split, lines)}

    def evaluate(self, sample: Sample, a: Array) -> dict[str, Any]:
        parameters = [sample.parameters[name] for name in self.defaults]
        lines = self.ask([*parameters, sample.t, *sample.q, *sample.v, *a])
        del lines["names"]
        problem = " ".join(lines.pop("check"))
        return {key: np.array(x, dtype=float) for key, x in lines.items()} | {"check": problem}


def compiled(case: Case, folder: Path, language: str) -> Executable:
    header = emit(case, folder / "model.h").read_text(encoding="utf-8")
    [prefix] = re.findall(r"^} (\w+)_prepared;", header, re.MULTILINE)
    macros = [f"-DCALL(x)={prefix}_##x", f"-DCOUNT(x)={prefix.upper()}_##x", f"-DREAL={case.real}"]
    files = ["-I", str(folder), str(HERE / "driver.c"), "-o", str(folder / "driver"), "-lm"]
    run(*COMPILERS[language], *WARNINGS, *macros, *files)
    return Executable(folder / "driver")


def load(case: Case, folder: Path) -> dict[str, Any]:
    return runpy.run_path(str(emit(case, folder / "model.py")))


class Python:
    def __init__(self, case: Case, folder: Path) -> None:
        self.module = load(case, folder)
        names, defaults = self.module["PARAMETER_NAMES"], self.module["DEFAULTS"]
        self.defaults: Values = dict(zip(names, defaults, strict=True))

    def evaluate(self, sample: Sample, a: Array) -> dict[str, Any]:
        module, state = self.module, (sample.t, sample.q, sample.v)
        p = module["Parameters"](*(sample.parameters[name] for name in self.defaults))
        plain = ["accelerations", "energy", "mass_matrix", "hinge_forces", "positions"]
        y, names = [*sample.q, *sample.v], list(self.defaults)
        inputs = [names[index] for index in input_indices(len(names))]
        keys = "by_q", "by_v", "by_p", "step_next", "step_by_y", "step_by_inputs"
        slopes = (
            *module["jacobians"](*state, p),
            *module["step_jacobians"](sample.t, y, STEP, p, inputs),
        )
        try:
            problem = module["check"](*state, p) or ""
        except ValueError as error:
            problem = str(error)
        return {name: module[name](*state, p) for name in plain} | {
            **dict(zip(keys, slopes, strict=True)),
            "step": module["step"](sample.t, y, STEP, p),
            "check": problem,
            "prepared": module["prepare"](p).accelerations(*state),
            "rhs": module["rhs"](sample.t, y, p),
            "energies": [module[f"{kind}_energy"](*state, p) for kind in ["kinetic", "potential"]],
            "inverse_dynamics": module["inverse_dynamics"](*state, a, p),
        }


class Text:
    """Parses each line with plain `sympify`, and gets M and f from the residuals."""

    def __init__(self, case: Case, folder: Path) -> None:
        text = emit(case, folder / "model.txt").read_text(encoding="utf-8")
        lines = [line.split(" = ") for line in text.splitlines() if line and line[0] != "#"]
        parsed = {name: sympy.sympify(formula) for name, formula in lines}
        assert len(parsed) == len(lines), "a name is defined twice"
        notes = re.findall(r"^# The parameter (\S+) is written (\S+)\.$", text, re.MULTILINE)
        original = {new: old for old, new in notes}
        names = [original.get(symbol.name, symbol.name) for symbol in parsed["parameters"]]
        self.defaults = dict(zip(names, map(float, parsed["defaults"]), strict=True))
        steps = [(sympy.Symbol(name), x) for name, x in parsed.items() if not isinstance(x, list)]
        inputs = [parsed[key] for key in ["parameters", "coordinates", "rates", "accelerations"]]
        self.function = sympy.lambdify(
            [sympy.Symbol("t"), *(symbol for group in inputs for symbol in group)],
            [*sympy.symbols("T V"), *parsed["residuals"]],
            "math",
            cse=lambda results: (steps, results),
        )

    def evaluate(self, sample: Sample, a: Array) -> dict[str, Any]:
        parameters = [sample.parameters[name] for name in self.defaults]

        def at(trial: Array) -> Array:
            return np.array(self.function(sample.t, *parameters, *sample.q, *sample.v, *trial))

        coasting = at(0 * a)
        # Large trial accelerations keep the digits of M from cancelling against f.
        mass_matrix = np.array([(at(1e6 * unit) - coasting)[2:] / 1e6 for unit in np.eye(len(a))])
        return {
            "accelerations": np.linalg.solve(mass_matrix, -coasting[2:]),
            "energy": coasting[:2].sum(),
            "energies": coasting[:2],
            "mass_matrix": mass_matrix,
            "inverse_dynamics": at(a)[2:],
        }


def runner(language: str, case: Case, folder: Path) -> Runner:
    if language == "rust":
        return Executable(os.environ["DRIVER"], case.path.stem)
    if language in COMPILERS:
        return compiled(case, folder, language)
    return Python(case, folder) if language == "python" else Text(case, folder)
