//! Arithmetic at compile time, on the bits of scalars.

use std::cmp::Ordering;

use rustc_apfloat::ieee::{Double, Single, X87DoubleExtended};
use rustc_apfloat::{Float, FloatConvert, Round, Status};

use super::tree::{Expr, ExprKind};
use crate::cfa::{BinaryOp, FloatKind, Ty, UnaryOp};
use crate::task::Machine;

/// Evaluates `$body` with `$float` as the type of that kind.
macro_rules! with_float {
    ($kind:expr, $float:ident => $body:expr) => {
        match $kind {
            FloatKind::Single => {
                type $float = Single;
                $body
            }
            FloatKind::Double => {
                type $float = Double;
                $body
            }
            FloatKind::Extended => {
                type $float = X87DoubleExtended;
                $body
            }
        }
    };
}

/// What the compiler makes of an operation.
#[derive(Clone, Copy)]
pub(super) struct Folded {
    pub bits: u128,
    /// Whether the operation overflows or gives a NaN, so that in code that runs it must stay.
    pub is_exceptional: bool,
}

pub(super) fn mask(bits: u8) -> u128 {
    u128::MAX.checked_shr(128 - u32::from(bits)).unwrap_or(0)
}

/// The number that an integer's bits stand for. The top half of `unsigned __int128` comes out negative.
pub(super) fn number(bits: u128, ty: Ty) -> i128 {
    match ty {
        Ty::Int { bits: width, signed: true } => (bits << (128 - width)) as i128 >> (128 - width),
        _ => bits as i128,
    }
}

pub(super) fn parse_float(text: &str, kind: FloatKind) -> Option<u128> {
    with_float!(kind, F => Some(F::from_str_r(text, Round::NearestTiesToEven).ok()?.value.to_bits()))
}

pub(super) fn is_true(bits: u128, ty: Ty) -> bool {
    match ty {
        Ty::Float(kind) => bits & mask(kind.bits() - 1) != 0,
        _ => bits != 0,
    }
}

/// Converts as C does. A pointer is a plain address here.
pub(super) fn convert(bits: u128, from: Ty, to: Ty, machine: Machine) -> Folded {
    let exact = |bits| Folded { bits, is_exceptional: false };
    match (from, to) {
        (_, Ty::BOOL) => exact(is_true(bits, from).into()),
        (Ty::Float(from), Ty::Float(to)) => with_float!(from, F => with_float!(to, T => {
            let converted: T = F::from_bits(bits).convert(&mut false).value;
            Folded { bits: converted.to_bits(), is_exceptional: converted.is_nan() }
        })),
        (Ty::Float(from), _) => with_float!(from, F => {
            let (float, width) = (F::from_bits(bits), to.bits(machine));
            let converted = match to.is_signed() {
                true => float.to_i128(width.into()).map(|value| value as u128),
                false => float.to_u128(width.into()),
            };
            Folded { bits: converted.value & mask(width), is_exceptional: converted.status.contains(Status::INVALID_OP) }
        }),
        (_, Ty::Float(to)) => with_float!(to, T => {
            exact(if from.is_signed() { T::from_i128(number(bits, from)) } else { T::from_u128(bits) }.value.to_bits())
        }),
        // gcc extends the sign of a pointer.
        (Ty::Pointer, _) => convert(bits, Ty::Int { bits: machine.pointer_bits(), signed: true }, to, machine),
        _ => exact(number(bits, from) as u128 & mask(to.bits(machine))),
    }
}

pub(super) fn unary(op: UnaryOp, bits: u128, ty: Ty) -> Option<Folded> {
    match (op, ty) {
        (UnaryOp::Negate, Ty::Float(kind)) => {
            Some(Folded { bits: bits ^ 1 << (kind.bits() - 1), is_exceptional: false })
        }
        (UnaryOp::Negate, _) => binary(BinaryOp::Subtract, (0, ty), (bits, ty)),
        (UnaryOp::Complement, Ty::Int { bits: width, .. }) => binary(BinaryOp::Xor, (bits, ty), (mask(width), ty)),
        _ => None,
    }
}

/// `None` if the operation has no value, as for a division by zero.
pub(super) fn binary(op: BinaryOp, (left, ty): (u128, Ty), (right, right_ty): (u128, Ty)) -> Option<Folded> {
    let order = match ty {
        Ty::Float(kind) => with_float!(kind, F => F::from_bits(left).partial_cmp(&F::from_bits(right))),
        _ if ty.is_signed() => Some(number(left, ty).cmp(&number(right, right_ty))),
        _ => Some(left.cmp(&right)),
    };
    match (compare(op, order), ty) {
        (Some(holds), _) => Some(Folded { bits: holds.into(), is_exceptional: false }),
        (None, Ty::Float(kind)) => {
            with_float!(kind, F => float_arithmetic(op, F::from_bits(left), F::from_bits(right)))
        }
        (None, Ty::Int { bits, signed }) => {
            let is_shift = matches!(op, BinaryOp::ShiftLeft | BinaryOp::ShiftRight);
            if is_shift && !(0..i128::from(bits)).contains(&number(right, right_ty)) {
                return None;
            }
            let (value, overflows) = match signed {
                true => signed_arithmetic(op, number(left, ty), number(right, right_ty))?,
                false => (unsigned_arithmetic(op, left, right)? as i128, false),
            };
            let bits = value as u128 & mask(bits);
            Some(Folded { bits, is_exceptional: overflows || (signed && number(bits, ty) != value) })
        }
        (None, Ty::Pointer) => None,
    }
}

