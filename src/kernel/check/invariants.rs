//! Checking that invariants are inductive, backwards from what is claimed, so that needless conjuncts drop out.

use std::collections::BTreeMap;

use index_vec::{IndexVec, index_vec};
use rustc_hash::FxHashMap;

use crate::kernel::encode::{BlockId, Conjuncts, Graph, NodeId};
use crate::kernel::logic::{Contents, Solver, Term};
use crate::task::Stop;

pub(crate) type Invariants = IndexVec<NodeId, Term>;

/// The goals and the conjuncts that they rest on, if all of those hold after each of the given blocks that begins
/// where they hold. Nothing is assumed at the entry.
pub(crate) fn needed_conjuncts(
    graph: &Graph,
    conjuncts: &Conjuncts,
    goals: &[(NodeId, Term)],
    is_given: &dyn Fn(BlockId) -> bool,
) -> Result<Option<Conjuncts>, Stop> {
    let (mut needed, mut unproved) = (index_vec![Vec::new(); conjuncts.len()], BTreeMap::<NodeId, Vec<Term>>::new());
    let mut solvers = FxHashMap::default();
    let mut new = goals.to_vec();
    loop {
        for (node, conjunct) in new.drain(..) {
            if !needed[node].contains(&conjunct) {
                needed[node].push(conjunct);
                unproved.entry(node).or_default().push(conjunct);
            }
        }
        let Some((node, claims)) = unproved.pop_last() else { return Ok(Some(needed)) };
        // Quantified and nonlinear claims are much easier one at a time.
        let (hard, plain): (Vec<Term>, Vec<Term>) =
            claims.iter().partition(|claim| claim.contains(Contents::BOUND) || claim.contains(Contents::PRODUCT));
        for block in
            graph.nodes()[node].incoming.iter().filter(|&&block| is_given(block)).map(|&block| &graph.blocks()[block])
        {
            let solver = solvers.entry(block.from).or_insert_with(|| Solver::new(graph.encoding.meter));
            for claim in hard.iter().copied().chain([Term::all(plain.iter().copied())]) {
                let breach = block.guard & !block.backwards().apply(claim);
                let premises = graph.premises(block.from, conjuncts, breach);
                let (sure, open): (Vec<_>, Vec<_>) =
                    premises.iter().partition(|premise| needed[premise.node].contains(&premise.conjunct));
                let formulas = |premises: &[&crate::kernel::encode::Premise]| {
                    premises.iter().map(|premise| premise.formula).collect::<Vec<_>>()
                };
                let Some(core) = solver.small_core(&[formulas(&sure), vec![breach]].concat(), &formulas(&open))? else {
                    return Ok(None);
                };
                new.extend(
                    open.iter()
                        .filter(|premise| core.contains(&premise.formula))
                        .map(|premise| (premise.node, premise.conjunct)),
                );
            }
        }
    }
}
