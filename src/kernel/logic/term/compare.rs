//! Equalities and orderings.

use super::{Contents, Kind, Operator, Polynomial, Term, ones};

impl Term {
    pub fn equals(self, other: Self) -> Self {
        let (a, b) = self.ordered(other);
        if a == b {
            Self::boolean(true)
        } else if a.range().high < b.range().low || b.range().high < a.range().low {
            Self::boolean(false)
        } else if a.width() == 1 {
            !(a ^ b)
        } else {
            Self::remembered(Kind::Eq(a, b), || by_shape(a, b).unwrap_or_else(|| linear_equation(a, b)))
        }
    }

    pub fn is_zero(self) -> Self {
        self.equals(self.with_value(0))
    }

    pub fn is_negative(self) -> Self {
        self.less(self.with_value(0), true)
    }

    pub fn at_most(self, other: Self, signed: bool) -> Self {
        !other.less(self, signed)
    }

    pub fn less(self, right: Self, signed: bool) -> Self {
        self.assert_same_sort(right);
        let (left, width) = (self, self.width());
        let kind = Kind::Less { signed, left, right };
        let ranges_apply = signed || (left.range().low >= 0 && right.range().low >= 0);
        let least = u128::from(signed) << (width - 1);
        let greatest = least ^ ones(width);
        match (left.value(), right.value()) {
            _ if let Some(constant) = Self::folded(kind, 1) => constant,
            _ if left == right || (ranges_apply && left.range().low >= right.range().high) => Self::boolean(false),
            _ if ranges_apply && left.range().high < right.range().low => Self::boolean(true),
            (Some(bound), _) if bound == greatest => Self::boolean(false),
            // A constant bound always stands on the right, so that `0 < x` and `x >= 1` are one atom.
            (Some(bound), _) => !right.less(left.with_value(bound.wrapping_add(1)), signed),
            (_, Some(bound)) if bound == least => Self::boolean(false),
            (_, Some(bound)) if bound == least.wrapping_add(1) & ones(width) => left.equals(left.with_value(least)),
            (_, Some(_)) if let Some(tree) = left.map_leaves(|leaf| leaf.less(right, signed)) => tree,
            _ => match narrowed(left, right) {
                Some((left, right, extended_sign)) => left.less(right, signed && extended_sign),
                None => Self::intern(kind, 1),
            },
        }
    }
}

/// Both operands at the width that the first was extended from, if that loses nothing, and whether signs were extended.
fn narrowed(a: Term, b: Term) -> Option<(Term, Term, bool)> {
    let (narrow, signed) = a.unextended()?;
    let other = match b.unextended() {
        Some((other, same)) if same == signed && other.width() <= narrow.width() => {
            other.resize(narrow.width(), signed)
        }
        _ => Some(b.value().map(|value| narrow.with_value(value))?).filter(|cut| cut.resize(b.width(), signed) == b)?,
    };
    Some((narrow, other, signed))
}

fn by_shape(a: Term, b: Term) -> Option<Term> {
    let is_constant = |term: Term| term.value().is_some();
    Some(match (a.kind(), b.kind()) {
        (Kind::Concat(high, low), Kind::Const(_)) => {
            high.equals(b.extract(low.width(), high.width())) & low.equals(b.extract(0, low.width()))
        }
        (Kind::Concat(high, low), Kind::Concat(x, y)) if low.width() == y.width() => high.equals(x) & low.equals(y),
        (Kind::SignExtend(_), _) => narrowed(a, b).map(|(a, b, _)| a.equals(b))?,
        (Kind::Ite(condition, x, y), Kind::Const(_)) if [x, y].iter().any(|arm| arm.constant_leaves() > 0) => {
            condition.ite(x.equals(b), y.equals(b))
        }
        (Kind::Not(x), Kind::Const(_) | Kind::Not(_)) => x.equals(!b),
        (Kind::Xor(x, y), Kind::Const(value)) if value == 0 || is_constant(y) => x.equals(y ^ b),
        (Kind::Binary(Operator::Remainder { signed: true }, x, divisor), Kind::Const(0)) => {
            let power = divisor.value().filter(|divisor| divisor.is_power_of_two())?;
            (x & x.with_value(power - 1)).is_zero()
        }
        (Kind::Address(object, offset), Kind::Const(0)) => {
            object.sharing_object().unwrap_or(object).is_zero() & offset.is_zero()
        }
        (Kind::Address(object, offset), Kind::Address(x, y))
            if object.sharing_object().or(x.sharing_object()).is_none() =>
        {
            object.equals(x) & offset.equals(y)
        }
        _ => return None,
    })
}

/// Collects like terms, so that `x + 1 == y + 1` and `y - x == 0` are one atom.
fn linear_equation(a: Term, b: Term) -> Term {
    let is_sum = |term: Term| matches!(term.kind(), Kind::Add(..) | Kind::Mul(..));
    let difference = (is_sum(a) || is_sum(b)).then(|| Polynomial::linear(a - b)).flatten();
    let Some(difference) = difference else { return Term::intern(Kind::Eq(a, b), 1) };
    if !difference.has_root() {
        return Term::boolean(false);
    }
    let (left, right) = difference.sides();
    let (left, right) = left.ordered(right);
    if !is_sum(left) && !is_sum(right) {
        return left.equals(right);
    }
    // Products keep the shape that the program gave them, whose circuits other terms share.
    let keeps_shape = a.contains(Contents::PRODUCT) && b.contains(Contents::PRODUCT);
    Term::intern(if keeps_shape { Kind::Eq(a, b) } else { Kind::Eq(left, right) }, 1)
}
