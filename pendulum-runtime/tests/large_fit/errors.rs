//! The standard errors, and the parameters that have none.

use pendulum_runtime::fit::Fit;
use pendulum_runtime::nalgebra::{DMatrix, DVector};
use pendulum_runtime::prelude::*;
use pendulum_runtime::table::Table;

use crate::{Double, Single, assert_recovers, motion, noisy};

/// Honest errors leave 68.3% of the values within one of the truth, and 95.4% within two. The margins
/// are three standard deviations of those shares, if the values of one fit moved together.
#[track_caller]
fn assert_coverage<M>(runs: u32, truth: &[f64], fit: impl Fn(u64) -> Fit<M>) {
    let mut deviations = Vec::new();
    for fit in (0..runs).map(|seed| fit(seed.into())) {
        let each = fit.values().iter().zip(fit.errors()).zip(truth);
        deviations.extend(each.map(|((value, error), truth)| ((value - truth) / error).abs()));
    }
    for (within, expected) in [(1.0, 0.683), (2.0, 0.954)] {
        let share =
            deviations.iter().filter(|&&x| x < within).count() as f64 / deviations.len() as f64;
        let margin = 3.0 * f64::sqrt(expected * (1.0 - expected) / f64::from(runs));
        println!("{share:.3} within {within}");
        assert!((share - expected).abs() < margin, "{share} lie within {within} standard errors");
    }
}

const FREE: [&str; 4] = ["m2", "l2", "b1", "b2"];
const TRUTH: [f64; 4] = [0.7, 0.4, 0.02, 0.01];

fn far_off() -> Double {
    Double { m2: 0.9, l2: 0.3, b1: 0.03, b2: 0.0, ..Double::default() }
}

#[test]
fn the_errors_cover_the_truth_as_often_as_they_claim() {
    let exact = motion(&Double::default(), State::at_rest([0.8, -0.3]), 4.0, 0.02);
    assert_coverage(200, &TRUTH, |seed| {
        let table = noisy(&exact, &[("l1.angle", 0.01), ("l2.angle", 0.01)], seed);
        far_off().fit(&table, &FREE).run().unwrap()
    });
}

#[test]
fn they_do_so_with_unlike_sensors() {
    let exact = motion(&Double::default(), State::at_rest([0.8, -0.3]), 4.0, 0.02);
    assert_coverage(200, &TRUTH, |seed| {
        let table =
            noisy(&exact, &[("l1.angle", 0.03), ("l2.angle", 0.001), ("l1.rate", 0.02)], seed);
        far_off().fit(&table, &FREE).run().unwrap()
    });
}

#[test]
fn they_do_so_on_a_chaotic_record_which_stays_in_pieces() {
    let free = |model| Double { b1: 0.0, b2: 0.0, ..model };
    let exact = motion(&free(Double::default()), State::at_rest([2.5, 2.0]), 12.0, 0.02);
    assert_coverage(60, &TRUTH[..2], |seed| {
        let table = noisy(&exact, &[("l1.angle", 0.01), ("l2.angle", 0.01)], seed);
        let fit = free(far_off()).fit(&table, &FREE[..2]).run().unwrap();
        assert!((2..=12).contains(&fit.pieces()), "{fit}");
        fit
    });
}

/// Two forces on a free cart make `x = x₀ + v₀ t + a t²/2 + j t³/6`, a linear regression.
#[test]
fn a_linear_problem_has_the_values_errors_and_correlation_of_least_squares() {
    pendulum! {
        params: { a: 0, j: 0 };
        cart: { mass: 0.5, force: a + j * t };
        root: l1 { angle: 0, mass: 0.5, length: 1 };
    }
    let truth = Pendulum { a: 0.3, j: -0.2, ..Pendulum::default() };
    let table = noisy(&motion(&truth, State::new([0.1], [0.2]), 5.0, 0.1), &[("cart.x", 0.01)], 1);
    let (t, x) =
        (table.numbers("t").unwrap(), DVector::from(table.numbers("cart.x").unwrap().to_vec()));
    let design =
        DMatrix::from_fn(t.len(), 4, |i, k| [t[i].powi(2) / 2.0, t[i].powi(3) / 6.0, 1.0, t[i]][k]);
    let inverse = (design.transpose() * &design).try_inverse().unwrap();
    let best = &inverse * design.transpose() * &x;
    let squares = (design * &best - x).norm_squared();

    let fit = Pendulum::default().fit(&table, &["a", "j"]).run().unwrap();
    for k in 0..2 {
        let error = (inverse[(k, k)] * squares / (t.len() - 4) as f64).sqrt();
        assert!((fit.values()[k] - best[k]).abs() < 0.01 * error, "{fit}");
        // They allow for the integration, which may add up to 2%.
        assert!((fit.errors()[k] / error - 1.01).abs() <= 0.01, "{error} in\n{fit}");
    }
    let correlation = inverse[(0, 1)] / (inverse[(0, 0)] * inverse[(1, 1)]).sqrt();
    assert!((fit.correlations()[(0, 1)] - correlation).abs() < 1e-9);
    assert!((fit.rms() / (squares / t.len() as f64).sqrt() - 1.0).abs() < 1e-5);
    assert!(
        (fit.starts()[0].q[0] - best[2]).abs() < 1e-4
            && (fit.starts()[0].v[0] - best[3]).abs() < 1e-4
    );
}

