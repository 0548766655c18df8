//! The obligations of invariants and summaries.
//!
//! By induction on the length of a run, the invariant of a node holds whenever the run is there. A call that has returned
//! is a shorter run that came to the callee's exit, so its summary may be assumed, in a recursion too. No invariant is
//! assumed at an entry to which no block leads. The blocks from there take only the constants that hold in every call.

use indexmap::IndexSet;
use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::certificate::Annotation;
use super::obligations::{Discharge, describe, misfit};
use crate::kernel::encode::Point;
use crate::kernel::logic::{Contents, Kind, Term, subterms};
use crate::kernel::program::FunctionId;
use crate::kernel::system::{Conjuncts, ENTRY, NodeId, Procedures, System, by_cases};
use crate::task::Stop;

/// The nodes whose blocks must be checked, and the invariants.
pub(super) fn read(system: &Procedures, annotation: &Annotation) -> Result<(Vec<NodeId>, Conjuncts), Stop> {
    let encoding = system.encoding();
    let given: FxHashMap<_, _> = annotation.iter().map(|(point, invariant)| (point, invariant)).collect();
    let is_entered = |function: FunctionId| encoding.facts.calls.functions[function].may_fail_or_recurse;
    let invariant = |node| match system.node(node).point {
        Point::Entry(function) if node == ENTRY || !is_entered(function) => Term::boolean(true),
        point => given.get(&encoding.portable(point)).map_or(Term::boolean(true), |invariant| invariant.term()),
    };
    let (mut found, mut next, mut checked) = (IndexSet::<_, FxBuildHasher>::from_iter([ENTRY]), 0, Vec::new());
    while let Some(&node) = found.get_index(next) {
        next += 1;
        if invariant(node).is_false() {
            continue;
        }
        checked.push(node);
        found.extend(system.outgoing(node)?.iter().map(|&block| system.block(block).to));
        // A callee that cannot fail matters only if something is claimed of it.
        for (call, exit) in system.calls(node).iter().filter(|(_, exit)| !invariant(*exit).is_true()) {
            found.extend([system.node_at(Point::Entry(call.callee)), *exit]);
        }
    }
    let invariants = admit(system, found.iter().map(|&node| invariant(node)).collect())?;
    if invariants.iter().any(|invariant| invariant.width() != 1) {
        return Err(misfit());
    }
    Ok((checked, found.into_iter().zip(invariants.into_iter().map(Term::conjuncts)).collect()))
}

/// Each block from the nodes keeps the invariants. With `excludes_sinks`, none leads to an error.
pub(super) fn are_inductive(
    system: &dyn System,
    (nodes, invariants): &(Vec<NodeId>, Conjuncts),
    excludes_sinks: bool,
    discharge: Discharge,
) -> Result<(), Stop> {
    for &node in nodes {
        let has_quantifiers = invariants[node].iter().any(|premise| premise.contains(Contents::BOUND));
        for block in system.outgoing(node)?.iter().map(|&block| system.block(block)) {
            let [from, to] = [node, block.to].map(|node| describe(system.encoding().program, system.node(node).point));
            let (title, claims) = match block.to.is_sink() {
                true if excludes_sinks => (format!("no run goes from {from} to {to}"), vec![Term::boolean(false)]),
                true => continue,
                false => {
                    // Quantified and nonlinear claims are much easier one at a time.
                    let is_hard = |claim: &Term| {
                        has_quantifiers || claim.contains(Contents::BOUND) || claim.contains(Contents::PRODUCT)
                    };
                    let (mut hard, plain): (Vec<_>, Vec<_>) = invariants[block.to].iter().copied().partition(is_hard);
                    hard.push(Term::all(plain));
                    (format!("the invariant at {to} holds after the block from {from}"), hard)
                }
            };
            let mut backwards = block.backwards();
            for claim in claims.into_iter().filter(|claim| !claim.is_true()) {
                let breach = by_cases(block.guard & !backwards.apply(claim));
                let premises = system.premises(node, invariants, breach).into_iter().map(|premise| premise.formula);
                discharge(&title, Term::all(premises) & breach)?;
            }
        }
    }
    Ok(())
}

/// Terms of a certificate, made fit to stand in obligations.
///
/// An input is new in each block, so none may speak of one. A symbol must have the sort of its slot. A conversion of a
/// pointer brings an axiom with it, so it is spelt out unless the program makes that very conversion.
pub(super) fn admit(system: &dyn System, terms: Vec<Term>) -> Result<Vec<Term>, Stop> {
    let parts = subterms(terms.iter().copied(), |_| true);
    let symbols = parts.iter().copied().filter(|part| part.as_symbol().is_some()).collect_vec();
    let blocks = system.nodes().flat_map(|node| system.node(node).blocks()).map(|&block| system.block(block));
    let (blocks, mut values) = (blocks.collect_vec(), Vec::new());
    for &symbol in &symbols {
        let calls = system.nodes().flat_map(|node| system.calls(node));
        let at_calls = calls.filter_map(|(call, _)| system.encoding().at_call(call, symbol));
        for value in blocks.iter().map(|block| block.update(symbol)).chain(at_calls).dedup() {
            if (value.width(), value.is_map()) != (symbol.width(), symbol.is_map()) {
                return Err(misfit());
            }
            values.push(value);
        }
    }
    if terms.iter().any(|term| term.is_map() || term.contains(Contents::INPUT)) {
        return Err(misfit());
    } else if parts.iter().all(|part| part.definition().is_none()) {
        return Ok(terms);
    }
    let own = subterms(blocks.iter().map(|block| block.guard).chain(values), |part| part.contains(Contents::MEMORY));
    let is_closed_address =
        |part: &Term| matches!(part.kind(), Kind::Address(..)) && !part.contains(Contents::VARIABLES);
    let kept: FxHashSet<Term> = own.into_iter().filter(is_closed_address).collect();
    Ok(terms.into_iter().map(|term| term.without_conversions(|conversion| kept.contains(&conversion))).collect())
}
