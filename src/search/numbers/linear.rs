//! Linear forms over unknown integers.

use std::ops::{Add, Mul, Neg, Sub};

use itertools::{EitherOrBoth, Itertools};
use smallvec::{SmallVec, smallvec};

use crate::kernel::program::scalar::gcd;

pub(crate) type Unknown = u32;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Linear {
    /// Sorted by their unknowns. No coefficient is 0.
    pub terms: SmallVec<[(Unknown, i64); 3]>,
    pub constant: i128,
}

impl From<i128> for Linear {
    fn from(constant: i128) -> Self {
        Self { terms: SmallVec::new(), constant }
    }
}

impl Linear {
    pub fn of(unknown: Unknown) -> Self {
        Self { terms: smallvec![(unknown, 1)], constant: 0 }
    }

    pub fn value(&self) -> Option<i128> {
        self.terms.is_empty().then_some(self.constant)
    }

    /// The unknown and its coefficient, if there is just one.
    pub fn single(&self) -> Option<(Unknown, i128)> {
        if let [(unknown, factor)] = self.terms[..] { Some((unknown, factor.into())) } else { None }
    }

    pub fn unknowns(&self) -> impl Iterator<Item = Unknown> {
        self.terms.iter().map(|term| term.0)
    }

    pub fn coefficient(&self, unknown: Unknown) -> i128 {
        self.terms.iter().find(|term| term.0 == unknown).map_or(0, |term| term.1.into())
    }

    pub fn largest_coefficient(&self) -> i128 {
        self.terms.iter().map(|term| i128::from(term.1).abs()).max().unwrap_or(0)
    }

    /// The greatest common divisor of the coefficients, and 0 for a constant.
    pub fn stride(&self) -> i128 {
        self.terms.iter().fold(0, |stride, term| gcd(stride, term.1.into()))
    }

    pub fn without_constant(&self) -> Self {
        Self { terms: self.terms.clone(), constant: 0 }
    }

    /// Divides by a positive number that divides each coefficient. The constant is rounded down.
    pub fn over(&self, divisor: i128) -> Self {
        let terms = self.terms.iter().map(|&(unknown, factor)| (unknown, (i128::from(factor) / divisor) as i64));
        Self { terms: terms.collect(), constant: self.constant.div_euclid(divisor) }
    }

    /// The form with coprime coefficients that is at most zero on the same integers.
    pub fn tightened(self) -> Self {
        match self.stride() {
            0 | 1 => self,
            stride => -&(-&self).over(stride),
        }
    }

    /// `self + factor * other`. Coefficients are kept far below their limits, where they would saturate.
    pub fn plus_times(&self, factor: i128, other: &Self) -> Self {
        let narrow = factor.clamp(i64::MIN.into(), i64::MAX.into()) as i64;
        let merged = self.terms.iter().merge_join_by(&other.terms, |a, b| a.0.cmp(&b.0)).map(|pair| match pair {
            EitherOrBoth::Left(&own) => own,
            EitherOrBoth::Right(&(unknown, times)) => (unknown, times.saturating_mul(narrow)),
            EitherOrBoth::Both(a, b) => (a.0, a.1.saturating_add(b.1.saturating_mul(narrow))),
        });
        let constant = self.constant.saturating_add(other.constant.saturating_mul(factor));
        Self { terms: merged.filter(|term| term.1 != 0).collect(), constant }
    }

    /// Replaces the unknowns for which there is a form. No such form has one of those.
    pub fn substitute(&self, mut form_of: impl FnMut(Unknown) -> Option<Self>) -> Self {
        let mut result = Self { terms: SmallVec::from_slice(&self.terms), constant: self.constant };
        for &(unknown, factor) in &self.terms {
            if let Some(form) = form_of(unknown) {
                result.terms.retain(|term| term.0 != unknown);
                result = result.plus_times(factor.into(), &form);
            }
        }
        result
    }
}

impl Add for &Linear {
    type Output = Linear;

    fn add(self, other: Self) -> Linear {
        self.plus_times(1, other)
    }
}

impl Sub for &Linear {
    type Output = Linear;

    fn sub(self, other: Self) -> Linear {
        self.plus_times(-1, other)
    }
}

impl Add<i128> for &Linear {
    type Output = Linear;

    fn add(self, summand: i128) -> Linear {
        Linear { terms: self.terms.clone(), constant: self.constant.saturating_add(summand) }
    }
}

impl Mul<i128> for &Linear {
    type Output = Linear;

    fn mul(self, factor: i128) -> Linear {
        Linear::default().plus_times(factor, self)
    }
}

impl Neg for &Linear {
    type Output = Linear;

    fn neg(self) -> Linear {
        self * -1
    }
}
