//! Expressions: their effects become edges, and their values expressions without effects.
//!
//! Where C leaves the order of evaluation open, it is gcc's without optimisation, and `order` marks the others.

use super::places::Lvalue;
use crate::kernel::frontend::library;
use crate::kernel::frontend::lower::Lowering;
use crate::kernel::frontend::syntax::Extent;
use crate::kernel::frontend::tree::{self, Callee, ExprKind as Kind};
use crate::kernel::program::build;
use crate::kernel::program::{BinaryOp, Expr, ExprKind, Role, Ty};

impl<'t> Lowering<'t> {
    pub fn scalar(&mut self, expr: &'t tree::Expr) -> Expr {
        let ty = expr.ty.scalar().unwrap_or(Ty::BOOL);
        match &expr.kind {
            Kind::Const(bits) => build::from_bits(ty, *bits),
            Kind::Read(lvalue) => {
                let place = self.place(lvalue);
                self.read_lvalue(&place, lvalue, ty)
            }
            Kind::Address(lvalue) => self.address_value(expr, lvalue),
            Kind::Convert(operand) if ty == Ty::Pointer && operand.ty.pointee().is_some() => {
                self.converted_pointer(expr, operand)
            }
            Kind::Convert(operand) => {
                let value = self.scalar(operand);
                self.check_conversion(&value, ty, expr.at);
                self.target.convert(value, ty)
            }
            Kind::Unary(op, operand) => {
                let value = self.scalar(operand);
                self.check_unary(*op, &value, expr.at);
                build::unary(ty, *op, value)
            }
            Kind::Binary(op, left, right) => match (op, self.operands(*op, left, right)) {
                (BinaryOp::Distance, (left, right)) => {
                    Expr { ty, kind: ExprKind::Binary(*op, Box::new(left), Box::new(right)) }
                }
                (_, (left, right)) => {
                    self.check_operation(*op, &left, &right, expr.at);
                    build::cast(ty, build::binary(*op, left, right))
                }
            },
            Kind::Offset { pointer, index, scale } => self.pointer_arithmetic(pointer, index, *scale, expr.at),
            Kind::Not(operand) => build::cast(ty, build::not(build::is_nonzero(self.scalar(operand)))),
            Kind::Logical { decisive, left, right } if self.is_total(right) => {
                let [left, right] = [left, right].map(|operand| build::is_nonzero(self.scalar(operand)));
                build::cast(ty, build::binary(if *decisive { BinaryOp::Or } else { BinaryOp::And }, left, right))
            }
            Kind::Conditional { .. } | Kind::Logical { .. } if let Some(taken) = self.taken_way(expr) => {
                self.scalar(taken)
            }
            Kind::Conditional { condition, then, otherwise, .. }
                if self.frame.is_eager
                    && let Ty::Int { bits, .. } = ty =>
            {
                build::cast(ty, self.select(condition, [then, otherwise], bits))
            }
            Kind::Call(call) if let Some(holds) = self.constant_for_models(call) => build::literal(ty, holds.into()),
            Kind::Conditional { .. } | Kind::Logical { .. } | Kind::Call(_) => {
                let result = self.temporaries(&expr.ty);
                self.evaluate_into(expr, &result, expr.at, Role::Plain);
                self.read(&result, ty)
            }
            Kind::Assign { target, value } => self.assigned_value(target, value, expr.at, ty),
            Kind::Update { .. } => self.update(expr, true, Self::scalar),
            Kind::Old => self.frame.old.clone().expect("only an update mentions its old value"),
            Kind::Expansion(inner) => self.expanding(inner.at, |this| this.scalar(inner)),
            Kind::Sequence(parts) => {
                let last = self.leading_effects(parts);
                self.scalar(last)
            }
            Kind::Unsupported(what) => {
                self.unsupported(what, expr.at);
                build::literal(ty, 0)
            }
            Kind::Object(_)
            | Kind::Routine(_)
            | Kind::Deref(_)
            | Kind::Member(..)
            | Kind::Literal(..)
            | Kind::Check { .. }
            | Kind::Block(_) => {
                unreachable!("a place or a block is no scalar value")
            }
        }
    }

    fn expanding<T>(&mut self, at: Extent, lower: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.frame.expansion.replace(at);
        let result = lower(self);
        self.frame.expansion = outer;
        result
    }

    /// gcc moves a lone variable to the right of an operator that allows it.
    fn operands(&mut self, op: BinaryOp, left: &'t tree::Expr, right: &'t tree::Expr) -> (Expr, Expr) {
        let variable = match (&left.kind, &right.kind) {
            // gcc computes in the operands' own type where promoting both changes nothing.
            (Kind::Convert(narrow), Kind::Convert(other)) if narrow.ty.matches(&other.ty) && is_bitwise(op) => narrow,
            _ => left,
        };
        let is_moved = (is_bitwise(op) || matches!(op, BinaryOp::Add | BinaryOp::Multiply))
            && matches!(&variable.kind, Kind::Read(place) if matches!(place.kind, Kind::Object(_)));
        if !is_moved {
            self.in_order(left, right, Self::scalar)
        } else if self.is_strict() && right.has_effects {
            let (right, left) = self.in_order(right, left, Self::scalar);
            (left, right)
        } else {
            (self.scalar(left), self.scalar(right))
        }
    }

