//! Arithmetic at compile time, on the bits of scalars.

use rustc_apfloat::ieee::{Double, Single, X87DoubleExtended};
use rustc_apfloat::{Float, Round};

use super::tree::{Expr, ExprKind};
use crate::kernel::program::{BinaryOp, FloatKind, Ty, UnaryOp, scalar};
use crate::task::Machine;

pub(super) fn mask(bits: u8) -> u128 {
    u128::MAX.checked_shr(128 - u32::from(bits)).unwrap_or(0)
}

/// The number that an integer's bits stand for. The top half of `unsigned __int128` comes out negative.
pub(super) fn number(bits: u128, ty: Ty) -> i128 {
    match ty {
        Ty::Int { bits: width, signed: true } => scalar::sign_extend(bits, width),
        _ => bits as i128,
    }
}

pub(super) fn parse_float(text: &str, kind: FloatKind) -> Option<u128> {
    fn parse<F: Float>(text: &str) -> Option<u128> {
        Some(F::from_str_r(text, Round::NearestTiesToEven).ok()?.value.to_bits())
    }
    match kind {
        FloatKind::Single => parse::<Single>(text),
        FloatKind::Double => parse::<Double>(text),
        FloatKind::Extended => parse::<X87DoubleExtended>(text),
    }
}

fn is_true(bits: u128, ty: Ty) -> bool {
    match ty {
        Ty::Float(kind) => bits & mask(kind.bits() - 1) != 0,
        _ => bits != 0,
    }
}

pub(super) fn is_comparison(op: BinaryOp) -> bool {
    use BinaryOp::{Equal, Greater, GreaterOrEqual, Less, LessOrEqual, NotEqual};
    matches!(op, Equal | NotEqual | Less | LessOrEqual | Greater | GreaterOrEqual)
}

/// Converts as C does. A pointer is a plain address here, whose sign gcc extends.
fn convert(bits: u128, from: Ty, to: Ty, machine: Machine) -> Option<u128> {
    let plain = |ty| if ty == Ty::Pointer { Ty::Int { bits: machine.pointer_bits(), signed: true } } else { ty };
    if to == Ty::BOOL { Some(is_true(bits, from).into()) } else { scalar::cast(plain(from), plain(to), bits) }
}

/// `None` if the operation is undefined.
pub(super) fn binary(op: BinaryOp, (left, ty): (u128, Ty), (right, right_ty): (u128, Ty)) -> Option<u128> {
    match ty {
        Ty::Pointer => is_comparison(op).then(|| scalar::compares(op, Some(left.cmp(&right))).into()),
        _ => scalar::binary(op, ty, right_ty, left, right),
    }
}

/// Whether a defined operation overflows, so that in code that runs it must stay.
pub(super) fn overflows(op: BinaryOp, left: u128, right: u128, ty: Ty) -> bool {
    let holds = |test| scalar::binary(test, ty, ty, left, right) == Some(1);
    match op {
        _ if !ty.is_signed() => false,
        BinaryOp::Add => holds(BinaryOp::AddOverflows),
        BinaryOp::Subtract => holds(BinaryOp::SubtractOverflows),
        BinaryOp::Multiply => holds(BinaryOp::MultiplyOverflows),
        BinaryOp::ShiftLeft => {
            let shifted = scalar::binary(op, ty, ty, left, right).unwrap_or(0);
            number(left, ty) < 0 || number(shifted, ty) >> right != number(left, ty)
        }
        _ => false,
    }
}

/// The bits of a constant expression. Overflow wraps, as in gcc. The only addresses are plain ones, as in `offsetof`.
pub(super) fn evaluate(expr: &Expr, machine: Machine) -> Option<u128> {
    let typed = |operand: &Expr| Some((evaluate(operand, machine)?, operand.ty.scalar()?));
    let truth = |operand: &Expr| truth(operand, machine);
    let address = |bits: u128| bits & mask(machine.pointer_bits());
    Some(match &expr.kind {
        ExprKind::Const(bits) => *bits,
        ExprKind::Convert(operand) => {
            convert(evaluate(operand, machine)?, operand.ty.scalar()?, expr.ty.scalar()?, machine)?
        }
        ExprKind::Unary(op @ (UnaryOp::Negate | UnaryOp::Complement), operand) => {
            scalar::unary(*op, operand.ty.scalar()?, evaluate(operand, machine)?)
        }
        ExprKind::Binary(BinaryOp::Distance, left, right) => address(typed(left)?.0.wrapping_sub(typed(right)?.0)),
        ExprKind::Binary(op, left, right) => binary(*op, typed(left)?, typed(right)?)?,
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
