//! The operations that terms are made of.

use serde::{Deserialize, Serialize};
use smallvec::{SmallVec, smallvec};

use super::{Symbol, Term};
use crate::kernel::program::Rounding;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Deserialize, Serialize)]
pub(crate) enum Kind<T = Term> {
    Const(u128),
    Symbol(Symbol),
    Not(T),
    And(T, T),
    Xor(T, T),
    /// A constant operand of `Add`, `Mul`, `And`, `Xor` or `Eq` comes second.
    Add(T, T),
    Mul(T, T),
    /// Total, as in SMT-LIB.
    Binary(Operator, T, T),
    Eq(T, T),
    Less {
        signed: bool,
        left: T,
        right: T,
    },
    Ite(T, T, T),
    /// High bits, then low bits.
    Concat(T, T),
    /// The bits from the given one upwards.
    Extract(T, u8),
    SignExtend(T),
    /// A unary operation has its operand twice.
    Float(FloatOp, T, T),
    /// Only ever of a map symbol: the constructor looks through every other map.
    Select(T, T),
    MapSymbol(Symbol),
    /// The map with one value everywhere.
    Uniform(T),
    Store(T, T, T),
    /// `top` on the `size` bytes from the index `start`, and `base` elsewhere.
    Overlay {
        base: T,
        top: T,
        start: T,
        size: T,
    },
    /// What `map` holds around the index `from`, seen around `to`.
    Shifted {
        map: T,
        from: T,
        to: T,
    },
    /// The number that a pointer's object and offset convert to. See [`super::Axiom`] for what is known of it.
    Address(T, T),
    /// The two halves of the inverse of `Address`.
    ObjectAt(T),
    OffsetAt(T),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Deserialize, Serialize)]
pub(crate) enum Operator {
    Divide { signed: bool },
    Remainder { signed: bool },
    ShiftLeft,
    ShiftRight { signed: bool },
}

/// Formats follow from widths. The meaning is that of the operators of [`crate::kernel::program::Expr`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Deserialize, Serialize)]
pub(crate) enum FloatOp {
    Add,
    Subtract,
    Multiply,
    Divide,
    Sqrt,
    Round(Rounding),
    Equal,
    Less,
    LessOrEqual,
    Convert,
    FromInteger {
        signed: bool,
    },
    /// Zero where it does not fit.
    ToInteger {
        signed: bool,
    },
    FitsInteger {
        bits: u8,
        signed: bool,
    },
}

impl FloatOp {
    pub fn is_unary(self) -> bool {
        use FloatOp::{Add, Divide, Equal, Less, LessOrEqual, Multiply, Subtract};
        !matches!(self, Add | Subtract | Multiply | Divide | Equal | Less | LessOrEqual)
    }
}

impl Kind {
    pub fn operands(self) -> SmallVec<[Term; 4]> {
        match self {
            Self::Const(_) | Self::Symbol(_) | Self::MapSymbol(_) => SmallVec::new(),
            Self::Not(a) | Self::Extract(a, _) | Self::SignExtend(a) | Self::Uniform(a) => smallvec![a],
            Self::ObjectAt(a) | Self::OffsetAt(a) => smallvec![a],
            Self::And(a, b) | Self::Xor(a, b) | Self::Add(a, b) | Self::Mul(a, b) | Self::Eq(a, b) => smallvec![a, b],
            Self::Binary(_, a, b) | Self::Float(_, a, b) | Self::Less { left: a, right: b, .. } => smallvec![a, b],
            Self::Concat(a, b) | Self::Select(a, b) | Self::Address(a, b) => smallvec![a, b],
            Self::Ite(a, b, c) | Self::Store(a, b, c) | Self::Shifted { map: a, from: b, to: c } => smallvec![a, b, c],
            Self::Overlay { base, top, start, size } => smallvec![base, top, start, size],
        }
    }
}

impl<T> Kind<T> {
    #[inline]
    pub fn map<U>(self, mut at: impl FnMut(T) -> U) -> Kind<U> {
        match self {
            Kind::Const(value) => Kind::Const(value),
            Kind::Symbol(symbol) => Kind::Symbol(symbol),
            Kind::MapSymbol(symbol) => Kind::MapSymbol(symbol),
            Kind::Not(a) => Kind::Not(at(a)),
            Kind::And(a, b) => Kind::And(at(a), at(b)),
            Kind::Xor(a, b) => Kind::Xor(at(a), at(b)),
            Kind::Add(a, b) => Kind::Add(at(a), at(b)),
            Kind::Mul(a, b) => Kind::Mul(at(a), at(b)),
            Kind::Binary(operator, a, b) => Kind::Binary(operator, at(a), at(b)),
            Kind::Eq(a, b) => Kind::Eq(at(a), at(b)),
            Kind::Less { signed, left, right } => Kind::Less { signed, left: at(left), right: at(right) },
            Kind::Ite(condition, a, b) => Kind::Ite(at(condition), at(a), at(b)),
            Kind::Concat(high, low) => Kind::Concat(at(high), at(low)),
            Kind::Extract(a, lowest) => Kind::Extract(at(a), lowest),
            Kind::SignExtend(a) => Kind::SignExtend(at(a)),
            Kind::Float(op, a, b) => Kind::Float(op, at(a), at(b)),
            Kind::Select(map, index) => Kind::Select(at(map), at(index)),
            Kind::Uniform(value) => Kind::Uniform(at(value)),
            Kind::Store(map, index, value) => Kind::Store(at(map), at(index), at(value)),
            Kind::Overlay { base, top, start, size } => {
                Kind::Overlay { base: at(base), top: at(top), start: at(start), size: at(size) }
            }
            Kind::Shifted { map, from, to } => Kind::Shifted { map: at(map), from: at(from), to: at(to) },
            Kind::Address(object, offset) => Kind::Address(at(object), at(offset)),
            Kind::ObjectAt(address) => Kind::ObjectAt(at(address)),
            Kind::OffsetAt(address) => Kind::OffsetAt(at(address)),
        }
    }
}
