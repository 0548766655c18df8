//! Unary, binary and conditional operators.

use lang_c::ast::{self, BinaryOperator, UnaryOperator};

use super::conversions::{bit_field_value, common_type, converted, promoted};
use super::is_omitted;
use crate::kernel::frontend::check::{Checked, Checker, sequence};
use crate::kernel::frontend::syntax::Extent;
use crate::kernel::frontend::tree::{Expr, ExprKind, Use};
use crate::kernel::frontend::types::{Integer, Type};
use crate::kernel::frontend::{Fault, constant};
use crate::kernel::program::{BinaryOp, Ty, UnaryOp};

impl Checker {
    pub(super) fn unary(&mut self, unary: &ast::UnaryOperatorExpression, at: Extent) -> Checked<Expr> {
        let operand = &*unary.operand;
        let mut step = |op, yields_old| {
            let target = self.expr(operand)?;
            self.update(target, op, Expr::constant(1, Type::int(), at), yields_old, at)
        };
        match unary.operator.node {
            UnaryOperator::PostIncrement => step(BinaryOp::Add, true),
            UnaryOperator::PostDecrement => step(BinaryOp::Subtract, true),
            UnaryOperator::PreIncrement => step(BinaryOp::Add, false),
            UnaryOperator::PreDecrement => step(BinaryOp::Subtract, false),
            UnaryOperator::Address => self.expr(operand).and_then(|place| self.address(place)),
            UnaryOperator::Indirection if let Some(part) = self.complex_part(operand)? => Ok(part),
            UnaryOperator::Indirection => dereference(self.value(operand)?, at),
            UnaryOperator::Negate => {
                Ok(Expr::new(ExprKind::Not(Box::new(self.scalar_value(operand)?)), Type::int(), at))
            }
            UnaryOperator::Complement => match self.value(operand)? {
                value if self.has_lanes(&value) => self.lanes_unary(UnaryOp::Complement, value, at),
                value if value.ty.integer().is_none() => Err(Fault::new("a value that is not an integer", value.at)),
                value => Ok(unary_operation(UnaryOp::Complement, promoted(value), at)),
            },
            UnaryOperator::Plus | UnaryOperator::Minus => match promoted(self.value(operand)?) {
                value if self.has_lanes(&value) && unary.operator.node == UnaryOperator::Minus => {
                    self.lanes_unary(UnaryOp::Negate, value, at)
                }
                value if !value.ty.is_arithmetic() && !self.has_lanes(&value) => {
                    Err(Fault::new("an operand that is not a number", at))
                }
                value if unary.operator.node == UnaryOperator::Plus => Ok(value),
                value => Ok(unary_operation(UnaryOp::Negate, value, at)),
            },
        }
    }

