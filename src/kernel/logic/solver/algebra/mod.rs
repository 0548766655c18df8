//! Lemmas from the laws of rings, for equations that are hard as circuits.
//!
//! A model picks a branch of each `Ite` and says which operations overflow. Under those conditions the terms are
//! polynomials, and [`Ideal`] looks for a contradiction among the equations and disequations that the model asserts.
//!
//! # Soundness
//!
//! This module decides nothing. It gives the SAT solver lemmas, and each must be true for all values of its symbols. A
//! lemma denies that some equations, at most one disequation, and some conditions all hold. Suppose that they do.
//!
//! 1. Vectors of `n` bits with `+` and `*` are the ring of integers modulo 2ⁿ, and `!x` is `-x - 1` there. So expanding a
//!    term into a polynomial keeps its value, overflow included. Any other subterm is a variable, of which nothing is
//!    assumed.
//! 2. [`Resolver`] replaces a term only by one that is equal under the conditions that it records: the branch that an
//!    `Ite` takes, the value of a bit, or that an operation does not overflow. Truncation is a ring homomorphism, so it
//!    moves inwards freely. An extension is none, and moves inwards only where overflow is ruled out.
//! 3. The premises without a literal are identities: `a = (a / b) * b + a % b`, which SMT-LIB's division also satisfies
//!    for `b = 0`, and that a vector is the sum of its high and low parts. Equal vectors stay equal when both are resized.
//! 4. [`Ideal`] only adds multiples of premises, which are zero. If the two sides of the disequation then differ by zero,
//!    or an equation is left that no values satisfy, the supposition is false.
//!
//! The model only chooses the conditions, so a wrong model gives a useless lemma and never a false one.

mod ideal;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use self::ideal::Ideal;
use super::Meter;
use crate::kernel::logic::{Contents, Kind, Operator, Polynomial, Term};
use crate::task::Stop;
use crate::tuning::ALGEBRA_EFFORT;

/// That two terms are equal or differ, and the literal that says so.
#[derive(Clone, Copy)]
struct Claim {
    literal: Term,
    sides: (Term, Term),
}

/// Valid formulas that the model breaks.
pub(super) fn lemmas(relevant: &[Term], value: &mut dyn FnMut(Term) -> u128, meter: &Meter) -> Result<Vec<Term>, Stop> {
    let (mut equations, mut differences) = (Vec::new(), Vec::new());
    for &atom in relevant {
        let is_arithmetic = atom.contains(Contents::ARITHMETIC);
        match atom.kind() {
            Kind::Eq(a, b) if value(atom) == 1 => equations.push(Claim { literal: atom, sides: (a, b) }),
            Kind::Eq(a, b) if is_arithmetic => differences.push(Claim { literal: !atom, sides: (a, b) }),
            Kind::Less { left, right, .. } if value(left) == value(right) => {
                equations.push(Claim { literal: left.equals(right), sides: (left, right) });
            }
            _ => {}
        }
    }
    equations.retain(|claim| value(claim.literal) == 1);
    let arithmetic = equations.iter().chain(&differences).filter(|claim| claim.literal.contains(Contents::ARITHMETIC));
    let mut found = Vec::new();
    for width in arithmetic.map(|claim| claim.sides.0.width()).unique().collect_vec() {
        let goals = differences.iter().copied().filter(|claim| claim.sides.0.width() == width).collect_vec();
        found.extend(
            meter.within(ALGEBRA_EFFORT, || at_width(width, &equations, &goals, value, meter))?.into_iter().flatten(),
        );
    }
    // Simplifying a lemma may make new atoms, on which the model has no opinion.
    found.retain(|&lemma| value(lemma) == 0);
    Ok(found)
}

fn at_width(
    width: u8,
    equations: &[Claim],
    goals: &[Claim],
    value: &mut dyn FnMut(Term) -> u128,
    meter: &Meter,
) -> Result<Vec<Term>, Stop> {
    let mut resolver = Resolver::new(value);
    let mut expansions = FxHashMap::default();
    let mut expand = |resolver: &mut Resolver, (a, b): (Term, Term)| {
        let polynomial = Polynomial::expand(resolver.resolve(a) - resolver.resolve(b), &mut expansions);
        meter.charge(2 + polynomial.as_ref().map_or(2000, |found| found.len() as u64)).map(|()| polynomial)
    };
    let targets: Vec<_> = goals.iter().map(|goal| expand(&mut resolver, goal.sides)).try_collect()?;
    let mut premises: Vec<Claim> = Vec::new();
    for (&Claim { literal, sides: (a, b) }, signed) in equations.iter().cartesian_product([true, false]) {
        if signed || a.width() < width {
            premises.push(Claim { literal, sides: (a.resize(width, signed), b.resize(width, signed)) });
        }
    }
    let mut ideal = Ideal::new(meter);
    let mut index = 0;
    loop {
        let identities = resolver.identities.drain(..).filter(|(side, _)| side.width() == width);
        premises.extend(identities.map(|sides| Claim { literal: Term::boolean(true), sides }));
        let Some(premise) = premises.get(index) else { break };
        if let Some(polynomial) = expand(&mut resolver, premise.sides)? {
            ideal.add(polynomial, index);
        }
        index += 1;
    }
    let lemmas = ideal.contradictions(targets)?.into_iter().map(|(goal, used)| {
        let claims = used.into_iter().map(|index| premises[index]).chain(goal.map(|index| goals[index])).collect_vec();
        let mut resolver = Resolver::new(value);
        for claim in &claims {
            resolver.resolve(claim.sides.0);
            resolver.resolve(claim.sides.1);
        }
        !Term::all(claims.iter().map(|claim| claim.literal).chain(resolver.conditions))
    });
    Ok(lemmas.collect())
}

