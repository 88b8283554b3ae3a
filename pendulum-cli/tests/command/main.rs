//! The command, run as a user runs it. `embedded/backends` tests what it emits with real compilers.

mod arguments;
mod files;
mod output;
mod simulate;
mod studies;
mod warnings;

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use pendulum_loaded::runtime::table::Table;

const DOUBLE: &str = "root: l1;\nchildren: [l2];\n";

struct Outcome {
    code: Option<i32>,
    stdout: String,
    stderr: String,
}

/// Runs the command in a scratch folder, with `input` on its standard input.
fn pendulum(arguments: &[&str], input: impl AsRef<[u8]>) -> Outcome {
    let mut child = Command::new(env!("CARGO_BIN_EXE_pendulum"))
        .args(arguments)
        .current_dir(env!("CARGO_TARGET_TMPDIR"))
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    // The command may rightly stop before it has read everything.
    let _ = child.stdin.take().unwrap().write_all(input.as_ref());
    let output = child.wait_with_output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Outcome { code: output.status.code(), stdout: text(output.stdout), stderr: text(output.stderr) }
}

#[track_caller]
fn emitted(language: &str, model: impl AsRef<[u8]>) -> String {
    let outcome = pendulum(&["emit", "-", "--lang", language], model);
    assert_eq!((outcome.code, outcome.stderr.as_str()), (Some(0), ""));
    outcome.stdout
}

#[track_caller]
fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "{part:?} is not in:\n{text}");
}

/// Runs a command line without spaces in its values, with the model on standard input.
fn study(line: &str, model: &str) -> Outcome {
    let mut arguments: Vec<_> = line.split(' ').collect();
    arguments.insert(1, "-");
    pendulum(&arguments, model)
}

#[track_caller]
fn printed(line: &str, model: &str) -> String {
    let outcome = study(line, model);
    assert_eq!((outcome.code, outcome.stderr.as_str()), (Some(0), ""));
    outcome.stdout
}

#[track_caller]
fn table(line: &str, model: &str) -> Table {
    Table::from_csv(&printed(line, model)).unwrap()
}

/// A place in the command's folder, at which no file is yet.
fn fresh(name: &str) -> PathBuf {
    let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
    std::fs::remove_file(&path).ok();
    path
}
