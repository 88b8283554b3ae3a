//! Records as rigs really write them.

use std::f64::consts::{PI, TAU};

use pendulum_runtime::prelude::*;
use pendulum_runtime::table::Table;

use crate::{Double, Single, assert_recovers, edited, motion, noisy};

const FREE: [&str; 2] = ["l1", "b"];

fn start() -> Single {
    Single { l1: 1.3, b: 0.02, ..Single::default() }
}

fn swing(angle: f64, rate: f64, seed: u64) -> Table {
    let exact = motion(&Single::default(), State::new([angle], [rate]), 20.0, 0.02);
    noisy(&exact, &[("l1.angle", 0.01)], seed)
}

#[track_caller]
fn assert_same(a: &Table, b: &Table) {
    let [a, b] = [a, b].map(|table| start().fit(table, &FREE).run().unwrap());
    for k in 0..FREE.len() {
        assert!((a.values()[k] - b.values()[k]).abs() < 0.03 * a.errors()[k], "{a}\n{b}");
        assert!((a.errors()[k] / b.errors()[k] - 1.0).abs() < 0.03, "{a}\n{b}");
    }
}

#[test]
fn unix_time_stamps_give_the_same_fit_and_stay_in_its_table() {
    let table = swing(1.0, 0.0, 1);
    let stamped = edited(&table, |name, _, x| if name == "t" { x + 1_798_675_200.25 } else { x });
    assert_same(&table, &stamped);
    let fit = start().fit(&stamped, &FREE).run().unwrap();
    assert_eq!(fit.table().numbers("t").unwrap(), stamped.numbers("t").unwrap());
}

#[test]
fn a_forced_model_reads_the_table_s_time_but_counts_stamps_from_the_first() {
    pendulum! { params: { a: 1 }; root: l1 { damper: 0.3, torque: a * sin(2 * t) } }
    for (from, shift) in [(7.0, 0.0), (0.0, 1.7e9)] {
        let run =
            Pendulum::default().simulate(State::at_rest([0.3]), from, from + 10.0).run().unwrap();
        let table = noisy(&run.sample(0.05).unwrap().table(), &[("l1.angle", 0.003)], 1);
        let table = edited(&table, |name, _, x| if name == "t" { x + shift } else { x });
        let fit = Pendulum { a: 0.5, ..Pendulum::default() }.fit(&table, &["a"]).run().unwrap();
        assert_recovers(&fit, &[1.0], 0.01);
    }
}

#[test]
fn wrapped_angles_give_the_same_fit() {
    let table = swing(0.0, 9.0, 1);
    assert!(table.numbers("l1.angle").unwrap()[300] > 4.0 * TAU);
    for least in [-PI, 0.0] {
        let wrap = |name: &str, _, x: f64| {
            if name == "t" { x } else { (x - least).rem_euclid(TAU) + least }
        };
        assert_same(&table, &edited(&table, wrap));
    }
}

#[test]
fn a_wrapped_angle_on_a_spring_is_put_on_the_right_turn_after_each_gap() {
    pendulum! { params: { k: 3 }; root: l1 { spring: k, damper: 0.02 } }
    let table = noisy(
        &motion(&Pendulum::default(), State::at_rest([-2.5]), 20.0, 0.02),
        &[("l1.angle", 0.01)],
        1,
    );
    let table = edited(&table, |name, row, x| match name {
        "t" => x,
        _ if row % 200 > 150 => f64::NAN,
        _ => x.rem_euclid(TAU),
    });
    let fit = Pendulum { k: 5.0, ..Pendulum::default() }.fit(&table, &["k"]).run().unwrap();
    assert_recovers(&fit, &[3.0], 1e-3);
    assert!((fit.starts()[0].q[0] + 2.5).abs() < 0.01 && fit.pieces() == 1, "{fit}");
}

#[test]
fn times_may_be_uneven_repeated_and_sparse() {
    let run = Single::default().simulate(State::at_rest([1.0]), 0.0, 41.0).run().unwrap();
    for (mean_step, seed) in [(0.03, 1), (0.15, 2), (0.4, 3)] {
        let mut random = fastrand::Rng::with_seed(seed);
        let step = |&t: &f64| {
            Some(t + if random.u8(..10) == 0 { 0.0 } else { 2.0 * mean_step * random.f64() })
        };
        let times: Vec<_> =
            std::iter::successors(Some(0.0), step).take_while(|&t| t < 40.0).collect();
        let angles = times.iter().map(|&t| run.at(t).unwrap().q[0]);
        let table =
            Table::new().with_numbers("t", times.iter().copied()).with_numbers("l1.angle", angles);
        let fit = start().fit(&noisy(&table, &[("l1.angle", 0.01)], seed), &FREE).run().unwrap();
        assert_recovers(&fit, &[1.0, 0.05], 0.02);
    }
}

