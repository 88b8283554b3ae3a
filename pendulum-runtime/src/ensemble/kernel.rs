//! The accelerations of a whole block: the only SIMD code that is compiled for each model.

use super::block::Block;
use crate::Scalar;
use crate::model::{Arguments, BlockArguments, CoordinateKind, Kernels, Rows, Size};
use crate::ode::dop853::tableau::END;
use crate::scalar::{
    Isa, Job, Lanes, PACK, Pack, Register, Row, SPARES_STACK, dispatch_widest, written_out,
};

/// Whether the kernel runs on packs of registers. A longer one has independent work enough, and would
/// be slow to compile three times over.
const fn has_packs<E: Kernels>() -> bool {
    !SPARES_STACK && matches!(E::Size::FIXED, Some(..=6))
}

/// The state of the stage at hand. A method would borrow the accelerations too.
macro_rules! states {
    ($work:ident) => {
        if $work.stage == 0 { $work.now } else { &*$work.trial }
    };
}

/// Writes the accelerations of one stage.
///
/// If the next lies a `share` of the step along this stage's slope, it may write that state too, and
/// returns whether it did. A small kernel does so while it waits for its divisions.
pub fn accelerate<E: Kernels>(
    kernels: &E,
    block: &mut Block<E::Real>,
    stage: usize,
    share: Option<E::Real>,
) -> bool {
    let Block { width, now, stage: trial, a, constants, parameters, stage_t: t, h, room, .. } =
        block;
    let has_barriers = !kernels.description().barriers.is_empty();
    let (width, mut has_advanced) = (*width, false);
    let work = &mut Evaluation { kernels, width, t, now, trial, constants, parameters, a, stage };
    // The constants keep a kernel that would never run from being compiled at all.
    if const { E::TAKES_BLOCKS } {
        let at = BlockArguments { width, constants, t, states: states!(work) };
        kernels.accelerate_block(at, room, &mut |i, row| work.a[i][stage % END] = *row);
    } else if const { has_packs::<E>() } && !work.needs_fallback() {
        work.find_sines();
        let advance = share.filter(|_| !has_barriers).map(|share| (share, &*h));
        dispatch_widest(InPacks { work, advance });
        has_advanced = advance.is_some();
    } else if const { !has_packs::<E>() || E::MARGIN.is_some() } {
        dispatch_widest(InRegisters(work));
    }
    if const { E::MAY_HAVE_LIMITS } && has_barriers {
        dispatch_widest(Barriers(work));
    }
    has_advanced
}

struct Evaluation<'a, E: Kernels> {
    kernels: &'a E,
    width: usize,
    t: &'a Row<E::Real>,
    now: &'a [[Row<E::Real>; 2]],
    trial: &'a mut [[Row<E::Real>; 2]],
    constants: &'a [Row<E::Real>],
    parameters: &'a [Row<E::Real>],
    a: &'a mut [[Row<E::Real>; END + 1]],
    stage: usize,
}

impl<E: Kernels> Evaluation<'_, E> {
    /// The same with lengths that the compiler knows.
    #[inline(always)]
    fn sized(&mut self) -> Evaluation<'_, E> {
        let n = self.kernels.size().get();
        Evaluation {
            now: &self.now[..n],
            trial: &mut self.trial[..n],
            a: &mut self.a[..n],
            ..*self
        }
    }

    /// Whether the kernel takes the sine of the coordinate itself. Later bends come only in sums.
    #[inline(always)]
    fn is_angle(&self, coordinate: usize) -> bool {
        use CoordinateKind::{Angle, Bend, Position};
        let so_far = &self.kernels.description().coordinate_kinds[..=coordinate];
        matches!(so_far, [.., Angle] | [Bend] | [Position, Bend])
    }

    /// The sines go first, row by row, since the kernel would leave no registers for them.
    #[inline(always)]
    fn find_sines(&mut self) {
        for i in 0..self.kernels.size().get() {
            if self.is_angle(i) {
                let (sines, cosines) = self.a[i][self.stage % END..].split_at_mut(1);
                states!(self)[i][0].sin_cos(self.width, [&mut sines[0], &mut cosines[0]]);
            }
        }
    }

    /// Whether any member has masses for which the usual route does not hold.
    #[inline(always)]
    fn needs_fallback(&self) -> bool {
        E::MARGIN.is_some_and(|margin| !self.constants[margin].is_positive(self.width))
    }
}

