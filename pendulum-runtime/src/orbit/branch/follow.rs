//! Follows one branch, and goes on to the branches that split from it.

use std::sync::Arc;

use super::Kind;
use super::events::bifurcations;
use super::origin::{self, Fork, Hopf};
use super::solution::{Lineage, OrbitPoint};
use crate::Error;
use crate::continuation::arclength::{Event, Settings, Start, Trace};
use crate::continuation::{self, End, Range};
use crate::model::Description;
use crate::orbit::cycle::Cycle;
use crate::orbit::family::{OrbitFamily, Stepping};
use crate::settings::{Steps, require_count};

type Path = continuation::Path<OrbitPoint>;
type Survey = continuation::Survey<OrbitPoint>;

/// The most branches that a diagram follows.
const MOST_BRANCHES: usize = 256;
/// The steps of a diagram, all together.
const TOTAL_STEPS: f64 = 4000.0;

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
    pub total_steps: Option<usize>,
    /// Whether to follow only one of two mirror images.
    reflects: bool,
}

impl OrbitStudy {
    pub fn new(model: &'static Description, origin: Origin, range: Result<Range, Error>) -> Self {
        let tracer = OrbitTracer {
            stepping: Stepping::default(),
            doublings: 3,
            total_steps: None,
            reflects: true,
        };
        Self { description: model, origin, range, tracer }
    }

    pub fn run(mut self, switch_branches: bool) -> Survey {
        let mut survey = self.survey(switch_branches);
        if switch_branches {
            let images: Option<Vec<_>> = survey.paths.iter().map(images).collect();
            let Some(images) = images else {
                // A symmetry does not reach as far as the orbits do, so each half has to be followed.
                self.tracer.reflects = false;
                return self.survey(true);
            };
            let paths = survey.paths.into_iter().zip(images);
            survey.paths =
                paths.flat_map(|(path, images)| [path].into_iter().chain(images)).collect();
        }
        survey
    }

    fn survey(&self, switch_branches: bool) -> Survey {
        Survey::run(self.description, self.range.clone(), |survey| {
            let mut tracer =
                OrbitTracer { stepping: self.tracer.stepping.checked()?, ..self.tracer };
            require_count("the number of doublings", tracer.doublings, 0..=10, "10 at most")?;
            if !switch_branches {
                tracer.total_steps = Some(usize::MAX);
            }
            let path = match &self.origin {
                Origin::Orbit(cycle) => tracer.through(survey, cycle)?,
                Origin::Hopf(hopf) => {
                    let fork = origin::hopf(hopf, &survey.range, tracer.stepping.steps.tolerance)?;
                    tracer.fork(survey, fork, End::Equilibrium)?
                }
                Origin::Bifurcation(point) => tracer.leave(survey, OrbitPoint::clone(point))?,
            };
            survey.paths.push(path);
            if !switch_branches {
                return Ok(());
            }
            survey.switch_branches(MOST_BRANCHES, |survey, _, point| tracer.switch(survey, point))
        })
    }
}

/// The mirror images of a branch, by each symmetry that broke on the way to it, if they are orbits.
fn images(path: &Path) -> Option<Vec<Path>> {
    let mut all = vec![path.clone()];
    for mirror in path.solutions.iter().take(1).flat_map(|point| point.lineage.mirrors.iter().rev())
    {
        for k in 0..all.len() {
            let solutions = all[k].solutions.iter().map(|point| point.mirrored(mirror));
            all.push(Path { solutions: solutions.collect::<Option<_>>()?, ..*path });
        }
    }
    Some(all.split_off(1))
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
            Some((Kind::BranchPoint, _)) => {
                origin::crossing(point, range, &self.stepping, self.reflects)
            }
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
        self.add_halves(survey, &point)?;
        let mut halves = core::mem::take(&mut survey.paths).into_iter();
        let mut path = halves.next().expect("there is a half, or an error");
        if let Some(back) = halves.next() {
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
        if self.steps_left(survey) == 0 {
            return Err(self.exhausted(&survey.range, point.parameter));
        }
        match self.add_halves(survey, point) {
            Err(Error::OutOfRange { .. }) => Ok(()),
            outcome => outcome,
        }
    }

    /// Adds each way out of a bifurcation that lies in the range. It is an error if none does.
    fn add_halves(&self, survey: &mut Survey, point: &OrbitPoint) -> Result<(), Error> {
        let (mut outside, before) = (Ok(()), survey.paths.len());
        for fork in self.forks(point, &survey.range)? {
            match self.fork(survey, fork, End::Parent) {
                Ok(path) => survey.paths.push(path),
                Err(error @ Error::OutOfRange { .. }) => outside = Err(error),
                Err(error) => outside = survey.note(Err(error.clone())).ok_or(error),
            }
            if survey.paths[before..].iter().any(Path::is_closed) {
                break;
            }
        }
        if survey.paths.len() > before { Ok(()) } else { outside }
    }

    /// The budget of a whole diagram. By default it allows for the length of the steps.
    fn total(&self, range: &Range) -> usize {
        let Steps { max_step, max_steps, .. } = self.stepping.steps;
        let shortening = max_step.map_or(1.0, |step| (range.length() / 50.0 / step).max(1.0));
        #[allow(clippy::cast_possible_truncation, clippy::cast_sign_loss, reason = "it saturates")]
        let usual = (TOTAL_STEPS * shortening) as usize;
        self.total_steps.unwrap_or(usual.max(max_steps.unwrap_or(0).saturating_mul(2)))
    }

    fn steps_left(&self, survey: &Survey) -> usize {
        let taken: usize = survey.paths.iter().map(|path| path.solutions.len()).sum();
        self.total(&survey.range).saturating_sub(taken)
    }

    fn exhausted(&self, range: &Range, reached: f64) -> Error {
        let (steps, variable) = (self.total(range), range.name);
        Error::StepBudget { steps, variable, reached, option: "total_steps" }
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
        let left = self.steps_left(survey);
        let is_last = left < settings.max_steps;
        settings.max_steps = settings.max_steps.min(left);
        let Trace { nodes, events, mut end } = family.trace(start, &settings, &self.stepping);
        if let (true, Err(Error::StepBudget { reached, .. })) = (is_last, &end) {
            end = Err(self.exhausted(&survey.range, *reached));
        }
        let floquets: Vec<_> = nodes.iter().map(|node| family.floquet(&node.reading)).collect();
        let around =
            |event: &Event| [&event.before, &event.after].map(|reading| family.floquet(reading));
        let mut points = Vec::new();
        for (k, bifurcation) in
            bifurcations(&floquets, &events, matches!(end, Ok(End::Closed)), around)
                .into_iter()
                .enumerate()
        {
            // At a branch point the tangent is anywhere between those of the two branches.
            let direction = &nodes[(k + 1).min(nodes.len() - 1)].x - &nodes[k.saturating_sub(1)].x;
            let (parameter, lineage) = (nodes[k].parameter(), lineage.clone());
            match family.cycle(&nodes[k]).map(Arc::new) {
                Ok(cycle) => {
                    points.push(OrbitPoint { parameter, direction, cycle, bifurcation, lineage });
                }
                Err(error) => {
                    end = end.and(Err(error));
                    break;
                }
            }
        }
        survey.path(points, first, end)
    }
}