/// `None` if the operator is not a comparison.
pub(super) fn compare(op: BinaryOp, order: Option<Ordering>) -> Option<bool> {
    Some(match op {
        BinaryOp::Equal => order.is_some_and(Ordering::is_eq),
        BinaryOp::NotEqual => !order.is_some_and(Ordering::is_eq),
        BinaryOp::Less => order.is_some_and(Ordering::is_lt),
        BinaryOp::LessOrEqual => order.is_some_and(Ordering::is_le),
        BinaryOp::Greater => order.is_some_and(Ordering::is_gt),
        BinaryOp::GreaterOrEqual => order.is_some_and(Ordering::is_ge),
        _ => return None,
    })
}

pub(super) fn is_comparison(op: BinaryOp) -> bool {
    compare(op, None).is_some()
}

fn float_arithmetic<F: Float>(op: BinaryOp, left: F, right: F) -> Option<Folded> {
    let result = match op {
        BinaryOp::Add => left + right,
        BinaryOp::Subtract => left - right,
        BinaryOp::Multiply => left * right,
        BinaryOp::Divide => left / right,
        _ => return None,
    };
    Some(Folded { bits: result.value.to_bits(), is_exceptional: result.value.is_nan() })
}

fn signed_arithmetic(op: BinaryOp, left: i128, right: i128) -> Option<(i128, bool)> {
    Some(match op {
        BinaryOp::Add => left.overflowing_add(right),
        BinaryOp::Subtract => left.overflowing_sub(right),
        BinaryOp::Multiply => left.overflowing_mul(right),
        BinaryOp::Divide => (left.checked_div(right)?, false),
        // The quotient may overflow, which the remainder does not show.
        BinaryOp::Remainder => (left.checked_rem(right)?, right == -1),
        BinaryOp::ShiftLeft => (left << right, left < 0 || left << right >> right != left),
        BinaryOp::ShiftRight => (left >> right, false),
        _ => (unsigned_arithmetic(op, left as u128, right as u128)? as i128, false),
    })
}

fn unsigned_arithmetic(op: BinaryOp, left: u128, right: u128) -> Option<u128> {
    Some(match op {
        BinaryOp::Add => left.wrapping_add(right),
        BinaryOp::Subtract => left.wrapping_sub(right),
        BinaryOp::Multiply => left.wrapping_mul(right),
        BinaryOp::Divide => left.checked_div(right)?,
        BinaryOp::Remainder => left.checked_rem(right)?,
        BinaryOp::And => left & right,
        BinaryOp::Or => left | right,
        BinaryOp::Xor => left ^ right,
        BinaryOp::ShiftLeft => left << right,
        BinaryOp::ShiftRight => left >> right,
        _ => return None,
    })
}

/// The bits of a constant expression. Overflow wraps, as in gcc. The only addresses are plain ones, as in `offsetof`.
pub(super) fn evaluate(expr: &Expr, machine: Machine) -> Option<u128> {
    let typed = |operand: &Expr| Some((evaluate(operand, machine)?, operand.ty.scalar()?));
    let truth = |operand: &Expr| truth(operand, machine);
    let address = |bits: u128| bits & mask(machine.pointer_bits());
    Some(match &expr.kind {
        ExprKind::Const(bits) => *bits,
        ExprKind::Convert(operand) => {
            convert(evaluate(operand, machine)?, operand.ty.scalar()?, expr.ty.scalar()?, machine).bits
        }
        ExprKind::Unary(op, operand) => unary(*op, evaluate(operand, machine)?, operand.ty.scalar()?)?.bits,
        ExprKind::Binary(BinaryOp::Distance, left, right) => address(typed(left)?.0.wrapping_sub(typed(right)?.0)),
        ExprKind::Binary(op, left, right) => binary(*op, typed(left)?, typed(right)?)?.bits,
        ExprKind::Not(operand) => (!truth(operand)?).into(),
        ExprKind::Logical { decisive, left, right } => {
            (if truth(left)? == *decisive { *decisive } else { truth(right)? }).into()
        }
        ExprKind::Conditional { condition, then, otherwise, .. } => {
            evaluate(if truth(condition)? { then } else { otherwise }, machine)?
        }
        ExprKind::Offset { pointer, index, scale } => address(typed(pointer)?.0 + typed(index)?.0 * u128::from(*scale)),
        ExprKind::Address(place) => address(plain_address(place, machine)?),
        _ => return None,
    })
}

pub(super) fn truth(expr: &Expr, machine: Machine) -> Option<bool> {
    Some(is_true(evaluate(expr, machine)?, expr.ty.scalar()?))
}

fn plain_address(place: &Expr, machine: Machine) -> Option<u128> {
    match &place.kind {
        ExprKind::Deref(pointer) => evaluate(pointer, machine),
        ExprKind::Member(whole, field) => Some(plain_address(whole, machine)? + u128::from(field.offset)),
        _ => None,
    }
}
