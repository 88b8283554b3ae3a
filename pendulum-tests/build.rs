//! Turns the files in `models/` and the pages in `docs/` into code, since a macro's input cannot
//! be included, and so that no page can be left out of the tests.

use std::error::Error;
use std::fmt::Write;
use std::{env, fs, path::PathBuf};

fn main() -> Result<(), Box<dyn Error>> {
    let out = PathBuf::from(env::var("OUT_DIR")?);
    println!("cargo::rerun-if-changed=../models\ncargo::rerun-if-changed=../docs");

    let mut models = String::new();
    for entry in fs::read_dir("../models")? {
        let body = fs::read_to_string(entry?.path())?;
        writeln!(models, "pendulum_runtime::pendulum! {{\n{body}\n}}")?;
    }
    fs::write(out.join("models.rs"), models)?;

    let mut pages = String::new();
    for entry in fs::read_dir("../docs")? {
        let path = entry?.path().canonicalize()?;
        if let Some(name) = path.file_name().and_then(|name| name.to_str()?.strip_suffix(".md")) {
            let doc = match name {
                // Its code is cut from `examples`, which `.ci/run` builds and runs.
                "gallery" => continue,
                "tutorial" => format!("{:?}", one_program(&fs::read_to_string(&path)?)),
                _ => format!("include_str!({:?})", path.to_string_lossy()),
            };
            writeln!(pages, "#[doc = {doc}] mod {name} {{}}")?;
        }
    }
    Ok(fs::write(out.join("pages.rs"), pages)?)
}

/// The tutorial's blocks build on each other, so they make one test. To redraw its pictures, run that
/// with `PENDULUM_OUTPUT` set to a folder, and copy them from there.
fn one_program(page: &str) -> String {
    let blocks = page.split("```rust").skip(1).filter_map(|rest| rest.split("```").next());
    let code: String = blocks.collect();
    format!(
        r#"```
let folder = std::env::var("PENDULUM_OUTPUT").unwrap_or(env!("OUT_DIR").into());
std::env::set_current_dir(folder).unwrap();
{code}
Ok::<(), pendulum_runtime::Error>(())
```"#
    )
}
