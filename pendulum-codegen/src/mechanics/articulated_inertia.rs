//! What a link and all beyond it need for a given acceleration, in the link's own axes.

use super::vector::Vector;
use crate::graph::{Expr, Graph};

/// The force `A a + b`, with `A` symmetric.
#[derive(Clone, Copy)]
pub struct Response<'g> {
    pub xx: Expr<'g>,
    pub xy: Expr<'g>,
    pub yy: Expr<'g>,
    pub bias: Vector<'g>,
}

/// What the children need from a link: the force `A a + u θ̈ + b`, and the moment `u·a + D θ̈ + β`.
/// For a bob and for the support, `a` is taken where the children are, and only `force` is used.
#[derive(Clone, Copy)]
pub struct ArticulatedInertia<'g> {
    pub force: Response<'g>,
    pub coupling: Vector<'g>,
    pub inertia: Expr<'g>,
    pub moment: Expr<'g>,
    pub mass: Expr<'g>,
    /// `inertia` if no child could give way.
    pub locked_inertia: Expr<'g>,
}

/// An unknown is `−(gain·a + offset)`.
///
/// For a free extension it is the acceleration along the link of the body's origin, and `a` is the
/// angular acceleration and the origin's across the link. A bob's has no gain.
#[derive(Clone, Copy)]
pub struct Rule<'g> {
    pub gain: Vector<'g>,
    pub offset: Expr<'g>,
    pub pivot: Expr<'g>,
}

impl<'g> Response<'g> {
    pub fn named(self, suffix: &str) -> Self {
        self.xx.named("mass_along", suffix);
        self.xy.named("mass_mixed", suffix);
        self.yy.named("mass_across", suffix);
        self.bias.named(["bias_along", "bias_across"], suffix);
        self
    }

    /// The same in the parent's axes.
    pub fn turned(self, (cos, sin): (Expr<'g>, Expr<'g>)) -> Self {
        let Self { xx, xy, yy, bias } = self;
        let (cc, cs, ss) = (cos * cos, cos * sin, sin * sin);
        let mixed = (cs + cs) * xy;
        Self {
            xx: ss * yy - mixed + cc * xx,
            xy: (cc - ss) * xy + cs * (xx - yy),
            yy: cc * yy + mixed + ss * xx,
            bias: Vector::new(cos * bias.x - sin * bias.y, cos * bias.y + sin * bias.x),
        }
    }
}

impl<'g> ArticulatedInertia<'g> {
    pub fn none(graph: &'g Graph) -> Self {
        let (zero, coupling) = (graph.zero(), Vector::zero(graph));
        let force = Response { xx: zero, xy: zero, yy: zero, bias: coupling };
        Self { force, coupling, inertia: zero, moment: zero, mass: zero, locked_inertia: zero }
    }

    pub fn add(&mut self, child: Response<'g>, mass: Expr<'g>) {
        self.force.xx += child.xx;
        self.force.xy += child.xy;
        self.force.yy += child.yy;
        self.force.bias = self.force.bias + child.bias;
        self.mass += mass;
    }

    /// Adds a child whose hinge is at `point` on a body that turns at `rate`.
    pub fn add_at(
        &mut self,
        point: Vector<'g>,
        rate: Expr<'g>,
        mut child: Response<'g>,
        mass: Expr<'g>,
    ) {
        let (along, across) = (Vector::new(child.xx, child.xy), Vector::new(child.xy, child.yy));
        let inward = point.map(|distance| distance * rate.squared());
        child.bias = child.bias - inward.x * along - inward.y * across;
        self.add(child, mass);
        let Vector { x, y } = point;
        self.coupling = self.coupling + x * across - y * along;
        self.inertia += x.squared() * child.yy + y.squared() * child.xx - x * (y + y) * child.xy;
        self.moment += x * child.bias.y - y * child.bias.x;
        self.locked_inertia += point.dot(point) * mass;
    }

    /// Lets the body slide along x, where it then takes only the `thrust`.
    pub fn release(&mut self, thrust: Expr<'g>, suffix: &str) -> Rule<'g> {
        let (Response { xx, xy, yy, bias }, coupling) = (self.force, self.coupling);
        let (inverse, zero) = (xx.named("slide_pivot", suffix).recip(), thrust.graph.zero());
        let gain = (inverse * Vector::new(coupling.x, xy))
            .named(["slide_gain_alpha", "slide_gain_across"], suffix);
        let offset = ((bias.x - thrust) * inverse).named("slide_offset", suffix);
        let bias = Vector::new(thrust, bias.y - xy * offset);
        self.force = Response { xx: zero, xy: zero, yy: yy - xy * gain.y, bias };
        self.coupling = Vector::new(zero, coupling.y - xy * gain.x);
        self.inertia -= coupling.x * gain.x;
        self.moment -= coupling.x * offset;
        Rule { gain, offset, pivot: xx / self.mass }
    }

    /// The same about a hinge that is `extension` behind. With θ̈ = 0, the origin accelerates by
    /// `sliding` relative to it.
    pub fn refer_to_hinge(&mut self, extension: Expr<'g>, sliding: Vector<'g>) {
        let (Response { xx, xy, yy, bias }, coupling) = (self.force, self.coupling);
        let across = Vector::new(xy, yy);
        self.force.bias = bias + sliding.x * Vector::new(xx, xy) + sliding.y * across;
        self.coupling = coupling + extension * across;
        self.inertia += extension * (coupling.y + self.coupling.y);
        self.moment += coupling.dot(sliding) + extension * self.force.bias.y;
        self.locked_inertia += extension.squared() * self.mass;
    }
}
