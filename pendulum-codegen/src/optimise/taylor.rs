//! Programs for the Taylor recurrences.

use super::plan::Given;
use super::{AT_STATE, FIXED, Scheduler, cheapest, frontier};
use crate::graph::{Depends, Node, NodeMap, Symbol, Term};
use crate::mechanics::{Recurrence, Taylor};
use crate::module::program::Input;
use crate::module::{self, Body, Cost, Function, Series};

/// The products are padded with zeros to fill whole registers of so many `lanes`.
pub fn series(taylor: &Taylor, scheduler: Scheduler, lanes: usize) -> Series {
    let graph = &taylor.graph;
    let weight = |recurrence: &Recurrence| {
        let nodes =
            graph.cone(&recurrence.accelerations, |node| !graph.depends(node).on(Depends::TERM));
        // A history has about eight terms, but four go at once; and its two series are stored.
        Cost::of(graph, &nodes).weight() + 6 * recurrence.products.len()
    };
    let (first, second) = cheapest(&taylor.recurrences, weight, |recurrence| &recurrence.route);
    let summary = "Positive where the faster series serves.";
    let fallback = first.route.margin.zip(second).map(|(margin, second)| {
        let names = ["safe_series_start", "safe_series_next"];
        graph.enter(first.route.method.glossary());
        (
            scheduler.function("series_margin", summary, FIXED, &[margin]),
            functions(names, second, scheduler, lanes),
        )
    });
    Series {
        recurrence: functions(["series_start", "series_next"], first, scheduler, lanes),
        fallback,
    }
}

fn functions(
    names: [&'static str; 2],
    recurrence: &Recurrence,
    scheduler: Scheduler,
    lanes: usize,
) -> module::Recurrence {
    let graph = scheduler.graph;
    graph.enter(recurrence.route.method.glossary());
    let (products, coordinates) = (&recurrence.products, recurrence.accelerations.len());
    let width = products.len().next_multiple_of(lanes);
    let side = |side: usize| {
        (0..width)
            .map(move |index| products.get(index).map_or(graph.zero().node, |pair| pair[side]))
    };
    let results: Vec<Node> =
        side(0).chain(side(1)).chain(recurrence.accelerations.iter().copied()).collect();
    let mut start = recurrence.route.accelerations.clone();
    start.extend(frontier(graph, &results, |depends| !depends.on(Depends::TERM)));

    let mut given = Given::new();
    start
        .iter()
        .enumerate()
        .skip(coordinates)
        .for_each(|(index, &node)| given.insert(node, (Input::Constants, index)));
    let mut give =
        |term, input, index| given.insert(graph.symbol(Symbol::Term(term)).node, (input, index));
    for index in 0..coordinates {
        give(Term::Position(index), Input::Positions, index);
        give(Term::Rate(index), Input::Rates, index);
    }
    let terms = (0..width).map(Term::History).chain([Term::Order, Term::InverseOrder, Term::Time]);
    terms.enumerate().for_each(|(index, term)| give(term, Input::Histories, index));

    let histories = (1..=width).map(|number| format!("history{number}"));
    let histories = histories.chain(["k", "inverse_k", "t_k"].map(str::to_owned));
    let mut inputs = scheduler.inputs_after(&start);
    inputs.push((Input::Histories, histories.collect()));
    let mut places = NodeMap::new();
    results.iter().enumerate().rev().for_each(|(place, &node)| places.insert(node, place));
    module::Recurrence {
        factors: products.iter().map(|pair| pair.map(|node| places[node])).collect(),
        start: Function {
            name: names[0],
            summary: "The accelerations, then all else of order 0 that the recurrence needs.",
            inputs: scheduler.vocabulary.inputs(AT_STATE),
            body: Body::Program(scheduler.program(&start, &Given::new(), true)),
        },
        next: Function {
            name: names[1],
            summary: "Order `k` of the first and the second series of each product, then of the accelerations. A name that ends in `_k` is that order of its quantity.",
            inputs,
            body: Body::Program(scheduler.program(&results, &given, true)),
        },
    }
}
