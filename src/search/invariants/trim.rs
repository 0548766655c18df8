//! The conjuncts that a proof needs, found backwards from the sinks.

use std::collections::BTreeMap;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use crate::kernel::logic::{Contents, Solver, Term};
use crate::kernel::system::{BEYOND, Conjuncts, ERROR, NodeId, Premise, by_cases};
use crate::search::path::PathProgram;
use crate::task::Stop;

/// Few of the conjuncts that keep each other and exclude the sinks, if there are such.
pub(crate) fn proof_among(program: &PathProgram, conjuncts: &Conjuncts) -> Result<Option<Conjuncts>, Stop> {
    let (mut needed, mut unproved) = (Conjuncts::default(), BTreeMap::<NodeId, Vec<Term>>::new());
    let mut solvers = FxHashMap::default();
    let mut new = vec![(ERROR, Term::boolean(false)), (BEYOND, Term::boolean(false))];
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
        for block in program.incoming(node) {
            let solver = solvers.entry(block.from).or_insert_with(|| Solver::new(program.system.meter()));
            for claim in hard.iter().copied().chain([Term::all(plain.iter().copied())]) {
                let breach = by_cases(block.guard & !block.backwards().apply(claim));
                let premises = program.system.premises(block.from, conjuncts, breach).into_iter();
                let (sure, open): (Vec<_>, Vec<_>) =
                    premises.partition(|premise| needed[premise.node].contains(&premise.conjunct));
                let formulas = |premises: &[Premise]| premises.iter().map(|premise| premise.formula).collect_vec();
                let Some(core) = solver.small_core(&[formulas(&sure), vec![breach]].concat(), &formulas(&open))? else {
                    return Ok(None);
                };
                let used = open.iter().filter(|premise| core.contains(&premise.formula));
                new.extend(used.map(|premise| (premise.node, premise.conjunct)));
            }
        }
    }
}
