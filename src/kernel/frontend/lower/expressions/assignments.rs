//! Assignments, increments and compound assignments.

use super::places::{Lvalue, narrowed};
use crate::kernel::frontend::lower::Lowering;
use crate::kernel::frontend::lower::calls::Value;
use crate::kernel::frontend::syntax::Extent;
use crate::kernel::frontend::tree::{self, ExprKind as Kind};
use crate::kernel::program::{Expr, Role, Ty};

impl<'t> Lowering<'t> {
    /// Whether the target's address is computed before the value. gcc does so only for a call.
    fn target_comes_first(target: &tree::Expr, value: &tree::Expr) -> bool {
        !(target.has_effects || value.has_effects)
            || target.root().is_some()
            || matches!(value.uncast().kind, Kind::Call(_))
    }

    fn pinned_target(&mut self, target: &'t tree::Expr, value: &tree::Expr) -> Lvalue {
        let place = self.place(target);
        if self.may_write(value) { place.map_address(|address| self.pinned(address, target.at)) } else { place }
    }

    /// The target and the value, if the order in which they are evaluated may matter.
    fn unordered_sides(
        &mut self,
        target: &'t tree::Expr,
        value: &'t tree::Expr,
        at: Extent,
    ) -> Option<(Lvalue, Value)> {
        [target, value].into_iter().for_each(|side| self.require_single_write(target, side, at));
        let mut group = self.begin_operands(&[target, value], true, at)?;
        let early = (!Self::target_comes_first(target, value)).then(|| self.operand(value, Some((&mut group, 1))));
        let place = self.place(target).map_address(|address| self.end_scalar(&mut group, 0, address));
        self.end_operand(&mut group, 0);
        Some((place, early.unwrap_or_else(|| self.operand(value, Some((&mut group, 1))))))
    }

    /// Lowers an assignment, and gives the lvalue that was written.
    pub(super) fn assign(&mut self, target: &'t tree::Expr, value: &'t tree::Expr, at: Extent) -> Lvalue {
        if self.is_atomic(target) {
            self.assign_atomically(target, value, at).0
        } else if let Some((place, value)) = self.unordered_sides(target, value, at) {
            self.mark_padding_around(target, &place);
            match value {
                Value::Scalar(value) => self.write(&place, value, at, self.writing(target, &place)),
                Value::Record(source, ty) => self.copy(&place, &source, &ty, at, Role::Plain),
            }
            place
        } else if Self::target_comes_first(target, value) {
            let place = self.pinned_target(target, value);
            self.mark_padding_around(target, &place);
            self.evaluate_into(value, &place, at, self.writing(target, &place));
            place
        } else if value.ty.scalar().is_some() {
            let (place, value) = self.value_then_target(target, value);
            self.mark_padding_around(target, &place);
            self.write(&place, value, at, self.writing(target, &place));
            place
        } else {
            let source = self.place(value);
            let source =
                source.map_address(|address| if target.has_effects { self.pinned(address, at) } else { address });
            let place = self.place(target);
            self.copy(&place, &source, &value.ty, at, Role::Plain);
            place
        }
    }

    /// Gives the place, and the value that it was given.
    fn assign_atomically(&mut self, target: &'t tree::Expr, value: &'t tree::Expr, at: Extent) -> (Lvalue, Value) {
        let (place, value) = self
            .unordered_sides(target, value, at)
            .unwrap_or_else(|| (self.pinned_target(target, value), self.operand(value, None)));
        let value = match value {
            Value::Scalar(value) => Value::Scalar(self.pinned(value, at)),
            Value::Record(source, ty) => {
                let copy = self.scratch(&ty, at);
                self.copy(&copy, &source, &ty, at, Role::Plain);
                Value::Record(copy, ty)
            }
        };
        self.accessing(place.clone(), target, |this, place| match &value {
            Value::Scalar(value) => this.write(place, value.clone(), at, this.writing(target, place)),
            Value::Record(source, ty) => this.copy(place, source, ty, at, Role::Plain),
        });
        (place, value)
    }

