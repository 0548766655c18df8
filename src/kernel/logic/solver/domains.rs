//! Constraints on unknowns with few values, as clauses over `unknown == value` (Gent, 2002).
//!
//! Unit propagation on these removes each value that has lost its support, which circuits of the bits do not.
//!
//! Each clause follows from the formula, and together they imply each conjunct that they replace.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Meter;
use crate::kernel::logic::{Contents, Kind, Range, Term, fold, subterms};
use crate::task::Stop;
use crate::tuning::{FEWEST_DOMAINS, LARGEST_DOMAIN, MOST_ROWS};

/// The values that the formula's bounds leave to each unknown, read as signed.
type Domains = BTreeMap<Term, Vec<i128>>;

/// Whether the formula bounds enough unknowns to few values for a closer look.
pub(super) fn suits(formula: Term) -> bool {
    domains(&formula.conjuncts()).len() >= FEWEST_DOMAINS
}

/// Facts that are equivalent to the formula, if most of its conjuncts are such constraints.
pub(super) fn tabulated(formula: Term, meter: &Meter) -> Result<Option<Vec<Term>>, Stop> {
    let conjuncts = formula.conjuncts();
    let domains = domains(&conjuncts);
    let scopes = conjuncts.iter().map(|&conjunct| scope(conjunct, &domains)).collect_vec();
    if scopes.iter().flatten().filter(|scope| scope.len() > 1).count()
        <= scopes.iter().filter(|own| own.is_none()).count()
    {
        return Ok(None);
    }
    let mut facts =
        domains.iter().map(|(&own, values)| Term::any(values.iter().map(|&value| is(own, value)))).collect_vec();
    let mut differing = FxHashSet::default();
    for (&conjunct, scope) in conjuncts.iter().zip(scopes) {
        let Some(scope) = scope else {
            facts.push(conjunct);
            continue;
        };
        let allowed = allowed_rows(conjunct, &scope, &domains, meter)?;
        if scope.len() == 2 && allowed.iter().all(|row| row[0] != row[1]) {
            differing.extend([(scope[0], scope[1]), (scope[1], scope[0])]);
        }
        facts.extend((0..scope.len()).flat_map(|position| supports(&scope, position, &allowed, &domains)));
    }
    facts.extend(permutations(&domains, &differing));
    Ok(Some(facts.into_iter().unique().collect()))
}

fn is(unknown: Term, value: i128) -> Term {
    unknown.equals(unknown.with_value(value as u128))
}

fn domains(conjuncts: &[Term]) -> Domains {
    let mut bounds = BTreeMap::<Term, Range>::new();
    for &conjunct in conjuncts {
        for (atom, holds) in [(conjunct, true), (!conjunct, false)] {
            if let Kind::Less { signed, left, right } = atom.kind() {
                narrow(&mut bounds, left, right, signed, holds);
            }
        }
    }
    let is_small = |range: &Range| range.high.checked_sub(range.low).is_some_and(|size| size < LARGEST_DOMAIN);
    bounds
        .into_iter()
        .filter(|own| is_small(&own.1))
        .map(|(own, range)| (own, (range.low..=range.high).collect()))
        .collect()
}

/// Takes in whether `unknown < limit` holds.
fn narrow(bounds: &mut BTreeMap<Term, Range>, unknown: Term, limit: Term, signed: bool, holds: bool) {
    let (Kind::Symbol(_), Some(_), limit) = (unknown.kind(), limit.value(), limit.range().low) else { return };
    let range = bounds.entry(unknown).or_insert(Range::full(unknown.width()));
    match (signed, holds) {
        (true, true) => range.high = range.high.min(limit.saturating_sub(1)),
        (true, false) => range.low = range.low.max(limit),
        (false, true) if limit > 0 => *range = Range { low: range.low.max(0), high: range.high.min(limit - 1) },
        (false, _) => {}
    }
}

/// The unknowns of a constraint whose table is small.
fn scope(constraint: Term, domains: &Domains) -> Option<Vec<Term>> {
    let is_plain = |part: &Term| !part.is_map() && part.definition().is_none();
    let parts = subterms([constraint], |_| !constraint.contains(Contents::MEMORY));
    let unknowns = parts.iter().copied().filter(|part| part.as_symbol().is_some()).collect_vec();
    let rows = unknowns.iter().try_fold(1_usize, |rows, own| rows.checked_mul(domains.get(own)?.len()))?;
    (parts.iter().all(is_plain) && (1..=3).contains(&unknowns.len()) && rows <= MOST_ROWS).then_some(unknowns)
}

fn allowed_rows(constraint: Term, scope: &[Term], domains: &Domains, meter: &Meter) -> Result<Vec<Vec<i128>>, Stop> {
    let (parts, mut values, mut allowed) = (subterms([constraint], |_| true), FxHashMap::default(), Vec::new());
    for row in scope.iter().map(|own| domains[own].iter().copied()).multi_cartesian_product() {
        meter.charge(parts.len() as u64 / 16)?;
        for &part in &parts {
            let value = match scope.iter().position(|&own| own == part) {
                Some(position) => row[position] as u128 & (u128::MAX >> (128 - part.width())),
                None => fold(part.kind(), part.width(), |operand| values[&operand]),
            };
            values.insert(part, value);
        }
        allowed.extend((values[&constraint] == 1).then_some(row));
    }
    Ok(allowed)
}

/// For each choice of the other unknowns, the values that are left to the one at this position.
fn supports(scope: &[Term], position: usize, allowed: &[Vec<i128>], domains: &Domains) -> Vec<Term> {
    let (own, others) = (scope[position], [&scope[..position], &scope[position + 1..]].concat());
    let left =
        allowed.iter().map(|row| ([&row[..position], &row[position + 1..]].concat(), row[position])).into_group_map();
    let mut clauses = Vec::new();
    for choice in others.iter().map(|other| domains[other].iter().copied()).multi_cartesian_product() {
        let is_chosen = Term::all(others.iter().zip(&choice).map(|(&other, &value)| is(other, value)));
        let (kept, lost): (Vec<i128>, Vec<i128>) =
            domains[&own].iter().partition(|value| left.get(&choice).is_some_and(|values| values.contains(value)));
        if kept.len() <= lost.len() {
            clauses.push(is_chosen.implies(Term::any(kept.into_iter().map(|value| is(own, value)))));
        } else {
            clauses.extend(lost.into_iter().map(|value| !(is_chosen & is(own, value))));
        }
    }
    clauses
}

/// Unknowns that all differ, and have no more values than there are of them, take each value.
fn permutations(domains: &Domains, differing: &FxHashSet<(Term, Term)>) -> Vec<Term> {
    let cliques = domains.keys().map(|&first| {
        let mut clique = BTreeSet::from([first]);
        for &other in domains.keys() {
            clique.extend(clique.iter().all(|&member| differing.contains(&(member, other))).then_some(other));
        }
        clique
    });
    let mut facts = Vec::new();
    for clique in cliques.unique() {
        let takers = clique.iter().flat_map(|&own| domains[&own].iter().map(move |&value| (value, is(own, value))));
        let takers = takers.into_group_map().into_iter().sorted().collect_vec();
        facts.push(Term::boolean(takers.len() >= clique.len()));
        facts
            .extend(takers.iter().filter(|_| takers.len() == clique.len()).map(|own| Term::any(own.1.iter().copied())));
    }
    facts
}
