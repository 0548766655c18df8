//! Undefined behaviour that only the typed tree shows. The competition's rules leave it out.

use crate::kernel::frontend::lower::Lowering;
use crate::kernel::frontend::syntax::Extent;
use crate::kernel::program::{Expr, Mark, Op};
use crate::task::{Label, Rules};

impl Lowering<'_> {
    pub fn is_strict(&self) -> bool {
        self.options.rules != Rules::Competition && !self.frame.is_eager
    }

    /// Adds a mark, except under the competition's rules, which leave out the checks that use it.
    pub fn mark(&mut self, mark: Mark, at: Extent) {
        if self.is_strict() {
            self.emit(Op::Mark(mark), at);
        }
    }

    /// Whether the text is the user's, and so gets the checks that the library's models do without.
    pub fn is_checked(&self, at: Extent) -> bool {
        self.is_strict() && self.sources.span(at).is_some()
    }

    /// Adds a test that makes the run undefined if `fails` holds here.
    pub fn require(&mut self, label: Label, what: impl Into<String>, fails: Expr, at: Extent) {
        if self.is_strict() {
            self.when(fails, at, None, |this| this.emit(Op::Undefined(label, what.into()), at));
        }
    }

    /// The same for what is not undefined, under any rules.
    pub fn fail_if(&mut self, label: Label, what: String, fails: Expr, at: Extent) {
        self.when(fails, at, None, |this| this.emit(Op::Mark(Mark::Fault(label, Some(what))), at));
    }

    /// Marks the value as output of the program.
    pub fn output(&mut self, value: Expr, at: Extent) {
        if self.is_strict() {
            let value = self.simple(value, at);
            self.emit(Op::Mark(Mark::Output(value)), at);
        } else {
            self.discard(value, at);
        }
    }

    /// Marks the bytes as output of the program. The caller checks that they can be read.
    pub fn output_bytes(&mut self, block: Expr, size: Expr, at: Extent) {
        if self.is_strict() {
            let (block, size) = (self.simple(block, at), self.simple(size, at));
            self.emit(Op::Mark(Mark::OutputBytes { block, size }), at);
        }
    }
}
