//! The tables, the report and the figure of a fit.

use pendulum_runtime::prelude::*;
use pendulum_runtime::table::Table;

use crate::{Single, edited, motion, noisy};

fn records() -> (Table, Table) {
    let exact = motion(&Single::default(), State::at_rest([1.0]), 6.0, 0.1);
    let gap = |name: &str, row, x| if name == "l1.angle" && row == 5 { f64::NAN } else { x };
    let table = edited(&noisy(&exact, &[("l1.angle", 0.01), ("l1.rate", 0.01)], 1), gap);
    (exact, table)
}

#[test]
fn the_table_has_each_sample_beside_the_motion_from_the_fitted_start() {
    let ((_, table), mut model) = (records(), Single { l1: 1.2, ..Single::default() });
    let fit = model.fit(&table, &["l1"]).run().unwrap();
    fit.apply(&mut model);
    let (written, replay) = (fit.table(), motion(&model, fit.starts()[0], 6.0, 0.1));
    let names =
        "record,t,l1.angle,l1.angle.fit,l1.angle.residual,l1.rate,l1.rate.fit,l1.rate.residual";
    assert_eq!(written.to_csv().lines().next(), Some(names));
    assert!(written.to_csv().lines().nth(6).unwrap().starts_with("1,0.5,,"));
    let column = |name| written.numbers_with_gaps(name).unwrap();
    for (row, expected) in replay.numbers("l1.angle").unwrap().iter().enumerate() {
        let (measured, fitted) = (column("l1.angle")[row], column("l1.angle.fit")[row]);
        assert!((fitted - expected).abs() < 1e-4);
        assert!(row == 5 || column("l1.angle.residual")[row] == measured - fitted);
    }
}

#[test]
fn what_is_not_determined_gets_no_number() {
    let fit = Single::default().fit(&records().1, &["l1", "m1", "b"]).run().unwrap();
    let (value, error) = (fit.values()[0], fit.errors()[0]);
    assert_eq!(
        fit.parameter_table().to_csv(),
        format!("parameter,value,error\nl1,{value},{error}\nm1,,\nb,,\n")
    );
    let report = fit.to_string();
    assert!(
        report.contains(&format!(
            "± {error:.1e}\nm1        not determined\nb         not determined\n"
        )),
        "{report}"
    );
    assert!(
        report.contains("l1.angle  residual") && report.contains("over 60 samples"),
        "{report}"
    );
}

#[test]
fn with_no_free_parameter_it_finds_the_start() {
    let start = Single::default().fit(&records().0, &[]).run().unwrap().starts()[0];
    assert!((start.q[0] - 1.0).abs() < 1e-10 && start.v[0].abs() < 1e-10, "{start:?}");
}

#[cfg(feature = "plot")]
#[test]
fn the_figure_shows_the_samples_the_motion_between_them_and_the_residuals() {
    use pendulum_runtime::plot::Color;

    use crate::drawn::{Drawn, assert_drawn, assert_labelled};

    let table = records().1;
    let stamped = edited(&table, |name, _, x| if name == "t" { x + 1.7e9 } else { x });
    let fit = Single::default().fit(&stamped, &["l1"]).run().unwrap();
    let (figure, written) = (fit.plot(), fit.table());
    let run = Single::default().simulate(State::at_rest([1.0]), 0.0, 6.0).run().unwrap();
    assert_drawn(&figure, Drawn::Solid(Color::BLUE), [2.15, run.at(2.15).unwrap().q[0]]);
    assert_drawn(
        &figure,
        Drawn::Dot(Color::BLUE.lighter(0.5)),
        [2.0, table.numbers("l1.rate").unwrap()[20]],
    );
    assert_drawn(
        &figure,
        Drawn::Dot(Color::BLUE),
        [2.0, written.numbers("l1.angle.residual").unwrap()[20]],
    );
    assert_labelled(&figure, &["angle (rad)", "residual (rad/s)", "t (s)"]);
}
