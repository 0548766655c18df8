//! Linear arithmetic as a theory of the SAT solver, which is slow to see what sums and orderings imply.
//!
//! It gets the comparisons that a model makes true and false, and seeks integers for them by branch and bound. If there
//! are none, the comparisons to blame make a lemma. `forms` says why the integers stand for the vectors.

mod forms;
mod simplex;

use std::collections::BTreeSet;

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use self::simplex::{Failure, LOWER, Reason, Simplex, Sum, UPPER, Variable};
use crate::kernel::logic::{Contents, Kind, Operator, Term, count_work};
use crate::tuning::{MOST_BRANCHES, NARROW_BITS};

/// Wider vectors would take their bounds out of `i128`.
const WIDEST: u8 = 96;
/// A value with more parts is taken to have a sum.
const MOST_SEARCHED_TERMS: usize = 100;
/// The reason for what always holds.
const ALWAYS: Reason = 0;

pub(super) enum Finding {
    /// These formulas hold in the model, and cannot hold together.
    Conflict(Vec<Term>),
    /// Values for the terms that are not linear, under which the comparisons are as the model says.
    Values(FxHashMap<Term, u128>),
    Nothing,
}

/// What the simplex method cannot say of a variable.
#[derive(Clone, Copy)]
enum Split {
    Congruent { residue: i128, modulus: i128 },
    Differs(i128),
    Whole,
}

struct Problem<'a> {
    /// The model's values.
    value: &'a mut dyn FnMut(Term) -> u128,
    simplex: Simplex,
    splits: Vec<(Variable, Split, Reason)>,
    /// The formulas behind each reason. Later numbers stand for the branches under way.
    reasons: Vec<Vec<Term>>,
    forms: FxHashMap<(Term, Option<bool>), forms::Form>,
    sums: FxHashMap<Sum, Variable>,
    unknowns: Vec<(Term, Variable)>,
    branches: u32,
}

/// Whether the term is a comparison that is better left to this theory than to a circuit.
pub(super) fn is_wanted(term: Term) -> bool {
    let is_wide = |operand: Term| operand.range().signed_bits() > NARROW_BITS && operand.width() <= WIDEST;
    match term.kind() {
        Kind::Less { left, right, .. } => {
            (is_wide(left) || is_wide(right)) && (right.value().is_none() || has_sum(left))
        }
        Kind::Eq(a, b) => (is_wide(a) || is_wide(b)) && (has_sum(a) || has_sum(b)),
        _ => false,
    }
}

/// Whether the value may be a sum of unknowns or a quotient. The conditions that choose it do not count.
fn has_sum(value: Term) -> bool {
    let (mut pending, mut seen) = (vec![value], FxHashSet::default());
    while let Some(term) = pending.pop() {
        match term.kind() {
            _ if !term.contains(Contents::ARITHMETIC) || !seen.insert(term) => {}
            Kind::Add(_, summand) if summand.value().is_none() => return true,
            Kind::Binary(Operator::Divide { .. } | Operator::Remainder { .. }, ..) => return true,
            _ if seen.len() > MOST_SEARCHED_TERMS => return true,
            Kind::Ite(_, a, b) => pending.extend([a, b]),
            Kind::Select(..) => {}
            kind => pending.extend(kind.operands().into_iter().filter(|operand| operand.width() > 1)),
        }
    }
    false
}

/// Holds the comparisons among the terms against one another.
pub(super) fn solve(terms: &[Term], value: &mut dyn FnMut(Term) -> u128) -> Finding {
    let (simplex, splits, forms, sums, unknowns) = Default::default();
    let mut problem = Problem { value, simplex, splits, reasons: vec![Vec::new()], forms, sums, unknowns, branches: 0 };
    // Bounds on single unknowns come first, since they show that later sums do not wrap.
    let is_bound = |term: Term| term.kind().operands().iter().all(|operand| operand.kind().operands().len() != 2);
    let (bounds, others): (Vec<_>, Vec<_>) = terms.iter().partition(|&&term| is_bound(term));
    for term in bounds.into_iter().chain(others) {
        // A comparison whose numbers are too large is left out.
        _ = problem.assume(term);
    }
    problem.splits.sort_by_key(|(_, split, _)| matches!(split, Split::Whole));
    count_work(12 * problem.forms.len() as u64);
    match problem.search(problem.reasons.len()) {
        Ok(()) => Finding::Values(problem.values()),
        Err(Failure::Conflict(reasons)) => Finding::Conflict(
            reasons.into_iter().flat_map(|reason| &problem.reasons[reason]).copied().unique().collect(),
        ),
        Err(Failure::GivenUp) => Finding::Nothing,
    }
}

/// A variable, the side and the value of the bound for each of its two cases, and the reason for the split.
type BrokenSplit = (Variable, [(usize, i128); 2], Reason);

impl Problem<'_> {
    /// `branch` is the reason for the next branch.
    fn search(&mut self, branch: Reason) -> Result<(), Failure> {
        self.simplex.check()?;
        let Some((variable, sides, reason)) = self.broken_split().ok_or(Failure::GivenUp)? else { return Ok(()) };
        self.branches += 1;
        if self.branches > MOST_BRANCHES {
            return Err(Failure::GivenUp);
        }
        let (mut all, before) = (BTreeSet::from([reason]), self.simplex.bounds[variable]);
        for (side, limit) in sides {
            self.simplex.bound(variable, side, limit, branch);
            let mut reasons = match self.search(branch + 1) {
                Err(Failure::Conflict(reasons)) => reasons,
                other => return other,
            };
            self.simplex.bounds[variable] = before;
            if !reasons.remove(&branch) {
                return Err(Failure::Conflict(reasons));
            }
            all.extend(reasons);
        }
        Err(Failure::Conflict(all))
    }

    /// A variable whose value a split rules out, and two bounds of which one must hold. The outer `None` is an overflow.
    fn broken_split(&self) -> Option<Option<BrokenSplit>> {
        count_work(self.splits.len() as u64 / 2);
        for &(variable, split, reason) in &self.splits {
            let (numerator, denominator) = self.simplex.value(variable)?;
            let floor = if denominator == 1 { numerator } else { numerator.div_euclid(denominator) };
            let is_whole = floor.checked_mul(denominator)? == numerator;
            let (below, above) = match split {
                Split::Whole if !is_whole => (floor, floor + 1),
                Split::Differs(other) if is_whole && floor == other => (other - 1, other + 1),
                Split::Congruent { residue, modulus } => match floor.checked_sub(residue)?.rem_euclid(modulus) {
                    0 if is_whole => continue,
                    excess => (floor - excess, (floor - excess).checked_add(modulus)?),
                },
                _ => continue,
            };
            let mut sides = [(UPPER, below), (LOWER, above)];
            sides.sort_by_key(|side| side.1.abs_diff(floor));
            return Some(Some((variable, sides, reason)));
        }
        Some(None)
    }

    fn values(&self) -> FxHashMap<Term, u128> {
        let value = |&(term, variable): &(Term, Variable)| {
            let (numerator, denominator) = self.simplex.value(variable)?;
            Some((term, term.with_value((numerator / denominator) as u128).value()?))
        };
        let mut values: FxHashMap<Term, u128> = self.unknowns.iter().filter_map(value).collect();
        for &(term, _) in &self.unknowns {
            if let (Kind::Extract(whole, 0), Some(&low)) = (term.kind(), values.get(&term)) {
                values.entry(whole).or_insert(low);
            }
        }
        values
    }
}
