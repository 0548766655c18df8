//! C's constant expressions, on the typed tree. The operators are those of the automata.

use rustc_apfloat::ieee::{Double, Single, X87DoubleExtended};
use rustc_apfloat::{Float, Round};

use super::tree::{Expr, ExprKind};
use crate::kernel::program::{BinaryOp, FloatKind, Ty, UnaryOp, fold, scalar};
use crate::task::Machine;

pub(super) fn mask(bits: u8) -> u128 {
    u128::MAX.checked_shr(128 - u32::from(bits)).unwrap_or(0)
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

/// Converts as C does. A pointer is a plain address here, whose sign gcc extends.
fn convert(bits: u128, from: Ty, to: Ty, machine: Machine) -> Option<u128> {
    let plain = |ty| if ty == Ty::Pointer { Ty::Int { bits: machine.pointer_bits(), signed: true } } else { ty };
    if to == Ty::BOOL { Some(is_true(bits, from).into()) } else { scalar::cast(plain(from), plain(to), bits) }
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
        ExprKind::Binary(op, left, right) => fold::binary(*op, typed(left)?, typed(right)?)?,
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
