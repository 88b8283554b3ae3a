//! Equations as a reader wants them: collected, ordered, and with long parts named.

use crate::graph::{
    Binary, Collector, Expr, Graph, Group, Node, NodeMap, Number, Op, Powers, Series, Symbol,
};

/// A sum. With no terms it is 0.
#[derive(Clone)]
pub struct Formula(pub Vec<Term>);

#[derive(Clone)]
pub struct Term {
    pub scale: Number,
    /// With their exponents, which may be negative.
    pub factors: Vec<(Factor, i64)>,
}

#[derive(Clone)]
pub enum Factor {
    Pi,
    Symbol(Symbol),
    Bracket(Formula),
    /// By its name in the model language.
    Call(&'static str, Vec<Formula>),
    Power(Formula, Formula),
    /// An index into [`Derivation::definitions`].
    Defined(usize),
}

/// The derivation, line by line.
pub struct Derivation {
    /// Each may use those before it.
    pub definitions: Vec<Formula>,
    pub kinetic: Formula,
    pub potential: Formula,
    pub lagrangian: Formula,
    /// One for each coordinate.
    pub equations: Vec<Equation>,
    /// Only in exports, and only if it exists and is short.
    #[cfg_attr(not(feature = "files"), allow(dead_code))]
    pub linearisation: Option<Linearisation>,
}

/// `M q̈ + C q̇ + K q = 0`, about the state in which every coordinate and rate is 0.
#[cfg_attr(not(feature = "files"), allow(dead_code))]
pub struct Linearisation {
    /// `M`, `C` and `K`, by rows.
    pub matrices: [Vec<Vec<Formula>>; 3],
    /// The forces there. The state is an equilibrium while they are 0, as they are by default.
    pub conditions: Vec<Formula>,
}

/// `left = applied`, where `left` is `d/dt momentum − slope`.
pub struct Equation {
    /// `∂L/∂q̇`.
    pub momentum: Formula,
    /// `∂L/∂q`. A spring whose coefficients move has its force in `applied` instead.
    pub slope: Formula,
    pub left: Formula,
    pub applied: Formula,
}

/// A factor with more parts than this gets a name.
const LARGEST_FACTOR: usize = 14;
const DEEPEST: usize = 32;

/// Every method returns `None` if the formulas grow too large to be of use.
pub struct Writer<'g> {
    graph: &'g Graph,
    collector: Collector<'g>,
    /// The nodes that masses are made of, which are written first in a product.
    masses: Vec<Node>,
    factors: NodeMap<Factor>,
    definitions: Vec<Formula>,
    depth: usize,
}

impl<'g> Writer<'g> {
    pub fn new(graph: &'g Graph, collector: Collector<'g>, masses: Vec<Node>) -> Self {
        let (factors, definitions) = (NodeMap::new(), Vec::new());
        Self { graph, collector, masses, factors, definitions, depth: 0 }
    }

