//! Intervals that follow from a term's shape alone. They decide comparisons and narrow circuits.

use super::{Kind, Operator};
use crate::kernel::program::scalar::sign_extend;

/// Inclusive bounds on a vector read as signed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, serde::Deserialize, serde::Serialize)]
pub(crate) struct Range {
    pub low: i128,
    pub high: i128,
}

impl Range {
    pub fn full(width: u8) -> Self {
        Self { low: i128::MIN >> (128 - width), high: i128::MAX >> (128 - width) }
    }

    /// The values of an integer type of fewer than 128 bits.
    pub fn of_type(width: u8, signed: bool) -> Self {
        if signed { Self::full(width) } else { Self { low: 0, high: (1 << width) - 1 } }
    }

    pub fn constant(self) -> Option<i128> {
        (self.low == self.high).then_some(self.low)
    }

    pub fn is_within(self, other: Self) -> bool {
        other.low <= self.low && self.high <= other.high
    }

    /// The fewest bits that hold each value in two's complement.
    pub fn signed_bits(self) -> u8 {
        let bits = |value: i128| 129 - (if value < 0 { !value } else { value }).leading_zeros();
        bits(self.low).max(bits(self.high)) as u8
    }

    pub fn plus(self, other: Self) -> Option<Self> {
        Some(Self { low: self.low.checked_add(other.low)?, high: self.high.checked_add(other.high)? })
    }

    pub fn times(self, other: Self) -> Option<Self> {
        let mut corners = [
            self.low.checked_mul(other.low)?,
            self.low.checked_mul(other.high)?,
            self.high.checked_mul(other.low)?,
            self.high.checked_mul(other.high)?,
        ];
        corners.sort_unstable();
        Some(Self { low: corners[0], high: corners[3] })
    }

    pub fn hull(self, other: Self) -> Self {
        Self { low: self.low.min(other.low), high: self.high.max(other.high) }
    }

    pub(super) fn of(kind: Kind<(Self, u8)>, width: u8) -> Self {
        let full = Self::full(width);
        Self::unwrapped(kind, width).filter(|range| range.is_within(full)).unwrap_or(full)
    }

    pub fn exactly(value: i128) -> Self {
        Self { low: value, high: value }
    }

    /// The bounds of the result before it wraps, given the bounds and the width of each operand.
    pub fn unwrapped(kind: Kind<(Self, u8)>, width: u8) -> Option<Self> {
        match kind {
            Kind::Const(value) => Some(Self::exactly(sign_extend(value, width))),
            Kind::Not(a) => Some(Self { low: !a.0.high, high: !a.0.low }),
            Kind::And(a, b) => {
                let high = [a.0, b.0].iter().filter(|range| range.low >= 0).map(|range| range.high).min();
                let bitwise = Self::full(a.0.hull(b.0).signed_bits());
                let both_negative = a.0.high < 0 && b.0.high < 0;
                Some(high.map_or(Self { high: if both_negative { -1 } else { bitwise.high }, ..bitwise }, |high| {
                    Self { low: 0, high }
                }))
            }
            Kind::Xor(a, b) => {
                let hull = a.0.hull(b.0);
                let bitwise = Self::full(hull.signed_bits());
                Some(if hull.low >= 0 { Self { low: 0, ..bitwise } } else { bitwise })
            }
            Kind::Add(a, b) => a.0.plus(b.0),
            Kind::Mul(a, b) => a.0.times(b.0),
            Kind::Ite(_, a, b) => Some(a.0.hull(b.0)),
            Kind::SignExtend(a) | Kind::Extract(a, 0) => Some(a.0),
            Kind::Extract(a, lowest) => Some(Self { low: a.0.low >> lowest, high: a.0.high >> lowest }),
            Kind::Concat(high, low) => {
                let scale = 2_i128.checked_pow(low.1.into())?;
                let unsigned = if low.0.low >= 0 { low.0 } else { Self { low: 0, high: scale - 1 } };
                high.0.times(Self::exactly(scale))?.plus(unsigned)
            }
            Kind::Binary(operator, a, b) => Self::of_division(operator, a.0, b.0),
            _ => None,
        }
    }

    fn of_division(operator: Operator, a: Self, b: Self) -> Option<Self> {
        let b = Some(b).filter(|divisor| divisor.low > 0)?;
        match operator {
            Operator::Divide { signed } if signed || a.low >= 0 => {
                Some(Self { low: (a.low / b.low).min(a.low / b.high), high: (a.high / b.low).max(a.high / b.high) })
            }
            Operator::Remainder { signed } => {
                Some(Self { low: if signed && a.low < 0 { 1 - b.high } else { 0 }, high: b.high - 1 })
            }
            _ => None,
        }
    }
}
