//! Candidate invariants from outside a search: a witness's, and those that other searches have come upon.

use std::sync::{Mutex, MutexGuard, PoisonError};

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::PathProgram;
use crate::kernel::encode::{Conjuncts, NodeId};
use crate::kernel::logic::{PortableTerm, Term};
use crate::kernel::program::{Expr, LocId};

const MOST_AT_A_LOCATION: usize = 100;

type Shared = FxHashMap<LocId, IndexSet<PortableTerm, FxBuildHasher>>;

/// Where searches leave formulas for one another.
#[derive(Default)]
pub(crate) struct Board(Mutex<Shared>);

/// Nothing trusts them.
pub(crate) struct Hints<'a> {
    pub conditions: &'a [(LocId, Expr)],
    pub board: &'a Board,
    /// Whether another search looks for invariants and summaries of the whole program, so that this one need not.
    pub has_partner: bool,
}

impl Hints<'_> {
    pub(super) fn at(&self, program: &PathProgram, node: NodeId) -> Vec<Term> {
        let shared = self.shared();
        let formulas = program.graph.location(node).and_then(|location| shared.get(&location)).into_iter().flatten();
        let formulas = formulas.map(PortableTerm::term).filter(|&formula| program.speaks_of(node, formula));
        program.graph.conditions(node, self.conditions).into_iter().chain(formulas).collect()
    }

    /// Offers the conjuncts of a proof for some of the program. The oldest make room.
    pub(super) fn share(&self, program: &PathProgram, proof: &Conjuncts) {
        let mut shared = self.shared();
        for (node, conjuncts) in proof.iter_enumerated() {
            let Some(location) = program.graph.location(node) else { continue };
            let known = shared.entry(location).or_default();
            known.extend(conjuncts.iter().copied().map(PortableTerm::of));
            known.drain(..known.len().saturating_sub(MOST_AT_A_LOCATION));
        }
    }

    fn shared(&self) -> MutexGuard<'_, Shared> {
        self.board.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