    /// Evaluates the value before the target. If the value is only a read, gcc computes its address before the
    /// target's, and loads it afterwards.
    fn value_then_target(&mut self, target: &'t tree::Expr, value: &'t tree::Expr) -> (Lvalue, Expr) {
        if let (Kind::Read(lvalue), Some(ty)) = (&value.kind, value.ty.scalar()) {
            let source = self.pinned_target(lvalue, target);
            return (self.place(target), self.read_lvalue(&source, lvalue, ty));
        }
        let computed = self.scalar(value);
        let computed = if target.has_effects { self.pinned(computed, value.at) } else { computed };
        (self.place(target), computed)
    }

    pub(super) fn assigned_value(&mut self, target: &'t tree::Expr, value: &'t tree::Expr, at: Extent, ty: Ty) -> Expr {
        if self.is_atomic(target)
            && let (_, Value::Scalar(value)) = self.assign_atomically(target, value, at)
        {
            return value;
        }
        let (place, value) = if let Some((place, Value::Scalar(value))) = self.unordered_sides(target, value, at) {
            (place, value)
        } else if Self::target_comes_first(target, value) {
            let place = self.pinned_target(target, value);
            if let Lvalue::Variables(_) = place {
                self.evaluate_into(value, &place, at, self.writing(target, &place));
                return self.read(&place, ty);
            }
            (place, self.scalar(value))
        } else {
            self.value_then_target(target, value)
        };
        self.mark_padding_around(target, &place);
        self.write_and_keep(target, &place, value, at)
    }

    /// Gives what the place holds afterwards, without reading memory.
    fn write_and_keep(&mut self, target: &tree::Expr, place: &Lvalue, value: Expr, at: Extent) -> Expr {
        let ty = value.ty;
        let value = if let Lvalue::Variables(_) = place { value } else { self.unshared(value, place, at) };
        self.write(place, value.clone(), at, self.writing(target, place));
        match place {
            Lvalue::Variables(_) => self.read(place, ty),
            Lvalue::Memory(_) => value,
            Lvalue::Bits(_, bits) => narrowed(value, *bits, ty),
        }
    }

    /// The new value is lowered by the given function.
    pub fn update(
        &mut self,
        update: &'t tree::Expr,
        is_used: bool,
        lower: fn(&mut Self, &'t tree::Expr) -> Expr,
    ) -> Expr {
        let Kind::Update { target, saving, value, yields_old } = &update.kind else { unreachable!("it is no update") };
        let (at, yields_old) = (update.at, is_used.then_some(*yields_old));
        let operand = saving.as_deref().and_then(|saving| saving.operands().pop());
        operand.into_iter().chain([&**target]).for_each(|side| self.require_single_write(target, side, at));
        let mut group = operand.and_then(|operand| self.begin_operands(&[operand, target], true, at));
        saving.iter().for_each(|saving| self.effects(saving));
        group.iter_mut().for_each(|group| self.end_operand(group, 0));
        let mut place = self.place(target);
        if let Some(group) = &mut group {
            place = place.map_address(|address| self.end_scalar(group, 1, address));
            self.end_operand(group, 1);
        }
        self.mark_update(true, at);
        self.mark_adjacent_bit_fields(target, &place);
        let result = self.accessing(place, target, |this, place| {
            let mut old = this.read_lvalue(place, target, value.ty.scalar().unwrap_or(Ty::BOOL));
            if yields_old == Some(true) {
                old = this.save(old, at);
            }
            this.frame.old = Some(old.clone());
            let new = lower(this, value);
            if yields_old != Some(false) {
                this.write(place, new, at, this.writing(target, place));
                return old;
            }
            let result = this.write_and_keep(target, place, new, at);
            if this.open_groups > 0 { this.save(result, at) } else { result }
        });
        self.mark_update(false, at);
        result
    }
}
