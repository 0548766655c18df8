//! Expressions other than operators and calls.

mod builtins;
mod calls;
mod characters;
mod classes;
pub(super) mod conversions;
mod lanes;
mod literals;
mod operators;
mod optimiser;
mod printing;
mod variadic;

use lang_c::ast::{self, Expression};
use lang_c::span::Node;

use self::conversions::converted;
use self::operators::{binary_operation, dereference};
use super::{Checked, Checker, Symbol, sequence};
use crate::kernel::frontend::syntax::{Extent, literal, marker};
use crate::kernel::frontend::tree::{Duration, Entity, Expr, ExprKind};
use crate::kernel::frontend::types::{Integer, Length, Type, TypeKind};
use crate::kernel::frontend::{Fault, library};
use crate::kernel::program::BinaryOp;

impl Checker {
    /// The expression as it stands: it may designate an object or a function.
    pub(super) fn expr(&mut self, expression: &Node<Expression>) -> Checked<Expr> {
        let at = self.at(expression.span);
        let expr = match &expression.node {
            Expression::Identifier(name) => self.identifier(&name.node.name, at)?,
            Expression::Constant(constant) => self.constant(&constant.node, at)?,
            Expression::StringLiteral(parts) => self.string(&parts.node, at),
            Expression::GenericSelection(selection) => self.generic_selection(&selection.node, at)?,
            Expression::Member(access) => {
                let whole = match access.node.operator.node {
                    ast::MemberOperator::Direct => self.expr(&access.node.expression)?,
                    ast::MemberOperator::Indirect => dereference(self.value(&access.node.expression)?, at)?,
                };
                self.member(whole, &access.node.identifier, at)?
            }
            Expression::Call(call) => self.call(&call.node, self.at(call.span))?,
            Expression::CompoundLiteral(literal) => self.compound_literal(&literal.node, at)?,
            Expression::SizeOfTy(name) => {
                self.with_lengths(|this| this.type_name(&name.node.0).and_then(|ty| this.size_of(&ty, at)))?
            }
            Expression::SizeOfVal(operand) => self.size_of_value(&operand.node.0, at)?,
            Expression::AlignOf(name) => {
                let ty = self.type_name(&name.node.0)?;
                self.size_constant(self.types().alignment(&ty), at)
            }
            Expression::UnaryOperator(unary) => self.unary(&unary.node, at)?,
            Expression::Cast(cast) => self.with_lengths(|this| this.cast(&cast.node))?,
            Expression::BinaryOperator(binary) => self.binary(&binary.node, at)?,
            Expression::Conditional(conditional) => {
                self.without_own_lengths(|this| this.conditional(&conditional.node, at))?
            }
            Expression::Comma(parts) => {
                let mut values = parts.iter().map(|part| self.value(part)).collect::<Checked<Vec<_>>>()?;
                let last = values.pop().ok_or_else(|| Fault::new("an empty expression", at))?;
                sequence(values, last)
            }
            Expression::OffsetOf(offset) => self.offset_of(&offset.node, at)?,
            Expression::VaArg(argument) => self.next_argument(&argument.node, at)?,
            Expression::Statement(statement) => self.statement_expression(statement, at)?,
        };
        self.require_modelled(&expr.ty, at)?;
        Ok(Expr { at, ..expr })
    }

    pub(super) fn value(&mut self, expression: &Node<Expression>) -> Checked<Expr> {
        let expr = self.expr(expression)?;
        self.rvalue(expr)
    }

    pub(super) fn scalar_value(&mut self, expression: &Node<Expression>) -> Checked<Expr> {
        let mut value = self.value(expression)?;
        if self.is_complex(&value.ty) {
            value = self.convert(value, &Integer::BOOL.into())?;
        }
        if value.ty.scalar().is_some() { Ok(value) } else { Err(Fault::new("a value that is not a scalar", value.at)) }
    }

    pub(super) fn integer_value(&mut self, expression: &Node<Expression>) -> Checked<Expr> {
        let value = self.value(expression)?;
        if value.ty.integer().is_some() {
            Ok(value)
        } else {
            Err(Fault::new("a value that is not an integer", value.at))
        }
    }

