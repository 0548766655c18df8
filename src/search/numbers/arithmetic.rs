//! Machine integers. A form is only congruent to its value, and is wrapped when that is needed (Simon and King, 2007).
//! So `n--` keeps its meaning although `n` may be 0 until the test that follows.

use itertools::{Itertools, iproduct};

use super::{Interval, Linear, Numbers, Ranges, push_recent};
use crate::kernel::program::{BinaryOp, Ty, scalar};
use crate::tuning::{LARGEST_FACTOR, MOST_LINKS, MOST_TERMS};

#[derive(Clone, PartialEq)]
pub(super) enum Operation {
    Wrap(Linear, Interval),
    Quotient(Linear, i128),
    Binary(BinaryOp, Ty, Linear, Linear),
}

/// The least and the greatest value of an integer type of up to 64 bits.
pub(crate) fn bounds_of(ty: Ty) -> Option<Interval> {
    let Ty::Int { bits: bits @ ..=64, signed } = ty else { return None };
    let least = if signed { -(1 << (bits - 1)) } else { 0 };
    Some((least, least + (1 << bits) - 1))
}

impl Numbers {
    /// The congruent value within the bounds of a type.
    pub fn wrap(&mut self, form: &Linear, bounds: Interval) -> Linear {
        let (form, modulus) = (self.resolve(form), bounds.1 - bounds.0 + 1);
        let (first, last) = self.periods(&form, bounds);
        if first >= last {
            return &form + -(first * modulus);
        } else if let Some(result) =
            self.tabulate([&form], |[value]| Some((value - bounds.0).rem_euclid(modulus) + bounds.0))
        {
            return result;
        }
        self.remembered(Operation::Wrap(form.clone(), bounds), |this| {
            let result = this.fresh(this.values(&form).wrapped(bounds));
            if first >= 0 {
                this.relate(&result, &form);
            }
            result
        })
    }

    /// How often the type's range must be subtracted from the least value of a form, and from the greatest.
    pub fn periods(&self, form: &Linear, (least, greatest): Interval) -> Interval {
        let form = self.resolve(form);
        let period = |value: i128| (value - least).div_euclid(greatest - least + 1);
        let (low, high) = self.plain_bounds(&form);
        let (low, high) = if period(low) == period(high) { (low, high) } else { self.bounds(&form) };
        if low > high { (0, 0) } else { (period(low), period(high)) }
    }

    /// An operator other than a predicate, on integers of up to 64 bits.
    pub fn binary(&mut self, op: BinaryOp, (a, ty): (&Linear, Ty), (b, right_ty): (&Linear, Ty)) -> Linear {
        let (bounds, right_bounds) = bounds_of(ty).zip(bounds_of(right_ty)).expect("the operands are narrow integers");
        let (a, b, modulus) = (self.resolve(a), self.resolve(b), bounds.1 - bounds.0 + 1);
        let small = |form: &Linear| form.value().map(|value| (value + modulus / 2).rem_euclid(modulus) - modulus / 2);
        let linear = match (op, small(&a), small(&b)) {
            (BinaryOp::Add, ..) => Some(&a + &b),
            (BinaryOp::Subtract, ..) => Some(&a - &b),
            (BinaryOp::Multiply, _, Some(factor)) => self.scaled(&a, factor),
            (BinaryOp::Multiply, Some(factor), _) => self.scaled(&b, factor),
            (BinaryOp::ShiftLeft, _, Some(count @ 0..64)) if 1 << count < modulus => self.scaled(&a, 1 << count),
            (BinaryOp::And, _, Some(-1)) | (BinaryOp::Or | BinaryOp::Xor, _, Some(0)) => Some(a.clone()),
            (BinaryOp::And, Some(-1), _) | (BinaryOp::Or | BinaryOp::Xor, Some(0), _) => Some(b.clone()),
            (BinaryOp::And, Some(0), _) | (BinaryOp::And, _, Some(0)) => Some(0.into()),
            _ => None,
        };
        if let Some(mut form) = linear {
            self.relate_tables(&form);
            form.constant = (form.constant + modulus / 2).rem_euclid(modulus) - modulus / 2;
            return if form.terms.len() > MOST_TERMS { self.fresh(self.values(&form).wrapped(bounds)) } else { form };
        }
        let (a, b) = (self.wrap(&a, bounds), self.wrap(&b, right_bounds));
        let bits = |value: i128, (low, high): Interval| value.rem_euclid(high - low + 1) as u128;
        let exact = |[a, b]: [i128; 2]| scalar::binary(op, ty, right_ty, bits(a, bounds), bits(b, right_bounds));
        self.exactly(op, &a, &b)
            .or_else(|| self.tabulate([&a, &b], |operands| Some(scalar::number(exact(operands)?, ty))))
            .unwrap_or_else(|| {
                self.remembered(Operation::Binary(op, ty, a.clone(), b.clone()), |this| {
                    this.estimate(op, &a, &b, bounds)
                })
            })
    }

    fn scaled(&self, form: &Linear, factor: i128) -> Option<Linear> {
        (form.largest_coefficient() * factor.abs() <= LARGEST_FACTOR && factor.abs() <= LARGEST_FACTOR)
            .then(|| form * factor)
    }

    /// The result where the known bits of the operands make it linear.
    fn exactly(&self, op: BinaryOp, a: &Linear, b: &Linear) -> Option<Linear> {
        let is_power = |number: i128| number > 0 && number.count_ones() == 1;
        match (op, b.value()) {
            (BinaryOp::And, Some(mask)) if is_power(mask + 1) => Some(self.digits(a, mask + 1)?.1),
            (BinaryOp::ShiftRight, Some(count @ 0..32)) => Some(self.digits(a, 1 << count)?.0),
            (BinaryOp::Or | BinaryOp::Xor, _) => [(a, b), (b, a)].into_iter().find_map(|(high, low)| {
                let zeros = high.stride().trailing_zeros().min(high.constant.trailing_zeros()).min(64);
                let (least, greatest) = self.plain_bounds(low);
                (least >= 0 && greatest < 1 << zeros).then(|| a + b).filter(|sum| sum.terms.len() <= MOST_TERMS)
            }),
            _ => None,
        }
    }

