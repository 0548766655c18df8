//! Memory as one map of cells for each region.
//!
//! No object's identity is used twice, so the maps hold every object's first contents from the start.

use itertools::Itertools;

use super::Encoding;
use super::evaluate::Value;
use super::executor::Executor;
use super::guards::Flow;
use super::layout::{ObjectKind, SERIAL_BITS, Slot, object, site_of};
use super::state::State;
use crate::kernel::facts::{ClassId, Content, RegionId};
use crate::kernel::logic::{FIRST_FREE_RIGID, OBJECT_BITS, Symbol, Term};
use crate::kernel::program::{EdgeId, Expr, SiteId, Storage, Ty, VarId};

/// An index into the maps of sizes, in which the objects of one site are neighbours.
pub(super) fn registry_index(object: Term) -> Term {
    object.extract(SERIAL_BITS, 32).zero_extend(OBJECT_BITS).concat(object.extract(0, SERIAL_BITS))
}

impl Encoding<'_> {
    /// What the cells of a region hold before anything is written.
    pub fn first_contents(&self, region: RegionId) -> Term {
        Term::map_symbol(Symbol::Rigid(FIRST_FREE_RIGID + region.raw()), self.cell_width(region))
    }

    pub fn initial_state(&self) -> State {
        let (mut state, regions) = (State::default(), &self.facts.regions);
        let word = |value: u64| Term::constant(value.into(), self.program.machine.pointer_bits());
        let mut set = |slot, term| state.set(self.layout.number(slot), term);
        let sites_by_class = self.program.sites.indices().into_group_map_by(|&site| regions.class_of_site(site));
        for (index, class) in self.layout.classes.iter().enumerate() {
            let mut statics = Vec::new();
            for &site in &sites_by_class[class] {
                match &self.program.sites[site].storage {
                    Storage::Static { size, bytes, .. } => {
                        statics.push((object(self.program, site, Term::zero(SERIAL_BITS)), *size, bytes))
                    }
                    _ => set(Slot::Count(site), Term::zero(SERIAL_BITS)),
                }
            }
            let sizes = statics
                .iter()
                .fold(Term::uniform(word(0)), |map, &(object, size, _)| map.store(registry_index(object), word(size)));
            set(Slot::Sizes(index), sizes);
            set(Slot::Blocks(index), Term::uniform(Term::boolean(false)));
            for &id in regions.in_class(*class) {
                let (region, zeros) = (&regions.all[id], Term::uniform(Term::zero(self.cell_width(id))));
                let mut cells = zeros;
                if statics.len() < sites_by_class[class].len() {
                    let clear = |map: Term, &(object, size, _): &(Term, u64, _)| {
                        map.overlay(zeros, object.concat(word(0)), word(size))
                    };
                    cells = statics.iter().fold(self.first_contents(id), clear);
                }
                for &(object, _, bytes) in &statics {
                    for offset in (0..bytes.len()).filter(|&offset| region.place_in_cell(offset as i128) == Some(0)) {
                        let cell = bytes[offset..]
                            .iter()
                            .take(region.cell_size() as usize)
                            .rfold(0, |high, &byte| high << 8 | u128::from(byte));
                        if cell != 0 {
                            cells = cells.store(object.concat(word(offset as u64)), zeros.with_value(cell));
                        }
                    }
                }
                set(Slot::Cells(id), cells);
                if region.has_shadow {
                    set(Slot::Shadow(id), zeros);
                }
                set(Slot::CellObjects(id), Term::uniform(Term::zero(OBJECT_BITS)));
            }
        }
        state
    }

    pub(super) fn maps_of_region(&self, id: RegionId) -> impl Iterator<Item = Slot> + use<> {
        let region = &self.facts.regions.all[id];
        let objects = (region.content == Content::Pointers).then_some(Slot::CellObjects(id));
        [Slot::Cells(id)].into_iter().chain(objects).chain(region.has_shadow.then_some(Slot::Shadow(id)))
    }

    pub(super) fn map_symbol(&self, slot: Slot) -> Term {
        let width = match slot {
            Slot::Cells(region) | Slot::Shadow(region) => self.cell_width(region),
            Slot::CellObjects(_) => OBJECT_BITS,
            Slot::Sizes(_) => self.program.machine.pointer_bits(),
            _ => 1,
        };
        Term::map_symbol(Symbol::State(self.layout.number(slot)), width)
    }

    fn registry(&self, class: Option<ClassId>) -> Option<usize> {
        self.layout.classes.get_index_of(&class?)
    }

    pub(super) fn registry_of_site(&self, site: SiteId) -> usize {
        self.registry(Some(self.facts.regions.class_of_site(site))).expect("a site's class has a site")
    }

    fn cell_width(&self, region: RegionId) -> u8 {
        8 * self.facts.regions.all[region].cell_size() as u8
    }
}

