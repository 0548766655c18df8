//! The values of expressions.

use super::observer::Observer;
use super::run::{Flow, Run};
use super::scalar;
use super::state::Register;
use super::value::Pointer;
use super::{Ending, ObjectId, Request, Value};
use crate::kernel::program::{BinaryOp, Choice, EdgeId, Expr, ExprKind, Op, Ty, UnaryOp, VarId};

impl<O: Observer> Run<'_, '_, O> {
    #[inline(always)]
    pub(super) fn evaluate(&mut self, expr: &Expr) -> Flow<u128> {
        match expr.kind {
            ExprKind::Const(bits) => Ok(bits),
            ExprKind::Var(variable) => self.read(variable),
            _ => self.evaluate_compound(expr),
        }
    }

    #[inline(always)]
    pub(super) fn read(&mut self, variable: VarId) -> Flow<u128> {
        match self.state.registers[variable] {
            Register::Holds(bits) => Ok(bits),
            Register::Arbitrary { edge, occurrence } => self.choose(variable, edge, occurrence),
            Register::Unassigned => Err(self.undefined("a read of a variable that does not exist yet")),
        }
    }

    /// Settles the value of a havoc.
    #[cold]
    pub(super) fn choose(&mut self, variable: VarId, edge: EdgeId, occurrence: u64) -> Flow<u128> {
        let Op::Havoc { choice, .. } = &self.program.edges[edge].op else { unreachable!("only a havoc is arbitrary") };
        if let Choice::Approximation(function) = choice {
            return Err(Ending::Approximation { edge: self.edge, function: function.clone() }.into());
        }
        let ty = self.program.variables[variable].ty;
        let mut bits = self.input(Request::Value { edge, occurrence }, ty)?;
        if ty == Ty::Pointer && *choice != Choice::Uninitialised {
            bits = self.state.addresses.pointer_at(bits as u64).pack();
        }
        self.state.registers[variable] = Register::Holds(bits);
        Ok(bits)
    }

    fn evaluate_compound(&mut self, expr: &Expr) -> Flow<u128> {
        match &expr.kind {
            ExprKind::Binary(op, left, right) => {
                let left = Value { ty: left.ty, bits: self.evaluate(left)? };
                let right = Value { ty: right.ty, bits: self.evaluate(right)? };
                self.observer.operands(self.edge, *op, left, right);
                if left.ty == Ty::Pointer {
                    return self.relate_pointers(*op, Pointer::unpack(left.bits), Pointer::unpack(right.bits));
                }
                scalar::binary(*op, left.ty, right.ty, left.bits, right.bits)
                    .ok_or_else(|| self.undefined_operation(*op, right))
            }
            ExprKind::Cast(operand) => {
                let bits = self.evaluate(operand)?;
                match (operand.ty, expr.ty) {
                    (Ty::Pointer, Ty::Pointer) => Ok(bits),
                    (Ty::Pointer, _) => self.expose(bits),
                    (_, Ty::Pointer) => Ok(self.state.addresses.pointer_at(bits as u64).pack()),
                    (from, to) => scalar::cast(from, to, bits)
                        .ok_or_else(|| self.undefined("a conversion of a float that the integer type cannot hold")),
                }
            }
            ExprKind::Load(address) => {
                let address = self.evaluate(address)?;
                self.load(address, expr.ty)
            }
            ExprKind::Offset { pointer, index, scale } => {
                let pointer = self.evaluate(pointer)?;
                Ok(Pointer::advance(pointer, self.evaluate(index)?, *scale, self.pointer_bits))
            }
            ExprKind::Unary(op, pointer) if pointer.ty == Ty::Pointer => {
                let pointer = Pointer::unpack(self.evaluate(pointer)?);
                match (self.state.inspect(*op, pointer, expr.ty), op) {
                    (None, UnaryOp::IsAligned(power)) => {
                        Ok((self.address(pointer)?.trailing_zeros() >= (*power).into()).into())
                    }
                    (answer, _) => Ok(answer.expect("only alignment needs an address")),
                }
            }
            ExprKind::Unary(op, operand) => Ok(scalar::unary(*op, operand.ty, self.evaluate(operand)?)),
            ExprKind::Address(site) => Ok(Pointer::to(ObjectId { site: *site, serial: 0 }).pack()),
            ExprKind::Const(_) | ExprKind::Var(_) => self.evaluate(expr),
        }
    }

    fn relate_pointers(&mut self, op: BinaryOp, left: Pointer, right: Pointer) -> Flow<u128> {
        if let Some(result) = self.state.relate(op, left, right) {
            return Ok(result);
        }
        let left = Pointer { object: None, offset: self.address(left)? as u64 };
        let right = Pointer { object: None, offset: self.address(right)? as u64 };
        self.relate_pointers(op, left, right)
    }

    #[cold]
    fn undefined_operation(&self, op: BinaryOp, right: Value) -> Box<Ending> {
        match op {
            BinaryOp::ShiftLeft | BinaryOp::ShiftRight => {
                self.undefined(format!("a shift by {}", right.describe(self.program)))
            }
            _ if right.bits == 0 => self.undefined("a division by zero"),
            _ => self.undefined("a division of the least integer by -1"),
        }
    }
}
