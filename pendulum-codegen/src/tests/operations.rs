//! Guards the speed of the generated code by counting its operations.

use super::check;
use crate::module::Role;
use crate::module::program::Results;

const ROPE: &str = "params: { c: 1, b: 1 };
    chain: [l[1..=100] { com: l[i] / 2, inertia: m[i] * l[i]^2 / 12, spring: c, damper: b }]";

#[test]
fn the_benchmark_models_keep_their_routes_and_their_operation_counts() {
    // The most multiplications and additions, and the most divisions, once the model is prepared.
    let budgets: [(&str, &str, usize, usize); 7] = [
        ("chain: [l1, l2]", "factorising", 24, 1),
        ("root: l1; children: [l2, l3]", "articulated bodies", 51, 1),
        ("chain: [l[1..=3]]", "tension", 52, 1),
        ("chain: [l[1..=5]]", "tension", 22 * 5, 3),
        ("chain: [l[1..=20]]", "tension", 24 * 20, 18),
        ("chain: [l[1..=100]]", "tension", 2475, 98),
        (ROPE, "force in each rod", 67 * 100, 100),
    ];
    for (body, method, arithmetic, divisions) in budgets {
        let checked = check(body);
        let accelerations = &checked.module()[Role::Accelerations];
        let usual = accelerations.helpers().first().unwrap_or(accelerations);
        let cost = usual.program().cost;
        assert!(usual.summary.contains(method), "{body}: {}", usual.summary);
        assert!(
            cost.multiplications + cost.additions <= arithmetic && cost.divisions <= divisions,
            "{body}: {cost}"
        );
        assert_eq!((cost.angles, cost.others), (checked.model.links.len(), 0), "{body}");
    }
}

#[test]
fn twenty_links_are_unrolled_whatever_their_loads() {
    let body = "params: { c: 1 }; chain: [l[1..=20] { com: 0.5, inertia: c, spring: hard(c, 2), damper: c, drag: c }]";
    assert!(matches!(
        check(body).module()[Role::Accelerations].program().result,
        Results::Values(_)
    ));
}

#[test]
fn a_taylor_step_needs_at_most_four_products_of_series_for_each_link() {
    for (links, most) in [(2, 8), (5, 20), (30, 120)] {
        let series =
            check(&format!("chain: [l[1..={links}]]; taylor: true")).module().series.unwrap();
        let products = series.factors.len();
        assert!(products <= most, "{products} products for {links} links");
    }
}