impl Executor<'_> {
    pub(super) fn load(&mut self, state: &State, address: &Expr, ty: Ty) -> Value {
        let (pointer, width) = (self.evaluate(state, address), self.width(ty));
        let Some((region, is_inside)) = self.access(state, address, pointer, ty) else {
            let bits = self.if_defined(Term::boolean(false), Term::zero(width));
            return bits.into();
        };
        let (cells, content) = (self.map(state, Slot::Cells(region)), self.encoding.facts.regions.all[region].content);
        let bits = self.read_table(region, pointer, width, &|| self.read_cells(cells, region, pointer, ty));
        let bits = self.if_defined(is_inside, bits);
        match content {
            _ if ty != Ty::Pointer => bits.into(),
            Content::Pointers => {
                let object = self.map(state, Slot::CellObjects(region)).select(pointer.index());
                Value { bits, object: Some(self.if_defined(is_inside, object)) }
            }
            Content::Numbers | Content::Mixed => self.pointer_at(bits),
        }
    }

    pub(super) fn store(&mut self, state: &mut State, address: &Expr, source: &Expr) {
        let (pointer, value) = (self.evaluate(state, address), self.evaluate(state, source));
        let Some((region, is_inside)) = self.access(state, address, pointer, source.ty) else {
            self.require(Term::boolean(false));
            return;
        };
        self.require(is_inside & !ObjectKind::ReadOnly.is_of(pointer.object()));
        let bits = if self.encoding.facts.regions.all[region].content == Content::Pointers {
            self.update(state, Slot::CellObjects(region), |map| map.store(pointer.index(), value.object()));
            value.bits
        } else {
            self.stored_address(value).zero_extend(self.width(source.ty).next_multiple_of(8))
        };
        self.write_cells(state, Slot::Cells(region), region, pointer, bits);
        if self.encoding.facts.regions.all[region].has_shadow {
            self.write_cells(state, Slot::Shadow(region), region, pointer, bits.with_value(0));
        }
    }

    pub(super) fn shadow(&self, state: &State, address: &Expr, pointer: Value, ty: Ty) -> Term {
        let none = Term::zero(self.width(ty));
        let Some((region, is_inside)) = self.access(state, address, pointer, ty) else { return none };
        is_inside.ite(self.read_cells(self.map(state, Slot::Shadow(region)), region, pointer, ty), none)
    }

    pub(super) fn set_shadow(&mut self, state: &mut State, address: &Expr, source: &Expr, size: &Expr) {
        let [pointer, bits, size] = [address, source, size].map(|operand| self.evaluate(state, operand));
        let regions = &self.encoding.facts.regions;
        let has_shadow = |region: &RegionId| regions.all[*region].has_shadow;
        if size.bits.value() == Some(source.ty.bytes(self.program.machine).into())
            && let Some(region) = regions.accessed_by(address, source.ty.bytes(self.program.machine)).filter(has_shadow)
        {
            return self.write_cells(state, Slot::Shadow(region), region, pointer, bits.bits);
        }
        let in_class = regions.class_of(address).map_or(&[][..], |class| regions.in_class(class));
        for region in in_class.iter().copied().filter(has_shadow).filter(|_| bits.bits.width() == 8) {
            let filling = self.repeated(bits.bits, region);
            self.update(state, Slot::Shadow(region), |map| map.overlay(filling, pointer.index(), size.bits));
        }
    }

    fn read_cells(&self, cells: Term, region: RegionId, pointer: Value, ty: Ty) -> Term {
        let parts = self.cell_indices(region, pointer, ty.bytes(self.program.machine)).map(|index| cells.select(index));
        parts.reduce(|low, high| high.concat(low)).expect("an access has a cell").extract(0, self.width(ty))
    }

    fn write_cells(&self, state: &mut State, slot: Slot, region: RegionId, pointer: Value, bits: Term) {
        let width = self.encoding.cell_width(region);
        for (number, index) in self.cell_indices(region, pointer, (bits.width() / 8).into()).enumerate() {
            self.update(state, slot, |map| map.store(index, bits.extract(number as u8 * width, width)));
        }
    }

    /// A map whose every cell consists of the byte.
    fn repeated(&self, byte: Term, region: RegionId) -> Term {
        Term::uniform((1..self.encoding.cell_width(region) / 8).fold(byte, |cell, _| cell.concat(byte)))
    }

    pub(super) fn copy(&mut self, state: &mut State, destination: &Expr, source: &Expr, size: &Expr) {
        let (to, from, size) =
            (self.evaluate(state, destination), self.evaluate(state, source), self.evaluate(state, size).bits);
        let is_readable =
            size.is_zero() | self.is_inside(state, self.encoding.facts.regions.class_of(source), from, size);
        for slot in self.written_maps(state, destination, to, size) {
            let moved = self.if_defined(is_readable, self.map(state, slot).shift(from.index(), to.index()));
            self.update(state, slot, |map| map.overlay(moved, to.index(), size));
        }
        self.require(is_readable);
    }

    pub(super) fn fill(&mut self, flow: &mut Flow, edge: EdgeId, destination: &Expr, byte: Option<&Expr>, size: &Expr) {
        let (to, size) = (self.evaluate(&flow.state, destination), self.evaluate(&flow.state, size).bits);
        let byte = byte.map(|byte| self.evaluate(&flow.state, byte).bits);
        for slot in self.written_maps(&flow.state, destination, to, size) {
            let filling = match (slot, byte) {
                (Slot::Cells(region), Some(byte)) => self.repeated(byte, region),
                (Slot::Shadow(region), _) => self.repeated(Term::zero(8), region),
                (Slot::Cells(region), None) => {
                    let cells = Term::map_symbol(self.fresh(), self.encoding.cell_width(region));
                    self.choose(flow.guard, edge, Some(region), cells)
                }
                _ => Term::uniform(Term::zero(OBJECT_BITS)),
            };
            self.update(&mut flow.state, slot, |map| map.overlay(filling, to.index(), size));
        }
    }

    pub(super) fn allocate(&mut self, state: &mut State, site: SiteId, size: Term, is_zeroed: bool) -> Value {
        let serial = self.scalar(state, Slot::Count(site), SERIAL_BITS);
        state.set(self.encoding.layout.number(Slot::Count(site)), serial + serial.with_value(1));
        let (object, class) = (object(self.program, site, serial), self.encoding.facts.regions.class_of_site(site));
        let (start, registry) =
            (Value { bits: size.with_value(0), object: Some(object) }, self.encoding.registry_of_site(site));
        self.update(state, Slot::Sizes(registry), |sizes| sizes.store(registry_index(object), size));
        if self.program.sites[site].storage == Storage::Heap {
            self.update(state, Slot::Blocks(registry), |blocks| {
                blocks.store(registry_index(object), Term::boolean(true))
            });
        }
        // A new object's shadow is 0 already. Saying so here spares an invariant about the objects that are yet to be made.
        for slot in self.maps_of(class).into_iter().filter(|slot| is_zeroed || matches!(slot, Slot::Shadow(_))) {
            self.update(state, slot, |map| map.overlay(Term::uniform(map.with_value(0)), start.index(), size));
        }
        start
    }

    pub(super) fn release(&mut self, state: &mut State, pointer: VarId) {
        let object = self.read(state, pointer, self.activation_of(pointer)).object();
        if let Some(registry) = self.encoding.registry(Some(self.encoding.facts.regions.class_of_variable(pointer))) {
            self.erase(state, Slot::Sizes(registry), object, ObjectKind::Local.is_of(object));
        }
    }

    pub(super) fn free(&mut self, state: &mut State, pointer: &Expr) {
        let (value, class) = (self.evaluate(state, pointer), self.encoding.facts.regions.class_of(pointer));
        self.require(value.index().is_zero() | self.is_heap_block(state, class, value));
        if let Some(registry) = self.encoding.registry(class) {
            let is_start = ObjectKind::Heap.is_of(value.object()) & value.bits.is_zero();
            self.erase(state, Slot::Sizes(registry), value.object(), is_start);
            self.erase(state, Slot::Blocks(registry), value.object(), is_start);
        }
    }

    /// Ends the objects that the site has made since its count was `mark`.
    pub(super) fn release_since(&self, state: &mut State, site: SiteId, mark: Term) {
        let (first, count) =
            (object(self.program, site, mark), self.scalar(state, Slot::Count(site), SERIAL_BITS) - mark);
        let slot = Slot::Sizes(self.encoding.registry_of_site(site));
        self.update(state, slot, |sizes| {
            sizes.overlay(Term::uniform(sizes.with_value(0)), registry_index(first), count)
        });
    }

    pub(super) fn size_of(&self, state: &State, class: Option<ClassId>, object: Term) -> Term {
        let word = |value: u64| Term::constant(value.into(), self.width(Ty::Pointer));
        match site_of(object).and_then(|site| self.program.sites.get(site)).map(|site| &site.storage) {
            Some(Storage::Static { size, .. }) => word(*size),
            _ if object.is_false() => word(0),
            _ => self
                .encoding
                .registry(class)
                .map_or(word(0), |registry| self.map(state, Slot::Sizes(registry)).select(registry_index(object))),
        }
    }

    pub(super) fn is_heap_block(&self, state: &State, class: Option<ClassId>, pointer: Value) -> Term {
        let Some(registry) = self.encoding.registry(class) else { return Term::boolean(false) };
        let lives = self.map(state, Slot::Blocks(registry)).select(registry_index(pointer.object()));
        ObjectKind::Heap.is_of(pointer.object()) & pointer.bits.is_zero() & lives
    }

    fn access(&self, state: &State, address: &Expr, pointer: Value, ty: Ty) -> Option<(RegionId, Term)> {
        let (regions, size) = (&self.encoding.facts.regions, ty.bytes(self.program.machine));
        let region = regions.accessed_by(address, size)?;
        let is_inside =
            self.is_inside(state, Some(regions.all[region].class), pointer, pointer.bits.with_value(size.into()));
        (!is_inside.is_false()).then_some((region, is_inside))
    }

    fn is_inside(&self, state: &State, class: Option<ClassId>, pointer: Value, size: Term) -> Term {
        let room = self.size_of(state, class, pointer.object());
        size.at_most(room, false) & pointer.bits.at_most(room - size, false)
    }

    fn cell_indices(&self, region: RegionId, pointer: Value, size: u64) -> impl Iterator<Item = Term> + use<> {
        let offsets = (0..size).step_by(self.encoding.facts.regions.all[region].cell_size() as usize);
        offsets.map(move |offset| pointer.object().concat(pointer.bits + pointer.bits.with_value(offset.into())))
    }

    fn written_maps(&mut self, state: &State, destination: &Expr, to: Value, size: Term) -> Vec<Slot> {
        let class = self.encoding.facts.regions.class_of(destination);
        self.require(
            size.is_zero() | (self.is_inside(state, class, to, size) & !ObjectKind::ReadOnly.is_of(to.object())),
        );
        class.map_or_else(Vec::new, |class| self.maps_of(class))
    }

    fn maps_of(&self, class: ClassId) -> Vec<Slot> {
        let regions = self.encoding.facts.regions.in_class(class).iter();
        regions.flat_map(|&region| self.encoding.maps_of_region(region)).collect()
    }

    fn erase(&self, state: &mut State, slot: Slot, object: Term, condition: Term) {
        self.update(state, slot, |map| condition.ite(map.store(registry_index(object), map.with_value(0)), map));
    }

    fn map(&self, state: &State, slot: Slot) -> Term {
        state.get(self.encoding.layout.number(slot)).unwrap_or_else(|| self.encoding.map_symbol(slot))
    }

    fn update(&self, state: &mut State, slot: Slot, change: impl FnOnce(Term) -> Term) {
        state.set(self.encoding.layout.number(slot), change(self.map(state, slot)));
    }
}
