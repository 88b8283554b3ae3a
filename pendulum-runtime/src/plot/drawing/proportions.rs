//! The sizes of a drawing's parts, in metres, which hold for every frame of an animation.

use crate::Error;
use crate::model::{Description, Pose};
use crate::numerics::sort;
use crate::plot::geometry::{Point, distance};
use crate::settings::require_finite;

#[derive(Clone, Debug)]
pub(in crate::plot) struct Proportions {
    pub(super) description: &'static Description,
    /// The longest way from the support along the links.
    pub(super) reach: f64,
    /// The median length of a link.
    pub(super) typical_length: f64,
    pub(super) largest_mass: f64,
    /// The length of the arrow for a unit force.
    pub(super) arrow_scale: f64,
    /// The cart's two ends, from the support.
    pub(super) cart_ends: [f64; 2],
    /// The x, from the pivot, of the wall that holds the cart's spring.
    pub(super) cart_wall: f64,
    /// The x of the guide on which the restraints slide.
    pub(super) guide: f64,
    /// The lower left and the upper right corner of all that is ever drawn.
    pub bounds: [Point; 2],
    not_finite: Option<f64>,
}

fn largest(values: impl Iterator<Item = f64>) -> f64 {
    values.fold(0.0, f64::max)
}

impl Proportions {
    /// There must be at least one pose.
    pub fn new(description: &'static Description, values: &[Vec<f64>]) -> Self {
        let links = description.links;
        let poses: Vec<_> = values.iter().map(|values| Pose::new(values, description)).collect();
        let first = poses[0];

        // A link that extends counts at its longest.
        let length =
            |i: usize| largest(poses.iter().map(|pose| distance(pose.hinges[i], pose.tips[i])));
        let mut lengths: Vec<_> = (0..links.len()).map(length).collect();
        let mut reaches = lengths.clone();
        for (i, link) in links.iter().enumerate() {
            reaches[i] += link.parent.map_or(0.0, |parent| reaches[parent]);
        }
        let reach = Some(largest(reaches.into_iter())).filter(|&x| x > 0.0).unwrap_or(1.0);
        lengths.retain(|&length| length > 0.0);
        sort(&mut lengths, f64::total_cmp);

        let roots = links.iter().zip(first.hinges).filter(|(link, _)| link.parent.is_none());
        let offsets = roots.map(|(_, hinge)| hinge[0] - first.support[0]);
        let cart_ends = [-1.0, 1.0]
            .map(|side| side * (largest(offsets.clone().map(|x| side * x)) + 0.16 * reach));
        let travel = largest(poses.iter().map(|pose| pose.pivot[0] - pose.support[0]));
        let sway = largest(poses.iter().flat_map(|pose| pose.tips).map(|tip| -tip[0]));
        let force = largest(poses.iter().flat_map(|pose| pose.arrows).map(|f| f[2].hypot(f[3])));

        let mut proportions = Self {
            description,
            reach,
            typical_length: lengths.get(lengths.len() / 2).copied().unwrap_or(reach),
            largest_mass: largest(first.masses.iter().copied()),
            arrow_scale: if force > 0.0 { 0.25 * reach / force } else { 0.0 },
            cart_ends,
            cart_wall: cart_ends[0] - travel - 0.3 * reach,
            guide: -sway - 0.25 * reach,
            bounds: [first.support; 2],
            not_finite: values.iter().flatten().copied().find(|value| !value.is_finite()),
        };
        proportions.bounds = proportions.bounds_of(&poses);
        proportions
    }

    fn bounds_of(&self, poses: &[Pose<'_, f64>]) -> [Point; 2] {
        let [mut low, mut high] = self.bounds;
        let mut hold = |point: Point| {
            low = [low[0].min(point[0]), low[1].min(point[1])];
            high = [high[0].max(point[0]), high[1].max(point[1])];
        };
        for pose in poses {
            let [x, y] = pose.support;
            [pose.hinges, pose.tips, pose.centres].into_iter().flatten().for_each(|&at| hold(at));
            for arrow in pose.arrows {
                self.arrow(pose, arrow, 0.04 * self.reach).into_iter().for_each(&mut hold);
            }
            if let Some(sprung) = self.description.sprung_cart {
                hold([x + self.cart_ends[0], y - 0.1 * self.reach]);
                hold([x + self.cart_ends[1], y + 0.05 * self.reach]);
                if sprung {
                    hold([pose.pivot[0] + self.cart_wall, y]);
                }
                if self.description.contacts.first().is_some_and(|contact| contact.coordinate == 0)
                {
                    (0..2).for_each(|end| hold([x + self.cart_ends[end] + pose.limits[0][end], y]));
                }
            }
            for (contact, ways) in self.description.contacts.iter().zip(pose.limits) {
                let coordinate = self.description.coordinate(contact.coordinate);
                if let Some(link) =
                    self.description.owner(coordinate).filter(|_| !coordinate.is_angle())
                {
                    ways.iter().for_each(|&way| hold(pose.along(link, pose.tips[link], way)));
                }
            }
            if self.description.links.iter().any(|link| link.restrained) {
                hold([self.guide, y]);
            }
        }
        let margin = 0.05 * self.reach.max(high[0] - low[0]).max(high[1] - low[1]);
        [low.map(|x| x - margin), high.map(|x| x + margin)]
    }

    /// The tail and the head of a force's arrow, which stops a `gap` short of its point.
    ///
    /// A push ends at its point and a pull starts there, so that neither lies over the link.
    pub(super) fn arrow(&self, pose: &Pose<'_, f64>, arrow: &[f64; 4], gap: f64) -> [Point; 2] {
        let &[mut x, y, fx, fy] = arrow;
        let on_cart = self.description.sprung_cart.is_some() && [x, y] == pose.support;
        let away = |&i: &usize| distance(pose.tips[i], [x, y]);
        let nearest = (0..pose.tips.len()).min_by(|a, b| away(a).total_cmp(&away(b)));
        let outward = |i: usize| {
            fx * (pose.tips[i][0] - pose.hinges[i][0]) + fy * (pose.tips[i][1] - pose.hinges[i][1])
        };
        let pushes = on_cart || nearest.is_some_and(|i| outward(i) < 0.0);
        if on_cart {
            x += self.cart_ends[usize::from(fx < 0.0)];
        }
        let gap = if on_cart { 0.2 * gap } else { gap };
        let force = fx.hypot(fy).max(f64::MIN_POSITIVE);
        let far = gap + force * self.arrow_scale;
        let along = if pushes { [-far, -gap] } else { [gap, far] };
        along.map(|length| [x + length * (fx / force), y + length * (fy / force)])
    }

    pub fn check(&self) -> Result<(), Error> {
        let setting = "a position, mass or force of the drawn model";
        require_finite(setting, self.not_finite.unwrap_or(0.0)).map(drop)
    }
}
