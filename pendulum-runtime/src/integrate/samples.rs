//! A run at chosen times, and its tables.

use alloc::format;
use alloc::vec::Vec;

use crate::compiled::links;
use crate::model::Description;
use crate::scalar::converted;
use crate::settings::debug_summary;
use crate::table::Table;
use crate::{Equations, Error, Model, Prepared, Real, Scalar, State};

/// The columns of each link, in the order of the values in [`Samples::table_with_links`].
const LINK_COLUMNS: [&str; 7] = ["x", "y", "vx", "vy", "speed", "hinge_force_x", "hinge_force_y"];

/// A run on an even grid of times. Made by [`Trajectory::sample`](super::Trajectory::sample).
#[derive(Clone)]
pub struct Samples<R, const N: usize> {
    pub(super) description: &'static Description,
    pub(super) times: Vec<R>,
    pub(super) states: Vec<State<R, N>>,
    /// Those at the start.
    pub(super) parameters: Vec<R>,
    /// Each row that stands at a jump, with a time and the parameters from its own side of it.
    pub(super) sides: Vec<(usize, R, Vec<R>)>,
    /// Each parameter that changes, with its value at each time.
    pub(super) controls: Vec<(&'static str, Vec<R>)>,
}

impl<R: Real, const N: usize> Samples<R, N> {
    /// The times.
    pub fn times(&self) -> &[R] {
        &self.times
    }

    /// The state at each of the [`times`](Self::times).
    pub fn states(&self) -> &[State<R, N>] {
        &self.states
    }

    /// One row for each sample, with the columns of [`Trajectory::table`](super::Trajectory::table).
    pub fn table(&self) -> Table {
        table(self.description, &self.times, &self.states, &self.controls)
    }

    /// The same, with the columns of
    /// [`Trajectory::table_with_links`](super::Trajectory::table_with_links).
    ///
    /// # Errors
    ///
    /// If the run is of another model, or has no finite hinge forces at one of its states.
    pub fn table_with_links<M: Model<N, Real = R>>(&self, model: &M) -> Result<Table, Error> {
        let (_, description) = (model, self.description);
        description.require_same(M::Equations::DESCRIPTION, "tabulate the run")?;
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
            rows.push(link_values::<M::Equations, N>(parameters, t, state)?);
        }
        let names = description.links.iter().flat_map(|link| {
            LINK_COLUMNS.iter().map(move |column| format!("{}.{column}", link.name))
        });
        Ok(self.table().with_entries(names, &rows, |row, i| row[i]))
    }
}

debug_summary!([R: Real, const N: usize] Samples<R, N> |all| times: all.times, states: all.states);

/// The [`LINK_COLUMNS`] of each link.
fn link_values<E: Equations<N>, const N: usize>(
    parameters: &[E::Real],
    t: E::Real,
    state: &State<E::Real, N>,
) -> Result<Vec<E::Real>, Error> {
    let p = converted(parameters, t, |value| value);
    let free = || Prepared::<E, N>::new(p).accelerations(t, state);
    let points = [
        links::positions::<E, N>(&p, t, state),
        links::velocities::<E, N>(&p, t, state),
        links::hinge_forces::<E, N>(&p, t, state, free),
    ];
    let mut values = Vec::new();
    for (i, link) in E::DESCRIPTION.links.iter().enumerate() {
        let [[x, y], [vx, vy], force] = points.each_ref().map(|all| all.as_ref()[i]);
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

pub(super) fn table<R: Real, const N: usize>(
    description: &Description,
    times: &[R],
    states: &[State<R, N>],
    controls: &[(&str, Vec<R>)],
) -> Table {
    let entry = |state: &State<R, N>, i: usize| [&state.q, &state.v][i / N][i % N];
    let table = Table::new().with_numbers("t", times.iter().copied());
    let table = table.with_entries(description.columns(), states, entry);
    controls.iter().fold(table, |table, (name, values)| table.with_numbers(*name, values.clone()))
}
