//! The members that one thread advances together, laid out for SIMD.

use core::any::Any;

use crate::model::{Description, Rows, Size};
use crate::ode::Turns;
use crate::ode::dop853::tableau::END;
use crate::scalar::{Isa, Lanes, Register, Row, WIDTH};
use crate::{Real, Scalar};

/// Each member has a clock of its own, so that a new one can take the place of one that is done.
pub struct Block<R> {
    /// The members beyond this many are idle.
    pub width: usize,
    /// The value and the rate of each coordinate.
    pub now: Vec<[Row<R>; 2]>,
    /// The coordinates that leave out their whole turns in `now` and `stage`, with each member's.
    turns: Vec<(usize, [Turns<R>; WIDTH])>,
    /// The state of the stage at hand. After a step, that before it.
    pub stage: Vec<[Row<R>; 2]>,
    /// The acceleration of each coordinate at each stage. Until a stage has it, its row and the next
    /// hold the coordinate's sine and cosine, which saves room in the cache.
    pub a: Vec<[Row<R>; END + 1]>,
    pub constants: Vec<Row<R>>,
    /// Empty unless the margins or the series need them.
    pub parameters: Vec<Row<R>>,
    /// Room for a kernel that works on whole rows.
    pub room: Vec<Row<R>>,
    /// Room for one register's series, whose type follows the processor.
    pub series_room: Option<Box<dyn Any>>,
    pub t: Row<R>,
    /// The start of the last trial, and its length with its sign.
    pub previous_t: Row<R>,
    pub h: Row<R>,
    /// The time of the stage at hand, which only a `timed` model needs.
    pub stage_t: Row<R>,
    pub timed: bool,
    /// For a fixed step the number taken, and else the two fields of a `StepController`. A series
    /// has only its scale.
    pub controller: [Row<R>; 2],
    /// 1 where the last trial was good, 0 where it is to be repeated, and −1 where it failed.
    pub verdict: Row<R>,
}

impl<R: Real> Block<R> {
    pub fn new(description: &Description, [constants, parameters]: [&[R]; 2]) -> Self {
        let (coordinates, zero) = (description.size(), Row::ZERO);
        Self {
            width: 0,
            now: vec![[zero; 2]; coordinates],
            turns: description.periodic.iter().map(|&i| (i, [Turns::default(); WIDTH])).collect(),
            stage: vec![[zero; 2]; coordinates],
            a: vec![[zero; END + 1]; coordinates],
            constants: constants.iter().map(|&constant| Row([constant; WIDTH])).collect(),
            parameters: parameters.iter().map(|&parameter| Row([parameter; WIDTH])).collect(),
            room: Vec::new(),
            series_room: None,
            t: zero,
            stage_t: zero,
            h: zero,
            previous_t: zero,
            timed: description.time_dependent,
            controller: [zero; 2],
            verdict: zero,
        }
    }

    /// For a new member, whose first trial is `h` and whose controller starts at `length`.
    pub fn set_clock(&mut self, lane: usize, t: R, h: R, length: R) {
        (self.t.0[lane], self.h.0[lane], self.verdict.0[lane]) = (t, h, R::ONE);
        (self.controller[0].0[lane], self.controller[1].0[lane]) = (length, R::ZERO);
    }

    pub fn set_state(&mut self, lane: usize, [q, v]: [&[R]; 2]) {
        for (rows, (&q, &v)) in self.now.iter_mut().zip(q.iter().zip(v)) {
            (rows[0].0[lane], rows[1].0[lane]) = (q, v);
        }
        self.turns.iter_mut().for_each(|(_, turns)| turns[lane] = Turns::default());
    }

    /// Takes the whole turns out of each large angle.
    #[inline(always)]
    pub fn take_turns<I: Isa>(&mut self, isa: I) {
        let large = Lanes::new(isa, Turns::<R>::large());
        for (i, turns) in &mut self.turns {
            let angles = &mut self.now[*i][0];
            // The usual case takes one branch for the whole row.
            let mut is_large = large.less(large);
            for index in 0..WIDTH / Lanes::<R, I>::COUNT {
                is_large |= large.less(angles.get(Register { isa, index }).abs());
            }
            if Lanes::<R, I>::any(is_large) {
                take_each(turns, &mut angles.0);
            }
        }
    }

    /// Adds a member's turns to its state `y`.
    #[inline]
    pub fn add_turns(&self, lane: usize, y: &mut [R]) {
        self.turns.iter().for_each(|(i, turns)| y[*i] = turns[lane].added_to(y[*i]));
    }
}

#[cold]
#[inline(never)]
fn take_each<R: Real>(turns: &mut [Turns<R>], angles: &mut [R]) {
    for (turns, angle) in turns.iter_mut().zip(angles) {
        turns.take(angle);
    }
}

/// One member's state, without its turns.
#[inline]
pub fn gather<R: Real, S: Size>(size: S, rows: &[[Row<R>; 2]], lane: usize) -> Rows<R, S, 2> {
    let (mut y, n) = (Rows::zeros(size), size.get());
    for (i, [q, v]) in rows[..n].iter().enumerate() {
        (y[i], y[n + i]) = (q.0[lane], v.0[lane]);
    }
    y
}
