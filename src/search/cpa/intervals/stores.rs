//! Writing memory.

use std::rc::Rc;

use itertools::Itertools;

use super::Analysis;
use super::object::{Cell, Object, Plane, Segment};
use super::state::{ANYWHERE, Code, NULL, State, Value, site_of};
use crate::kernel::facts::{Content, RegionId};
use crate::kernel::program::{Expr, Storage, Ty};
use crate::search::numbers::{Linear, Numbers, Ranges};
use crate::tuning::{FEW_VALUES, MOST_CELLS, MOST_SPLIT_ELEMENTS};

impl Analysis<'_> {
    /// Does nothing to an object that has been forgotten.
    pub(super) fn change(&self, state: &mut State, code: Code, change: impl FnOnce(&mut Object, &mut Numbers)) {
        if let Some(object) = self.object(state, code) {
            let own = Rc::make_mut(&mut state.objects).entry(code).or_insert(object);
            change(Rc::make_mut(own), &mut state.numbers);
        }
    }

    pub(super) fn store(&self, state: &mut State, address: &Expr, source: &Expr) {
        let size = source.ty.bytes(self.program.machine);
        let Some(id) = self.regions.accessed_by(address, size).filter(|_| self.precision.slice.has_memory) else {
            return;
        };
        let Some((code, offset)) = self.target(state, address, &[id]) else { return };
        let (value, region) = (self.evaluate(state, source), &self.regions.all[id]);
        let may_dangle =
            value.object.is_some() && state.codes(&value).values().any(|code| code > ANYWHERE && !self.is_static(code));
        let cell = self.empty_cell(id, source.ty).map(|cell| Cell { value, ..cell });
        let (end, is_one_cell) = (&offset + i128::from(size), size == region.cell_size());
        // In an array of structs, the next cell of a member is in the next element.
        let gap = (region.period() > 0 && region.place_in_cell(end.constant).is_none())
            .then(|| (region.first_bytes().start - end.constant).rem_euclid(region.period()));
        let next = &end + gap.unwrap_or(0);
        self.change(state, code, |object, numbers| {
            let is_blended = is_one_cell && offset.value().is_none() && cell.is_some();
            cell.iter().filter(|_| is_blended).for_each(|cell| object.blend(numbers, &offset, cell));
            let stays = |old: &Cell| {
                is_one_cell && cell.as_ref().is_some_and(|new| new.size == old.size && new.value == old.value)
            };
            object.cut_cells(numbers, [&offset, &end], |old, is_moving| {
                old.region == id && if is_moving { !stays(old) } else { !is_blended }
            });
            let values = cell.as_ref().filter(|_| is_one_cell).and_then(|cell| self.unsigned_values(numbers, cell));
            let is_affected = |segment: &Segment| {
                segment.plane == Plane::cells(id)
                    && !values.as_ref().is_some_and(|values| values.is_subset(&segment.values))
            };
            if let Some(values) = values.as_ref().filter(|_| offset.value().is_none()) {
                // A run of stores from the start of a segment shortens it. Any other store adds to its values.
                for segment in object.segments.iter_mut().filter(|segment| is_affected(segment)) {
                    if !numbers.is_at_most(&segment.end, &offset)
                        && !numbers.is_at_most(&offset, &segment.start)
                        && segment.values.constant().is_none_or(|_| region.cell_size() > 1)
                    {
                        segment.values = segment.values.union(values);
                    }
                }
            }
            object.cut_segments(numbers, [&offset, &next], is_affected);
            let extent = |plane, values| Segment { plane, start: offset.clone(), end: next.clone(), values };
            if let Some(values) = values.filter(|_| region.period() > 0 && self.precision.is_fine()) {
                object.extend_segment(numbers, extent(Plane::cells(id), values));
            }
            if region.has_shadow {
                object.extend_segment(numbers, extent(Plane::shadow(id), (0, 0).into()));
            }
            let is_small_array = object.size.value().is_some_and(|size| size <= MOST_SPLIT_ELEMENTS * region.period());
            object.frontier = object.frontier.max(end.value().filter(|_| is_small_array).unwrap_or(0));
            object.is_plain &= !may_dangle;
            if let Some(cell) = cell
                .filter(|_| object.cells.len() < MOST_CELLS || self.is_fixed[id.index()] || offset.value().is_none())
            {
                object.moving.retain(|(other, _)| *other != offset);
                object.learn(numbers, &offset, cell);
            }
        });
    }

    pub(super) fn fill(&self, state: &mut State, destination: &Expr, byte: Option<&Expr>, size: &Expr) {
        let byte = byte.and_then(|byte| self.number(state, byte).value());
        self.write_block(state, destination, size, |object, _, id, range| {
            let repeated = |byte| (0..self.regions.all[id].cell_size().min(8)).fold(0, |high, _| high << 8 | byte);
            byte.into_iter().for_each(|byte| self.fill_segment(object, Plane::cells(id), range, repeated(byte)));
            self.fill_segment(object, Plane::shadow(id), range, 0);
        });
    }

    pub(super) fn copy(&self, state: &mut State, destination: &Expr, source: &Expr, size: &Expr) {
        let (pointer, bytes) = (self.evaluate(state, source), self.number(state, size));
        let start = self.offset(state, &pointer);
        let end = &start + &bytes;
        let is_inside = |(_, object): &(Code, Rc<Object>)| {
            state.numbers.is_at_most(&0.into(), &start) && state.numbers.is_at_most(&end, &object.size)
        };
        let original =
            state.only_object(&pointer).and_then(|code| Some((code, self.object(state, code)?))).filter(is_inside);
        self.write_block(state, destination, size, |object, numbers, id, [to, _]| {
            let Some((code, original)) = &original else { return };
            self.consulted
                .borrow_mut()
                .planes
                .extend([Plane::cells(id), Plane::shadow(id)].map(|plane| (site_of(*code), plane)));
            self.consulted.borrow_mut().pointers.insert((site_of(*code), None));
            let (shift, fixed) = (
                numbers.resolve(&(to - &start)),
                original.cells_over(numbers.bounds(&start).0, numbers.bounds(&end).1),
            );
            for (offset, cell) in fixed
                .map(|(offset, cell)| (offset.into(), cell))
                .chain(original.moving.iter().map(|pair| (pair.0.clone(), &pair.1)))
            {
                if cell.region == id
                    && numbers.is_at_most(&start, &offset)
                    && numbers.is_at_most(&(&offset + cell.size), &end)
                {
                    object.is_plain &= original.is_plain;
                    object.learn(numbers, &numbers.resolve(&(&offset + &shift)), cell.clone());
                }
            }
            for segment in original.segments.iter().filter(|segment| segment.plane.region == id) {
                let ordered =
                    |a, b| [(a, b), (b, a)].into_iter().find(|&(a, b): &(&Linear, &Linear)| numbers.is_at_most(a, b));
                if let Some(((_, from), (to, _))) = ordered(&start, &segment.start).zip(ordered(&end, &segment.end))
                    && from != to
                    && numbers.is_at_most(from, to)
                {
                    let [start, end] = [from, to].map(|offset| numbers.resolve(&(offset + &shift)));
                    object.extend_segment(numbers, Segment { start, end, ..segment.clone() });
                }
            }
        });
    }

    pub(super) fn set_shadow(&self, state: &mut State, address: &Expr, bits: &Expr, size: &Expr) {
        let (is_clean, size) = (self.number(state, bits).value() == Some(0), self.number(state, size));
        let pointer = self.evaluate(state, address);
        let regions = self.regions.class_of(address).map_or(&[][..], |class| self.regions.in_class(class));
        match state.only_object(&pointer) {
            _ if is_clean => {}
            Some(code) => {
                let start = self.offset(state, &pointer);
                let end = &start + &size;
                self.change(state, code, |object, numbers| {
                    object.cut_segments(numbers, [&start, &end], |segment| segment.plane.is_shadow)
                });
            }
            None => self.overwrite(state, &state.codes(&pointer), regions),
        }
    }

    /// Says that the plane's cells in a range have a value. The few cells of a member are listed one by one.
    pub(super) fn fill_segment(&self, object: &mut Object, plane: Plane, [start, end]: [&Linear; 2], value: i128) {
        let region = &self.regions.all[plane.region];
        let cell = self.constant_cell(plane.region, value);
        if if plane.is_shadow { !region.has_shadow } else { cell.is_none() } {
            return;
        }
        let (mut start, mut end, own) = (start.clone(), end.clone(), region.first_bytes());
        if let Some((from, to)) = start.value().zip(end.value()) {
            let (from, to) = if region.period() == 0 { (from.max(own.start), to.min(own.end)) } else { (from, to) };
            if from >= to {
                return;
            } else if let Some(cell) =
                cell.filter(|cell| !plane.is_shadow && region.period() == 0 && to - from <= FEW_VALUES * cell.size)
            {
                let starts = (from..=to - cell.size).filter(|&offset| region.place_in_cell(offset) == Some(0));
                return object.cells.extend(starts.map(|offset| (offset, cell.clone())));
            }
            (start, end) = (from.into(), to.into());
        }
        object.add_segment(Segment { plane, start, end, values: (value, value).into() });
    }

    /// Forgets what the regions hold in these objects.
    pub(super) fn overwrite(&self, state: &mut State, codes: &Ranges, regions: &[RegionId]) {
        let is_hit = |region| regions.contains(&region);
        let mut hit = codes.without(NULL).values().collect_vec();
        if codes.contains(ANYWHERE) {
            let holds = |object: &Object| {
                object.all_cells().any(|cell| is_hit(cell.region))
                    || object.segments.iter().any(|segment| is_hit(segment.plane.region))
            };
            hit = state.objects.iter().filter(|(_, object)| holds(object)).map(|pair| *pair.0).collect();
            if regions.iter().any(|region| !state.overwritten.contains(region)) {
                Rc::make_mut(&mut state.overwritten).extend(regions);
            }
        }
        hit.into_iter().for_each(|code| self.change(state, code, |object, _| object.forget_region(is_hit)));
    }

    pub(super) fn is_static(&self, code: Code) -> bool {
        matches!(self.program.sites[site_of(code)].storage, Storage::Static { .. })
    }

    /// The object and the offset of a write. If the object is not known, the regions are forgotten wherever it may go.
    fn target(&self, state: &mut State, address: &Expr, regions: &[RegionId]) -> Option<(Code, Linear)> {
        let pointer = self.evaluate(state, address);
        let Some(code) = state.only_object(&pointer) else {
            self.overwrite(state, &state.codes(&pointer), regions);
            return None;
        };
        Some((code, self.offset(state, &pointer)))
    }

    /// Forgets what a block held, and lets `write` say what it holds in each region.
    fn write_block(
        &self,
        state: &mut State,
        destination: &Expr,
        size: &Expr,
        write: impl Fn(&mut Object, &Numbers, RegionId, [&Linear; 2]),
    ) {
        let Some(class) = self.regions.class_of(destination).filter(|_| self.precision.slice.has_memory) else {
            return;
        };
        let (size, regions) = (self.number(state, size), self.regions.in_class(class));
        let Some((code, start)) = (size.value() != Some(0)).then(|| self.target(state, destination, regions)).flatten()
        else {
            return;
        };
        let end = state.numbers.resolve(&(&start + &size));
        self.change(state, code, |object, numbers| {
            object.cut_cells(numbers, [&start, &end], |_, _| true);
            // Initialised bytes stay so where the new ones are too, although the range may not be known.
            let (mut new, shadows) =
                (Object { is_plain: true, ..Object::default() }, |segment: &Segment| segment.plane.is_shadow);
            regions.iter().for_each(|&id| write(&mut new, numbers, id, [&start, &end]));
            let is_clean = |plane| new.segment_over(numbers, plane, &start, &(&end + -1)).is_some();
            object.cut_segments(numbers, [&start, &end], |segment| !(shadows(segment) && is_clean(segment.plane)));
            object.is_plain &= new.is_plain;
            let cells = new.cells.into_iter().map(|(offset, cell)| (offset.into(), cell)).chain(new.moving);
            cells.for_each(|(offset, cell)| object.learn(numbers, &offset, cell));
            new.segments.into_iter().for_each(|segment| object.extend_segment(numbers, segment));
        });
    }

    /// What a segment may say of a cell. `None` if that is nothing.
    fn unsigned_values(
        &self,
        numbers: &Numbers,
        Cell { region, ty, size, value: Value { bits, object }, .. }: &Cell,
    ) -> Option<Ranges> {
        let all = (0, (1 << (8 * size)) - 1);
        if *ty == Ty::Pointer || self.regions.all[*region].content == Content::Pointers {
            return (numbers.value(object.as_ref()?)? == NULL).then(|| (0, 0).into());
        }
        Some(numbers.values(bits).wrapped(all)).filter(|values| !values.is_empty() && *values != all.into())
    }
}
