//! Looking at a state without changing it, for observers.

use super::evaluate::Environment;
use super::memory::Cell;
use super::{ObjectId, Pointer, State, Value};
use crate::kernel::program::scalar::truncate;
use crate::kernel::program::{Expr, Storage, Ty, VarId};

impl Environment for &State<'_> {
    type Error = ();

    fn state(&self) -> &State<'_> {
        self
    }

    fn pointer_bits(&self) -> u8 {
        self.program.machine.pointer_bits()
    }

    fn read(&mut self, variable: VarId) -> Result<u128, ()> {
        self.value(variable).map(|value| value.bits).ok_or(())
    }

    fn read_memory(&mut self, address: u128, ty: Ty) -> Result<u128, ()> {
        self.peek_memory(Pointer::unpack(address), ty).map(|value| value.bits).ok_or(())
    }

    fn base(&mut self, object: ObjectId) -> Result<u64, ()> {
        self.addresses.base(object).ok_or(())
    }

    fn undefined_operation(&self, _: String) {}
}

impl State<'_> {
    /// `None` if the expression is undefined, or needs an unread input or an address that the run has not fixed.
    pub fn peek(&self, expr: &Expr) -> Option<Value> {
        Some(Value { ty: expr.ty, bits: Environment::evaluate(&mut &*self, expr).ok()? })
    }

    /// `None` if the object is dead.
    pub fn size_of(&self, object: ObjectId) -> Option<u64> {
        self.memory.peek_size(object)
    }

    /// The heap blocks that are live, and that the checks for leaks are about.
    pub fn heap_blocks(&self) -> impl Iterator<Item = ObjectId> {
        self.memory.live_objects().filter(|object| match self.program.leak_filter {
            Some((_, site)) => object.site == site,
            None => self.program.sites[object.site].storage == Storage::Heap,
        })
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
