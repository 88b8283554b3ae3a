//! The equations and the legend of each algorithm, as the docs of its generated code give them.

use crate::graph::Glossary;

/// The kinematics and the loads, which every function may use.
#[rustfmt::skip]
pub static SHARED: Glossary = Glossary {
    meanings: &[
        ("angle", "the link's absolute angle"),
        ("rate", "the link's absolute angular velocity"),
        ("angular", "the link's absolute angular acceleration"),
        ("drive", "the link's prescribed angular acceleration"),
        ("sin cos", "of the link's absolute angle"),
        ("bend", "the link's angle from its parent"),
        ("bend_rate", "the rate of the link's angle from its parent"),
        ("cos_bend sin_bend", "of the link's angle from its parent"),
        ("mass", "the link's mass m, with the weights at its tip"),
        ("first_moment", "the link's sum of m r, with r from its hinge"),
        ("first_moment_across", "the link's sum of m r, with r from its axis"),
        ("hinge_inertia", "the link's moment of inertia about its hinge"),
        ("extension extension_rate extension_drive", "the link's prescribed extension s, its rate and its acceleration"),
        ("reach", "l + s, from the hinge to the tip of a link that extends"),
        ("thrust", "the sum of the forces that extend the link"),
        ("pivot_x pivot_y pivot_vx pivot_vy pivot_ax pivot_ay", "the prescribed position, velocity (v) or acceleration (a) of the pivot"),
        ("support_x support_y support_vx support_vy", "the position or velocity (v) of the cart"),
        ("hinge_x hinge_y hinge_vx hinge_vy", "the position or velocity (v) of the link's hinge"),
        ("tip_x tip_y tip_vx tip_vy", "the position or velocity (v) of the link's tip"),
        ("lift", "g plus the pivot's upward acceleration"),
        ("load_x load_y", "the sum of the loads at the link's tip"),
        ("load", "the sum of the loads on the cart"),
        ("torque", "the sum of the torques at the link's hinge"),
        ("couple", "the sum of the couples on the link, with the reactions of its children's hinges"),
    ],
    ..Glossary::EMPTY
};

#[rustfmt::skip]
static ELIMINATION: Glossary = Glossary {
    meanings: &[
        ("pivot", "the row's diagonal entry, once the rows before it are eliminated"),
        ("inverse_pivot", "1 over the row's diagonal entry, once the rows before it are eliminated"),
        ("minor", "the row's pivot times the minor before it, which puts off the division"),
        ("reduced", "the row's right side, once the rows before it are eliminated"),
        ("factor", "the share of the second row that is taken from the first"),
    ],
    ..Glossary::EMPTY
};

#[rustfmt::skip]
pub static MASS_MATRIX: Glossary = Glossary {
    equations: "M[i][j] = d2T / (d omega_i d omega_j), with the kinetic energy T.",
    extended: "A suffix that ends in _s is that of the link's extension.",
    meanings: &[
        ("mass", "with two suffixes, that entry of M; with one, the link's mass"),
        ("inertia coupling", "a constant coefficient in an entry of M, on or off the diagonal"),
        ("sin cos", "of the link's absolute angle; with two suffixes, of the first less the second"),
    ],
    parts: &[],
};

#[rustfmt::skip]
pub static FACTORISATION: Glossary = Glossary {
    equations: "\
The Euler-Lagrange equations are M alpha = forcing. From the last row k up, each row i above loses
    factor_i_k = M[i][k] / pivot_k
times row k, on both sides. Then, from the first row down,
    alpha_k = reduced_k / pivot_k - sum(factor_i_k alpha_i).",
    extended: "A suffix that ends in _s is that of the link's extension.",
    meanings: &[
        ("forcing", "the coordinate's entry of f: loads, gravity, centrifugal and Coriolis terms"),
        ("weight", "a constant coefficient in f, as that of gravity is"),
        ("alpha", "the coordinate's acceleration"),
    ],
    parts: &[&MASS_MATRIX, &ELIMINATION, &NEWTON_EULER],
};

#[rustfmt::skip]
pub static TENSIONS: Glossary = Glossary {
    equations: "\
Rod i has the parent p, children c and siblings s, and the unit vectors e along it and n across it.
With w = inverse_mass, each rod keeps its length if
    mobility_i tension_i - coupling_i tension_p - sum(coupling_c tension_c)
        + sum(w_p cos(angle_s - angle_i) tension_s) = stretch_i.
The rows are eliminated from the ends inward, and the tensions follow on the way back. Then
    l_i alpha_i = (drift_i - drift_p) . n - sway_i tension_p + sum(sway_c tension_c)
        - sum(w_p sin(angle_s - angle_i) tension_s).
For a root, w_p is 0, and drift_p is the pivot's acceleration plus g upward.",
    extended: "",
    meanings: &[
        ("lightest", "the least mass of a bob"),
        ("heaviest", "the greatest mass of a bob"),
        ("mass_margin", "positive where the masses are close enough for the route of the tensions"),
        ("unit_mass", "a unit of mass that keeps the minors in range"),
        ("inverse_mass", "1 / m, in the unit of mass if there is one"),
        ("inverse_length", "1 / l"),
        ("mobility", "w_i + w_p"),
        ("coupling", "w_p cos(bend)"),
        ("sway", "w_p sin(bend)"),
        ("drift_x drift_y", "the acceleration that the loads alone would give the bob"),
        ("stretch", "(drift_i - drift_p) . e + l rate^2: how the rod would stretch without tensions"),
        ("tension", "the rod's tension, over the unit of mass if there is one"),
        ("alpha", "the link's absolute angular acceleration"),
    ],
    parts: &[&ELIMINATION],
};

