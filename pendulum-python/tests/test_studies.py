"""Each study, against a closed form. The Rust tests go deeper."""

import control
import numpy as np
import pytest
from models import DOUBLE, POL, SHAKEN, SINGLE, ZIEGLER, G, flutter_load
from pytest import approx
from scipy.special import ellipk

from pendulum_dynamics import Error, Event, Model


def period(amplitude, g=G):
    return 4 * ellipk(np.sin(amplitude / 2) ** 2) / np.sqrt(g)


def test_events_count_stop_and_reset():
    events = ["falling: l1.angle", Event("l1.angle", "rising", stop=True)]
    run = SINGLE.simulate(2.0, 0.0, (0, 10), events=events)
    assert run.events[0].t == approx(period(2) / 4, abs=1e-9)
    assert (run.stopped_by, run.t[-1]) == (1, approx(0.75 * period(2), abs=1e-9))
    bounce = Event("l1.angle", "falling", reset=lambda t, q, v: (q, -v))
    run = SINGLE.simulate(2.0, 0.0, (0, period(2) / 2), events=[bounce])
    assert run.q[0, -1] == approx(2, abs=1e-8)


def test_python_control_balances_a_pendulum():
    linear = SINGLE.linearize(q=np.pi)
    assert (linear.verdict, linear.a) == ("divergence", approx(np.array([[0, 1], [G, 0]])))
    gain, _, _ = control.lqr(control.ss(*linear.state_space(["u"])), np.eye(2), 1)

    def law(t, q, v):
        return {"u": -gain @ [q[0] - np.pi, v[0]]}

    run = SINGLE.simulate(3.0, 0.0, (0, 10), control=(0.01, law), track_energy=True)
    assert run.q[0, -1] == approx(np.pi, abs=1e-6)
    assert abs(run.energy_balance.residual) < 1e-8 and "u" in run.table()


