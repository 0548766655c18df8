//! Variables, loads, stores and the other operations on memory.

use smallvec::SmallVec;

use super::{Break, Cell, Evaluator, Flow, GLOBALS, Path, Trouble, Value, target};
use crate::kernel::program::build::BYTE;
use crate::kernel::program::{Expr, Ty, UnaryOp, VarId};
use crate::studies::structure::sets::Set;

/// A longer copy or fill is not followed.
const LONGEST_BLOCK: u64 = 1 << 16;

/// Where a pointer leads for the instances in a set.
struct Target {
    set: Set,
    object: usize,
    offset: u64,
}

impl Evaluator<'_> {
    pub(super) fn variable(&mut self, path: &Path, variable: VarId) -> Value {
        let (slot, declared) = (self.plan.slots[variable], &self.program.variables[variable]);
        if declared.function.is_some() {
            return path.locals[slot];
        }
        self.reads.push(GLOBALS);
        let globals = path.memory.get(GLOBALS);
        globals.map_or(Value::Unknown, |globals| globals.read(&mut self.values, slot as u64, 1, declared.ty))
    }

    pub(super) fn assign(&mut self, path: &mut Path, variable: VarId, value: Value) -> Flow<()> {
        let (slot, declared) = (self.plan.slots[variable], &self.program.variables[variable]);
        if declared.function.is_some() {
            path.locals[slot] = value;
        } else if GLOBALS < self.protected {
            return Err(self.fail(path, Trouble::SideEffect));
        } else {
            let cell = Cell { offset: slot as u64, size: 1, ty: declared.ty, value };
            path.memory.get_mut(GLOBALS).write(&mut self.values, cell);
        }
        Ok(())
    }

    pub(super) fn load(&mut self, path: &mut Path, address: Value, ty: Ty) -> Flow<Value> {
        let size = ty.bytes(self.program.machine);
        let targets = self.locate(path, address, size, false)?;
        let read = |Target { set, object, offset }| {
            Some((set, path.memory.get(object)?.read(&mut self.values, offset, size, ty)))
        };
        let options: SmallVec<[_; 2]> = targets.into_iter().filter_map(read).collect();
        Ok(self.values.choose(&options))
    }

    pub(super) fn store(&mut self, path: &mut Path, address: Value, ty: Ty, value: Value) -> Flow<()> {
        let size = ty.bytes(self.program.machine);
        self.write(path, address, size, &[Cell { offset: 0, size, ty, value }])
    }

    pub(super) fn copy(&mut self, path: &mut Path, destination: &Expr, source: &Expr, size: &Expr) -> Flow<()> {
        let (destination, source) = (self.evaluate(path, destination)?, self.evaluate(path, source)?);
        let size = self.block_size(path, size)?;
        if size == 0 {
            return Ok(());
        }
        let sources = self.locate(path, source, size, false)?;
        let mut cells = Vec::new();
        if let Some(object) = path.memory.get(sources[0].object) {
            cells = object.extract(&mut self.values, sources[0].offset, size);
        }
        for cell in &mut cells {
            cell.offset -= sources[0].offset;
            let read = |&Target { set, object, offset }| {
                Some((set, path.memory.get(object)?.read(&mut self.values, offset + cell.offset, cell.size, cell.ty)))
            };
            let options: Vec<_> = sources.iter().filter_map(read).collect();
            cell.value = self.values.choose(&options);
        }
        self.write(path, destination, size, &cells)
    }

    pub(super) fn fill(&mut self, path: &mut Path, destination: &Expr, byte: Option<&Expr>, size: &Expr) -> Flow<()> {
        let destination = self.evaluate(path, destination)?;
        let value = byte.map_or(Ok(Value::Unknown), |byte| self.evaluate(path, byte))?;
        let size = self.block_size(path, size)?;
        let cells: Vec<_> = (0..size).map(|offset| Cell { offset, size: 1, ty: BYTE, value }).collect();
        if size == 0 { Ok(()) } else { self.write(path, destination, size, &cells) }
    }

    pub(super) fn free(&mut self, path: &mut Path, pointer: &Expr) -> Flow<()> {
        let pointer = self.evaluate(path, pointer)?;
        let pointer = self.narrow(path, pointer);
        for &(outcome, set) in self.values.cases(pointer).iter().filter(|case| case.0 != Some(0)) {
            let is_block =
                |&(object, offset): &_| offset == 0 && path.memory.get(object).is_some_and(|own| own.is_heap);
            match outcome.and_then(target).filter(is_block) {
                Some((object, _)) if object < self.protected => self.exclude(path, set, || Trouble::SideEffect)?,
                Some((object, _)) => self.require_life(path, set, object)?,
                None => self.exclude(path, set, || Trouble::Crash)?,
            }
        }
        self.release(path, pointer);
        Ok(())
    }

    pub(super) fn release(&mut self, path: &mut Path, pointer: Value) {
        let is_certain = matches!(self.values.settle(pointer), Value::Known(_));
        for &(outcome, set) in self.values.cases(pointer).iter() {
            if let Some((object, _)) = outcome.and_then(target).filter(|&(object, _)| path.memory.get(object).is_some())
            {
                let object = path.memory.get_mut(object);
                object.is_live =
                    if is_certain { Value::Known(0) } else { self.either(set, Value::Known(0), object.is_live) };
            }
        }
    }

    /// Applies one of the operators that ask about a pointer's object.
    pub(super) fn inspect(&mut self, path: &mut Path, op: UnaryOp, pointer: &Expr) -> Flow<Value> {
        let pointer = self.evaluate(path, pointer)?;
        let pointer = self.narrow(path, pointer);
        let cases = self.values.cases(pointer);
        let answer = |&(outcome, set): &(Option<u128>, Set)| {
            (set, outcome.map_or(Value::Unknown, |pointer| self.inspect_one(path, op, pointer)))
        };
        let answers: Vec<_> = cases.iter().map(answer).collect();
        let answer = self.values.choose(&answers);
        self.known(path, answer, || Trouble::Unsupported("the alignment of an object's address".into()))
    }

    fn inspect_one(&mut self, path: &Path, op: UnaryOp, pointer: u128) -> Value {
        let (index, offset) = (target(pointer).map(|(object, _)| object), pointer as u64);
        self.reads.extend(index);
        let object = index.and_then(|index| path.memory.get(index));
        let if_live = match op {
            UnaryOp::ObjectOffset => return Value::Known(offset.into()),
            UnaryOp::IsAligned(power) if object.is_none_or(|object| object.is_heap && power <= 4) => {
                return Value::Known((offset.trailing_zeros() >= power.into()).into());
            }
            UnaryOp::IsAligned(_) | UnaryOp::ObjectSite => return Value::Unknown,
            UnaryOp::IsReadOnly => return Value::Known(object.is_some_and(|object| object.is_read_only).into()),
            UnaryOp::ObjectSize => object.map_or(0, |object| object.size),
            _ => object.is_some_and(|object| object.is_heap && offset == 0).into(),
        };
        let live = object.map_or(Set::EMPTY, |object| self.values.where_is(object.is_live, Some(1)));
        let result = self.either(live, Value::Known(if_live.into()), Value::Known(0));
        self.values.settle(result)
    }

    /// The value of an expression that must be the same for all instances on the path.
    pub(super) fn single(&mut self, path: &mut Path, expr: &Expr) -> Flow<u128> {
        let value = self.evaluate(path, expr)?;
        match self.narrow(path, value) {
            Value::Known(bits) => Ok(bits),
            _ => {
                Err(self
                    .fail(path, Trouble::Unsupported("a block that depends on the instance, in an invariant".into())))
            }
        }
    }

    fn block_size(&mut self, path: &mut Path, size: &Expr) -> Flow<u64> {
        let size = Some(self.single(path, size)? as u64).filter(|&size| size <= LONGEST_BLOCK);
        size.ok_or_else(|| {
            self.fail(path, Trouble::Unsupported(format!("a copy or fill of over {LONGEST_BLOCK} bytes")))
        })
    }

    fn either(&mut self, set: Set, inside: Value, outside: Value) -> Value {
        let rest = self.values.sets.not(set);
        self.values.choose(&[(set, inside), (rest, outside)])
    }

    /// The cells' offsets count from the address.
    fn write(&mut self, path: &mut Path, address: Value, size: u64, cells: &[Cell]) -> Flow<()> {
        let targets = self.locate(path, address, size, true)?;
        for &Target { set, object, offset } in &targets {
            let object = path.memory.get_mut(object);
            for &cell in cells {
                let mut cell = Cell { offset: offset + cell.offset, ..cell };
                if targets.len() > 1 {
                    let old = object.read(&mut self.values, cell.offset, cell.size, cell.ty);
                    cell.value = self.either(set, cell.value, old);
                }
                object.write(&mut self.values, cell);
            }
        }
        Ok(())
    }

    /// At least one target. The instances for which the access is not allowed leave the path.
    fn locate(&mut self, path: &mut Path, address: Value, size: u64, is_write: bool) -> Flow<SmallVec<[Target; 2]>> {
        let address = self.narrow(path, address);
        let mut targets = SmallVec::new();
        for &(outcome, set) in self.values.cases(address).iter() {
            let is_allowed = |&(object, offset): &(usize, u64)| {
                path.memory.get(object).is_some_and(|object| {
                    object.size.checked_sub(size).is_some_and(|last| offset <= last)
                        && !(is_write && object.is_read_only)
                })
            };
            match outcome.and_then(target).filter(is_allowed) {
                Some((object, _)) if is_write && object < self.protected => {
                    self.exclude(path, set, || Trouble::SideEffect)?
                }
                Some((object, offset)) => {
                    self.require_life(path, set, object)?;
                    targets.push(Target { set, object, offset });
                }
                None => self.exclude(path, set, || Trouble::Crash)?,
            }
        }
        if targets.is_empty() { Err(Break::Dead) } else { Ok(targets) }
    }

    /// Pointers into different objects are unequal here. That is wrong where the first may be the end of its object and
    /// the second the start of the next, or where the second's block may lie in the place of the first's, which is freed.
    pub(super) fn require_other_address(&mut self, path: &mut Path, first: Value, second: Value) -> Flow<()> {
        for &(outcome, set) in self.values.cases(first).iter() {
            let Some((index, offset)) = outcome.and_then(target) else { continue };
            let Some(object) = path.memory.get(index) else { continue };
            let is_end = offset != 0 && offset == object.size;
            let freed = if object.is_heap { self.values.where_is(object.is_live, Some(0)) } else { Set::EMPTY };
            if !is_end && freed == Set::EMPTY {
                continue;
            }
            for &(outcome, other_set) in self.values.cases(second).iter() {
                let Some((other, start)) = outcome.and_then(target).filter(|other| other.0 != index) else { continue };
                let is_newer = other > index && other >= self.first_new_object;
                let may_follow = is_newer && path.memory.get(other).is_some_and(|other| other.is_heap);
                let shared = if is_end && start == 0 {
                    Set::ALL
                } else if may_follow {
                    freed
                } else {
                    Set::EMPTY
                };
                let both = self.values.sets.and(set, other_set);
                let shared = self.values.sets.and(shared, both);
                self.exclude(path, shared, || {
                    Trouble::Unsupported("a comparison that depends on where objects lie".into())
                })?;
            }
        }
        Ok(())
    }

    fn require_life(&mut self, path: &mut Path, set: Set, object: usize) -> Flow<()> {
        self.reads.push(object);
        let dead = path.memory.get(object).map_or(Set::ALL, |object| self.values.where_is(object.is_live, Some(0)));
        let dead = self.values.sets.and(dead, set);
        self.exclude(path, dead, || Trouble::Crash)
    }
}
