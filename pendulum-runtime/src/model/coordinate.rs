//! What each coordinate is. Nothing else asks whether one belongs to the cart.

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

/// Each pair of words is for the coordinate and for its rate.
#[derive(Clone, Copy, Debug)]
pub struct Coordinate {
    pub name: &'static str,
    pub kind: CoordinateKind,
}

impl Coordinate {
    pub fn is_angle(self) -> bool {
        matches!(self.kind, CoordinateKind::Angle | CoordinateKind::Bend)
    }

    /// The name of its link, or `cart`.
    pub fn owner(self) -> &'static str {
        self.name.strip_suffix(".extension").unwrap_or(self.name)
    }

    pub fn units(self) -> [&'static str; 2] {
        if self.is_angle() { ["rad", "rad/s"] } else { ["m", "m/s"] }
    }

    pub fn quantities(self) -> [&'static str; 2] {
        match self.kind {
            CoordinateKind::Position => ["position", "velocity"],
            CoordinateKind::Angle => ["angle", "rate"],
            CoordinateKind::Bend => ["bend", "bend rate"],
            CoordinateKind::Extension => ["extension", "extension rate"],
        }
    }

    /// The names of its columns in a table, which are those that a model calls it by.
    #[cfg(feature = "alloc")]
    pub fn columns(self) -> [alloc::string::String; 2] {
        let members = match self.kind {
            CoordinateKind::Position => ["x", "vx"],
            CoordinateKind::Angle => ["angle", "rate"],
            CoordinateKind::Bend => ["bend", "bend_rate"],
            CoordinateKind::Extension => ["extension", "extension_rate"],
        };
        members.map(|member| alloc::format!("{}.{member}", self.owner()))
    }

    /// The labels of its axes in a study's plots.
    #[cfg(feature = "plot")]
    pub fn labels(self) -> [String; 2] {
        let (name, [unit, rate_unit]) = (self.name, self.units());
        [format!("{name} ({unit})"), format!("rate of {name} ({rate_unit})")]
    }
}
