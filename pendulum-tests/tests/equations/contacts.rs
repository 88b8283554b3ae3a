//! Friction and stops on seeded random trees.

use std::fmt::Write;

use fastrand::Rng;
use pendulum_codegen::ModelFile;
use pendulum_loaded::Evaluated;
use pendulum_runtime::__evaluate::{Instance, Plan, Runner, Steps};
use pendulum_runtime::integrate::Method;
use pendulum_runtime::prelude::*;

use crate::assert_close;

const SEEDS: u64 = 48;

#[derive(Clone, Default)]
struct Link {
    parent: Option<usize>,
    length: f64,
    mass: f64,
    com: f64,
    inertia: f64,
    attach: f64,
    friction: f64,
    /// The limit on either side, and the restitution.
    stops: Option<(f64, f64)>,
}

/// Its links are listed depth first. The cart is a [`Link`] without geometry.
#[derive(Clone)]
struct Tree {
    cart: Option<Link>,
    links: Vec<Link>,
    is_relative: bool,
}

impl Link {
    fn random(rng: &mut Rng, parent: Option<usize>) -> Self {
        let [length, mass, com, inertia, attach] = [(); 5].map(|()| 0.3 + rng.f64());
        Self { parent, length, mass, com, inertia: 0.2 * inertia, attach, ..Self::default() }
    }

    fn contact(&self) -> String {
        let stops = |(limit, restitution): (f64, f64)| {
            format!("stops: {{ min: -{limit}, max: {limit}, restitution: {restitution} }},")
        };
        format!("friction: {}, {}", self.friction, self.stops.map(stops).unwrap_or_default())
    }
}

impl Tree {
    fn random(rng: &mut Rng) -> Self {
        let mut links: Vec<Link> = Vec::new();
        for i in 0..rng.usize(2..=5) {
            let climbs = if rng.bool() { 0 } else { rng.usize(..3) };
            let parent = (0..climbs).fold(i.checked_sub(1), |at, _| links[at?].parent);
            links.push(Link::random(rng, parent));
        }
        Self { cart: rng.bool().then(|| Link::random(rng, None)), links, is_relative: rng.bool() }
    }

    fn joints(&mut self) -> impl Iterator<Item = &mut Link> {
        self.cart.iter_mut().chain(&mut self.links)
    }

    fn first_link(&self) -> usize {
        usize::from(self.cart.is_some())
    }

    fn size(&self) -> usize {
        self.first_link() + self.links.len()
    }

    fn children(&self, of: Option<usize>) -> Vec<String> {
        let link = |(i, link): (usize, &Link)| {
            let Link { length, mass, com, inertia, attach, .. } = link;
            let attach = if of.is_some() { format!("attach: {attach},") } else { String::new() };
            let (contact, children) = (link.contact(), self.children(Some(i)).join(", "));
            format!(
                "l{i} {{ length: {length}, mass: {mass}, com: {com}, inertia: {inertia}, {attach} \
                 {contact} children: [{children}] }}"
            )
        };
        self.links.iter().enumerate().filter(|(_, link)| link.parent == of).map(link).collect()
    }

    fn text(&self) -> String {
        let angles = if self.is_relative { "relative" } else { "absolute" };
        let mut text = format!("angles: {angles}; children: [{}];", self.children(None).join(", "));
        if let Some(cart) = &self.cart {
            write!(text, "cart: {{ mass: {}, {} }};", cart.mass, cart.contact()).unwrap();
        }
        text
    }

    fn load(&self) -> Instance<Evaluated> {
        let file = ModelFile::parse("tree.pendulum", &self.text());
        Evaluated::load(&file.unwrap_or_else(|error| panic!("{error}")).into_module())
    }

    /// The coordinate of the parent of the link with this coordinate.
    fn parent(&self, coordinate: usize) -> Option<usize> {
        Some(self.links[coordinate.checked_sub(self.first_link())?].parent? + self.first_link())
    }

    /// The bends, or their rates, from the coordinates or theirs.
    fn bends(&self, q: &[f64]) -> Vec<f64> {
        let base = |i| self.parent(i).filter(|_| !self.is_relative).map_or(0.0, |parent| q[parent]);
        (0..self.size()).map(|i| q[i] - base(i)).collect()
    }

    fn state(&self, bends: &[f64], rates: &[f64]) -> Vec<f64> {
        let mut halves = [bends.to_vec(), rates.to_vec()];
        for half in halves.iter_mut().filter(|_| !self.is_relative) {
            (0..self.size()).for_each(|i| half[i] += self.parent(i).map_or(0.0, |at| half[at]));
        }
        halves.concat()
    }

