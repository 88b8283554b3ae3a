//! The Lyapunov spectrum, from a frame of variations that is kept orthonormal along a run.
//!
//! This is Benettin's method (1980), as in `lyapunovspectrum` of `ChaosTools.jl`. Here the QR
//! factorisation is modified Gram–Schmidt, after every four steps and not at fixed times. Growth is
//! recorded in coordinates and momenta, and each exponent gets an error from batch means.

use super::adiabatic::FastModes;
use crate::numerics::{largest, scattered, sort, spaced};
use crate::progress::Progress;
use crate::settings::{Steps, builder, options, require_count, require_times, require_transient};
use crate::table::Table;
use crate::variations::{Motion, TangentField, Variational};
use crate::{Error, Interrupted, Real, finished};

/// How often the estimates are recorded.
const RECORDS: usize = 200;
/// How many records make one of the batches whose scatter gives the error.
const BATCH: usize = 10;
/// An accurate step stretches the frame by a small factor, so a few lose no digits.
const STEPS_PER_FRAME: usize = 4;
/// In units of the time in which a variation changes by a factor of e.
const LONGEST_STEP: f64 = 2.0;

builder! {
    /// The settings of [`Orbits::lyapunov`](super::Orbits::lyapunov).
    Lyapunov<R>(SpectrumStudy)
}

pub struct SpectrumStudy {
    tangent: TangentField,
    start: Vec<f64>,
    from: f64,
    to: f64,
    transient: Option<f64>,
    count: Option<usize>,
    steps: Steps<f64>,
}

/// Lyapunov exponents: the mean rates at which nearby motions part, per unit of time.
#[derive(Clone, Debug, Default)]
pub struct Spectrum {
    exponents: Vec<f64>,
    errors: Vec<f64>,
    /// Times, each with the estimates so far.
    pub(super) history: Vec<Record>,
}

impl<R: Real> Lyapunov<R> {
    pub(super) fn new(tangent: TangentField, start: Vec<f64>, from: f64, to: f64) -> Self {
        let steps = Steps { max_steps: Some(10_000_000), ..Steps::new(1e-9) };
        Self::of(SpectrumStudy { tangent, count: None, start, from, to, transient: None, steps })
    }

    options! {
        /// Sets the time at the start that is not measured, by default a tenth of the run.
        transient(duration: R) => study.transient = Some(duration.to_f64());
        /// Measures only this many of the largest exponents, at a cost in proportion. By default
        /// there are two for each coordinate, and those of a stiff model's fast modes are estimated
        /// from its eigenvalues along the run. With this option, none is.
        largest(count: usize) => study.count = Some(count);
        /// Sets the error allowed in one step, 1e-9 by default.
        tolerance(tolerance: f64) => study.steps.tolerance = tolerance;
        /// Sets the longest step. Set it where a brief pulse follows a long calm.
        max_step(length: R) => study.steps.max_step = Some(length.to_f64());
        /// Sets the most steps, 10 million by default.
        max_steps(steps: usize) => study.steps.max_steps = Some(steps);
    }

    /// Measures the exponents.
    ///
    /// # Errors
    ///
    /// If a setting, a parameter or the start makes no sense, or the run fails. The error holds
    /// the estimates so far.
    pub fn run(self) -> Result<Spectrum, Interrupted<Spectrum>> {
        let (mut records, mut biases) = (Vec::new(), Vec::new());
        let failure = self.study.measure(&mut records, &mut biases).err();
        finished(Spectrum::new(&records, &biases), failure)
    }
}

/// A time, and a number for each exponent.
type Record = (f64, Vec<f64>);

/// The state of a measurement.
struct Frame<'a> {
    study: &'a SpectrumStudy,
    motion: Motion<'a>,
    /// The logarithm of how much each variation has grown.
    growth: Vec<f64>,
    /// The natural scale of each entry of a state, in which lengths and angles are taken.
    units: Vec<f64>,
    /// The inverse of a typical momentum times its coordinate's scale.
    mobility: f64,
    /// When the frame was last made orthonormal.
    since: f64,
    /// The modes that the frame leaves out.
    fast: Option<FastModes<'a>>,
}

