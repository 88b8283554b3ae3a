//! A model that is read at run time and evaluated gives the very bits of its compiled twin.

use std::f64::consts::TAU;

use pendulum_codegen::ModelFile;
use pendulum_loaded::Evaluated;
use pendulum_runtime::__evaluate::{Action, EnsembleSetup, Instance, Plan, Runner, Steps};
use pendulum_runtime::ensemble::EnsembleMethod;
use pendulum_runtime::integrate::Method;
use pendulum_runtime::prelude::*;

use crate::{models, uneven_state};

struct Twins<M> {
    compiled: M,
    evaluated: Instance<Evaluated>,
}

fn flat<const N: usize>(state: &State<f64, N>) -> Vec<f64> {
    [state.q, state.v].concat()
}

impl<M> Twins<M> {
    fn new<const N: usize>(file: ModelFile, changes: &[(&str, f64)]) -> Self
    where
        M: Model<N, Real = f64> + Default,
    {
        let module = file.into_module();
        let (mut compiled, loaded) = (M::default(), Evaluated::load(&module));
        assert_eq!(compiled.parameters().as_ref(), loaded.parameters());
        let mut values = compiled.parameters();
        for &(name, value) in changes {
            values.as_mut()[loaded.description().parameter_index(name).unwrap()] = value;
        }
        compiled.set_parameters(values);
        let evaluated = Instance::new(loaded.kernels, compiled.parameters().as_ref());
        Self { compiled, evaluated }
    }

    fn same_run<K: Method<f64> + 'static, const N: usize>(&self, method: K)
    where
        M: Model<N, Real = f64>,
    {
        let (start, to) = (uneven_state::<N>(), 1.0);
        let run = self.compiled.simulate(start, 0.0, to).method(method);
        let run = run.event(|t, state| (9.0 * t).cos() - 0.5 * state.q[N - 1].sin()).run().unwrap();

        let mut plan = Plan::new(to);
        plan.watch(Direction::Either, Action::Record, |t, y| {
            (9.0 * t).cos() - 0.5 * y[N - 1].sin()
        });
        let own =
            Runner::new(&self.evaluated, method, (0.0, &flat(&start)), Steps::default(), plan)
                .run();

        assert!(own.ending.failure.is_none());
        assert_eq!(own.ending.statistics, run.statistics());
        assert_eq!(own.table(None, true).unwrap(), run.table_with_links(&self.compiled).unwrap());
        assert_eq!(own.at(0.4321).unwrap(), flat(&run.at(0.4321).unwrap()));
        let events: Vec<_> = own.events().map(|(t, _, _, y)| (t, y.to_vec())).collect();
        assert!(events.len() >= 2);
        assert_eq!(
            events,
            run.events().iter().map(|hit| (hit.t, flat(&hit.state))).collect::<Vec<_>>()
        );
    }

    fn same_ensemble<const N: usize>(&self, method: impl EnsembleMethod<f64>)
    where
        M: Model<N, Real = f64>,
    {
        let mut states = [uneven_state::<N>(), State::new([0.1; N], [0.0; N])];
        let mut slices = states.each_ref().map(flat);
        self.compiled.ensemble(&mut states).method(method).advance(0.0, 0.5).unwrap();
        let mut setup = EnsembleSetup::new(self.evaluated.clone());
        setup.set_method(method);
        setup.advance(&mut slices, [0.0, 0.5], (), None).unwrap();
        assert_eq!(slices, states.each_ref().map(flat));
    }

    /// Returns the number of bifurcations, or the error that both give.
    fn same_branch<const N: usize>(
        &self,
        (name, from, to): (&str, f64, f64),
    ) -> Result<usize, String>
    where
        M: Model<N, Real = f64>,
    {
        let own = self.evaluated.continuation((name, from, to), vec![0.0; N], None).run();
        let branch =
            self.compiled.continuation(name, from, to).run().map_err(|error| error.to_string());
        assert_eq!(own.as_ref().err().map(ToString::to_string).as_ref(), branch.as_ref().err());
        let (branch, own) = (branch?, own.unwrap());
        assert_eq!(
            (own.table(), own.eigenvalue_table()),
            (branch.table(), branch.eigenvalue_table())
        );
        Ok(own.seeds().len())
    }

    /// Searches from rest with every coordinate at `angle`. Returns the period, or the error that both give.
    fn same_orbit<const N: usize>(
        &self,
        (angle, period, settle): (f64, f64, usize),
    ) -> Result<f64, String>
    where
        M: Model<N, Real = f64>,
    {
        let guess = State::new([angle; N], [0.0; N]);
        let search = self.evaluated.periodic_orbit(&flat(&guess), period, None).settle(settle);
        let cycle = search.run().map_err(|error| error.to_string());
        let orbit = self
            .compiled
            .periodic_orbit(guess, period)
            .settle(settle)
            .run()
            .map_err(|error| error.to_string());
        assert_eq!(cycle.as_ref().err(), orbit.as_ref().err());
        let (cycle, orbit) = (cycle?, orbit?);
        assert_eq!((cycle.period(), cycle.state_flat()), (orbit.period(), flat(&orbit.state())));
        assert_eq!(cycle.multipliers(), orbit.multipliers());
        Ok(cycle.period())
    }
}

