//! The other studies, against closed forms.

use std::f64::consts::PI;
use std::fs;

use pendulum_loaded::runtime::table::Table;

use crate::{DOUBLE, assert_has, fresh, printed, study, table};

const ZIEGLER: &str = "params: { p: 1, b: 0.1 }; gravity: 0; zero: up;
    chain: [l[1..=2] { length: 1, mass: 3 - i, spring: 1, damper: b }];
    follower: { on: l2, force: p };";

fn flutter_load(b: f64) -> f64 {
    41.0 / 28.0 + b * b / 2.0
}

#[test]
fn linearize_gives_the_modes_and_the_verdict() {
    let modes = table("linearize --set g=1 -o -", DOUBLE);
    let expected = [2.0 - 2f64.sqrt(), 2.0 + 2f64.sqrt()];
    assert_eq!(modes.rows(), 2);
    for (found, square) in modes.numbers("frequency").unwrap().iter().zip(expected) {
        assert!((found * found - square).abs() < 1e-12);
    }
    assert!(printed("linearize --set p=2.2", ZIEGLER).starts_with("flutter\n"));
    assert_has(&printed("linearize --q 1,0", DOUBLE), "no equilibrium");
}

#[test]
fn a_const_sets_the_number_of_links() {
    let model = "const n = 2; chain: [l[1..=n]];";
    assert_has(&printed("equilibria", model), "4 equilibria");
    assert_has(&printed("equilibria --const n=3", model), "8 equilibria");
    assert_has(&printed("emit --const n=7 --lang c", model), "const double q[7]");
    for angle in table("equilibria -o -", model).numbers("l2.angle").unwrap() {
        assert!((angle / PI - (angle / PI).round()).abs() < 1e-9);
    }
}

#[test]
fn continue_finds_the_hopf_point_and_its_cycles() {
    let (csv, svg) = (fresh("diagram.csv"), fresh("diagram.svg"));
    let line = "continue --vary p=0:1.6 --switch-branches --cycles -o diagram.csv -o diagram.svg";
    let summary = printed(line, ZIEGLER);
    assert_has(&summary, &format!("cycles from p = {:.5} to 1.6", flutter_load(0.1)));
    let periods = Table::load(csv).unwrap().numbers_with_gaps("period").unwrap().to_vec();
    assert!(periods[0].is_nan() && periods[periods.len() - 1] > 0.0);
    assert_has(&fs::read_to_string(svg).unwrap(), "Hopf");
}

#[test]
fn a_branch_that_is_cut_short_is_still_written() {
    let outcome = study("continue --vary p=0:1 --max-steps 5 -o -", ZIEGLER);
    assert_eq!(outcome.code, Some(1));
    assert_has(&outcome.stderr, "--max-steps");
    assert!((2..=7).contains(&Table::from_csv(&outcome.stdout).unwrap().rows()));
}

#[test]
fn map_judges_an_equilibrium_or_a_forced_motion() {
    let map = table("map --vary b=0.1:1 --vary p=0:3 --samples 11", ZIEGLER);
    let ([b, p], verdicts) =
        (["b", "p"].map(|name| map.numbers(name).unwrap()), map.text("verdict").unwrap());
    assert_eq!(map.rows(), 121);
    for row in 0..121 {
        assert_eq!(verdicts[row] == "stable", p[row] < flutter_load(b[row]));
    }

    // At twice its natural frequency, Mathieu's equation grows at a w² / 4.
    let shaken = "params: { a: 0, w: 2 }; gravity: 1; pivot: { y: a * cos(w * t) }; period: 2 * pi / w; root: l1";
    let map = table("map --vary w=2:2.5 --vary a=0.005:0.01 --samples 2", shaken);
    let [w, a, rates] = ["w", "a", "growth_rate"].map(|name| map.numbers(name).unwrap());
    assert!((0..4).all(|row| (rates[row] - if w[row] == 2.0 { a[row] } else { 0.0 }).abs() < 1e-5));
}

#[test]
fn a_map_without_a_period_names_the_flag() {
    let outcome = study("map --vary g=1:2 --vary l1=1:2", "root: l1 { torque: sin(t) }");
    assert_has(&outcome.stderr, "set it with --period");
}

#[test]
fn the_exponents_add_up_to_the_damping() {
    let summary = printed("lyapunov --to 100 --q 1", "root: l1 { damper: 0.4 }");
    let exponent = |line: &str| line.split(' ').next().unwrap().parse::<f64>().unwrap();
    assert!((summary.lines().skip(1).map(exponent).sum::<f64>() + 0.4).abs() < 1e-5, "{summary}");
}

#[test]
fn fit_reads_a_spreadsheets_record() {
    let row = |k| {
        let t = 0.05 * f64::from(k);
        format!("{t:.2};{:.4}\r\n", (-0.1 * t).exp() * (2.0 * t).cos()).replace('.', ",")
    };
    let rows: String = (0..200).map(row).collect();
    fs::write(fresh("swing.csv"), format!("\u{feff}Zeit;Winkel\r\n{rows}")).unwrap();
    let model = "params: { c: 3, b: 0 }; gravity: 0; root: l1 { spring: c, damper: b };";
    let report =
        printed("fit swing.csv --free c,b --column t=Zeit --column l1.angle=Winkel", model);
    let value = |line: &str| line.split_whitespace().nth(1).unwrap().parse::<f64>().unwrap();
    let values: Vec<_> = report.lines().take(2).map(value).collect();
    assert!((values[0] - 4.01).abs() < 1e-4 && (values[1] - 0.2).abs() < 1e-4, "{report}");

    let outcome = study("fit swing.csv --free c", model);
    assert_eq!(outcome.code, Some(1));
    assert_has(&outcome.stderr, "swing.csv");

    for (flags, words) in [("--free c", "`c` is named twice"), ("--bounds b=0:", "not free")] {
        let outcome = study(&format!("fit swing.csv --free c {flags}"), model);
        assert_eq!(outcome.code, Some(2));
        assert_has(&outcome.stderr, words);
    }
}
