//! How often the trees of a shape point to each of its roots, whichever way they are derived.

use std::collections::BTreeMap;

use super::{Cell, Object, Pointer, Shape, Target, Value};

/// Each has a bit for every root, and one for the binder above of each rank.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Count {
    pub surely: u64,
    pub possibly: u64,
    pub twice: u64,
}

pub(super) const RANKS: u8 = 8;
pub(super) const BINDERS: u64 = u64::MAX << MOST_ROOTS;
pub(super) const MOST_ROOTS: usize = 64 - RANKS as usize;

/// Says which pointers are counted if they lead to a root, or followed if they lead to a tree.
type Filter = fn(Pointer) -> bool;

pub(crate) struct References {
    roots: Vec<Target>,
    trees: BTreeMap<Target, Count>,
    filter: Filter,
}

impl Count {
    pub(super) fn and(self, other: Self) -> Self {
        let twice = self.twice | other.twice | (self.possibly & other.possibly);
        Self { surely: self.surely | other.surely, possibly: self.possibly | other.possibly, twice }
    }

    fn or(self, other: Self) -> Self {
        Self {
            surely: self.surely & other.surely,
            possibly: self.possibly | other.possibly,
            twice: self.twice | other.twice,
        }
    }

    /// That of no derivation at all.
    const VOID: Self = Self { surely: u64::MAX, possibly: 0, twice: 0 };
}

impl References {
    pub fn of(shape: &Shape) -> Self {
        Self::filtered(shape, |_| true)
    }

    /// Trees are finite, so what is sure is a greatest fixed point, and what is possible a least one.
    pub(super) fn filtered(shape: &Shape, filter: Filter) -> Self {
        let trees = shape.trees().map(|(tree, _)| (tree, Count::VOID)).collect();
        let mut this = Self { roots: shape.roots().map(|own| own.0).collect(), trees, filter };
        assert!(this.roots.len() <= MOST_ROOTS, "each root has a bit");
        let mut has_changed = true;
        while std::mem::take(&mut has_changed) {
            for (tree, object) in shape.trees().rev() {
                let count = this.in_object(object);
                has_changed |= this.trees.insert(tree, count) != Some(count);
            }
        }
        this
    }

    /// The trees below the object in which there may be a pointer to the target.
    pub(super) fn leading_to(&self, shape: &Shape, object: &Object, target: Target) -> Vec<Target> {
        let (mut found, mut pending) = (Vec::new(), Vec::from_iter(object.pointers()));
        while let Some(Pointer { target: tree, .. }) = pending.pop() {
            if self.trees.get(&tree).is_some_and(|count| count.possibly & self.bit(target) != 0)
                && !found.contains(&tree)
            {
                found.push(tree);
                pending.extend(shape.objects[&tree].pointers());
            }
        }
        found
    }

    /// 0 for a target that is no root.
    pub fn bit(&self, target: Target) -> u64 {
        match target {
            Target::Binder(rank) => 1 << (MOST_ROOTS + usize::from(rank % RANKS)),
            _ => self.roots.binary_search(&target).map_or(0, |index| 1 << index),
        }
    }

    pub(super) fn in_object(&self, object: &Object) -> Count {
        let count = object.cells.values().map(|cell| self.in_cell(cell)).fold(Count::default(), Count::and);
        let free = !object.header.binder.map_or(0, |rank| self.bit(Target::Binder(rank)));
        Count { surely: count.surely & free, possibly: count.possibly & free, twice: count.twice & free }
    }

    pub fn in_cell(&self, cell: &Cell) -> Count {
        let in_value = |value: &Value| match value.pointer().filter(|&pointer| (self.filter)(pointer)) {
            Some(Pointer { target: tree @ Target::Tree(_), .. }) => self.trees[&tree],
            Some(Pointer { target, .. }) => Count { surely: self.bit(target), possibly: self.bit(target), twice: 0 },
            None => Count::default(),
        };
        cell.values.iter().map(in_value).fold(Count::VOID, Count::or)
    }
}