    pub(super) fn binary(&mut self, binary: &ast::BinaryOperatorExpression, at: Extent) -> Checked<Expr> {
        use BinaryOperator as Syntax;
        let (op, assigns) = match binary.operator.node {
            Syntax::Assign => {
                let (target, value) = (self.expr(&binary.lhs)?, self.value(&binary.rhs)?);
                return self.assign(target, value, at);
            }
            Syntax::LogicalAnd | Syntax::LogicalOr => {
                let (left, right) = (self.scalar_value(&binary.lhs)?.into(), self.scalar_value(&binary.rhs)?.into());
                let decisive = binary.operator.node == Syntax::LogicalOr;
                return Ok(Expr::new(ExprKind::Logical { decisive, left, right }, Type::int(), at));
            }
            Syntax::Index | Syntax::Plus => (BinaryOp::Add, false),
            Syntax::Minus => (BinaryOp::Subtract, false),
            Syntax::Multiply => (BinaryOp::Multiply, false),
            Syntax::Divide => (BinaryOp::Divide, false),
            Syntax::Modulo => (BinaryOp::Remainder, false),
            Syntax::ShiftLeft => (BinaryOp::ShiftLeft, false),
            Syntax::ShiftRight => (BinaryOp::ShiftRight, false),
            Syntax::BitwiseAnd => (BinaryOp::And, false),
            Syntax::BitwiseXor => (BinaryOp::Xor, false),
            Syntax::BitwiseOr => (BinaryOp::Or, false),
            Syntax::Less => (BinaryOp::Less, false),
            Syntax::Greater => (BinaryOp::Greater, false),
            Syntax::LessOrEqual => (BinaryOp::LessOrEqual, false),
            Syntax::GreaterOrEqual => (BinaryOp::GreaterOrEqual, false),
            Syntax::Equals => (BinaryOp::Equal, false),
            Syntax::NotEquals => (BinaryOp::NotEqual, false),
            Syntax::AssignPlus => (BinaryOp::Add, true),
            Syntax::AssignMinus => (BinaryOp::Subtract, true),
            Syntax::AssignMultiply => (BinaryOp::Multiply, true),
            Syntax::AssignDivide => (BinaryOp::Divide, true),
            Syntax::AssignModulo => (BinaryOp::Remainder, true),
            Syntax::AssignShiftLeft => (BinaryOp::ShiftLeft, true),
            Syntax::AssignShiftRight => (BinaryOp::ShiftRight, true),
            Syntax::AssignBitwiseAnd => (BinaryOp::And, true),
            Syntax::AssignBitwiseXor => (BinaryOp::Xor, true),
            Syntax::AssignBitwiseOr => (BinaryOp::Or, true),
        };
        let left = if assigns { self.expr(&binary.lhs)? } else { self.value(&binary.lhs)? };
        let right = self.value(&binary.rhs)?;
        match binary.operator.node {
            _ if assigns => self.update(left, op, right, false, at),
            Syntax::Index if let Some(table) = self.character_table(&left) => self.look_up(table, left, right, at),
            Syntax::Index if self.has_lanes(&left) => {
                let array = self.vector_array(left)?;
                dereference(self.operation(op, array, right, at)?, at)
            }
            Syntax::Index => dereference(self.operation(op, left, right, at)?, at),
            _ => self.operation(op, left, right, at),
        }
    }

    pub fn operation(&mut self, op: BinaryOp, left: Expr, right: Expr, at: Extent) -> Checked<Expr> {
        if self.has_lanes(&left) || self.has_lanes(&right) {
            return self.lanes_operation(op, left, right, at);
        } else if left.ty.is_record() {
            return self.compare_records(op, left, right, at);
        }
        let is_comparison = op.is_comparison();
        let are_integers = left.ty.integer().is_some() && right.ty.integer().is_some();
        let ty = match (op, left.ty.pointee(), right.ty.pointee()) {
            (BinaryOp::Add | BinaryOp::Subtract, Some(_), None) => {
                return self.offset(left, right, op == BinaryOp::Subtract, at);
            }
            (BinaryOp::Add, None, Some(_)) => return self.offset(right, left, false, at),
            (BinaryOp::Subtract, Some(_), Some(_)) => return self.distance(left, right, at),
            (_, Some(_), _) if is_comparison => left.ty.clone(),
            (_, _, Some(_)) if is_comparison => right.ty.clone(),
            (BinaryOp::ShiftLeft | BinaryOp::ShiftRight, ..) if are_integers => {
                return Ok(binary_operation(op, promoted(left), promoted(right), at));
            }
            (BinaryOp::Add | BinaryOp::Subtract | BinaryOp::Multiply | BinaryOp::Divide, ..) => {
                common_type(&left.ty, &right.ty, at)?
            }
            _ if are_integers || is_comparison => common_type(&left.ty, &right.ty, at)?,
            _ => return Err(Fault::new("operands that are not integers", at)),
        };
        if ty.pointee().is_some()
            && [&left, &right].iter().any(|side| side.ty.pointee().is_none() && side.ty.integer().is_none())
        {
            return Err(Fault::new("a comparison of a pointer with something else", at));
        }
        Ok(binary_operation(op, converted(left, &ty), converted(right, &ty), at))
    }