    pub(super) fn integer_constant(&mut self, expression: &Node<Expression>) -> Checked<i128> {
        Ok(self.typed_constant(expression)?.0)
    }

    /// An integer constant, and its promoted type.
    pub(super) fn typed_constant(&mut self, expression: &Node<Expression>) -> Checked<(i128, Integer)> {
        let outer = std::mem::replace(&mut self.unit.needs_constant, true);
        let value = self.value(expression);
        self.unit.needs_constant = outer;
        let value = value?;
        self.number(&value)
            .zip(value.ty.integer().map(Integer::promoted))
            .ok_or_else(|| Fault::new("a value that is not an integer constant", value.at))
    }

    /// Checks an expression for its type alone, so that what it refers to does not count as used.
    pub(super) fn unevaluated<T>(&mut self, check: impl FnOnce(&mut Self) -> Checked<T>) -> Checked<T> {
        let earlier = self.progress();
        let outcome = check(self);
        self.forget_since(earlier);
        outcome
    }

    pub(super) fn for_its_type(&mut self, check: impl FnOnce(&mut Self) -> Checked<Expr>) -> Checked<Expr> {
        self.unevaluated(|this| this.without_own_lengths(check))
    }

    /// Checks an expression that may not be evaluated. Its type therefore cannot have array lengths that the expression
    /// itself computes.
    fn without_own_lengths(&mut self, check: impl FnOnce(&mut Self) -> Checked<Expr>) -> Checked<Expr> {
        let first = self.tree.objects.next_idx();
        let expr = check(self)?;
        if expr.ty.last_variable_length() >= Some(first) {
            return Err(Fault::gap("this use of a variable length", expr.at));
        }
        Ok(expr)
    }

    /// How many uses and unnamed objects there are so far.
    fn progress(&mut self) -> (usize, usize) {
        (self.unit.uses.len(), self.scope().hoisted.len())
    }

    fn forget_since(&mut self, (uses, hoisted): (usize, usize)) {
        self.unit.uses.truncate(uses);
        self.scope().hoisted.truncate(hoisted);
    }

    /// Computes the lengths of the variable arrays that the expression's type names hold, and then the expression.
    fn with_lengths(&mut self, check: impl FnOnce(&mut Self) -> Checked<Expr>) -> Checked<Expr> {
        let earlier = self.unit.lengths.len();
        let outcome = check(self);
        Ok(sequence(self.unit.lengths.split_off(earlier), outcome?))
    }

    pub(super) fn identifier(&mut self, name: &str, at: Extent) -> Checked<Expr> {
        let symbol = match (self.lookup(name), name, &self.unit.function) {
            (Some(symbol), ..) => symbol.clone(),
            (None, marker::UNREADABLE, _) => return Err(Fault::unreadable(at)),
            (None, "__func__" | "__FUNCTION__" | "__PRETTY_FUNCTION__", function) => {
                let name = function.as_ref().map(|function| function.name.clone());
                return Ok(self.text_object(name.unwrap_or_default().into_bytes(), self.types().char(), at));
            }
            _ => {
                let model = if self.unit.is_model { self.model_symbol(name) } else { None };
                model.ok_or_else(|| Fault::new(format!("`{}` is not declared", literal::decode_name(name)), at))?
            }
        };
        self.designator(symbol, at)
    }

    pub(super) fn model_symbol(&mut self, name: &str) -> Option<Symbol> {
        let shared = self.externals.get(name).copied().filter(|_| library::is_shared(name));
        Some(match shared.or_else(|| self.model(name))? {
            Entity::Object(object) => Symbol::Object(object, self.tree.objects[object].ty.clone()),
            Entity::Routine(routine) => Symbol::Routine(routine, self.tree.routines[routine].signature.clone()),
        })
    }

