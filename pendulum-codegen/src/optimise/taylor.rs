//! Programs for the Taylor recurrences.

use super::plan::Given;
use super::{AT_STATE, Scheduler, frontier};
use crate::graph::{Depends, Node, NodeMap, Symbol, Term};
use crate::mechanics::Taylor;
use crate::module::program::Input;
use crate::module::{Body, Function, Series};

/// The products are padded with zeros to fill whole registers of so many `lanes`.
pub fn series(taylor: &Taylor, scheduler: Scheduler, lanes: usize) -> Series {
    let Taylor { graph, recurrence } = taylor;
    graph.enter(recurrence.glossary);
    // Products that share a series go side by side, so that the runtime loads it once for them all.
    let mut order: Vec<_> = (0..recurrence.products.len()).collect();
    order.sort_by_key(|&index| recurrence.products[index].into_iter().min());
    let products: &Vec<_> = &order.iter().map(|&index| recurrence.products[index]).collect();
    let coordinates = recurrence.accelerations.len();
    let width = products.len().next_multiple_of(lanes);
    let side = |side: usize| {
        (0..width)
            .map(move |index| products.get(index).map_or(graph.zero().node, |pair| pair[side]))
    };
    let results: Vec<Node> =
        side(0).chain(side(1)).chain(recurrence.accelerations.iter().copied()).collect();
    let (mut start, companions) = (recurrence.start.clone(), &recurrence.companions);
    start.extend(companions.iter().map(|companion| companion.value));
    start.extend(companions.iter().map(|companion| companion.rate));
    let first_constant = start.len();
    start.extend(frontier(graph, &results, |depends| !depends.on(Depends::TERM)));

    let mut given = Given::new();
    start
        .iter()
        .enumerate()
        .skip(first_constant)
        .for_each(|(index, &node)| given.insert(node, (Input::Constants, index)));
    let mut give =
        |term, input, index| given.insert(graph.symbol(Symbol::Term(term)).node, (input, index));
    for index in 0..coordinates {
        give(Term::Position(index), Input::Positions, index);
        give(Term::Rate(index), Input::Rates, index);
    }
    let terms = order.into_iter().chain(products.len()..width).map(Term::History);
    let terms = terms.chain([Term::Order, Term::InverseOrder, Term::InverseNextOrder, Term::Time]);
    terms.enumerate().for_each(|(index, term)| give(term, Input::Histories, index));

    let histories = (1..=width).map(|number| format!("history{number}"));
    let histories = histories.chain(["k", "inverse_k", "inverse_next_k", "t_k"].map(str::to_owned));
    let mut inputs = scheduler.inputs_after(&start);
    for (half, (_, names)) in inputs[1..].iter_mut().enumerate() {
        let more = companions.iter().map(|companion| companion.names[half].clone());
        *names = names.iter().cloned().chain(more).collect();
    }
    inputs.push((Input::Histories, histories.collect()));
    let mut places = NodeMap::new();
    results.iter().enumerate().rev().for_each(|(place, &node)| places.insert(node, place));
    Series {
        factors: products.iter().map(|pair| pair.map(|node| places[node])).collect(),
        start: Function {
            name: "series_start",
            summary: "The accelerations, the values and the rates of whatever is integrated beside the coordinates, and all else of order 0 that the recurrence needs.",
            inputs: scheduler.vocabulary.inputs(AT_STATE),
            body: Body::Program(scheduler.program(&start, &Given::new(), true)),
        },
        next: Function {
            name: "series_next",
            summary: "Order `k` of the first and the second series of each product, then of the accelerations. A name that ends in `_k` is that order of its quantity.",
            inputs,
            body: Body::Program(scheduler.program(&results, &given, true)),
        },
    }
}
