//! The benchmark's models as C functions, which the harness calls just as it calls the peers.
//!
//! Only the exported names are `unsafe`. `peers/peer_pendulum.py` passes arrays of the sizes given here.

use pendulum_runtime::Prepared;
use pendulum_runtime::prelude::*;

/// The harness lists the masses, then the lengths, then gravity.
fn configured<M: Model<N, Real = f64> + Default, const N: usize>(values: &[f64]) -> M {
    let mut model = M::default();
    let mut parameters = model.parameters();
    for (name, value) in model.parameter_names().iter().zip(parameters.as_mut()) {
        match (&name[..1], name[1..].parse::<usize>()) {
            ("m", Ok(link)) => *value = values[link - 1],
            ("l", Ok(link)) => *value = values[N + link - 1],
            ("g", _) => *value = values[2 * N],
            _ => {}
        }
    }
    model.set_parameters(parameters);
    model
}

macro_rules! export {
    ($model:ident, fn $name:ident($($argument:ident: $type:ty),*) $(-> $result:ty)? $body:block) => {
        const _: () = {
            #[unsafe(export_name = concat!(stringify!($model), "_", stringify!($name)))]
            extern "C" fn $name($($argument: $type),*) $(-> $result)? $body
        };
    };
}

macro_rules! accelerations {
    ($($model:ident, $n:literal: { $($body:tt)* })*) => {$(
        mod $model {
            use super::*;

            pendulum! { $($body)* }
            type Hoisted = Prepared<<Pendulum as Model<$n>>::Equations, $n>;

            export!($model, fn configure(values: &[f64; 2 * $n + 1]) -> Box<Pendulum> {
                Box::new(configured(values))
            });
            export!($model, fn prepare(model: &Pendulum) -> Box<Hoisted> {
                Box::new(model.prepare())
            });
            export!($model, fn plain(state: &State<f64, $n>, _rates: *const f64, model: &Pendulum, out: &mut [f64; $n]) {
                *out = model.accelerations(0.0, state);
            });
            export!($model, fn prepared(state: &State<f64, $n>, _rates: *const f64, model: &Hoisted, out: &mut [f64; $n]) {
                *out = model.accelerations(0.0, state);
            });
        }
    )*};
}

accelerations! {
    chain2, 2: { chain: [l1, l2]; taylor: true }
    dual, 3: { root: l1; children: [l2, l3]; taylor: true }
    chain3, 3: { chain: [l[1..=3]] }
    chain5, 5: { chain: [l[1..=5]]; taylor: true }
    chain10, 10: { chain: [l[1..=10]] }
    chain20, 20: { chain: [l[1..=20]] }
    chain50, 50: { chain: [l[1..=50]] }
    chain100, 100: { chain: [l[1..=100]] }
    rope100, 100: {
        params: { c: 100, b: 1 };
        chain: [l[1..=100] { com: l[i] / 2, inertia: m[i] * l[i]^2 / 12, spring: c, damper: b }];
    }
}

macro_rules! jacobians {
    ($($model:ident, $n:literal;)*) => {$(
        export!($model, fn jacobians(state: &State<f64, $n>, _rates: *const f64, model: &$model::Pendulum, out: &mut [[[f64; $n]; $n]; 2]) {
            let [by_q, by_v] = out;
            model.jacobians_into(0.0, state, by_q, by_v);
        });
    )*};
}

jacobians! {
    chain2, 2;
    chain5, 5;
    chain20, 20;
}

macro_rules! trajectories {
    ($($model:ident, $n:literal;)*) => {$(
        trajectories!($model, $n, taylor, taylor_batch, Taylor);
        trajectories!($model, $n, dop853, dop853_batch, Dop853);
    )*};
    ($model:ident, $n:literal, $name:ident, $batch:ident, $method:ident) => {
        export!($model, fn $name(state: &mut [[f64; $n]; 2], duration: f64, tolerance: f64) -> usize {
            let simulation = $model::Pendulum::default().simulate(State::new(state[0], state[1]), 0.0, duration);
            let run = simulation.method($method).tolerance(tolerance).run().expect("the run succeeds");
            *state = [run.last().q, run.last().v];
            run.statistics().steps
        });
        export!($model, fn $batch(states: &mut [State<f64, $n>; 128], duration: f64, tolerance: f64) {
            let ensemble = $model::Pendulum::default().ensemble(states).method($method);
            ensemble.tolerance(tolerance).threads(1).advance(0.0, duration).expect("the run succeeds");
        });
    };
}

trajectories! {
    chain2, 2;
    dual, 3;
    chain5, 5;
}

export!(
    chain2,
    fn ensemble(states: &mut [State<f64, 2>; 65_536], step: f64, duration: f64, threads: usize) {
        let model = chain2::Pendulum::default();
        let ensemble = model.ensemble(states).method(Rk4::new(step)).threads(threads);
        let advance = || ensemble.advance(0.0, duration);
        #[cfg(feature = "avx2")]
        let advance = || pendulum_runtime::__private::with_registers_of(256, advance);
        advance().expect("the settings are valid");
    }
);

pendulum! {
    struct Ziegler;
    params: { p: 1 };
    gravity: 0;
    zero: up;
    chain: [l[1..=2] { length: 1, mass: 3 - i, spring: 1, damper: 0.01 }];
    follower: { on: l2, force: p };
}

pendulum! {
    struct Beck;
    const n = 40;
    params: { p: 1 };
    gravity: 0;
    zero: up;
    let h = 1 / n;
    root: l1 { length: h, mass: h, com: h / 2, inertia: h^3 / 12, spring: 2 * n };
    chain: [l[2..=n] { length: h, mass: h, com: h / 2, inertia: h^3 / 12, spring: n }];
    follower: { on: l[n], force: p };
}

/// The first critical load on the whole diagram up to the load `to`.
fn critical_load<const N: usize>(column: &impl Model<N, Real = f64>, to: f64) -> f64 {
    let diagram = column.continuation("p", 0.0, to).switch_branches().run().expect("it converges");
    diagram.branches()[0].bifurcations()[0].parameter
}

export!(
    ziegler,
    fn diagram() -> f64 {
        critical_load(&Ziegler::default(), 4.0)
    }
);
export!(
    beck40,
    fn diagram() -> f64 {
        critical_load(&Beck::default(), 25.0)
    }
);