    /// The quotient and the remainder, if the terms that the base does not divide stay within one multiple of it.
    fn digits(&self, form: &Linear, base: i128) -> Option<(Linear, Linear)> {
        let terms = form.terms.iter().copied().filter(|term| i128::from(term.1) % base != 0).collect();
        let low = Linear { terms, constant: form.constant };
        let (first, last) = self.periods(&low, (0, base - 1));
        let low = (first == last).then(|| &low + -(first * base))?;
        Some(((form - &low).over(base), low))
    }

    /// Rounds down. The divisor is positive.
    fn quotient(&mut self, form: &Linear, divisor: i128) -> Linear {
        if let Some((quotient, _)) = self.digits(form, divisor) {
            return quotient;
        }
        self.remembered(Operation::Quotient(form.clone(), divisor), |this| {
            let (low, high) = this.bounds(form);
            let quotient = this.fresh((low.div_euclid(divisor), high.div_euclid(divisor)));
            if let Some(multiple) = this.scaled(&quotient, divisor) {
                this.relate(&multiple, form);
                this.relate(form, &(&multiple + (divisor - 1)));
            }
            quotient
        })
    }

    /// The operands are wrapped.
    fn estimate(&mut self, op: BinaryOp, a: &Linear, b: &Linear, bounds: Interval) -> Linear {
        let (x, y, modulus) = (self.bounds(a), self.bounds(b), bounds.1 - bounds.0 + 1);
        let ones = |value: i128| (1 << (128 - value.leading_zeros())) - 1;
        let (magnitude, width) = (x.1.max(-x.0), i128::from(modulus.ilog2()));
        // Each of the forms is an upper bound on the result.
        let (range, uppers): (Interval, Vec<Linear>) = match (op, b.value()) {
            (BinaryOp::ShiftRight, Some(count)) if (0..width).contains(&count) => return self.quotient(a, 1 << count),
            (BinaryOp::Divide, Some(divisor @ 1..)) if x.0 >= 0 => return self.quotient(a, divisor),
            (BinaryOp::And, Some(mask))
                if let step @ ..=4096 = (-mask).rem_euclid(modulus)
                    && step.count_ones() == 1 =>
            {
                return &self.quotient(a, step) * step;
            }
            (BinaryOp::And, Some(mask @ 0..)) if mask.count_ones() <= 4 && mask != ones(mask) => {
                let parts = std::iter::successors(Some(mask), |&part| (part > 0).then(|| (part - 1) & mask));
                return self.fresh(Ranges::of(parts));
            }
            (BinaryOp::Multiply, _) => {
                let corners = iproduct!([x.0, x.1], [y.0, y.1]).map(|(x, y)| x.saturating_mul(y));
                (corners.minmax().into_option().unwrap_or(bounds), Vec::new())
            }
            (BinaryOp::Divide, _) if y.0 > 0 && x.0 >= 0 => ((x.0 / y.1, x.1 / y.0), vec![a.clone()]),
            (BinaryOp::Divide, _) if y.0 > 0 => ((-magnitude / y.0, magnitude / y.0), Vec::new()),
            (BinaryOp::Remainder, _) if y.0 > 0 && x.0 >= 0 => ((0, x.1.min(y.1 - 1)), vec![a.clone(), b + -1]),
            (BinaryOp::Remainder, _) if y.0 > 0 => ((1 - y.1, y.1 - 1), Vec::new()),
            (BinaryOp::And, _) if x.0 >= 0 || y.0 >= 0 => {
                let operands = [(a, x), (b, y)].into_iter().filter(|(_, bounds)| bounds.0 >= 0);
                let high = operands.clone().map(|(_, bounds)| bounds.1).min().unwrap_or(0);
                ((0, high), operands.map(|(form, _)| form.clone()).collect())
            }
            (BinaryOp::Or, _) if x.0 >= 0 && y.0 >= 0 => {
                ((x.0.max(y.0), ones(x.1.max(y.1)).min(x.1 + y.1)), Vec::new())
            }
            (BinaryOp::Xor, _) if x.0 >= 0 && y.0 >= 0 => ((0, ones(x.1.max(y.1))), Vec::new()),
            (BinaryOp::ShiftRight, _) if x.0 >= 0 && y.0 >= 0 && y.1 < width => {
                ((x.0 >> y.1, x.1 >> y.0), vec![a.clone()])
            }
            (BinaryOp::ShiftLeft, _) if x.0 >= 0 && y.0 >= 0 && y.1 < width => ((x.0 << y.0, x.1 << y.1), Vec::new()),
            _ => (bounds, Vec::new()),
        };
        let fits = bounds.0 <= range.0 && range.0 <= range.1 && range.1 <= bounds.1;
        let result = self.fresh(if fits { range } else { bounds });
        uppers.iter().filter(|upper| upper.value().is_none()).for_each(|upper| self.relate(&result, upper));
        result
    }

    fn remembered(&mut self, operation: Operation, compute: impl FnOnce(&mut Self) -> Linear) -> Linear {
        if let Some((_, result)) = self.results.iter().find(|(known, _)| *known == operation) {
            return self.resolve(result);
        }
        let result = compute(self);
        push_recent(&mut self.results, (operation, result.clone()), MOST_LINKS);
        result
    }
}
