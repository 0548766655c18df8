//! What invariants let one assume, and the formulas of k-induction (Sheeran, Singh and Stålmarck, 2000).

use super::quantifiers::{instances_at, reads_in};
use super::{BEYOND, ENTRY, ERROR, NodeId, NodeMap, System, Unfolding};
use crate::kernel::logic::{Contents, Symbol, Term};
use crate::task::Stop;

/// An invariant at each node.
pub(crate) type Conjuncts = NodeMap<Vec<Term>>;

/// A formula about the start of a node's blocks, which follows from one conjunct of the invariant at `node`.
#[derive(Clone, Copy)]
pub(crate) struct Premise {
    pub formula: Term,
    pub node: NodeId,
    pub conjunct: Term,
}

impl dyn System + '_ {
    /// The node's own invariant, and the summaries of the calls in its blocks. `goal` guides the choice of instances.
    pub fn premises(&self, node: NodeId, invariants: &Conjuncts, goal: Term) -> Vec<Premise> {
        let mut reads = None;
        let own = invariants[node].iter().filter(|_| node != ENTRY).map(|&conjunct| {
            let mut formula = conjunct;
            if conjunct.contains(Contents::BOUND) {
                formula = instances_at(conjunct, reads.get_or_insert_with(|| reads_in(goal)));
            }
            Premise { formula, node, conjunct }
        });
        let mut premises: Vec<Premise> = own.collect();
        for &(ref call, node) in self.calls(node) {
            premises.extend(invariants[node].iter().filter_map(|&conjunct| {
                let formula = call.guard.implies(self.encoding().at_call(call, conjunct)?);
                Some(Premise { formula, node, conjunct })
            }));
        }
        premises
    }

    /// The runs from the entry for so many blocks, when one comes to an error, and when it goes past the bound.
    pub fn base_case(&self, steps: usize) -> Result<(Unfolding<'_>, Term, Term), Stop> {
        let mut unfolding = Unfolding::from(self, ENTRY);
        let (mut error, mut beyond) = (Term::boolean(false), Term::boolean(false));
        for _ in 0..steps {
            self.meter().charge(0)?;
            unfolding.advance(|_| true)?;
            (error, beyond) = (error | unfolding.ends_at(ERROR), beyond | unfolding.ends_at(BEYOND));
        }
        Ok((unfolding, error, beyond))
    }

    /// The stretches of so many blocks that keep to the invariants, do not begin at the entry, and end in a sink.
    pub fn step_case(&self, steps: usize, invariants: &Conjuncts) -> Result<Term, Stop> {
        let start = Term::symbol(Symbol::Input { index: 0, step: 0 }, 32);
        let inner = self.reachable()?.into_iter().filter(|&node| node != ENTRY && !node.is_sink());
        let mut unfolding =
            Unfolding::new(self, inner.map(|node| (node, start.equals(start.with_value(node.raw().into())))).collect());
        let mut kept = Term::boolean(true);
        for position in 0..steps {
            self.meter().charge(0)?;
            for (node, is_there) in unfolding.places(position).to_vec() {
                kept = kept & is_there.implies(unfolding.at(position, Term::all(invariants[node].iter().copied())));
            }
            unfolding.advance(|_| true)?;
        }
        Ok(kept & (unfolding.ends_at(ERROR) | unfolding.ends_at(BEYOND)))
    }
}