/// Rewrites terms into ones that are equal to them wherever the `conditions` hold.
struct Resolver<'v> {
    value: &'v mut dyn FnMut(Term) -> u128,
    resolved: FxHashMap<Term, Term>,
    conditions: Vec<Term>,
    /// Pairs that are always equal.
    identities: Vec<(Term, Term)>,
}

impl<'v> Resolver<'v> {
    fn new(value: &'v mut dyn FnMut(Term) -> u128) -> Self {
        Self { value, resolved: FxHashMap::default(), conditions: Vec::new(), identities: Vec::new() }
    }

    fn resolve(&mut self, term: Term) -> Term {
        if let Some(&resolved) = self.resolved.get(&term) {
            return resolved;
        }
        let resolved = match term.kind() {
            Kind::Const(_) => term,
            Kind::Ite(condition, a, b) => {
                let branch = if self.settle(condition).is_true() { a } else { b };
                self.resolve(branch)
            }
            _ if term.width() == 1 => self.settle(term),
            Kind::Add(..) | Kind::Mul(..) | Kind::Not(_) => term.rebuild(|operand| self.resolve(operand)),
            Kind::Binary(Operator::Remainder { .. }, _, divisor) if divisor.value() == Some(2) => self.settle(term),
            Kind::Binary(Operator::Divide { signed } | Operator::Remainder { signed }, a, b) => {
                let quotient = a.binary(Operator::Divide { signed }, b);
                self.identities.push((a, quotient * b + a.binary(Operator::Remainder { signed }, b)));
                term
            }
            Kind::Extract(wide, 0) => self.resized(term, wide, false),
            _ if let Some((narrow, signed)) = term.unextended() => self.resized(term, narrow, signed),
            _ => term,
        };
        self.resolved.insert(term, resolved);
        resolved
    }

    /// Moves the change of width in `whole` towards the leaves of `inner`.
    fn resized(&mut self, whole: Term, inner: Term, signed: bool) -> Term {
        let width = whole.width();
        // An unsigned `x - 1` adds a large constant.
        let resize = |operand: Term| operand.resize(width, signed || operand.value().is_some());
        let moved = match inner.kind() {
            _ if inner.width() == 1 => self.settle(inner).resize(width, signed),
            Kind::Ite(condition, a, b) => (if self.settle(condition).is_true() { a } else { b }).resize(width, signed),
            Kind::Add(..) | Kind::Mul(..) if width < inner.width() => inner.rebuild(resize),
            Kind::Add(a, b) if signed && self.rules_out(a.add_overflows(b)) => inner.rebuild(resize),
            Kind::Mul(a, b) if signed && self.rules_out(a.multiply_overflows(b)) => inner.rebuild(resize),
            Kind::Add(a, b) if !signed && self.rules_out(unsigned_wraps(a, b)) => inner.rebuild(resize),
            Kind::Extract(source, lowest) if source.width() == width && lowest + inner.width() == width => {
                let low = source.extract(0, lowest).zero_extend(width);
                self.identities.push((source, whole * whole.with_value(1 << lowest) + low));
                whole
            }
            _ => whole,
        };
        if moved == whole { whole } else { self.resolve(moved) }
    }

    fn settle(&mut self, term: Term) -> Term {
        let constant = term.with_value((self.value)(term));
        self.conditions.push(term.equals(constant));
        constant
    }

    fn rules_out(&mut self, overflow: Term) -> bool {
        (self.value)(overflow) == 0 && self.settle(overflow).is_false()
    }
}

fn unsigned_wraps(a: Term, b: Term) -> Term {
    if b.value().is_some() && b.range().low < 0 { a.less(a + b, false) } else { (a + b).less(a, false) }
}
