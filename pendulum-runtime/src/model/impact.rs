//! Jumps in the rates: at a stop, and at a kink in a prescribed motion.
//!
//! Friction is finite, so it gives no impulse: a joint that it holds is free for that instant.
//!
//! Source: Newton's law as a complementarity problem, in Glocker, Set-Valued Force Laws (2001). That
//! form can gain energy through a joint that is already leaving its stop. Here such a joint sits the
//! impact out, and strikes in a further one if it is turned back.

use super::sticking::pivot;
use super::{Arguments, Column, Instance, Joint, Kernels, Mode, Pose, Resolution, Rows, Size};
use crate::numerics::largest;
use crate::{Error, Real};

/// The impacts that may follow each other at one instant, before the next is taken as plastic.
const ROUNDS: usize = 32;

/// A joint's part in an impact.
#[derive(Clone, Copy, Default)]
struct Strike<R> {
    takes_part: bool,
    /// The way that its stop pushes, or 0 if it lies on both.
    normal: R,
    /// The change in its rate if the stop gives an impulse, and whether it does.
    jump: R,
    is_active: bool,
    /// The speed that counts as none.
    slack: R,
}

/// The bounce that is too small to follow.
#[derive(Clone, Copy)]
pub struct LastBounce<R> {
    pub height: Resolution<R>,
    pub duration: R,
}

impl<R: Real> Joint<R> {
    /// The speed at which it leaves a stop that pushes along `normal`.
    fn rebound(&self, normal: R, last: LastBounce<R>) -> R {
        // What it has gained within the stop would keep the last bounces alive for ever.
        let gained = self.pull(normal) * (self.position - self.clamped()).abs();
        let speed = self.restitution * (self.rate * self.rate - gained).max(R::ZERO).sqrt();
        if self.is_faint(speed, normal, last) { R::ZERO } else { speed }
    }

    /// Twice its acceleration toward that stop.
    fn pull(&self, normal: R) -> R {
        R::from_f32(2.0) * (-normal * self.acceleration).max(R::ZERO)
    }

    fn is_faint(&self, speed: R, normal: R, last: LastBounce<R>) -> bool {
        let pull = self.pull(normal);
        speed * speed <= pull * last.height.distance(self) || speed <= pull * last.duration
    }
}

impl<R: Real, E: Kernels<Real = R>> Instance<E> {
    /// Fails if a joint is beyond a stop by more than `slack`.
    pub fn check_stops(&self, t: R, y: &[R], slack: Resolution<R>) -> Result<(), Error> {
        let description = self.description();
        for joint in &self.joints_at(t, y).as_ref()[..description.contacts.len()] {
            let beyond = (joint.position - joint.clamped()).abs();
            if beyond > slack.distance(joint) {
                return Err(description.beyond_stop(joint.coordinate, beyond.to_f64()));
            }
        }
        Ok(())
    }

    /// Puts the joints within their stops, and lets those that strike one rebound. Returns whether any did.
    pub fn strike(
        &self,
        t: R,
        y: &mut [R],
        resolution: Resolution<R>,
        last: LastBounce<R>,
    ) -> Result<bool, Error> {
        let (count, n) = (self.description().contacts.len(), self.kernels.size().get());
        let a = self.accelerations_at(t, y);
        for round in 0..=ROUNDS {
            let joints = self.joints(t, y, &a);
            let joints = &joints.as_ref()[..count];
            self.move_joints(&mut y[..n], |k| joints[k].clamped() - joints[k].position);
            let mut strikes = self.kernels.per_guard(Strike::default());
            let (strikes, mut fastest, mut is_faint) =
                (&mut strikes.as_mut()[..count], R::ZERO, true);
            for (strike, joint) in strikes.iter_mut().zip(joints) {
                let [low, high] = joint.touches(resolution.distance(joint));
                let slack = resolution.speed(joint);
                let normal = R::from_f32(f32::from(low) - f32::from(high));
                let speed = if low && high { joint.rate.abs() } else { -normal * joint.rate };
                let (arrives, is_plastic) = (speed > slack, round == ROUNDS);
                let rebound =
                    if arrives && !is_plastic { joint.rebound(normal, last) } else { R::ZERO };
                *strike = Strike {
                    takes_part: (low || high) && (is_plastic || speed >= -slack),
                    slack,
                    normal,
                    jump: normal * rebound - joint.rate,
                    is_active: arrives || low && high,
                };
                if arrives {
                    fastest = fastest.max(speed);
                    is_faint &= joint.is_faint(speed, normal, last);
                }
            }
            if fastest == R::ZERO {
                return Ok(round > 0);
            }
            if is_faint {
                self.calm(strikes, joints, fastest);
            }
            let jumps = self.solve_impact(t, y, strikes)?;
            y[n..].iter_mut().zip(&*jumps).for_each(|(v, &jump)| *v += jump);
        }
        Ok(true)
    }

