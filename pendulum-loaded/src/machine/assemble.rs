//! From a tape to a machine: signs go into fused products, sines into batches, and a register is
//! used again once its value is dead, so that a block's rows stay in the cache.

use std::collections::BTreeMap;

use pendulum_codegen::__private::{Binary, Elementary, Input, Operation, Program, Tape};

use super::{Instruction, Machine, Op};

/// The sines that one SIMD register holds.
const BATCH: usize = 4;

/// An instruction on the tape's own values, each of which is written once.
enum Step {
    Plain(Op, usize, Vec<usize>),
    /// Each angle, with its sine and its cosine where those are needed.
    Waves(Vec<(usize, [Option<usize>; 2])>),
}

impl Step {
    fn reads(&self) -> Vec<usize> {
        match self {
            Self::Plain(_, _, operands) => operands.clone(),
            Self::Waves(waves) => waves.iter().map(|wave| wave.0).collect(),
        }
    }

    fn writes(&self) -> Vec<usize> {
        match self {
            Self::Plain(_, value, _) => vec![*value],
            Self::Waves(waves) => waves.iter().flat_map(|wave| wave.1).flatten().collect(),
        }
    }
}

pub fn assemble(program: &Program) -> Machine {
    let tape = Tape::new(program);
    let mut steps = steps(&tape);
    let mut is_needed = vec![false; tape.operations.len()];
    tape.results.iter().for_each(|&value| is_needed[value] = true);
    steps.reverse();
    steps.retain(|step| {
        let is_live = step.writes().iter().any(|&value| is_needed[value]);
        step.reads().into_iter().filter(|_| is_live).for_each(|value| is_needed[value] = true);
        is_live
    });
    steps.reverse();
    allocate(&tape, &steps)
}

fn steps(tape: &Tape) -> Vec<Step> {
    let unsigned = |value: usize| match tape.operations[value] {
        Operation::Neg(inner) => (inner, true),
        _ => (value, false),
    };
    let mut pairs = BTreeMap::<usize, [Option<usize>; 2]>::new();
    let (mut steps, mut waiting) = (Vec::new(), Vec::<(usize, [Option<usize>; 2])>::new());
    for (value, operation) in tape.operations.iter().enumerate() {
        if let &Operation::Call(function @ (Elementary::Sin | Elementary::Cos), angle) = operation {
            pairs.entry(angle).or_default()[usize::from(function == Elementary::Cos)]
                .get_or_insert(value);
        }
    }
    for (value, &operation) in tape.operations.iter().enumerate() {
        let (op, operands) = match operation {
            Operation::Number(_) | Operation::Time | Operation::Input(..) => continue,
            Operation::Neg(x) => (Op::Neg, vec![x]),
            Operation::Binary(Binary::Add, a, b) => (Op::Add, vec![a, b]),
            Operation::Binary(Binary::Sub, a, b) => (Op::Sub, vec![a, b]),
            Operation::Binary(Binary::Mul, a, b) => (Op::Mul, vec![a, b]),
            Operation::Binary(Binary::Div, a, b) => (Op::Div, vec![a, b]),
            Operation::Binary(binary, a, b) => (Op::Binary(binary), vec![a, b]),
            Operation::MulAdd(a, b, c) => {
                let [(a, minus_a), (b, minus_b), (c, minus_c)] = [a, b, c].map(unsigned);
                let ops = [[Op::MulAdd, Op::MulSub], [Op::NegMulAdd, Op::NegMulSub]];
                (ops[usize::from(minus_a != minus_b)][usize::from(minus_c)], vec![a, b, c])
            }
            Operation::Call(function, x) => (Op::Call(function), vec![x]),
        };
        let is_awaited =
            |operand: &usize| waiting.iter().any(|wave| wave.1.contains(&Some(*operand)));
        if operands.iter().any(is_awaited) {
            steps.push(Step::Waves(std::mem::take(&mut waiting)));
        }
        match pairs.get(&operands[0]).filter(|pair| pair.contains(&Some(value))) {
            // The first of a sine and a cosine stands for both.
            Some(pair) if pair.iter().flatten().min() == Some(&value) => {
                waiting.push((operands[0], *pair));
            }
            Some(_) => {}
            None => steps.push(Step::Plain(op, value, operands)),
        }
        if waiting.len() == BATCH {
            steps.push(Step::Waves(std::mem::take(&mut waiting)));
        }
    }
    steps.push(Step::Waves(waiting));
    steps
}

/// Hands out the registers that are written.
struct Allocator {
    /// Of each value on the tape that is computed.
    registers: Vec<Option<usize>>,
    free: Vec<usize>,
    count: usize,
}