    /// The left operand is lowered by the given function.
    pub(super) fn in_order(
        &mut self,
        left: &'t tree::Expr,
        right: &'t tree::Expr,
        lower: impl FnOnce(&mut Self, &'t tree::Expr) -> Expr,
    ) -> (Expr, Expr) {
        if let Some(mut group) = self.begin_operands(&[left, right], true, left.at) {
            let first = lower(self, left);
            let first = self.end_scalar(&mut group, 0, first);
            let second = self.right_operand(left, right);
            return (first, self.end_scalar(&mut group, 1, second));
        }
        let mut first = lower(self, left);
        if self.may_write(right) {
            first = self.pinned(first, left.at);
        }
        (first, self.right_operand(left, right))
    }

    /// What the type checker has made of an index has the extent of both operands.
    fn right_operand(&mut self, left: &tree::Expr, right: &'t tree::Expr) -> Expr {
        let is_made_up = right.at.start < left.at.end && left.at.start < right.at.end;
        if is_made_up { self.expanding(right.at, |this| this.scalar(right)) } else { self.scalar(right) }
    }

    /// Whether evaluating it may change a global or memory.
    pub fn may_write(&self, expr: &tree::Expr) -> bool {
        match &expr.kind {
            Kind::Convert(operand) => self.may_write(operand),
            Kind::Call(call) if let Callee::Direct(routine) = call.callee => {
                let routine = &self.tree.routines[self.tree.resolve(routine)];
                routine.body.is_some()
                    || !library::writes_nothing(&routine.name)
                    || call.arguments.iter().any(|argument| argument.has_effects)
            }
            _ => expr.has_effects,
        }
    }

    /// Evaluates all but the last.
    pub(super) fn leading_effects(&mut self, parts: &'t [tree::Expr]) -> &'t tree::Expr {
        let (last, leading) = parts.split_last().expect("a sequence is not empty");
        leading.iter().for_each(|part| self.effects(part));
        last
    }

    /// Evaluates an expression whose value nothing uses.
    pub fn effects(&mut self, expr: &'t tree::Expr) {
        match &expr.kind {
            Kind::Convert(operand) if expr.ty.is_void() || operand.ty.pointee().is_some() => self.effects(operand),
            Kind::Convert(operand)
                if operand.has_effects
                    && operand.ty.integer().and(expr.ty.integer()).is_some()
                    && self.options.optional_checks.is_empty() =>
            {
                self.effects(operand)
            }
            Kind::Assign { target, value } => drop(self.assign(target, value, expr.at)),
            Kind::Update { .. } => drop(self.update(expr, false, Self::scalar)),
            Kind::Expansion(inner) => self.expanding(inner.at, |this| this.effects(inner)),
            Kind::Sequence(parts) => parts.iter().for_each(|part| self.effects(part)),
            Kind::Call(call) if call.buffer.is_none() => self.call(call, &expr.ty, None, Role::Plain),
            Kind::Block(block) => self.block(block),
            Kind::Check { label, what, fails } if self.is_strict() => {
                let fails = build::is_nonzero(self.scalar(fails));
                self.require(*label, what, fails, expr.at);
            }
            Kind::Check { .. } => {}
            Kind::Conditional { .. } | Kind::Logical { .. } => self.choose(expr, None, expr.at, Role::Plain),
            Kind::Unsupported(what) => self.unsupported(what, expr.at),
            _ if expr.ty.scalar().is_some() => {
                let value = self.scalar(expr);
                self.discard(value, expr.at);
            }
            _ => {
                let place = self.place(expr);
                self.mark_access(&place, &expr.ty, false, expr.at);
                if let Lvalue::Memory(address) = place {
                    self.discard(address, expr.at);
                }
            }
        }
    }

    /// Evaluates an expression and writes its value, without a temporary where the place is variables.
    pub fn evaluate_into(&mut self, expr: &'t tree::Expr, place: &Lvalue, at: Extent, role: Role) {
        let is_direct = matches!(place, Lvalue::Variables(_));
        // A conversion may take a pointer out of its bounds, unless it is a call's result.
        let expr = if self.is_strict() && !matches!(expr.uncast().kind, Kind::Call(_)) { expr } else { expr.uncast() };
        match &expr.kind {
            Kind::Unsupported(what) => self.unsupported(what, expr.at),
            Kind::Call(call) if is_direct => self.call(call, &expr.ty, Some(place), role),
            Kind::Logical { right, .. } if is_direct && !self.is_total(right) => {
                self.choose(expr, Some(place), at, role)
            }
            Kind::Conditional { .. } if is_direct => self.choose(expr, Some(place), at, role),
            _ if expr.ty.scalar().is_some() => {
                let value = self.scalar(expr);
                self.write(place, value, at, role);
            }
            _ => {
                let source = self.place(expr);
                self.copy(place, &source, &expr.ty, at, role);
            }
        }
    }
}

/// Whether the operator only combines or compares bits, and so has no use for wider operands.
fn is_bitwise(op: BinaryOp) -> bool {
    matches!(op, BinaryOp::And | BinaryOp::Or | BinaryOp::Xor) || op.is_comparison()
}
