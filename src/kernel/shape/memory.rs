//! Reading and writing the cells of one object.

use std::ops::Range as Span;

use super::step::{Interrupted, Interruption};
use super::{Cell, Header, Life, Object, SHADOW, Shape, Target, Value};
use crate::kernel::logic::Range;
use crate::kernel::program::{Site, Storage};

impl Header {
    pub(super) const DEAD: Self =
        Self { life: Life::Over, size: Range { low: 0, high: 0 }, alignment: 1, site: None, binder: None };
}

impl Cell {
    pub fn new(size: u64, value: Value) -> Self {
        Self { size, values: vec![value] }
    }

    fn is_uniform(&self) -> bool {
        matches!(self.values[..], [only] if matches!(only.constant(), Some(0 | -1)))
    }

    /// Whether some object is known only through this cell, or points back because of it.
    fn may_own(&self) -> bool {
        self.values.iter().filter_map(|value| value.pointer()).any(|own| own.target.is_tree() || own.link.is_some())
    }

    fn may_point_back(&self) -> bool {
        self.values.iter().any(|value| matches!(value, Value::Back(_)))
    }
}

impl Object {
    /// `None` unless the site is a static's.
    pub(super) fn at_start(site: &Site, has_shadow: bool) -> Option<Self> {
        let Storage::Static { size, bytes, .. } = &site.storage else { return None };
        let header = Header {
            life: Life::Static,
            size: Range::exactly((*size).into()),
            alignment: site.alignment,
            site: None,
            binder: None,
        };
        let mut object = Self::new(header, true, has_shadow);
        for (offset, &byte) in (0..).zip(bytes).filter(|(_, byte)| **byte != 0) {
            object.replace(offset..offset + 1, [(offset, Cell::new(1, Value::exactly((byte as i8).into())))]);
        }
        Some(object)
    }

    pub(super) fn new(header: Header, is_zeroed: bool, has_shadow: bool) -> Self {
        let size = header.size.low.min((SHADOW / 2).into()) as u64;
        let starts = [is_zeroed.then_some(0), has_shadow.then_some(SHADOW)].into_iter().flatten().filter(|_| size > 0);
        Self { header, cells: starts.map(|start| (start, Cell::new(size, Value::exactly(0)))).collect() }
    }

    /// The bytes of an access, if they are known and surely within the object.
    pub(super) fn span(&self, offset: Range, size: Range) -> Option<Span<u64>> {
        let (start, size) = (offset.constant()?, size.constant()?);
        (start >= 0 && start + size <= self.header.size.low.min((SHADOW / 2).into()))
            .then(|| start as u64..(start + size) as u64)
    }

    pub(super) fn overlapping(&self, span: Span<u64>) -> impl Iterator<Item = (u64, &Cell)> {
        let earlier =
            self.cells.range(..span.start).next_back().filter(|(start, cell)| *start + cell.size > span.start);
        earlier
            .filter(|_| !span.is_empty())
            .into_iter()
            .chain(self.cells.range(span))
            .map(|(&start, cell)| (start, cell))
    }

    /// `target` is the object's own.
    pub(super) fn read(&self, target: Target, span: Span<u64>) -> Interrupted<Value> {
        match self.cells.get(&span.start).filter(|cell| cell.size == span.end - span.start) {
            Some(cell) if cell.values.len() != 1 || cell.may_own() || cell.may_point_back() => {
                Err(Interruption::Unfold(target, span.start))
            }
            Some(cell) => Ok(cell.values[0]),
            None => {
                let bits =
                    span.rev().try_fold(0, |high: i128, offset| Some(high << 8 | i128::from(self.byte(offset)?)));
                Ok(bits.map_or(Value::Any, Value::exactly))
            }
        }
    }

    fn byte(&self, offset: u64) -> Option<u8> {
        let (start, cell) = self.overlapping(offset..offset + 1).next()?;
        let [only] = cell.values[..] else { return None };
        Some((only.constant()? >> (8 * (offset - start)).min(127)) as u8)
    }

    /// The cells that a copy of the bytes gets, at offsets from its start.
    pub(super) fn slice(&self, target: Target, span: Span<u64>) -> Interrupted<Vec<(u64, Cell)>> {
        let mut cells = Vec::new();
        for (start, cell) in self.overlapping(span.clone()) {
            let (first, end) = (start.max(span.start), (start + cell.size).min(span.end));
            if cell.may_own() || cell.may_point_back() {
                return Err(Interruption::Unfold(target, start));
            } else if cell.size == end - first || cell.is_uniform() {
                cells.push((first - span.start, Cell { size: end - first, values: cell.values.clone() }));
            }
        }
        Ok(cells)
    }

    /// The new cells lie within the span.
    pub(super) fn replace(&mut self, span: Span<u64>, new: impl IntoIterator<Item = (u64, Cell)>) {
        for start in self.overlapping(span.clone()).map(|own| own.0).collect::<Vec<_>>() {
            let Some(cell) = self.cells.remove(&start).filter(Cell::is_uniform) else { continue };
            let rests = [start..span.start, span.end..start + cell.size].into_iter().filter(|rest| !rest.is_empty());
            self.cells.extend(rests.map(|rest| (rest.start, Cell::new(rest.end - rest.start, cell.values[0]))));
        }
        self.cells.extend(new.into_iter().filter(|(_, cell)| cell.size > 0 && cell.values != [Value::Any]));
    }
}

impl Shape {
    /// Replaces some bytes of a static that is listed, or of a single object. Nothing has changed after an interruption.
    pub(super) fn overwrite(&mut self, target: Target, span: Span<u64>, new: Vec<(u64, Cell)>) -> Interrupted<()> {
        let old = || self.objects[&target].overlapping(span.clone());
        if let Some((start, _)) = old().find(|(_, cell)| cell.may_own()) {
            return Err(Interruption::Unfold(target, start));
        }
        let backs: Vec<_> = old().filter(|(_, cell)| cell.may_point_back()).map(|own| own.0).collect();
        if !backs.is_empty() {
            for pointer in self.pointers_mut().filter(|pointer| pointer.target == target) {
                pointer.link.take_if(|link| backs.contains(link));
            }
        }
        self.objects.entry(target).and_modify(|object| object.replace(span, new));
        Ok(())
    }

    pub(super) fn end_life(&mut self, target: Target) -> Interrupted<()> {
        self.overwrite(target, 0..u64::MAX, Vec::new())?;
        self.objects.insert(target, Object::new(Header { life: Life::JustOver, ..Header::DEAD }, false, false));
        Ok(())
    }
}
