//! Follows one branch, and goes on to the branches that split from it.

use std::sync::Arc;

use super::Kind;
use super::events::bifurcations;
use super::origin::{self, Fork, Hopf};
use super::solution::{Lineage, OrbitPoint};
use crate::Error;
use crate::continuation::arclength::{Event, Node, Settings, Start, Trace};
use crate::continuation::{self, End, Range};
use crate::model::Description;
use crate::orbit::cycle::Cycle;
use crate::orbit::family::{OrbitFamily, Stepping};
use crate::settings::require_count;

type Path = continuation::Path<OrbitPoint>;
type Survey = continuation::Survey<OrbitPoint>;

/// The most branches that a diagram follows.
const MOST_BRANCHES: usize = 256;

pub enum Origin {
    Orbit(Arc<Cycle>),
    Hopf(Box<Hopf>),
    Bifurcation(Box<OrbitPoint>),
}

/// The settings of a continuation of orbits.
pub struct OrbitStudy {
    description: &'static Description,
    origin: Origin,
    range: Result<Range, Error>,
    pub tracer: OrbitTracer,
}

#[derive(Clone, Copy)]
pub struct OrbitTracer {
    pub stepping: Stepping,
    pub doublings: usize,
    /// For all the branches that split off, together.
    pub total_steps: usize,
}

impl OrbitStudy {
    pub fn new(model: &'static Description, origin: Origin, range: Result<Range, Error>) -> Self {
        let tracer =
            OrbitTracer { stepping: Stepping::default(), doublings: 3, total_steps: 10_000 };
        Self { description: model, origin, range, tracer }
    }

    pub fn run(self, switch_branches: bool) -> Survey {
        let mut survey = Survey::run(self.description, self.range, |survey| {
            let mut tracer =
                OrbitTracer { stepping: self.tracer.stepping.checked()?, ..self.tracer };
            require_count("the number of doublings", tracer.doublings, 0..=10, "10 at most")?;
            if !switch_branches {
                tracer.total_steps = usize::MAX;
            }
            let path = match self.origin {
                Origin::Orbit(cycle) => tracer.through(survey, &cycle)?,
                Origin::Hopf(hopf) => {
                    let fork = origin::hopf(*hopf, &survey.range, tracer.stepping.steps.tolerance)?;
                    tracer.fork(survey, fork, End::Equilibrium)?
                }
                Origin::Bifurcation(point) => tracer.leave(survey, *point)?,
            };
            survey.paths.push(path);
            if !switch_branches {
                return Ok(());
            }
            survey.switch_branches(MOST_BRANCHES, |survey, _, point| tracer.switch(survey, point))
        });
        if switch_branches {
            let paths = core::mem::take(&mut survey.paths);
            for path in paths {
                let images = survey.note(images(&path));
                survey.paths.extend([path].into_iter().chain(images.into_iter().flatten()));
            }
        }
        survey
    }
}

/// The mirror images of a branch, by each symmetry that broke on the way to it.
fn images(path: &Path) -> Result<Vec<Path>, Error> {
    let mut all = vec![path.clone()];
    for mirror in path.solutions.iter().take(1).flat_map(|point| point.lineage.mirrors.iter().rev())
    {
        for k in 0..all.len() {
            let solutions = all[k].solutions.iter().map(|point| point.mirrored(mirror));
            all.push(Path { solutions: solutions.collect::<Result<_, _>>()?, ..*path });
        }
    }
    Ok(all.split_off(1))
}

impl OrbitTracer {
    /// The branch through an orbit, from its `from` side to its `to` side.
    fn through(&self, survey: &mut Survey, cycle: &Cycle) -> Result<Path, Error> {
        let range = survey.range;
        origin::check_regime(cycle, &range)?;
        let lineage = Lineage { parents: origin::parents(cycle), ..Lineage::default() };
        Path::both_ways(|sign| {
            let tolerance = self.stepping.steps.tolerance;
            let family = OrbitFamily::through(cycle, &[range], tolerance, lineage.parents.clone())?;
            let settings = family.settings(&self.stepping, range.length())?;
            let start = Start::along_parameter(
                family.outline(family.first()),
                sign * (range.to - range.from),
            );
            Ok(self.follow(survey, family, (&start, settings), End::Closed, &lineage))
        })
    }

    /// The ways out of a bifurcation.
    fn forks(&self, point: &OrbitPoint, range: &Range) -> Result<Vec<Fork>, Error> {
        match point.bifurcation {
            Some((Kind::PeriodDoubling, _)) => {
                Ok(vec![origin::doubled(point, range, self.stepping.steps.tolerance)?])
            }
            Some((Kind::BranchPoint, _)) => origin::crossing(point, range, &self.stepping),
            _ => Err(Error::cannot(
                "switch branches",
                "no other orbits start at a fold or a torus point",
            )),
        }
    }