    pub(super) fn designator(&mut self, symbol: Symbol, at: Extent) -> Checked<Expr> {
        match symbol {
            Symbol::Object(object, ty) => self.named_place(object, ty, at),
            Symbol::Nested(nested) => self.nested_designator(&nested, at),
            Symbol::Routine(routine, signature) => {
                Ok(Expr::new(ExprKind::Routine(routine), TypeKind::Function(signature).into(), at))
            }
            Symbol::Enumerator(bits, ty) => Ok(Expr::constant(bits, ty, at)),
            Symbol::Typedef(_) => Err(Fault::new("a type where a value belongs", at)),
        }
    }

    fn member(&self, whole: Expr, name: &Node<ast::Identifier>, at: Extent) -> Checked<Expr> {
        self.require_modelled(&whole.ty, at)?;
        let text = literal::decode_name(&name.node.name);
        let path = self.types().member(&whole.ty, &text);
        let path = path.ok_or_else(|| Fault::new(format!("there is no member `{text}`"), self.at(name.span)))?;
        Ok(path.into_iter().fold(whole, |whole, (_, field)| {
            let ty = field.ty.clone().qualified(whole.ty.is_const, whole.ty.is_volatile);
            Expr::new(ExprKind::Member(Box::new(whole), field), ty, at)
        }))
    }

    fn cast(&mut self, cast: &ast::CastExpression) -> Checked<Expr> {
        let (ty, value) = (self.type_name(&cast.type_name)?, self.value(&cast.expression)?);
        if self.types().is_union(&ty) && !ty.matches(&value.ty) {
            return self.wrap_in_union(value, &ty);
        }
        // Compatible types may still differ in the lengths of their arrays.
        Ok(Expr { ty: ty.unqualified(), ..self.convert(value, &ty)? })
    }

    fn compound_literal(&mut self, literal: &ast::CompoundLiteral, at: Extent) -> Checked<Expr> {
        const NAME: &str = "(compound literal)";
        let earlier_lengths = self.unit.lengths.len();
        let ty = self.type_name(&literal.type_name)?;
        if self.unit.lengths.drain(earlier_lengths..).len() > 0 {
            return Err(Fault::gap("this use of a variable length", at));
        }
        let earlier_uses = self.unit.uses.len();
        let is_empty = matches!(&literal.initializer_list[..], [only]
            if matches!(&only.node.initializer.node, ast::Initializer::Expression(value) if is_omitted(value)));
        let items = if is_empty { &[] } else { &literal.initializer_list[..] };
        let (initializer, ty) = self.braced_initializer(&ty, items, at)?;
        if !self.unit.is_static {
            return Ok(Expr::new(ExprKind::Literal(self.hidden_object(NAME, ty.clone()), initializer), ty, at));
        }
        let uses = self.unit.uses.split_off(earlier_uses);
        let object = self.add_object(
            NAME.into(),
            ty.clone(),
            Duration::Static { initializer: Some(initializer), uses, is_weak: false },
        );
        self.designator(Symbol::Object(object, ty), at)
    }

    fn generic_selection(&mut self, selection: &ast::GenericSelection, at: Extent) -> Checked<Expr> {
        let ty = self.unevaluated(|this| this.value(&selection.expression))?.ty;
        let mut chosen = None;
        for association in &selection.associations {
            match &association.node {
                ast::GenericAssociation::Default(expression) => chosen = chosen.or(Some(expression)),
                ast::GenericAssociation::Type(Node { node, .. }) => {
                    let named = self.type_name(&node.type_name)?;
                    if self.are_compatible(&named, &ty, at)?
                        && !(named.is_const || named.is_volatile || named.is_atomic || named.is_restrict)
                    {
                        return self.expr(&node.expression);
                    }
                }
            }
        }
        self.expr(chosen.ok_or_else(|| Fault::new("no association of `_Generic` fits", at))?)
    }

