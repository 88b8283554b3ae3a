"""The emitted module in other array libraries and types, and the emitted header in CUDA."""

import ctypes
import importlib.metadata
import pickle
import re
import sys
from pathlib import Path
from typing import Any

import casadi
import jax
import jax.numpy as jnp
import numpy as np
import pytest

from cases import (
    CASES,
    REFERENCES,
    STEP,
    Sample,
    assert_close,
    assert_derivatives,
    direction,
    from_text,
    input_indices,
)
from runners import emit, load

jax.config.update("jax_enable_x64", True)
# With every function, with a massless link, and with loops and their tables.
NAMES = [*(path.stem for path in REFERENCES), "functions", "short_chain", "bare", "bush"]
TOLERANCE = 1e-11


class Loaded:
    """A module, at the last sample that has derivatives."""

    def __init__(self, name: str, folder: Path) -> None:
        self.module = load(CASES[name], folder)
        names = self.module["PARAMETER_NAMES"]
        samples = CASES[name].samples(dict(zip(names, self.module["DEFAULTS"], strict=True)))
        self.sample: Sample = [sample for sample in samples if sample.derivatives][-1]
        p = np.array([self.sample.parameters[key] for key in names], dtype=float)
        self.arguments = np.array(self.sample.t), self.sample.q, self.sample.v, p
        self.inputs = [names[index] for index in input_indices(len(names))]

    def call(self, name: str, t: Any, q: Any, v: Any, p: Any) -> Any:
        return self.module[name](t, q, v, self.parameters(p))

    def parameters(self, p: Any) -> Any:
        return self.module["Parameters"](*(p[k] for k in range(p.shape[0])))

    def results(self, t: Any, q: Any, v: Any, p: Any) -> dict[str, Any]:
        y = [x[i] for x in (q, v) for i in range(x.shape[0])]
        step = self.module["step_jacobians"](t, y, STEP, self.parameters(p), self.inputs)
        keys = "by_q", "by_v", "by_p", "step_next", "step_by_y", "step_by_inputs"
        return {
            **{
                key: self.call(key, t, q, v, p)
                for key in self.sample.expected.keys() - {"energies"}
            },
            **dict(zip(keys, (*self.call("jacobians", t, q, v, p), *step), strict=True)),
            "step": self.module["step"](t, y, STEP, self.parameters(p)),
            "rhs": self.module["prepare"](self.parameters(p)).rhs(t, y),
        }

    def assert_right(self, found: dict[str, Any], tolerance: float = TOLERANCE) -> None:
        expected = self.sample.expected
        for key in expected.keys() - {"energies"}:
            assert_close(key, found[key], expected[key], tolerance)
        assert_close("rhs", found["rhs"], [*self.sample.v, *expected["accelerations"]], tolerance)
        assert_derivatives(found, self.sample, tolerance)

    def assert_jacobians(self, matrices: Any) -> None:
        for key, matrix in zip(("by_q", "by_v", "by_p"), map(np.array, matrices), strict=True):
            expected = self.sample.derivatives[key]
            found = matrix if expected.ndim == 2 else matrix @ direction(matrix.shape[1])
            assert_close(key, found, expected, TOLERANCE)


@pytest.mark.parametrize("name", ["cart_double", "functions", "bare"])
def test_everything_runs_under_jit(name: str, tmp_path: Path) -> None:
    model = Loaded(name, tmp_path)
    model.assert_right(jax.jit(model.results)(*model.arguments))


@pytest.mark.parametrize("name", NAMES)
def test_jax_differentiates_the_accelerations_backward(name: str, tmp_path: Path) -> None:
    model = Loaded(name, tmp_path)
    slopes = jax.jacrev(lambda *given: model.call("accelerations", *given), argnums=(1, 2, 3))
    model.assert_jacobians(slopes(*map(jnp.asarray, model.arguments)))


