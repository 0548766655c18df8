//! Looking at a state without changing it, for observers.

use super::memory::Cell;
use super::scalar::{self, truncate};
use super::{ObjectId, Pointer, State, Value};
use crate::kernel::program::{BinaryOp, Expr, ExprKind, Storage, Ty, UnaryOp};

impl State<'_> {
    /// `None` if the expression is undefined, or needs an unread input or an address that the run has not fixed.
    pub fn peek(&self, expr: &Expr) -> Option<Value> {
        let bits = |operand: &Expr| Some(self.peek(operand)?.bits);
        let pointer_bits = self.program.machine.pointer_bits();
        let bits = match &expr.kind {
            ExprKind::Const(bits) => *bits,
            ExprKind::Var(variable) => self.value(*variable)?.bits,
            ExprKind::Address(site) => Pointer::to(ObjectId { site: *site, serial: 0 }).pack(),
            ExprKind::Load(address) => self.peek_memory(Pointer::unpack(bits(address)?), expr.ty)?.bits,
            ExprKind::Cast(operand) => match (operand.ty, expr.ty) {
                (Ty::Pointer, Ty::Pointer) => bits(operand)?,
                (Ty::Pointer, _) => {
                    let Pointer { object, offset } = Pointer::unpack(bits(operand)?);
                    let base = object.map_or(Some(0), |object| self.addresses.base(object))?;
                    truncate(base.wrapping_add(offset).into(), pointer_bits)
                }
                (_, Ty::Pointer) => self.addresses.pointer_at(bits(operand)? as u64).pack(),
                (from, to) => scalar::cast(from, to, bits(operand)?)?,
            },
            ExprKind::Unary(op, pointer) if pointer.ty == Ty::Pointer => {
                self.inspect(*op, Pointer::unpack(bits(pointer)?), expr.ty)?
            }
            ExprKind::Unary(op, operand) => scalar::unary(*op, operand.ty, bits(operand)?),
            ExprKind::Binary(op, left, right) if left.ty == Ty::Pointer => {
                self.relate(*op, Pointer::unpack(bits(left)?), Pointer::unpack(bits(right)?))?
            }
            ExprKind::Binary(op, left, right) => scalar::binary(*op, left.ty, right.ty, bits(left)?, bits(right)?)?,
            ExprKind::Offset { pointer, index, scale } => {
                Pointer::advance(bits(pointer)?, bits(index)?, *scale, pointer_bits)
            }
        };
        Some(Value { ty: expr.ty, bits })
    }

    /// Compares or subtracts. `None` if that takes the objects' addresses.
    #[inline]
    pub(super) fn relate(&self, op: BinaryOp, left: Pointer, right: Pointer) -> Option<u128> {
        if matches!(op, BinaryOp::Equal | BinaryOp::NotEqual)
            && left.object != right.object
            && self.program.is_strict()
            && (self.may_coincide(left, right) || self.may_coincide(right, left))
        {
            return None;
        }
        left.relate(op, right, self.program.machine.pointer_bits())
    }

    /// No object lies in the first page or in the last, where programs keep their sentinels.
    fn may_coincide(&self, first: Pointer, second: Pointer) -> bool {
        match (first.object, second.object) {
            (Some(object), Some(other)) => {
                let meets = second.offset == 0 && first.offset != 0 && self.size_of(object) == Some(first.offset);
                meets || self.memory.may_share_address(object, other)
            }
            (None, _) => scalar::sign_extend(first.offset.into(), self.program.machine.pointer_bits()).abs() >= 4096,
            (_, None) => false,
        }
    }

    /// Applies one of the operators that ask about a pointer's object. `None` if that takes its address.
    pub(super) fn inspect(&self, op: UnaryOp, pointer: Pointer, ty: Ty) -> Option<u128> {
        let Pointer { object, offset } = pointer;
        let size = || self.size_of(object?);
        let storage = || object.map(|object| &self.program.sites[object.site].storage);
        Some(match op {
            UnaryOp::Shadow => self.memory.peek_shadow(pointer, ty.bytes(self.program.machine)),
            UnaryOp::IsAligned(power) => {
                let is_known = object.is_none_or(|object| self.program.sites[object.site].alignment >> power != 0);
                is_known.then_some(offset.trailing_zeros() >= power.into())?.into()
            }
            UnaryOp::ObjectSize => size().unwrap_or(0).into(),
            UnaryOp::ObjectOffset => offset.into(),
            UnaryOp::IsReadOnly => matches!(storage(), Some(Storage::Static { read_only: true, .. })).into(),
            UnaryOp::IsHeapBlock => {
                (offset == 0 && matches!(storage(), Some(Storage::Heap)) && size().is_some()).into()
            }
            _ => unreachable!("{op:?} takes no pointer"),
        })
    }

    /// `None` if the object is dead.
    pub fn size_of(&self, object: ObjectId) -> Option<u64> {
        self.memory.peek_size(object)
    }

    /// The live ones.
    pub fn heap_blocks(&self) -> impl Iterator<Item = ObjectId> {
        self.memory.live_objects().filter(|object| self.program.sites[object.site].storage == Storage::Heap)
    }

    /// What a load would give, with the same exceptions as [`State::peek`].
    pub fn peek_memory(&self, address: Pointer, ty: Ty) -> Option<Value> {
        let (object, size) = (address.object?, ty.bytes(self.program.machine));
        if address.offset > self.size_of(object)?.checked_sub(size)? {
            return None;
        }
        let (first, target) = self.memory.peek(object, address.offset);
        let is_whole_pointer = ty == Ty::Pointer && matches!(first, Cell::PointerStart(_));
        let bits = (0..size).try_rfold(0, |bits, index| match self.memory.peek(object, address.offset + index).0 {
            Cell::Byte(byte) => Some(bits << 8 | u128::from(byte)),
            Cell::PointerStart(byte) | Cell::PointerRest(byte) if is_whole_pointer => {
                Some(bits << 8 | u128::from(byte))
            }
            _ => None,
        })?;
        let bits = match ty {
            Ty::Pointer if is_whole_pointer => u128::from(target) << 64 | bits,
            Ty::Pointer => self.addresses.pointer_at(bits as u64).pack(),
            _ => truncate(bits, ty.bits(self.program.machine)),
        };
        Some(Value { ty, bits })
    }
}