#[test]
fn a_record_without_noise_gives_ten_digits_and_errors_that_still_cover() {
    let table = motion(&Double::default(), State::at_rest([0.8, -0.3]), 4.0, 0.02);
    assert_recovers(&far_off().fit(&table, &FREE).run().unwrap(), &TRUTH, 1e-9);
}

pendulum! {
    struct Rods;
    params: { m1: 1, m2: 0.6, i1: 0.03, i2: 0.02, a2: 0.25, b: 0, spare: 1 };
    root: l1 { length: 0.5, mass: m1, com: 0.3, inertia: i1, torque: 0 * spare };
    children: [l2 { length: 0.5, mass: m2, com: a2, inertia: i2 }];
    follower: { on: l2, force: b };
}

fn swing(noise: f64) -> Table {
    let exact = motion(&Rods::default(), State::at_rest([0.9, 0.2]), 5.0, 0.02);
    noisy(&exact, &[("l1.angle", noise), ("l2.angle", noise)], 3)
}

#[test]
fn the_masses_and_inertias_of_a_free_swing_are_named_and_the_rest_keeps_its_error() {
    for noise in [0.0, 0.01] {
        let (table, mut model) =
            (swing(noise), Rods { m1: 1.2, i2: 0.025, g: 9.0, ..Rods::default() });
        let fit = model.fit(&table, &["m1", "g", "m2", "i1", "i2"]).run().unwrap();
        // Gravity trades against the inertias too: only three ratios and one frequency show.
        let unknown = fit.undetermined();
        assert!(["m1", "m2", "i1", "i2"].iter().all(|name| unknown.contains(name)), "{fit}");
        assert!(fit.to_string().contains("m1        not determined"), "{fit}");
        assert!(fit.correlations()[(0, 2)].is_nan());

        // Whichever set it has found, it moves as the rig does.
        fit.apply(&mut model);
        let end = |model: &Rods| {
            model.simulate(State::at_rest([0.9, 0.2]), 0.0, 2.0).run().unwrap().last().q[1]
        };
        assert!((end(&model) - end(&Rods::default())).abs() < 1e-6 + 3.0 * noise);

        let fit =
            Rods { m1: 1.2, ..Rods::default() }.fit(&table, &["m1", "i1", "i2"]).run().unwrap();
        assert_recovers(&fit, &[1.0, 0.03, 0.02], 0.2);
    }
}

#[test]
fn a_parameter_without_effect_is_named_and_stays_as_it_was() {
    let fit = Rods::default().fit(&swing(0.01), &["spare", "i2"]).run().unwrap();
    assert_eq!((fit.undetermined(), fit.values()[0]), (vec!["spare"], 1.0));

    // The mass of a lone bob cancels, but only to rounding.
    let rig = Single { b: 0.0, l1: 0.7, m1: 0.37, ..Single::default() };
    let table = noisy(&motion(&rig, State::at_rest([1.0]), 10.0, 0.05), &[("l1.angle", 0.01)], 1);
    let fit = Single { l1: 0.9, ..rig }.fit(&table, &["m1", "l1"]).run().unwrap();
    assert_eq!(fit.undetermined(), ["m1"]);
    assert!(
        (fit.values()[1] - 0.7).abs() < 4.0 * fit.errors()[1] && fit.errors()[1] < 1e-3,
        "{fit}"
    );
    assert_eq!(rig.fit(&table, &["g", "l1"]).run().unwrap().undetermined(), ["g", "l1"]);
}

#[test]
fn a_record_at_rest_determines_nothing() {
    let table = motion(&Single::default(), State::default(), 5.0, 0.05);
    assert_eq!(
        Single::default().fit(&table, &["l1", "b"]).run().unwrap().undetermined(),
        ["l1", "b"]
    );
}

#[test]
fn a_bound_holds_and_is_reported() {
    let table = noisy(
        &motion(&Single::default(), State::at_rest([1.0]), 10.0, 0.05),
        &[("l1.angle", 0.01)],
        1,
    );
    let start = Single { b: 0.5, l1: 1.2, ..Single::default() };
    let fit = start.fit(&table, &["l1", "b"]).bounds("b", 0.06, 0.3).run().unwrap();
    assert_eq!(fit.values()[1], 0.06);
    assert!(fit.to_string().contains("at its bound"), "{fit}");
    let held = Single { b: 0.06, ..start }.fit(&table, &["l1"]).run().unwrap();
    assert!((fit.values()[0] - held.values()[0]).abs() < 0.05 * held.errors()[0]);

    let loose = start.fit(&table, &["l1", "b"]).bounds("b", 0.0, f64::INFINITY).run().unwrap();
    assert_recovers(&loose, &[1.0, 0.05], 0.02);
}

#[test]
fn an_inertia_whose_best_value_is_negative_stops_at_zero() {
    pendulum! { params: { i1: 0.2 }; root: l1 { length: 1, mass: 1, inertia: i1 } }
    let quicker = Single { l1: 0.995, b: 0.0, ..Single::default() };
    let table =
        noisy(&motion(&quicker, State::at_rest([1.0]), 5.0, 0.05), &[("l1.angle", 0.01)], 1);
    assert_eq!(Pendulum::default().fit(&table, &["i1"]).run().unwrap().values(), [0.0]);
}
