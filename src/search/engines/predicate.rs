//! Counterexample-guided abstraction refinement (Clarke et al., 2000) with lazy predicate abstraction (Henzinger,
//! Jhala, Majumdar and McMillan, 2004).

use index_vec::index_vec;
use indexmap::IndexSet;

use super::disjunctions;
use crate::search::cpa::{Arg, PredicateCpa, Reachability, in_context};
use crate::search::interpolate::{Finding, Refinement, Refiner};
use crate::task::Stop;

pub(super) fn search(refiner: &mut Refiner) -> Result<Finding, Stop> {
    search_with(refiner, |_| ())
}

/// Tells `observe` how many vertices have been made, after each exploration.
pub(crate) fn search_with(refiner: &mut Refiner, mut observe: impl FnMut(usize)) -> Result<Finding, Stop> {
    let graph = refiner.graph;
    let mut cpa = in_context(graph, PredicateCpa { refiner });
    let mut precision = (((), ()), index_vec![IndexSet::default(); graph.nodes().len()]);
    let mut reachability = Reachability::new(graph, &cpa);
    let mut report = super::Occasionally::default();
    while let Some(sink) = reachability.run(&mut cpa, &precision).inspect(|_| observe(reachability.arg.size()))? {
        let arg = &reachability.arg;
        let (vertices, blocks) = arg.path(Arg::<()>::ROOT, sink);
        let abstractions: Vec<_> = vertices.iter().map(|&vertex| arg[vertex].state.1.formula).collect();
        let interpolants = match cpa.1.refiner.refine(&blocks, &abstractions)? {
            Refinement::Feasible(finding) => return Ok(finding),
            Refinement::Interpolants(interpolants) => interpolants,
        };
        let mut pivot = sink;
        for (&vertex, interpolant) in
            vertices.iter().zip(interpolants).rev().skip(1).filter(|(_, interpolant)| !interpolant.is_true())
        {
            precision.1[arg[vertex].node].extend(interpolant.conjuncts());
            pivot = vertex;
        }
        if report.is_due() {
            reachability.record_reached();
            graph.record_formulas(
                precision
                    .1
                    .iter_enumerated()
                    .flat_map(|(node, predicates)| predicates.iter().map(move |&predicate| (node, predicate))),
            );
        }
        reachability.prune(&cpa, pivot);
    }
    reachability.record_reached();
    let states = reachability.reached().into_iter().map(|vertex| &reachability.arg[vertex]);
    Ok(Finding::Safe(disjunctions(
        graph,
        states.flat_map(|vertex| vertex.state.1.cubes.iter().map(|cube| (vertex.node, cube.1))),
    )))
}
