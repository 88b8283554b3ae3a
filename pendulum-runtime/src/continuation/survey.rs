//! The branches of a study so far, and the queue of those still to follow.

use super::{End, Path, Range, Solution};
use crate::Error;
use crate::model::Description;

/// A branch that fails does not stop the others.
pub struct Survey<S> {
    description: &'static Description,
    pub range: Range,
    pub paths: Vec<Path<S>>,
    /// The first thing that went wrong.
    pub failure: Option<Error>,
}

impl<S> Survey<S> {
    /// Does the `work` of a study over a range, unless that range is already an error.
    pub fn run(
        description: &'static Description,
        range: Result<Range, Error>,
        work: impl FnOnce(&mut Self) -> Result<(), Error>,
    ) -> Self {
        let mut survey =
            Self { description, range: Range::UNKNOWN, paths: Vec::new(), failure: None };
        let outcome = range.and_then(|range| {
            survey.range = range;
            work(&mut survey)
        });
        survey.note(outcome);
        survey
    }

    /// The value, or else `None` after keeping the error if it is the first.
    pub fn note<T>(&mut self, result: Result<T, Error>) -> Option<T> {
        result.map_err(|error| self.failure.get_or_insert(error)).ok()
    }

    /// The branch that runs from what lies at `first` to the `last` of a trace.
    pub fn path(&mut self, solutions: Vec<S>, first: End, last: Result<End, Error>) -> Path<S> {
        let last = self.note(last).unwrap_or(End::Interrupted);
        let ends = [if last == End::Closed { last } else { first }, last];
        Path { description: self.description, range: self.range, solutions, ends }
    }

    /// The first branch, which is empty if the study could not start.
    pub fn take_first(&mut self) -> Path<S> {
        let first = self.paths.drain(..).next();
        first.unwrap_or_else(|| self.path(Vec::new(), End::Interrupted, Ok(End::Interrupted)))
    }
}

impl<S: Solution> Survey<S> {
    /// Offers each bifurcation of each branch, with that branch's index, to `leave`, which adds the
    /// branches that start there. Those are searched in turn, until there are more than `most`.
    pub fn switch_branches(
        &mut self,
        most: usize,
        mut leave: impl FnMut(&mut Self, usize, &S) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let mut parent = 0;
        while let Some(path) = self.paths.get(parent) {
            let bifurcating =
                path.solutions.iter().filter(|solution| !solution.bifurcations().is_empty());
            for solution in bifurcating.cloned().collect::<Vec<_>>() {
                let outcome = leave(self, parent, &solution);
                self.note(outcome);
                if self.paths.len() > most {
                    self.paths.truncate(most);
                    let reason = "it has too many branches; narrow the range";
                    let refusal = Error::cannot("finish the diagram", reason);
                    return Err(refusal.shown_by("the most", None, most as f64));
                }
            }
            parent += 1;
        }
        Ok(())
    }

    /// The indices of the branches that have a bifurcation at this one.
    pub fn reaching<'a>(&'a self, solution: &'a S) -> impl Iterator<Item = usize> {
        let reaches = |&i: &usize| {
            self.paths[i].bifurcating().any(|other| other.coincides(solution, &self.range))
        };
        (0..self.paths.len()).filter(reaches)
    }
}

/// The branch and the place among its bifurcations, for the first sighting of each.
pub fn distinct<S: Solution>(paths: &[&Path<S>]) -> Vec<(usize, usize)> {
    let mut seen: Vec<(usize, usize, &S)> = Vec::new();
    for (i, path) in paths.iter().enumerate() {
        for (k, solution) in path.bifurcating().enumerate() {
            // A branch meets itself only at a crossing, and one solution may hold two bifurcations.
            let is_same = |&(earlier, _, other): &(usize, _, &S)| {
                (earlier < i || solution.is_crossing() && !std::ptr::eq(solution, other))
                    && solution.coincides(other, &path.range)
            };
            if !seen.iter().any(is_same) {
                seen.push((i, k, solution));
            }
        }
    }
    seen.into_iter().map(|(i, k, _)| (i, k)).collect()
}
