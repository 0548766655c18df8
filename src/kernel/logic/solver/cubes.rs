//! Splits a hard query by the values of an unknown that it bounds to a few, as cube and conquer does (Heule et al., 2011).
//!
//! With a size or a count as a constant, products become linear, indices fold and loops end.

use rustc_hash::FxHashMap;

use crate::kernel::logic::{Kind, Term, subterms};
use crate::tuning::{FEWEST_USES_OF_A_SPLIT, MOST_CUBES};

pub(super) struct Split {
    pub unknown: Term,
    /// It is below this in every model, read as unsigned.
    pub count: u128,
    /// Whether it is an operand of a product or a quotient.
    pub is_factor: bool,
}

pub(super) fn best_split(formula: Term) -> Option<Split> {
    let mut bounds = FxHashMap::<Term, u128>::default();
    for (term, count) in formula.conjuncts().into_iter().filter_map(bound) {
        bounds.entry(term).and_modify(|known| *known = count.min(*known)).or_insert(count);
    }
    bounds.retain(|&term, count| *count <= MOST_CUBES && is_unknown(term));
    if bounds.is_empty() {
        return None;
    }
    let mut uses = FxHashMap::<Term, (bool, u128)>::default();
    for term in subterms([formula], |_| true) {
        let is_nonlinear = matches!(term.kind(), Kind::Mul(_, b) | Kind::Binary(_, _, b) if b.value().is_none());
        let operands = term
            .kind()
            .operands()
            .into_iter()
            .map(|own| own.unextended().filter(|_| is_nonlinear).map_or(own, |own| own.0));
        for operand in operands.filter(|operand| bounds.contains_key(operand)) {
            let (is_factor, count) = uses.entry(operand).or_default();
            (*is_factor, *count) = (*is_factor || is_nonlinear, *count + 1);
        }
    }
    let useful = uses.into_iter().filter(|&(_, (is_factor, uses))| is_factor || uses >= FEWEST_USES_OF_A_SPLIT);
    let (unknown, (is_factor, _)) =
        useful.max_by_key(|&(term, (is_factor, uses))| (is_factor, 64 * uses / bounds[&term].max(1), term))?;
    Some(Split { unknown, count: bounds[&unknown], is_factor })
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
