//! Accelerations by factorising the mass matrix, leaves first, which keeps its zeros.
//!
//! This is the sparse `U D Uᵀ` factorisation of `cholesky::decompose` in Pinocchio. Here it is done
//! once, on expressions, so the generated code holds only the arithmetic of the nonzero entries.

use super::articulated::Solution;
use super::elimination::{System, pair};
use super::lagrange::ClosedForm;
use super::tree::Tree;
use crate::graph::{Derivative, Expr, Harmonic, Import, Number, Op, Series, Symbol};

/// The lower triangle of a symmetric matrix, row by row.
pub type Triangle<'g> = Vec<Vec<Expr<'g>>>;

pub fn solve<'g>(tree: &Tree<'g>, mass: &Triangle<'g>, forcing: Vec<Expr<'g>>) -> Solution<'g> {
    let diagonal: Vec<_> = mass.iter().enumerate().map(|(i, row)| row[i]).collect();
    let mut system = System::new(tree, diagonal.clone(), forcing);
    for (i, row) in mass.iter().enumerate() {
        (0..i).for_each(|j| system.set(i, j, row[j]));
    }
    let rounds: Vec<_> = (0..mass.len()).rev().map(|k| vec![k]).collect();
    let suffixes = tree.model.suffixes();
    let suffixes: Vec<_> = suffixes.iter().map(String::as_str).collect();
    let accelerations = system.solve(&rounds, "alpha", &suffixes);
    let pivots =
        system.diagonal.iter().zip(diagonal).map(|(&pivot, entry)| pivot / entry).collect();
    Solution { accelerations, pivots }
}

/// `M` and `f` from `M a − f`, for a model that has no closed form.
pub fn split<'g>(tree: &Tree<'g>, residuals: &[Expr<'g>]) -> (Triangle<'g>, Vec<Expr<'g>>) {
    let graph = tree.graph;
    let mut mass = vec![Vec::new(); residuals.len()];
    for j in 0..residuals.len() {
        let mut by_acceleration = Derivative::by(graph, Symbol::Acceleration(j));
        for i in j..residuals.len() {
            graph.step("mass_matrix");
            mass[i].push(by_acceleration.of(residuals[i]));
        }
    }
    let mut coasting = Import::new(graph, graph);
    let without_acceleration = |symbol| {
        if matches!(symbol, Symbol::Acceleration(_)) { graph.zero() } else { graph.symbol(symbol) }
    };
    let forcing = residuals.iter().map(|residual| {
        graph.step("forcing");
        -coasting.copy(residual.node, without_acceleration)
    });
    (mass, forcing.collect())
}

/// Turns a closed form into code.
pub struct ClosedFormImport<'t, 'g> {
    tree: &'t Tree<'g>,
    form: &'t ClosedForm,
    suffixes: Vec<String>,
    import: Import<'t, 'g>,
}

impl<'t, 'g> ClosedFormImport<'t, 'g> {
    pub fn new(tree: &'t Tree<'g>, form: &'t ClosedForm) -> Self {
        let import = Import::new(&form.graph, tree.graph);
        Self { tree, form, suffixes: tree.model.suffixes(), import }
    }

    pub fn mass(&mut self) -> Triangle<'g> {
        let mut triangle = vec![Vec::new(); self.form.mass.len()];
        for (i, row) in self.form.mass.iter().enumerate() {
            for (j, series) in row.iter().enumerate() {
                self.tree.graph.step("mass_matrix");
                let both = pair(&self.suffixes[j], &self.suffixes[i]);
                let (name, suffix) = if i == j {
                    ("inertia", self.suffixes[i].clone())
                } else {
                    ("coupling", both.clone())
                };
                triangle[i].push(self.series(series, name, &suffix).named("mass", &both));
            }
        }
        triangle
    }

    pub fn forcing(&mut self) -> Vec<Expr<'g>> {
        let (graph, form) = (self.tree.graph, self.form);
        let row = |i: usize| {
            graph.step("forcing");
            let loads = self.import.copy(form.loads[i], |symbol| graph.symbol(symbol));
            let suffix = self.suffixes[i].clone();
            (loads - self.series(&form.bias[i], "weight", &suffix)).named("forcing", &suffix)
        };
        (0..form.bias.len()).map(row).collect()
    }

    /// The coefficients of the terms that hold no rate get the `name`.
    fn series(&mut self, series: &Series, name: &'static str, suffix: &str) -> Expr<'g> {
        let (graph, mut sum) = (self.tree.graph, self.tree.graph.zero());
        for group in series.groups(&self.form.graph) {
            let wave = group.wave.as_ref().map_or(graph.integer(1), |wave| self.wave(wave));
            let mut atom = |node| self.import.copy(node, |symbol| graph.symbol(symbol));
            let coefficient = group.coefficient(graph, &mut atom);
            if group.moving.is_empty() {
                let is_negated = matches!(coefficient.op(), Op::Neg(_));
                (if is_negated { -coefficient } else { coefficient }).named(name, suffix);
            }
            sum += coefficient * wave * group.moving_factor(graph, &mut atom);
        }
        sum
    }

    fn wave(&mut self, wave: &Harmonic) -> Expr<'g> {
        let (tree, graph) = (self.tree, self.tree.graph);
        if let [(first, Number::ONE), (second, Number::Ratio(-1, 1))] = wave.phase[..]
            && let [Op::Symbol(Symbol::Position(i)), Op::Symbol(Symbol::Position(j))] =
                [first, second].map(|node| self.form.graph.op(node))
        {
            let ((cos, sin), suffix) =
                (tree.between(tree.q[i], tree.q[j]), pair(&self.suffixes[j], &self.suffixes[i]));
            return if wave.sine { -sin.named("sin", &suffix) } else { cos.named("cos", &suffix) };
        }
        let angle = wave.angle(graph, |node| self.import.copy(node, |symbol| graph.symbol(symbol)));
        if wave.sine { angle.sin() } else { angle.cos() }
    }
}
