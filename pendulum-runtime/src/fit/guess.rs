//! What the records say before any fit: how fast they move, and roughly their state at any time.

use super::problem::Problem;
use super::record::{Channel, Record};
use crate::model::CoordinateKind;
use crate::numerics::{Matrix, Vector, largest, sort};
use crate::variations::VectorField;

/// A channel that moves by less than this share of the liveliest one does not set the time scale.
const FAINT: f64 = 0.05;
/// The most samples in a time scale that only the model tells. With few, a piece would follow the noise.
const DENSEST: f64 = 100.0;
/// The samples that a local cubic would like to have.
const NEIGHBOURS: usize = 5;

fn mean(values: impl ExactSizeIterator<Item = f64>) -> f64 {
    let count = values.len().max(1);
    values.sum::<f64>() / count as f64
}

pub fn variance(values: &[f64]) -> f64 {
    let centre = mean(values.iter().copied());
    mean(values.iter().map(|value| (value - centre).powi(2)))
}

/// The time in which the fastest channel moves by about one radian of its phase. Where noise or
/// sparse samples hide that, the model's own accelerations tell it.
pub fn time_scale(field: &VectorField, records: &[Record]) -> f64 {
    let (n, scales) = (field.system.size(), field.system.natural_scales());
    let mut motions = Vec::new();
    for (record, channel) in
        records.iter().flat_map(|one| one.channels.iter().map(move |x| (one, x)))
    {
        let (rows, is_rate) = (record.rows_of(channel), channel.entry >= n);
        let values: Vec<_> =
            rows.iter().map(|&row| channel.continuous()[row] / scales[channel.entry % n]).collect();
        let times: Vec<_> = rows.iter().map(|&row| record.times[row]).collect();
        let most = if is_rate { f64::INFINITY } else { 1.0 };
        if let Some((time, size)) = decorrelation(&times, &values, most) {
            motions.push((time, if is_rate { size * time } else { size }));
        }
    }
    let least = FAINT * largest(motions.iter().map(|motion| motion.1.min(1.0)));
    let times =
        motions.iter().filter(|motion| motion.0 > 0.0 && motion.1 >= least).map(|motion| motion.0);
    times.reduce(f64::min).unwrap_or_else(|| {
        let spacing = records.iter().map(|record| record.spacing(&record.sampled));
        field.rate(0.0, &vec![0.0; 2 * n]).recip().min(DENSEST * largest(spacing))
    })
}

/// The time over which the mean square change is the signal's variance or else `most`,
/// and the root of that. For a sine it is at a phase of π/3.
fn decorrelation(times: &[f64], values: &[f64], most: f64) -> Option<(f64, f64)> {
    let noise = mean(values.windows(3).map(|x| (x[0] - 2.0 * x[1] + x[2]).powi(2))) / 6.0;
    let signal = variance(values) - noise;
    let wanted = (values.len() > 3 && signal > 0.5 * noise).then_some(signal.min(most))?;
    let mut lags =
        core::iter::successors(Some(1), |lag| Some(2 * lag)).take_while(|&lag| lag < values.len());
    lags.find_map(|lag| {
        let change =
            mean(values.iter().zip(&values[lag..]).map(|(a, b)| (b - a).powi(2))) - 2.0 * noise;
        (change >= wanted)
            .then(|| (duration(times, values, lag) * (wanted / change).sqrt(), wanted.sqrt()))
    })
}

/// The median time between samples that are `lag` apart, each pair weighted by its squared change.
/// Where samples come in bursts, it is the pauses that make the change.
fn duration(times: &[f64], values: &[f64], lag: usize) -> f64 {
    let pair = |i: usize| (times[i + lag] - times[i], (values[i + lag] - values[i]).powi(2));
    let mut pairs: Vec<_> = (0..times.len() - lag).map(pair).collect();
    sort(&mut pairs, |a, b| a.0.total_cmp(&b.0));
    let mut left = 0.5 * pairs.iter().map(|pair| pair.1).sum::<f64>();
    let middle = pairs.iter().find(|pair| {
        left -= pair.1;
        left <= 0.0
    });
    middle.map_or(0.0, |pair| pair.0)
}

/// A smooth curve through the samples of one entry of the state.
struct Curve {
    times: Vec<f64>,
    values: Vec<f64>,
}

impl Curve {
    fn of(record: &Record, channel: &Channel) -> Self {
        let rows = record.rows_of(channel);
        let values = rows.iter().map(|&row| channel.continuous()[row]).collect();
        Self { times: rows.iter().map(|&row| record.times[row]).collect(), values }
    }