/// A model with no equilibrium or no cycle has the same error in their place.
macro_rules! twins {
    ($($file:ident: $model:ident $changes:expr, $range:expr => $branch:pat, $guess:expr => $orbit:pat,)*) => {$(
        #[test]
        fn $file() {
            let twins = Twins::<models::$model>::new(ModelFile::read(concat!("../models/", stringify!($file), ".pendulum")).unwrap(), &$changes);
            twins.same_run(Auto);
            let (branch, orbit) = (twins.same_branch($range), twins.same_orbit($guess));
            assert!(matches!((&branch, &orbit), ($branch, $orbit)), "{branch:?}, {orbit:?}");
        }
    )*};
}

twins! {
    bungee: Bungee [], ("a", 0.0, 0.1) => Err(_), (0.0, TAU / 7.0, 0) => Err(_),
    cart_double: CartDouble [("u", 0.0)], ("tau", 0.0, 0.1) => Ok(_), (3.0, 1.5, 0) => Err(_),
    coupled: Coupled [], ("k", 1.0, 4.0) => Err(_), (0.1, 2.0, 0) => Err(_),
    crane: Crane [], ("u", 0.0, 1.0) => Err(_), (0.1, 5.0, 0) => Err(_),
    dual_double: Pendulum [], ("g", 1.0, 9.0) => Ok(0), (0.1, 2.6, 0) => Ok(_),
    elastic: Elastic [("k", 100.0)], ("k", 20.0, 100.0) => Ok(0), (0.1, 2.1, 0) => Ok(_),
    fan: Fan [], ("g", 1.0, 9.0) => Ok(0), (0.1, 2.8, 0) => Ok(_),
    fly_line: FlyLine [], ("air", 0.0, 0.1) => Err(_), (0.1, 2.0, 0) => Err(_),
    kapitza: Kapitza [], ("omega", 100.0, 120.0) => Err(_), (0.0, TAU / 120.0, 0) => Ok(_),
    lobas: Lobas [("p", 41.0), ("k", 1.0)], ("p", 0.0, 60.0) => Ok(1), (0.4, 3.8, 30) => Ok(_),
    pipe: Pipe [("u", 9.237)], ("u", 0.0, 15.0) => Ok(4), (0.05, 2.389, 40) => Ok(_),
    reut: Reut [], ("p", 0.0, 3.0) => Ok(1..), (0.1, 12.0, 0) => Ok(_),
    rope: Rope [("amplitude", 0.005)], ("c", 0.01, 0.1) => Err(_), (0.0, TAU / 6.0, 0) => Ok(_),
    tree: Tree [], ("g", 1.0, 9.0) => Ok(0), (0.05, 3.2, 0) => Ok(_),
    ziegler: Ziegler [("p", 1.8), ("b", 0.1)], ("p", 0.0, 3.0) => Ok(1), (0.3, 11.0, 20) => Ok(_),
}

macro_rules! twins_of {
    ($changes:expr, $($text:tt)*) => {{
        pendulum! { $($text)* }
        Twins::<Pendulum>::new(ModelFile::parse("model", stringify!($($text)*)).unwrap(), &$changes)
    }};
}

#[test]
fn every_method_and_an_ensemble_agree() {
    let twins = twins_of!([], taylor: true; root: l1; children: [l2, l3]);
    twins.same_run(Taylor);
    twins.same_run(Dop853);
    twins.same_run(Radau);
    twins.same_run(Rk4::new(0.01));
    twins.same_run(GaussLegendre::new(0.01));
    twins.same_ensemble(Dop853);
    twins.same_ensemble(Taylor);
}

/// Its kernels have loops, and a very light bob sends the accelerations down their second route.
#[test]
fn a_long_chain_agrees_on_both_routes() {
    for mass in [1.0, 1e-4] {
        let twins = twins_of!([("m40", mass)], chain: [l[1..=40]]);
        twins.same_run(Dop853);
        twins.same_run(GaussLegendre::new(0.002));
        twins.same_run(Radau);
        twins.same_ensemble(Dop853);
    }
}

#[test]
fn a_fit_and_a_lyapunov_spectrum_agree() {
    let twins = twins_of!([("m2", 0.5)], root: l1; children: [l2]);
    let start = uneven_state::<2>();
    let table =
        twins.compiled.simulate(start, 0.0, 3.0).run().unwrap().sample(0.05).unwrap().table();
    let own =
        pendulum_runtime::fit::Fitter::<()>::new(&twins.evaluated, &["m2", "l1"]).record(&table);
    assert_eq!(
        own.run().unwrap().table(),
        twins.compiled.fit(&table, &["m2", "l1"]).run().unwrap().table()
    );
    let own = twins.evaluated.lyapunov(flat(&start), [0.0, 5.0]).run().unwrap();
    assert_eq!(
        own.exponents(),
        twins.compiled.lyapunov(start, 0.0, 5.0).run().unwrap().exponents()
    );
}
