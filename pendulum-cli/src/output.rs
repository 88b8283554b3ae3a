//! Where the results go.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use clap::ArgMatches;
use pendulum_loaded::runtime::Error;
use pendulum_loaded::runtime::plot::Figure;
use pendulum_loaded::runtime::table::Table;

use crate::arguments::{Values, is_dash};
use crate::failure::{Done, Failure, all};

/// The paths after `-o`, by what they are to hold.
#[derive(Default)]
pub struct Outputs {
    /// A dash is standard output.
    pub tables: Vec<PathBuf>,
    pub figures: Vec<PathBuf>,
    pub films: Vec<PathBuf>,
}

impl Outputs {
    /// Refuses what cannot be written, before any work is done.
    pub fn new(arguments: &ArgMatches, has_films: bool) -> Result<Self, Failure> {
        let mut inputs = arguments.all::<PathBuf>("file");
        inputs.extend(
            arguments
                .try_get_many::<PathBuf>("record")
                .ok()
                .flatten()
                .into_iter()
                .flatten()
                .cloned(),
        );
        let mut outputs = Self::default();
        for path in arguments.all::<PathBuf>("output") {
            let (name, ending) =
                (path.display(), path.extension().unwrap_or_default().to_ascii_lowercase());
            let kind = match ending.to_str() {
                _ if is_dash(&path) => &mut outputs.tables,
                Some("csv") => &mut outputs.tables,
                Some("svg" | "png") => &mut outputs.figures,
                Some("gif" | "html") if has_films => &mut outputs.films,
                _ => {
                    let endings = if has_films {
                        ".csv, .svg, .png, .gif or .html"
                    } else {
                        ".csv, .svg or .png"
                    };
                    return Err(Failure::Usage(format!("the output {name} must end in {endings}")));
                }
            };
            if inputs.iter().any(|input| is_same_file(input, &path)) {
                return Err(Failure::Usage(format!(
                    "the output {name} would overwrite an input; choose another path"
                )));
            }
            if path
                .parent()
                .is_some_and(|folder| !folder.as_os_str().is_empty() && !folder.is_dir())
            {
                return Err(Failure::Reported(format!(
                    "error: cannot write {name}: its folder does not exist"
                )));
            }
            kind.push(path);
        }
        Ok(outputs)
    }

    /// With no path at all, the table goes to standard output.
    pub fn or_standard(mut self) -> Self {
        if self.tables.is_empty() && self.figures.is_empty() && self.films.is_empty() {
            self.tables.push("-".into());
        }
        self
    }

    /// Writes what is asked for. The summary is left out where a table takes standard output.
    pub fn write(
        &self,
        summary: &str,
        table: impl Fn() -> Result<Table, Error>,
        figure: impl Fn() -> Result<Figure, Error>,
    ) -> Done {
        let is_taken = self.tables.iter().any(|path| is_dash(path));
        let tables = self.tables.iter().map(|path| {
            if is_dash(path) { print(&table()?.to_csv()) } else { Ok(table()?.save(path)?) }
        });
        let figures = self.figures.iter().map(|path| Ok(figure()?.save(path)?));
        all([if is_taken { Ok(()) } else { print(summary) }]
            .into_iter()
            .chain(tables)
            .chain(figures))
    }
}

pub fn is_same_file(a: &Path, b: &Path) -> bool {
    matches!((fs::canonicalize(a), fs::canonicalize(b)), (Ok(a), Ok(b)) if a == b)
}

pub fn print(text: &str) -> Done {
    stream(Path::new("-"), &mut |out| out.write_all(text.as_bytes()))
}

/// Writes a file whole or not at all, or else standard output. There a reader that has seen enough,
/// such as `head`, is no failure.
pub fn stream(path: &Path, write: &mut dyn FnMut(&mut dyn Write) -> io::Result<()>) -> Done {
    let mut stdout = io::stdout();
    let (outcome, place) = if is_dash(path) {
        (write(&mut stdout).and_then(|()| stdout.flush()), "to standard output".into())
    } else {
        (pendulum_files::save_with(path, write), path.display().to_string())
    };
    match outcome {
        Err(cause) if cause.kind() != io::ErrorKind::BrokenPipe => {
            Err(Failure::Reported(format!("error: cannot write {place}: {cause}")))
        }
        _ => Ok(()),
    }
}

/// As in `1 link` and `2 links`.
pub fn counted(count: usize, [one, many]: [&str; 2]) -> String {
    format!("{count} {}", if count == 1 { one } else { many })
}

/// Six digits, without an exponent where none is needed.
pub fn short(value: f64) -> String {
    let rounded = format!("{value:.5e}").parse::<f64>().unwrap_or(value) + 0.0;
    if rounded == 0.0 || (1e-4..1e7).contains(&rounded.abs()) {
        rounded.to_string()
    } else {
        format!("{rounded:e}")
    }
}

/// Rows of cells, lined up under the first.
pub fn aligned(rows: &[Vec<String>]) -> String {
    let width =
        |column: usize| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0);
    let widths: Vec<_> = (0..rows.first().map_or(0, Vec::len)).map(width).collect();
    let line = |row: &Vec<String>| {
        let cells: Vec<_> =
            row.iter().zip(&widths).map(|(cell, width)| format!("{cell:width$}")).collect();
        cells.join("  ").trim_end().to_owned() + "\n"
    };
    rows.iter().map(line).collect()
}