    /// The kinetic energy and the momentum of each bend, summed over the bodies.
    fn mechanics(&self, y: &[f64]) -> (f64, Vec<f64>) {
        let (n, first) = (self.size(), self.first_link());
        let (bends, rates) = (self.bends(&y[..n]), self.bends(&y[n..]));
        let speed = if first == 1 { rates[0] } else { 0.0 };
        let (mut momenta, mut frames) = (vec![0.0; n], Vec::<[f64; 6]>::new());
        momenta[0] = self.cart.as_ref().map_or(0.0, |cart| cart.mass * speed);
        let mut energy = 0.5 * momenta[0] * speed;
        let along = |[x, y, vx, vy, angle, rate]: [f64; 6], distance: f64| {
            let (dx, dy) = (distance * angle.sin(), -distance * angle.cos());
            [x + dx, y + dy, vx - rate * dy, vy + rate * dx, angle, rate]
        };
        for (i, link) in self.links.iter().enumerate() {
            let support = [0.0, 0.0, speed, 0.0, 0.0, 0.0];
            let mut hinge = link.parent.map_or(support, |at| along(frames[at], link.attach));
            (hinge[4], hinge[5]) = (hinge[4] + bends[first + i], hinge[5] + rates[first + i]);
            frames.push(hinge);
            let [x, y, vx, vy, _, rate] = along(hinge, link.com);
            energy += 0.5 * (link.mass * (vx * vx + vy * vy) + link.inertia * rate * rate);
            for at in std::iter::successors(Some(i), |&at| self.links[at].parent) {
                let moment = (x - frames[at][0]) * vy - (y - frames[at][1]) * vx;
                momenta[first + at] += link.mass * moment + link.inertia * rate;
            }
            momenta[0] += if first == 1 { link.mass * vx } else { 0.0 };
        }
        (energy, momenta)
    }

    /// With this link and its parent made into one straight body.
    fn welded(&self, index: usize) -> Self {
        let (mut tree, link) = (self.clone(), self.links[index].clone());
        let body = &mut tree.links[link.parent.unwrap()];
        let (mass, gap) = (body.mass + link.mass, link.attach + link.com - body.com);
        body.inertia += link.inertia + body.mass * link.mass / mass * gap * gap;
        (body.com, body.mass) = (body.com + link.mass / mass * gap, mass);
        tree.links.remove(index);
        for other in &mut tree.links {
            if other.parent == Some(index) {
                (other.parent, other.attach) = (link.parent, other.attach + link.attach);
            }
            other.parent = other.parent.map(|at| at - usize::from(at > index));
        }
        tree
    }

    fn run<K: Method<f64> + 'static>(&self, method: K, start: &[f64], to: f64) -> Run {
        let model = self.load();
        let steps = Steps { max_steps: Some(10_000), ..Steps::default() };
        let run = Runner::new(&model, method, (0.0, start), steps, Plan::new(to)).run();
        if let Some(error) = &run.ending.failure {
            panic!("{error}\n{}\n{start:?}", self.text());
        }
        let between = (0..500).map(|k| run.at(f64::from(k) / 500.0 * to).unwrap()).collect();
        Run { times: run.times().to_vec(), states: run.states().to_vec(), between }
    }
}

struct Run {
    times: Vec<f64>,
    states: Vec<Vec<f64>>,
    between: Vec<Vec<f64>>,
}

fn scattered(rng: &mut Rng, count: usize, size: f64) -> Vec<f64> {
    (0..count).map(|_| size * (2.0 * rng.f64() - 1.0)).collect()
}

