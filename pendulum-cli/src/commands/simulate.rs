//! `pendulum simulate`.

use std::io::{self, IsTerminal, Write};
use std::path::Path;

use clap::{ArgAction, ArgMatches, Command};
use pendulum_loaded::runtime::__evaluate::{Interruption, Runner, Steps};
use pendulum_loaded::runtime::table::GAP;
use pendulum_loaded::{Error, Evaluated, Event, Method, Model, Simulation, directed};

use crate::arguments::{Values, count, is_dash, number, option, span, start, study, switch};
use crate::failure::{Done, Failure, all};
use crate::output::{Outputs, stream};

/// The rows that are written at a time.
const BATCH: usize = 256;

const EXAMPLES: &str = "\
An event is an expression in the model's language, whose zeros count. Before it may stand `rising:` or
`falling:`. The CSV then has a row for each crossing, with the event's number in the column `event`.

Examples:
  pendulum simulate dual.pendulum --to 30 --q 3.14,3.14,3.14 --v -0.1,0,0.1 --set g=9.8 --every 0.01
  pendulum simulate dual.pendulum --to 30 --q 2,1,-1 -o run.csv -o angles.png -o swing.gif
  pendulum simulate dual.pendulum --to 100 --q 2,1,-1 --stop-when 'abs(l2.angle) - pi'";

pub fn command() -> Command {
    let formats = "Write the run as .csv, a plot as .svg or .png, or a film as .gif or .html; may be repeated";
    let event = |name, help| option(name, "EXPRESSION", help).action(ArgAction::Append);
    study("simulate", "Integrate the motion; without -o, write it as CSV", formats, EXAMPLES)
        .args(span())
        .args(start())
        .args([
            number("every", "INTERVAL", "Write rows at even times, and not at the steps"),
            switch("links", "Add each link's tip, its velocity and its hinge force to the CSV"),
            event("event", "Mark where this crosses zero; may be repeated"),
            event("stop-when", "Likewise, and end the run there"),
            option("phase", "COORDINATE", "Plot the phase portrait of this, such as l1.angle"),
            switch("energy", "Plot the energies").conflicts_with("phase"),
            option("method", "NAME", "auto, dop853, radau, taylor, rk4 or gauss-legendre"),
            number("step", "LENGTH", "The step of rk4 or gauss-legendre"),
            number("tolerance", "ERROR", "The error allowed in one step; 1e-10 by default"),
            number("absolute-tolerance", "ERROR", "The same for a number near 0"),
            number("max-step", "LENGTH", "The longest step"),
            count("max-steps", "The most steps"),
        ])
}

pub fn run(arguments: &ArgMatches) -> Done {
    let outputs = Outputs::new(arguments, true)?.or_standard();
    let model = arguments.model()?;
    runner(arguments, &model)?;
    arguments.coordinate("phase", &model)?;
    // A table has a run of its own, which keeps nothing. Pictures need the whole motion.
    let tables = outputs.tables.iter().map(|path| write_table(arguments, &model, path));
    let has_pictures = !outputs.figures.is_empty() || !outputs.films.is_empty();
    all(tables.chain(std::iter::once_with(|| {
        if has_pictures { draw(arguments, &model, &outputs) } else { Ok(()) }
    })))
}

fn runner(arguments: &ArgMatches, model: &Model) -> Result<Runner<'static, Evaluated>, Failure> {
    let mut events = Vec::new();
    for (flag, stops) in [("event", false), ("stop-when", true)] {
        for (text, place) in arguments
            .all::<String>(flag)
            .iter()
            .zip(arguments.indices_of(flag).into_iter().flatten())
        {
            let (direction, text) = directed(text, "either")?;
            let expression =
                model.expression(&format!("--{flag}"), text).map_err(|error| match error {
                    Error::Mistake(report) => Failure::Usage(pendulum_loaded::bare(&report)),
                    other => other.into(),
                })?;
            events.push((place, Event { expression, direction, stops, reset: None }));
        }
    }
    events.sort_by_key(|event| event.0);
    let steps = Steps {
        tolerance: arguments.one("tolerance").unwrap_or(Steps::default().tolerance),
        absolute_tolerance: arguments.one("absolute-tolerance"),
        first_step: None,
        max_step: arguments.one("max-step"),
        max_steps: arguments.one("max-steps"),
    };
    Ok(model.simulate(Simulation {
        start: arguments.state(model)?,
        span: arguments.span(),
        method: Method::named(arguments.one::<String>("method").as_deref(), arguments.one("step"))?,
        steps,
        events: events.into_iter().map(|event| event.1).collect(),
        ..Simulation::default()
    })?)
}

