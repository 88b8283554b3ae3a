//! `pendulum equilibria`.

use clap::{ArgMatches, Command};
use pendulum_loaded::runtime::analysis::{Equilibrium, EquilibriumSearch};
use pendulum_loaded::runtime::plot::Figure;

use crate::arguments::{Values, count, numbers, study};
use crate::failure::{Done, Failure};
use crate::output::{Outputs, aligned, counted, short};

/// The most equilibria in the summary and in the figure, and the most coordinates in the summary.
const SHOWN: usize = 16;
const COLUMNS: usize = 8;

const EXAMPLES: &str = "\
By default the box holds one turn of each angle, and the reach of the links each way for a length.

Examples:
  pendulum equilibria lobas.pendulum
  pendulum equilibria ziegler.pendulum --set p=1 --from -1 --to 1 -o all.csv -o all.png";

pub fn command() -> Command {
    let formats = "Write them as .csv, or draw them as .svg or .png; may be repeated";
    study("equilibria", "Search a box for all equilibria", formats, EXAMPLES).args([
        numbers("from", "One corner of the box: a number for each coordinate, or one for all"),
        numbers("to", "The opposite corner"),
        count("samples", "The number of starts; by default until they find nothing new"),
    ])
}

pub fn run(arguments: &ArgMatches) -> Done {
    let (outputs, model) = (Outputs::new(arguments, false)?, arguments.model()?);
    let (n, [least, most]) = (model.size(), model.instance.whole_box());
    let corner = |name: &str, usual: Vec<f64>| -> Result<_, Failure> {
        match arguments.all::<f64>(name)[..] {
            [] => Ok(usual),
            [value] => Ok(vec![value; n]),
            _ => arguments.per_coordinate(name, &model),
        }
    };
    let search = model.instance.equilibria([corner("from", least)?, corner("to", most)?]);
    let found = arguments.pass("samples", search, EquilibriumSearch::samples).run()?;
    let (table, names) = (found.table(), model.description().columns().take(n).collect::<Vec<_>>());
    let columns = names.iter().map(|name| table.numbers(name)).collect::<Result<Vec<_>, _>>()?;
    let shown = || found.points().iter().enumerate().take(SHOWN);

    let mut rows = vec![
        ["verdict".to_owned()].into_iter().chain(names.iter().take(COLUMNS).cloned()).collect(),
    ];
    for (row, point) in shown() {
        // What is left of a 0 would hide the other digits.
        let q =
            columns.iter().take(COLUMNS).map(|column| short((column[row] * 1e12).round() / 1e12));
        rows.push([point.verdict.to_string()].into_iter().chain(q).collect());
    }
    let is_cut = found.points().len() > SHOWN || n > COLUMNS;
    let heading = counted(found.points().len(), ["equilibrium", "equilibria"])
        + if is_cut { "; a CSV has all of it" } else { "" };
    let listing = if found.points().is_empty() { String::new() } else { aligned(&rows) };
    let drawing = |(row, point): (usize, &Equilibrium<f64, 0>)| {
        let y: Vec<_> = columns.iter().map(|column| column[row]).chain(vec![0.0; n]).collect();
        model.instance.draw(0.0, &y).title(point.verdict.to_string())
    };
    outputs.write(
        &format!("{heading}\n{listing}"),
        || Ok(table.clone()),
        || Ok(Figure::grid(4, shown().map(drawing))),
    )
}
