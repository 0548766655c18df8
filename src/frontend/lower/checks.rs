//! Undefined behaviour that only the typed tree shows. The competition's rules leave it out.

use super::Lowering;
use crate::cfa::{Expr, Mark, Op};
use crate::frontend::syntax::Extent;
use crate::task::{Label, Rules};

impl Lowering<'_> {
    pub(super) fn is_strict(&self) -> bool {
        self.options.rules != Rules::Competition && !self.frame.is_eager
    }

    /// Says that the run is undefined if `fails` holds here.
    pub(super) fn require(&mut self, label: Label, what: impl Into<String>, fails: Expr, at: Extent) {
        if self.is_strict() {
            self.when(fails, at, None, |this| this.emit(Op::Undefined(label, what.into()), at));
        }
    }

    /// Says that the value leaves the program.
    #[allow(dead_code)]
    pub(super) fn output(&mut self, value: Expr, at: Extent) {
        if self.is_strict() {
            let value = self.simple(value, at);
            self.emit(Op::Mark(Mark::Output(value)), at);
        } else {
            self.discard(value, at);
        }
    }

    /// Says that the bytes leave the program. The caller checks that they can be read.
    #[allow(dead_code)]
    pub(super) fn output_bytes(&mut self, block: Expr, size: Expr, at: Extent) {
        if self.is_strict() {
            let (block, size) = (self.simple(block, at), self.simple(size, at));
            self.emit(Op::Mark(Mark::OutputBytes { block, size }), at);
        }
    }
}
