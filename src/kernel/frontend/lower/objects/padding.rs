//! The bytes of a struct that belong to no member.

use std::ops::Range;

use crate::kernel::frontend::layout::Types;
use crate::kernel::frontend::lower::Lowering;
use crate::kernel::frontend::lower::expressions::places::Lvalue;
use crate::kernel::frontend::syntax::Extent;
use crate::kernel::frontend::tree::{self, ExprKind as Kind};
use crate::kernel::frontend::types::Type;
use crate::kernel::program::Mark;

/// An object with more gaps than this has no marks, because compilers copy or clear it as a whole.
const MOST_GAPS: usize = 64;

impl Lowering<'_> {
    /// Marks the padding of a struct. `is_new` says that the padding has just become indeterminate.
    pub fn mark_padding(&mut self, place: &Lvalue, ty: &Type, is_new: bool, at: Extent) {
        let (Lvalue::Memory(address), true) = (place, self.is_checked(at)) else { return };
        let mut gaps = Vec::new();
        if add_gaps(&self.tree.types, ty, 0, &mut gaps).is_some() && !gaps.is_empty() {
            self.mark(Mark::Padding { address: address.clone(), gaps, is_new }, at);
        }
    }

    /// A write to a member shows that the bytes around it are a struct. Call this before the write.
    pub fn mark_padding_around(&mut self, target: &tree::Expr, place: &Lvalue) {
        self.mark_adjacent_bit_fields(target, place);
        let (mut whole, mut offset) = (target, 0u64);
        while let Kind::Member(outer, field) = &whole.kind {
            (whole, offset) = (outer, offset + field.offset);
        }
        if let (Lvalue::Memory(address) | Lvalue::Bits(address, _), Kind::Member(..)) = (place, &target.kind) {
            let start = self.target.advance(address.clone(), offset.wrapping_neg());
            self.mark_padding(&Lvalue::Memory(start), &whole.ty, false, target.at);
        }
    }
}

/// Collects the ranges of padding in the type. Gives `None` if there are too many.
fn add_gaps(types: &Types, ty: &Type, start: u64, gaps: &mut Vec<Range<u64>>) -> Option<()> {
    let size = types.size(ty).unwrap_or(0);
    if let Some(element) = ty.element() {
        let earlier = gaps.len();
        for offset in (0..size).step_by(types.size(element)?.max(1) as usize) {
            add_gaps(types, element, start + offset, gaps)?;
            if gaps.len() == earlier {
                break;
            }
        }
    } else if let Some(layout) = types.layout(ty) {
        let mut end = 0;
        for field in &layout.fields {
            gaps.extend((end < field.offset).then_some(start + end..start + field.offset));
            if !types.is_union(ty) {
                add_gaps(types, &field.ty, start + field.offset, gaps)?;
            }
            end = end
                .max(field.offset + field.bits.map_or(types.size(&field.ty).unwrap_or(0), |bits| bits.bytes().into()));
        }
        // A flexible member may begin in what would be padding at the end.
        let is_open = layout
            .fields
            .last()
            .is_some_and(|last| last.ty.element().is_some_and(|element| types.size(&last.ty) <= types.size(element)));
        gaps.extend((end < size && !is_open).then_some(start + end..start + size));
    }
    (gaps.len() <= MOST_GAPS).then_some(())
}
