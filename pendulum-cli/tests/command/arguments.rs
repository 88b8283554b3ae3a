//! Options, paths and exit codes.

use std::fs;
use std::path::Path;

use crate::{DOUBLE, assert_has, emitted, pendulum};

fn scratch(name: &str) -> std::path::PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).join(name)
}

#[test]
fn help_lists_the_commands_and_the_exit_codes() {
    let outcome = pendulum(&["--help"], "");
    assert_eq!(outcome.code, Some(0));
    for part in ["emit", "check", "Exit codes"] {
        assert_has(&outcome.stdout, part);
    }
}

#[test]
fn a_wrong_command_line_exits_with_2() {
    for (arguments, hint) in [
        (&[][..], "Usage"),
        (&["emit", "-"], "--lang rust|c|python|text|latex"),
        (&["emit", "-", "--lang", "pyton"], "python"),
        (&["check"], "<FILE>"),
        (&["check", "-", "--const", "n=2"], "no `const n`"),
        (&["emit", "-", "--lang", "c", "--const", "n=2"], "no `const n`"),
        (&["map", "-", "--vary", "g=1:2", "--vary", "g=3:4"], "the same parameter"),
    ] {
        let outcome = pendulum(arguments, DOUBLE);
        assert_eq!((outcome.code, outcome.stdout.as_str()), (Some(2), ""));
        assert_has(&outcome.stderr, hint);
    }
}

#[test]
fn the_ending_of_the_output_chooses_the_language() {
    for (name, language) in [("double.h", "c"), ("double.py", "python"), ("double.tex", "latex")] {
        let outcome = pendulum(&["emit", "-", "-o", name], DOUBLE);
        assert_eq!((outcome.code, outcome.stdout.as_str()), (Some(0), ""));
        assert_eq!(fs::read_to_string(scratch(name)).unwrap(), emitted(language, DOUBLE));
    }
}

#[test]
fn a_failure_overwrites_nothing() {
    fs::write(scratch("kept.pendulum"), DOUBLE).unwrap();
    let onto_itself = ["emit", "kept.pendulum", "--lang", "c", "-o", "./kept.pendulum"];
    assert_eq!(pendulum(&onto_itself, "").code, Some(2));
    assert_eq!(pendulum(&["emit", "-", "-l", "c", "-o", "kept.pendulum"], "root:").code, Some(1));
    assert_eq!(fs::read_to_string(scratch("kept.pendulum")).unwrap(), DOUBLE);
}

#[test]
#[cfg(target_os = "linux")]
fn a_write_that_is_cut_short_leaves_the_old_file_and_no_litter() {
    let folder = scratch("cut_short");
    let _ = fs::remove_dir_all(&folder);
    fs::create_dir(&folder).unwrap();
    fs::write(folder.join("old.h"), "old").unwrap();
    // The limit kills the command, unless its signal is ignored.
    for (signal, code) in [("", None), ("trap '' XFSZ;", Some(1))] {
        let script = format!("{signal} ulimit -c 0; ulimit -f 4; exec \"$0\" emit \"$1\" -o old.h");
        let model = concat!(env!("CARGO_MANIFEST_DIR"), "/../models/ziegler.pendulum");
        let mut shell = std::process::Command::new("sh");
        shell.args(["-c", &script, env!("CARGO_BIN_EXE_pendulum"), model]).current_dir(&folder);
        assert_eq!(shell.output().unwrap().status.code(), code);
        assert_eq!(fs::read_to_string(folder.join("old.h")).unwrap(), "old");
        assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
    }
}

#[test]
fn check_goes_on_after_a_file_that_fails() {
    let outcome = pendulum(&["check", "absent.pendulum", "-"], DOUBLE);
    assert_eq!(outcome.code, Some(1));
    assert_has(&outcome.stderr, "cannot read absent.pendulum");
    assert_eq!(outcome.stdout, "<stdin>: Pendulum has 2 coordinates and 5 parameters\n");
}

#[test]
fn several_failures_exit_with_2_only_if_the_command_line_causes_all() {
    fs::write(scratch("plain.pendulum"), DOUBLE).unwrap();
    let line = ["check", "plain.pendulum", "-", "--const", "n=2"];
    assert_eq!(pendulum(&line, DOUBLE).code, Some(2));
    assert_eq!(pendulum(&line, "root:").code, Some(1));
}

#[test]
fn an_output_that_cannot_be_written_is_named() {
    let outcome = pendulum(&["emit", "-", "-o", "absent/double.h"], DOUBLE);
    assert_eq!(outcome.code, Some(1));
    assert_has(&outcome.stderr, "cannot write absent/double.h");
}
