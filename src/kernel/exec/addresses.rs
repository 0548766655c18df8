//! Where objects lie. An object has an address only once the run has looked at it.

use std::collections::BTreeMap;
use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use super::ObjectId;
use super::value::Pointer;
use crate::task::Machine;

/// Small integers that are cast to pointers should not lead to an object by accident.
const FIRST_CHOSEN_ADDRESS: u64 = 0x1000_0000;

#[derive(Clone)]
pub(super) struct Addresses {
    largest: u64,
    bases: FxHashMap<ObjectId, u64>,
    /// For each base, the object and the address just past it.
    extents: BTreeMap<u64, (ObjectId, u64)>,
    /// The objects that have made way for another, which lives at another time.
    displaced: Vec<(ObjectId, Range<u64>)>,
    /// The objects that an integer may lead back to.
    exposed: FxHashSet<ObjectId>,
    next_choice: u64,
}

impl Addresses {
    pub fn new(machine: Machine) -> Self {
        Self {
            largest: u64::MAX >> (64 - machine.pointer_bits()),
            bases: FxHashMap::default(),
            extents: BTreeMap::new(),
            displaced: Vec::new(),
            exposed: FxHashSet::default(),
            next_choice: FIRST_CHOSEN_ADDRESS,
        }
    }

    pub fn base(&self, object: ObjectId) -> Option<u64> {
        self.bases.get(&object).copied()
    }

    /// Puts the object at `wish` if it can lie there. `None` if it fits nowhere.
    pub fn place(
        &mut self,
        object: ObjectId,
        size: u64,
        alignment: u64,
        wish: u64,
        may_share: impl Fn(ObjectId) -> bool,
    ) -> Option<u64> {
        let (size, alignment) = (size.max(1), alignment.max(1));
        let suits = wish != 0
            && wish.is_multiple_of(alignment)
            && self.end(wish, size).is_some_and(|end| self.obstacles(wish, end).all(|(other, _)| may_share(other)));
        let base = if suits { wish } else { self.choose(size, alignment)? };
        while let Some((&start, &(other, end))) =
            self.extents.range(..base + size).next_back().filter(|(_, (_, end))| *end > base)
        {
            self.extents.remove(&start);
            self.displaced.push((other, start..end));
        }
        self.bases.insert(object, base);
        self.extents.insert(base, (object, base + size));
        Some(base)
    }

    pub fn expose(&mut self, object: ObjectId) {
        self.exposed.insert(object);
    }

    /// How many objects have an address, and how many are exposed.
    pub fn counts(&self) -> (usize, usize) {
        (self.bases.len(), self.exposed.len())
    }

    pub fn has_exposed(&self) -> bool {
        !self.exposed.is_empty()
    }

    /// The pointer that an integer converts to: into an exposed object or just past it, and otherwise plain.
    pub fn pointer_at(&self, address: u64) -> Pointer {
        let mut near = self.extents.range(..=address).rev().take_while(|(_, (_, end))| address <= *end);
        match near.find(|(_, (object, _))| self.exposed.contains(object)) {
            Some((base, &(object, _))) => Pointer { object: Some(object), offset: address - base },
            None => Pointer { object: None, offset: address },
        }
    }

    /// Leaves a gap after each object, so that the address just past it is no other's.
    fn choose(&mut self, size: u64, alignment: u64) -> Option<u64> {
        loop {
            let base = self.next_choice.checked_next_multiple_of(alignment.max(16))?;
            let end = self.end(base, size)?;
            let obstacle = self.obstacles(base, end).map(|(_, end)| end).max();
            self.next_choice = obstacle.unwrap_or(end).checked_add(1)?;
            if obstacle.is_none() {
                return Some(base);
            }
        }
    }

    fn end(&self, base: u64, size: u64) -> Option<u64> {
        base.checked_add(size).filter(|&end| end <= self.largest)
    }

    /// The objects that overlap `base..end`, each with its end.
    fn obstacles(&self, base: u64, end: u64) -> impl Iterator<Item = (ObjectId, u64)> {
        let current =
            self.extents.range(..end).rev().map(|(_, &extent)| extent).take_while(move |&(_, end)| end > base);
        let displaced = self.displaced.iter().filter(move |(_, range)| range.start < end && range.end > base);
        current.chain(displaced.map(|(object, range)| (*object, range.end)))
    }
}