    /// The branch that starts at one bifurcation, or crosses there.
    fn leave(&self, survey: &mut Survey, mut point: OrbitPoint) -> Result<Path, Error> {
        origin::check_regime(&point.cycle, &survey.range)?;
        (point.lineage.doublings, point.lineage.mirrors) = (0, Vec::new());
        let mut forks = self.forks(&point, &survey.range)?.into_iter();
        let first = forks.next().map(|fork| self.fork(survey, fork, End::Parent));
        let mut path = first.expect("there is a way out")?;
        if let Some(fork) = forks.next().filter(|_| !path.is_closed()) {
            let back = self.fork(survey, fork, End::Parent)?;
            path.solutions.splice(..0, back.solutions.into_iter().rev());
            path.ends[0] = back.ends[1];
        }
        Ok(path)
    }

    /// Adds the branches that start at a point, unless they have been followed from their other ends.
    fn switch(&self, survey: &mut Survey, point: &OrbitPoint) -> Result<(), Error> {
        let laps = match point.bifurcation {
            Some((Kind::PeriodDoubling, _)) if point.lineage.doublings < self.doublings => 2.0,
            Some((Kind::BranchPoint, _)) if survey.reaching(point).count() <= 1 => 1.0,
            _ => return Ok(()),
        };
        if survey.paths.iter().any(|path| point.is_end_of(path, laps)) {
            return Ok(());
        }
        self.steps_left(survey)?;
        let (mut failure, mut has_left) = (None, false);
        for fork in self.forks(point, &survey.range)? {
            match self.fork(survey, fork, End::Parent) {
                Ok(path) => survey.paths.push(path),
                Err(Error::OutOfRange { .. }) => continue,
                Err(error) => {
                    failure = Some(error);
                    continue;
                }
            }
            has_left = true;
            if survey.paths.last().is_some_and(Path::is_closed) {
                break;
            }
        }
        failure.filter(|_| !has_left).map_or(Ok(()), Err)
    }

    fn steps_left(&self, survey: &Survey) -> Result<usize, Error> {
        let taken: usize = survey.paths.iter().map(|path| path.solutions.len()).sum();
        Some(self.total_steps.saturating_sub(taken))
            .filter(|&left| left > 0)
            .ok_or(self.exhausted())
    }

    fn exhausted(&self) -> Error {
        let reason = "its budget ran out; narrow the range, or raise `total_steps`";
        Error::cannot("finish the diagram", reason).shown_by(
            "the budget",
            None,
            self.total_steps as f64,
        )
    }

    fn fork(&self, survey: &mut Survey, mut fork: Fork, first: End) -> Result<Path, Error> {
        let mut settings = fork.family.settings(&self.stepping, survey.range.length())?;
        let start = fork.start(&mut settings)?;
        survey.range.require(start.x[start.x.len() - 1])?;
        Ok(self.follow(survey, fork.family, (&start, settings), first, &fork.lineage))
    }

    /// The branch from `start`, given what lies before it.
    fn follow(
        &self,
        survey: &mut Survey,
        mut family: OrbitFamily,
        (start, mut settings): (&Start, Settings),
        first: End,
        lineage: &Lineage,
    ) -> Path {
        let left = self.steps_left(survey).unwrap_or(0);
        let is_last = left < settings.max_steps;
        settings.max_steps = settings.max_steps.min(left);
        let Trace { nodes, events, mut end } = family.trace(start, &settings, &self.stepping);
        if is_last && matches!(end, Err(Error::StepBudget { .. })) {
            end = Err(self.exhausted());
        }
        let floquets: Vec<_> = nodes.iter().map(|node| family.floquet(&node.reading)).collect();
        let around =
            |event: &Event| [&event.before, &event.after].map(|reading| family.floquet(reading));
        let point = |(node, bifurcation): (&Node, _)| {
            let (cycle, direction) = (
                Arc::new(family.cycle(node)?),
                node.tangent.component_mul(&settings.scales_at(&node.x)),
            );
            Ok(OrbitPoint {
                parameter: node.parameter(),
                direction,
                cycle,
                bifurcation,
                lineage: lineage.clone(),
            })
        };
        let points = nodes.iter().zip(bifurcations(&floquets, &events, around)).map(point);
        let points = points
            .map_while(|point| point.map_err(|error: Error| end = end.clone().and(Err(error))).ok())
            .collect();
        survey.path(points, first, end)
    }
}
