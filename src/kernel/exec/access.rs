//! Loads, stores and the other operations on memory.

use super::evaluate::Environment;
use super::memory::{Cell, PAGE_BYTES, Slot};
use super::observer::{Access, Observer};
use super::run::{Flow, Run};
use super::value::Pointer;
use super::{Ending, ObjectId, Request, State, Value};
use crate::kernel::program::build::BYTE;
use crate::kernel::program::scalar::{sign_extend, truncate};
use crate::kernel::program::{Storage, Ty};

/// Copying or filling this many bytes counts as one step.
const BYTES_PER_STEP: u64 = 8;

impl<O: Observer> Run<'_, '_, O> {
    pub(super) fn load(&mut self, address: u128, ty: Ty) -> Flow<u128> {
        let size = ty.bytes(self.program.machine);
        let (slot, offset) = self.locate(address, size, Access::Read)?;
        let cells = self.state.memory.cells(slot, offset);
        if ty == Ty::Pointer && matches!(cells[0], Cell::PointerStart(_)) {
            return Ok(self.stored_pointer(slot, offset));
        }
        let plain = cells.get(..size as usize).and_then(|cells| {
            cells.iter().try_rfold(0, |bits, cell| match *cell {
                Cell::Byte(byte) => Some(bits << 8 | u128::from(byte)),
                _ => None,
            })
        });
        let bits = match plain {
            Some(bits) => bits,
            None => {
                self.oracle.expect_load(ty);
                self.read_bytes(slot, offset, size)?
            }
        };
        Ok(match ty {
            Ty::Pointer => self.state.addresses.pointer_at(bits as u64).pack(),
            Ty::Int { bits: width, .. } => truncate(bits, width),
            Ty::Float(_) => bits,
        })
    }

    pub(super) fn store(&mut self, address: u128, value: Value) -> Flow<()> {
        let size = value.ty.bytes(self.program.machine);
        let (slot, offset) = self.locate(address, size, Access::Write)?;
        self.cut_out(slot, offset, size)?;
        self.state.memory.set_shadow(slot, offset..offset + size, 0);
        if value.as_pointer().is_some_and(|pointer| pointer.object.is_some()) {
            self.state.memory.set_target(slot, offset, (value.bits >> 64) as u64);
            self.write_cells(slot, offset, size, value.bits, Cell::PointerRest);
            self.state.memory.cells(slot, offset)[0] = Cell::PointerStart(value.bits as u8);
        } else {
            self.write_cells(slot, offset, size, value.bits, Cell::Byte);
        }
        Ok(())
    }

    pub(super) fn copy(&mut self, destination: u128, source: u128, size: u64) -> Flow<()> {
        if size == 0 {
            return Ok(());
        }
        let (from, from_offset) = self.locate(source, size, Access::Read)?;
        let (to, to_offset) = self.locate(destination, size, Access::Write)?;
        self.cut_out(from, from_offset, size)?;
        self.cut_out(to, to_offset, size)?;
        self.copy_shadow((to, to_offset), (from, from_offset), size);
        let (whole, moved) = (from_offset..from_offset + size, |offset: u64| offset - from_offset + to_offset);
        let is_apart = from != to || from_offset.abs_diff(to_offset) >= size;
        let runs = if size > PAGE_BYTES && is_apart {
            self.state.memory.untouched_runs(from, whole.clone())
        } else {
            Vec::new()
        };
        let (mut next, mut has_inputs) = (whole.start, false);
        for (run, cell) in runs {
            has_inputs |= self.copy_cells((to, moved(next)), (from, next), run.start - next)? || cell == Cell::Input;
            self.state.memory.fill(to, moved(run.start)..moved(run.end), cell);
            next = run.end;
        }
        if self.copy_cells((to, moved(next)), (from, next), whole.end - next)? || has_inputs {
            self.state.memory.note_copy((to, to_offset), from, whole);
        }
        Ok(())
    }

    /// Says whether an unread input was among them.
    fn copy_cells(&mut self, (to, to_offset): (Slot, u64), (from, from_offset): (Slot, u64), size: u64) -> Flow<bool> {
        let mut has_inputs = false;
        for done in 0..size {
            self.count_byte(done)?;
            let index = if to_offset <= from_offset { done } else { size - 1 - done };
            let memory = &mut self.state.memory;
            let cell = memory.cells(from, from_offset + index)[0];
            if let Cell::PointerStart(_) = cell {
                let target = memory.target(from, from_offset + index);
                memory.set_target(to, to_offset + index, target);
            }
            memory.cells(to, to_offset + index)[0] = cell;
            has_inputs |= cell == Cell::Input;
        }
        Ok(has_inputs)
    }

