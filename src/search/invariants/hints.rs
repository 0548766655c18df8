//! Candidate invariants from outside a search: a witness's, and those that other searches have come upon.

use std::sync::{Mutex, MutexGuard, PoisonError};

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::zero_like;
use crate::kernel::logic::{PortableTerm, Substitution, Symbol, Term};
use crate::kernel::program::{Expr, LocId};
use crate::kernel::system::{Conjuncts, NodeId, System};
use crate::search::path::PathProgram;
use crate::tuning::MOST_SHARED_CANDIDATES;

type Shared = FxHashMap<LocId, IndexSet<PortableTerm, FxBuildHasher>>;

/// Where searches leave formulas for one another.
#[derive(Default)]
pub(crate) struct SharedCandidates(Mutex<Shared>);

/// Nothing trusts them.
pub(crate) struct Hints<'a> {
    pub conditions: &'a [(LocId, Expr)],
    pub shared: &'a SharedCandidates,
    /// Whether another search looks for invariants and summaries of the whole program, so that this one need not.
    pub has_partner: bool,
}

impl Hints<'_> {
    pub(super) fn at(&self, program: &PathProgram, node: NodeId) -> Vec<Term> {
        let shared = self.shared();
        let formulas = program.system.location(node).and_then(|location| shared.get(&location)).into_iter().flatten();
        let constants = program.system.node(node).constants();
        let mut known = Substitution::new(|_, symbol| Some(constants.value_of(symbol)));
        let formulas = formulas.map(|formula| known.apply(formula.term())).filter(|formula| formula.value().is_none());
        let formulas = conditions_at(program.system, node, self.conditions).into_iter().chain(formulas);
        formulas.filter(|&formula| program.speaks_of(node, formula)).collect()
    }

    /// Offers the conjuncts of a proof for some of the program.
    pub fn share(&self, program: &PathProgram, proof: &Conjuncts) {
        for (node, conjuncts) in proof.iter() {
            program
                .system
                .location(node)
                .into_iter()
                .for_each(|location| self.share_at(location, conjuncts.iter().copied()));
        }
    }

    /// The oldest make room.
    pub fn share_at(&self, location: LocId, formulas: impl Iterator<Item = Term>) {
        let mut shared = self.shared();
        let known = shared.entry(location).or_default();
        known.extend(formulas.map(PortableTerm::of));
        known.drain(..known.len().saturating_sub(MOST_SHARED_CANDIDATES));
    }

    fn shared(&self) -> MutexGuard<'_, Shared> {
        self.shared.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Those of the Boolean conditions that are at a node's location, as formulas about its state.
pub(crate) fn conditions_at(system: &dyn System, node: NodeId, conditions: &[(LocId, Expr)]) -> Vec<Term> {
    let (location, node) = (system.location(node), system.node(node));
    let values = conditions.iter().filter(|(place, _)| Some(*place) == location);
    let values = values.map(|(_, condition)| system.encoding().value_at(node.point, &node.constants(), condition));
    // The inputs stand for undefined results. Any guess at those will do for formulas that are only candidates.
    let mut guess =
        Substitution::new(|symbol, term: Term| matches!(symbol, Symbol::Input { .. }).then(|| zero_like(term)));
    values.flat_map(|value| guess.apply(value).conjuncts()).collect()
}
