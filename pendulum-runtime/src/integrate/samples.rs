//! A run at chosen times, and its tables.

use alloc::format;
use alloc::vec::Vec;

use crate::compiled::{instance, links};
use crate::model::{Arguments, Description, Fixed, Instance, Kernels, Rows, Size};
use crate::ode::run::Record;
use crate::ode::shortest_step;
use crate::settings::debug_summary;
use crate::table::Table;
use crate::{Error, Model, Real, State};

/// The columns of each link, in the order of the values in [`Samples::table_with_links`].
const LINK_COLUMNS: [&str; 7] = ["x", "y", "vx", "vy", "speed", "hinge_force_x", "hinge_force_y"];

/// A run on an even grid of times. Made by [`Trajectory::sample`](super::Trajectory::sample).
#[derive(Clone)]
pub struct Samples<R, const N: usize>(pub(super) Sampled<R, State<R, N>>);

/// The same for any kind of state.
#[derive(Clone)]
pub struct Sampled<R, State> {
    description: &'static Description,
    pub times: Vec<R>,
    pub states: Vec<State>,
    /// Those at the start.
    parameters: Vec<R>,
    /// Each row that stands at a jump, with a time and the parameters from its own side of it.
    sides: Vec<(usize, R, Vec<R>)>,
    /// Each parameter that changes, with its value at each time.
    controls: Vec<(&'static str, Vec<R>)>,
}

impl<R: Real, const N: usize> Samples<R, N> {
    /// The times.
    pub fn times(&self) -> &[R] {
        &self.0.times
    }

    /// The state at each of the [`times`](Self::times).
    pub fn states(&self) -> &[State<R, N>] {
        &self.0.states
    }

    /// One row for each sample, with the columns of [`Trajectory::table`](super::Trajectory::table).
    pub fn table(&self) -> Table {
        self.0.table::<Fixed<N>>()
    }

    /// The same, with the columns of
    /// [`Trajectory::table_with_links`](super::Trajectory::table_with_links).
    ///
    /// # Errors
    ///
    /// If the run is of another model, or has no finite hinge forces at one of its states.
    pub fn table_with_links<M: Model<N, Real = R>>(&self, model: &M) -> Result<Table, Error> {
        self.0.table_with_links(&instance(model).kernels)
    }
}

debug_summary!([R: Real, const N: usize] Samples<R, N> |all| times: all.0.times, states: all.0.states);

impl<R: Real, State> Sampled<R, State> {
    pub fn new<S: Size<State<R> = State>, F>(
        record: &Record<R, S, F>,
        (times, states): (Vec<R>, Vec<State>),
    ) -> Self {
        let (description, controls) = (record.description, record.controls(&times));
        let start = record.times.first().and_then(|&t| record.parameters_at(t).ok());
        let sides = if description.driven { sides(record, &times) } else { Vec::new() };
        Self {
            description,
            times,
            states,
            parameters: start.unwrap_or_default().to_vec(),
            sides,
            controls,
        }
    }

    /// States that all have the parameters of this model.
    #[cfg(feature = "_evaluate")]
    pub fn of(model: &Instance<impl Kernels<Real = R>>, times: Vec<R>, states: Vec<State>) -> Self {
        let (description, parameters) = (model.description(), model.parameters().to_vec());
        Self { description, times, states, parameters, sides: Vec::new(), controls: Vec::new() }
    }

    pub fn table<S: Size<State<R> = State>>(&self) -> Table {
        table::<R, S>(self.description, &self.times, &self.states, &self.controls)
    }

