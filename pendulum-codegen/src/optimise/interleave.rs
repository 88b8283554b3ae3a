//! Interleaves the two arrays in which the two ends of a sweep keep the same quantity.
//!
//! A step then stores its two values side by side. LLVM's SLP vectoriser starts from such stores, and
//! gives each end one lane of a register. Without them it pairs other values, and adds shuffles.

use crate::module::program::{Array, Index, Program, Results, Statement, Value};

/// Takes a program whose blocks each run once, and its pairs of arrays, each with the earlier first.
pub fn interleave(mut program: Program, twins: &[[usize; 2]]) -> Program {
    if twins.is_empty() {
        return program;
    }
    let mut lanes = vec![None; program.arrays.len()];
    for &[first, second] in twins {
        let lengths = [first, second].map(|array| program.arrays[array].length);
        // An array of one entry is kept in a register.
        if lengths[0].min(lengths[1]) > 1 {
            (lanes[first], lanes[second]) = (Some((first, 0)), Some((first, 1)));
            program.arrays[first].length = 2 * lengths[0].max(lengths[1]);
        }
    }
    let (mut kept, mut places) = (Vec::<Array>::new(), Vec::new());
    for (array, lane) in std::mem::take(&mut program.arrays).into_iter().zip(&lanes) {
        if let Some((first, 1)) = *lane {
            places.push(places[first]);
        } else {
            places.push(kept.len());
            kept.push(array);
        }
    }
    program.arrays = kept;

    let relocate = |array: &mut usize, index: &mut Index| {
        if let (Some((_, lane)), Index::Fixed(row)) = (lanes[*array], *index) {
            *index = Index::Fixed(2 * row + lane);
        }
        *array = places[*array];
    };
    for statement in &mut program.statements {
        match statement {
            Statement::Block(_, body) => body.iter_mut().for_each(|line| entries(line, &relocate)),
            Statement::SinCosArrays { angles, sines, cosines } => {
                [angles, sines, cosines].into_iter().for_each(|array| *array = places[*array]);
            }
            _ => {}
        }
    }
    if let Results::Array(array) = &mut program.result {
        *array = places[*array];
    }
    program
}

/// Visits each entry that a statement reads or writes.
fn entries(statement: &mut Statement, visitor: &impl Fn(&mut usize, &mut Index)) {
    if let Statement::Store(array, index, _) = statement {
        visitor(array, index);
    }
    if let Statement::Let(_, value) | Statement::Store(_, _, value) = statement {
        value.visit_mut(&mut |value| {
            if let Value::Entry(array, index) = value {
                visitor(array, index);
            }
        });
    }
}
