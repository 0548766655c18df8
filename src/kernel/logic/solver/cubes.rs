//! Splits a hard query by the values of an unknown that it bounds to a few, as cube and conquer does (Heule et al., 2011).
//!
//! With a size or a count as a constant, products become linear, indices fold and loops end.

use rustc_hash::FxHashMap;

use crate::kernel::logic::{Kind, Term, subterms};
use crate::tuning::{FEWEST_USES_OF_A_SPLIT, MOST_CUBES};

/// An unknown, and a number that it is below in every model, read as unsigned.
pub(super) fn best_split(formula: Term) -> Option<(Term, u128)> {
    let mut bounds = FxHashMap::<Term, u128>::default();
    for (term, count) in formula.conjuncts().into_iter().filter_map(bound) {
        bounds.entry(term).and_modify(|known| *known = count.min(*known)).or_insert(count);
    }
    bounds.retain(|&term, count| *count <= MOST_CUBES && is_unknown(term));
    if bounds.is_empty() {
        return None;
    }
    let mut uses = FxHashMap::<Term, u128>::default();
    for term in subterms([formula], |_| true) {
        let is_nonlinear = matches!(term.kind(), Kind::Mul(_, b) | Kind::Binary(_, _, b) if b.value().is_none());
        for operand in term.kind().operands().into_iter().filter(|operand| bounds.contains_key(operand)) {
            *uses.entry(operand).or_default() += if is_nonlinear { FEWEST_USES_OF_A_SPLIT } else { 1 };
        }
    }
    let useful = uses.into_iter().filter(|&(_, uses)| uses >= FEWEST_USES_OF_A_SPLIT);
    useful.max_by_key(|&(term, uses)| (64 * uses / bounds[&term].max(1), term)).map(|(term, _)| (term, bounds[&term]))
}

fn bound(conjunct: Term) -> Option<(Term, u128)> {
    match (conjunct.kind(), (!conjunct).kind()) {
        (Kind::Less { signed: false, left, right }, _) => Some((left, right.value()?)),
        (_, Kind::Less { signed: false, left, right }) => Some((right, left.value()?.checked_add(1)?)),
        _ => None,
    }
}

fn is_unknown(term: Term) -> bool {
    match term.kind() {
        Kind::Concat(high, low) => is_unknown(high) && is_unknown(low),
        kind => matches!(kind, Kind::Symbol(_) | Kind::Select(..)),
    }
}

/// It has the formula's models in which the unknown has this value.
pub(super) fn cube(formula: Term, unknown: Term, value: u128) -> Term {
    let (mut rewritten, mut parts) = (FxHashMap::default(), vec![(unknown, unknown.with_value(value))]);
    while let Some((part, value)) = parts.pop() {
        rewritten.insert(part, value);
        if let Kind::Concat(high, low) = part.kind() {
            parts.extend([(high, value.extract(low.width(), high.width())), (low, value.extract(0, low.width()))]);
        }
    }
    for term in subterms([formula], |_| true) {
        let new = rewritten.get(&term).copied().unwrap_or_else(|| term.rebuild(|operand| rewritten[&operand]));
        rewritten.insert(term, new);
    }
    rewritten[&formula] & unknown.equals(unknown.with_value(value))
}