def test_an_exception_in_a_callback_comes_through():
    with pytest.raises(ZeroDivisionError):
        SINGLE.simulate(1.0, 0.0, (0, 1), control=(0.1, lambda t, q, v: {"u": 1 // 0}))


def test_a_failure_holds_the_partial_result():
    with pytest.raises(Error, match="max_steps") as failure:
        SINGLE.simulate(2.0, 0.0, (0, 1000), max_steps=10)
    run = failure.value.partial
    assert 0 < run.t[-1] < 10
    assert SINGLE.energy(run.t, run.q, run.v) == approx(-G * np.cos(2))


def test_modes_and_a_frequency_response():
    frequencies = [mode.frequency for mode in DOUBLE.linearize().modes]
    assert frequencies == approx(np.sqrt(G * (2 + np.array([-1, 1]) * np.sqrt(2))))
    response = SINGLE.replace(b=0.3).linearize().frequency_response("u", 0.1, 10)
    w = response.frequencies
    assert response.values("l1") == approx(1 / (G - w * w + 0.3j * w))


def test_equilibria():
    assert SINGLE.replace(u=G / 2).equilibrium().q == approx([np.pi / 6])
    verdicts = sorted(point.verdict for point in DOUBLE.equilibria().points)
    assert verdicts == ["divergence"] * 3 + ["marginal"]


def test_a_curve_and_a_map_of_zieglers_flutter():
    hopf = ZIEGLER.continuation("p", 0, 3).bifurcations[0]
    curve = ZIEGLER.bifurcation_curve(hopf, ("b", 0.005, 1), ("p", 0, 3))
    b, p = np.array([(point.x, point.y) for point in curve.points]).T
    assert p == approx(flutter_load(b), abs=1e-8) and b.max() == approx(1)
    grid = ZIEGLER.stability_map(("b", 0.1, 1), ("p", 0, 3), samples=21)
    assert np.array_equal(grid.verdicts == "stable", grid.y[:, None] < flutter_load(grid.x))
    assert "<svg" in grid.plot().overlay(curve.plot()).to_svg()


def test_mathieus_first_tongue():
    grid = SHAKEN.floquet_map(("w", 1.8, 2.2), ("a", 0, 0.01), samples=11)
    # At w = 2 the growth rate is a w² / 4, to first order.
    assert grid.growth_rates[:, 5] == approx(grid.y, abs=1e-5)
    assert grid.growth_rates[:, 0] == approx(0, abs=1e-6)


def test_cycles_from_a_hopf_point():
    hopf = POL.continuation("mu", -0.1, 0.01).bifurcations[0]
    assert hopf.criticality == "supercritical"
    last = POL.orbit_continuation(hopf, -0.1, 0.01).points[-1]
    assert (last.parameter, last.verdict) == (approx(0.01), "stable")
    assert last.orbit.amplitudes == approx([0.2], rel=1e-4)
    branch = last.orbit.continuation("c", 1, 4)
    for point in branch.points:
        assert point.orbit.period == approx(2 * np.pi / np.sqrt(point.parameter), rel=1e-4)


def test_a_family_of_swings():
    orbit = SINGLE.periodic_orbit(1.0, 0.0, 2.1)
    assert orbit.at([0, orbit.period])[0] == approx(np.array([[orbit.q[0]] * 2]))
    for point in orbit.family(-9, 5).points:
        assert point.orbit.period == approx(period(point.orbit.amplitudes[0]), rel=1e-6)


def test_a_curve_of_period_doublings():
    orbit = SHAKEN.replace(a=0, b=0.02).periodic_orbit(0.0, 0.0, np.pi)
    doubling = orbit.continuation("a", 0, 0.05).bifurcations[0]
    assert (doubling.kind, doubling.parameter) == ("period doubling", approx(0.01, rel=1e-3))
    for point in doubling.curve(("b", 0.01, 0.04), ("a", 0, 0.05)).points:
        assert point.y == approx(point.x / 2, rel=1e-3)
    assert doubling.branch_off(0, 0.02).points[-1].orbit.period == approx(2 * np.pi)


def test_exponents_sections_and_orbit_diagrams():
    assert SINGLE.replace(b=0.4).lyapunov(1.0, 0.0, (0, 200)).exponents.sum() == approx(-0.4)
    section = SINGLE.poincare_section([[1, 2]], None, (0, 10), event=Event("l1.angle", "rising"))
    assert section.v[0] == approx(np.sqrt(2 * G * (1 - np.cos(1 + section.runs))))
    assert set(section.runs) == {0, 1}
    assert section.plot_phase("l1").to_svg() == section.plot().to_svg()
    diagram = POL.orbit_diagram(
        "mu",
        0.1,
        0.2,
        q=0.5,
        event=Event("l1.rate", "falling"),
        samples=3,
        transient=200,
        duration=20,
    )
    assert diagram.q[0] == approx(2 * np.sqrt(diagram.parameters), rel=1e-3)


def test_an_ensemble_broadcasts_and_stops():
    amplitudes, g = np.linspace(0.1, 3, 7), np.array([[1.0], [4.0], [9.0]])
    report = SINGLE.ensemble(
        [amplitudes], None, (0, 20), vary={"g": g}, until="-l1.angle", extremes=["l1.rate"]
    )
    assert report.stopped.all() and report.end_times == approx(period(amplitudes, g) / 4)
    assert report.minima[0] == approx(-np.sqrt(2 * g * (1 - np.cos(amplitudes))))


def test_a_member_that_fails_leaves_the_others():
    with pytest.raises(Error, match="member 1") as failure:
        SINGLE.ensemble([1.0], None, (0, period(1)), vary={"m1": [1, -1, 2]})
    report = failure.value.partial
    assert list(report.failures) == [1] and report.q[0, ::2] == approx(1, abs=1e-6)


def test_a_notebook_shows_equations_figures_and_players():
    assert "sin(θ1)" in SINGLE._repr_html_()
    run = Model("root: l1").simulate(1.0, 0.0, (0, 1))
    assert "&lt;b&gt;" in run.plot().title("<b>")._repr_svg_()
    assert "&lt;script" in run.animate(frames=3)._repr_html_()
    assert repr(run).startswith("Trajectory(t=")
