//! Fills a grid of two parameters: from the guess where that serves, and elsewhere from neighbours.

use super::{Range, StabilityMap};
use crate::numerics::{Complex, Verdict};
use crate::progress::Progress;
use crate::settings::require_count;
use crate::{Error, threads};

/// The verdict, the growth rate, and the eigenvalue or multiplier that leads.
pub type Cell = (Verdict, f64, Complex);

/// A cell, and the unknowns of its equilibrium or orbit.
pub type Judged = Result<(Cell, Vec<f64>), Error>;

/// Judges the solution at each pair of parameters: the one that belongs to the study's guess, or else
/// the one that it reaches from the unknowns given. No cell depends on those before it.
pub type Judge<'a> = dyn Fn(&[([f64; 2], Option<&[f64]>)]) -> Vec<Judged> + Sync + 'a;

/// The index of a cell, the unknowns that it starts from, and whether its own are wanted.
pub type Request = (usize, Option<Vec<f64>>, bool);
/// There is none where no solution was found.
pub type Answer = Option<(Cell, Vec<f64>)>;
/// Has requests answered elsewhere, in order.
pub type Farm<'a> = dyn Fn(&[Request]) -> Vec<Answer> + 'a;

/// The index of a cell, and the unknowns that it hands on.
type Seed = (usize, Vec<f64>);

/// The most cells that are asked for at once.
const BAND: usize = 1 << 20;

/// The settings of a map.
pub struct Grid {
    pub ranges: Result<[Range; 2], Error>,
    pub samples: usize,
    pub threads: Option<usize>,
}

impl Grid {
    pub fn new(ranges: Result<[Range; 2], Error>) -> Self {
        Self { ranges, samples: 201, threads: None }
    }

    fn axes(&self) -> Result<[Vec<f64>; 2], Error> {
        let ranges = self.ranges.clone()?;
        let count =
            require_count("the number of samples", self.samples, 2..=4096, "from 2 to 4096")?;
        Ok(ranges.map(|range| range.values(count)))
    }

    /// Judges some cells on this machine.
    pub fn answer(
        &self,
        judge: &Judge<'_>,
        requests: &[Request],
        progress: &Progress,
    ) -> Result<Vec<Answer>, Error> {
        let (axes, count) = (self.axes()?, self.samples);
        let threads = threads::count(self.threads, requests.len())?;
        let tasks = requests.chunks((requests.len() / threads / 16).clamp(1, count));
        let answers = threads::map(threads, tasks, &|requests| {
            let cells =
                requests.iter().map(|(index, seed, _)| (place(&axes, *index), seed.as_deref()));
            let each = judge(&cells.collect::<Vec<_>>()).into_iter().zip(requests);
            let answer = |(judged, &(.., is_wanted)): (Judged, &Request)| {
                judged
                    .ok()
                    .map(|(cell, unknowns)| (cell, if is_wanted { unknowns } else { Vec::new() }))
            };
            let answers: Vec<_> = each.map(answer).collect();
            progress.advance(settled(requests, &answers));
            answers
        });
        Ok(answers.into_iter().flatten().collect())
    }

    /// Judges each cell, here or on a `farm`. Also gives the values that lead.
    /// If no cell has a verdict, the error is that of the middle one.
    ///
    /// The cells that `guess` does not serve are reached in waves from those that it does. Each
    /// wave depends only on the last, so neither the threads nor a farm change the result.
    pub fn run(
        &self,
        task: &'static str,
        (judge, guess): (&Judge<'_>, &[f64]),
        farm: Option<&Farm<'_>>,
    ) -> Result<(StabilityMap, Vec<Complex>), Error> {
        let (axes, count) = (self.axes()?, self.samples);
        let progress = Progress::new(task, count * count);
        let ask = |requests: &[Request]| {
            let Some(farm) = farm else { return self.answer(judge, requests, &progress) };
            let answers = farm(requests);
            progress.advance(settled(requests, &answers));
            Ok(answers)
        };
        let mut cells = Vec::with_capacity(count * count);
        for first in (0..count * count).step_by(BAND) {
            let band: Vec<_> =
                (first..count * count).take(BAND).map(|i| (i, None, false)).collect();
            cells.extend(ask(&band)?.into_iter().map(|answer| Some(answer?.0)));
        }
        let mut is_reached: Vec<_> = cells.iter().map(Option::is_some).collect();

        // The unknowns of the first cells were not kept, since few have a neighbour to serve.
        let is_shore = |&i: &usize| is_reached[i] && neighbours(i, count).any(|j| !is_reached[j]);
        let shore: Vec<_> = (0..cells.len()).filter(is_shore).map(|i| (i, None, true)).collect();
        let answers = ask(&shore)?.into_iter().zip(shore);
        let shore: Vec<_> = answers.filter_map(|(answer, (i, ..))| Some((i, answer?.1))).collect();
        let (mut wave, middle) = (spread(&shore, count, &mut is_reached), count / 2 * (count + 1));
        if !is_reached.contains(&true) {
            (wave, is_reached[middle]) = (vec![(middle, guess.to_vec())], true);
        }
        while !wave.is_empty() {
            let requests: Vec<_> =
                wave.iter().map(|(i, seed)| (*i, Some(seed.clone()), true)).collect();
            for ((index, seed), answer) in wave.iter_mut().zip(ask(&requests)?) {
                // A blank cell hands on the seed that it was given.
                if let Some((cell, unknowns)) = answer {
                    (cells[*index], *seed) = (Some(cell), unknowns);
                }
            }
            wave = spread(&wave, count, &mut is_reached);
        }
        if cells.iter().all(Option::is_none) {
            judge(&[(place(&axes, middle), Some(guess))]).remove(0)?;
        }
        let blank = Complex::new(f64::NAN, f64::NAN);
        let leading = cells.iter().map(|cell| cell.map_or(blank, |cell| cell.2)).collect();
        Ok((StabilityMap::new(self.ranges.clone()?, axes, &cells), leading))
    }
}

fn place([x, y]: &[Vec<f64>; 2], index: usize) -> [f64; 2] {
    [x[index % x.len()], y[index / x.len() % y.len()]]
}

/// How many of these cells are done with.
fn settled(requests: &[Request], answers: &[Answer]) -> usize {
    let is_done = |((_, seed, again), answer): &(&Request, &Answer)| {
        seed.is_some() || !again && answer.is_some()
    };
    requests.iter().zip(answers).filter(is_done).count()
}

fn neighbours(index: usize, count: usize) -> impl Iterator<Item = usize> {
    let (x, y) = (index % count, index / count);
    let places = [(x + 1, y), (x.wrapping_sub(1), y), (x, y + 1), (x, y.wrapping_sub(1))];
    places
        .into_iter()
        .filter(move |&(x, y)| x < count && y < count)
        .map(move |(x, y)| y * count + x)
}

/// The next wave: each cell beside this one that none has reached yet, with its neighbour's unknowns.
fn spread(wave: &[Seed], count: usize, is_reached: &mut [bool]) -> Vec<Seed> {
    let offers = wave.iter().flat_map(|(i, seed)| neighbours(*i, count).map(move |j| (j, seed)));
    let firsts = offers.filter(|&(j, _)| !std::mem::replace(&mut is_reached[j], true));
    firsts.map(|(j, seed)| (j, seed.clone())).collect()
}
