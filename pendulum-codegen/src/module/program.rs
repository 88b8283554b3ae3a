//! Straight-line code with simple loops: what every back end prints.

use super::Cost;
use crate::graph::{Binary, Function};

/// A function from its inputs to one array of numbers.
#[derive(Default)]
pub struct Program {
    pub statements: Vec<Statement>,
    pub result: Results,
    /// The names of the temporaries. A back end must still keep them apart from each other, from
    /// the inputs and from its keywords.
    pub locals: Vec<String>,
    /// Working arrays. Each entry is written before it is read.
    pub arrays: Vec<Array>,
    /// The lists that loops look up by their counter.
    pub index_tables: Vec<Vec<usize>>,
    pub number_tables: Vec<Vec<f64>>,
    pub cost: Cost,
    pub notes: Box<Notes>,
}

/// What a reader needs beside the code.
#[derive(Default)]
pub struct Notes {
    /// Those of its algorithm, as plain text.
    pub equations: String,
    /// A line for each kind of quantity that it names.
    pub legend: Vec<String>,
    /// What each result is, if its expression does not say so.
    pub labels: Vec<String>,
}

pub enum Results {
    /// The program is unrolled: it has no blocks, no arrays, and only fixed indices.
    Values(Vec<Value>),
    /// The results are in this one of the arrays.
    Array(usize),
}

impl Default for Results {
    fn default() -> Self {
        Self::Values(Vec::new())
    }
}

pub struct Array {
    pub name: String,
    pub length: usize,
}

#[derive(Clone, PartialEq)]
pub enum Statement {
    /// Defines a local, which lasts to the end of the block.
    Let(usize, Value),
    /// Sets an entry of an array.
    Store(usize, Index, Value),
    /// Defines the locals for each angle's sine and cosine, where they are needed.
    SinCos(Vec<(Value, [Option<usize>; 2])>),
    /// Fills two arrays from a third.
    SinCosArrays { angles: usize, sines: usize, cosines: usize },
    /// Runs its `Let`s and `Store`s so many times, with a counter from 0. Blocks do not nest.
    Block(usize, Vec<Statement>),
}

#[derive(Clone, PartialEq)]
pub enum Value {
    Number(f64),
    /// The entry of a number table at the counter.
    Listed(usize),
    Time,
    Input(Input, Index),
    Local(usize),
    Entry(usize, Index),
    Neg(Box<Value>),
    Binary(Binary, Box<[Value; 2]>),
    /// `a · b + c`.
    MulAdd(Box<[Value; 3]>),
    Call(Function, Box<Value>),
}

/// The arrays that a program may be given.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Input {
    Parameters,
    /// The results of the `constants` program.
    Constants,
    Positions,
    Rates,
    Accelerations,
    /// For the Taylor recurrences.
    Histories,
    /// How fast each coordinate, rate or parameter moves along a tangent.
    Direction,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Index {
    Fixed(usize),
    /// `start + stride · counter`.
    Affine {
        start: usize,
        stride: isize,
    },
    /// The entry of an index table at the counter.
    Listed(usize),
}

impl Value {
    pub fn is_negated(&self) -> bool {
        matches!(self, Self::Neg(_))
    }

    /// Visits this value and all inside it, which are never deeply nested.
    pub fn visit(&self, visitor: &mut dyn FnMut(&Self)) {
        visitor(self);
        let parts = match self {
            Self::Neg(x) | Self::Call(_, x) => return x.visit(visitor),
            Self::Binary(_, parts) => &parts[..],
            Self::MulAdd(parts) => &parts[..],
            _ => return,
        };
        for part in parts {
            part.visit(visitor);
        }
    }

    pub fn visit_mut(&mut self, visitor: &mut dyn FnMut(&mut Self)) {
        visitor(self);
        let parts = match self {
            Self::Neg(x) | Self::Call(_, x) => return x.visit_mut(visitor),
            Self::Binary(_, parts) => &mut parts[..],
            Self::MulAdd(parts) => &mut parts[..],
            _ => return,
        };
        for part in parts {
            part.visit_mut(visitor);
        }
    }
}

impl Statement {
    pub fn visit(&self, visitor: &mut impl FnMut(&Value)) {
        match self {
            Self::Let(_, value) | Self::Store(_, _, value) => value.visit(visitor),
            Self::SinCos(angles) => angles.iter().for_each(|angle| angle.0.visit(visitor)),
            Self::SinCosArrays { .. } => {}
            Self::Block(_, body) => body.iter().for_each(|statement| statement.visit(visitor)),
        }
    }
}

impl Program {
    pub fn visit(&self, visitor: &mut impl FnMut(&Value)) {
        self.statements.iter().for_each(|statement| statement.visit(visitor));
        if let Results::Values(values) = &self.result {
            values.iter().for_each(|value| value.visit(visitor));
        }
    }

    /// The number of results.
    pub fn length(&self) -> usize {
        match &self.result {
            Results::Values(values) => values.len(),
            Results::Array(array) => self.arrays[*array].length,
        }
    }
}
