//! Plots of a run.

use super::{Animation, Color, Figure, Marker, Series, drawing};
use crate::compiled::instance;
use crate::integrate::Trajectory;
use crate::model::{Arguments, Coordinate, CoordinateKind, Description, Kernels, Size};
use crate::ode::Step;
use crate::ode::run::Record;
use crate::{Error, Model, Real};

impl<R: Real, const N: usize> Trajectory<R, N> {
    /// The coordinates over time. A cart has a panel of its own, and so have the extensions.
    ///
    /// ```no_run
    /// use pendulum_runtime::prelude::*;
    ///
    /// pendulum! { root: l1; children: [l2] }
    ///
    /// let model = Pendulum::default();
    /// let run = model.simulate(State::at_rest([2.0, 1.0]), 0.0, 10.0).run()?;
    /// run.plot().title("A double pendulum").save("angles.svg")?;
    /// run.plot_phase("l2")?.save("phase.png")?;
    /// run.plot_energy(&model)?.save("energy.png")?;
    /// run.animate(&model).save("swing.gif")?;
    /// # Ok::<(), pendulum_runtime::Error>(())
    /// ```
    pub fn plot(&self) -> Figure {
        self.record.plot()
    }

    /// The phase portrait of one coordinate: its rate against its value.
    ///
    /// # Errors
    ///
    /// If the model has no coordinate of that name.
    pub fn plot_phase(&self, coordinate: &str) -> Result<Figure, Error> {
        self.record.plot_phase(coordinate)
    }

    /// The kinetic, potential and total energy over time, and below them the total's change.
    ///
    /// `model` gives only the equations: the parameters are those that the run had at each time.
    ///
    /// # Errors
    ///
    /// If the run is of another model.
    pub fn plot_energy<M: Model<N, Real = R>>(&self, model: &M) -> Result<Figure, Error> {
        self.record.plot_energy(&instance(model).kernels)
    }

    /// A film of the run, to [`save`](Animation::save) as a GIF or an HTML player.
    ///
    /// `model` gives only the equations: the parameters are those that the run had at each time.
    pub fn animate<M: Model<N, Real = R>>(&self, model: &M) -> Animation<'_> {
        self.record.animate(instance(model).kernels)
    }
}

impl<R: Real, S: Size, F: Fn(&[R], Step<'_, R>, R) -> Vec<R>> Record<R, S, F> {
    pub fn plot(&self) -> Figure {
        let (mut times, mut values) = (Vec::new(), Vec::new());
        for t in self.plot_times() {
            if let Ok(state) = self.at(t) {
                times.push(t.to_f64());
                values.extend(S::halves(&state)[0].iter().map(|q| q.to_f64()));
            }
        }
        coordinates(self.description, &times, &values)
    }

    pub fn plot_phase(&self, coordinate: &str) -> Result<Figure, Error> {
        let index = self.description.coordinate_index(coordinate)?;
        let mut points = Vec::new();
        for t in self.plot_times() {
            points.push(S::halves(&self.at(t)?).map(|half| half[index].to_f64()));
        }
        Ok(phase(self.description.coordinate(index), points))
    }

    pub fn plot_energy(&self, kernels: &impl Kernels<Real = R>) -> Result<Figure, Error> {
        self.description.require_same(kernels.description(), "plot the run")?;
        let row = |t: R| {
            self.evaluate(t, |at| {
                let energies = kernels.energies(at);
                [t, energies.as_ref()[0], energies.as_ref()[1]].map(R::to_f64)
            })
        };
        Ok(energy(&self.plot_times().map(row).collect::<Result<Vec<_>, _>>()?))
    }

    pub fn animate(&self, kernels: impl Kernels<Real = R>) -> Animation<'_> {
        let same = self.description.require_same(kernels.description(), "plot the run");
        let pose = move |t| self.evaluate(R::from_f64(t), |at| drawing::pose(&kernels, at));
        let poses = move |t| same.clone().and_then(|()| pose(t));
        let span = [self.times.first(), self.times.last()].map(|t| t.map_or(0.0, |t| t.to_f64()));
        Animation::new(self.description, span, Box::new(poses))
    }

    /// What a kernel makes of the parameters and the state at `t`.
    fn evaluate<T>(&self, t: R, kernel: impl FnOnce(Arguments<'_, R>) -> T) -> Result<T, Error> {
        let (p, state) = (self.parameters_at(t)?, self.at(t)?);
        let [q, v] = S::halves(&state);
        Ok(kernel(Arguments { p, t, q, v, a: &[] }))
    }

    fn plot_times(&self) -> impl Iterator<Item = R> {
        let steps: Vec<_> = self.times.iter().map(|t| t.to_f64()).collect();
        refined(&steps, self.description.size()).into_iter().map(R::from_f64)
    }
}

