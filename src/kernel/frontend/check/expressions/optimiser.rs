//! The built-in functions that ask or tell the optimiser something.
//!
//! An answer that depends on the optimiser is any that it may give. A counterexample may rest only on the one that gcc
//! gives without optimisation.

use lang_c::ast::{Expression, UnaryOperator};
use lang_c::span::Node;

use super::conversions::converted;
use super::operators::binary_operation;
use crate::kernel::frontend::check::{Checked, Checker, sequence};
use crate::kernel::frontend::constant;
use crate::kernel::frontend::syntax::Extent;
use crate::kernel::frontend::tree::{Expr, ExprKind};
use crate::kernel::frontend::types::Type;
use crate::kernel::program::BinaryOp;
use crate::task::{Label, Rules};

/// How many bytes lie from an address to the end of its object.
#[derive(Clone, Copy)]
struct Room {
    whole: u64,
    /// The bytes up to the end of the innermost member, if gcc finds that member at every level of optimisation.
    part: Option<u64>,
}

impl Checker {
    /// Where a constant is needed, gcc answers before it optimises. The competition takes that answer everywhere.
    fn may_optimise(&self) -> bool {
        self.unit.function.is_some()
            && !self.unit.is_static
            && !self.unit.needs_constant
            && self.rules != Rules::Competition
    }

    pub(super) fn is_constant(&mut self, operand: &Node<Expression>, at: Extent) -> Checked<Expr> {
        let value = self.unevaluated(|this| this.value(operand))?;
        let is_known = constant::evaluate(&value, self.types().machine).is_some() || self.tree.text(&value).is_some();
        let assigns = matches!(value.kind, ExprKind::Assign { .. } | ExprKind::Update { .. });
        if is_known || assigns || !value.ty.is_arithmetic() || !self.may_optimise() {
            return Ok(Expr::constant(is_known.into(), Type::int(), at));
        }
        self.call_model("__builtin_constant_p", Vec::new(), at)
    }

    pub(super) fn object_size(
        &mut self,
        operand: &Node<Expression>,
        kind: &Node<Expression>,
        at: Extent,
    ) -> Checked<Expr> {
        let kind = self.integer_constant(kind)?;
        let pointer = self.unevaluated(|this| this.value(operand))?;
        let is_address = matches!(&operand.node, Expression::UnaryOperator(unary) if unary.node.operator.node == UnaryOperator::Address);
        let room = self.room_at(&pointer, is_address);
        if let Some(size) = room.and_then(|room| if kind & 1 == 0 { Some(room.whole) } else { room.part }) {
            return Ok(self.size_constant(size, at));
        } else if pointer.has_effects || !self.may_optimise() {
            let unknown = if kind < 2 { constant::mask(self.types().machine.pointer_bits()) as u64 } else { 0 };
            return Ok(self.size_constant(unknown, at));
        }
        // gcc needs no optimisation to see an object that the operand names.
        let is_visible =
            room.is_some() || matches!(&pointer.uncast().kind, ExprKind::Address(place) if place.root().is_some());
        let [kind, is_visible] =
            [kind as u128 & 3, is_visible.into()].map(|bits| Expr::constant(bits, Type::int(), at));
        let pointer = self.value(operand)?;
        self.call_model("__builtin_object_size", vec![pointer, kind, is_visible], at)
    }

    /// `is_element` says that an offset was written as `&array[index]`.
    fn room_at(&self, pointer: &Expr, is_element: bool) -> Option<Room> {
        match &pointer.uncast().kind {
            ExprKind::Address(place) => self.room_in(place),
            ExprKind::Offset { pointer, index, scale } => {
                let bytes = u64::try_from(self.number(index)?).ok()?.checked_mul(*scale)?;
                let is_array = matches!(&pointer.kind, ExprKind::Address(place) if place.ty.element().is_some());
                let Room { whole, part } = self.room_at(pointer, false)?;
                let part = part.filter(|_| is_element && is_array).map(|part| part.saturating_sub(bytes));
                Some(Room { whole: whole.saturating_sub(bytes), part })
            }
            _ => None,
        }
    }

    fn room_in(&self, place: &Expr) -> Option<Room> {
        let size = self.types().size(&place.ty);
        match &place.kind {
            // An initialiser may make a struct with a flexible member larger than its type.
            ExprKind::Object(_) => {
                let last = self.types().layout(&place.ty).and_then(|layout| layout.fields.last());
                Some(Room { whole: size?, part: size })
                    .filter(|_| last.is_none_or(|last| self.types().size(&last.ty).is_some()))
            }
            ExprKind::Member(outer, field) => {
                let Room { whole, part } = self.room_in(outer)?;
                let is_in_union = self.types().is_union(&outer.ty);
                Some(Room {
                    whole: whole.saturating_sub(field.offset),
                    part: part.and(Some(size?)).filter(|_| !is_in_union),
                })
            }
            ExprKind::Deref(pointer) => Some(Room { part: None, ..self.room_at(pointer, false)? }),
            _ => None,
        }
    }

    /// The arguments are a pointer, its alignment, and perhaps its offset from an address so aligned.
    pub fn assume_aligned(&mut self, arguments: &[Node<Expression>], at: Extent) -> Checked<Expr> {
        let size_t = self.types().size_t().into();
        let (mut steps, mut saved, mut numbers) = (Vec::new(), Vec::new(), Vec::new());
        for value in self.values(arguments)? {
            let (saving, value) = self.save(value);
            steps.push(saving);
            numbers.push(self.convert(value.clone(), &size_t)?);
            saved.push(value);
        }
        let minus = |left: &Expr, right| binary_operation(BinaryOp::Subtract, left.clone(), right, at);
        let address = minus(&numbers[0], numbers.get(2).cloned().unwrap_or(self.size_constant(0, at)));
        let fails =
            Box::new(binary_operation(BinaryOp::And, address, minus(&numbers[1], self.size_constant(1, at)), at));
        let what = "a pointer that lacks the alignment that `__builtin_assume_aligned` promises".into();
        steps.push(Expr::new(ExprKind::Check { label: Label::UndefinedBehaviour, what, fails }, Type::void(), at));
        Ok(sequence(steps, converted(saved.swap_remove(0), &Type::void().pointer())))
    }
}
