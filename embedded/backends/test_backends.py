"""One suite for every back end, and then what only one of them promises."""

import re
import sys
from pathlib import Path
from typing import Any

import numpy as np
import pytest
import sympy
from scipy.integrate import solve_ivp

from cases import (
    CASES,
    REFERENCES,
    ROOT,
    Case,
    Sample,
    assert_close,
    assert_derivatives,
    direction,
    from_text,
)
from runners import COMPILERS, WARNINGS, emit, load, run, runner


@pytest.mark.parametrize("name", CASES)
@pytest.mark.parametrize("language", ["rust", "c", "c++", "python", "text"])
def test_results_are_right(language: str, name: str, tmp_path: Path) -> None:
    case = CASES[name]
    model = runner(language, case, tmp_path)
    samples = case.samples(model.defaults)
    if name in [path.stem for path in REFERENCES]:
        assert list(model.defaults.items()) == list(samples[0].parameters.items())
    if name == "awkward":
        assert list(model.defaults.values())[:34] == list(range(1, 35))
    for sample in samples:
        a = sample.expected["accelerations"]
        change = np.abs(a).max() * direction(len(a))
        expected = sample.expected | {"inverse_dynamics": sample.expected["mass_matrix"] @ change}
        if language == "text":
            expected = {k: x for k, x in expected.items() if k not in ["hinge_forces", "positions"]}
        else:
            expected |= {"prepared": a, "rhs": np.concatenate([sample.v, a])}
        found = model.evaluate(sample, a + change)
        for key, value in expected.items():
            assert_close(key, found[key], value, case.tolerance)
        if language != "text":
            assert_derivatives(found, sample, case.tolerance)
            assert found["check"] == ""


@pytest.mark.parametrize("language", ["c", "python"])
def test_slopes_are_finite_where_a_root_or_a_power_is_not_smooth(
    language: str, tmp_path: Path
) -> None:
    torque = "-c * l1.rate * sqrt(l1.rate^2) + abs(l1.angle)^c + 3 * max(l1.angle, 0)"
    body = f"gravity: 0; params: {{ c: 2.5 }}; root: l1 {{ length: 1, mass: 1, torque: {torque} }}"
    model = runner(language, from_text(body, tmp_path), tmp_path)
    rest = np.zeros(1)
    with np.errstate(all="ignore"):
        found = model.evaluate(Sample(model.defaults, 0.0, rest, rest, {}), rest)
    # At the kink of `max`, the slopes of its two sides are averaged.
    assert [found[key].item() for key in ("by_q", "by_v", "by_p")] == [1.5, 0, 0]


@pytest.mark.parametrize("language", ["c", "c++", "python"])
def test_check_names_the_cause(language: str, tmp_path: Path) -> None:
    body = """params: { c: 1, e: 1 };
        chain: [l1 { spring: hard(c, 2) }, arm { inertia: e - 1, torque: sqrt(c) }]"""
    model = runner(language, from_text(body, tmp_path), tmp_path)
    faults: list[tuple[dict[str, Any], str]] = [
        ({}, ""),
        ({"g": np.nan}, "g is not finite"),
        ({"m1": -1}, "m1 must be finite and not negative"),
        ({"e": 0.5}, "arm needs its inertia to be finite and not negative"),
        ({"t": np.inf}, "t is not finite"),
        ({"q": [0, np.nan]}, "arm has a position that is not finite"),
        ({"v": [np.inf, 0]}, "l1 has a rate that is not finite"),
        ({"q": [2.5, 0]}, "l1 has a hard spring that is past its limit"),
        ({"m_arm": 0}, "arm can move without moving any mass"),
        ({"m1": 0, "q": [0.3, 0.3]}, "l1 can move without moving any mass"),
        ({"c": -1}, "l1 has an acceleration that is not finite"),
    ]
    for change, problem in faults:
        given: dict[str, Any] = {"t": 0, "q": [0.1, 0.2], "v": [0, 0], **model.defaults, **change}
        sample = Sample(given, given["t"], np.array(given["q"]), np.array(given["v"]), {})
        with np.errstate(all="ignore"):
            assert model.evaluate(sample, np.zeros(2))["check"] == problem


def test_the_text_gives_the_linearisation_in_symbols(tmp_path: Path) -> None:
    def read(case: Case) -> dict[str, Any]:
        lines = emit(case, tmp_path / "model.txt").read_text(encoding="utf-8").splitlines()
        pairs = (line.split(" = ") for line in lines if line and line[0] != "#")
        return {name: sympy.sympify(formula) for name, formula in pairs}

    ziegler, (p, k, b) = read(CASES["ziegler"]), sympy.symbols("p k b")
    assert ziegler["M"] == [[3, 1], [1, 1]] and ziegler["C"] == [[2 * b, -b], [-b, b]]
    expected = sympy.Matrix([[2 - p, k * p - 1], [-1, 1 - (1 - k) * p]])
    assert sympy.Matrix(ziegler["K"]) == expected.expand()
    # Its follower force is skew, so it does not stand upright.
    assert "K" not in read(CASES["lobas"])

    for name in ["dual_double", "kapitza", "pipe", "reut", "tree"]:
        known = read(CASES[name])
        forces = {sympy.Symbol(key): x for key, x in known.items() if key.startswith("Q")}
        residuals = sympy.Matrix([known[x.name] for x in known["residuals"]]).subs(forces)
        groups = [known[key] for key in ("accelerations", "rates", "coordinates")]
        rest = {x: 0 for group in groups for x in group}
        for key, group in zip("MCK", groups, strict=True):
            difference = residuals.jacobian(group).subs(rest) - sympy.Matrix(known[key])
            assert difference.expand().is_zero_matrix, (name, key)


