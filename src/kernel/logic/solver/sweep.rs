//! Sweeping (Kuehlmann et al., 2002): small parts of a large formula are refuted by themselves.
//!
//! A part that has no model is false wherever it stands. So many checks that are easy one by one stay easy together.

use rustc_hash::FxHashSet;

use super::{Meter, Solver};
use crate::kernel::logic::{Kind, Substitution, Term};
use crate::task::Stop;
use crate::tuning::{FEWEST_SWEPT_PARTS, LARGEST_SWEPT_PART, MILLISECOND};

/// An equivalent formula.
pub(super) fn swept(formula: Term, meter: &Meter) -> Result<Term, Stop> {
    let parts = alternatives(formula);
    if parts.len() < FEWEST_SWEPT_PARTS {
        return Ok(formula);
    }
    let (mut known, mut credit) = (Substitution::new(|_, _| None), 8);
    for part in parts {
        if meter.within(6 * MILLISECOND, || Solver::with(meter, part).refutes(&[]))? == Some(true) {
            known = known.with(part, Term::boolean(false)).with(!part, Term::boolean(true));
            credit += 2;
        } else if credit == 0 {
            break;
        } else {
            credit -= 1;
        }
    }
    Ok(known.apply(formula))
}

/// The small operands of the formula's disjunctions.
fn alternatives(formula: Term) -> Vec<Term> {
    let (mut found, mut seen, mut pending) = (Vec::new(), FxHashSet::default(), vec![(formula, false)]);
    while let Some((term, is_alternative)) = pending.pop() {
        match (term.kind(), (!term).kind()) {
            _ if !seen.insert(term) => {}
            (_, Kind::And(a, b)) => pending.extend([(!a, true), (!b, true)]),
            _ if is_alternative && is_small(term) => found.push(term),
            (Kind::And(a, b), _) => pending.extend([(a, false), (b, false)]),
            _ => {}
        }
    }
    found
}

fn is_small(term: Term) -> bool {
    let (mut seen, mut pending) = (Vec::new(), vec![term]);
    while let Some(part) = pending.pop().filter(|_| seen.len() <= LARGEST_SWEPT_PART) {
        if !seen.contains(&part) {
            seen.push(part);
            pending.extend(part.kind().operands());
        }
    }
    seen.len() <= LARGEST_SWEPT_PART
}
