//! The meaning of each scalar operation on constants.

use super::{FloatOp, Kind, Operator, Term, ones};
use crate::kernel::program::scalar::{self, sign_extend};
use crate::kernel::program::{BinaryOp, FloatKind, Ty, UnaryOp};

/// The value of an interpreted operation, given its operands' values.
pub(crate) fn fold(kind: Kind, width: u8, mut value: impl FnMut(Term) -> u128) -> u128 {
    let result = match kind {
        Kind::Const(constant) => constant,
        Kind::Not(a) => !value(a),
        Kind::And(a, b) => value(a) & value(b),
        Kind::Xor(a, b) => value(a) ^ value(b),
        Kind::Add(a, b) => value(a).wrapping_add(value(b)),
        Kind::Mul(a, b) => value(a).wrapping_mul(value(b)),
        Kind::Binary(operator, a, b) => binary(operator, width, value(a), value(b)),
        Kind::Eq(a, b) => (value(a) == value(b)).into(),
        Kind::Less { signed, left, right } => {
            let bias = u128::from(signed) << (left.width() - 1);
            (value(left) ^ bias < value(right) ^ bias).into()
        }
        Kind::Ite(condition, a, b) => {
            let branch = if value(condition) == 1 { a } else { b };
            value(branch)
        }
        Kind::Concat(high, low) => value(high) << low.width() | value(low),
        Kind::Extract(a, lowest) => value(a) >> lowest,
        Kind::SignExtend(a) => sign_extend(value(a), a.width()) as u128,
        Kind::Float(op, a, b) => float(op, a.width(), width, value(a), value(b)),
        _ => unreachable!("{kind:?} is not interpreted"),
    };
    result & ones(width)
}

pub(super) fn float_kind(width: u8) -> FloatKind {
    match width {
        32 => FloatKind::Single,
        64 => FloatKind::Double,
        _ => FloatKind::Extended,
    }
}

fn binary(operator: Operator, width: u8, a: u128, b: u128) -> u128 {
    let (signed_a, signed_b) = (sign_extend(a, width), sign_extend(b, width));
    let count = b.min(128) as u32;
    match operator {
        Operator::Divide { signed } if b == 0 => (if signed && signed_a < 0 { 1 } else { -1_i128 }) as u128,
        Operator::Remainder { .. } if b == 0 => a,
        Operator::Divide { signed: false } => a / b,
        Operator::Remainder { signed: false } => a % b,
        Operator::Divide { signed: true } => signed_a.wrapping_div(signed_b) as u128,
        Operator::Remainder { signed: true } => signed_a.wrapping_rem(signed_b) as u128,
        Operator::ShiftLeft => a.unbounded_shl(count),
        Operator::ShiftRight { signed: false } => a.unbounded_shr(count),
        Operator::ShiftRight { signed: true } => signed_a.unbounded_shr(count) as u128,
    }
}

fn float(op: FloatOp, operand_width: u8, width: u8, a: u128, b: u128) -> u128 {
    let (from, to) = (Ty::Float(float_kind(operand_width)), Ty::Float(float_kind(width)));
    let binary = |op| scalar::binary(op, from, from, a, b);
    let result = match op {
        FloatOp::Add => binary(BinaryOp::Add),
        FloatOp::Subtract => binary(BinaryOp::Subtract),
        FloatOp::Multiply => binary(BinaryOp::Multiply),
        FloatOp::Divide => binary(BinaryOp::Divide),
        FloatOp::Equal => binary(BinaryOp::Equal),
        FloatOp::Less => binary(BinaryOp::Less),
        FloatOp::LessOrEqual => binary(BinaryOp::LessOrEqual),
        FloatOp::Sqrt => Some(scalar::unary(UnaryOp::Sqrt, from, a)),
        FloatOp::Round(rounding) => Some(scalar::unary(UnaryOp::Round(rounding), from, a)),
        FloatOp::Convert => scalar::cast(from, to, a),
        FloatOp::FromInteger { signed } => scalar::cast(Ty::Int { bits: operand_width, signed }, to, a),
        FloatOp::ToInteger { signed } => scalar::cast(from, Ty::Int { bits: width, signed }, a),
        FloatOp::FitsInteger { bits, signed } => scalar::cast(from, Ty::Int { bits, signed }, a).map(|_| 1),
    };
    result.unwrap_or(0)
}
