//! What the compiler says about a model, apart from its equations.

use super::{Coordinate, CoordinateKind, PoseLayout};
use crate::Error;

/// The names and the shape of a model.
#[derive(Clone, Copy, Debug)]
#[allow(clippy::struct_excessive_bools, reason = "each is an independent fact")]
pub struct Description {
    /// The struct's name.
    pub name: &'static str,
    /// `cart`, if there is one, then each link's angle and extension where they are free.
    pub coordinate_names: &'static [&'static str],
    pub coordinate_kinds: &'static [CoordinateKind],
    pub parameters: &'static [&'static str],
    pub links: &'static [Link],
    /// Whether the cart has a spring, if there is a cart to draw.
    pub sprung_cart: Option<bool>,
    /// Whether angle 0 points up.
    pub zero_up: bool,
    /// Whether the equations of motion hold `t`.
    pub time_dependent: bool,
    /// Whether every force has a potential and nothing depends on `t`, whatever the parameters.
    pub conservative: bool,
    /// Whether a function of the state may have a kink, as `abs` has.
    pub kinked: bool,
    /// What each value of `Kernels::bounds` is.
    pub bounds: &'static [Bound],
    /// The owner and the kind of each value of `Kernels::margins`.
    pub barriers: &'static [(&'static str, Barrier)],
    pub pose: PoseLayout,
    /// Where the equations are not smooth. A switch comes after those within its argument.
    pub switches: &'static [Switch],
    pub contacts: &'static [Contact],
    /// For each coordinate, the one that its joint is measured from. Empty if nothing gives impulses.
    pub bases: &'static [Option<usize>],
    /// Whether a force may jump at a switch, and not just its slope.
    pub abrupt: bool,
    /// Whether any motion is prescribed.
    pub driven: bool,
    /// The parameters that the positions of the support and the links depend on.
    pub shaping: &'static [usize],
    /// The angles that may gain whole turns without changing anything.
    pub periodic: &'static [usize],
    /// A bit for each quantity that `Kernels::impedances` gives. Without any, implicit steps are dense.
    pub impedances: u64,
    /// The derivation, as text.
    pub equations: &'static str,
}

impl Description {
    /// The number of coordinates.
    #[inline(always)]
    pub fn size(&self) -> usize {
        self.coordinate_names.len()
    }

    /// How many functions can end a smooth piece: one for each switch and three for each contact.
    #[inline(always)]
    pub const fn guards(&self) -> usize {
        self.switches.len() + 3 * self.contacts.len()
    }

    /// Whether a switch or a stop may make the state jump.
    #[inline(always)]
    pub const fn may_jump(&self) -> bool {
        self.guards() > 0 && (self.driven || !self.bases.is_empty())
    }

    pub fn coordinate(&self, index: usize) -> Coordinate {
        Coordinate { name: self.coordinate_names[index], kind: self.coordinate_kinds[index] }
    }

    pub fn coordinates(&self) -> impl Iterator<Item = Coordinate> {
        (0..self.size()).map(|index| self.coordinate(index))
    }

    /// The link that a coordinate belongs to. The cart's has none.
    #[cfg(feature = "plot")]
    pub fn owner(&self, coordinate: Coordinate) -> Option<usize> {
        self.links.iter().position(|link| link.name == coordinate.owner())
    }

    /// The names of the columns of the coordinates, and then of their rates.
    #[cfg(feature = "alloc")]
    pub fn columns(&self) -> impl Iterator<Item = alloc::string::String> {
        (0..2).flat_map(move |half| self.coordinates().map(move |one| one.columns()[half].clone()))
    }

    pub fn parameter_index(&self, name: &str) -> Result<usize, Error> {
        let known = self.parameters;
        let index = known.iter().position(|&known| known == name);
        #[cfg(feature = "alloc")]
        return index.ok_or_else(|| Error::UnknownParameter { name: name.into(), known });
        #[cfg(not(feature = "alloc"))]
        index.ok_or(Error::cannot("find the parameter", "the model has none of that name"))
    }

