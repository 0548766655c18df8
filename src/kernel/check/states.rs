//! The obligations of a set of explicit states: each block leads from a state to one of its listed successors.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::annotation::admit;
use super::obligations::{Discharge, describe, misfit};
use super::{ExplicitState, Valuation};
use crate::kernel::encode::PortablePoint;
use crate::kernel::logic::{Contents, PortableTerm, Term};
use crate::kernel::system::{ENTRY, NodeId, System};
use crate::task::Stop;

pub(super) fn are_closed(
    system: &dyn System,
    points: &[PortablePoint],
    places: &[PortableTerm],
    states: &[ExplicitState],
    discharge: Discharge,
) -> Result<(), Stop> {
    let inner = system.reachable()?.into_iter().filter(|node| !node.is_sink());
    let ids: FxHashMap<_, _> = inner.map(|node| (system.encoding().portable(system.node(node).point), node)).collect();
    let nodes = points.iter().map(|point| ids.get(point).copied()).collect_vec();
    let places = admit(system, places.iter().map(PortableTerm::term).collect())?;
    let read = |state: &ExplicitState| -> Option<(NodeId, Valuation)> {
        let pair = |&(place, value): &(usize, u128)| places.get(place).map(|&place| (place, place.with_value(value)));
        let pairs = state.values.iter().map(pair).sorted().collect::<Option<_>>()?;
        state
            .successors
            .iter()
            .all(|&next| next < states.len())
            .then_some(((*nodes.get(state.point)?)?, Valuation(pairs)))
    };
    let valuations: Vec<_> = states.iter().map(read).collect::<Option<_>>().ok_or_else(misfit)?;
    if valuations.first() != Some(&(ENTRY, Valuation::default()))
        || places.iter().any(|place| place.contains(Contents::BOUND))
    {
        return Err(misfit());
    }
    let mut updates = FxHashMap::default();
    for (state, (node, valuation)) in states.iter().zip(&valuations) {
        system.meter().charge(1)?;
        let (mut known, mut escapes) = (valuation.substitution(), Term::boolean(false));
        for &id in system.outgoing(*node)? {
            let block = system.block(id);
            let guard = known.apply(block.guard);
            if guard.is_false() {
                continue;
            }
            let mut holds = |&(place, value): &(Term, Term)| {
                known.apply(*updates.entry((id, place)).or_insert_with(|| block.backwards().apply(place))).equals(value)
            };
            let successors = state.successors.iter().map(|&next| &valuations[next]).filter(|next| next.0 == block.to);
            escapes = escapes | (guard & !Term::any(successors.map(|next| Term::all(next.1.0.iter().map(&mut holds)))));
        }
        if !escapes.is_false() {
            let place = describe(system.encoding().program, system.node(*node).point);
            discharge(&format!("a state at {place} has only the listed successors"), escapes)?;
        }
    }
    Ok(())
}
