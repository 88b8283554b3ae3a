//! All that is known of a model, apart from its equations.

/// The runtime has a twin of this type, which generated code fills in.
#[derive(Clone, Debug, Default)]
#[allow(clippy::struct_excessive_bools, reason = "each is an independent fact")]
pub struct Description {
    pub name: String,
    /// The lines of the doc comment in a model file, free of control characters.
    pub docs: Vec<String>,
    pub parameters: Vec<Parameter>,
    pub coordinates: Vec<Coordinate>,
    pub links: Vec<Link>,
    /// Whether the cart has a spring, if there is a cart.
    pub sprung_cart: Option<bool>,
    /// Whether any centre of mass or hinge is off the axis of its link.
    pub off_axis: bool,
    pub relative_angles: bool,
    pub zero_up: bool,
    pub single_precision: bool,
    pub time_dependent: bool,
    /// Whether a function of the state may have a kink.
    pub kinked: bool,
    /// Whether `T + V` is constant along every motion.
    pub conservative: bool,
    /// What each result of `Role::Bounds` is.
    pub bounds: Vec<Bound>,
    /// The owner and the kind of each result of `Role::Margins`.
    pub barriers: Vec<(String, Barrier)>,
    pub pose: PoseLayout,
    /// What each result of `Role::Switches` is.
    pub switches: Vec<Switch>,
    pub contacts: Vec<Contact>,
    /// For a model with `Role::Response`: the coordinate that each one's joint is measured from.
    pub bases: Vec<Option<usize>>,
    /// Whether a force may jump at a switch, and not just its slope.
    pub abrupt: bool,
    /// Whether the support or a link has a prescribed motion.
    pub driven: bool,
    /// The parameters that place the support, a hinge or a tip.
    pub shaping: Vec<usize>,
    /// The angles to which a whole turn makes no difference.
    pub periodic: Vec<usize>,
    /// A bit for each quantity among the results of `Role::Impedances`.
    pub impedances: u64,
}

/// A function at whose zeros the equations are not smooth.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Switch {
    /// It changes its sign, and depends on the time alone.
    Timed,
    /// It changes its sign, and depends on the state.
    Moving,
    /// It stands under a root, so it touches 0 and turns back.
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

#[derive(Clone, Debug)]
pub struct Parameter {
    pub name: String,
    pub default: f64,
    /// A sentence for its documentation.
    pub meaning: String,
}

#[derive(Clone, Debug)]
pub struct Coordinate {
    pub name: String,
    pub kind: CoordinateKind,
    /// What follows `θ` or `pivot` in the names of its quantities, as `2` does for the link `l2`.
    pub suffix: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CoordinateKind {
    /// The cart's displacement along x.
    Position,
    /// A link's angle from the vertical.
    Angle,
    /// A link's angle from its parent.
    Bend,
    /// How far a link's body has slid along it.
    Extension,
}

impl CoordinateKind {
    pub fn is_angle(self) -> bool {
        matches!(self, Self::Angle | Self::Bend)
    }
}

/// One link, and the parts that a drawing shows.
#[derive(Clone, Debug)]
pub struct Link {
    pub name: String,
    pub parent: Option<usize>,
    /// The flags of the runtime's `Link` that hold, such as `driven`.
    pub parts: Vec<&'static str>,
}

/// A quantity that may not be negative.
#[derive(Clone, Debug)]
pub struct Bound {
    /// The link, or `cart`. Without one, `name` is that of a parameter.
    pub owner: Option<String>,
    pub name: String,
    /// It may not be 0 either.
    pub strict: bool,
}

/// Where each part starts among the results of `Role::Pose`. A point is its x and y.
#[derive(Clone, Copy, Debug, Default)]
pub struct PoseLayout {
    pub pivot: usize,
    pub support: usize,
    pub hinges: usize,
    pub tips: usize,
    pub centres: usize,
    pub masses: usize,
    /// If any link extends: the x and y of the unit vector along each link, and its extension.
    pub slides: usize,
    /// The `min` and the `max` of each contact.
    pub limits: usize,
    /// Each drawn force, after the point that it acts on, up to the end.
    pub arrows: usize,
}

impl Description {
    pub fn parameter_names(&self) -> Vec<&str> {
        self.parameters.iter().map(|parameter| parameter.name.as_str()).collect()
    }

    pub fn coordinate_names(&self) -> Vec<&str> {
        self.coordinates.iter().map(|coordinate| coordinate.name.as_str()).collect()
    }

    /// Whether any link has this among its `parts`.
    pub fn has(&self, part: &str) -> bool {
        self.links.iter().any(|link| link.parts.contains(&part))
    }

    pub fn link_names(&self) -> Vec<&str> {
        self.links.iter().map(|link| link.name.as_str()).collect()
    }
}