    /// Fails unless a run of this model is one of the `other` too.
    #[cfg(feature = "alloc")]
    pub fn require_same(&self, other: &Self, task: &'static str) -> Result<(), Error> {
        let identity = |of: &Self| (of.name, of.parameters, of.links.len(), of.equations);
        let refusal = || Error::cannot(task, "it was made with another model");
        (identity(self) == identity(other)).then_some(()).ok_or_else(refusal)
    }

    /// A joint that sticks or strikes makes the flow lose its derivatives.
    #[cfg(feature = "analysis")]
    pub fn require_no_contacts(&self) -> Result<(), Error> {
        let Some(contact) = self.contacts.first() else { return Ok(()) };
        let reason = if contact.has_friction {
            "the model has `friction`, which only runs, fits, ensembles, sections and orbit diagrams follow"
        } else {
            "the model has `stops`, which only runs, fits, ensembles, sections and orbit diagrams follow"
        };
        Err(Error::cannot("follow the variations of the motion", reason))
    }

    /// By its own name or its column's: `l1` or `l1.angle`.
    #[cfg(feature = "std")]
    pub fn coordinate_index(&self, name: &str) -> Result<usize, Error> {
        let known = self.coordinate_names;
        let by_column = || self.columns().take(self.size()).position(|column| column == name);
        let index = known.iter().position(|&known| known == name).or_else(by_column);
        index.ok_or_else(|| Error::UnknownCoordinate { name: name.into(), known })
    }
}

/// How the equations fail to be smooth where an argument is 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Switch {
    /// They change with its sign, and it depends on the time and the parameters alone.
    Timed,
    /// They change with its sign, and it depends on the state.
    Moving,
    /// It is under a root, so it may touch 0 but not pass it.
    Touch,
}

/// What ends where a margin reaches 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Barrier {
    /// The travel of a joint's hard spring.
    Spring,
    /// That of a restraint's.
    Restraint,
    /// The way from a bob that extends to its hinge.
    Reach,
}

/// A joint with dry friction or stops.
#[derive(Clone, Copy, Debug)]
pub struct Contact {
    pub coordinate: usize,
    pub has_friction: bool,
    /// Whether it has a `min`, and a `max`.
    pub has_limits: [bool; 2],
}

/// One link, and the parts that a drawing shows.
#[derive(Clone, Copy, Debug)]
#[allow(clippy::struct_excessive_bools)]
pub struct Link {
    pub name: &'static str,
    /// The index of the link that it is hinged to, which comes before it.
    pub parent: Option<usize>,
    /// Its angle is prescribed, and is no coordinate.
    pub driven: bool,
    /// It is a body with `com` or `inertia`, and not a bob on a massless rod.
    pub rigid: bool,
    /// Its hinge has a spring.
    pub sprung: bool,
    /// It has an `extension`.
    pub extending: bool,
    /// That is a coordinate.
    pub sliding: bool,
    /// That has a spring.
    pub elastic: bool,
    /// A `restraint` pulls its tip toward x = 0.
    pub restrained: bool,
    /// Its tip carries a `weight`.
    pub weighted: bool,
}

macro_rules! flags {
    ($($flag:ident)*) => {$(
        #[must_use]
        pub const fn $flag(self) -> Self {
            Self { $flag: true, ..self }
        }
    )*};
}

impl Link {
    pub const fn new(name: &'static str, parent: Option<usize>) -> Self {
        let no = false;
        Self {
            name,
            parent,
            driven: no,
            rigid: no,
            sprung: no,
            extending: no,
            sliding: no,
            elastic: no,
            restrained: no,
            weighted: no,
        }
    }

    flags!(driven rigid sprung extending sliding elastic restrained weighted);
}

/// A quantity that the parameters set, and that may not be negative.
#[derive(Clone, Copy, Debug)]
pub struct Bound {
    /// The link, or `cart`, whose property it is. Without one, it is a parameter.
    pub owner: Option<&'static str>,
    pub name: &'static str,
    /// It may not be 0 either.
    pub strict: bool,
}

impl Bound {
    pub const fn new(owner: Option<&'static str>, name: &'static str, strict: bool) -> Self {
        Self { owner, name, strict }
    }
}
