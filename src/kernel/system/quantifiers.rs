//! Instances of quantified invariants, chosen by matching their reads of memory with a goal's (Detlefs et al., 2005).
//!
//! Any instance follows from its invariant, so a poor match can lose a proof and never make one.

use itertools::Itertools;

use crate::kernel::logic::{Contents, Kind, OBJECT_BITS, Operator, Polynomial, Substitution, Term, subterms};
use crate::kernel::program::scalar::sign_extend;
use crate::tuning::{MOST_CASES_OF_A_GOAL, MOST_INSTANCES, MOST_VALUES_OF_A_BINDER};

/// Binders, each with a value for it.
pub(crate) type Matches = Vec<(Term, Term)>;

/// The terms of a formula that read a cell of memory.
pub(crate) fn reads_in(formula: Term) -> Vec<Term> {
    let mut reads = subterms([formula], |term| term.contains(Contents::MEMORY));
    reads.retain(|read| matches!(read.kind(), Kind::Select(_, index) if index.width() > OBJECT_BITS));
    reads
}

/// A formula that follows from an invariant, and has the instances of it that a goal is likely to need.
pub(crate) fn instances(invariant: Term, goal: Term) -> Term {
    let reads = reads_in(goal);
    Term::all(invariant.conjuncts().into_iter().map(|conjunct| instances_at(conjunct, &reads)))
}

pub(super) fn instances_at(quantified: Term, reads: &[Term]) -> Term {
    let patterns = reads_in(quantified).into_iter().filter(|pattern| pattern.contains(Contents::BOUND));
    let found = patterns.cartesian_product(reads).flat_map(|(pattern, &read)| match_reads(pattern, read)).collect_vec();
    let values = quantified.symbols(Contents::BOUND).into_iter().map(|binder| {
        let own = found.iter().copied().filter(|pair| pair.0 == binder);
        [(binder, binder)].into_iter().chain(own).unique().take(MOST_VALUES_OF_A_BINDER).collect_vec()
    });
    Term::all(values.multi_cartesian_product().take(MOST_INSTANCES).map(|chosen| instance(quantified, &chosen)))
}

pub(crate) fn instance(quantified: Term, values: &[(Term, Term)]) -> Term {
    Substitution::new(|_, symbol| values.iter().find(|pair| pair.0 == symbol).map(|pair| pair.1)).apply(quantified)
}

/// An equivalent goal, with a case for each choice between factors that are widened, and for each cell that is written
/// and that a binder may stand for. Products are then equal by their form, which a solver would take long to see.
pub(crate) fn by_cases(goal: Term) -> Term {
    let is_nonlinear = |term: &Term| matches!(term.kind(), Kind::Mul(..)) && term.contains(Contents::PRODUCT);
    let products = subterms([goal], |term| term.contains(Contents::PRODUCT)).into_iter().filter(is_nonlinear);
    let factors = products.flat_map(|product| product.kind().operands()).filter_map(Term::unextended);
    let tests = factors.filter_map(|(own, _)| if let Kind::Ite(test, ..) = own.kind() { Some(test) } else { None });
    let split = |goal: Term, test: Term| {
        test.ite(goal.replace(test, Term::boolean(true)), goal.replace(test, Term::boolean(false)))
    };
    let goal = tests.take(1).fold(goal, split);
    let (parts, mut found) = (subterms([goal], |term| term.contains(Contents::BOUND)), Matches::new());
    if !parts.iter().any(is_nonlinear) {
        return goal;
    }
    for part in parts {
        if let Kind::Ite(test, ..) = part.kind()
            && let Kind::Eq(a, b) = test.kind()
        {
            let (pattern, target) = if a.contains(Contents::BOUND) { (a, b) } else { (b, a) };
            unify(pattern, target, &mut found);
        }
    }
    let cases = found.into_iter().filter(|pair| !pair.1.contains(Contents::BOUND)).unique().take(MOST_CASES_OF_A_GOAL);
    cases.fold(goal, |rest, (binder, value)| binder.equals(value).ite(goal.replace(binder, value), rest))
}

