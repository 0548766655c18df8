//! Explicit-value analysis with refinement of the tracked variables (Beyer and Löwe, 2013).

use std::collections::BTreeSet;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::Finding;
use crate::coverage::Recorder;
use crate::kernel::check::Valuation;
use crate::kernel::logic::{Contents, Kind, Term};
use crate::kernel::system::{BlockId, ENTRY, NodeMap, System, Unfolding};
use crate::search::cpa::{Blocks, ROOT, Reachability, ValueCpa, VertexId};
use crate::search::interpolate::{Refinement, Refiner};
use crate::search::path::{PathProgram, places_in};
use crate::task::Stop;

pub(crate) fn search(system: &dyn System, recorder: &Recorder) -> Result<Finding, Stop> {
    let (program, mut refiner) = (PathProgram::whole(system)?, Refiner::new(system, recorder, None));
    let mut precision = NodeMap::default();
    loop {
        let mut reachability = Reachability::new(Blocks { system, recorder }, Valuation::default())?;
        let sink = reachability.run(&mut ValueCpa::new(system), &precision, system.meter());
        recorder.hold_nodes(system, reachability.reached().into_iter().map(|vertex| reachability.arg[vertex].node));
        let Some(sink) = sink? else { return Ok(closed_states(reachability)) };
        let (vertices, blocks) = reachability.arg.path(ROOT, sink);
        let labels = vertices.iter().map(|&vertex| reachability.arg[vertex].state.formula()).collect_vec();
        let interpolants = match refiner.refine(&blocks, &labels)? {
            Refinement::Feasible(trace) => return Ok(Finding::Feasible(trace)),
            Refinement::Interpolants(interpolants) => interpolants,
        };
        if !track(&program, &mut precision, places_on(system, &blocks, &interpolants)) {
            return Err(Stop::Incomplete("explicit values cannot rule out a spurious path".into()));
        }
    }
}

/// Nothing was pruned, so each vertex is a state.
fn closed_states(mut reachability: Reachability<Blocks, Valuation>) -> Finding {
    let mut coverers: FxHashMap<_, _> = reachability.coverings().into_group_map().into_iter().collect();
    let ids = (0..reachability.arg.size()).map(VertexId::new);
    let state = |id| {
        let vertex = &mut reachability.arg[id];
        let successors = vertex.children.iter().copied().chain(coverers.remove(&id).unwrap_or_default());
        let successors = successors.map(VertexId::index).sorted().dedup().collect();
        (vertex.node, std::mem::take(&mut vertex.state), successors)
    };
    Finding::States(ids.map(state).collect())
}

/// The variables in the interpolants, and the cells that they read on this path.
fn places_on(system: &dyn System, blocks: &[BlockId], interpolants: &[Term]) -> BTreeSet<Term> {
    let (mut unfolding, mut found) = (Unfolding::from(system, ENTRY), BTreeSet::new());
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
fn track(program: &PathProgram, tracked: &mut NodeMap<BTreeSet<Term>>, places: BTreeSet<Term>) -> bool {
    let mut is_new = false;
    for node in program.system.nodes() {
        for &place in places.iter().filter(|&&place| place.contains(Contents::STATE) && program.speaks_of(node, place))
        {
            is_new |= tracked[node].insert(place);
        }
    }
    is_new
}
