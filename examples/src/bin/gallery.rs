//! Runs every study, and rewrites `docs/gallery.md` and its pictures from what they give.

use std::error::Error;
use std::fmt::Write;
use std::path::Path;
use std::{env, fs, process::Command};

/// The studies in the order of the page, with their headings.
const STUDIES: [(&str, &str); 24] = [
    ("dual_double", "The dual double pendulum"),
    ("flip_time", "The flip-time fractal"),
    ("dual_double_chaos", "Order and chaos"),
    ("period_doubling", "Period doubling"),
    ("ziegler", "Ziegler's paradox"),
    ("flutter_map", "Flutter and divergence"),
    ("ziegler_cycles", "Limit cycles"),
    ("hidden_cycles", "Cycles below the flutter load"),
    ("beck", "Beck's and Pflüger's columns"),
    ("pipe", "A pipe that conveys fluid"),
    ("lobas", "Lobas's pendulum"),
    ("kapitza", "Kapitza's pendulum"),
    ("acheson", "Acheson's upside-down chain"),
    ("whipped_rope", "A whipped rope"),
    ("elastic_rope", "A rope that stretches"),
    ("elastic", "The elastic pendulum"),
    ("crane", "A crane that hoists and travels"),
    ("signal_chain", "A signal down a chain"),
    ("lqr", "Balancing on a cart"),
    ("swing_up", "Planning a swing-up"),
    ("cart_pole", "Stiction and end stops"),
    ("bell", "A bell and its clapper"),
    ("identify", "Fitting a record"),
    ("work_precision", "Work and precision"),
];

const INTRODUCTION: &str = "# Gallery

Run a study with `cargo run --release --example NAME`, and find its files in `target/figures`.
`cargo run --release --bin gallery` runs them all, and rewrites this page and its pictures.
";

fn main() -> Result<(), Box<dyn Error>> {
    env::set_current_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join(".."))?;
    if fs::read_dir("examples/examples")?.count() != STUDIES.len() {
        return Err("a study is missing from the gallery's list".into());
    }
    let mut page = INTRODUCTION.to_owned();
    for (name, heading) in STUDIES {
        eprintln!("{name}");
        let source = fs::read_to_string(format!("examples/examples/{name}.rs"))?;
        let about: Vec<_> =
            source.lines().map_while(|line| line.strip_prefix("//!")).map(str::trim).collect();
        writeln!(page, "\n## {heading}\n\n{}\n", about.join("\n"))?;
        writeln!(page, "[`{name}`](../examples/examples/{name}.rs):\n")?;
        writeln!(page, "```rust\nuse pendulum_runtime::pendulum;\n\n{}\n```\n", models(&source))?;

        let mut result = String::new();
        for line in run(name)?.lines() {
            match line.strip_prefix("writing ").map(Path::new) {
                Some(file)
                    if file.extension().is_some_and(|kind| kind == "png" || kind == "gif") =>
                {
                    let picture = Path::new("images").join(file.file_name().unwrap_or_default());
                    fs::copy(file, Path::new("docs").join(&picture))?;
                    writeln!(page, "![{heading}]({})\n", picture.display())?;
                }
                Some(_) => {}
                None => writeln!(result, "{}", line.trim_end())?,
            }
        }
        // What a study prints above an empty line, such as its equations, is not its result.
        let result = result.trim_matches('\n').rsplit("\n\n").next().unwrap_or_default();
        writeln!(page, "```text\n{result}\n```")?;
    }
    Ok(fs::write("docs/gallery.md", page)?)
}

/// The top-level items that declare models.
fn models(source: &str) -> String {
    let mut items: Vec<String> = Vec::new();
    for line in source.lines().filter(|line| !line.is_empty()) {
        match items.last_mut() {
            Some(item) if line.starts_with([' ', '}']) => item.extend(["\n", line]),
            _ => items.push(line.to_owned()),
        }
    }
    items.retain(|item| item.contains("pendulum! {"));
    items.join("\n\n")
}

fn run(name: &str) -> Result<String, Box<dyn Error>> {
    let output = Command::new(env!("CARGO"))
        .args(["run", "--quiet", "--release", "--example", name])
        .output()?;
    if !output.status.success() {
        return Err(format!("{name} failed: {}", String::from_utf8_lossy(&output.stderr)).into());
    }
    Ok(String::from_utf8(output.stdout)?)
}