/// The values of the binders at which the pattern is likely to read the same cell.
pub(crate) fn match_reads(pattern: Term, read: Term) -> Matches {
    let mut found = Matches::new();
    if let (Kind::Select(map, own), Kind::Select(same, other)) = (pattern.kind(), read.kind())
        && (map, own.width()) == (same, other.width())
        && !own.object_part().equals(other.object_part()).is_false()
    {
        unify(own.offset_part(), other.offset_part(), &mut found);
    }
    found
}

/// Adds the values of the binders at which the pattern is likely to equal the target.
pub(crate) fn unify(pattern: Term, target: Term, found: &mut Matches) {
    match (pattern.kind(), target.kind()) {
        _ if !pattern.contains(Contents::BOUND) => {}
        (Kind::Symbol(_), _) => found.push((pattern, target)),
        _ if let Some((narrow, _)) = pattern.unextended() => unify(narrow, target.extract(0, narrow.width()), found),
        (Kind::Extract(whole, 0), _) => unify(whole, widened(target, whole.width()), found),
        (Kind::Mul(a, b), Kind::Mul(c, d)) if b.value().is_none() => {
            let pairings = [(a, b, c, d), (a, b, d, c), (b, a, c, d), (b, a, d, c)].into_iter();
            pairings.filter(|own| own.1 == own.3).for_each(|own| unify(own.0, own.2, found));
        }
        (Kind::Mul(_, b), _) if b.value().is_none() => {}
        (Kind::Add(..) | Kind::Mul(..), _) => unify_sum(pattern, target, found),
        _ => {}
    }
}

/// With one unknown the sum is solved for it. Several are paired with the target's terms by their coefficients.
fn unify_sum(pattern: Term, target: Term, found: &mut Matches) {
    let (unknowns, rest): (Vec<_>, Vec<_>) =
        summands(pattern).into_iter().partition(|own| own.0.contains(Contents::BOUND));
    let remainder = rest.into_iter().fold(target, |sum, (term, factor)| sum - term * term.with_value(factor as u128));
    match unknowns[..] {
        [(unknown, factor)] => quotient(remainder, factor).into_iter().for_each(|value| unify(unknown, value, found)),
        _ => {
            let pairs = unknowns.into_iter().cartesian_product(summands(remainder));
            pairs.filter(|(own, other)| own.1 == other.1).for_each(|(own, other)| unify(own.0, other.0, found));
        }
    }
}

/// Terms with their coefficients. The constant is a coefficient of 1.
fn summands(sum: Term) -> Vec<(Term, i128)> {
    let Some(linear) = Polynomial::linear(sum) else { return Vec::new() };
    let term = |factors: &[Term]| factors.first().copied().unwrap_or(sum.with_value(1));
    linear.terms().map(|(monomial, factor)| (term(monomial.factors()), sign_extend(factor, sum.width()))).collect()
}

/// `None` if only the constant leaves a remainder, as for another member of the same element.
fn quotient(sum: Term, divisor: i128) -> Option<Term> {
    let (parts, number) = (summands(sum), |value: i128| sum.with_value(value as u128));
    match parts.iter().filter(|own| own.1.checked_rem(divisor) != Some(0)).map(|own| own.0.value()).min() {
        None => Some(parts.into_iter().fold(number(0), |total, own| total + own.0 * number(own.1 / divisor))),
        Some(None) => Some(sum.binary(Operator::Divide { signed: divisor < 0 }, number(divisor))),
        Some(Some(_)) => None,
    }
}

/// A wider term whose low bits are these.
fn widened(term: Term, width: u8) -> Term {
    let wide = |(own, factor): (Term, i128)| match own.kind() {
        Kind::Extract(whole, 0) if whole.width() == width => whole * whole.with_value(factor as u128),
        _ => own.sign_extend(width) * Term::constant(factor as u128, width),
    };
    summands(term).into_iter().map(wide).fold(Term::zero(width), |sum, own| sum + own)
}
