"""What each kind of installation has to do. It needs nothing but NumPy."""

import numpy as np
from models import DOUBLE, ZIEGLER, flutter_load
from pytest import approx

from pendulum_dynamics import Model


def test_the_dual_double_pendulum_keeps_its_energy(tmp_path):
    model = Model("root: l1; children: [l2, l3]").replace(g=9.8)
    run = model.simulate([3.1] * 3, [-0.1, 0, 0.1], (0, 30), tolerance=1e-12)
    c, v = np.cos(run.q), run.v
    coupling = sum(v[0] * v[k] * np.cos(run.q[0] - run.q[k]) for k in (1, 2))
    energy = (3 * v[0] ** 2 + v[1] ** 2 + v[2] ** 2) / 2 + coupling - 9.8 * (3 * c[0] + c[1] + c[2])
    assert run.t[-1] == 30 and np.ptp(run.q[1]) > 6
    assert np.ptp(energy) < 1e-7
    assert model.energy(run.t, run.q, run.v) == approx(energy, abs=1e-11)
    run.plot().save(tmp_path / "angles.png")
    assert (tmp_path / "angles.png").read_bytes().startswith(b"\x89PNG")


def test_zieglers_diagram_has_its_hopf_point():
    diagram = ZIEGLER.continuation("p", 0, 4, switch_branches=True)
    hopf = diagram.bifurcations[0]
    assert (hopf.kind, hopf.parameter) == ("Hopf", approx(flutter_load(0.01), abs=1e-9))
    for point in diagram.branches[0].points:
        if abs(point.parameter - hopf.parameter) > 1e-3:
            assert (point.verdict == "stable") == (point.parameter < hopf.parameter)
    assert "Hopf" in diagram.plot().to_svg()


def test_a_fit_gives_back_its_parameters():
    t = np.linspace(0, 8, 401)
    q, _ = DOUBLE.replace(l2=0.6, m2=0.7).simulate([0.8, -0.3], None, (0, 8)).at(t)
    q += np.random.default_rng(1).normal(0, 0.005, q.shape)
    record = {"time": t, "l1.angle": q[0], "l2.angle": q[1]}
    fit = DOUBLE.fit(record, ["l2", "m2"], columns={"t": "time"}, bounds={"m2": (0.1, None)})
    assert np.all(abs(fit.values - [0.6, 0.7]) < 4 * fit.errors) and np.all(fit.errors < 0.005)
    assert fit.rms == approx(0.005, rel=0.1)
    assert fit.model.parameters["l2"] == fit.values[0]