    /// Each of `lines` has the four parts of an [`Equation`].
    pub fn derivation(
        &mut self,
        kinetic: Expr<'g>,
        potential: Expr<'g>,
        lines: &[[Expr<'g>; 4]],
    ) -> Option<Derivation> {
        let mut write = |expr| self.write(expr);
        let (lagrangian, kinetic, potential) =
            (kinetic - potential, write(kinetic)?, write(potential)?);
        let lagrangian = write(lagrangian)?;
        let mut equations = Vec::new();
        for &[momentum, slope, left, applied] in lines {
            equations.push(Equation {
                momentum: write(momentum)?,
                slope: write(slope)?,
                left: write(left)?,
                applied: write(applied)?,
            });
        }
        let (definitions, linearisation) = (self.definitions.clone(), None);
        Some(Derivation { definitions, kinetic, potential, lagrangian, equations, linearisation })
    }

    pub fn write(&mut self, expr: Expr<'g>) -> Option<Formula> {
        let series = self.collector.collect(expr)?;
        self.formula(&series)
    }

    /// Terms with accelerations come first, then those with rates, then the rest.
    fn formula(&mut self, series: &Series) -> Option<Formula> {
        let mut groups = series.groups(self.graph);
        groups.sort_by_cached_key(|group| {
            let states =
                group.moving.iter().filter_map(|&(node, power)| match self.graph.op(node) {
                    Op::Symbol(Symbol::Acceleration(i)) => Some((0, -power, i)),
                    Op::Symbol(Symbol::Rate(i)) => Some((1, -power, i)),
                    _ => None,
                });
            let mut key: Vec<_> = states.collect();
            key.sort_unstable();
            key.push((if group.moving.is_empty() && group.wave.is_none() { 3 } else { 2 }, 0, 0));
            key
        });
        let mut terms = Vec::new();
        for group in &groups {
            // Among other terms, a sum that was kept whole shows where it came from.
            let may_open_sum = group.moving.is_empty() || groups.len() == 1;
            terms.extend(self.term(group)?.without_needless_brackets(may_open_sum));
        }
        Some(Formula(terms))
    }

    fn term(&mut self, group: &Group) -> Option<Term> {
        let mut factors = Vec::new();
        if group.coefficients.len() > 1 {
            let terms = group.coefficients.iter().map(|(scale, powers)| {
                Some(Term { scale: *scale, factors: self.product(powers)? })
            });
            factors.push((Factor::Bracket(Formula(terms.collect::<Option<_>>()?)), 1));
        }
        factors.extend(self.product(&group.common)?);
        let is_state = |power: &&(Node, i64)| matches!(self.graph.op(power.0), Op::Symbol(symbol) if symbol != Symbol::Time);
        let (states, others): (Powers, Powers) = group.moving.iter().partition(is_state);
        factors.extend(self.product(&others)?);
        if let Some(wave) = &group.wave {
            let angle = self.inside(wave.angle(self.graph, |node| self.graph.expr(node)).node)?;
            factors.push((Factor::Call(if wave.sine { "sin" } else { "cos" }, vec![angle]), 1));
        }
        factors.extend(self.product(&states)?);
        Some(Term { scale: group.scale, factors })
    }

    fn product(&mut self, powers: &Powers) -> Option<Vec<(Factor, i64)>> {
        let mut powers = powers.clone();
        powers.sort_by_key(|&(node, _)| match self.graph.op(node) {
            Op::Pi => (0, None),
            Op::Symbol(symbol) => {
                (if self.masses.binary_search(&node).is_ok() { 1 } else { 2 }, Some(symbol))
            }
            _ => (3, None),
        });
        powers.into_iter().map(|(node, power)| Some((self.factor(node)?, power))).collect()
    }

    fn inside(&mut self, node: Node) -> Option<Formula> {
        (self.depth < DEEPEST).then_some(())?;
        self.depth += 1;
        let series = self.collector.open(self.graph.expr(node))?;
        let formula = self.formula(&series);
        self.depth -= 1;
        formula.map(Formula::positive_first)
    }

    fn factor(&mut self, node: Node) -> Option<Factor> {
        if let Some(known) = self.factors.get(node) {
            return Some(known.clone());
        }
        let definition = self.collector.definition(node);
        let mut factor = match self.graph.op(node) {
            _ if definition.is_some() => Factor::Bracket(self.formula(definition.as_ref()?)?),
            Op::Pi => Factor::Pi,
            Op::Symbol(symbol) => Factor::Symbol(symbol),
            Op::Call(function, x) => Factor::Call(function.name(), vec![self.inside(x)?]),
            Op::Binary(Binary::Pow, a, b) => Factor::Power(self.inside(a)?, self.inside(b)?),
            Op::Binary(binary @ (Binary::Mul | Binary::Div), a, b) => {
                let power = if binary == Binary::Mul { 1 } else { -1 };
                let factors = vec![
                    (Factor::Bracket(self.inside(a)?), 1),
                    (Factor::Bracket(self.inside(b)?), power),
                ];
                Factor::Bracket(Formula(vec![Term { scale: Number::ONE, factors }]))
            }
            Op::Number(_) | Op::Neg(_) | Op::Binary(Binary::Add | Binary::Sub, ..) => {
                Factor::Bracket(self.inside(node)?)
            }
            Op::Binary(binary, a, b) => {
                Factor::Call(binary.name(), vec![self.inside(a)?, self.inside(b)?])
            }
        };
        if definition.is_some() || factor.size() > LARGEST_FACTOR {
            self.definitions.push(match factor {
                Factor::Bracket(formula) => formula,
                other => Formula(vec![Term { scale: Number::ONE, factors: vec![(other, 1)] }]),
            });
            factor = Factor::Defined(self.definitions.len() - 1);
        }
        self.factors.insert(node, factor.clone());
        Some(factor)
    }
}

impl Formula {
    /// `θ2 − θ1` for `−θ1 + θ2`.
    pub fn positive_first(mut self) -> Self {
        if let Some(first) = self.0.iter().position(|term| !term.scale.is_negative()) {
            self.0[..=first].rotate_right(1);
        }
        self
    }

    /// The number of its factors, with those inside them.
    pub fn size(&self) -> usize {
        self.0.iter().flat_map(|term| &term.factors).map(|factor| factor.0.size()).sum()
    }
}

impl Term {
    /// Appends factors. A name that it holds already is raised instead.
    pub fn multiply(&mut self, factors: Vec<(Factor, i64)>) {
        for (factor, power) in factors {
            let is_same = |earlier: &&mut (Factor, i64)| match (&earlier.0, &factor) {
                (Factor::Symbol(a), Factor::Symbol(b)) => a == b,
                (Factor::Defined(a), Factor::Defined(b)) => a == b,
                _ => false,
            };
            match self.factors.iter_mut().find(is_same) {
                Some(earlier) if earlier.1.signum() == power.signum() => earlier.1 += power,
                _ => self.factors.push((factor, power)),
            }
        }
    }

    /// Opens a bracket that stands alone, or that holds at most one term.
    fn without_needless_brackets(self, may_open_sum: bool) -> Vec<Self> {
        let stands_alone =
            may_open_sum && self.factors.len() == 1 && self.scale.abs() == Number::ONE;
        for (place, factor) in self.factors.iter().enumerate() {
            if let (Factor::Bracket(Formula(inner)), 1) = factor
                && (stands_alone || inner.len() <= 1)
            {
                let opened = |inner: &Self| {
                    let before = self.factors[..place].to_vec();
                    let mut term = Self { scale: self.scale * inner.scale, factors: before };
                    term.multiply([&inner.factors, &self.factors[place + 1..]].concat());
                    term
                };
                return inner.iter().map(opened).collect();
            }
        }
        vec![self]
    }
}

impl Factor {
    fn size(&self) -> usize {
        let of = Formula::size;
        1 + match self {
            Self::Pi | Self::Symbol(_) | Self::Defined(_) => 0,
            Self::Bracket(formula) => of(formula),
            Self::Call(_, arguments) => arguments.iter().map(of).sum(),
            Self::Power(base, exponent) => of(base) + of(exponent),
        }
    }
}
