"""The models under test, with right answers that owe nothing to the generator."""

import json
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]
Values = dict[str, float]

HERE = Path(__file__).parent
ROOT = HERE.parent.parent
REFERENCES = sorted((ROOT / "pendulum-tests" / "reference").glob("*.json"))
STEP = 1 / 128


def input_indices(parameters: int) -> list[int]:
    """The parameters that the drivers take as the inputs of a step."""
    return [parameters - 1, 0][:parameters]


def direction(length: int) -> Array:
    return np.array([np.cos(i) for i in range(length)])


@dataclass
class Sample:
    parameters: Values
    t: float
    q: Array
    v: Array
    expected: dict[str, Array]
    # A step and the Jacobians. Where a matrix is a vector, it is its product with `direction`.
    derivatives: dict[str, Array] = field(default_factory=dict)


def assert_close(what: str, found: Any, expected: Any, tolerance: float) -> None:
    found, expected = np.ravel(found), np.ravel(expected)
    assert found.shape == expected.shape, what
    error, scale = np.abs(found - expected).max(initial=0), np.abs(expected).max(initial=0)
    assert error <= tolerance * scale, f"{what}: an error of {error:.1e} in {scale:.1e}"


def assert_derivatives(found: dict[str, Any], sample: Sample, tolerance: float) -> None:
    for key, expected in sample.derivatives.items():
        matrix = np.asarray(found[key]).reshape(len(expected), -1)
        is_whole = expected.ndim == 2 or key == "step"
        assert_close(
            key, matrix if is_whole else matrix @ direction(matrix.shape[1]), expected, tolerance
        )
    if sample.derivatives:
        assert_close("step_next", found["step_next"], sample.derivatives["step"], tolerance)


@dataclass
class Case:
    path: Path
    # Takes the defaults that a back end reports.
    samples: Callable[[Values], list[Sample]]
    # Relative to the largest entry of each result.
    tolerance: float = 1e-11
    real: str = "double"


def reference_derivatives(sample: dict[str, Any]) -> dict[str, Array]:
    by_inputs = np.array(sample["step_by_p"])[:, input_indices(len(sample["params"]))]
    keys = "by_q", "by_v", "by_p", "step", "step_by_y"
    return {key: np.array(sample[key]) for key in keys} | {"step_by_inputs": by_inputs}


def by_complex_steps(
    solve: Callable[[Any, Any, Any], Any], t: float, y: Array, p: Array
) -> dict[str, Array]:
    """`solve` gives the accelerations from the time, the state and the parameters."""
    n, tiny = len(y) // 2, 1e-30j

    def step(y: Any, p: Any) -> Any:
        def rate(t: float, y: Any) -> Any:
            return np.concatenate([y[n:], solve(t, y, p)])

        k1 = rate(t, y)
        k2 = rate(t + STEP / 2, y + STEP / 2 * k1)
        k3 = rate(t + STEP / 2, y + STEP / 2 * k2)
        return y + STEP / 6 * (k1 + 2 * k2 + 2 * k3 + rate(t + STEP, y + STEP * k3))

    inputs, indices = np.zeros(len(p)), input_indices(len(p))
    inputs[indices] = direction(len(indices))
    moved = {
        "by_q": solve(t, y + tiny * np.pad(direction(n), (0, n)), p),
        "by_v": solve(t, y + tiny * np.pad(direction(n), (n, 0)), p),
        "by_p": solve(t, y, p + tiny * direction(len(p))),
        "step_by_y": step(y + tiny * direction(2 * n), p),
        "step_by_inputs": step(y, p + tiny * inputs),
    }
    slopes = {key: x.imag / tiny.imag for key, x in moved.items()}
    # Where a slope is 0, as that of a lone link by its rate is, the dense solve leaves a rounding.
    return {key: x * (np.abs(x) > 1e-15) for key, x in slopes.items()} | {"step": step(y, p)}


def reference(path: Path) -> Case:
    """A model whose values SymPy computed from its Lagrangian with 40 digits."""
    samples = [
        Sample(
            sample["params"],
            sample["t"],
            np.array(sample["q"]),
            np.array(sample["v"]),
            {key: np.array(sample[key]) for key in ["energy", "mass_matrix", "accelerations"]},
            reference_derivatives(sample) if "step" in sample else {},
        )
        for sample in json.loads(path.read_text())["samples"]
    ]
    return Case(ROOT / "models" / f"{path.stem}.pendulum", lambda _: samples)


def bobs(
    parents: list[int], lengths: Array, masses: Array, g: float, q: Array, v: Array, couples: Array
) -> dict[str, Array]:
    """Point masses on a tree of rods, by d'Alembert's principle. A root's parent is -1."""
    # carries[i, j] says that rod j lies between the support and bob i.
    carries = np.eye(len(parents))
    for i, parent in enumerate(parents):
        if parent >= 0:
            carries[i] += carries[parent]
    along = lengths[:, None] * np.stack([np.sin(q), -np.cos(q)], axis=1)
    across = lengths[:, None] * np.stack([np.cos(q), np.sin(q)], axis=1)
    positions = carries @ along
    mass_matrix = (carries.T * masses) @ carries * (across @ across.T)
    coasting = carries @ (-(v**2)[:, None] * along) + [0, g]
    forcing = couples - (across * (carries.T @ (masses[:, None] * coasting))).sum(axis=1)
    a = np.linalg.solve(mass_matrix, forcing)
    energies = np.array([v @ mass_matrix @ v / 2, g * masses @ positions[:, 1]])
    inertial = masses[:, None] * (coasting + carries @ (a[:, None] * across))
    return {
        "accelerations": a,
        "energy": np.array(energies.sum()),
        "energies": energies,
        "mass_matrix": mass_matrix,
        "hinge_forces": carries.T @ inertial,
        "positions": positions,
    }


