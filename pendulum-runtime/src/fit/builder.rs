//! The settings of a fit, and their checks.

use core::marker::PhantomData;

use super::problem::{Free, Problem};
use super::record::{Naming, Record};
use super::result::Findings;
use super::search::{Limits, Search};
use super::{Fit, guess};
use crate::model::{Instance, Kernels, Scope};
use crate::settings::{debug_summary, options, require, require_count, require_positive};
use crate::table::Table;
use crate::variations::{Contacts, TangentField, contacts};
use crate::{Error, Model, Outcome, State, finished, threads};

/// A fit that is being set up. Made by [`Fitting::fit`](super::Fitting::fit).
#[must_use = "nothing is computed until `run`"]
pub struct Fitter<'a, M> {
    study: Study<'a>,
    model: PhantomData<fn(&mut M)>,
}

debug_summary!([M] Fitter<'_, M> |all| free: all.study.free, records: all.study.tables.len());

struct Study<'a> {
    tangent: TangentField,
    contacts: Option<Box<dyn Contacts>>,
    free: Vec<String>,
    bounds: Vec<(String, [f64; 2])>,
    tables: Vec<&'a Table>,
    naming: Naming,
    guess: Option<Vec<f64>>,
    longest_piece: Option<f64>,
    max_iterations: usize,
    threads: Option<usize>,
}

impl<'a, M> Fitter<'a, M> {
    #[doc(hidden)]
    pub fn new(model: &Instance<impl Kernels>, free: &[&str]) -> Self {
        let study = Study {
            tangent: TangentField::with_gradients(model),
            contacts: contacts(model),
            free: free.iter().map(|&name| name.into()).collect(),
            bounds: Vec::new(),
            tables: Vec::new(),
            naming: Naming::default(),
            guess: None,
            longest_piece: None,
            max_iterations: 500,
            threads: None,
        };
        Self { study, model: PhantomData }
    }

    /// Adds a record of the same rig, with a start and a clock of its own.
    pub fn record(mut self, table: &'a Table) -> Self {
        self.study.tables.push(table);
        self
    }

    /// Reads the time, a coordinate, a rate or an input from a column with another name, as in
    /// `.column("l1.angle", "theta")`. It holds for each record that has such a column.
    pub fn column(mut self, name: &str, in_table: &str) -> Self {
        self.study.naming.aliases.push([name.into(), in_table.into()]);
        self
    }

    /// Says that a recorded input varies smoothly, so that between two of its values their mean acts.
    /// By default each value holds until the next, as a controller's does.
    pub fn smooth_input(mut self, name: &str) -> Self {
        self.study.naming.smooth.push(name.into());
        self
    }

    /// Keeps a free parameter between two values, of which either may be infinite. A start outside
    /// them moves to the nearer one. The model's own limits, as that no mass is negative, always hold.
    pub fn bounds(mut self, name: &str, least: f64, most: f64) -> Self {
        self.study.bounds.push((name.into(), [least, most]));
        self
    }

    /// Gives a first guess of each record's start. It serves for coordinates that are not measured,
    /// and says which turn a wrapped angle is on.
    pub fn guess<const N: usize>(mut self, start: State<M::Real, N>) -> Self
    where
        M: Model<N>,
    {
        self.study.guess = Some(start.widened());
        self
    }

    #[cfg(feature = "_evaluate")]
    #[doc(hidden)]
    pub fn guess_flat(mut self, start: Vec<f64>) -> Self {
        self.study.guess = Some(start);
        self
    }

    options! {
        /// Keeps each record in pieces of at most this duration, each with a start of its own. Use it
        /// for a model that is too rough to follow a whole record.
        longest_piece(duration: f64) => study.longest_piece = Some(duration);
        /// Sets the most steps that the search may try: 500 by default.
        max_iterations(count: usize) => study.max_iterations = count;
        /// Sets the number of threads, one for each core by default. The result is the same.
        threads(count: usize) => study.threads = Some(count);
    }

