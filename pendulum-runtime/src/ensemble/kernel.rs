//! The accelerations of a whole block: the only SIMD code that is compiled for each model.

use super::block::Block;
use crate::model::{Arguments, BlockArguments, Kernels, Rows, Size};
use crate::ode::dop853::tableau::END;
use crate::scalar::{Isa, Job, Lanes, Register, Row, dispatch_widest};
use crate::{Real, Scalar};

/// Up to this many coordinates, the kernel runs on two registers at a time. A longer one has
/// independent work enough, and would be slow to compile three times over.
const PACKED: usize = 6;
/// Up to this many it runs on four, since most of its time would go in waiting for a division.
const DOUBLY_PACKED: usize = 2;

/// Writes the accelerations of one stage.
pub fn accelerate<E: Kernels>(kernels: &E, block: &mut Block<E::Real>, stage: usize) {
    let Block { width, now, stage: trial, a, constants, parameters, stage_t: t, room, .. } = block;
    let (width, states) = (*width, if stage == 0 { now } else { trial });
    let is_long = kernels.size().get() > PACKED;
    if const { E::TAKES_BLOCKS } {
        let at = BlockArguments { width, is_packed: !is_long, constants, t, states };
        kernels.accelerate_block(at, room, &mut |i, row| a[i][stage % END] = *row);
    }
    let work = &mut Evaluation { kernels, width, t, states, constants, parameters, a, stage };
    // The constant keeps a long model's second kernel from being compiled at all.
    if const { !E::TAKES_BLOCKS }
        && (const { matches!(E::Size::FIXED, Some(n) if n > PACKED) }
            || is_long
            || !dispatch_widest(Branchless(work)))
    {
        dispatch_widest(AtAnyAngle(work));
    }
    if const { E::MAY_HAVE_LIMITS } && !kernels.description().barriers.is_empty() {
        dispatch_widest(Barriers(work));
    }
}

struct Evaluation<'a, E: Kernels> {
    kernels: &'a E,
    width: usize,
    t: &'a Row<E::Real>,
    states: &'a [[Row<E::Real>; 2]],
    constants: &'a [Row<E::Real>],
    parameters: &'a [Row<E::Real>],
    a: &'a mut [[Row<E::Real>; END]],
    stage: usize,
}

/// `t`, the state and the `$rows` in their `$room`, where `$value` reads one `$row`.
macro_rules! load {
    ($work:ident, $rows:ident in $room:ident, $row:ident => $value:expr) => {{
        let ($row, size) = ($work.t, $work.kernels.size());
        let (t, n) = ($value, size.get());
        let (mut y, mut values) = (Rows::<_, _, 2>::filled(size, t), $work.kernels.$room(t));
        for i in 0..n {
            let $row = &$work.states[..n][i][0];
            y[i] = $value;
            let $row = &$work.states[..n][i][1];
            y[n + i] = $value;
        }
        let count = values.as_ref().len();
        for i in 0..count {
            let $row = &$work.$rows[..count][i];
            values.as_mut()[i] = $value;
        }
        (t, y, values)
    }};
}

#[inline(always)]
fn is_finite<T: Scalar>(x: T) -> T::Mask {
    x.abs().less(x.splat(T::Real::INFINITY))
}

/// Without branches. Returns whether every result is finite, and so can be trusted.
struct Branchless<'a, 'b, E: Kernels>(&'a mut Evaluation<'b, E>);

impl<E: Kernels> Job for Branchless<'_, '_, E> {
    type Output = bool;

    #[inline(always)]
    fn run<I: Isa>(self, isa: I) -> bool {
        if const { matches!(E::Size::FIXED, Some(..=DOUBLY_PACKED)) } {
            self.in_packs::<I, 4>(isa)
        } else {
            self.in_packs::<I, 2>(isa)
        }
    }
}

impl<E: Kernels> Branchless<'_, '_, E> {
    #[inline(always)]
    fn in_packs<I: Isa, const K: usize>(self, isa: I) -> bool {
        let n = self.0.kernels.size().get();
        let work = Evaluation { a: &mut self.0.a[..n], ..*self.0 };
        let mut sum = Lanes::new(isa, E::Real::ZERO);
        for pack in 0..Register::<I>::count::<E::Real>(work.width).div_ceil(K) {
            let first = Register { isa, index: K * pack };
            let (t, y, constants) = load!(work, constants in filled_constants, row => Lanes::pack::<K>(row.get_all(first)));
            let a = work.kernels.accelerations(Arguments::new(constants.as_ref(), t, &y));
            let a = a.as_ref();
            for i in 0..n {
                for k in 0..K {
                    work.a[i][work.stage % END].set(first.after(k), a[i].registers[k]);
                    sum = sum + a[i].registers[k];
                }
            }
        }
        Lanes::<E::Real, I>::all(is_finite(sum))
    }
}

/// At any angle. It keeps what [`Branchless`] got right, so that no member depends on another.
struct AtAnyAngle<'a, 'b, E: Kernels>(&'a mut Evaluation<'b, E>);

impl<E: Kernels> Job for AtAnyAngle<'_, '_, E> {
    type Output = ();

    #[inline(always)]
    fn run<I: Isa>(self, isa: I) {
        let n = self.0.kernels.size().get();
        let work = Evaluation { a: &mut self.0.a[..n], ..*self.0 };
        for index in 0..Register::<I>::count::<E::Real>(work.width) {
            let at = Register { isa, index };
            let (t, y, constants) = load!(work, constants in filled_constants, row => row.get(at));
            let a = work.kernels.accelerations(Arguments::new(constants.as_ref(), t, &y));
            let a = a.as_ref();
            for i in 0..n {
                let row = &mut work.a[i][work.stage % END];
                let quick = row.get(at);
                let kept =
                    if n > PACKED { a[i] } else { Lanes::select(is_finite(quick), quick, a[i]) };
                row.set(at, kept);
            }
        }
    }
}

/// Gives a NaN, which fails the step, to each member that is past a `Barrier`.
struct Barriers<'a, 'b, E: Kernels>(&'a mut Evaluation<'b, E>);

impl<E: Kernels> Job for Barriers<'_, '_, E> {
    type Output = ();

    #[inline(always)]
    fn run<I: Isa>(self, isa: I) {
        let work = self.0;
        for index in 0..Register::<I>::count::<E::Real>(work.width) {
            let at = Register { isa, index };
            let (t, y, parameters) =
                load!(work, parameters in filled_parameters, row => row.get(at));
            let (zero, nan) = (t.constant_f32(0.0), t.constant_f32(f32::NAN));
            let row = &mut work.a[0][work.stage % END];
            for &margin in work.kernels.margins(Arguments::new(parameters.as_ref(), t, &y)).as_ref()
            {
                row.set(at, Lanes::select(zero.less(margin), row.get(at), nan));
            }
        }
    }
}
