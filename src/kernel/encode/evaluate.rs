//! Expressions as terms.

use super::executor::Executor;
use super::layout::{ObjectKind, Slot, object, site_number};
use super::state::State;
use crate::kernel::logic::{FloatOp, OBJECT_BITS, Operator, Term};
use crate::kernel::program::{BinaryOp, Expr, ExprKind, Ty, UnaryOp, VarId};

/// A pointer's `bits` are its offset. Other values have no `object`.
#[derive(Clone, Copy)]
pub(super) struct Value {
    pub bits: Term,
    pub object: Option<Term>,
}

impl From<Term> for Value {
    fn from(bits: Term) -> Self {
        Self { bits, object: None }
    }
}

impl Value {
    pub fn object(self) -> Term {
        self.object.unwrap_or_else(|| Term::zero(OBJECT_BITS))
    }

    pub fn address(self) -> Term {
        self.object.map_or(self.bits, |object| Term::address(object, self.bits))
    }

    /// Into a map of cells.
    pub fn index(self) -> Term {
        self.object().concat(self.bits)
    }
}

impl Executor<'_> {
    pub(super) fn scalar(&self, state: &State, slot: Slot, width: u8) -> Term {
        state.get(self.encoding.layout.number(slot)).unwrap_or_else(|| self.encoding.symbol(slot, width))
    }

    pub(super) fn read(&self, state: &State, variable: VarId, activation: u32) -> Value {
        let ty = self.program.variables[variable].ty;
        let object = (ty == Ty::Pointer).then(|| self.scalar(state, Slot::Object(variable, activation), OBJECT_BITS));
        Value { bits: self.scalar(state, Slot::Bits(variable, activation), self.width(ty)), object }
    }

    pub(super) fn write(&self, state: &mut State, variable: VarId, activation: u32, value: Value) {
        state.set(self.encoding.layout.number(Slot::Bits(variable, activation)), value.bits);
        if self.program.variables[variable].ty == Ty::Pointer {
            state.set(self.encoding.layout.number(Slot::Object(variable, activation)), value.object());
        }
    }

    pub(super) fn activation_of(&self, variable: VarId) -> u32 {
        if self.program.variables[variable].function.is_some() { self.activation } else { 0 }
    }

    pub(super) fn width(&self, ty: Ty) -> u8 {
        ty.bits(self.program.machine)
    }

    pub(super) fn evaluate(&mut self, state: &State, expression: &Expr) -> Value {
        let width = self.width(expression.ty);
        match &expression.kind {
            ExprKind::Const(bits) => Term::constant(*bits, width).into(),
            ExprKind::Var(variable) => self.read(state, *variable, self.activation_of(*variable)),
            ExprKind::Address(site) => {
                Value { bits: Term::zero(width), object: Some(object(self.program, *site, Term::zero(32))) }
            }
            ExprKind::Load(address) => self.load(state, address, expression.ty),
            ExprKind::Cast(operand) => {
                let value = self.evaluate(state, operand);
                match (operand.ty, expression.ty) {
                    (Ty::Pointer, Ty::Pointer) => value,
                    (Ty::Pointer, _) => self.address_of(state, operand, value).into(),
                    (_, Ty::Pointer) => self.computed_pointer(state, expression, value.bits),
                    (from, to) => self.convert(value, from, to),
                }
            }
            ExprKind::Offset { pointer, index, scale } => {
                let (pointer, index) = (self.evaluate(state, pointer), self.evaluate(state, index).bits);
                Value { bits: pointer.bits + index * index.with_value((*scale).into()), ..pointer }
            }
            ExprKind::Unary(op, operand) => self.unary(state, *op, operand, expression.ty).into(),
            ExprKind::Binary(op, left, right) => {
                let (a, b) = (self.evaluate(state, left), self.evaluate(state, right));
                Value::from(match left.ty {
                    Ty::Int { signed, .. } => self.integer_operation(*op, signed, a.bits, b.bits),
                    Ty::Float(_) => float_operation(*op, a.bits, b.bits),
                    Ty::Pointer => self.pointer_operation(state, *op, (left, a), (right, b)),
                })
            }
        }
    }

    /// The result where the operation is defined, and elsewhere an arbitrary one.
    pub(super) fn if_defined(&mut self, is_defined: Term, result: Term) -> Term {
        if self.require(is_defined) { result } else { is_defined.ite(result, result.symbol_like(self.fresh())) }
    }

    fn convert(&mut self, value: Value, from: Ty, to: Ty) -> Value {
        let float = |op, width| Term::float(op, value.bits, value.bits, width);
        let width = self.width(to);
        match (from, to) {
            (Ty::Pointer, _) | (_, Ty::Pointer) => unreachable!("a pointer is no number"),
            (Ty::Int { signed, .. }, Ty::Int { .. }) => value.bits.resize(width, signed).into(),
            (Ty::Int { signed, .. }, Ty::Float(_)) => float(FloatOp::FromInteger { signed }, width).into(),
            (Ty::Float(_), Ty::Float(_)) => float(FloatOp::Convert, width).into(),
            (Ty::Float(_), Ty::Int { bits, signed }) => self
                .if_defined(
                    float(FloatOp::FitsInteger { bits, signed }, 1),
                    float(FloatOp::ToInteger { signed }, width),
                )
                .into(),
        }
    }

    fn unary(&mut self, state: &State, op: UnaryOp, operand: &Expr, ty: Ty) -> Term {
        let value = self.evaluate(state, operand);
        let (bits, class) = (value.bits, || self.encoding.facts.regions.class_of(operand));
        match op {
            UnaryOp::Negate if matches!(operand.ty, Ty::Float(_)) => bits ^ bits.with_value(1 << (bits.width() - 1)),
            UnaryOp::Negate => -bits,
            UnaryOp::Complement => !bits,
            UnaryOp::Reinterpret | UnaryOp::ObjectOffset => bits,
            UnaryOp::Sqrt => Term::float(FloatOp::Sqrt, bits, bits, bits.width()),
            UnaryOp::Round(rounding) => Term::float(FloatOp::Round(rounding), bits, bits, bits.width()),
            UnaryOp::ObjectSize => self.size_of(state, class(), value.object()),
            UnaryOp::ObjectSite => site_number(value.object()),
            UnaryOp::IsReadOnly => ObjectKind::ReadOnly.is_of(value.object()),
            UnaryOp::IsHeapBlock => self.is_heap_block(state, class(), value),
            UnaryOp::IsAligned(power) => {
                (value.object().base(bits.width()).extract(0, power) + bits.extract(0, power)).is_zero()
            }
            UnaryOp::Shadow => self.shadow(state, operand, value, ty),
        }
    }

    pub(super) fn integer_operation(&mut self, op: BinaryOp, signed: bool, a: Term, b: Term) -> Term {
        match op {
            BinaryOp::Add => a + b,
            BinaryOp::Subtract => a - b,
            BinaryOp::Multiply => a * b,
            BinaryOp::Divide | BinaryOp::Remainder => {
                let operator =
                    if op == BinaryOp::Divide { Operator::Divide { signed } } else { Operator::Remainder { signed } };
                self.if_defined(!b.is_zero() & !(Term::boolean(signed) & a.divide_overflows(b)), a.binary(operator, b))
            }
            BinaryOp::And => a & b,
            BinaryOp::Or => a | b,
            BinaryOp::Xor => a ^ b,
            BinaryOp::ShiftLeft | BinaryOp::ShiftRight => {
                let operator =
                    if op == BinaryOp::ShiftLeft { Operator::ShiftLeft } else { Operator::ShiftRight { signed } };
                let count = b.resize(b.width().max(8), false);
                self.if_defined(
                    count.less(count.with_value(a.width().into()), false),
                    a.binary(operator, b.resize(a.width(), false)),
                )
            }
            BinaryOp::Equal => a.equals(b),
            BinaryOp::NotEqual => !a.equals(b),
            BinaryOp::Less => a.less(b, signed),
            BinaryOp::LessOrEqual => a.at_most(b, signed),
            BinaryOp::Greater => b.less(a, signed),
            BinaryOp::GreaterOrEqual => b.at_most(a, signed),
            BinaryOp::AddOverflows => a.add_overflows(b),
            BinaryOp::SubtractOverflows => a.subtract_overflows(b),
            BinaryOp::MultiplyOverflows => a.multiply_overflows(b),
            BinaryOp::Distance => a - b,
            BinaryOp::SameObject => unreachable!("a number has no object"),
        }
    }
}

fn float_operation(op: BinaryOp, a: Term, b: Term) -> Term {
    match op {
        BinaryOp::Add => Term::float(FloatOp::Add, a, b, a.width()),
        BinaryOp::Subtract => Term::float(FloatOp::Subtract, a, b, a.width()),
        BinaryOp::Multiply => Term::float(FloatOp::Multiply, a, b, a.width()),
        BinaryOp::Divide => Term::float(FloatOp::Divide, a, b, a.width()),
        BinaryOp::Equal => Term::float(FloatOp::Equal, a, b, 1),
        BinaryOp::NotEqual => !Term::float(FloatOp::Equal, a, b, 1),
        BinaryOp::Less => Term::float(FloatOp::Less, a, b, 1),
        BinaryOp::LessOrEqual => Term::float(FloatOp::LessOrEqual, a, b, 1),
        BinaryOp::Greater => Term::float(FloatOp::Less, b, a, 1),
        BinaryOp::GreaterOrEqual => Term::float(FloatOp::LessOrEqual, b, a, 1),
        _ => unreachable!("{op:?} takes no floats"),
    }
}
