//! Plans how to swing a pole up on a cart by iLQR, on the exact Jacobians of a Runge–Kutta step.
//! The film shows the plan. An adaptive run then follows it with the planner's feedback gains.

use std::error::Error;
use std::f64::consts::PI;

use examples::check;
use pendulum_runtime::Plant;
use pendulum_runtime::integrate::Trajectory;
use pendulum_runtime::nalgebra::{Matrix4, RowVector4, Vector4};
use pendulum_runtime::plot::{Figure, Series};
use pendulum_runtime::prelude::*;

pendulum! {
    /// A uniform rod on a cart that the force `u` pushes.
    struct CartPole;
    params: { u: 0 };
    zero: up;
    cart: { mass: 1, force: u };
    root: pole { length: 1, mass: 0.3, com: 0.5, inertia: 0.3 / 12 };
}

type Discrete = Plant<<CartPole as Model<2>>::Equations, 2, 1>;

const START: State<f64, 2> = State::at_rest([0.0, PI]);
const STEPS: usize = 125;
/// In seconds.
const STEP: f64 = 0.02;
/// The cost is `½ Σ EFFORT u² + ½ MISS |x|²`, with the last state `x`.
const EFFORT: f64 = 0.01;
const MISS: f64 = 1e4;

struct Plan {
    states: Vec<State<f64, 2>>,
    forces: Vec<f64>,
    cost: f64,
}

/// How to change one force of a plan: by `change`, and by `gain` times the state's departure.
struct Correction {
    change: f64,
    gain: RowVector4<f64>,
}

fn main() -> Result<(), Box<dyn Error>> {
    let mut model = CartPole::default();
    let plant = model.plant(["u"])?;
    let (mut plan, mut iterations) = (roll_out(&plant, |_, _| 0.0), 0);
    while let Some(better) = improved(&plant, &plan) {
        (plan, iterations) = (better, iterations + 1);
    }
    let strongest = plan.forces.iter().fold(0.0_f64, |most, force| most.max(force.abs()));
    println!(
        "{iterations} iterations give a cost of {:.4}, with at most {strongest:.1} N",
        plan.cost
    );
    check("the plan's distance from upright", vector(&plan.states[STEPS]).norm(), 0.0, 1e-2)?;

    let (corrections, mut k) = (corrections(&plant, &plan), 0);
    let times: Vec<_> = (0..=STEPS).map(|k| k as f64 * STEP).collect();
    let motion =
        Trajectory::from_states(&model, &times, &plan.states)?.with_input("u", &plan.forces)?;
    let run = model
        .simulate(START, 0.0, times[STEPS])
        .control(&mut model, STEP, |model, _t, state| {
            model.u = plan.force(k, state, &corrections[k], 0.0);
            k = (k + 1).min(STEPS - 1);
        })
        .run()?;
    let apart = (vector(&run.last()) - vector(&motion.last())).norm();
    println!("the run ends {apart:.0e} from the plan");
    check("the run's distance from the plan", apart, 0.0, 1e-4)?;

    let held =
        times.windows(2).zip(&plan.forces).flat_map(|(ends, &u)| [(ends[0], u), (ends[1], u)]);
    let force = Figure::new().x_label("t (s)").y_label("force (N)").with(Series::line(held));
    Figure::grid(1, [motion.plot(), force])
        .title("A swing-up, planned by iLQR")
        .size(760, 620)
        .save(examples::output("swing_up.png")?)?;
    motion.animate(&model).save(examples::output("swing_up.gif")?)?;
    Ok(())
}

fn vector(state: &State<f64, 2>) -> Vector4<f64> {
    Vector4::new(state.q[0], state.q[1], state.v[0], state.v[1])
}

impl Plan {
    /// The force of step `k` at this state, with a `share` of the correction's change.
    fn force(&self, k: usize, state: &State<f64, 2>, correction: &Correction, share: f64) -> f64 {
        let departure = vector(state) - vector(&self.states[k]);
        self.forces[k] + share * correction.change + (correction.gain * departure).x
    }
}

fn roll_out(plant: &Discrete, force: impl Fn(usize, &State<f64, 2>) -> f64) -> Plan {
    let (mut states, mut forces) = (vec![START], Vec::new());
    for k in 0..STEPS {
        forces.push(force(k, &states[k]));
        states.push(plant.step(0.0, &states[k], [forces[k]], STEP));
    }
    let effort: f64 = forces.iter().map(|force| force * force).sum();
    let cost = 0.5 * (EFFORT * effort + MISS * vector(&states[STEPS]).norm_squared());
    Plan { states, forces, cost }
}

/// Riccati's recursion along the plan, for the slope and the curvature of the cost to go.
fn corrections(plant: &Discrete, plan: &Plan) -> Vec<Correction> {
    let mut slope = MISS * vector(&plan.states[STEPS]);
    let mut curvature = MISS * Matrix4::identity();
    let mut corrections = Vec::new();
    for k in (0..STEPS).rev() {
        let step = plant.step_jacobians(0.0, &plan.states[k], [plan.forces[k]], STEP);
        let a = Matrix4::from_fn(|i, j| step.by_state(i, j));
        let b = Vector4::from_fn(|i, _| step.by_input(i, 0));
        let by_force = EFFORT * plan.forces[k] + b.dot(&slope);
        let stiffness = EFFORT + b.dot(&(curvature * b));
        let gain = -b.tr_mul(&curvature) * a / stiffness;
        let closed = a + b * gain;
        slope = a.tr_mul(&slope) + gain.transpose() * by_force;
        curvature = closed.tr_mul(&curvature) * closed + gain.tr_mul(&gain) * EFFORT;
        corrections.push(Correction { change: -by_force / stiffness, gain });
    }
    corrections.reverse();
    corrections
}

/// The plan after the longest share of its corrections that lowers its cost, if any does.
fn improved(plant: &Discrete, plan: &Plan) -> Option<Plan> {
    /// A smaller gain is not worth another iteration.
    const LEAST_GAIN: f64 = 1e-8;
    let corrections = corrections(plant, plan);
    let with = |share| roll_out(plant, |k, state| plan.force(k, state, &corrections[k], share));
    let mut trials = (0..20).map(|halvings| with(0.5_f64.powi(halvings)));
    trials.find(|trial| trial.cost < (1.0 - LEAST_GAIN) * plan.cost)
}
