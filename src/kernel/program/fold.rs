//! Constant folding, by the operators of [`scalar`]. A constant pointer is a plain address.

use super::{BinaryOp, Expr, ExprKind, Ty, scalar};

impl Expr {
    /// The bits of an expression that reads nothing. Overflow wraps. `None` if an operation is undefined, or takes or
    /// gives a pointer: its result may then depend on where the objects lie.
    pub fn constant(&self) -> Option<u128> {
        match &self.kind {
            ExprKind::Const(bits) => Some(*bits),
            _ if self.operands().chain([self]).any(|part| part.ty == Ty::Pointer) => None,
            ExprKind::Cast(operand) => scalar::cast(operand.ty, self.ty, operand.constant()?),
            ExprKind::Unary(op, operand) => Some(scalar::unary(*op, operand.ty, operand.constant()?)),
            ExprKind::Binary(op, left, right) => {
                binary(*op, (left.constant()?, left.ty), (right.constant()?, right.ty))
            }
            _ => None,
        }
    }

    /// The bits of a constant expression of an integer type.
    pub fn integer(&self) -> Option<u128> {
        if matches!(self.ty, Ty::Int { .. }) { self.constant() } else { None }
    }
}

/// `None` if the operation is undefined, or does something other than compare with pointers.
pub(crate) fn binary(op: BinaryOp, (left, ty): (u128, Ty), (right, right_ty): (u128, Ty)) -> Option<u128> {
    match ty {
        Ty::Pointer => op.is_comparison().then(|| scalar::compares(op, Some(left.cmp(&right))).into()),
        _ => scalar::binary(op, ty, right_ty, left, right),
    }
}

/// Whether a defined operation overflows. Such an operation is not folded, so that a run can be checked for it.
pub(super) fn overflows(op: BinaryOp, left: u128, right: u128, ty: Ty) -> bool {
    let holds = |test| scalar::binary(test, ty, ty, left, right) == Some(1);
    match op {
        _ if !ty.is_signed() => false,
        BinaryOp::Add => holds(BinaryOp::AddOverflows),
        BinaryOp::Subtract => holds(BinaryOp::SubtractOverflows),
        BinaryOp::Multiply => holds(BinaryOp::MultiplyOverflows),
        BinaryOp::ShiftLeft => {
            let shifted = scalar::binary(op, ty, ty, left, right).unwrap_or(0);
            scalar::number(left, ty) < 0 || scalar::number(shifted, ty) >> right != scalar::number(left, ty)
        }
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::super::build::{binary, bits_of, cast, literal, unary};
    use super::super::{FloatKind, UnaryOp};
    use super::*;

    const INT: Ty = Ty::Int { bits: 32, signed: true };

    #[test]
    fn what_overflows_or_traps_stays_in_the_expression() {
        let int = |value: i32| literal(INT, value.into());
        assert_eq!(binary(BinaryOp::Add, int(2), int(-3)), int(-1));
        for (expr, wrapped) in [
            (binary(BinaryOp::Add, int(i32::MAX), int(1)), Some(1 << 31)),
            (binary(BinaryOp::ShiftLeft, int(1), int(31)), Some(1 << 31)),
            (unary(INT, UnaryOp::Negate, int(i32::MIN)), Some(1 << 31)),
            (binary(BinaryOp::Divide, int(1), int(0)), None),
            (binary(BinaryOp::ShiftRight, int(1), int(32)), None),
            (cast(INT, cast(Ty::Float(FloatKind::Single), int(i32::MAX))), None),
        ] {
            assert_eq!((bits_of(&expr), expr.integer()), (None, wrapped), "{expr:?}");
        }
    }

    #[test]
    fn a_pointer_is_constant_only_as_a_literal() {
        let null = literal(Ty::Pointer, 0);
        assert_eq!((null.constant(), null.integer()), (Some(0), None));
        assert_eq!(unary(Ty::BOOL, UnaryOp::IsHeapBlock, &null).constant(), None);
        assert_eq!(binary(BinaryOp::Equal, &null, &null), literal(Ty::BOOL, 1));
    }
}