def tree(
    parents: list[int],
    *,
    suffixes: list[str] | None = None,
    fixed: Values | None = None,
    couples: Callable[[Values, float, Array, Array], list[float]] = lambda *_: [],
    massless: str | None = None,
) -> Callable[[Values], list[Sample]]:
    """Random samples of a tree of bobs. `fixed` holds the values that are no parameters."""
    n = len(parents)
    names = suffixes or [str(i + 1) for i in range(n)]

    def solve(p: Values, t: float, q: Array, v: Array) -> dict[str, Array]:
        known = p | (fixed or {})
        lengths, masses = (np.array([known[kind + name] for name in names]) for kind in "lm")
        applied = np.array([*couples(p, t, q, v), *[0.0] * n][:n])
        return bobs(parents, lengths, masses, known["g"], q, v, applied)

    def samples(defaults: Values) -> list[Sample]:
        def accelerations(t: float, y: Array, p: Array) -> Array:
            return solve(dict(zip(defaults, p, strict=True)), t, y[:n], y[n:])["accelerations"]

        random, found = np.random.default_rng(n), []
        for index in range(3):
            p = {name: x * random.uniform(0.8, 1.2) for name, x in sorted(defaults.items())}
            if massless and index == 2:
                p[massless] = 0
            t, q, v = random.uniform(), random.uniform(-1, 1, n), random.uniform(-1, 1, n)
            if index == 1:
                q, v[0] = -np.abs(q), 0
            values = np.array([p[name] for name in defaults])
            derivatives = by_complex_steps(accelerations, t, np.concatenate([q, v]), values)
            found.append(Sample(p, t, q, v, solve(p, t, q, v), derivatives))
        return found

    return samples


def awkward_torque(p: Values, *_: object) -> list[float]:
    implied = {"g", "l1", "m1", "l_int", "m_int"}
    return [sum(value for name, value in p.items() if name not in implied)]


def functions_torque(p: Values, t: float, q: Array, v: Array) -> list[float]:
    """It takes complex steps too, so each kink goes by the real part."""
    a, b, x = p["a"], p["b"], q[0]
    side, (low, high) = np.sign(x.real), sorted([x, a], key=np.real)
    weighted = [
        *[np.sin(x), np.cos(t), np.tan(x), np.arcsin(a * x), np.arccos(a), np.arctan(x)],
        *[side * np.pi - np.arctan(x / b), np.sinh(x), np.cosh(x), np.tanh(x), np.exp(-(x**2))],
        *[np.log(b), np.sqrt(b + x), side * x, side, np.sign(v[0].real), low, high],
    ]
    rest = b**x + (b + x) ** (-1 / 3) + b ** (2 * x) + a / (b * (x - 2)) - (a - (b - x)) ** 3
    return [sum(k * term for k, term in enumerate(weighted, 1)) + rest + 1e-7 * x + np.pi / 7]


def chain(n: int) -> list[int]:
    return list(range(-1, n - 1))


def own(name: str) -> Path:
    return HERE / "models" / f"{name}.pendulum"


def from_text(body: str, folder: Path) -> Case:
    path = folder / "own.pendulum"
    path.write_text(f"pub struct Own; {body}")
    return Case(path, lambda _: [])


BUSH = [0, 1, *range(2, 9), 1, *[10] * 5, 1, 16, 17, 18, 16, 20, 20, 20, 1, *range(24, 30)]
BUSH_MASSES = {f"m{i}": 1 / i for i in [*range(3, 10), *range(11, 16)]}

CASES = {
    case.path.stem: case
    for case in [
        *map(reference, REFERENCES),
        Case(own("awkward"), tree(chain(2), suffixes=["1", "_int"], couples=awkward_torque)),
        Case(own("bare"), tree(chain(1), fixed={"g": 9.81, "l1": 2, "m1": 3})),
        Case(own("bush"), tree([link - 1 for link in BUSH], fixed=BUSH_MASSES, massless="m26")),
        Case(own("functions"), tree(chain(1), couples=functions_torque)),
        Case(own("short_chain"), tree(chain(8), massless="m3")),
        # The dense solve in `bobs` loses digits here: M has a condition number near 1e6.
        Case(own("long_chain"), tree(chain(256), massless="m100"), tolerance=1e-9),
        Case(
            own("single"),
            tree(
                chain(12),
                fixed={f"m{i}": 1 / i for i in range(1, 13)},
                # Each hinge's reaction cancels the torque of the one before it.
                couples=lambda _p, _t, q, _v: [0.0] * 11 + [0.1 * np.tanh(q[0])],
            ),
            # About 100 roundings of a float.
            tolerance=1e-5,
            real="float",
        ),
    ]
}
