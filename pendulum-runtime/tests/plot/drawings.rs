//! A drawing shows the model where it is.

use std::f64::consts::{FRAC_PI_2, PI};

use pendulum_runtime::plot::{Animation, Color, Marker, Series};
use pendulum_runtime::prelude::*;

use crate::models::{Crane, Pushed};
use crate::picture::{Picture, assert_dots, scratch};

#[test]
fn bobs_are_drawn_to_scale_on_the_axes() {
    // The cart is at x = 1, so the bobs are at (3, 0), (3, 1) and (3, −1).
    let state = State::at_rest([1.0, FRAC_PI_2, PI, 0.0]);
    let mark = Series::marks([(2.0, 1.0)], Marker::Circle).color(Color::PURPLE);
    let picture = Picture::of(&Crane::default().draw(0.0, &state).with(mark));
    let [arm, left, right, mark] =
        [Color::BLUE, Color::RED, Color::GREEN, Color::PURPLE].map(|color| picture.centre(color));
    let metre = arm[1] - left[1];
    assert!(metre > 100.0, "a metre is {metre} dots");
    assert_dots(right[1] - arm[1], metre);
    assert_dots(left[0] - mark[0], metre);
    assert_dots(left[1], mark[1]);
}

#[test]
fn an_arrow_points_along_its_force_and_no_force_has_none() {
    let picture =
        |push| Picture::of(&Pushed { push, ..Pushed::default() }.draw(0.0, &State::default()));
    for push in [-3.0, 3.0] {
        let picture = picture(push);
        let (bob, arrow) = (picture.centre(Color::BLUE), picture.centre(Color::RED));
        assert_dots(arrow[1], bob[1]);
        // The head is the only part that is more than a few dots off the shaft.
        let head = picture.find(Color::RED).into_iter().find(|dot| (dot[1] - bob[1]).abs() > 5.0);
        assert!(
            (head.unwrap()[0] - arrow[0]) * push > 0.0,
            "head at {head:?}, middle at {arrow:?}"
        );
    }
    assert!(picture(0.0).find(Color::RED).is_empty());
}

#[test]
fn odd_parameters_give_a_picture_and_nan_gives_an_error() {
    for (l1, m1) in [(0.0, 0.0), (1e-200, 1.0), (1e200, -1.0)] {
        let figure = Pushed { l1, m1, ..Pushed::default() }.draw(0.0, &State::default());
        assert_eq!(Picture::of(&figure.size(200, 200)).width, 400);
    }
    let error = Pushed::default().draw(0.0, &State::at_rest([f64::NAN])).to_svg().unwrap_err();
    assert!(error.to_string().contains("drawn model is NaN"), "{error}");
}

const STOP: Color = Color::rgb(150, 20, 60);
const FRICTION: Color = Color::rgb(140, 100, 40);

#[test]
fn a_peg_stands_where_the_link_would_touch_it_and_a_drum_is_on_the_hinge() {
    pendulum! { struct Hanging; root: l1 { friction: 1, stops: { max: pi / 2 } } }
    pendulum! { struct Standing; zero: up; root: l1 { friction: 1, stops: { max: pi / 2 } } }
    fn check<M: Model<1, Real = f64> + Default>(beyond: f64) {
        for angle in [0.0, FRAC_PI_2] {
            let picture = Picture::of(&M::default().draw(0.0, &State::at_rest([angle])));
            let (peg, [low, high]) = (picture.centre(STOP), picture.bounds(FRICTION));
            let offset = [0, 1].map(|axis| peg[axis] - low[axis].midpoint(high[axis]));
            let slope = beyond * offset[1] / offset[0];
            assert!(offset[0] > 20.0 && slope > 0.0 && slope < 0.3, "{offset:?}");
        }
    }
    // Dots are counted downward.
    check::<Hanging>(-1.0);
    check::<Standing>(1.0);
}

#[test]
fn buffers_stand_at_the_ends_of_a_carts_travel() {
    pendulum! { params: { end: 1 }; cart: { mass: 1, stops: { min: -1, max: end } }; root: l1 }
    let span = |end| {
        let model = Pendulum { end, ..Pendulum::default() };
        let figure = model.draw(0.0, &State::default());
        let mark = Series::marks([(0.0, -2.0)], Marker::Circle).color(Color::PURPLE);
        let picture = Picture::of(&figure.with(mark));
        let (bob, [left, right]) = (picture.centre(Color::BLUE), picture.bounds(STOP));
        ((right[0] - bob[0]) - (bob[0] - left[0])) / (picture.centre(Color::PURPLE)[1] - bob[1])
    };
    for end in [1.0, 2.0] {
        assert!((span(end) - (end - 1.0)).abs() < 0.02, "{}", span(end));
    }
}

#[test]
fn forces_can_be_left_out() {
    let drawn = |push| Pushed { push, ..Pushed::default() }.draw(0.0, &State::default());
    let bare = Picture::of(&drawn(3.0).without_forces());
    assert!(bare.find(Color::RED).is_empty());
    assert!(bare == Picture::of(&drawn(-3.0).without_forces()), "the arrow still takes room");

    let model = Pushed { push: 3.0, ..Pushed::default() };
    let run = model.simulate(State::default(), 0.0, 1.0).run().unwrap();
    let has_arrow = |film: Animation| {
        film.frames(2).save(scratch("film.html")).unwrap();
        std::fs::read_to_string(scratch("film.html")).unwrap().contains(&Color::RED.to_string())
    };
    assert!(has_arrow(run.animate(&model)) && !has_arrow(run.animate(&model).without_forces()));
}

#[test]
fn a_bob_is_drawn_where_its_extension_puts_it_between_its_stops() {
    pendulum! { root: l1 { extension: { spring: 1, stops: { min: -0.5, max: 1 } } } }
    let mark = |y, color| Series::marks([(0.5, y)], Marker::Circle).color(color);
    let figure = Pendulum::default().draw(0.0, &State::at_rest([0.0, 0.5]));
    let figure = figure.with(mark(-1.5, Color::PURPLE)).with(mark(-1.25, Color::GREEN));
    let picture = Picture::of(&figure);
    assert_dots(picture.centre(Color::BLUE)[1], picture.centre(Color::PURPLE)[1]);
    assert_dots(picture.centre(STOP)[1], picture.centre(Color::GREEN)[1]);
}