/// The ends of the steps, and enough times between them for a smooth curve.
fn refined(steps: &[f64], coordinates: usize) -> Vec<f64> {
    let (Some(&first), Some(&last)) = (steps.first(), steps.last()) else { return Vec::new() };
    let affordable = 200_000 / coordinates.max(4) / steps.len();
    let mut times = Vec::new();
    for step in steps.windows(2) {
        let length = step[1] - step[0];
        let parts = ((1000.0 * length / (last - first)) as usize).max(affordable.clamp(1, 12));
        times.extend((0..parts).map(|part| step[0] + length * part as f64 / parts as f64));
    }
    times.push(last);
    times
}

/// `values` has a row of coordinates for each time.
fn coordinates(description: &Description, times: &[f64], values: &[f64]) -> Figure {
    let line = |index| {
        let column = values.iter().skip(index).step_by(description.size());
        Series::line(times.iter().copied().zip(column.copied()))
    };
    let panel = |kind: CoordinateKind| {
        let members: Vec<_> =
            description.coordinates().enumerate().filter(|entry| entry.1.kind == kind).collect();
        let &(index, first) = members.first()?;
        let axis = format!("{} ({})", first.quantities()[0], first.units()[0]);
        if kind == CoordinateKind::Position {
            let label = format!("{} {axis}", first.name);
            return Some(Figure::new().y_label(label).with(line(index).color(Color::BLACK)));
        }
        let series = |(place, &(index, coordinate)): (usize, &(usize, Coordinate))| {
            if members.len() < Color::PALETTE.len() {
                return line(index).label(coordinate.owner());
            }
            line(index).width(1.0).color_by("link", std::iter::repeat((place + 1) as f64))
        };
        Some(members.iter().enumerate().map(series).fold(Figure::new().y_label(axis), Figure::with))
    };
    let kinds = [
        CoordinateKind::Position,
        CoordinateKind::Angle,
        CoordinateKind::Bend,
        CoordinateKind::Extension,
    ];
    Figure::grid(1, kinds.into_iter().filter_map(panel)).x_label("t (s)")
}

fn phase(coordinate: Coordinate, points: Vec<[f64; 2]>) -> Figure {
    let (name, quantities, units) =
        (coordinate.owner(), coordinate.quantities(), coordinate.units());
    let [x, y] = [0, 1].map(|half| format!("{name} {} ({})", quantities[half], units[half]));
    let start = Series::marks(points.first().copied(), Marker::Circle).label("start");
    let end = Series::marks(points.last().copied(), Marker::Square).label("end");
    let figure = Figure::new().x_label(x).y_label(y);
    figure.with(Series::line(points).width(1.2)).with(start).with(end.color(Color::BLACK))
}

/// Each row holds the time, the kinetic and the potential energy.
fn energy(rows: &[[f64; 3]]) -> Figure {
    let line = |of: &dyn Fn(f64, f64) -> f64| {
        Series::line(rows.iter().map(|&[t, kinetic, potential]| [t, of(kinetic, potential)]))
    };
    let start = rows.first().map_or(0.0, |[_, kinetic, potential]| kinetic + potential);
    let energies = Figure::new()
        .y_label("energy (J)")
        .with(line(&|kinetic, _| kinetic).label("kinetic"))
        .with(line(&|_, potential| potential).label("potential"))
        .with(line(&|kinetic, potential| kinetic + potential).color(Color::BLACK).label("total"));
    let change = line(&|kinetic, potential| kinetic + potential - start).color(Color::BLACK);
    let change = Figure::new().y_label("change in total (J)").with(change);
    Figure::grid(1, [energies, change]).x_label("t (s)")
}