    /// Compatibility, where the program itself asks about it. The answer needs care, because `_Float32` is modelled as
    /// `float`, and opaque types are not told apart.
    pub(super) fn are_compatible(&self, first: &Type, second: &Type, at: Extent) -> Checked<bool> {
        let mut inner = first;
        while let Some(next) = inner.pointee().or(inner.element()) {
            inner = next;
        }
        match inner.kind {
            _ if !first.matches(second) => Ok(false),
            TypeKind::Opaque { name, .. } => Err(Fault::gap(name, at)),
            TypeKind::Float(_) if self.unit.has_interchange_floats => {
                Err(Fault::gap("a test of a floating type in a file that uses `_Float32` or its kin", at))
            }
            _ => Ok(true),
        }
    }

    /// The operand of what the rewriting wrapped in `sizeof`, if it is an expression, and its type.
    pub(super) fn wrapped_operand(&mut self, wrapped: &Node<Expression>) -> Checked<(Option<Expr>, Type)> {
        match &wrapped.node {
            Expression::SizeOfTy(name) => Ok((None, self.type_name(&name.node.0)?)),
            Expression::SizeOfVal(operand) => {
                let operand = self.for_its_type(|this| this.expr(&operand.node.0))?;
                if operand.has_effects && operand.ty.last_variable_length().is_some() {
                    return Err(Fault::gap("side effects in an operand whose type has a variable length", operand.at));
                }
                let ty = operand.ty.clone();
                Ok((Some(operand), ty))
            }
            _ => Err(Fault::new("an operand that is neither a type nor an expression", self.at(wrapped.span))),
        }
    }

    pub(super) fn operand_type(&mut self, wrapped: &Node<Expression>) -> Checked<Type> {
        Ok(self.wrapped_operand(wrapped)?.1)
    }

    pub(super) fn size_constant(&self, size: u64, at: Extent) -> Expr {
        Expr::constant(size.into(), self.types().size_t(), at)
    }

    pub(super) fn size_of(&self, ty: &Type, at: Extent) -> Checked<Expr> {
        self.require_modelled(ty, at)?;
        let (element, length) = match (self.types().size(ty), &ty.kind) {
            (Some(size), _) => return Ok(self.size_constant(size, at)),
            (None, TypeKind::Array(element, Length::Fixed(length))) => (element, self.size_constant(*length, at)),
            (None, TypeKind::Array(element, Length::Variable(length))) => (
                element,
                Expr::new(ExprKind::Read(Box::new(self.object_place(*length, at))), self.types().size_t().into(), at),
            ),
            _ => return Err(Fault::new("the size of an incomplete type", at)),
        };
        Ok(binary_operation(BinaryOp::Multiply, length, self.size_of(element, at)?, at))
    }

    /// An operand of variable size is evaluated.
    fn size_of_value(&mut self, operand: &Node<Expression>, at: Extent) -> Checked<Expr> {
        let earlier = self.progress();
        let operand = self.expr(operand)?;
        let size = self.size_of(&operand.ty, at)?;
        if operand.ty.has_variable_size() && operand.has_effects {
            return Ok(sequence(vec![self.address(operand)?], size));
        }
        self.forget_since(earlier);
        Ok(size)
    }

    fn offset_of(&mut self, offset: &ast::OffsetOfExpression, at: Extent) -> Checked<Expr> {
        let null = Expr::constant(0, self.type_name(&offset.type_name)?.pointer(), at);
        let mut place = self.member(dereference(null, at)?, &offset.designator.node.base, at)?;
        for step in &offset.designator.node.members {
            place = match &step.node {
                ast::OffsetMember::Member(name) => self.member(place, name, at)?,
                ast::OffsetMember::IndirectMember(name) => {
                    let first = dereference(self.rvalue(place)?, at)?;
                    self.member(first, name, at)?
                }
                ast::OffsetMember::Index(index) => {
                    let (array, index) = (self.rvalue(place)?, self.value(index)?);
                    dereference(self.operation(BinaryOp::Add, array, index, at)?, at)?
                }
            };
        }
        Ok(converted(self.address(place)?, &self.types().size_t().into()))
    }
}

pub(super) fn is_omitted(expression: &Node<Expression>) -> bool {
    matches!(&expression.node, Expression::Identifier(name) if name.node.name == marker::OMITTED)
}
