//! When an access or a `free` is invalid.

use index_vec::IndexVec;

use super::build::{and, binary, differs, equals, literal, or, test, unary};
use super::{Fault, Guard};
use crate::cfa::{BinaryOp, Expr, ExprKind, Op, Program, SiteId, Storage, Ty, UnaryOp};
use crate::task::{Label, Machine};

pub(super) const LABELS: [Label; 2] = [Label::ValidDeref, Label::ValidFree];

/// Makes the guards of accesses. For a static object that is named outright they speak of integers alone.
pub(super) struct Accesses {
    machine: Machine,
    size_type: Ty,
    /// The size of each static, and whether it is read-only.
    statics: IndexVec<SiteId, Option<(u64, bool)>>,
}

/// What a guard needs to know of a pointer.
struct Target {
    object_size: Expr,
    offset: Expr,
    is_read_only: Expr,
}

impl Accesses {
    pub fn new(program: &Program) -> Self {
        let statics = program.sites.iter().map(|site| match site.storage {
            Storage::Static { size, read_only, .. } => Some((size, read_only)),
            Storage::Local | Storage::Alloca | Storage::Heap => None,
        });
        let size_type = Ty::Int { bits: program.machine.pointer_bits(), signed: false };
        Self { machine: program.machine, size_type, statics: statics.collect() }
    }

    pub fn guard_load(&self, expr: &Expr) -> Option<Guard> {
        let ExprKind::Load(pointer) = &expr.kind else { return None };
        Some(self.guard(pointer, &self.size_of(expr.ty), false))
    }

    pub fn guard_operation(&self, op: &Op) -> Vec<Guard> {
        match op {
            Op::Store { address, value } => vec![self.guard(address, &self.size_of(value.ty), true)],
            Op::Copy { destination, source, size } => {
                vec![self.guard(source, size, false), self.guard(destination, size, true)]
            }
            Op::Fill { destination, size, .. } => vec![self.guard(destination, size, true)],
            _ => Vec::new(),
        }
    }

    fn size_of(&self, ty: Ty) -> Expr {
        literal(self.size_type, ty.bytes(self.machine).into())
    }

    fn guard(&self, pointer: &Expr, size: &Expr, is_write: bool) -> Guard {
        let Target { object_size, offset, is_read_only } = self.target(pointer);
        let last_offset = binary(BinaryOp::Subtract, &object_size, size);
        let outside = or(test(BinaryOp::Less, &object_size, size), test(BinaryOp::Greater, &offset, &last_offset));
        let fails = and(differs(size, 0), if is_write { or(outside, is_read_only) } else { outside });
        let fault = Fault::Access { pointer: pointer.clone(), size: size.clone(), is_write };
        Guard { label: Label::ValidDeref, fails, fault }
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
                let index = super::build::cast(self.size_type, (**index).clone());
                let step = binary(BinaryOp::Multiply, &index, &literal(self.size_type, (*scale).into()));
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
