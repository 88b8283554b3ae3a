//! Lobas's inverted pendulum under an asymmetric follower force, with hard, linear and soft springs.
//!
//! A symmetric force buckles it at a pitchfork. A skew breaks the pitchfork into a smooth branch
//! and folds, where the pendulum jumps. Over the force and the skew, the folds meet in a cusp.

use std::error::Error;

use examples::check;
use pendulum_runtime::analysis::Kind;
use pendulum_runtime::plot::Figure;
use pendulum_runtime::prelude::*;

macro_rules! lobas {
    ($name:ident, $n:tt, $($law:tt)+) => {
        pendulum! {
            struct $name;
            const n = $n;
            params: { p: 0, skew: 0, c: 2 * n };
            gravity: 1;
            zero: up;
            chain: [l[1..=n] { length: 1/n, mass: 1/n, spring: $($law)+, damper: 0.2 }];
            restraint: { on: l[n], spring: 0.25 };
            follower: { on: l[n], force: p, tracking: 0.2, skew: skew };
        }
    };
}

lobas!(Hard1, 1, hard(c, 2));
lobas!(Hard2, 2, hard(c, 2));
lobas!(Hard4, 4, hard(c, 2));
lobas!(Linear1, 1, c);
lobas!(Linear2, 2, c);
lobas!(Linear4, 4, c);
lobas!(Soft1, 1, soft(c, 0.5));
lobas!(Soft2, 2, soft(c, 0.5));
lobas!(Soft4, 4, soft(c, 0.5));

const ONE_LINK_BUCKLES: f64 = 1.25 / 0.8;

/// The bifurcation diagram of a skewed pendulum, and the curve of its folds.
fn study<const N: usize>(
    springs: &str,
    [symmetric, skewed]: [impl Model<N, Real = f64>; 2],
) -> Result<[Figure; 2], Box<dyn Error>> {
    let title = format!("n = {N}, {springs} springs");
    let pitchfork = symmetric.continuation("p", 0.0, 10.0).run()?.bifurcations()[0];
    if N == 1 {
        check("the buckling load", pitchfork.parameter, ONE_LINK_BUCKLES, 1e-9)?;
    }
    let (from, to) = (0.5 * pitchfork.parameter, 1.5 * pitchfork.parameter);
    let folds =
        symmetric.bifurcation_curve(&pitchfork, ("p", from, to), ("skew", -0.3, 0.3)).run()?;
    print!("{title}: {pitchfork:.6}");
    for cusp in folds.bifurcations().iter().filter(|point| point.kind == Kind::Cusp) {
        print!(", cusp at ({:.4}, {:.4})", cusp.x, cusp.y);
    }

    // The skew detaches one branch, which is nearly upright beyond the pitchfork.
    let diagram = skewed.continuation("p", from, to).switch_branches();
    let diagram = diagram.also_through(1.3 * pitchfork.parameter, State::default()).run()?;
    let jumps = diagram.bifurcations().iter().filter(|point| point.kind == Kind::Fold);
    println!("; skewed, folds at {:.4?}", jumps.map(|fold| fold.parameter).collect::<Vec<_>>());
    Ok([diagram.plot().title(&title), folds.plot().title(title)])
}

macro_rules! study {
    ($springs:literal, $name:ident) => {
        study($springs, [0.0, 0.01].map(|skew| $name { skew, ..$name::default() }))?
    };
}

fn main() -> Result<(), Box<dyn Error>> {
    println!("One link should buckle at p = (c + 1/4 − g) / (1 − 0.2) = {ONE_LINK_BUCKLES}");
    let (diagrams, cusps): (Vec<_>, Vec<_>) = [
        study!("hard", Hard1),
        study!("linear", Linear1),
        study!("soft", Soft1),
        study!("hard", Hard2),
        study!("linear", Linear2),
        study!("soft", Soft2),
        study!("hard", Hard4),
        study!("linear", Linear4),
        study!("soft", Soft4),
    ]
    .into_iter()
    .map(Into::into)
    .unzip();
    let diagrams = Figure::grid(3, diagrams).title("Equilibria for a skew of 0.01 rad");
    diagrams.size(1000, 860).save(examples::output("lobas.png")?)?;
    let cusps = Figure::grid(3, cusps).title("Folds and cusps");
    cusps.size(1000, 860).save(examples::output("lobas_cusps.png")?)?;
    Ok(())
}
