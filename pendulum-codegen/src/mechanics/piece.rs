//! One smooth piece of a model that has switches, dry friction or stops.
//!
//! Each switch is locked to the side of its zero that a parameter names, and each contact is told by
//! parameters whether it slides. That leaves a smooth model, which holds beyond the next switch too,
//! so a step of high order can pass the switch and be cut back to it.
//!
//! This is discontinuity locking, after Park and Barton (1996), who lock each condition of a model
//! at run time. Here the locked model is derived and compiled like any other.

use super::loads::Action;
use crate::description::Switch;
use crate::graph::{Binary, Depends, Expr, Function, Graph, Node, NodeMap, Op, Symbol};
use crate::model::Model;

/// What the parameters of each contact say: 1 unless it is held, the sign of its sliding, and where
/// it is held. They follow the model's own parameters, and the sides of the switches follow them.
pub const CONTACT_PARAMETERS: [&str; 3] = ["free", "slip", "held_at"];

/// Its nodes are in the model's graph.
pub struct Piece {
    /// What stands for each expression that holds a switch.
    locked: NodeMap<Node>,
    /// Inner ones come first.
    pub switches: Vec<Found>,
}

pub struct Found {
    /// [`Switch::Timed`] is told from [`Switch::Moving`] only once the coordinates are known.
    pub kind: Switch,
    /// The function whose zeros are the switch, as written and as locked.
    pub written: Node,
    pub argument: Node,
}

/// One of the [`CONTACT_PARAMETERS`] of the contact with this index.
pub fn contact_parameter(model: &Model, contact: usize, which: usize) -> Symbol {
    Symbol::Parameter(model.parameters.len() + CONTACT_PARAMETERS.len() * contact + which)
}

impl Piece {
    /// `None` if the model is smooth everywhere.
    pub fn new(model: &Model, steps: &[Vec<Action>]) -> Option<Self> {
        let (actions, contacts) = (|| steps.iter().flatten(), model.contacts().count());
        let prescribed = model.joints().filter_map(|(_, joint)| joint.prescribed());
        let momenta = actions().flat_map(|action| action.momenta.iter().map(|entry| entry.1));
        let motions: Vec<_> = prescribed.chain(model.pivot).chain(momenta).collect();
        let forces = actions().flat_map(|action| {
            action.pushes.iter().map(|push| push.1).chain(action.potential).chain(action.kinetic)
        });
        let frictions = model.contacts().map(|joint| joint.contact.friction);
        let forces: Vec<_> = forces.chain(frictions).collect();

        let first_side = model.parameters.len() + CONTACT_PARAMETERS.len() * contacts;
        let (graph, sides) = (&model.graph, NodeMap::new());
        let mut locker = Locker { graph, first_side, sides, switches: Vec::new() };
        let mut locked = NodeMap::new();
        // The motions come last, so that their form holds for an expression that is both.
        let motion_forms = locker.lock(&motions, true);
        for (roots, forms) in [(&forces, locker.lock(&forces, false)), (&motions, motion_forms)] {
            roots.iter().zip(forms).for_each(|(&root, form)| locked.insert(root, form));
        }
        (contacts + locker.switches.len() > 0).then_some(Self { locked, switches: locker.switches })
    }

    pub fn locked(&self, node: Node) -> Node {
        self.locked.get(node).copied().unwrap_or(node)
    }
}

struct Locker<'g> {
    graph: &'g Graph,
    first_side: usize,
    /// The index of the switch of each argument as it was written.
    sides: NodeMap<usize>,
    switches: Vec<Found>,
}

/// An expression as it was written, and with its switches locked.
#[derive(Clone, Copy)]
struct Forms<'g> {
    written: Expr<'g>,
    locked: Expr<'g>,
    /// It is a number wherever its symbols are, so a factor of 0 makes it vanish.
    is_total: bool,
}

impl<'g> Locker<'g> {
    /// A kink in a prescribed motion is an impulse, so if they `are_motions` every switch is locked.
    /// Elsewhere one stays as written where the locked form could lose its value. It ends steps
    /// all the same.
    fn lock(&mut self, roots: &[Node], are_motions: bool) -> Vec<Node> {
        let (graph, mut forms) = (self.graph, NodeMap::<Forms>::new());
        for node in graph.cone(roots, |_| false) {
            let written = graph.expr(node);
            let operands = written.op().operands().map(|operand| operand.map(|x| forms[x]));
            let is_total = is_total(written) && operands.iter().flatten().all(|x| x.is_total);
            let locked = match (written.op(), operands) {
                _ if written.depends().is_fixed() => written,
                (Op::Neg(_), [Some(x), _]) => -x.locked,
                (Op::Call(function, _), [Some(x), _]) => {
                    self.call(function, x, &forms, are_motions)
                }
                (Op::Binary(binary, ..), [Some(a), Some(b)]) => {
                    self.binary(binary, [a, b], are_motions)
                }
                _ => written,
            };
            forms.insert(node, Forms { written, locked, is_total });
        }
        roots.iter().map(|&root| forms[root].locked.node).collect()
    }

