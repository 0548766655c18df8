//! Reading memory.

use std::rc::Rc;

use itertools::Itertools;

use super::Analysis;
use super::object::{Cell, Object, Plane, Segment};
use super::state::{ANYWHERE, Code, NULL, State, Value, site_of};
use crate::kernel::facts::{Content, RegionId};
use crate::kernel::program::build::unsigned;
use crate::kernel::program::{Expr, SiteId, Storage, Ty};
use crate::search::numbers::{Linear, Numbers, Ranges};
use crate::tuning::{FEW_VALUES, MOST_CELLS, MOST_INITIAL_CELLS};

/// An access that lies within one known object.
struct Access {
    code: Code,
    object: Rc<Object>,
    region: RegionId,
    offset: Linear,
}

impl Analysis<'_> {
    /// `None` if it has been forgotten.
    pub(super) fn object(&self, state: &State, code: Code) -> Option<Rc<Object>> {
        self.consulted.borrow_mut().sites.insert(site_of(code));
        state.objects.get(&code).cloned().or_else(|| {
            let mut object = self.initial_object(site_of(code))?;
            if !state.overwritten.is_empty() {
                Rc::make_mut(&mut object).forget_region(|region| state.overwritten.contains(&region));
            }
            Some(object)
        })
    }

    /// A cell of this type with no value yet. `None` if nothing is known of such cells.
    pub(super) fn empty_cell(&self, region: RegionId, ty: Ty) -> Option<Cell> {
        let (size, bounds) = (ty.bytes(self.program.machine).into(), self.bounds(ty)?);
        let is_tracked = self.precision.slice.has_memory && self.packs.loaded[region.index()];
        (is_tracked && ty.bits(self.program.machine).is_multiple_of(8)).then(|| Cell {
            region,
            ty,
            size,
            bounds,
            value: Linear::default().into(),
        })
    }

    /// One of the region's own cells, with this value.
    pub(super) fn constant_cell(&self, id: RegionId, bits: i128) -> Option<Cell> {
        let region = &self.regions.all[id];
        match region.content {
            Content::Pointers => {
                Some(Cell { value: Value::pointer(NULL, 0), ..self.empty_cell(id, Ty::Pointer).filter(|_| bits == 0)? })
            }
            _ => Some(Cell {
                value: Linear::from(bits).into(),
                ..self.empty_cell(id, unsigned(8 * region.cell_size().min(16) as u8))?
            }),
        }
    }

    pub(super) fn load(&self, state: &mut State, address: &Expr, ty: Ty) -> Option<Value> {
        let access = self.access(state, address, ty, Plane::cells)?;
        let (Access { code, object, region, offset }, numbers) = (&access, &mut state.numbers);
        let wanted = self.empty_cell(*region, ty)?;
        let known = self.peek(numbers, *code, object, &wanted, offset);
        let value = known.clone().or_else(|| self.look_up(numbers, &access, &wanted));
        let value = value.unwrap_or_else(|| self.any(state, ty));
        if ty != Ty::Pointer && value.bits.value().is_none() {
            let distances = self.terminators(&state.numbers, &access, &wanted).into_iter().map(|at| offset - &at);
            for distance in distances.filter(|distance| distance.value().is_none()) {
                state.numbers.exclude(&value.bits, 0, distance);
            }
        }
        // A moving cell would make each join go through all the others.
        if known.is_none() && object.cells.len() <= MOST_CELLS {
            let cell = Cell { value: value.clone(), ..wanted };
            let (code, offset) = (*code, offset.clone());
            drop(access);
            self.change(state, code, |object, numbers| object.learn(numbers, &offset, cell));
        }
        Some(value)
    }

    pub(super) fn is_initialised(&self, state: &mut State, address: &Expr, ty: Ty) -> bool {
        self.access(state, address, ty, Plane::shadow).is_some_and(|Access { object, region, offset, .. }| {
            let last = &offset
                + (i128::from(ty.bytes(self.program.machine)) - i128::from(self.regions.all[region].cell_size()));
            object.segment_over(&state.numbers, Plane::shadow(region), &offset, &last).is_some()
        })
    }

    /// The value of a cell like `wanted`, if that takes no new unknown.
    pub(super) fn peek(
        &self,
        numbers: &Numbers,
        code: Code,
        object: &Object,
        wanted: &Cell,
        offset: &Linear,
    ) -> Option<Value> {
        let is_pointer = wanted.ty == Ty::Pointer;
        let alike = object
            .cell_at(numbers, offset)
            .filter(|cell| cell.size == wanted.size && (cell.ty == Ty::Pointer) == is_pointer);
        if let Some(cell) = alike {
            return Some(cell.value.clone());
        }
        let step = i128::from(self.regions.all[wanted.region].cell_size());
        let segment =
            object.segment_over(numbers, Plane::cells(wanted.region), offset, &(offset + (wanted.size - step)));
        let bits = match segment.and_then(|segment| segment.values.constant()) {
            Some(cell) => (0..wanted.size / step).fold(0, |high, _| high << (8 * step) | cell),
            None => {
                let offset = offset.value()?;
                let byte = |at| self.constant_byte(numbers, code, object, wanted.region, at);
                (offset..offset + wanted.size).try_rfold(0, |high, at| Some(high << 8 | byte(at)?))?
            }
        };
        let bits = (bits - wanted.bounds.0).rem_euclid(wanted.bounds.1 - wanted.bounds.0 + 1) + wanted.bounds.0;
        Some(if is_pointer {
            Value::pointer(if bits == 0 { NULL } else { ANYWHERE }, bits)
        } else {
            Linear::from(bits).into()
        })
    }

    fn access(&self, state: &mut State, address: &Expr, ty: Ty, plane: fn(RegionId) -> Plane) -> Option<Access> {
        let size = self.precision.slice.has_memory.then(|| ty.bytes(self.program.machine))?;
        let pointer = self.evaluate(state, address);
        let (code, region) = (state.only_object(&pointer)?, self.regions.accessed_by(address, size)?);
        let (object, offset) = (self.object(state, code)?, self.offset(state, &pointer));
        if self.table(site_of(code), region).is_none() || plane(region).is_shadow {
            self.consulted.borrow_mut().planes.insert((site_of(code), plane(region)));
        }
        if size == Ty::Pointer.bytes(self.program.machine) {
            self.consulted.borrow_mut().pointers.insert((site_of(code), offset.value()));
        }
        let is_inside = state.numbers.is_at_most(&0.into(), &offset)
            && state.numbers.is_at_most(&(&offset + i128::from(size)), &object.size);
        is_inside.then_some(Access { code, object, region, offset })
    }

    /// The first contents of a static, if its cells in the region keep them, other than those that the start function sets.
    pub(super) fn table(&self, site: SiteId, region: RegionId) -> Option<&[u8]> {
        match &self.program.sites[site].storage {
            Storage::Static { bytes, read_only, .. } if *read_only || self.is_fixed[region.index()] => Some(bytes),
            _ => None,
        }
    }

    fn constant_byte(
        &self,
        numbers: &Numbers,
        code: Code,
        object: &Object,
        region: RegionId,
        at: i128,
    ) -> Option<i128> {
        if let Some((offset, cell)) = object.cells_over(at, at + 1).next() {
            let is_number = cell.value.object.as_ref().is_none_or(|object| numbers.value(object) == Some(NULL));
            return Some(numbers.value(&cell.value.bits).filter(|_| is_number)? >> (8 * (at - offset)) & 255);
        } else if let Some(bytes) = self.table(site_of(code), region) {
            return Some(bytes.get(usize::try_from(at).ok()?).map_or(0, |&byte| byte.into()));
        }
        let place = i128::from(self.regions.all[region].place_in_cell(at)?);
        let start = Linear::from(at - place);
        Some(
            object.segment_over(numbers, Plane::cells(region), &start, &start)?.values.constant()? >> (8 * place) & 255,
        )
    }

    /// The value of a load that may be of several cells.
    fn look_up(
        &self,
        numbers: &mut Numbers,
        Access { code, object, region, offset }: &Access,
        wanted: &Cell,
    ) -> Option<Value> {
        let offset =
            &if self.table(site_of(*code), *region).is_some() { numbers.isolate(offset) } else { offset.clone() };
        if object.cells.len() > 1 || self.table(site_of(*code), *region).is_some() {
            let before = numbers.clone();
            let at = |offset: i128| self.peek(&before, *code, object, wanted, &offset.into());
            let object =
                (wanted.ty == Ty::Pointer).then(|| numbers.tabulate([offset], |[offset]| at(offset)?.object?.value()));
            if let Some(bits) =
                numbers.tabulate([offset], |[offset]| at(offset)?.bits.value()).filter(|_| object != Some(None))
            {
                return Some(Value { bits, object: object.flatten() });
            }
            let offsets =
                Some(numbers.values(offset)).filter(|offsets| offsets.count() <= FEW_VALUES * offset.stride().max(1));
            let aligned = offsets
                .iter()
                .flat_map(Ranges::values)
                .filter(|at| (at - offset.constant) % offset.stride().max(1) == 0);
            let mut values = aligned.map(at);
            let either = |a: Option<Value>, b: Option<Value>| {
                Cell { value: a?, ..wanted.clone() }.either(&Cell { value: b?, ..wanted.clone() }, numbers)
            };
            if let Some(value) = values.next().and_then(|first| values.fold(first, either)) {
                return Some(value);
            }
        }
        let is_one_cell = wanted.size == self.regions.all[*region].cell_size().into() && wanted.ty != Ty::Pointer;
        let segment = object.segment_over(numbers, Plane::cells(*region), offset, offset).filter(|_| is_one_cell)?;
        Some(numbers.fresh(segment.values.wrapped(wanted.bounds)).into())
    }

    /// Offsets at which a load like this one gives 0.
    fn terminators(
        &self,
        numbers: &Numbers,
        Access { code, object, region, .. }: &Access,
        wanted: &Cell,
    ) -> Vec<Linear> {
        let is_zero = |cell: &Cell| {
            cell.region == *region && cell.size == wanted.size && numbers.value(&cell.value.bits) == Some(0)
        };
        let moving = object.moving.iter().filter(|pair| is_zero(&pair.1)).map(|pair| pair.0.clone());
        let fixed = object
            .cells
            .iter()
            .rev()
            .take(FEW_VALUES as usize)
            .filter(|pair| is_zero(pair.1))
            .map(|pair| Linear::from(*pair.0));
        let cleared = object.segments.iter().filter(|segment| segment.plane == Plane::cells(*region));
        let last = cleared.map(|segment| &segment.end + -wanted.size).chain([&object.size + -wanted.size]);
        let last = last.filter(|offset| {
            self.peek(numbers, *code, object, wanted, offset).is_some_and(|value| value.bits.value() == Some(0))
        });
        moving.chain(fixed.take(2)).chain(last).unique().collect()
    }

    /// `None` unless the site is a static.
    fn initial_object(&self, site: SiteId) -> Option<Rc<Object>> {
        let Storage::Static { size, bytes, .. } = &self.program.sites[site].storage else { return None };
        let make = || {
            let size = Linear::from(i128::from(*size));
            let mut object =
                Object { is_static: true, serial: Some(0), size: size.clone(), is_plain: true, ..Object::default() };
            let used = bytes.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1);
            for &id in self.regions_of(site) {
                let region = &self.regions.all[id];
                self.fill_segment(&mut object, Plane::shadow(id), [&0.into(), &size], 0);
                if self.is_fixed[id.index()] || region.cell_size() > 8 {
                    continue;
                }
                let starts = (0..used).filter(|&offset| region.place_in_cell(offset as i128) == Some(0));
                let value = |offset: usize| {
                    bytes[offset..]
                        .iter()
                        .take(region.cell_size() as usize)
                        .rfold(0, |high, &byte| high << 8 | i128::from(byte))
                };
                let cells = starts.map(|offset| (offset as i128, value(offset))).collect_vec();
                if cells.len() <= MOST_INITIAL_CELLS {
                    object.cells.extend(
                        cells.iter().filter_map(|&(offset, bits)| Some((offset, self.constant_cell(id, bits)?))),
                    );
                } else if region.content != Content::Pointers {
                    let values = Ranges::of(cells.iter().map(|cell| cell.1));
                    object.add_segment(Segment {
                        plane: Plane::cells(id),
                        start: 0.into(),
                        end: (used as i128).into(),
                        values,
                    });
                }
                self.fill_segment(&mut object, Plane::cells(id), [&(used as i128).into(), &size], 0);
            }
            Rc::new(object)
        };
        Some(self.initial_objects.borrow_mut().entry(site).or_insert_with(make).clone())
    }

    /// Those that the site's objects lie in, if memory is tracked.
    pub(super) fn regions_of(&self, site: SiteId) -> &[RegionId] {
        if self.precision.slice.has_memory { self.regions.in_class(self.regions.class_of_site(site)) } else { &[] }
    }
}
