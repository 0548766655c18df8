//! Objects and their bytes. A page of an object comes to be when it is first touched.

mod describe;

use std::ops::Range;

use index_vec::{IndexVec, define_index_type, index_vec};
use itertools::Itertools;
use rangemap::RangeMap;
use rustc_hash::FxHashMap;

use super::{ObjectId, Pointer, Request};
use crate::kernel::program::{EdgeId, Program, SiteId, Storage};

pub(super) const PAGE_BYTES: u64 = 1024;
/// No two pointers start within this many bytes of each other.
const POINTER_GRAIN: usize = 4;

define_index_type! {
    /// Where a live object is kept. It is reused once the object has died.
    pub(super) struct Slot = u32;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Cell {
    Byte(u8),
    /// An input that nothing has read. The object's origins say which.
    Input,
    /// A pointer to an object begins here. It is always whole: `PointerRest` cells follow for the rest of its width.
    PointerStart(u8),
    PointerRest(u8),
}

#[derive(Clone)]
pub(super) struct Memory<'p> {
    program: &'p Program,
    /// For each site, by serial: the object's slot, or [`Memory::DEAD`].
    directory: IndexVec<SiteId, Vec<Slot>>,
    /// In the same way, when each object lives. The clock counts allocations and releases.
    lives: IndexVec<SiteId, Vec<Life>>,
    clock: u32,
    objects: IndexVec<Slot, Object<'p>>,
    free_slots: Vec<Slot>,
    /// The answers for inputs that may have been copied unread, so that all their copies come out the same.
    copied_inputs: FxHashMap<Request, u8>,
    footprint: usize,
}

#[derive(Clone, Copy)]
pub(super) struct Life {
    pub size: u64,
    birth: u32,
    death: u32,
}

#[derive(Clone)]
pub(super) struct Object<'p> {
    pub id: ObjectId,
    pub size: u64,
    pub is_read_only: bool,
    pub may_hold_pointers: bool,
    /// For each byte with uninitialised bits, which those are.
    pub shadow: RangeMap<u64, u8>,
    /// What an untouched page holds: the cell of a run that it lies in, or else these bytes and then `background`.
    runs: RangeMap<u64, Cell>,
    initial_bytes: &'p [u8],
    background: Cell,
    first_page: Page,
    later_pages: FxHashMap<u64, Page>,
    /// Where its unread inputs come from, other than those that it began with.
    origins: RangeMap<u64, Origin>,
    /// Whether unread inputs have been copied from it or to it.
    shares_inputs: bool,
    footprint: usize,
}

/// The input at an offset is the one that `object` had at that offset plus `shift`, from the start or from a fill.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Origin {
    object: ObjectId,
    fill: Option<(EdgeId, u64)>,
    shift: u64,
}

/// Empty until it is touched.
#[derive(Clone, Default)]
struct Page {
    cells: Vec<Cell>,
    /// For each grain in which a pointer starts, the upper half of the packed pointer. Its cells hold the lower half.
    targets: Vec<u64>,
}

impl<'p> Memory<'p> {
    const DEAD: Slot = Slot::from_raw_unchecked(u32::MAX);

    pub fn new(program: &'p Program) -> Self {
        Self {
            program,
            directory: index_vec![Vec::new(); program.sites.len()],
            lives: index_vec![Vec::new(); program.sites.len()],
            clock: 0,
            objects: IndexVec::new(),
            free_slots: Vec::new(),
            copied_inputs: FxHashMap::default(),
            footprint: 0,
        }
    }

    pub fn reset(&mut self) {
        self.directory.iter_mut().for_each(Vec::clear);
        self.lives.iter_mut().for_each(Vec::clear);
        self.clock = 0;
        self.objects.clear();
        self.free_slots.clear();
        self.copied_inputs.clear();
        self.footprint = 0;
    }

    pub fn footprint(&self) -> usize {
        self.footprint + size_of_val(&*self.objects.raw) + self.copied_inputs.len() * size_of::<(Request, u64)>()
    }

    pub fn allocate(&mut self, site: SiteId, size: u64, background: Cell) -> ObjectId {
        let id = ObjectId { site, serial: self.directory[site].len() as u32 };
        let object = Object {
            id,
            size,
            is_read_only: matches!(self.program.sites[site].storage, Storage::Static { read_only: true, .. }),
            may_hold_pointers: false,
            shadow: RangeMap::new(),
            initial_bytes: self.initial_bytes(site),
            background,
            first_page: Page::default(),
            later_pages: FxHashMap::default(),
            runs: RangeMap::new(),
            origins: RangeMap::new(),
            shares_inputs: false,
            footprint: 0,
        };
        let slot = match self.free_slots.pop() {
            Some(slot) => {
                self.objects[slot] = object;
                slot
            }
            None => self.objects.push(object),
        };
        self.directory[site].push(slot);
        let birth = self.tick();
        self.lives[site].push(Life { size, birth, death: u32::MAX });
        self.footprint += size_of::<(Slot, Life)>();
        id
    }

