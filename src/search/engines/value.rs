//! Explicit-value analysis with refinement of the tracked variables (Beyer and Löwe, 2013).

use std::collections::BTreeSet;

use index_vec::{IndexVec, index_vec};

use super::Step;
use crate::kernel::check::{Evidence, Proof};
use crate::kernel::encode::{BlockId, Graph, NodeId, Unfolding};
use crate::kernel::logic::{Contents, Kind, Term};
use crate::search::cpa::{Arg, Reachability, ValueCpa, in_context};
use crate::search::interpolate::{PathProgram, Refinement, Refiner, places_in};
use crate::task::Stop;

pub(super) fn search<'g>(graph: &'g Graph<'g>) -> Result<Step<'g>, Stop> {
    let (program, mut refiner) = (PathProgram::whole(graph), Refiner::path_by_path(graph));
    let mut precision = (((), ()), index_vec![BTreeSet::new(); graph.nodes().len()]);
    loop {
        let mut cpa = in_context(graph, ValueCpa::new(graph));
        let mut reachability = Reachability::new(graph, &cpa);
        let sink = reachability.run(&mut cpa, &precision);
        reachability.record_reached();
        let Some(sink) = sink? else {
            let mut states = index_vec![Vec::new(); graph.nodes().len()];
            for vertex in reachability.reached() {
                let vertex = &mut reachability.arg[vertex];
                states[vertex.node].push(std::mem::take(&mut vertex.state.1));
            }
            return Ok(Step::Evidence(Evidence::Proof(Proof::States(graph, states))));
        };
        let (vertices, blocks) = reachability.arg.path(Arg::<()>::ROOT, sink);
        let labels: Vec<Term> = vertices.iter().map(|&vertex| reachability.arg[vertex].state.1.formula()).collect();
        let interpolants = match refiner.refine(&blocks, &labels)? {
            Refinement::Feasible(finding) => return Ok(Step::of(graph, finding)),
            Refinement::Interpolants(interpolants) => interpolants,
        };
        if !track(&program, &mut precision.1, places_on(graph, &blocks, &interpolants)) {
            return Err(Stop::Incomplete("explicit values cannot rule out a spurious path".into()));
        }
    }
}

/// The variables in the interpolants, and the cells that they read on this path.
fn places_on(graph: &Graph, blocks: &[BlockId], interpolants: &[Term]) -> BTreeSet<Term> {
    let (mut unfolding, mut found) = (Unfolding::from(graph, Graph::ENTRY), BTreeSet::new());
    for (&block, &interpolant) in blocks.iter().zip(&interpolants[1..]) {
        unfolding.extend(block);
        found.extend(places_in([interpolant]).into_iter().filter_map(|place| {
            match place.kind() {
                Kind::Select(map, index) => Some(unfolding.at(unfolding.len(), index))
                    .filter(|index| index.value().is_some())
                    .map(|index| map.select(index)),
                _ => Some(place),
            }
        }));
    }
    found
}

/// Tracks the places wherever they matter, and says whether any is new.
fn track(program: &PathProgram, tracked: &mut IndexVec<NodeId, BTreeSet<Term>>, places: BTreeSet<Term>) -> bool {
    let mut is_new = false;
    for (node, tracked) in tracked.iter_mut_enumerated() {
        for &place in places.iter().filter(|&&place| place.contains(Contents::STATE) && program.speaks_of(node, place))
        {
            is_new |= tracked.insert(place);
        }
    }
    is_new
}
