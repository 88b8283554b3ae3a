//! Where the links are, how they move and what their hinges carry. Each writes an `[x, y]` for each link.

use crate::model::{Arguments, Instance, Kernels, Pose, Rows, Size};
use crate::ode::Dynamics;
use crate::{Dual, Real};

pub fn positions<R: Real>(
    kernels: &impl Kernels<Real = R>,
    at: Arguments<'_, R>,
    out: &mut [[R; 2]],
) {
    out.copy_from_slice(Pose::new(kernels.pose(at).as_ref(), kernels.description()).tips);
}

/// The slopes of the positions along the motion, so that they need no generated code.
pub fn velocities<R: Real>(
    kernels: &impl Kernels<Real = R>,
    at: Arguments<'_, R>,
    out: &mut [[R; 2]],
) {
    let (time, n) = (Dual::new(at.t, R::ONE), kernels.size().get());
    let (mut p, mut y) =
        (kernels.filled_parameters(time), Rows::<_, _, 2>::filled(kernels.size(), time));
    p.as_mut().iter_mut().zip(at.p).for_each(|(dual, &value)| *dual = Dual::fixed(value));
    for i in 0..n {
        (y[i], y[n + i]) = (Dual::new(at.q[i], at.v[i]), Dual::fixed(at.v[i]));
    }
    let values = kernels.pose(Arguments::new(p.as_ref(), time, &y));
    let tips = Pose::new(values.as_ref(), kernels.description()).tips;
    out.iter_mut().zip(tips).for_each(|(out, tip)| *out = tip.map(|part| part.slope));
}

/// `free` writes the accelerations, and is called only if nothing can hold a joint.
pub fn hinge_forces<R: Real, E: Kernels<Real = R>>(
    kernels: &E,
    (p, t, y): (&[R], R, &[R]),
    free: impl FnOnce(&mut [R]),
    out: &mut [[R; 2]],
) {
    let mut a = Rows::<R, _, 1>::zeros(kernels.size());
    if const { E::MAY_HAVE_CONTACTS } && !kernels.description().contacts.is_empty() {
        a = Dynamics::held_accelerations(&Instance::new(kernels.clone(), p), t, y);
    } else {
        free(&mut a);
    }
    let forces = kernels.hinge_forces(Arguments { a: &a, ..Arguments::new(p, t, y) });
    out.as_flattened_mut().copy_from_slice(forces.as_ref());
}