impl Allocator {
    /// A value that nothing reads has a register of its own too.
    fn place(&mut self, value: Option<usize>) -> usize {
        if let Some(register) = value.and_then(|value| self.registers[value]) {
            return register;
        }
        let register = self.free.pop().unwrap_or(self.count);
        self.count = self.count.max(register + 1);
        value.into_iter().for_each(|value| self.registers[value] = Some(register));
        register
    }
}

fn allocate(tape: &Tape, steps: &[Step]) -> Machine {
    let (count, results) = (tape.operations.len(), tape.results.len());
    let mut allocator =
        Allocator { registers: vec![None; count], free: Vec::new(), count: results };
    let mut last_use = vec![0; count];
    for (index, step) in steps.iter().enumerate() {
        step.writes().into_iter().chain(step.reads()).for_each(|value| last_use[value] = index);
    }
    // A result is computed in its place, unless it is an input or stands there twice.
    let mut copies = Vec::new();
    for (register, &value) in tape.results.iter().enumerate() {
        last_use[value] = usize::MAX;
        if is_given(tape.operations[value]) || allocator.registers[value].is_some() {
            copies.push(Step::Plain(Op::Copy, register, vec![value]));
        } else {
            allocator.registers[value] = Some(register);
        }
    }
    let mut targets = Vec::new();
    for (index, step) in steps.iter().enumerate() {
        let values = match step {
            Step::Plain(_, value, _) => vec![Some(*value)],
            Step::Waves(waves) => waves.iter().flat_map(|wave| wave.1).collect(),
        };
        let places: Vec<_> = values.iter().map(|&value| allocator.place(value)).collect();
        allocator
            .free
            .extend(values.iter().zip(&places).filter(|pair| pair.0.is_none()).map(|pair| pair.1));
        for value in step.writes().into_iter().chain(step.reads()) {
            if last_use[value] == index {
                last_use[value] = usize::MAX;
                allocator.free.extend(allocator.registers[value]);
            }
        }
        targets.push(places);
    }
    targets.extend(copies.iter().map(Step::writes));
    encode(tape, &allocator, steps.iter().chain(&copies).zip(targets))
}

fn is_given(operation: Operation) -> bool {
    matches!(operation, Operation::Number(_) | Operation::Time | Operation::Input(..))
}

/// Which of a machine's four arrays an input is.
fn array_of(input: Input) -> usize {
    match input {
        Input::Parameters | Input::Constants => 0,
        Input::Positions => 1,
        Input::Rates => 2,
        Input::Accelerations | Input::Histories | Input::Direction => 3,
    }
}

fn encode<'a>(
    tape: &Tape,
    allocator: &Allocator,
    steps: impl Iterator<Item = (&'a Step, Vec<usize>)>,
) -> Machine {
    let (mut numbers, mut places, mut inputs) = (Vec::new(), BTreeMap::new(), [0; 4]);
    for &operation in &tape.operations {
        match operation {
            Operation::Number(number) => {
                places.entry(number.to_bits()).or_insert_with(|| {
                    numbers.push(number);
                    numbers.len() - 1
                });
            }
            Operation::Input(input, index) => {
                inputs[array_of(input)] = inputs[array_of(input)].max(index + 1);
            }
            _ => {}
        }
    }
    let (written, time) = (allocator.count, allocator.count + numbers.len());
    let narrow = |index: usize| u32::try_from(index).expect("a model's size is limited");
    let register = |value: usize| match tape.operations[value] {
        Operation::Number(number) => written + places[&number.to_bits()],
        Operation::Time => time,
        Operation::Input(input, index) => {
            time + 1 + inputs[..array_of(input)].iter().sum::<usize>() + index
        }
        _ => allocator.registers[value].expect("it is computed before it is read"),
    };
    let (mut instructions, mut waves) = (Vec::new(), Vec::new());
    for (step, targets) in steps {
        let (op, operands) = match step {
            Step::Plain(op, _, values) => {
                (*op, [0, 1, 2].map(|k| values.get(k).map_or(0, |&value| register(value))))
            }
            Step::Waves(batch) => {
                let each = batch.iter().zip(targets.chunks(2));
                waves.extend(
                    each.map(|(wave, pair)| [register(wave.0), pair[0], pair[1]].map(narrow)),
                );
                (Op::SinCos, [waves.len() - batch.len(), batch.len(), 0])
            }
        };
        instructions.push(Instruction {
            op,
            to: narrow(targets[0]),
            operands: operands.map(narrow),
        });
    }
    Machine { instructions, waves, numbers, results: tape.results.len(), written, inputs }
}
