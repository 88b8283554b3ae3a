//! Dry friction and stops. The errors are held against differences of whole runs.

use pendulum_runtime::nalgebra::DMatrix;
use pendulum_runtime::prelude::*;

use crate::{assert_recovers, motion, noisy};

/// Fits the coordinates of a run, and compares the errors with `σ² (JᵀJ)⁻¹` by central differences.
#[track_caller]
fn assert_fits<M, const N: usize>(
    rig: &M,
    start: State<f64, N>,
    to: f64,
    free: &[&str],
    columns: [&str; N],
) where
    M: Model<N, Real = f64> + Clone,
{
    let (noise, mut model) = (0.002, rig.clone());
    let truth: Vec<_> = free.iter().map(|name| rig.parameter(name).unwrap()).collect();
    for (k, name) in free.iter().enumerate() {
        model.set_parameter(name, truth[k] * [1.2, 0.85][k % 2]).unwrap();
    }
    let table = noisy(&motion(rig, start, to, 0.01), &columns.map(|name| (name, noise)), 1);
    let fit = model.fit(&table, free).run().unwrap();
    assert_recovers(&fit, &truth, 0.05);
    assert_eq!(fit.pieces(), 1, "{fit}");

    fit.apply(&mut model);
    let samples = |k: usize, step: f64| {
        let (mut model, mut start) = (model.clone(), fit.starts()[0]);
        match k.checked_sub(free.len()) {
            Some(i) if i < N => start.q[i] += step,
            Some(i) => start.v[i - N] += step,
            None => model.set_parameter(free[k], fit.values()[k] + step).unwrap(),
        }
        let table = motion(&model, start, to, 0.01);
        columns.map(|name| table.numbers(name).unwrap().to_vec()).concat()
    };
    let (unknowns, step) = (free.len() + 2 * N, 1e-7);
    let slopes = (0..unknowns).flat_map(|k| {
        samples(k, step)
            .into_iter()
            .zip(samples(k, -step))
            .map(move |(a, b)| (a - b) / (2.0 * step))
    });
    let jacobian = DMatrix::from_iterator(N * table.rows(), unknowns, slopes);
    let inverse = (jacobian.transpose() * &jacobian).try_inverse().unwrap();
    for (k, error) in fit.errors().iter().enumerate() {
        let expected = fit.rms() * inverse[(k, k)].sqrt();
        assert!(
            (error / expected - 1.0).abs() < 0.05,
            "{} should be {expected:e} in\n{fit}",
            free[k]
        );
    }
}

#[test]
fn dry_friction_is_told_from_a_damper_up_to_the_halt() {
    pendulum! { params: { mu: 0.2, b: 0.05 }; root: l1 { friction: mu, damper: b } }
    let start = State::new([1.0], [0.5]);
    assert_eq!(Pendulum::default().simulate(start, 0.0, 20.0).run().unwrap().last().v, [0.0]);
    assert_fits(&Pendulum::default(), start, 20.0, &["mu", "b", "l1"], ["l1.angle"]);
}

#[test]
fn two_joints_stick_and_slip() {
    pendulum! {
        params: { mu1: 0.2, mu2: 0.5 };
        root: l1 { friction: mu1 };
        children: [l2 { length: 0.6, friction: mu2 }];
    }
    let start = State::new([0.9, 0.2], [0.3, -0.5]);
    assert_fits(&Pendulum::default(), start, 12.0, &["mu1", "mu2", "m2"], ["l1.angle", "l2.angle"]);
}

#[test]
fn a_stop_and_its_restitution_are_fitted_through_the_last_bounce() {
    pendulum! { params: { wall: 0.2, e: 0.8 }; root: l1 { stops: { min: wall, restitution: e } } }
    assert_fits(
        &Pendulum::default(),
        State::new([1.2], [0.3]),
        6.0,
        &["wall", "e", "l1"],
        ["l1.angle"],
    );
}

#[test]
fn an_impact_at_one_joint_moves_the_other() {
    pendulum! {
        params: { gap: 0.3, e: 0.6 };
        root: l1 { damper: 0.1 };
        children: [l2 { length: 0.5, stops: { min: -gap, max: gap, restitution: e } }];
    }
    let start = State::new([0.8, 0.7], [0.2, 2.0]);
    assert_fits(&Pendulum::default(), start, 5.0, &["gap", "e", "m2"], ["l1.angle", "l2.angle"]);
}

#[test]
fn a_release_from_rest_and_a_wait_before_a_push_converge_for_every_seed() {
    pendulum! { params: { mu: 0.2, push: 0 }; root: l1 { friction: mu, torque: push * (1 + sign(t - 2)) } }
    for (angle, push) in [(1.0, 0.0), (0.0, 2.0)] {
        let rig = Pendulum { push, ..Pendulum::default() };
        let exact = motion(&rig, State::at_rest([angle]), 10.0, 0.02);
        for seed in 0..20 {
            let table = noisy(&exact, &[("l1.angle", 0.005)], seed);
            let fit =
                Pendulum { mu: 0.0, l1: 1.3, ..rig }.fit(&table, &["mu", "l1"]).run().unwrap();
            assert_recovers(&fit, &[0.2, 1.0], 0.05);
        }
    }
}
