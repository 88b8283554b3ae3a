//! Collects like terms.
//!
//! An expression is expanded into a Poisson series: a sum of terms `c · Π xᵢ^pᵢ · cos(Σ kⱼ θⱼ)`, or
//! with a sine. Products of sines and cosines become sums, so `sin θ1 sin θ2 + cos θ1 cos θ2`
//! collects to `cos(θ1 − θ2)` with no search for identities. Whatever is no polynomial stays whole,
//! as one of the atoms `xᵢ`.
//!
//! Compare `outofpois` in Maxima, which uses such series as a canonical form. This one is not
//! canonical: sealed sums and large products stay whole, and the work has a budget.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::rc::Rc;

use super::{Binary, Depends, Expr, Function, Graph, Node, NodeMap, Number, Op};

/// Atoms with their exponents, in ascending order.
pub type Powers = Vec<(Node, i64)>;

type Terms = Vec<(Number, Powers)>;

/// The sine or cosine of `Σ coefficient · atom`. The first coefficient is positive.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Harmonic {
    pub phase: Vec<(Node, Number)>,
    pub sine: bool,
}

impl Harmonic {
    pub fn angle<'g>(&self, graph: &'g Graph, mut atom: impl FnMut(Node) -> Expr<'g>) -> Expr<'g> {
        graph.sum(self.phase.iter().map(|&(node, k)| graph.number(k) * atom(node)))
    }
}

#[derive(Clone, Debug, Default)]
pub struct Series(BTreeMap<(Powers, Option<Harmonic>), Number>);

/// The terms of a series that differ only in their fixed factors:
/// `scale · (Σ coefficients) · common · moving · wave`.
pub struct Group {
    pub scale: Number,
    /// The first number is positive. A single coefficient is just 1.
    pub coefficients: Terms,
    pub common: Powers,
    pub moving: Powers,
    pub wave: Option<Harmonic>,
}

impl Series {
    fn term(coefficient: Number, powers: Powers) -> Self {
        let mut series = Self::default();
        series.add_term(coefficient, powers, None);
        series
    }

    /// The number of terms, where a long one counts as several.
    fn size(&self) -> usize {
        let atoms = |(powers, wave): &(Powers, Option<Harmonic>)| {
            powers.len() + wave.as_ref().map_or(0, |wave| wave.phase.len())
        };
        self.0.keys().map(|term| 1 + atoms(term) / LONG_TERM).sum()
    }

    fn add_term(&mut self, mut coefficient: Number, powers: Powers, mut wave: Option<Harmonic>) {
        if let Some(Harmonic { phase, sine }) = &mut wave {
            match phase.first() {
                None if *sine => return,
                None => wave = None,
                Some(first) if first.1.is_negative() => {
                    phase.iter_mut().for_each(|term| term.1 = -term.1);
                    coefficient = if *sine { -coefficient } else { coefficient };
                }
                Some(_) => {}
            }
        }
        match self.0.entry((powers, wave)) {
            Entry::Vacant(place) if coefficient != Number::ZERO => drop(place.insert(coefficient)),
            Entry::Vacant(_) => {}
            Entry::Occupied(place) if *place.get() == -coefficient => drop(place.remove()),
            Entry::Occupied(mut place) => *place.get_mut() = *place.get() + coefficient,
        }
    }

    fn add(&mut self, scale: Number, other: &Self) {
        for ((powers, wave), &coefficient) in &other.0 {
            self.add_term(scale * coefficient, powers.clone(), wave.clone());
        }
    }

