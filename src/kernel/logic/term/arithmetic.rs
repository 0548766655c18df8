//! Arithmetic constructors. Constants move outwards and combine; nothing is multiplied out, which would lose sharing.

use std::ops::{Add, Mul, Neg, Sub};

use super::{FloatOp, Kind, Operator, Range, Term};

impl Add for Term {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        let (a, b) = self.ordered(other);
        let width = a.width();
        let ((x, x_factor), (y, y_factor)) = (a.scaled(), b.scaled());
        match (a.kind(), b.kind()) {
            (Kind::Const(x), Kind::Const(y)) => Self::constant(x.wrapping_add(y), width),
            _ if width == 1 => a ^ b,
            (_, Kind::Const(0)) => a,
            (Kind::Add(x, k), Kind::Const(_)) if k.value().is_some() => x + (k + b),
            (_, Kind::Const(_)) => {
                a.map_leaves(|leaf| leaf + b).unwrap_or_else(|| Self::intern(Kind::Add(a, b), width))
            }
            (Kind::Add(x, k), _) if k.value().is_some() => (x + b) + k,
            (_, Kind::Add(y, k)) if k.value().is_some() => (a + y) + k,
            _ if x == y => x * Self::constant(x_factor.wrapping_add(y_factor), width),
            _ => combine(a, b).or_else(|| combine(b, a)).unwrap_or_else(|| Self::intern(Kind::Add(a, b), width)),
        }
    }
}

/// `(u + 2y) + 3y` is `u + 5y`.
fn combine(sum: Term, summand: Term) -> Option<Term> {
    let Kind::Add(u, v) = sum.kind() else { return None };
    let (like, rest) = [(u, v), (v, u)].into_iter().find(|(like, _)| like.scaled().0 == summand.scaled().0)?;
    Some(rest + (like + summand))
}

impl Mul for Term {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        let (a, b) = self.ordered(other);
        let width = a.width();
        match (a.kind(), b.kind()) {
            (Kind::Const(x), Kind::Const(y)) => Self::constant(x.wrapping_mul(y), width),
            _ if width == 1 => a & b,
            (_, Kind::Const(0)) => b,
            (_, Kind::Const(1)) => a,
            (Kind::Mul(x, k), Kind::Const(_)) if k.value().is_some() => x * (k * b),
            (Kind::Add(x, k), Kind::Const(_)) if k.value().is_some() => x * b + k * b,
            (_, Kind::Const(_)) => {
                a.map_leaves(|leaf| leaf * b).unwrap_or_else(|| Self::intern(Kind::Mul(a, b), width))
            }
            (Kind::Mul(x, k), _) if k.value().is_some() => (x * b) * k,
            (_, Kind::Mul(y, k)) if k.value().is_some() => (a * y) * k,
            _ => Self::intern(Kind::Mul(a, b), width),
        }
    }
}

impl Neg for Term {
    type Output = Self;

    fn neg(self) -> Self {
        self * self.with_value(u128::MAX)
    }
}

impl Sub for Term {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        self + -other
    }
}

impl Term {
    /// A constant of this term's width.
    pub fn with_value(self, value: u128) -> Self {
        Self::constant(value, self.width())
    }

    pub fn binary(self, operator: Operator, right: Self) -> Self {
        self.assert_same_sort(right);
        let (kind, width) = (Kind::Binary(operator, self, right), self.width());
        Self::folded(kind, width)
            .or_else(|| right.value().and_then(|_| self.map_leaves(|leaf| leaf.binary(operator, right))))
            .or_else(|| self.by_constant(operator, right.value()?))
            .unwrap_or_else(|| Self::intern(kind, width))
    }

    fn by_constant(self, operator: Operator, constant: u128) -> Option<Self> {
        let width = self.width();
        let power = constant.is_power_of_two().then(|| constant.ilog2());
        let acts_unsigned = |signed: bool| !signed || (self.range().low >= 0 && constant >> (width - 1) == 0);
        let count = constant.min(width.into()) as u8;
        Some(match operator {
            Operator::ShiftLeft => self * self.with_value(1_u128.unbounded_shl(count.into())),
            Operator::ShiftRight { signed: false } if count == width => Self::zero(width),
            Operator::ShiftRight { signed } => {
                let count = count.min(width - 1);
                self.extract(count, width - count).resize(width, signed)
            }
            Operator::Divide { .. } if constant == 1 && width > 1 => self,
            Operator::Remainder { .. } if constant == 1 => Self::zero(width),
            Operator::Divide { signed } if acts_unsigned(signed) => {
                self.by_constant(Operator::ShiftRight { signed: false }, power?.into())?
            }
            Operator::Remainder { signed } if acts_unsigned(signed) => self.extract(0, power? as u8).zero_extend(width),
            _ => return None,
        })
    }

    /// Whether the exact signed sum does not fit.
    pub fn add_overflows(self, other: Self) -> Self {
        if self.fits(self.range().plus(other.range())) {
            return Self::boolean(false);
        }
        let (a, b) = self.ordered(other);
        let (sum, limits) = (a + b, Range::full(a.width()));
        match b.value().map(|_| b.range().low) {
            Some(step @ 0..) => a.with_value((limits.high - step) as u128).less(a, true),
            Some(step) => a.less(a.with_value((limits.low - step) as u128), true),
            None => sum.less(a, true) ^ b.is_negative(),
        }
    }

    pub fn subtract_overflows(self, other: Self) -> Self {
        if other.range().low > Range::full(self.width()).low {
            return self.add_overflows(-other);
        }
        self.less(self - other, true) ^ other.is_negative()
    }

    pub fn multiply_overflows(self, other: Self) -> Self {
        let (width, product) = (self.width(), self * other);
        if self.fits(self.range().times(other.range())) {
            Self::boolean(false)
        } else if width <= 64 {
            let exact = self.sign_extend(2 * width) * other.sign_extend(2 * width);
            let limits = Range::full(width);
            exact.less(exact.with_value(limits.low as u128), true)
                | exact.with_value(limits.high as u128).less(exact, true)
        } else {
            let is_undone = product.binary(Operator::Divide { signed: true }, other).equals(self);
            (!other.is_zero() & !is_undone) | self.divide_overflows(other)
        }
    }

    /// Whether this is the least signed value and the divisor is -1.
    pub fn divide_overflows(self, divisor: Self) -> Self {
        divisor.equals(self.with_value(u128::MAX)) & self.equals(self.with_value(1 << (self.width() - 1)))
    }

    pub fn float(op: FloatOp, left: Self, right: Self, width: u8) -> Self {
        let kind = Kind::Float(op, left, if op.is_unary() { left } else { right });
        super::sort::check(kind, width);
        if op == FloatOp::Convert && left.width() == width {
            return left;
        }
        Self::folded(kind, width).unwrap_or_else(|| Self::intern(kind, width))
    }

    fn fits(self, range: Option<Range>) -> bool {
        range.is_some_and(|range| range.is_within(Range::full(self.width())))
    }

    /// The term as a constant multiple of another.
    pub fn scaled(self) -> (Self, u128) {
        match self.kind() {
            Kind::Mul(base, factor) if let Some(factor) = factor.value() => (base, factor),
            _ => (self, 1),
        }
    }

    /// The term as another plus a constant.
    pub fn shifted(self) -> (Self, u128) {
        match self.kind() {
            Kind::Add(base, step) if let Some(step) = step.value() => (base, step),
            _ => (self, 0),
        }
    }
}