    /// By the trapezoidal rule, which skips the gaps. It starts at `start`, or else has a mean of 0.
    fn integral(&self, start: Option<f64>, longest: f64) -> Self {
        let mut values = vec![0.0];
        for (t, rate) in self.times.windows(2).zip(self.values.windows(2)) {
            let step = Some(t[1] - t[0]).filter(|&step| step <= longest).unwrap_or(0.0);
            values.push(values[values.len() - 1] + step * rate[0].midpoint(rate[1]));
        }
        let offset = start.unwrap_or_else(|| -mean(values.iter().copied()));
        values.iter_mut().for_each(|value| *value += offset);
        Self { times: self.times.clone(), values }
    }

    /// The value and the slope at `t` of a cubic through the samples in a window of this width.
    fn at(&self, t: f64, width: f64) -> [f64; 2] {
        let (times, middle) = (&self.times, self.times.partition_point(|&time| time < t));
        let (mut from, mut to) = (middle, middle);
        loop {
            let before = from.checked_sub(1).map_or(f64::INFINITY, |i| t - times[i]);
            let after = times.get(to).map_or(f64::INFINITY, |time| time - t);
            let is_full = to - from >= NEIGHBOURS && times[to - 1] - times[from] >= width;
            if to > from && (is_full || before.min(after) > 3.0 * width) {
                break;
            }
            if before < after { from -= 1 } else { to += 1 }
        }
        let (terms, base) = ((to - from).min(4), self.values[from]);
        let (mut normal, mut moments) =
            (Matrix::identity(terms, terms) * 1e-9, Vector::zeros(terms));
        // The curve is not taken beyond its samples.
        let centre = t.clamp(times[from], times[to - 1]);
        for (time, value) in times[from..to].iter().zip(&self.values[from..to]) {
            let x = (time - centre) / width;
            let powers = [1.0, x, x * x, x * x * x];
            for i in 0..terms {
                moments[i] += powers[i] * (value - base);
                (0..terms).for_each(|j| normal[(i, j)] += powers[i] * powers[j]);
            }
        }
        let solved = normal.lu().solve(&moments).unwrap_or(Vector::zeros(terms));
        [base + solved[0], solved.get(1).map_or(0.0, |slope| slope / width)]
    }
}

/// Rough states along one record.
pub struct Sketch<'a> {
    problem: &'a Problem,
    /// For each entry of the state.
    curves: Vec<Option<Curve>>,
    /// For each coordinate, the measured one whose curve it follows if it has none.
    leaders: Vec<Option<usize>>,
    width: f64,
}

impl<'a> Sketch<'a> {
    pub fn new(problem: &'a Problem, record: &Record) -> Self {
        let (description, n) = (problem.description(), problem.states() / 2);
        let width = problem.time_scale.max(record.spacing(&record.sampled));
        let channel = |entry| record.channels.iter().find(|channel| channel.entry == entry);
        let mut curves: Vec<_> = (0..2 * n).map(|i| Some(Curve::of(record, channel(i)?))).collect();
        for i in (0..n).filter(|&i| channel(i).is_none()) {
            let start = problem.guess.as_ref().map(|guess| guess[i]);
            curves[i] = curves[n + i].as_ref().map(|rates| rates.integral(start, 3.0 * width));
        }
        // A link that is not measured lies in line with one that is.
        let is_absolute = |i: usize| description.coordinate(i).kind == CoordinateKind::Angle;
        let leader = |i: usize| {
            let parent = record.measured_parent(description, i).map(|channel| channel.entry);
            let any = (0..n).find(|&j| is_absolute(j) && curves[j].is_some());
            parent.or(any).filter(|_| is_absolute(i) && problem.guess.is_none())
        };
        let leaders = (0..n).map(leader).collect();
        Self { problem, curves, leaders, width }
    }

    /// In natural units.
    pub fn state(&self, t: f64) -> Vec<f64> {
        let n = self.leaders.len();
        let mut state = self.problem.guess.clone().unwrap_or(vec![0.0; 2 * n]);
        for i in 0..n {
            let at = |entry: usize| Some(self.curves[entry].as_ref()?.at(t, self.width));
            if let Some([q, slope]) = at(i).or_else(|| at(self.leaders[i]?)) {
                (state[i], state[n + i]) = (q, at(n + i).map_or(slope, |[rate, _]| rate));
            }
        }
        state.iter().zip(&self.problem.units).map(|(entry, unit)| entry / unit).collect()
    }
}