#[test]
fn one_motion_spans_gaps_in_one_column_or_in_all() {
    let exact = motion(&Double::default(), State::at_rest([0.8, -0.3]), 20.0, 0.02);
    let table =
        edited(&noisy(&exact, &[("l1.angle", 0.01), ("l2.angle", 0.01)], 1), |name, row, x| {
            let is_lost = (300..600).contains(&row)
                || name == "l2.angle" && (row < 40 || row % 3 == 0 || row > 800);
            if is_lost && name != "t" { f64::NAN } else { x }
        });
    let table = Table::from_csv(&table.to_csv().replace("NaN", "")).unwrap();
    let fit =
        Double { m2: 0.9, l2: 0.3, ..Double::default() }.fit(&table, &["m2", "l2"]).run().unwrap();
    assert_recovers(&fit, &[0.7, 0.4], 0.005);
    assert_eq!(fit.pieces(), 1);
    assert_eq!(fit.residuals().iter().map(|one| one.samples).collect::<Vec<_>>(), [701, 308]);
}

#[test]
fn two_trials_in_one_file_stay_apart() {
    for pause in [5.0, 3600.0] {
        let (first, second) = (swing(1.0, 0.0, 1), swing(-1.5, 0.0, 2));
        let second = edited(&second, |name, _, x| if name == "t" { x + 20.0 + pause } else { x });
        let both = Table::from_csv(&(first.to_csv() + second.to_csv().split_once('\n').unwrap().1))
            .unwrap();
        let fit = start().fit(&both, &FREE).run().unwrap();
        assert_recovers(&fit, &[1.0, 0.05], 0.01);
        assert_eq!(fit.pieces(), 2);
    }
}

#[test]
fn each_record_has_its_own_start_columns_and_names() {
    let exact = motion(&Single::default(), State::new([-0.5], [2.0]), 20.0, 0.02);
    let csv = noisy(&exact, &[("l1.rate", 0.03)], 2).to_csv().replacen("t,l1.rate", "Time,gyro", 1);
    let (first, second) =
        (swing(1.0, 0.0, 1), Table::from_csv(&csv).unwrap().with_text("note", ["x"]));
    let alone = start().fit(&first, &FREE).run().unwrap();
    let fitter = start().fit(&first, &FREE).record(&second).column("t", "time");
    let fit = fitter.column("l1.rate", "gyro").run().unwrap();
    assert_recovers(&fit, &[1.0, 0.05], 0.01);
    assert!(fit.errors()[1] < 0.85 * alone.errors()[1]);
    let starts: Vec<_> = fit.starts().iter().flat_map(|start| [start.q[0], start.v[0]]).collect();
    assert!(
        starts.iter().zip([1.0, 0.0, -0.5, 2.0]).all(|(a, b)| (a - b).abs() < 0.01),
        "{starts:?}"
    );
    let levels: Vec<_> = fit
        .residuals()
        .iter()
        .map(|one| (one.column.as_str(), (one.rms * 100.0).round()))
        .collect();
    assert_eq!(levels, [("l1.angle", 1.0), ("l1.rate", 3.0)]);
}

#[test]
fn a_recorded_torque_shows_the_mass() {
    let (mut rig, mut random) =
        (Single { m1: 0.6, ..Single::default() }, fastrand::Rng::with_seed(1));
    let run = rig.simulate(State::default(), 0.0, 20.0).tolerance(1e-13);
    let run = run
        .control(&mut rig, 0.1, |rig, _, s| rig.u = 4.0 * random.f64() - 2.0 - 0.3 * s.v[0])
        .run()
        .unwrap();
    let free = ["m1", "l1", "b"];
    assert_recovers(&start().fit(&run.table(), &free).run().unwrap(), &[0.6, 1.0, 0.05], 1e-8);

    // The torque is logged only when it changes.
    let table = noisy(&run.sample(0.025).unwrap().table(), &[("l1.angle", 0.003), ("u", 0.0)], 1);
    let table =
        edited(&table, |name, row, x| if name == "u" && row % 4 != 0 { f64::NAN } else { x });
    assert_recovers(&start().fit(&table, &free).run().unwrap(), &[0.6, 1.0, 0.05], 0.05);
}

#[test]
fn a_smooth_input_does_not_lag() {
    pendulum! { root: l1 { damper: 0.05, torque: 0.5 * sin(2.5 * t) } }
    let exact = motion(&Pendulum::default(), State::default(), 20.0, 0.01);
    let torques = exact.numbers("t").unwrap().iter().map(|t| 0.5 * (2.5 * t).sin());
    let table = noisy(&exact, &[("l1.angle", 1e-3)], 1).with_numbers("u", torques);
    let fit = || start().fit(&table, &FREE);
    assert_recovers(&fit().smooth_input("u").run().unwrap(), &[1.0, 0.05], 0.01);
    assert!(fit().run().unwrap().rms() > 1.2e-3);
}

#[test]
fn a_column_that_never_changes_sets_a_length_for_its_record() {
    let record = |l1: f64| {
        let exact = motion(&Single { l1, ..Single::default() }, State::at_rest([1.0]), 10.0, 0.05);
        noisy(&exact, &[("l1.angle", 0.01)], 1).with_numbers("l1", [l1])
    };
    let model = Single { g: 7.0, ..start() };
    let fit = model.fit(&record(0.5), &["g", "b"]).record(&record(2.0)).run().unwrap();
    assert_recovers(&fit, &[9.81, 0.05], 0.02);
}