    fn copy_shadow(&mut self, (to, to_offset): (Slot, u64), (from, start): (Slot, u64), size: u64) {
        let memory = &mut self.state.memory;
        let moved = |offset: u64| offset.clamp(start, start + size) - start + to_offset;
        let parts = memory.object(from).shadow.overlapping(start..start + size);
        let parts: Vec<_> = parts.map(|(range, &bits)| (moved(range.start)..moved(range.end), bits)).collect();
        memory.set_shadow(to, to_offset..to_offset + size, 0);
        parts.into_iter().for_each(|(range, bits)| memory.set_shadow(to, range, bits));
    }

    pub(super) fn set_shadow(&mut self, address: u128, bits: Value, size: u64) {
        let (Pointer { object, offset }, memory) = (Pointer::unpack(address), &mut self.state.memory);
        let Some(slot) = object.and_then(|object| memory.slot(object)) else { return };
        if bits.ty == BYTE {
            return memory.set_shadow(slot, offset..offset.saturating_add(size), bits.bits as u8);
        }
        for index in 0..size {
            let at = offset.saturating_add(index);
            memory.set_shadow(slot, at..at.saturating_add(1), (bits.bits >> (8 * index)) as u8);
        }
    }

    /// Without a byte, each cell becomes an input of the current edge.
    pub(super) fn fill(&mut self, destination: u128, byte: Option<u8>, size: u64) -> Flow<()> {
        let occurrence = self.count_occurrence();
        if size == 0 {
            return Ok(());
        }
        let (slot, offset) = self.locate(destination, size, Access::Write)?;
        self.cut_out(slot, offset, size)?;
        self.state.memory.set_shadow(slot, offset..offset + size, 0);
        if byte.is_none() {
            self.state.memory.note_fill(slot, offset..offset + size, self.edge, occurrence);
        }
        let cell = byte.map_or(Cell::Input, Cell::Byte);
        if size == self.state.memory.object(slot).size {
            self.state.memory.clear(slot, cell);
            return Ok(());
        }
        (0..size.min(PAGE_BYTES)).try_for_each(|done| self.count_byte(done))?;
        self.state.memory.fill(slot, offset..offset + size, cell);
        Ok(())
    }

    pub(super) fn free(&mut self, pointer: u128) -> Flow<()> {
        let Pointer { object, offset } = Pointer::unpack(pointer);
        match object {
            None if offset == 0 => {}
            Some(object) if offset == 0 && self.program.sites[object.site].storage == Storage::Heap => {
                if self.state.memory.slot(object).is_none() {
                    return Err(self.undefined("a second free of a block"));
                }
                self.state.memory.release(object);
            }
            _ => return Err(self.undefined("a free of something other than the start of a heap block")),
        }
        Ok(())
    }

    /// Gives the object an address: the one that the oracle proposes, if the object fits there.
    pub(super) fn place(&mut self, object: ObjectId) -> Flow<u64> {
        let request = Request::Address(object);
        let wish = self.consult(request, Ty::Pointer)? as u64;
        let State { memory, addresses, .. } = &mut *self.state;
        let (size, alignment) = (memory.size_in_life(object), self.program.sites[object.site].alignment);
        let may_share = |other| self.program.is_strict() && memory.may_share_address(object, other);
        let base = addresses.place(object, size, alignment, wish, may_share).ok_or(Ending::OutOfMemory)?;
        self.report(request, Value { ty: Ty::Pointer, bits: base.into() });
        Ok(base)
    }

    #[inline(always)]
    fn locate(&mut self, address: u128, size: u64, access: Access) -> Flow<(Slot, u64)> {
        let pointer = Pointer::unpack(address);
        if let Some(slot) = pointer.object.and_then(|object| self.state.memory.slot(object)) {
            let object = self.state.memory.object(slot);
            let is_inside = object.size.checked_sub(size).is_some_and(|last| pointer.offset <= last);
            if is_inside && !(access == Access::Write && object.is_read_only) {
                self.observer.access(access, object.id, pointer.offset..pointer.offset + size);
                return Ok((slot, pointer.offset));
            }
        }
        Err(self.bad_access(pointer, size, access))
    }

