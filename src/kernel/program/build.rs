//! Constructors of expressions. They fold constants, unless that would hide an overflow or a trap.
//!
//! An operand may be given by value or by reference.

use super::{BinaryOp, Expr, ExprKind, Program, SiteId, Ty, UnaryOp, VarId, fold, scalar};
use crate::task::Machine;

pub(crate) const BYTE: Ty = unsigned(8);

pub(crate) const fn unsigned(bits: u8) -> Ty {
    Ty::Int { bits, signed: false }
}

pub(crate) fn size_type(program: &Program) -> Ty {
    Target(program.machine).size_type()
}

/// The constant with these bits, which must be zero-extended.
pub(crate) fn from_bits(ty: Ty, bits: u128) -> Expr {
    Expr { ty, kind: ExprKind::Const(bits) }
}

/// An integer constant, wrapped to fit its type. For any other type, `value` gives the bits.
pub(crate) fn literal(ty: Ty, value: i128) -> Expr {
    from_bits(ty, if let Ty::Int { bits, .. } = ty { scalar::truncate(value as u128, bits) } else { value as u128 })
}

/// The bits of a literal. [`Expr::constant`] also evaluates operations.
pub(crate) fn bits_of(expr: &Expr) -> Option<u128> {
    if let ExprKind::Const(bits) = expr.kind { Some(bits) } else { None }
}

pub(crate) fn read(program: &Program, variable: VarId) -> Expr {
    Expr { ty: program.variables[variable].ty, kind: ExprKind::Var(variable) }
}

pub(crate) fn address_of(site: SiteId) -> Expr {
    Expr { ty: Ty::Pointer, kind: ExprKind::Address(site) }
}

pub(crate) fn load(ty: Ty, address: impl Into<Expr>) -> Expr {
    Expr { ty, kind: ExprKind::Load(Box::new(address.into())) }
}

pub(crate) fn unary(ty: Ty, op: UnaryOp, operand: impl Into<Expr>) -> Expr {
    let operand = operand.into();
    let overflows = |bits| op == UnaryOp::Negate && fold::overflows(BinaryOp::Subtract, 0, bits, ty);
    match bits_of(&operand).filter(|&bits| operand.ty != Ty::Pointer && !overflows(bits)) {
        Some(bits) => from_bits(ty, scalar::unary(op, operand.ty, bits)),
        None => Expr { ty, kind: ExprKind::Unary(op, Box::new(operand)) },
    }
}

/// Any operator but [`BinaryOp::Distance`], whose type depends on the machine.
pub(crate) fn binary(op: BinaryOp, left: impl Into<Expr>, right: impl Into<Expr>) -> Expr {
    let (left, right) = (left.into(), right.into());
    let ty = if op.is_predicate() { Ty::BOOL } else { left.ty };
    if let Some((first, second)) = bits_of(&left).zip(bits_of(&right))
        && let Some(bits) = fold::binary(op, (first, left.ty), (second, right.ty))
        && !fold::overflows(op, first, second, left.ty)
    {
        return from_bits(ty, bits);
    }
    Expr { ty, kind: ExprKind::Binary(op, Box::new(left), Box::new(right)) }
}

/// An operation whose right operand has these bits, and the type of the left one.
pub(crate) fn with(op: BinaryOp, left: Expr, right: u128) -> Expr {
    let right = from_bits(left.ty, right);
    binary(op, left, right)
}

pub(crate) fn equals(operand: &Expr, value: i128) -> Expr {
    binary(BinaryOp::Equal, operand, literal(operand.ty, value))
}

pub(crate) fn differs(operand: &Expr, value: i128) -> Expr {
    binary(BinaryOp::NotEqual, operand, literal(operand.ty, value))
}

pub(crate) fn same_object(left: impl Into<Expr>, right: impl Into<Expr>) -> Expr {
    binary(BinaryOp::SameObject, left, right)
}

pub(crate) fn is_nonzero(value: Expr) -> Expr {
    match value.kind {
        _ if value.ty == Ty::BOOL => value,
        ExprKind::Cast(inner) if is_widening(inner.ty, value.ty) => is_nonzero(*inner),
        _ => with(BinaryOp::NotEqual, value, 0),
    }
}

pub(crate) fn not(condition: impl Into<Expr>) -> Expr {
    let condition = condition.into();
    match condition.kind {
        ExprKind::Binary(BinaryOp::NotEqual, left, right) => binary(BinaryOp::Equal, *left, *right),
        ExprKind::Binary(BinaryOp::Equal, left, right) => binary(BinaryOp::NotEqual, *left, *right),
        _ => with(BinaryOp::Equal, condition, 0),
    }
}

