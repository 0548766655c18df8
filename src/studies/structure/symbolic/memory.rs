//! Objects whose contents depend on the instance. Copies share each object until one of them writes to it.

use std::ops::Range;
use std::rc::Rc;

use super::value::{Operator, Value, Values};
use crate::kernel::program::Ty;
use crate::kernel::program::build::BYTE;
use crate::studies::structure::sets::Set;

#[derive(Clone, Default)]
pub(in crate::studies::structure) struct Memory(Rc<Vec<Option<Rc<Object>>>>);

#[derive(Clone)]
pub(in crate::studies::structure) struct Object {
    pub size: u64,
    pub is_heap: bool,
    pub is_read_only: bool,
    /// 0 or 1.
    pub is_live: Value,
    /// What lies under the cells: these bytes and then zeros, or with `None` nothing known.
    pub background: Option<Rc<[u8]>>,
    /// Disjoint, and sorted.
    cells: Vec<Cell>,
}

#[derive(Clone, Copy)]
pub(in crate::studies::structure) struct Cell {
    pub offset: u64,
    pub size: u64,
    pub ty: Ty,
    pub value: Value,
}

impl Memory {
    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn get(&self, object: usize) -> Option<&Object> {
        self.0.get(object)?.as_deref()
    }

    pub fn get_mut(&mut self, object: usize) -> &mut Object {
        Rc::make_mut(Rc::make_mut(&mut self.0)[object].as_mut().expect("only an object that exists is changed"))
    }

    pub fn insert(&mut self, index: usize, object: Object) {
        let objects = Rc::make_mut(&mut self.0);
        objects.resize(objects.len().max(index + 1), None);
        objects[index] = Some(Rc::new(object));
    }

    /// Whether neither has written to the object since one was copied from the other.
    pub fn shares(&self, other: &Self, object: usize) -> bool {
        self.get(object).map(std::ptr::from_ref) == other.get(object).map(std::ptr::from_ref)
    }

    /// Becomes the other memory for the instances in `theirs`.
    pub fn merge(&mut self, values: &mut Values, ours: Set, other: &Self, theirs: Set) {
        if Rc::ptr_eq(&self.0, &other.0) {
            return;
        }
        for index in 0..other.len() {
            let merged = match (self.get(index), other.get(index)) {
                (None, Some(only)) => only.clone(),
                (Some(first), Some(second)) if !self.shares(other, index) => {
                    let mut merged = first.clone();
                    merged.is_live = values.choose(&[(ours, first.is_live), (theirs, second.is_live)]);
                    for &cell @ Cell { offset, size, ty, .. } in first.cells.iter().chain(&second.cells) {
                        let [first, second] = [first, second].map(|object| object.read(values, offset, size, ty));
                        let value = values.choose(&[(ours, first), (theirs, second)]);
                        merged.write(values, Cell { value, ..cell });
                    }
                    merged
                }
                _ => continue,
            };
            self.insert(index, merged);
        }
    }
}

impl Object {
    pub fn new(size: u64, is_heap: bool, background: Option<Rc<[u8]>>) -> Self {
        Self { size, is_heap, is_read_only: false, is_live: Value::Known(1), background, cells: Vec::new() }
    }

    pub fn read(&self, values: &mut Values, offset: u64, size: u64, ty: Ty) -> Value {
        match self.cells[self.overlapping(offset, size)] {
            [cell] if (cell.offset, cell.size) == (offset, size) && (cell.ty == Ty::Pointer) == (ty == Ty::Pointer) => {
                cell.value
            }
            _ => (offset..offset + size).rev().fold(Value::Known(0), |higher, offset| {
                let byte = self.byte(values, offset);
                values.apply(Operator::Append, higher, byte)
            }),
        }
    }

    pub fn write(&mut self, values: &mut Values, cell: Cell) {
        let (replaced, end) = (self.overlapping(cell.offset, cell.size), cell.offset + cell.size);
        let old = &self.cells[replaced.clone()];
        let before = self.bytes(values, old.first().map_or(cell.offset, |first| first.offset)..cell.offset);
        let after = self.bytes(values, end..old.last().map_or(end, |last| last.offset + last.size));
        self.cells.splice(replaced, before.into_iter().chain([cell]).chain(after));
    }

    /// Cells that make up the range: whole ones where they fit in it, and otherwise bytes.
    pub fn extract(&self, values: &mut Values, offset: u64, size: u64) -> Vec<Cell> {
        let (mut cells, mut done, end) = (Vec::new(), offset, offset + size);
        let overlapping = self.cells[self.overlapping(offset, size)].iter();
        for &cell in overlapping.filter(|cell| cell.offset >= offset && cell.offset + cell.size <= end) {
            cells.extend(self.bytes(values, done..cell.offset).into_iter().chain([cell]));
            done = cell.offset + cell.size;
        }
        cells.extend(self.bytes(values, done..end));
        cells
    }

    fn overlapping(&self, offset: u64, size: u64) -> Range<usize> {
        self.cells.partition_point(|cell| cell.offset + cell.size <= offset)
            ..self.cells.partition_point(|cell| cell.offset < offset + size)
    }

    fn bytes(&self, values: &mut Values, offsets: Range<u64>) -> Vec<Cell> {
        offsets.map(|offset| Cell { offset, size: 1, ty: BYTE, value: self.byte(values, offset) }).collect()
    }

    fn byte(&self, values: &mut Values, offset: u64) -> Value {
        match (self.cells[self.overlapping(offset, 1)].first(), &self.background) {
            (Some(cell), _) => values.map(Operator::Byte(cell.ty, offset - cell.offset), cell.value),
            (None, Some(bytes)) => Value::Known(bytes.get(offset as usize).map_or(0, |&byte| byte.into())),
            (None, None) => Value::Unknown,
        }
    }
}