    /// Does nothing to a dead object.
    pub fn release(&mut self, id: ObjectId) {
        if let Some(slot) = self.slot(id) {
            self.clear(slot, Cell::Input);
            self.directory[id.site][id.serial as usize] = Self::DEAD;
            self.lives[id.site][id.serial as usize].death = self.tick();
            self.free_slots.push(slot);
        }
    }

    fn tick(&mut self) -> u32 {
        self.clock = self.clock.saturating_add(1);
        self.clock
    }

    /// The size that the object has, or had.
    pub fn size_in_life(&self, id: ObjectId) -> u64 {
        self.lives[id.site].get(id.serial as usize).map_or_else(|| self.peek_size(id).unwrap_or(0), |life| life.size)
    }

    /// Whether the objects can lie at one address: both on the heap or both on the stack, one after the other.
    pub fn may_share_address(&self, first: ObjectId, second: ObjectId) -> bool {
        let life = |id: ObjectId| match self.program.sites[id.site].storage {
            Storage::Static { .. } => None,
            ref storage => Some((*storage == Storage::Heap, self.lives[id.site][id.serial as usize])),
        };
        life(first).zip(life(second)).is_some_and(|((is_heap, first), (is_heap_too, second))| {
            is_heap == is_heap_too && (first.death < second.birth || second.death < first.birth)
        })
    }

    /// Gives each byte of the range this shadow.
    #[inline]
    pub fn set_shadow(&mut self, slot: Slot, range: Range<u64>, bits: u8) {
        let shadow = &mut self.objects[slot].shadow;
        if bits != 0 && !range.is_empty() {
            shadow.insert(range, bits);
        } else if !shadow.is_empty() && !range.is_empty() {
            shadow.remove(range);
        }
    }

    /// 0 unless the bytes lie within a live object.
    pub fn peek_shadow(&self, Pointer { object, offset }: Pointer, size: u64) -> u128 {
        let object = object.and_then(|id| self.objects.get(*self.directory[id.site].get(id.serial as usize)?));
        let Some(object) = object.filter(|object| object.size.checked_sub(size).is_some_and(|last| offset <= last))
        else {
            return 0;
        };
        (offset..offset + size)
            .rfold(0, |bits, at| bits << 8 | u128::from(object.shadow.get(&at).copied().unwrap_or(0)))
    }

    /// `None` if the object is dead.
    #[inline]
    pub fn slot(&mut self, id: ObjectId) -> Option<Slot> {
        match self.directory[id.site].get(id.serial as usize) {
            Some(&slot) => (slot != Self::DEAD).then_some(slot),
            None => self.first_use_of_static(id.site),
        }
    }

    #[cold]
    fn first_use_of_static(&mut self, site: SiteId) -> Option<Slot> {
        let Storage::Static { size, .. } = self.program.sites[site].storage else { return None };
        let id = self.allocate(site, size, Cell::Byte(0));
        self.slot(id)
    }