/// A conjunction that drops one operand if the other is constant. The checks of a dropped operand are lost with it,
/// so the program's own conditions are joined by [`binary`].
pub(crate) fn and(left: Expr, right: Expr) -> Expr {
    connect(BinaryOp::And, 0, left, right)
}

/// The disjunction that corresponds to [`and`].
pub(crate) fn or(left: Expr, right: Expr) -> Expr {
    connect(BinaryOp::Or, 1, left, right)
}

fn connect(op: BinaryOp, absorbing: u128, left: Expr, right: Expr) -> Expr {
    match (left.integer(), right.integer()) {
        (Some(value), _) if value == absorbing => left,
        (_, Some(value)) if value != absorbing => left,
        (None, None) => binary(op, left, right),
        _ => right,
    }
}

/// Whether a conversion between integers keeps every value.
pub(crate) fn is_widening(from: Ty, to: Ty) -> bool {
    matches!((from, to), (Ty::Int { bits, signed }, Ty::Int { bits: wider, signed: is_signed })
        if bits < wider && (is_signed || !signed))
}

/// Converts between integers and floats, truncating where C would test for zero. [`Target::convert`] takes pointers.
pub(crate) fn cast(ty: Ty, value: Expr) -> Expr {
    match value.kind {
        _ if value.ty == ty => value,
        ExprKind::Const(bits) if let Some(bits) = scalar::cast(value.ty, ty, bits) => from_bits(ty, bits),
        ExprKind::Cast(inner) if is_widening(inner.ty, value.ty) => cast(ty, *inner),
        _ => Expr { ty, kind: ExprKind::Cast(Box::new(value)) },
    }
}

/// `pointer + index * scale`, never folded.
pub(crate) fn offset(pointer: impl Into<Expr>, index: impl Into<Expr>, scale: u64) -> Expr {
    let (pointer, index) = (Box::new(pointer.into()), Box::new(index.into()));
    Expr { ty: Ty::Pointer, kind: ExprKind::Offset { pointer, index, scale } }
}

/// The pointer, moved on by an unsigned number of bytes.
pub(crate) fn advance(pointer: &Expr, bytes: &Expr) -> Expr {
    let Ty::Int { bits, .. } = bytes.ty else { unreachable!("a count is an integer") };
    offset(pointer, cast(Ty::Int { bits, signed: true }, bytes.clone()), 1)
}

/// The pointer that the arithmetic starts from.
pub(crate) fn base(pointer: &Expr) -> &Expr {
    if let ExprKind::Offset { pointer, .. } = &pointer.kind { base(pointer) } else { pointer }
}

impl From<&Self> for Expr {
    fn from(expr: &Self) -> Self {
        expr.clone()
    }
}

impl From<&Box<Self>> for Expr {
    fn from(operand: &Box<Self>) -> Self {
        (**operand).clone()
    }
}

/// The constructors that depend on the width of a pointer.
#[derive(Clone, Copy)]
pub(crate) struct Target(pub Machine);

impl Target {
    pub fn size_type(self) -> Ty {
        unsigned(self.0.pointer_bits())
    }

    pub fn index_type(self) -> Ty {
        Ty::Int { bits: self.0.pointer_bits(), signed: true }
    }

    pub fn size(self, bytes: u64) -> Expr {
        from_bits(self.size_type(), bytes.into())
    }

    /// Converts as C does.
    pub fn convert(self, value: Expr, ty: Ty) -> Expr {
        let reinterpret = |ty, value: Expr| match value.kind {
            ExprKind::Const(bits) => from_bits(ty, bits),
            _ => Expr { ty, kind: ExprKind::Cast(Box::new(value)) },
        };
        match (value.ty, ty) {
            (from, to) if from == to => value,
            (_, Ty::BOOL) => is_nonzero(value),
            (_, Ty::Pointer) => reinterpret(ty, cast(self.size_type(), value)),
            // gcc extends the sign of a pointer.
            (Ty::Pointer, _) if ty.bits(self.0) > self.0.pointer_bits() => {
                cast(ty, cast(self.index_type(), reinterpret(self.size_type(), value)))
            }
            (Ty::Pointer, _) => cast(ty, reinterpret(self.size_type(), value)),
            _ => cast(ty, value),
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
            ExprKind::Const(address) => from_bits(Ty::Pointer, wrap(bytes.wrapping_add(address as u64))),
            ExprKind::Offset { pointer, index, scale: 1 } if let Some(earlier) = bits_of(&index) => {
                self.advance(*pointer, bytes.wrapping_add(earlier as u64))
            }
            _ => offset(pointer, from_bits(self.index_type(), wrap(bytes)), 1),
        }
    }
}
