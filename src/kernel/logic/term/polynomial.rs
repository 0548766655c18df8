//! Polynomials modulo a power of two, whose variables are terms.

use std::cmp::Ordering;
use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use super::{Kind, Term, ones};

/// Factors from the newest term to the oldest. Ordered by degree and then by factors, which products preserve.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Monomial(SmallVec<[Term; 4]>);

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Polynomial {
    width: u8,
    /// No coefficient is zero.
    coefficients: BTreeMap<Monomial, u128>,
}

impl Ord for Monomial {
    fn cmp(&self, other: &Self) -> Ordering {
        (self.0.len(), &self.0).cmp(&(other.0.len(), &other.0))
    }
}

impl PartialOrd for Monomial {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Monomial {
    pub fn of(factors: impl IntoIterator<Item = Term>) -> Self {
        let mut factors: SmallVec<[Term; 4]> = factors.into_iter().collect();
        factors.sort_unstable_by(|a, b| b.cmp(a));
        Self(factors)
    }

    pub fn factors(&self) -> &[Term] {
        &self.0
    }

    pub fn times(&self, other: &Self) -> Self {
        Self::of(self.0.iter().chain(&other.0).copied())
    }

    /// The factors that `other` lacks, with their multiplicities.
    pub fn without(&self, other: &Self) -> Self {
        let mut rest = self.0.clone();
        for factor in &other.0 {
            if let Some(position) = rest.iter().position(|kept| kept == factor) {
                rest.remove(position);
            }
        }
        Self(rest)
    }

    pub fn divided_by(&self, other: &Self) -> Option<Self> {
        Some(self.without(other)).filter(|rest| rest.0.len() + other.0.len() == self.0.len())
    }
}

impl Polynomial {
    const MOST_LINEAR_STEPS: u32 = 24;
    const MOST_MONOMIALS: usize = 600;

    pub fn zero(width: u8) -> Self {
        Self { width, coefficients: BTreeMap::new() }
    }

    /// A small term as a sum of multiples; a product counts as a variable.
    pub fn linear(term: Term) -> Option<Self> {
        let (mut sum, mut pending) = (Self::zero(term.width()), vec![(term, 1_u128)]);
        for _ in 0..Self::MOST_LINEAR_STEPS {
            let Some((term, factor)) = pending.pop() else { return Some(sum) };
            match term.kind() {
                Kind::Const(value) => sum.add(Monomial::default(), value.wrapping_mul(factor)),
                Kind::Add(a, b) => pending.extend([(a, factor), (b, factor)]),
                Kind::Mul(a, b) if let Some(scale) = b.value() => pending.push((a, scale.wrapping_mul(factor))),
                _ => sum.add(Monomial(smallvec![term]), factor),
            }
        }
        None
    }

    /// Multiplies a term out, unless the result is too large.
    pub fn expand(term: Term, known: &mut FxHashMap<Term, Option<Self>>) -> Option<Self> {
        if let Some(polynomial) = known.get(&term) {
            return polynomial.clone();
        }
        let polynomial = Self::expand_once(term, known).filter(|result| result.len() <= Self::MOST_MONOMIALS);
        known.insert(term, polynomial.clone());
        polynomial
    }

    fn expand_once(term: Term, known: &mut FxHashMap<Term, Option<Self>>) -> Option<Self> {
        let mut result = Self::zero(term.width());
        match term.kind() {
            Kind::Const(value) => result.add(Monomial::default(), value),
            Kind::Not(a) => return Self::expand(term.with_value(u128::MAX) - a, known),
            Kind::Add(a, b) => {
                result = Self::expand(a, known)?;
                result.add_multiple(&Self::expand(b, known)?, &Monomial::default(), 1);
            }
            Kind::Mul(a, b) => {
                let (a, b) = (Self::expand(a, known)?, Self::expand(b, known)?);
                if a.len() * b.len() > 8 * Self::MOST_MONOMIALS {
                    return None;
                }
                b.terms().for_each(|(monomial, factor)| result.add_multiple(&a, monomial, factor));
            }
            _ => result.add(Monomial(smallvec![term]), 1),
        }
        Some(result)
    }

    pub fn width(&self) -> u8 {
        self.width
    }

    pub fn len(&self) -> usize {
        self.coefficients.len()
    }

    pub fn is_empty(&self) -> bool {
        self.coefficients.is_empty()
    }

    /// From the least monomial to the greatest.
    pub fn terms(&self) -> impl DoubleEndedIterator<Item = (&Monomial, u128)> {
        self.coefficients.iter().map(|(monomial, &coefficient)| (monomial, coefficient))
    }

    pub fn add(&mut self, monomial: Monomial, coefficient: u128) {
        let sum = self.coefficients.remove(&monomial).unwrap_or(0).wrapping_add(coefficient) & ones(self.width);
        if sum != 0 {
            self.coefficients.insert(monomial, sum);
        }
    }

    pub fn add_multiple(&mut self, other: &Self, monomial: &Monomial, factor: u128) {
        for (own, coefficient) in other.terms() {
            self.add(own.times(monomial), coefficient.wrapping_mul(factor));
        }
    }

    /// False if the low bits alone show that the polynomial is never zero.
    pub fn has_root(&self) -> bool {
        let constant = self.coefficients.get(&Monomial::default());
        let variable_terms = || self.terms().filter(|(monomial, _)| !monomial.0.is_empty());
        constant.is_none_or(|constant| variable_terms().any(|(_, c)| c.trailing_zeros() <= constant.trailing_zeros()))
    }

    /// Two sums with small coefficients that are equal exactly where the polynomial is zero. A polynomial and its
    /// negation have the same ones.
    pub fn sides(&self) -> (Term, Term) {
        let is_negative = |coefficient: u128| coefficient >> (self.width - 1) == 1;
        let flips = self.terms().next_back().is_some_and(|(_, leading)| is_negative(leading));
        let (mut left, mut right) = (Term::zero(self.width), Term::zero(self.width));
        for (monomial, coefficient) in self.terms() {
            let coefficient = Term::constant(if flips { coefficient.wrapping_neg() } else { coefficient }, self.width);
            let product = monomial.0.iter().rev().fold(coefficient, |product, &factor| product * factor);
            if monomial.0.is_empty() || coefficient.range().low < 0 {
                right = right - product;
            } else {
                left = left + product;
            }
        }
        (left, right)
    }
}
