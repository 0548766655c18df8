//! The values of expressions. A run and an observer use the same evaluator, in different environments.

use super::{ObjectId, Pointer, State, Value};
use crate::kernel::program::{BinaryOp, Expr, ExprKind, Storage, Ty, UnaryOp, VarId, pointer, scalar};

/// What an expression needs beyond the state as it is. A run reads inputs and places objects on demand, while an
/// observer gives up.
pub(super) trait Environment {
    /// Why an expression has no value.
    type Error;

    fn state(&self) -> &State<'_>;

    fn pointer_bits(&self) -> u8;

    fn read(&mut self, variable: VarId) -> Result<u128, Self::Error>;

    fn read_memory(&mut self, address: u128, ty: Ty) -> Result<u128, Self::Error>;

    /// The address at which the object starts.
    fn base(&mut self, object: ObjectId) -> Result<u64, Self::Error>;

    /// Notes that an integer may lead back to the object from now on.
    fn note_exposed(&mut self, _: ObjectId) {}

    fn note_operands(&mut self, _: BinaryOp, _left: Value, _right: Value) {}

    fn undefined_operation(&self, what: String) -> Self::Error;

    #[inline(always)]
    fn evaluate(&mut self, expr: &Expr) -> Result<u128, Self::Error> {
        match expr.kind {
            ExprKind::Const(bits) => Ok(bits),
            ExprKind::Var(variable) => self.read(variable),
            _ => self.evaluate_compound(expr),
        }
    }

    /// The leaves stay out of this function, so that they cost no call.
    fn evaluate_compound(&mut self, expr: &Expr) -> Result<u128, Self::Error> {
        match &expr.kind {
            ExprKind::Binary(op, left, right) => {
                let left = Value { ty: left.ty, bits: self.evaluate(left)? };
                let right = Value { ty: right.ty, bits: self.evaluate(right)? };
                self.note_operands(*op, left, right);
                if left.ty == Ty::Pointer {
                    return self.relate(*op, left.bits, right.bits);
                }
                scalar::binary(*op, left.ty, right.ty, left.bits, right.bits)
                    .ok_or_else(|| self.undefined_binary(*op, right))
            }
            ExprKind::Cast(operand) => {
                let bits = self.evaluate(operand)?;
                match (operand.ty, expr.ty) {
                    (Ty::Pointer, Ty::Pointer) => Ok(bits),
                    (Ty::Pointer, _) => self.expose(bits),
                    (_, Ty::Pointer) => Ok(self.state().addresses.pointer_at(bits as u64).pack()),
                    (from, to) => scalar::cast(from, to, bits).ok_or_else(|| self.undefined_cast()),
                }
            }
            ExprKind::Load(address) => {
                let address = self.evaluate(address)?;
                self.read_memory(address, expr.ty)
            }
            ExprKind::Offset { pointer, index, scale } => {
                let pointer = self.evaluate(pointer)?;
                Ok(pointer::advance(pointer, self.evaluate(index)?, *scale, self.pointer_bits()))
            }
            ExprKind::Unary(op, pointer) if pointer.ty == Ty::Pointer => {
                let pointer = self.evaluate(pointer)?;
                self.inspect(*op, pointer, expr.ty)
            }
            ExprKind::Unary(op, operand) => Ok(scalar::unary(*op, operand.ty, self.evaluate(operand)?)),
            ExprKind::Address(site) => Ok(Pointer::to(ObjectId { site: *site, serial: 0 }).pack()),
            ExprKind::Const(_) | ExprKind::Var(_) => self.evaluate(expr),
        }
    }

    /// The pointer as a number. Unlike [`Environment::expose`], this lets no integer lead back to its object.
    fn address(&mut self, pointer: u128) -> Result<u128, Self::Error> {
        let Pointer { object, offset } = Pointer::unpack(pointer);
        let base = object.map_or(Ok(0), |object| self.base(object))?;
        Ok(scalar::truncate(base.wrapping_add(offset).into(), self.pointer_bits()))
    }

