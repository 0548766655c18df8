//! The values of expressions. Nothing here may say more than the formulas do, or the proof would fail its check.

use super::Analysis;
use super::state::{ANYWHERE, NULL, State, Value, code, site_of};
use crate::kernel::program::scalar::{compares, number, sign_extend};
use crate::kernel::program::{BinaryOp, Expr, ExprKind, Ty, UnaryOp, VarId};
use crate::search::numbers::{Interval, Linear, Ranges, bounds_of};

impl Analysis<'_> {
    /// The bounds of a value's bits. `None` for floats and integers of more than 64 bits, of which nothing is known.
    pub(super) fn bounds(&self, ty: Ty) -> Option<Interval> {
        bounds_of(if ty == Ty::Pointer { self.offset_type() } else { ty })
    }

    pub(super) fn offset_type(&self) -> Ty {
        Ty::Int { bits: self.program.machine.pointer_bits(), signed: true }
    }

    pub(super) fn size_bounds(&self) -> Interval {
        (0, (1 << self.program.machine.pointer_bits()) - 1)
    }

    pub(super) fn any(&self, state: &mut State, ty: Ty) -> Value {
        let bits = state.numbers.fresh(self.bounds(ty).unwrap_or((0, 1)));
        Value { bits, object: (ty == Ty::Pointer).then(|| state.numbers.fresh((NULL, ANYWHERE))) }
    }

    pub(super) fn assign(&self, state: &mut State, variable: VarId, value: Option<Value>) {
        let declared = &self.program.variables[variable];
        let is_tracked = declared.function.is_some() || self.precision.slice.tracks(variable);
        state.set(variable, value.filter(|_| is_tracked && self.bounds(declared.ty).is_some()));
    }

    /// The value within the bounds of its type.
    pub(super) fn number(&self, state: &mut State, expr: &Expr) -> Linear {
        let bits = self.evaluate(state, expr).bits;
        state.numbers.wrap(&bits, self.bounds(expr.ty).unwrap_or((0, 1)))
    }

    pub(super) fn offset(&self, state: &mut State, pointer: &Value) -> Linear {
        state.numbers.wrap(&pointer.bits, self.bounds(Ty::Pointer).unwrap_or_default())
    }

    pub(super) fn evaluate(&self, state: &mut State, expr: &Expr) -> Value {
        self.known_value(state, expr).unwrap_or_else(|| {
            let value = self.any(state, expr.ty);
            if let ExprKind::Var(variable) = expr.kind {
                self.assign(state, variable, Some(value.clone()));
            }
            value
        })
    }

    fn known_value(&self, state: &mut State, expr: &Expr) -> Option<Value> {
        let bounds = self.bounds(expr.ty)?;
        expr.operands().try_for_each(|operand| self.bounds(operand.ty).map(drop))?;
        let bits = match &expr.kind {
            ExprKind::Const(bits) if expr.ty == Ty::Pointer => {
                let offset = sign_extend(*bits, self.program.machine.pointer_bits());
                return Some(Value::pointer(if offset == 0 { NULL } else { ANYWHERE }, offset));
            }
            ExprKind::Const(bits) => number(*bits, expr.ty).into(),
            ExprKind::Var(variable) => return state.variables.get(variable).cloned(),
            ExprKind::Address(site) => return Some(Value::pointer(code(*site, 0), 0)),
            ExprKind::Load(address) => return self.load(state, address, expr.ty),
            ExprKind::Cast(operand) => return self.cast(state, operand, expr.ty),
            ExprKind::Offset { pointer, index, scale } => return Some(self.advance(state, pointer, index, *scale)),
            ExprKind::Unary(UnaryOp::Negate, operand) => -&self.evaluate(state, operand).bits,
            ExprKind::Unary(UnaryOp::Complement, operand) => &-&self.evaluate(state, operand).bits + -1,
            ExprKind::Unary(UnaryOp::ObjectOffset, pointer) => self.evaluate(state, pointer).bits,
            ExprKind::Unary(UnaryOp::ObjectSize, pointer) => {
                let pointer = self.evaluate(state, pointer);
                match state.codes(&pointer).constant()? {
                    NULL => 0.into(),
                    ANYWHERE => return None,
                    code => self.object(state, code)?.size.clone(),
                }
            }
            ExprKind::Unary(UnaryOp::ObjectSite, pointer) => {
                let pointer = self.evaluate(state, pointer);
                i128::from(site_of(state.only_object(&pointer)?).raw()).into()
            }
            ExprKind::Unary(UnaryOp::Shadow, address) => {
                self.is_initialised(state, address, expr.ty).then_some(0)?.into()
            }
            ExprKind::Binary(BinaryOp::Distance, left, right) => {
                let (a, b) = (self.evaluate(state, left), self.evaluate(state, right));
                (state.only_object(&a)? == state.only_object(&b)?).then(|| &a.bits - &b.bits)?
            }
            ExprKind::Binary(op, left, right) if !op.is_predicate() => {
                let (a, b) = (self.evaluate(state, left).bits, self.evaluate(state, right).bits);
                state.numbers.binary(*op, (&a, left.ty), (&b, right.ty))
            }
            ExprKind::Binary(op, left, right)
                if op.is_comparison()
                    && left.ty != Ty::Pointer
                    && let Some(truth) = self.truth_table(state, *op, [left, right]) =>
            {
                truth
            }
            _ if bounds == (0, 1) => {
                let outcomes = self.split(state.clone(), expr).map(|states| !states.is_empty());
                state.numbers.fresh(
                    Some(Ranges::of((0..2).filter(|&way| outcomes[way as usize]))).filter(|ways| !ways.is_empty())?,
                )
            }
            _ => return None,
        };
        Some(bits.into())
    }

    /// A comparison of one byte stays tied to it, as in `c == ' ' | c - 9U < 5`.
    fn truth_table(&self, state: &mut State, op: BinaryOp, operands: [&Expr; 2]) -> Option<Linear> {
        let [a, b] = operands.map(|operand| self.number(state, operand));
        state.numbers.tabulate([&a, &b], |[a, b]| Some(compares(op, Some(a.cmp(&b))).into()))
    }

    fn cast(&self, state: &mut State, operand: &Expr, ty: Ty) -> Option<Value> {
        let machine = self.program.machine;
        match (operand.ty, ty) {
            (Ty::Pointer, Ty::Pointer) => Some(self.evaluate(state, operand)),
            (Ty::Pointer, _) => {
                let pointer = self.evaluate(state, operand);
                let codes = state.codes(&pointer);
                let range = if codes.constant() == Some(NULL) { (0, 0) } else { (1, self.size_bounds().1) };
                (range == (0, 0) || codes.hull().0 > ANYWHERE).then(|| state.numbers.fresh(range).into())
            }
            (_, Ty::Pointer) => (self.number(state, operand).value()? == 0).then(|| Value::pointer(NULL, 0)),
            (from, to) if from.bits(machine) >= to.bits(machine) => Some(self.evaluate(state, operand)),
            _ => Some(self.number(state, operand).into()),
        }
    }

    fn advance(&self, state: &mut State, pointer: &Expr, index: &Expr, scale: u64) -> Value {
        let (pointer, index, ty) =
            (self.evaluate(state, pointer), self.evaluate(state, index).bits, self.offset_type());
        let step = state.numbers.binary(BinaryOp::Multiply, (&index, ty), (&i128::from(scale).into(), ty));
        let bits = state.numbers.binary(BinaryOp::Add, (&pointer.bits, ty), (&step, ty));
        let codes = state.codes(&pointer);
        let object = match (codes.hull().0 > ANYWHERE || step.value() == Some(0), bits.value()) {
            (true, _) => pointer.object,
            (false, Some(offset)) if codes.constant() == Some(NULL) => {
                Some((if offset == 0 { NULL } else { ANYWHERE }).into())
            }
            (false, _) => Some(state.numbers.fresh((NULL, ANYWHERE))),
        };
        Value { bits, object }
    }
}
