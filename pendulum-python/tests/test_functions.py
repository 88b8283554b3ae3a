"""A model's functions, against the textbook's double pendulum."""

import pickle

import numpy as np
import pytest
from models import DOUBLE, SINGLE, G
from pytest import approx

from pendulum_dynamics import ArgumentError, Error, Model, ModelError, Table

Q, V = np.random.default_rng(0).uniform(-3, 3, (2, 2, 4, 5))


def textbook(q, v):
    s, c = np.sin(q[0] - q[1]), np.cos(q[0] - q[1])
    f = -s * v[1] ** 2 - 2 * G * np.sin(q[0]), s * v[0] ** 2 - G * np.sin(q[1])
    return np.array([f[0] - c * f[1], 2 * f[1] - c * f[0]]) / (2 - c * c)


def test_arrays_of_states_run_along_the_further_axes():
    assert DOUBLE.accelerations(0, Q, V) == approx(textbook(Q, V), abs=1e-12)
    assert DOUBLE.accelerations(0, Q[:, 1, 2], [1, 2]) == approx(textbook(Q[:, 1, 2], [1, 2]))
    assert DOUBLE.accelerations(0, Q[:, ::2].T.copy().T) == approx(textbook(Q[:, ::2], [0, 0]))
    assert DOUBLE.accelerations(0, np.empty((2, 0))).shape == (2, 0)
    assert DOUBLE.inverse_dynamics(0, Q, V, textbook(Q, V)) == approx(0, abs=1e-12)
    assert DOUBLE.mass_matrix(0, Q)[0, 1] == approx(np.cos(Q[0] - Q[1]))
    assert DOUBLE.positions(0, Q)[1, 0] == approx(np.sin(Q).sum(axis=0))
    assert DOUBLE.velocities(0, Q, V)[0, 1] == approx(np.sin(Q[0]) * V[0])
    assert DOUBLE.evaluate("l2.y", 0, Q) == approx(-np.cos(Q).sum(axis=0))
    assert abs(DOUBLE.hinge_forces(0, [0, 0])) == approx(np.array([[0, 2 * G], [0, G]]))


def test_jacobians_are_the_complex_steps():
    q, v, steps = Q[:, 0, 0], V[:, 0, 0], 1e-30j * np.eye(2)
    by_q, by_v, by_p = DOUBLE.jacobians(0, q, v)
    assert by_q == approx(textbook(q[:, None] + steps, v[:, None]).imag * 1e30, abs=1e-12)
    assert by_v == approx(textbook(q[:, None], v[:, None] + steps).imag * 1e30, abs=1e-12)
    assert by_p[:, list(DOUBLE.parameters).index("g")] == approx(textbook(q, [0, 0]) / G)


def test_a_model_is_a_value_that_pickles(tmp_path):
    path = tmp_path / "chain.pendulum"
    path.write_text("\ufeffconst n = 2;\r\nchain: [l[1..=n]];\r\n", encoding="utf-8")
    model = Model.load(path, consts={"n": 5})
    changed = model.replace(g=1.62)
    assert len(model.coordinate_names) == 5 and model.parameters["g"] == G
    assert pickle.loads(pickle.dumps(changed)) == changed != model
    assert len({changed, model.replace(g=1.62)}) == 1


def test_emitted_code_has_the_models_values():
    assert "pendulum_accelerations" in DOUBLE.emit() and "1.625" in DOUBLE.replace(g=1.625).emit()


def test_a_mistake_in_a_model_has_its_caret():
    with pytest.raises(ModelError, match=r"(?s)sprng.*\^\^\^\^\^") as failure:
        Model("root: l1 { sprng: 1 }")
    assert "spring" in str(failure.value)
    with pytest.raises(ModelError, match=r"\^"):
        DOUBLE.simulate([1, 1], None, (0, 1), events=["l3.angle"])
    with pytest.raises(FileNotFoundError):
        Model.load("missing.pendulum")


@pytest.mark.parametrize(
    ("call", "kind", "words"),
    [
        (lambda: DOUBLE.accelerations(0, [1, 2, 3]), ArgumentError, "2 coordinates"),
        (lambda: DOUBLE.accelerations(0, Q, V[:, 0]), ArgumentError, "do not match"),
        (lambda: DOUBLE.accelerations(0, [1j, 0]), TypeError, "real numbers"),
        (lambda: DOUBLE.accelerations(0, [np.nan, 0]), Error, "`l1` is NaN"),
        (lambda: DOUBLE.simulate(Q, V, (0, 1)), ArgumentError, "one state"),
        (lambda: DOUBLE.simulate([0, 0], None, (0, 1), method="rk5"), ArgumentError, "rk4"),
        (lambda: DOUBLE.simulate([0, 0], None, (0, 1), tolerance=-1), ArgumentError, "tolerance"),
        (lambda: DOUBLE.replace(m3=1), ArgumentError, "m3"),
        (lambda: DOUBLE.replace(m2=-1).simulate([1, 1], None, (0, 1)), ArgumentError, "`m2`"),
        (lambda: DOUBLE.ensemble(Q, V, (0, 1), vary={"g": [1, 2]}), ArgumentError, "broadcast"),
        (lambda: DOUBLE.periodic_orbit([0, 0], None, 1, turns=[1]), ArgumentError, "turns"),
        (lambda: DOUBLE.stability_map(("g", 0, 1), ("x", 0, 1)), ArgumentError, "`x`"),
        (lambda: SINGLE.fit({"t": [0, 1], "l1.angle": [0, 1]}, ["b"]), ArgumentError, "too few"),
        (lambda: Table({"t": [0, 1, 2], "x": [0, 1]}), ArgumentError, "`x` has 2 rows"),
        (lambda: SINGLE.ensemble(1, 0, (0, 3), until="-sqrt(l1.angle)"), Error, "`until` is NaN"),
        (lambda: SINGLE.ensemble(1, 0, (0, 3), extremes=["ln(l1.angle)"]), Error, "is NaN"),
        (lambda: Model("root: l1", consts={"n": 2}), ArgumentError, "no `const n`"),
        (lambda: DOUBLE.stability_map(("g", 0, 1), ("g", 0, 1)), ArgumentError, "same parameter"),
        (lambda: SINGLE.fit({"t": [0], "l1.angle": [0]}, ["b", "b"]), ArgumentError, "twice"),
        (lambda: SINGLE.simulate(1, 0, (0, 1)).table(1e-12), ArgumentError, "1 GiB$"),
        (lambda: SINGLE.emit("fortran"), ArgumentError, "fortran"),
    ],
)
def test_bad_arguments_are_named(call, kind, words):
    with pytest.raises(kind, match=words):
        call()


def test_a_table_keeps_numbers_and_text(tmp_path):
    Table({"t": [0.1, 1 / 3], "note": ["a, b", "ü"]}).save(tmp_path / "table.csv")
    table = Table.load(tmp_path / "table.csv")
    assert list(table["t"]) == [0.1, 1 / 3] and dict(table)["note"] == ["a, b", "ü"]
    with pytest.raises(KeyError, match="note"):
        table["nose"]
