//! What the names and the results of a program mean.

use crate::description::Description;
use crate::graph::{Graph, Node, NodeMap};
use crate::mechanics::glossary::SHARED;
use crate::module::program::Program;

/// A line for each meaning among these nodes and their operands, in the order that they appear.
pub fn legend(graph: &Graph, nodes: &[Node]) -> Vec<String> {
    let (mut seen, mut visited) = (Vec::new(), NodeMap::new());
    let mut entries: Vec<(Vec<&str>, &str)> = Vec::new();
    for &node in nodes {
        let [first, second] = graph.op(node).operands();
        for part in [first, second, Some(node)].into_iter().flatten() {
            if visited.contains(part) {
                continue;
            }
            visited.insert(part, ());
            // Numbers and symbols are written as they are.
            let is_computed =
                graph.op(part).operands()[0].is_some() && graph.constant(part).is_none();
            let Some(name) = graph.name(part).filter(|_| is_computed) else { continue };
            if seen.contains(&name.quantity) {
                continue;
            }
            seen.push(name.quantity);
            let own = graph.scope().and_then(|glossary| glossary.meaning(name.quantity));
            let Some(meaning) = own.or_else(|| SHARED.meaning(name.quantity)) else { continue };
            match entries.iter_mut().find(|entry| entry.1 == meaning) {
                Some(entry) => entry.0.push(name.quantity),
                None => entries.push((vec![name.quantity], meaning)),
            }
        }
    }
    entries.iter().map(|(names, meaning)| format!("{}: {meaning}", names.join(", "))).collect()
}

/// Says what each result of the pose is, and where each kind starts.
pub fn label_pose(program: &mut Program, model: &Description) {
    let (layout, length) = (model.pose, program.length());
    let links: Vec<_> = model.links.iter().map(|link| format!("_{}", link.name)).collect();
    let joint = |index: usize| format!("_{}", model.coordinates[index].name.replace('.', "_"));
    let joints: Vec<_> = model.contacts.iter().map(|contact| joint(contact.coordinate)).collect();
    let arrows: Vec<_> = (1..=(length - layout.arrows) / 4).map(|n| n.to_string()).collect();
    let slides = if layout.slides < layout.limits { &links[..] } else { &[] };
    let one = [String::new()];
    let parts: [(usize, &[&str], &[String], &str); 9] = [
        (layout.pivot, &["pivot_x", "pivot_y"], &one, "the pivot"),
        (layout.support, &["support_x", "support_y"], &one, "the cart, or else the pivot"),
        (layout.hinges, &["hinge_x", "hinge_y"], &links, "each link"),
        (layout.tips, &["tip_x", "tip_y"], &links, "each link"),
        (layout.centres, &["centre_x", "centre_y"], &links, "each link"),
        (layout.masses, &["mass"], &links, "each link"),
        (layout.slides, &["along_x", "along_y", "extension"], slides, "each link"),
        (layout.limits, &["to_min", "to_max"], &joints, "each joint with friction or stops"),
        (layout.arrows, &["at_x", "at_y", "force_x", "force_y"], &arrows, "each drawn force"),
    ];
    for (start, quantities, owners, whose) in parts.into_iter().filter(|part| !part.2.is_empty()) {
        program
            .notes
            .legend
            .push(format!("from result {start}: {} of {whose}", quantities.join(", ")));
        for owner in owners {
            program
                .notes
                .labels
                .extend(quantities.iter().map(|quantity| format!("{quantity}{owner}")));
        }
    }
}
