//! The lengths of variable arrays.

use crate::kernel::frontend::constant;
use crate::kernel::frontend::lower::Lowering;
use crate::kernel::frontend::lower::calls::CallSite;
use crate::kernel::program::build::{self, cast, unsigned, with};
use crate::kernel::program::{BinaryOp, Expr, ExprKind, Op};
use crate::task::Label;

impl<'t> Lowering<'t> {
    /// Checks the length of a variable array whose elements have `element` bytes. The stack is assumed to have room for
    /// any array that fits the address space.
    pub fn array_length(&mut self, length: Expr, element: Expr, site: &CallSite<'t>) {
        const TOO_LARGE: &str = "an array that is too large for the address space";
        let (label, at) = (Label::UndefinedBehaviour, site.at);
        let length = match length.kind {
            ExprKind::Cast(narrow) if build::is_widening(narrow.ty, length.ty) => *narrow,
            _ => length,
        };
        let length = self.simple(length, at);
        if self.is_strict() {
            self.require(
                label,
                "an array whose length is not positive",
                with(BinaryOp::LessOrEqual, length.clone(), 0),
                at,
            );
        } else if length.ty.is_signed() {
            let undefined = Op::Undefined(label, "an array of negative length".into());
            self.when(with(BinaryOp::Less, length.clone(), 0), at, None, |this| this.emit(undefined, at));
        }
        let (bits, largest) = (length.ty.bits(self.program.machine), u128::from(self.tree.types.largest_size()));
        let longest = largest / build::bits_of(&element).unwrap_or(1).max(1);
        if self.is_strict() && build::bits_of(&element).is_none() {
            let exact = unsigned(bits + self.program.machine.pointer_bits());
            let size = build::binary(BinaryOp::Multiply, cast(exact, length.clone()), cast(exact, element));
            self.require(label, TOO_LARGE, with(BinaryOp::Greater, size, largest), at);
        } else if longest < constant::mask(bits - u8::from(length.ty.is_signed())) {
            let is_too_long = with(BinaryOp::Greater, length.clone(), longest);
            if self.is_strict() {
                self.require(label, TOO_LARGE, is_too_long, at);
            } else {
                self.assume_that("arrays of variable length fit in the address space".into());
                self.emit(
                    Op::Assume { condition: with(BinaryOp::LessOrEqual, length.clone(), longest), holds: true },
                    at,
                );
            }
        }
        self.deliver(site, length);
    }
}
