//! Operands whose order of evaluation C leaves open.
//!
//! They are lowered in gcc's order. Where another order could matter, each gets edges of its own between two marks.

use super::places::Lvalue;
use crate::kernel::frontend::constant;
use crate::kernel::frontend::lower::Lowering;
use crate::kernel::frontend::syntax::Extent;
use crate::kernel::frontend::tree::{self, Duration, ExprKind as Kind, Use};
use crate::kernel::program::build;
use crate::kernel::program::{BinaryOp, Boundary, Expr, ExprKind, Mark, Role, Ty};
use crate::task::Label;

/// The operands of one operator or call, while they are being lowered.
pub(crate) struct Group {
    number: u32,
    /// For each operand, whether its position in the order may matter and its edges have not ended yet.
    members: Vec<bool>,
    at: Extent,
}

impl<'t> Lowering<'t> {
    /// Starts a group, unless the order of these operands cannot matter. An lvalue among them stands for its address.
    pub fn begin_operands(&mut self, operands: &[&tree::Expr], are_unsequenced: bool, at: Extent) -> Option<Group> {
        if !self.is_checked(at) || !operands.iter().any(|operand| operand.has_effects || self.reads_atomic(operand)) {
            return None;
        }
        let assigns = operands.iter().any(|operand| {
            has_effect(operand, |kind| matches!(kind, Kind::Assign { .. } | Kind::Update { .. } | Kind::Block(_)))
        });
        let members: Vec<_> = operands.iter().map(|operand| !self.is_inert(operand, assigns)).collect();
        if members.iter().filter(|&&is_member| is_member).count() < 2 {
            return None;
        }
        let are_unsequenced = are_unsequenced
            && !operands.iter().any(|operand| has_effect(operand, |kind| matches!(kind, Kind::Expansion(_))));
        self.groups += 1;
        self.open_groups += 1;
        self.mark(Mark::Operands(self.groups, Boundary::Begin { are_unsequenced }), at);
        Some(Group { number: self.groups, members, at })
    }

    fn reads_atomic(&self, expr: &tree::Expr) -> bool {
        self.program.has_threads
            && (self.is_atomic(expr) || expr.operands().into_iter().any(|operand| self.reads_atomic(operand)))
    }

    /// Ends the edges of the operand with this index.
    pub fn end_operand(&mut self, group: &mut Group, index: usize) {
        if std::mem::take(&mut group.members[index]) {
            let boundary = if group.members.contains(&true) { Boundary::Between } else { Boundary::End };
            self.open_groups -= u32::from(boundary == Boundary::End);
            self.mark(Mark::Operands(group.number, boundary), group.at);
        }
    }

    /// Keeps the calls of other operands out of an update, which is a single evaluation (C11 6.5.2.4 and 6.5.16.2).
    pub(super) fn mark_update(&mut self, begins: bool, at: Extent) {
        if self.open_groups > 0 {
            self.mark(Mark::Update { begins }, at);
        }
    }

    /// Reads the value of a scalar operand, and then ends the operand's edges.
    pub fn end_scalar(&mut self, group: &mut Group, index: usize, value: Expr) -> Expr {
        let is_settled = match value.kind {
            ExprKind::Var(variable) => {
                self.program.variables[variable].declaration.is_none()
                    && self.program.variables[variable].function.is_some()
            }
            _ => value.operands().next().is_none(),
        };
        let value = if is_settled || !group.members[index] { value } else { self.save(value, group.at) };
        self.end_operand(group, index);
        value
    }

    /// Copies a struct operand, and then ends the operand's edges.
    pub fn end_record(&mut self, group: &mut Group, index: usize, place: Lvalue, operand: &tree::Expr) -> Lvalue {
        let mut result = place.clone();
        if group.members[index] && !matches!(operand.kind, Kind::Call(_)) {
            result = self.scratch(&operand.ty, operand.at);
            self.copy(&result, &place, &operand.ty, operand.at, Role::Plain);
        }
        self.end_operand(group, index);
        result
    }

    /// Whether no other operand can change it. Only an assignment can change a local variable.
    fn is_inert(&self, operand: &tree::Expr, others_assign: bool) -> bool {
        match &operand.kind {
            Kind::Object(_) | Kind::Routine(_) => true,
            Kind::Read(place) => place.root().is_some_and(|root| {
                !others_assign
                    && matches!(self.tree.objects[root].duration, Duration::Automatic)
                    && self.is_total(operand)
            }),
            Kind::Deref(inner) | Kind::Member(inner, _) | Kind::Address(inner) => self.is_inert(inner, others_assign),
            Kind::Convert(inner) if !matches!(inner.ty.scalar(), Some(Ty::Float(_))) => {
                self.is_inert(inner, others_assign)
            }
            Kind::Offset { pointer, index, .. } => {
                self.is_inert(pointer, others_assign) && self.is_inert(index, others_assign)
            }
            _ => constant::evaluate(operand, self.program.machine).is_some(),
        }
    }

    /// An assignment is not sequenced after the writes within its operands, unless a sequence point lies between.
    pub(super) fn require_single_write(&mut self, target: &'t tree::Expr, within: &'t tree::Expr, at: Extent) {
        if !within.has_effects || !self.is_checked(at) {
            return;
        }
        let operands = match &within.kind {
            Kind::Call(_) | Kind::Expansion(_) | Kind::Logical { .. } | Kind::Conditional { .. } => Vec::new(),
            Kind::Sequence(parts) => parts.last().into_iter().collect(),
            _ => within.operands(),
        };
        operands.into_iter().for_each(|operand| self.require_single_write(target, operand, at));
        let (Kind::Assign { target: other, .. } | Kind::Update { target: other, .. }) = &within.kind else { return };
        let is_private =
            |place: &tree::Expr| place.root().is_some_and(|root| !self.uses.contains(&Use::ObjectAddress(root)));
        // In `a->next = b->next = value` both may be one place, which then gets one value.
        let is_chain = matches!(within.kind, Kind::Assign { .. }) && target.root().and(other.root()).is_none();
        if target.has_effects
            || other.has_effects
            || is_chain
            || !target.ty.matches(&other.ty)
            || is_private(target) != is_private(other)
        {
            return;
        }
        let is_same = match (self.locate(target, true), self.locate(other, true)) {
            (Lvalue::Variables(first), Lvalue::Variables(second)) => {
                build::from_bits(Ty::BOOL, (first == second).into())
            }
            (Lvalue::Memory(first), Lvalue::Memory(second)) => build::binary(BinaryOp::Equal, first, second),
            _ => return,
        };
        self.require(
            Label::UndefinedBehaviour,
            "an object is written twice, with no sequence point between",
            is_same,
            at,
        );
    }
}

/// Whether a part of it with effects is of the wanted kind.
fn has_effect(expr: &tree::Expr, is_wanted: fn(&Kind) -> bool) -> bool {
    expr.has_effects
        && (is_wanted(&expr.kind) || expr.operands().into_iter().any(|operand| has_effect(operand, is_wanted)))
}
