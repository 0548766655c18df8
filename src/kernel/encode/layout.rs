//! The slots of a state, and the identities of objects.

use fixedbitset::FixedBitSet;
use indexmap::IndexSet;
use itertools::Itertools;
use rustc_hash::FxBuildHasher;

use crate::kernel::facts::{ClassId, Facts, RegionId};
use crate::kernel::logic::{Symbol, Term};
use crate::kernel::program::{Program, SiteId, Storage, VarId};

pub(crate) const SERIAL_BITS: u8 = 32;
/// Where an object has its site.
const SITE_SHIFT: u8 = SERIAL_BITS + 6;
/// Marks the number of a slot that holds the value which another had at the procedure's entry.
const OLD: u32 = 1 << 31;

#[derive(Clone, Copy)]
pub(super) enum Slot {
    /// A variable's bits, or its offset if it is a pointer, in one activation.
    Bits(VarId, u32),
    Object(VarId, u32),
    /// The site's count when the activation began.
    Mark(SiteId, u32),
    /// How many objects the site has made.
    Count(SiteId),
    Cells(RegionId),
    CellObjects(RegionId),
    /// Which bits of the cells are uninitialised.
    Shadow(RegionId),
    /// For each object of the class, its size while it lives and then 0.
    Sizes(usize),
    /// Which heap objects of the class live, since one may have size 0.
    Blocks(usize),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum ObjectKind {
    Static = 1,
    ReadOnly,
    Local,
    Alloca,
    Heap,
}

/// Shared slots come first, and then those of each activation.
pub(crate) struct Layout {
    /// The classes that have a site.
    pub classes: IndexSet<ClassId, FxBuildHasher>,
    /// The classes that have a read-only static.
    tables: FixedBitSet,
    globals: FixedBitSet,
    variables: usize,
    sites: usize,
    regions: usize,
    shadows: usize,
}

impl Layout {
    pub fn of(program: &Program, facts: &Facts) -> Self {
        let is_table = |&site: &SiteId| matches!(program.sites[site].storage, Storage::Static { read_only: true, .. });
        Self {
            tables: program
                .sites
                .indices()
                .filter(is_table)
                .map(|site| facts.regions.class_of_site(site).index())
                .collect(),
            classes: program.sites.indices().map(|site| facts.regions.class_of_site(site)).collect(),
            globals: program.variables.iter().positions(|variable| variable.function.is_none()).collect(),
            variables: program.variables.len(),
            sites: program.sites.len(),
            regions: facts.regions.all.len(),
            shadows: facts.regions.all.iter().rposition(|region| region.has_shadow).map_or(0, |last| last + 1),
        }
    }

    pub(super) fn number(&self, slot: Slot) -> u32 {
        let frame = |activation: u32| self.shared() + activation as usize * self.frame_size();
        (match slot {
            Slot::Count(site) => site.index(),
            Slot::Cells(region) => self.sites + 2 * region.index(),
            Slot::CellObjects(region) => self.sites + 2 * region.index() + 1,
            Slot::Sizes(class) => self.sites + 2 * (self.regions + class),
            Slot::Blocks(class) => self.sites + 2 * (self.regions + class) + 1,
            Slot::Shadow(region) => self.first_shadow() + region.index(),
            Slot::Bits(variable, activation) => frame(activation) + variable.index(),
            Slot::Object(variable, activation) => frame(activation) + self.variables + variable.index(),
            Slot::Mark(site, activation) => frame(activation) + 2 * self.variables + site.index(),
        }) as u32
    }

    /// The variable of a slot, its activation, and whether the slot holds the pointer's object. An old value belongs to
    /// no activation.
    pub fn variable(&self, number: u32) -> Option<(VarId, Option<u32>, bool)> {
        let position = ((number & !OLD) as usize).checked_sub(self.shared())?;
        let (activation, index) = (position / self.frame_size(), position % self.frame_size());
        let activation = (number & OLD == 0).then_some(activation as u32);
        (index < 2 * self.variables).then(|| (VarId::new(index % self.variables), activation, index >= self.variables))
    }

