//! The guards of the frontend's marks: indices, pointer arithmetic, alignment and `_Bool`s.

use rustc_hash::{FxHashMap, FxHashSet};

use super::edit;
use super::{Fault, Guard, memory};
use crate::kernel::facts::{ClassId, RegionId, Regions};
use crate::kernel::program::build::{
    self, BYTE, and, binary, cast, differs, equals, literal, not, or, size_type, unary,
};
use crate::kernel::program::{BinaryOp, EdgeId, Expr, ExprKind, Mark, Op, Program, Storage, Ty, UnaryOp};
use crate::task::Label;

pub(super) struct Marks {
    pub regions: Regions,
    /// The least alignment of the objects of each class.
    alignments: FxHashMap<ClassId, u64>,
    /// The regions in which an initialised byte may be other than 0 or 1.
    numeric: FxHashSet<RegionId>,
}

impl Marks {
    pub fn new(program: &Program, regions: Regions) -> Self {
        let (mut alignments, mut numeric) = (FxHashMap::default(), FxHashSet::default());
        for (id, site) in program.sites.iter_enumerated() {
            let class = regions.class_of_site(id);
            alignments.entry(class).and_modify(|least| *least = site.alignment.min(*least)).or_insert(site.alignment);
            let bytes = if let Storage::Static { bytes, .. } = &site.storage { &bytes[..] } else { &[] };
            let holds_number = |region: &&RegionId| {
                let is_own = |offset: usize| regions.all[**region].place_in_cell(offset as i128).is_some();
                site.holds_inputs || bytes.iter().enumerate().any(|(offset, &byte)| byte > 1 && is_own(offset))
            };
            numeric.extend(regions.in_class(class).iter().filter(holds_number));
        }
        let is_truth = |value: &Expr| {
            value.integer().is_some_and(|bits| bits <= 1)
                || matches!(&value.kind, ExprKind::Cast(truth) if truth.ty == Ty::BOOL)
        };
        for edge in &program.edges {
            match &edge.op {
                Op::Store { address, value } if !is_truth(value) => {
                    numeric.extend(regions.accessed_by(address, value.ty.bytes(program.machine)));
                }
                Op::Fill { destination, byte, .. } if !byte.as_ref().is_some_and(is_truth) => {
                    numeric.extend(regions.class_of(destination).into_iter().flat_map(|class| regions.in_class(class)));
                }
                _ => {}
            }
        }
        Self { regions, alignments, numeric }
    }

    /// `None` if the mark needs no guard, or the facts show that it cannot fail.
    pub fn guard(&self, program: &Program, mark: &Mark) -> Option<Guard> {
        let inspect = |op, pointer: &Expr| unary(size_type(program), op, pointer);
        let is_inside = |pointer| {
            binary(BinaryOp::Less, inspect(UnaryOp::ObjectOffset, pointer), inspect(UnaryOp::ObjectSize, pointer))
        };
        let (label, fails, fault) = match mark {
            Mark::Index { index, length, .. } => {
                let fails = binary(BinaryOp::GreaterOrEqual, cast(length.ty, index.clone()), length);
                (Label::ValidDeref, fails, Fault::Index { index: index.clone(), length: length.clone() })
            }
            Mark::Arithmetic(result @ Expr { kind: ExprKind::Offset { pointer, index, .. }, .. }) => {
                let size = inspect(UnaryOp::ObjectSize, pointer);
                let leaves =
                    or(binary(BinaryOp::Greater, inspect(UnaryOp::ObjectOffset, result), &size), memory::wraps(result));
                let fails = or(and(differs(&size, 0), leaves), and(equals(pointer, 0), differs(index, 0)));
                (Label::ValidPointer, fails, Fault::Arithmetic(result.clone()))
            }
            Mark::Aligned { pointer, alignment } if !self.is_aligned(pointer, *alignment) => {
                let is_aligned = unary(Ty::BOOL, UnaryOp::IsAligned(alignment.ilog2() as u8), pointer);
                let fault = Fault::Misaligned { pointer: pointer.clone(), alignment: *alignment };
                (Label::Alignment, and(is_inside(pointer), not(&is_aligned)), fault)
            }
            Mark::Boolean { address, .. }
                if self.regions.accessed_by(address, 1).is_some_and(|region| self.numeric.contains(&region)) =>
            {
                let byte = build::load(BYTE, address.clone());
                (Label::ValidConversion, binary(BinaryOp::Greater, &byte, literal(BYTE, 1)), Fault::Boolean(byte))
            }
            _ => return None,
        };
        Some(Guard { label, fails, fault })
    }

    fn is_aligned(&self, pointer: &Expr, alignment: u64) -> bool {
        let least = self.regions.class_of(pointer).and_then(|class| self.alignments.get(&class));
        least.is_none_or(|&least| least >= alignment && self.regions.is_offset_multiple(pointer, alignment))
    }

    /// Where uninitialised values are not checked, new padding that the program can read is arbitrary.
    pub fn forget_padding(&self, program: &mut Program, edge: EdgeId) {
        let Op::Mark(Mark::Padding { address, gaps, is_new: true }) = program.edges[edge].op.clone() else { return };
        let bytes = |count: u64| literal(size_type(program), count.into());
        let read = gaps.into_iter().filter(|gap| self.regions.is_accessed(&address, gap.clone()));
        let fills = read.map(|gap| Op::Fill {
            destination: build::advance(&address, &bytes(gap.start)),
            byte: None,
            size: bytes(gap.end - gap.start),
        });
        let fills: Vec<_> = fills.collect();
        edit::append(program, edge, fills);
    }
}

/// Pointers that are ordered or subtracted must have the same object. A constant operand is exempt, because old
/// programs subtract null to get an address.
pub(super) fn guard_relation(expr: &Expr) -> Option<Guard> {
    let ExprKind::Binary(op, left, right) = &expr.kind else { return None };
    let is_relation =
        left.ty == Ty::Pointer && !matches!(op, BinaryOp::Equal | BinaryOp::NotEqual | BinaryOp::SameObject);
    (is_relation && ![left, right].iter().any(|side| matches!(side.kind, ExprKind::Const(_)))).then(|| Guard {
        label: Label::ValidPointer,
        fails: not(binary(BinaryOp::SameObject, left, right)),
        fault: Fault::Unrelated(expr.clone()),
    })
}

/// Marks a subtraction across objects as undefined, so that no counterexample contains one even if the property allows
/// it.
pub(super) fn exclude_unrelated_subtraction(program: &mut Program, edge: EdgeId) {
    let mut conditions = Vec::new();
    for expr in program.edges[edge].op.expressions().into_iter().filter(|_| program.edges[edge].origin.is_some()) {
        expr.walk(&mut |part| {
            conditions
                .extend(guard_relation(part).filter(|_| matches!(part.kind, ExprKind::Binary(BinaryOp::Distance, ..))));
        });
    }
    for Guard { label, fails, .. } in conditions {
        edit::undefined_if(
            program,
            program.edges[edge].from,
            fails,
            label,
            "a subtraction of pointers into different objects",
        );
    }
}