    fn times(&self, other: &Self) -> Self {
        let mut product = Self::default();
        for ((left_powers, left), &a) in &self.0 {
            for ((right_powers, right), &b) in &other.0 {
                let powers = merge(left_powers, right_powers, 0, |a, b| a + b);
                let (Some(left), Some(right)) = (left, right) else {
                    product.add_term(a * b, powers, left.as_ref().or(right.as_ref()).cloned());
                    continue;
                };
                // 2 sin x sin y = cos(x − y) − cos(x + y), and its three sisters.
                let (half, sine) = (Number::HALF * a * b, left.sine != right.sine);
                let sum = merge(&left.phase, &right.phase, Number::ZERO, |a, b| a + b);
                let difference = merge(&left.phase, &right.phase, Number::ZERO, |a, b| a + -b);
                let of_sum = if left.sine && right.sine { -half } else { half };
                let of_difference = if !left.sine && right.sine { -half } else { half };
                product.add_term(of_sum, powers.clone(), Some(Harmonic { phase: sum, sine }));
                product.add_term(of_difference, powers, Some(Harmonic { phase: difference, sine }));
            }
        }
        product
    }

    pub fn groups(&self, graph: &Graph) -> Vec<Group> {
        let mut sorted: BTreeMap<_, Terms> = BTreeMap::new();
        for ((powers, wave), &coefficient) in &self.0 {
            let (fixed, moving): (Powers, Powers) =
                powers.iter().partition(|power| graph.depends(power.0).is_fixed());
            sorted.entry((moving, wave)).or_default().push((coefficient, fixed));
        }
        let group = |((moving, wave), terms): ((Powers, &Option<Harmonic>), Terms)| {
            let shared = |a: i64, b: i64| if a > 0 { a.min(b.max(0)) } else { a.max(b.min(0)) };
            let (first, powers) = &terms[0];
            let common =
                terms.iter().fold(powers.clone(), |all, term| merge(&all, &term.1, 0, shared));
            let alike = terms.iter().all(|term| term.0.abs() == first.abs());
            let sign = if first.is_negative() { -Number::ONE } else { Number::ONE };
            let scale = if alike { *first } else { sign };
            let reduced = |(number, powers): &(Number, Powers)| {
                let unit = if *number == scale { Number::ONE } else { -Number::ONE };
                (if alike { unit } else { sign * *number }, merge(powers, &common, 0, |a, b| a - b))
            };
            let coefficients = terms.iter().map(reduced).collect();
            Group { scale, coefficients, common, moving, wave: wave.clone() }
        };
        sorted.into_iter().map(group).collect()
    }

    /// The series as an expression of the graph that it came from.
    pub fn to_expr<'g>(&self, graph: &'g Graph) -> Expr<'g> {
        graph.sum(self.groups(graph).iter().map(|group| {
            let mut atom = |node| graph.expr(node);
            let wave = group.wave.as_ref().map_or(graph.integer(1), |wave| {
                let angle = wave.angle(graph, atom);
                if wave.sine { angle.sin() } else { angle.cos() }
            });
            group.coefficient(graph, &mut atom) * (wave * group.moving_factor(graph, &mut atom))
        }))
    }
}

impl Group {
    /// The factor that stays the same during a motion.
    pub fn coefficient<'g>(
        &self,
        graph: &'g Graph,
        atom: &mut impl FnMut(Node) -> Expr<'g>,
    ) -> Expr<'g> {
        let terms = self.coefficients.iter();
        let sum =
            graph.sum(terms.map(|(k, powers)| graph.number(*k) * product(graph, powers, atom)));
        graph.number(self.scale) * (sum * product(graph, &self.common, atom))
    }

    /// The factor that moves, apart from the wave.
    pub fn moving_factor<'g>(
        &self,
        graph: &'g Graph,
        atom: &mut impl FnMut(Node) -> Expr<'g>,
    ) -> Expr<'g> {
        product(graph, &self.moving, atom)
    }
}

fn product<'g>(
    graph: &'g Graph,
    powers: &Powers,
    atom: &mut impl FnMut(Node) -> Expr<'g>,
) -> Expr<'g> {
    powers.iter().fold(graph.integer(1), |product, &(node, power)| product * atom(node).powi(power))
}

fn unsigned(expr: Expr) -> Node {
    if let Op::Neg(x) = expr.op() { x } else { expr.node }
}