/// One register of `t`, of the state, and of the `$rows` in their `$room`.
macro_rules! load {
    ($work:ident, $rows:ident in $room:ident, $at:ident) => {{
        let size = $work.kernels.size();
        let (t, n) = ($work.t.get($at), size.get());
        let (mut y, mut values) = (Rows::<_, _, 2>::filled(size, t), $work.kernels.$room(t));
        let states = &states!($work)[..n];
        for i in 0..n {
            (y[i], y[n + i]) = (states[i][0].get($at), states[i][1].get($at));
        }
        let count = values.as_ref().len();
        $at.load(&$work.$rows[..count], values.as_mut());
        (t, y, values)
    }};
}

/// By the usual route, with the sines that are in the rows of the accelerations.
struct InPacks<'a, 'b, E: Kernels> {
    work: &'a mut Evaluation<'b, E>,
    /// The share of the step at which the next stage lies, and the steps.
    advance: Option<(E::Real, &'a Row<E::Real>)>,
}

impl<E: Kernels> Job for InPacks<'_, '_, E> {
    type Output = ();

    #[inline(always)]
    fn run<I: Isa>(self, isa: I) {
        let work = self.work.sized();
        let n = work.kernels.size().get();
        for pack in 0..Register::<I>::count::<E::Real>(work.width).div_ceil(PACK) {
            let first = Register { isa, index: PACK * pack };
            let t = Pack::new(work.t.get_pack(first));
            let mut y = Rows::<_, _, 2>::filled(work.kernels.size(), t);
            let mut constants = work.kernels.filled_constants(t);
            // Loops would keep the packs in memory.
            written_out!(i in ..n, {
                y[i].registers = states!(work)[i][0].get_pack(first);
                y[n + i].registers = states!(work)[i][1].get_pack(first);
                if work.is_angle(i) {
                    let rows = &work.a[i][work.stage % END..];
                    y[i].waves = Some([rows[0].get_pack(first), rows[1].get_pack(first)]);
                }
            }, 0 1 2 3 4 5);
            let count = constants.as_ref().len();
            written_out!(i in ..count, {
                constants.as_mut()[i].registers = work.constants[..count][i].get_pack(first);
            }, 0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30 31);
            let a = work.kernels.accelerations(Arguments::new(constants.as_ref(), t, &y));
            written_out!(i in ..n, {
                work.a[i][work.stage % END].set_pack(first, a.as_ref()[i].registers);
            }, 0 1 2 3 4 5);
            let Some((share, h)) = self.advance else { continue };
            let reach = t.splat(share) * Pack::new(h.get_pack(first));
            written_out!(i in ..n, {
                let [q, v] = &work.now[i];
                let q = reach.mul_add(y[n + i], Pack::new(q.get_pack(first)));
                let v = reach.mul_add(a.as_ref()[i], Pack::new(v.get_pack(first)));
                work.trial[i][0].set_pack(first, q.registers);
                work.trial[i][1].set_pack(first, v.registers);
            }, 0 1 2 3 4 5);
        }
    }
}

/// By each member's own route. The bits are those of [`InPacks`], so no member depends on another.
struct InRegisters<'a, 'b, E: Kernels>(&'a mut Evaluation<'b, E>);

impl<E: Kernels> Job for InRegisters<'_, '_, E> {
    type Output = ();

    #[inline(always)]
    fn run<I: Isa>(self, isa: I) {
        let work = self.0.sized();
        let n = work.kernels.size().get();
        for index in 0..Register::<I>::count::<E::Real>(work.width) {
            let at = Register { isa, index };
            let (t, y, constants) = load!(work, constants in filled_constants, at);
            let a = work.kernels.accelerations(Arguments::new(constants.as_ref(), t, &y));
            let a = a.as_ref();
            for i in 0..n {
                work.a[i][work.stage % END].set(at, a[i]);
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
            let (t, y, parameters) = load!(work, parameters in filled_parameters, at);
            let (zero, nan) = (t.constant_f32(0.0), t.constant_f32(f32::NAN));
            let row = &mut work.a[0][work.stage % END];
            for &margin in work.kernels.margins(Arguments::new(parameters.as_ref(), t, &y)).as_ref()
            {
                row.set(at, Lanes::select(zero.less(margin), row.get(at), nan));
            }
        }
    }
}
