//! Access to variable arguments.

use lang_c::ast::{self, Expression};
use lang_c::span::Node;

use super::conversions::converted;
use super::operators::dereference;
use super::{Checked, Checker};
use crate::cfa::BinaryOp;
use crate::frontend::syntax::Extent;
use crate::frontend::tree::Expr;
use crate::frontend::types::Type;

impl Checker {
    /// The word of a `va_list` that points to the next argument.
    pub(super) fn argument_cursor(&mut self, list: &Node<Expression>) -> Checked<Expr> {
        let list = self.expr(list)?;
        if !self.types().is_lp64() {
            return Ok(list);
        }
        let (at, ty) = (list.at, Type::from(self.types().char()).pointer().pointer());
        let pointer = self.rvalue(list)?;
        dereference(self.convert(pointer, &ty)?, at)
    }

    pub(super) fn next_argument(&mut self, argument: &ast::VaArgExpression, at: Extent) -> Checked<Expr> {
        let (cursor, ty) = (self.argument_cursor(&argument.va_list)?, self.type_name(&argument.type_name)?);
        let slot = self.size_constant(self.types().variadic_slot(&ty), at);
        let address = self.update(cursor, BinaryOp::Add, slot, true, at)?;
        self.rvalue(dereference(converted(address, &ty.pointer()), at)?)
    }
}
