//! Checking that a set of explicit states is closed under the blocks.

use index_vec::IndexVec;
use itertools::Itertools;
use rustc_hash::FxHashSet;

use crate::kernel::encode::{Graph, NodeId, Valuation};
use crate::kernel::logic::{Meter, Solver, Term};
use crate::task::Stop;

/// The states at one node, and the lists of places that they give values to.
struct Table<'a> {
    states: FxHashSet<&'a Valuation>,
    shapes: Vec<Vec<Term>>,
}

pub(super) fn are_closed(graph: &Graph, states: &IndexVec<NodeId, Vec<Valuation>>) -> Result<bool, Stop> {
    let tables: IndexVec<NodeId, Table> = states.iter().map(|states| Table::of(states)).collect();
    let is_well_formed = |state: &Valuation| {
        state.0.is_sorted_by(|a, b| a.0 < b.0) && state.0.iter().all(|pair| pair.1.value().is_some())
    };
    if !states[Graph::ENTRY].contains(&Valuation::default()) || !states.iter().flatten().all(is_well_formed) {
        return Ok(false);
    }
    for block in graph.blocks() {
        let (table, mut backwards) = (&tables[block.to], block.backwards());
        let shapes = if Graph::is_sink(block.to) { &[][..] } else { &table.shapes };
        let updates = shapes
            .iter()
            .map(|shape| shape.iter().map(|&place| (place, backwards.apply(place))).collect_vec())
            .collect_vec();
        for state in &states[block.from] {
            graph.encoding.meter.charge(1)?;
            let mut known = state.substitution();
            let guard = known.apply(block.guard);
            let after = |updates: &Vec<(Term, Term)>| {
                Valuation(updates.iter().map(|&(place, update)| (place, known.apply(update))).collect())
            };
            if !guard.is_false()
                && !table.covers(guard, &updates.iter().map(after).collect_vec(), graph.encoding.meter)?
            {
                return Ok(false);
            }
        }
    }
    Ok(true)
}

impl<'a> Table<'a> {
    fn of(states: &'a [Valuation]) -> Self {
        let shapes = states.iter().map(|state| state.0.iter().map(|pair| pair.0).collect_vec());
        Self { states: states.iter().collect(), shapes: shapes.unique().sorted_by_key(Vec::len).collect() }
    }

    /// Whether, wherever the guard holds, one of the lists of terms has the values of a state.
    fn covers<'m>(&self, guard: Term, outcomes: &[Valuation], meter: &'m Meter<'m>) -> Result<bool, Stop> {
        if outcomes.iter().any(|outcome| self.states.contains(outcome)) {
            return Ok(true);
        }
        let mut solver = Solver::with(meter, guard);
        while let Some(model) = solver.check(&[])?.model() {
            let values = |outcome: &Valuation| {
                Valuation(outcome.0.iter().map(|&(place, term)| (place, model.constant(term))).collect())
            };
            let Some(outcome) = outcomes.iter().find(|outcome| self.states.contains(&values(outcome))) else {
                return Ok(false);
            };
            solver.assert(!Term::all(outcome.0.iter().map(|&(_, term)| term.equals(model.constant(term)))));
        }
        Ok(true)
    }
}
