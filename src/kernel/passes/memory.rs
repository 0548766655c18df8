//! When an access or a `free` is invalid.

use index_vec::IndexVec;

use super::{Fault, Guard};
use crate::kernel::program::build::{self, and, binary, differs, equals, literal, or, size_type, unary};
use crate::kernel::program::{BinaryOp, Expr, ExprKind, Mark, Op, Program, SiteId, Storage, Ty, UnaryOp};
use crate::task::Label;

pub(super) const LABELS: [Label; 2] = [Label::ValidDeref, Label::ValidFree];

pub(super) struct Access {
    pub pointer: Expr,
    pub size: Expr,
    pub is_write: bool,
    /// Whether an operation performs the access. Otherwise a mark only announces it.
    is_performed: bool,
}

/// Makes the guards of accesses. For an access to a named static they use its constant size, so they often fold away.
pub(super) struct Accesses {
    size_type: Ty,
    /// The size of each static, and whether it is read-only.
    statics: IndexVec<SiteId, Option<(u64, bool)>>,
    checks_objects: bool,
}

/// What a guard needs to know of a pointer.
struct Target {
    object_size: Expr,
    offset: Expr,
    is_read_only: Expr,
}

pub(super) fn load(program: &Program, expr: &Expr) -> Option<Access> {
    let ExprKind::Load(pointer) = &expr.kind else { return None };
    let size = literal(size_type(program), expr.ty.bytes(program.machine).into());
    Some(Access { pointer: (**pointer).clone(), size, is_write: false, is_performed: true })
}

/// The accesses of the operation itself, without the loads in its expressions.
pub(super) fn accesses(program: &Program, op: &Op) -> Vec<Access> {
    let access = |pointer: &Expr, size: &Expr, is_write| Access {
        pointer: pointer.clone(),
        size: size.clone(),
        is_write,
        is_performed: !matches!(op, Op::Mark(_)),
    };
    let bytes = |count: u64| literal(size_type(program), count.into());
    match op {
        Op::Store { address, value } => vec![access(address, &bytes(value.ty.bytes(program.machine)), true)],
        Op::Copy { destination, source, size } => vec![access(source, size, false), access(destination, size, true)],
        Op::Fill { destination, size, .. } => vec![access(destination, size, true)],
        Op::Mark(Mark::Access { address, size, is_write }) => vec![access(address, &bytes(*size), *is_write)],
        _ => Vec::new(),
    }
}

/// Whether an index of the pointer is so large that its offset wraps around, perhaps back into the object.
pub(super) fn wraps(pointer: &Expr) -> Expr {
    let ExprKind::Offset { pointer, index, scale } = &pointer.kind else { return literal(Ty::BOOL, 0) };
    let Ty::Int { bits, .. } = index.ty else { unreachable!("an index is an integer") };
    let largest = (1i128 << (bits - 1)) / i128::from(*scale).max(1);
    if *scale <= 1 || magnitude(index) <= largest {
        return wraps(pointer);
    }
    let beyond = |op, bound| binary(op, index, literal(index.ty, bound));
    or(wraps(pointer), or(beyond(BinaryOp::GreaterOrEqual, largest), beyond(BinaryOp::Less, -largest)))
}

/// A bound on how far an integer is from zero.
fn magnitude(value: &Expr) -> i128 {
    let Ty::Int { bits, .. } = value.ty else { return i128::MAX };
    let own = 1 << bits.min(126);
    match &value.kind {
        ExprKind::Cast(operand) | ExprKind::Unary(UnaryOp::Negate, operand) => own.min(magnitude(operand)),
        _ => own,
    }
}

impl Accesses {
    pub fn new(program: &Program, checks_objects: bool) -> Self {
        let statics = program.sites.iter().map(|site| match site.storage {
            Storage::Static { size, read_only, .. } => Some((size, read_only)),
            Storage::Local | Storage::Alloca | Storage::Heap => None,
        });
        Self { size_type: size_type(program), statics: statics.collect(), checks_objects }
    }

    /// The access also fails if `is_forbidden` holds.
    pub fn guard(&self, Access { pointer, size, is_write, is_performed }: &Access, is_forbidden: Expr) -> Guard {
        let mut fails = literal(Ty::BOOL, 0);
        if self.checks_objects || !is_performed {
            let Target { object_size, offset, is_read_only } = self.target(pointer);
            let last_offset = binary(BinaryOp::Subtract, &object_size, size);
            let outside =
                or(binary(BinaryOp::Less, &object_size, size), binary(BinaryOp::Greater, &offset, &last_offset));
            fails = if *is_write { or(outside, is_read_only) } else { outside };
        }
        let fault = Fault::Access { pointer: pointer.clone(), size: size.clone(), is_write: *is_write };
        Guard { label: Label::ValidDeref, fails: and(differs(size, 0), or(fails, is_forbidden)), fault }
    }

    fn target(&self, pointer: &Expr) -> Target {
        match &pointer.kind {
            ExprKind::Address(site) if let Some((size, read_only)) = self.statics[*site] => Target {
                object_size: literal(self.size_type, size.into()),
                offset: literal(self.size_type, 0),
                is_read_only: literal(Ty::BOOL, read_only.into()),
            },
            ExprKind::Offset { pointer, index, scale } => {
                let base = self.target(pointer);
                let index = build::cast(self.size_type, (**index).clone());
                let step = binary(BinaryOp::Multiply, &index, literal(self.size_type, (*scale).into()));
                Target { offset: binary(BinaryOp::Add, &base.offset, &step), ..base }
            }
            _ => Target {
                object_size: unary(self.size_type, UnaryOp::ObjectSize, pointer),
                offset: unary(self.size_type, UnaryOp::ObjectOffset, pointer),
                is_read_only: unary(Ty::BOOL, UnaryOp::IsReadOnly, pointer),
            },
        }
    }
}

pub(super) fn guard_free(op: &Op) -> Option<Guard> {
    let Op::Free { pointer } = op else { return None };
    let fails = and(differs(pointer, 0), equals(&unary(Ty::BOOL, UnaryOp::IsHeapBlock, pointer), 0));
    Some(Guard { label: Label::ValidFree, fails, fault: Fault::Free(pointer.clone()) })
}
