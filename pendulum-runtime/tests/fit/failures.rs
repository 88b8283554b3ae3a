//! What a fit refuses, and what it keeps when it fails.

use pendulum_runtime::Error;
use pendulum_runtime::fit::Fitter;
use pendulum_runtime::prelude::*;
use pendulum_runtime::table::Table;

use crate::{Double, Single, edited, motion, noisy};

fn swing() -> Table {
    noisy(&motion(&Single::default(), State::at_rest([1.0]), 20.0, 0.05), &[("l1.angle", 0.01)], 1)
}

fn fitter(table: &Table) -> Fitter<'_, Single> {
    Single { l1: 1.3, ..Single::default() }.fit(table, &["l1", "b"])
}

#[track_caller]
fn refusal<M>(fitter: Fitter<'_, M>, words: &str) -> Error {
    let failure = fitter.run().unwrap_err();
    assert!(failure.to_string().contains(words), "{failure}");
    assert!(failure.partial.errors().iter().all(|error| error.is_infinite()));
    failure.cause
}

#[test]
fn unknown_names_are_named() {
    let (table, model) = (swing(), Single::default());
    let error = refusal(model.fit(&table, &["l1", "damper"]), "no parameter `damper`");
    assert!(matches!(error, Error::UnknownParameter { .. }));
    refusal(fitter(&table).bounds("k", 0.0, 1.0), "no parameter `k`");
    refusal(fitter(&table).smooth_input("u"), "`u` is to be smooth");
    let error = refusal(
        fitter(&table).column("l2.angle", "l1.angle"),
        "no column `l2.angle`; it has t, l1.angle",
    );
    assert!(matches!(error, Error::UnknownColumn { .. }));
    refusal(
        fitter(&table).column("l1.angle", "theta"),
        "no column `theta`; the columns are `t`, `l1.angle`",
    );
    let strange = Table::from_csv("t,theta\n0,1\n1,2\n").unwrap();
    let error =
        refusal(fitter(&table).record(&strange), "record 2: it has none of `l1.angle`, `l1.rate`");
    assert!(matches!(error, Error::InvalidRecord { record: 2, .. }));
    refusal(fitter(&Table::new()), "no time `t`");
}

#[test]
fn settings_that_make_no_sense_are_refused() {
    let (table, model) = (swing(), Single::default());
    let twice = refusal(model.fit(&table, &["b", "b"]), "the parameter `b` is named twice");
    assert!(matches!(twice, Error::MisusedParameter { name: "b", .. }));
    refusal(fitter(&table).bounds("g", 0.0, 1.0), "`g` has bounds, but is not free");
    for [least, most] in [[1.0, 1.0], [2.0, 1.0], [0.0, f64::NAN], [f64::NAN, 1.0]] {
        refusal(fitter(&table).bounds("b", least, most), "bound is");
    }
    refusal(model.fit(&table, &["m1"]).bounds("m1", -2.0, -1.0), "that the model can take");
    refusal(fitter(&table).longest_piece(0.0), "the longest piece is 0");
    refusal(fitter(&table).longest_piece(0.01), "too few");
    refusal(fitter(&table).max_iterations(0), "`max_iterations` is 0");
    refusal(fitter(&table).threads(0), "threads");
    refusal(fitter(&table).guess(State::at_rest([f64::NAN])), "guess of `l1` is NaN");
    refusal(Single { m1: -1.0, ..model }.fit(&table, &["b"]), "`m1` is -1");
}

#[test]
fn a_time_that_runs_backward_is_found() {
    let table =
        edited(&swing(), |name, row, x| if name == "t" && row >= 100 { x - 5.0 } else { x });
    let error = refusal(fitter(&table), "backward in row 101, from 4.95 to 0");
    assert!(matches!(error, Error::TimeRunsBackward { record: 1, row: 101, .. }));
}