/// Combines two sorted lists entry by entry. A missing entry is `zero`, and zeros are dropped.
fn merge<T: Copy + PartialEq>(
    left: &[(Node, T)],
    right: &[(Node, T)],
    zero: T,
    combine: impl Fn(T, T) -> T,
) -> Vec<(Node, T)> {
    let (mut i, mut j, mut merged) = (0, 0, Vec::with_capacity(left.len() + right.len()));
    while i < left.len() || j < right.len() {
        let from_left = j == right.len() || (i < left.len() && left[i].0.0 <= right[j].0.0);
        let from_right = i == left.len() || (j < right.len() && right[j].0.0 <= left[i].0.0);
        let node = if from_left { left[i].0 } else { right[j].0 };
        let a = if from_left { left[i].1 } else { zero };
        let value = combine(a, if from_right { right[j].1 } else { zero });
        if value != zero {
            merged.push((node, value));
        }
        (i, j) = (i + usize::from(from_left), j + usize::from(from_right));
    }
    merged
}

/// Expands expressions into series, within a budget of work.
pub struct Collector<'g> {
    graph: &'g Graph,
    expansions: NodeMap<Rc<Series>>,
    sealed: NodeMap<()>,
    angles: NodeMap<()>,
    named: NodeMap<()>,
    /// How many more terms may be made.
    budget: usize,
}

/// A product of two sums with more pairs of terms than this stays whole.
const LARGEST_PRODUCT: usize = 400;
/// So many atoms in one term cost as much of the budget as one more term.
const LONG_TERM: usize = 32;
const LARGEST_EXPONENT: i64 = 64;
/// How many parts of nested sums are opened at once.
const LONGEST_SUM: usize = 64;

impl<'g> Collector<'g> {
    pub fn new(graph: &'g Graph, budget: usize) -> Self {
        let (sealed, angles) = (NodeMap::new(), NodeMap::new());
        Self { graph, expansions: NodeMap::new(), sealed, angles, named: NodeMap::new(), budget }
    }

    /// Keeps a sum whole, as an atom.
    pub fn seal(&mut self, expr: Expr<'g>) {
        self.sealed.insert(unsigned(expr), ());
    }

    /// Lets sines and cosines of `expr` combine, although it holds no coordinate.
    pub fn treat_as_angle(&mut self, expr: Expr<'g>) {
        for (node, _) in self.linear_parts(expr.node) {
            self.angles.insert(node, ());
        }
    }

    /// Keeps `expr` whole wherever it stands, since it is to have a name.
    pub fn keep_whole(&mut self, expr: Expr<'g>) {
        self.named.insert(unsigned(expr), ());
    }

    /// The series of `node` itself, if it is one that is kept whole everywhere else.
    pub fn definition(&mut self, node: Node) -> Option<Series> {
        self.named.take(node)?;
        self.sealed.take(node);
        let operands = self.graph.op(node).operands();
        let collected =
            operands.into_iter().flatten().all(|x| self.collect(self.graph.expr(x)).is_some());
        let series = collected.then(|| self.expand(node)).flatten();
        self.named.insert(node, ());
        series
    }

    /// Returns `None` once the budget is spent.
    pub fn collect(&mut self, expr: Expr<'g>) -> Option<Rc<Series>> {
        let graph = self.graph;
        for node in graph.cone(&[expr.node], |node| self.expansions.contains(node)) {
            let series =
                self.expand(node).unwrap_or_else(|| Series::term(Number::ONE, vec![(node, 1)]));
            self.budget = self.budget.checked_sub(series.size() + 1)?;
            self.expansions.insert(node, Rc::new(series));
        }
        Some(Rc::clone(&self.expansions[expr.node]))
    }

    /// Like [`collect`](Self::collect), but looks inside `expr` if it is a sealed sum.
    pub fn open(&mut self, expr: Expr<'g>) -> Option<Series> {
        let mut sum = Series::default();
        for (node, coefficient) in self.linear_parts(expr.node) {
            sum.add(coefficient, &*self.collect(self.graph.expr(node))?);
        }
        Some(sum)
    }

