//! Where every part of a model is at one instant.

use super::Description;

/// Where each part of a pose starts among its numbers, as the compiler has laid them out.
#[derive(Clone, Copy, Debug)]
pub struct PoseLayout {
    pub pivot: usize,
    pub support: usize,
    pub hinges: usize,
    pub tips: usize,
    pub centres: usize,
    pub masses: usize,
    pub slides: usize,
    pub limits: usize,
    pub arrows: usize,
}

/// A view of the numbers that `Kernels::pose` returns. Points are `[x, y]` in the fixed frame.
#[derive(Clone, Copy, Debug)]
pub struct Pose<'a, T> {
    /// The prescribed position, where a cart's spring is anchored.
    pub pivot: [T; 2],
    /// The pivot plus the cart's displacement.
    pub support: [T; 2],
    pub hinges: &'a [[T; 2]],
    pub tips: &'a [[T; 2]],
    /// The centres of mass.
    pub centres: &'a [[T; 2]],
    pub masses: &'a [T],
    /// The unit vector along each link, and its extension. Empty if no link extends.
    pub slides: &'a [[T; 3]],
    /// The way from each contact to its `min` and to its `max`: 0 where it has none.
    pub limits: &'a [[T; 2]],
    /// Each `follower`, `force` and cart force: the point that it acts on, then its x and y.
    pub arrows: &'a [[T; 4]],
}

impl<'a, T: Copy> Pose<'a, T> {
    #[inline]
    pub fn new(values: &'a [T], description: &Description) -> Self {
        let (layout, links) = (description.pose, description.links.len());
        let points = |start: usize, count: usize| values[start..][..2 * count].as_chunks().0;
        Self {
            pivot: points(layout.pivot, 1)[0],
            support: points(layout.support, 1)[0],
            hinges: points(layout.hinges, links),
            tips: points(layout.tips, links),
            centres: points(layout.centres, links),
            masses: &values[layout.masses..][..links],
            slides: values[layout.slides..layout.limits].as_chunks().0,
            limits: points(layout.limits, description.contacts.len()),
            arrows: values[layout.arrows..].as_chunks().0,
        }
    }
}

#[cfg(feature = "plot")]
impl Pose<'_, f64> {
    /// The point that is `way` from another, along a link of a model with extensions.
    pub fn along(&self, link: usize, [x, y]: [f64; 2], way: f64) -> [f64; 2] {
        let [dx, dy, _] = self.slides[link];
        [x + way * dx, y + way * dy]
    }
}