    /// Sizes and negation are computed unsigned, where nothing counts as an overflow.
    fn offset(&mut self, pointer: Expr, mut index: Expr, backwards: bool, at: Extent) -> Checked<Expr> {
        let (Some(element), Some(_)) = (pointer.ty.pointee(), index.ty.integer()) else {
            return Err(Fault::new("an index that is not an integer", at));
        };
        // A conversion that has the whole's extent is none of the user's.
        let converted =
            |value: Expr, ty: &Type| if value.ty.matches(ty) { value } else { Expr { at, ..converted(value, ty) } };
        let size_t = self.types().size_t().into();
        let size = self.size_of(element, at)?;
        let scale = if let ExprKind::Const(size) = size.kind {
            size as u64
        } else {
            index = binary_operation(BinaryOp::Multiply, converted(index, &size_t), size, at);
            1
        };
        if backwards {
            index = unary_operation(UnaryOp::Negate, converted(index, &size_t), at);
        }
        let (ty, index) = (pointer.ty.clone(), Box::new(converted(index, &self.types().ptrdiff_t().into())));
        Ok(Expr::new(ExprKind::Offset { pointer: Box::new(pointer), index, scale }, ty, at))
    }

    fn distance(&mut self, left: Expr, right: Expr, at: Extent) -> Checked<Expr> {
        let size = self.size_of(left.ty.pointee().unwrap_or(&Type::void()), at)?;
        let ty = Type::from(self.types().ptrdiff_t());
        let bytes = Expr::new(ExprKind::Binary(BinaryOp::Distance, Box::new(left), Box::new(right)), ty.clone(), at);
        Ok(match size.kind {
            ExprKind::Const(1) => bytes,
            _ => binary_operation(BinaryOp::Divide, bytes, converted(size, &ty), at),
        })
    }

    fn require_modifiable(&mut self, target: &Expr) -> Checked<()> {
        self.note_access(target, true);
        if !target.is_place() || target.ty.element().is_some() || target.ty.signature().is_some() || target.ty.is_void()
        {
            return Err(Fault::new("an assignment to something that is not an lvalue", target.at));
        } else if target.ty.is_const {
            self.complain("an assignment to a read-only object", target.at);
        }
        if self.types().has_volatile_part(&target.ty) {
            self.unit.uses.push(Use::VolatileWrite(target.container()));
        }
        Ok(())
    }

    pub fn assign(&mut self, target: Expr, value: Expr, at: Extent) -> Checked<Expr> {
        self.require_modifiable(&target)?;
        let (ty, bits) = (target.ty.unqualified(), target.bit_field());
        let value = Box::new(self.convert(into_bit_field(value, &target), &ty)?);
        Ok(bit_field_value(Expr::new(ExprKind::Assign { target: Box::new(target), value }, ty, at), bits))
    }

    /// As in gcc, the effects of the operand come before the target is read.
    pub(super) fn update(
        &mut self,
        target: Expr,
        op: BinaryOp,
        mut operand: Expr,
        yields_old: bool,
        at: Extent,
    ) -> Checked<Expr> {
        if self.has_lanes(&target) || self.has_lanes(&operand) {
            return self.update_lanes(target, op, operand, yields_old, at);
        }
        self.require_modifiable(&target)?;
        let mut saving = None;
        // The operand is no part of an atomic update.
        if operand.has_effects || target.ty.is_atomic {
            let (assignment, saved) = self.save(operand);
            (saving, operand) = (Some(Box::new(assignment)), saved);
        }
        let (ty, bits) = (target.ty.unqualified(), target.bit_field());
        let old = self.rvalue(Expr::new(ExprKind::Old, ty.clone(), target.at))?;
        let value = self.operation(op, bit_field_value(old, bits), operand, at)?;
        let value = into_bit_field(value, &target);
        let update = ExprKind::Update {
            target: Box::new(target),
            saving,
            value: Box::new(self.convert(value, &ty)?),
            yields_old,
        };
        Ok(bit_field_value(Expr::new(update, ty, at), bits))
    }

