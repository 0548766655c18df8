//! Pointers as numbers.
//!
//! [`Term::address`] differs for different pointers. That is true of pointers to the bytes of objects that live at
//! one time. For all others there is [`Term::shared_address`]. The competition's rules need it only for reuse.

use itertools::Itertools;

use super::Runs;
use super::evaluate::Value;
use super::executor::Executor;
use super::layout::ObjectKind;
use super::state::State;
use crate::kernel::logic::{Kind, OBJECT_BITS, Term, subterms};
use crate::kernel::program::{BinaryOp, Expr};
use crate::tuning::MOST_TARGET_OBJECTS;

/// A pointer, and its value.
type Operand<'a> = (&'a Expr, Value);

impl Executor<'_> {
    pub(super) fn stored_address(&self, pointer: Value) -> Term {
        match pointer.object {
            Some(object) if self.encoding.facts.reuse.is_observable && self.encoding.runs == Runs::All => {
                Term::shared_address(object, pointer.bits)
            }
            _ => pointer.address(),
        }
    }

    /// Converts a pointer to an integer.
    pub(super) fn address_of(&self, state: &State, pointer: &Expr, value: Value) -> Term {
        if !self.program.is_strict() {
            return self.stored_address(value);
        }
        let size = self.size_of(state, self.encoding.facts.regions.class_of(pointer), value.object());
        let is_function = ObjectKind::ReadOnly.is_of(value.object()) & value.bits.is_zero();
        let is_own = value.bits.less(size, false) | is_function;
        // The axiom holds of the term in both cases, so in the other case it must be that of a null pointer.
        let or_zero = |term: Term| is_own.ite(term, term.with_value(0));
        let own = Value { bits: or_zero(value.bits), object: value.object.map(or_zero) };
        is_own.ite(self.stored_address(own), Term::shared_address(value.object(), value.bits))
    }

    pub(super) fn pointer_at(&self, address: Term) -> Value {
        if !self.encoding.facts.regions.exposes_objects() {
            return address.into();
        } else if let Some(&pointer) = self.encoding.pointers.borrow().get(&address) {
            return pointer;
        }
        // The rules for constants and displacements are about those that the program gives, and not those that it tests.
        let is_as_given = !self.encoding.is_in_case.get();
        let pointer = match (address.kind(), displaced(address).filter(|_| is_as_given)) {
            // No object lies at an address that the program gives as a constant. The result lists that assumption.
            (Kind::Const(_), _) if is_as_given => Value { bits: address, object: Some(Term::zero(OBJECT_BITS)) },
            (Kind::Ite(condition, a, b), _) => either(condition, self.pointer_at(a), self.pointer_at(b)),
            // A mask of all or no bits is a choice without a branch, as in guards against speculation.
            (Kind::And(a, b), _)
                if let Some((mask, rest)) = [(a, b), (b, a)].into_iter().find(|own| is_mask(own.0)) =>
            {
                either(mask.is_zero(), self.pointer_at(mask.with_value(0)), self.pointer_at(rest))
            }
            (_, Some((start, displacement))) => {
                let start = self.pointer_at(start);
                Value { bits: start.bits + displacement, ..start }
            }
            _ => Value { bits: address.offset_at(), object: Some(address.object_at()) },
        };
        self.encoding.pointers.borrow_mut().insert(address, pointer);
        pointer
    }

    /// Converts an integer to a pointer. An index that takes an address out of its object may lead to any other.
    pub(super) fn computed_pointer(&self, state: &State, conversion: &Expr, address: Term) -> Value {
        let near = self.pointer_at(address);
        if !self.program.is_strict() || near.bits.value().is_some() {
            return near;
        }
        let size_of = |object| self.size_of(state, self.encoding.facts.regions.class_of(conversion), object);
        let mut pointer = near;
        if is_displaced(address) {
            let (object, bits) = address.any_pointer_at();
            pointer =
                either(near.bits.at_most(size_of(near.object()), false), near, Value { bits, object: Some(object) });
        }
        if is_unresolved(near.object()) {
            // Live objects do not overlap, so an address within one leads to it, however it was computed.
            for object in source_objects(address) {
                let bits = address - object.base(address.width());
                pointer = either(bits.less(size_of(object), false), Value { bits, object: Some(object) }, pointer);
            }
        }
        pointer
    }

    pub(super) fn pointer_operation(&mut self, state: &State, op: BinaryOp, left: Operand, right: Operand) -> Term {
        let (a, b) = (left.1, right.1);
        let is_same_object = a.object().equals(b.object());
        match op {
            BinaryOp::SameObject => is_same_object,
            BinaryOp::Equal | BinaryOp::NotEqual => {
                let coincide = self.coincide(state, left, right);
                ((is_same_object & a.bits.equals(b.bits)) | (!is_same_object & coincide))
                    .negated_unless(op == BinaryOp::Equal)
            }
            _ => {
                let by_offset = self.integer_operation(op, true, a.bits, b.bits);
                let (first, second) = match is_same_object.is_true() {
                    true => (a.address(), b.address()),
                    false => (self.address_of(state, left.0, a), self.address_of(state, right.0, b)),
                };
                (is_same_object & !a.object().is_zero())
                    .ite(by_offset, self.integer_operation(op, false, first, second))
            }
        }
    }

    /// Whether pointers into different objects have one address.
    fn coincide(&self, state: &State, left: Operand, right: Operand) -> Term {
        let (facts, (a, b)) = (self.encoding.facts, (left.1, right.1));
        let classes = facts.regions.class_of(left.0).zip(facts.regions.class_of(right.0));
        let Some((first, second)) = classes.filter(|_| self.program.is_strict()) else { return Term::boolean(false) };
        let size = |class, pointer: Value| self.size_of(state, Some(class), pointer.object());
        let meets = |class, (pointer, end): Operand, start: Value| {
            let is_possible =
                Term::boolean(!facts.regions.is_at_start(pointer)) & !end.bits.is_zero() & start.bits.is_zero();
            if is_possible.is_false() { is_possible } else { is_possible & end.bits.equals(size(class, end)) }
        };
        let mut may_share = meets(first, left, b) | meets(second, right, a);
        // The formulas do not know when an object died, so a counterexample is not sought among these runs.
        for (class, pointer) in [(first, a), (second, b)].into_iter().filter(|_| self.encoding.runs == Runs::All) {
            if facts.reuse.may_follow(class) {
                let on_stack = |pointer: Value| {
                    ObjectKind::Local.is_of(pointer.object()) | ObjectKind::Alloca.is_of(pointer.object())
                };
                let on_heap = |pointer: Value| ObjectKind::Heap.is_of(pointer.object());
                may_share = may_share
                    | (size(class, pointer).is_zero() & ((on_stack(a) & on_stack(b)) | (on_heap(a) & on_heap(b))));
            }
        }
        if may_share.is_false() {
            return may_share;
        }
        let address = |pointer: Value| pointer.object().base(pointer.bits.width()) + pointer.bits;
        may_share & !a.object().is_zero() & !b.object().is_zero() & address(a).equals(address(b))
    }
}

