//! When an integer operation overflows, divides by zero or shifts too far.

use super::build::{and, binary, cast, differs, equals, literal, test};
use super::{Fault, Guard};
use crate::cfa::{BinaryOp, Expr, ExprKind, Ty, UnaryOp};
use crate::task::Label;

pub(super) const LABELS: [Label; 3] = [Label::NoOverflow, Label::DivisionByZero, Label::ValidShift];

/// The guards of the expression's own operator.
pub(super) fn guards(expr: &Expr) -> Vec<Guard> {
    let Ty::Int { bits, signed } = expr.ty else { return Vec::new() };
    let least = i128::MIN >> (128 - bits);
    let mut conditions = match &expr.kind {
        ExprKind::Unary(UnaryOp::Negate, operand) => vec![(Label::NoOverflow, equals(operand, least))],
        ExprKind::Binary(op, left, right) => match op {
            BinaryOp::Add => vec![(Label::NoOverflow, test(BinaryOp::AddOverflows, left, right))],
            BinaryOp::Subtract => vec![(Label::NoOverflow, test(BinaryOp::SubtractOverflows, left, right))],
            BinaryOp::Multiply => vec![(Label::NoOverflow, test(BinaryOp::MultiplyOverflows, left, right))],
            BinaryOp::Divide | BinaryOp::Remainder => vec![
                (Label::DivisionByZero, equals(right, 0)),
                (Label::NoOverflow, and(equals(right, -1), equals(left, least))),
            ],
            BinaryOp::ShiftRight => vec![(Label::ValidShift, is_bad_count(right, bits))],
            BinaryOp::ShiftLeft => {
                let is_positive = test(BinaryOp::Greater, right, &literal(right.ty, 0));
                vec![
                    (Label::ValidShift, is_bad_count(right, bits)),
                    (Label::NoOverflow, and(and(is_bad_count(right, bits), is_positive), differs(left, 0))),
                    (Label::NoOverflow, test(BinaryOp::NotEqual, &binary(BinaryOp::ShiftRight, expr, right), left)),
                ]
            }
            _ => Vec::new(),
        },
        _ => Vec::new(),
    };
    conditions.retain(|&(label, _)| signed || label != Label::NoOverflow);
    conditions.into_iter().map(|(label, fails)| Guard { label, fails, fault: Fault::Operation(expr.clone()) }).collect()
}

/// A negative count is a large one when it is read as unsigned.
fn is_bad_count(count: &Expr, width: u8) -> Expr {
    let bits = if let Ty::Int { bits, .. } = count.ty { bits.max(32) } else { unreachable!("a count is an integer") };
    let unsigned = Ty::Int { bits, signed: false };
    test(BinaryOp::GreaterOrEqual, &cast(unsigned, count.clone()), &literal(unsigned, width.into()))
}