    /// Makes an impact at so faint a speed stop every contact that is about as slow. Otherwise they
    /// would knock each other loose for ever, on the energy of rounding.
    fn calm(&self, strikes: &mut [Strike<R>], joints: &[Joint<R>], speed: R) {
        for ((strike, joint), contact) in
            strikes.iter_mut().zip(joints).zip(self.description().contacts)
        {
            let can_rest = contact.has_friction || strike.takes_part || strike.normal != R::ZERO;
            let is_active = can_rest && joint.rate.abs() <= R::from_f32(8.0) * speed;
            *strike = Strike { takes_part: false, jump: -joint.rate, is_active, ..*strike };
        }
    }

    /// The jump in the rates at which no stop pulls, and none is left too slowly.
    fn solve_impact(&self, t: R, y: &[R], strikes: &mut [Strike<R>]) -> Result<Column<E>, Error> {
        let (description, size) = (self.description(), self.kernels.size());
        let mut jumps = Column::<E>::zeros(size);
        let at_rest = self.reactions(t, y, &jumps);
        pivot(strikes.len(), t, &mut |last| {
            let (mut parameters, mut inputs) = (self.freed(), Column::<E>::zeros(size));
            for (k, strike) in strikes.iter().enumerate().filter(|entry| entry.1.is_active) {
                description.write_mode(parameters.as_mut(), k, Mode::Held(R::ZERO));
                inputs[description.contacts[k].coordinate] = strike.jump;
            }
            jumps = self.response(parameters.as_ref(), t, y, &inputs);
            // The impulses are M times the jumps. Magnified, they keep their signs beside the loads.
            let (mut magnified, unit) =
                (jumps.clone(), largest(jumps.iter().copied()) * R::EPSILON.sqrt());
            magnified.iter_mut().for_each(|jump| *jump /= unit);
            let reactions = self.reactions(t, y, &magnified);
            let wrong = (0..strikes.len()).find(|&k| {
                let (Strike { takes_part, normal, jump, is_active, slack }, i) =
                    (strikes[k], description.contacts[k].coordinate);
                let pulls = normal * (reactions[i] - at_rest[i]) < R::ZERO;
                let lags = normal * (self.across_joint(&jumps, i) - jump) < -slack;
                takes_part && last != Some(k) && if is_active { pulls } else { lags }
            })?;
            strikes[wrong].is_active ^= true;
            Some(wrong)
        })?;
        Ok(jumps)
    }

    /// The jump in the rates that keeps the momenta which the state had with the parameters `before`.
    pub fn keep_momenta(&self, before: &[R], t: R, y: &[R]) -> Column<E> {
        let (size, free) = (self.kernels.size(), self.freed());
        let (mut jumps, mut after) = (Column::<E>::zeros(size), Rows::<R, _, 2>::copied(size, y));
        let wanted = self.momenta(before, t, y);
        // Newton's method, which needs one round unless a `kinetic` term is more than quadratic.
        for _ in 0..16 {
            let found = self.momenta(self.parameters(), t, &after);
            let missing = self.at_joints(|i| wanted[i] - found[i]);
            if missing.iter().all(|&impulse| impulse == R::ZERO) {
                break;
            }
            let more = self.response(free.as_ref(), t, &after, &missing);
            for i in 0..size.get() {
                jumps[i] += more[i];
                after.row_mut(1)[i] += more[i];
            }
            let [more, all] = [&more, &jumps].map(|rates| largest(rates.iter().copied()));
            if more <= R::EPSILON.sqrt() * all {
                break;
            }
        }
        jumps
    }

    #[inline(never)]
    fn momenta(&self, parameters: &[R], t: R, y: &[R]) -> Column<E> {
        let momenta = self.kernels.momenta(Arguments::new(parameters, t, y));
        Rows::copied(self.kernels.size(), momenta.as_ref())
    }

    /// The link, or else the support, that is not where the parameters `before` had it, and how far.
    /// What moves as far in the time `tick` is where it was.
    pub fn displaced(
        &self,
        before: &[R],
        t: R,
        y: &[R],
        tick: R,
    ) -> Option<(Option<&'static str>, R)> {
        let (description, now) = (self.description(), self.parameters());
        let poses = [(before, t), (now, t), (before, t + tick), (now, t + tick)]
            .map(|(parameters, t)| self.kernels.pose(Arguments::new(parameters, t, y)));
        let poses = poses.each_ref().map(|values| Pose::new(values.as_ref(), description));
        let size = largest(poses[0].tips.iter().chain([&poses[0].support]).flatten().copied());
        let rounding = size * R::from_f32(1e-8).max(R::from_f32(16.0) * R::EPSILON);
        let distance = |a: [R; 2], b: [R; 2]| largest([a[0] - b[0], a[1] - b[1]]);
        let jump = |[old, new, old_later, new_later]: [[R; 2]; 4]| {
            let slack = rounding + distance(old, old_later) + distance(new, new_later);
            Some(distance(old, new)).filter(|&jump| jump > slack)
        };
        let of_link = |(i, link): (usize, &super::Link)| {
            let jump =
                jump(poses.map(|pose| pose.hinges[i])).or(jump(poses.map(|pose| pose.tips[i])));
            jump.map(|jump| (Some(link.name), jump))
        };
        let of_support = jump(poses.map(|pose| pose.support)).map(|jump| (None, jump));
        of_support.or_else(|| description.links.iter().enumerate().find_map(of_link))
    }
}
