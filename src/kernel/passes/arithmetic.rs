//! When an integer operation overflows, divides by zero or shifts too far, and when a float does not fit an integer.

use super::{Fault, Guard};
use crate::kernel::program::build::{and, binary, cast, differs, equals, literal, not, unary};
use crate::kernel::program::{BinaryOp, Expr, ExprKind, Rounding, Ty, UnaryOp};
use crate::task::Label;

pub(super) const LABELS: [Label; 3] = [Label::NoOverflow, Label::DivisionByZero, Label::ValidShift];

/// The guards of the expression's own operator.
pub(super) fn guards(expr: &Expr) -> Vec<Guard> {
    let Ty::Int { bits, signed } = expr.ty else { return Vec::new() };
    let least = i128::MIN >> (128 - bits);
    let mut conditions = match &expr.kind {
        ExprKind::Unary(UnaryOp::Negate, operand) => vec![(Label::NoOverflow, equals(operand, least))],
        ExprKind::Binary(op, left, right) => match op {
            BinaryOp::Add => vec![(Label::NoOverflow, binary(BinaryOp::AddOverflows, left, right))],
            BinaryOp::Subtract => vec![(Label::NoOverflow, binary(BinaryOp::SubtractOverflows, left, right))],
            BinaryOp::Multiply => vec![(Label::NoOverflow, binary(BinaryOp::MultiplyOverflows, left, right))],
            BinaryOp::Divide | BinaryOp::Remainder => vec![
                (Label::DivisionByZero, equals(right, 0)),
                (Label::NoOverflow, and(equals(right, -1), equals(left, least))),
            ],
            BinaryOp::ShiftRight => vec![(Label::ValidShift, is_bad_count(right, bits))],
            BinaryOp::ShiftLeft => {
                let is_positive = binary(BinaryOp::Greater, right, literal(right.ty, 0));
                vec![
                    (Label::ValidShift, is_bad_count(right, bits)),
                    (Label::NoOverflow, and(and(is_bad_count(right, bits), is_positive), differs(left, 0))),
                    (Label::NoOverflow, binary(BinaryOp::NotEqual, binary(BinaryOp::ShiftRight, expr, right), left)),
                ]
            }
            _ => Vec::new(),
        },
        _ => Vec::new(),
    };
    conditions.retain(|&(label, _)| signed || label != Label::NoOverflow);
    conditions.into_iter().map(|(label, fails)| Guard { label, fails, fault: Fault::Operation(expr.clone()) }).collect()
}

/// The guards that the competition's rules leave out.
pub(super) fn strict_guards(expr: &Expr) -> Option<Guard> {
    let ExprKind::Binary(BinaryOp::ShiftLeft, left, _) = &expr.kind else { return guard_conversion(expr) };
    let fails = binary(BinaryOp::Less, left, literal(left.ty, 0));
    let fault = Fault::Described("a negative number is shifted left".into());
    left.ty.is_signed().then_some(Guard { label: Label::NoOverflow, fails, fault })
}

/// The truncated float must be at least the type's minimum and below its maximum plus one. Both bounds are exact as
/// floats.
fn guard_conversion(expr: &Expr) -> Option<Guard> {
    let (ExprKind::Cast(value), Ty::Int { bits, signed }) = (&expr.kind, expr.ty) else { return None };
    let Ty::Float(_) = value.ty else { return None };
    let float = |integer: i128, ty| cast(value.ty, literal(ty, integer));
    let (wide, magnitude) = (Ty::Int { bits: 128, signed: false }, bits - u8::from(signed));
    let past = binary(
        BinaryOp::Multiply,
        float(1 << (magnitude.max(1) - 1), wide),
        float(1 + i128::from(magnitude > 0), wide),
    );
    let least = if signed { unary(value.ty, UnaryOp::Negate, &past) } else { float(0, wide) };
    let whole = unary(value.ty, UnaryOp::Round(Rounding::TowardZero), value);
    let fits = and(binary(BinaryOp::GreaterOrEqual, &whole, &least), binary(BinaryOp::Less, value, &past));
    Some(Guard { label: Label::ValidConversion, fails: not(&fits), fault: Fault::Operation(expr.clone()) })
}

/// One unsigned comparison is enough, because it makes a negative count a large one.
fn is_bad_count(count: &Expr, width: u8) -> Expr {
    let bits = if let Ty::Int { bits, .. } = count.ty { bits.max(32) } else { unreachable!("a count is an integer") };
    let unsigned = Ty::Int { bits, signed: false };
    binary(BinaryOp::GreaterOrEqual, cast(unsigned, count.clone()), literal(unsigned, width.into()))
}
