//! The searches. Each returns evidence, which becomes a verdict only through its check.

pub(crate) mod bmc;
pub(crate) mod covering;
mod fuzz;
pub(crate) mod impact;
pub(crate) mod intervals;
pub(crate) mod k_induction;
mod partial;
pub(crate) mod paths;
pub(crate) mod predicate;
pub(crate) mod shape;
pub(crate) mod summaries;
pub(crate) mod trace_abstraction;
pub(crate) mod value;
mod waitlist;

use itertools::Itertools;

pub(crate) use fuzz::{Found, Fuzzer};
pub(crate) use partial::Partial;
pub(crate) use waitlist::Order;

use crate::kernel::check::{Certificate, CheckedProof, Counterexample, Valuation};
use crate::kernel::logic::Term;
use crate::kernel::system::{Conjuncts, NodeId, NodeMap, System};
use crate::search::interpolate::Refiner;
use crate::search::path::Trace;
use crate::task::Stop;

/// One of the three engines that refine by interpolants.
pub(crate) type Interpolating = fn(&mut Refiner) -> Result<Finding, Stop>;

/// What a search of a system comes to.
pub(crate) enum Finding {
    Invariants(Conjuncts),
    KInduction {
        invariants: Conjuncts,
        steps: usize,
    },
    /// Each with the positions of its successors. The first is the one at the entry.
    States(Vec<(NodeId, Valuation, Vec<usize>)>),
    Feasible(Trace),
}

/// What a search of the program comes to.
pub(crate) enum Evidence {
    Counterexample(Counterexample),
    Certificate(Certificate),
    /// The search has had its certificate checked already.
    Proof(CheckedProof),
}

/// At each node, that one of the states there holds. What they all share stands outside the disjunction.
fn disjunctions(system: &dyn System, states: impl IntoIterator<Item = (NodeId, Term)>) -> Finding {
    let mut at_node = NodeMap::<Vec<Vec<Term>>>::default();
    states.into_iter().unique().for_each(|(node, state)| at_node[node].push(state.conjuncts()));
    let factored = |states: &[Vec<Term>]| {
        let is_shared = |part: &Term| states.iter().all(|state| state.contains(part));
        let shared = states.iter().flatten().copied().filter(is_shared).unique().collect_vec();
        let rests = states.iter().map(|state| Term::all(state.iter().copied().filter(|part| !shared.contains(part))));
        (Term::all(shared.iter().copied()) & Term::any(rests)).conjuncts()
    };
    Finding::Invariants(system.nodes().map(|node| (node, factored(&at_node[node]))).collect())
}

/// Picks the refinements after which coverage is told of the formulas: all at first, and then ever fewer.
#[derive(Default)]
struct Occasionally {
    count: u64,
    next: u64,
}

impl Occasionally {
    fn is_due(&mut self) -> bool {
        self.count += 1;
        let is_due = self.count >= self.next;
        if is_due {
            self.next = self.count + 1 + self.count / 8;
        }
        is_due
    }
}
