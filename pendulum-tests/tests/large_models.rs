//! Models at the limit of 256 links, on a small stack.

use pendulum_runtime::prelude::*;

fn on_a_stack_of(bytes: usize, test: fn()) {
    std::thread::Builder::new().stack_size(bytes).spawn(test).unwrap().join().unwrap();
}

fn on_a_small_stack(test: fn()) {
    on_a_stack_of(2 << 20, test);
}

fn bent<const N: usize>() -> State<f64, N> {
    let spread = |offset: f64| std::array::from_fn(|i| 0.3 * (offset + 0.1 * i as f64).sin());
    State::new(spread(1.0), spread(2.0))
}

/// The Newton–Euler recursion is independent of both fast routes.
fn is_consistent<M: Model<N, Real = f64>, const N: usize>(model: &M) {
    let state = bent();
    model.check(0.3, &state).unwrap();
    let largest =
        |forces: [f64; N]| forces.iter().fold(0.0_f64, |most, force| most.max(force.abs()));
    let residual = largest(model.inverse_dynamics(0.3, &state, &model.accelerations(0.3, &state)));
    assert!(residual < 1e-11 * largest(model.forcing(0.3, &state)), "{residual:e}");
}

#[test]
fn a_chain_of_bobs_holds_at_the_extremes_of_its_masses() {
    pendulum! { chain: [l[1..=256]] }
    on_a_small_stack(|| {
        for (first, rest) in [(1.0, 1.0), (1.0, 1000.0), (1000.0, 1.0), (0.0, 1.0)] {
            let mut model = Pendulum::default();
            model.set_parameters(std::array::from_fn(
                |i| if i > 0 && i % 2 == 0 { rest } else { 1.0 },
            ));
            is_consistent(&Pendulum { m1: first, ..model });
        }
    });
}

#[test]
fn a_rope_runs_with_the_taylor_method() {
    pendulum! {
        taylor: true;
        pivot: { x: 0.1 * sin(t) };
        chain: [l[1..=256] { length: 1, mass: 1, com: 0.5, inertia: 1/12, spring: hard(1, 3), drag: 0.1 }];
    }
    on_a_small_stack(|| {
        let model = Pendulum::default();
        is_consistent(&model);
        let series = model.simulate(bent(), 0.0, 0.01).run().unwrap().last();
        let explicit = model.simulate(bent(), 0.0, 0.01).method(Dop853).run().unwrap().last();
        assert!((0..256).all(|i| (series.v[i] - explicit.v[i]).abs() < 1e-8));
    });
}

#[test]
fn a_rope_with_the_most_coordinates_stretches_under_its_weight() {
    pendulum! {
        cart: { mass: 3, spring: 1 };
        chain: [l[1..=128] { length: 1, mass: 1, com: 0.5, inertia: 1/12, extension: { spring: 1e4 } }];
    }
    on_a_small_stack(|| {
        let model = Pendulum::default();
        is_consistent(&model);
        let rest = model.equilibrium(State::default()).run().unwrap().state;
        let stretch = |link: usize| (128 - link) as f64 * model.g / 1e4;
        assert!((0..128).all(|i| (rest.q[2 + 2 * i] - stretch(i)).abs() < 1e-12), "{rest:?}");
    });
}

#[test]
fn a_wide_fan_with_a_potential_between_neighbours() {
    pendulum! {
        cart: { mass: 3 };
        root: top;
        children: [l[1..=255] { attach: i / 255 }];
        for i in 2..=255 { potential: sqrt(1 + (l[i].x - l[i - 1].x)^2 + (l[i].y - l[i - 1].y)^2) }
    }
    on_a_small_stack(|| is_consistent(&Pendulum::default()));
}

#[test]
fn matrices_take_no_more_of_the_stack_than_the_docs_say() {
    pendulum! { chain: [l[1..=256] { length: 1, mass: 1 }] }
    /// Room for the equations themselves.
    const WORK: usize = 400 << 10;
    const MATRIX: usize = 8 * 256 * 256;
    // A hanging chain's first rod carries 256 bobs, and is pulled aside by the 255 below it.
    const SLOPES: [f64; 2] = [-256.0 * 9.81, 255.0 * 9.81];

    on_a_stack_of(WORK, || {
        let matrix = || Box::<[_; 256]>::try_from(vec![[f64::NAN; 256]; 256]).unwrap();
        let (mut by_q, mut by_v) = (matrix(), matrix());
        Pendulum::default().jacobians_into(0.0, &State::default(), &mut by_q, &mut by_v);
        assert!((0..2).all(|j| (by_q[0][j] / SLOPES[j] - 1.0).abs() < 1e-11), "{:?}", by_q[0]);
        assert!(by_v.as_flattened().iter().all(|&slope| slope == 0.0));
    });
    on_a_stack_of(WORK + 4 * MATRIX, || {
        let jacobians = Pendulum::default().jacobians(0.0, &State::default());
        assert!((jacobians.by_q[0][0] / SLOPES[0] - 1.0).abs() < 1e-11);
    });
    on_a_stack_of(WORK + 2 * MATRIX, || {
        assert_eq!(Pendulum::default().mass_matrix(0.0, &State::default())[(0, 0)], 256.0);
    });
}
