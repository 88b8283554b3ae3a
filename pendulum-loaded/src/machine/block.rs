//! Runs a machine on a whole block of an ensemble, so that one decoding serves all its members.

use pendulum_runtime::__evaluate::{
    BlockArguments, Isa, Job, Register, Row, checkpoint, dispatch_widest,
};
use pendulum_runtime::Scalar;

use super::{Instruction, Machine, Op, execute};

/// The registers that each turn of a loop takes, which hides its overhead.
const GROUP: usize = 4;

/// The groups of registers that cover the members.
#[inline(always)]
fn groups<I: Isa>(at: &BlockArguments<'_, f64>) -> usize {
    Register::<I>::count::<f64>(at.width).div_ceil(GROUP)
}

impl Machine {
    /// The rows of room that it needs.
    pub fn rows(&self) -> usize {
        self.written + self.numbers.len()
    }

    /// Writes what no run changes.
    pub fn prepare(&self, room: &mut [Row<f64>]) {
        room[self.written..]
            .iter_mut()
            .zip(&self.numbers)
            .for_each(|(row, &number)| row.0.fill(number));
    }

    /// Leaves the results in the first rows of `room`.
    pub fn run_block(&self, at: BlockArguments<'_, f64>, room: &mut [Row<f64>]) {
        checkpoint();
        dispatch_widest(BlockRun { machine: self, at, room });
    }
}

struct BlockRun<'a> {
    machine: &'a Machine,
    at: BlockArguments<'a, f64>,
    room: &'a mut [Row<f64>],
}

impl Machine {
    /// The row of a register beyond the room.
    #[inline(always)]
    fn input<'a>(&self, at: &BlockArguments<'a, f64>, register: usize) -> &'a Row<f64> {
        let (index, [constants, coordinates, ..]) = (register - self.rows(), self.inputs);
        match index.checked_sub(1 + constants) {
            None if index == 0 => at.t,
            None => &at.constants[index - 1],
            Some(i) if i < coordinates => &at.states[i][0],
            Some(i) => &at.states[i - coordinates][1],
        }
    }
}

impl Job for BlockRun<'_> {
    type Output = ();

    #[inline(always)]
    fn run<I: Isa>(self, isa: I) {
        let Self { machine, at, room } = self;
        let (groups, rows) = (groups::<I>(&at), machine.rows());
        for &Instruction { op, to, operands } in &machine.instructions {
            macro_rules! apply {
                ($($operand:ident)* => $formula:expr) => {{
                    let (to, [$($operand,)* ..]) = (to as usize, operands.map(|x| x as usize));
                    let (before, [target, after @ ..]) = room.split_at_mut(to) else { return };
                    $(let $operand = match $operand {
                        register if register < to => &before[register],
                        register if register < rows => &after[register - to - 1],
                        register => machine.input(&at, register),
                    };)*
                    for group in 0..groups {
                        for k in 0..GROUP {
                            let place = Register { isa, index: GROUP * group + k };
                            $(let $operand = $operand.get(place);)*
                            target.set(place, $formula);
                        }
                    }
                }};
            }
            execute!(op, apply, {
                for wave in machine.waves_of(operands) {
                    let [angle, sine, cosine] = wave.map(|x| x as usize);
                    let copy;
                    let angles = if angle < rows {
                        copy = room[angle];
                        &copy
                    } else {
                        machine.input(&at, angle)
                    };
                    let Ok([sines, cosines]) = room.get_disjoint_mut([sine, cosine]) else {
                        return;
                    };
                    angles.sin_cos(at.width, [sines, cosines]);
                }
            });
        }
    }
}