fn draw(arguments: &ArgMatches, model: &Model, outputs: &Outputs) -> Done {
    let run = runner(arguments, model)?.with_progress().run();
    let ending = run.ending.failure.clone().map_or(Ok(()), |cause| Err(cause.into()));
    if run.times().is_empty() {
        return ending;
    }
    let phase = arguments.coordinate("phase", model)?;
    let figure = || match phase {
        Some(coordinate) => run.plot_phase(coordinate),
        None if arguments.get_flag("energy") => run.plot_energy(),
        None => Ok(run.plot()),
    };
    let figures = outputs.figures.iter().map(|path| Ok(figure()?.save(path)?));
    all(figures
        .chain(outputs.films.iter().map(|path| Ok(run.animate().save(path)?)))
        .chain([ending]))
}

/// Rows on their way to a CSV.
struct Rows<'a> {
    model: &'a Model,
    with_links: bool,
    times: Vec<f64>,
    states: Vec<Vec<f64>>,
    /// `None` if the run has no events.
    events: Option<Vec<f64>>,
    has_header: bool,
}

impl Rows<'_> {
    fn flush(&mut self, out: &mut dyn Write) -> io::Result<()> {
        let (times, states) = (std::mem::take(&mut self.times), std::mem::take(&mut self.states));
        let mut table =
            self.model.instance.table(times, states, self.with_links).map_err(io::Error::other)?;
        if let Some(events) = &mut self.events {
            table = table.with_numbers("event", events.drain(..));
        }
        let csv = table.to_csv();
        let skipped = if self.has_header { csv.find('\n').map_or(0, |end| end + 1) } else { 0 };
        self.has_header = true;
        out.write_all(&csv.as_bytes()[skipped..])
    }
}

/// Streams the run, in constant memory.
fn write_table(arguments: &ArgMatches, model: &Model, path: &Path) -> Done {
    let mut runner = Some(runner(arguments, model)?);
    if !(is_dash(path) && io::stdout().is_terminal()) {
        runner = runner.map(Runner::with_progress);
    }
    let has_events = arguments.contains_id("event") || arguments.contains_id("stop-when");
    let (with_links, events) = (arguments.get_flag("links"), has_events.then(Vec::new));
    let mut rows = Rows {
        model,
        with_links,
        times: Vec::new(),
        states: Vec::new(),
        events,
        has_header: false,
    };
    let (mut failure, mut has_started) = (None, false);
    let written = stream(path, &mut |out| {
        let (interruption, mut outcome) = (Interruption::default(), Ok(()));
        let mut observer = |t, y: &[f64], event: Option<usize>| {
            // A stop is shown as an event, and then again as the end.
            if event.is_none()
                && rows.times.last() == Some(&t)
                && rows.states.last().is_some_and(|last| last == y)
            {
                return;
            }
            if rows.times.len() >= BATCH && outcome.is_ok() {
                outcome = rows.flush(out).inspect_err(|_| interruption.raise());
            }
            has_started = true;
            rows.times.push(t);
            rows.states.push(y.to_vec());
            rows.events
                .iter_mut()
                .for_each(|events| events.push(event.map_or(GAP, |event| event as f64)));
        };
        let ending = interruption
            .watch(|| runner.take()?.stream(arguments.one("every"), &mut observer).failure);
        failure = ending.flatten();
        // A run that cannot start leaves an old file as it was.
        outcome.and_then(|()| {
            if has_started { rows.flush(out) } else { Err(io::Error::other("it is empty")) }
        })
    });
    all([written]
        .into_iter()
        .filter(|_| has_started || failure.is_none())
        .chain(failure.clone().map(|cause| Err(cause.into()))))
}
