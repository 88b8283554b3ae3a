//! Runs models on a Cortex-M4F, checks their results, and reports by semihosting.

#![no_std]
#![no_main]

use core::f32::consts::FRAC_PI_2;
use core::hint::black_box;

use cortex_m_semihosting::{debug, hprintln};
use pendulum_runtime::integrate::workspace_len;
use pendulum_runtime::prelude::*;

pendulum! { struct Simple; scalar: f32; gravity: 1; root: l1 }
pendulum! { struct Double; scalar: f32; root: l1; children: [l2] }
pendulum! { struct Rope; scalar: f32; chain: [l[1..=30] { length: 0.1, mass: 0.01 }] }

// Uses every function of the language, so that the link shows whether any of them needs `f64`.
pendulum! {
    struct Functions;
    scalar: f32;
    gravity: 0;
    let x = l1.angle;
    root: l1 {
        torque: asin(x) + acos(x) + atan(x) + atan2(1, x) + cosh(x) - sinh(x) - exp(-x)
            + tanh(x) * cosh(x) - sinh(x) + tan(x) * cos(x) - sin(x) + ln(x^x) - x * ln(x)
            + sqrt(x^2) - abs(x) + max(x, 0) - min(x, 1) * sign(x)
    }
}

#[cortex_m_rt::entry]
fn main() -> ! {
    // The textbook equations of the double pendulum give these accelerations.
    let (double, expected) = (black_box(Double::default()), [-8.690_479, 5.407_679]);
    let state = black_box(State::new([1.0, -0.5], [0.3, -0.7]));
    report("check", double.check(0.0, &state).is_ok());
    expect("accelerations", double.accelerations(0.0, &state), expected);
    expect("inverse dynamics", double.inverse_dynamics(0.0, &state, &expected), [0.0; 2]);

    // A hanging rope's first hinge carries its whole weight.
    let forces = black_box(Rope::default()).hinge_forces(0.0, &black_box(State::default()));
    expect("hinge forces", forces[0], [0.0, 0.3 * 9.81]);

    // θ̈ = −sin θ, whose slope is −cos θ.
    let simple = black_box(Simple::default());
    let jacobians = simple.jacobians(0.0, &black_box(State::at_rest([0.5])));
    expect("jacobians", jacobians.by_q[0], [-0.877_582_56]);

    // At rest θ̈ = −θ, so a step of 0.1 s turns the phase plane by 0.1 rad.
    let step = simple
        .plant([])
        .map(|plant| plant.step_jacobians(0.0, &black_box(State::default()), [], 0.1));
    let first_row = step.map_or([f32::NAN; 2], |step| [step.by_state(0, 0), step.by_state(0, 1)]);
    expect("a step's jacobians", first_row, [0.995_004_2, 0.099_833_42]);

    // Released at 1 rad, after 1 s, by Jacobi's elliptic functions.
    let stepper = || simple.stepper(State::at_rest([1.0]), 0.0);
    let workspace = [0.0; workspace_len(1)];
    for (method, end) in [
        ("Rk4", stepper().method(Rk4::new(0.01)).advance(&simple, 1.0)),
        ("Auto", stepper().workspace(workspace).advance(&simple, 1.0)),
        ("Radau", stepper().method(Radau).workspace(workspace).advance(&simple, 1.0)),
        (
            "GaussLegendre",
            stepper().method(GaussLegendre::new(0.05)).workspace(workspace).advance(&simple, 1.0),
        ),
    ] {
        let end = end.map_or([f32::NAN; 2], |state| [state.q[0], state.v[0]]);
        expect(method, end, [0.600_085_4, -0.754_963_7]);
    }

    // For 0 < x < 1 the inverse functions make two right angles, and all else cancels.
    let (functions, state) = (black_box(Functions::default()), black_box(State::at_rest([0.4])));
    expect("functions", functions.accelerations(0.0, &state), [2.0 * FRAC_PI_2]);
    expect("their slopes", functions.jacobians(0.0, &state).by_q[0], [0.0]);
    exit(debug::EXIT_SUCCESS)
}

/// The bound is twice the adaptive methods' tolerance in `f32`.
fn expect<const N: usize>(what: &str, found: [f32; N], expected: [f32; N]) {
    report(
        what,
        found.iter().zip(expected).all(|(found, expected)| (found - expected).abs() < 2e-5),
    );
}

fn report(what: &str, is_right: bool) {
    hprintln!("{}: {}", what, if is_right { "ok" } else { "WRONG" });
    if !is_right {
        exit(debug::EXIT_FAILURE);
    }
}

fn exit(status: debug::ExitStatus) -> ! {
    loop {
        debug::exit(status);
    }
}

#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    hprintln!("panicked");
    exit(debug::EXIT_FAILURE)
}