    /// Finds the values.
    ///
    /// # Errors
    ///
    /// If a name is unknown, a record has no usable columns, its time runs backward, there are too few
    /// samples, the search does not converge, or its best motion does not follow the records. The
    /// error holds the best fit so far, whose standard errors are infinite.
    pub fn run(self) -> Outcome<Fit<M>> {
        let (findings, failure) = self.study.run();
        finished(Fit::new(findings), failure)
    }
}

impl Study<'_> {
    fn run(self) -> (Findings, Option<Error>) {
        let system = &self.tangent.field.system;
        let known =
            self.free.iter().filter_map(|name| system.description.parameter_index(name).ok());
        let blank = Findings::before_search(system, known);
        let (problem, limits) = match self.problem() {
            Ok(checked) => checked,
            Err(cause) => return (blank, Some(cause)),
        };
        Search::solve(&problem, limits).unwrap_or_else(|cause| (blank, Some(cause)))
    }

    fn problem(self) -> Result<(Problem, Limits), Error> {
        let (field, free) = (&self.tangent.field, self.free_parameters()?);
        let description = field.system.description;
        let iterations = require_count("`max_iterations`", self.max_iterations, 1.., "at least 1")?;
        let longest_piece = match self.longest_piece {
            Some(duration) => require_positive("the longest piece", duration)?,
            None => f64::INFINITY,
        };
        if let Some(guess) = &self.guess {
            let (q, v) = guess.split_at(description.size());
            description.check_finite("guess", 0.0, q)?;
            description.check_finite("guessed rate", 0.0, v)?;
        }
        self.naming.check(description, &self.tables)?;
        let read = |(index, table): (usize, &&Table)| {
            let record = Record::read(table, index + 1, description, &self.naming)?;
            record.require_none_free(index + 1, &free)?;
            Ok(record.unwrapped(description, self.guess.as_deref()))
        };
        let mut records: Vec<_> =
            self.tables.iter().enumerate().map(read).collect::<Result<_, Error>>()?;
        require_samples(&records, free.len(), 2 * description.size())?;
        let time_scale = guess::time_scale(field, &records);
        records.iter_mut().for_each(|record| record.find_standstills(time_scale));
        let rows = records.iter().map(|record| record.times.len()).sum();
        let threads = threads::count(self.threads, rows)?;
        let Self { tangent, contacts, guess, .. } = self;
        let problem = Problem::new(tangent, contacts, free, records, guess, time_scale, threads);
        Ok((problem, Limits { iterations, longest_piece }))
    }

    fn free_parameters(&self) -> Result<Vec<Free>, Error> {
        let system = &self.tangent.field.system;
        let rest = vec![0.0; 2 * system.size()];
        system.check(0.0, &rest, Scope::Parameters)?;
        let mut free: Vec<Free> = Vec::new();
        for name in &self.free {
            let index = system.description.parameter_index(name)?;
            if free.iter().any(|other| other.index == index) {
                return Err(Error::named_twice(system.description.parameters[index]));
            }
            free.push(Free::new(system, index));
        }
        for (name, [least, most]) in &self.bounds {
            let index = system.description.parameter_index(name)?;
            let Some(one) = free.iter_mut().find(|one| one.index == index) else {
                let name = system.description.parameters[index];
                return Err(Error::MisusedParameter {
                    name,
                    problem: "has bounds, but is not free",
                });
            };
            require(*least < f64::INFINITY, "a lower bound", *least, "below the upper one")?;
            one.bounds = [one.bounds[0].max(*least), one.bounds[1].min(*most)];
            let is_open = least < most && one.bounds[0] < one.bounds[1];
            let requirement = "above the lower one, with values between that the model can take";
            require(is_open, "an upper bound", *most, requirement)?;
        }
        Ok(free)
    }
}

/// Each record has to outweigh its own start, and all together the parameters too.
fn require_samples(records: &[Record], free: usize, states: usize) -> Result<(), Error> {
    let samples = records.iter().map(Record::samples).sum();
    let unknowns = free + states * records.len();
    if samples <= unknowns {
        return Err(Error::TooFewSamples { samples, unknowns });
    }
    let Some(index) = records.iter().position(|record| record.duration() == 0.0) else {
        return Ok(());
    };
    Err(Error::InvalidRecord { record: index + 1, problem: "its samples span no time".into() })
}