    fn update_lanes(
        &mut self,
        mut target: Expr,
        op: BinaryOp,
        operand: Expr,
        yields_old: bool,
        at: Extent,
    ) -> Checked<Expr> {
        let (saving, operand) = self.save(operand);
        let mut steps = vec![saving];
        if target.has_effects {
            let address = self.address(target)?;
            let (saving, address) = self.save(address);
            steps.push(saving);
            target = dereference(address, at)?;
        }
        let current = self.rvalue(target.clone())?;
        let (reading, old) = self.save(current);
        let value = self.operation(op, old.clone(), operand, at)?;
        let assignment = self.assign(target, value, at)?;
        steps.push(reading);
        Ok(if yields_old { sequence([steps, vec![assignment]].concat(), old) } else { sequence(steps, assignment) })
    }

    pub(super) fn conditional(&mut self, syntax: &ast::ConditionalExpression, at: Extent) -> Checked<Expr> {
        let mut condition = self.scalar_value(&syntax.condition)?;
        let mark = self.sources.token_after(condition.at);
        let then = if !is_omitted(&syntax.then_expression) {
            self.value(&syntax.then_expression)?
        } else if let Some(bits) = constant::evaluate(&condition, self.types().machine) {
            Expr::constant(bits, condition.ty.clone(), condition.at)
        } else {
            let (saving, saved) = self.save(condition);
            condition = saving;
            saved
        };
        let otherwise = self.value(&syntax.else_expression)?;
        let ty = match (then.ty.pointee(), otherwise.ty.pointee()) {
            _ if then.ty.is_void() || otherwise.ty.is_void() => Type::void(),
            (Some(_), Some(_)) if self.is_null_constant(&then) => otherwise.ty.clone(),
            (Some(_), Some(_)) if self.is_null_constant(&otherwise) => then.ty.clone(),
            (Some(first), Some(second)) => {
                let pointee = if first.matches(second) { first.clone() } else { Type::void() };
                pointee.qualified(first.is_const || second.is_const, first.is_volatile || second.is_volatile).pointer()
            }
            (None, Some(_)) => otherwise.ty.clone(),
            (Some(_), None) => then.ty.clone(),
            _ if self.has_lanes(&then) || self.has_lanes(&otherwise) => {
                self.common_lanes(&then.ty, &otherwise.ty, at)?
            }
            _ if then.ty.is_record() => then.ty.clone(),
            _ => common_type(&then.ty, &otherwise.ty, at)?,
        };
        let (then, otherwise) = (Box::new(self.convert(then, &ty)?), Box::new(self.convert(otherwise, &ty)?));
        Ok(Expr::new(ExprKind::Conditional { condition: Box::new(condition), mark, then, otherwise }, ty, at))
    }
}

/// A float that is assigned to a bit-field must fit its width.
fn into_bit_field(value: Expr, target: &Expr) -> Expr {
    match (target.bit_field(), target.ty.integer(), value.ty.scalar()) {
        (Some(field), Some(declared), Some(Ty::Float(_))) if declared.bits > 1 && field.width > 1 => {
            converted(value, &Integer { bits: field.width, ..declared }.into())
        }
        _ => value,
    }
}

pub(super) fn dereference(pointer: Expr, at: Extent) -> Checked<Expr> {
    let ty = pointer.ty.pointee().ok_or_else(|| Fault::new("an operand that is not a pointer", at))?.clone();
    Ok(Expr::new(ExprKind::Deref(Box::new(pointer)), ty, at))
}

pub(super) fn unary_operation(op: UnaryOp, operand: Expr, at: Extent) -> Expr {
    let ty = operand.ty.clone();
    Expr::new(ExprKind::Unary(op, Box::new(operand)), ty, at)
}

/// The operands must already have been converted.
pub(super) fn binary_operation(op: BinaryOp, left: Expr, right: Expr, at: Extent) -> Expr {
    let ty = if op.is_comparison() { Type::int() } else { left.ty.clone() };
    Expr::new(ExprKind::Binary(op, Box::new(left), Box::new(right)), ty, at)
}
