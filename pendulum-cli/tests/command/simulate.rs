//! `simulate`, on a spring whose motion is `cos(2 t)`.

use std::f64::consts::PI;
use std::fs;
use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use pendulum_loaded::runtime::table::Table;

use crate::{assert_has, fresh, printed, study, table};

const SPRING: &str = "params: { c: 1 }; gravity: 0; root: l1 { spring: c };";

#[track_caller]
fn assert_cosine(run: &Table) {
    let angles = run.numbers("l1.angle").unwrap();
    for (t, angle) in run.numbers("t").unwrap().iter().zip(angles) {
        assert!((angle - (2.0 * t).cos()).abs() < 1e-7, "{angle} at {t}");
    }
}

#[test]
fn every_method_writes_the_motion_at_even_times() {
    for method in ["auto", "dop853", "radau", "rk4 --step 0.002", "gauss-legendre --step 0.002"] {
        let line = format!("simulate --set c=4 --q 1 --to 6 --every 0.01 --method {method}");
        let run = table(&line, SPRING);
        assert_eq!(run.rows(), 601);
        assert_cosine(&run);
    }
}

#[test]
fn events_get_rows_and_one_ends_the_run() {
    let events = "--event falling:l1.angle --stop-when t-5";
    let run = table(&format!("simulate --set c=4 --q 1 --to 9 {events}"), SPRING);
    let rows = run.numbers("t").unwrap().iter().zip(run.numbers_with_gaps("event").unwrap());
    let hits: Vec<_> = rows.filter(|row| !row.1.is_nan()).collect();
    assert_eq!(hits.len(), 3);
    for ((t, event), expected) in
        hits.into_iter().zip([[PI / 4.0, 0.0], [1.25 * PI, 0.0], [5.0, 1.0]])
    {
        assert!((t - expected[0]).abs() < 1e-9 && *event == expected[1], "{event} at {t}");
    }
    assert_cosine(&run);
}

#[test]
fn each_ending_names_its_format() {
    let formats =
        [("csv", "t,l1"), ("svg", "<svg"), ("png", "PNG"), ("gif", "GIF89a"), ("html", "<script")];
    let paths = formats.map(|(ending, _)| fresh(&format!("formats.{ending}")));
    let flags = formats.map(|(ending, _)| format!(" -o formats.{ending}")).concat();
    assert_eq!(printed(&format!("simulate --q 1 --to 0.2{flags}"), SPRING), "");
    for (path, (_, mark)) in paths.iter().zip(formats) {
        assert_has(&String::from_utf8_lossy(&fs::read(path).unwrap()), mark);
    }
}

#[test]
fn a_run_that_fails_still_writes_what_it_has() {
    let (csv, svg) = (fresh("cut.csv"), fresh("cut.svg"));
    let outcome =
        study("simulate --set c=4 --q 1 --to 99 --max-steps 20 -o cut.csv -o cut.svg", SPRING);
    assert_eq!(outcome.code, Some(1));
    assert_has(&outcome.stderr, "--max-steps");
    let run = Table::load(&csv).unwrap();
    assert!(run.rows() > 10 && svg.exists());
    assert_cosine(&run);

    // One that cannot start leaves the old file.
    assert_eq!(study("simulate --set m1=-1 --to 1 -o cut.csv", SPRING).code, Some(1));
    assert_eq!(Table::load(&csv).unwrap(), run);
}

#[test]
fn an_endless_run_streams_until_its_reader_leaves() {
    let path = fresh("endless.pendulum");
    fs::write(&path, SPRING).unwrap();
    let mut child = Command::new(env!("CARGO_BIN_EXE_pendulum"))
        .args(["simulate", "--q=1", "--to=1e12", "--max-steps=1000000000"])
        .arg(path)
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    assert_eq!(BufReader::new(child.stdout.take().unwrap()).lines().take(2000).count(), 2000);
    assert!(child.wait().unwrap().success());
}

#[test]
fn a_wrong_command_line_is_named_and_has_its_exit_code() {
    let model =
        "const links = 1; params: { stiffness: 1 }; chain: [l[1..=links] { spring: stiffness }];";
    for (flags, words) in [
        ("--set stifness=2", "did you mean `stiffness`"),
        ("--const link=2", "did you mean `links`"),
        ("--phase l1.rate", "no coordinate `l1.rate`"),
        ("--event l1.angel", "^"),
        ("--q 1,2", "--q"),
        ("--method rk4", "--step"),
        ("--tolerance -1", "tolerance"),
        ("-o run.xlsx", ".csv"),
    ] {
        let outcome = study(&format!("simulate --to 1 {flags}"), model);
        assert_has(&outcome.stderr, words);
        assert_eq!((outcome.code, outcome.stdout.as_str()), (Some(2), ""), "{flags}");
    }
}

#[test]
fn a_coordinate_goes_by_its_name_or_its_column() {
    for line in ["simulate --q 1 --to 1 --phase", "continue --vary c=1:2 --coordinate"] {
        let [by_name, by_column] = ["l1", "l1.angle"].map(|name| {
            let path = fresh("coordinate.svg");
            printed(&format!("{line} {name} -o coordinate.svg"), SPRING);
            fs::read_to_string(path).unwrap()
        });
        assert_eq!(by_name, by_column);
    }
}
