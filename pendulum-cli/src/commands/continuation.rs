//! `pendulum continue`.

use std::fmt::Write;

use clap::{ArgMatches, Command};
use pendulum_loaded::Model;
use pendulum_loaded::runtime::__evaluate::Seed;
use pendulum_loaded::runtime::Error;
use pendulum_loaded::runtime::analysis::{self, Kind};
use pendulum_loaded::runtime::orbit::{self, End};
use pendulum_loaded::runtime::plot::Figure;
use pendulum_loaded::runtime::table::Table;

use crate::arguments::{Range, Values, count, number, numbers, option, study, switch, vary};
use crate::failure::{Done, Failure, all, salvage};
use crate::output::{Outputs, counted, short};

const EXAMPLES: &str = "\
With --cycles the CSV has their rows after those of the equilibria, which have no `period`.

Examples:
  pendulum continue ziegler.pendulum --vary p=0:4
  pendulum continue beck.pendulum --const n=40 --vary p=0:25 --switch-branches --cycles -o diagram.svg";

pub fn command() -> Command {
    let formats = "Write the branches as .csv, or their diagram as .svg or .png; may be repeated";
    study(
        "continue",
        "Follow an equilibrium along a parameter, and find its bifurcations",
        formats,
        EXAMPLES,
    )
    .args([
        vary("The parameter and its range"),
        numbers("q", "A guess of the equilibrium; 0 by default"),
        number(
            "through",
            "VALUE",
            "The parameter at which the guess holds; by default the start of the range",
        ),
        switch("switch-branches", "Also follow the equilibria that split off"),
        switch("cycles", "Also follow the cycles that are born at each Hopf point"),
        option(
            "coordinate",
            "COORDINATE",
            "The one in the diagram, such as l1.angle; by default the one that moves most",
        ),
        number("max-step", "LENGTH", "The longest step; 1/50 of the range by default"),
        count("max-steps", "The most steps on one branch"),
    ])
}

/// The equilibria.
struct Diagram {
    branches: Vec<analysis::Branch<f64, 0>>,
    bifurcations: Vec<Seed>,
    table: Table,
}

pub fn run(arguments: &ArgMatches) -> Done {
    let (outputs, model) = (Outputs::new(arguments, false)?, arguments.model()?);
    let range: Range = arguments.one("vary").expect("it is required");
    let chosen = arguments.coordinate("coordinate", &model)?;
    let (diagram, ending) = equilibria(arguments, &model, &range)?;
    let (mut cycles, mut endings) = (Vec::new(), vec![ending]);
    for hopf in diagram.bifurcations.iter().filter(|seed| seed.point.kind == Kind::Hopf) {
        if !arguments.get_flag("cycles")
            || cycles.iter().any(|branch| ends_on(branch, hopf, &range))
        {
            continue;
        }
        let study = model.instance.orbit_continuation(&hopf.point, &hopf.q, [range.1, range.2]);
        let study = arguments.pass("max-step", study, orbit::Continuation::max_step);
        let outcome = arguments.pass("max-steps", study, orbit::Continuation::max_steps).run();
        match salvage(outcome, |branch| branch.points().is_empty()) {
            Ok((branch, ending)) => {
                cycles.push(branch);
                endings.push(ending);
            }
            Err(failure) => endings.push(Err(failure)),
        }
    }
    let table = table(&diagram, &cycles)?;
    let coordinate = chosen.unwrap_or_else(|| liveliest(&model, &table));
    let figure = || {
        let equilibria = diagram.branches.iter().map(|branch| branch.plot_coordinate(coordinate));
        let figures =
            equilibria.chain(cycles.iter().map(|branch| branch.plot_coordinate(coordinate)));
        let figures = figures.collect::<Result<Vec<_>, _>>()?;
        Ok(figures.into_iter().reduce(Figure::overlay).unwrap_or_default())
    };
    let mut summary = summary(&diagram, &cycles, &range.0);
    if arguments.get_flag("cycles") && endings.len() == 1 {
        summary.push_str("No cycles, since there is no Hopf point. An undamped model has none.\n");
    }
    all([outputs.write(&summary, || Ok(table.clone()), figure)].into_iter().chain(endings))
}

