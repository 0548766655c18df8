//! The simplex method for bounded variables (Dutertre and de Moura, 2006), without fractions.
//!
//! Each row follows from the definitions of the sums. A conflict is a row whose one side cannot reach the other within
//! the bounds, so it holds whatever values and pivots led to it.

use std::collections::BTreeSet;

use itertools::{EitherOrBoth, Itertools};

use crate::kernel::logic::count_work;
use crate::kernel::program::scalar::gcd;

pub(super) type Variable = usize;
/// The number of what a bound rests on.
pub(super) type Reason = usize;
/// Variables in order, each with a factor other than 0.
pub(super) type Sum = Vec<(Variable, i128)>;

pub(super) const LOWER: usize = 0;
pub(super) const UPPER: usize = 1;

pub(super) enum Failure {
    /// The bounds with these reasons leave no values.
    Conflict(BTreeSet<Reason>),
    /// A number has grown too large, or the search too long.
    GivenUp,
}

#[derive(Default)]
pub(super) struct Simplex {
    pub bounds: Vec<[Option<(i128, Reason)>; 2]>,
    /// Those of the variables without a row.
    values: Vec<i128>,
    rows: Vec<Option<Row>>,
}

/// Its variable is `sum / scale`. The scale is positive, and no variable of the sum has a row.
struct Row {
    sum: Sum,
    scale: i128,
}

/// `a * first + b * second`, or `None` on an overflow.
pub(super) fn combine(a: i128, first: &Sum, b: i128, second: &Sum) -> Option<Sum> {
    let mut sum = Vec::with_capacity(first.len() + second.len());
    for pair in first.iter().merge_join_by(second, |x, y| x.0.cmp(&y.0)) {
        let (variable, factor) = match pair {
            EitherOrBoth::Left(x) => (x.0, x.1.checked_mul(a)?),
            EitherOrBoth::Right(y) => (y.0, y.1.checked_mul(b)?),
            EitherOrBoth::Both(x, y) => (x.0, x.1.checked_mul(a)?.checked_add(y.1.checked_mul(b)?)?),
        };
        sum.extend((factor != 0).then_some((variable, factor)));
    }
    sum.iter().all(|term| term.1.unsigned_abs() < 1 << 100).then_some(sum)
}

/// A variable, the side of its bound, and that bound.
type BrokenBound = (Variable, usize, (i128, Reason));

impl Simplex {
    pub fn add_variable(&mut self, value: i128) -> Variable {
        self.bounds.push([None; 2]);
        self.values.push(value);
        self.rows.push(None);
        self.values.len() - 1
    }

    /// A variable that equals the sum. All of these come before the first check.
    pub fn add_sum(&mut self, sum: Sum) -> Variable {
        let variable = self.add_variable(0);
        self.rows[variable] = Some(Row { sum, scale: 1 });
        variable
    }

    /// Does nothing if the variable has a bound that is as tight.
    pub fn bound(&mut self, variable: Variable, side: usize, limit: i128, reason: Reason) {
        let old = &mut self.bounds[variable][side];
        if old.is_none_or(|(old, _)| if side == LOWER { limit > old } else { limit < old }) {
            *old = Some((limit, reason));
        }
    }

    /// A numerator and a positive denominator.
    pub fn value(&self, variable: Variable) -> Option<(i128, i128)> {
        match &self.rows[variable] {
            Some(row) => Some((self.value_of_sum(&row.sum)?, row.scale)),
            None => Some((self.values[variable], 1)),
        }
    }

    pub fn value_of_sum(&self, sum: &Sum) -> Option<i128> {
        sum.iter().try_fold(0_i128, |total, &(variable, factor)| match factor {
            1 => total.checked_add(self.values[variable]),
            -1 => total.checked_sub(self.values[variable]),
            _ => total.checked_add(self.values[variable].checked_mul(factor)?),
        })
    }

    /// Finds rational values within the bounds. It takes the lowest variables first, so it ends (Bland, 1977).
    pub fn check(&mut self) -> Result<(), Failure> {
        for (value, bounds) in self.values.iter_mut().zip(&self.bounds) {
            if let [Some(low), Some(high)] = *bounds
                && low.0 > high.0
            {
                return Err(Failure::Conflict([low.1, high.1].into()));
            }
            let [low, high] = bounds.map(|bound| bound.map(|(limit, _)| limit));
            *value = (*value).clamp(low.unwrap_or(i128::MIN), high.unwrap_or(i128::MAX));
        }
        while let Some((variable, side, (limit, reason))) = self.broken_bound().ok_or(Failure::GivenUp)? {
            let Some(row) = self.rows[variable].take() else { unreachable!("the other variables are clamped") };
            // To mend a lower bound, a variable with a positive factor must rise.
            let obstacle = |&(other, factor): &(Variable, i128)| {
                let bound = self.bounds[other][if factor > 0 { 1 - side } else { side }];
                bound.filter(|bound| bound.0 == self.values[other]).map(|bound| bound.1)
            };
            let Some(&(entering, factor)) = row.sum.iter().find(|term| obstacle(term).is_none()) else {
                let reasons = row.sum.iter().filter_map(obstacle).chain([reason]).collect();
                self.rows[variable] = Some(row);
                return Err(Failure::Conflict(reasons));
            };
            self.values[variable] = limit;
            self.pivot(variable, row, entering, factor).ok_or(Failure::GivenUp)?;
        }
        Ok(())
    }

    /// The outer `None` is an overflow.
    fn broken_bound(&self) -> Option<Option<BrokenBound>> {
        count_work(self.rows.len() as u64 / 4);
        for variable in self.rows.iter().positions(Option::is_some) {
            let (value, scale) = self.value(variable)?;
            for side in [LOWER, UPPER] {
                let Some(bound) = self.bounds[variable][side] else { continue };
                let limit = if scale == 1 { bound.0 } else { bound.0.checked_mul(scale)? };
                if if side == LOWER { value < limit } else { value > limit } {
                    return Some(Some((variable, side, bound)));
                }
            }
        }
        Some(None)
    }

    /// Solves the row of `leaving` for `entering`, which has this factor there, and puts that into the other rows.
    fn pivot(&mut self, leaving: Variable, mut row: Row, entering: Variable, factor: i128) -> Option<()> {
        row.sum.retain(|term| term.0 != entering);
        let sum = combine(factor.signum(), &vec![(leaving, row.scale)], -factor.signum(), &row.sum)?;
        let solved = Row { sum, scale: factor.abs() };
        for other in self.rows.iter_mut().flatten() {
            if let Ok(position) = other.sum.binary_search_by_key(&entering, |term| term.0) {
                count_work(2);
                let (_, times) = other.sum.remove(position);
                other.sum = combine(solved.scale, &other.sum, times, &solved.sum)?;
                other.scale = other.scale.checked_mul(solved.scale)?;
                if other.scale > 1 {
                    let common = other.sum.iter().fold(other.scale, |common, term| gcd(term.1, common));
                    other.sum.iter_mut().for_each(|term| term.1 /= common);
                    other.scale /= common;
                }
            }
        }
        self.rows[entering] = Some(solved);
        Some(())
    }
}
