//! The values of expressions in a shape. Where a case split would say more, evaluation is interrupted to ask for it.

use super::numbers::{self, EITHER, truth, wrapped};
use super::step::{Interrupted, Interruption, Semantics, Slot};
use super::{Header, Life, Pointer, SHADOW, Shape, Target, Value};
use crate::kernel::logic::Range;
use crate::kernel::program::{BinaryOp, Expr, ExprKind, Storage, Ty, UnaryOp, scalar};

/// No object lies in the first page or in the last.
const PAGE: i128 = 4096;

impl Semantics<'_> {
    /// A number lies within the bounds of the expression's type.
    pub(super) fn evaluate(&self, shape: &Shape, expr: &Expr) -> Interrupted<Value> {
        let value = match &expr.kind {
            ExprKind::Const(bits) => Value::exactly(*bits as i128),
            ExprKind::Var(variable) if Some(*variable) == self.program.live_blocks => {
                if shape.objects.values().any(|own| own.header.life == Life::Heap) {
                    Value::Any
                } else {
                    Value::exactly(0)
                }
            }
            ExprKind::Var(variable) => shape.variables.get(&variable.raw()).copied().unwrap_or(Value::Any),
            ExprKind::Address(site) => Value::at(Target::Static(site.raw()), 0),
            ExprKind::Load(address) => self.converted(self.load(shape, address, expr.ty, 0)?, expr.ty),
            ExprKind::Unary(UnaryOp::Shadow, address) => self.load(shape, address, expr.ty, SHADOW)?,
            ExprKind::Cast(operand) => match (self.evaluate(shape, operand)?, operand.ty, expr.ty) {
                (value, Ty::Int { .. } | Ty::Pointer, Ty::Int { .. } | Ty::Pointer) => self.converted(value, expr.ty),
                (value, from, to) => self.folded(value, from, |bits| scalar::cast(from, to, bits)),
            },
            ExprKind::Offset { pointer, index, scale } => match self.evaluate(shape, index)? {
                Value::Number(index) => {
                    self.moved(self.evaluate(shape, pointer)?, index.times(Range::exactly((*scale).into())))
                }
                _ => Value::Any,
            },
            ExprKind::Unary(op, operand) if operand.ty == Ty::Pointer => {
                self.inspect(shape, *op, self.evaluate(shape, operand)?)
            }
            ExprKind::Unary(op, operand) => match (op, self.evaluate(shape, operand)?, operand.ty) {
                (UnaryOp::Negate, Value::Number(own), Ty::Int { .. }) => {
                    Value::Number(Range { low: -own.high, high: -own.low })
                }
                (_, value, ty) => self.folded(value, ty, |bits| Some(scalar::unary(*op, ty, bits))),
            },
            ExprKind::Binary(op, left, right) => self.binary(shape, *op, left, right)?,
        };
        Ok(self.typed(value, expr.ty))
    }

    /// A pointer stays one in an integer of its width.
    fn typed(&self, value: Value, ty: Ty) -> Value {
        match (value, ty, ty.bits(self.program.machine)) {
            (_, _, 127..) => Value::Any,
            (Value::Pointer(_), Ty::Pointer | Ty::Int { .. }, bits) if bits == self.program.machine.pointer_bits() => {
                value
            }
            (Value::Number(range), _, bits) if matches!(ty, Ty::Int { .. }) || range.constant().is_some() => {
                Value::Number(wrapped(range, bits, ty.is_signed()))
            }
            (_, Ty::Int { bits, signed }, _) => Value::Number(Range::of_type(bits, signed)),
            _ => Value::Any,
        }
    }

    /// An integer that becomes a pointer may be the address of an object.
    fn converted(&self, value: Value, ty: Ty) -> Value {
        match value {
            Value::Number(range)
                if ty == Ty::Pointer && !self.offset(range).is_within(Range { low: 1 - PAGE, high: PAGE - 1 }) =>
            {
                Value::Any
            }
            _ => value,
        }
    }

    fn folded(&self, value: Value, ty: Ty, op: impl Fn(u128) -> Option<u128>) -> Value {
        let bits = value.constant().map(|number| scalar::truncate(number as u128, ty.bits(self.program.machine)));
        bits.and_then(op).map_or(Value::Any, |bits| Value::exactly(bits as i128))
    }

    fn offset(&self, range: Range) -> Range {
        wrapped(range, self.program.machine.pointer_bits(), true)
    }

    fn moved(&self, value: Value, bytes: Option<Range>) -> Value {
        match (value, bytes.map(|bytes| self.offset(bytes))) {
            (Value::Pointer(own), Some(bytes)) if let Some(sum) = own.offset.plus(bytes) => {
                Value::Pointer(Pointer { offset: self.offset(sum), ..own })
            }
            (Value::Number(own), Some(bytes)) => own.plus(bytes).map_or(Value::Any, Value::Number),
            _ => Value::Any,
        }
    }

    /// The object and the bytes of an access that is known to lie within it.
    pub(super) fn locate(&self, shape: &Shape, address: Value, size: Range) -> Option<(Target, std::ops::Range<u64>)> {
        let Pointer { target, offset, .. } = address.pointer()?;
        Some((target, self.object(shape, target)?.span(offset, size)?))
    }

    fn load(&self, shape: &Shape, address: &Expr, ty: Ty, shift: u64) -> Interrupted<Value> {
        let size = Range::exactly(ty.bytes(self.program.machine).into());
        let Some((target, span)) = self.locate(shape, self.evaluate(shape, address)?, size) else {
            return Ok(Value::Any);
        };
        self.object(shape, target)
            .map_or(Ok(Value::Any), |object| object.read(target, span.start + shift..span.end + shift))
    }

    fn header(&self, shape: &Shape, target: Target) -> Header {
        self.object(shape, target).map_or(Header::DEAD, |object| object.header)
    }

    fn inspect(&self, shape: &Shape, op: UnaryOp, pointer: Value) -> Value {
        let (target, offset) = match pointer {
            Value::Pointer(own) => (Some(own.target), own.offset),
            Value::Number(address) => (None, address),
            _ => return Value::Any,
        };
        let header = target.map_or(Header { alignment: u64::MAX, ..Header::DEAD }, |target| self.header(shape, target));
        match op {
            UnaryOp::ObjectSize => Value::Number(header.size),
            UnaryOp::ObjectOffset => Value::Number(offset),
            UnaryOp::IsHeapBlock if header.life == Life::Heap => {
                truth(numbers::compare(BinaryOp::Equal, offset, Range::exactly(0)))
            }
            UnaryOp::IsHeapBlock => truth(Some(false)),
            UnaryOp::IsReadOnly => truth(Some(matches!(target, Some(Target::Static(site))
                if matches!(self.program.sites[site as usize].storage, Storage::Static { read_only: true, .. })))),
            UnaryOp::IsAligned(power) if header.alignment >> power != 0 => {
                truth(offset.constant().map(|offset| offset.trailing_zeros() >= power.into()))
            }
            _ => Value::Any,
        }
    }

    fn binary(&self, shape: &Shape, op: BinaryOp, left: &Expr, right: &Expr) -> Interrupted<Value> {
        let (a, b) = (self.evaluate(shape, left)?, self.evaluate(shape, right)?);
        Ok(match (op, a, b) {
            (BinaryOp::Add, Value::Pointer(_), Value::Number(bytes)) => self.moved(a, Some(bytes)),
            (BinaryOp::Add, Value::Number(bytes), Value::Pointer(_)) => self.moved(b, Some(bytes)),
            (BinaryOp::Subtract, Value::Pointer(_), Value::Number(bytes)) => {
                self.moved(a, bytes.times(Range::exactly(-1)))
            }
            _ if left.ty == Ty::Pointer || a.pointer().or(b.pointer()).is_some() => {
                self.relate(shape, op, left.ty, a, b)
            }
            _ if let (Some(_), Some(second)) = (a.constant(), b.constant()) => {
                let second = scalar::truncate(second as u128, right.ty.bits(self.program.machine));
                self.folded(a, left.ty, |first| scalar::binary(op, left.ty, right.ty, first, second))
            }
            (_, Value::Number(a), Value::Number(b)) if matches!(left.ty, Ty::Int { .. }) => {
                let result = numbers::binary(op, left.ty, a, b);
                // Only one side is split, or each could split the other for ever.
                if op.is_comparison() && result == EITHER && a.constant().is_none() {
                    self.ask_for_split(shape, left, numbers::pieces(op, a, b))?;
                } else if op.is_comparison() && result == EITHER {
                    self.ask_for_split(shape, right, numbers::pieces(BinaryOp::Equal, b, a))?;
                }
                result
            }
            _ => Value::Any,
        })
    }

    /// Interrupts if the expression is a variable or a cell, and there is more than one piece.
    pub(super) fn ask_for_split(&self, shape: &Shape, expr: &Expr, pieces: Vec<Range>) -> Interrupted<()> {
        let slot = match &expr.kind {
            _ if pieces.len() < 2 => None,
            ExprKind::Var(variable) if !self.is_ignored(*variable) => Some(Slot::Variable(*variable)),
            ExprKind::Cast(operand)
                if matches!(operand.ty, Ty::Int { .. })
                    && self.evaluate(shape, operand)? == self.evaluate(shape, expr)? =>
            {
                return self.ask_for_split(shape, operand, pieces);
            }
            ExprKind::Load(address) => {
                let size = expr.ty.bytes(self.program.machine);
                let place = self.locate(shape, self.evaluate(shape, address)?, Range::exactly(size.into()));
                let is_whole = |(target, span): &(Target, std::ops::Range<u64>)| {
                    shape.objects.get(target).is_some_and(|own| {
                        own.overlapping(span.clone()).all(|own| (own.0, own.1.size) == (span.start, size))
                    })
                };
                place.filter(is_whole).map(|(target, span)| Slot::Cell(target, span))
            }
            _ => None,
        };
        slot.map_or(Ok(()), |slot| Err(Interruption::Split(slot, pieces)))
    }

    /// An operator on pointers, or on integers of which one is an address. `ty` is the type of both.
    fn relate(&self, shape: &Shape, op: BinaryOp, ty: Ty, left: Value, right: Value) -> Value {
        let is_equality = matches!(op, BinaryOp::Equal | BinaryOp::NotEqual);
        let is_inside = |own: Pointer| own.offset.low >= 0 && own.offset.high < self.header(shape, own.target).size.low;
        let is_apart = match (left, right) {
            (Value::Number(a), Value::Number(b)) => {
                return match op {
                    BinaryOp::SameObject => truth(Some(true)),
                    _ if op.is_comparison() => truth(numbers::compare(op, a, b)),
                    _ => Value::Any,
                };
            }
            (Value::Pointer(a), Value::Pointer(b)) if a.target == b.target => {
                return match op {
                    _ if a.target == Target::Dead => Value::Any,
                    BinaryOp::SameObject => truth(Some(true)),
                    BinaryOp::Distance | BinaryOp::Subtract => {
                        numbers::binary(BinaryOp::Subtract, ty, a.offset, b.offset)
                    }
                    _ if is_equality || (op.is_comparison() && ty == Ty::Pointer) => {
                        truth(numbers::compare(op, a.offset, b.offset))
                    }
                    _ => Value::Any,
                };
            }
            (Value::Pointer(a), Value::Pointer(b)) if ty == Ty::Pointer => {
                let may_reach = |end: Pointer, start: Pointer| {
                    let Header { life, size, .. } = self.header(shape, end.target);
                    let may_equal = |own, other| numbers::compare(BinaryOp::Equal, own, other) != Some(false);
                    life == Life::Over
                        || (end.offset.high > 0
                            && may_equal(end.offset, size)
                            && may_equal(start.offset, Range::exactly(0)))
                };
                op == BinaryOp::SameObject || !(self.program.is_strict() && (may_reach(a, b) || may_reach(b, a)))
            }
            (Value::Pointer(a), Value::Pointer(b)) => is_inside(a) && is_inside(b),
            (Value::Pointer(own), number @ Value::Number(_)) | (number @ Value::Number(_), Value::Pointer(own)) => {
                self.converted(number, Ty::Pointer) != Value::Any && (ty == Ty::Pointer || is_inside(own))
            }
            _ => false,
        };
        if is_apart && (is_equality || op == BinaryOp::SameObject) {
            truth(Some(op == BinaryOp::NotEqual))
        } else {
            Value::Any
        }
    }
}
