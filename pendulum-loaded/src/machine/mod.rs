//! A register machine that runs one of the compiler's tapes.
//!
//! It does the very operations of the generated code, so the bits are the same. The registers are
//! the results, the values on the way, the numbers, the time, and then the four arrays of inputs.

mod assemble;
mod block;

use pendulum_codegen::__private::{Binary, Elementary, Function};
use pendulum_runtime::__evaluate::{Arguments, checkpoint};
use pendulum_runtime::Scalar;

pub struct Machine {
    instructions: Vec<Instruction>,
    /// The angle, the sine and the cosine of each [`Op::SinCos`].
    waves: Vec<[u32; 3]>,
    numbers: Vec<f64>,
    pub results: usize,
    /// The registers that are written, which include the results.
    written: usize,
    /// How many of the parameters, the coordinates, the rates and the accelerations it reads.
    inputs: [usize; 4],
}

/// The register `to` is none of the operands.
#[derive(Clone, Copy)]
struct Instruction {
    op: Op,
    to: u32,
    operands: [u32; 3],
}

#[derive(Clone, Copy, PartialEq)]
enum Op {
    Add,
    Sub,
    Mul,
    Div,
    Neg,
    Copy,
    /// `a b + c`, and the same with `−a`, with `−c`, and with both.
    MulAdd,
    NegMulAdd,
    MulSub,
    NegMulSub,
    /// Its operands are the first of the waves, and their number: 4 at most.
    SinCos,
    Binary(Binary),
    Call(Elementary),
}

/// Gives `$apply!` the operands and the formula of an operation, and does `$waves` for the sines.
macro_rules! execute {
    ($op:expr, $apply:ident, $waves:block) => {
        match $op {
            Op::Add => $apply!(a b => a + b),
            Op::Sub => $apply!(a b => a - b),
            Op::Mul => $apply!(a b => a * b),
            Op::Div => $apply!(a b => a / b),
            Op::Neg => $apply!(a => -a),
            Op::Copy => $apply!(a => a),
            Op::MulAdd => $apply!(a b c => a.mul_add(b, c)),
            Op::NegMulAdd => $apply!(a b c => (-a).mul_add(b, c)),
            Op::MulSub => $apply!(a b c => a.mul_add(b, -c)),
            Op::NegMulSub => $apply!(a b c => (-a).mul_add(b, -c)),
            Op::SinCos => $waves,
            Op::Binary(binary) => $apply!(a b => $crate::machine::binary(binary, a, b)),
            Op::Call(function) => $apply!(a => $crate::machine::call(function, a)),
        }
    };
}
use execute;

#[inline(always)]
fn binary<T: Scalar>(binary: Binary, a: T, b: T) -> T {
    a.outlined(
        #[inline(always)]
        || match binary {
            Binary::Add => a + b,
            Binary::Sub => a - b,
            Binary::Mul => a * b,
            Binary::Div => a / b,
            Binary::Pow => a.powf(b),
            Binary::Atan2 => a.atan2(b),
            Binary::Min => a.min(b),
            Binary::Max => a.max(b),
            Binary::Lesser => a.lesser(b),
            Binary::Greater => a.greater(b),
            Binary::TimesOrZero => a.times_or_zero(b),
        },
    )
}

#[inline(always)]
fn call<T: Scalar>(function: Elementary, x: T) -> T {
    x.outlined(
        #[inline(always)]
        || match function {
            Elementary::Sin => x.sin(),
            Elementary::Cos => x.cos(),
            Elementary::Tan => x.tan(),
            Elementary::Asin => x.asin(),
            Elementary::Acos => x.acos(),
            Elementary::Atan => x.atan(),
            Elementary::Sinh => x.sinh(),
            Elementary::Cosh => x.cosh(),
            Elementary::Tanh => x.tanh(),
            Elementary::Exp => x.exp(),
            Elementary::Ln => x.ln(),
            Elementary::Sqrt => x.sqrt(),
            Elementary::Abs => x.abs(),
            Elementary::Sign => x.sign(),
        },
    )
}

impl Machine {
    pub fn of(function: &Function) -> Self {
        assemble::assemble(function.program())
    }

    /// A Taylor recurrence finds its histories in `at.a`.
    pub fn run<T: Scalar>(&self, at: Arguments<'_, T>) -> Vec<T> {
        checkpoint();
        let count = self.written + self.numbers.len() + 1 + self.inputs.iter().sum::<usize>();
        let mut registers = Vec::with_capacity(count);
        at.t.outlined(
            #[inline(always)]
            || {
                registers.resize(self.written, at.t);
                for &number in &self.numbers {
                    registers.push(at.t.constant(number));
                }
                registers.push(at.t);
                for (input, count) in [at.p, at.q, at.v, at.a].into_iter().zip(self.inputs) {
                    registers.extend_from_slice(&input[..count]);
                }
                self.compute(&mut registers);
            },
        );
        registers.truncate(self.results);
        registers
    }

    #[inline(always)]
    fn compute<T: Scalar>(&self, registers: &mut [T]) {
        for &Instruction { op, to, operands } in &self.instructions {
            macro_rules! apply {
                ($($operand:ident)* => $formula:expr) => {{
                    let [$($operand,)* ..] = operands;
                    $(let $operand = registers[$operand as usize];)*
                    registers[to as usize] = $formula;
                }};
            }
            execute!(op, apply, {
                let waves = self.waves_of(operands);
                match waves.len() {
                    1 => sin_cos::<T, 1>(waves, registers),
                    2 => sin_cos::<T, 2>(waves, registers),
                    _ => sin_cos::<T, 4>(waves, registers),
                }
            });
        }
    }

    #[inline(always)]
    fn waves_of(&self, [first, count, _]: [u32; 3]) -> &[[u32; 3]] {
        &self.waves[first as usize..][..count as usize]
    }
}

/// Up to `K` at once, which is one SIMD register where the scalar has those.
#[inline(always)]
fn sin_cos<T: Scalar, const K: usize>(waves: &[[u32; 3]], registers: &mut [T]) {
    let mut angles = [registers[0]; K];
    for k in 0..K {
        angles[k] = registers[waves[k.min(waves.len() - 1)][0] as usize];
    }
    let (sines, cosines) = T::sin_cos_all(&angles);
    for k in 0..K.min(waves.len()) {
        registers[waves[k][1] as usize] = sines[k];
        registers[waves[k][2] as usize] = cosines[k];
    }
}