    #[inline]
    pub fn object(&self, slot: Slot) -> &Object<'p> {
        &self.objects[slot]
    }

    /// Sets every cell of the object without touching one.
    pub fn clear(&mut self, slot: Slot, background: Cell) {
        let object = &mut self.objects[slot];
        self.footprint -= std::mem::take(&mut object.footprint);
        object.first_page = Page::default();
        object.later_pages = FxHashMap::default();
        object.runs.clear();
        object.initial_bytes = &[];
        object.may_hold_pointers = false;
        object.background = background;
    }

    /// The cells from `offset` to the end of its page; at least one.
    #[inline]
    pub fn cells(&mut self, slot: Slot, offset: u64) -> &mut [Cell] {
        &mut self.page(slot, offset).cells[(offset % PAGE_BYTES) as usize..]
    }

    /// The size of a live object. Like the other peeks, it changes nothing.
    pub fn peek_size(&self, id: ObjectId) -> Option<u64> {
        match (self.directory[id.site].get(id.serial as usize), &self.program.sites[id.site].storage) {
            (None, Storage::Static { size, .. }) => Some(*size),
            (slot, _) => Some(self.objects.get(*slot?)?.size),
        }
    }

    /// A static is among them once the run has used it.
    pub fn live_objects(&self) -> impl Iterator<Item = ObjectId> {
        self.objects.iter().map(|object| object.id).filter(|&id| self.peek_size(id).is_some())
    }

    /// The objects that the pointers in a live object lead to.
    pub fn pointees(&self, id: ObjectId) -> impl Iterator<Item = ObjectId> {
        self.touched_pages(id).filter(|page| !page.targets.is_empty()).flat_map(|page| {
            let starts = page.cells.iter().positions(|cell| matches!(cell, Cell::PointerStart(_)));
            starts.filter_map(|index| Pointer::unpack(u128::from(page.targets[index / POINTER_GRAIN]) << 64).object)
        })
    }

    /// The aligned integers, as wide as a pointer, that a live object holds.
    pub fn words(&self, id: ObjectId) -> impl Iterator<Item = u64> {
        let width = usize::from(self.program.machine.pointer_bits() / 8);
        self.touched_pages(id).flat_map(move |page| page.cells.chunks_exact(width)).filter_map(|word| {
            word.iter().try_rfold(0, |bits, cell| {
                if let Cell::Byte(byte) = *cell { Some(bits << 8 | u64::from(byte)) } else { None }
            })
        })
    }

    fn touched_pages(&self, id: ObjectId) -> impl Iterator<Item = &Page> {
        let object = self.directory[id.site].get(id.serial as usize).and_then(|&slot| self.objects.get(slot));
        object.into_iter().flat_map(|object| std::iter::once(&object.first_page).chain(object.later_pages.values()))
    }

    /// A cell within a live object and, if a pointer starts there, its upper half.
    pub fn peek(&self, id: ObjectId, offset: u64) -> (Cell, u64) {
        let untouched = |bytes: &[u8], rest| (bytes.get(offset as usize).map_or(rest, |&byte| Cell::Byte(byte)), 0);
        let Some(&slot) = self.directory[id.site].get(id.serial as usize) else {
            return untouched(self.initial_bytes(id.site), Cell::Byte(0));
        };
        let (object, index) = (&self.objects[slot], (offset % PAGE_BYTES) as usize);
        let start = offset - offset % PAGE_BYTES;
        let page = if start == 0 { Some(&object.first_page) } else { object.later_pages.get(&start) };
        match page.filter(|page| !page.cells.is_empty()) {
            Some(page) => (page.cells[index], page.targets.get(index / POINTER_GRAIN).copied().unwrap_or(0)),
            None => object
                .runs
                .get(&offset)
                .map_or_else(|| untouched(object.initial_bytes, object.background), |&cell| (cell, 0)),
        }
    }

    fn initial_bytes(&self, site: SiteId) -> &'p [u8] {
        match &self.program.sites[site].storage {
            Storage::Static { bytes, .. } => bytes,
            Storage::Local | Storage::Alloca | Storage::Heap => &[],
        }
    }

    /// The upper half of the packed pointer that starts here.
    #[inline]
    pub fn target(&mut self, slot: Slot, offset: u64) -> u64 {
        self.page(slot, offset).targets[(offset % PAGE_BYTES) as usize / POINTER_GRAIN]
    }

    pub fn set_target(&mut self, slot: Slot, offset: u64, target: u64) {
        self.objects[slot].may_hold_pointers = true;
        let page = self.page(slot, offset);
        page.targets.resize(page.cells.len().div_ceil(POINTER_GRAIN), 0);
        page.targets[(offset % PAGE_BYTES) as usize / POINTER_GRAIN] = target;
    }

    /// Sets the cells of a range. Only the pages at its ends are touched.
    pub fn fill(&mut self, slot: Slot, Range { start, end }: Range<u64>, cell: Cell) {
        let first = start.checked_next_multiple_of(PAGE_BYTES).map_or(end, |first| first.min(end));
        let whole = first..(end - end % PAGE_BYTES).max(first);
        (start..whole.start).chain(whole.end..end).for_each(|offset| self.cells(slot, offset)[0] = cell);
        if !whole.is_empty() {
            let object = &mut self.objects[slot];
            let first_page = whole.contains(&0).then(|| std::mem::take(&mut object.first_page));
            let dropped = object.later_pages.extract_if(|start, _| whole.contains(start)).map(|(_, page)| page);
            let freed: usize =
                dropped.chain(first_page).filter(|page| !page.cells.is_empty()).map(|page| page.cost()).sum();
            object.runs.insert(whole, cell);
            object.footprint -= freed;
            self.footprint -= freed;
        }
    }

    /// The parts of a range that hold one cell throughout and lie in untouched pages, in order.
    pub fn untouched_runs(&self, slot: Slot, range: Range<u64>) -> Vec<(Range<u64>, Cell)> {
        let object = &self.objects[slot];
        let mut runs = RangeMap::new();
        runs.extend(
            Some((object.initial_bytes.len() as u64..object.size, object.background)).filter(|run| !run.0.is_empty()),
        );
        runs.extend(object.runs.iter().map(|(range, &cell)| (range.clone(), cell)));
        let touched = object.later_pages.keys().copied().chain((!object.first_page.cells.is_empty()).then_some(0));
        touched.for_each(|start| runs.remove(start..start.saturating_add(PAGE_BYTES)));
        runs.overlapping(&range)
            .map(|(run, &cell)| (run.start.max(range.start)..run.end.min(range.end), cell))
            .collect()
    }

    /// Says which fill the inputs of this range stem from.
    pub fn note_fill(&mut self, slot: Slot, range: Range<u64>, edge: EdgeId, occurrence: u64) {
        let object = &mut self.objects[slot];
        object.origins.insert(range, Origin { object: object.id, fill: Some((edge, occurrence)), shift: 0 });
    }

    /// Says that the inputs from an offset on are those of a range.
    pub fn note_copy(&mut self, (to, offset): (Slot, u64), from: Slot, range: Range<u64>) {
        let (source, distance) = (&self.objects[from], offset.wrapping_sub(range.start));
        let own = (range.clone(), Origin { object: source.id, fill: None, shift: 0 });
        let origins = std::iter::once(own)
            .chain(source.origins.overlapping(&range).map(|(part, &origin)| (part.clone(), origin)));
        let moved = |at: u64| at.clamp(range.start, range.end).wrapping_add(distance);
        let origins = origins
            .map(|(part, origin)| {
                (moved(part.start)..moved(part.end), Origin { shift: origin.shift.wrapping_sub(distance), ..origin })
            })
            .collect_vec();
        self.objects[to].origins.extend(origins);
        [from, to].into_iter().for_each(|slot| self.objects[slot].shares_inputs = true);
    }

    /// The input that the cell stands for if it is an unread one, with the answer that a copy of it has got.
    pub fn unread_input(&mut self, slot: Slot, offset: u64) -> Option<(Request, Option<u8>)> {
        let own = (self.cells(slot, offset)[0] == Cell::Input).then(|| &self.objects[slot])?;
        let Origin { object, fill, shift } =
            own.origins.get(&offset).copied().unwrap_or(Origin { object: own.id, fill: None, shift: 0 });
        let offset = offset.wrapping_add(shift);
        let request = match fill {
            Some((edge, occurrence)) => Request::FilledByte { edge, occurrence, object, offset },
            None => Request::InitialByte { object, offset },
        };
        Some((request, self.copied_inputs.get(&request).copied()))
    }

    /// Puts the answer in place of an unread input.
    pub fn answer_input(&mut self, slot: Slot, offset: u64, request: Request, byte: u8) {
        self.cells(slot, offset)[0] = Cell::Byte(byte);
        self.copied_inputs.extend(self.objects[slot].shares_inputs.then_some((request, byte)));
    }

    #[inline]
    fn page(&mut self, slot: Slot, offset: u64) -> &mut Page {
        let object = &mut self.objects[slot];
        let start = offset - offset % PAGE_BYTES;
        let page = if start == 0 { &mut object.first_page } else { object.later_pages.entry(start).or_default() };
        if page.cells.is_empty() {
            page.touch(
                PAGE_BYTES.min(object.size - start),
                object.initial_bytes.get(start as usize..).filter(|_| !object.runs.contains_key(&start)),
                object.runs.get(&start).copied().unwrap_or(object.background),
            );
            let cost = page.cost();
            object.footprint += cost;
            self.footprint += cost;
        }
        page
    }
}

impl Page {
    fn cost(&self) -> usize {
        size_of::<Self>() + 2 * size_of_val(&*self.cells)
    }

    #[cold]
    fn touch(&mut self, length: u64, bytes: Option<&[u8]>, background: Cell) {
        self.cells = vec![background; length as usize];
        for (cell, &byte) in self.cells.iter_mut().zip(bytes.unwrap_or_default()) {
            *cell = Cell::Byte(byte);
        }
    }
}