@pytest.mark.parametrize("language", ["c", "c++", "python"])
def test_min_and_max_ignore_nan(language: str, tmp_path: Path) -> None:
    torque = "max(none, 1) + max(2, none) + min(none, 4) + min(8, none)"
    body = (
        "gravity: 0; params: { m: 1 }; let none = sqrt(l1.angle);"
        f"root: l1 {{ length: 1, mass: m, torque: {torque} }}"
    )
    model = runner(language, from_text(body, tmp_path), tmp_path)
    sample = Sample(model.defaults, 0.0, np.array([-1.0]), np.zeros(1), {})
    with np.errstate(invalid="ignore"):
        assert_close("a", model.evaluate(sample, np.zeros(1))["accelerations"], [15], 0)


@pytest.mark.parametrize("name", CASES)
def test_latex_typesets_within_its_margins(name: str, tmp_path: Path) -> None:
    source = emit(CASES[name], tmp_path / "model.tex")
    log = run("pdflatex", "-interaction=nonstopmode", "-halt-on-error", source, cwd=tmp_path)
    assert "Overfull" not in log
    if name in [path.stem for path in REFERENCES] and name not in ("bungee", "fly_line"):
        assert "newcommand" not in source.read_text(encoding="utf-8")
    assert "Equations of motion" in run("pdftotext", tmp_path / "model.pdf", "-")


@pytest.mark.parametrize("language", COMPILERS)
def test_all_headers_fit_in_one_program(language: str, tmp_path: Path) -> None:
    headers = [emit(case, tmp_path / f"{name}.h") for name, case in CASES.items()]
    # These define macros with names that a parameter may have.
    system = "#include <complex.h>\n#include <errno.h>\n#include <stdio.h>\n"
    source = tmp_path / "all.c"
    source.write_text(system + "".join(f'#include "{header}"\n' for header in headers))
    run(*COMPILERS[language], *WARNINGS, "-fsyntax-only", source)


def test_python_passes_ruff_and_mypy(tmp_path: Path) -> None:
    names = ["awkward", "bare", "bush", "cart_double", "functions", "short_chain"]
    modules = [emit(CASES[name], tmp_path / f"{name}.py") for name in names]
    run(sys.executable, "-m", "ruff", "check", "--isolated", "--select", "E9,F", *modules)
    run(sys.executable, "-m", "mypy", "--strict", *modules)


def test_python_keeps_the_doc_comment_as_text(tmp_path: Path) -> None:
    docs = load(CASES["awkward"], tmp_path)["__doc__"]
    assert "ends \"\"\" and ''' a string, \\N{x} \\u12 ??/\ncoding: latin-1" in docs
    assert "@name@ @ θ é 摆 \\\n" in docs


@pytest.mark.parametrize("name", ["bush", "kapitza", "short_chain"])
def test_python_works_on_arrays_element_by_element(name: str, tmp_path: Path) -> None:
    """In the trees, one sample has a massless link, and so takes another route than the rest."""
    module = load(CASES[name], tmp_path)
    names = module["PARAMETER_NAMES"]
    samples = CASES[name].samples(dict(zip(names, module["DEFAULTS"], strict=True)))
    p = module["Parameters"](*([sample.parameters[key] for sample in samples] for key in names))
    t, q, v = (np.stack([getattr(sample, key) for sample in samples], axis=-1) for key in "tqv")
    for key in samples[0].expected.keys() - {"energies"}:
        expected = np.stack([sample.expected[key] for sample in samples], axis=-1)
        found = module[key](t, q, v, p)
        assert found.shape == expected.shape
        assert_close(key, found, expected, 1e-11)


def test_python_broadcasts_a_constant_and_names_a_wrong_shape(tmp_path: Path) -> None:
    module = load(CASES["bare"], tmp_path)
    grid = np.zeros((1, 4, 5))
    assert np.array_equal(module["mass_matrix"](0, grid, [0]), np.full((1, 1, 4, 5), 12))
    with pytest.raises(ValueError, match=r"q must have the shape \(1, \.\.\.\), but has \(4, 5\)"):
        module["accelerations"](0, grid[0], [0])


@pytest.mark.parametrize("method", ["DOP853", "Radau"])
def test_python_works_with_solve_ivp(method: str, tmp_path: Path) -> None:
    module = load(CASES["dual_double"], tmp_path)
    rhs = module["prepare"](module["Parameters"](g=9.8)).rhs
    start = [np.pi] * 3 + [-0.1, 0, 0.1]
    options = {"rtol": 1e-11, "atol": 1e-11, "vectorized": method == "Radau"}
    end = solve_ivp(rhs, (0, 1), start, method, **options).y[:3, -1]
    # From a Taylor method with 22 digits. The motion magnifies errors about a hundredfold.
    assert_close("q", end, [1.905942871049, 4.336652970986, 4.591717002696], 1e-9)


def test_the_manual_s_examples_run(tmp_path: Path) -> None:
    manual = (ROOT / "docs" / "embedding.md").read_text(encoding="utf-8")
    for ending in ["h", "py", "txt"]:
        emit(CASES["cart_double"], tmp_path / f"cart_double.{ending}")
    [c] = re.findall(r"```c\n(.*?)```", manual, re.DOTALL)
    run("gcc", "-x", "c", "-std=c99", *WARNINGS, "-fsyntax-only", "-", given=c, cwd=tmp_path)
    python = "".join(re.findall(r"```python\n(.*?)```", manual, re.DOTALL))
    # The first entry of M is the mass of the cart and both arms.
    checks = "assert energy.shape == run.t.shape and abs(mass_matrix[0, 0] - 2.7) < 1e-14"
    run(sys.executable, "-c", python + checks, cwd=tmp_path)
