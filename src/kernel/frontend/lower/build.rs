//! Constructors of the automata's expressions. They fold constants, unless that would hide an overflow or a trap.

use crate::kernel::frontend::constant;
use crate::kernel::program::{BinaryOp, Expr, ExprKind, Ty, UnaryOp, scalar};
use crate::task::Machine;

pub(super) const BYTE: Ty = unsigned(8);

pub(super) const fn unsigned(bits: u8) -> Ty {
    Ty::Int { bits, signed: false }
}

pub(super) fn literal(bits: u128, ty: Ty) -> Expr {
    Expr { ty, kind: ExprKind::Const(bits) }
}

pub(super) fn bits_of(expr: &Expr) -> Option<u128> {
    if let ExprKind::Const(bits) = expr.kind { Some(bits) } else { None }
}

pub(super) fn load(address: Expr, ty: Ty) -> Expr {
    Expr { ty, kind: ExprKind::Load(Box::new(address)) }
}

pub(super) fn unary(op: UnaryOp, operand: Expr, ty: Ty) -> Expr {
    let overflows = |bits| op == UnaryOp::Negate && constant::overflows(BinaryOp::Subtract, 0, bits, ty);
    match bits_of(&operand).filter(|&bits| operand.ty != Ty::Pointer && !overflows(bits)) {
        Some(bits) => literal(scalar::unary(op, operand.ty, bits), ty),
        None => Expr { ty, kind: ExprKind::Unary(op, Box::new(operand)) },
    }
}

pub(super) fn binary(op: BinaryOp, left: Expr, right: Expr) -> Expr {
    let ty = if constant::is_comparison(op) { Ty::BOOL } else { left.ty };
    if let Some((first, second)) = bits_of(&left).zip(bits_of(&right))
        && let Some(bits) = constant::binary(op, (first, left.ty), (second, right.ty))
        && !constant::overflows(op, first, second, left.ty)
    {
        return literal(bits, ty);
    }
    Expr { ty, kind: ExprKind::Binary(op, Box::new(left), Box::new(right)) }
}

/// An operation with a constant right operand of the left one's type.
pub(super) fn with(op: BinaryOp, left: Expr, right: u128) -> Expr {
    let right = literal(right, left.ty);
    binary(op, left, right)
}

pub(super) fn same_object(left: Expr, right: Expr) -> Expr {
    Expr { ty: Ty::BOOL, kind: ExprKind::Binary(BinaryOp::SameObject, Box::new(left), Box::new(right)) }
}

pub(super) fn is_nonzero(value: Expr) -> Expr {
    match value.kind {
        _ if value.ty == Ty::BOOL => value,
        ExprKind::Cast(inner) if is_widening(inner.ty, value.ty) => is_nonzero(*inner),
        _ => with(BinaryOp::NotEqual, value, 0),
    }
}

pub(super) fn not(condition: Expr) -> Expr {
    match condition.kind {
        ExprKind::Binary(BinaryOp::NotEqual, left, right) => binary(BinaryOp::Equal, *left, *right),
        ExprKind::Binary(BinaryOp::Equal, left, right) => binary(BinaryOp::NotEqual, *left, *right),
        _ => with(BinaryOp::Equal, condition, 0),
    }
}

/// Whether a conversion between integers keeps every value.
pub(super) fn is_widening(from: Ty, to: Ty) -> bool {
    matches!((from, to), (Ty::Int { bits, signed }, Ty::Int { bits: wider, signed: is_signed })
        if bits < wider && (is_signed || !signed))
}

/// Converts between integers and floats, truncating where C would test for zero.
pub(super) fn cast(value: Expr, ty: Ty) -> Expr {
    match value.kind {
        _ if value.ty == ty => value,
        ExprKind::Const(bits) if let Some(bits) = scalar::cast(value.ty, ty, bits) => literal(bits, ty),
        ExprKind::Cast(inner) if is_widening(inner.ty, value.ty) => cast(*inner, ty),
        _ => Expr { ty, kind: ExprKind::Cast(Box::new(value)) },
    }
}

/// The constructors that depend on the width of a pointer.
#[derive(Clone, Copy)]
pub(super) struct Target(pub Machine);

impl Target {
    pub fn size_type(self) -> Ty {
        unsigned(self.0.pointer_bits())
    }

    pub fn index_type(self) -> Ty {
        Ty::Int { bits: self.0.pointer_bits(), signed: true }
    }

    pub fn size(self, bytes: u64) -> Expr {
        literal(bytes.into(), self.size_type())
    }

    /// Converts as C does.
    pub fn convert(self, value: Expr, ty: Ty) -> Expr {
        let reinterpret = |value: Expr, ty| match value.kind {
            ExprKind::Const(bits) => literal(bits, ty),
            _ => Expr { ty, kind: ExprKind::Cast(Box::new(value)) },
        };
        match (value.ty, ty) {
            (from, to) if from == to => value,
            (_, Ty::BOOL) => is_nonzero(value),
            (_, Ty::Pointer) => reinterpret(cast(value, self.size_type()), ty),
            // gcc extends the sign of a pointer.
            (Ty::Pointer, _) if ty.bits(self.0) > self.0.pointer_bits() => {
                cast(cast(reinterpret(value, self.size_type()), self.index_type()), ty)
            }
            (Ty::Pointer, _) => cast(reinterpret(value, self.size_type()), ty),
            _ => cast(value, ty),
        }
    }

    pub fn offset(self, pointer: Expr, index: Expr, scale: u64) -> Expr {
        match bits_of(&index) {
            Some(index) => self.advance(pointer, (index as u64).wrapping_mul(scale)),
            None => offset(pointer, index, scale),
        }
    }

    /// Moves a pointer on by a number of bytes, wrapping.
    pub fn advance(self, pointer: Expr, bytes: u64) -> Expr {
        let wrap = |bytes: u64| scalar::truncate(bytes.into(), self.0.pointer_bits());
        match pointer.kind {
            _ if wrap(bytes) == 0 => pointer,
            ExprKind::Const(address) => literal(wrap(bytes.wrapping_add(address as u64)), Ty::Pointer),
            ExprKind::Offset { pointer, index, scale: 1 } if let Some(earlier) = bits_of(&index) => {
                self.advance(*pointer, bytes.wrapping_add(earlier as u64))
            }
            _ => offset(pointer, literal(wrap(bytes), self.index_type()), 1),
        }
    }
}

fn offset(pointer: Expr, index: Expr, scale: u64) -> Expr {
    Expr { ty: Ty::Pointer, kind: ExprKind::Offset { pointer: Box::new(pointer), index: Box::new(index), scale } }
}