def test_vmap_and_grad_go_through_steps_with_plain_parameters(tmp_path: Path) -> None:
    module = load(CASES["bare"], tmp_path)

    def final_angle(start: Any) -> Any:
        def advance(y: Any, _: None) -> tuple[Any, None]:
            return module["step"](0.0, y, 0.001), None

        return jax.lax.scan(advance, jnp.array([start, 0.0]), length=1000)[0][0]

    # A small swing follows cos(ω t), upside down cosh(ω t), with ω² = g / l.
    found = jax.jit(jax.vmap(jax.grad(final_angle)))(jnp.array([0.0, np.pi]))
    assert_close("slopes", found, [f(np.sqrt(9.81 / 2)) for f in (np.cos, np.cosh)], 1e-11)


@pytest.mark.parametrize("symbol", [casadi.SX, casadi.MX])
@pytest.mark.parametrize("name", NAMES)
def test_casadi_s_symbols_go_through_everything(name: str, symbol: Any, tmp_path: Path) -> None:
    model = Loaded(name, tmp_path)
    given = [symbol.sym("x", x.size) for x in model.arguments]
    results = model.results(*given)
    assert all(isinstance(x, symbol) for x in results.values())
    slopes = [casadi.jacobian(results["accelerations"], x) for x in given[1:]]
    values = casadi.Function("all", given, [*results.values(), *slopes])(*model.arguments)
    model.assert_right(dict(zip(results, map(np.array, values), strict=False)))
    model.assert_jacobians(values[-3:])


@pytest.mark.parametrize("name", NAMES)
def test_complex_steps_give_the_jacobians(name: str, tmp_path: Path) -> None:
    model, matrices = Loaded(name, tmp_path), []
    for place in (1, 2, 3):
        given: list[Any] = list(model.arguments)
        # All columns at once, along a second axis.
        given[place] = given[place][:, None] + 1e-30j * np.eye(len(given[place]))
        slopes = np.imag(model.call("accelerations", *given)) / 1e-30
        matrices.append(slopes if given[place].size else np.zeros((len(slopes), 0)))
    model.assert_jacobians(matrices)


@pytest.mark.parametrize("library", [np, jnp])
def test_single_precision_stays_single(library: Any, tmp_path: Path) -> None:
    model = Loaded("cart_double", tmp_path)
    found = model.results(*(library.asarray(x, dtype=np.float32) for x in model.arguments))
    assert {x.dtype for x in found.values()} == {np.dtype(np.float32)}
    model.assert_right(found, 1e-5)
    assert (
        model.module["accelerations"](0, library.zeros(3, np.float32), [0, 0, 1]).dtype
        == np.float32
    )
    assert model.module["accelerations"](0, library.zeros(3, int), [0, 0, 1]).dtype == np.float64


def test_complex_steps_pass_over_what_is_no_real_number(tmp_path: Path) -> None:
    x = "l1.angle"
    torque = f"max({x}^2.5, 0) + max(sqrt({x}), 0) + min(ln({x}), 0) + min(asin(3 * {x}), 0)"
    module = load(from_text(f"root: l1 {{ torque: {torque} }}", tmp_path), tmp_path)
    with np.errstate(invalid="ignore"):
        [a] = module["accelerations"](0, [-0.5 + 1e-20j], [0])
    assert_close("a", [a.real, a.imag / 1e-20], [9.81 * np.sin(0.5), -9.81 * np.cos(0.5)], 1e-15)


def test_symbols_may_come_in_an_array_or_as_a_vector_of_parameters(tmp_path: Path) -> None:
    model = Loaded("ziegler", tmp_path)
    y, p = casadi.SX.sym("y", 4), casadi.SX.sym("p", 3)
    in_array = np.empty(4, dtype=object)
    for i in range(4):
        in_array[i] = y[i]
    rates = [model.module["rhs"](0, in_array, p), model.module["prepare"](p).rhs(0, y)]
    _, q, v, values = model.arguments
    for found in casadi.Function("rhs", [y, p], rates)([*q, *v], values):
        assert_close("rhs", found.full(), [*v, *model.sample.expected["accelerations"]], TOLERANCE)


def test_a_narrow_parameter_does_not_round_the_others(tmp_path: Path) -> None:
    module = load(CASES["kapitza"], tmp_path)
    for narrow in [np.float32(0), np.zeros(2, np.float32)]:
        prepared = module["prepare"](module["Parameters"](amplitude=narrow, l1=[1.1, 0.7]))
        found = prepared.accelerations(0, np.array([0.5]), [0])
        assert_close("a", found, 9.81 * np.sin(0.5) / np.array([1.1, 0.7]), 1e-15)