#[test]
fn bad_cells_are_found() {
    let with = |column: &'static str, value: f64| {
        edited(&swing(), move |name, row, x| if name == column && row == 7 { value } else { x })
    };
    refusal(fitter(&with("t", f64::NAN)), "row 8 has values, but no time");
    refusal(fitter(&with("l1.angle", f64::INFINITY)), "`l1.angle` is infinite in row 8");
    refusal(
        fitter(&Table::from_csv("t,l1.angle\n0,1\n1,lost\n").unwrap()),
        "record 1: line 3: \"lost\"",
    );
    refusal(
        fitter(&edited(&swing(), |name, _, x| if name == "t" { 1e3 * (x + 1.7e9) } else { x })),
        "in seconds",
    );
    refusal(
        fitter(&edited(&swing(), |name, _, x| if name == "t" { 1.0 } else { x })),
        "span no time",
    );
    refusal(fitter(&swing().with_numbers("b", [0.1])), "`b` is free, but has a column");
    refusal(fitter(&swing().with_numbers("u", [f64::NAN])), "`u` has no values");
    let hoisted = swing().with_numbers("l1", [1.0, 0.9]);
    refusal(
        Single::default().fit(&hoisted, &["b"]),
        "`l1` changes, which would make the support or a link jump",
    );
}

#[test]
fn too_few_samples_are_counted() {
    let table = edited(&swing(), |name, row, x| if name != "t" && row >= 4 { f64::NAN } else { x });
    let error = refusal(fitter(&table), "4 samples are too few for 4 unknowns");
    assert!(matches!(error, Error::TooFewSamples { samples: 4, unknowns: 4, .. }));
    refusal(fitter(&Table::from_csv("t,l1.angle\n").unwrap()), "0 samples");
}

#[test]
fn a_search_that_is_cut_short_keeps_its_best_fit() {
    let failure = fitter(&swing()).max_iterations(2).run().unwrap_err();
    assert!(matches!(failure.cause, Error::NoConvergence { iterations: 2, .. }), "{failure}");
    let best = failure.partial;
    assert!((best.values()[0] - 1.0).abs() < 0.05 && best.rms() < 0.05, "{best:?}");
    assert_eq!(best.table().rows(), 401);
}

#[test]
fn a_model_that_cannot_follow_the_record_gets_no_errors() {
    let is_poor = |failure: Error| {
        assert!(
            matches!(
                failure,
                Error::PoorFit { .. } | Error::BrokenFit { .. } | Error::NoConvergence { .. }
            ),
            "{failure}"
        );
    };
    let wrong_length = Single { l1: 1.6, ..Single::default() };
    is_poor(refusal(wrong_length.fit(&swing(), &["b"]), "fit"));
    let degrees = edited(&swing(), |name, _, x| if name == "t" { x } else { x.to_degrees() });
    is_poor(refusal(fitter(&degrees), "fit"));
    is_poor(refusal(fitter(&noisy(&swing(), &[("l1.angle", 1e3)], 1)), "fit"));
    let two_modes = motion(&Double::default(), State::at_rest([0.0, 0.5]), 20.0, 0.05);
    is_poor(refusal(fitter(&noisy(&two_modes, &[("l1.angle", 0.001)], 1)), "fit"));
}

#[test]
fn a_knock_in_the_middle_of_a_record_is_found() {
    let run = Double::default().simulate(State::at_rest([2.8, 2.0]), 0.0, 12.0);
    let run =
        run.reset_when(Direction::Rising, |t, _| t - 6.0, |_, s| s.v[0] += 6.0).run().unwrap();
    let table =
        noisy(&run.sample(0.01).unwrap().table(), &[("l1.angle", 0.01), ("l2.angle", 0.01)], 1);
    let error = refusal(Double::default().fit(&table, &["m2"]), "jumps");
    assert!(
        matches!(error, Error::BrokenFit { record: 1, t, .. } if (t - 6.0).abs() < 1.5),
        "{error}"
    );
}

#[test]
fn a_start_without_a_motion_names_the_cause() {
    refusal(Single { m1: 0.0, ..Single::default() }.fit(&swing(), &["b"]), "singular");
    refusal(
        Single { l1: 1e-12, b: 0.0, ..Single::default() }.fit(&swing(), &["l1"]),
        "far faster than the records",
    );
}