    fn call(
        &mut self,
        function: Function,
        x: Forms<'g>,
        forms: &NodeMap<Forms<'g>>,
        is_motion: bool,
    ) -> Expr<'g> {
        use Function::{Abs, Acos, Asin, Cos, Sign, Sin, Sqrt};
        let (one, quarter_turn) = (self.graph.integer(1), self.graph.pi().halved());
        match (function, x.written.op()) {
            (Sign, _) => self.side(x.written, x.locked),
            (Abs, _) => self.magnitude(x.written, x.locked),
            (Sqrt, Op::Binary(Binary::Mul, a, b)) if a == b => {
                self.magnitude(forms[a].written, forms[a].locked)
            }
            // The two ways to write a triangle wave.
            (Asin, Op::Call(Sin, phase)) => {
                let Forms { written, locked, .. } = forms[phase];
                x.locked.binary(Binary::Atan2, self.magnitude(written.cos(), locked.cos()))
            }
            (Acos, Op::Call(Cos, phase)) => {
                let Forms { written, locked, .. } = forms[phase];
                let height = self.magnitude(written.sin(), locked.sin());
                quarter_turn - x.locked.binary(Binary::Atan2, height)
            }
            (Sqrt, _) => self.radicand(x, is_motion).call(Sqrt),
            (Asin | Acos, _) => {
                self.touch(one - x.written.squared());
                (if is_motion { x.locked } else { x.written }).call(function)
            }
            _ => x.locked.call(function),
        }
    }

    fn binary(&mut self, binary: Binary, [a, b]: [Forms<'g>; 2], is_motion: bool) -> Expr<'g> {
        let one = self.graph.integer(1);
        match binary {
            Binary::Min | Binary::Max if is_motion || a.is_total && b.is_total => {
                let side = self.side(a.written - b.written, a.locked - b.locked);
                let side = if binary == Binary::Max { side } else { -side };
                (one + side).halved() * a.locked + (one - side).halved() * b.locked
            }
            Binary::Min | Binary::Max => {
                self.side(a.written - b.written, a.written - b.written);
                a.written.binary(binary, b.written)
            }
            // Measured from the y axis, the cut lies a quarter turn beyond either end of the half plane.
            Binary::Atan2 if !a.written.depends().is_fixed() => {
                let side = self.side(a.written, a.locked);
                let half = side + one - side.squared();
                half * (self.graph.pi().halved() - b.locked.binary(binary, half * a.locked))
            }
            Binary::Pow if !a.written.depends().is_fixed() => {
                let is_root = b.written.constant().is_some() || is_magnitude(a.written);
                let base =
                    if is_motion && !is_root { a.locked } else { self.radicand(a, is_motion) };
                base.pow(b.locked)
            }
            _ => a.locked.binary(binary, b.locked),
        }
    }

    /// What stands under a root. Past a switch the locked form may be negative.
    fn radicand(&mut self, x: Forms<'g>, is_motion: bool) -> Expr<'g> {
        if !is_magnitude(x.written) {
            self.touch(x.written);
        }
        if is_motion && x.locked != x.written { x.locked.call(Function::Abs) } else { x.written }
    }

    fn magnitude(&mut self, written: Expr<'g>, locked: Expr<'g>) -> Expr<'g> {
        self.side(written, locked) * locked
    }

    /// The parameter that stands for the sign of this argument.
    fn side(&mut self, written: Expr<'g>, locked: Expr<'g>) -> Expr<'g> {
        if let Op::Neg(_) = written.op() {
            return -self.side(-written, -locked);
        }
        if written.depends().is_fixed() {
            return written.call(Function::Sign);
        }
        let index = self.sides.get(written.node).copied().unwrap_or_else(|| {
            let (written, argument) = (written.node, locked.node);
            self.sides.insert(written, self.switches.len());
            self.switches.push(Found { kind: Switch::Moving, written, argument });
            self.switches.len() - 1
        });
        self.graph.symbol(Symbol::Parameter(self.first_side + index))
    }

    fn touch(&mut self, argument: Expr<'g>) {
        let (kind, written) = (Switch::Touch, argument.node);
        if !self.switches.iter().any(|found| (found.kind, found.written) == (kind, written)) {
            self.switches.push(Found { kind, written, argument: written });
        }
    }
}

/// Whether it cannot be negative, and reaches 0 only at a switch of its own.
fn is_magnitude(x: Expr) -> bool {
    let is_floor = |node| x.graph.constant(node).is_some_and(|floor| floor >= 0.0);
    match x.op() {
        Op::Call(Function::Abs, _) => true,
        Op::Binary(Binary::Max, a, b) => is_floor(a) || is_floor(b),
        _ => false,
    }
}

/// Whether this operation gives a finite number for any finite operands of a sensible size.
fn is_total(x: Expr) -> bool {
    use Function::{Abs, Atan, Cos, Sign, Sin, Tanh};
    match x.op() {
        _ if x.depends() == Depends::NOTHING => true,
        Op::Call(function, _) => matches!(function, Abs | Atan | Cos | Sign | Sin | Tanh),
        Op::Binary(binary, ..) => !matches!(binary, Binary::Div | Binary::Pow),
        _ => true,
    }
}
