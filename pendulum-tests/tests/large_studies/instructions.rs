//! What is chosen at run time is right with every instruction set, SSE2 included.

use std::f64::consts::PI;

use pendulum_runtime::__private::{with_each_instruction_set, with_registers_of};
use pendulum_runtime::ensemble::EnsembleMethod;
use pendulum_runtime::prelude::*;

use crate::{assert_close, uneven_state};

pendulum! { taylor: true; params: { g: 9.8 }; root: l1; children: [l2, l3] }

const UPRIGHT: State<f64, 3> = State::new([PI; 3], [-0.1, 0.0, 0.1]);
/// After one second, by a Taylor method with 22 digits.
const FALLEN: [f64; 3] = [1.905_942_871_049, 4.336_652_970_986, 4.591_717_002_696];

#[test]
fn runs_follow_the_reference() {
    let model = Pendulum::default();
    with_each_instruction_set(|| {
        let run = || model.simulate(UPRIGHT, 0.0, 1.0).tolerance(1e-13);
        assert_close("Taylor", &run().run().unwrap().last().q, &FALLEN, 1e-11);
        assert_close("Dop853", &run().method(Dop853).run().unwrap().last().q, &FALLEN, 1e-11);
    });
}

/// More members than a register of any width holds, and no multiple of that.
fn ensemble_ends(bits: usize, method: impl EnsembleMethod<f64>) -> [State<f64, 3>; 19] {
    let (model, mut states) = (Pendulum::default(), [UPRIGHT; 19]);
    let ensemble = model.ensemble(&mut states).method(method).tolerance(1e-13).threads(1);
    with_registers_of(bits, || ensemble.advance(0.0, 1.0)).unwrap();
    states
}

#[test]
fn ensembles_follow_the_reference_and_avx512_changes_no_bit() {
    let ends = [128, 256, 512].map(|bits| {
        [
            ensemble_ends(bits, Dop853),
            ensemble_ends(bits, Taylor),
            ensemble_ends(bits, Rk4::new(1e-4)),
        ]
    });
    for state in ends.as_flattened().as_flattened() {
        assert_close("ensemble", &state.q, &FALLEN, 1e-11);
    }
    assert_eq!(ends[1], ends[2]);
}

/// Without fused multiply-adds a chaotic run rounds otherwise, which shows that the choice works.
#[cfg(target_arch = "x86_64")]
#[test]
fn the_two_instruction_sets_differ_in_their_last_bits() {
    let mut ends = Vec::new();
    with_each_instruction_set(|| {
        ends.push(Pendulum::default().simulate(uneven_state(), 0.0, 5.0).run().unwrap().last());
    });
    let has_both = is_x86_feature_detected!("avx2") && is_x86_feature_detected!("fma");
    assert_eq!(ends[0] != ends[1], has_both);
}
