use super::*;
use crate::numerics::{Linear, Matrix};
use crate::{Dual, Scalar};

type D = Dual<f64>;

/// A curve `f(x, p) = 0`, with one test.
struct Plane(fn(D, D) -> D, fn(f64, f64) -> f64);

impl Problem for Plane {
    fn evaluate(&mut self, x: &Vector) -> Result<Linear, Error> {
        let by = |dx, dp| self.0(Dual::new(x[0], dx), Dual::new(x[1], dp));
        let jacobian = Matrix::from_row_slice(1, 2, &[by(1.0, 0.0).slope, by(0.0, 1.0).slope]);
        Ok(Linear { residual: Vector::repeat(1, by(0.0, 0.0).value), jacobian })
    }

    fn read(&mut self, x: &Vector) -> Result<Reading, Error> {
        Ok(Reading { tests: vec![self.1(x[0], x[1])], ..Reading::default() })
    }
}

fn settings() -> Settings {
    Settings::new("p", vec![Scale::uniform(1.0); 2], vec![Limit::new(1, -2.0, 2.0)])
}

fn from(x: f64, p: f64, sign: f64) -> Start {
    Start::along_parameter(Vector::from_vec(vec![x, p]), sign)
}

#[track_caller]
fn assert_events(trace: &Trace, expected: &[(Test, f64)]) {
    let place = |event: &Event| (event.tests.clone(), trace.nodes[event.index].parameter());
    let found: Vec<_> = trace.events.iter().map(place).collect();
    let matches = |((tests, at), (test, p)): (&(Vec<Test>, f64), &(Test, f64))| {
        tests.contains(test) && (at - p).abs() < 1e-9
    };
    let all = found.len() == expected.len() && found.iter().zip(expected).all(matches);
    assert!(all, "{found:?}, then {:?}", trace.end);
}

#[test]
fn a_circle_has_two_folds_and_closes() {
    let mut circle = Plane(|x, p| x * x + p * p - x.constant(1.0), |_, _| 1.0);
    let trace = trace(&mut circle, &from(1.0, 0.0, 1.0), &settings());
    assert_events(&trace, &[(Test::Fold, 1.0), (Test::Fold, -1.0)]);
    assert!(matches!(trace.end, Ok(End::Closed)), "{:?}", trace.end);
}

#[test]
fn two_zeros_within_one_step_are_both_found() {
    let mut line = Plane(|x, p| x - p, |_, p| (p - 0.7) * (p - 0.701));
    let settings = Settings { first_step: 1.0, max_step: 1.0, ..settings() };
    let trace = trace(&mut line, &from(-2.0, -2.0, 1.0), &settings);
    assert_events(&trace, &[(Test::Own(0), 0.7), (Test::Own(0), 0.701)]);
    assert_eq!(trace.nodes.last().unwrap().parameter(), 2.0);
}

#[test]
fn switching_leads_from_a_parabola_onto_the_line_that_crosses_it() {
    let mut crossing = Plane(|x, p| (x - p * p) * (x + p - x.constant(0.75)), |_, _| 1.0);
    let parabola = trace(&mut crossing, &from(0.0, 0.0, 1.0), &settings());
    assert_events(&parabola, &[(Test::Branch, 0.5)]);
    let point = &parabola.nodes[parabola.events[0].index];
    let starts = branches_at(&mut crossing, point, 1, &settings()).unwrap();
    assert_eq!(starts.len(), 2);
    for start in starts {
        let end = trace(&mut crossing, &start, &settings()).nodes.pop().unwrap().x;
        assert!(end[1].abs() == 2.0 && (end[0] + end[1] - 0.75).abs() < 1e-12, "{end}");
    }
}

#[test]
fn the_tip_of_a_pitchfork_is_one_event() {
    let mut pitchfork = Plane(|x, p| x - p * x.sin_cos().0, |_, _| 1.0);
    let trace = trace(&mut pitchfork, &from(1.0, 1.0 / f64::sin(1.0), -1.0), &settings());
    assert_events(&trace, &[(Test::Branch, 1.0)]);
}

#[test]
fn a_slightly_broken_pitchfork_is_not_jumped() {
    let mut broken = Plane(|x, p| x * x * x - p * x - x.constant(1e-7), |_, _| 1.0);
    let trace = trace(&mut broken, &from(0.0, -1.0, 1.0), &settings());
    assert_events(&trace, &[]);
    assert!(trace.nodes.last().unwrap().x[0] > 1.4);
}