impl SpectrumStudy {
    /// Records the time and the growth so far, starting with the end of the transient.
    /// `biases` gets the error of each exponent that no longer run would lessen.
    fn measure(&self, records: &mut Vec<Record>, biases: &mut Vec<f64>) -> Result<(), Error> {
        let length = require_times(self.from, self.to)?;
        let transient = require_transient(self.transient.unwrap_or(0.1 * length), length)?;
        let allowed = "from 1 to twice the number of coordinates";
        let count = self.count.unwrap_or(self.start.len());
        require_count("the number of exponents", count, 1..=self.start.len(), allowed)?;
        self.steps.check(None)?;
        self.tangent.field.system.description.require_no_contacts()?;
        self.tangent.field.check(self.from, &self.start)?;
        let begin = self.from + transient.copysign(self.to - self.from);
        let is_whole = self.count.is_none() && self.to > self.from;
        let fast = is_whole
            .then(|| FastModes::find(&self.tangent, self.from, &self.start, length))
            .flatten();
        let mut frame = Frame::new(self, fast.as_ref().map_or(count, |fast| fast.slow), fast);
        let progress = Progress::new("Lyapunov spectrum", RECORDS + 1);
        for index in 0..=RECORDS {
            let t = spaced(begin, self.to, index, RECORDS + 1);
            frame.advance(t)?;
            if index == 0 {
                frame.growth.fill(0.0);
                frame.fast.iter_mut().for_each(FastModes::restart);
            }
            let mut growth = frame.growth.clone();
            *biases = vec![0.0; growth.len()];
            if let Some(fast) = &frame.fast {
                growth.extend(&fast.growth);
                biases.extend(fast.errors());
            }
            records.push((t, growth));
            progress.advance(1);
        }
        Ok(())
    }
}

impl<'a> Frame<'a> {
    fn new(study: &'a SpectrumStudy, count: usize, fast: Option<FastModes<'a>>) -> Self {
        let (d, mut y, field) = (study.start.len(), study.start.clone(), &study.tangent.field);
        let units = field.units(field.rate(study.from, &study.start));
        // A frame in general position, so that no symmetry hides the fastest direction from it.
        let entry = |i| scattered(i * i % 1_000_003 + i) + f64::from(i % (d + 1) == 0);
        y.extend((0..d * count).map(|i| entry(i) * units[i % d]));
        orthonormalise(&mut y[d..], d, units.as_slice(), &mut vec![0.0; count]);
        let system = Variational::new(&study.tangent, &units, count);
        let motion = Motion::new(system, study.from, &y, study.steps);
        let spin: Vec<_> = (0..d).map(|i| f64::from(i >= d / 2) * units[i]).collect();
        let momenta = study.tangent.mechanics(study.from, &study.start, &spin, None).1;
        let mobility = 1.0 / largest(momenta.iter().zip(&units).map(|(p, unit)| p.slope * unit));
        let (growth, units) = (vec![0.0; count], units.data.into());
        Self { study, motion, growth, units, mobility, since: study.from, fast }
    }

    fn advance(&mut self, to: f64) -> Result<(), Error> {
        let d = self.study.start.len();
        while self.motion.time() != to {
            self.motion.step(to)?;
            if self.motion.integrator.taken.is_multiple_of(STEPS_PER_FRAME) {
                let mut columns = self.motion.columns();
                if let Some(fast) = &mut self.fast {
                    fast.advance(self.motion.time(), &columns[..d])?;
                }
                let before = self.growth.clone();
                orthonormalise(&mut columns[d..], d, &self.units, &mut self.growth);
                // A step is accurate beside the frame's size, and so blind to a variation that has
                // died away within it. It may not outlast the fastest one that is measured.
                let change = largest(self.growth.iter().zip(before).map(|(now, then)| now - then));
                let longest = LONGEST_STEP * (self.motion.time() - self.since).abs() / change;
                self.motion.limit_steps(longest.min(self.study.steps.longest()));
                self.since = self.motion.time();
                self.motion.resume(&columns);
            }
        }
        let state = &self.motion.columns()[..d];
        self.study.tangent.field.check(to, state)?;
        self.fast.iter_mut().try_for_each(|fast| fast.advance(to, state))?;
        self.canonical();
        self.since = to;
        Ok(())
    }