    /// The series of a node whose operands have theirs, or `None` for an atom.
    fn expand(&self, node: Node) -> Option<Series> {
        let of = |operand: Node| &*self.expansions[operand];
        let mut series = Series::default();
        match self.graph.op(node) {
            _ if self.named.contains(node) => return None,
            Op::Number(number) => series = Series::term(number, Vec::new()),
            Op::Neg(x) => series.add(-Number::ONE, of(x)),
            Op::Binary(binary @ (Binary::Add | Binary::Sub), a, b)
                if !self.sealed.contains(node) =>
            {
                series = of(a).clone();
                series.add(if binary == Binary::Add { Number::ONE } else { -Number::ONE }, of(b));
            }
            Op::Binary(Binary::Mul, a, b) => {
                let (left, right) = (of(a).0.len(), of(b).0.len());
                (left.min(right) <= 1 || left * right <= LARGEST_PRODUCT).then_some(())?;
                series = of(a).times(of(b));
            }
            Op::Binary(Binary::Div, a, b) => {
                let reciprocal = match of(b).0.first_key_value() {
                    Some(((powers, None), number)) if of(b).0.len() == 1 => {
                        Series::term(number.recip(), merge(&[], powers, 0, |_, power| -power))
                    }
                    _ => Series::term(Number::ONE, vec![(b, -1)]),
                };
                series = of(a).times(&reciprocal);
            }
            Op::Call(function @ (Function::Sin | Function::Cos), x) => {
                let phase = self.linear_parts(x);
                let is_angle = |node| {
                    self.graph.depends(node).on(Depends::POSITION) || self.angles.contains(node)
                };
                phase.iter().any(|part| is_angle(part.0)).then_some(())?;
                let wave = Harmonic { phase, sine: function == Function::Sin };
                series.add_term(Number::ONE, Vec::new(), Some(wave));
            }
            _ => return None,
        }
        let mut powers = series.0.keys().flat_map(|key| &key.0);
        powers.all(|power| power.1.abs() <= LARGEST_EXPONENT).then_some(series)
    }

    /// `root` as `Σ coefficient · part`, in ascending order of the parts.
    fn linear_parts(&self, root: Node) -> Vec<(Node, Number)> {
        let (mut parts, mut stack, mut opened) = (Vec::new(), vec![(root, Number::ONE)], 0);
        while let Some((node, scale)) = stack.pop() {
            opened += 1;
            let may_open = opened <= LONGEST_SUM && !self.named.contains(node);
            let op = if may_open { self.graph.op(node) } else { Op::Pi };
            let factor =
                if let Op::Binary(Binary::Mul, a, _) = op { self.graph.op(a) } else { Op::Pi };
            match (op, factor) {
                (Op::Neg(x), _) => stack.push((x, -scale)),
                (Op::Binary(Binary::Add, a, b), _) => stack.extend([(a, scale), (b, scale)]),
                (Op::Binary(Binary::Sub, a, b), _) => stack.extend([(a, scale), (b, -scale)]),
                (Op::Binary(_, _, b), Op::Number(number)) => stack.push((b, scale * number)),
                _ => parts = merge(&parts, &[(node, scale)], Number::ZERO, |a, b| a + b),
            }
        }
        parts
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::graph::Symbol;

    #[test]
    fn products_of_sines_and_cosines_collect_to_one_cosine() {
        let graph = Graph::new();
        let [a, b] = [0, 1].map(|index| graph.symbol(Symbol::Position(index)));
        let mut collector = Collector::new(&graph, 1000);
        let mut collected = |expr| collector.collect(expr).unwrap().to_expr(&graph);

        assert!(collected(b.sin() * a.sin() + a.cos() * b.cos()) == (a - b).cos());
        assert!(collected(a.sin().squared() + a.cos().squared()) == graph.integer(1));
        assert!(collected(b.sin() * a.cos() - b.cos() * a.sin()) == -(a - b).sin());
    }

    #[test]
    fn rational_constants_stay_exact() {
        let graph = Graph::new();
        let x = graph.symbol(Symbol::Position(0));
        let tenths = |k| graph.integer(k) / graph.integer(10) * x;
        let series = Collector::new(&graph, 1000).collect(tenths(1) + tenths(2) - tenths(3));
        assert!(series.unwrap().to_expr(&graph).is_zero());
    }
}
