//! What is known of the contents of one object: cells (Miné, 2006), and segments of like cells (Cousot, Cousot and
//! Logozzo, 2011). A string's terminator is a cell whose offset is a form, such as the object's size less one.

use std::collections::BTreeMap;

use super::state::{Value, codes};
use crate::kernel::facts::RegionId;
use crate::kernel::program::Ty;
use crate::search::numbers::{Interval, Linear, Numbers, Ranges};
use crate::tuning::{MOST_MOVING_CELLS, MOST_SEGMENTS};

/// No cell has more bytes.
const WIDEST: i128 = 8;

#[derive(Clone, Default)]
pub(super) struct Object {
    pub is_static: bool,
    /// How many objects its site has made after it, and how many before it. At least one is known.
    pub age: Option<u32>,
    pub serial: Option<u32>,
    pub size: Linear,
    /// By their offsets. They do not overlap.
    pub cells: BTreeMap<i128, Cell>,
    /// Those whose offsets are not constants, the newest last.
    pub moving: Vec<(Linear, Cell)>,
    pub segments: Vec<Segment>,
    /// How far from its start the object has been written as a small array, at constant offsets.
    pub frontier: i128,
    /// Whether its contents are known to have no unknown, and no pointer to an object that may die.
    pub is_plain: bool,
}

#[derive(Clone)]
pub(super) struct Cell {
    pub region: RegionId,
    pub ty: Ty,
    pub size: i128,
    /// The bounds of its bits, in the reading of `ty`.
    pub bounds: Interval,
    pub value: Value,
}

/// A region's cells, or their shadows.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Plane {
    pub region: RegionId,
    pub is_shadow: bool,
}

/// Each cell of the plane that begins from `start` up to `end` has one of these values, read as unsigned. Pointers and
/// shadows have only 0.
#[derive(Clone)]
pub(super) struct Segment {
    pub plane: Plane,
    pub start: Linear,
    pub end: Linear,
    pub values: Ranges,
}

impl Plane {
    pub fn cells(region: RegionId) -> Self {
        Self { region, is_shadow: false }
    }

    pub fn shadow(region: RegionId) -> Self {
        Self { region, is_shadow: true }
    }
}

impl Cell {
    /// A value that stands for both of theirs. The cells have one size.
    pub fn either(&self, other: &Self, numbers: &mut Numbers) -> Option<Value> {
        if self.value == other.value {
            return Some(self.value.clone());
        }
        let object = match (&self.value.object, &other.value.object) {
            (Some(a), Some(b)) => Some(numbers.fresh(codes(numbers, a).union(&codes(numbers, b)))),
            (None, None) => None,
            _ => return None,
        };
        let [a, b] = [self, other].map(|cell| numbers.values(&cell.value.bits).wrapped(self.bounds));
        Some(Value { bits: numbers.fresh(Some(a.union(&b)).filter(|all| !all.is_empty())?), object })
    }
}

impl Object {
    pub fn all_cells(&self) -> impl Iterator<Item = &Cell> {
        self.cells.values().chain(self.moving.iter().map(|pair| &pair.1))
    }

    /// The cells at constant offsets that have a byte from `start` up to `end`.
    pub fn cells_over(&self, start: i128, end: i128) -> impl DoubleEndedIterator<Item = (i128, &Cell)> {
        let near = self.cells.range(start.min(end) - WIDEST..end);
        near.map(|(&offset, cell)| (offset, cell)).filter(move |(offset, cell)| offset + cell.size > start)
    }

    pub fn cell_at(&self, numbers: &Numbers, offset: &Linear) -> Option<&Cell> {
        let is_there = |(own, _): &&(Linear, Cell)| numbers.value(&(own - offset)) == Some(0);
        offset
            .value()
            .and_then(|offset| self.cells.get(&offset))
            .or_else(|| Some(&self.moving.iter().rfind(is_there)?.1))
    }

    /// The segment that has the cells from `first` to `last`.
    pub fn segment_over(&self, numbers: &Numbers, plane: Plane, first: &Linear, last: &Linear) -> Option<&Segment> {
        let own = self.segments.iter().filter(|segment| segment.plane == plane);
        own.filter(|segment| numbers.is_at_most(&segment.start, first) && numbers.is_at_most(&(last + 1), &segment.end))
            .min_by_key(|segment| segment.values.count())
    }

    /// Adds what is known of a cell, unless that overlaps another.
    pub fn learn(&mut self, numbers: &Numbers, offset: &Linear, cell: Cell) {
        self.is_plain &= offset.terms.is_empty() && cell.value.is_constant();
        if let Some(offset) = offset.value() {
            if self.cells_over(offset, offset + cell.size).next().is_none() {
                self.cells.insert(offset, cell);
            }
            return;
        } else if self.moving.len() >= MOST_MOVING_CELLS {
            // A constant may be a terminator, so it goes last.
            self.moving
                .remove(self.moving.iter().position(|pair| numbers.value(&pair.1.value.bits).is_none()).unwrap_or(0));
        }
        self.moving.push((offset.clone(), cell));
    }