    /// Makes the frame orthonormal in coordinates and momenta. Only there does a conservative flow
    /// keep volumes, so that its exponents sum to 0 over a finite time too.
    fn canonical(&mut self) {
        let (d, t, mut frame) = (self.study.start.len(), self.motion.time(), self.motion.columns());
        let (x, variations) = frame.split_at_mut(d);
        let mut columns = Vec::with_capacity(2 * variations.len());
        for variation in variations.chunks_exact(d) {
            let momenta = self.study.tangent.mechanics(t, x, variation, None).1;
            columns.extend_from_slice(&variation[..d / 2]);
            let rate =
                |i: usize| momenta[i].slope * self.units[i] * self.mobility * self.units[d / 2 + i];
            columns.extend((0..d / 2).map(rate));
            columns.extend_from_slice(variation);
        }
        orthonormalise(&mut columns, 2 * d, &self.units, &mut self.growth);
        for (variation, column) in variations.chunks_exact_mut(d).zip(columns.chunks_exact(2 * d)) {
            variation.copy_from_slice(&column[d..]);
        }
        self.motion.resume(&frame);
    }
}

/// Modified Gram-Schmidt on columns of this height, of which only the entries with `units`
/// count in products. Adds the logarithm of each length to `growth`.
fn orthonormalise(columns: &mut [f64], height: usize, units: &[f64], growth: &mut [f64]) {
    let dot = |a: &[f64], b: &[f64]| {
        units.iter().zip(a).zip(b).map(|((unit, a), b)| a * b / (unit * unit)).sum::<f64>()
    };
    for (j, growth) in growth.iter_mut().enumerate() {
        let (column, later) = columns[j * height..].split_at_mut(height);
        let length = dot(column, column).sqrt();
        for entry in &mut *column {
            *entry /= length;
        }
        *growth += length.ln();
        for other in later.chunks_exact_mut(height) {
            let overlap = dot(column, other);
            other.iter_mut().zip(&*column).for_each(|(entry, unit)| *entry -= overlap * unit);
        }
    }
}

impl Spectrum {
    fn new(records: &[Record], biases: &[f64]) -> Self {
        let [first, .., last] = records else { return Self::default() };
        let rate = |a: &Record, b: &Record, i: usize| (b.1[i] - a.1[i]) / (b.0 - a.0).abs();
        let mut order: Vec<_> = (0..first.1.len()).collect();
        sort(&mut order, |&a, &b| last.1[b].total_cmp(&last.1[a]));
        let length = (last.0 - first.0).abs();
        // By how much the growth over each stretch of `stride` records departs from its trend.
        let departures = |i: usize, stride: usize| {
            let pairs = records.iter().zip(records.iter().skip(stride));
            pairs.map(move |(a, b)| (rate(a, b, i) - rate(first, last, i)) * (b.0 - a.0))
        };
        let batches = (records.len() - 1) as f64 / BATCH as f64;
        let error = |&i: &usize| {
            // Overlapping batch means.
            let squares: f64 = departures(i, BATCH).map(|departure| departure * departure).sum();
            let scatter = squares / departures(i, BATCH).count() as f64;
            let variance = scatter * batches * batches / (batches - 1.0);
            // A frame or a motion that is still settling shows as a difference between the halves.
            let middle = &records[records.len() / 2];
            let drift = (rate(middle, last, i) - rate(first, last, i)) * length;
            // The growth wobbles within each swing, and the run may end on opposite peaks of that.
            let wobble = largest((1..=3).flat_map(|stride| departures(i, stride)));
            let square = variance.max(drift * drift) + wobble * wobble;
            if batches < 2.0 { f64::INFINITY } else { square.sqrt() / length + biases[i] }
        };
        let estimates = |record| order.iter().map(|&i| rate(first, record, i)).collect();
        Self {
            exponents: estimates(last),
            errors: order.iter().map(error).collect(),
            history: records[1..].iter().map(|record| (record.0, estimates(record))).collect(),
        }
    }

    /// The exponents, largest first. One that is positive by several errors means chaos.
    pub fn exponents(&self) -> &[f64] {
        &self.exponents
    }

    /// The standard error of each exponent, from its scatter over stretches of a twentieth of the
    /// run, or between its halves. It is too small if the motion stays in one state for longer than that.
    ///
    /// An exponent that was estimated from eigenvalues has the error of that estimate too.
    pub fn errors(&self) -> &[f64] {
        &self.errors
    }

    /// The estimates as the run goes on: `t`, then `exponent1`, `exponent2`, …
    pub fn table(&self) -> Table {
        let times = Table::new().with_numbers("t", self.history.iter().map(|(t, _)| *t));
        let names = (1..=self.exponents.len()).map(|i| format!("exponent{i}"));
        times.with_entries(names, &self.history, |(_, estimates), i| estimates[i])
    }
}