fn equilibria(
    arguments: &ArgMatches,
    model: &Model,
    (name, from, to): &Range,
) -> Result<(Diagram, Done), Failure> {
    let guess = arguments.per_coordinate("q", model)?;
    let study = model.instance.continuation((name, *from, *to), guess, arguments.one("through"));
    let study = arguments.pass("max-step", study, analysis::Continuation::max_step);
    let study = arguments.pass("max-steps", study, analysis::Continuation::max_steps);
    if !arguments.get_flag("switch-branches") {
        let (branch, ending) = salvage(study.run(), |branch| branch.points().is_empty())?;
        return Ok((
            Diagram { bifurcations: branch.seeds(), table: branch.table(), branches: vec![branch] },
            ending,
        ));
    }
    let (all, ending) = salvage(study.switch_branches().run(), |all| all.branches().is_empty())?;
    let bifurcations =
        all.places().into_iter().map(|(i, k)| all.branches()[i].seeds().swap_remove(k)).collect();
    Ok((Diagram { branches: all.branches().to_vec(), bifurcations, table: all.table() }, ending))
}

/// Whether cycles from another Hopf point have already been followed down to this one.
fn ends_on(branch: &orbit::Branch<f64, 0>, hopf: &Seed, (_, from, to): &Range) -> bool {
    const NEAR: f64 = 0.01;
    let last = branch.points().last().filter(|_| branch.ends()[1] == End::Equilibrium);
    last.is_some_and(|last| {
        let mut each = last.orbit.ranges().iter().zip(&hopf.q);
        (last.parameter - hopf.point.parameter).abs() <= NEAR * (to - from).abs()
            && each.all(|([least, most], q)| (least - NEAR..=most + NEAR).contains(q))
    })
}

/// The branches of cycles are numbered on from those of the equilibria.
fn table(diagram: &Diagram, cycles: &[orbit::Branch<f64, 0>]) -> Result<Table, Error> {
    let mut tables = vec![diagram.table.clone()];
    for (k, branch) in cycles.iter().enumerate() {
        let (own, number) = (branch.table(), (diagram.branches.len() + k) as f64);
        let mut table = Table::new().with_numbers("branch", vec![number; own.rows()]);
        for name in own.names().skip(1) {
            table = match own.text(name) {
                Ok(cells) => table.with_text(name, cells),
                Err(_) => table.with_numbers(name, own.numbers(name)?.iter().copied()),
            };
        }
        tables.push(table);
    }
    Ok(Table::stacked(&tables))
}

/// The coordinate whose values and extremes spread most.
fn liveliest(model: &Model, table: &Table) -> &'static str {
    let description = model.description();
    let spread = |column: &str| {
        let columns = ["", ".min", ".max"]
            .map(|ending| table.numbers(&format!("{column}{ending}")).unwrap_or(&[]));
        let values = || columns.into_iter().flatten().copied();
        values().fold(f64::MIN, f64::max) - values().fold(f64::MAX, f64::min)
    };
    let each =
        description.columns().map(|column| spread(&column)).zip(description.coordinate_names);
    each.max_by(|a, b| a.0.total_cmp(&b.0)).map_or("", |widest| widest.1)
}

fn summary(diagram: &Diagram, cycles: &[orbit::Branch<f64, 0>], name: &str) -> String {
    let branches = counted(diagram.branches.len(), ["branch", "branches"]);
    let bifurcations = counted(diagram.bifurcations.len(), ["bifurcation", "bifurcations"]);
    let mut text = format!("{branches} of equilibria, with {bifurcations}\n");
    for Seed { point, .. } in &diagram.bifurcations {
        let frequency = if point.frequency == 0.0 {
            String::new()
        } else {
            format!(", at {} rad/s", short(point.frequency))
        };
        let place =
            point.to_string().replacen(&point.parameter.to_string(), &short(point.parameter), 1);
        let _ = writeln!(text, "  {place}{frequency}");
    }
    for branch in cycles {
        let (first, last) = (&branch.points()[0], &branch.points()[branch.points().len() - 1]);
        let [from, to, period] = [first.parameter, last.parameter, last.orbit.period()].map(short);
        let _ = writeln!(
            text,
            "cycles from {name} = {from} to {to}, where the verdict is {} and the period {period}",
            last.verdict
        );
        for point in branch.bifurcations() {
            let _ = writeln!(text, "  {} at {name} = {}", point.kind, short(point.parameter));
        }
    }
    text
}