    #[cold]
    fn bad_access(&mut self, pointer: Pointer, size: u64, access: Access) -> Box<Ending> {
        let verb = if access == Access::Read { "read" } else { "write" };
        let Some(object) = pointer.object else {
            return self.undefined(format!("a {verb} through a null or invalid pointer"));
        };
        let name = object.describe(self.program);
        let slot = self.state.memory.slot(object);
        self.undefined(match slot.map(|slot| self.state.memory.object(slot)) {
            None => format!("a {verb} of {name} after its lifetime"),
            Some(object) if access == Access::Write && object.is_read_only => format!("a write to read-only {name}"),
            Some(object) => {
                let offset = sign_extend(pointer.offset.into(), self.pointer_bits);
                format!("a {verb} of {size} bytes at offset {offset} of {name}, which has {}", object.size)
            }
        })
    }

    /// The slow path of a load, whose bytes may cross a page, be unread inputs, or be parts of a pointer.
    fn read_bytes(&mut self, slot: Slot, offset: u64, size: u64) -> Flow<u128> {
        let mut bits = 0;
        for index in 0..size {
            bits |= u128::from(self.read_byte(slot, offset + index)?) << (8 * index);
        }
        Ok(bits)
    }

    fn read_byte(&mut self, slot: Slot, offset: u64) -> Flow<u8> {
        if let Cell::Byte(byte) = self.state.memory.cells(slot, offset)[0] {
            return Ok(byte);
        }
        let Some((request, answer)) = self.state.memory.unread_input(slot, offset) else {
            let start = self.pointer_start(slot, offset);
            let pointer = self.stored_pointer(slot, start);
            return Ok((self.expose(pointer)? >> (8 * (offset - start))) as u8);
        };
        let byte = answer.map_or_else(|| self.input(request, BYTE).map(|bits| bits as u8), Ok)?;
        self.state.memory.answer_input(slot, offset, request, byte);
        Ok(byte)
    }

    fn stored_pointer(&mut self, slot: Slot, start: u64) -> u128 {
        let (mut offset, size) = (0, u64::from(self.pointer_bits / 8));
        let mut index = 0;
        while index < size {
            for cell in self.state.memory.cells(slot, start + index).iter().take((size - index) as usize) {
                if let Cell::PointerStart(byte) | Cell::PointerRest(byte) = *cell {
                    offset |= u64::from(byte) << (8 * index);
                }
                index += 1;
            }
        }
        u128::from(self.state.memory.target(slot, start)) << 64 | u128::from(offset)
    }

    fn pointer_start(&mut self, slot: Slot, mut offset: u64) -> u64 {
        while let Cell::PointerRest(_) = self.state.memory.cells(slot, offset)[0] {
            offset -= 1;
        }
        offset
    }

    /// Turns each pointer that lies across an end of the range into the bytes of its address.
    #[inline]
    fn cut_out(&mut self, slot: Slot, offset: u64, size: u64) -> Flow<()> {
        if !self.state.memory.object(slot).may_hold_pointers {
            return Ok(());
        }
        for cut in [offset, offset + size] {
            let memory = &mut self.state.memory;
            if cut < memory.object(slot).size && matches!(memory.cells(slot, cut)[0], Cell::PointerRest(_)) {
                let start = self.pointer_start(slot, cut);
                let pointer = self.stored_pointer(slot, start);
                let address = self.expose(pointer)?;
                self.write_cells(slot, start, (self.pointer_bits / 8).into(), address, Cell::Byte);
            }
        }
        Ok(())
    }

    #[inline]
    fn write_cells(&mut self, slot: Slot, mut offset: u64, size: u64, mut bits: u128, make: impl Fn(u8) -> Cell) {
        let end = offset + size;
        while offset < end {
            for cell in self.state.memory.cells(slot, offset).iter_mut().take((end - offset) as usize) {
                *cell = make(bits as u8);
                bits >>= 8;
                offset += 1;
            }
        }
    }

    fn count_byte(&mut self, done: u64) -> Flow<()> {
        if done % BYTES_PER_STEP == BYTES_PER_STEP - 1 { self.count_step() } else { Ok(()) }
    }
}