#[rustfmt::skip]
pub static ROD_FORCES: Glossary = Glossary {
    equations: "\
Each rod's mass is lumped at its two ends, which leaves it the inertia 1 / compliance. Here x is along
a link at angle 0, and y across it. Rod i has the parent p and the child c. With w = mobility,
its two ends stay on it if
    block_i force_i - w_p force_p - w_i force_c = gap_i.
The rows are eliminated from the ends inward, and the forces follow on the way back. Then
    alpha = spin + give . force.
For the root, drift_p is the pivot's acceleration plus g upward, and w_p is 0. On a cart, the y of both
is the cart's own.",
    extended: "",
    meanings: &[
        ("inverse_length", "1 / l"),
        ("ratio", "the share r of the way from the hinge to the tip, at which the centre of mass is"),
        ("tip_share", "m r"),
        ("hinge_share", "m (1 - r)"),
        ("spread", "m r (1 - r)"),
        ("central", "the inertia about the centre of mass, over l^2"),
        ("compliance", "1 / ((central - spread) l^2), which may be negative"),
        ("point_mass", "the sum of the shares and the weights at the link's tip"),
        ("mobility", "1 / point_mass"),
        ("least lightest", "the least mass that the route divides by, in one link or in all"),
        ("bulk total", "the sum of point_mass and central, in one link or in all"),
        ("mass_margin", "positive where the masses are close enough for the route of the rod forces"),
        ("drift_x drift_y", "the acceleration that the loads alone would give the link's tip"),
        ("arm_x arm_y", "from the link's hinge to its tip; lever is the same after a quarter turn"),
        ("give_x give_y", "compliance lever"),
        ("spin", "the angular acceleration that the couple alone would give the rod"),
        ("block_xx block_xy block_yy", "w_i + w_p + give lever^T"),
        ("gap_x gap_y", "drift_i - drift_p + rate^2 arm - spin lever: how the tip would leave the rod without forces"),
        ("pivot_xx pivot_xy pivot_yy", "the row's block, once the rows before it are eliminated"),
        ("reduced_x reduced_y", "the row's gap, once the rows before it are eliminated"),
        ("inverse_determinant", "1 / det(pivot)"),
        ("free_x free_y", "pivot^-1 reduced: the force while those of the later rows are 0"),
        ("gain_xx gain_xy gain_yy", "w pivot^-1: what the force gains for each unit of that of the next row"),
        ("force_x force_y", "the force on the rod at its tip"),
        ("alpha", "the link's absolute angular acceleration"),
    ],
    parts: &[],
};

#[rustfmt::skip]
pub static ARTICULATED: Glossary = Glossary {
    equations: "\
Vectors are in a link's own axes, along it and across it. To give its hinge the acceleration h, a
link and all beyond it need the force A h + bias. From the leaves inward, the link's own unknown is
eliminated, and A and bias are turned by its bend and added to its parent's. From the support
outward, where h holds g upward, a bob on a massless rod then has
    along = h_along - centripetal
    across = -(gain along + offset)
    alpha = (across - h_across) / l
and any other link has
    alpha = -(gain_along h_along + gain_across h_across + offset).",
    extended: "\
A link that extends by s has l + s for l, and its body's origin is s along it. first_moment and
hinge_inertia are about that point, and unless the link is a bob, along and across are its own:
    along = h_along - s rate^2
    across = h_across + s alpha + 2 s_rate rate.
A bob has alpha = (across - h_across - 2 s_rate rate) / (l + s). For either, along gains the
acceleration of s. If that is free, along is one more unknown, which is eliminated with the link's.",
    meanings: &[
        ("mass_along mass_mixed mass_across", "the entries of the symmetric matrix A"),
        ("bias_along bias_across", "the force that the link needs while h is 0"),
        ("pivot", "the inertia that resists the unknown, with all beyond it free"),
        ("inverse_pivot", "1 / pivot"),
        ("coupling_along coupling_across", "the force that each unit of alpha needs"),
        ("gain gain_along gain_across", "how much of the acceleration passes to the unknown"),
        ("offset", "minus the unknown while the acceleration is 0: the loads and centripetal forces"),
        ("centripetal", "l rate^2"),
        ("along across", "the acceleration of a bob, or of any other link's hinge"),
        ("slide_pivot", "the mass that resists a free extension"),
        ("slide_offset slide_gain_across slide_gain_alpha", "a free extension has along = -(slide_gain_across across + slide_gain_alpha alpha + slide_offset)"),
        ("extension_acceleration", "along - h_along, plus the centripetal acceleration of that point"),
        ("support_ax", "the cart's acceleration in the fixed frame"),
        ("alpha", "the link's absolute angular acceleration"),
    ],
    parts: &[],
};