    pub fn table_with_links<S, E>(&self, kernels: &E) -> Result<Table, Error>
    where
        S: Size<State<R> = State>,
        E: Kernels<Real = R, Size = S>,
    {
        let description = self.description;
        description.require_same(kernels.description(), "tabulate the run")?;
        let index = |control: &(&str, _)| description.parameter_index(control.0);
        let controlled = self.controls.iter().map(index).collect::<Result<Vec<_>, _>>()?;
        let (mut parameters, mut rows) = (self.parameters.clone(), Vec::new());
        let mut sides = self.sides.iter().peekable();
        for (row, (&t, state)) in self.times.iter().zip(&self.states).enumerate() {
            for (&index, (_, values)) in controlled.iter().zip(&self.controls) {
                parameters[index] = values[row];
            }
            let side = sides.next_if(|side| side.0 == row);
            let (t, parameters) = side.map_or((t, &parameters), |(_, t, own)| (*t, own));
            rows.push(link_values(
                kernels,
                parameters,
                t,
                &Rows::<R, S, 2>::of(kernels.size(), state),
            )?);
        }
        let names = description.links.iter().flat_map(|link| {
            LINK_COLUMNS.iter().map(move |column| format!("{}.{column}", link.name))
        });
        Ok(self.table::<S>().with_entries(names, &rows, |row, i| row[i]))
    }
}

/// At a jolt, the prescribed rates must be those that go with the state: see `Sampled::sides`.
fn sides<R: Real, S: Size, F>(record: &Record<R, S, F>, times: &[R]) -> Vec<(usize, R, Vec<R>)> {
    let (Some(&start), Some(&end)) = (record.times.first(), record.times.last()) else {
        return Vec::new();
    };
    let jumps = record.times.windows(2).filter(|pair| pair[0] == pair[1]);
    let jumps: Vec<_> = jumps.map(|pair| pair[0]).collect();
    let forward = if end < start { -R::ONE } else { R::ONE };
    let side = |(row, &t): (usize, &R)| {
        let way = forward * R::from_f32(4.0) * shortest_step(t.abs().max(start.abs()));
        let reached = jumps.partition_point(|&jump| forward * (jump - (t + way)) <= R::ZERO);
        let &jump =
            jumps[..reached].last().filter(|&&jump| forward * (jump - (t - way)) >= R::ZERO)?;
        let is_after = forward * (t - jump) >= R::ZERO && times.get(row + 1) != Some(&t);
        let time = if is_after { jump + way } else { jump - way };
        let parameters = record.parameters_at(time).or_else(|_| record.parameters_at(t));
        Some((row, time, parameters.ok()?.to_vec()))
    };
    times.iter().enumerate().filter_map(side).collect()
}

/// The [`LINK_COLUMNS`] of each link.
fn link_values<R: Real>(
    kernels: &impl Kernels<Real = R>,
    p: &[R],
    t: R,
    y: &[R],
) -> Result<Vec<R>, Error> {
    let description = kernels.description();
    let mut points = [(); 3].map(|()| alloc::vec![[R::ZERO; 2]; description.links.len()]);
    let free = |a: &mut [R]| Instance::new(kernels.clone(), p).accelerations(t, y, a);
    links::positions(kernels, Arguments::new(p, t, y), &mut points[0]);
    links::velocities(kernels, Arguments::new(p, t, y), &mut points[1]);
    links::hinge_forces(kernels, (p, t, y), free, &mut points[2]);
    let mut values = Vec::new();
    for (i, link) in description.links.iter().enumerate() {
        let [[x, y], [vx, vy], force] = points.each_ref().map(|all| all[i]);
        if let Some(value) = force.into_iter().find(|part| !part.is_finite()) {
            let (value, t) = (value.to_f64(), t.to_f64());
            return Err(Error::NotFinite {
                quantity: "hinge force",
                coordinate: link.name,
                value,
                t,
            });
        }
        values.extend([x, y, vx, vy, (vx * vx + vy * vy).sqrt(), force[0], force[1]]);
    }
    Ok(values)
}

pub fn table<R: Real, S: Size>(
    description: &Description,
    times: &[R],
    states: &[S::State<R>],
    controls: &[(&str, Vec<R>)],
) -> Table {
    let n = description.size();
    let entry = |state: &S::State<R>, i: usize| S::halves(state)[i / n][i % n];
    let table = Table::new().with_numbers("t", times.iter().copied());
    let table = table.with_entries(description.columns(), states, entry);
    controls.iter().fold(table, |table, (name, values)| table.with_numbers(*name, values.clone()))
}