fn either(condition: Term, then: Value, otherwise: Value) -> Value {
    let object = condition.ite(then.object(), otherwise.object());
    Value { bits: condition.ite(then.bits, otherwise.bits), object: Some(object) }
}

fn is_mask(term: Term) -> bool {
    (term.range().low, term.range().high) == (-1, 0)
}

fn is_displaced(address: Term) -> bool {
    match address.kind() {
        Kind::Ite(_, a, b) => is_displaced(a) || is_displaced(b),
        _ => displaced(address).is_some(),
    }
}

/// Splits a sum into an object's address and a constant or a scaled index. As in gcc, such a sum stays in that object.
fn displaced(sum: Term) -> Option<(Term, Term)> {
    let Kind::Add(a, b) = sum.kind() else { return None };
    [(a, b), (b, a)].into_iter().find(|&(address, displacement)| {
        let is_index = displacement.value().is_some() || (2..1 << 20).contains(&displacement.scaled().1);
        let is_plain = |term: Term| matches!(term.kind(), Kind::Address(..));
        let is_either = matches!(address.kind(), Kind::Ite(_, a, b) if is_plain(a) && is_plain(b));
        is_index && (is_plain(address) || is_either || displaced(address).is_some())
    })
}

/// Whether the object of a converted integer could not be read off its term, in at least one case.
fn is_unresolved(object: Term) -> bool {
    let cases = subterms([object], |term| term.width() > 1 && matches!(term.kind(), Kind::Ite(..) | Kind::ObjectAt(_)));
    cases.iter().any(|case| matches!(case.kind(), Kind::ObjectAt(_)))
}

/// Some of the objects whose addresses the integer is computed from, as when a tag is masked off.
fn source_objects(address: Term) -> impl Iterator<Item = Term> {
    let parts = subterms([address], |term| term.width() > 1 && !term.is_map());
    let addresses = parts.into_iter().rev().filter(|part| matches!(part.kind(), Kind::Address(..)));
    addresses.map(Term::object_at).unique().take(MOST_TARGET_OBJECTS)
}