#[rustfmt::skip]
pub static NEWTON_EULER: Glossary = Glossary {
    equations: "\
A link has the unit vectors e along it and n across it, and each child c is hinged at d along it.
From the support outward, where motion holds g upward,
    swing = angular n - rate^2 e
    motion_c = motion + d swing
and from the leaves inward,
    force = m motion + first_moment swing - load + sum(force_c)
    moment = (first_moment motion - l load + sum(d force_c)) . n + hinge_inertia angular - couple.",
    extended: "\
A link that extends by s has its body's origin at s along it. first_moment, hinge_inertia, l and d
count from there, and on the right sides motion stands for
    motion + s swing + s_acceleration e + 2 s_rate rate n.
Its moment gains s force . n, and its extension needs force . e - thrust.
A distance across the link adds the same terms as one along it, with n for e and -e for n.",
    meanings: &[
        ("motion_x motion_y", "the acceleration of the link's hinge"),
        ("swing_x swing_y", "the acceleration of the link's points, per metre from its hinge"),
        ("force_x force_y", "the force on the link at its hinge"),
        ("moment", "the couple to add to the link"),
        ("applied", "the power of the loads that the energy does not hold"),
        ("support", "the power of the prescribed motions"),
    ],
    parts: &[],
};

#[rustfmt::skip]
pub static MOMENTA: Glossary = Glossary {
    equations: "\
A link has the unit vector n across it, and each child c is hinged at d along it.
    spin = rate n
    velocity_c = velocity + d spin
    momentum = m velocity + first_moment spin + sum(momentum_c)
    angular_momentum = (first_moment velocity + sum(d momentum_c)) . n + hinge_inertia rate",
    extended: "\
A link that extends by s has its body's origin at s along it. first_moment, hinge_inertia and d count
from there, and on the right sides velocity stands for velocity + s spin + s_rate e, with e along it.
Its angular_momentum gains s momentum . n, and that of its extension is momentum . e.
A distance across the link adds the same terms as one along it, with -e for n.",
    meanings: &[
        ("velocity_x velocity_y", "the velocity of the link's hinge"),
        ("spin_x spin_y", "the velocity of the link's points, per metre from its hinge"),
        ("momentum_x momentum_y", "the momentum of the link and all beyond it"),
        ("angular_momentum", "the derivative of T by the link's absolute rate"),
        ("load_x load_y load torque couple", "minus what the `kinetic` terms add to the momenta"),
    ],
    parts: &[],
};

#[rustfmt::skip]
pub static ENERGIES: Glossary = Glossary {
    equations: "\
kinetic = sum(m |v|^2 + I rate^2) / 2, at each centre of mass, plus the `kinetic` terms
potential = g sum(m y), plus the springs and the `potential` terms",
    extended: "",
    meanings: &[("kinetic", "the energy T"), ("potential", "the energy V")],
    parts: &[],
};

#[rustfmt::skip]
pub static POSE: Glossary = Glossary {
    meanings: &[("centre_x centre_y", "the position of the link's own centre of mass")],
    ..Glossary::EMPTY
};

#[rustfmt::skip]
pub static HOLDING: Glossary = Glossary {
    equations: "\
A joint's input u is a force while it is free, and its own acceleration while it is held. For the
acceleration h of its hinge and alpha of its parent, a link and all beyond it need the moment
b . h + J alpha + moment. These are summed from the leaves inward, and from the support outward
    the joint's acceleration = opening - compliance (b . h + J alpha).
With `kinetic` terms, M is factorised instead, with the identity's row for each held joint.",
    extended: "A free extension is a joint too, which is eliminated just before the hinge of its link.",
    meanings: &[
        ("compliance", "1 / J for a free joint, and 0 for a held one"),
        ("opening", "compliance (u - moment) for a free joint, and u for a held one"),
    ],
    parts: &[&FACTORISATION],
};

#[rustfmt::skip]
pub static INVERSE_SERIES: Glossary = Glossary {
    equations: "\
Order k of the inverse dynamics is M alpha_k, with the M of order 0, plus what it is at a trial
that lacks alpha_k. A name that ends in _trial is order k there. The runtime integrates each link's
swing twice, into spin and along. With n across the link, and the sum over j from 0 to k,
    swing_k = rate dn/dt_k + (k + 1) sum(n_(k - j) angular_j / (j + 1)).",
    extended: "",
    meanings: &[("spin_x spin_y", "the velocity of the link's points, per metre from its hinge")],
    parts: &[&NEWTON_EULER, &HOLDING],
};

/// For the functions that only write out expressions of the model.
pub static AS_WRITTEN: Glossary = Glossary::EMPTY;