    /// A store of one of its region's cells at an offset that is not known: each that it may hit may keep its value.
    pub fn blend(&mut self, numbers: &mut Numbers, offset: &Linear, new: &Cell) {
        let offsets = numbers.values(offset);
        let hit =
            self.cells_over(offsets.hull().0, offsets.hull().1 + new.size).filter(|(_, old)| old.region == new.region);
        for (at, old) in hit.map(|(at, old)| (at, old.clone())).collect::<Vec<_>>() {
            if old.size != new.size {
                self.cells.remove(&at);
            } else if offsets.contains(at) {
                self.is_plain &= old.value == new.value;
                match old.either(new, numbers) {
                    Some(value) => self.cells.insert(at, Cell { value, ..old }),
                    None => self.cells.remove(&at),
                };
            }
        }
    }

    /// Forgets the cells of a region that may have a byte from `start` up to `end`, other than the ones to keep.
    pub fn cut_cells(&mut self, numbers: &Numbers, [start, end]: [&Linear; 2], is_cut: impl Fn(&Cell, bool) -> bool) {
        if !self.cells.is_empty() {
            let hit =
                self.cells_over(numbers.bounds(start).0, numbers.bounds(end).1).filter(|(_, cell)| is_cut(cell, false));
            hit.map(|pair| pair.0).collect::<Vec<_>>().into_iter().for_each(|offset| _ = self.cells.remove(&offset));
        }
        self.moving.retain(|(offset, cell)| {
            !is_cut(cell, true) || numbers.is_at_most(end, offset) || numbers.is_at_most(&(offset + cell.size), start)
        });
    }

    /// Takes the bytes from `start` up to `end` out of segments. What is left of one on each side stays.
    pub fn cut_segments(&mut self, numbers: &Numbers, [start, end]: [&Linear; 2], is_cut: impl Fn(&Segment) -> bool) {
        let is_apart =
            |segment: &Segment| numbers.is_at_most(end, &segment.start) || numbers.is_at_most(&segment.end, start);
        for segment in self.segments.extract_if(.., |segment| is_cut(segment) && !is_apart(segment)).collect::<Vec<_>>()
        {
            let (before, after) = (Linear::from(numbers.bounds(start).0), Linear::from(numbers.bounds(end).1));
            for sides in
                [[(&segment.start, start), (&segment.start, &before)], [(end, &segment.end), (&after, &segment.end)]]
            {
                let is_within = |&(from, to): &(&Linear, &Linear)| {
                    [(&segment.start, from), (from, to), (to, &segment.end)]
                        .iter()
                        .all(|(a, b)| numbers.is_at_most(a, b))
                };
                if let Some((from, to)) = sides.into_iter().find(is_within).filter(|(from, to)| from != to) {
                    self.add_segment(Segment { start: from.clone(), end: to.clone(), ..segment.clone() });
                }
            }
        }
    }

    /// Adds a segment, as one with those that it touches.
    pub fn extend_segment(&mut self, numbers: &Numbers, mut new: Segment) {
        let reaches = |a: &Segment, b: &Segment| {
            [(&a.start, &b.start), (&b.start, &a.end), (&a.end, &b.end)].iter().all(|(a, b)| numbers.is_at_most(a, b))
        };
        if self
            .segment_over(numbers, new.plane, &new.start, &(&new.end + -1))
            .is_some_and(|old| old.values.is_subset(&new.values))
        {
            return;
        }
        for is_before in [true, false] {
            let touches = |old: &Segment| match is_before {
                true => reaches(old, &new) && (old.values == new.values || numbers.are_equal(&old.end, &new.start)),
                false => old.values == new.values && reaches(&new, old),
            };
            if let Some(position) = self.segments.iter().rposition(|old| old.plane == new.plane && touches(old)) {
                let old = self.segments.remove(position);
                new.values = new.values.union(&old.values);
                if is_before { new.start = old.start } else { new.end = old.end }
            }
        }
        self.add_segment(new);
    }

    pub fn add_segment(&mut self, new: Segment) {
        self.is_plain &= new.start.terms.is_empty() && new.end.terms.is_empty();
        if self.segments.iter().filter(|old| old.plane == new.plane).count() < MOST_SEGMENTS {
            self.segments.push(new);
        }
    }

    pub fn forget_region(&mut self, is_forgotten: impl Fn(RegionId) -> bool) {
        self.cells.retain(|_, cell| !is_forgotten(cell.region));
        self.moving.retain(|pair| !is_forgotten(pair.1.region));
        self.segments.retain(|segment| !is_forgotten(segment.plane.region));
    }
}