def test_an_input_may_have_its_python_name(tmp_path: Path) -> None:
    body = "gravity: 0; params: { lambda: 0 }; root: l1 { length: 1, mass: 1, torque: lambda }"
    module = load(from_text(body, tmp_path), tmp_path)
    by_inputs = module["step_jacobians"](0, [0, 0], 1, inputs=["lambda", "lambda_"])[2]
    assert_close("B", by_inputs, [[0.5, 0.5], [1, 1]], 1e-15)


def test_a_long_chain_does_not_overflow_in_single_precision(tmp_path: Path) -> None:
    module = load(CASES["long_chain"], tmp_path)
    rest = np.zeros(256, np.float32)
    # A straight chain that is let go falls freely, so only its first link turns.
    found = module["accelerations"](0, rest + np.float32(np.pi / 2), rest)
    assert_close("a", found, [-9.81] + [0] * 255, 1e-4)


def test_a_prepared_model_can_be_pickled(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.syspath_prepend(emit(CASES["kapitza"], tmp_path / "pickled.py").parent)
    module = importlib.import_module("pickled")
    rhs = pickle.loads(pickle.dumps(module.prepare(module.Parameters(amplitude=0, g=2)).rhs))
    assert_close("rhs", rhs(0, [0.5, 3]), [3, 2 * np.sin(0.5)], 1e-15)


KERNEL = """
#define PENDULUM_FUNCTION inline __host__ __device__
@header@
enum { N = MODEL_COORDINATES };
extern "C" __global__ void advance(const REAL *p, REAL *states, REAL *slopes, int *faults) {
    const int member = blockIdx.x * blockDim.x + threadIdx.x, input = 0;
    REAL *y = states + 2 * N * member, *by_y = slopes + 8 * N * N * member, next[2 * N];
    model_step(p, 0, y, (REAL)0.01, y);
    model_step_jacobians(p, 0, y, (REAL)0.01, &input, 1, next, by_y, by_y + 4 * N * N);
    model_jacobians(p, 0, y, y + N, by_y + 6 * N * N, by_y + 7 * N * N, NULL);
    faults[member] = model_check(p, 0, y, y + N, NULL) != NULL || model_energy(p, 0, y, y + N) < 0;
}
"""


@pytest.mark.skipif(sys.platform != "linux", reason="the library has another name elsewhere")
@pytest.mark.parametrize("name", ["bush", "cart_double", "functions", "lobas", "single"])
def test_nvrtc_compiles_a_kernel_around_the_header(name: str, tmp_path: Path) -> None:
    files = importlib.metadata.files("nvidia-cuda-nvrtc-cu12") or []
    [path] = [file.locate() for file in files if file.name == "libnvrtc.so.12"]
    nvrtc, program, size = ctypes.CDLL(str(path)), ctypes.c_void_p(), ctypes.c_size_t()
    header = emit(CASES[name], tmp_path / "model.h").read_text(encoding="utf-8")
    [prefix] = re.findall(r"^} (\w+)_prepared;", header, re.MULTILINE)
    kernel = KERNEL.replace("model", prefix).replace("MODEL", prefix.upper())
    source = kernel.replace("REAL", CASES[name].real).replace("@header@", header).encode()

    assert nvrtc.nvrtcCreateProgram(ctypes.byref(program), source, b"kernel.cu", 0, None, None) == 0
    options = (ctypes.c_char_p * 1)(b"--gpu-architecture=sm_80")
    status = nvrtc.nvrtcCompileProgram(program, len(options), options)
    nvrtc.nvrtcGetProgramLogSize(program, ctypes.byref(size))
    log = ctypes.create_string_buffer(size.value)
    nvrtc.nvrtcGetProgramLog(program, log)
    assert (status, log.value.decode()) == (0, "")
    assert nvrtc.nvrtcGetCUBINSize(program, ctypes.byref(size)) == 0 and size.value > 0
