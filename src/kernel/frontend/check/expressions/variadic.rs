//! Access to variable arguments, in the layout that `VariadicSlot` describes.

use lang_c::ast::{self, Expression};
use lang_c::span::Node;

use super::conversions::converted;
use super::operators::{binary_operation, dereference, unary_operation};
use crate::kernel::frontend::check::{Checked, Checker, sequence};
use crate::kernel::frontend::layout::VariadicSlot;
use crate::kernel::frontend::syntax::Extent;
use crate::kernel::frontend::tree::{Expr, ExprKind};
use crate::kernel::frontend::types::Type;
use crate::kernel::program::{BinaryOp, UnaryOp};
use crate::task::Label;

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

    /// `va_end`, after which the list has no arguments.
    pub(super) fn end_arguments(&mut self, list: &Node<Expression>, at: Extent) -> Checked<Expr> {
        let cursor = self.argument_cursor(list)?;
        Ok(converted(self.assign(cursor, Expr::constant(0, Type::int(), at), at)?, &Type::void()))
    }

    /// `va_arg`.
    pub(super) fn next_argument(&mut self, argument: &ast::VaArgExpression, at: Extent) -> Checked<Expr> {
        let (mut cursor, ty) = (self.argument_cursor(&argument.va_list)?, self.type_name(&argument.type_name)?);
        let mut steps = Vec::new();
        if cursor.has_effects {
            let address = self.address(cursor)?;
            let (saving, saved) = self.save(address);
            steps.push(saving);
            cursor = dereference(saved, at)?;
        }
        let current = self.rvalue(cursor.clone())?;
        let (saving, slot) = self.save(current);
        steps.push(saving);
        let value = self.read_argument(slot, self.size_constant(0, at), &ty, &mut steps)?;
        let size = self.size_constant(self.types().variadic_slot(&ty).size, at);
        steps.push(self.update(cursor, BinaryOp::Add, size, false, at)?);
        Ok(sequence(steps, value))
    }

    /// `__mc_argument(list, index, example)`, with which a model reads any of the scalars that are left in a list.
    /// The result has the example's type, and the list stays as it is.
    pub(super) fn argument_by_index(&mut self, operands: &[Node<Expression>; 3], at: Extent) -> Checked<Expr> {
        let (cursor, index) = (self.argument_cursor(&operands[0])?, self.value(&operands[1])?);
        let (first, ty) = (self.rvalue(cursor)?, self.value(&operands[2])?.ty);
        let (saving, index) = self.save(converted(index, &self.types().size_t().into()));
        let distance = binary_operation(BinaryOp::Multiply, index, self.size_constant(VariadicSlot::UNIT, at), at);
        let mut steps = vec![saving];
        let value = self.read_argument(first, distance, &ty, &mut steps)?;
        Ok(sequence(steps, value))
    }

    /// The argument whose slot starts `distance` bytes after `first`. Adds the checks that must come before it is read.
    fn read_argument(&mut self, first: Expr, distance: Expr, ty: &Type, steps: &mut Vec<Expr>) -> Checked<Expr> {
        let (at, size_t, slot) = (first.at, Type::from(self.types().size_t()), self.types().variadic_slot(ty));
        let [offset, size] = [UnaryOp::ObjectOffset, UnaryOp::ObjectSize]
            .map(|op| Expr { ty: size_t.clone(), ..unary_operation(op, first.clone(), at) });
        let offset = binary_operation(BinaryOp::Add, offset, distance.clone(), at);
        let is_missing = binary_operation(BinaryOp::GreaterOrEqual, offset, size, at);
        steps.push(invalid_call(
            "a read of a variable argument that was not passed, or from a spent va_list",
            is_missing,
        ));

        let start = self.operation(BinaryOp::Add, first, distance, at)?;
        let tag = self.rvalue(dereference(converted(start.clone(), &size_t.pointer()), at)?)?;
        let differs = binary_operation(BinaryOp::NotEqual, tag, self.size_constant(slot.tag, at), at);
        steps.push(invalid_call("a read of a variable argument as a type that it does not have", differs));

        let address = self.operation(BinaryOp::Add, start, self.size_constant(slot.offset, at), at)?;
        // A slot is not as aligned as an over-aligned struct, whereas the compiler's is.
        let unaligned = Type { alignment: Some(1), ..ty.clone() };
        self.rvalue(dereference(converted(address, &unaligned.pointer()), at)?)
    }
}

fn invalid_call(what: &str, fails: Expr) -> Expr {
    let at = fails.at;
    Expr::new(ExprKind::Check { label: Label::ValidCall, what: what.into(), fails: Box::new(fails) }, Type::void(), at)
}