    /// The slot with this number, if it is a part of memory.
    pub(super) fn shared_slot(&self, number: u32) -> Option<Slot> {
        let number = Some(number as usize).filter(|&number| number < self.shared())?;
        let Some(position) = number.checked_sub(self.sites) else { return Some(Slot::Count(SiteId::new(number))) };
        Some(match ((position / 2).checked_sub(self.regions), position % 2) {
            _ if number >= self.first_shadow() => Slot::Shadow(RegionId::new(number - self.first_shadow())),
            (None, 0) => Slot::Cells(RegionId::new(position / 2)),
            (None, _) => Slot::CellObjects(RegionId::new(position / 2)),
            (Some(class), 0) => Slot::Sizes(class),
            (Some(class), _) => Slot::Blocks(class),
        })
    }

    pub(super) fn has_tables(&self, class: ClassId) -> bool {
        self.tables.contains(class.index())
    }

    /// The region whose contents a slot holds.
    pub fn region(&self, number: u32) -> Option<RegionId> {
        if let Slot::Cells(region) | Slot::CellObjects(region) = self.shared_slot(number)? {
            Some(region)
        } else {
            None
        }
    }

    /// Whether a slot holds the sizes or the lives of objects.
    pub fn is_about_objects(&self, number: u32) -> bool {
        matches!(self.shared_slot(number), Some(Slot::Sizes(_) | Slot::Blocks(_)))
    }

    /// Whether a slot is one for all functions: it holds a global, or a part of memory.
    pub fn is_shared(&self, number: u32) -> bool {
        let is_global =
            |(variable, activation, _): (VarId, _, _)| activation == Some(0) && self.globals[variable.index()];
        (number as usize) < self.shared() || self.variable(number).is_some_and(is_global)
    }

    /// Slots of later activations would have no number.
    pub fn last_activation(&self) -> u32 {
        ((OLD as usize - self.shared()) / self.frame_size() - 1) as u32
    }

    fn first_shadow(&self) -> usize {
        self.sites + 2 * (self.regions + self.classes.len())
    }

    fn shared(&self) -> usize {
        self.first_shadow() + self.shadows
    }

    fn frame_size(&self) -> usize {
        2 * self.variables + self.sites + 1
    }
}

/// The symbol for the value that a state symbol had at the procedure's entry.
pub(crate) fn old(symbol: Term) -> Term {
    let Some(Symbol::State(slot)) = symbol.as_symbol() else { unreachable!("{symbol:?} has no slot") };
    symbol.symbol_like(Symbol::State(slot | OLD))
}

/// An object is its site, its kind, the logarithm of its alignment, and its serial number at the site.
pub(crate) fn object(program: &Program, id: SiteId, serial: Term) -> Term {
    let site = &program.sites[id];
    let kind = match site.storage {
        Storage::Static { read_only: false, .. } => ObjectKind::Static,
        Storage::Static { read_only: true, .. } => ObjectKind::ReadOnly,
        Storage::Local => ObjectKind::Local,
        Storage::Alloca => ObjectKind::Alloca,
        Storage::Heap => ObjectKind::Heap,
    };
    let alignment = u128::from(site.alignment.clamp(1, 128).ilog2());
    Term::constant((id.index() as u128) << 6 | (kind as u128) << 3 | alignment, 32).concat(serial)
}

/// The site of a constant object.
pub(super) fn site_of(object: Term) -> Option<SiteId> {
    object.value().filter(|&bits| bits != 0).map(|bits| SiteId::new((bits >> SITE_SHIFT) as usize))
}

pub(super) fn site_number(object: Term) -> Term {
    object.extract(SITE_SHIFT, object.width() - SITE_SHIFT).zero_extend(32)
}

impl ObjectKind {
    pub fn is_of(self, object: Term) -> Term {
        object.extract(35, 3).equals(Term::constant(self as u128, 3))
    }
}
