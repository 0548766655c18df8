//! What invariants let one assume, and the formulas of k-induction (Sheeran, Singh and Stålmarck, 2000).

use index_vec::IndexVec;

use super::{Graph, NodeId, Unfolding};
use crate::kernel::logic::{Contents, Kind, OBJECT_BITS, Symbol, Term, subterms};

/// More instances of one quantified invariant than this cost more than they are likely to bring.
const MOST_INSTANCES: usize = 12;

pub(crate) type Conjuncts = IndexVec<NodeId, Vec<Term>>;

/// A formula about the start of a node's blocks, which follows from one conjunct of the invariant at `node`.
#[derive(Clone, Copy)]
pub(crate) struct Premise {
    pub formula: Term,
    pub node: NodeId,
    pub conjunct: Term,
}

impl Graph<'_> {
    /// The node's own invariant, and the summaries of the calls in its blocks. `goal` guides the choice of instances.
    pub fn premises(&self, node: NodeId, invariants: &Conjuncts, goal: Term) -> Vec<Premise> {
        let mut indices = None;
        let own = invariants[node].iter().filter(|_| node != Self::ENTRY).map(|&conjunct| {
            let mut formula = conjunct;
            if conjunct.contains(Contents::BOUND) {
                formula = instances_at(conjunct, indices.get_or_insert_with(|| read_indices(goal)));
            }
            Premise { formula, node, conjunct }
        });
        let summaries = self.nodes()[node].summary_uses.iter().flat_map(|call| {
            let node = self.node_at(call.exit);
            let formula = |conjunct| call.guard.implies(self.encoding.apply_summary(call, conjunct));
            invariants[node].iter().map(move |&conjunct| Premise { formula: formula(conjunct), node, conjunct })
        });
        own.chain(summaries).collect()
    }

    /// The runs from the entry that come to a sink within so many blocks.
    pub fn base_case(&self, steps: usize) -> (Unfolding<'_>, Term, Term) {
        let mut unfolding = Unfolding::from(self, Self::ENTRY);
        let (mut error, mut beyond) = (Term::boolean(false), Term::boolean(false));
        for _ in 0..steps {
            unfolding.advance(|_| true);
            (error, beyond) = (error | unfolding.ends_at(Self::ERROR), beyond | unfolding.ends_at(Self::BEYOND));
        }
        (unfolding, error, beyond)
    }

    /// The stretches of so many blocks that keep to the invariants, do not begin at the entry, and end in a sink.
    pub fn step_case(&self, steps: usize, invariants: &Conjuncts) -> Term {
        let start = Term::symbol(Symbol::Input { index: 0, step: 0 }, 32);
        let inner = self.nodes().indices().filter(|&node| node != Self::ENTRY && !Self::is_sink(node));
        let mut unfolding =
            Unfolding::new(self, inner.map(|node| (node, start.equals(start.with_value(node.raw().into())))).collect());
        let mut kept = Term::boolean(true);
        for position in 0..steps {
            for (node, is_there) in unfolding.places(position).to_vec() {
                kept = kept & is_there.implies(unfolding.at(position, Term::all(invariants[node].iter().copied())));
            }
            unfolding.advance(|_| true);
        }
        kept & (unfolding.ends_at(Self::ERROR) | unfolding.ends_at(Self::BEYOND))
    }
}

/// The reads of memory in a formula: each map with an offset.
fn read_indices(formula: Term) -> Vec<(Term, Term)> {
    let reads = subterms([formula], |term| term.contains(Contents::MEMORY)).into_iter();
    reads
        .filter_map(|read| if let Kind::Select(map, index) = read.kind() { Some((map, index)) } else { None })
        .collect()
}

/// A formula that follows from an invariant, and has the instances of it that a goal is likely to need.
pub(crate) fn instances(invariant: Term, goal: Term) -> Term {
    let reads = read_indices(goal);
    Term::all(invariant.conjuncts().into_iter().map(|conjunct| instances_at(conjunct, &reads)))
}

/// The bound variable stands for an offset, so it is tried at each offset where the formula's maps are read.
fn instances_at(quantified: Term, reads: &[(Term, Term)]) -> Term {
    let Some(&bound) = quantified.symbols(Contents::BOUND).first() else { return quantified };
    let maps: Vec<Term> = read_indices(quantified)
        .into_iter()
        .filter(|read| read.1.contains(Contents::BOUND))
        .map(|read| read.0)
        .collect();
    let alike = reads.iter().filter(|read| maps.contains(&read.0) && read.1.width() == OBJECT_BITS + bound.width());
    let offsets = alike.map(|read| read.1.offset_part()).take(MOST_INSTANCES);
    Term::all(offsets.map(|offset| quantified.replace(bound, offset))) & quantified
}