/// Checks a run of a tree with stops, and returns its number of impacts.
fn check_impacts(mut tree: Tree, run: &Run) -> usize {
    let limit = |joint: &mut Link| joint.stops.map_or(f64::INFINITY, |stops| stops.0);
    let (limits, n) = (tree.joints().map(limit).collect::<Vec<_>>(), tree.size());
    let has_friction: Vec<_> = tree.joints().map(|joint| joint.friction > 0.0).collect();
    let gaps = |y: &[f64]| -> Vec<f64> {
        tree.bends(y).iter().zip(&limits).map(|(bend, limit)| limit - bend.abs()).collect()
    };
    for y in run.states.iter().chain(&run.between) {
        assert!(gaps(y).iter().all(|&gap| gap > -1e-9), "{:?}\n{}", gaps(y), tree.text());
    }
    let impacts = (1..run.times.len()).filter(|&k| run.times[k] == run.times[k - 1]);
    let check = |k: usize| {
        let [before, after] = [k - 1, k].map(|k| tree.mechanics(&run.states[k]));
        let what = format!("at {}: {before:?}, then {after:?}\n{}", run.times[k], tree.text());
        assert!(after.0 <= before.0 + 1e-10 * (1.0 + before.0), "{what}");
        let (gaps, bends) = (gaps(&run.states[k]), tree.bends(&run.states[k]));
        // A bounce below the tolerance is not followed, and the contacts just stop.
        let is_last = (n..2 * n).all(|i| (run.states[k][i] - run.states[k - 1][i]).abs() < 1e-2);
        let size = before.1.iter().fold(1.0, |most: f64, momentum| most.max(momentum.abs()));
        for i in 0..n {
            let impulse = after.1[i] - before.1[i];
            let is_on_stop = gaps[i] < 1e-9;
            // A stop can only push.
            let wrong = if is_on_stop { impulse * bends[i].signum() } else { impulse.abs() };
            assert!(
                wrong < 1e-9 * size || is_last && (is_on_stop || has_friction[i]),
                "{i} {what}"
            );
        }
    };
    impacts.map(check).count()
}

#[test]
fn no_stop_is_passed_and_an_impact_keeps_free_momenta_and_gains_no_energy() {
    let mut impacts = 0;
    // In the last four, contacts knock each other loose with ever fainter impacts.
    for seed in (0..SEEDS).chain([237, 443, 1161, 2933]) {
        let rng = &mut Rng::with_seed(seed);
        let mut tree = Tree::random(rng);
        for joint in tree.joints() {
            let restitution = [0.0, 1.0, rng.f64(), rng.f64()][rng.usize(..4)];
            joint.stops = (rng.f64() < 0.7).then(|| (0.2 + 0.5 * rng.f64(), restitution));
            joint.friction = if rng.f64() < 0.3 { 2.0 * rng.f64() } else { 0.0 };
        }
        let n = tree.size();
        let start = tree.state(&scattered(rng, n, 0.2), &scattered(rng, n, 4.0));
        let run = match seed % 4 {
            0 => tree.run(Rk4::new(0.002), &start, 3.0),
            1 => tree.run(Radau, &start, 3.0),
            _ => tree.run(Auto, &start, 3.0),
        };
        impacts += check_impacts(tree, &run);
    }
    assert!(impacts > 10 * usize::try_from(SEEDS).unwrap(), "{impacts}");
}

#[test]
fn a_stuck_joint_moves_as_a_welded_one() {
    let mut compared = 0;
    for seed in 0..SEEDS {
        let rng = &mut Rng::with_seed(seed);
        let mut tree = Tree::random(rng);
        let n = tree.size();
        let (mut bends, mut rates) = (scattered(rng, n, 1.0), scattered(rng, n, 1.0));
        let (mut welded, mut kept) = (tree.clone(), (0..n).collect::<Vec<_>>());
        for index in (0..tree.links.len()).rev() {
            if tree.links[index].parent.is_some() && rng.bool() {
                let coordinate = kept.remove(tree.first_link() + index);
                (bends[coordinate], rates[coordinate], tree.links[index].friction) =
                    (0.0, 0.0, 1e3);
                welded = welded.welded(index);
                compared += 1;
            }
        }
        let pick = |all: &[f64]| kept.iter().map(|&i| all[i]).collect::<Vec<_>>();
        let stuck = tree.run(Auto, &tree.state(&bends, &rates), 1.0);
        let whole = welded.run(Auto, &welded.state(&pick(&bends), &pick(&rates)), 1.0);
        let found = tree.bends(stuck.states.last().unwrap());
        let expected = welded.bends(whole.states.last().unwrap());
        assert_close(&tree.text(), &pick(&found), &expected, 1e-7);
        assert!((0..n).all(|i| kept.contains(&i) || found[i] == 0.0), "{found:?}");
    }
    assert!(compared > SEEDS / 2, "{compared}");
}

#[test]
fn friction_at_every_joint_brings_a_tree_to_rest_for_good() {
    for seed in 0..SEEDS {
        let rng = &mut Rng::with_seed(seed);
        let mut tree = Tree::random(rng);
        tree.joints().for_each(|joint| joint.friction = 0.5 + 2.0 * rng.f64());
        let n = tree.size();
        let start = tree.state(&scattered(rng, n, 1.0), &scattered(rng, n, 1.0));
        let run = tree.run(Auto, &start, 500.0);
        let end = run.states.last().unwrap();
        assert_eq!((&end[n..], end), (&vec![0.0; n][..], &run.between[400]), "{}", tree.text());
    }
}
