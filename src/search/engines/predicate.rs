//! Counterexample-guided abstraction refinement (Clarke et al., 2000) with lazy predicate abstraction (Henzinger,
//! Jhala, Majumdar and McMillan, 2004).

use itertools::Itertools;

use super::{Finding, Occasionally, disjunctions};
use crate::kernel::system::NodeMap;
use crate::search::cpa::{Abstraction, Blocks, PredicateCpa, ROOT, Reachability};
use crate::search::interpolate::{Refinement, Refiner};
use crate::task::Stop;

pub(crate) fn search(refiner: &mut Refiner) -> Result<Finding, Stop> {
    search_with(refiner, |_| ())
}

/// Tells `observe` how many vertices have been made, after each exploration.
pub(crate) fn search_with(refiner: &mut Refiner, mut observe: impl FnMut(usize)) -> Result<Finding, Stop> {
    let (system, recorder) = (refiner.system, refiner.recorder);
    let mut reachability = Reachability::new(Blocks { system, recorder }, Abstraction::any_state())?;
    let (mut precision, mut report) = (NodeMap::default(), Occasionally::default());
    loop {
        let mut abstractor = PredicateCpa { system, entailment: &mut refiner.entailment };
        let sink = reachability.run(&mut abstractor, &precision, system.meter())?;
        let arg = &reachability.arg;
        observe(arg.size());
        let reached = || reachability.reached().into_iter().map(|vertex| &arg[vertex]);
        let Some(sink) = sink else {
            recorder.hold_nodes(system, reached().map(|vertex| vertex.node));
            let cubes = reached().flat_map(|vertex| vertex.state.cubes.iter().map(|cube| (vertex.node, cube.1)));
            return Ok(disjunctions(system, cubes));
        };
        let (vertices, blocks) = arg.path(ROOT, sink);
        let abstractions = vertices.iter().map(|&vertex| arg[vertex].state.formula).collect_vec();
        let interpolants = match refiner.refine(&blocks, &abstractions)? {
            Refinement::Feasible(trace) => return Ok(Finding::Feasible(trace)),
            Refinement::Interpolants(interpolants) => interpolants,
        };
        let mut pivot = sink;
        for (&vertex, interpolant) in vertices.iter().zip(interpolants).rev().skip(1) {
            if !interpolant.is_true() {
                precision[arg[vertex].node].extend(interpolant.conjuncts());
                pivot = vertex;
            }
        }
        if report.is_due() {
            recorder.hold_nodes(system, reached().map(|vertex| vertex.node));
            let predicates =
                precision.iter().flat_map(|(node, own)| own.iter().map(move |&predicate| (node, predicate)));
            recorder.hold_labels(system, predicates);
        }
        reachability.prune(pivot);
    }
}