    /// Converts the pointer to an integer.
    fn expose(&mut self, pointer: u128) -> Result<u128, Self::Error> {
        if let Some(object) = Pointer::unpack(pointer).object {
            self.note_exposed(object);
        }
        self.address(pointer)
    }

    /// Compares or subtracts pointers. It asks for their addresses only if the result depends on them.
    fn relate(&mut self, op: BinaryOp, left: u128, right: u128) -> Result<u128, Self::Error> {
        let is_equality = matches!(op, BinaryOp::Equal | BinaryOp::NotEqual);
        if !(is_equality && self.state().may_coincide(Pointer::unpack(left), Pointer::unpack(right)))
            && let Some(result) = pointer::relate(op, left, right, self.pointer_bits())
        {
            return Ok(result);
        }
        let (left, right) = (self.address(left)?, self.address(right)?);
        Ok(pointer::relate(op, left, right, self.pointer_bits()).expect("plain addresses have no object"))
    }

    /// Applies one of the operators that ask about a pointer's object. `ty` is the result's type.
    fn inspect(&mut self, op: UnaryOp, bits: u128, ty: Ty) -> Result<u128, Self::Error> {
        let (state, pointer @ Pointer { object, offset }) = (self.state(), Pointer::unpack(bits));
        let size = || state.size_of(object?);
        let site = || object.map(|object| &state.program.sites[object.site]);
        let storage = || site().map(|site| &site.storage);
        Ok(match op {
            UnaryOp::Shadow => state.memory.peek_shadow(pointer, ty.bytes(state.program.machine)),
            UnaryOp::IsAligned(power) => {
                let is_base_aligned = site().is_none_or(|site| site.alignment >> power != 0);
                let position = if is_base_aligned { offset } else { self.address(bits)? as u64 };
                (position.trailing_zeros() >= power.into()).into()
            }
            UnaryOp::ObjectSize => size().unwrap_or(0).into(),
            UnaryOp::ObjectOffset => offset.into(),
            UnaryOp::ObjectSite => object.map_or(0, |object| object.site.raw().into()),
            UnaryOp::IsReadOnly => matches!(storage(), Some(Storage::Static { read_only: true, .. })).into(),
            UnaryOp::IsHeapBlock => {
                (offset == 0 && matches!(storage(), Some(Storage::Heap)) && size().is_some()).into()
            }
            _ => unreachable!("{op:?} takes no pointer"),
        })
    }

    #[cold]
    fn undefined_binary(&self, op: BinaryOp, right: Value) -> Self::Error {
        self.undefined_operation(match op {
            BinaryOp::ShiftLeft | BinaryOp::ShiftRight => {
                format!("a shift by {}", right.describe(self.state().program))
            }
            _ if right.bits == 0 => "a division by zero".into(),
            _ => "a division of the least integer by -1".into(),
        })
    }

    #[cold]
    fn undefined_cast(&self) -> Self::Error {
        self.undefined_operation("a conversion of a float that the integer type cannot hold".into())
    }
}

impl State<'_> {
    /// Whether pointers into different objects may have the same address. The competition's rules say that none do.
    #[inline]
    fn may_coincide(&self, left: Pointer, right: Pointer) -> bool {
        left.object != right.object
            && self.program.is_strict()
            && (self.may_reach(left, right) || self.may_reach(right, left))
    }

    /// `first` may have the address of `second` if it is the end of an object and `second` the start of another, if the
    /// objects live at different times, or if it is a plain address. But no object lies in the first page or in the
    /// last, where programs keep their sentinels.
    fn may_reach(&self, first: Pointer, second: Pointer) -> bool {
        match (first.object, second.object) {
            (Some(object), Some(other)) => {
                let meets = second.offset == 0 && first.offset != 0 && self.size_of(object) == Some(first.offset);
                meets || self.memory.may_share_address(object, other)
            }
            (None, _) => scalar::sign_extend(first.offset.into(), self.program.machine.pointer_bits()).abs() >= 4096,
            (_, None) => false,
        }
    }
}
