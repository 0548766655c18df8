//! `memcpy`, `memmove` and `memset`, and whether two blocks overlap.

use crate::kernel::frontend::lower::Lowering;
use crate::kernel::frontend::lower::calls::CallSite;
use crate::kernel::frontend::tree::{ExprKind as Kind, ObjectId};
use crate::kernel::program::build::{self, BYTE, binary, cast, with};
use crate::kernel::program::{BinaryOp, Expr, Op, Ty, UnaryOp};
use crate::task::Label;

impl<'t> Lowering<'t> {
    /// The arguments are the destination, which is also the result, the source or the byte, and the size. The
    /// preconditions come after the access, so that a bad access is reported as that whatever else is wrong.
    pub(super) fn write_block(&mut self, name: &str, mut arguments: [Expr; 3], site: &CallSite<'t>) {
        let at = site.at;
        for (index, argument) in arguments.iter_mut().enumerate() {
            if self.is_strict() || (index == 0 && site.result.is_some()) {
                *argument = self.pinned(argument.clone(), at);
            }
        }
        let [destination, other, size] = arguments.clone();
        let op = match name {
            "memset" => Op::Fill { destination, byte: Some(cast(BYTE, other)), size },
            _ => Op::Copy { destination, source: other, size },
        };
        self.emit(op, at);

        let [destination, other, size] = arguments;
        let objects = [0, 1].map(|index| named_object(site, index));
        for (pointer, object) in [&destination, &other].into_iter().zip(objects) {
            if pointer.ty == Ty::Pointer && object.is_none() && build::bits_of(&size).is_none_or(|size| size == 0) {
                let is_null = with(BinaryOp::Equal, pointer.clone(), 0);
                self.require(Label::ValidCall, format!("a null pointer as an argument of {name}"), is_null, at);
            }
        }
        let are_apart = matches!(objects, [Some(first), Some(second)] if first != second);
        if name == "memcpy" && self.is_strict() && !are_apart {
            let overlap = self.overlap([&destination, &size, &other, &size]);
            self.require(Label::ValidCall, "a call of memcpy on ranges that overlap", overlap, at);
        }
        if site.result.is_some() {
            self.deliver(site, destination);
        }
    }

    /// Whether two ranges share a byte, given the start and the size of one and then of the other.
    pub(super) fn overlap(&self, [first, first_size, second, second_size]: [&Expr; 4]) -> Expr {
        let same_object = build::same_object(first.clone(), second.clone());
        let offset = |pointer: &Expr| build::unary(self.target.size_type(), UnaryOp::ObjectOffset, pointer.clone());
        let reaches = |from: &Expr, size: &Expr, to: &Expr, other_size: &Expr| {
            let is_within = binary(BinaryOp::Less, binary(BinaryOp::Subtract, offset(to), offset(from)), size.clone());
            binary(BinaryOp::And, is_within, build::is_nonzero(other_size.clone()))
        };
        let offsets_overlap = binary(
            BinaryOp::Or,
            reaches(first, first_size, second, second_size),
            reaches(second, second_size, first, first_size),
        );
        binary(BinaryOp::And, same_object, offsets_overlap)
    }
}

/// The object that an argument names as the one that it points into.
fn named_object(site: &CallSite, index: usize) -> Option<ObjectId> {
    let mut pointer = site.arguments[index].source?.uncast();
    while let Kind::Offset { pointer: base, .. } = &pointer.kind {
        pointer = base.uncast();
    }
    if let Kind::Address(place) = &pointer.kind { place.root() } else { None }
}
